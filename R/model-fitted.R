# A fit that enters a contest as it is, and learns nothing from its cases.
#
# It is the fit's model, less the roles of the rows that it came from, with
#   predict   a function that gives its predictions for the rows of some data
#   training  what it knows of those rows, or NULL for a known model:
#             `observed`, `fitted`, `weights`, `offset`, `group`, their `rows`
#             in given data, their `frame`, and a function to `read` that frame
#             from other data
#   roles     the rules for its weights, group, time and panel
#   data      what it is to predict, and with lags any recursive `forecasts`

# `model` is what as_models() made of the `fit`.
as_fitted <- function(fit, model, data) {
  if (has_trait(model, "given") && is.null(model$blueprint[["lags"]])) {
    return(model)
  }
  if (inherits(fit, "twofold_known")) {
    fit <- known_fields(fit)
  }
  own <- if (inherits(fit, "lm")) {
    read_lm(fit, model$origin)
  } else {
    read_fit(upgrade(fit))
  }
  own$roles <- unclass(model)[c("weights", "group", "time", "panel")]
  model[c("origin", "tuning", "dot", "levels", names(MODEL_ROLES))] <- NULL
  model[c(names(own), "data")] <- c(own, list(data))
  `class<-`(model, c("twofold_fitted", class(model)))
}

# New rows need no column that a search dropped.
read_fit <- function(fit) {
  kept <- without_dropped_terms(fit)
  blueprint <- kept$blueprint
  inputs <- form_inputs(blueprint)
  trained <- !is.null(fit[["rows"]])
  # Rows of a series are often alike, and are told apart by their time and unit.
  frame <- fit$frame[inputs]
  for (name in c("time", "panel")[!is.null(fit[["history"]])]) {
    column <- symbol_names(list(fit$model[[name]]$expr))
    frame[column] <- list(fit$roles[[name]])
  }
  # The baseline may not have an offset that holds the new rows' outcomes.
  shown <- blueprint
  shown$offsets <- Filter(
    function(i) {
      length(lags_of(blueprint, blueprint$variables[[i]]$inputs)) == 0
    },
    blueprint$offsets
  )
  offset <- if (trained && length(shown$offsets) > 0) {
    training_offset(fit, shown)
  }
  list(
    formula = spell_out(shown),
    predict = function(data) {
      design <- replay_design(blueprint, data, "reserved", warn = TRUE)
      check_new_data(kept, data)
      predicted <- predict_cases(kept, design, "average")
      list(
        predicted = spread_rows(predicted, design$rows, nrow(data)),
        unseen = lapply(find_unseen(design), function(i) design$rows[i])
      )
    },
    training = if (trained) {
      list(
        observed = fit$observed,
        fitted = fit$fitted,
        weights = fit$roles[["weights"]],
        group = fit$roles[["group"]],
        offset = offset,
        rows = function(data) fit$rows$used,
        frame = frame,
        read = function(data) {
          if (all(setdiff(names(frame), inputs) %in% column_names(data))) {
            read_columns(data, names(frame), typed = names(frame))
          }
        }
      )
    }
  )
}

training_offset <- function(fit, blueprint) {
  variables <- as_replayed(blueprint$variables[blueprint$offsets])
  rows <- fit$rows$used
  Reduce(`+`, evaluate_variables(variables, fit$frame, blueprint$env, rows))
}

