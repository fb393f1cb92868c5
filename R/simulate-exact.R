#' Bias, variance and coefficient error by formula
#'
#' `exact_bias_variance()` gives the closed form for unstandardised ridge on a
#' fixed design, which [simulate_bias_variance()] approaches with
#' `model_ridge(standardize = FALSE)`. `score_coefficients()` scores given
#' slopes.
#'
#' @inheritParams simulate_bias_variance
#' @param truth A linear [truth][truths]. `exact_bias_variance()` needs a fixed
#'   design.
#' @param lambda Penalties, as in [model_ridge()]; 0 is least squares.
#' @param intercept Whether the model has an intercept, which is not penalised.
#' @param coefficients Slopes, named or in the truth's order; a fit or a known
#'   model; or a list of these. An intercept is ignored, and a slope that is not
#'   named counts as 0.
#'
#' @return A data frame that prints as a report.
#'
#' `exact_bias_variance()` has a row for each `lambda`, and the columns of a
#' simulation, whose standard errors are 0. `tidy(x, "coefficients")` gives each
#' slope's `truth`, `mean`, `bias` and `variance`.
#'
#' `score_coefficients()` has `model`; `coef.error`, \eqn{\|b - \beta\|^2}{|b -
#' beta|^2}; `excess.mse`, \eqn{(b - \beta)^T \Sigma (b - \beta)}{(b - beta)'
#' Sigma (b - beta)}; and `test.mse`, which adds the noise variance. That is the
#' expected squared error of slopes whose prediction is right at the predictors'
#' means.
#' @export
#' @examples
#' cars <- scale(mtcars[c("wt", "disp")])
#' design <- truth_linear(c(1, 0.5), sigma = 3, x = cars)
#' exact_bias_variance(design, lambda = c(0, 1, 10, 100))
#'
#' # Slopes that are far off can predict well, if the predictors move together.
#' score_coefficients(
#'   list(swapped = c(0.5, 2), shrunk = c(1.5, 0)),
#'   truth_linear(c(2, 0.5), cov = 0.95)
#' )
exact_bias_variance <- function(truth, lambda, intercept = TRUE, at = NULL) {
  check_linear(truth)
  if (truth$kind != "fixed") {
    refuse(
      "argument",
      "The closed form needs a fixed design.",
      i = "Give `x` to `truth_linear()`, or use `simulate_bias_variance()`."
    )
  }
  check_given(lambda, "the penalties, with 0 for least squares")
  check_lambda(lambda)
  check_flag(intercept)
  if (!is.null(at)) {
    check_data(at)
  }
  points <- test_points(list(truth = truth), at)
  x <- do.call(cbind, truth$columns)
  n <- nrow(x)
  centre <- colMeans(x) * intercept
  new <- sweep(true_columns(truth, points$data), 2, centre)
  parts <- svd(sweep(x, 2, centre))
  if (any(lambda == 0) && sum(parts$d > 1e-9 * max(parts$d)) < ncol(x)) {
    refuse(
      "value",
      "The design's columns are dependent, so `lambda` must be above 0."
    )
  }
  mean <- truth$intercept + drop(x %*% truth$slopes)
  target <- truth$intercept + drop(sweep(new, 2, -centre) %*% truth$slopes)
  effects <- drop(crossprod(parts$u, mean - intercept * mean(mean)))
  mean_squares <- colMeans((new %*% parts$v)^2)

  gains <- lapply(lambda, function(penalty) parts$d / (parts$d^2 + penalty))
  slopes <- lapply(gains, function(gain) drop(parts$v %*% (gain * effects)))
  spreads <- lapply(gains, function(gain) {
    truth$sigma^2 * drop(parts$v^2 %*% gain^2)
  })
  bias2 <- vapply(
    slopes,
    function(b) mean((intercept * mean(mean) + new %*% b - target)^2),
    0
  )
  variance <- truth$sigma^2 *
    vapply(gains, function(gain) intercept / n + sum(mean_squares * gain^2), 0)
  figures <- list(
    bias2 = bias2,
    variance = variance,
    noise = truth$sigma^2,
    test.mse = bias2 + variance + truth$sigma^2,
    coef.error = mapply(
      function(b, v) sum((b - truth$slopes)^2 + v),
      slopes,
      spreads
    )
  )
  table <- new_table(model = "ridge", n = n, lambda = as.double(lambda))
  for (name in names(figures)) {
    table[paste0(name, c("", ".se"))] <- list(figures[[name]], 0)
  }
  attr(table, "coefficients") <- new_table(
    model = "ridge",
    lambda = rep(as.double(lambda), each = ncol(x)),
    term = names(labelled_slopes(truth)),
    truth = truth$slopes,
    mean = unlist(slopes),
    bias = unlist(slopes) - truth$slopes,
    variance = unlist(spreads)
  )
  as_result_table(table, "twofold_exact")
}

