#' @rdname searches
#' @order 3
#' @export
model_best_subset <- function(
  formula,
  criterion = "bic",
  size = NULL,
  keep = NULL,
  tuning = NULL,
  rule = "min",
  family = NULL,
  event = NULL
) {
  new_search(
    "best_subset",
    formula,
    "both",
    criterion,
    size,
    keep,
    tuning,
    rule,
    family,
    event
  )
}

#' @export
describe_method.twofold_best_subset <- function(model) {
  describe_under("best-subset search", model)
}

# With many terms, sizes far past the chosen one would take too long.
#' @export
widen_path.twofold_best_subset <- function(model, fit, design, slopes) {
  model <- NextMethod()
  if (length(model$size) > most_subset_terms(model) + 1) {
    model$size <- model$size[model$size <= length(fit$selected) + 3]
  }
  model
}

#' @export
check_size.twofold_best_subset <- function(model, widths, blueprint, n_train) {
  free <- sum(!search_terms(model, blueprint)$keep)
  most <- most_subset_terms(model)
  if (free > most || sum(widths) > LIMITS$subset_columns) {
    refuse(
      "limit",
      "An exact search{if (is.null(model[['family']])) '' else
       ' under a family'}{if (is_tuned(model)) ' with a tuned size' else ''}
       takes up to {most} terms and {LIMITS$subset_columns} columns, not
       {format_count(free)} and {format_count(sum(widths))}.",
      i = "Use `model_stepwise()` or `model_lasso()`."
    )
  }
  NextMethod()
}

most_subset_terms <- function(model) {
  family <- if (!is.null(model[["family"]])) "family_"
  LIMITS[[paste0(if (is_tuned(model)) "tuned_", family, "subset_terms")]]
}
