#' R's usual functions for a fitted model
#'
#' The results of [explain_model()] and [fit()][fit.twofold_model] work with the
#' functions that you would use on the result of [lm()] or [glm()], such as
#' `anova()`, `AIC()`, `update()` and `hatvalues()`. They give the same numbers.
#' Where a function has no valid answer, it stops and says why.
#'
#' @section Testing terms and nested models:
#' `anova(small, large)` tests whether the larger of two explanations fits
#' better than the smaller. They must use the same rows, outcome, weights and
#' family. They must also be *nested*, which means that the smaller is a special
#' case of the larger, as `y ~ x` is of `y ~ poly(x, 3)`. With more than two
#' models, each is compared with the one before it.
#'
#' `anova(x)` adds the terms of one explanation in the order of its formula, and
#' tests each beside those that came before it (a type I, or sequential, test).
#' Absorbed factors ([fixed effects][fixed-effects]) come first and have no row.
#' The answer depends on the order, so `drop1(x)` is often more useful. That
#' leaves out one term at a time, and gives the test and the AIC of each smaller
#' model. It skips a term that is part of an interaction, unless you name it in
#' `scope`. `tidy(x, "terms")` tests every term (type II).
#'
#' The tests follow the explanation's standard errors.
#'
#' * With `se = "classical"`, the tables are those of [anova.lm()],
#'   [anova.glm()] and [drop1()]. They have F tests, or likelihood-ratio tests
#'   for a family with no dispersion to estimate, such as the binomial and the
#'   Poisson. You can choose with `test = "F"`, `"Chisq"` (also called `"LRT"`)
#'   or `"none"`.
#' * Otherwise they have Wald F tests with the explanation's own variance, which
#'   allows for heteroskedasticity and for any clusters. The column `Den Df` has
#'   their denominator degrees of freedom. Two models are compared with the
#'   variance of the larger. Firth's estimates and [multiple
#'   imputations][multiple-imputation] always get Wald tests.
#'
#' A robust test can't cover the levels of a large absorbed factor. To test
#' fixed effects, write the factor before the bar or use `se = "classical"`.
#'
#' [step()] and [add1()] are refused, because the standard errors of the model
#' that they chose would ignore the search. Use [model_stepwise()] to predict,
#' and [explain_selection()] to explain.
#'
#' @section Likelihood, AIC and BIC:
#' [logLik()], [AIC()], [BIC()], [extractAIC()], [deviance()], [sigma()] and
#' [df.residual()] equal those of [lm()], [glm()] and `MASS::glm.nb()`. Absorbed
#' factors count as if they were written out. The likelihood takes the rows to
#' be independent, so with clusters AIC and BIC tend to favour too many terms.
#' Under a family, `sigma()` is the root of the dispersion, as in current R.
#'
#' Only a maximum-likelihood fit of a formula that you chose in advance has an
#' AIC. A penalised, searched, custom or known model has none. Nor has a fit
#' whose missing values were filled or imputed, Firth's estimate, or a quasi or
#' Tweedie family. [compare_predictions()] compares any of these. For the
#' criteria at each size of a search, see `tidy(x, "path")` under [searches].
#'
#' @section Changing a model:
#' `update(x, . ~ . + z)` fits the model again with a changed formula, in which
#' a dot stands for what was there before. Absorbed factors stay, unless you
#' change them too, as in `. ~ . | . + year`, or remove them with `. ~ . | 0`.
#' You can also give, by name, any argument of the function that made `x`, as in
#' `update(x, se = "HC1", cluster = firm)`. All others keep their values, and
#' `cluster = NULL` or `weights = NULL` removes one. `se = "classical"` also
#' sets any clusters aside.
#'
#' A result keeps the rows and columns that it used, and `update()` starts from
#' those, so later changes to your data don't reach it. Unlike [lm()], it
#' therefore keeps to the same rows when you remove a predictor that had missing
#' values, which is what `anova()` needs. To start afresh from other rows, or
#' from changed ones, give `data`.
#'
#' A column that the result did not keep is taken from a data frame in your
#' workspace that still holds the model's rows exactly as they were, and a
#' message names that data frame. If there is none, or if two of them disagree,
#' you are asked for `data`. A model with [lagged()] terms needs its data frame
#' in the same way, because lags read rows that were not kept. A pooled
#' explanation always needs its imputations as `data`.
#'
#' @section Leverage and influence:
#' [hatvalues()] gives each row's leverage, [rstandard()] and [rstudent()] its
#' standardised and studentised residual, and [cooks.distance()] how far the fit
#' would move without it. They have the textbook's definitions, whatever `se`
#' is. They are for a formula that you chose in advance, and that was fitted to
#' one set of data with no missing values filled in. [dfbeta()], [dffits()],
#' [influence.measures()] and [qr()] need the inside of an [lm()], and are
#' refused.
#'
#' Like [fitted()] and [residuals()], these and [weights()] have a value for
#' each row of the data, with `NA` where a row was not used. So they line up
#' with your columns, as they do for [lm()] with `na.action = na.exclude`.
#'
#' @section The parts of a model:
#' * [formula()] gives the formula, with any `.` spelt out.
#' * [terms()], [model.frame()] and [model.matrix()] give the terms, the
#'   variables and the design matrix, with absorbed factors written out as
#'   ordinary ones. They have only the rows that were used, named by their
#'   numbers in the data, which [case.names()] lists. A searched model has the
#'   columns of all its candidate terms. Given other `data`, the last two give
#'   the same columns for its complete rows.
#' * [na.action()] lists the rows that were not used.
#' * [variable.names()] names the coefficients that are not `NA`, and
#'   [labels()] the terms.
#' * [family()] gives R's family object, which is `gaussian()` for least
#'   squares.
#' * [weights()] gives the prior weights, or `NULL` for unweighted least
#'   squares. Under a family it also takes `type = "working"`.
#' * `coef(summary(x))` gives an explanation's estimates, standard errors, test
#'   statistics and p-values as a matrix. For least squares, the summary also
#'   has `sigma`, `r.squared` and `adj.r.squared`.
#'
#' @section The model in one row:
#' After the columns that [explain_model()] lists, [glance()] of an explanation
#' has these. A figure that does not apply is `NA`.
#'
#' * `adj.r.squared` is the adjusted R-squared of least squares. Like
#'   `r.squared`, it is measured about the mean of the outcome, even if the
#'   model has an offset or no intercept.
#' * `statistic`, `p.value`, `df` and `den.df` give the overall F test that no
#'   term adds anything, with the explanation's own variance. Absorbed factors
#'   stay in the model, and are not tested.
#' * `logLik`, `AIC` and `BIC` are as above.
#' * `nclusters` counts the clusters, or the blocks of time. With two-way
#'   clustering, `nclusters2` counts those of the second grouping.
#'
#' @name model-methods
#' @concept analysis of variance
#' @concept ANOVA
#' @concept nested models
#' @concept F test
#' @concept likelihood-ratio test
#' @concept AIC
#' @concept BIC
#' @concept adjusted R-squared
#' @concept leverage
#' @concept Cook's distance
#' @concept studentised residuals
#' @concept design matrix
#' @aliases anova.twofold_fit drop1.twofold_fit update.twofold_fit
#'   logLik.twofold_fit hatvalues.twofold_fit model.matrix.twofold_fit
#' @examples
#' # Is a curve better than a line? Look for a small p-value and a lower AIC.
#' line <- explain_model(mpg ~ wt, mtcars)
#' curve <- update(line, . ~ poly(wt, 2))
#' anova(line, curve)
#' AIC(line, curve)
#'
#' # With classical standard errors, the table is that of lm().
#' drop1(update(line, . ~ . + factor(cyl), data = mtcars, se = "classical"))
#'
#' # The table of coefficients, and the car with the most influence on it
#' coef(summary(line))
#' mtcars[which.max(cooks.distance(line)), ]
NULL
