#' Fit a model, to predict from it
#'
#' Runs a model's whole procedure on `data`. The result predicts and shows its
#' coefficients, but has no standard errors and no claim to accuracy: those
#' come from [explain_model()] and [compare_predictions()].
#'
#' @param object A model such as [model_ols()], a formula or an [lm()] fit.
#' @param data A data frame; see [twofold-data]. A [model_known()] needs none,
#'   and uses it only to calibrate prediction intervals.
#' @param weights Optional row weights: a column (bare name, string or
#'   `~ name`) or a vector. A row of weight 0 counts as absent.
#' @param seed `NULL` draws from R's random numbers. A whole number makes the
#'   result repeatable, and leaves R's random numbers as they were.
#' @param ... Must be empty.
#' @param group,time At most one of these: a column or vector, as under
#'   [splits]. Tuning and prediction intervals then hold out whole groups, or
#'   later times.
#' @param unavailable Names of columns that won't be known when predictions are
#'   needed. `.` leaves them out, and a formula that names one is refused.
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
#'   pass one, with `.fitted` and, for the training rows, `.resid`. With
#'   `newdata` it takes the arguments of `predict()`, and intervals come as
#'   `.lower` and `.upper`.
#' * [summary()] is the print with nothing shortened.
#' @export
#' @examples
#' cars_fit <- fit(mpg ~ wt + factor(cyl), mtcars)
#' cars_fit
#' predict(cars_fit, data.frame(wt = 3, cyl = c(4, 6)))
fit.twofold_model <- function(
  object,
  data,
  weights = NULL,
  seed = NULL,
  ...,
  group = NULL,
  time = NULL,
  unavailable = NULL
) {
  check_no_dots(...)
  model <- as_model(object)
  unavailable <- check_names(unavailable)
  use_seed(seed)
  roles <- capture_roles("weights", "group", "time")
  cases <- read_cases(list(model), data, roles, unavailable = unavailable)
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
fit.twofold_known <- function(
  object,
  data = NULL,
  weights = NULL,
  seed = NULL,
  ...
) {
  check_no_dots(...)
  fields <- known_fields(object)
  if (all(object$blueprint$response$inputs %in% names(data))) {
    cases <- read_cases(
      list(object),
      data,
      capture_roles("weights")
    )
    design <- replay_frame(object$blueprint, cases$frame, cases$rows$used)
    fields$errors <- learn_response(cases$forms[[1]], cases)$values -
      predict_design(fields, design, "error")
  }
  new_result(fields, "twofold_fit")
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
  c(fields, solved[names(solved) != "decomposition"])
}
