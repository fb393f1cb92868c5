# Held-out forecasts of a model whose lags are not all known at their origin
# (plan-origins.R). Each origin gets the fit that fit() would give it, and is
# then recursed.

# The `design` of all cases, with by label the `solutions` of those origins that
# would learn the same design and estimate all of it. One pass serves them all.
shared_fits <- function(model, design, cases, plan) {
  family <- design$blueprint[["family"]]
  if (!can_share_fits(model, design, cases, plan)) {
    return(NULL)
  }
  changed <- names(changes_by_fold(model, design, plan, 1))
  labels <- setdiff(fold_labels(plan, 1), as.integer(changed))
  if (!is.null(family) && length(labels) > 0) {
    whole <- unless_refused(fit_glm(design, model$reduce_bias))
    labels <- labels[can_refit_together(design, whole)]
  }
  solutions <- vector("list", max(fold_labels(plan, 1)))
  none <- integer(design$n)
  for (own in in_batches(labels, FOLDS_PER_CALL)) {
    layout <- untuned_layout(plan, 1, own)
    if (is.null(family)) {
      method <- native_method(model, design, plan$n_train)
      solved <- native_cross_validate(method, design, layout, none, 0L, NULL)
      settled <- colSums(solved$use == USES[["aliased"]]) == 0
    } else {
      solved <- native_refit_jobs(
        design,
        family,
        layout,
        none,
        whole$solution,
        NULL
      )
      settled <- !is.na(solved$solutions[1, ])
    }
    solutions[own[settled]] <- matrix_columns(solved$solutions)[settled]
  }
  list(design = design, solutions = solutions)
}

can_share_fits <- function(model, design, cases, plan) {
  blueprint <- design$blueprint
  family <- blueprint[["family"]]
  # A row that is no case may have a level that only the origin can average.
  coded <- any(vapply(design$values, is.factor, NA))
  has_trait(model, "span_only") &&
    !any(
      vapply(blueprint$variables, function(v) isTRUE(v$learnt), NA),
      absorbs(blueprint),
      fills_gaps(blueprint),
      coded && !chains_only_cases(plan, cases),
      !is.null(family) && (plan$kind != "rolling" || estimates_theta(family))
    )
}

# As from cross_predict(). With `stretched`, it also has the `stretch` of each
# cell's error (forecast-spread.R). `shared` is as from shared_fits().
cross_forecast <- function(
  model,
  form,
  cases,
  plan,
  progress,
  digest = NULL,
  stretched = FALSE,
  shared = NULL
) {
  spread <- if (has_trait(model, "linear")) spread_tasks else send_tasks
  cases$whole <- cases$whole[forecast_inputs(form)]
  cases$frame <- cases$frame[form_inputs(form)]
  cases$timeline[c("sources", "time", "unit")] <- NULL
  cases$roles$panel <- NULL
  recursive <- length(outcome_lags(form)) > 0
  cases$lags <- if (recursive) {
    lags_of(form, forecast_inputs(form))
  } else {
    lags_of(form)
  }
  cases$blank <- other_lags(form)
  folds <- spread(
    fold_labels(plan, 1),
    forecast_fold,
    progress,
    model,
    form,
    cases,
    plan,
    if (!has_trait(model, "given")) digest,
    stretched,
    shared
  )
  field <- function(name) lapply(folds, `[[`, name)
  by_cell <- function(name) {
    values <- matrix(NA_real_, nrow(plan$folds))
    values[unlist(field("cells"))] <- unlist(field(name))
    values
  }
  list(
    predicted = by_cell("predicted"),
    stretch = if (stretched) by_cell("stretch"),
    fitted = unlist(field("fitted")),
    unseen = unlist(field("unseen"), recursive = FALSE),
    digests = list(compact(field("digest")))
  )
}

forecast_fold <- function(
  label,
  progress,
  model,
  form,
  cases,
  plan,
  digest,
  stretched,
  shared
) {
  use_seed(fold_seed(plan, 1, label))
  given <- has_trait(model, "given")
  train <- if (given) seq_along(plan$folds) else training_index(plan, 1, label)
  cells <- which_between(plan$folds, label, label)
  is_target <- label %in% target_label(plan, 1) && !given
  in_fold(plan, 1, label, {
    solved <- list(solution = shared$solutions[[label]])
    design <- shared$design
    trained <- function(x) take(x, train)
    if (is.null(solved$solution)) {
      training <- keep_cases(cases, train)
      training[c("whole", "drawn")] <- list(NULL, TRUE)
      design <- learn_design(model, form, training)
      solved <- fit_design(model, design)
      trained <- identity
    }
    fitted <- if (is_target || !is.null(digest)) {
      trained(predict_design(model, solved[names(solved) != "aliases"], design))
    }
    size <- if (stretched) shock_size(model, trained(design$response) - fitted)
    origins <- lapply(
      lapply(rows_by_value(plan$cutoff[cells]), function(at) cells[at]),
      forecast_origin,
      fold_forecaster(model, solved, design, trained),
      cases,
      plan,
      size
    )
    field <- function(name) lapply(origins, `[[`, name)
    list(
      cells = unlist(field("cells")),
      predicted = unlist(field("predicted")),
      stretch = unlist(field("stretch")),
      unseen = unlist(field("unseen"), recursive = FALSE),
      fitted = if (is_target) spread_rows(fitted, train, nrow(plan$folds)),
      digest = if (!is.null(digest)) {
        inputs <- inputs_used(model, design$blueprint, solved[["solution"]])
        digest(fitted, train, inputs)
      }
    )
  })
}

# `trained` takes the training rows of one of the design's columns.
fold_forecaster <- function(model, solved, design, trained) {
  blueprint <- design$blueprint
  new_forecaster(
    model,
    solved,
    blueprint,
    function(new) predict_design(model, solved, new, "average", design),
    lapply(design$frame[blueprint$response$inputs], trained),
    trained(design$response)
  )
}

# The forecasts of the `cells` that share an origin; with the `size` of a shock,
# their stretch too.
forecast_origin <- function(cells, forecaster, cases, plan, size) {
  form <- forecaster$blueprint
  cutoff <- plan$cutoff[[cells[[1]]]]
  chain <- chain_from_origin(cases, cases$lags, cells, cutoff, cases$blank)
  chain <- prune_chain(chain)
  frame <- take_rows(cases$whole, chain$rows)
  followed <- follow_chain(forecaster, chain, frame, chain$rows)
  predicted <- followed$predicted[chain$targets]
  rows <- cases$rows$used[cells]
  if (anyNA(predicted)) {
    refuse(
      "value",
      "It has no forecast for {name_rows(rows[is.na(predicted)])}."
    )
  }
  coded <- !vapply(form$variables, function(v) is.null(v$coding), NA)
  unseen <- if (any(coded)) {
    own <- take_rows(followed$frame, chain$targets)
    lapply(find_unseen(replay_frame(form, own, rows)), function(i) cells[i])
  }
  list(
    cells = cells,
    predicted = predicted,
    unseen = unseen,
    stretch = if (!is.null(size)) {
      stretch_of_chain(forecaster, chain, followed, size)[chain$targets]
    }
  )
}
