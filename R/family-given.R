# Families as users give them. What is kept is a plain list (family.R), read
# from the values that a family's functions give.

# NULL for least squares.
as_family <- function(family) {
  family <- force_text(family, "family")
  if (inherits(family, "twofold_family")) {
    return(unclass(family))
  }
  if (rlang::is_string(family)) {
    return(named_family(family))
  }
  if (is.function(family)) {
    family <- attempt(family())
    if (failed(family)) {
      refuse(
        "argument",
        "`family` is a function that gives no family as it stands.",
        i = "Call it with its arguments, as in `MASS::negative.binomial(2)`.",
        i = "The names \"gamma\", \"negbin\" and \"tweedie\" go in quotes."
      )
    }
  }
  if (!inherits(family, "family")) {
    refuse_argument(
      family,
      "family",
      "a family such as `binomial`, or its name"
    )
  }
  read_family(family)
}

named_family <- function(name) {
  choices <- c(OWN_NAMES, setdiff(STATS_FAMILIES, names(OWN_NAMES)))
  known <- if (name %in% STATS_FAMILIES) name else tolower(name)
  if (known %in% STATS_FAMILIES) {
    read_family(getExportedValue("stats", known)())
  } else if (known %in% choices) {
    key <- names(OWN_NAMES)[OWN_NAMES == known]
    own <- FAMILIES[[key]]$called
    family_called(key, own$variance, own$link, own$power)
  } else {
    refuse_family(
      paste("The family", quoted(name)),
      paste("The names are", join(quoted(choices), most = Inf))
    )
  }
}

read_family <- function(family) {
  name <- sub("[(].*", "", family$family[[1]])
  if (!name %in% names(FAMILIES) || inherits(family, "extended.family")) {
    refuse_family(
      paste("The family", quoted(family$family[[1]])),
      "See `?model_glm` for those that are"
    )
  }
  link <- read_link(family)
  variance <- family$variance
  if (name == "Negative Binomial") {
    # Far out, the variance has all of theta's digits.
    theta <- signif(2^200 / (variance(2^100) - 2^100), 15)
    return(family_called(name, "negbin", link, theta = theta))
  }
  for (kind in names(VARIANCES)) {
    parameters <- VARIANCES[[kind]]$read(variance)
    if (!is.null(parameters)) {
      return(do.call(family_called, c(list(name, kind, link), parameters)))
    }
  }
  refuse_family(
    "This family's variance",
    "It must be binomial, constant, or a power of the mean of at least 1"
  )
}

# From its `key` in FAMILIES; NULL if it comes to least squares. As summary()
# does, this gives a dispersion to a theta that is fixed.
family_called <- function(key, variance, link, power = NULL, theta = NULL) {
  entry <- FAMILIES[[key]]
  if (!identical(power, 0) || link != "identity") {
    new_family(
      entry$words,
      variance,
      link,
      power,
      theta,
      dispersed = entry$dispersed || !is.null(theta),
      likelihood = !is.null(entry$misfit)
    )
  }
}

read_link <- function(family) {
  is_it <- function(name) is_same_curve(family$linkfun, LINKS[[name]]$to)
  Find(is_it, names(LINKS)) %||%
    refuse_family(
      paste("The link", quoted(family$link)),
      paste("The links are", join(quoted(names(LINKS)), most = Inf))
    )
}

refuse_family <- function(what, instead) {
  refuse(
    "argument",
    "{what} is not available.",
    i = "{instead}.",
    i = "To fit and compare any other, wrap its method in `model_custom()`."
  )
}

# As in "logistic regression" or "Gamma regression (log link)".
describe_family <- function(family) {
  if (is.null(family)) {
    return("least squares")
  }
  if (family$name == "binomial" && family$link %in% c("logit", "probit")) {
    return(paste(sub("logit", "logistic", family$link), "regression"))
  }
  notes <- c(
    paste(family$link, "link"),
    if (entry_for(family)$general) describe_variance(family),
    if (!is.null(family$theta)) paste("theta", format_value(family$theta))
  )
  paste0(family$name, " regression (", paste(notes, collapse = ", "), ")")
}

describe_variance <- function(family) {
  power <- if (!is.null(family$power)) format_value(family$power)
  paste(c(variance_for(family)$words, power), collapse = " ")
}

# A `method` such as "lasso", with the model's family if it has one.
describe_under <- function(method, model) {
  family <- model[["family"]]
  if (is.null(family)) {
    method
  } else {
    paste(describe_family(family), "with", method)
  }
}

# An `event` implies the binomial family.
family_for_event <- function(family, event) {
  family <- force_text(family) %||% if (!is.null(force_text(event))) "binomial"
  family <- if (!is.null(family)) as_family(family)
  check_event(event, family)
  family
}

check_event <- function(event, family) {
  if (is.null(event)) {
    return()
  }
  if (!is.atomic(event) || length(event) != 1 || is.na(event)) {
    refuse_argument(event, "event", "one value of the response")
  }
  if (!is_binomial(family)) {
    refuse(
      "argument",
      "`event` is for a yes/no outcome, not for {describe_family(family)}."
    )
  }
}

check_same_family <- function(own, given) {
  if (!identical(own, given)) {
    refuse(
      "argument",
      "`family` asks for {describe_family(given)}, but the model is
       {describe_family(own)}.",
      i = "Leave out `family`, or give the formula in place of the model."
    )
  }
}

# Whether the model waits for its data, or a `family`, to say what it is.
is_open <- function(model) {
  inherits(model, "twofold_glm") && is.null(model[["family"]])
}

# The same, for a model of any kind.
awaits_family <- function(model) {
  unnamed <- is.null(model[["family"]]) && is.null(model[["least_squares"]])
  is_open(model) || unnamed && has_trait(model, "any_family")
}

# A new model with the trait "any_family", under its `family` and `event`
# arguments.
with_family <- function(model, family, event) {
  model$family <- family_for_event(family, event)
  model$event <- as.vector(event)
  model$least_squares <- if (is.null(model[["family"]]) && !is.null(family)) {
    TRUE
  }
  model
}

# The model as one of this family, or for NULL as least squares.
under_family <- function(model, family) {
  if (has_trait(model, "any_family")) {
    model$family <- family
    return(model)
  }
  reduce_bias <- model[["reduce_bias"]] %||% "auto"
  if (isTRUE(reduce_bias) && (is.null(family) || !can_reduce_bias(family))) {
    refuse(
      "argument",
      "`reduce_bias` is for the binomial and Poisson families, not for
       {describe_family(family)}."
    )
  }
  class(model)[[1]] <- if (is.null(family)) "twofold_ols" else "twofold_glm"
  model$reduce_bias <- NULL
  model$family <- family
  model$reduce_bias <- if (!is.null(family)) reduce_bias
  model
}
