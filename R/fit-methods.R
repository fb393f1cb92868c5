# The methods of a fit. An explanation is a fit too, and inherits most of them.

check_trained <- function(x) {
  if (is.null(x$rows)) {
    refuse(
      "model",
      "A known model has no training rows.",
      i = "Use `predict()` on new data, or `compare_predictions()` to score it."
    )
  }
}

line_up <- function(values, x) {
  check_trained(x)
  spread_rows(own_copy(values), x$rows$used, x$rows$n_data)
}

#' @export
coef.twofold_fit <- function(object, ..., complete = TRUE) {
  coefficients <- receive(object, ...)$coefficients
  coefficients[check_flag(complete) | !is.na(coefficients)]
}

#' @export
fitted.twofold_fit <- function(object, ...) {
  object <- receive(object, ...)
  line_up(object$fitted, object)
}

#' @export
residuals.twofold_fit <- function(object, type = "response", ...) {
  object <- receive(object, ...)
  check_trained(object)
  type <- check_choice(type, c("response", "deviance", "pearson", "working"))
  line_up(residuals_of(object, type), object)
}

#' @export
deviance.twofold_fit <- function(object, ...) {
  object <- receive(object, ...)
  check_trained(object)
  object[["deviance"]] %||% sum_of_squares(residuals_of(object, "deviance"))
}

#' @export
vcov.twofold_fit <- function(object, ...) {
  upgrade(object)
  refuse(
    "model",
    "A fit has no standard errors or intervals.",
    i = "For a model that you chose in advance, use `explain_model()`."
  )
}

#' @export
confint.twofold_fit <- function(object, parm, level, ...) vcov(object)

#' @export
tidy.twofold_fit <- function(
  x,
  what = "coefficients",
  ...,
  exponentiate = FALSE
) {
  x <- receive_tidy(x, ...)
  if (check_choice(what, c("coefficients", "path")) == "path") {
    return(exponentiated(path_with_criteria(x), x, exponentiate))
  }
  table <- new_table(
    term = as.character(names(x$coefficients)),
    estimate = as.double(x$coefficients)
  )
  exponentiated(table, x, exponentiate)
}

#' @export
glance.twofold_fit <- function(x, ...) {
  x <- receive_tidy(x, ...)
  if (!is.null(family_of(x))) {
    return(new_table(
      nobs = nobs(x),
      deviance = x[["deviance"]] %||% NA_real_,
      null.deviance = null_deviance(x),
      theta = family_of(x)$theta,
      lambda = x[["lambda"]],
      size = if (!is.null(x[["selected"]])) length(x$selected)
    ))
  }
  training <- training_scores(x$observed, x$fitted, x$roles$weights)
  new_table(
    nobs = nobs(x),
    train.rmse = training[["rmse"]],
    train.r.squared = training[["r.squared"]],
    lambda = x[["lambda"]],
    size = if (!is.null(x$selected)) length(x$selected)
  )
}

#' @export
augment.twofold_fit <- function(x, data = NULL, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    if (!is.null(data)) {
      refuse("argument", "Give `data` or `newdata`, not both.")
    }
    predicted <- as.matrix(predict(x, newdata, ...))
    for (j in seq_len(ncol(predicted))) {
      newdata[[c(".fitted", ".lower", ".upper")[[j]]]] <- predicted[, j]
    }
    return(newdata)
  }
  x <- receive(x, ...)
  check_trained(x)
  data <- with_own_rows(x, data)
  data$.fitted <- fitted(x)
  data$.resid <- residuals(x)
  data
}

# The fit's columns, or the user's `data` if those hold its rows.
with_own_rows <- function(x, data) {
  n <- x$rows$n_data
  if (is.null(data)) {
    frame <- if (nobs(x) == n) {
      own_copy(x$frame)
    } else {
      take_rows(x$frame, match(seq_len(n), x$rows$used))
    }
    data <- as_data_frame(frame, n)
  } else if (
    !is.data.frame(data) || is.null(find_own_rows(origin_of_fit(x), data))
  ) {
    refuse(
      "argument",
      "`data` must be the {count_of(n, 'row')} that the model was given, in
       their order and with its columns as they were.",
      i = "For other rows, use `newdata`."
    )
  }
  data
}

