#' Would more rows help?
#'
#' @description
#' Makes a *learning curve*, which shows whether collecting more data would
#' improve a model's predictions. Each model is fitted to samples of several
#' sizes, and scored both on those training rows and on held-out rows.
#'
#' A held-out error far above the training error shows *overfitting*, which more
#' rows or a simpler model would reduce. Once the two errors have met, more rows
#' won't help. Only better predictors or another form of model can then lower
#' the error.
#'
#' @details
#' Each sample is drawn from a training set of `split` and scored on the
#' matching test set, so every size is scored on the same rows. A smaller sample
#' is part of each larger one. With groups, a sample takes whole groups, except
#' that the last may be cut short. With time, it takes the latest rows. For a
#' yes/no outcome, each sample gets its share of the events.
#'
#' @inheritParams compare_predictions
#' @param sizes The numbers of training rows to try, up to the size of the
#'   smallest training set. `NULL` takes six sizes, evenly spaced on a log
#'   scale.
#' @param metric The measure of accuracy; see [metrics]. It can't be `"mse"` or
#'   `"mae"` here.
#'
#' @return An object of class `twofold_curve`, which `plot()` draws. [tidy()]
#'   and [as.data.frame()] give a row for each `model` and size `n`, with the
#'   training error `train.rmse` and the held-out `rmse`. Both are `NA` where a
#'   model can't be fitted to so few rows. Any other `metric` adds two such
#'   columns, as in `train.log.loss` and `log.loss`.
#' @concept learning curve
#' @concept sample size
#' @concept overfitting
#' @concept underfitting
#' @export
#' @examples
#' # The rich model overfits 50 rows. See how its two errors close in as the
#' # rows increase.
#' learning_curve(
#'   list(line = stations ~ mag, rich = stations ~ poly(mag, 3) * (lat + long)),
#'   quakes,
#'   sizes = c(50, 200, 800),
#'   seed = 1
#' )
learning_curve <- function(
  models,
  data,
  sizes = NULL,
  split = split_kfold(repeats = 2),
  unavailable = NULL,
  weights = NULL,
  seed = NULL,
  ...,
  scale = "auto",
  metric = NULL,
  family = NULL,
  missing = "drop",
  labels = NULL
) {
  check_no_dots(...)
  models <- as_models(models, family, data)
  models <- with_missing(models, missing, !base::missing(missing))
  models <- lapply(models, with_labels, labels, incomplete_data(data))
  asked <- read_metric(metric)
  # These have no training column of their own.
  if (isTRUE(asked$name %in% setdiff(names(METRICS), "rmse"))) {
    refuse(
      "argument",
      "A learning curve is not available for the {toupper(asked$name)}.",
      i = "Use `metric = \"rmse\"`."
    )
  }
  use_seed(seed)
  contest <- new_contest(
    models,
    data,
    check_split(split, missing(split)),
    given_roles("weights")$weights,
    unavailable,
    scale,
    scoring = list(asked = asked)
  )
  plan <- contest$plan
  metric <- contest$scoring$metric
  roles <- contest$cases$roles
  sizes <- check_sizes(sizes, plan$n_train)
  queue <- queue_index(plan, roles[["strata"]])
  plan <- as_plan(plan, "subsample", whole = plan, queue = queue)
  plan$places <- store_places(plan)
  table <- new_table(
    model = rep(names(contest$models), each = length(sizes)),
    n = sizes
  )
  points <- with_progress_bar("Cross-validating", function(progress) {
    Map(
      function(name, size, i) {
        plan$n_train <- size
        step <- progress_of_step(progress, i, nrow(table))
        curve_point(contest, name, plan, step, last = size == max(sizes))
      },
      table$model,
      table$n,
      seq_len(nrow(table))
    )
  })
  points <- matrix(unlist(points), ncol = 4, byrow = TRUE)
  table[c("train.rmse", "rmse")] <- sqrt(points[, c(1, 3)])
  table[c(training_column(metric), metric$column)] <- metric$finish(points[, c(
    2,
    4
  )])
  new_result(
    c(
      compact(list(
        metric = if (metric$column != "rmse") metric$column,
        scored_as = contest$scoring[["scored_as"]],
        labels = contest[["labels"]],
        recursed = recursed_models(plan, contest$forms),
        event = describe_scored_event(
          contest$variable,
          contest$observed,
          roles$weights,
          roles[["trials"]],
          contest[["labels"]]
        )
      )),
      list(
        table = table,
        response = contest$label,
        split = plan$description,
        holdout = plan$whole$kind == "holdout",
        scales = describe_scales(contest),
        rows = contest$cases$rows,
        cautions = contest$cases$cautions,
        sampling = list(weights = roles$weights)
      )
    ),
    "twofold_curve"
  )
}

