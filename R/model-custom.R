#' Any R learner as a model
#'
#' Wraps a pair of functions so that [compare_predictions()] can score them on
#' the same rows and folds as every other model. Do any tuning inside `fit`, so
#' that it is repeated for each training set.
#'
#' @param formula A formula; see [twofold-data].
#' @param fit A function of `formula` and `data` that returns a fitted object.
#'   `data` holds the training rows of the formula's columns, with text as
#'   factors. To be used with weights, it must also take `weights`.
#' @param predict A function of that object and `newdata`, which lacks the
#'   response. It must return a finite number for each row, on the scale of the
#'   formula's left-hand side.
#'
#' @details
#' The functions take a copy of the workspace values and S3 methods that they
#' use, but for a variable that they assign to with `<<-`. Where `fit` takes
#' `weights`, a column of that name reaches it as `weights.`, so that modelling
#' functions don't confuse the two.
#'
#' Each training set gets its own random seed, derived from `seed`. A failure in
#' any fold is an error: a model is never scored on the remaining rows alone.
#'
#' Folds and replicates spread over the workers of any `future::plan()` that you
#' have set, with the same results as without one. The workers need twofold and
#' the learner's packages.
#'
#' @return A model, to pass to [fit()][fit.twofold_model] or
#'   [compare_predictions()]. The fit keeps the learner's object as `$object`.
#' @family models
#' @export
#' @examplesIf rlang::is_installed(c("mgcv", "rpart"))
#' smooth <- model_custom(
#'   Ozone ~ s(Temp) + s(Wind),
#'   fit = function(formula, data) mgcv::gam(formula, data = data)
#' )
#' tree <- model_custom(
#'   Ozone ~ Temp + Wind,
#'   fit = function(formula, data) rpart::rpart(formula, data),
#'   predict = function(object, newdata) predict(object, newdata)
#' )
#' compare_predictions(
#'   list(line = Ozone ~ Temp + Wind, smooth = smooth, tree = tree),
#'   airquality,
#'   split_kfold(repeats = 2),
#'   seed = 1
#' )
model_custom <- function(formula, fit, predict = predict_response) {
  # From the caller's frame, predict() finds the caller's own methods.
  if (missing(predict) || identical(predict, stats::predict)) {
    predict <- if (missing(predict)) predict else predict_plainly
    environment(predict) <- parent.frame()
  }
  model <- new_model(
    "custom",
    formula,
    fit = check_learner(if (!missing(fit)) fit, "formula and data", "fit"),
    predict = check_learner(predict, "a fitted object and new data"),
    bars = TRUE
  )
  capture_learner(model)
}

# A glm() or gam() would otherwise predict on the scale of its link.
predict_response <- function(object, newdata) {
  if (inherits(object, "glm")) {
    return(stats::predict(object, newdata = newdata, type = "response"))
  }
  stats::predict(object, newdata)
}

predict_plainly <- function(object, newdata) stats::predict(object, newdata)

check_learner <- function(f, takes, arg = rlang::caller_arg(f)) {
  arguments <- if (is.function(f)) names(formals(args(f)))
  if (length(arguments) < 2 && !"..." %in% arguments) {
    refuse_argument(f, arg, paste("a function of", takes))
  }
  f
}

# Once the `columns` are known, their namesakes in the workspace are let go.
capture_learner <- function(model, columns = NULL) {
  functions <- list(fit = model$fit, predict = model$predict)
  replace(model, names(functions), capture_functions(functions, columns, TRUE))
}

#' @export
describe_method.twofold_custom <- function(model) "a custom learner"

