#' Fit a model, to predict from it
#'
#' Runs a model's whole procedure on `data`. The result predicts and shows its
#' coefficients, but has no standard errors and no claim to accuracy: those
#' come from [explain_model()] and [compare_predictions()].
#'
#' @param object A model such as [model_ols()], a formula or an [lm()] fit.
#' @param data A data frame; see [twofold-data]. A [model_known()] needs none.
#' @param weights Optional row weights: a column (bare name, string or
#'   `~ name`) or a vector. A row of weight 0 counts as absent.
#' @param seed `NULL` draws from R's random numbers. A whole number makes the
#'   result repeatable, and leaves R's random numbers as they were.
#' @param ... Must be empty.
#'
#' @return A `twofold_fit`, with these methods.
#'
#' * [predict()][predict.twofold_fit], [coef()] and [nobs()].
#' * [fitted()] and [residuals()] (observed minus fitted) have a value for each
#'   row of `data`, and `NA` where the row was not used.
#' * [tidy()] and [as.data.frame()]: `term`, `estimate`. Like [coef()], they
#'   list the kept columns of a searched model, and all of a penalised one.
#' * `tidy(x, "path")`, for those two: a row per `lambda` or `size`, with
#'   `n.slopes` (those not 0), `train.rmse`, the held-out `rmse` and its
#'   `rmse.se`, and `chosen`. The least `rmse` is optimistic, having been
#'   picked.
#' * [glance()]: `nobs`, `train.rmse`, `train.r.squared`, and the `lambda` or
#'   `size` that was chosen.
#' * [augment()]: the model's columns, or those of `data` or `newdata` if you
#'   pass one, with `.fitted` and, for the training rows, `.resid`.
#' * [summary()] is the print with nothing shortened.
#' @export
#' @examples
#' cars_fit <- fit(mpg ~ wt + factor(cyl), mtcars)
#' cars_fit
#' predict(cars_fit, data.frame(wt = 3, cyl = c(4, 6)))
fit.twofold_model <- function(object, data, weights = NULL, seed = NULL, ...) {
  check_no_dots(...)
  model <- as_model(object)
  use_seed(seed)
  cases <- read_cases(
    list(model),
    data,
    list(weights = capture_role(rlang::enquo(weights)))
  )
  new_result(c(fit_cases(model, cases), seed = seed %||% 1), "twofold_fit")
}

fit_cases <- function(model, cases) {
  if (inherits(model, "twofold_custom")) {
    return(fit_custom(model, cases))
  }
  design <- learn_design(model, cases$forms[[1]], cases)
  fit_fields(model, cases, design, fit_design(model, design))
}

#' @export
fit.formula <- fit.twofold_model

#' @export
fit.lm <- fit.twofold_model

#' @export
fit.twofold_known <- function(object, data, weights = NULL, seed = NULL, ...) {
  check_no_dots(...)
  new_result(known_fields(object), "twofold_fit")
}

known_fields <- function(model) {
  c(list(model = model), model[c("blueprint", "solution", "coefficients")])
}

# What every fit to data holds. Per-row fields cover the rows used, except
# `data`, which has the model's columns for all rows.
case_fields <- function(model, cases, blueprint, observed) {
  list(
    model = settle_model(model, blueprint, cases$columns),
    blueprint = blueprint,
    data = cases$whole,
    rows = cases$rows,
    roles = cases$roles,
    observed = observed,
    cautions = caution_identifiers(cases$identifiers)
  )
}

fit_fields <- function(model, cases, design, solved) {
  fields <- case_fields(model, cases, design$blueprint, design$response)
  fields$fitted <- linear_predictor(design, solved$solution)
  fields$cautions <- c(
    fields$cautions,
    caution_aliases(solved$aliases, design$blueprint)
  )
  c(fields, solved[names(solved) != "factor"])
}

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
#' @param ... Must be empty.
#' @param unseen What to do with a factor level that training did not have:
#'   `"error"`, or `"average"` for the average prediction over the training
#'   rows' levels.
#'
#' @return A number for each row of `newdata`, on the scale of the formula's
#'   left-hand side, and `NA` where a predictor is missing.
#' @export
#' @examples
#' flowers <- fit(Sepal.Length ~ Petal.Length + Species, iris)
#' new <- data.frame(Petal.Length = 4, Species = c("versicolor", "hybrid"))
#' predict(flowers, new, unseen = "average")
predict.twofold_fit <- function(object, newdata = NULL, ..., unseen = "error") {
  check_no_dots(...)
  unseen <- check_choice(unseen, c("error", "average"))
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
  if (unseen == "error" || !trained) {
    check_levels_seen(design, trained)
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

check_levels_seen <- function(design, trained) {
  unseen <- unseen_rows(design)
  for (label in names(unseen)) {
    value <- design$values[[match(label, variable_labels(design$blueprint))]]
    levels <- unique(as.character(value[unseen[[label]]]))
    refuse(
      "level",
      "The model has no level {join(quoted(levels), 'or')} for {ticked(label)}
       ({name_rows(design$rows[unseen[[label]]])}).",
      i = if (trained) {
        "For the average over the training rows' levels, use
         `unseen = \"average\"`."
      }
    )
  }
}
