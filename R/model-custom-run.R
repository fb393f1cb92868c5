# Trains a custom learner (model-custom.R), and predicts with it.

takes_weights <- function(model) "weights" %in% names(formals(model$fit))

# Modelling functions look for `weights` among the columns first, so a column of
# that name reaches them under this one.
weights_alias <- function(model, blueprint) {
  inputs <- if (takes_weights(model)) form_inputs(blueprint)
  if (!"weights" %in% inputs) {
    return(NULL)
  }
  formulas <- Filter(rlang::is_formula, calls_within(body(model$fit)))
  if ("weights" %in% unlist(lapply(formulas, all.vars))) {
    refuse(
      "column",
      "In the custom `fit` function, `weights` is both a column and an
       argument.",
      i = "Give the column another name."
    )
  }
  utils::tail(make.unique(c(inputs, "weights."), "."), 1)
}

# By the `names` of a learner's columns, those that it gets instead. Many
# learners can't read a name such as `lagged(x, 2)`, so that is `lagged_x_2`.
learner_aliases <- function(model, blueprint, names) {
  if (length(blueprint[["lags"]]) == 0) {
    return(c(character(), weights = weights_alias(model, blueprint)))
  }
  of_lags <- function(lag) grep(lag, names, fixed = TRUE, value = TRUE)
  lags <- unique(unlist(lapply(names(blueprint[["lags"]]), of_lags)))
  plain <- sub("_$", "", gsub("[^[:alnum:].]+", "_", lags))
  c(weights = weights_alias(model, blueprint), stats::setNames(plain, lags))
}

# Modelling functions look beside the formula for what their `weights` and
# `subset` name, and update() for `data`.
train_learner <- function(model, design) {
  data <- as_data_frame(fill_columns(design$frame, design$blueprint), design$n)
  weights <- design$weights
  response <- design$blueprint$response
  # The learner finds the trials in the response.
  if (isTRUE(response[["grouped"]])) {
    counts <- evaluate_call(response$expr, design$frame, design$blueprint$env)
    weights <- weights / unname(rowSums(counts))
  }
  formula <- learner_formula(design$blueprint)
  aliases <- learner_aliases(model, design$blueprint, names(data))
  if (length(aliases) > 0) {
    names(data)[match(names(aliases), names(data))] <- aliases
    renamed <- lapply(aliases, as.name)
    formula[2:3] <- lapply(formula[2:3], function(x) {
      do.call(substitute, list(x, renamed))
    })
  }
  env <- design$blueprint$env
  own <- environment(model$fit)
  own <- if (is.environment(own) && !isNamespace(own)) {
    Filter(Negate(is.function), as.list(own))
  }
  beside <- list(data = data, weights = weights, offset = stats::offset)
  environment(formula) <- list2env(
    c(own[setdiff(names(own), names(env))], beside),
    parent = env
  )
  # A function passed as it is, such as gam(), may not take `data` second.
  arguments <- c(
    list(quote(formula)),
    if ("data" %in% names(formals(model$fit))) {
      alist(data = data)
    } else {
      alist(data)
    },
    if (takes_weights(model)) alist(weights = weights)
  )
  use_settings(env$.settings)
  run_given("The custom", "fit", eval(as.call(c(quote(model$fit), arguments))))
}

#' @export
predict_design.twofold_custom <- function(
  model,
  solved,
  design,
  unseen = "refuse",
  training = NULL
) {
  averaged <- if (unseen == "average") category_columns(design)
  design$frame <- blanks_as_gaps(design$frame, design$blueprint)
  design <- with_few_combinations(design, training)
  for (name in union(averaged, gapless_categories(design$blueprint))) {
    x <- design$frame[[name]]
    open <- name %in% averaged | is.na(x)
    seen <- if (any(open)) training$frame[[name]]
    new <- which(open & !x %in% seen)
    if (length(new) == 0) {
      next
    }
    # Each case with a new level is predicted at every level of training.
    shares <- rowsum(
      training$weights %||% rep(1, training$n),
      number_groups(seen)
    )
    old <- seq_len(design$n)[-new]
    design <- take_cases(design, c(old, rep(new, each = length(shares))))
    design$frame[[name]] <- then_at_levels(x[old], seen, length(new))
    predicted <- predict_design(model, solved, design, unseen, training)
    at_levels <- matrix(
      utils::tail(predicted, length(new) * length(shares)),
      length(shares)
    )
    averages <- crossprod(at_levels, shares) / sum(shares)
    return(c(predicted[seq_along(old)], averages)[order(c(old, new))])
  }
  predict_learner(model, solved, design)
}

# The values `x`, and then so many `times` each of those `seen` in training.
then_at_levels <- function(x, seen, times) {
  at <- match(x, seen)
  levels <- rep(which(!duplicated(seen)), times)
  if (anyNA(at)) c(x, seen[levels]) else seen[c(at, levels)]
}

