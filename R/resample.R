# Held-out predictions of one model under a plan (split.R).
#
# The result has
#   predicted  a row per case and a column per run; NA where never held out
#   fitted     the predictions of the model whose error is being estimated: the
#              one fitted to all rows or, in a holdout, to the training rows
#   unseen     by variable, the cases held out with a level that training lacked

cross_predict <- function(model, form, cases, plan) UseMethod("cross_predict")

#' @export
cross_predict.twofold_known <- function(model, form, cases, plan) {
  design <- replay_frame(model$blueprint, cases$frame, cases$rows$used)
  predicted <- predict_design(known_fields(model), design, "error")
  list(predicted = ifelse(plan$folds > 0L, predicted, NA_real_))
}

#' @export
cross_predict.twofold_model <- function(model, form, cases, plan) {
  design <- learn_design(model, form, cases, plan$n_train)
  check_replayable(design$blueprint$variables)
  runs <- lapply(seq_len(ncol(plan$folds)), function(run) {
    fold <- plan$folds[, run]
    # A label that no row has holds nothing out, and so gives the fit to all.
    target <- if (plan$holdout) {
      1L
    } else if (run == 1) {
      max(fold) + 1L
    }
    predict_run(model, design, fold, run, target)
  })
  unseen <- unlist(lapply(runs, `[[`, "unseen"), recursive = FALSE)
  list(
    predicted = vapply(runs, `[[`, double(design$n), "predicted"),
    fitted = runs[[1]]$fitted,
    unseen = unseen
  )
}

# C holds the moments of each fold in a call, so this bounds its memory.
FOLDS_PER_CALL <- 32L

# One pass over the folds. Most share the design. A fold whose training rows
# would learn something else from the data gets a design of its own.
predict_run <- function(model, design, fold, run, target) {
  n_folds <- max(fold)
  learnt <- variables_to_relearn(model, design$blueprint)
  lacking <- folds_lacking_levels(design, fold)
  own <- if (length(learnt) > 0) seq_len(n_folds) else unique(unlist(lacking))

  predicted <- NULL
  shared <- setdiff(seq_len(n_folds), own)
  if (n_folds == design$n && length(shared) > 0) {
    predicted <- predict_each_left_out(model, design)
    shared <- intersect(shared, fold[is.na(predicted)])
  }
  shared <- union(shared, setdiff(target, own))
  batches <- c(split(shared, (seq_along(shared) - 1L) %/% FOLDS_PER_CALL), own)

  fitted <- NULL
  unseen <- list()
  cli::cli_progress_bar(paste("Repeat", run), total = length(batches))
  for (labels in batches) {
    local <- design
    if (labels[[1]] %in% own) {
      changed <- union(
        learnt,
        which(vapply(lacking, is.element, NA, el = labels))
      )
      local <- in_fold(
        relearn_design(design, which(fold != labels), changed),
        labels,
        run
      )
      unseen <- c(unseen, unseen_rows(local))
    }
    batch <- match(fold, labels, nomatch = 0L)
    at <- match(c(target, 0L)[[1]], labels, nomatch = 0L)
    solved <- native_cross_validate("ols", local, batch, length(labels), at)
    if (is.null(predicted)) {
      predicted <- add_offset(solved$predicted, local)
    } else {
      held_out <- which(batch > 0L)
      predicted[held_out] <- add_offset(solved$predicted, local)[held_out]
    }
    if (at > 0) {
      fitted <- add_offset(solved$fitted, local)
    }
    cli::cli_progress_update()
  }
  list(predicted = predicted, fitted = fitted, unseen = unseen)
}

in_fold <- function(code, fold, run) {
  add_context(code, paste0("Fold ", fold, " of repeat ", run, " failed."))
}

# Raises our errors again under a line that says where they arose.
add_context <- function(code, context) {
  withCallingHandlers(code, twofold_error = function(error) {
    error$call <- NULL
    kind <- sub("twofold_error_", "", class(error)[[1]], fixed = TRUE)
    refuse(kind, "{context}", parent = error)
  })
}

# Least squares depends only on the space that the columns span. Learning a
# polynomial's basis or a scale again leaves that space as it is, provided that
# each term which holds the variable is also there without it.
variables_to_relearn <- function(model, blueprint) {
  learnt <- which(vapply(blueprint$variables, function(v) isTRUE(v$learnt), NA))
  terms <- unname(c(blueprint$terms, if (blueprint$intercept) list(integer())))
  keeps_span <- function(i) {
    margins <- lapply(Filter(function(term) i %in% term, terms), setdiff, i)
    blueprint$variables[[i]]$affine && all(margins %in% terms)
  }
  if (inherits(model, "twofold_ols")) {
    Filter(Negate(keeps_span), learnt)
  } else {
    learnt
  }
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
  if (!inherits(model, "twofold_ols")) {
    return(rep(NA_real_, design$n))
  }
  solved <- fit_design(model, design)
  leverage <- ols_basis(design, solved$factor, keep = FALSE)$leverage
  leverage[leverage > MOST_SHORTCUT_LEVERAGE] <- NA
  residuals <- design$response - linear_predictor(design, solved$solution)
  design$response - residuals / (1 - leverage)
}
