# How much better the best of several models looks for having been picked
# (Tsamardinos, Greasidou and Borboudakis 2018): resample the units, pick the
# winner again, and score it on the units left out.

OPTIMISM_RESAMPLES <- 500

# More units than this are resampled in random bundles.
MOST_BUNDLES <- 200

# A model that trails the winner by more of the winner's standard errors than
# this was never in the running. An erratic one would still win the resamples
# that lack its worst rows, and be charged for those rows.
CONTENDING_ERRORS <- 4

# On the scale of the mean loss. `losses` and `sampling` are as in
# score-intervals.R. Each resample's winner is set against the overall winner on
# the same units, so a model that always wins is not corrected at all.
selection_optimism <- function(losses, sampling) {
  if (length(losses) < 2 || count_cases(losses[[1]]) < 2) {
    return(0)
  }
  use_seed(1)
  weights <- sampling$weights %||% rep(1, count_cases(losses[[1]]))
  totals <- vapply(losses, case_means, weights) * weights
  totals <- cbind(weights, totals[, order(colSums(totals))])
  totals <- bundle_units(totals, sampling)
  n <- nrow(totals)
  means <- colSums(totals)[-1] / sum(weights)
  own <- totals[, 2] - totals[, 1] * means[[1]]
  se <- sqrt(sum(own^2) * n / max(n - 1, 1)) / sum(weights)
  contenders <- union(1, which(means - means[[1]] <= CONTENDING_ERRORS * se))
  if (length(contenders) == 1) {
    return(0)
  }

  draws <- ceiling(stats::runif(n * OPTIMISM_RESAMPLES, 0, n)) +
    rep(n * (seq_len(OPTIMISM_RESAMPLES) - 1L), each = n)
  counts <- matrix(tabulate(draws, n * OPTIMISM_RESAMPLES), n)
  picked <- max.col(-crossprod(counts, totals[, 1 + contenders]), "first")
  left_out <- crossprod(counts == 0, totals[, c(1, 1 + contenders)])
  excess <- left_out[cbind(seq_along(picked), 1 + picked)] - left_out[, 2]
  # Picking gains at most the expected lead of the luckiest of so many models.
  most <- sqrt(2 * log(length(unique(c(1, picked))))) * se
  min(max(mean(excess / left_out[, 1], na.rm = TRUE), 0, na.rm = TRUE), most)
}

# `totals` has the weights, then the models from the best. Its rows are sorted
# first, so that their order makes no difference.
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
