# Describes training and test sets to C (src/resample.h).
#
# Each vector in a layout's `labels` cuts the cases into parts, numbered on from
# those before, with 0 for a case in none. A set is a vector of part numbers. A
# job is a set to train on, with the trials that tune the model for it.

new_layout <- function(cuts, jobs) {
  list(
    labels = lapply(cuts, `[[`, "part"),
    n_parts = vapply(cuts, `[[`, 1L, "n_parts"),
    jobs = jobs
  )
}

new_job <- function(train, trains = list(), tests = list(), n_runs = 1L) {
  list(
    train = train,
    trial_trains = trains,
    trial_tests = tests,
    n_runs = n_runs
  )
}

# One job, for the cases in `train` (NULL for all).
single_layout <- function(n, train = NULL) {
  part <- if (is.null(train)) rep(1L, n) else replace(integer(n), train, 1L)
  new_layout(list(list(part = part, n_parts = 1L)), list(new_job(1L)))
}

untuned_layout <- function(plan, run, labels) {
  cut <- cut_run(plan, run, labels)
  new_layout(list(cut), lapply(cut$train, new_job))
}

# Each job is tuned on the run's other folds, which costs no pass over the data.
nested_layout <- function(plan, run, labels) {
  folds <- seq_len(plan$n_folds[[run]])
  jobs <- lapply(labels, function(label) {
    train <- setdiff(folds, plan[["held"]][[label]] %||% label)
    trains <- lapply(seq_along(train), function(k) train[-k])
    new_job(train, trains, as.list(train))
  })
  new_layout(list(list(part = plan$folds[, run], n_parts = max(folds))), jobs)
}

# Several layouts of the same cases, each with one job, as one.
join_layouts <- function(layouts) {
  sizes <- lapply(layouts, `[[`, "n_parts")
  totals <- vapply(sizes, sum, 1L)
  list(
    labels = unlist(lapply(layouts, `[[`, "labels"), recursive = FALSE),
    n_parts = unlist(sizes),
    jobs = Map(shift_job, layouts, cumsum(totals) - totals)
  )
}

shift_job <- function(layout, before) {
  job <- layout$jobs[[1]]
  trains <- lapply(job$trial_trains, `+`, before)
  tests <- lapply(job$trial_tests, `+`, before)
  new_job(job$train + before, trains, tests, job$n_runs)
}

# One job, for the cases in `train` (NULL for all), tuned by a plan for those.
tuned_layout <- function(plan, design, train = NULL) {
  cuts <- lapply(seq_len(ncol(plan$folds)), function(run) {
    cut <- cut_run(plan, run, seq_len(plan$n_folds[[run]]))
    if (!is.null(train)) {
      cut$part <- replace(integer(design$n), train, cut$part)
    }
    cut
  })
  sizes <- vapply(cuts, `[[`, 1L, "n_parts")
  if (!is_wide(design$blueprint, nrow(plan$folds))) {
    check_limit(
      sum(sizes) * length(design$columns)^2,
      "tuning_moments",
      "cross-products for `tuning`",
      "Use fewer folds or repeats."
    )
  }
  sets <- function(side) {
    before <- cumsum(sizes) - sizes
    shifted <- lapply(seq_along(cuts), function(k) {
      lapply(cuts[[k]][[side]], `+`, before[[k]])
    })
    unlist(shifted, recursive = FALSE)
  }
  job <- new_job(seq_len(sizes[[1]]), sets("train"), sets("test"), length(cuts))
  new_layout(cuts, list(job))
}
