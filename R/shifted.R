# Refuses a hand-made column that holds outcomes from after a forecast's origin.

check_shifted_columns <- function(cases, plan, split, data) {
  if (is.null(cases$roles$time)) {
    return()
  }
  reach <- max(forecast_steps(plan, cases, split), 1)
  found <- shifted_columns(
    cases$forms,
    cases$whole,
    cases$unfiltered,
    data,
    reach
  )
  refuse_shifted(
    found,
    paste("Rows are forecast up to", count_of(reach, "step"), "ahead"),
    sprintf(
      "To keep the column, forecast no further than its shift: give %s.",
      sprintf(
        if (inherits(split, c("twofold_locked", "twofold_external"))) {
          "`horizon = %d`"
        } else {
          "`split_rolling(horizon = %d)`, with no gap"
        },
        as.integer(min(found$shifts, reach))
      )
    )
  )
}

# A fit's held-out errors were made with such a column's true values. So they
# suit new rows at any time, unless those span more times than its shift.
check_shifted_forecasts <- function(fit, time, horizon) {
  if (is.null(fit[["roles"]]$time)) {
    return()
  }
  own <- as.double(unclass(fit$roles$time))
  ahead <- unique(time[which(time > max(own))])
  step <- usual_step(own)
  reach <- if (length(ahead) > 1) round(diff(range(ahead)) / step) + 1 else 1
  reach <- min(reach, horizon)
  found <- remembered(
    fit,
    paste("shifted", reach),
    shifted_columns(list(fit$blueprint), fit$frame, fit$roles, fit$frame, reach)
  )
  refuse_shifted(
    found,
    paste(
      "The intervals would be too narrow: the new rows span",
      count_of(reach, "step")
    ),
    "If each row is forecast once the time before it is known, give
     `horizon = 1`."
  )
}

# list(shifts, outcome, needs_panel), where `shifts` is named by column. Units
# are sought among the `keys`, unless the `roles` have them.
shifted_columns <- function(forms, frame, roles, keys, reach) {
  inputs <- unique(unlist(lapply(forms, function(f) inputs_of(f$variables))))
  # A fit under external validation brings its lags as columns of the data.
  lags <- c(
    names(all_lags(forms)),
    grep("^(twofold::)?lagged[(]", inputs, value = TRUE)
  )
  response <- forms[[1]]$response
  outcome <- c(setdiff(response$inputs, c(inputs, lags)), response$inputs)[[1]]
  values <- lapply(forms, function(form) {
    if (is.call(form$response$expr)) {
      evaluate_call(form$response$expr, frame[form$response$inputs], form$env)
    }
  })
  outcomes <- lapply(c(unname(values), frame[outcome]), as_outcome_series)
  outcomes <- each_once(outcomes[lengths(outcomes) == length(roles$time)])
  columns <- as_series(frame[setdiff(inputs, c(lags, outcome))])
  panel <- roles[["panel"]]
  keys <- if (is.null(panel)) as.list(keys) else list(panel)
  keys <- keys[!rlang::names2(keys) %in% outcome]
  list(
    shifts = if (length(outcomes) > 0 && length(columns) > 0) {
      find_shifts(columns, outcomes, roles$time, keys, reach)
    },
    outcome = outcome,
    needs_panel = is.null(panel) && repeats_times(roles$time)
  )
}

# Numbers, or NULL. Events and others become the share of events.
as_outcome_series <- function(y) {
  if (!is.atomic(y) || length(y) == 0) {
    return(NULL)
  }
  y <- if (is.character(y)) factor(y) else y
  y <- as.double(if (NCOL(y) > 1) y[, 1] / rowSums(y) else unclass(y))
  if (!anyNA(y) && all(is.finite(range_of(y)))) {
    return(y)
  }
  if (any(is.finite(y))) replace(y, !is.finite(y), NA)
}

# Each column as a factor or as numbers, and a matrix as its columns.
as_series <- function(frame) {
  series <- lapply(names(frame), function(name) {
    x <- clean_column(frame[[name]], name)
    if (is.character(x) || is.factor(x)) {
      stats::setNames(list(as.factor(x)), name)
    } else if (is.matrix(x)) {
      labels <- sprintf("%s[, %d]", name, seq_len(ncol(x)))
      stats::setNames(matrix_columns(unclass(x)), labels)
    } else if (is.atomic(x)) {
      stats::setNames(list(as.vector(unclass(x))), name)
    }
  })
  unlist(series, recursive = FALSE)
}

refuse_shifted <- function(found, reason, otherwise) {
  shifts <- found$shifts
  if (length(shifts) == 0) {
    return()
  }
  unknowable <- min(shifts) <= 0
  shifts <- shifts[shifts <= 0 | !unknowable]
  when <- paste(
    vapply(abs(shifts), count_of, "", "step"),
    ifelse(shifts > 0, "earlier", "later")
  )
  when[shifts == 0] <- "the row's own time"
  found$holds <- paste(
    ticked(names(shifts)),
    "holds",
    ticked(found$outcome),
    "from",
    when
  )
  found$terms <- vapply(
    unique(pmax(as.double(shifts), 1)),
    function(k) label_of(call("lagged", as.name(found$outcome), k)),
    ""
  )
  refuse(
    "comparison",
    "{join(found$holds)}, which won't be known when the forecast is made.",
    x = if (!unknowable) "{reason}.",
    i = if (unknowable) {
      "Remove it, or use only earlier outcomes, as in {ticked(found$terms)}."
    } else {
      "Write {join(ticked(found$terms))} in the formula instead, or a difference
       or mean of such terms. An outcome that is not yet known is then filled in
       by the model's own forecast."
    },
    i = if (found$needs_panel) "Name the column of the units as `panel`.",
    i = if (!unknowable) otherwise
  )
}
