#' Bias, variance and coefficient error by formula
#'
#' @description
#' These two functions use textbook formulas in place of a simulation, so their
#' answers are exact. Use them to check an exercise. Both are for least squares,
#' because generalised linear models have no such formulas.
#'
#' * `exact_bias_variance()` gives the bias and variance of ridge regression,
#'   when the predictors are fixed and are not standardised. With many samples,
#'   [simulate_bias_variance()] approaches the same figures for
#'   `model_ridge(standardize = FALSE)`.
#' * `score_coefficients()` says how far some slopes are from the true ones, and
#'   how much that costs in prediction.
#'
#' @inheritParams simulate_bias_variance
#' @param truth A linear [truth][truths]. For `exact_bias_variance()` it must
#'   have fixed predictors, such as the `x` of [truth_linear()].
#' @param lambda The penalties to try, as in [model_ridge()]. A penalty of 0
#'   gives least squares.
#' @param intercept Whether the model has an intercept, which is not penalised.
#' @param coefficients The slopes to score, either named or in the truth's
#'   order. You may also give a fit, a [model_known()], or a list of any of
#'   these. An intercept is ignored, and a slope that is left out is taken to be
#'   0.
#'
#' @return A data frame that prints as a report.
#'
#' `exact_bias_variance()` has a row for each `lambda`, and the columns of
#' [simulate_bias_variance()], with standard errors of 0.
#' `tidy(x, "coefficients")` gives each slope's `truth`, `mean`, `bias` and
#' `variance`.
#'
#' `score_coefficients()` has a row for each `model`. Write \eqn{b} for its
#' slopes, \eqn{\beta}{beta} for the true ones, and \eqn{\Sigma}{Sigma} for the
#' predictors' covariance matrix.
#'
#' * `coef.error` is the sum of the slopes' squared errors,
#'   \eqn{\|b - \beta\|^2}{|b - beta|^2}.
#' * `excess.mse` is what those errors add to the mean squared error of
#'   prediction, \eqn{(b - \beta)^T \Sigma (b - \beta)}{(b - beta)' Sigma (b -
#'   beta)}.
#' * `test.mse` adds the variance of the noise. It is the expected squared error
#'   on a new row, if the prediction is right at the predictors' means.
#' @concept bias-variance trade-off
#' @concept ridge regression
#' @concept closed form
#' @export
#' @examples
#' # As the penalty grows, the squared bias rises and the variance falls.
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
  truth <- check_linear(truth)
  if (truth$kind != "fixed") {
    refuse(
      "argument",
      "The closed form needs a fixed design.",
      i = "Give `x` to `truth_linear()`, or use `simulate_bias_variance()`."
    )
  }
  if (absorbs(truth[["fit"]]$blueprint)) {
    refuse(
      "argument",
      "The closed form has no place for the factors after a bar.",
      i = "Write them as terms, or use `simulate_bias_variance()`."
    )
  }
  check_given(lambda, "the penalties, with 0 for least squares")
  check_lambda(lambda)
  check_flag(intercept)
  if (!is.null(at)) {
    check_data(at)
  }
  new <- true_columns(truth, test_points(list(truth = truth), at)$data)
  ridge <- exact_ridge(truth, new, lambda, intercept)
  each <- function(name) unlist(lapply(ridge, `[[`, name))
  figures <- list(
    bias2 = each("bias2"),
    variance = each("variance"),
    noise = truth$sigma^2,
    test.mse = each("bias2") + each("variance") + truth$sigma^2,
    coef.error = each("coef_error")
  )
  n <- length(truth$mean)
  table <- new_table(model = "ridge", n = n, lambda = as.double(lambda))
  for (name in names(figures)) {
    table[paste0(name, c("", ".se"))] <- list(figures[[name]], 0)
  }
  attr(table, "coefficients") <- new_table(
    model = "ridge",
    lambda = rep(as.double(lambda), each = length(new)),
    term = names(labelled_slopes(truth)),
    truth = truth$slopes,
    mean = each("slopes"),
    bias = each("slopes") - truth$slopes,
    variance = each("spreads")
  )
  as_result_table(table, "twofold_exact")
}

