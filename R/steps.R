# The error of a comparison in time, by the number of steps ahead.

has_steps <- function(x) length(distinct(x[["steps"]])) > 1

# Whether `by` means the steps, and not a column or variable of that name.
means_steps <- function(x, role, data) {
  name <- if (!is.null(role)) role$expr
  (identical(name, "step") || identical(name, quote(step))) &&
    !is.null(x[["steps"]]) &&
    !"step" %in% c(names(x[["columns"]]), names(data)) &&
    (is.character(name) || !is.vector(get0("step", role$env)))
}

# As read_groups() gives them.
step_groups <- function(x) {
  steps <- x[["steps"]]
  if (is.null(steps)) {
    refuse(
      "argument",
      "This comparison has no steps ahead.",
      i = "They come with `split_rolling()`, or with a test set that
           `reserve_test()` took by `time`."
    )
  }
  list(
    label = "step",
    values = sorted_times(steps),
    index = rows_by_value(steps)
  )
}

# The comparison's own metric: a row for each set of cases in `index`, and a
# column for each of the `models`.
step_scores <- function(x, index, models) {
  metric <- metric_of(x)
  if (metric$loss$ranks) {
    held <- held_out_of(x)
    scores <- vapply(
      index,
      function(own) scores_of_held_out(take_held_out(held, own), x)[[x$metric]],
      double(nrow(x$table))
    )
    return(t(scores[match(models, x$table$model), , drop = FALSE]))
  }
  cases <- unlist(index)
  set <- rep(seq_along(index), lengths(index))
  weights <- x$sampling$weights[cases] %||% rep(1, length(cases))
  losses <- lapply(x$predictions[match(models, x$table$model)], function(own) {
    metric$loss$of(x$observed, own, x$sampling)[cases]
  })
  sums <- rowsum(weights * do.call(cbind, losses), set)
  metric$finish(unname(sums) / c(rowsum(weights, set)))
}

# A print has a line for each of the first `models`, and pools neighbouring
# steps until they fit. A summary has a line for each step, and so has a
# document, unless that would only list the error of each row.
steps_block <- function(x, models, full) {
  if (!has_steps(x)) {
    return(NULL)
  }
  groups <- step_groups(x)
  metric <- metric_of(x)
  heading <- paste(capitalise(metric$label), "by step")
  cells <- function(index, models) {
    scores <- step_scores(x, index, models)
    decimals <- metric_decimals(x$table[[x$metric]], metric)
    array(format_cell(c(scores), decimals), dim(scores))
  }
  if (full || shows_all(full) && any(lengths(groups$index) > 1)) {
    columns <- c(
      list(as.character(groups$values), format_count(lengths(groups$index))),
      matrix_columns(cells(groups$index, models))
    )
    return(table_block(stats::setNames(columns, c(heading, "Rows", models))))
  }
  if (!shows_all(full)) {
    models <- utils::head(models, if (length(models) > 4) 1 else 3)
  }
  n <- length(groups$values)
  for (size in unique(ceiling(n / 8:2))) {
    bands <- unname(in_batches(seq_len(n), size))
    index <- lapply(bands, function(band) unlist(groups$index[band]))
    columns <- matrix_columns(t(cells(index, models)))
    names(columns) <- vapply(
      bands,
      function(band) paste(unique(range(groups$values[band])), collapse = "-"),
      ""
    )
    width <- max(text_width(c(unlist(columns), names(columns)))) + 2
    if (width * length(columns) <= 58) break
  }
  table_block(c(stats::setNames(list(models), heading), columns))
}

# Every metric, of some held-out cases of the comparison `x`.
scores_of_held_out <- function(held, x) {
  runs <- lapply(names(held$predictions), function(name) {
    predicted <- held$predictions[[name]]
    flat <- !is.null(x[["scored_as"]]) && ranks_nothing(held, name)
    list(
      predicted = predicted,
      typical = predicted,
      ranking = if (flat) held$exposure %||% rep(1, nrow(predicted))
    )
  })
  names(runs) <- c(utils::head(names(held$predictions), -1), BASELINE)
  scoring <- list(metric = metric_of(x), scored_as = x[["scored_as"]])
  loss <- scoring$metric$loss
  losses <- lapply(runs, losses_of, held$observed, loss, held$sampling)
  score_table(runs, held$observed, held$sampling, scoring, losses)
}
