# The intervals of a loss that ranks, whose mean is a share of pairs. They take
# the place of those in score-intervals.R. `half` is a half_width().

# On the logit scale. Where few pairs are out of order, a kind of case that
# ranks no better than chance may be missing from the `fewest` cases of a side.
share_interval <- function(estimate, half, level, fewest, stretch) {
  ends <- if (half > ROUNDED_SHARE && estimate * (1 - estimate) > 0) {
    half <- half / (estimate * (1 - estimate))
    stats::plogis(stats::qlogis(estimate) + c(-stretch, 1) * half)
  } else {
    c(estimate, estimate)
  }
  unseen <- (1 - ((1 - level) / 2)^(1 / fewest)) / 2
  c(min(ends[[1]], 1 - unseen), max(ends[[2]], unseen))
}

ROUNDED_SHARE <- 1e-12

# How near glm() comes to its solution, at worst.
CONVERGED <- 1e-6

# `means`, and the columns of `limits` and `spreads`, are of a model and the
# reference. If one has no variance, as the baseline has none, then their own
# limits are the better guide.
share_difference <- function(means, limits, spreads, half) {
  if (min(spreads["se", ]) > ROUNDED_SHARE) {
    return(means[[1]] - means[[2]] + c(-half, half))
  }
  limits[, 1] - rev(limits[, 2])
}

# How many cases the rarer side of a pair has.
fewest_cases <- function(observed, scored_as) {
  min(sum(observed > 0), if (scored_as$yes_no) sum(observed < 1))
}

# Holding out high outcomes lowers the training mean, and so those cases' own
# predictions. Pooled over folds, a weak model then ranks worse than chance.
# list(scores, losses, moved) for predictions relative to the baseline's rate in
# their fold, where `moved` has the scores that this changes much. NULL if it
# hardly changes any. In time order, a training mean is part of the forecast.
level_scores <- function(scores, runs, losses, observed, sampling) {
  metric <- metric_of(scores)
  if (!metric$loss$ranks || length(compact(sampling[c("time", "offset")]))) {
    return(NULL)
  }
  flat <- sampling[["exposure"]] %||% 1
  # Taken a repeat at a time, which spares several copies of them all.
  rate <- function(i) runs[[BASELINE]]$predicted[, i] / flat
  repeats <- seq_len(ncol(runs[[BASELINE]]$predicted))
  ends <- range(vapply(repeats, function(i) range(rate(i)), double(2)))
  if (!isTRUE(ends[[1]] > 0) || ends[[2]] < ends[[1]] * (1 + CONVERGED)) {
    return(NULL)
  }
  average <- function() vapply(losses, mean_loss, 0, sampling$weights)
  before <- average()
  learners <- sampling[["learners"]]
  losses[learners] <- lapply(runs[learners], function(run) {
    for (i in repeats) {
      own <- run$predicted[, i] / rate(i)
      # Cases that tie with the baseline in their folds must tie together.
      run$predicted[, i] <- ifelse(abs(own / flat - 1) < CONVERGED, flat, own)
    }
    losses_of(run, observed, metric$loss, sampling)
  })
  means <- average()
  moved <- metric$finish(means)[abs(means - before) > LEVEL_MOVES[["is_told"]]]
  # Slopes are pulled the same way, so a learner's deficit is no evidence.
  losses[learners[means[learners] > means[[BASELINE]]]] <- losses[BASELINE]
  means <- average()
  if (isTRUE(max(abs(means - before)) > LEVEL_MOVES[["widens"]])) {
    scores$table[[metric$column]] <- unname(metric$finish(means))
    list(scores = scores, losses = losses, moved = if (length(moved) > 0) moved)
  }
}

# As shares of the pairs.
LEVEL_MOVES <- c(widens = 0.01, is_told = 0.05)

# Rows are lower and upper limits in turn.
span_bounds <- function(a, b) {
  lower <- row(a) %% 2 == 1
  ifelse(lower, pmin(a, b), pmax(a, b))
}

caution_levelled <- function(x) {
  moved <- x[["levelled"]]
  if (length(moved) > 0) {
    paste0(
      "The training sets' means differ enough to distort the ",
      metric_of(x)$label,
      " of ",
      name_models(names(moved)),
      ", which would otherwise be ",
      join(sprintf("%.3f", moved), rest = "others"),
      ". The intervals allow for both."
    )
  }
}
