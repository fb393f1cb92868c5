# The one path from held-out predictions to a table of scores.

check_scoring <- function(
  metric,
  reference,
  interval,
  level,
  names,
  intervals = c("auto", "none")
) {
  reference <- force_text(reference)
  if (is_number(reference) && reference %in% seq_along(names)) {
    reference <- names[[reference]]
  }
  if (identical(reference, MEDIAN_BASELINE)) {
    reference <- BASELINE
  }
  known <- rlang::is_string(reference) && reference %in% c(names, BASELINE)
  if (!is.null(reference) && !known) {
    refuse_argument(
      reference,
      "reference",
      join(quoted(c(names, BASELINE)), "or", 8)
    )
  }
  list(
    metric = METRICS[[check_choice(metric, union("rmse", names(METRICS)))]],
    reference = reference,
    interval = check_choice(interval, intervals),
    level = check_level(level)
  )
}

# `runs` is a named list, baseline last. `sampling` is as in score-intervals.R.
# `find_bounds` is as rule_bounds().
score_models <- function(
  observed,
  runs,
  sampling,
  scoring,
  find_bounds = rule_bounds
) {
  metric <- scoring$metric
  losses <- lapply(runs, losses_of, observed, metric$loss)
  tails <- lapply(losses, loss_tail, sampling$weights)
  scores <- list(
    table = score_table(runs, observed, sampling$weights, metric$loss, losses),
    predictions = lapply(runs, `[[`, metric$loss$prediction),
    metric = metric$name,
    level = scoring$level
  )

  estimates <- stats::setNames(scores$table[[metric$name]], names(runs))
  same_as <- function(name) {
    predictions <- scores$predictions
    vapply(predictions, same_predictions, NA, predictions[[name]], observed)
  }
  own <- setdiff(names(runs), BASELINE)
  scores$best <- names(which.max(same_as(names(which.min(estimates[own])))))
  scores$reference <- scoring$reference %||% scores$best
  twins <- same_as(scores$reference)
  scores$twins <- setdiff(names(which(twins)), scores$reference)
  scores$optimism <- if (isFALSE(scoring$picks)) {
    0
  } else {
    selection_optimism(losses[own], sampling)
  }
  scores$obstacle <- if (scoring$interval == "none") {
    ""
  } else {
    interval_obstacle(sampling, length(observed))
  }
  scores$dominant <- find_dominant(tails[own])

  bounds <- matrix(
    NA_real_,
    4,
    length(runs),
    dimnames = list(NULL, names(runs))
  )
  if (is.null(scores$obstacle)) {
    rivals <- if (is.null(scoring$reference)) length(own) else 2
    verdicts <- Map(
      function(tail, predicted) {
        errors <- if (metric$loss$tail_prone) {
          error_shape(observed, predicted, sampling$weights)
        }
        judge_tail(tail, errors)
      },
      tails,
      scores$predictions
    )
    bounds[] <- finish_bounds(
      find_bounds(scores, losses, sampling, rivals),
      vapply(verdicts, `[[`, 0, "raise"),
      scores
    )
    bounds[3:4, twins] <- 0
    if (metric$loss$tail_prone) {
      scores$withheld <- names(which(!vapply(verdicts, `[[`, NA, "trusted")))
      bounds[1:2, scores$withheld] <- NA
    }
  }
  scores$table[c(
    "conf.low",
    "conf.high",
    "diff",
    "diff.low",
    "diff.high"
  )] <- new_table(
    low = bounds[1, ],
    high = bounds[2, ],
    diff = ifelse(twins, 0, estimates - estimates[[scores$reference]]),
    diff.low = bounds[3, ],
    diff.high = bounds[4, ]
  )
  scores
}

# Every metric for every run. `losses` are those under the `known` loss.
score_table <- function(runs, observed, weights, known, losses) {
  means <- list()
  table <- list(model = names(runs))
  for (metric in METRICS) {
    loss <- metric$loss
    if (is.null(means[[loss$name]])) {
      own <- if (identical(loss, known)) {
        losses
      } else {
        lapply(runs, losses_of, observed, loss)
      }
      means[[loss$name]] <- vapply(own, mean_loss, 0, weights)
    }
    table[[metric$name]] <- metric$finish(means[[loss$name]])
  }
  table$r.squared <- r_squared(table$mse, table$mse[[BASELINE]])
  do.call(new_table, table)
}

# Differences this small are rounding, and would pass for evidence if tested.
same_predictions <- function(a, b, observed) {
  if (identical(a, b)) {
    return(TRUE)
  }
  slack <- 1e-9 *
    diff(extremes(list(observed))[, 1]) +
    1e-13 * abs(observed[[1]])
  abs(a[[1]] - b[[1]]) <= slack && all(abs(a - b) <= slack)
}
