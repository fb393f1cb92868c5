# What users may pass where a model is wanted.

# The `family` serves a model that names none, and without it the `data` may
# call for logistic regression.
as_model_under <- function(
  model,
  family,
  data,
  arg = rlang::caller_arg(model)
) {
  own <- read_model(model, arg)
  given <- !is.null(force_text(family))
  family <- if (given) as_family(family)
  if (!is_bare_formula(model) && !awaits_family(own)) {
    return(if (given) adopt_family(own, family) else own)
  }
  if (!given && !missing(data) && is.data.frame(data)) {
    family <- if (is_yes_no(own$formula, data)) as_family("binomial")
  }
  under_family(own, family)
}

# A known equation that names no family takes any.
adopt_family <- function(model, family) {
  if (is.null(model[["family"]]) && has_trait(model, "given")) {
    return(known_under(model, family))
  }
  check_same_family(model[["family"]], family)
  model
}

names_no_family <- function(model) {
  awaits_family(model) ||
    has_trait(model, "given") && is.null(model[["family"]])
}

is_bare_formula <- function(model) {
  inherits(model, "formula") ||
    isTRUE(rlang::is_string(model) && grepl("~", model))
}

read_model <- function(model, arg) {
  if (missing(model)) {
    refuse("argument", "`{arg}` is needed: a formula such as `y ~ x + z`.")
  }
  if (inherits(model, "twofold_model")) {
    return(upgrade(model))
  }
  if (inherits(model, "twofold_fit")) {
    fit <- upgrade(model)
    origin <- if (!is.null(fit$rows)) origin_of_fit(fit)
    return(replace(fit$model, "origin", list(origin)))
  }
  if (inherits(model, "lm")) {
    own <- model_from_lm(model)
    own$origin$lm <- model
    return(own)
  }
  if (is_bare_formula(model)) {
    return(model_ols(model))
  }
  refuse(
    "argument",
    "`{arg}` must be a formula, an `lm()` or `glm()` fit or a model such as
     `model_ols()`, not {describe_value(model)}.",
    i = if (is.data.frame(model)) "The model comes first, then the data.",
    i = if (inherits(model, "mira")) {
      "To pool, give `explain_model()` the formula and the result of `mice()`."
    }
  )
}

LONGEST_DEFAULT_NAME <- 28

# A named list of models. One without a name is called by its formula if that
# is short and its own. `family` is as in as_model_under(), but beside a model
# that takes it, the others keep their own. An `implied` one, from new_family(),
# stands in for it, and may be taken by none.
as_models <- function(models, family = NULL, data, implied = NULL) {
  args <- "models"
  if (missing(models) || is.object(models) || !is.vector(models)) {
    models <- list(if (missing(models)) read_model(arg = args) else models)
  } else {
    args <- sprintf("models[[%d]]", seq_along(models))
  }
  if (length(models) == 0) {
    refuse("argument", "`models` must hold at least one model.")
  }
  given <- rlang::names2(models)
  models <- as.list(models)
  bare <- vapply(models, is_bare_formula, NA)
  models[!bare] <- Map(read_model, models[!bare], args[!bare])
  takes <- bare
  takes[!bare] <- vapply(models[!bare], names_no_family, NA)
  if (is.null(force_text(family)) && !is.null(implied) && any(takes)) {
    family <- structure(implied, class = "twofold_family")
  }
  data <- if (!missing(data)) data
  origins <- compact(lapply(models[!bare], `[[`, "origin"))
  if (is.null(data) && any(takes) && length(origins) > 0) {
    data <- unless_refused(data_for(models[!bare]))
  }
  models <- Map(
    function(model, takes) as_model_under(model, if (takes) family, data, ""),
    models,
    takes | !any(takes)
  )
  labels <- vapply(models, default_name, "")
  unfit <- nchar(labels) > LONGEST_DEFAULT_NAME |
    labels %in% c(given, labels[duplicated(labels)])
  labels[unfit] <- paste("model", which(unfit))
  stats::setNames(models, check_model_names(ifelse(given == "", labels, given)))
}

check_model_names <- function(names) {
  taken <- names[duplicated(c(BASELINE, MEDIAN_BASELINE, names))[-(1:2)]]
  if (length(taken) > 0) {
    refuse(
      "argument",
      "The name {quoted(taken[[1]])} is used twice.",
      i = "Give each model a name of its own."
    )
  }
  names
}

# The models, with `fills` on those that are to fill their gaps. Unless
# `missing` was `given`, a fit that serves as a model does as it did. A known
# model has no training rows to fill from.
with_missing <- function(models, missing, given) {
  impute <- check_missing(missing)
  lapply(models, function(model) {
    fills <- if (given) impute else identical(model[["missing"]], "impute")
    model$fills <- if (fills && !has_trait(model, "given")) TRUE
    model
  })
}
