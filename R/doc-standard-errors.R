#' Standard errors, confidence intervals and tests
#'
#' @description
#' A standard error says how much an estimate would vary from one sample to the
#' next. Confidence intervals and p-values are built from it, so they are only
#' as good as its assumptions. This page explains how [explain_model()] and the
#' other explaining functions find it.
#'
#' The default, `se = "auto"`, suits most data. What it can't know is whether
#' your rows depend on one another, so you must say that.
#'
#' | Your data or aim | What to give |
#' |---|---|
#' | Independent rows | Nothing |
#' | Several rows for each patient, school or firm | `cluster = patient` |
#' | Firms that also share each year's shocks | `cluster = ~ firm + year` |
#' | A time series | `time = month` |
#' | To match `summary(lm())` or `summary(glm())` | `se = "classical"` |
#' | To match Stata's `robust` or `cluster()` | `se = "HC1"` |
#'
#' @section Independent rows:
#' *Heteroskedasticity* means that the outcome varies more in some rows than in
#' others, as spending does among the rich. Classical standard errors assume
#' that there is none. *Robust* (or *sandwich*) standard errors use each row's
#' own residual, and so stay valid either way. They come in several kinds, which
#' differ in small samples. So do their *degrees of freedom*, which set the t
#' distribution of an interval: the fewer there are, the wider it is.
#'
#' * `"auto"` gives HC2 standard errors with Bell and McCaffrey's degrees of
#'   freedom. If the sizes of the residuals clearly follow the predictors, or
#'   have a very long tail, an estimate that rests on a few rows gets fewer
#'   degrees of freedom. `vignette("methods")` has the rule.
#' * `"HC2"` always takes Bell and McCaffrey's degrees of freedom. It equals the
#'   CR2 of the clubSandwich package with one cluster for each row.
#' * `"HC3"` is a little larger, and takes the residual degrees of freedom.
#' * `"HC1"` is for reproducing published tables; see below.
#' * `"classical"` equals [summary.lm()], and assumes a constant variance.
#'
#' With weights, the formulas apply to rows that have been multiplied by the
#' square root of their weight.
#'
#' A row has a *leverage* of one if the model fits it exactly whatever its
#' outcome, as happens to the only row of a factor's level. Its residual then
#' says nothing. A coefficient that depends on such a row gets no robust
#' standard error, except under `"HC1"`, and joint tests leave that part out.
#'
#' @section Tests of whole terms:
#' A factor or a spline has several coefficients, and a *joint* F test asks
#' whether they could all be 0. Each term is tested for what it adds to the
#' terms that don't contain it, which is called a type II test. So in
#' `y ~ g * h`, `g` is tested beside `h` alone, and the answer does not depend
#' on how the predictors are coded or centred. `I(x^2)` counts as containing
#' `x`.
#'
#' For `"auto"` and `"HC2"` this is Tipton and Pustejovsky's approximate
#' Hotelling test. With under 3 denominator degrees of freedom, the data can't
#' support a test of several coefficients. The print says so, and `"auto"` gives
#' no p-value.
#'
#' Where exact degrees of freedom would be slow to compute, a lower bound is
#' used, which errs on the side of caution. It widens a coefficient's interval
#' by about 0.1% at most, but can be looser for a joint test. With over 5,000
#' rows, the bound is also used if it exceeds 5,000 or is sure to be within 1%
#' of the exact value.
#'
#' @section Clustered rows:
#' Ten visits by one patient tell you less than one visit by each of ten
#' patients. *Cluster-robust* standard errors allow for any correlation within a
#' cluster, and assume only that different clusters are independent.
#'
#' With `cluster`, `"auto"` and `"HC2"` give the kind called CR2. `"HC2"` has
#' Satterthwaite's degrees of freedom, as in clubSandwich on rows scaled by the
#' square root of any weights. `"HC3"` becomes CR3, whose degrees of freedom are
#' one fewer than the clusters. A coefficient that rests on only one cluster,
#' such as that of the cluster's own level, has no robust standard error.
#'
#' Under `"auto"`, [duplicated rows][data-leakage] are treated as a cluster too.
#'
#' @section Time series:
#' Errors that are close in time tend to be alike, which is called
#' *autocorrelation* or serial correlation. With `time`, consecutive times are
#' gathered into blocks, and the blocks serve as clusters. This does the job of
#' Newey-West standard errors, by another method. Rows that share a time share a
#' block. The stronger the autocorrelation of the residuals, the fewer and
#' longer the [blocks][error-intervals]. A joint test needs more blocks than it
#' has coefficients.
#'
#' Two *non-stationary* series, such as random walks, drift without returning to
#' a mean, and often look associated by chance. That is a *spurious regression*.
#' Where both a predictor and the residuals are too autocorrelated to be told
#' from such series, `"auto"` gives no standard error, interval or p-value.
#' Model the changes from one time to the next instead.
#'
#' @section Two-way clustering:
#' With `cluster = ~ firm + year`, two rows may be correlated if they share a
#' firm or a year. Rows that share neither must be independent, so a shock to
#' all firms must not last from one year to the next. If one grouping lies
#' within the other, as towns do within states, only the coarser one is used.
#'
#' The variance of an estimate is its variance clustered by firm, plus that by
#' year, minus that by their combinations, which would otherwise be counted
#' twice. If either one-way variance is larger than this sum, it is used
#' instead, so a variance is never negative. The degrees of freedom are the
#' smaller of those from the two one-way analyses. So the grouping with fewer
#' clusters limits the precision, however many rows there are. Where neither
#' grouping matters, the intervals are wider than they need be.
#' `vignette("methods")` has their measured coverage and width.
#'
#' No single covariance matrix gives that variance for every combination of
#' coefficients. [vcov()] gives a valid (positive semi-definite) matrix with the
#' squared standard errors on its diagonal. For a combination of coefficients,
#' use [explain_contrast()].
#'
#' Prediction intervals, tuning and comparisons hold out whole clusters of only
#' one grouping. They take the one with more clusters, unless it lies within the
#' other.
#'
#' @section Generalised linear models:
#' A [generalised linear model][model_glm] is fitted by a series of weighted
#' least-squares steps, and all of the above applies to the last of them.
#'
#' Neither of the usual intervals is safe alone. The *model-based* interval,
#' which [glm()] reports, is too narrow if the outcome varies more than its
#' family allows (overdispersion). The robust interval is too narrow if a small
#' group has few events. So `"auto"` gives the wider of the model-based interval
#' and that of HC2, or of CR2 with clusters. It reports the larger standard
#' error, with the degrees of freedom that give the wider 95% interval. A joint
#' test gets the larger of the two p-values. [vcov()] has the squared standard
#' errors on its diagonal, and takes its correlations from whichever method gave
#' most of them.
#'
#' Among independent rows, only the model-based interval is used in three
#' situations. In the first and the last, any overdispersion in the counts
#' widens it.
#'
#' * The estimate rests on a row of leverage one, as in a *saturated* model,
#'   which has as many coefficients as rows.
#' * The family has no dispersion to estimate, there are under 3 residual
#'   degrees of freedom, and Pearson's test shows no overdispersion at the 5%
#'   level.
#' * The rows are the cells of a frequency table: the weights are whole numbers,
#'   and there is a row for each outcome at the same values of the predictors.
#'   The weights then count individuals. In other data, a robust standard error
#'   takes each row as one observation, whatever its weight.
#'
#' `"classical"` equals [summary.glm()]. It gives normal intervals, or t
#' intervals where a dispersion is estimated from Pearson's statistic. As in
#' `MASS::glm.nb()`, the uncertainty in a negative binomial's theta is ignored.
#' `"HC1"`, `"HC2"` and `"HC3"` equal `sandwich::vcovHC()`, `"CR1"` equals
#' `sandwich::vcovCL()`, and `"CR3"` equals clubSandwich's. `"CR2"` is
#' clubSandwich's on rows scaled by the square root of their working weights,
#' which differs slightly from its method for [glm()].
#'
#' @section Reproducing published tables:
#' `"HC1"`, which with `cluster` is called `"CR1"`, equals `sandwich::vcovHC()`
#' and `sandwich::vcovCL()` with `type = "HC1"`. So it matches Stata's `regress`
#' with `robust` or `cluster()`. It ignores leverage, and so gives a number even
#' at a leverage of one, but its intervals are too narrow when an estimate rests
#' on few rows or clusters.
#'
#' For \eqn{n} rows and \eqn{k} coefficients, it multiplies the plain sandwich
#' variance by \eqn{n / (n - k)}, and has \eqn{n - k} degrees of freedom. With
#' \eqn{G} clusters the multiplier is \eqn{G (n - 1) / ((G - 1) (n - k))}, and
#' there are \eqn{G - 1} degrees of freedom. With two groupings it is the plain
#' sum of the three variances, each with its own \eqn{G}, and the degrees of
#' freedom come from the grouping with fewer clusters. Where that sum is
#' negative, [vcov()] shows it and the standard error is `NA`.
#'
#' [Fixed effects][fixed-effects] count in \eqn{k} as if they were written out
#' as factors, as in Stata's `areg`. But fixest, and Stata's `xtreg` and
#' `reghdfe`, leave out of \eqn{k} the levels of a factor that is nested in the
#' clusters. If their count is \eqn{k'}, their variance is this one times
#' \eqn{(n - k) / (n - k')}. That is about 0.9 with ten rows for each level, and
#' a half with two. fixest also uses the smaller \eqn{G} in all three parts of a
#' two-way variance. It agrees with twofold under
#' `ssc(K.fixef = "full", G.df = "conventional")`.
#'
#' @seealso The page [diagnostics] explains the cautions. The page
#'   [error-intervals] covers the intervals for a model's prediction error, and
#'   [prediction-intervals] those for a new outcome.
#' @name standard-errors
#' @concept heteroskedasticity
#' @concept heteroscedasticity
#' @concept robust standard errors
#' @concept sandwich estimator
#' @concept Huber-White
#' @concept clustered standard errors
#' @concept two-way clustering
#' @concept confidence interval
#' @concept degrees of freedom
#' @concept F test
#' @concept Wald test
#' @concept autocorrelation
#' @concept serial correlation
#' @concept Newey-West
#' @concept spurious regression
#' @concept unit root
#' @concept repeated measures
#' @concept Stata
#' @examples
#' # Each chick was weighed up to 12 times. The estimates below are the same,
#' # but see how much larger the diets' standard errors are with clusters.
#' growth <- weight ~ Time + Diet
#' tidy(explain_model(growth, ChickWeight, se = "classical"))[1:3]
#' tidy(explain_model(growth, ChickWeight, cluster = Chick))[1:3]
NULL
