# Held-out predictions of one model under a plan (split.R).
#
# The result has
#   predicted  a row per case and a column per run; NA where never held out
#   fitted     the predictions of the model whose error is being estimated: the
#              one fitted to all rows or, in a holdout, to the training rows
#   unseen     by variable, the cases held out with a level that training lacked
#   undetermined  the cases whose prediction rested on an aliased column

cross_predict <- function(model, form, cases, plan, progress) {
  UseMethod("cross_predict")
}

#' @export
cross_predict.twofold_known <- function(model, form, cases, plan, progress) {
  design <- replay_frame(model$blueprint, cases$frame, cases$rows$used)
  predicted <- predict_design(known_fields(model), design, "error")
  list(predicted = ifelse(plan$folds > 0L, predicted, NA_real_))
}

#' @export
cross_predict.twofold_model <- function(model, form, cases, plan, progress) {
  design <- learn_design(model, form, cases, plan$n_train)
  check_replayable(design$blueprint$variables)
  n_runs <- ncol(plan$folds)
  runs <- lapply(seq_len(n_runs), function(run) {
    predict_run(
      model,
      design,
      plan,
      run,
      progress_of_step(progress, run, n_runs)
    )
  })
  list(
    predicted = vapply(runs, `[[`, double(design$n), "predicted"),
    fitted = runs[[1]]$fitted,
    unseen = unlist(lapply(runs, `[[`, "unseen"), recursive = FALSE),
    undetermined = unlist(lapply(runs, `[[`, "undetermined"))
  )
}

# The fold whose training set gives `fitted`. A label that no row has holds
# nothing out, and so gives the fit to all rows.
target_label <- function(plan, run) {
  if (plan$holdout) {
    1L
  } else if (run == 1) {
    max(plan$folds[, 1]) + 1L
  }
}

# Every model gets the same seed in a fold, so adding one changes no other.
fold_seed <- function(plan, run, label) {
  (plan$seed + 1000003 * run + label) %% .Machine$integer.max
}

# C holds the moments of each fold in a call, so this bounds its memory.
FOLDS_PER_CALL <- 32L

LEAST_NESTED_FOLDS <- 5L

tunes_on_other_folds <- function(model, plan, run) {
  is_tuned(model) &&
    is.null(model$tuning) &&
    !plan$holdout &&
    max(plan$folds[, run]) %in% LEAST_NESTED_FOLDS:FOLDS_PER_CALL
}

# One pass over the folds. Most share the design. A fold whose training rows
# would learn something else from the data gets a design of its own.
predict_run <- function(model, design, plan, run, progress) {
  fold <- plan$folds[, run]
  n_folds <- max(fold)
  learnt <- variables_to_relearn(model, design$blueprint)
  lacking <- folds_lacking_levels(design, fold)
  own <- if (length(learnt) > 0) seq_len(n_folds) else unique(unlist(lacking))

  result <- list()
  shared <- setdiff(seq_len(n_folds), own)
  if (
    n_folds == design$n && length(shared) > 0 && inherits(model, "twofold_ols")
  ) {
    result$predicted <- predict_each_left_out(model, design)
    shared <- intersect(shared, fold[is.na(result$predicted)])
  }
  shared <- union(shared, setdiff(target_label(plan, run), own))
  alone <- is_tuned(model) && !tunes_on_other_folds(model, plan, run)
  per_call <- if (alone) 1L else FOLDS_PER_CALL + 1L
  batches <- c(split(shared, (seq_along(shared) - 1L) %/% per_call), own)

  for (i in seq_along(batches)) {
    labels <- batches[[i]]
    local <- design
    if (labels[[1]] %in% own) {
      changed <- union(
        learnt,
        which(vapply(lacking, is.element, NA, el = labels))
      )
      local <- in_fold(
        plan,
        run,
        labels,
        relearn_design(design, training_cases(plan, run, labels), changed)
      )
      result$unseen <- c(result$unseen, unseen_rows(local))
    }
    step <- progress_of_step(progress, i, length(batches))
    result <- merge_batch(
      result,
      predict_batch(model, local, plan, run, labels, step)
    )
    step(1)
  }
  result
}

