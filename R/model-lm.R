# An lm() fit as a model, and the weights and subset that it brings along.

model_from_lm <- function(fit) {
  if (!identical(class(fit), "lm")) {
    refuse(
      "model",
      "A fit of class {class(fit)[[1]]} is not plain least squares.",
      i = "To compare its predictions, wrap its method in `model_custom()`."
    )
  }
  if (!is.null(fit$anova)) {
    refuse(
      "model",
      "This fit was chosen by a search, which standard errors and
       cross-validation of the winner would ignore.",
      i = "Give the full formula to `model_stepwise()`, which repeats the search
           wherever it is needed."
    )
  }
  formula <- stats::formula(fit)
  if (!is.null(fit$call$offset)) {
    formula[[3]] <- call("+", formula[[3]], call("offset", fit$call$offset))
  }
  model <- new_model("ols", formula)
  for (name in c("weights", "subset")) {
    quosure <- rlang::new_quosure(fit$call[[name]], environment(formula))
    model[[name]] <- capture_role(quosure)
  }
  if (!is.null(fit$call$contrasts)) {
    model$contrasts <- fit$contrasts
  }
  check_settings_unchanged(fit)
  model
}

# lm() keeps the names of workspace values, such as the `k` in
# `subset = cyl == k`, and not the values. So where there are any, its model
# frame is built again, to see that they still mean what they meant.
check_settings_unchanged <- function(fit) {
  env <- environment(stats::formula(fit))
  used <- unlist(lapply(
    list(
      stats::formula(fit),
      fit$call$weights,
      fit$call$subset,
      fit$call$offset
    ),
    all.vars
  ))
  own <- attempt(names(eval(fit$call$data, env)))
  settings <- if (!failed(own) && !is.null(own)) setdiff(used, own)
  if (length(settings) == 0 || is.null(fit$model)) {
    return()
  }
  call <- fit$call
  call[c("formula", "method")] <- list(stats::formula(fit), "model.frame")
  frame <- attempt(eval(call, env))
  flatten <- function(frame) unname(lapply(frame, as.vector))
  if (
    !failed(frame) && !isTRUE(all.equal(flatten(frame), flatten(fit$model)))
  ) {
    refuse(
      "model",
      "This fit used {join(ticked(settings), 'or')}, which no longer gives the
       same model.",
      i = "Call `model_ols()` on each fit as soon as it is made."
    )
  }
}

# The one set of weights for all models: those `given`, or the models' own.
shared_weights <- function(models, data, given) {
  own <- lapply(models, function(model) {
    resolve_role(model[["weights"]], data, "weights") %||% given
  })
  candidates <- c(if (!is.null(given)) list(given), own)
  agrees <- function(role) {
    isTRUE(all.equal(role$values, candidates[[1]]$values))
  }
  if (!all(vapply(candidates[-1], agrees, NA))) {
    refuse(
      "comparison",
      "More than one set of weights is in play.",
      i = "An `lm()` fit brings its own. Pass formulas, and `weights` once."
    )
  }
  if (length(candidates) > 0) candidates[[1]]
}

# Flags the rows that are in every model's subset; NULL if none has one.
shared_subset <- function(models, data) {
  subsets <- compact(lapply(models, `[[`, "subset"))
  Reduce(
    `&`,
    lapply(subsets, function(subset) {
      index <- evaluate_role(subset, data, "subset")
      rows <- stats::setNames(seq_len(nrow(data)), row.names(data))[index]
      if (anyDuplicated(rows[!is.na(rows)])) {
        refuse(
          "model",
          "The fit's `subset` takes some rows more than once.",
          i = "Pass its formula, and those rows as `data`."
        )
      }
      seq_len(nrow(data)) %in% rows
    })
  )
}
