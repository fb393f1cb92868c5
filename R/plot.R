# What all plots share. Their help page is in doc-plots.R.

# A named list of the functions that draw `x`, the default first.
plots_of <- function(x) UseMethod("plots_of")

#' @export
plots_of.twofold_result <- function(x) {
  refuse("argument", "This result has no plot.")
}

#' @rdname plots
#' @export
plot.twofold_result <- function(x, type = NULL, ...) {
  x <- receive(x, ...)
  plots <- plots_of(x)
  type <- check_choice(type %||% names(plots)[[1]], names(plots), "type")
  fit_words(plots[[type]](x))
}

#' @rdname plots
#' @method autoplot twofold_result
#' @rawNamespace S3method(ggplot2::autoplot, twofold_result)
autoplot.twofold_result <- function(object, type = NULL, ...) {
  plot(object, type, ...)
}

# These differ in lightness, and for every common kind of colour blindness.
DARK <- "#08306B"
MIDDLE <- "#D55E00"
LIGHT <- "#C6DBEF"
SERIES_COLOURS <- c(DARK, MIDDLE, "#009E73", "#CC79A7", "#56B4E9", "grey40")

MOST_PLOTTED <- c(terms = 60, panels = 12, rows = 3000)

# `...` maps aesthetics to the names of columns.
map_to <- function(...) ggplot2::aes(!!!rlang::syms(c(...)))

new_plot <- function(data, mapping, ...) {
  ggplot2::ggplot(data, mapping) +
    ggplot2::theme_bw() +
    ggplot2::theme(
      plot.margin = ggplot2::margin(6, 18, 6, 6),
      plot.caption.position = "plot",
      plot.caption = ggplot2::element_text(hjust = 0, colour = "grey30"),
      axis.title = ggplot2::element_text(size = ggplot2::rel(0.9)),
      legend.position = "bottom",
      legend.margin = ggplot2::margin(),
      legend.box.spacing = ggplot2::unit(6, "pt"),
      legend.key.height = ggplot2::unit(11, "pt"),
      panel.grid.minor = ggplot2::element_blank(),
      strip.background = ggplot2::element_rect(fill = "grey95")
    ) +
    ggplot2::labs(...)
}

name_response <- function(x) {
  short_labels(display_name(x, x[["response"]] %||% "outcome"), 70)
}

in_order <- function(x) factor(x, unique(x))

# Breaks titles, and arranges the legend, to fit a figure of 6.5 by 3 inches.
fit_words <- function(plot) {
  labels <- plot$labels
  fold <- function(name, width, lines) {
    if (rlang::is_string(labels[[name]])) {
      wrap_labels(labels[[name]], width, lines)
    }
  }
  words <- list(
    x = fold("x", if (is.factor(plot$data[["label"]])) 52 else 76, 3),
    y = fold("y", 30, 3),
    caption = fold("caption", 98, 4)
  )
  series <- short_labels(unique(plot$data[["series"]]))
  widths <- text_width(series[!is.na(series)]) + 7
  legend <- ggplot2::guide_legend(
    ncol = if (sum(widths) <= 84) {
      max(length(widths), 1)
    } else {
      84 %/% max(widths)
    },
    byrow = TRUE
  )
  plot +
    do.call(ggplot2::labs, compact(words)) +
    (if (length(series) > 1 && plot$theme$legend.position == "bottom") {
      ggplot2::guides(colour = legend, shape = legend, linetype = legend)
    })
}

# A label takes up to so many `lines`, and loses its middle past that.
wrap_labels <- function(labels, width, lines = 3) {
  fold <- function(label) {
    for (room in seq(width * lines, width)) {
      text <- wrap(short_labels(label, room), width)
      if (length(text) <= lines) break
    }
    paste(shorten(text, width), collapse = "\n")
  }
  cut_apart(as.character(labels), \(x) vapply(x, fold, "", USE.NAMES = FALSE))
}

axis_numbers <- function(x) {
  long <- x != 0 & (abs(x) >= 1e10 | abs(x) < 1e-6)
  ifelse(long, sprintf("%g", x), format_value(x, commas = TRUE))
}

