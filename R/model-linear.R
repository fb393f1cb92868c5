# What the models that have a coefficient for each column share.

#' @export
learn_design.twofold_model <- function(model, form, cases, n_train = NULL) {
  if (length(form$terms) == 0 && !form$intercept) {
    refuse("formula", "The formula has no intercept and no terms to fit.")
  }
  form$one_hot <- if (has_trait(model, "shrinks")) TRUE
  form <- learn_types(form, cases$frame)
  response <- learn_response(form, cases)
  form$response <- response$variable
  learnt <- learn_blueprint(form, cases)
  blueprint <- learnt$blueprint
  values <- learnt$values
  rows <- cases$rows$used

  check_numeric_offsets(blueprint, values)
  # A simulated sample may by chance have only one level.
  if (is.null(cases[["drawn"]])) {
    coded <- vapply(values, is.factor, NA)
    Map(check_categories, values[coded], blueprint$variables[coded])
  }
  widths <- term_widths(blueprint, values)
  check_size(model, widths, blueprint, n_train %||% length(rows))
  check_limit(
    sum(widths) * length(rows),
    "design_values",
    "values in the model's columns",
    name_widest(widths, blueprint)
  )
  design <- build_design(blueprint, cases$frame, rows, values)
  check_products(design)
  add_response(design, response$values, cases)
}

check_numeric_offsets <- function(blueprint, values) {
  for (i in blueprint$offsets[!are_plain(values[blueprint$offsets])]) {
    label <- blueprint$variables[[i]]$label
    refuse("term", "{ticked(label)} must be one number per row.")
  }
}

check_products <- function(design) {
  terms <- design$blueprint$terms
  for (j in which(lengths(terms) > 1)) {
    if (!all(in_range(magnitudes(design$blocks[[j]])))) {
      refuse_magnitude(names(terms)[[j]])
    }
  }
}

#' @export
predict_design.twofold_model <- function(
  model,
  solved,
  design,
  unseen = "refuse"
) {
  can_average <- !has_trait(model, "given")
  if (unseen != "average" || !can_average) {
    check_levels_seen(design, can_average && unseen == "error")
  }
  off <- rows_off_aliases(solved[["aliases"]], design)
  if (length(off) > 0) {
    aliased <- design$blueprint$names[solved$aliases$columns]
    alert(
      "aliased",
      "The training rows can't determine a prediction for {name_rows(off)}.",
      i = "It depends on a coefficient that is NA, taken here as 0:
           {join(ticked(aliased), 'or')}."
    )
  }
  linear_predictor(design, solved$solution)
}

# A fit that selects, less the terms that it dropped: new rows need not have
# those.
without_dropped_terms <- function(fit) {
  if (!has_trait(fit$model, "selects")) {
    return(fit)
  }
  assign <- fit$blueprint$assign
  used <- unique(assign[fit$solution[-1] != 0])
  fit$blueprint <- keep_terms(fit$blueprint, used)
  fit$solution <- fit$solution[c(TRUE, assign %in% used)]
  fit
}

# The columns that new rows must have.
inputs_used <- function(model, blueprint, solution) {
  fit <- list(model = model, blueprint = blueprint, solution = solution)
  inputs_of(without_dropped_terms(fit)$blueprint$variables)
}
