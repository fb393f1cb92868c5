#' Prediction intervals, and confidence intervals for a mean
#'
#' [predict()][predict.twofold_fit] gives two kinds of interval. A *prediction
#' interval* is a range for one new outcome. It allows for the noise in that
#' outcome, so it stays wide however many rows you have. A *confidence interval*
#' is a range for the mean outcome at given values of the predictors, and
#' narrows as the rows increase. This page says how each is made.
#'
#' @section Prediction intervals:
#' [predict.lm()] assumes that the errors are normal, with a constant variance.
#' twofold looks at the errors that the model really makes. It runs one 10-fold
#' [cross-validation][splits] of the whole model, including any tuning. That
#' happens the first time that you ask for a fit's intervals, and later calls in
#' the same R session are quick.
#'
#' Each held-out error is divided by its row's *width*, which is how large that
#' row's error is expected to be. For a 95% interval, the 2.5% and 97.5%
#' quantiles of those ratios are multiplied by the new row's width and added to
#' its prediction. This is a form of *conformal prediction*. It assumes no shape
#' for the errors, so skewed errors give a lopsided interval. With too few rows
#' for that (under 199 at 95%, unless the errors are clearly skewed), the
#' interval is symmetric.
#'
#' The width allows for three things.
#'
#' * **Heteroskedasticity.** If the size of the errors clearly (p < 0.01)
#'   depends on the prediction, a predictor or the weight, the width comes from
#'   a regression of that size. If the new rows' weights are not known, the
#'   interval is for a row drawn like the training rows.
#' * **Extrapolation.** As in [predict.lm()], the width grows with a row's
#'   leverage, or distance from the training rows. It can't allow for a model
#'   whose shape is wrong out there.
#' * **How far ahead a forecast is,** for a fit with `time`. The errors then
#'   come from forecasts made at ten points in the series, up to half of the
#'   series ahead, and the width grows as they do. If the residuals are
#'   autocorrelated, the interval also reaches as far as they could drift from
#'   their last value. A row whose time is not known is taken to be half of the
#'   series ahead.
#'
#' With `group`, whole groups are held out, and the interval is for a row of a
#' new group. If no training outcome was negative, a lower limit that would be
#' negative stops at 0 or becomes a share of the prediction. That is not done
#' far from the training rows, or for an autocorrelated series.
#' `vignette("methods")` has the rules in full, and their measured coverage.
#'
#' @section Counts and amounts:
#' Under a [family][model_glm], the errors are first turned into *quantile
#' residuals*, which would be standard normal if the outcome had a certain
#' distribution. That is a negative binomial for counts, and a gamma with some
#' probability of 0 for amounts. Their quantiles are then taken from the
#' held-out rows as above, so that distribution need not be right.
#'
#' The limits are never negative, and are whole numbers for counts. An interval
#' for small counts covers more than its `level`, because it can't include part
#' of a value. This works for every kind of model. Where a [model_custom()]
#' predicts exactly 0, the interval is made about the mean outcome of the
#' held-out rows for which it did so. A negative prediction has no interval.
#'
#' @section When there is no prediction interval:
#' * A 95% interval needs at least 19 held-out rows, and 10 groups if there are
#'   groups.
#' * An outcome with only two values has none. Use its predicted probability.
#' * A [model_known()] has no errors to go by. Call `fit(model, data)` first,
#'   and its errors on `data` are used.
#' * A column that you made from the outcome of `k` times earlier can't be known
#'   more than `k` steps ahead; see [data-leakage]. With such a column,
#'   intervals are refused for new rows that span more than `k` times, unless
#'   `horizon` is at most `k`. Write [lagged()] to forecast further.
#'
#' @section Confidence intervals for a mean:
#' These need a formula that was chosen in advance, and so are not given after a
#' search or a penalty. A result of [explain_model()] uses its own [standard
#' errors][standard-errors]. A result of [fit()][fit.twofold_model] uses the
#' default kind, with its `group` as the clusters.
#'
#' Under a family, the interval is made on the scale of the link and then
#' transformed, so it stays inside the outcome's range. It is `NA` where the
#' rows give no standard error, as for a factor level that was not in training,
#' or where it would lie wholly outside that range.
#'
#' Each row's robust interval has degrees of freedom of its own. Where finding
#' them all would take more than a few seconds, they are found for 50 to 200
#' rows, and each other row borrows those of the most similar. Its interval may
#' then differ in width by a few percent from the one that it gets alone. Eight
#' rows are enough if the training rows are independent, none of them has a
#' leverage above 0.005, and the eight give the same multiple of the standard
#' error to within 0.2%.
#'
#' @name prediction-intervals
#' @concept prediction interval
#' @concept confidence interval
#' @concept conformal prediction
#' @concept forecast interval
#' @concept extrapolation
#' @concept heteroskedasticity
#' @concept quantile residuals
#' @examples
#' # The stopping distance at 15 mph. The mean is known to within a few feet,
#' # but one car may stop far sooner or later.
#' stopping <- fit(dist ~ speed, cars)
#' predict(stopping, data.frame(speed = 15), interval = "confidence")
#' predict(stopping, data.frame(speed = 15), interval = "prediction")
NULL
