# Joins new rows to the history that a fit keeps for its lags (timeline.R).

# The timeline of the new rows, followed by those of the history that they do
# not replace. It has their `sources`, and for each new row its `cutoff`: the
# first tick after its unit's training. `time` and any `panel` are roles.
#
# With `skipped`, as from find_skipped(), the new rows end in those.
continue_timeline <- function(fit, lags, newdata, time, panel, skipped = NULL) {
  sources <- read_sources(lags, fit$blueprint$env, newdata, "newdata")
  outcome <- unique(source_labels(outcome_lags(fit$blueprint, lags)))
  past <- fit[["history"]] %||% given_history(time, panel, sources)
  time <- on_history_clock(time, past, newdata)
  clock <- extend_clock(past$clock, time)
  ticks <- count_ticks(clock, time)
  check_on_clock(time, ticks)
  past <- needed_history(past, clock, lags, outcome, ticks, panel$values)
  index <- c(seq_along(time), skipped$like)
  new <- seq_along(index)
  ticks <- c(ticks, skipped$tick, past$tick)
  unit <- if (!is.null(past[["unit"]])) {
    number_labels(stack_labels(panel$values[index], past$unit), "panel")
  }
  timeline <- new_timeline(ticks, unit)
  old <- length(new) + seq_along(past$tick)
  replaced <- match(timeline$key[new], timeline$key[old], incomparables = NA)
  kept <- seq_along(ticks)
  if (!all(is.na(replaced))) {
    kept <- c(new, setdiff(old, length(new) + replaced))
    timeline <- new_timeline(ticks[kept], unit[kept])
  }
  timeline$clock <- clock
  timeline$cutoff <- end_of_history(past, unit[new], unit[old], length(new)) + 1
  sources <- take_rows(sources, replace(new, new > length(time), NA))
  for (label in unique(source_labels(lags))) {
    joined <- join_source(
      sources[[label]],
      past$sources[[label]],
      replaced,
      label
    )
    timeline$sources[[label]] <- take(joined, kept)
  }
  timeline
}

# The rows of the history that new ones at these `ticks`, of these `units`, may
# rest on. Each has its `tick`, which is also `known` if its `outcome` is.
# The last few times will do, except for a unit whose outcomes ended sooner.
needed_history <- function(past, clock, lags, outcome, ticks, units) {
  tick <- count_ticks(clock, past$time)
  part <- function(rows) {
    own <- list(tick = tick[rows], unit = past[["unit"]][rows])
    own$sources <- take_rows(past$sources, rows)
    own$known <- own$tick
    for (values in own$sources[intersect(outcome, names(own$sources))]) {
      own$known[by_row(is.na(values))] <- NA
    }
    own
  }
  before <- min(range_of(ticks)[[1]] - 1, range_of(tick)[[2]])
  rows <- which_between(tick, before + 1 - max(vapply(lags, `[[`, 0, "k")))
  recent <- part(rows)
  current <- which_between(recent$known, before)
  if (length(current) == 0) {
    return(part(seq_along(tick)))
  }
  if (is.null(recent[["unit"]])) {
    return(recent)
  }
  are_among <- function(these, those) {
    both <- number_labels(stack_labels(those, these), "panel")
    counts <- tabulate(both[seq_along(those)], length(both))
    counts[both[length(those) + seq_along(these)]] > 0
  }
  behind <- which(!are_among(units, recent$unit[current]))
  if (length(behind) == 0) {
    return(recent)
  }
  part(which(replace(are_among(past$unit, units[behind]), rows, TRUE)))
}