# R's own method predicts, so the fit needs none of its data.
read_lm <- function(fit, origin) {
  fitted <- as.vector(fit$fitted.values)
  residuals <- as.vector(fit$residuals)
  general <- inherits(fit, "glm")
  if (general) {
    residuals <- residuals * fit$family$mu.eta(fit$linear.predictors)
  }
  variables <- seq_len(length(attr(fit$terms, "variables")) - 1)
  list(
    predict = function(data) {
      predicted <- run_given(
        "The fit's",
        "predict",
        stats::predict(fit, data, type = "response")
      )
      list(predicted = as.vector(predicted))
    },
    training = list(
      observed = as.vector(fit[["y"]] %||% (fitted + residuals)),
      fitted = fitted,
      weights = as.vector(if (general) fit$prior.weights else fit$weights),
      offset = as.vector(fit[["offset"]]),
      rows = function(data) match(origin$row_names, row.names(data)),
      frame = if (length(origin$frame) > 0) origin$frame[variables],
      read = function(data) {
        frame <- attempt(stats::model.frame(fit$terms, data, na.action = NULL))
        if (!failed(frame)) c(frame)
      }
    )
  )
}

#' @export
learn_design.twofold_fitted <- function(model, form, cases, n_train = NULL) {
  list(
    blueprint = form,
    n = length(cases$rows$used),
    offset = if (length(form$offsets) > 0) offset_in(form, cases),
    frame = cases$frame,
    rows = cases$rows$used,
    weights = cases$roles$weights,
    scale = read_scale(form)
  )
}

#' @export
cross_predict.twofold_fitted <- function(
  model,
  design,
  plan,
  progress,
  digest = NULL
) {
  found <- model$predict(model$data)
  predicted <- (model[["forecasts"]] %||% found$predicted)[design$rows]
  if (anyNA(predicted)) {
    refuse(
      "value",
      "It gives no prediction for {name_rows(design$rows[is.na(predicted)])}."
    )
  }
  unseen <- lapply(found[["unseen"]], intersect, design$rows)
  list(
    predicted = matrix(predicted),
    unseen = unseen[lengths(unseen) > 0],
    digests = if (!is.null(digest)) own_smearing(model$training, design)
  )
}

# The digests of a single fit, for untransform_run().
own_smearing <- function(training, design) {
  inputs <- setdiff(names(design$frame), design$scale$outcome$inputs)
  smearing <- learn_smearing(
    design$scale,
    training$observed - training$fitted,
    training$weights,
    clue_reader(
      training$fitted,
      if (!is.null(design$weights)) training$weights,
      training$frame[intersect(names(training$frame), inputs)]
    ),
    training[["group"]]
  )
  list(list(list(smearing = smearing)))
}

# A contest's baseline, as it is fitted to these `training` rows; to the cases
# themselves if there are none.
fitted_baseline <- function(model, training) {
  model$training <- training
  `class<-`(model, c("twofold_fitted_baseline", class(model)))
}

# New rows may well have no event, which a model that learns would refuse.
#' @export
learn_design.twofold_fitted_baseline <- function(
  model,
  form,
  cases,
  n_train = NULL
) {
  learnt <- learn_blueprint(learn_types(form, cases$frame), cases)
  rows <- cases$rows$used
  design <- build_design(learnt$blueprint, cases$frame, rows, learnt$values)
  design$scale <- read_scale(form)
  add_response(design, learn_response(form, cases)$values, cases)
}

#' @export
cross_predict.twofold_fitted_baseline <- function(
  model,
  design,
  plan,
  progress,
  digest = NULL
) {
  training <- model[["training"]] %||%
    list(
      observed = design$response,
      weights = design$weights,
      offset = design$offset
    )
  n <- length(training$observed)
  new <- n + seq_len(design$n)
  both <- design
  both$n <- n + design$n
  both$rows <- seq_len(both$n)
  both$response <- c(training$observed, design$response)
  both$offset <- if (!is.null(design$offset)) c(training$offset, design$offset)
  both$weights <- c(training$weights %||% rep(1, n), rep(1, design$n))
  class(model) <- class(model)[-1]
  run <- cross_predict(model, both, holdout_plan(both$rows > n), progress)
  training$fitted <- run$fitted[-new]
  list(
    predicted = take(run$predicted, new),
    median = if (!is.null(run[["median"]])) take(run$median, new),
    digests = if (!is.null(digest)) own_smearing(training, design)
  )
}
