# Random draws of units, which are numbered from 1. Given `strata`, a number for
# each, every part gets its share of the low and of the high ones.

# The strata of a yes/no outcome: each case's events, less those of an average
# case of its weight. Summed, they serve groups of any size.
event_excess <- function(observed, weights) {
  (observed - weighted_mean(observed, weights)) * (weights %||% 1)
}

# The same for a column of any kind. Gaps are a stratum of their own.
as_strata <- function(values) {
  if (!is.null(values)) {
    numbers <- if (is.numeric(values)) values else number_groups(values)
    numbers[!is.finite(numbers)] <- min(numbers[is.finite(numbers)], 0) - 1
    event_excess(as.double(numbers), NULL)
  }
}

by_unit <- function(strata, units) {
  if (is.null(strata) || is.null(units)) strata else c(rowsum(strata, units))
}

# From the highest down, with ties in random order.
order_strata <- function(strata) {
  shuffle <- deal_folds(length(strata), length(strata))
  shuffle[order(strata[shuffle], decreasing = TRUE, method = "radix")]
}

# A fold for each unit. Every k neighbours in order go to k different folds.
deal_strata <- function(n, k, strata) {
  if (is.null(strata)) {
    return(deal_folds(n, k))
  }
  high <- strata == max(strata)
  n_high <- sum(high)
  labels <- integer(n)
  if (n_high + sum(strata == min(strata)) == n) {
    labels[high] <- deal_folds(n_high, k)
    labels[!high] <- (deal_folds(n - n_high, k) + n_high - 1L) %% k + 1L
  } else {
    dealt <- order((seq_len(n) - 1L) %/% k, deal_folds(n, n))
    labels[order_strata(strata)] <- (dealt - 1L) %% k + 1L
  }
  as.integer(labels)
}

# The units in an order of which every stretch has its share of each stratum.
# Multiples of the golden ratio are spread evenly, however many are taken.
interleave_strata <- function(strata) {
  places <- (seq_along(strata) * (sqrt(5) - 1) / 2 + stats::runif(1)) %% 1
  order_strata(strata)[order(order(places))]
}

# Flags the cases of a random share of the units. `strata` are the cases'.
draw_units <- function(units, prop, strata = NULL) {
  n <- max(units, 0)
  size <- share_of(n, prop)
  if (is.null(strata) || n == 0) {
    return(among(units, sample.int(n, size)))
  }
  steps <- ceiling((seq_len(size) - stats::runif(1)) * n / size)
  among(units, order_strata(by_unit(strata, units))[steps])
}