# The learner gets text as factors, and evaluates the variables itself. It gets
# a column's own type only where one of those has a use for it.
#' @export
learn_design.twofold_custom <- function(model, form, cases, n_train = NULL) {
  if (!is.null(cases$roles$weights) && !takes_weights(model)) {
    refuse(
      "model",
      "The custom `fit` function has no `weights` argument.",
      i = "Write it as `function(formula, data, weights)`."
    )
  }
  typed <- cases$frame[form_inputs(form)]
  frame <- clean_frame(typed)
  for (variable in computed_variables(form)) {
    inputs <- typed[variable$inputs]
    if (
      !identical(inputs, frame[variable$inputs]) &&
        is.atomic(attempt(eval(variable$expr, inputs, form$env)))
    ) {
      frame[variable$inputs] <- inputs
    }
  }
  check_finite_inputs(frame, cases$rows$used)
  use_settings(form$env$.settings)
  text <- vapply(frame, function(x) is.character(x) && !is.object(x), NA)
  frame[text] <- lapply(frame[text], factor)
  for (i in seq_along(form$variables)[!form$bare]) {
    expr <- form$variables[[i]]$expr
    form$variables[[i]]$expr <- pin_units(expr, frame, form$env)
  }
  response <- learn_response(form, cases)
  form[c("response", "raw")] <- list(response$variable, TRUE)
  design <- build_design(learn_types(form, frame), frame, cases$rows$used)
  add_response(design, response$values, cases)
}

#' @export
fit_design.twofold_custom <- function(model, design) {
  # The learner may hold its data where new_object() does not look.
  design$frame <- own_copy(design$frame)
  design$weights <- own_copy(design$weights)
  object <- train_learner(capture_learner(model, names(design$frame)), design)
  coefficients <- attempt(stats::coef(object))
  named <- is.numeric(coefficients) && rlang::is_named(coefficients)
  for (alias in weights_alias(model, design$blueprint)[named]) {
    names(coefficients) <- gsub(
      alias,
      "weights",
      names(coefficients),
      fixed = TRUE
    )
  }
  list(
    object = object,
    coefficients = if (named) coefficients,
    packages = packages_behind(list(object, model$predict))
  )
}

takes_weights <- function(model) "weights" %in% names(formals(model$fit))

# Modelling functions look for `weights` among the columns first, so a column of
# that name reaches them under this one.
weights_alias <- function(model, blueprint) {
  inputs <- form_inputs(blueprint)
  if (!takes_weights(model) || !"weights" %in% inputs) {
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

# Modelling functions look beside the formula for what their `weights` and
# `subset` name, and update() for `data`.
train_learner <- function(model, design) {
  data <- as_data_frame(design$frame, design$n)
  weights <- design$weights
  formula <- spell_out(design$blueprint)
  for (alias in weights_alias(model, design$blueprint)) {
    names(data)[names(data) == "weights"] <- alias
    renamed <- list(weights = as.name(alias))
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
  unseen = "refuse"
) {
  blueprint <- design$blueprint
  newdata <- as_data_frame(
    design$frame[inputs_of(blueprint$variables)],
    design$n
  )
  newdata[weights_alias(model, blueprint)] <- list(newdata[["weights"]])
  use_settings(blueprint$env$.settings)
  load_packages(solved[["packages"]])
  predicted <- run_given(
    "The custom",
    "predict",
    model$predict(solved$object, newdata)
  )
  if (is.data.frame(predicted) && ncol(predicted) == 1) {
    predicted <- predicted[[1]]
  }
  if (!is.numeric(predicted) || length(predicted) != design$n) {
    refuse(
      "learner",
      "The custom `predict` function must return
       {count_of(design$n, 'number')}, not {describe_value(predicted)}."
    )
  }
  if (!all(is.finite(predicted))) {
    refuse(
      "learner",
      "The custom `predict` function gave no finite value for
       {name_rows(design$rows[!is.finite(predicted)])}."
    )
  }
  as.double(predicted)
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
  outputs <- spread_tasks(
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
    solved <- list(object = train_learner(model, take_cases(design, train)))
    predict_at <- function(index) {
      predict_design(model, solved, take_cases(design, index))
    }
    predicted <- if (length(cells) > 0) predict_at(index_of_cells(cells, plan))
    fitted <- if (is_target || !is.null(digest)) predict_at(train)
    list(
      cells = cells,
      predicted = predicted,
      fitted = if (is_target) spread_rows(fitted, train, nrow(plan$folds)),
      digest = if (!is.null(digest)) digest(fitted, train)
    )
  })
}
