# Lines rows up with the earlier rows of their unit, for shifted-search.R.

SHIFT_SAMPLE <- 240
FARTHEST_SHIFT <- 400

# By name, the shifts under `reach` of up to `most` of the `columns`. The
# `outcomes` are the response in its forms. Each of `keys` may name the units.
find_shifts <- function(columns, outcomes, time, keys, reach, most = 4) {
  reach <- min(reach, FARTHEST_SHIFT)
  clocks <- clocks_of(time)
  repeated <- repeats_times(clocks[[1]])
  units <- if (repeated) find_units(keys, clocks[[1]]) else list(1L)
  found <- integer()
  close <- NULL
  search <- function(columns, outcomes, clock, unit = 1L, summed = TRUE) {
    columns <- columns[!names(columns) %in% names(found)]
    if (length(columns) > 0 && length(found) < most && count_known(clock) > 5) {
      view <- new_view(columns, outcomes, clock, unit, reach, summed)
      new <- search_view(view, reach, most - length(found))
      found <<- c(found, new)
      close <<- c(close, attr(new, "close"))
    }
  }
  for (clock in clocks) {
    for (unit in units) {
      search(columns, outcomes, clock, unit)
    }
  }
  if (!repeated || length(found) > 0) {
    return(found)
  }

  # A column may have been scaled within each unit.
  clock <- clocks[[1]]
  rows <- if (length(close) > 0) {
    which(units[[1]] == which.max(tabulate(units[[1]])))
  }
  if (length(rows) >= 15) {
    search(
      take_rows(columns[unique(close)], rows),
      take_rows(outcomes, rows),
      clock[rows]
    )
  }

  guessed <- isTRUE(attr(units, "guessed"))
  search_without_units(search, columns, outcomes, clock, guessed)
  if (length(found) == 0 && guessed) {
    found <- matched_shifts(columns, outcomes, clock, reach)
  }
  utils::head(found, most)
}

count_known <- function(x) if (anyNA(x)) sum(!is.na(x)) else length(x)

repeats_times <- function(time) {
  count_known(distinct(as.vector(unclass(time)))) < count_known(time)
}

# Means keep a linear relation, whichever rows belong together, and ranks within
# each time keep a monotone one. Unless the units were only `guessed`, that
# matters just for a column that all of them share.
search_without_units <- function(search, columns, outcomes, clock, guessed) {
  some <- spaced(length(clock), SHIFT_SAMPLE)
  numbers <- Filter(
    function(x) !is.factor(x) && (guessed || is_shared(x[some], clock[some])),
    columns
  )
  rows <- if (length(numbers) > 0) latest_rows(clock, SHIFT_SAMPLE)
  if (length(distinct(clock[rows])) > 9) {
    means <- function(frame) means_by_time(frame, rows, clock[rows])
    search(means(numbers), means(outcomes), sorted_times(clock[rows]))
  }
  if (guessed) {
    rows <- utils::head(order(-clock, na.last = NA), 2e4)
    ranked <- function(frame) {
      lapply(frame, function(x) x[rows][order(-clock[rows], x[rows])])
    }
    place <- sequence(rle(clock[rows])$lengths)
    search(ranked(numbers), ranked(outcomes), clock[rows], place, FALSE)
  }
}

latest_rows <- function(clock, count) {
  which_between(clock, range_of(clock)[[2]] - count + 1)
}

means_by_time <- function(frame, rows, time) {
  values <- vapply(frame, function(x) as.double(x[rows]), double(length(rows)))
  means <- rowsum(values, time) / c(rowsum(rep(1, length(time)), time))
  stats::setNames(matrix_columns(unname(means)), names(frame))
}

# A lag was made either from the rows as they stand, or before some times were
# removed. So times are counted both ways, where those differ.
clocks_of <- function(time) {
  rank <- rank_times(time)
  gaps <- diff(as.double(sorted_times(time)))
  steps <- pmax(round(gaps / stats::quantile(gaps, 0.25, names = FALSE)), 1)
  steps <- pmin(steps, FARTHEST_SHIFT + WIDEST_WINDOW)
  c(list(rank), if (any(steps > 1)) list(cumsum(c(1, steps))[rank]))
}

# Up to two ways to number the units: by a key, or a pair of keys, that recurs
# over the times and never within one; or else by the order of the rows.
find_units <- function(keys, time) {
  late <- latest_rows(time, 4)
  if (length(late) < 200) {
    late <- utils::head(order(-time, na.last = NA), 200)
  }
  recurs <- function(key) length(distinct(key)) <= 0.75 * length(key)
  keys <- Filter(function(key) is.atomic(key) && is.null(dim(key)), keys)
  keys <- Filter(function(key) recurs(key[late]), keys)
  names_units <- function(set, rows = late) {
    unit <- number_keys(take_rows(keys[set], rows))
    recurs(unit) && !anyDuplicated(unit + time[rows] * length(rows))
  }
  sets <- Filter(names_units, as.list(seq_along(keys)))
  for (size in 2:3) {
    if (length(sets) == 0 && length(keys) >= size) {
      sets <- utils::combn(min(length(keys), 24 / size), size, simplify = FALSE)
      sets <- Filter(names_units, sets)
    }
  }
  units <- lapply(utils::head(sets, 6), function(set) number_keys(keys[set]))
  if (length(units) > 0) {
    units <- each_once(units)
    return(utils::head(units[order(vapply(units, max, 0))], 2))
  }
  sorted <- order(time)
  place <- replace(sorted, sorted, sequence(rle(time[sorted])$lengths))
  run <- cumsum(c(TRUE, !(diff(time) > 0) %in% TRUE))
  structure(
    list(if (max(run) <= length(run) / 2) run else place),
    guessed = TRUE
  )
}

