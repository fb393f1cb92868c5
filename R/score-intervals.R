# The uncertainty of a mean held-out loss. ?`error-intervals` has the rules.
#
# `losses` are as from losses_of(), for the scored cases. `sampling` describes
# those cases: their `weights`, `group`, `time`, `panel` and `exposure`, and
# under a family the `fewest_cases()`; and the split: its number of folds `k`,
# and whether it is a `single` run of cross-validation. `learners` names the
# models that were fitted to its training sets.

# The `deviations` are what each independent unit adds to mean_loss(), times the
# number of units. Units of unequal weight count as fewer, `effective`, ones.
# Blocks of time come with `rho`, the persistence of the losses.
unit_deviations <- function(losses, sampling, less = NULL) {
  n_cases <- count_cases(losses)
  weights <- sampling$weights
  centre <- native_mean_loss(losses, weights, less)
  weights <- if (!is.null(weights)) weights / mean(weights)
  units <- sampling$group %||% sampling$time
  totals <- loss_totals(losses, less, centre, weights, units)
  if (is.null(units)) {
    return(list(deviations = totals, effective = n_cases, rho = 0))
  }
  totals <- cbind(
    loss_totals(weights %||% rep(1, n_cases), units = units),
    totals
  )
  totals <- totals[tabulate(units) > 0, , drop = FALSE]
  rho <- 0
  if (!is.null(sampling$time)) {
    rho <- persistence(totals[, -1])
    totals <- rowsum(totals, block_times(nrow(totals), rho))
  }
  n <- nrow(totals)
  shares <- totals[, 1] / n_cases
  # A heavy unit draws the mean towards itself, which hides its deviation.
  unhidden <- sqrt((1 - 1 / n) / pmax(1 - shares, .Machine$double.eps))
  list(
    deviations = totals[, -1, drop = FALSE] * (unhidden * n / n_cases),
    effective = 1 / sum(shares^2),
    rho = rho
  )
}

# c(se, df, units) for the mean of `losses`, less any others. One run can't
# measure what the training rows add to the variance, so there it is taken as a
# `share` of what the cases add.
loss_spread <- function(losses, sampling, share = NULL, less = NULL) {
  # In a panel, losses may go together in time or within a unit.
  if (!is.null(sampling[["panel"]])) {
    ways <- list(replace(sampling, "panel", list(NULL)), by_units(sampling))
    spreads <- vapply(
      ways,
      loss_spread,
      double(3),
      losses = losses,
      share,
      less
    )
    widths <- stats::qt(0.975, spreads["df", ]) * spreads["se", ]
    return(spreads[, which.max(replace(widths, is.na(widths), -1))])
  }
  units <- list(effective = count_cases(losses), rho = 0)
  if (!is.null(sampling$weights %||% sampling$group %||% sampling$time)) {
    units <- unit_deviations(losses, sampling, less)
    losses <- units$deviations
    less <- NULL
  }
  n <- count_cases(losses)
  spread <- native_loss_spread(losses, less)
  training <- if (isTRUE(sampling$single)) {
    share * spread$between
  } else {
    ((sampling[["k"]] %||% 1) - 1) * spread$within
  }
  c(
    se = sqrt((spread$between + training) / n),
    df = min(max(units$effective - 1, 2), 2 * n / max(spread$kurtosis - 1, 0)),
    units = max(n * (1 - units$rho), 1)
  )
}

by_units <- function(sampling) {
  replace(
    sampling,
    c("group", "time", "panel"),
    list(sampling$panel, NULL, NULL)
  )
}

# Only the units of a panel, or its times, if the others are too few.
by_units_if_brief <- function(sampling) {
  if (length(distinct(sampling[["panel"]])) < LEAST_UNITS) {
    replace(sampling, "panel", list(NULL))
  } else if (length(distinct(sampling$time)) < LEAST_UNITS) {
    by_units(sampling)
  } else {
    sampling
  }
}

# Half the width of an interval. For differences from the best of `rivals`
# models it is wide enough for all pairs at once.
half_width <- function(spread, level, rivals = 2) {
  df <- spread[["df"]]
  quantile <- if (rivals > 2) {
    suppressWarnings(stats::qtukey(level, rivals, df)) / sqrt(2)
  } else {
    stats::qt((1 + level) / 2, df)
  }
  if (is.na(quantile)) {
    refuse("limit", "`level` is too close to 1 to compare so many models.")
  }
  quantile * spread[["se"]]
}

# What is added to an upper bound was chosen for 95% intervals.
scale_to_level <- function(raise, level) {
  raise * stats::qnorm((1 + level) / 2) / stats::qnorm(0.975)
}

# Losses are skewed, so a few units that all happen to be easy understate both
# their mean and its standard error. This much of the mean allows for that.
few_units_raise <- function(spread, level) {
  scale_to_level(2 / spread[["units"]], level)
}

error_interval <- function(estimate, spread, level, rivals = 2) {
  if (estimate == 0) {
    return(c(0, 0))
  }
  ratios <- exp(c(-1, 1) * half_width(spread, level, rivals) / estimate)
  estimate * (ratios + c(0, few_units_raise(spread, level)))
}

# A difference has the skew of the worse model's losses, so its arm is longer on
# the side where that model is worse still.
difference_interval <- function(mean, reference, spread, level, rivals) {
  gap <- mean - reference
  half <- half_width(spread, level, rivals)
  longer <- half *
    min(half / max(mean, reference), 1, na.rm = TRUE) +
    abs(gap) * few_units_raise(spread, level)
  gap + c(-1, 1) * (half + longer * c(gap < 0, gap > 0))
}

