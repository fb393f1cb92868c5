#' Predict the outcome for new rows
#'
#' @description
#' Gives a fitted model's predictions for `newdata`, with intervals if you ask
#' for them. New rows are prepared just as the training rows were, with the same
#' factor levels, spline knots and centres. So a row gets the same prediction
#' whether you give it alone or among others.
#'
#' There are two kinds of interval. A *prediction interval* says where one new
#' outcome is likely to fall, such as tomorrow's ozone. A *confidence interval*
#' says where the mean of many such outcomes lies, and is narrower. The page
#' [prediction-intervals] explains how each is made.
#'
#' @param object A result of [fit()][fit.twofold_model] or [explain_model()], or
#'   a [model_known()].
#' @param newdata A data frame with a column for each predictor, matched by
#'   name. Predictors that a search or a lasso dropped are not needed. `NULL`
#'   gives the fitted values of the training rows.
#' @param interval The kind of interval to add: `"none"`, `"prediction"` or
#'   `"confidence"`.
#' @param level The share of the time that the intervals should include their
#'   target, such as 0.95 for 95%.
#' @param ... These dots must be empty, so that a misspelt argument is an error.
#' @param scale The scale of the predictions. `"model"` is that of the formula's
#'   left-hand side, so a model of `log(y)` predicts logarithms, and a
#'   [generalised linear model][model_glm] predicts a probability or a mean.
#'   `"original"` undoes a logarithm, root or rescaling on the left-hand side.
#'   `"link"` gives the linear predictor, such as the log odds.
#' @param type `"response"` or `"link"`, as in [predict.glm()]. Unlike there,
#'   the default is the scale of the response.
#' @param back_transform How `scale = "original"` undoes a transformation.
#'   Simply taking `exp()` of a predicted logarithm estimates the median, which
#'   is below the mean; `"median"` does that, and so does a known model always.
#'   `"mean"` estimates the mean, by averaging over the training residuals
#'   (Duan's *smearing*). Under clear heteroskedasticity, it first rescales them
#'   to suit each row.
#' @param unseen What to do with a factor level that was not in the training
#'   rows. `"error"` stops, and `"average"` gives the average prediction over
#'   the training rows' levels. The same goes for a new combination of values
#'   whose prediction the training rows can't determine; `"average"` then leaves
#'   out the terms that cause the trouble. Under `"error"`, a [model_custom()]
#'   deals with both in its own way.
#' @param weights,time,panel The weights, times and units of the new rows, for a
#'   model that was fitted with them. Each is a column of `newdata`, a vector,
#'   or one number for all rows. By default they are found in `newdata` as they
#'   were in the training data.
#' @param horizon For a model with [lagged()] outcomes, how many times ahead to
#'   forecast before using the real outcomes in `newdata`. By default they are
#'   never used. With `horizon = 1`, each row is forecast from all the outcomes
#'   before it.
#'
#' @section Forecasts:
#' A fit with [lagged()] terms remembers the past values that it needs, and
#' continues each series from the end of its training. Where it needs an outcome
#' from after that, it uses its own forecast. So the rows of `newdata` depend on
#' one another, and there must be one for every time on the way. Times that you
#' skip are forecast too, unless the model needs their other columns. A row that
#' rests on such a time gets `NA`. A lag of any other column is read from
#' `newdata`, so you can try a scenario of your choice.
#'
#' For a firm or other unit that was not in the training rows, give its earlier
#' rows too: their outcomes are read up to the last time of training. A
#' [model_known()] continues from the last outcome in `newdata`.
#'
#' Each forecast passes its error on to the next. Prediction intervals widen to
#' allow for that, and so does the correction that gives a mean in the original
#' units. There is no confidence interval beyond the first step.
#'
#' @return A vector with a prediction for each row of `newdata`. It is `NA`
#'   where a predictor is missing, unless the fit was made with
#'   `missing = "impute"`. With intervals, the result is a matrix with the
#'   columns `fit`, `lwr` and `upr`, as from [predict.lm()].
#' @seealso [compare_predictions()] measures how accurate the predictions are.
#' @concept forecasting
#' @concept predicted probabilities
#' @concept back-transformation
#' @concept smearing
#' @concept new factor levels
#' @export
#' @examples
#' # The model has never seen a "hybrid", which gets the average over species.
#' flowers <- fit(Sepal.Length ~ Petal.Length + Species, iris)
#' new <- data.frame(Petal.Length = 4, Species = c("versicolor", "hybrid"))
#' predict(flowers, new, unseen = "average")
#'
#' # Ozone on a calm hot day and a windy one, in its own units. The intervals
#' # reach further up than down, because the outcome is skewed.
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
  unseen = "error",
  weights = NULL,
  time = NULL,
  type = NULL,
  panel = NULL,
  horizon = Inf
) {
  object <- receive(object, ...)
  interval <- check_choice(interval, c("none", "prediction", "confidence"))
  check_level(level)
  scale <- check_scale(scale, type, family_of(object))
  original <- scale == "original"
  on_link <- scale == "link"
  back_transform <- check_choice(back_transform, c("mean", "median"))
  unseen <- check_choice(unseen, c("error", "average"))
  scale <- if (original) invertible_scale(object$blueprint)
  roles <- given_roles("weights", "time", "panel")
  roles <- roles_given_for(object, newdata, roles)

  smeared <- back_transform == "mean" && !is.null(scale$transform)
  check_interval(interval, on_link, smeared, family_of(object))
  ahead <- forecast_lags(object, newdata, roles, check_horizon(horizon), unseen)
  if (all(interval == "none", !smeared, !on_link, is.null(ahead))) {
    predicted <- predict_plain(object, newdata, unseen)
    return(if (original) untransform(scale, predicted) else predicted)
  }

  timed <- interval == "prediction"
  rows <- rows_with_forecasts(object, newdata, ahead, unseen, roles, timed)
  line_up <- function(x) {
    x <- spread_rows(x, rows$rows, rows$n_data)
    if (is.null(ahead) || length(x) == nrow(newdata)) {
      x
    } else {
      x[seq_len(nrow(newdata))]
    }
  }
  undo <- function(x) if (original) untransform(scale, x) else x
  predicted <- if (smeared && rows$n > 0) {
    stretch <- stretch_of_rows(object, rows)
    smeared_means(object, rows, rows$predicted, scale, stretch)
  } else if (on_link) {
    link_values(object, rows)
  } else {
    undo(rows$predicted)
  }
  if (interval == "none") {
    return(line_up(predicted))
  }
  ends <- if (interval == "confidence") {
    confidence_ends(object, rows, level, on_link)
  } else {
    check_shifted_forecasts(object, rows[["time"]], horizon)
    prediction_ends(object, rows, level)
  }
  ends <- lapply(ends, undo)
  cbind(
    fit = line_up(predicted),
    lwr = line_up(do.call(pmin.int, ends)),
    upr = line_up(do.call(pmax.int, ends))
  )
}

