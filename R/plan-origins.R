# What a plan in time means for lags. Where some are not known at their origin,
# the plan gains, for each held-out case, its `cutoff`: the first tick whose
# values its forecast may not use.

# `steps` is how far ahead the split means to forecast. A holdout has one
# origin, unless that moves on after every `horizon` times.
with_cutoffs <- function(plan, cases, steps = NULL, horizon = Inf) {
  forms <- Filter(function(form) length(lags_of(form)) > 0, cases[["forms"]])
  if (length(forms) == 0 || is.null(plan$time)) {
    return(plan)
  }
  tick <- cases$timeline$tick[cases$rows$used]
  held <- scored_index(plan)
  cutoff <- if (plan$kind == "rolling") {
    sorted_times(tick)[plan$origins[plan$folds[held], "last"] + 1]
  } else {
    block_starts(tick[held], min(tick[held]), horizon)
  }
  reach <- max(tick[held] - cutoff) + 1
  lapply(forms, check_lags_known, steps %||% reach)
  if (any(vapply(forms, waits_within, NA, reach))) {
    plan$cutoff <- replace(rep(NA_real_, length(tick)), held, cutoff)
    plan$reach <- reach
  }
  plan
}

# For each tick, the start of its block, if those are `size` long from `first`.
block_starts <- function(tick, first, size) {
  first + if (is.finite(size)) (tick - first) %/% size * size else 0 * tick
}

# Whether a forecast that reaches so many ticks ahead lacks one of its lags.
waits_within <- function(form, reach, inputs = inputs_of(form$variables)) {
  any(vapply(lags_of(form, inputs), `[[`, 0, "k") < reach %||% 1)
}

# The chain from a `cutoff` up to the cases at `index`, which share it. It has
# their positions as `targets`. No forecast fills the lags named `blank`.
chain_from_origin <- function(cases, lags, index, cutoff, blank) {
  timeline <- cases$timeline
  targets <- cases$rows$used[index]
  tick <- timeline$tick
  rows <- which_between(tick, cutoff, max(tick[targets]))
  tick <- tick[rows]
  chain <- new_chain(timeline, lags, rows, function(name) {
    which_between(tick, cutoff + lags[[name]]$k)
  })
  for (name in blank[blank %in% names(chain$links)]) {
    chain$links[[name]][which(chain$links[[name]] > 0L)] <- NA
  }
  whole <- length(rows) == length(targets)
  chain$targets <- if (whole) seq_along(rows) else findInterval(targets, rows)
  chain
}

# The names of the predictors' lags of other columns than the outcome.
other_lags <- function(form) {
  setdiff(names(lags_of(form)), names(outcome_lags(form)))
}

# The held-out cases that some model can't forecast, for want of a row or a
# value on the way from their origin.
find_unreached <- function(plan, cases) {
  if (is.null(plan[["cutoff"]]) || all(vapply(cases$forms, fills_gaps, NA))) {
    return(integer())
  }
  forms <- cases$forms
  lags <- all_lags(forms, lags_of)
  blank <- unlist(lapply(forms, other_lags))
  # A case has all its lags, so a chain of cases is never broken.
  if (
    chains_only_cases(plan, cases) &&
      !waits_within(list(lags = lags), plan$reach, blank)
  ) {
    return(integer())
  }
  is_case <- replace(logical(cases$rows$n_data), cases$rows$used, TRUE)
  inputs <- unique(unlist(lapply(forms, forecast_inputs)))
  frame <- clean_frame(cases$whole[inputs])
  unreached <- lapply(rows_by_value(plan$cutoff), function(index) {
    cutoff <- plan$cutoff[[index[[1]]]]
    chain <- chain_from_origin(cases, lags, index, cutoff, blank)
    usable <- is_case[chain$rows]
    others <- which(!usable)
    own <- take_rows(frame, chain$rows[others])
    lacks <- lapply(own, function(x) by_row(is.na(x)))
    for (name in names(chain$links)) {
      lacks[[name]] <- lacks[[name]] & chain$links[[name]][others] %in% 0L
    }
    usable[others] <- !Reduce(`|`, lacks)
    index[!rows_reached(chain, usable)[chain$targets]]
  })
  sort(unlist(unreached, use.names = FALSE))
}

