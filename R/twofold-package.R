#' twofold: regression to explain or to predict
#'
#' @description
#' A regression can answer two different questions. To *explain* is to ask how
#' the outcome is associated with each predictor, which is answered by
#' coefficients and their confidence intervals. To *predict* is to ask how well
#' the model will do on new data, which is answered by its errors on rows that
#' it never saw. A good answer to one is no evidence about the other, so twofold
#' has separate functions for each.
#'
#' Start with `vignette("twofold")`. The page [twofold-glossary] defines the
#' terms that these pages use, and you can search the pages for a textbook's
#' term, as in `??heteroskedasticity`.
#'
#' @section To explain:
#' | Question | Function |
#' |---|---|
#' | How is the outcome associated with each predictor? | [explain_model()] |
#' | What difference goes with a realistic change? | [explain_contrast()] |
#' | What is the mean at each value of a predictor? | [explain_means()] |
#' | How does that depend on what is held fixed? | [explain_adjustment()] |
#' | What does a search show, and what not? | [explain_selection()] |
#'
#' @section To predict:
#' | Question | Function |
#' |---|---|
#' | Which model predicts new cases best? | [compare_predictions()] |
#' | How good are predictions made elsewhere? | [score_predictions()] |
#' | How good is my final choice? | [reserve_test()], [compare_on_test()] |
#' | Does a fit hold on other data? | [compare_on_test()] |
#' | Are predictions too high, or too extreme? | [calibration] |
#' | What does each term add? | [compare_predictors()] |
#' | Would more rows help? | [learning_curve()] |
#' | What are the predictions? | [fit()][fit.twofold_model], then `predict()` |
#'
#' @section To see why the two differ:
#' | Question | Function |
#' |---|---|
#' | Do models that predict alike have similar slopes? | [compare_fits()] |
#' | What if I knew the [truth][truths]? | [simulate_bias_variance()] |
#' | What are ridge's exact bias and variance? | [exact_bias_variance()] |
#' | How far from the truth are these slopes? | [score_coefficients()] |
#'
#' @section Models and data:
#' Most functions take a model and a data frame. A model is a formula such as
#' `y ~ x + z`, or one of [model_ols()], [model_glm()], [model_ridge()],
#' [model_lasso()], [model_elastic_net()], [model_stepwise()],
#' [model_best_subset()], [model_known()] and [model_custom()].
#'
#' | If you have | Use |
#' |---|---|
#' | A yes/no outcome, a count or an amount | a [`family`][model_glm] |
#' | A factor with many levels to adjust for | [fixed effects][fixed-effects] |
#' | Missing values | [imputation][missing-values] |
#' | Rows that belong together | `cluster`, or a [split's][splits] `group` |
#' | Rows in order of time | `time`, or [split_rolling()] |
#' | Earlier values as predictors | [lagged()], with `time` and any `panel` |
#'
#' The page [twofold-data] says how formulas and data are read, and
#' [twofold-limits] how large they may be. The pages [standard-errors] and
#' [diagnostics] help you to read an explanation, and [metrics] to read a
#' comparison.
#'
#' @section Results:
#' A result prints on one screen, and `summary()` shows the rest. `tidy()` gives
#' its table as a data frame, and `plot()` gives a [ggplot][plots]. In R
#' Markdown, a result becomes a formatted table with its sentences and cautions.
#' The R Markdown template "Two questions" is a starting point for a report. See
#' [reports] for variable labels, and [other-packages] for modelsummary, emmeans
#' and their like.
#'
#' An argument that a method does not know is an error, so a misspelling can't
#' go unnoticed. As an exception, `tidy()` and `glance()` ignore `conf.int`,
#' `effects` and `parametric`, which other packages pass to every model. Their
#' `conf.level` sets the confidence level for an explanation, a contrast,
#' adjusted means or an adjustment. Other results keep the `level` that they
#' were made with.
#'
#' @section Saving and sharing a result:
#' You can save any result with [saveRDS()], and open it in a later release of
#' twofold. A result that was saved by a later release than yours is refused.
#'
#' A result gives the same numbers in any R session, whatever happens later to
#' the data, the workspace, the options or the locale. To do so, it keeps a copy
#' of the columns and workspace values that it uses. It also notes the
#' contrasts, number formats, sorting order, language and time zone under which
#' its terms were read.
#'
#' It holds no other column, no dropped row, and no label of a group. But it
#' does hold its model's columns for the rows that were used, so share it only
#' with people who may see those data. A result of [reserve_test()] holds the
#' whole data.
#'
#' @section Running in parallel:
#' Comparisons, subsamples and simulations can be shared among several R
#' processes, called *workers*. Set them up with the future package, as in
#' `future::plan("multisession")`. The numbers are the same as without them.
#'
#' Work begins in your own session, and moves to the workers once its pace shows
#' that they would finish sooner, which needs a job of a few seconds. The folds
#' of a [model_custom()] always go to them. The workers need twofold, and
#' together they use no more threads than their machine has cores.
#'
#' @section Options:
#' Set these with [options()].
#'
#' * `twofold.threads` is the number of threads to compute with. It is 2 by
#'   default, and 1 inside a forked process. It never changes a digit of a
#'   result.
#' * `twofold.kernel` chooses the routines for matrix arithmetic. `"auto"` uses
#'   the fastest instructions that the processor has: AVX-512 or AVX2, except on
#'   Windows. `"avx2"` leaves out the first, and `"portable"` both. All agree up
#'   to rounding.
#'
#' @concept parallel computing
#' @concept reproducibility
#' @concept saving a model
#' @examples
#' # To explain: how is fuel use associated with weight and with power?
#' explain_model(mpg ~ wt + hp, mtcars)
#'
#' # To predict: does knowing the power improve predictions for new cars?
#' compare_predictions(list(mpg ~ wt, mpg ~ wt + hp), mtcars, seed = 1)
#' @keywords internal
#' @useDynLib twofold, .registration = TRUE, .fixes = "C_"
#' @importFrom stats coef confint df.residual fitted formula nobs predict
#' @importFrom stats logLik residuals sigma simulate vcov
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
