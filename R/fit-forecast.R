# Fills the lags of the rows that a fit is to predict: from its history, from
# the new rows, and beyond the origin from its own forecasts.

# NULL if the fit has no lags, or `newdata` has their columns. Otherwise
#   data     `newdata` with those columns, and then any rows that it skipped
#   index    for each of those, the row of `newdata` that it is, or is like
#   observed the columns before any forecast filled them
#   steps    how far each row of `newdata` lies after its origin
#   early    whether any lies before the end of training
#   chain, followed, forecaster   of a recursion (forecast.R), if there is one
# The origin moves on after every `horizon` times. `inputs` names further lags
# to fill.
forecast_lags <- function(
  fit,
  newdata,
  roles = list(),
  horizon = Inf,
  unseen = "refuse",
  inputs = NULL
) {
  if (is.null(fit$blueprint[["lags"]]) || is.null(newdata)) {
    return(NULL)
  }
  check_data(newdata)
  fit <- without_dropped_terms(fit)
  form <- fit$blueprint
  recursive <- length(outcome_lags(form)) > 0
  inputs <- c(
    inputs,
    if (recursive) forecast_inputs(form) else inputs_of(form$variables)
  )
  lags <- lags_of(form, inputs)
  if (all(names(lags) %in% column_names(newdata))) {
    return(NULL)
  }
  time <- role_for_lags(fit, newdata, roles, "time")
  panel <- role_for_lags(fit, newdata, roles, "panel")
  asked <- seq_len(nrow(newdata))
  timeline <- continue_timeline(fit, lags, newdata, time, panel)
  check_sources(timeline, lags, form, newdata)
  skipped <- if (recursive) find_skipped(timeline)
  if (!is.null(skipped)) {
    timeline <- continue_timeline(fit, lags, newdata, time, panel, skipped)
    newdata <- with_skipped(newdata, skipped, form, timeline$clock, time, panel)
  }
  rows <- seq_len(nrow(newdata))
  observed <- lag_columns(timeline, lags, rows)
  tick <- timeline$tick[rows]
  since <- tick - block_starts(tick, timeline$cutoff, horizon)
  own <- function(x) if (is.null(skipped)) x else x[asked]
  ahead <- list(
    data = with_columns(newdata, observed),
    index = if (is.null(skipped)) asked else c(asked, skipped$like),
    observed = observed,
    steps = pmax.int(own(since), 0) + 1,
    early = any(own(tick < timeline$cutoff), na.rm = TRUE)
  )
  chain <- chain_of_new_rows(
    timeline,
    outcome_lags(form, lags),
    since,
    observed
  )
  if (recursive && length(chain$links) > 0) {
    ahead <- recurse_new_rows(ahead, fit, chain, unseen)
    check_any_forecast(ahead, asked)
  }
  ahead
}

recurse_new_rows <- function(ahead, fit, chain, unseen) {
  form <- fit$blueprint
  check_recoverable(form, form$lags[names(chain$links)])
  forecaster <- new_forecaster(
    fit$model,
    fit,
    form,
    function(design) predict_cases(fit, design, unseen),
    fit[["frame"]],
    fit[["observed"]]
  )
  frame <- read_inputs(form, ahead$data, "newdata", forecast_inputs(form))
  followed <- follow_chain(forecaster, chain, frame, chain$rows)
  ahead$data <- with_columns(ahead$data, followed$frame[names(chain$links)])
  c(ahead, list(chain = chain, followed = followed, forecaster = forecaster))
}

check_any_forecast <- function(ahead, asked) {
  lags <- ahead$followed$frame[names(ahead$chain$links)]
  if (
    !anyNA(ahead$followed$predicted) ||
      !all(is.na(ahead$followed$predicted[asked])) ||
      !all(lack_values(take_rows(lags, asked)))
  ) {
    return()
  }
  refuse(
    "rows",
    "No new row can be forecast: each rests on an earlier time that has no
     outcome and no complete row.",
    i = "Give a row for every time from the end of training on. For a unit that
         training did not have, give its earlier rows too."
  )
}

# The data with a column for each lag, as far as they and the history show it.
with_observed_lags <- function(fit, data) {
  inputs <- form_inputs(fit$blueprint)
  ahead <- forecast_lags(fit, data, list(), 1, "average", inputs)
  with_columns(data, take_rows(ahead$observed, seq_len(nrow(data))))
}