number_keys <- function(keys) {
  number_rows(lapply(keys, function(key) as.vector(unclass(key))))
}

# As unique() of a list, which would read every value to hash it.
each_once <- function(vectors) {
  is_first <- function(i) {
    Position(function(x) identical(x, vectors[[i]]), vectors) == i
  }
  unname(vectors[vapply(seq_along(vectors), is_first, NA)])
}

# See shifted-search.R. The `outcomes` end in the `raw` column, and gain other
# forms of it. Those at `linear` may have been `summed`, and have a
# `rounding` error; the others are only tried one shift at a time.
new_view <- function(columns, outcomes, clock, unit, reach, summed) {
  shifts <- seq(-WIDEST_WINDOW, reach + WIDEST_WINDOW)
  unit <- rep_len(unit, length(clock))
  rows <- order(unit, clock, na.last = NA, method = "radix")
  sample <- rows[sample_places(outcomes[[length(outcomes)]], rows, reach)]
  # Only the sampled units are needed, and their rows are put in order.
  sampled <- tabulate(unit[sample], max(unit)) > 0
  if (!all(sampled)) {
    rows <- which(sampled[unit])
    rows <- rows[order(unit[rows], clock[rows], na.last = NA, method = "radix")]
  }
  slot_of <- function(rows) {
    clock[rows] + unit[rows] * (range_of(clock)[[2]] + length(shifts))
  }
  at <- match(outer(slot_of(sample), shifts, `-`), slot_of(rows))
  dim(at) <- c(length(sample), length(shifts))
  outcomes <- take_rows(outcomes, rows)
  y <- outcomes[[length(outcomes)]]
  linear <- c(outcomes, logarithms_of(y))
  steps <- at[, shifts == 0]
  steps <- steps[order(y[steps], na.last = NA)]
  error <- rounding_error(y[steps])[-1]
  rounding <- vapply(
    linear,
    function(own) {
      errors <- error * diff(own[steps]) / diff(y[steps])
      sqrt(sum(errors[is.finite(errors)]^2) / max(sum(is.finite(errors)), 1))
    },
    0
  )
  lags <- c(
    lapply(linear, `[`, at),
    if (summed) derived_outcomes(y, unit[rows], at)
  )
  list(
    columns = columns,
    lags = lapply(lags, `dim<-`, dim(at)),
    linear = if (summed) which(!duplicated(linear)),
    rounding = rounding,
    raw = length(outcomes),
    time = clock[sample],
    shifts = shifts,
    rows = matrix(rows[at[, match(0:2, shifts)]], ncol = 3)
  )
}

# Positions in `rows`. An even stride could meet the same time in every unit.
# Where the outcome seldom changes, the rows around some changes are added.
sample_places <- function(y, rows, reach) {
  n <- length(rows)
  if (n <= SHIFT_SAMPLE) {
    return(seq_len(n))
  }
  places <- ceiling((seq_len(SHIFT_SAMPLE) * 0.618034) %% 1 * n)
  if (
    sum(y[rows[places]] != y[rows[places + 1]], na.rm = TRUE) > SHIFT_SAMPLE / 2
  ) {
    return(unique(places))
  }
  changes <- which(diff(y[rows]) != 0)
  if (length(changes) < n / 5) {
    changes <- changes[spaced(length(changes), 5 * LEAST_EVENTS)]
    places <- c(places, outer(changes, seq(-3, min(reach, 30) + 1), `+`))
  }
  unique(places[places >= 1 & places <= n])
}

logarithms_of <- function(y) {
  least <- min(y, Inf, na.rm = TRUE)
  if (least >= 0 && !all(y %in% c(0, 1, NA))) {
    c(list(log(replace(y, y == 0, NA))), if (least == 0) list(log1p(y)))
  }
}

# The mean so far, the change and the size, `at` some positions in outcomes that
# go by `unit` and time.
derived_outcomes <- function(y, unit, at) {
  rows <- which(!is.na(y))
  runs <- tabulate(unit[rows])
  runs <- runs[runs > 0]
  firsts <- cumsum(runs) - runs + 1
  totals <- cumsum(y[rows])
  totals <- totals - rep(c(0, totals)[firsts], runs)
  changes <- replace(c(NA, diff(y[rows])), firsts, NA)[seq_along(rows)]
  rounded <- function(values) {
    values <- replace(y, rows, values)
    if (length(y) < length(at)) {
      signif(values, 10)[at]
    } else {
      signif(values[at], 10)
    }
  }
  c(
    list(rounded(totals / sequence(runs)), rounded(changes)),
    if (any(y[rows] < 0)) list(abs(y)[at])
  )
}

# With no units to go by: an outcome that seldom repeats shows by its value
# which time it is from.
matched_shifts <- function(columns, outcomes, time, reach) {
  rows <- spaced(length(time), SHIFT_SAMPLE)
  columns <- take_rows(Filter(is.numeric, columns), rows)
  found <- integer()
  outcomes <- c(outcomes, logarithms_of(outcomes[[length(outcomes)]]))
  for (y in outcomes[length(columns) > 0]) {
    from <- match(
      signif(unlist(columns, use.names = FALSE), 9),
      signif(y, 9),
      incomparables = NA
    )
    shifts <- matrix(time[rows] - time[from], length(rows))
    for (j in which(colSums(!is.na(shifts)) >= 12)) {
      shift <- stats::median(shifts[, j], na.rm = TRUE)
      n <- sum(!is.na(columns[[j]]))
      hits <- which(shifts[, j] == shift)
      clear <- length(hits) > n / 2 && has_many_values(columns[[j]][hits])
      if (clear && shift != 0 && shift < reach) {
        found[names(columns)[[j]]] <- shift
      }
    }
  }
  found
}
