#' Score predictions made elsewhere
#'
#' Gives the table and verdict of [compare_predictions()] for predictions that
#' you already have. They show predictive accuracy only if these rows played no
#' part in making or choosing the models.
#'
#' The rows are treated as one independent test set. Predictions pooled from
#' cross-validation are not that, and their intervals would be too narrow: use
#' [compare_predictions()] for those. A row that lacks any value is dropped for
#' all models.
#'
#' @param observed The outcomes.
#' @param predicted A vector of predictions for the same rows, or a named list,
#'   data frame or matrix with one for each model.
#' @inheritParams compare_predictions
#' @param interval `"auto"` or `"none"`.
#' @param weights Optional weights, one for each row.
#' @param baseline The constant prediction that `r.squared` is relative to,
#'   ideally the mean of the training outcomes, or for the MAE their median.
#'   `NULL` takes that of `observed`, which flatters the baseline slightly.
#'
#' @return A `twofold_comparison`, as from [compare_predictions()], less the
#'   training columns.
#' @export
#' @examples
#' train <- mtcars[1:20, ]
#' test <- mtcars[21:32, ]
#' score_predictions(
#'   test$mpg,
#'   list(
#'     weight = predict(lm(mpg ~ wt, train), test),
#'     power = predict(lm(mpg ~ hp, train), test)
#'   ),
#'   baseline = mean(train$mpg)
#' )
score_predictions <- function(
  observed,
  predicted,
  metric = "rmse",
  reference = NULL,
  interval = "auto",
  weights = NULL,
  baseline = NULL,
  level = 0.95
) {
  columns <- prediction_columns(predicted)
  scoring <- check_scoring(metric, reference, interval, level, names(columns))
  if (!is.null(baseline) && !(is_number(baseline) && is.finite(baseline))) {
    refuse_argument(baseline, "baseline", "one number")
  }
  n <- NROW(observed)
  columns <- c(list(observed = observed), columns)
  check_same_units(columns)
  roles <- Map(scored_column, columns, names(columns), n)
  names(roles) <- NULL
  if (!is.null(weights)) {
    roles$weights <- scored_column(weights, "weights", n)
    check_weights(roles$weights)
  }
  rows <- select_rows(list(), list(), n, roles)
  if (length(rows$used) == 0) {
    refuse(
      "rows",
      "There is no complete row to score.",
      i = if (n > 0) "{describe_dropped(rows)}"
    )
  }
  values <- take_rows(lapply(roles, `[[`, "values"), rows$used)
  weights <- values[["weights"]]
  values <- stats::setNames(values[seq_along(columns)], names(columns))
  variables <- lapply(names(values), function(name) {
    list(label = name, inputs = name)
  })
  check_values(values, variables, values, rows$used)

  observed <- values[[1]]
  values[[BASELINE]] <- baseline %||% weighted_mean(observed, weights)
  runs <- lapply(values[-1], function(x) {
    x <- matrix(x, length(observed))
    list(predicted = x, typical = x)
  })
  if (scoring$metric$loss$rewards_median) {
    runs[[BASELINE]]$typical[] <- baseline %||%
      weighted_median(observed, weights)
  }
  sampling <- list(weights = weights)
  scores <- score_models(observed, runs, sampling, scoring)
  new_result(
    note_median(c(
      scores,
      list(
        rows = rows,
        scored = rows$used,
        observed = observed,
        folds = matrix(1L, length(observed)),
        sampling = sampling,
        cautions = caution_rows(scores, rows$used, function(index) {
          rescore_without(runs, index, observed, sampling, scoring$metric)
        })
      )
    )),
    "twofold_comparison"
  )
}

prediction_columns <- function(predicted) {
  if (inherits(predicted, "AsIs")) {
    return(lapply(prediction_columns(without_as_is(predicted)), I))
  }
  if (is.matrix(predicted)) {
    predicted <- as.data.frame(predicted, optional = TRUE)
  }
  if (!is.list(predicted)) {
    predicted <- list(predicted = predicted)
  }
  if (length(predicted) == 0) {
    refuse(
      "argument",
      "`predicted` must hold at least one model's predictions."
    )
  }
  names <- rlang::names2(predicted)
  names[names == ""] <- paste("model", which(names == ""))
  stats::setNames(as.list(predicted), check_model_names(names))
}

check_same_units <- function(columns) {
  measured <- Filter(function(x) inherits(x, c("units", "difftime")), columns)
  differs <- !duplicated(lapply(measured, attr, "units"))
  if (sum(differs) > 1) {
    refuse(
      "argument",
      "{join(ticked(names(measured)[differs]))} are in different units.",
      i = "Convert them to the same units first."
    )
  }
}

scored_column <- function(values, label, n) {
  original <- values
  values <- clean_column(values, label)
  if (inherits(values, "difftime")) {
    values <- as.double(values)
  }
  check_text(values, label)
  if (!(is.numeric(values) || is.logical(values)) || is.matrix(values)) {
    refuse(
      "argument",
      "{ticked(label)} must hold numbers, not {column_kind(values)}."
    )
  }
  if (length(values) != n) {
    refuse(
      "argument",
      "{ticked(label)} has {count_of(length(values), 'value')}, but `observed`
       has {format_count(n)}."
    )
  }
  check_column(original, label)
  if (label == "observed" && !inherits(original, "AsIs")) {
    check_total(values, label, seq_len(n), escape_by_wrapping(label))
  }
  list(values = as.double(values), label = label)
}
