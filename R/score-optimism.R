# How much better the best of several models looks for having been picked
# (Tsamardinos, Greasidou and Borboudakis 2018): resample the units, pick the
# winner again, and score it on the units left out.

OPTIMISM_RESAMPLES <- 500

# More units than this are resampled in random bundles.
MOST_BUNDLES <- 200

# On the scale of the mean loss. `losses` and `sampling` are as in
# score-intervals.R. Each resample's winner is set against the overall winner on
# the same units, so a model that always wins is not corrected at all.
selection_optimism <- function(losses, sampling) {
  if (length(losses) < 2 || nrow(losses[[1]]) < 2) {
    return(0)
  }
  use_seed(1)
  weights <- sampling$weights %||% rep(1, nrow(losses[[1]]))
  totals <- cbind(weights, vapply(losses, rowMeans, weights) * weights)
  totals <- bundle_units(totals, sampling)
  n <- nrow(totals)
  draws <- sample.int(n, n * OPTIMISM_RESAMPLES, replace = TRUE) +
    rep(n * (seq_len(OPTIMISM_RESAMPLES) - 1L), each = n)
  counts <- matrix(tabulate(draws, n * OPTIMISM_RESAMPLES), n)
  picked <- max.col(-crossprod(counts, totals[, -1, drop = FALSE]), "first")
  left_out <- crossprod(counts == 0, totals)
  best <- which.min(colSums(totals)[-1])
  excess <- left_out[cbind(seq_along(picked), 1 + picked)] -
    left_out[, 1 + best]
  # An erratic rival can lose far more than picking could have gained, which is
  # at most the expected lead of the luckiest of so many models.
  own <- totals[, 1 + best] -
    totals[, 1] * sum(totals[, 1 + best]) / sum(weights)
  most <- sqrt(2 * log(length(losses)) * sum(own^2) * n / max(n - 1, 1)) /
    sum(weights)
  min(max(mean(excess / left_out[, 1], na.rm = TRUE), 0, na.rm = TRUE), most)
}

# Sorted first, so that the order of the rows makes no difference.
bundle_units <- function(totals, sampling) {
  if (!is.null(sampling$time)) {
    totals <- rowsum(totals, sampling$time)
    return(rowsum(totals, block_times(nrow(totals))))
  }
  if (!is.null(sampling$group)) {
    totals <- rowsum(totals, sampling$group)
  }
  n <- nrow(totals)
  bundles <- deal_folds(n, MOST_BUNDLES)
  rowsum(totals[order(totals[, 2]), , drop = FALSE], bundles)
}

# The estimate of `metric`, with `optimism` added to its mean loss.
correct_estimate <- function(estimate, optimism, metric) {
  metric$finish(metric$unfinish(estimate) + optimism)
}
