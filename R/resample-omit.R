# Held-out predictions of least squares without each of several sets of terms.
# They follow from each fold's decomposition of all the terms (src/omit.c).

can_omit_together <- function(model, form, plan) {
  has_trait(model, "omits_columns") &&
    !absorbs(form) &&
    !has_shortcut(model, plan, 1) &&
    !waits_within(form, plan[["reach"]])
}

# For each element of `omitted`, which numbers some terms, the `predicted` and
# `fitted` of cross_predict(). NULL if a fold has aliased columns or filled
# gaps, or if the intercept's place may pass from one factor to another, since
# which columns remain then depends on the terms that do.
cross_omit <- function(model, design, omitted, plan, progress) {
  blueprint <- design$blueprint
  coded <- which(lengths(lapply(blueprint$variables, .subset2, "coding")) > 0)
  if (
    length(variables_with_gaps(blueprint)) > 0 ||
      !blueprint$intercept && length(terms_using(blueprint$terms, coded)) > 1
  ) {
    return(NULL)
  }
  n_runs <- ncol(plan$folds)
  n_cells <- length(run_cells(plan, 1))
  predicted <- lapply(omitted, function(terms) {
    matrix(NA_real_, n_cells, n_runs)
  })
  fitted <- list(NULL)
  for (run in seq_len(n_runs)) {
    changes <- changes_by_fold(model, design, plan, run)
    own <- as.integer(names(changes))
    shared <- setdiff(fold_labels(plan, run), own)
    batches <- c(in_batches(shared, FOLDS_PER_CALL + 1L), own)
    for (i in seq_along(batches)) {
      labels <- batches[[i]]
      which <- changes[[as.character(labels[[1]])]]
      local <- design
      if (!is.null(which)) {
        local <- fold_design(design, plan, run, labels, which)
      }
      batch <- omit_batch(local, omitted, plan, run, labels)
      if (is.null(batch)) {
        return(NULL)
      }
      for (s in seq_along(omitted)) {
        values <- add_offset(batch$predicted[[s]], design)
        if (length(batches) == 1) {
          predicted[[s]][, run] <- values
        } else {
          predicted[[s]][batch$held_out, run] <- values[batch$held_out]
        }
      }
      if (!is.null(batch$fitted)) {
        fitted <- lapply(batch$fitted, add_offset, design)
      }
      progress((run - 1 + i / length(batches)) / n_runs)
    }
  }
  Map(function(x, y) list(predicted = x, fitted = y), predicted, fitted)
}

omit_batch <- function(design, omitted, plan, run, labels) {
  cells <- relabel(run_cells(plan, run), labels, 0L)
  assign <- design$blueprint$assign
  solved <- native_cross_omit(
    design,
    untuned_layout(plan, run, labels),
    cells,
    match(target_label(plan, run) %||% 0L, labels, nomatch = 0L),
    lapply(omitted, function(terms) which(assign %in% terms))
  )
  if (!is.null(solved)) c(solved, list(held_out = which(cells > 0L)))
}
