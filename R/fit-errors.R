# A fit's errors on rows that it did not learn from, and what sets their size
# apart from the noise: leverage, and under `time` the horizon.

# From the fit's whole procedure, under its own seed: list(errors, predicted,
# index, group). With `ahead`, rows in time are forecast from several origins,
# and each error has its `origin`, the rank of the last time of training.
held_out_errors <- function(fit, ahead = FALSE, design = training_design(fit)) {
  design <- add_response(design, fit$observed, with_copies(fit))
  use_seed(fit[["seed"]] %||% 1)
  plan <- make_plan(default_tuning(design$tuning), design$tuning)
  origins <- NULL
  if (ahead && !is.null(plan$time)) {
    last <- max(plan$time)
    origins <- last - spaced(last %/% 2, FORECAST_ORIGINS)
    plan <- new_plan(outer(plan$time, origins, `>`) + 0L, "", time = plan$time)
  }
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
  cells <- which(plan$folds > 0L)
  index <- index_of_cells(cells, plan)
  list(
    errors = fit$observed[index] - run$predicted[cells],
    predicted = run$predicted[cells],
    index = index,
    group = plan$group[index],
    origin = origins[(cells - 1L) %/% design$n + 1L]
  )
}

FORECAST_ORIGINS <- 10L

# The columns among which a row's leverage is measured: those that a linear
# model uses. A learner's are unknown, and a penalty's may be too many, so there
# the numeric predictors and the prediction stand in.
leverage_columns <- function(fit, design, predicted) {
  model <- fit$model
  if (has_trait(model, "prespecified")) {
    return(design$columns)
  }
  columns <- if (has_trait(model, "linear")) {
    design$columns[fit$solution[-1] != 0]
  } else {
    inputs <- inputs_of(fit$blueprint$variables)
    numeric <- vapply(fit$frame[inputs], is.vector, NA, "numeric")
    finite <- function(x) replace(as.double(x), !is.finite(x), 0)
    frame <- fill_columns(design$frame, fit$blueprint)
    c(lapply(frame[inputs[numeric]], finite), list(predicted))
  }
  few <- length(columns) <= min(length(fit$fitted) / 2, LIMITS$columns)
  if (few) columns else list(predicted)
}

# That of `rows` as from rows_to_predict(), by the fit's calibration.
new_leverage <- function(rows, calibration) {
  leverage_among(
    leverage_columns(rows$fit, rows, rows$predicted),
    rows$n,
    calibration$intercept,
    calibration$decomposition,
    rows[["absorbed"]]
  )$leverage
}

# list(leverage, decomposition) of n rows, by the training rows' `decomposition`
# or else by their own.
leverage_among <- function(
  columns,
  n,
  intercept,
  decomposition = NULL,
  absorbed = NULL
) {
  design <- list(
    columns = columns,
    absorbed = absorbed,
    response = double(n),
    blueprint = list(intercept = intercept)
  )
  if (is.null(decomposition)) {
    decomposition <- native_least_squares(design)
    decomposition$kept <- diag(decomposition$r) != 0
  }
  list(
    leverage = leverages(design, decomposition),
    decomposition = decomposition
  )
}
