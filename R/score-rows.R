# Single rows that carry a score, or that the training rows say little about.

# The share of n squared normal errors that the largest passes once in 1,000.
share_by_chance <- function(n) {
  stats::qbeta(0.001 / n, 0.5, (n - 1) / 2, lower.tail = FALSE)
}

# Under this many cases say nothing of a tail.
LEAST_TAIL_CASES <- 20

loss_shares <- function(losses, weights) {
  losses <- rowMeans(losses) * (weights %||% 1)
  losses / sum(losses)
}

# The positions of the `count` largest values, largest first.
largest <- function(x, count) {
  n <- length(x)
  least <- sort(x, partial = n - min(count, n) + 1)[[n - min(count, n) + 1]]
  top <- which(x >= least)
  utils::head(top[order(-x[top])], count)
}

# The worst 1% of cases, if they supply over half of the loss.
long_tail <- function(shares) {
  n <- length(shares)
  if (n < LEAST_TAIL_CASES || anyNA(shares)) {
    return(NULL)
  }
  worst <- largest(shares, ceiling(n / 100))
  if (sum(shares[worst]) > max(0.5, share_by_chance(n))) worst
}

has_long_tail <- function(losses, weights) {
  !is.null(long_tail(loss_shares(losses, weights)))
}

# For the model whose loss is most concentrated: list(model, cases, share), and
# all `models` with such cases; or NULL. A case dominates if it supplies a
# tenth, and more than chance would.
find_dominant <- function(losses, weights) {
  n <- nrow(losses[[1]])
  found <- Map(
    function(own, model) {
      shares <- loss_shares(own, weights)
      cases <- which(shares > max(0.1, share_by_chance(max(n, 2))))
      cases <- cases[order(-shares[cases])]
      cases <- if (length(cases) > 0) cases else long_tail(shares)
      list(model = model, cases = cases, share = sum(shares[cases]))
    },
    losses,
    names(losses)
  )
  shares <- vapply(found, `[[`, 0, "share")
  if (any(shares > 0)) {
    c(found[[which.max(shares)]], list(models = names(which(shares > 0))))
  }
}

# Scored cases with a predictor that lies beyond its training values by more
# than their whole range: a table of case, column, value, low and high. Only the
# most extreme predictions and the `suspects` are looked at, because a far value
# that moves no prediction can't move a ranking.
find_outside <- function(contest, predictions, suspects) {
  plan <- contest$plan
  scored <- scored_cases(plan) %||% seq_len(nrow(plan$folds))
  extremes <- lapply(predictions[names(predictions) != BASELINE], function(x) {
    largest(abs(x[, 1] - mean(x[, 1])), 3)
  })
  suspects <- unique(c(utils::head(suspects, 10), unlist(extremes)))
  cases <- scored[suspects]
  frame <- contest$cases$frame
  inputs <- unique(unlist(lapply(contest$forms, function(form) {
    inputs_of(form$variables)
  })))
  columns <- Filter(function(x) is.numeric(x) && !is.matrix(x), frame[inputs])
  far <- function(value, ends) {
    diff(ends) > 0 & abs(value - mean(ends)) > 1.5 * diff(ends)
  }
  ends_of <- function(x) as.double(range(x, na.rm = TRUE))

  # Any training rows' range is a quick lower bound on that of them all.
  first <- utils::head(training_cases(plan, 1, plan$folds[cases[[1]], 1]), 200)
  first <- setdiff(first, cases)
  found <- list()
  for (name in if (length(first) >= LEAST_TAIL_CASES / 2) names(columns)) {
    x <- columns[[name]]
    ends <- ends_of(x[first])
    flagged <- which(abs(x[cases] - mean(ends)) > 1.5 * diff(ends))
    for (i in flagged) {
      train <- training_cases(plan, 1, plan$folds[cases[[i]], 1])
      ends <- ends_of(x[setdiff(train, cases[flagged])])
      if (far(x[[cases[[i]]]], ends)) {
        found[[length(found) + 1]] <- new_table(
          case = suspects[[i]],
          column = name,
          value = x[[cases[[i]]]],
          low = ends[[1]],
          high = ends[[2]]
        )
      }
    }
  }
  do.call(rbind, found)
}

# Whether the user's models would rank the same if `cases` were not scored.
state_survival <- function(cases, runs, observed, sample, scores) {
  runs <- runs[names(runs) != BASELINE]
  if (length(runs) < 2 || length(cases) >= length(observed)) {
    return(NULL)
  }
  losses <- lapply(runs, losses_of, observed, scores$metric)
  ranking <- function(kept) {
    means <- vapply(
      losses,
      function(own) mean_loss(take(own, kept), sample$weights[kept]),
      0
    )
    names(runs)[order(signif(means, 10))]
  }
  before <- ranking(seq_along(observed))
  after <- ranking(-cases)
  them <- agree(length(cases), "it", "them")
  if (identical(before, after)) {
    paste0("The ranking is the same without ", them, ".")
  } else if (before[[1]] == after[[1]]) {
    paste0(
      "Without ",
      them,
      " the ranking changes, but ",
      after[[1]],
      " stays first."
    )
  } else {
    paste0(
      "Without ",
      them,
      " the ranking changes: ",
      after[[1]],
      " comes first."
    )
  }
}

# `rows` are the scored cases' numbers in the data.
caution_rows <- function(scores, runs, observed, sample, rows, outside = NULL) {
  dominant <- scores$dominant
  cases <- union(dominant$cases, outside$case)
  sentences <- c(
    if (!is.null(dominant)) state_dominant(dominant, rows, scores$metric),
    if (!is.null(outside)) state_outside(outside, rows),
    if (length(cases) > 0) state_survival(cases, runs, observed, sample, scores)
  )
  c(
    if (length(sentences) > 0) paste(sentences, collapse = " "),
    if (length(scores$withheld) > 0) {
      paste0(
        "A few rows supply most of the squared error of ",
        name_models(scores$withheld),
        ", so no interval for the ",
        METRICS[[scores$metric]],
        " can be trusted. Go by the differences, or use metric = \"mae\"."
      )
    }
  )
}

state_dominant <- function(dominant, rows, metric) {
  paste0(
    capitalise(name_rows(rows[dominant$cases])),
    agree(length(dominant$cases), " supplies ", " supply "),
    format_percent(dominant$share),
    " of the ",
    if (metric == "mae") "absolute" else "squared",
    " error of ",
    dominant$model,
    "."
  )
}

state_outside <- function(outside, rows) {
  first <- outside[1, ]
  cases <- unique(outside$case)
  paste0(
    capitalise(name_rows(rows[cases])),
    agree(length(cases), " lies", " lie"),
    " far outside the training data (",
    first$column,
    " is ",
    format_value(signif(first$value, 4), ","),
    ", against ",
    paste(
      format_value(signif(c(first$low, first$high), 4), ","),
      collapse = " to "
    ),
    ")."
  )
}
