# Turns one model's form (formula.R) and the cases (design-cases.R) into a
# design:
#   columns, response, offset, weights, n   what C reads
#   blueprint   the form, plus all that replay_design() needs for new rows
#   frame, rows, values, blocks             what a fold needs to learn it again

# `n_train` is the size of the smallest training set that the model will get.
learn_design <- function(
  model,
  form,
  cases,
  n_train = length(cases$rows$used)
) {
  rows <- cases$rows$used
  weights <- cases$roles$weights
  learnt <- learn_values(
    c(list(form$response), form$variables),
    form$env,
    cases
  )
  blueprint <- form
  blueprint$response <- learnt$variables[[1]]
  blueprint$variables <- learnt$variables[-1]
  values <- learnt$values[-1]

  check_numeric_offsets(blueprint, values)
  for (i in which(!vapply(values, is.double, NA, USE.NAMES = FALSE))) {
    variable <- blueprint$variables[[i]]
    # A simulated sample may by chance have only one level.
    if (is.factor(values[[i]]) && is.null(cases[["drawn"]])) {
      check_categories(values[[i]], variable$label, is.call(variable$expr))
    }
    blueprint$variables[[i]]$coding <- learn_coding(
      values[[i]],
      weights,
      model[["contrasts"]][[plain_name(variable)]]
    )
  }
  if (!blueprint$intercept) {
    blueprint <- absorb_intercept(blueprint)
  }
  if (inherits(model, "twofold_penalised")) {
    blueprint$one_hot <- TRUE
  }
  if (length(blueprint$terms) == 0 && !blueprint$intercept) {
    refuse("formula", "The formula has no intercept and no terms to fit.")
  }
  widths <- term_widths(blueprint, values)
  check_size(model, widths, blueprint, n_train)
  check_limit(
    sum(widths) * length(rows),
    "design_values",
    "values in the model's columns",
    name_widest(widths, blueprint)
  )
  blueprint$prototypes <- column_prototypes(cases$frame, form)

  design <- list(
    blueprint = blueprint,
    n = length(rows),
    weights = weights,
    response = as_response(learnt$values[[1]], form$response),
    frame = cases$frame,
    rows = rows,
    tuning = list(
      rows = cases$rows,
      roles = tuning_roles(cases$roles, form$index),
      gap = cases$gap
    )
  )
  design <- set_columns(design, values, encode_terms(blueprint, values))
  check_products(design)
  design
}

# list(variable, values) for the response alone.
learn_response <- function(form, cases) {
  learnt <- learn_values(list(form$response), form$env, cases)
  list(
    variable = learnt$variables[[1]],
    values = as_response(learnt$values[[1]], form$response)
  )
}

# Plain doubles, by far the commonest, need no prototype.
column_prototypes <- function(frame, form) {
  frame <- frame[!are_plain(frame)]
  if (length(frame) > 0) {
    take_rows(frame[names(frame) %in% inputs_of(form$variables)], 0)
  }
}

# list(variables, values) on the rows used.
learn_values <- function(variables, env, cases) {
  frame <- cases$frame
  rows <- cases$rows$used
  values <- evaluate_variables(variables, frame, env, rows)
  exprs <- lapply(variables, .subset2, "expr")
  computed <- vapply(exprs, is.call, NA)
  for (i in which(computed)) {
    variable <- learn_variable(variables[[i]], frame, env)
    inputs <- variable$inputs
    variable$replayable <- replays(
      variable$replay,
      values[[i]],
      frame[inputs],
      env
    )
    if (!variable$replayable) {
      values[[i]] <- as_if_column(variable, env, cases) %||% values[[i]]
    }
    variables[[i]] <- variable
  }
  open <- computed
  open[!computed] <- !vapply(exprs[!computed], as.character, "") %in%
    cases$sound
  if (any(open)) {
    check_values(values[open], variables[open], frame, rows)
  }
  list(variables = variables, values = values)
}

# A lag or a running total must not close up over dropped rows, so it is taken
# from the whole data. NULL where the gaps there would spoil it.
as_if_column <- function(variable, env, cases) {
  value <- evaluate_call(variable$expr, cases$whole[variable$inputs], env)
  if (!is.atomic(value) || NROW(value) != cases$rows$n_data) {
    return(NULL)
  }
  value <- take(as_value(value, variable$label), cases$rows$used)
  if (!anyNA(value)) value
}

as_response <- function(value, response) {
  if (is.factor(value)) {
    example <- paste0(
      response$label,
      " == ",
      quoted(levels(value)[nlevels(value)])
    )
    refuse(
      "response",
      "The response {ticked(response$label)} holds categories, not numbers.",
      i = "To model the share of rows in one of them, write `I({example})`."
    )
  }
  if (is.matrix(value)) {
    refuse(
      "response",
      "The response {ticked(response$label)} has several columns.",
      i = "Model one at a time."
    )
  }
  as.double(value)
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

# Records in the blueprint each column's name, and in `assign` its term.
set_columns <- function(design, values, blocks) {
  columns <- unlist(unname(blocks), recursive = FALSE) %||% list()
  design$blueprint$names <- make.unique(as.character(names(columns)))
  design$blueprint$assign <- rep(seq_along(blocks), lengths(blocks))
  design$columns <- columns
  design$values <- values
  design$blocks <- blocks
  design$offset <- Reduce(`+`, values[design$blueprint$offsets])
  design
}

# The design of all the same rows as the rows in `train` alone would learn it.
# Only the variables in `which` are learnt again; the rest are reused.
relearn_design <- function(design, train, which) {
  blueprint <- design$blueprint
  values <- design$values
  for (i in which) {
    variable <- blueprint$variables[[i]]
    if (isTRUE(variable$learnt)) {
      frame <- design$frame[variable$inputs]
      training <- take_rows(frame, train)
      evaluate_variables(
        list(variable),
        training,
        blueprint$env,
        design$rows[train]
      )
      variable <- learn_variable(variable, training, blueprint$env)
      values[i] <- evaluate_variables(
        as_replayed(list(variable)),
        frame,
        blueprint$env,
        design$rows
      )
      check_values(values[i], list(variable), frame, design$rows)
    }
    if (!is.null(variable$coding)) {
      variable$coding <- learn_coding(
        values[[i]][train],
        design$weights[train],
        variable$coding$contrast
      )
    }
    blueprint$variables[[i]] <- variable
  }
  changed <- which(vapply(
    blueprint$terms,
    function(term) any(term %in% which),
    NA
  ))
  blocks <- design$blocks
  blocks[changed] <- encode_terms(blueprint, values, changed)
  design$blueprint <- blueprint
  set_columns(design, values, blocks)
}

coefficient_names <- function(blueprint) {
  c(if (blueprint$intercept) "(Intercept)", blueprint$names)
}

# From C's layout, which always has a place for the intercept, to the user's.
drop_unused_intercept <- function(x, blueprint) {
  if (blueprint$intercept) x else x[-1]
}

name_coefficients <- function(solution, blueprint) {
  stats::setNames(
    drop_unused_intercept(solution, blueprint),
    coefficient_names(blueprint)
  )
}

# What C reads of the design, for some of its cases.
take_cases <- function(design, cases) {
  fields <- intersect(c("response", "offset", "weights", "rows"), names(design))
  c(
    list(
      blueprint = design$blueprint,
      columns = take_rows(design$columns, cases),
      n = length(cases)
    ),
    take_rows(design[fields], cases)
  )
}
