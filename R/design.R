# The one door for data.
#
# read_cases() checks the columns and chooses the rows that all models share.
# learn_design() then turns one model's form (formula.R) into a design:
#   columns, response, offset, weights, n   what C reads
#   blueprint   the form, plus all that replay_design() needs for new rows
#   frame, rows, values, blocks             what a fold needs to learn it again

# `roles` is a named list of captured per-row arguments (design-rows.R). A
# `split` may add its own.
read_cases <- function(models, data, roles = list(), split = NULL) {
  check_data(data)
  n <- nrow(data)
  roles <- c(
    Map(resolve_role, roles, list(data), names(roles)),
    if (!is.null(split)) split_roles(split, data)
  )
  for (i in seq_along(models)) {
    tuning <- models[[i]][["tuning"]]
    own <- if (!is.null(tuning)) split_roles(tuning, data)
    roles[sprintf("tuning %d %s", i, names(own))] <- own
  }
  roles["weights"] <- list(shared_weights(models, data, roles$weights))
  roles <- Filter(Negate(is.null), roles)
  if (!is.null(roles$weights)) {
    check_weights(roles$weights)
    roles$weights$values <- as.double(roles$weights$values)
  }
  reserved <- unlist(lapply(roles, `[[`, "column"))
  columns <- column_names(data)
  forms <- Map(
    function(model, index) {
      c(read_formula(model$formula, columns, reserved), index = index)
    },
    models,
    seq_along(models)
  )
  whole <- read_columns(data, unique(unlist(lapply(forms, form_inputs))))
  check_text_columns(forms, whole)

  # Most columns are complete and finite, and need no further look.
  sound <- are_plain(whole) & in_range(magnitudes(whole))
  sound <- names(whole)[sound]
  rows <- select_rows(
    forms,
    whole,
    n,
    roles,
    shared_subset(models, data),
    sound
  )
  if (length(rows$used) < 2) {
    refuse(
      "rows",
      "A model needs at least 2 complete rows, but `data` has
       {length(rows$used)}.",
      i = if (n > length(rows$used)) "{describe_dropped(rows)}"
    )
  }
  keep <- function(x) if (length(rows$used) == n) x else take_rows(x, rows$used)
  frame <- keep(whole)
  list(
    forms = forms,
    columns = columns,
    whole = whole,
    sound = sound,
    frame = frame,
    rows = rows,
    roles = keep(lapply(roles, `[[`, "values")),
    weights_use = roles$weights$uses,
    identifiers = find_identifiers(
      frame,
      unique(unlist(lapply(forms, `[[`, "swept")))
    )
  )
}