check_linear <- function(truth) {
  check_truth(truth)
  if (length(truth[["slopes"]]) == 0) {
    refuse("argument", "This truth has no slopes. Use `truth_linear()`.")
  }
}

# The columns that the truth's slopes multiply, as a matrix.
true_columns <- function(truth, data) {
  columns <- if (is.null(truth[["fit"]])) {
    numeric_predictors(data, names(truth$slopes), "at")
  } else {
    replay_design(truth$fit$blueprint, data, "at")$columns
  }
  do.call(cbind, columns)
}

#' @rdname exact_bias_variance
#' @export
score_coefficients <- function(coefficients, truth) {
  check_linear(truth)
  check_given(coefficients, "the slopes to score")
  if (
    !rlang::is_bare_list(coefficients) &&
      !is.data.frame(coefficients) ||
      length(coefficients) == 0
  ) {
    coefficients <- list(given = coefficients)
  }
  names <- rlang::names2(coefficients)
  names[names == ""] <- paste("model", which(names == ""))
  errors <- lapply(coefficients, function(x) {
    given_slopes(x, truth) - truth$slopes
  })
  covariance <- true_covariance(truth)
  excess <- vapply(errors, function(e) sum(e * (covariance %*% e)), 0)
  as_result_table(
    new_table(
      model = names,
      coef.error = vapply(errors, function(e) sum(e^2), 0),
      excess.mse = excess,
      test.mse = excess + truth$sigma^2
    ),
    "twofold_scores"
  )
}

given_slopes <- function(x, truth) {
  if (inherits(x, c("twofold_fit", "twofold_known", "lm"))) {
    model <- if (inherits(x, "twofold_known")) x$formula else formula(x)
    add_context(
      check_simulable(list(formula = model), truth),
      "A model can't be scored."
    )
    x <- replace(coef(x), is.na(coef(x)), 0)
  }
  if (!is.numeric(x) || min(NROW(x), NCOL(x)) > 1) {
    refuse_argument(x, "coefficients", "slopes, a fit, or a list of those")
  }
  slopes <- labelled_slopes(truth)
  x <- x[rlang::names2(x) != "(Intercept)"]
  at <- pmax(
    match(names(x), names(slopes)),
    match(names(x), names(truth$slopes)),
    na.rm = TRUE
  )
  if (is.null(names(x)) && length(x) == length(slopes)) {
    at <- seq_along(slopes)
  }
  if (
    !all(is.finite(x)) ||
      length(at) != length(x) ||
      anyNA(at) ||
      anyDuplicated(at)
  ) {
    refuse(
      "argument",
      "`coefficients` must be {count_of(length(slopes), 'finite slope')}, with
       no intercept, or be named by the truth's.",
      i = "Those are {join(ticked(names(slopes)), most = 8)}."
    )
  }
  replace(double(length(slopes)), at, x)
}

name_penalties <- function(lambda) {
  paste("lambda", format_value(signif(lambda, 3)))
}

#' @export
report.twofold_exact <- function(x, full) {
  table <- tidy(x)
  best <- c(which.min(table$test.mse), which.min(table$coef.error))
  first <- c(best, spaced(nrow(table), SCREEN_ROWS))
  shown <- rows_to_show(nrow(table), full, first)
  labels <- name_penalties(table$lambda)
  new_report(
    text_block(paste(
      "Ridge by formula: a fixed design of",
      count_of(table$n[[1]], "row")
    )),
    table_block(
      decomposition_columns(table[shown, ], labels[shown], table),
      c(note_hidden(nrow(table) - length(shown), "row"), SLOPE_ERROR_NOTE)
    ),
    if (nrow(table) > 1) text_block(state_goals(labels[best])),
    full = full
  )
}

# From the names of the best for prediction and for the slopes.
state_goals <- function(best) {
  if (best[[1]] == best[[2]]) {
    paste("Of these,", best[[1]], "both predicts best and has the best slopes.")
  } else {
    paste0(
      "Of these, ",
      best[[1]],
      " predicts best, but ",
      best[[2]],
      " has the best slopes."
    )
  }
}

#' @export
report.twofold_scores <- function(x, full) {
  table <- tidy(x)
  shown <- table[rows_to_show(nrow(table), full), ]
  number <- function(name) {
    format_number(shown[[name]], decimals_for(max(table[[name]])))
  }
  new_report(
    text_block("Given slopes against the truth"),
    table_block(
      list(
        " " = shown$model,
        "Slope error" = number("coef.error"),
        "Excess MSE" = number("excess.mse"),
        "Test MSE" = number("test.mse")
      ),
      c(note_hidden(nrow(table) - nrow(shown), "row"), SLOPE_ERROR_NOTE)
    ),
    if (
      nrow(table) > 1 &&
        !anyDuplicated(table$test.mse) &&
        !anyDuplicated(table$coef.error)
    ) {
      text_block(state_goals(table$model[c(
        which.min(table$test.mse),
        which.min(table$coef.error)
      )]))
    },
    full = full
  )
}
