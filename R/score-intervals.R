# The uncertainty of a mean held-out loss. ?compare_predictions has the rule.

weighted_mean <- function(x, weights) {
  if (is.null(weights)) sum(x) / length(x) else sum(weights * x) / sum(weights)
}

# `losses` has a row per scored case and a column per run.
mean_loss <- function(losses, weights) {
  weighted_mean(if (is.null(weights)) losses else rowMeans(losses), weights)
}

# c(se, df) for mean_loss(). `sample` has the cases' `weights` and `group`, and
# the number of folds `k`.
loss_spread <- function(losses, sample) {
  centred <- losses - mean_loss(losses, sample$weights)
  if (!is.null(sample$weights)) {
    centred <- centred * (sample$weights / mean(sample$weights))
  }
  if (!is.null(sample$group)) {
    totals <- rowsum(centred, sample$group)
    centred <- totals * (nrow(totals) / nrow(centred))
  }
  n <- nrow(centred)
  means <- rowMeans(centred)
  between <- sum(means^2) / (n - 1)
  runs <- ncol(centred)
  within <- if (runs > 1) sum((centred - means)^2) / (n * (runs - 1)) else 0
  kurtosis <- if (between > 0) mean((means^2 / mean(means^2))^2) else 1
  c(
    se = sqrt((between + (sample$k - 1) * within) / n),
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

error_interval <- function(losses, sample, level) {
  estimate <- mean_loss(losses, sample$weights)
  if (estimate == 0) {
    return(c(0, 0))
  }
  estimate *
    exp(c(-1, 1) * half_width(loss_spread(losses, sample), level) / estimate)
}

# The worst 1% of cases and their share of the squared error, or NULL unless it
# is over half and far beyond what normal errors would give. So long a tail is
# seldom sampled in full, and intervals for its mean fall short. Under 20 cases
# say nothing of a tail.
dominating_cases <- function(squared, weights) {
  losses <- rowMeans(squared) * (weights %||% 1)
  n <- length(losses)
  count <- ceiling(n / 100)
  least <- sort(losses, partial = n - count + 1)[[n - count + 1]]
  worst <- utils::head(which(losses >= least), count)
  share <- sum(losses[worst]) / sum(losses)
  by_chance <- stats::qbeta(0.001 / n, 0.5, (n - 1) / 2, lower.tail = FALSE)
  if (n >= 20 && isTRUE(share > max(0.5, by_chance))) {
    list(cases = worst[order(-losses[worst])], share = share)
  }
}
