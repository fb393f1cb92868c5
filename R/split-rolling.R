# Rolling origins. The plan's `origins` has a row per label: the ranks of the
# `first` and `last` times of training, and the `start` and `end` of the test.
# The last row is the fit that would forecast next.

#' @rdname splits
#' @export
split_rolling <- function(
  time,
  initial = NULL,
  horizon = 1,
  gap = 0,
  window = Inf,
  panel = NULL
) {
  time <- rlang::enquo(time)
  if (rlang::quo_is_missing(time) || rlang::quo_is_null(time)) {
    refuse("argument", "`time` is needed: the column that orders the rows.")
  }
  split <- new_split(
    "rolling",
    time = capture_role(time),
    initial = if (!is.null(initial)) check_count(initial),
    horizon = check_count(horizon),
    gap = check_count(gap, 0),
    window = check_horizon(window)
  )
  split$panel <- capture_role(rlang::enquo(panel))
  split
}

#' @export
describe_split.twofold_rolling <- function(split) {
  describe_origins(split, "rolling origins")
}

describe_origins <- function(split, origins) {
  paste0(
    origins,
    ", horizon ",
    split$horizon,
    if (split$gap > 0) paste0(", gap ", split$gap),
    if (is.finite(split$window)) paste0(", window ", format_count(split$window))
  )
}

#' @export
make_plan.twofold_rolling <- function(split, cases) {
  time <- rank_times(cases$roles$time)
  n_times <- max(time)
  initial <- split$initial %||% ceiling(max(n_times - split$gap, 1) / 2)
  if (initial >= n_times - split$gap) {
    refuse(
      "split",
      "The first origin needs {format_count(initial + 1 + split$gap)} distinct
       times, but there {agree(n_times, 'is', 'are')} only
       {format_count(n_times)}.",
      i = "`initial`, `horizon`, `gap` and `window` count distinct times."
    )
  }
  last <- seq(initial, n_times - split$gap - 1, by = split$horizon)
  start <- last + split$gap + 1
  origins <- cbind(
    first = pmax(c(last, n_times) - split$window + 1, 1),
    last = c(last, n_times),
    start = c(start, n_times + 1),
    end = c(start[-1] - 1, n_times, n_times)
  )
  plan <- new_plan(
    matrix(findInterval(seq_len(n_times), start)[time]),
    describe_origins(split, count_of(length(last), "rolling origin")),
    time = time
  )
  up_to <- c(0, cumsum(tabulate(time, n_times)))
  plan <- as_plan(
    plan,
    "rolling",
    origins = origins,
    n_train = min(up_to[origins[, "last"] + 1] - up_to[origins[, "first"]])
  )
  without_unreached(with_cutoffs(plan, cases, split$horizon + split$gap), cases)
}

#' @export
training_index.twofold_plan_rolling <- function(plan, run, label) {
  origin <- plan$origins[label, ]
  which_between(plan$time, origin[["first"]], origin[["last"]])
}

#' @export
cut_run.twofold_plan_rolling <- function(plan, run, labels) {
  origins <- plan$origins[labels, , drop = FALSE]
  n_times <- plan$origins[nrow(plan$origins), "last"]
  starts <- c(
    1,
    origins[, c("first", "start")],
    origins[, c("last", "end")] + 1
  )
  starts <- sort(unique(starts[starts <= n_times]))
  sets <- function(from, to) {
    Map(`:`, findInterval(from, starts), findInterval(to, starts))
  }
  list(
    part = findInterval(seq_len(n_times), starts)[plan$time],
    n_parts = length(starts),
    train = sets(origins[, "first"], origins[, "last"]),
    test = sets(origins[, "start"], origins[, "end"])
  )
}

#' @export
folds_lacking_levels.twofold_plan_rolling <- function(plan, run, factors) {
  origins <- plan$origins
  lapply(factors, function(value) {
    lacking <- lapply(split(plan$time, as.integer(value)), function(times) {
      times <- sort(times)
      findInterval(origins[, "last"], times) ==
        findInterval(origins[, "first"] - 1, times)
    })
    which(Reduce(`|`, lacking))
  })
}
