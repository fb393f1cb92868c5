# Brings objects saved in format 1 to the present format; see upgrade(). Each
# method changes its class's own fields.

#' @export
from_format_1.twofold_object <- function(x) {
  inner <- vapply(x, inherits, NA, "twofold_object")
  x[inner] <- lapply(unclass(x)[inner], upgrade)
  names(x)[names(x) == "sample"] <- "sampling"
  if (!is.null(x[["dominant"]])) {
    names(x$dominant)[names(x$dominant) == "cases"] <- "index"
  }
  x$format_version <- FORMAT_VERSION
  x
}

#' @export
from_format_1.twofold_table <- function(x) {
  figures <- c("bias2", "variance", "noise", "test.mse", "coef.error")
  columns <- if (inherits(x, "twofold_exact")) {
    c("model", "n", "lambda", paste0(rep(figures, each = 2), c("", ".se")))
  } else {
    c("model", "coef.error", "excess.mse", "test.mse")
  }
  structure(x, format_version = FORMAT_VERSION, columns = columns)
}

# A fit kept the columns of all rows, and its model knew nothing of the fit.
#' @export
from_format_1.twofold_fit <- function(x) {
  x <- NextMethod()
  if (is.null(x$rows)) {
    x$tried <- if (!is.null(x[["errors"]])) list()
    return(x)
  }
  cases <- list(whole = x$data, rows = x$rows)
  x$data <- NULL
  x$frame <- cases$frame <- take_rows(cases$whole, x$rows$used)
  blueprint <- x$blueprint
  x$values <- lapply(blueprint$variables, function(variable) {
    if (isFALSE(variable$replayable)) {
      unlearnt <- variable[c("label", "expr", "inputs")]
      learn_variable(unlearnt, blueprint, cases)$value
    }
  })
  x$blueprint$variables <- lapply(blueprint$variables, function(variable) {
    variable$replay <- pin_units(variable[["replay"]], x$frame, blueprint$env)
    variable
  })
  if (!has_trait(x$model, "linear")) {
    x$blueprint$raw <- TRUE
    x$blueprint$response <- learn_response(blueprint, cases)$variable
    x$frame <- conform_frame(x$frame, blueprint)
    qualified <- Filter(
      function(call) rlang::is_call(call, "::"),
      calls_within(body(x$model$fit))
    )
    x$packages <- unique(symbol_names(lapply(qualified, `[[`, 2)))
  }
  x$blueprint$response$binary <- if (is_zero_one(x$observed)) TRUE
  x$roles$group <- number_groups(x$roles$group)
  x$model <- remember_fit(x$model, blueprint, names(x$roles))
  x
}

remember_fit <- function(model, blueprint, roles) {
  if ("." %in% all.vars(model$formula)) {
    model$dot <- symbol_names(lapply(blueprint$variables, `[[`, "expr"))
  }
  contrasts <- lapply(blueprint$variables, function(v) v$coding$contrast)
  names(contrasts) <- vapply(blueprint$variables, plain_name, "")
  model$contrasts <- compact(contrasts)
  roles <- intersect(c("weights", "group", "time"), roles)
  for (name in setdiff(roles, names(model))) {
    model[[name]] <- list(label = name)
  }
  model
}

#' @export
from_format_1.twofold_explanation <- function(x) {
  x <- NextMethod()
  x$inference <- if (is.null(x$rows)) {
    given_inference(x$model$se)
  } else {
    design <- training_design(x)
    solved <- fit_design(x$model, design)
    keep_inference(infer(design, solved, x$fitted, x, x$se))
  }
  x
}

#' @export
from_format_1.twofold_selection <- function(x) {
  x <- NextMethod()
  x$inferred$explanation <- upgrade(x$inferred$explanation)
  replace(x, "rows", list(x$fit$rows))
}

#' @export
from_format_1.twofold_fits <- function(x) {
  x <- NextMethod()
  names(x)[names(x) == "cases"] <- "predicted_rows"
  x
}

#' @export
from_format_1.twofold_truth <- function(x) {
  x <- NextMethod()
  if (!is.null(x[["scale"]])) {
    names(x$scale)[names(x$scale) == "link"] <- "transform"
  }
  x
}
