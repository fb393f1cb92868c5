# A chain is the rows that are forecast together, and how they rest on one
# another:
#   rows, tick   their numbers and ticks in a timeline (timeline.R)
#   links    by lag, for each row: 0 if the lag is known; or else the position
#            of the row that it comes from, and NA if the chain has none
#   stride   the least of the lags, so that rows so close need not wait

# `unknown(name)` gives the positions among the `rows` at which a lag is not
# known. Unless the chain is `strict`, a lag that it lacks stays as it is.
new_chain <- function(timeline, lags, rows, unknown, strict = TRUE) {
  position <- rep(NA_integer_, length(timeline$key))
  position[rows] <- seq_along(rows)
  links <- lapply(rlang::set_names(rlang::names2(lags)), function(name) {
    open <- unknown(name)
    from <- position[rows_before(timeline, lags[[name]]$k, rows[open])]
    if (!strict && has_gaps(from)) {
      open <- open[!is.na(from)]
      from <- from[!is.na(from)]
    }
    if (length(open) > 0) `[<-`(integer(length(rows)), open, from)
  })
  list(
    rows = rows,
    tick = timeline$tick[rows],
    links = compact(links),
    stride = min(vapply(lags, `[[`, 0, "k"), Inf)
  )
}

# The positions at which a link's lag is not known.
open_links <- function(link) {
  if (has_gaps(link)) which(is.na(link) | link > 0L) else which_between(link, 1)
}

are_waiting <- function(chain) {
  waits <- lapply(chain$links, function(link) is.na(link) | link > 0L)
  Reduce(`|`, waits, logical(length(chain$rows)))
}

# Positions in the chain, in batches that need only those before them.
chain_batches <- function(chain) {
  turn <- floor(chain$tick / chain$stride)
  turn[!are_waiting(chain)] <- -Inf
  rows_by_value(turn)
}

# The chain with only its `targets`, and the rows that they rest on.
prune_chain <- function(chain) {
  n <- length(chain$rows)
  if (length(chain$targets) == n) {
    return(chain)
  }
  needed <- `[<-`(logical(n), chain$targets, TRUE)
  kept <- which(.Call(C_trace_chain, chain$links, needed, runtime()))
  places <- `[<-`(integer(n + 1L), kept + 1L, seq_along(kept))
  chain$links <- lapply(chain$links, function(link) places[link[kept] + 1L])
  chain$targets <- places[chain$targets + 1L]
  chain[c("rows", "tick")] <- take_rows(chain[c("rows", "tick")], kept)
  chain
}

# Each of the `values` plus, for each lag, its slope times the like sum of the
# row that it comes from. NA where the chain has no such row.
sum_along_chain <- function(chain, slopes, values) {
  .Call(C_sum_along_chain, chain$links, as.double(slopes), values, runtime())
}

# Flags the rows that can be forecast, of those that are `usable` in themselves.
rows_reached <- function(chain, usable) {
  ones <- rep(1, length(chain$links))
  !is.na(sum_along_chain(chain, ones, c(NA, 0)[usable + 1L]))
}

check_bounded <- function(forecasts, rows) {
  ends <- range_of(forecasts)
  if (ends[[1]] < -1e50 || ends[[2]] > 1e50) {
    refuse(
      "value",
      "Each forecast feeds a larger one, until they overflow at
       {name_rows(rows[which(abs(forecasts) > 1e50)])}.",
      i = "Forecast fewer steps. Under a log link, lag the logarithm, as in
           `lagged(log(y + 1))`."
    )
  }
}