# A column per model, and three pairs of rows: the bounds of its mean loss; of
# that less the reference's; and of its mean loss again, but wide enough for
# `rivals`. `scores` is as score_models() has built it so far.
rule_bounds <- function(scores, losses, sampling, rivals) {
  shares <- if (isTRUE(sampling$single)) training_shares(scores, sampling)
  metric <- metric_of(scores)
  level <- scores$level
  means <- metric$unfinish(scores$table[[scores$metric]])
  reference <- match(scores$reference, names(losses))
  models <- seq_along(losses)
  spreads <- vapply(
    models,
    function(i) loss_spread(losses[[i]], sampling, shares$error[[i]]),
    double(3)
  )
  limits <- function(i, rivals) {
    if (metric$loss$ranks) {
      share_interval(
        means[[i]],
        half_width(spreads[, i], level, rivals),
        level,
        sampling$fewest,
        metric$loss$stretch
      )
    } else {
      error_interval(means[[i]], spreads[, i], level, rivals)
    }
  }
  wide <- vapply(models, limits, double(2), rivals)
  apart <- function(i) {
    if (i == reference) {
      return(c(0, 0))
    }
    pair <- c(i, reference)
    share <- shares$difference[[i]]
    spread <- loss_spread(losses[[i]], sampling, share, losses[[reference]])
    if (metric$loss$ranks) {
      half <- half_width(spread, level, rivals)
      share_difference(means[pair], wide[, pair], spreads[, pair], half)
    } else {
      difference_interval(means[[i]], means[[reference]], spread, level, rivals)
    }
  }
  rbind(
    vapply(models, limits, double(2), 2),
    vapply(models, apart, double(2)),
    wide
  )
}

# What rule_bounds() gives, as the limits of the scores and of their differences
# from the reference's. `raises` are those of judge_tail().
finish_bounds <- function(bounds, raises, scores) {
  metric <- metric_of(scores)
  if (metric$loss$ranks) {
    return(rbind(
      metric$finish(pmin(bounds[2:1, , drop = FALSE], 1)),
      pmin(pmax(bounds[4:3, , drop = FALSE], -1), 1) / metric$chord()
    ))
  }
  estimates <- scores$table[[scores$metric]]
  reference <- match(scores$reference, scores$table$model)
  raises <- scale_to_level(raises, scores$level) * metric$unfinish(estimates)
  own <- metric$finish(rbind(bounds[5:6, , drop = FALSE], bounds[6, ] + raises))
  differences <- vapply(
    seq_along(estimates),
    function(i) {
      pair <- c(i, reference)
      ends <- possible_differences(estimates[pair], own[, pair])
      # At the end away from zero, the worse score is worse by that much.
      better <- min(estimates[pair])
      far <- c(-1, 1) * (estimates[[i]] - estimates[[reference]]) > 0
      worse <- metric$finish(metric$unfinish(better) + abs(bounds[3:4, i]))
      chords <- metric$chord(ifelse(far, worse, max(estimates[pair])), better)
      pmin(pmax(bounds[3:4, i] / chords, ends[[1]]), ends[[2]])
    },
    double(2)
  )
  rbind(metric$finish(rbind(bounds[1, ], bounds[2, ] + raises)), differences)
}

# The range that two scores' own limits leave for the first less the second.
# `limits` has a column for each: lower, upper, and upper with its tail. The end
# towards zero comes from the least ratio of the two, so it implies no negative
# score, and it passes zero when their intervals don't meet.
possible_differences <- function(estimates, limits) {
  better <- which.min(estimates)
  worse <- 3 - better
  shrink <- min(estimates[[better]] / limits[2, better], 1, na.rm = TRUE)
  ends <- c(
    limits[1, worse] * shrink - estimates[[better]],
    limits[3, worse] - limits[1, better]
  )
  if (worse == 1) ends else -rev(ends)
}

# For each model's `error`, and its `difference` from the reference, the share
# that loss_spread() needs. Held-out error exceeds training error by twice the
# variance of a prediction.
training_shares <- function(scores, sampling) {
  predictions <- scores$predictions
  reference <- match(scores$reference, names(predictions))
  mse <- scores$table$mse
  gap <- pmax(mse - sampling$training_mse[names(predictions)], 0, na.rm = TRUE)
  error <- pmin(ifelse(gap > 0, gap / (mse - gap), 0), 3)
  apart <- vapply(
    predictions,
    mean_squared_error,
    0,
    predictions[[reference]],
    sampling$weights
  )
  noise <- pmin((gap + gap[[reference]]) / 2 / apart, 1, na.rm = TRUE)
  difference <- pmax(noise, error, error[[reference]])
  # Under a family, less than this declared wrong winners too often.
  factor <- if (is.null(scores[["scored_as"]])) 1 else 2
  list(error = error, difference = factor * difference)
}

LEAST_UNITS <- 3

# Why the sample can give no interval, or NULL.
interval_obstacle <- function(sampling, n, yes_no = FALSE) {
  units <- sampling$group %||% sampling$time
  noun <- if (is.null(units)) {
    "row"
  } else if (is.null(sampling$time)) {
    "group"
  } else {
    "time"
  }
  if (length(unique(units %||% seq_len(min(n, LEAST_UNITS)))) < LEAST_UNITS) {
    paste0(
      "An interval needs at least ",
      count_of(LEAST_UNITS, paste("scored", noun)),
      "."
    )
  } else if (isTRUE(sampling[["fewest"]] < LEAST_UNITS)) {
    paste0(
      "An interval needs at least ",
      LEAST_UNITS,
      " scored rows ",
      if (isTRUE(yes_no)) "with an event, and as many without." else "above 0."
    )
  }
}
