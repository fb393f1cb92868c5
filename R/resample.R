# Held-out predictions of one model, from its design, under a plan (plan.R).
#
# The result has
#   predicted  a row per cell and a column per run; NA where never held out
#   fitted     the predictions of the fit whose error is being estimated
#   unseen     by variable, the cases held out with a level that training lacked
#   undetermined  the rows that were predicted without some terms
#   digests    by run and label, what `digest(fitted, train)` makes of that
#              fit's predictions for its own training cases. A linear model
#              also passes it the columns that the fit needs of new rows.

cross_predict <- function(model, design, plan, progress, digest = NULL) {
  UseMethod("cross_predict")
}

#' @export
cross_predict.twofold_model <- function(
  model,
  design,
  plan,
  progress,
  digest = NULL
) {
  check_replayable(design$blueprint$variables)
  n_runs <- ncol(plan$folds)
  join_runs(lapply(seq_len(n_runs), function(run) {
    step <- progress_of_step(progress, run, n_runs)
    predict_run(model, design, plan, run, step, digest)
  }))
}

join_runs <- function(runs) {
  field <- function(name) lapply(runs, `[[`, name)
  list(
    predicted = do.call(cbind, field("predicted")),
    fitted = runs[[1]]$fitted,
    unseen = unlist(field("unseen"), recursive = FALSE),
    undetermined = unlist(field("undetermined")),
    digests = field("digests")
  )
}

# C holds the moments of each fold in a call, so this bounds its memory.
FOLDS_PER_CALL <- 32L

LEAST_NESTED_FOLDS <- 5L

tunes_on_other_folds <- function(model, plan, run) {
  k <- plan$n_folds[[run]] - (plan$kind == "pairs")
  is_tuned(model) &&
    is.null(model$tuning) &&
    plan$kind %in% c("folds", "pairs") &&
    k %in% LEAST_NESTED_FOLDS:FOLDS_PER_CALL
}

folds_per_call <- function(model, plan, run) {
  own_tuning <- is_tuned(model) && !tunes_on_other_folds(model, plan, run)
  if (own_tuning || plan$kind == "subsample") 1L else FOLDS_PER_CALL + 1L
}

# One pass over the folds. Most share the design. A fold whose training rows
# would learn something else from the data gets a design of its own.
predict_run <- function(model, design, plan, run, progress, digest) {
  changes <- changes_by_fold(model, design, plan, run)
  own <- as.integer(names(changes))
  shared <- setdiff(fold_labels(plan, run), own)
  result <- list()
  if (is.null(digest) && has_shortcut(model, plan, run)) {
    result$predicted <- predict_each_left_out(model, design)
    shared <- setdiff(shared, run_cells(plan, run)[!is.na(result$predicted)])
  }
  call <- (seq_along(shared) - 1L) %/% folds_per_call(model, plan, run)
  batches <- c(split(shared, call), own)
  for (i in seq_along(batches)) {
    labels <- batches[[i]]
    local <- if (labels[[1]] %in% own) {
      fold_design(design, plan, run, labels, changes[[as.character(labels)]])
    }
    step <- progress_of_step(progress, i, length(batches))
    batch <- predict_batch(
      model,
      local %||% design,
      plan,
      run,
      labels,
      step,
      digest
    )
    result <- merge_batch(result, batch)
    result$unseen <- c(result$unseen, local$unseen)
    step(1)
  }
  result
}

has_shortcut <- function(model, plan, run) {
  plan$kind == "folds" &&
    count_labels(plan, run) == nrow(plan$folds) &&
    has_trait(model, "leave_one_out")
}

batch_layout <- function(model, design, plan, run, labels) {
  if (!is_tuned(model)) {
    return(untuned_layout(plan, run, labels))
  }
  if (tunes_on_other_folds(model, plan, run)) {
    return(nested_layout(plan, run, labels))
  }
  use_seed(fold_seed(plan, run, labels))
  train <- training_index(plan, run, labels)
  tuning <- add_context(
    tuning_plan(model, design, train),
    "A training set can't be split for tuning."
  )
  tuned_layout(tuning, design, train)
}

predict_batch <- function(model, design, plan, run, labels, progress, digest) {
  cells <- relabel(run_cells(plan, run), labels, 0L)
  target <- match(target_label(plan, run) %||% 0L, labels, nomatch = 0L)
  solved <- native_cross_validate(
    native_method(model, design, plan$n_train),
    design,
    batch_layout(model, design, plan, run, labels),
    cells,
    target,
    progress
  )
  predicted <- add_offset(solved$predicted, design)
  undetermined <- predict_undetermined(
    design,
    plan,
    run,
    labels,
    cells,
    solved$use
  )
  predicted[undetermined$cells] <- undetermined$predicted
  list(
    labels = labels,
    cells = cells,
    predicted = predicted,
    fitted = if (target > 0) add_offset(solved$fitted, design),
    undetermined = design$rows[index_of_cells(undetermined$cells, plan)],
    digests = lapply(seq_along(labels)[!is.null(digest)], function(k) {
      train <- training_index(plan, run, labels[[k]])
      solution <- solved$solutions[, k]
      digest(
        linear_predictor(design, solution)[train],
        train,
        inputs_used(model, design$blueprint, solution)
      )
    })
  )
}

merge_batch <- function(result, batch) {
  if (is.null(result$predicted)) {
    result$predicted <- batch$predicted
  } else {
    held_out <- which(batch$cells > 0L)
    result$predicted[held_out] <- batch$predicted[held_out]
  }
  if (length(batch$digests) > 0) {
    result$digests[batch$labels] <- batch$digests
  }
  result$fitted <- batch$fitted %||% result$fitted
  result$undetermined <- c(result$undetermined, batch$undetermined)
  result
}

# list(cells, predicted), for the cells whose prediction their training cases
# can't determine. There are such only where those have less rank than all.
predict_undetermined <- function(design, plan, run, labels, cells, use) {
  aliased <- use == USES[["aliased"]]
  found <- list(cells = integer(), predicted = double())
  if (!any(aliased)) {
    return(found)
  }
  aliased[solve_least_squares(design)$aliases$columns, ] <- FALSE
  for (k in which(colSums(aliased) > 0)) {
    training <- take_cases(design, training_index(plan, run, labels[[k]]))
    aliases <- aliases_in_use(training, names(USES)[match(use[, k], USES)])
    own <- which(cells == k)
    index <- index_of_cells(own, plan)
    off <- rowSums(broken_relations(aliases, take_cases(design, index))) > 0
    if (any(off)) {
      terms <- unique(design$blueprint$assign[use[, k] != USES[["left out"]]])
      predicted <- predict_without_aliases(training, design, terms, index[off])
      found <- Map(c, found, list(own[off], predicted))
    }
  }
  found
}

# Dividing by 1 - h magnifies the rounding in h, so rows past this are refitted.
MOST_SHORTCUT_LEVERAGE <- 0.99

# Leave-one-out predictions that need no refit, and NA for the rest.
predict_each_left_out <- function(model, design) {
  solved <- fit_design(model, design)
  leverage <- ols_basis(design, solved$decomposition, keep = FALSE)$leverage
  leverage[leverage > MOST_SHORTCUT_LEVERAGE] <- NA
  residuals <- design$response - linear_predictor(design, solved$solution)
  design$response - residuals / (1 - leverage)
}
