# How lags count time; ?lagged has the rules. A clock has either
#   start, step   of times that count in a common step. They are first counted
#                 in `months` if they are such dates, or by `per_year` if they
#                 are numbers such as 202012 that spell a year and its part
#   times         the distinct times, which count one each
# and the `levels` of an ordered factor.

learn_clock <- function(time) {
  if (is.factor(time)) {
    return(list(start = 1, step = 1, levels = levels(time)))
  }
  times <- sorted_times(time)
  dated <- inherits(time, c("Date", "POSIXct"))
  clock <- if (dated || spells_dates(times)) {
    months <- list(type = time[0])
    stepping_clock(times, list(months = months), calendar_step) %||%
      if (dated) stepping_clock(times, list(), calendar_step)
  } else {
    parts <- compact(list(per_year = parts_per_year(times)))
    stepping_clock(times, parts, common_step)
  }
  clock %||% list(times = times)
}

# NULL unless `step_of` finds a step in the times as the `clock` counts them.
stepping_clock <- function(times, clock, step_of) {
  counts <- count_parts(clock, times)
  step <- step_of(counts)
  if (!is.null(step)) c(clock, start = counts[[1]], step = step)
}

# Dates have a step if this share of their gaps are that. The others are then
# holes, and not the weekends and holidays of a working calendar.
LEAST_REGULAR <- 0.9

calendar_step <- function(counts) {
  gaps <- diff(counts)
  step <- min(gaps, Inf)
  regular <- length(gaps) > 1 &&
    step > 0 &&
    all(gaps %% step == 0) &&
    mean(gaps == step) >= LEAST_REGULAR
  if (regular) step
}

are_years <- function(years) {
  all(years >= 1800 & years < 2200) && years[[1]] < years[[length(years)]]
}

spells_dates <- function(times) {
  all(times >= 18e6 & times < 22e6 & times == round(times)) &&
    !anyNA(as.Date(sprintf("%d", as.integer(times)), "%Y%m%d"))
}

# Quarters as 20204, 202004 and 2020.4, and months as 202012 and 2020.12.
SPELLINGS <- cbind(
  base = c(10, 100, 10, 100, 100),
  parts = c(4, 4, 4, 12, 12),
  scale = c(1, 1, 10, 1, 100)
)

# The row of those that the sorted `times` follow, or NULL.
parts_per_year <- function(times) {
  for (i in seq_len(nrow(SPELLINGS))[times[[1]] >= 1800]) {
    spelling <- SPELLINGS[i, ]
    digits <- round(times * spelling[["scale"]], 6)
    if (
      are_years(digits %/% spelling[["base"]]) &&
        all(digits %% spelling[["base"]] %in% seq_len(spelling[["parts"]]))
    ) {
      return(spelling)
    }
  }
}

# The `times` in the units in which the clock has its step.
count_parts <- function(clock, times) {
  if (!is.null(clock[["months"]])) {
    return(count_months(times, clock$months$type))
  }
  spelling <- as.list(clock[["per_year"]])
  if (length(spelling) == 0) {
    return(times)
  }
  digits <- round(times * spelling$scale, 6)
  digits %/% spelling$base * spelling$parts + digits %% spelling$base - 1
}

# Months since the year 0, of times that are of this `type`, or else spelt as
# 20201231. Date-times are read in UTC three days on, so that no time zone parts
# the first or last days of months.
count_months <- function(times, type) {
  if (!is.object(type)) {
    return(times %/% 1e4 * 12 + times %/% 100 %% 100)
  }
  days <- if (inherits(type, "Date")) times else times / 86400 + 3
  dates <- as.POSIXlt(structure(days, class = "Date"))
  12 * dates$year + dates$mon
}

# A fraction such as a twelfth may have been saved with only a few digits.
STEP_TOLERANCE <- 0.1

# The greatest common divisor of the gaps between whole numbers. Other gaps have
# a step only if they are multiples of the least, and mostly that; or else NULL.
common_step <- function(counts) {
  gaps <- diff(counts)
  if (length(gaps) == 0) {
    return(1)
  }
  if (any(counts != round(counts))) {
    steps <- gaps / min(gaps)
    even <- all(abs(steps - round(steps)) < 2 * STEP_TOLERANCE) &&
      stats::median(round(steps)) == 1
    return(if (even) sum(gaps) / sum(round(steps)))
  }
  while (length(gaps <- unique(gaps[gaps > 0])) > 1) {
    gaps <- c(min(gaps), gaps %% min(gaps))
  }
  gaps
}

# Each time as a whole number of steps; NA where it lies between two.
count_ticks <- function(clock, time) {
  time <- as.vector(unclass(time))
  if (is.integer(time) && length(clock) == 2 && isTRUE(clock[["step"]] == 1)) {
    return(time - as.double(clock$start))
  }
  by_distinct(time, function(times) {
    if (!is.null(clock[["times"]])) {
      return(match(times, clock$times))
    }
    ticks <- (count_parts(clock, times) - clock$start) / clock$step
    whole <- round(ticks)
    replace(whole, which(abs(ticks - whole) > STEP_TOLERANCE), NA)
  })
}

# The reverse, for a clock with a step; NA for one of months, which has no days.
time_of_ticks <- function(clock, ticks) {
  counts <- clock$start + ticks * clock$step
  spelling <- as.list(clock[["per_year"]])
  if (!is.null(clock[["months"]])) {
    return(counts * NA)
  }
  if (length(spelling) == 0) {
    return(counts)
  }
  years <- counts %/% spelling$parts
  (years * spelling$base + counts %% spelling$parts + 1) / spelling$scale
}
