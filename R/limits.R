#' Limits on the size of data and models
#'
#' @description
#' This page says how large a problem twofold can take, what it does not do, and
#' how much memory and time to expect. Most analyses come nowhere near these
#' limits.
#'
#' Input beyond a limit is refused as soon as the data have been read, with an
#' error of class `twofold_error_limit`. The limits are the same for every
#' [family][model_glm], unless the table says otherwise. A *column* here is one
#' of the model's, with a coefficient of its own, so a factor or a spline makes
#' several. An *exact search* is [model_best_subset()], and a *replicate* is one
#' sample of a simulation.
#'
#' | What | At most | Memory |
#' |---|---|---|
#' | Columns, with no penalty or forward search | 5,000 | 6 GB, or 3 to fit |
#' | Columns or rows, whichever are fewer, for a penalty | 5,000 | 6 GB |
#' | The same for a forward search | 5,000 | 6 GB |
#' | Levels of the largest factor after a bar (see below) | no limit | |
#' | Terms in a formula with interactions | 100,000 | 1 GB |
#' | Pairs of terms in a product like `(a + b) * (c + d)` | 1 million | 1 GB |
#' | Rows times columns | 1,000 million | 10 GB, or 18 to explain |
#' | The same in `model.matrix()` | 500 million | 5 GB |
#' | Terms beyond `keep` in an exact search | 60, or 40 if tuned | 1 GB |
#' | The same under a family | 30, or 20 if tuned | 1 GB |
#' | Columns in an exact search | 300 | 1 GB |
#' | Repeats of cross-validation | 1,000 | 1 GB |
#' | Rows times repeats times models (see below) | 200 million | 8 GB |
#' | The same for least squares, by plain squared error | 500 million | 8 GB |
#' | Folds of `tuning`, plus 1, times columns squared | 500 million | 6 GB |
#' | Terms left out by [compare_predictors()] | 500 | 1 GB |
#' | Lags of a yes/no outcome that a forecast lacks | 8 | 1 GB |
#' | Times before its new rows that `predict()` forecasts | 10 million | 3 GB |
#' | Groups that `by` makes in a [calibration] | 5,000 | 1 GB |
#' | Subsamples in [explain_selection()] | 100,000 | 1 GB |
#' | Replicates, and rows in each | 10 million | 1 GB |
#' | Slopes of a linear truth | 2,000 | 2 GB |
#' | Values in a simulated sample whose rows are drawn | 200 million | 5 GB |
#' | A confidence `level` | 0.999999999 | |
#' | A column's largest magnitude, or a positive weight | from 1e-50 to 1e50 | |
#'
#' @section Factors:
#' A factor counts as one column for every level but the first. It is stored
#' compactly, though, so it counts as a single column towards the limit on
#' *values*. Its dummy variables are written out, and take their full memory, in
#' three situations.
#'
#' * The model has more columns than rows, or over 5,000 columns.
#' * The predictors are so nearly collinear that the model needs the slower,
#'   more accurate method described in [model_ols()].
#' * The model is run by [simulate_bias_variance()].
#'
#' Among [fixed effects][fixed-effects], which follow a bar in the formula, the
#' factor with the most levels counts as no columns at all. The others count as
#' usual, so a model with fixed effects for both workers and many thousands of
#' firms is refused. In a penalised or searched model under a family, the
#' largest factor counts too.
#'
#' @section What twofold does not do:
#' * There are no multinomial, ordinal, survival or mixed (random-effects)
#'   models. But a [model_custom()] can score any method that predicts a number
#'   for each row.
#' * `cluster` takes one or two groupings, and a [split][splits] takes only one.
#' * A model of a yes/no outcome with fixed effects is biased if each unit has
#'   few rows, however many units there are. [explain_model()] warns of that;
#'   see [diagnostics].
#' * With fixed effects, [adjusted means][explain_means] have no robust
#'   intervals if you give `cluster` or `time`, or if there are over 20,000
#'   levels. Their ratios still have intervals.
#' * No kind of interval is right for all data. `vignette("methods")` says where
#'   each falls short.
#'
#' @section Memory:
#' The table gives memory that is enough for a call at that one limit, on two
#' threads and beyond what the data take. A call near several limits needs their
#' sum. Most figures above 3 GB were measured on smaller problems, and scaled up
#' with the rows or with the square of the columns.
#'
#' Ordinary numeric columns are read without being copied. A fit keeps one copy
#' of its columns, and [explain_model()] needs about one more while it works.
#'
#' Cross-validation needs about 100 bytes for each row, and more for each row,
#' repeat and model: 15 bytes for the squared error of least squares, and up to
#' 40 with weights, a back-transformation or a family. The AUC needs the most.
#' The baseline counts as a model, and so does each term that
#' [compare_predictors()] leaves out.
#'
#' For \eqn{p} columns, each fold and each thread adds a few \eqn{p \times p}{p
#' x p} matrices, which take 200 MB each at 5,000 columns. With more columns
#' than rows there are no such matrices, and each thread copies the data
#' instead.
#'
#' @section Time:
#' Twice the rows take about twice as long, and twice the columns about four
#' times as long. In the work that is done for each row, a factor counts as one
#' column. A generalised linear model takes several passes over the rows, where
#' least squares takes one.
#'
#' Leave-one-out cross-validation fits the model again for each row, apart from
#' the shortcut described in [splits], and [split_rolling()] does so for each
#' origin. The time of an exact search depends on the data, and can double with
#' every few terms. Under a family it also grows with the rows. You can
#' interrupt any of this work.
#'
#' @name twofold-limits
#' @concept large data
#' @concept big data
#' @concept memory
#' @concept speed
#' @concept mixed models
#' @concept random effects
#' @concept survival analysis
#' @examples
#' # 69 candidate terms are too many for an exact search, and the error says so.
#' wide <- as.data.frame(matrix(rnorm(100 * 70), 100))
#' try(fit(model_best_subset(V1 ~ .), wide))
NULL

