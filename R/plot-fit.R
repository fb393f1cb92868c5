# Plots of fits and explanations.

#' @export
plots_of.twofold_fit <- function(x) {
  trained <- if (!is.null(x$rows)) {
    list(predictions = plot_fitted, residuals = plot_residuals)
  }
  c(
    if (!is.null(choosing_criterion(x$model))) {
      list(criterion = plot_path_criterion)
    },
    if (has_trait(x$model, "has_path")) {
      list(error = plot_path_error, path = plot_path)
    },
    trained,
    if (length(x$coefficients) > 0) list(coefficients = plot_coefficients)
  )
}

plot_coefficients <- function(x) {
  table <- tidy(x)
  table$group <- c("", names(x$blueprint$terms))[
    1 +
      c(0, x$blueprint$assign)[match(
        table$term,
        c("(Intercept)", x$blueprint$names)
      )]
  ]
  if (nrow(table) > 1) {
    table <- table[table$term != "(Intercept)", ]
  }
  ratio <- name_ratio(family_of(x))
  low <- table[["conf.low"]] %||% NA
  high <- table[["conf.high"]] %||% NA
  # Terms in very different units would be unreadable on one axis.
  extent <- tapply(
    pmax(abs(table$estimate), abs(low), abs(high), na.rm = TRUE),
    table$group,
    max
  )
  apart <- nrow(table) <= 12 &&
    length(extent) %in% 1:6 &&
    all(is.finite(c(table$estimate, 1 / extent))) &&
    max(extent) >= 20 * min(extent)
  plot_intervals(
    make.unique(display_terms(x, table$term)),
    table$estimate,
    low,
    high,
    paste(name_slopes(x), "per unit"),
    x[["level"]],
    panel = in_order(table$group),
    ratios = !is.null(ratio),
    wild = FALSE
  ) +
    (if (apart) list(panels(ncol = 1, scales = "free"), no_strips()))
}

name_slopes <- function(x) {
  family <- family_of(x)
  if (is.null(family) || family$link == "identity") {
    chance <- models_chance(x$blueprint)
    return(paste(
      "Difference in",
      if (chance) name_average(x) else name_outcome(x)
    ))
  }
  paste(
    capitalise(name_ratio(family) %||% paste("difference in the", family$link)),
    "for",
    name_outcome(x)
  )
}

name_fitted <- function(x) {
  event <- name_event(x$blueprint$response, x)
  if (!is.null(event)) {
    paste("chance of", event)
  } else if (is_binomial(family_of(x))) {
    "share of events"
  } else {
    name_outcome(x)
  }
}

# Under a family, single rows show little if they are many or often 0. Rows of
# like fitted values are then averaged.
plot_fitted <- function(x) {
  values <- cbind(x$observed, x$fitted)
  pooled <- !is.null(family_of(x)) &&
    (nobs(x) > 500 || mean(x$observed == 0) > 0.25 || all(x$observed %in% 0:1))
  if (pooled) {
    n <- nrow(values)
    count <- min(ceiling(sqrt(n)), 20)
    bin <- ceiling(rank(x$fitted, ties.method = "min") * count / n)
    sums <- rowsum((x$roles$weights %||% 1) * cbind(values, 1), bin)
    values <- sums[, 1:2, drop = FALSE] / sums[, 3]
  }
  plot_agreement(
    values[, 1],
    stats::setNames(list(values[, 2]), ""),
    paste("Fitted", name_fitted(x), "in the training rows"),
    paste("Actual", sub("^chance of", "share with", name_fitted(x))),
    if (pooled) "Each point averages rows with similar fitted values."
  )
}

# list(values, label, sd). Quantile residuals are standard normal
# if the family is right.
plotted_residuals <- function(x) {
  weights <- x$roles$weights
  family <- family_of(x)
  own <- learn_distribution(family, x$observed, x$fitted, weights, own = TRUE)
  if (!is.null(own)) {
    list(
      values = normal_scores(own, x$observed, x$fitted, weights),
      label = "Quantile residual",
      sd = 1
    )
  } else {
    list(
      values = residuals_of(x, "deviance") / sqrt(mean(weights %||% 1)),
      label = paste(
        if (is_binomial(family)) {
          "Deviance residual of"
        } else if (is.null(weights)) {
          "Residual"
        } else {
          "Weighted residual"
        },
        name_outcome(x)
      )
    )
  }
}

