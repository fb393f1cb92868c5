#' Predict new cases
#'
#' Replays on `newdata` what the model learnt in training, such as factor
#' levels, spline knots and centres. A row gets the same prediction alone as in
#' a batch.
#'
#' @param object A result of [fit()] or [explain_model()], or a
#'   [model_known()].
#' @param newdata A data frame with the predictors' columns, matched by name.
#'   `NULL` gives the fitted values.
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
  check_no_dots(...)
  if (identical(interval, "confidence")) {
    refuse(
      "argument",
      "`interval` must be \"none\" or \"prediction\".",
      i = "For the uncertainty of a modelled difference, use
           `explain_contrast()`."
    )
  }
  interval <- check_choice(interval, c("none", "prediction"))
  check_fraction(level)
  original <- check_choice(scale, c("model", "original")) == "original"
  back_transform <- check_choice(back_transform, c("mean", "median"))
  unseen <- check_choice(unseen, c("error", "average"))
  scale <- if (original) invertible_scale(object$blueprint)

  predicted <- predict_rows(object, newdata, unseen)
  if (interval == "prediction") {
    reach <- conformal_reach(object, level)
    ends <- list(predicted - reach, predicted + reach)
  }
  if (original) {
    smeared <- back_transform == "mean" &&
      !is.null(scale$link) &&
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

# On the model's scale, lined up with the rows of `newdata`. `unseen` may also
# be "refuse", for a caller that has no such argument to offer.
predict_rows <- function(object, newdata, unseen) {
  if (is.null(newdata) && !is.null(object$rows)) {
    return(fitted(object))
  }
  check_data(newdata)
  if (inherits(object$model, "twofold_custom")) {
    return(predict_custom(object, newdata))
  }
  design <- replay_design(object$blueprint, newdata)
  spread_rows(
    predict_design(object, design, unseen),
    design$rows,
    nrow(newdata)
  )
}

predict_design <- function(object, design, unseen) {
  if (design$n == 0) {
    return(double())
  }
  trained <- !is.null(object$rows)
  if (unseen != "average" || !trained) {
    check_levels_seen(design, can_average = trained && unseen == "error")
  }
  off <- rows_off_aliases(object$aliases, design)
  if (length(off) > 0) {
    aliased <- design$blueprint$names[object$aliases$columns]
    alert(
      "aliased",
      "The training rows can't determine a prediction for {name_rows(off)}.",
      i = "It depends on a coefficient that is NA, taken here as 0:
           {join(ticked(aliased), 'or')}."
    )
  }
  linear_predictor(design, object$solution)
}

check_levels_seen <- function(design, can_average) {
  unseen <- unseen_rows(design)
  for (label in names(unseen)) {
    value <- design$values[[match(label, variable_labels(design$blueprint))]]
    levels <- unique(as.character(value[unseen[[label]]]))
    refuse(
      "level",
      "The model has no level {join(quoted(levels), 'or')} for {ticked(label)}
       ({name_rows(design$rows[unseen[[label]]])}).",
      i = if (can_average) {
        "For the average over the training rows' levels, use
         `unseen = \"average\"`."
      }
    )
  }
}

# How far a prediction interval reaches on either side.
conformal_reach <- function(fit, level) {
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
  cases <- restore_cases(fit)
  own <- list(rows = cases$rows, roles = tuning_roles(cases$roles, 1))
  plan <- make_plan(default_tuning(own), own)
  plan$seed <- draw_seed()
  fixed_response(fit$blueprint, cases)
  run <- with_progress_bar("Cross-validating", function(progress) {
    add_context(
      cross_predict(fit$model, fit$blueprint, cases, plan, progress),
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
