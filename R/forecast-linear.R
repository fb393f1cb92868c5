# The recursion of a plain autoregression, which is a sum: each forecast is what
# its row gives with a fixed value at the unknown lags, plus each slope times
# how far that lag's own forecast lies from the fixed value. So all rows of a
# chain take one prediction, and not one for each step.

# By lag column, its slope; for those that enter a least-squares model only as
# the response at an earlier time, in a term of their own.
plain_slopes <- function(model, solved, blueprint) {
  columns <- current_outcome(blueprint)
  if (
    !has_trait(model, "linear") ||
      !is.null(blueprint[["family"]]) ||
      fills_gaps(blueprint) ||
      length(solved[["aliases"]]$columns) > 0 ||
      !identical(columns, blueprint$response$inputs)
  ) {
    return(NULL)
  }
  lags <- outcome_lags(blueprint)
  response <- unwrapped(blueprint$response$expr)
  inputs <- lapply(blueprint$variables, `[[`, "inputs")
  slope_of <- function(name, whole) {
    at <- terms_using(inputs, name)
    term <- terms_using(blueprint$terms, at)
    renamed <- stats::setNames(list(as.name(name)), columns[[1]])
    lagged <- if (whole) {
      renamed[[1]]
    } else {
      do.call(substitute, list(response, renamed))
    }
    plain <- length(at) == 1 &&
      identical(unlist(blueprint$terms[term], use.names = FALSE), at) &&
      identical(unwrapped(blueprint$variables[[at]]$expr), lagged)
    if (plain) solved$solution[-1][blueprint$assign == term]
  }
  unlist(Map(slope_of, names(lags), are_whole_response(blueprint, lags)))
}

# As follow_chain(), where the forecaster has `slopes` for all of the links.
follow_plain_chain <- function(forecaster, chain, frame, numbers, shocks) {
  form <- forecaster$blueprint
  links <- chain$links
  whole <- are_whole_response(form, form$lags[names(links)])
  open <- lapply(links, open_links)
  fill <- function(values_at) {
    for (j in seq_along(links)) {
      values <- values_at(links[[j]][open[[j]]])
      frame[[names(links)[[j]]]][open[[j]]] <- if (whole[[j]]) {
        values
      } else {
        undo_response(form, values, NULL)
      }
    }
    frame
  }
  fixed <- forecaster$typical
  base <- forecaster$predict(fill(function(from) fixed), numbers)
  excess <- base + (shocks %||% 0) - fixed
  slopes <- forecaster$slopes[names(links)]
  predicted <- sum_along_chain(chain, slopes, as.double(excess)) + fixed
  check_bounded(predicted, numbers)
  list(predicted = predicted, frame = fill(function(from) predicted[from]))
}
