# Whether a column was computed from the outcomes of other times.
#
# A good predictor may follow the outcome closely, but only such a column does
# so exactly, or as exactly as its digits allow. So each test wants an exact
# relation, and evidence that a trend, a season or persistence would not give
# it anyway. A *shift* is positive for an earlier outcome.
#
# A `view` (shifted-series.R) has the `columns` and the `shifts` to try. For
# each sampled row, it has the outcomes' `lags` at each shift, and the `rows` at
# shifts of 0, 1 and 2.

# By column, the least shift of the outcomes that it holds, if under `reach`.
# The attribute `close` names the others that move much as an outcome does.
search_view <- function(view, reach, most) {
  lags <- view$lags
  shifts <- view$shifts
  raw <- lags[[view$raw]]
  found <- integer()
  if (is_regular(raw[, shifts %in% 0:1])) {
    return(found)
  }
  rows <- view$rows
  columns <- lapply(view$columns, function(column) {
    x <- array(as.double(unclass(column[c(rows)])), dim(rows))
    replace(x, !is.finite(x), NA)
  })
  # Far shifts are tried for the raw outcome alone.
  near <- which(shifts >= -FARTHEST_LEAD & shifts < min(reach, WIDEST_WINDOW))
  early <- replace(
    rep(list(near), length(lags)),
    view$raw,
    list(which(shifts < reach))
  )
  agreements <- Map(sign_agreements, lags, early, list(near), list(columns))
  closest <- do.call(pmax.int, lapply(agreements, `[[`, "closest"))
  numbers <- !vapply(view$columns, is.factor, NA) & length(view$linear) > 0
  linear <- numbers &
    closest > LEAST_AGREEMENT &
    vapply(columns, function(x) length(unique(c(x, NA))) > 3, NA) &
    !is_deterministic(raw, shifts)
  delayedAssign("probe", probe_windows(raw, shifts, reach))
  for (j in seq_along(columns)) {
    x <- columns[[j]]
    if (
      length(found) >= most || is_regular(x) || is_shared(x[, 1], view$time)
    ) {
      next
    }
    classes <- is.factor(view$columns[[j]])
    shift <- copied_shift(x[, 1], raw, shifts, reach)
    for (i in seq_along(lags)) {
      at <- early[[i]]
      at <- at[
        agreements[[i]]$first[j, ] == 1 | classes & at %in% near
      ]
      shift <- shift %||% single_shift(x[, 1], lags[[i]], shifts, at, classes)
    }
    if (linear[[j]]) {
      shift <- shift %||% combined_shift(x, lags, view, reach)
    }
    if (numbers[[j]]) {
      shift <- shift %||% window_shift(x, raw, shifts, probe)
    }
    found <- c(
      found,
      if (!is.null(shift)) stats::setNames(shift, names(columns)[[j]])
    )
  }
  structure(found, close = names(columns)[closest > LEAST_AGREEMENT])
}

# Whether a few earlier outcomes give the next one. Any smooth column is then
# nearly a sum of them, and holds no news.
is_deterministic <- function(lags, shifts) {
  y <- stats::na.omit(lags[, shifts %in% 0:4])
  if (nrow(y) < 10) {
    return(FALSE)
  }
  fit <- stats::.lm.fit(cbind(1, y[, -1]), y[, 1], 1e-12)
  mean(fit$residuals^2) < 1e-10 * stats::var(y[, 1])
}

count_unusual <- function(x) {
  x <- x[!is.na(x)]
  length(x) - max(tabulate(match(x, x)), 0)
}

# Whether values nearly always differ from their last ones by the same amount,
# as those of a clock or a step do.
is_regular <- function(lags) {
  changes <- signif(lags[, 1] - lags[, 2], 8)
  !all(is.na(changes)) && count_unusual(changes) < LEAST_EVENTS
}

# Whether the units of each time have one value, and so repeat one coincidence.
is_shared <- function(x, time) {
  anyDuplicated(time) > 0 && all(x == x[match(time, time)], na.rm = TRUE)
}