# The columns that a learner is sure to take as categories.
category_columns <- function(design) {
  unlist(lapply(design$blueprint$variables, function(variable) {
    expr <- variable$expr
    if (rlang::is_call(expr, c("factor", "as.factor", "relevel"))) {
      symbol_names(list(expr[[2]]))
    } else if (is.symbol(expr) && is.factor(design$frame[[variable$inputs]])) {
      variable$inputs
    }
  }))
}

predict_learner <- function(model, solved, design) {
  blueprint <- design$blueprint
  newdata <- as_data_frame(
    fill_columns(design$frame[inputs_of(blueprint$variables)], blueprint),
    design$n
  )
  aliases <- learner_aliases(model, blueprint, names(newdata))
  if (length(aliases) > 0) {
    newdata[aliases] <- .subset(newdata, names(aliases))
    newdata[setdiff(names(aliases), "weights")] <- NULL
  }
  use_settings(blueprint$env$.settings)
  load_packages(solved[["packages"]])
  predicted <- run_given(
    "The custom",
    "predict",
    model$predict(solved$object, newdata)
  )
  event <- blueprint$response[["event"]]
  if (!is.null(event) && NCOL(predicted) == 2) {
    column <- match(as.character(event), colnames(predicted), nomatch = 2)
    predicted <- predicted[, column]
  }
  if (is.data.frame(predicted) && ncol(predicted) == 1) {
    predicted <- predicted[[1]]
  }
  if (!is.numeric(predicted) || length(predicted) != design$n) {
    refuse(
      "learner",
      "The custom `predict` function must return
       {count_of(design$n, 'number')}, not {describe_value(predicted)}.",
      i = if (!is.null(event)) {
        "It must give the chance of the event, and not a class. Many methods do
         so with `type = \"prob\"`."
      }
    )
  }
  if (!all(is.finite(predicted))) {
    refuse(
      "learner",
      "The custom `predict` function gave no finite value for
       {name_rows(design$rows[!is.finite(predicted)])}."
    )
  }
  # as.double() would first spell out any row names.
  as.double(unname(predicted))
}

# Once the `columns` are known, their namesakes in the workspace are let go.
capture_learner <- function(model, columns = NULL) {
  functions <- list(fit = model$fit, predict = model$predict)
  replace(model, names(functions), capture_functions(functions, columns, TRUE))
}

#' @export
cross_predict.twofold_custom <- function(
  model,
  design,
  plan,
  progress,
  digest = NULL
) {
  runs <- seq_len(ncol(plan$folds))
  labels <- lapply(runs, fold_labels, plan = plan)
  run <- rep(runs, lengths(labels))
  outputs <- send_tasks(
    Map(c, run = run, label = unlist(labels)),
    run_learner_fold,
    progress,
    capture_learner(model, names(design$frame)),
    design,
    plan,
    digest
  )
  join_runs(lapply(unname(split(outputs, run)), function(folds) {
    field <- function(name) lapply(folds, `[[`, name)
    predicted <- rep(NA_real_, length(run_cells(plan, 1)))
    predicted[unlist(field("cells"))] <- unlist(field("predicted"))
    list(
      predicted = predicted,
      fitted = unlist(field("fitted")),
      unseen = unlist(field("unseen"), recursive = FALSE),
      digests = field("digest")
    )
  }))
}

run_learner_fold <- function(task, progress, model, design, plan, digest) {
  run <- task[["run"]]
  label <- task[["label"]]
  use_seed(fold_seed(plan, run, label))
  train <- training_index(plan, run, label)
  cells <- which(run_cells(plan, run) == label)
  is_target <- label %in% target_label(plan, run)
  in_fold(plan, run, label, {
    training <- take_cases(design, train)
    design$blueprint <- training$blueprint <- learn_column_fills(training)
    solved <- list(object = train_learner(model, training))
    test <- take_cases(design, index_of_cells(cells, plan))
    predicted <- if (test$n > 0) {
      predict_design(model, solved, test, "average", training)
    }
    unseen <- lapply(
      rlang::set_names(as.character(category_columns(design))),
      function(name) {
        index_of_cells(cells, plan)[
          !test$frame[[name]] %in% training$frame[[name]] &
            !is.na(test$frame[[name]])
        ]
      }
    )
    fitted <- if (is_target || !is.null(digest)) {
      predict_learner(model, solved, training)
    }
    list(
      cells = cells,
      unseen = unseen[lengths(unseen) > 0],
      predicted = predicted,
      fitted = if (is_target) spread_rows(fitted, train, nrow(plan$folds)),
      digest = if (!is.null(digest)) digest(fitted, train)
    )
  })
}
