# Places rows by unit and time, and fills the columns of lags (formula-lags.R).
#
# A timeline has, for each row, its `tick` on a clock (clock.R) and a `key` that
# is one more at the unit's next tick. Both are NA for a row that has no place.
# Each unit has `span` keys. Unless most of those are unused, a `table` has the
# row that holds each (src/timeline.h).

new_timeline <- function(tick, unit = NULL) {
  tick <- as.double(tick)
  ends <- range_of(tick)
  span <- max(ends[[2]] - ends[[1]] + 1, 1)
  unit <- if (!is.null(unit)) number_labels(unit, "panel")
  units <- max(if (!is.null(unit)) range_of(unit)[[2]], 1)
  places <- if (span * units <= min(16 * length(tick), .Machine$integer.max)) {
    span <- as.integer(span)
    .Call(C_fill_timeline, tick, ends[[1]], span, unit, as.integer(units))
  } else {
    list(key = tick - ends[[1]] + 1 + span * ((unit %||% 1) - 1))
  }
  c(list(tick = tick, span = span), places)
}

# The row of the same unit `k` ticks before each of the `rows`, or NA.
rows_before <- function(timeline, k, rows = NULL) {
  key <- if (is.null(rows)) timeline$key else timeline$key[rows]
  span <- timeline$span
  if (!is.null(timeline[["table"]])) {
    k <- as.integer(min(k, span))
    return(.Call(C_rows_before, timeline$table, span, key, k))
  }
  rows_at(timeline, replace(key, (key - 1) %% span < k, NA) - k)
}

# A row that has each of these keys, or NA.
rows_at <- function(timeline, key) {
  timeline[["table"]][key] %||% match(key, timeline$key, incomparables = NA)
}

# The rows whose place another has too.
rows_sharing_places <- function(timeline) {
  key <- timeline$key
  table <- timeline[["table"]]
  placed <- function(x) length(if (has_gaps(x)) which_between(x, 1) else x)
  if (is.null(table) || placed(table) < placed(key)) {
    holder <- rows_before(timeline, 0)
    shared <- holder[which(holder != seq_along(holder))]
    if (length(shared) > 0) which(holder %in% shared)
  }
}

# The timeline of the data, if the `forms` have lags or the `roles` a panel.
# It gains the `clock`, the rows' `time` and `unit`, and the lags' `sources`.
place_rows <- function(forms, data, roles) {
  lags <- all_lags(forms)
  if (length(lags) == 0 && is.null(roles[["panel"]])) {
    return(NULL)
  }
  check_timed(lags, roles)
  time <- roles$time$values
  absent <- c(
    which(roles[["weights"]]$values == 0),
    if (has_gaps(roles[["panel"]]$values)) which(is.na(roles$panel$values))
  )
  if (length(absent) > 0) {
    time[absent] <- NA
  }
  if (length(time) == 0 || has_gaps(time) && all(is.na(time))) {
    refuse("rows", "No row has a value of {ticked(roles$time$label)}.")
  }
  clock <- learn_clock(time)
  timeline <- new_timeline(count_ticks(clock, time), roles[["panel"]]$values)
  check_one_row_per_time(rows_sharing_places(timeline), timeline, roles)
  if (length(lags) > 0) {
    check_consecutive(timeline, roles$time$label)
  }
  timeline[c("clock", "time")] <- list(clock, time)
  timeline$unit <- roles[["panel"]]$values
  for (form in forms) {
    own <- read_sources(form[["lags"]], form$env, data)
    timeline$sources[names(own)] <- own
  }
  timeline
}

source_labels <- function(lags) {
  vapply(lags, function(lag) label_of(lag$source), "")
}