predict_batch <- function(model, design, plan, run, labels, progress) {
  layout <- if (!is_tuned(model)) {
    untuned_layout(plan, run, labels)
  } else if (tunes_on_other_folds(model, plan, run)) {
    nested_layout(plan, run, labels)
  } else {
    use_seed(fold_seed(plan, run, labels))
    train <- training_cases(plan, run, labels)
    tuned_layout(
      add_context(
        tuning_plan(model, design, train),
        "A training set can't be split for tuning."
      ),
      design,
      train
    )
  }
  batch <- match(plan$folds[, run], labels, nomatch = 0L)
  target <- match(target_label(plan, run) %||% 0L, labels, nomatch = 0L)
  method <- native_method(model, design, plan$n_train)
  solved <- native_cross_validate(
    method,
    design,
    layout,
    batch,
    target,
    progress
  )
  list(
    batch = batch,
    predicted = add_offset(solved$predicted, design),
    fitted = if (target > 0) add_offset(solved$fitted, design),
    undetermined = if (inherits(model, "twofold_ols")) {
      undetermined_cases(model, design, plan, run, labels, solved$n_aliased)
    }
  )
}

merge_batch <- function(result, batch) {
  if (is.null(result$predicted)) {
    result$predicted <- batch$predicted
  } else {
    held_out <- which(batch$batch > 0L)
    result$predicted[held_out] <- batch$predicted[held_out]
  }
  result$fitted <- batch$fitted %||% result$fitted
  result$undetermined <- c(result$undetermined, batch$undetermined)
  result
}

# There are such cases only where a training set has less rank than all rows.
undetermined_cases <- function(model, design, plan, run, labels, n_aliased) {
  if (all(n_aliased == 0)) {
    return(NULL)
  }
  aliases_in <- function(design) fit_design(model, design)$aliases
  deficient <- labels[n_aliased > length(aliases_in(design)$columns)]
  unlist(lapply(deficient, function(label) {
    aliases <- aliases_in(take_cases(design, training_cases(plan, run, label)))
    test <- which(plan$folds[, run] == label)
    rows_off_aliases(aliases, take_cases(design, test))
  }))
}

in_fold <- function(plan, run, label, code) {
  add_context(
    code,
    if (label > max(plan$folds[, run])) {
      "The fit to all rows failed."
    } else {
      paste0("Fold ", label, " of repeat ", run, " failed.")
    }
  )
}

# Least squares, searched or not, depends only on the space that each term
# spans. Learning a polynomial's basis or a scale again leaves that space as it
# is, provided that each term which holds the variable is also there without it.
variables_to_relearn <- function(model, blueprint) {
  learnt <- which(vapply(blueprint$variables, function(v) isTRUE(v$learnt), NA))
  if (length(learnt) == 0 || inherits(model, "twofold_penalised")) {
    return(learnt)
  }
  terms <- unname(c(blueprint$terms, if (blueprint$intercept) list(integer())))
  keeps_span <- function(i) {
    margins <- lapply(Filter(function(term) i %in% term, terms), setdiff, i)
    blueprint$variables[[i]]$affine && all(margins %in% terms)
  }
  Filter(Negate(keeps_span), learnt)
}

# For each variable, the folds that hold every row of one of its levels.
folds_lacking_levels <- function(design, fold) {
  lapply(design$values, function(value) {
    if (!is.factor(value)) {
      return(NULL)
    }
    level <- as.integer(value)
    first <- fold[match(seq_len(nlevels(value)), level)]
    elsewhere <- tabulate(level[fold != first[level]], nlevels(value)) > 0
    unique(first[which(!elsewhere & first > 0L)])
  })
}

# Dividing by 1 - h magnifies the rounding in h, so rows past this are refitted.
MOST_SHORTCUT_LEVERAGE <- 0.99

# Leave-one-out predictions that need no refit, and NA for the rest.
predict_each_left_out <- function(model, design) {
  solved <- fit_design(model, design)
  leverage <- ols_basis(design, solved$factor, keep = FALSE)$leverage
  leverage[leverage > MOST_SHORTCUT_LEVERAGE] <- NA
  residuals <- design$response - linear_predictor(design, solved$solution)
  design$response - residuals / (1 - leverage)
}