# For each penalty, ridge's mean `slopes`, their variances and its errors at the
# `new` columns. With X = U D V', the slopes are V G U'y, with the gains
# G = D / (D^2 + lambda). U'y has independent errors, so their covariance is
# sigma^2 V G^2 V', and a centred row x is predicted with the variance
# sigma^2 |G V'x|^2. The outcome's mean adds sigma^2 / n.
exact_ridge <- function(truth, new, lambda, intercept) {
  x <- list(columns = truth$columns, n = length(truth$mean))
  expected <- linear_predictor(x, c(truth$intercept, truth$slopes))
  joined <- c(x$columns, list(expected))
  centre <- vapply(joined, mean, 0) * intercept
  parts <- native_svd(compress_rows(Map(`-`, joined, centre)))
  if (is.null(parts)) {
    refuse("value", "The design's values are too large. Rescale its columns.")
  }
  if (any(lambda == 0) && sum(parts$d > 1e-9 * max(parts$d)) < length(new)) {
    refuse(
      "value",
      "The design's columns are dependent, so `lambda` must be above 0."
    )
  }
  new <- list(columns = new, n = length(new[[1]]))
  new$columns <- Map(`-`, new$columns, centre[-length(centre)])
  rotated <- combine_columns(formed_basis(new$columns), parts$v)
  mean_squares <- vapply(rotated, function(z) mean(z^2), 0)
  shares <- parts$v^2
  lapply(lambda, function(penalty) {
    gain <- parts$d / (parts$d^2 + penalty)
    slopes <- drop(parts$v %*% (gain * parts$effects))
    spreads <- truth$sigma^2 * drop(shares %*% gain^2)
    bias <- c(if (intercept) 0 else -truth$intercept, slopes - truth$slopes)
    list(
      slopes = slopes,
      spreads = spreads,
      bias2 = mean(linear_predictor(new, bias)^2),
      variance = truth$sigma^2 * (intercept / x$n + sum(mean_squares * gain^2)),
      coef_error = sum(bias[-1]^2 + spreads)
    )
  })
}

check_linear <- function(truth) {
  truth <- check_truth(truth)
  if (!is.null(truth[["family"]])) {
    refuse(
      "argument",
      "The formulas are for least squares, and have no form for a
       {truth$family$name} truth.",
      i = "Use `simulate_bias_variance()`. It takes given slopes as a
           `model_known()`."
    )
  }
  if (length(truth[["slopes"]]) == 0) {
    refuse("argument", "This truth has no slopes. Use `truth_linear()`.")
  }
  truth
}

# The columns that the truth's slopes multiply.
true_columns <- function(truth, data) {
  if (is.null(truth[["fit"]])) {
    numeric_predictors(data, names(truth$slopes), "at")
  } else {
    dense_columns(replay_design(truth$fit$blueprint, data, "at")$columns)
  }
}

#' @rdname exact_bias_variance
#' @export
score_coefficients <- function(coefficients, truth) {
  truth <- check_linear(truth)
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
  labels <- names(labelled_slopes(truth))
  errors <- lapply(coefficients, function(x) {
    given_slopes(x, truth, labels) - truth$slopes
  })
  excess <- variances_along(errors, truth)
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

# The variance of the truth's predictors times each of a list of `slopes`.
variances_along <- function(slopes, truth) {
  if (truth$kind == "gaussian") {
    return(colSums(multiply(truth$root, do.call(cbind, unname(slopes)))^2))
  }
  x <- list(columns = truth$columns, n = length(truth$mean))
  variance <- function(own) {
    along <- linear_predictor(x, c(0, unname(own)))
    mean((along - mean(along))^2)
  }
  vapply(slopes, variance, 0)
}

# `labels` are the names of the truth's labelled_slopes().
given_slopes <- function(x, truth, labels) {
  if (inherits(x, c("twofold_fit", "twofold_known", "lm"))) {
    family <- if (inherits(x, "lm")) x[["family"]] else family_of(x)
    if (!is.null(if (inherits(x, "glm")) read_family(family) else family)) {
      refuse(
        "model",
        "The slopes of a fit under a family are on its link's scale, and this
         truth's are not."
      )
    }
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
  x <- x[rlang::names2(x) != "(Intercept)"]
  at <- if (is.null(names(x)) && length(x) == length(labels)) {
    seq_along(labels)
  } else {
    own <- match(names(x), names(truth$slopes))
    pmax(match(names(x), labels), own, na.rm = TRUE)
  }
  if (
    !all(is.finite(x)) ||
      length(at) != length(x) ||
      anyNA(at) ||
      anyDuplicated(at)
  ) {
    refuse(
      "argument",
      "`coefficients` must be {count_of(length(labels), 'finite slope')}, with
       no intercept, or be named by the truth's.",
      i = "Those are {join(ticked(labels), most = 8)}."
    )
  }
  replace(double(length(labels)), at, x)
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
