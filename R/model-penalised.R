#' Ridge, lasso and elastic net
#'
#' @description
#' These are linear or generalised linear models with a *penalty* on large
#' coefficients, which shrinks them towards 0. That is also called
#' regularisation. It guards against overfitting, and often improves predictions
#' when the predictors are many or strongly correlated.
#'
#' * **Ridge** regression shrinks every coefficient, and keeps them all.
#' * The **lasso** sets some coefficients to exactly 0, and so selects
#'   predictors.
#' * The **elastic net** is a mixture of the two.
#'
#' The price is that the coefficients are biased, so they have no standard
#' errors. To interpret what a lasso chose, use [explain_selection()]. Scaling
#' the predictors and choosing the penalty are part of the model, so
#' [compare_predictions()] repeats both inside every training set.
#'
#' @param formula A formula; see [twofold-data].
#' @inheritParams model_glm
#' @param lambda The strength of the penalty, where 0 means none. A single value
#'   is used as it is. With several, cross-validation chooses among them, which
#'   is called *tuning*. `NULL` tunes over a grid of values made from the
#'   training rows.
#' @param alpha The lasso's share of the penalty, from 0 (ridge) to 1 (lasso).
#' @param standardize Whether to divide each column by its standard deviation
#'   before penalising it, so that its units don't matter. The coefficients are
#'   reported in the data's own units either way.
#' @param keep The names of terms that are not penalised.
#' @param tuning The [split][splits] to use for tuning. `NULL` means one run of
#'   10-fold cross-validation. Inside a comparison with 5 to 32 folds, it means
#'   the folds that are not being held out. Any groups in the comparison's split
#'   are kept together.
#' @param rule How tuning chooses. `"min"` takes the penalty with the smallest
#'   cross-validated squared error or, under a family, deviance. `"1se"` takes
#'   the largest penalty whose error is within one standard error of that, which
#'   gives a simpler model.
#'
#' @section What is minimised:
#' Below, `RSS` is the residual sum of squares, `b` holds the slopes, and `s` is
#' the standard deviation of the response. Any weights are scaled to sum to the
#' number of rows \eqn{n}, and standard deviations divide by \eqn{n}, not
#' \eqn{n - 1}.
#'
#' ```
#' ridge        RSS + lambda * sum(b^2)
#' elastic net  RSS / (2n) + lambda * (alpha * sum(|b|)
#'                                     + (1 - alpha) * sum(b^2) / (2s))
#' lasso        the elastic net with alpha = 1
#' ```
#'
#' The first is the form in textbooks and in `MASS::lm.ridge()`. The others are
#' those of the glmnet package. The intercept and the terms in `keep` are left
#' out of the sums, and `lambda` is not rescaled for them as it would be by
#' glmnet's `penalty.factor`. The solutions are exact up to rounding, at any
#' `lambda`.
#'
#' A factor of three or more levels gets a column for every level, so that the
#' predictions don't depend on which is the reference level. A constant column
#' gets the coefficient 0. There may be more columns than rows; see
#' [twofold-limits].
#'
#' @section The default penalties:
#' The grid has 100 values, evenly spaced on a log scale, starting from a
#' penalty so large that it leaves nothing of the slopes. Four more values reach
#' almost to 0. With more columns than rows, those four are tried only if the
#' 100th is the best. For an `alpha` below 0.01, the grid goes as low as it does
#' for `alpha = 0`, so the tuned elastic net approaches ridge as `alpha` falls.
#'
#' Small penalties are slow to fit when there are many columns. So with 200
#' columns or more, and from one to three rows for each, tuning goes down the
#' grid in stages. It stops once the held-out error has risen at eight penalties
#' in a row, and lies above its least by a share of \eqn{20 / n}. Under a
#' family, it may also stop half way on any data with 200 columns, more rows and
#' a million values. Ridge by least squares never stops early.
#'
#' The error could fall again further down if the signal lay in the small
#' difference between two columns, such as revenue and cost, or in a column of
#' small scale. So the whole grid is tried if other columns explain over 97% of
#' a numeric one, or if `standardize = FALSE`.
#'
#' @section Yes/no outcomes, counts and amounts:
#' Under a [family][model_glm], the deviance takes the place of the RSS, and `s`
#' is 1. The lasso and the elastic net then equal glmnet's. With `"negbin"`, the
#' coefficients and theta are estimated in turn within each training set.
#'
#' A penalty keeps every coefficient finite, so [separation][model_glm] does no
#' harm. But terms in `keep` and [fixed effects][fixed-effects] have no penalty,
#' and the model is refused if they separate the outcomes. All fixed effects
#' count towards the [limit on columns][twofold-limits].
#'
#' The final solution's linear predictor is within about 1e-9 of the exact one.
#' The solutions that tuning only compares are within about 0.002, and closer on
#' small data. None takes its starting values from rows outside its own training
#' set.
#'
#' @return A model, to pass to [fit()][fit.twofold_model] or
#'   [compare_predictions()].
#' @family models
#' @name penalised
#' @concept regularisation
#' @concept regularization
#' @concept shrinkage
#' @concept penalized regression
#' @concept L1 penalty
#' @concept L2 penalty
#' @concept tuning
#' @concept hyperparameter
#' @concept overfitting
#' @concept multicollinearity
#' @concept high-dimensional data
#' @concept variable selection
#' @concept glmnet
#' @examples
#' # See which predictors the lasso keeps. Weight is not penalised, so it stays.
#' lasso <- fit(model_lasso(mpg ~ ., keep = "wt"), mtcars, seed = 1)
#' lasso
#'
#' # The first few penalties that were tried, with their cross-validated errors
#' head(tidy(lasso, "path"))
#'
#' # With ten predictors and 32 cars, least squares overfits. Compare each
#' # model's training error with its held-out error.
#' compare_predictions(
#'   list(ols = mpg ~ ., model_ridge(mpg ~ .), model_lasso(mpg ~ .)),
#'   mtcars,
#'   seed = 1
#' )
#'
#' # A lasso for a count
#' fit(model_lasso(carb ~ ., family = poisson), mtcars, seed = 1)
NULL