LIMITS <- list(
  columns = 5000,
  terms = 1e5,
  term_pairs = 1e6,
  design_values = 1e9,
  matrix_values = 5e8,
  subset_terms = 60,
  tuned_subset_terms = 40,
  family_subset_terms = 30,
  tuned_family_subset_terms = 20,
  subset_columns = 300,
  repeats = 1000,
  predictions = 2e8,
  plain_predictions = 5e8,
  tuning_moments = 5e8,
  left_out = 500,
  unknown_events = 8,
  forecast_steps = 1e7,
  resamples = 1e5,
  replicates = 1e7,
  simulated_rows = 1e7,
  true_slopes = 2000,
  simulated_values = 2e8
)

# Refuses a `count` of `things` past the limit of that name.
check_limit <- function(count, limit, things, remedy) {
  if (count > LIMITS[[limit]]) {
    refuse(
      "limit",
      "That takes {format_count(count)} {things}; the limit is
       {format_count(LIMITS[[limit]])}.",
      i = "{remedy}"
    )
  }
}

# For a contest (contest.R) of so many models. Plain squared errors are never
# stored, and so take the least memory.
check_predictions <- function(n_models, cases, split, scoring, scales) {
  plain <- identical(scoring$metric$loss$power, 2) &&
    is.null(scoring[["scored_as"]]) &&
    is.null(cases$roles$weights) &&
    length(scales) == 0
  check_limit(
    as.double(n_models) * length(cases$rows$used) * (split[["repeats"]] %||% 1),
    if (plain) "plain_predictions" else "predictions",
    "held-out predictions",
    "Use fewer repeats or models. With so many rows, one repeat will do."
  )
}

# For a use in which each of a factor's columns takes its full memory.
check_written_out <- function(n, width) {
  check_limit(
    as.double(n) * width,
    "design_values",
    "values in the model's columns, with any factors written out",
    "Use fewer rows, terms or levels."
  )
}

check_least_squares_size <- function(widths, blueprint, n_train) {
  size <- sum(widths) + blueprint$intercept
  if (sum(widths) > LIMITS$columns) {
    refuse(
      "limit",
      "The model has {count_of(sum(widths), 'column')}; a fit of them all takes
       at most {format_count(LIMITS$columns)}.",
      i = "{name_widest(widths, blueprint)}"
    )
  }
  if (size > n_train) {
    refuse(
      "rows",
      "The model has {count_of(size, 'coefficient')} but only
       {count_of(n_train, 'row')} to fit them on.",
      i = "{name_widest(widths, blueprint)}",
      i = "To predict with more columns than rows, use `model_ridge()` or
           `model_lasso()`."
    )
  }
}

name_widest <- function(widths, blueprint) {
  widest <- which.max(widths)
  if (!isTRUE(widths[widest] > max(1, sum(widths) / 2))) {
    return("Use fewer terms.")
  }
  paste0(
    ticked(names(widths)[widest]),
    " alone has ",
    format_count(widths[[widest]]),
    ".",
    advise_on_bar(blueprint, widest)
  )
}

# What a bar can do about the `widest` term or absorbed factor; or NULL.
advise_on_bar <- function(blueprint, widest) {
  if (widest > length(blueprint$terms)) {
    return(
      if (isTRUE(blueprint[["eliminated"]] == 0)) {
        " Under a family, a penalty or a search needs its columns."
      } else {
        " Of the factors after the bar, all but the largest take columns."
      }
    )
  }
  variables <- blueprint$variables[blueprint$terms[[widest]]]
  if (length(variables) == 1 && !is.null(variables[[1]]$coding)) {
    sprintf(
      " To adjust for it without them, put it after a bar%s: `y ~ x | %s`.",
      if (is.null(blueprint[["family"]])) "" else ", with no penalty or search",
      variables[[1]]$label
    )
  }
}

check_columns_or_rows <- function(widths, blueprint, n_train) {
  if (min(sum(widths), n_train) > LIMITS$columns) {
    refuse(
      "limit",
      "The model has {count_of(sum(widths), 'column')} and
       {count_of(n_train, 'row')}; one of the two must be at most
       {format_count(LIMITS$columns)}.",
      i = "{name_widest(widths, blueprint)}"
    )
  }
}

# Wide data go to C as rows, and are never reduced to p x p moments.
is_wide <- function(blueprint, n_train) {
  length(blueprint$names) > min(n_train, LIMITS$columns)
}

# Fourth powers of ratios of such magnitudes stay within the range of doubles.
in_range <- function(magnitude) {
  !is.na(magnitude) &
    (magnitude == 0 | (magnitude >= 1e-50 & magnitude <= 1e50))
}
