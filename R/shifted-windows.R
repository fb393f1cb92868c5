# Whether a column was computed from several outcomes; see shifted-search.R.

WIDEST_WINDOW <- 56
FARTHEST_LEAD <- 13

# Fewer events than this may coincide by chance.
LEAST_EVENTS <- 5

# With fewer values, a column is counts or categories, and was not rounded.
MANY_VALUES <- 12

has_many_values <- function(x) length(unique(x[!is.na(x)])) > MANY_VALUES

# How often `x` fails to be a function of `y`: a monotone one, if that has
# `many` values.
count_breaks <- function(x, y, many, classes) {
  if (!many) {
    x <- match(x, x)
    y <- match(y, y)
    pair <- match(x + y * length(x), x + y * length(x))
    sorted <- order(-tabulate(pair, length(x)))
    return(sum(x != x[sorted][match(y, y[sorted])]))
  }
  if (classes) {
    return(sum(diff(x[order(y)]) != 0) + 1 - length(unique(x)))
  }
  min(sum(diff(x[order(y, x)]) < 0), sum(diff(x[order(y, -x)]) > 0))
}

# Differences, growth rates and moving averages: on some scale, `x` is a linear
# function of a window of outcomes. Its own last value joins those, so that a
# total or an exponential average needs only the newest.
combined_shift <- function(x, lags, view, reach) {
  scales <- scales_of(x)
  shifts <- view$shifts
  past <- which(shifts >= 0 & shifts <= WIDEST_WINDOW)
  around <- order(abs(shifts - 0.25))[seq_len(2 * FARTHEST_LEAD)]
  for (i in view$linear) {
    known <- is.finite(lags[[i]]) & !is.na(x[, 1] + x[, 2])
    for (window in compact(lapply(list(past, around), usable_window, known))) {
      shift <- exact_shift(
        lapply(scales, take_rows, window$rows),
        lags[[i]][window$rows, window$columns, drop = FALSE],
        view$rounding[[i]],
        shifts[window$columns],
        reach
      )
      if (!is.null(shift)) {
        return(shift)
      }
    }
  }
}

# As many of the `columns` as leave enough complete rows, the oldest first.
usable_window <- function(columns, known) {
  rows <- seq_len(nrow(known))
  size <- 0
  for (j in columns) {
    left <- rows[known[rows, j]]
    if (length(left) < 1.5 * size + 9) {
      break
    }
    rows <- left
    size <- size + 1
  }
  if (size > 1) {
    list(rows = rows, columns = sort(columns[seq_len(size)], decreasing = TRUE))
  }
}

# The column as it is, and as the logarithm of a ratio, a rate or a percentage.
# Each scale has the `values`, and the standard deviations of the `error` that
# rounding may have left in them, and of the `least` that is allowed for.
scales_of <- function(x) {
  errors <- list(error = rounding_error(x[, 1]), least = SINGLE * abs(x[, 1]))
  logs <- lapply(c(0, 1, 100), function(base) {
    if (all(x + base > 0, na.rm = TRUE)) {
      c(list(values = log(x + base)), lapply(errors, `/`, x[, 1] + base))
    }
  })
  c(list(c(list(values = x), errors)), compact(logs))
}

# The relative error of a number that was saved in single precision.
SINGLE <- 1e-7

# The standard deviation of each value's rounding, to the decimals or the
# significant digits that all have.
rounding_error <- function(x) {
  unit <- 0
  if (has_many_values(x)) {
    some <- utils::head(unique(x[!is.na(x)]), 40)
    least <- function(round, digits) {
      all <- rep(some, each = length(digits))
      off <- abs(round(all, digits) - all) > SINGLE * abs(all)
      c(digits[rowSums(matrix(off, length(digits))) == 0], Inf)[[1]]
    }
    unit <- pmax.int(
      10^-least(round, -6:8),
      10^(floor(log10(abs(x))) + 1 - least(signif, 2:6))
    )
  }
  pmax.int(unit / sqrt(12), SINGLE * abs(x))
}