#' @rdname penalised
#' @export
model_ridge <- function(
  formula,
  lambda = NULL,
  standardize = TRUE,
  keep = NULL,
  tuning = NULL,
  rule = "min",
  family = NULL,
  event = NULL
) {
  model <- new_penalised(
    "ridge",
    formula,
    NULL,
    lambda,
    standardize,
    keep,
    tuning,
    rule
  )
  with_family(model, family, event)
}

#' @rdname penalised
#' @export
model_lasso <- function(
  formula,
  lambda = NULL,
  standardize = TRUE,
  keep = NULL,
  tuning = NULL,
  rule = "min",
  family = NULL,
  event = NULL
) {
  model <- new_penalised(
    "lasso",
    formula,
    1,
    lambda,
    standardize,
    keep,
    tuning,
    rule
  )
  with_family(model, family, event)
}

#' @rdname penalised
#' @export
model_elastic_net <- function(
  formula,
  alpha = 0.5,
  lambda = NULL,
  standardize = TRUE,
  keep = NULL,
  tuning = NULL,
  rule = "min",
  family = NULL,
  event = NULL
) {
  if (!is_number(alpha) || alpha < 0 || alpha > 1) {
    refuse_argument(alpha, "alpha", "a number from 0 to 1")
  }
  model <- new_penalised(
    "elastic_net",
    formula,
    alpha,
    lambda,
    standardize,
    keep,
    tuning,
    rule
  )
  with_family(model, family, event)
}

check_lambda <- function(lambda) {
  if (
    !is.numeric(lambda) ||
      length(lambda) == 0 ||
      !all(is.finite(lambda) & lambda >= 0)
  ) {
    refuse_argument(lambda, "lambda", "numbers of at least 0")
  }
}

new_penalised <- function(
  method,
  formula,
  alpha,
  lambda,
  standardize,
  keep,
  tuning,
  rule
) {
  if (!is.null(lambda)) {
    check_lambda(lambda)
    lambda <- sort(unique(as.double(lambda)), decreasing = TRUE)
  }
  new_model(
    c(method, "penalised"),
    formula,
    alpha = alpha,
    lambda = lambda,
    standardize = check_flag(standardize),
    keep = check_names(keep),
    tuning = check_tuning(tuning, length(lambda) != 1),
    rule = check_choice(rule, c("min", "1se"))
  )
}

#' @export
describe_method.twofold_penalised <- function(model) {
  describe_under(default_name(model), model)
}

#' @export
describe_method.twofold_elastic_net <- function(model) {
  method <- paste0("elastic net (alpha = ", format_value(model$alpha), ")")
  describe_under(method, model)
}

#' @export
traits.twofold_penalised <- function(model) {
  c(
    "linear",
    "shrinks",
    "has_path",
    "any_family",
    if (!is.null(model[["family"]])) "takes_exposure",
    if (isTRUE(model$alpha > 0)) "selects",
    if (length(model$lambda) != 1) "tuned"
  )
}

# The slopes' path spans the default grid.
#' @export
widen_path.twofold_penalised <- function(model, fit, design, slopes) {
  if (slopes) {
    whole <- replace(model, "lambda", list(NULL))
    grid <- fit_path(whole, design, "lambda", tuned = FALSE)$path$lambda
    model$lambda <- sort(union(grid, model$lambda), decreasing = TRUE)
  }
  model
}

#' @export
check_size.twofold_penalised <- function(model, widths, blueprint, n_train) {
  if (identical(model$lambda, 0)) {
    check_least_squares_size(widths, blueprint, n_train)
  }
  check_columns_or_rows(widths, blueprint, n_train)
}

#' @export
native_method.twofold_penalised <- function(model, design, n_train) {
  blueprint <- design$blueprint
  keep <- named_terms(model$keep, blueprint)
  if (identical(model$lambda, 0) && is.null(model[["family"]])) {
    return(new_method("ols", blueprint, grid = 0))
  }
  lasso <- isTRUE(model$alpha > 0)
  new_method(
    if (lasso) "lasso" else "ridge",
    blueprint,
    options = c(
      standardize = model$standardize,
      alpha = if (lasso) model$alpha,
      glmnet_scale = if (!lasso) !is.null(model$alpha)
    ),
    keep = keep,
    grid = model$lambda,
    one_se = model$rule == "1se",
    wide = is_wide(blueprint, n_train)
  )
}

#' @export
fit_design.twofold_penalised <- function(model, design) {
  solved <- fit_path(model, design, "lambda")
  solved$coefficients <- name_coefficients(solved$solution, design$blueprint)
  solved$lambda <- solved$path$lambda[solved$path$chosen]
  solved[names(solved) != "use"]
}

#' @export
describe_choice.twofold_penalised <- function(model, fit) {
  slopes <- fit$solution[-1][are_reported(fit$blueprint)]
  c(
    paste0(
      "lambda = ",
      format_number(fit$lambda),
      if (is_tuned(model)) {
        paste0(", ", describe_tuning(model, fit))
      } else {
        ", as given"
      },
      "."
    ),
    if (isTRUE(model$alpha > 0)) {
      paste0(
        "Slopes other than 0: ",
        format_count(sum(slopes != 0)),
        " of ",
        format_count(length(slopes)),
        "."
      )
    },
    if (length(model$keep) > 0) paste0("Not penalised: ", join(model$keep), ".")
  )
}
