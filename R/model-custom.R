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
#' The functions take a copy of the workspace values that they use, unless they
#' assign with `<<-`. Each training set gets its own random seed, derived from
#' `seed`. A failure in any fold is an error: a model is never scored on the
#' remaining rows alone.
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
  if (missing(fit)) {
    fit <- NULL
  }
  new_model(
    "custom",
    formula,
    fit = check_learner(fit, "formula and data"),
    predict = check_learner(predict, "a fitted object and new data")
  )
}

# A glm() or gam() would otherwise predict on the scale of its link.
predict_response <- function(object, newdata) {
  if (inherits(object, "glm")) {
    return(stats::predict(object, newdata = newdata, type = "response"))
  }
  stats::predict(object, newdata)
}

check_learner <- function(f, takes, arg = rlang::caller_arg(f)) {
  arguments <- if (is.function(f)) names(formals(args(f)))
  if (length(arguments) < 2 && !"..." %in% arguments) {
    refuse_argument(f, arg, paste("a function of", takes))
  }
  if ("<<-" %in% all.names(body(f))) f else capture_value(f, new.env())
}

#' @export
describe_method.twofold_custom <- function(model) "a custom learner"

# What a learner is given: list(formula, data, weights, observed, blueprint).
learner_inputs <- function(model, form, cases) {
  weights <- cases$roles$weights
  if (!is.null(weights) && !takes_weights(model)) {
    refuse(
      "model",
      "The custom `fit` function has no `weights` argument.",
      i = "Write it as `function(formula, data, weights)`."
    )
  }
  frame <- cases$frame[form_inputs(form)]
  check_finite_inputs(frame, cases$rows$used)
  text <- vapply(frame, is.character, NA)
  frame[text] <- lapply(frame[text], factor)
  form$prototypes <- column_prototypes(frame, form)
  list(
    formula = spell_out(form),
    frame = frame,
    weights = weights,
    blueprint = form,
    observed = learn_response(form, cases)$values,
    rows = cases$rows$used
  )
}

# Modelling functions look for `weights`, and update() for `data`, beside the
# formula.
train_learner <- function(model, inputs, train) {
  data <- as_data_frame(take_rows(inputs$frame, train), length(train))
  weights <- inputs$weights[train]
  formula <- inputs$formula
  environment(formula) <- list2env(
    list(data = data, weights = weights),
    parent = environment(formula)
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
  run_given("The custom", "fit", eval(as.call(c(quote(model$fit), arguments))))
}

takes_weights <- function(model) "weights" %in% names(formals(model$fit))

# `frame` holds the rows to predict, and `rows` their numbers in the data.
predict_learner <- function(model, object, frame, blueprint, rows) {
  newdata <- as_data_frame(frame[inputs_of(blueprint$variables)], length(rows))
  predicted <- run_given(
    "The custom",
    "predict",
    model$predict(object, newdata)
  )
  if (is.data.frame(predicted) && ncol(predicted) == 1) {
    predicted <- predicted[[1]]
  }
  if (!is.numeric(predicted) || length(predicted) != length(rows)) {
    refuse(
      "learner",
      "The custom `predict` function must return
       {count_of(length(rows), 'number')}, not {describe_value(predicted)}."
    )
  }
  if (!all(is.finite(predicted))) {
    refuse(
      "learner",
      "The custom `predict` function gave no finite value for
       {name_rows(rows[!is.finite(predicted)])}."
    )
  }
  as.double(predicted)
}

fit_custom <- function(model, cases) {
  inputs <- learner_inputs(model, cases$forms[[1]], cases)
  object <- train_learner(model, inputs, seq_along(inputs$rows))
  coefficients <- attempt(stats::coef(object))
  model[c("fit", "predict")] <- lapply(
    model[c("fit", "predict")],
    capture_value,
    new.env()
  )
  c(
    case_fields(model, cases, inputs$blueprint, inputs$observed),
    list(
      object = object,
      coefficients = if (
        is.numeric(coefficients) && rlang::is_named(coefficients)
      ) {
        coefficients
      },
      fitted = predict_learner(
        model,
        object,
        inputs$frame,
        inputs$blueprint,
        inputs$rows
      )
    )
  )
}

predict_custom <- function(fit, newdata) {
  blueprint <- fit$blueprint
  frame <- read_columns(newdata, inputs_of(blueprint$variables), "newdata")
  new <- complete_cases(
    blueprint,
    blueprint$variables,
    frame,
    seq_len(nrow(newdata))
  )
  predicted <- if (length(new$rows) > 0) {
    predict_learner(fit$model, fit$object, new$frame, blueprint, new$rows)
  }
  spread_rows(as.double(predicted), new$rows, nrow(newdata))
}

#' @export
cross_predict.twofold_custom <- function(
  model,
  form,
  cases,
  plan,
  progress,
  digest = NULL
) {
  inputs <- learner_inputs(model, form, cases)
  runs <- seq_len(ncol(plan$folds))
  labels <- lapply(runs, fit_labels, plan = plan)
  run <- rep(runs, lengths(labels))
  tasks <- Map(c, run = run, label = unlist(labels))
  outputs <- spread_tasks(
    tasks,
    run_learner_fold,
    progress,
    model,
    inputs,
    plan,
    digest
  )
  join_runs(lapply(unname(split(outputs, run)), function(fits) {
    field <- function(name) lapply(fits, `[[`, name)
    predicted <- rep(NA_real_, length(run_cells(plan, 1)))
    predicted[unlist(field("cells"))] <- unlist(field("predicted"))
    list(
      predicted = predicted,
      fitted = unlist(field("fitted")),
      digests = field("digest")
    )
  }))
}

run_learner_fold <- function(task, progress, model, inputs, plan, digest) {
  run <- task[["run"]]
  label <- task[["label"]]
  use_fixed_stream(fold_seed(plan, run, label))
  train <- training_cases(plan, run, label)
  cells <- which(run_cells(plan, run) == label)
  is_target <- label %in% target_label(plan, run)
  in_fold(plan, run, label, {
    object <- train_learner(model, inputs, train)
    predict_cases <- function(cases) {
      frame <- take_rows(inputs$frame, cases)
      predict_learner(
        model,
        object,
        frame,
        inputs$blueprint,
        inputs$rows[cases]
      )
    }
    predicted <- if (length(cells) > 0) {
      predict_cases(cases_of_cells(cells, plan))
    }
    fitted <- if (is_target || !is.null(digest)) predict_cases(train)
    list(
      cells = cells,
      predicted = predicted,
      fitted = if (is_target) spread_rows(fitted, train, nrow(plan$folds)),
      digest = if (!is.null(digest)) digest(fitted, train)
    )
  })
}
