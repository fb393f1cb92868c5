# What every replicate loop asks of a model.

# The model's cases in a sample. The `forms` that are `known` for data with its
# `columns` are not read again.
read_sample <- function(model, data, known = NULL) {
  forms <- if (identical(names(data), known$columns)) known$forms
  cases <- read_cases(list(model), data, drawn = TRUE, forms = forms)
  if (length(cases$rows$used) < nrow(data)) {
    refuse("rows", "It can't use every row. {describe_dropped(cases$rows)}")
  }
  replace(cases, "drawn", TRUE)
}

is_learner <- function(model) {
  !has_trait(model, "linear") && !has_trait(model, "given")
}

runs_natively <- function(model) {
  is.null(model[["tuning"]]) && !has_trait(model, "given")
}

# FALSE for least squares, and for a family that has no Firth's estimate.
reduce_bias_of <- function(model) {
  family <- model[["family"]]
  able <- !is.null(family) && can_reduce_bias(family)
  if (able) model[["reduce_bias"]] %||% "auto" else FALSE
}
