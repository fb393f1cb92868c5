# Single rows that carry a score, or that the training rows say little about.

# For the model whose loss is most concentrated: list(model, index, share), and
# all `models` with such cases; or NULL. A case dominates if it supplies a
# tenth, and more than chance would.
find_dominant <- function(tails) {
  found <- Map(
    function(tail, model) {
      worst <- which(tail$shares > max(0.1, share_by_chance(max(tail$n, 2))))
      worst <- if (length(worst) > 0) worst else long_tail(tail)
      list(
        model = model,
        index = as.integer(tail$index[worst]),
        share = sum(tail$shares[worst])
      )
    },
    tails,
    names(tails)
  )
  shares <- vapply(found, `[[`, 0, "share")
  if (any(shares > 0)) {
    c(found[[which.max(shares)]], list(models = names(which(shares > 0))))
  }
}

# For each of these models' `losses`, the `index` of the cases where one is
# infinite, and the first such `prediction`; or NULL.
find_infinite <- function(losses, predictions) {
  if (length(losses) > 0) {
    Map(
      function(losses, predicted) {
        at <- which(is.infinite(loss_totals(losses)), arr.ind = TRUE)
        at <- at[order(at[, 1]), , drop = FALSE]
        list(index = unique(at[, 1]), prediction = predicted[at][1])
      },
      losses,
      predictions[names(losses)]
    )
  }
}

caution_infinite <- function(scores, rows, observed) {
  infinite <- scores[["infinite"]]
  if (is.null(infinite)) {
    return(NULL)
  }
  first <- infinite[[1]]
  paste0(
    "The ",
    metric_of(scores)$label,
    " is infinite for ",
    name_models(names(infinite)),
    ". ",
    if (length(infinite) > 1) "The first" else "It",
    " predicts ",
    format_value(signif(first$prediction, 4)),
    " in row ",
    rows[[first$index[[1]]]],
    ", where the outcome is ",
    format_value(observed[[first$index[[1]]]]),
    if (length(first$index) > 1) {
      paste(
        ", and fails likewise in",
        count_of(length(first$index) - 1, "more row")
      )
    },
    ". A prediction must be in range, and leave the outcome a chance; none is",
    " clipped.",
    if (all(is.finite(scores$table$rmse))) {
      other <- if (scores$scored_as$yes_no) "Brier score" else "RMSE"
      paste(" The", other, "stays finite.")
    }
  )
}

# Scored cases with a predictor that lies beyond its training values by more
# than their whole range: a table of index and reason. Only the
# most extreme predictions and the `suspects` are looked at, because a far value
# that moves no prediction can't move a ranking.
find_outside <- function(contest, predictions, suspects) {
  plan <- contest$plan
  scored <- scored_index(plan)
  farthest <- lapply(predictions[names(predictions) != BASELINE], function(x) {
    which_largest(abs(case_means(x) - sum(x) / length(x)), 3)
  })
  suspects <- unique(c(utils::head(suspects, 10), unlist(farthest)))
  index <- scored[suspects]
  frame <- contest$cases$frame
  inputs <- unique(unlist(lapply(contest$forms, function(form) {
    inputs_of(form$variables)
  })))
  columns <- Filter(
    function(x) column_kind(x) %in% c("numbers", "dates", "date-times"),
    clean_frame(frame[inputs])
  )
  far <- function(value, ends) {
    isTRUE(diff(ends) > 0 && abs(value - mean(ends)) > 1.5 * diff(ends))
  }
  ends_of <- function(x) suppressWarnings(range(x, na.rm = TRUE))

  # Any training rows' range is a quick lower bound on that of them all.
  first <- utils::head(training_index(plan, 1, plan$folds[index[[1]], 1]), 200)
  first <- setdiff(first, index)
  if (length(first) < LEAST_TAIL_CASES / 2 || length(columns) == 0) {
    return(NULL)
  }
  numbers <- function(rows) {
    lapply(columns, function(x) as.double(.subset(x, rows)))
  }
  screen <- extremes(numbers(first))
  gaps <- abs(do.call(rbind, numbers(index)) - colMeans(screen))
  flags <- gaps > 1.5 * (screen[2, ] - screen[1, ])
  found <- list()
  for (name in names(which(rowSums(flags, na.rm = TRUE) > 0))) {
    x <- as.double(unclass(columns[[name]]))
    flagged <- which(flags[name, ])
    for (i in flagged) {
      train <- training_index(plan, 1, plan$folds[index[[i]], 1])
      ends <- ends_of(x[setdiff(train, index[flagged])])
      if (far(x[[index[[i]]]], ends)) {
        shown <- columns[[name]][match(c(x[[index[[i]]]], ends), x)]
        shown <- format_settings(signif_setting(shown))
        found[[length(found) + 1]] <- new_table(
          index = suspects[[i]],
          reason = sprintf(
            "%s is %s, against %s to %s",
            name,
            shown[[1]],
            shown[[2]],
            shown[[3]]
          )
        )
      }
    }
  }
  do.call(rbind, found)
}

# Each model's mean loss in some `repeats`, less the cases in `dropped`.
rescore_without <- function(
  runs,
  dropped,
  observed,
  sampling,
  metric,
  repeats = NULL
) {
  kept <- seq_along(observed)[-dropped]
  vapply(runs, mean_loss_at, 0, kept, observed, metric$loss, sampling, repeats)
}

# From each model's mean loss with and without some rows.
state_survival <- function(before, after, n_rows) {
  ranking <- function(means) {
    names(before)[order(signif(means[names(before)], 10))]
  }
  first <- ranking(after)[[1]]
  them <- agree(n_rows, "it", "them")
  if (identical(ranking(before), ranking(after))) {
    paste0("The ranking is the same without ", them, ".")
  } else if (ranking(before)[[1]] == first) {
    paste0(
      "Without ",
      them,
      " the ranking changes, but ",
      first,
      " stays first."
    )
  } else {
    paste0("Without ", them, " the ranking changes: ", first, " comes first.")
  }
}

# `rows` are the scored cases' numbers in the data. `without(index)` gives each
# model's mean loss without those, or NULL.
caution_rows <- function(scores, rows, without, outside = NULL) {
  dominant <- scores$dominant
  index <- union(dominant$index, outside$index)
  if (length(index) == 0 || length(rows) < 3) {
    return(NULL)
  }
  table <- scores$table[scores$table$model != BASELINE, ]
  after <- if (nrow(table) > 1) without(index)
  before <- stats::setNames(standing(table, scores), table$model)
  paste(
    c(
      if (!is.null(dominant)) state_dominant(dominant, rows, metric_of(scores)),
      if (!is.null(outside)) state_outside(outside, rows),
      if (!is.null(after) && !anyNA(after)) {
        state_survival(before, after, length(index))
      }
    ),
    collapse = " "
  )
}

state_dominant <- function(dominant, rows, metric) {
  paste0(
    capitalise(name_rows(rows[dominant$index])),
    agree(length(dominant$index), " supplies ", " supply "),
    format_percent(dominant$share),
    " of the ",
    metric$loss$name,
    " of ",
    dominant$model,
    "."
  )
}

state_outside <- function(outside, rows) {
  index <- unique(outside$index)
  paste0(
    capitalise(name_rows(rows[index])),
    agree(length(index), " lies", " lie"),
    " far outside the training data (",
    if (length(index) > 1) "in the first, ",
    outside$reason[[1]],
    ")."
  )
}