# The screen. A moving average's changes agree in sign with those of its newest
# outcome by 0.4, and unrelated ones by 0 +- 0.08 in a full sample.
LEAST_AGREEMENT <- 0.25

# How far the changes of the `columns` agree in sign with those of the `lags`,
# from 0 to 1: the `first` differences, by column and position in `at`; and by
# column, the `closest` of the first and second differences that are `near`.
sign_agreements <- function(lags, at, near, columns) {
  own <- function(k) vapply(columns, function(x) x[, k + 1], lags[, 1])
  agreement <- function(change, at) {
    signs <- function(x) replace(sign(x), is.na(x), 0)
    a <- signs(change(own))
    b <- signs(change(function(k) lags[, at + k, drop = FALSE]))
    abs(crossprod(a, b)) / pmax(crossprod(abs(a), abs(b)), 1)
  }
  first <- agreement(function(x) x(0) - x(1), at)
  second <- agreement(function(x) (x(0) - x(1)) - (x(1) - x(2)), near)
  closest <- pmax(first[, at %in% near, drop = FALSE], second)
  list(first = first, closest = apply(closest, 1, max))
}

# The outcomes themselves need few rows to show, and may have a few mistakes.
copied_shift <- function(x, lags, shifts, reach) {
  some <- utils::head(which(!is.na(x)), 12)
  hits <- colSums(lags[some, , drop = FALSE] == x[some], na.rm = TRUE)
  if (max(hits) < min(length(some) / 2, LEAST_EVENTS)) {
    return(NULL)
  }
  same <- lags == x
  share <- colMeans(same, na.rm = TRUE)
  share[colSums(same, na.rm = TRUE) < LEAST_EVENTS] <- 0
  j <- which(share > 0.5)
  clear <- length(j) == 1 &&
    share[[j]] >= 0.95 &&
    length(unique(x[which(same[, j])])) >= LEAST_EVENTS
  if (clear && shifts[[j]] != 0 && shifts[[j]] < reach) shifts[[j]]
}

# One outcome, however it was transformed, rounded or cut into classes: `x`
# keeps its order at one of the shifts `tried`, and clearly breaks it at others.
single_shift <- function(x, lags, shifts, tried, classes) {
  tried <- tried[shifts[tried] != 0]
  if (length(tried) == 0) {
    return(NULL)
  }
  many <- has_many_values(lags[, shifts == 0])
  known <- !is.na(lags) & !is.na(x)
  n <- colSums(known)
  breaks <- function(j) {
    count_breaks(x[known[, j]], lags[known[, j], j], many, classes)
  }
  for (j in tried[n[tried] >= max(10, max(n) / 5)]) {
    if (breaks(j) == 0 && count_unusual(x[known[, j]]) >= LEAST_EVENTS) {
      others <- setdiff(order(abs(shifts - shifts[[j]])), j)
      others <- utils::head(others[n[others] >= n[[j]] / 3], 2 * WIDEST_WINDOW)
      rival <- Position(
        function(i) breaks(i) < LEAST_EVENTS * min(n[i] / n[j], 1),
        others
      )
      clear <- is.na(rival) &&
        length(others) > 0 &&
        (classes || is_smooth(x[known[, j]], lags[known[, j], j]))
      return(if (clear) shifts[[j]])
    }
  }
}

# Among few rows a close predictor may keep the outcomes' order by chance, but
# it is no smooth function of them, nor their ranks or a clipped copy.
is_smooth <- function(x, y) {
  if (length(x) >= 100 || !has_many_values(x) || !has_many_values(y)) {
    return(TRUE)
  }
  if (mean(x == y) > 0.5 || stats::cor(x, rank(y))^2 > 0.9995) {
    return(TRUE)
  }
  curves <- vapply(
    c(
      list(y),
      if (min(y) >= 0) list(sqrt(y)),
      if (min(y) > 0) list(log(y))
    ),
    function(y) {
      powers <- outer((y - mean(y)) / stats::sd(y), 0:5, `^`)
      sum(stats::.lm.fit(powers, x)$residuals^2) / (length(x) - 6)
    },
    0
  )
  min(curves) < max(2 * mean(rounding_error(x)^2), 1e-6 * stats::var(x))
}
