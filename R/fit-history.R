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
  units <- panel$values
  n <- length(time) + length(skipped$like)
  if (!is.null(skipped)) {
    units <- c(units, units[skipped$like])
    ticks <- c(ticks, skipped$tick)
    sources <- take_rows(sources, c(seq_along(time), skipped$like * NA))
  }
  past <- needed_history(fit, past, clock, lags, outcome, ticks, units)
  timeline <- new_timeline(c(ticks, past$tick), past[["unit"]])
  replaced <- if (range_of(ticks)[[1]] <= range_of(past$tick)[[2]]) {
    keys <- timeline$key
    match(keys[seq_len(n)], keys[-seq_len(n)], incomparables = NA)
  }
  kept <- identity
  if (!all(is.na(replaced))) {
    kept <- function(x) take(x, -(n + replaced[!is.na(replaced)]))
    timeline <- new_timeline(kept(timeline$tick), kept(past[["unit"]]))
  }
  timeline$clock <- clock
  timeline$cutoff <- past$ends + 1
  for (label in unique(source_labels(lags))) {
    timeline$sources[[label]] <- kept(join_source(
      sources[[label]],
      past$sources[[label]],
      replaced %||% rep(NA_integer_, n),
      label
    ))
  }
  timeline
}

# The `tick` and `sources` of the rows of the history that new ones at these
# `ticks`, of these `units`, may rest on; and what join_units() adds.
# The last few times will do, except for a unit whose outcomes ended sooner.
needed_history <- function(fit, past, clock, lags, outcome, ticks, units) {
  delayedAssign("tick", count_ticks(clock, past$time))
  back <- max(vapply(lags, `[[`, 0, "k"))
  part <- function(rows) history_part(past, tick, rows, outcome)
  since <- function(before) {
    c(part(which_between(tick, before + 1 - back)), before = before)
  }
  last_times <- function() since(range_of(tick)[[2]])
  recent <- if (identical(clock, fit[["history"]]$clock)) {
    name <- paste(c("history", back, outcome), collapse = "\n")
    remembered(fit, name, last_times())
  } else {
    last_times()
  }
  first <- range_of(ticks)[[1]]
  if (first <= recent$before) {
    recent <- since(first - 1)
  }
  if (recent$last < recent$before || !is.finite(recent$last)) {
    return(join_units(part(seq_along(tick)), units, length(ticks)))
  }
  joined <- join_units(recent, units, length(ticks), -Inf)
  behind <- which_between(joined$ends, -Inf, recent$before - 1)
  if (length(behind) == 0) {
    return(joined)
  }
  both <- number_labels(stack_labels(units[behind], past$unit), "panel")
  count <- range_of(both[seq_along(behind)])[[2]]
  own <- both[-seq_along(behind)] <= count
  join_units(part(which(replace(own, recent$rows, TRUE))), units, length(ticks))
}

# Some `rows` of a history, with the `last` tick at which any `outcome` is
# known. Each `unit` is numbered, and has such an end and one of the `labels`.
history_part <- function(past, tick, rows, outcome) {
  part <- list(
    rows = rows,
    tick = tick[rows],
    sources = take_rows(past$sources, rows)
  )
  known <- part$tick
  for (values in part$sources[intersect(outcome, names(part$sources))]) {
    known[by_row(is.na(values))] <- NA
  }
  part$last <- range_of(known)[[2]]
  if (!is.null(past[["unit"]])) {
    labels <- past$unit[rows]
    unit <- part$unit <- number_labels(labels, "panel")
    first <- first_rows(unit)
    part$labels <- labels[first[!is.na(unit[first])]]
    sorted <- order(known, unit, na.last = NA)
    part$ends <- rep(NA_real_, length(part$labels))
    part$ends[unit[sorted]] <- known[sorted]
  }
  part
}

# The `part` with the `unit` of n new rows before its own. The `ends` are then
# those of the new rows, and `otherwise` for a unit that has no known outcome.
join_units <- function(part, units, n, otherwise = part$last) {
  if (is.null(part[["unit"]])) {
    part$ends <- rep(part$last, n)
    return(part)
  }
  both <- number_labels(stack_labels(units, part$labels), "panel")
  new <- both[seq_len(n)]
  old <- both[n + seq_along(part$labels)]
  known <- which(!is.na(part$ends + old))
  ends <- rep(otherwise, max(range_of(both)[[2]], 0))
  part$ends <- replace(ends, old[known], part$ends[known])[new]
  if (has_gaps(new)) {
    part$ends[is.na(new)] <- part$last
  }
  part$unit <- c(new, old[part$unit])
  part
}

# The places that the new rows skip after the end of training: their `tick`, and
# a new row of the same unit that they are `like`. NULL if there is none.
find_skipped <- function(timeline) {
  rows <- seq_along(timeline$cutoff)
  tick <- timeline$tick[rows]
  before <- rows_before(timeline, 1, which(tick > timeline$cutoff))
  if (!has_gaps(before) && range_of(before)[[2]] <= length(rows)) {
    return(NULL)
  }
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

# A source's values in the new rows and then in the old. A new row that lacks
# one takes that of the old row which it `replaced`.
join_source <- function(new, old, replaced, label) {
  old <- old %||% new[0] %||% double()
  joined <- take(old, c(replaced, seq_len(NROW(old))))
  if (is.null(new)) {
    return(joined)
  }
  new <- conform_column(new, take(old, 0), label)
  given <- if (anyNA(new)) which(!by_row(is.na(new))) else seq_len(NROW(new))
  if (is.factor(joined)) {
    levels(joined) <- union(levels(joined), levels(new))
  }
  if (is.matrix(joined)) {
    joined[given, ] <- new[given, ]
  } else {
    joined[given] <- if (anyNA(new)) new[given] else new
  }
  joined
}
