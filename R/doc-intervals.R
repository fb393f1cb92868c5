#' How the intervals for prediction errors are made
#'
#' The rules behind the intervals of [compare_predictions()] and its relatives.
#' **The default rules are twofold's own. They are backed by simulation, not by
#' a theorem.** `vignette("methods")` gives their measured coverage.
#'
#' @section Repeated cross-validation:
#' Let \eqn{L_{ir}} be the loss of row \eqn{i} in repeat \eqn{r} of
#' \eqn{K}-fold cross-validation, or the difference of two models' losses. Let
#' \eqn{m_i} be its mean over repeats, and \eqn{w} the mean of its variance over
#' repeats, which stands for the variation between training sets. Then
#' \deqn{se^2 = (\mathrm{var}(m) + (K - 1) w) / n, \quad
#'   df = \min(n - 1, 2n / (\mathrm{kurtosis}(m) - 1)).}{
#'   se^2 = (var(m) + (K - 1) w) / n,  df = min(n - 1, 2n / (kurtosis(m) - 1)).}
#' A difference gets a t interval, and an error one on the log scale.
#'
#' * When the data choose the reference among three or more models, Tukey's
#'   quantile replaces that of t.
#' * An RMSE takes the roots of the MSE's interval; a difference of RMSEs is
#'   that of MSEs over the sum of the two RMSEs.
#' * Weights scale each row's deviation from the mean loss.
#'
#' @section Other splits:
#' * **A holdout or test set** assesses the model fitted to the training rows,
#'   and needs no \eqn{w}.
#' * **One run,** such as leave-one-out or rolling origins, can't measure
#'   \eqn{w}. So the gap between held-out and training MSE, which is twice the
#'   variance of a prediction, stands in. An error's variance is multiplied by
#'   held-out over training MSE, kept between 1 and 4. A difference's takes the
#'   larger of its two models' factors or, if that is more, one plus the part of
#'   the mean squared distance between their predictions that is variance.
#' * **Groups:** the deviations are summed by group, and \eqn{n} counts groups.
#' * **Time:** they are summed over consecutive blocks, which count as groups.
#'   \eqn{T} times make \eqn{\sqrt{T}}{sqrt(T)} blocks, or
#'   \eqn{T (1 - \rho^2) / 20 \rho}{T (1 - rho^2) / (20 rho)} if that is fewer
#'   for their lag-one correlation \eqn{\rho}{rho}; from 4 to 30. No interval
#'   allows for a future that is unlike the past.
#'
#' An interval needs three scored rows, groups or times.
#'
#' @section Long tails:
#' A sample from a long tail usually lacks its far end. So from 20 rows on, the
#' upper arm of an error's interval grows by
#' \eqn{\min(k, 30) (\xi - 0.6)}{min(k, 30) (xi - 0.6)} times its length, if
#' that is positive, but by no more than the estimate. \eqn{\xi}{xi} is Hill's
#' index of the \eqn{k = \sqrt{n}}{k = sqrt(n)} largest losses.
#' Where the worst 1% of rows supply over half of a model's squared error, its
#' RMSE and MSE get no interval. No rule can see rows that were not sampled: for
#' raw wages or claims, go by the differences and the MAE.
#'
#' @section Nested cross-validation:
#' `interval = "nested"` is the method of Bates, Hastie and Tibshirani (2024,
#' Journal of the American Statistical Association 119, 1434-1445), with 50
#' repeats of the folds of a [split_kfold()]. Its intervals are centred on its
#' own bias-corrected estimate, and are stretched if need be to hold the
#' table's.
#'
#' @section Having picked the best:
#' The rows, groups or blocks are resampled 500 times. Each resample picks a
#' winner, which is scored on the units left out. The corrected error adds what
#' those winners lose, on average, to the overall winner (after Tsamardinos,
#' Greasidou and Borboudakis 2018). It needs no refits, and is never more than
#' \eqn{\sqrt{2 \log M}}{sqrt(2 log M)} of the winner's standard errors, for
#' \eqn{M} models.
#'
#' @name error-intervals
#' @examples
#' models <- list(line = mpg ~ hp, curve = mpg ~ poly(hp, 2))
#' tidy(compare_predictions(models, mtcars, seed = 1))
#' tidy(compare_predictions(models, mtcars, interval = "nested", seed = 1))
NULL