# "<title> of y: least squares, 32 rows", and why any rows were dropped.
heading_block <- function(title, x, link = "of", purpose = "explain") {
  unit <- unit_of(x$blueprint$response, x)
  weighted <- !identical(x$roles[["weights"]], x$roles[["trials"]])
  text_block(
    paste0(
      paste(title, link, display_name(x, response_name(x$blueprint))),
      # Sentences multiply such a unit out, and tables don't.
      if (read_unit(unit)$times != 1) paste0(" (", unit, ")"),
      ": ",
      describe_method(x$model),
      if (!is.null(x$rows)) {
        paste0(
          ", ",
          count_of(
            nobs(x),
            paste0(if (weighted) "weighted ", "row")
          )
        )
      }
    ),
    describe_event(x),
    if (!is.null(x$rows)) describe_rows(x$rows, purpose, x),
    state_pooled(x[["pooled"]], x),
    describe_absorbed(x$blueprint)
  )
}

# Ratios lead, where the link gives them.
estimate_columns <- function(estimates, family, x, full) {
  four_digits <- function(x) format_number(x, decimals_for(x, 4))
  columns <- list(" " = term_cells(x, names(estimates), shows_all(full)))
  for (ratio in name_ratio(family)) {
    columns[[capitalise(ratio)]] <- four_digits(exp(estimates))
  }
  c(columns, list(Coefficient = four_digits(estimates)))
}

describe_deviance <- function(x) {
  null <- null_deviance(x)
  paste0(
    "Training deviance ",
    format_number(
      x$deviance,
      decimals_for(max(null, x$deviance, na.rm = TRUE), 4)
    ),
    if (!is.na(null)) {
      paste0(
        ", from ",
        format_number(null, decimals_for(null, 4)),
        " with no predictors"
      )
    },
    if (!is.null(x[["theta"]])) paste0("; theta ", format_number(x$theta)),
    if (has_trait(x$model, "prespecified")) {
      ". For intervals, use explain_model()."
    } else {
      ". For the error on new cases, use compare_predictions()."
    }
  )
}

#' @export
report.twofold_fit <- function(x, full) {
  estimates <- x$coefficients %||% double()
  if (!shows_all(full) && fills_gaps(x$blueprint)) {
    idle <- is.na(estimates) & grepl(GAP_LABEL, names(estimates), fixed = TRUE)
    estimates <- estimates[!idle]
  }
  if (!shows_all(full) && !is.null(x[["lambda"]])) {
    term <- terms_of_names(x, names(estimates))
    estimates <- estimates[term %in% term[estimates != 0]]
  }
  shown <- estimates[groups_to_show(terms_of_names(x, names(estimates)), full)]
  every <- names(x$coefficients)
  hidden <- note_hidden_terms(x, every, match(names(shown), every))
  new_report(
    heading_block("Fit", x, purpose = "predict"),
    text_block(paste(
      describe_choice(x$model, x),
      collapse = " "
    )[has_trait(x$model, "has_path")]),
    table_block(
      estimate_columns(
        shown,
        if (has_trait(x$model, "linear")) family_of(x),
        x,
        full
      ),
      c(
        hidden,
        note_shared_markers(x$blueprint, names(shown))
      )
    ),
    caution_block(x$cautions),
    text_block(
      if (has_trait(x$model, "has_path")) {
        "These coefficients serve prediction; they do not rank the terms."
      },
      if (!is.null(x[["deviance"]])) {
        describe_deviance(x)
      } else if (!is.null(x$rows)) {
        paste0(
          "Training RMSE ",
          format_number(glance(x)$train.rmse),
          ". For the error on new cases, use compare_predictions()."
        )
      }
    ),
    full = full
  )
}