check_sizes <- function(sizes, most) {
  if (most < 2) {
    refuse("rows", "A learning curve needs training sets of at least 2 rows.")
  }
  if (is.null(sizes)) {
    least <- min(max(10, most / 16), most / 2)
    sizes <- pmax(round(exp(seq(log(least), log(most), length.out = 6))), 2)
  }
  if (!are_counts(sizes, 2) || any(sizes > most)) {
    refuse(
      "argument",
      "`sizes` must be whole numbers from 2 to {format_count(most)}.",
      i = "That is the size of the smallest training set of `split`."
    )
  }
  sort(unique(as.integer(sizes)))
}

# For each run, the cases in the order in which samples take them.
queue_index <- function(plan, strata) {
  strata <- by_unit(strata, plan$group)
  lapply(seq_len(ncol(plan$folds)), function(run) {
    shuffle <- sample.int(nrow(plan$folds))
    if (!is.null(plan$time)) {
      order(-plan$time, shuffle)
    } else if (!is.null(plan$group)) {
      units <- if (is.null(strata)) {
        sample.int(max(plan$group))
      } else {
        order(interleave_strata(strata))
      }
      order(units[plan$group], shuffle)
    } else if (!is.null(strata)) {
      interleave_strata(strata)
    } else {
      shuffle
    }
  })
}

# Each case's place in the order in which a fold's samples take them, or NA.
# Each fold starts at its own place in the queue, so that the folds' samples are
# not all the same rows.
queue_places <- function(label, plan, run) {
  n <- nrow(plan$folds)
  trains <- replace(logical(n), training_index(plan$whole, run, label), TRUE)
  queue <- plan$queue[[run]]
  queue <- queue[trains[queue]]
  size <- length(queue)
  start <- 1
  if (is.null(plan$time)) {
    start <- 1 + floor(size * (label - 1) / plan$n_folds[[run]])
    if (!is.null(plan$group)) {
      start <- which.max(plan$group[queue] == plan$group[queue[[start]]])
    }
  }
  places <- c(
    seq.int(to = size, length.out = start - 1),
    seq_len(size - start + 1)
  )
  replace(rep(NA_integer_, n), queue, as.integer(places))
}

MOST_STORED_PLACES <- 2e7

# Those by run and label, which every size and model needs; NULL if too many.
store_places <- function(plan) {
  if (nrow(plan$folds) * sum(as.double(plan$n_folds)) <= MOST_STORED_PLACES) {
    lapply(seq_along(plan$n_folds), function(run) {
      lapply(seq_len(plan$n_folds[[run]]), queue_places, plan, run)
    })
  }
}

#' @export
training_index.twofold_plan_subsample <- function(plan, run, label) {
  places <- plan[["places"]][[run]][[label]] %||% queue_places(label, plan, run)
  which(places <= plan$n_train)
}

# Cases share a part if the same samples hold them. A bit stands for each.
#' @export
cut_run.twofold_plan_subsample <- function(plan, run, labels) {
  bits <- bitwShiftL(1L, seq_along(labels) - 1L)
  codes <- rep(1L, nrow(plan$folds))
  for (k in seq_along(labels)) {
    train <- training_index(plan, run, labels[[k]])
    codes[train] <- codes[train] + bits[[k]]
  }
  occurs <- tabulate(codes)[-1] > 0
  list(
    part = c(0L, cumsum(occurs))[codes],
    n_parts = sum(occurs),
    train = lapply(bits, function(bit) which(bitwAnd(which(occurs), bit) > 0))
  )
}

