# The one path from held-out predictions to a table of scores.

BASELINE <- "(mean only)"

METRICS <- c(rmse = "RMSE", mse = "MSE", mae = "MAE")

check_scoring <- function(
  metric,
  reference,
  interval,
  level,
  names,
  intervals = c("auto", "none")
) {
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
    interval = check_choice(interval, intervals),
    level = check_fraction(level)
  )
}

training_scores <- function(observed, fitted, weights) {
  if (is.null(fitted)) {
    return(c(rmse = NA_real_, r.squared = NA_real_))
  }
  mse <- mean_errors(observed, fitted, weights)[[1]]
  centre <- rep(weighted_mean(observed, weights), length(observed))
  total <- mean_errors(observed, centre, weights)[[1]]
  c(rmse = sqrt(mse), r.squared = r_squared(mse, total))
}

r_squared <- function(mse, baseline) {
  if (baseline > 0) 1 - mse / baseline else mse * NA
}

# A run has `predicted` and `typical` (contest.R), with a row per scored case.
losses_of <- function(run, observed, metric) {
  if (metric == "mae") {
    abs(observed - run$typical)
  } else {
    (observed - run$predicted)^2
  }
}

# `runs` is a named list, baseline last. `sample` is as in score-intervals.R.
# `find_bounds` is as rule_bounds().
score_models <- function(
  observed,
  runs,
  sample,
  scoring,
  find_bounds = rule_bounds
) {
  metric <- scoring$metric
  losses <- lapply(runs, losses_of, observed, metric)
  pooled <- function(field, which) {
    vapply(
      runs,
      function(run) {
        mean_errors(observed, run[[field]], sample$weights)[[which]]
      },
      0
    )
  }
  mse <- pooled("predicted", 1)
  tails <- lapply(losses, loss_tail, sample$weights)
  scores <- list(
    table = new_table(
      model = names(runs),
      mse = mse,
      rmse = sqrt(mse),
      mae = pooled("typical", 2),
      r.squared = r_squared(mse, mse[[BASELINE]])
    ),
    predictions = lapply(
      runs,
      `[[`,
      if (metric == "mae") "typical" else "predicted"
    ),
    metric = metric,
    level = scoring$level
  )

  estimates <- stats::setNames(scores$table[[metric]], names(runs))
  same_as <- function(name) {
    predictions <- scores$predictions
    vapply(predictions, same_predictions, NA, predictions[[name]], observed)
  }
  own <- setdiff(names(runs), BASELINE)
  scores$best <- names(which.max(same_as(names(which.min(estimates[own])))))
  scores$reference <- scoring$reference %||% scores$best
  twins <- same_as(scores$reference)
  scores$twins <- setdiff(names(which(twins)), scores$reference)
  scores$optimism <- if (isFALSE(scoring$picks)) {
    0
  } else {
    selection_optimism(losses[own], sample)
  }
  scores$obstacle <- if (scoring$interval == "none") {
    ""
  } else {
    interval_obstacle(sample, length(observed))
  }
  scores$dominant <- find_dominant(tails[own])

  bounds <- matrix(
    NA_real_,
    4,
    length(runs),
    dimnames = list(NULL, names(runs))
  )
  if (is.null(scores$obstacle)) {
    rivals <- if (is.null(scoring$reference)) length(own) else 2
    bounds[] <- find_bounds(scores, losses, tails, sample, rivals)
    if (metric == "rmse") {
      sums <- estimates + estimates[[scores$reference]]
      bounds[] <- rbind(
        sqrt(bounds[1:2, ]),
        bounds[3:4, ] / rep(sums, each = 2)
      )
    }
    bounds[3:4, twins] <- 0
    if (metric != "mae") {
      scores$withheld <- names(which(lengths(lapply(tails, long_tail)) > 0))
      bounds[1:2, scores$withheld] <- NA
    }
  }
  scores$table[c(
    "conf.low",
    "conf.high",
    "diff",
    "diff.low",
    "diff.high"
  )] <- new_table(
    low = bounds[1, ],
    high = bounds[2, ],
    diff = ifelse(twins, 0, estimates - estimates[[scores$reference]]),
    diff.low = bounds[3, ],
    diff.high = bounds[4, ]
  )
  scores
}

# Differences this small are rounding, and would pass for evidence if tested.
same_predictions <- function(a, b, observed) {
  if (identical(a, b)) {
    return(TRUE)
  }
  slack <- 1e-9 *
    diff(extremes(list(observed))[, 1]) +
    1e-13 * abs(observed[[1]])
  abs(a[[1]] - b[[1]]) <= slack && all(abs(a - b) <= slack)
}
