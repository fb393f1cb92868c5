# A fit's formula, rows and columns, as lm() and glm() hand them out. Absorbed
# factors are written out, except in the formula.

#' @export
formula.twofold_fit <- function(x, ...) {
  x <- receive(x, ..., .extras = "env")
  formula <- x$model$formula
  if ("." %in% all.vars(formula)) spell_out(x$blueprint, TRUE) else formula
}

#' @importFrom stats terms
#' @export
terms.twofold_fit <- function(x, ...) {
  x <- receive(x, ..., .extras = "data")
  terms_of(x)
}

# The blueprint with each absorbed factor as a term, where R would put it.
write_out <- function(blueprint) {
  for (at in blueprint[["absorbed"]]) {
    variable <- blueprint$variables[[at]]
    part <- variable$parts[[1]]
    twin <- Position(
      function(v) {
        is.null(v[["absorbed"]]) &&
          !is.null(v$coding) &&
          identical(list(without_wrapper(v$expr)), variable$parts)
      },
      blueprint$variables
    )
    variable$expr <- if (length(variable$parts) > 1) {
      as.call(c(quote(interaction), variable$parts, drop = TRUE))
    } else if (!is.na(twin)) {
      blueprint$variables[[twin]]$expr
    } else if (is.name(part) && !is.numeric(variable$coding$levels)) {
      part
    } else {
      call("factor", part)
    }
    variable$label <- label_of(variable$expr)
    variable$replay <- variable$written <- NULL
    blueprint$variables[[at]] <- variable
    if (!variable$label %in% names(blueprint$terms)) {
      blueprint$terms[[variable$label]] <- at
    }
  }
  blueprint$terms <- blueprint$terms[order(lengths(blueprint$terms))]
  blueprint$absorbed <- NULL
  blueprint
}

as_written <- function(variable) variable[["written"]] %||% variable$expr

terms_of <- function(x) {
  form <- write_out(x$blueprint)
  variables <- c(list(form$response), form$variables)
  exprs <- lapply(variables, as_written)
  shown <- spelt <- spell_out(form, TRUE)
  # R names an interaction by the order in which its variables first appear.
  if (any(lengths(form$terms) > 1) || length(form$offsets) > 0) {
    own <- seq_along(form$variables) %in% form$offsets
    first <- exprs[-1]
    first[own] <- lapply(first[own], function(x) call("offset", x[[2]]))
    exprs[-1] <- first
    spelt[[3]] <- call("+", call("-", sum_of(first), sum_of(first)), spelt[[3]])
  }
  terms <- stats::terms(spelt)
  attr(terms, "intercept") <- as.integer(form$intercept)
  given <- x$model$formula
  same <- !absorbs(x$blueprint) && setequal(all.vars(given), all.vars(shown))
  terms[[3]] <- if (same) given[[3]] else shown[[3]]
  listed <- as.list(attr(terms, "variables"))[-1]
  at <- match(vapply(listed, label_of, ""), vapply(exprs, label_of, ""))
  if (!anyNA(at)) {
    replays <- lapply(variables[at], function(v) v[["replay"]] %||% v$expr)
    attr(terms, "predvars") <- as.call(c(quote(list), replays))
  }
  terms
}

check_own_rows <- function(x, what) {
  check_trained(x)
  if (!is.null(x[["pooled"]])) {
    refuse(
      "model",
      "A pooled explanation has no one {what}: each imputation has its own.",
      i = "Explain one of them, such as `mice::complete(imp, 1)`, to see it."
    )
  }
}

check_has_design <- function(x, what) {
  if (isTRUE(x$blueprint$raw)) {
    refuse(
      "model",
      "A custom model has no {what}: its own function reads the formula.",
      i = "`augment()` gives the columns that it was fitted to."
    )
  }
}

# An absorbed factor's `value` with the training levels, as factor() or
# interaction() would name and order them.
written_levels <- function(value, variable, x) {
  levels <- variable$coding$levels
  codes <- level_codes(value, variable$coding)
  own <- attempt(eval(variable$expr, x$frame, x$blueprint$env))
  if (failed(own) || length(own) != nobs(x)) {
    return(new_factor(codes, as.character(levels)))
  }
  at <- match(variable$absorbed, absorbed_names(x$blueprint))
  at <- x$blueprint$absorbed[[at]]
  trained <- level_codes(training_design(x)$values[[at]], variable$coding)
  own <- own[match(seq_along(levels), trained)]
  if (!is.factor(own)) {
    own <- factor(own, sort(own, method = "radix"))
  }
  droplevels(own)[codes]
}

# The values of the variables of write_out().
written_values <- function(x, design) {
  form <- write_out(x$blueprint)
  values <- design$values
  for (at in x$blueprint[["absorbed"]]) {
    values[[at]] <- written_levels(values[[at]], form$variables[[at]], x)
  }
  values
}