# The mean losses of training_losses(), and then the same held out. A model that
# fails on few rows gets NA, but failing on the `last` and largest size is an
# error.
curve_point <- function(contest, name, plan, progress, last) {
  run <- tryCatch(
    run_contest(contest, plan, progress, name)[[1]],
    twofold_error = function(error) if (last) stop(error)
  )
  if (is.null(run)) {
    return(rep(NA_real_, 4))
  }
  scoring <- contest$scoring
  c(
    run[["training"]] %||% c(NA, NA),
    held_out_loss(run, contest, plan, metric_of(scoring, "mse")),
    held_out_loss(run, contest, plan, scoring$metric)
  )
}

#' @export
tidy.twofold_curve <- function(x, ...) {
  x <- receive_tidy(x, ...)
  table <- x$table[x$table$model != BASELINE, ]
  row.names(table) <- NULL
  table
}

#' @export
report.twofold_curve <- function(x, full) {
  curves <- split(x$table, factor(x$table$model, unique(x$table$model)))
  sizes <- curves[[1]]$n
  at <- spaced(length(sizes), if (shows_all(full)) Inf else 6)
  shown <- curves[rows_to_show(length(curves), full, most = 5)]
  metric <- metric_of(x)
  scores <- x$table[[metric$column]]
  decimals <- metric_decimals(scores, metric)
  cells <- lapply(at, function(i) {
    values <- unlist(lapply(shown, function(curve) {
      curve[i, c(metric$column, training_column(metric))]
    }))
    format_cell(values, decimals)
  })
  names(cells) <- paste("n =", format_count(sizes[at]))
  labels <- c(rbind(names(shown), "  in training"))
  own <- curves[names(curves) != BASELINE]
  own <- own[names(own) %in% names(shown)]
  new_report(
    comparison_heading(x, "Learning curve for"),
    table_block(
      c(stats::setNames(list(labels), paste("Held-out", metric$label)), cells),
      c(
        note_hidden(length(curves) - length(shown), "model"),
        if (anyNA(scores)) {
          "Blank: the model can't be fitted to so few rows."
        },
        if (any(is.infinite(scores))) {
          "Inf: a prediction left no chance for an outcome that came."
        },
        note_deviance(x),
        x[["scales"]]
      ),
      spare = names(cells)[-c(1, length(cells))]
    ),
    text_block(state_curves(own, curves[[BASELINE]], metric, x[["recursed"]])),
    caution_block(x[["cautions"]]),
    full = full
  )
}

state_curves <- function(curves, baseline, metric, recursed) {
  last <- do.call(rbind, lapply(curves, utils::tail, 1))
  baseline <- utils::tail(baseline, 1)
  drift <- baseline_drift(baseline)
  share <- last$train.rmse / last$rmse / drift
  findings <- c(
    "training error is far below held-out error for %s: that is overfitting,",
    "a small gap between training and held-out error is left for %s,",
    "training and held-out error have nearly met for %s,",
    "the gap for %s is no wider than that of the mean alone,"
  )
  advice <- c(
    "and more rows or a simpler model should help.",
    "so more rows should help a little.",
    "so more rows would add little.",
    "so it comes from harder test rows."
  )
  kinds <- findInterval(share, c(OVERFIT_SHARE, 0.95)) + 1
  kinds <- kinds + (kinds == 3 & share * drift < 0.9)
  if (metric$column != "rmse") {
    findings[[1]] <-
      "held-out rows lose most of the training gain of %s: that is overfitting,"
    kinds <- findInterval(
      gain_kept(last, baseline, metric),
      c(LEAST_KEPT, 0.9)
    ) +
      1
  }
  models <- split(last$model, replace(kinds, last$model %in% recursed, NA))
  kind <- as.integer(names(models))
  useless <- last$model[
    metric$sign * (last[[metric$column]] - baseline[[metric$column]]) >= 0
  ]
  c(
    sprintf(
      paste("At %s,", findings[kind], advice[kind]),
      count_of(baseline$n, "row"),
      vapply(models, join, "")
    ),
    if (length(useless) > 0) {
      paste0("The mean alone predicts as well as ", join(useless, "or"), ".")
    }
  )
}