# By label, the values of those sources whose columns `data` has.
read_sources <- function(lags, env, data, arg = "data") {
  columns <- column_names(data)
  sources <- unique(lapply(lags, `[[`, "source"))
  names(sources) <- vapply(sources, label_of, "")
  compact(lapply(sources, function(source) {
    inputs <- intersect(all.vars(source), columns)
    if (length(inputs) == 0) {
      return(NULL)
    }
    frame <- read_columns(data, inputs, arg, typed = inputs)
    value <- frame[[1]]
    if (is.call(source)) {
      value <- evaluate_call(source, tidy_inputs(frame, list(source), env), env)
    }
    if (!failed(value) && NROW(value) == nrow(data)) value
  }))
}

check_timed <- function(lags, roles) {
  if (!is.null(roles[["time"]])) {
    return()
  }
  if (length(lags) == 0) {
    refuse(
      "argument",
      "`panel` needs `time` beside it.",
      i = "For rows that belong together but have no order, use `cluster` or
           `group`."
    )
  }
  refuse(
    "argument",
    "{ticked(names(lags)[[1]])} needs to know the time of each row.",
    i = "Give `time`, and for a panel also `panel`. To compare predictions, give
         them to `split_rolling()` or `reserve_test()`."
  )
}

check_one_row_per_time <- function(rows, timeline, roles) {
  if (length(rows) == 0) {
    return()
  }
  same <- rows[timeline$key[rows] == timeline$key[[rows[[1]]]]]
  others <- length(unique(timeline$key[rows])) - 1
  place <- vapply(
    compact(roles[intersect(c("panel", "time"), names(roles))]),
    function(role) {
      paste(role$label, format(role$values[same[[1]]], scientific = FALSE))
    },
    ""
  )
  refuse(
    "rows",
    "There is more than one row for {join(place)}: {name_rows(same)}.",
    i = if (others > 0) {
      "{count_of(others, 'other time')} {agree(others, 'is',
      'are')} repeated too."
    },
    i = if (is.null(roles[["panel"]])) {
      "If the rows are of several firms, places or people, name the column that
       tells them apart in `panel`."
    } else {
      "A unit may have each time only once. Remove or combine the extra rows."
    }
  )
}

# Units that are seen on dates of their own would get lags that mean nothing.
check_consecutive <- function(timeline, label) {
  some <- spaced(length(timeline$key), 100)
  apart <- function(rows) all(is.na(rows_before(timeline, 1, rows)))
  if (apart(some) && apart(NULL)) {
    refuse(
      "rows",
      "No unit has rows at two consecutive values of {ticked(label)}, so its
       lags can't be counted.",
      i = "If the units have dates of their own, give a `time` that they share,
           such as the year or the number of the visit."
    )
  }
}

# A column for each of the `lags`, at these `rows` of the timeline.
lag_columns <- function(timeline, lags, rows = NULL) {
  ks <- vapply(lags, `[[`, 0, "k")
  before <- lapply(unique(ks), rows_before, timeline = timeline, rows = rows)
  stats::setNames(
    Map(
      take,
      timeline$sources[source_labels(lags)],
      before[match(ks, unique(ks))]
    ),
    names(lags)
  )
}

# The data frame with these `columns` too, and all that its reader noted of it.
with_columns <- function(data, columns) {
  if (length(columns) == 0) {
    return(data)
  }
  kept <- attributes(data)
  kept$row.names <- .row_names_info(data, 0L)
  data <- replace(unclass(data), names(columns), columns)
  `attributes<-`(data, replace(kept, "names", list(names(data))))
}

# What a fit keeps to continue its `lags`: the `clock`, and for the rows that
# have a place, their `time`, `unit` and `sources`. `rows` are their numbers.
keep_history <- function(cases, lags) {
  timeline <- cases$timeline
  key <- timeline$key
  rows <- if (has_gaps(key)) which_between(key, 1) else seq_along(key)
  sources <- timeline$sources[unique(source_labels(lags))]
  placed <- function(x) {
    if (length(rows) == length(key)) x else take(x, rows)
  }
  list(
    clock = timeline$clock,
    rows = rows,
    time = placed(timeline$time),
    unit = placed(timeline[["unit"]]),
    sources = lapply(sources, placed)
  )
}
