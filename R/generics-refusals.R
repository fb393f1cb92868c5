# R's generics on what has no answer to them. Their default methods would give
# NULL, or an error about something else.

refuse_generic <- function(x, generic) {
  x <- upgrade(x)
  refuse(
    "model",
    "`{generic}()` is for one fitted model, which this is not.",
    i = if (inherits(x, "twofold_model")) {
      "Fit it first, with `fit()` or `explain_model()`."
    } else if (inherits(x, "twofold_result")) {
      "`tidy()` gives its table. For one model, use `fit()` or
       `explain_model()`."
    }
  )
}

# One method for each name that the generics give their first argument.
# nolint start: object_usage_linter.
#' @rawNamespace
#' S3method(anova, twofold_object, refuse_for_object)
#' S3method(case.names, twofold_object, refuse_for_object)
#' S3method(coef, twofold_object, refuse_for_object)
#' S3method(confint, twofold_object, refuse_for_object)
#' S3method(deviance, twofold_object, refuse_for_object)
#' S3method(df.residual, twofold_object, refuse_for_object)
#' S3method(drop1, twofold_object, refuse_for_object)
#' S3method(family, twofold_object, refuse_for_object)
#' S3method(fitted, twofold_object, refuse_for_object)
#' S3method(logLik, twofold_object, refuse_for_object)
#' S3method(model.matrix, twofold_object, refuse_for_object)
#' S3method(predict, twofold_object, refuse_for_object)
#' S3method(residuals, twofold_object, refuse_for_object)
#' S3method(sigma, twofold_object, refuse_for_object)
#' S3method(update, twofold_object, refuse_for_object)
#' S3method(variable.names, twofold_object, refuse_for_object)
#' S3method(vcov, twofold_object, refuse_for_object)
#' S3method(weights, twofold_object, refuse_for_object)
refuse_for_object <- function(object, ...) refuse_generic(object, .Generic)

#' @rawNamespace
#' S3method(formula, twofold_object, refuse_for_x)
#' S3method(terms, twofold_object, refuse_for_x)
refuse_for_x <- function(x, ...) refuse_generic(x, .Generic)

#' @rawNamespace
#' S3method(model.frame, twofold_object, refuse_for_formula)
refuse_for_formula <- function(formula, ...) refuse_generic(formula, .Generic)

#' @rawNamespace
#' S3method(extractAIC, twofold_object, refuse_for_fit)
refuse_for_fit <- function(fit, ...) refuse_generic(fit, .Generic)

#' @rawNamespace
#' S3method(cooks.distance, twofold_object, refuse_for_model)
#' S3method(hatvalues, twofold_object, refuse_for_model)
#' S3method(rstandard, twofold_object, refuse_for_model)
#' S3method(rstudent, twofold_object, refuse_for_model)
refuse_for_model <- function(model, ...) refuse_generic(model, .Generic)

#' @importFrom stats alias dummy.coef effects
#' @rawNamespace
#' S3method(alias, twofold_object, refuse_lm_only)
#' S3method(dummy.coef, twofold_object, refuse_lm_only)
#' S3method(effects, twofold_object, refuse_lm_only)
#' S3method(simulate, twofold_result, refuse_simulation)
refuse_lm_only <- function(object, ...) {
  upgrade(object)
  generic <- .Generic
  refuse(
    "model",
    "`{generic}()` is not available for twofold's results.",
    i = "`help(\"model-methods\")` lists the functions that are."
  )
}

#' @importFrom stats dfbeta dfbetas influence
#' @rawNamespace
#' S3method(dfbeta, twofold_object, refuse_influence)
#' S3method(dfbetas, twofold_object, refuse_influence)
#' S3method(influence, twofold_object, refuse_influence)
refuse_influence <- function(model, ...) {
  refuse_deletions(model, paste0(.Generic, "()"))
}
# nolint end

refuse_deletions <- function(x, call) {
  upgrade(x)
  refuse(
    "model",
    "`{call}` is not available for twofold's results.",
    i = "An explanation has `hatvalues()`, `rstudent()` and `cooks.distance()`,
         and its print names any row that moves a coefficient far."
  )
}

# These are no generics, and read the inside of an lm(). But each first asks for
# weighted.residuals(), and that for the weights. `caller` is what called it.
check_not_deleting <- function(x, caller) {
  for (name in c("dffits", "influence.measures", "lm.influence")) {
    if (identical(caller, getExportedValue("stats", name))) {
      refuse_deletions(x, paste0(name, "()"))
    }
  }
}

#' @export
qr.twofold_object <- function(x, ...) {
  upgrade(x)
  refuse(
    "model",
    "`qr()` is not available for twofold's results: they keep no Q.",
    i = "For a fit's columns, use `qr(model.matrix(x))`."
  )
}

refuse_simulation <- function(object, ...) {
  upgrade(object)
  refuse(
    "model",
    "`simulate()` draws from a truth, not from a result.",
    i = "`truth_from_data()` makes one from a model and its data."
  )
}

refuse_search <- function() {
  refuse(
    "model",
    "A search by `step()` or `add1()` would leave standard errors that ignore
     it.",
    i = "Give the full formula to `model_stepwise()`, which chooses as `step()`
         does. `explain_selection()` gives intervals that allow for that.",
    i = "To test a term that you chose in advance, use
         `anova(x, update(x, . ~ . + z))`."
  )
}

#' @importFrom stats add1
#' @export
add1.twofold_object <- function(object, scope, ...) {
  upgrade(object)
  refuse_search()
}

#' @export
formula.twofold_model <- function(x, ...) {
  receive(x, ..., .extras = "env")$formula
}
