# Describes training and test sets to C (src/resample.h).
#
# A layout is list(labels, n_parts, fits). Each vector in `labels` cuts the
# cases into parts, numbered on from those before, with 0 for a case in none. A
# set is a vector of part numbers.

new_layout <- function(cuts, fits) {
  list(lapply(cuts, `[[`, "part"), vapply(cuts, `[[`, 1L, "n_parts"), fits)
}

new_fit <- function(
  train,
  trial_trains = list(),
  trial_tests = list(),
  runs = 1L
) {
  list(train, trial_trains, trial_tests, runs)
}

# One fit to the cases in `train` (NULL for all).
single_layout <- function(n, train = NULL) {
  part <- if (is.null(train)) rep(1L, n) else replace(integer(n), train, 1L)
  new_layout(list(list(part = part, n_parts = 1L)), list(new_fit(1L)))
}

untuned_layout <- function(plan, run, labels) {
  cut <- cut_run(plan, run, labels)
  new_layout(list(cut), lapply(cut$train, new_fit))
}

# Each fit is tuned on the run's other folds, which costs no pass over the data.
nested_layout <- function(plan, run, labels) {
  folds <- seq_len(plan$n_folds[[run]])
  fits <- lapply(labels, function(label) {
    train <- setdiff(folds, plan[["held"]][[label]] %||% label)
    new_fit(
      train,
      lapply(seq_along(train), function(k) train[-k]),
      as.list(train)
    )
  })
  new_layout(list(list(part = plan$folds[, run], n_parts = max(folds))), fits)
}

# Several layouts of the same cases, each with one fit, as one.
join_layouts <- function(layouts) {
  sizes <- lapply(layouts, `[[`, 2)
  totals <- vapply(sizes, sum, 1L)
  fits <- Map(
    function(layout, before) {
      fit <- layout[[3]][[1]]
      shift <- function(sets) lapply(sets, `+`, before)
      new_fit(fit[[1]] + before, shift(fit[[2]]), shift(fit[[3]]), fit[[4]])
    },
    layouts,
    cumsum(totals) - totals
  )
  list(unlist(lapply(layouts, `[[`, 1), recursive = FALSE), unlist(sizes), fits)
}

# One fit to the cases in `train` (NULL for all), tuned by a plan for those.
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
  fit <- new_fit(seq_len(sizes[[1]]), sets("train"), sets("test"), length(cuts))
  new_layout(cuts, list(fit))
}
