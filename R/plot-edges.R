# Keeps a few wild values from flattening a plot. An axis spans the others, and
# each wild value is marked at its edge and counted in the caption.

# A value is wild if it is this many spans away from the others.
WILD_SPANS <- 2

finite_range <- function(...) {
  values <- unlist(list(...), use.names = FALSE)
  values <- values[is.finite(values)]
  if (length(values) > 0) range(values) else c(0, 0)
}

# The `ends`, stretched to those of the `values` that are not wild.
stretch_ends <- function(ends, values, spans = WILD_SPANS) {
  reach <- if (diff(ends) > 0) spans * diff(ends) else Inf
  values <- unlist(values, use.names = FALSE)
  near <- values >= ends[[1]] - reach & values <= ends[[2]] + reach
  finite_range(ends, values[which(near)])
}

# The range of the values that are not far from the middle 99%.
tame_range <- function(values, spans = 2 * WILD_SPANS) {
  values <- as.double(values[is.finite(values)])
  n <- length(values)
  if (n < 8) {
    return(finite_range(values))
  }
  cut <- ceiling(n / 200)
  stretch_ends(values_at_ranks(values, c(1 + cut, n - cut)), values, spans)
}

# Flags the few `sizes` that are so many `times` all the rest.
dwarf_others <- function(sizes, times = 10) {
  sorted <- sort(sizes[is.finite(sizes) & sizes > 0])
  n <- length(sorted)
  gaps <- which(
    sorted[-1] > times * sorted[-n] & seq_along(sorted[-1]) >= n / 2
  )
  !is.na(sizes) & sizes > min(sorted[gaps], Inf)
}

is_beyond <- function(values, ends) {
  !is.na(values) & (values < ends[[1]] | values > ends[[2]])
}

# `data` with the `columns` moved within the `ends`, and `outside` for the rows
# that were.
pin_to_ends <- function(data, columns, ends) {
  beyond <- lapply(data[columns], is_beyond, ends)
  data$outside <- Reduce(`|`, beyond, data[["outside"]] %||% FALSE)
  data[columns] <- lapply(data[columns], clamp, ends)
  data
}

edge_marks <- function(data) {
  if (any(data$outside)) {
    ggplot2::geom_point(
      data = data[data$outside, ],
      shape = 23,
      size = 2.2,
      colour = "black",
      fill = MIDDLE
    )
  }
}

# For `count` of the `noun`, of which the furthest is among the `values`.
caption_edges <- function(count, noun, values, ends) {
  if (count > 0) {
    values <- unlist(values, use.names = FALSE)
    furthest <- values[[which.max(abs(values - mean(ends)))]]
    sprintf(
      "%s at the edge %s %s outside the plot, as far as %s.",
      agree(count, "The diamond", "Diamonds"),
      agree(count, "marks", "mark"),
      count_of(count, noun),
      format_number(furthest)
    )
  }
}
