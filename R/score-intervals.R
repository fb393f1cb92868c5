# The uncertainty of a mean held-out loss. ?`error-intervals` has the rules.
#
# `losses` has a row per scored case and a column per run. `sampling` describes
# those cases: their `weights`, `group` and `time`; and the split: its number of
# folds `k`, and whether it is a `single` run of cross-validation.

# What each independent unit adds to mean_loss(), times the number of units.
unit_deviations <- function(losses, sampling) {
  centred <- losses - mean_loss(losses, sampling$weights)
  if (!is.null(sampling$weights)) {
    centred <- centred * (sampling$weights / mean(sampling$weights))
  }
  units <- sampling$group %||% sampling$time
  if (is.null(units)) {
    return(centred)
  }
  totals <- rowsum(centred, units)
  if (!is.null(sampling$time)) {
    totals <- rowsum(totals, block_times(nrow(totals), persistence(totals)))
  }
  totals * (nrow(totals) / nrow(centred))
}

# c(se, df) for the mean of `losses`, less any others. One run can't measure
# what the training rows add to the variance, so there it is taken as a `share`
# of what the cases add.
loss_spread <- function(losses, sampling, share = NULL, less = NULL) {
  if (!is.null(sampling$weights %||% sampling$group %||% sampling$time)) {
    losses <- unit_deviations(losses - (less %||% 0), sampling)
    less <- NULL
  }
  n <- nrow(losses)
  spread <- native_loss_spread(losses, less)
  training <- if (isTRUE(sampling$single)) {
    share * spread$between
  } else {
    ((sampling[["k"]] %||% 1) - 1) * spread$within
  }
  c(
    se = sqrt((spread$between + training) / n),
    df = min(n - 1, 2 * n / max(spread$kurtosis - 1, 0))
  )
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

# How far Hill's index of the largest losses passes what normal errors give,
# times the number of losses that say so.
tail_evidence <- function(tail) {
  if (tail$n < LEAST_TAIL_CASES) {
    return(0)
  }
  count <- ceiling(sqrt(tail$n))
  index <- mean(log(tail$shares[seq_len(count)] / tail$shares[[count + 1]]))
  max(min(count, 30) * (index - 0.6), 0, na.rm = TRUE)
}

# A sample from a long tail usually lacks its far end, and then understates both
# the mean and its standard error. So there the upper bound is raised.
error_interval <- function(estimate, half, tail) {
  if (estimate == 0) {
    return(c(0, 0))
  }
  ratios <- exp(c(-half, half) / estimate)
  raise <- (ratios[[2]] - 1) * tail_evidence(tail)
  estimate * (ratios + c(0, min(raise, 1, na.rm = TRUE)))
}

# A column per model: the bounds of its mean loss, then of that less the
# reference's. `scores` is as score_models() has built it so far.
rule_bounds <- function(scores, losses, tails, sampling, rivals) {
  shares <- if (isTRUE(sampling$single)) training_shares(scores, sampling)
  means <- metric_of(scores)$unfinish(scores$table[[scores$metric]])
  reference <- match(scores$reference, names(losses))
  vapply(
    seq_along(losses),
    function(i) {
      error <- loss_spread(losses[[i]], sampling, shares$error[[i]])
      apart <- if (i == reference) {
        0
      } else {
        spread <- loss_spread(
          losses[[i]],
          sampling,
          shares$difference[[i]],
          losses[[reference]]
        )
        half_width(spread, scores$level, rivals)
      }
      c(
        error_interval(means[[i]], half_width(error, scores$level), tails[[i]]),
        means[[i]] - means[[reference]] + c(-apart, apart)
      )
    },
    double(4)
  )
}

# For each model's `error`, and its `difference` from the reference, the share
# that loss_spread() needs. Held-out error exceeds training error by twice the
# variance of a prediction.
training_shares <- function(scores, sampling) {
  predictions <- scores$predictions
  reference <- match(scores$reference, names(predictions))
  mse <- scores$table$mse
  gap <- pmax(mse - sampling$training_mse, 0, na.rm = TRUE)
  error <- pmin(ifelse(gap > 0, gap / (mse - gap), 0), 3)
  apart <- vapply(
    predictions,
    mean_squared_error,
    0,
    predictions[[reference]],
    sampling$weights
  )
  noise <- pmin((gap + gap[[reference]]) / 2 / apart, 1, na.rm = TRUE)
  list(error = error, difference = pmax(noise, error, error[[reference]]))
}

LEAST_UNITS <- 3

# Why the sample can give no interval, or NULL.
interval_obstacle <- function(sampling, n) {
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
  }
}