# The places that the new rows skip after the end of training: their `tick`, and
# a new row of the same unit that they are `like`. NULL if there is none.
find_skipped <- function(timeline) {
  rows <- seq_along(timeline$cutoff)
  tick <- timeline$tick[rows]
  last <- order(tick, decreasing = TRUE, na.last = NA)
  last <- last[first_rows(timeline$key[last] - tick[last])]
  span <- tick[last] - timeline$cutoff[last]
  span[!is.finite(span) | span < 0] <- 0
  check_limit(sum(span), "forecast_steps", "forecasts", "Forecast fewer steps.")
  like <- rep(last, span)
  back <- sequence(span)
  holder <- rows_at(timeline, timeline$key[like] - back)
  skipped <- is.na(holder) | holder > length(rows)
  if (any(skipped)) {
    list(like = like[skipped], tick = (tick[like] - back)[skipped])
  }
}

# A known model has no training, so it starts from the outcomes it is given.
given_history <- function(time, panel, sources) {
  rows <- which(!is.na(time$values))
  clock <- learn_clock(time$values[rows])
  list(
    clock = clock,
    time = time$values[rows],
    unit = panel$values[rows],
    sources = take_rows(sources, rows)
  )
}

# The new times as numbers on the scale of the history's own.
on_history_clock <- function(time, past, newdata) {
  if (reads_integer64(time, newdata)) {
    refuse("column", "Forecasts can't continue from times of 64-bit integers.")
  }
  conformed <- conform_column(time$values, past$time[0], time$label)
  if (!is.factor(conformed)) {
    return(as.double(unclass(conformed)))
  }
  known <- past$clock$levels
  own <- levels(time$values)
  match(as.character(time$values), union(known, own)) + 0
}

# Where times count one each, a new time follows the last only if no wider a gap
# lies between them than training had.
extend_clock <- function(clock, time) {
  old <- clock[["times"]]
  if (is.null(old)) {
    return(clock)
  }
  clock$times <- sorted_times(c(old, time))
  later <- clock$times[clock$times >= max(old)]
  if (any(diff(later) > 1.5 * max(diff(old), 0)) && length(old) > 1) {
    refuse(
      "rows",
      "The new times leave a wider gap than any between the training times.",
      i = "Lags of irregular dates count rows. Give a row for every time from
           the end of training on."
    )
  }
  clock
}

check_on_clock <- function(time, ticks) {
  first <- first_rows(time)
  off <- first[
    !is.na(time[first]) & (is.na(ticks[first]) | duplicated(ticks[first]))
  ]
  if (length(off) > 0) {
    rows <- which(time %in% time[off])
    refuse(
      "value",
      "The time of {name_rows(rows)} lies between the steps of the training
       times, so it has no lags."
    )
  }
}

# Labels that may be of different types, as one vector.
stack_labels <- function(new, old) {
  if (is.numeric(new) && is.numeric(old)) {
    return(c(new, old))
  }
  spell <- function(x) if (is.numeric(x)) format_labels(x) else as.character(x)
  c(spell(new), spell(old))
}

format_labels <- function(x) replace(sprintf("%.15g", x), is.na(x), NA)

# For each of n new rows, the last tick at which its unit's outcome was known;
# for a unit that is new too, at which any was. The units are numbered.
end_of_history <- function(past, new_unit, old_unit, n) {
  last <- range_of(past$known)[[2]]
  if (is.null(new_unit)) {
    return(rep(last, n))
  }
  ends <- rep(last, max(range_of(c(new_unit, old_unit))[[2]], 0))
  sorted <- order(past$known, old_unit, na.last = NA)
  ends[old_unit[sorted]] <- past$known[sorted]
  replace(ends[new_unit], is.na(new_unit), last)
}

# A source's values in the new rows and then in the old. A new row that lacks
# one takes that of the old row which it `replaced`.
join_source <- function(new, old, replaced, label) {
  old <- old %||% new[0] %||% double()
  joined <- take(old, c(replaced, seq_len(NROW(old))))
  if (is.null(new)) {
    return(joined)
  }
  new <- conform_column(new, take(old, 0), label)
  given <- which(!by_row(is.na(new)))
  if (is.factor(joined)) {
    levels(joined) <- union(levels(joined), levels(new))
  }
  if (is.matrix(joined)) {
    joined[given, ] <- new[given, ]
  } else {
    joined[given] <- new[given]
  }
  joined
}