# `y` has a column for each of the `shifts`, the oldest first, so that one
# decomposition gives the residual of every window that ends earlier. Its values
# may be off by their own `rounding`.
exact_shift <- function(scales, y, rounding, shifts, reach) {
  decomposition <- qr(cbind(1, y), tol = 1e-10)
  rank <- decomposition$rank
  kept <- c(Inf, shifts)[decomposition$pivot[seq_len(rank)]]
  df <- nrow(y) - rank - 1
  added <- sum(kept < reach)
  for (scale in scales[added > 0]) {
    effects <- qr.qty(decomposition, scale$values[, 1:2])
    after <- function(products) rev(cumsum(rev(products)))[1 + seq_len(rank)]
    carried <- after(effects[, 1] * effects[, 2]) / after(effects[, 2]^2)
    carried[!is.finite(carried)] <- 0
    rest <- function(k) effects[, 1] - carried[[k]] * effects[, 2]
    residual <- function(k) sum(rest(k)[-seq_len(k)]^2)
    noise <- residual(rank) / df
    least <- mean(scale$least^2)
    if (noise <= least) {
      scale$error <- scale$least
    }
    own <- mean(scale$error^2)
    noise <- max(noise, own / 10)
    gain <- (residual(rank - added) - residual(rank)) / noise / (df + added)
    chance <- stats::pf(
      gain * (df + added) / added,
      added,
      df,
      lower.tail = FALSE
    )
    if (!isTRUE(chance < 1e-7 && gain > 5)) {
      next
    }
    expected <- own * (1 + min(carried[[rank]]^2, 1))
    if (gain > 30 && own > 2 * least) {
      slopes <- backsolve(decomposition$qr, rest(rank), rank)[-1]
      expected <- expected + rounding^2 * min(sum(slopes^2), 3 * max(slopes^2))
    }
    if (noise > 2 * expected) {
      next
    }
    # The newest outcome that lowers the residual by more than chance would.
    needed <- which(-diff(vapply(seq_len(rank), residual, 0)) > 30 * noise) + 1
    shift <- min(kept[needed], Inf)
    now <- y[, shifts == 0]
    # A mere function of the row's own outcome is a good predictor's limit.
    mere <- shift == 0 &&
      has_many_values(now) &&
      count_breaks(scale$values[, 1], now, TRUE, FALSE) == 0
    if (shift < reach && !mere && !follows_itself(scale, now, noise)) {
      return(shift)
    }
  }
}

# Whether the column's own past gives it, as it does a trend or a wave, or the
# outcome of its own time alone.
follows_itself <- function(scale, y, noise) {
  x <- scale$values
  gives <- function(predictors) {
    rows <- stats::complete.cases(predictors, x[, 1])
    if (sum(rows) < 6) {
      return(FALSE)
    }
    fit <- stats::.lm.fit(cbind(1, predictors)[rows, ], x[rows, 1], 1e-10)
    mean(fit$residuals^2) < max(4 * noise, 8 * mean(scale$error[rows]^2))
  }
  gives(x[, 2:3]) || gives(y)
}

WINDOW_SIZES <- c(2:8, 10, 12, 13, 14, 20, 21, 24, 28, 30, 52)

# The statistics that are not linear (src/timeline.h), of windows of the rising
# `sizes` from each column in `from` on: a row for each row of `lags`, and a
# column for each start, statistic and size.
window_statistics <- function(lags, from, sizes) {
  .Call(C_window_statistics, lags, as.integer(from), as.integer(sizes))
}

# Every such statistic on a few `rows`: list(rows, values, extents, from).
probe_windows <- function(lags, shifts, reach) {
  from <- which(shifts >= -6 & shifts < min(reach, 13))
  moves <- rowSums(lags[, from] != lags[, from + 1], na.rm = TRUE)
  known <- rowSums(!is.na(lags[, shifts %in% 0:WIDEST_WINDOW]))
  rows <- utils::head(order(-known, -moves), 8)
  extents <- c(length(from), 4, length(WINDOW_SIZES))
  list(
    rows = rows,
    values = window_statistics(lags[rows, , drop = FALSE], from, WINDOW_SIZES),
    extents = extents,
    from = from
  )
}

# A moving minimum, maximum, median or standard deviation, which the window
# without its newest outcome does not give.
window_shift <- function(x, lags, shifts, probe) {
  scale <- list(values = x, error = rounding_error(x[, 1]))
  slack <- 1.001 * sqrt(3) * scale$error
  off <- abs(probe$values - x[probe$rows, 1]) > slack[probe$rows]
  open <- which(colSums(off, na.rm = TRUE) == 0 & colSums(!is.na(off)) > 3)
  open <- arrayInd(open, probe$extents)
  for (i in utils::head(order(-open[, 1]), 40)) {
    from <- probe$from[[open[i, 1]]]
    size <- WINDOW_SIZES[[open[i, 3]]]
    misses <- function(from, size) {
      values <- window_statistics(lags, from, size)[, open[i, 2]]
      stats::na.omit(abs(values - x[, 1]) > slack)
    }
    own <- misses(from, size)
    if (length(own) >= 12 && !any(own)) {
      older <- if (size > 2) {
        misses(from + 1, size - 1)
      } else {
        stats::na.omit(abs(lags[, from + 1] - x[, 1]) > slack)
      }
      clear <- sum(older) >= LEAST_EVENTS &&
        !follows_itself(scale, lags[, shifts == 0], 0)
      return(if (clear) shifts[[from]])
    }
  }
}
