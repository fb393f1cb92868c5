# Plots of two things that should be equal, such as outcomes and predictions.

# A panel for each of `predictions`, with the line on which the two agree.
plot_agreement <- function(observed, predictions, x, y, caption = NULL) {
  shown <- utils::head(predictions, MOST_PLOTTED[["panels"]])
  ends <- stretch_ends(tame_range(observed), shown, 1)
  beyond <- lapply(shown, \(p) is_beyond(p, ends) | is_beyond(observed, ends))
  # The rows that matter most are drawn, however many there are.
  rows <- lapply(beyond, function(flags) {
    wild <- which(flags)
    union(
      spaced(
        length(observed),
        MOST_PLOTTED[["rows"]] / max(1, length(shown) / 4)
      ),
      if (length(wild) > 0) wild[spaced(length(wild), 200)]
    )
  })
  data <- new_table(
    panel = in_order(rep(names(shown), lengths(rows))),
    predicted = unlist(Map(`[`, shown, rows)),
    observed = observed[unlist(rows)]
  )
  data <- pin_to_ends(data, c("predicted", "observed"), ends)
  outside <- sum(vapply(beyond, sum, 0))
  new_plot(
    data,
    map_to(x = "predicted", y = "observed"),
    x = x,
    y = y,
    caption = join_notes(
      caption,
      caption_edges(outside, "point", list(observed, shown), ends),
      caption_more(min(lengths(rows)), length(observed), "row"),
      caption_more(length(shown), length(predictions), "model")
    )
  ) +
    ggplot2::geom_abline(colour = MIDDLE, linetype = 2) +
    scattered_points(length(observed), function(data) data[!data$outside, ]) +
    edge_marks(data) +
    square_axes(ends, length(shown)) +
    (if (!identical(names(shown), "")) panels(count = length(shown)))
}

# The same axis both ways. A single row of panels has room to be square.
square_axes <- function(ends, count) {
  breaks <- function(ends) pretty(ends, 4 - (count > 3) - (count > 6))
  list(
    number_axis(ggplot2::scale_x_continuous, limits = ends, breaks = breaks),
    number_axis(ggplot2::scale_y_continuous, limits = ends, breaks = breaks),
    if (count %in% 3:4) ggplot2::coord_fixed()
  )
}
