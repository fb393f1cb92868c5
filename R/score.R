# The one path from held-out predictions to a table of scores.

BASELINE <- "(mean only)"

METRICS <- c(rmse = "RMSE", mse = "MSE", mae = "MAE")

check_scoring <- function(metric, reference, interval, level, names) {
  reference <- force_text(reference)
  if (is_number(reference) && reference %in% seq_along(names)) {
    reference <- names[[reference]]
  }
  if (!is.null(reference) && !isTRUE(reference %in% c(names, BASELINE))) {
    refuse_argument(
      reference,
      "reference",
      join(quoted(c(names, BASELINE)), "or", 8)
    )
  }
  list(
    metric = check_choice(metric, names(METRICS)),
    reference = reference,
    interval = check_choice(interval, c("auto", "none")),
    level = check_fraction(level)
  )
}

training_scores <- function(observed, fitted, weights) {
  if (is.null(fitted)) {
    return(c(rmse = NA_real_, r.squared = NA_real_))
  }
  mse <- weighted_mean((observed - fitted)^2, weights)
  total <- weighted_mean(
    (observed - weighted_mean(observed, weights))^2,
    weights
  )
  c(rmse = sqrt(mse), r.squared = r_squared(mse, total))
}

r_squared <- function(mse, baseline) {
  if (baseline > 0) 1 - mse / baseline else mse * NA
}

# `predictions` is a named list, baseline last, of matrices with a row per
# scored case and a column per run. `sample` is as in loss_spread(), with
# `obstacle` saying why the split can give no interval.
score_models <- function(observed, predictions, sample, scoring) {
  squared <- function(predicted) (observed - predicted)^2
  absolute <- function(predicted) abs(observed - predicted)
  pooled <- function(loss) {
    vapply(predictions, function(x) mean_loss(loss(x), sample$weights), 0)
  }
  mse <- pooled(squared)
  table <- new_table(
    model = names(predictions),
    mse = mse,
    rmse = sqrt(mse),
    mae = pooled(absolute),
    r.squared = r_squared(mse, mse[[BASELINE]])
  )

  estimates <- stats::setNames(table[[scoring$metric]], table$model)
  same_as <- function(name) {
    vapply(predictions, same_predictions, NA, predictions[[name]], observed)
  }
  best <- names(which.max(same_as(names(which.min(estimates[-nrow(table)])))))
  reference <- scoring$reference %||% best
  twins <- same_as(reference)
  diff <- ifelse(twins, 0, estimates - estimates[[reference]])

  obstacle <- if (scoring$interval == "none") {
    ""
  } else {
    interval_obstacle(sample, observed)
  }
  bounds <- matrix(NA_real_, 4, nrow(table), dimnames = list(NULL, table$model))
  tails <- list()
  if (is.null(obstacle)) {
    losses <- lapply(
      predictions,
      if (scoring$metric == "mae") absolute else squared
    )
    rivals <- if (is.null(scoring$reference)) nrow(table) - 1 else 2
    bounds[] <- vapply(
      losses,
      function(own) {
        spread <- loss_spread(own - losses[[reference]], sample)
        half <- half_width(spread, scoring$level, rivals)
        c(error_interval(own, sample, scoring$level), -half, half)
      },
      double(4)
    )
    if (scoring$metric == "rmse") {
      bounds[1:2, ] <- sqrt(bounds[1:2, ])
      bounds[3:4, ] <- bounds[3:4, ] /
        rep(estimates + estimates[[reference]], each = 2)
    }
    bounds[3:4, twins] <- 0
    if (scoring$metric != "mae") {
      tails <- Filter(
        Negate(is.null),
        lapply(losses, dominating_cases, sample$weights)
      )
      bounds[1:2, names(tails)] <- NA
    }
  }
  list(
    table = cbind(
      table,
      new_table(
        conf.low = bounds[1, ],
        conf.high = bounds[2, ],
        diff = diff,
        diff.low = diff + bounds[3, ],
        diff.high = diff + bounds[4, ]
      )
    ),
    best = best,
    reference = reference,
    metric = scoring$metric,
    level = scoring$level,
    twins = setdiff(names(which(twins)), reference),
    tails = tails,
    obstacle = obstacle
  )
}

# Differences this small are rounding, and would pass for evidence if tested.
same_predictions <- function(a, b, observed) {
  slack <- 1e-9 * (max(observed) - min(observed)) + 1e-13 * abs(observed[[1]])
  identical(a, b) || (abs(a[[1]] - b[[1]]) <= slack && all(abs(a - b) <= slack))
}

LEAST_UNITS <- 3

interval_obstacle <- function(sample, observed) {
  units <- if (is.null(sample$group)) {
    length(observed)
  } else {
    length(unique(sample$group))
  }
  noun <- if (is.null(sample$group)) "row" else "group"
  sample$obstacle %||%
    if (units < LEAST_UNITS) {
      paste0(
        "An interval needs at least ",
        count_of(LEAST_UNITS, paste("scored", noun)),
        "."
      )
    }
}
