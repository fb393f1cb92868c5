# The uncertainty of a mean held-out loss. ?`error-intervals` has the rules.
#
# `losses` has a row per scored case and a column per run. A sample describes
# those cases: their `weights`, `group` and `time`; and the split: its number of
# folds `k`, and whether it is a `single` run of cross-validation.

weighted_mean <- function(x, weights) {
  if (is.null(weights)) sum(x) / length(x) else sum(weights * x) / sum(weights)
}

mean_loss <- function(losses, weights) {
  weighted_mean(if (is.null(weights)) losses else rowMeans(losses), weights)
}

# What each independent unit adds to mean_loss(), times the number of units.
unit_deviations <- function(losses, sample) {
  centred <- losses - mean_loss(losses, sample$weights)
  if (!is.null(sample$weights)) {
    centred <- centred * (sample$weights / mean(sample$weights))
  }
  units <- sample$group %||% sample$time
  if (is.null(units)) {
    return(centred)
  }
  totals <- rowsum(centred, units)
  if (!is.null(sample$time)) {
    totals <- rowsum(totals, block_times(nrow(totals), persistence(totals)))
  }
  totals * (nrow(totals) / nrow(centred))
}

# c(se, df) for mean_loss(). One run can't measure what the training rows add to
# the variance, so there it is taken as a `share` of what the cases add.
loss_spread <- function(losses, sample, share = NULL) {
  centred <- unit_deviations(losses, sample)
  n <- nrow(centred)
  means <- rowMeans(centred)
  between <- sum(means^2) / (n - 1)
  runs <- ncol(centred)
  training <- if (isTRUE(sample$single)) {
    share * between
  } else if (runs > 1) {
    (sample$k - 1) * sum((centred - means)^2) / (n * (runs - 1))
  } else {
    0
  }
  kurtosis <- if (between > 0) mean((means^2 / mean(means^2))^2) else 1
  c(
    se = sqrt((between + training) / n),
    df = min(n - 1, 2 * n / max(kurtosis - 1, 0))
  )
}

# Half the width of an interval. For differences from the best of `rivals`
# models it is wide enough for all pairs at once.
half_width <- function(spread, level, rivals = 2) {
  df <- spread[["df"]]
  quantile <- if (rivals > 2) {
    stats::qtukey(level, rivals, df) / sqrt(2)
  } else {
    stats::qt((1 + level) / 2, df)
  }
  quantile * spread[["se"]]
}

# How far Hill's index of the largest losses passes what normal errors give,
# times the number of losses that say so.
tail_evidence <- function(losses, weights) {
  losses <- rowMeans(losses) * (weights %||% 1)
  n <- length(losses)
  if (n < LEAST_TAIL_CASES) {
    return(0)
  }
  count <- ceiling(sqrt(n))
  top <- losses[largest(losses, count + 1)]
  index <- mean(log(top[seq_len(count)] / top[[count + 1]]))
  max(min(count, 30) * (index - 0.6), 0, na.rm = TRUE)
}

# A sample from a long tail usually lacks its far end, and then understates both
# the mean and its standard error. So there the upper bound is raised.
error_interval <- function(losses, sample, level, share) {
  estimate <- mean_loss(losses, sample$weights)
  if (estimate == 0) {
    return(c(0, 0))
  }
  half <- half_width(loss_spread(losses, sample, share), level)
  ratios <- exp(c(-half, half) / estimate)
  raise <- (ratios[[2]] - 1) * tail_evidence(losses, sample$weights)
  estimate * (ratios + c(0, min(raise, 1, na.rm = TRUE)))
}

# A column per model: the bounds of its mean loss, then of that less the
# reference's. `scores` is as score_models() has built it so far.
rule_bounds <- function(scores, losses, sample, rivals) {
  shares <- if (isTRUE(sample$single)) training_shares(scores, sample)
  vapply(
    names(losses),
    function(name) {
      own <- losses[[name]]
      difference <- own - losses[[scores$reference]]
      spread <- loss_spread(difference, sample, shares$difference[[name]])
      c(
        error_interval(own, sample, scores$level, shares$error[[name]]),
        mean_loss(difference, sample$weights) +
          c(-1, 1) * half_width(spread, scores$level, rivals)
      )
    },
    double(4)
  )
}

# For each model's `error`, and its `difference` from the reference, the share
# that loss_spread() needs. Held-out error exceeds training error by twice the
# variance of a prediction.
training_shares <- function(scores, sample) {
  predictions <- scores$predictions
  reference <- match(scores$reference, names(predictions))
  mse <- scores$table$mse
  gap <- pmax(mse - sample$training_mse, 0, na.rm = TRUE)
  error <- pmin(ifelse(gap > 0, gap / (mse - gap), 0), 3)
  apart <- vapply(
    predictions,
    function(x) mean_loss((x - predictions[[reference]])^2, sample$weights),
    0
  )
  noise <- pmin((gap + gap[[reference]]) / 2 / apart, 1, na.rm = TRUE)
  shares <- list(
    error = error,
    difference = pmax(noise, error, error[[reference]])
  )
  lapply(shares, stats::setNames, names(predictions))
}

LEAST_UNITS <- 3

# Why the sample can give no interval, or NULL.
interval_obstacle <- function(sample, n) {
  units <- sample$group %||% sample$time
  noun <- if (is.null(units)) {
    "row"
  } else if (is.null(sample$time)) {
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