few_breaks <- function(ends) pretty(ends, 4)

# Round ratios, about evenly spaced on a log axis.
ratio_breaks <- function(ends) {
  decades <- diff(log10(ends))
  if (!is.finite(decades) || decades < 0.8) {
    return(setdiff(pretty(ends, 5), 0))
  }
  powers <- pretty(log10(ends), 5)
  if (decades > 3) {
    return(10^powers[powers == round(powers)])
  }
  powers <- seq(floor(min(powers)), ceiling(max(powers)))
  c(outer(if (decades > 1.8) c(1, 3) else c(1, 2, 5), 10^powers))
}

join_notes <- function(...) {
  if (length(c(...)) > 0) paste(c(...), collapse = " ")
}

caption_more <- function(shown, all, noun) {
  if (shown < all) {
    paste0(format_count(shown), " of ", count_of(all, noun), " are shown.")
  }
}

# Marks each `series` by shape and colour, so that grey print tells them apart.
series_points <- function(n, ...) {
  list(
    ggplot2::geom_point(
      map_to(shape = "series", colour = "series"),
      na.rm = TRUE,
      ...
    ),
    ggplot2::scale_shape_manual(
      NULL,
      values = rep_len(c(16, 2, 0, 4, 18, 6, 3, 8), n),
      labels = short_labels
    ),
    series_colours(n)
  )
}

series_colours <- function(n, labels = short_labels) {
  ggplot2::scale_colour_manual(
    NULL,
    values = rep_len(SERIES_COLOURS, n),
    labels = labels
  )
}

# `count` panels in few rows, as a figure is wider than it is tall.
panels <- function(by = "panel", ..., count = 2, ncol = NULL, room = 76) {
  ncol <- ncol %||%
    c(1, 2, 3, 4, 3, 3, 4, 4, 5, 5, 6, 6)[[clamp(count, c(1, 12))]]
  fold <- function(x) wrap_labels(x, room %/% ncol, if (count > ncol) 2 else 3)
  list(
    ggplot2::facet_wrap(
      by,
      ncol = ncol,
      labeller = ggplot2::as_labeller(fold),
      ...
    ),
    ggplot2::theme(
      panel.spacing.x = ggplot2::unit(if (ncol > 4) 6 else 12, "pt"),
      strip.text = ggplot2::element_text(margin = ggplot2::margin(2, 0, 2))
    ),
    if (ncol > 4) {
      ggplot2::theme(
        axis.text = ggplot2::element_text(size = ggplot2::rel(0.65)),
        strip.text = ggplot2::element_text(size = ggplot2::rel(0.7))
      )
    }
  )
}

no_strips <- function() ggplot2::theme(strip.text = ggplot2::element_blank())

# A continuous axis, whose labels never run into one another.
number_axis <- function(scale, ..., breaks = few_breaks) {
  scale(
    labels = axis_numbers,
    breaks = breaks,
    guide = ggplot2::guide_axis(check.overlap = TRUE),
    ...
  )
}

spaced_rows <- function(n) spaced(n, MOST_PLOTTED[["rows"]])

scattered_points <- function(n, data = NULL) {
  ggplot2::geom_point(
    data = data,
    na.rm = TRUE,
    colour = DARK,
    alpha = if (n > 300) 0.25 else 0.7,
    size = 1.2
  )
}

# `data` has `at`, `rmse` and `train.rmse`, and perhaps a `panel`.
plot_error_curves <- function(data, x, y, metric = "rmse") {
  sides <- c("Held out", "Training")
  long <- data[rep(seq_len(nrow(data)), 2), ]
  long$error <- c(data[[metric]], data[[paste0("train.", metric)]])
  long$series <- factor(rep(sides, each = nrow(data)), sides)
  new_plot(long, map_to(x = "at", y = "error"), x = x, y = y, linetype = NULL) +
    ggplot2::geom_line(
      map_to(colour = "series", linetype = "series"),
      na.rm = TRUE
    ) +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    (if (max(table(long$series, long[["panel"]] %||% long$series)) <= 30) {
      series_points(2)
    } else {
      series_colours(2)
    })
}
