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
  model
}

# The one set of weights for all models: those `given`, or the models' own.
shared_weights <- function(models, data, given) {
  own <- lapply(models, function(model) {
    resolve_role(model[["weights"]], data, "weights") %||% given
  })
  candidates <- c(if (!is.null(given)) list(given), own)
  if (length(unique(lapply(candidates, `[[`, "values"))) > 1) {
    refuse(
      "comparison",
      "More than one set of weights is in play.",
      i = "An `lm()` fit brings its own. Pass formulas, and `weights` once."
    )
  }
  candidates[[1]]
}

# Flags the rows that are in every model's subset; NULL if none has one.
shared_subset <- function(models, data) {
  subsets <- Filter(Negate(is.null), lapply(models, `[[`, "subset"))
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