check_text_columns <- function(forms, frame) {
  text <- names(Filter(function(x) is.character(x) || is.factor(x), frame))
  if (length(text) == 0) {
    return()
  }
  exprs <- lapply(forms, function(form) {
    lapply(c(list(form$response), form$variables), `[[`, "expr")
  })
  exprs <- unlist(exprs, use.names = FALSE)
  bare <- intersect(text, symbol_names(exprs))
  compared <- intersect(text, unlist(lapply(exprs, compared_columns)))
  for (name in union(bare, compared)) {
    check_text(frame[[name]], name)
  }
  for (name in text) {
    warn_of_spellings(frame[[name]], name)
  }
}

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
  for (i in which(!vapply(values, is.double, NA))) {
    variable <- blueprint$variables[[i]]
    if (is.factor(values[[i]])) {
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
  check_size(model, term_widths(blueprint, values), blueprint, n_train)
  blueprint$prototypes <- column_prototypes(cases$frame[inputs_of(
    form$variables
  )])

  design <- list(
    blueprint = blueprint,
    n = length(rows),
    weights = weights,
    response = as_response(learnt$values[[1]], form$response),
    frame = cases$frame,
    rows = rows,
    tuning = list(
      rows = cases$rows,
      roles = tuning_roles(cases$roles, form$index)
    )
  )
  design <- set_columns(design, values, encode_terms(blueprint, values))
  check_products(design)
  design
}

# Tuning respects the groups of the outer split, unless it has its own.
tuning_roles <- function(roles, index) {
  prefix <- sprintf("tuning %d ", index)
  own <- roles[startsWith(rlang::names2(roles), prefix)]
  names(own) <- sub(prefix, "", names(own), fixed = TRUE)
  c(
    own,
    roles[setdiff(intersect(c("group", "time"), names(roles)), names(own))]
  )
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
column_prototypes <- function(frame) take_rows(frame[!are_plain(frame)], 0)

# list(variables, values) on the rows used.
learn_values <- function(variables, env, cases) {
  frame <- cases$frame
  rows <- cases$rows$used
  values <- evaluate_variables(variables, frame, env, rows)
  computed <- vapply(variables, function(v) is.call(v$expr), NA)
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
  open <- computed |
    !vapply(variables, function(v) v$inputs[[1]], "") %in% cases$sound
  check_values(values[open], variables[open], frame, rows)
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

# The design of the complete rows of new data, without a response. Its `rows`
# are their numbers.
replay_design <- function(blueprint, newdata, arg = "newdata") {
  optional <- intersect(blueprint$constants, column_names(newdata))
  frame <- read_columns(
    newdata,
    c(inputs_of(blueprint$variables), optional),
    arg
  )
  replay_frame(blueprint, frame, seq_len(nrow(newdata)))
}

# list(frame, rows): the rows of new data that lack no variable, with each
# column given the type that it had in training.
complete_cases <- function(blueprint, variables, frame, rows) {
  frame <- frame[inputs_of(variables)]
  typed <- names(frame) %in% names(blueprint$prototypes) | !are_plain(frame)
  for (name in setdiff(names(frame)[typed], blueprint$untyped)) {
    prototype <- blueprint$prototypes[[name]] %||% double()
    frame[[name]] <- conform_column(frame[[name]], prototype, name)
  }
  gaps <- unlist(gaps_in(variables, frame, blueprint$env, length(rows)))
  if (length(gaps) == 0) {
    return(list(frame = frame, rows = rows))
  }
  list(frame = take_rows(frame, -gaps), rows = rows[-gaps])
}

replay_frame <- function(blueprint, frame, rows) {
  check_replayable(blueprint$variables)
  variables <- as_replayed(
    blueprint$variables,
    intersect(blueprint$constants, names(frame))
  )
  complete <- complete_cases(blueprint, variables, frame, rows)
  frame <- complete$frame
  rows <- complete$rows
  design <- list(blueprint = blueprint, n = length(rows), rows = rows)
  if (length(rows) == 0) {
    return(design)
  }
  values <- evaluate_variables(variables, frame, blueprint$env, rows)
  check_values(values, variables, frame, rows, fitted = FALSE)
  set_columns(design, values, encode_terms(blueprint, values))
}

# For each variable with such rows, the rows whose level training did not see.
unseen_rows <- function(design) {
  variables <- design$blueprint$variables
  coded <- which(!vapply(variables, function(v) is.null(v$coding), NA))
  rows <- lapply(coded, function(i) {
    coding <- variables[[i]]$coding
    which(level_codes(design$values[[i]], coding) > length(coding$levels))
  })
  names(rows) <- variable_labels(design$blueprint)[coded]
  rows[lengths(rows) > 0]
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

# A fit's cases and design, built again from the columns that it keeps.
restore_cases <- function(fit) {
  used <- fit$rows$used
  list(
    forms = list(fit$blueprint),
    whole = fit$data,
    rows = fit$rows,
    roles = fit$roles,
    frame = if (length(used) == fit$rows$n_data) {
      fit$data
    } else {
      take_rows(fit$data, used)
    }
  )
}

restore_design <- function(fit) {
  learn_design(fit$model, fit$blueprint, restore_cases(fit))
}
