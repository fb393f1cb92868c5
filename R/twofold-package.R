#' twofold: regression to explain or to predict
#'
#' A regression is asked one of two questions, and evidence for one is no
#' evidence for the other.
#'
#'
#' * *How is the outcome associated with this predictor, given those others?*
#'   [explain_model()] answers with coefficients and their intervals.
#' * *How well will it predict new cases?* [compare_predictions()] and
#'   [score_predictions()] answer with errors on rows that the model never saw.
#'   [fit()][fit.twofold_model] then makes the predictions.
#'
#' [twofold-data] says how formulas and data are read.
#'
#' @section Options:
#' * `twofold.threads`: how many threads to use; 2 by default, and 1 inside a
#'   forked process. It never changes a digit of a result.
#' * `twofold.kernel`: `"auto"` uses AVX2 instructions where the processor has
#'   them, except on Windows; `"portable"` never does. The two agree to
#'   rounding.
#'
#' @examples
#' explain_model(mpg ~ wt + hp, mtcars)
#' compare_predictions(list(mpg ~ wt, mpg ~ wt + hp), mtcars, seed = 1)
#' @keywords internal
#' @useDynLib twofold, .registration = TRUE, .fixes = "C_"
#' @importFrom stats coef confint df.residual fitted formula nobs predict
#' @importFrom stats residuals sigma simulate vcov
#' @importFrom rlang %||%
"_PACKAGE"

#' @importFrom generics fit
#' @export
generics::fit

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