plot_residuals <- function(x) {
  plotted <- plotted_residuals(x)
  residuals <- plotted$values
  n <- length(residuals)
  ends <- tame_range(x$fitted)
  wild <- which(is_beyond(x$fitted, ends))
  rows <- union(spaced_rows(n), which_largest(abs(residuals), 20))
  rows <- union(rows, utils::head(wild, 200))
  scores <- stats::qnorm(stats::ppoints(n))[rank(
    residuals,
    ties.method = "first"
  )]
  names <- c(
    wrap_labels(paste("Fitted", name_fitted(x)), 34, 2),
    "Normal score"
  )
  data <- new_table(
    panel = in_order(rep(names, each = length(rows))),
    at = c(clamp(x$fitted[rows], ends), scores[rows]),
    outside = c(rows %in% wild, logical(length(rows))),
    residual = residuals[rows]
  )
  guides <- new_table(
    panel = in_order(names),
    intercept = 0,
    slope = c(0, plotted[["sd"]] %||% stats::sd(residuals))
  )
  new_plot(
    data,
    map_to(x = "at", y = "residual"),
    x = NULL,
    y = plotted$label,
    caption = join_notes(
      caption_edges(length(wild), "fitted value", x$fitted, ends),
      caption_more(length(rows), n, "row")
    )
  ) +
    ggplot2::geom_abline(
      map_to(intercept = "intercept", slope = "slope"),
      guides,
      colour = MIDDLE,
      linetype = 2
    ) +
    scattered_points(n) +
    edge_marks(data) +
    number_axis(ggplot2::scale_x_continuous) +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    ggplot2::facet_wrap("panel", scales = "free_x", strip.position = "bottom") +
    ggplot2::theme(
      strip.placement = "outside",
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(size = ggplot2::rel(0.9), vjust = 1)
    )
}

# The path with `at` for its penalty or size, less the penalties next to 0 that
# a log scale would spend its width on.
plotted_path <- function(x) {
  path <- path_of(x, slopes = TRUE)
  path$at <- path[[1]]
  shown <- if (is.null(path$lambda)) {
    TRUE
  } else {
    path$at > 0 & (seq_along(path$at) <= 100 | path$chosen)
  }
  list(
    table = path[shown, ],
    slopes = attr(path, "slopes")[, shown, drop = FALSE]
  )
}

THIS_FIT <- "The grey line marks this fit."

path_axis <- function(path) {
  chosen <- path$at[path$chosen]
  list(
    ggplot2::geom_vline(xintercept = chosen, colour = "grey60"),
    if (is.null(path$lambda)) {
      ggplot2::scale_x_continuous("Terms", breaks = function(x) {
        unique(round(pretty(x)))
      })
    } else {
      ggplot2::scale_x_log10("Penalty, lambda", labels = function(x) {
        sprintf("%g", x)
      })
    }
  )
}

plot_path_error <- function(x) {
  path <- plotted_path(x)$table
  metric <- path_metric(x$blueprint)
  label <- if (metric == "rmse") "RMSE of" else "Mean deviance of"
  plot_error_curves(path, NULL, paste(label, name_outcome(x)), metric) +
    path_axis(path) +
    ggplot2::labs(
      caption = paste(THIS_FIT, "The least held-out error is optimistic.")
    )
}

plot_path_criterion <- function(x) {
  criterion <- choosing_criterion(x$model)
  path <- path_with_criteria(x, held_out = FALSE)
  path$at <- path$size
  path$value <- path[[criterion]]
  path <- path[is.finite(path$value), ]
  new_plot(path, map_to(x = "at", y = "value"), x = NULL, y = criterion) +
    path_axis(path) +
    ggplot2::geom_line() +
    ggplot2::geom_point() +
    ggplot2::scale_y_continuous(labels = axis_numbers) +
    ggplot2::labs(
      caption = paste(THIS_FIT, "A lower", criterion, "is better.")
    )
}

plot_path <- function(x) {
  path <- plotted_path(x)
  spreads <- reported_spreads(training_design(x))
  slopes <- path$slopes * spreads
  rownames(slopes) <- make.unique(display_terms(x, rownames(slopes)))
  ranked <- order(-rowMeans(abs(slopes)))
  shown <- utils::head(ranked, MOST_PLOTTED[["terms"]])
  named <- utils::head(shown, 6)
  data <- new_table(
    term = rep(rownames(slopes)[shown], each = ncol(slopes)),
    at = path$table$at,
    slope = c(t(slopes[shown, , drop = FALSE]))
  )
  data$series <- factor(data$term, rownames(slopes)[named])
  new_plot(
    data,
    map_to(x = "at", y = "slope", group = "term"),
    y = paste(
      if (is.null(family_of(x))) name_outcome(x) else "Coefficient",
      "per SD of the column"
    ),
    caption = paste(
      THIS_FIT,
      caption_more(length(shown), nrow(slopes), "column")
    )
  ) +
    ggplot2::geom_line(data = data[is.na(data$series), ], colour = "grey80") +
    ggplot2::geom_line(
      map_to(colour = "series", linetype = "series"),
      data[!is.na(data$series), ]
    ) +
    series_colours(6) +
    ggplot2::scale_linetype_manual(
      NULL,
      values = c(1, 2, 4, 5, 6, 3),
      labels = short_labels
    ) +
    ggplot2::guides(colour = ggplot2::guide_legend(ncol = 2)) +
    path_axis(path$table)
}