# `type` is what users of glm() call the scale. Least squares has no link, and a
# probability no other units.
check_scale <- function(scale, type, family) {
  scale <- check_choice(scale, c("model", "original", "link"))
  if (!is.null(type)) {
    link <- check_choice(type, c("response", "link")) == "link"
    if (scale == if (link) "original" else "link") {
      refuse("argument", "`type` and `scale` ask for different scales.")
    }
    scale <- if (link) "link" else scale
  }
  same <- c(if (is.null(family)) "link", if (is_binomial(family)) "original")
  if (scale %in% same) "model" else scale
}

check_interval <- function(interval, on_link, smeared, family) {
  if (interval == "prediction" && is_binomial(family)) {
    refuse(
      "response",
      "A yes/no outcome has no prediction interval.",
      i = "A new outcome is one or the other, and the prediction is its chance.
           For the uncertainty of that, use `interval = \"confidence\"`."
    )
  }
  if (interval == "prediction" && on_link) {
    refuse("argument", "A prediction interval is on the outcome's own scale.")
  }
  if (smeared && (interval == "confidence" || !is.null(family))) {
    refuse(
      "argument",
      if (is.null(family)) {
        "A mean that is found by smearing has no confidence interval."
      } else {
        "Under a family, a transformed response has no mean in the original
         units."
      },
      i = "For the plain inverse, use `back_transform = \"median\"`.",
      i = "For the mean, model the outcome itself with a log link, as
           `family = \"gamma\"` does."
    )
  }
}

# The design of the complete rows of `newdata`, or else of the fit's own. It
# gains what is `predicted`, the rows' `weights` and `time` where those are
# known, and `n_data`. Its `fit` is less the terms that were dropped.
rows_to_predict <- function(fit, newdata, unseen, roles, timed) {
  if (is.null(newdata) && !is.null(fit$rows)) {
    rows <- training_design(fit)
    rows$time <- as.double(unclass(fit$roles[["time"]]))
    return(c(
      rows,
      list(predicted = fit$fitted, n_data = fit$rows$n_data, fit = fit)
    ))
  }
  check_data(newdata)
  fit <- without_dropped_terms(fit)
  rows <- replay_design(fit$blueprint, newdata, warn = TRUE)
  check_new_data(fit, newdata)
  rows$predicted <- predict_cases(fit, rows, unseen)
  weights <- roles$weights %||% role_by_rule(fit, newdata, "weights")
  if (!all(is.na(weights$values))) {
    check_weights(weights)
    rows$weights <- weights$values[rows$rows]
  }
  if (timed) {
    time <- roles$time %||% role_by_rule(fit, newdata, "time")
    rows$time <- on_fit_clock(time, fit, newdata)[rows$rows]
  }
  c(rows, list(n_data = nrow(newdata), fit = fit))
}

# The same, with what forecast_lags() found `ahead`, if anything.
rows_with_forecasts <- function(fit, newdata, ahead, unseen, roles, timed) {
  if (is.null(ahead)) {
    return(rows_to_predict(fit, newdata, unseen, roles, timed))
  }
  for (name in names(roles)) {
    roles[[name]]$values <- roles[[name]]$values[ahead$index]
  }
  rows <- rows_to_predict(fit, ahead$data, unseen, roles, timed)
  if (!is.null(ahead[["chain"]])) {
    rows$predicted <- ahead$followed$predicted[rows$rows]
    rows$ahead <- ahead
  }
  rows
}

predict_plain <- function(fit, newdata, unseen) {
  if (is.null(newdata) && !is.null(fit$rows)) {
    return(fitted(fit))
  }
  check_data(newdata)
  predict_rows(fit, newdata, unseen, warn = TRUE)
}
