#' Predict new cases
#'
#' Replays on `newdata` what the model learnt in training, such as factor
#' levels, spline knots and centres. A row gets the same prediction alone as in
#' a batch.
#'
#' @param object A result of [fit()] or [explain_model()], or a
#'   [model_known()].
#' @param newdata A data frame with the predictors' columns, matched by name.
#'   Those that a search or lasso dropped are not needed. `NULL` gives the
#'   fitted values.
#' @param interval `"none"` or `"prediction"`.
#' @param level The share of new outcomes that the intervals should hold.
#' @param ... Must be empty.
#' @param scale `"model"` for that of the formula's left-hand side, or
#'   `"original"` to undo a logarithm, root or rescaling there.
#' @param back_transform With `scale = "original"`: `"mean"` estimates the mean
#'   by smearing over the training residuals, and `"median"` is the plain
#'   inverse. A known model always takes the latter.
#' @param unseen What to do with a factor level that training did not have:
#'   `"error"`, or `"average"` for the average prediction over the training
#'   rows' levels.
#'
#' @section Prediction intervals:
#' They are conformal, so they assume nothing about the model or the shape of
#' its errors. One run of 10-fold cross-validation of the whole procedure, which
#' respects the fit's `group` or `time`, gives held-out errors. Of their \eqn{n}
#' sizes, that of rank `level` \eqn{(n + 1)} is added to and taken from each
#' prediction, on the model's scale. With groups, their number takes the place
#' of \eqn{n} in the correction.
#'
#' They hold `level` of new cases *on average*, if those are like the training
#' rows. They have one width on the model's scale, so they are too narrow where
#' the spread is large or far outside the data. Weights don't change the width.
#' A 95% interval needs 19 held-out rows, and 10 groups if there are any. For a
#' [model_known()], call `fit(model, data)` first, and its errors on `data` are
#' used.
#'
#' @return A number for each row of `newdata`, and `NA` where a predictor is
#'   missing. With intervals, a matrix of `fit`, `lwr` and `upr`, as from
#'   [predict.lm()].
#' @export
#' @examples
#' flowers <- fit(Sepal.Length ~ Petal.Length + Species, iris)
#' new <- data.frame(Petal.Length = 4, Species = c("versicolor", "hybrid"))
#' predict(flowers, new, unseen = "average")
#'
#' ozone <- fit(log(Ozone) ~ Temp + Wind, airquality)
#' hot <- data.frame(Temp = 90, Wind = c(5, 15))
#' predict(ozone, hot, interval = "prediction", scale = "original")
predict.twofold_fit <- function(
  object,
  newdata = NULL,
  interval = "none",
  level = 0.95,
  ...,
  scale = "model",
  back_transform = "mean",
  unseen = "error"
) {
  object <- receive(object, ...)
  if (identical(interval, "confidence")) {
    refuse(
      "argument",
      "`interval` must be \"none\" or \"prediction\".",
      i = "For the uncertainty of a modelled difference, use
           `explain_contrast()`."
    )
  }
  interval <- check_choice(interval, c("none", "prediction"))
  check_level(level)
  original <- check_choice(scale, c("model", "original")) == "original"
  back_transform <- check_choice(back_transform, c("mean", "median"))
  unseen <- check_choice(unseen, c("error", "average"))
  scale <- if (original) invertible_scale(object$blueprint)

  predicted <- if (is.null(newdata) && !is.null(object$rows)) {
    fitted(object)
  } else {
    check_data(newdata)
    predict_rows(object, newdata, unseen, warn = TRUE)
  }
  if (interval == "prediction") {
    half <- conformal_half_width(object, level)
    ends <- list(predicted - half, predicted + half)
  }
  if (original) {
    smeared <- back_transform == "mean" &&
      !is.null(scale$transform) &&
      !is.null(object$rows)
    moments <- if (smeared) {
      residuals <- object$observed - object$fitted
      t(smearing_moments(scale, residuals, object$roles$weights))
    }
    predicted <- untransform(scale, predicted, moments)
  }
  if (interval == "none") {
    return(predicted)
  }
  if (original) {
    ends <- lapply(ends, untransform, scale = scale)
  }
  cbind(fit = predicted, lwr = do.call(pmin, ends), upr = do.call(pmax, ends))
}

conformal_half_width <- function(fit, level) {
  held_out <- if (is.null(fit$rows)) known_errors(fit) else held_out_errors(fit)
  sizes <- sort(abs(held_out$errors))
  n <- length(sizes)
  least <- ceiling(round(level / (1 - level), 8))
  if (n < least || held_out$units < least / 2) {
    noun <- if (n < least) "held-out row" else "group"
    refuse(
      "rows",
      "A {name_interval(level)} needs at least
       {count_of(if (n < least) least else ceiling(least / 2), noun)}, but the
       fit has {min(n, if (n >= least) held_out$units)}.",
      i = "Use more data, or a lower `level`."
    )
  }
  warn_of_uneven_weights(held_out)
  sizes[[min(share_of(n, level * (1 + 1 / held_out$units)), n)]]
}

known_errors <- function(fit) {
  if (is.null(fit[["errors"]])) {
    refuse(
      "model",
      "A known model has no errors to make prediction intervals from.",
      i = "Call `fit(model, data)` first, with data that hold the outcome."
    )
  }
  list(errors = fit$errors, units = length(fit$errors))
}

# list(errors, units), from the fit's whole procedure under its own seed.
held_out_errors <- function(fit) {
  use_seed(fit[["seed"]] %||% 1)
  design <- training_design(fit)
  plan <- make_plan(default_tuning(design$tuning), design$tuning)
  plan$seed <- draw_seed()
  check_fixed_response(fit$blueprint$response)
  run <- with_progress_bar("Cross-validating", function(progress) {
    add_context(
      {
        check_design_size(fit$model, design, plan$n_train)
        cross_predict(fit$model, design, plan, progress)
      },
      "The model can't be cross-validated for a prediction interval."
    )
  })
  errors <- (fit$observed - run$predicted)[plan$folds > 0L]
  list(
    errors = errors,
    units = max(plan$group %||% length(errors)),
    weights = fit$roles$weights[plan$folds > 0L]
  )
}

warn_of_uneven_weights <- function(held_out) {
  sizes <- abs(held_out$errors)
  weights <- held_out[["weights"]] %||% 1
  if (stats::sd(weights) %in% c(0, NA) || stats::sd(sizes) == 0) {
    return()
  }
  if (stats::cor(sizes, log(weights)) < -max(0.2, 3 / sqrt(length(sizes)))) {
    alert(
      "weights",
      "Rows of low weight have larger errors, but intervals have one width.",
      i = "They are too narrow for such rows, and too wide for the others."
    )
  }
}