# Whether every row after the first origin is a case.
chains_only_cases <- function(plan, cases) {
  tick <- cases$timeline$tick
  count <- function(tick) {
    length(which_between(tick, range_of(plan$cutoff)[[1]]))
  }
  count(tick) == count(tick[cases$rows$used])
}

# The columns that a forecast reads.
forecast_inputs <- function(form) {
  union(
    inputs_of(form$variables),
    names(lags_of(form, form$response$inputs))
  )
}

# A rolling plan that scores only the cases that it can forecast. The others
# still train the later origins.
without_unreached <- function(plan, cases) {
  unreached <- find_unreached(plan, cases)
  if (length(unreached) > 0) {
    plan$folds[unreached] <- 0L
    plan$cutoff[unreached] <- NA
    plan$scored <- which_between(plan$folds, 1)
    plan$unreached <- length(unreached)
    check_any_reached(length(plan$scored))
  }
  plan
}

# The cases less those that a holdout in time can't forecast, which could serve
# neither side. If there are none, the cases gain the `plan`.
drop_unreached <- function(cases, split) {
  if (is.null(split[["test"]]) || length(all_lags(cases$forms)) == 0) {
    return(cases)
  }
  plan <- make_plan(split, cases)
  unreached <- find_unreached(plan, cases)
  if (length(unreached) > 0) {
    check_any_reached(length(plan$scored) - length(unreached))
    cases <- keep_cases(cases, seq_along(plan$cutoff)[-unreached])
    cases$rows$aside <- NULL
    cases$rows$empty <- c(
      cases$rows[["empty"]],
      "no forecast reaches them" = length(unreached)
    )
  } else {
    cases$plan <- plan
  }
  cases
}

check_any_reached <- function(count) {
  if (count == 0) {
    refuse(
      "split",
      "No held-out row can be forecast: each needs a lag from a time that has no
       complete row."
    )
  }
}

# The names of the models that feed on their own forecasts, or NULL. The gap
# between their training and held-out errors says nothing of overfitting.
recursed_models <- function(plan, forms) {
  waiting <- vapply(forms, waits_within, NA, plan[["reach"]])
  if (any(waiting)) names(forms)[waiting]
}

# Sentences on the recursion of a plan's `forms`, and what it could not reach.
describe_recursion <- function(plan, forms) {
  c(
    if (!is.null(recursed_models(plan, forms))) {
      "Forecasts fill lags after each origin. Training errors are of one step."
    },
    if (!is.null(plan[["unreached"]])) {
      paste(
        count_of(plan$unreached, "row"),
        "could not be forecast, for want of a row or value since the origin."
      )
    }
  )
}


# For each scored case, the distinct times since its origin; NULL if the plan
# does not forecast. A test set's origin moves on after every `horizon` times.
forecast_steps <- function(plan, cases, split) {
  time <- plan$time %||% rank_times(cases$roles$time)
  if (is.null(time) || !plan$kind %in% c("rolling", "holdout")) {
    return(NULL)
  }
  scored <- scored_index(plan)
  if (plan$kind == "rolling") {
    return(as.integer(time[scored] - plan$origins[plan$folds[scored], "last"]))
  }
  train <- training_index(plan, 1, 1)
  later <- if (length(train) > 0) {
    min(time[scored]) > max(time[train])
  } else {
    isTRUE(min(unclass(cases$roles$time)) > split[["trained_until"]])
  }
  if (!later) {
    return(NULL)
  }
  if (!is.null(plan[["cutoff"]]) && length(train) > 0) {
    ticks <- sorted_times(cases$timeline$tick[cases$rows$used])
    return(time[scored] - findInterval(plan$cutoff[scored] - 1, ticks))
  }
  steps <- time[scored] - max(time[train], 0L)
  as.integer((steps - 1) %% min(split[["horizon"]] %||% Inf, max(steps)) + 1)
}