#' @importFrom stats model.frame
#' @export
model.frame.twofold_fit <- function(formula, data = NULL, ...) {
  x <- receive(formula, ...)
  check_has_design(x, "model frame")
  if (!is.null(data)) {
    return(frame_of_data(x, data))
  }
  check_own_rows(x, "model frame")
  form <- write_out(x$blueprint)
  rows <- x$rows$used
  response <- if (isFALSE(form$response$replayable)) {
    list(x$observed)
  } else {
    evaluate_variables(
      as_replayed(list(form$response)),
      x$frame,
      form$env,
      rows
    )
  }
  frame <- c(response, written_values(x, training_design(x)))
  names(frame) <- vapply(
    c(list(form$response), form$variables),
    function(v) plain_name(list(expr = as_written(v), label = v$label)),
    ""
  )
  frame <- frame[!duplicated(names(frame))]
  terms <- terms_of(x)
  names(frame)[seq_along(attr(terms, "variables")[-1])] <- vapply(
    as.list(attr(terms, "variables"))[-1],
    function(expr) plain_name(list(expr = expr, label = label_of(expr))),
    ""
  )
  weights <- x$roles[["weights"]]
  if (!identical(weights, x$roles[["trials"]])) {
    frame[["(weights)"]] <- weights / (x$roles[["trials"]] %||% 1)
  }
  classes <- vapply(frame, stats::.MFclass, "")
  structure(
    own_copy(frame),
    terms = structure(terms, dataClasses = classes),
    row.names = rows,
    na.action = stats::na.action(x),
    class = "data.frame"
  )
}

frame_of_data <- function(x, data) {
  check_data(data)
  check_replayable(x$blueprint$variables)
  data <- with_observed_lags(x, data)
  check_columns_exist(form_inputs(x$blueprint), column_names(data))
  use_settings(x$blueprint$env$.settings)
  frame <- attempt(stats::model.frame(terms_of(x), data))
  if (failed(frame)) {
    refuse("column", "The terms can't be computed from `data`.", parent = frame)
  }
  frame
}

#' @importFrom stats na.action
#' @export
na.action.twofold_fit <- function(object, ...) {
  rows <- receive(object, ...)[["rows"]]
  if (length(rows$used) < rows$n_data %||% 0) {
    left <- which(tabulate(rows$used, rows$n_data) == 0)
    structure(left, names = left, class = "exclude")
  }
}

#' @importFrom stats model.matrix
#' @export
model.matrix.twofold_fit <- function(object, data = NULL, ...) {
  x <- receive(object, ...)
  check_has_design(x, "model matrix")
  if (is.null(data)) {
    check_own_rows(x, "model matrix")
    design <- training_design(x)
  } else {
    check_data(data)
    design <- replay_design(x$blueprint, with_observed_lags(x, data), "data")
    if (design$n == 0) {
      refuse("rows", "`data` has no complete row.")
    }
    check_levels_seen(design, FALSE)
  }
  width <- length(design$columns) + eliminated_width(x$blueprint)
  check_limit(
    design$n * as.double(width),
    "matrix_values",
    "values in the matrix",
    "`model.frame()` has the same variables, with a column for each."
  )
  form <- write_out(x$blueprint)
  values <- written_values(x, design)
  blocks <- stats::setNames(design$blocks, names(x$blueprint$terms))
  for (at in x$blueprint[["absorbed"]]) {
    form$variables[[at]]$coding$levels <- levels(values[[at]])
    label <- form$variables[[at]]$label
    blocks[[label]] <- blocks[[label]] %||%
      encode_term(at, FALSE, form$variables, values)
  }
  blocks <- unname(blocks[names(form$terms)])
  columns <- c(
    if (form$intercept) list("(Intercept)" = rep(1, design$n)),
    unlist(blocks, recursive = FALSE)
  )
  coded <- Filter(function(v) !is.null(v$coding), form$variables)
  contrasts <- lapply(coded, function(v) v$coding$contrast)
  names(contrasts) <- vapply(coded, plain_name, "")
  # A column at a time, so that the matrix is never held twice.
  written <- vapply(columns, column_values, double(design$n), USE.NAMES = FALSE)
  attributes(written) <- list(
    dim = c(design$n, length(columns)),
    dimnames = list(design$rows, make.unique(as.character(names(columns)))),
    assign = c(if (form$intercept) 0L, rep(seq_along(blocks), lengths(blocks))),
    contrasts = if (length(coded) > 0) contrasts[!duplicated(names(contrasts))]
  )
  written
}

#' @importFrom stats weights
#' @export
weights.twofold_fit <- function(object, type = "prior", ...) {
  x <- receive(object, ...)
  check_not_deleting(x, sys.function(sys.parent(2)))
  check_trained(x)
  weights <- x$roles[["weights"]]
  family <- family_of(x)
  working <- check_choice(type, c("prior", "working")) == "working"
  if (is.null(family)) {
    return(if (!is.null(weights)) line_up(weights, x))
  }
  weights <- weights %||% rep(1, nobs(x))
  if (working) {
    check_own_rows(x, "set of working weights")
    check_has_design(x, "working weights")
    at <- family_values(family, x$eta)
    weights <- weights *
      replace(at$slope^2 / at$variance, is.infinite(x$eta), 0)
  }
  line_up(weights, x)
}

#' @importFrom stats family
#' @export
family.twofold_fit <- function(object, ...) {
  x <- receive(object, ...)
  family <- family_of(x)
  if (is.null(family)) {
    check_has_design(x, "family unless you give it one")
    return(stats::gaussian())
  }
  entry_for(family)$for_r(family) %||%
    refuse("model", "R has no family for {describe_family(family)}.")
}
