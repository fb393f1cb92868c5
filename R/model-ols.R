#' Linear regression by ordinary least squares
#'
#' @description
#' Describes a linear model, to be fitted by ordinary least squares (OLS) as
#' [lm()] would fit it. It takes no data and fits nothing yet.
#'
#' You seldom need to call this function, because a bare formula or an [lm()]
#' fit means `model_ols()` wherever twofold takes a model. The exception is a
#' formula for which you give a `family`, or whose response has two categories.
#' See [model_glm()] for yes/no outcomes, counts and amounts.
#'
#' @param formula A formula (see [twofold-data]), or a fit from [lm()] or
#'   [aov()]. A fit brings its formula, offset, weights and subset. It is fitted
#'   again to the `data` that you give, or else to its own. A fit that [step()]
#'   or `MASS::stepAIC()` chose is refused, because its search would be ignored:
#'   use [model_stepwise()].
#'
#' @section Numerical accuracy:
#' Most models are solved from the centred sums of squares and cross-products of
#' their columns, which is fast. That loses digits when predictors are nearly
#' collinear, so a model with a [variance inflation factor][diagnostics] above
#' 100,000 is solved by a Householder (QR) factorisation of the rows.
#' [fit()][fit.twofold_model] and [explain_model()] then refine either solution,
#' using residuals that are computed in doubled precision.
#'
#' A column is *aliased* if the columns before it already determine it, and its
#' coefficient is then `NA`. ([explain_model()] also withholds the coefficients
#' of the columns that determine it; see [diagnostics].) The test is that they
#' reproduce it to within 1e-9 of its length after centring, or to within the
#' rounding of its own values.
#'
#' @return A model, to pass to [fit()][fit.twofold_model], [explain_model()] or
#'   [compare_predictions()].
#' @family models
#' @concept linear regression
#' @concept ordinary least squares
#' @concept OLS
#' @concept aliased coefficients
#' @export
#' @examples
#' # A model is only a recipe until it is given data.
#' model <- model_ols(mpg ~ wt + hp)
#' fit(model, mtcars)
model_ols <- function(formula) {
  if (inherits(formula, "lm")) {
    model <- model_from_lm(formula)
    if (!is.null(model[["family"]])) {
      refuse(
        "model",
        "This fit is {describe_method(model)}, not least squares.",
        i = "Use `model_glm()`."
      )
    }
    return(model)
  }
  new_model("ols", formula)
}

#' @export
traits.twofold_ols <- function(model) {
  c("linear", "prespecified", "span_only", "leave_one_out", "omits_columns")
}

#' @export
default_name.twofold_ols <- function(model) label_of(model$formula)

#' @export
describe_method.twofold_ols <- function(model) "least squares"

#' @export
check_size.twofold_ols <- function(model, widths, blueprint, n_train) {
  check_least_squares_size(widths, blueprint, n_train)
}

#' @export
native_method.twofold_ols <- function(model, design, n_train) {
  new_method("ols", design$blueprint, grid = 0)
}

#' @export
fit_design.twofold_ols <- function(model, design) {
  solved <- solve_least_squares(design)
  solved$effects <- solved$decomposition$effects
  estimates <- replace(solved$solution, !solved$decomposition$kept, NA)
  append(
    solved,
    list(coefficients = name_coefficients(estimates, design$blueprint)),
    1
  )
}
