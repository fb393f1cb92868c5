# A model is a formula and a method, not yet fitted. Each method has a class
# twofold_<method>, and supplies the generics below.

new_model <- function(method, formula, ...) {
  if (missing(formula)) {
    formula <- NULL
  }
  bare_model(
    method,
    formula = capture_formula(formula, "custom" %in% method),
    ...
  )
}

bare_model <- function(method, ...) {
  new_object(list(...), c(paste0("twofold_", method), "twofold_model"))
}

# The method in a few words, such as "least squares".
describe_method <- function(model) UseMethod("describe_method")

# Refuses a design that the method can't fit on `n_train` rows, before any of
# its columns is built. `widths` is each term's number of columns.
check_size <- function(model, widths, blueprint, n_train) {
  UseMethod("check_size")
}

# Fits the design. The result has at least `solution` (see native.R) and
# `coefficients`, named and as users see them.
fit_design <- function(model, design) UseMethod("fit_design")

# The method as C takes it; see new_method().
native_method <- function(model, design, n_train) UseMethod("native_method")

# Whether fitting it takes cross-validation.
is_tuned <- function(model) UseMethod("is_tuned")

#' @export
is_tuned.twofold_model <- function(model) FALSE

# Sentences on what the data chose for this fit.
describe_choice <- function(model, fit) UseMethod("describe_choice")

#' @export
describe_choice.twofold_model <- function(model, fit) NULL

is_data_driven <- function(model) {
  inherits(model, c("twofold_penalised", "twofold_search"))
}

selects_terms <- function(model) {
  inherits(model, "twofold_search") || isTRUE(model[["alpha"]] > 0)
}

method_name <- function(model) {
  sub("twofold_", "", class(model)[[1]], fixed = TRUE)
}

as_model <- function(model, arg = rlang::caller_arg(model)) {
  if (missing(model)) {
    refuse("argument", "`{arg}` is needed: a formula such as `y ~ x + z`.")
  }
  if (inherits(model, "twofold_model")) {
    return(model)
  }
  if (inherits(model, c("formula", "lm"))) {
    return(model_ols(model))
  }
  if (inherits(model, c("twofold_fit", "twofold_explanation"))) {
    return(model$model)
  }
  refuse(
    "argument",
    "`{arg}` must be a formula, an `lm()` fit or a model such as `model_ols()`,
     not {describe_value(model)}.",
    i = if (is.data.frame(model)) "The model comes first, then the data."
  )
}

LONGEST_DEFAULT_NAME <- 28

# A named list of models. One without a name is called by its formula if that
# is short and its own.
as_models <- function(models) {
  if (missing(models) || is.object(models) || !is.list(models)) {
    models <- list(as_model(models))
  }
  if (length(models) == 0) {
    refuse("argument", "`models` must hold at least one model.")
  }
  given <- rlang::names2(models)
  models <- Map(as_model, models, sprintf("models[[%d]]", seq_along(models)))
  labels <- vapply(models, default_name, "")
  unfit <- nchar(labels) > LONGEST_DEFAULT_NAME |
    labels %in% c(given, labels[duplicated(labels)])
  labels[unfit] <- paste("model", which(unfit))
  stats::setNames(models, check_model_names(ifelse(given == "", labels, given)))
}

default_name <- function(model) {
  if (inherits(model, "twofold_ols")) {
    return(label_of(model$formula))
  }
  method_name(model)
}

check_model_names <- function(names) {
  taken <- names[duplicated(c(BASELINE, names))[-1]]
  if (length(taken) > 0) {
    refuse(
      "argument",
      "The name {quoted(taken[[1]])} is used twice.",
      i = "Give each model a name of its own."
    )
  }
  names
}

# The model as a result keeps it. A workspace variable that shares its name
# with a column was captured in case it was needed, and is now let go.
settle_model <- function(model, form, columns) {
  environment(model$formula) <- form$env
  settle <- function(role) {
    list(
      expr = role$expr,
      env = capture_environment(role$expr, role$env, columns)
    )
  }
  for (name in c("weights", "subset")) {
    if (!is.null(model[[name]])) model[[name]] <- settle(model[[name]])
  }
  for (name in c("group", "time")) {
    if (!is.null(model[["tuning"]][[name]])) {
      model$tuning[[name]] <- settle(model$tuning[[name]])
    }
  }
  model
}

# The model's settings for its form less the terms at `dropped`.
model_without <- function(model, form, dropped) {
  left <- names(form$terms)[-dropped]
  if (!is.null(model[["keep"]])) {
    model$keep <- left[named_terms(model$keep, form)[-dropped]]
  }
  if (!is.null(model[["size"]])) {
    model$size <- unique(pmin(model$size, length(left)))
  }
  model
}

describe_model <- function(model) {
  paste0(label_of(model$formula), ", by ", describe_method(model))
}

#' @export
report.twofold_model <- function(x, full) {
  new_report(text_block(paste("Model:", describe_model(x))), full = full)
}
