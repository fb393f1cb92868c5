# A plan is a split applied to the rows used, which are its cases.
#
#   folds    a row per case and a column per run. Labels run from 1, and each
#            names one fit, which predicts the cases that carry it. A case that
#            is never held out has 0.
#   group, time   for each case, the number of its group or the rank of its time
#   kind     "folds", "holdout", "rolling", "pairs" or "subsample"
#   n_folds  in each run
#   scored   the cases that are ever held out, or NULL for all
#   n_train  the size of the smallest training set
#
# A fit trains on all cases but its own, unless the plan's kind has other
# methods for the generics below.

new_plan <- function(folds, description, group = NULL, time = NULL) {
  sizes <- lapply(seq_len(ncol(folds)), function(run) {
    labels <- if (ncol(folds) == 1) folds else folds[, run]
    tabulate(labels, max(labels))
  })
  group <- if (is.null(time)) group
  unscored <- sum(sizes[[1]]) < nrow(folds)
  plan <- list(
    folds = folds,
    description = paste0(
      description,
      if (!is.null(group)) paste0(", ", count_of(max(group), "group"))
    ),
    group = group,
    time = time,
    n_folds = lengths(sizes),
    scored = if (unscored) which_between(folds, 1),
    n_train = nrow(folds) - max(unlist(sizes))
  )
  as_plan(plan, if (unscored) "holdout" else "folds")
}

as_plan <- function(plan, kind, ...) {
  plan[c("kind", ...names())] <- list(kind, ...)
  structure(plan, class = c(paste0("twofold_plan_", kind), "twofold_plan"))
}

# The labels of one run. There is a cell for each case, or several in a matrix.
run_cells <- function(plan, run) plan[["cells"]] %||% plan$folds[, run]

# As match(cells, labels, otherwise), which need not look at the cells where it
# would change none.
relabel <- function(cells, labels, otherwise) {
  same <- identical(labels, seq_along(labels)) &&
    min(cells) > 0L &&
    max(cells) <= length(labels)
  if (same) cells else match(cells, labels, nomatch = otherwise)
}

index_of_cells <- function(cells, plan) (cells - 1L) %% nrow(plan$folds) + 1L

# The number of labels in a run's cells.
count_labels <- function(plan, run) {
  if (is.null(plan[["held"]])) plan$n_folds[[run]] else length(plan$held)
}

# The fit whose error is being estimated, if this run makes it. A label that no
# case has holds nothing out.
target_label <- function(plan, run) {
  if (plan$kind == "holdout") {
    1L
  } else if (run == 1 && plan$kind %in% c("folds", "rolling")) {
    plan$n_folds[[1]] + 1L
  }
}

fold_labels <- function(plan, run) {
  count <- count_labels(plan, run)
  target <- target_label(plan, run)
  c(seq_len(count), target[target > count])
}

scored_index <- function(plan) plan$scored %||% seq_len(nrow(plan$folds))

# Every model gets the same seed in a fold, so adding one changes no other.
fold_seed <- function(plan, run, label) branch_seed(plan$seed, run, label)

in_fold <- function(plan, run, label, code) {
  add_context(
    code,
    if (label > count_labels(plan, run)) {
      "The fit to all rows failed."
    } else {
      paste0("Fold ", label, " of repeat ", run, " failed.")
    }
  )
}

training_index <- function(plan, run, label) UseMethod("training_index")

#' @export
training_index.twofold_plan <- function(plan, run, label) {
  which((if (ncol(plan$folds) == 1) plan$folds else plan$folds[, run]) != label)
}

# The run's cases cut into parts, finely enough for the fits in `labels`:
# list(part, n_parts), and for each of those fits its `train` and `test` sets.
cut_run <- function(plan, run, labels) UseMethod("cut_run")

#' @export
cut_run.twofold_plan <- function(plan, run, labels) {
  rest <- length(labels) + 1L
  list(
    part = relabel(plan$folds[, run], labels, rest),
    n_parts = rest,
    train = lapply(seq_along(labels), function(k) seq_len(rest)[-k]),
    test = as.list(seq_along(labels))
  )
}

# For each factor, the fits whose training cases lack one of its levels.
folds_lacking_levels <- function(plan, run, factors) {
  UseMethod("folds_lacking_levels")
}

#' @export
folds_lacking_levels.twofold_plan <- function(plan, run, factors) {
  present <- function(x) sum(tabulate(x) > 0)
  codes <- lapply(factors, as.integer)
  labels <- seq_len(count_labels(plan, run))
  counts <- vapply(
    labels,
    function(label) {
      vapply(take_rows(codes, training_index(plan, run, label)), present, 0)
    },
    double(length(codes))
  )
  lacking <- matrix(counts < vapply(codes, present, 0), length(codes))
  lapply(seq_along(codes), function(i) labels[lacking[i, ]])
}

# The same in one pass, which leave-one-out needs.
#' @export
folds_lacking_levels.twofold_plan_folds <- function(plan, run, factors) {
  fold <- plan$folds[, run]
  lapply(factors, function(value) {
    level <- as.integer(value)
    last <- replace(integer(nlevels(value)), level, fold)
    elsewhere <- tabulate(level[fold != last[level]], nlevels(value)) > 0
    unique(last[!elsewhere & last > 0L])
  })
}
