# Held-out predictions of a generalised linear model. The folds that share the
# design are refitted together, from the fit of all the cases (src/refit.h). Any
# that this can't settle, as under separation, is fitted as fit() would.

#' @export
cross_predict.twofold_glm <- function(
  model,
  design,
  plan,
  progress,
  digest = NULL
) {
  check_replayable(design$blueprint$variables)
  whole <- unless_refused(fit_glm(design, model$reduce_bias))
  predict_runs(plan, refit_run, progress, model, design, whole, digest)
}

refit_run <- function(run, progress, plan, model, design, whole, digest) {
  changes <- changes_by_fold(model, design, plan, run)
  labels <- fold_labels(plan, run)
  together <- setdiff(labels, as.integer(names(changes)))
  if (!can_refit_together(design, whole)) {
    together <- integer()
  }
  result <- list(unseen = unseen_when_held_out(design, plan, run))
  done <- 0
  size <- min(folds_per_call(model, design, plan, run), FOLDS_PER_CALL)
  for (own in in_batches(together, size)) {
    batch <- refit_batch(design, plan, run, own, whole, digest)
    result <- merge_batch(result, batch)
    labels <- setdiff(labels, batch$labels)
    done <- done + length(batch$labels)
    progress(done / (done + length(labels)))
  }
  spread_tasks(
    labels,
    refit_fold,
    function(share) progress(1 - (1 - share) / (1 + done / length(labels))),
    model,
    design,
    plan,
    run,
    changes,
    whole,
    digest,
    .take = function(batch) {
      result <<- merge_batch(result, batch)
      NULL
    }
  )
  result
}

can_refit_together <- function(design, whole) {
  isFALSE(whole$reduced) &&
    is.null(whole[["separation"]]) &&
    is.null(whole[["theta"]]) &&
    is.null(design[["absorbed"]]) &&
    all(are_gap_columns(design$blueprint)[whole$aliases$columns])
}

# As from predict_batch(), for those of the `labels` that settle.
refit_batch <- function(design, plan, run, labels, whole, digest) {
  family <- design$blueprint$family
  cells <- relabel(run_cells(plan, run), labels, 0L)
  layout <- untuned_layout(plan, run, labels)
  # Columns for gaps that the others reproduce in every case are not needed.
  kept <- !seq_along(design$columns) %in% whole$aliases$columns
  design$columns <- design$columns[kept]
  solved <- native_refit_jobs(
    design,
    family,
    layout,
    cells,
    whole$solution[c(TRUE, kept)],
    NULL
  )
  mean_of <- function(k) {
    inverse_link(family, linear_predictor(design, solved$solutions[, k]))
  }
  settled <- which(!is.na(solved$solutions[1, ]))
  target <- settled[labels[settled] %in% target_label(plan, run)]
  list(
    labels = labels[settled],
    cells = cells,
    predicted = inverse_link(family, add_offset(solved$predicted, design)),
    fitted = if (length(target) > 0) mean_of(target),
    digests = lapply(if (!is.null(digest)) settled, function(k) {
      train <- training_index(plan, run, labels[[k]])
      digest(mean_of(k)[train], train)
    })
  )
}

# The same for one fold, which learns any of its `changes` for itself.
refit_fold <- function(
  label,
  progress,
  model,
  design,
  plan,
  run,
  changes,
  whole,
  digest
) {
  which <- changes[[as.character(label)]]
  if (!is.null(which) || length(variables_with_gaps(design$blueprint)) > 0) {
    names <- design$blueprint$names
    design <- fold_design(design, plan, run, label, which)
    whole <- if (is.null(which) && identical(names, design$blueprint$names)) {
      whole
    }
  }
  train <- training_index(plan, run, label)
  training <- take_cases(design, train)
  predicted <- in_fold(plan, run, label, {
    solved <- fit_glm(training, model$reduce_bias, whole)
    predict_design(model, solved, design, "average", training)
  })
  cells <- as.integer(run_cells(plan, run) == label)
  list(
    labels = label,
    cells = cells,
    predicted = ifelse(cells > 0, predicted, NA_real_),
    fitted = if (label %in% target_label(plan, run)) predicted,
    digests = if (!is.null(digest)) list(digest(predicted[train], train)),
    unseen = design[["unseen"]]
  )
}
