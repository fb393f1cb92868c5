# Recursive forecasts: a lag of the outcome that is not known yet takes the
# model's forecast for the row that it comes from, along a chain
# (forecast-chain.R).

# A forecaster is a fitted model as a recursion needs it:
#   blueprint, predict   the latter a function of a frame and its rows' numbers
#   sides    for a yes/no outcome, the response's own values for a no and a yes
#   slopes, typical   as from plain_slopes(), and a value of the response
# It is made from a function to `predict` a design, and the training rows'
# `frame` and `observed` response.
new_forecaster <- function(model, solved, blueprint, predict, frame, observed) {
  response <- blueprint$response
  yes_no <- length(observed) > 0 &&
    is_zero_one(observed) &&
    length(response$inputs) == length(current_outcome(blueprint))
  sides <- if (yes_no) {
    both <- take_rows(
      frame[response$inputs],
      c(which.min(observed), which.max(observed))
    )
    evaluate_call(response$expr, both, blueprint$env)
  }
  list(
    blueprint = blueprint,
    predict = function(frame, rows) {
      predict_complete(blueprint, frame, rows, predict)
    },
    sides = if (NCOL(sides) == 1) sides,
    slopes = if (!yes_no && length(observed) > 0) {
      plain_slopes(model, solved, blueprint)
    },
    typical = observed[1]
  )
}

# Refuses the lags that a forecast of so many `steps` would need and not have.
check_lags_known <- function(form, steps) {
  short <- Filter(function(lag) lag$k < steps, lags_of(form))
  own <- outcome_lags(form, short)
  if (length(own) < length(short)) {
    name <- setdiff(names(short), names(own))[[1]]
    source <- label_of(short[[name]]$source)
    refuse(
      "comparison",
      "{ticked(name)} won't be known for a forecast {count_of(steps, 'step')}
       ahead, and the model does not forecast {ticked(source)}.",
      i = "Use `lagged({source}, {steps})` or more, or a shorter `horizon`."
    )
  }
  check_recoverable(form, own)
}

check_recoverable <- function(form, lags) {
  other <- names(lags)[!are_whole_response(form, lags)]
  undone <- length(other) == 0 ||
    !is_binomial(form[["family"]]) && !is.null(recovered_column(form))
  if (!undone) {
    response <- form$response$label
    refuse(
      "response",
      "A forecast of {ticked(response)} does not say what {ticked(other[[1]])}
       will be.",
      i = "Lag the response as it is written, or forecast only one step ahead."
    )
  }
}

# list(predicted, frame) for the rows of a chain, whose columns are in `frame`.
# The result has the unknown lags filled. Any `shocks` are added to the
# forecasts before those are passed on.
follow_chain <- function(forecaster, chain, frame, numbers, shocks = NULL) {
  form <- forecaster$blueprint
  links <- chain$links
  if (all(names(links) %in% names(forecaster$slopes)) && length(links) > 0) {
    return(follow_plain_chain(forecaster, chain, frame, numbers, shocks))
  }
  whole <- are_whole_response(form, form$lags[names(links)])
  predicted <- recovered <- rep(NA_real_, length(chain$rows))
  for (batch in chain_batches(chain)) {
    chances <- list()
    for (j in seq_along(links)) {
      name <- names(links)[[j]]
      from <- links[[j]][batch]
      open <- open_links(from)
      value <- (if (whole[[j]]) predicted else recovered)[from[open]]
      if (!is.null(forecaster$sides) && length(open) > 0) {
        chances[[name]] <- replace(rep(NA_real_, length(batch)), open, value)
        value <- forecaster$sides[1 + (value > 0.5)]
      }
      if (length(open) > 0) frame[[name]][batch[open]] <- value
    }
    own <- take_rows(frame, batch)
    forecasts <- average_over_sides(forecaster, own, numbers[batch], chances)
    check_bounded(forecasts, numbers[batch])
    predicted[batch] <- forecasts + (shocks[batch] %||% 0)
    if (!all(whole)) {
      recovered[batch] <- undo_response(form, predicted[batch], own)
      check_bounded(recovered[batch], numbers[batch])
    }
  }
  list(predicted = predicted, frame = frame)
}

# Predictions averaged over a no and a yes at each lag that has `chances`, which
# are taken to be independent. A known lag's chance is NA.
average_over_sides <- function(forecaster, frame, rows, chances) {
  if (length(chances) == 0) {
    return(forecaster$predict(frame, rows))
  }
  check_limit(
    length(chances),
    "unknown_events",
    "lags of a yes/no outcome that are not known yet",
    "Use fewer lags, or a shorter horizon."
  )
  index <- seq_along(rows)
  weight <- rep(1, length(rows))
  for (name in names(chances)) {
    chance <- chances[[name]][index]
    open <- which(!is.na(chance))
    yes <- length(index) + seq_along(open)
    frame <- take_rows(frame, c(seq_along(index), open))
    frame[[name]][c(open, yes)] <- rep(forecaster$sides, each = length(open))
    weight[c(open, yes)] <- weight[open] * c(1 - chance[open], chance[open])
    index <- c(index, index[open])
  }
  c(rowsum(weight * forecaster$predict(frame, rows[index]), index, FALSE))
}

# What `predict` makes of the design of a frame's complete rows, and NA for the
# others. The `rows` are their numbers, which paths may repeat.
predict_complete <- function(blueprint, frame, rows, predict) {
  design <- replay_frame(blueprint, frame, rows)
  predicted <- if (design$n > 0) as.double(predict(design))
  complete <- if (design$n == length(rows)) {
    rows
  } else {
    which(rows %in% design$rows)
  }
  spread_rows(predicted, complete, length(rows))
}
