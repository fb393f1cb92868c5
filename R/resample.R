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
  predict_runs(plan, predict_run, progress, model, design, digest)
}

# Joins what `predict(run, progress, plan, ...)` gives for each run. The matrix
# is filled as they come, so that no prediction is held twice.
predict_runs <- function(plan, predict, progress, ...) {
  n_runs <- ncol(plan$folds)
  predicted <- NULL
  done <- 0
  runs <- spread_tasks(
    seq_len(n_runs),
    predict,
    progress,
    plan,
    ...,
    .take = function(run) {
      if (done == 0) {
        predicted <<- matrix(NA_real_, length(run$predicted), n_runs)
      }
      done <<- done + 1
      predicted[, done] <<- run$predicted
      run[names(run) != "predicted"]
    }
  )
  join_runs(runs, predicted)
}

join_runs <- function(runs, predicted = do.call(cbind, field("predicted"))) {
  field <- function(name) lapply(runs, `[[`, name)
  list(
    predicted = predicted,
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

# So many subsamples cut the cases into some 200 parts, each with its moments.
SAMPLES_PER_CALL <- 10L
MOST_COLUMNS_TO_SHARE <- 200

folds_per_call <- function(model, design, plan, run) {
  own_tuning <- is_tuned(model) && !tunes_on_other_folds(model, plan, run)
  if (own_tuning || turns_on_theta(model)) {
    return(1L)
  }
  if (plan$kind != "subsample") {
    return(FOLDS_PER_CALL + 1L)
  }
  narrow <- length(design$columns) <= MOST_COLUMNS_TO_SHARE
  if (narrow && is.null(design$blueprint[["family"]])) SAMPLES_PER_CALL else 1L
}

in_batches <- function(labels, size) {
  if (length(labels) > size) {
    split(labels, (seq_along(labels) - 1L) %/% size)
  } else if (length(labels) > 0) {
    list(labels)
  }
}

# One pass over the folds. Most share the design. A fold whose training rows
# would learn something else from the data gets a design of its own.
predict_run <- function(run, progress, plan, model, design, digest) {
  changes <- changes_by_fold(model, design, plan, run)
  absences <- absences_by_fold(model, design, plan, run, changes)
  own <- as.integer(setdiff(names(changes), names(absences)))
  shared <- fold_labels(plan, run)
  shared <- shared[!among(shared, own)]
  result <- list(unseen = unseen_when_held_out(design, plan, run))
  if (is.null(digest) && has_shortcut(model, plan, run)) {
    result$predicted <- predict_each_left_out(model, design)
    done <- run_cells(plan, run)[!is.na(result$predicted)]
    done <- done[!among(done, as.integer(names(absences)))]
    shared <- shared[!among(shared, done)]
  }
  spread_tasks(
    c(in_batches(shared, folds_per_call(model, design, plan, run)), own),
    predict_folds,
    progress,
    model,
    design,
    plan,
    run,
    digest,
    changes,
    absences,
    .move = if (length(own) > 0 && length(shared) > 1) "between" else "within",
    .take = function(batches) {
      result <<- Reduce(merge_batch, batches, result)
      NULL
    }
  )
  result
}

# A list of batches, for `labels` that share the design or one that does not.
predict_folds <- function(
  labels,
  progress,
  model,
  design,
  plan,
  run,
  digest,
  changes,
  absences
) {
  predict_own <- function(label, step) {
    which <- changes[[as.character(label)]]
    local <- fold_design(design, plan, run, label, which)
    batch <- predict_batch(model, local, plan, run, label, step, digest)
    replace(batch, "unseen", list(local$unseen))
  }
  batch <- if (labels[[1]] %in% setdiff(names(changes), names(absences))) {
    predict_own(labels, progress)
  } else {
    lacking <- absences[as.character(labels)]
    predict_batch(model, design, plan, run, labels, progress, digest, lacking)
  }
  c(list(batch), lapply(batch$unsettled, predict_own, NULL))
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

# `absences` has, for each label that lacks levels, what find_absence() gives.
# It is NULL for a fold's own design. The folds that can't share a design after
# all are left `unsettled`.
predict_batch <- function(
  model,
  design,
  plan,
  run,
  labels,
  progress,
  digest,
  absences = NULL
) {
  refills <- !is.null(absences) && shares_fills(model, design, plan$n_train)
  absences <- absences %||% vector("list", length(labels))
  cells <- relabel(run_cells(plan, run), labels, 0L)
  target <- match(target_label(plan, run) %||% 0L, labels, nomatch = 0L)
  family <- design$blueprint[["family"]]
  method <- native_method(model, design, plan$n_train)
  layout <- batch_layout(model, design, plan, run, labels)
  train_of <- function(k) training_index(plan, run, labels[[k]])
  solve <- function(design) {
    cross_validate_jobs(method, design, layout, cells, target, progress)
  }
  if (refills && fills_on_moments(design, plan$n_train)) {
    method$fills <- native_fills(design)
    solved <- excuse_markers(solve(design), method$fills)
    if (is.null(solved)) {
      return(list(unsettled = labels))
    }
  } else {
    solved <- solve_under_family(model, design, train_of(1), solve)
  }
  for (k in seq_along(labels)[!is.null(family)]) {
    in_fold(plan, run, labels[[k]], {
      check_optimum(model, design, train_of(k), solved$solutions[, k])
    })
  }
  batch <- list(
    labels = labels,
    cells = cells,
    predicted = add_offset(solved$predicted, design),
    fitted = if (target > 0) add_offset(solved$fitted, design),
    digests = lapply(seq_along(labels)[!is.null(digest)], function(k) {
      train <- train_of(k)
      solution <- solved$solutions[, k]
      digest(
        if (is.null(design[["absorbed"]])) {
          inverse_link(family, linear_predictor(design, solution)[train])
        } else {
          fitted_values(take_cases(design, train), solution)
        },
        train,
        inputs_used(model, design$blueprint, solution)
      )
    })
  )
  lacking <- lengths(absences) > 0
  short <- are_short_of_rank(design, solved$use, absences)
  # The rank of all the terms says too little of those that a search kept.
  if (refills && is.null(method$fills) && has_trait(model, "selects")) {
    short <- short | colSums(solved$use == USES[["aliased"]]) > 0
  }
  batch$unsettled <- labels[(lacking | refills) & short]
  for (k in which(lacking & !short)) {
    solution <- solved$solutions[, k]
    absence <- absences[[k]]
    batch <- average_unseen(
      batch,
      k,
      design,
      plan,
      absence,
      solution,
      k == target
    )
  }
  batch$predicted <- inverse_link(family, batch$predicted)
  batch$fitted <- if (target > 0) inverse_link(family, batch$fitted)
  for (k in which(short & !lacking & !refills)) {
    train <- train_of(k)
    own <- which(cells == k)
    index <- index_of_cells(own, plan)
    found <- predict_undetermined(design, train, index, solved$use[, k])
    batch$predicted[own[found$at]] <- found$predicted
    batch$undetermined <- c(batch$undetermined, design$rows[index[found$at]])
  }
  batch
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
  result$unseen <- c(result$unseen, batch[["unseen"]])
  result$undetermined <- c(result$undetermined, batch[["undetermined"]])
  result
}

# For each column of `use`, whether that fold's training cases may leave a
# prediction undetermined. They can only if they have less rank than all cases,
# beyond what the levels that they lack explain.
are_short_of_rank <- function(design, use, absences) {
  aliased <- use == USES[["aliased"]]
  assign <- design$blueprint$assign
  excess <- colSums(aliased)
  lacking <- which(lengths(absences) > 0)
  for (k in lacking) {
    terms <- unique(assign[use[, k] != USES[["left out"]]])
    excess[[k]] <- excess[[k]] - sum(absences[[k]]$lost %in% terms)
  }
  # Any relation may fail for an unseen level of an eliminated factor.
  if (!any(excess > 0) || !is.null(design[["absorbed"]])) {
    return(excess > 0)
  }
  common <- solve_least_squares(design)$aliases
  tied <- assign[rowSums(common$relations != 0)[-1] > 0]
  explained <- colSums(aliased[common$columns, , drop = FALSE])
  for (k in lacking) {
    explained[[k]] <- explained[[k]] * !any(absences[[k]]$lost %in% tied)
  }
  excess > explained
}

# Of the cases at `index`, those whose prediction the cases in `train` can't
# determine: list(at, predicted).
predict_undetermined <- function(design, train, index, use) {
  training <- take_cases(design, train)
  aliases <- aliases_in_use(training, names(USES)[match(use, USES)])
  broken <- broken_relations(aliases, take_cases(design, index), training)
  at <- which(rowSums(broken) > 0)
  terms <- unique(design$blueprint$assign[use != USES[["left out"]]])
  list(
    at = at,
    predicted = if (length(at) > 0) {
      predict_without_aliases(training, design, terms, index[at])
    } else {
      double()
    }
  )
}

# Dividing by 1 - h magnifies the rounding in h, so rows past this are refitted.
MOST_SHORTCUT_LEVERAGE <- 0.99

# Leave-one-out predictions that need no refit, and NA for the rest.
predict_each_left_out <- function(model, design) {
  solved <- fit_design(model, design)
  leverage <- leverages(design, solved$decomposition)
  leverage[leverage > MOST_SHORTCUT_LEVERAGE] <- NA
  fitted <- linear_predictor(design, solved$solution, solved[["effects"]])
  predicted <- design$response - (design$response - fitted) / (1 - leverage)
  predict_alone(predicted, design, solved)
}
