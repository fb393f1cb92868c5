# The largest losses of a model, and what they say of larger ones that the
# sample lacks. ?`error-intervals` has the rules. Their constants were chosen by
# simulation, and bench/calibration/prediction.R measures them.

# The share of n squared normal errors that the largest passes once in 1,000.
share_by_chance <- function(n) {
  stats::qbeta(0.001 / n, 0.5, (n - 1) / 2, lower.tail = FALSE)
}

# Under this many cases say nothing of a tail.
LEAST_TAIL_CASES <- 20

# How many of n losses make up their tail.
tail_length <- function(n) ceiling(1.5 * sqrt(n))

# The positions of the `count` largest values, largest first. Ties go to the
# earlier one, and a missing value comes last.
which_largest <- function(x, count) {
  if (anyNA(x)) {
    x[is.na(x)] <- -Inf
  }
  # Any part's `count` largest bound those of the whole from below.
  stride <- max(floor(sqrt(length(x) / count)), 1)
  part <- x[seq.int(1, length(x), stride)]
  cut <- max(length(part) - count + 1, 1)
  top <- which(x >= sort.int(part, partial = cut)[[cut]])
  unname(utils::head(top[order(-x[top])], count))
}

# Of `n` cases, the `index` of those with the largest losses and their `shares`
# of the whole, largest first: the tail and the next one, or at least ten.
loss_tail <- function(losses, weights) {
  sizes <- abs(case_means(losses)) * (weights %||% 1)
  n <- length(sizes)
  index <- which_largest(sizes, max(tail_length(n) + 1, 10))
  total <- sum(sizes)
  shares <- if (total > 0) sizes[index] / total else 0 * index
  list(n = n, index = index, shares = shares)
}

# The places in the tail of the worst 1% of cases, if they supply over half of
# the loss.
long_tail <- function(tail) {
  worst <- seq_len(min(ceiling(tail$n / 100), tail_length(tail$n)))
  if (
    tail$n >= LEAST_TAIL_CASES &&
      sum(tail$shares[worst]) > max(0.5, share_by_chance(tail$n))
  ) {
    worst
  }
}

# Hill's `index` and the `share` of the tail of n losses, from the largest
# `shares`. The index is a mean of steps, which are capped so that one gap, as
# between the losses of two outcomes, does not pass for a tail.
tail_shape <- function(shares, n) {
  places <- seq_len(tail_length(n))
  steps <- places * log(shares[places] / shares[places + 1])
  c(
    index = sum(pmin(steps, 4), na.rm = TRUE) / length(places),
    share = sum(shares[places])
  )
}

normal_tail_shape <- function(n) {
  places <- seq_len(tail_length(n) + 1)
  tail_shape(stats::qnorm((places - 0.5) / (2 * n))^2 / n, n)
}

# list(skewness, claims) for a run's errors. The first is how far their skewness
# passes a slight one, and chance. Errors that take about two values, as those
# of a yes/no outcome do, have no far end: their kurtosis is near its least,
# which is 1 more than the squared skewness.
error_shape <- function(observed, predicted, weights) {
  errors <- observed - predicted[, 1]
  if (!is.null(weights)) {
    errors <- errors * sqrt(weights / mean(weights))
  }
  shape <- native_loss_spread(errors, NULL)
  noise <- sqrt(6 / length(errors))
  ends <- extremes(list(observed))
  # An outcome that can't be negative is as skewed as a gamma of its variation,
  # so far as a small sample allows. Small whole numbers are counts or grades.
  amounts <- ends[[1]] >= 0 &&
    (ends[[2]] > 10 || any(observed != round(observed)))
  variation <- if (amounts) sqrt(shape$between) / mean(observed) else 0
  own <- if (shape$kurtosis - shape$skewness^2 < 2) 0 else abs(shape$skewness)
  implied <- min(2 * variation, shape$skewness + max(4 * noise - 0.7, 0))
  skewness <- max(own, implied) - max(1.5 * noise, 0.4)
  list(skewness = skewness, claims = variation > 0.75 && skewness > 0)
}

# A sample from a long tail usually lacks its far end, and then understates both
# the mean loss and its standard error. So the shape of the rest decides how
# much of the mean to add to the upper bound, and whether a bound can be
# `trusted` at all. `errors` is an error_shape() if the loss is tail-prone.
judge_tail <- function(tail, errors) {
  n <- tail$n
  if (n < LEAST_TAIL_CASES) {
    return(list(raise = 0, trusted = TRUE))
  }
  shape <- tail_shape(tail$shares, n)
  normal <- normal_tail_shape(n)
  # From an index of 0.5, a loss has no finite variance.
  signs <- c(
    5 * (shape[["index"]] - max(normal[["index"]] + 0.1, 0.5)),
    3 * errors$skewness
  )
  excess <- shape - normal
  prone <- !is.null(errors)
  heavy <- prone && shape[["share"]] > 0.55
  extreme <- heavy && excess[["index"]] > 0.3
  weight <- if (extreme) sum(excess) else 0
  list(
    raise = min(max(signs, 0), 14 / sqrt(n)) + 40 * max(weight - 0.7, 0),
    trusted = weight <= 1.1 &&
      !(heavy && errors$claims) &&
      !(prone && length(long_tail(tail)) > 0)
  )
}