role_for_lags <- function(fit, newdata, roles, name) {
  role <- roles[[name]] %||% role_by_rule(fit, newdata, name)
  if (is.null(role) && (name == "time" || !is.null(own_role(fit, name)))) {
    column <- fit$model[[name]][["expr"]]
    refuse(
      "column",
      "The model has lags, so it needs the {if (name == 'time') name else
       'unit'} of each new row.",
      i = if (is.symbol(column)) {
        "Give the new data a column {ticked(as.character(column))}."
      } else {
        "Give it as `{name}`."
      }
    )
  }
  role
}

# A new row's outcome is not known if it lies after the origin, or is missing.
# Each row lies some ticks `since` its cutoff, and has the lags `observed`.
chain_of_new_rows <- function(timeline, lags, since, observed) {
  unknown <- function(name) {
    lacks <- by_row(is.na(observed[[name]]))
    lacks[which_between(since, lags[[name]]$k)] <- TRUE
    which(lacks)
  }
  new_chain(timeline, lags, seq_along(since), unknown, strict = FALSE)
}

# New rows may share a time, as scenarios do, unless a later one looks back at
# it. And a lag of another column needs that column.
check_sources <- function(timeline, lags, form, newdata) {
  rows <- seq_len(nrow(newdata))
  shared <- rows_sharing_places(timeline)
  others <- other_lags(form)
  for (name in names(lags)[length(shared) > 0 | names(lags) %in% others]) {
    before <- rows_before(timeline, lags[[name]]$k, rows)
    twice <- shared[timeline$key[shared] %in% timeline$key[before]]
    if (length(twice) > 0) {
      refuse(
        "rows",
        "{ticked(name)} is ambiguous: {name_rows(twice)} repeat a time that a
         later row looks back at.",
        i = "Predict each scenario in a call of its own."
      )
    }
    source <- lags[[name]]$source
    values <- take(timeline$sources[[label_of(source)]], before)
    if (
      name %in%
        others &&
        any(by_row(is.na(values)) & before <= length(rows), na.rm = TRUE)
    ) {
      check_columns_exist(all.vars(source), column_names(newdata), "newdata")
    }
  }
}

# `newdata`, and then a row for each place that it `skipped`. Those have none of
# the model's columns but the time and the unit.
with_skipped <- function(newdata, skipped, form, clock, time, panel) {
  asked <- seq_len(nrow(newdata))
  blank <- c(asked, skipped$like * NA)
  unknown <- c(
    form_inputs(form),
    unlist(lapply(form$lags, function(lag) all.vars(lag$source)))
  )
  unknown <- setdiff(c(unknown, time$column), panel$column)
  longer <- take_rows(.subset(newdata), c(asked, skipped$like))
  unknown <- intersect(unknown, names(longer))
  longer[unknown] <- take_rows(longer[unknown], blank)
  own <- if (!is.null(time$column)) longer[[time$column]]
  if (!is.null(own) && !is.factor(own)) {
    times <- c(unclass(own)[asked], time_of_ticks(clock, skipped$tick))
    longer[[time$column]] <- `attributes<-`(times, attributes(own))
  }
  as_data_frame(longer, length(blank))
}

# A parameter's error is passed on at every step, and estimates understate how
# persistent a series is. Both act as a constant error, with this variance over
# that of the noise, times the number of independent rows.
LASTING_ERROR <- 8

# For `rows` as from rows_to_predict(), how many times as wide as their own
# `widths` their errors are; 1 without a recursion. With the number of `units`,
# it allows for the fit's own faults.
stretch_of_rows <- function(fit, rows, widths = 1, units = NULL, leverage = 0) {
  ahead <- rows[["ahead"]]
  if (is.null(ahead[["chain"]])) {
    return(1)
  }
  residuals <- fit[["errors"]] %||% (fit$observed - fit$fitted)
  sizes <- rep(1, length(ahead$chain$rows))
  sizes[rows$rows] <- widths / mean(widths, na.rm = TRUE)
  sizes[is.na(sizes)] <- 1
  faulty <- !is.null(units)
  stretch <- stretch_of_chain(
    ahead$forecaster,
    ahead$chain,
    ahead$followed,
    sizes * shock_size(fit$model, residuals),
    if (faulty) residual_persistence(fit, residuals) else 0,
    if (faulty) LASTING_ERROR / units + stats::median(leverage) else 0
  )
  stretch[rows$rows]
}

# The correlation of a residual with its unit's last, but at least 0.
residual_persistence <- function(fit, residuals) {
  past <- fit[["history"]]
  if (is.null(past)) {
    return(0)
  }
  used <- match(fit$rows$used, past$rows)
  ticks <- count_ticks(past$clock, past$time[used])
  last <- residuals[rows_before(new_timeline(ticks, past[["unit"]][used]), 1)]
  rho <- sum(residuals * last, na.rm = TRUE) / sum(residuals^2)
  max(rho, 0, na.rm = TRUE)
}
