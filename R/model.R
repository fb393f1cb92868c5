# A model is a formula and a method, not yet fitted. Each method has a class
# twofold_<method>, which supplies the generics below and declares its traits.

new_model <- function(method, formula, ..., bars = FALSE) {
  if (missing(formula)) {
    formula <- NULL
  }
  bare_model(method, formula = capture_formula(formula, bars), ...)
}

bare_model <- function(method, ...) {
  new_object(list(...), c(paste0("twofold_", method), "twofold_model"))
}

# What a model may declare. Each allows something, so one that declares nothing
# is treated with the most care.
TRAITS <- c(
  linear = "it predicts with a coefficient for each column of a design",
  prespecified = "the data choose nothing, so ordinary intervals apply",
  given = "it learns nothing from the rows, and has a blueprint of its own",
  selects = "the data choose among its terms",
  shrinks = "it has a penalty, and so a column for every level of a factor",
  span_only = "it depends only on the space that each term spans",
  leave_one_out = "a row's held-out error follows from its leverage",
  omits_columns = "its fit without some columns follows from that with all",
  takes_exposure = "it can use a logged offset for an outcome that is not",
  any_family = "it can be fitted under a family that it does not name",
  has_path = "it is one of a path of candidates",
  tuned = "fitting it takes cross-validation"
)

# The names of the model's traits.
traits <- function(model) UseMethod("traits")

#' @export
traits.twofold_model <- function(model) character()

has_trait <- function(model, trait) {
  force(TRAITS[[trait]])
  any(traits(model) == trait)
}

is_tuned <- function(model) has_trait(model, "tuned")

# The method in a few words, such as "least squares".
describe_method <- function(model) UseMethod("describe_method")

# The design of the cases, by a blueprint that is learnt from them. `n_train` is
# the size of the smallest training set that the model will get.
learn_design <- function(model, form, cases, n_train = NULL) {
  UseMethod("learn_design")
}

# Refuses a design that the method can't fit on `n_train` rows, before any of
# its columns is built. `widths` is each term's number of columns, and then
# each absorbed factor's.
check_size <- function(model, widths, blueprint, n_train) {
  UseMethod("check_size")
}

#' @export
check_size.twofold_model <- function(model, widths, blueprint, n_train) NULL

# The same for a design that stands already.
check_design_size <- function(model, design, n_train) {
  blueprint <- design$blueprint
  widths <- tabulate(as.integer(blueprint$assign), length(blueprint$terms))
  check_size(model, c(widths, absorbed_widths(blueprint)), blueprint, n_train)
}

# Fits the design. The result has `coefficients`, named and as users see them,
# and for a linear model the `solution` (see native.R).
fit_design <- function(model, design) UseMethod("fit_design")

# What that result predicts for a design. `unseen` is as in predict(), or
# "refuse" for a caller that has no such argument to offer. `training` is the
# design that was fitted, and is forced only if it has aliases.
predict_design <- function(
  model,
  solved,
  design,
  unseen = "refuse",
  training = NULL
) {
  UseMethod("predict_design")
}

# The method as C takes it; see new_method().
native_method <- function(model, design, n_train) UseMethod("native_method")

# Sentences on what the data chose for this fit.
describe_choice <- function(model, fit) UseMethod("describe_choice")

#' @export
describe_choice.twofold_model <- function(model, fit) NULL

# What a comparison calls it if the user does not.
default_name <- function(model) UseMethod("default_name")

#' @export
default_name.twofold_model <- function(model) {
  sub("twofold_", "", class(model)[[1]], fixed = TRUE)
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
  event <- model[["event"]]
  event <- if (!is.null(event)) paste(" for the event", describe_value(event))
  paste0(label_of(model$formula), ", by ", describe_method(model), event)
}

#' @export
report.twofold_model <- function(x, full) {
  new_report(text_block(paste("Model:", describe_model(x))), full = full)
}
