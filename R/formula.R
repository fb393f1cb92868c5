# Reads a formula against the names of a data frame.
#
# A variable is an expression such as `x` or `log(x)`, and a term is a product
# of variables. The result, a form, has
#   response, variables  records of label, expr and inputs (the columns read)
#   terms      for each term, by label, the positions of its variables
#   full       beside `terms`: would a factor there take a column per level?
#   offsets    the positions of the offset variables
#   absorbed   those of the factors after a bar (formula-bar.R), or NULL
#   lags       the columns that stand for lagged() (formula-lags.R), or NULL
#   own_bar    TRUE if a learner's whole right side is one `a | b`
#   dot        the columns that `.` stands for
#   swept      those of them that the formula does not name
#   bare       whether every variable is a column as it stands
#   env        where variables are evaluated: captured values and `.settings`
#   intercept

# The formula with an environment of its own; see capture.R. Bare variables
# must be columns, so only calls can refer to anything else.
capture_formula <- function(formula, bars = FALSE) {
  if (rlang::is_string(formula)) {
    formula <- parse_formula(formula)
  }
  if (!rlang::is_formula(formula, lhs = TRUE)) {
    refuse_argument(formula, "formula", "a formula such as `y ~ x + z`")
  }
  formula <- spell_out_lags(without_source(formula))
  rhs <- formula[[3]]
  own <- if (bars) rhs else before_bar(rhs)
  calls <- only_calls(c(
    formula[[2]],
    if (!bars) unlist(factors_after_bar(rhs)),
    if (!all(vapply(summands(own), is.symbol, NA))) expand_terms(own)$exprs
  ))
  env <- capture_environment(calls, environment(formula) %||% globalenv())
  for (expr in calls) {
    check_variable(expr, env, bars)
  }
  if (length(calls) > 0) {
    sides <- if (identical(own, rhs)) list(rhs) else as.list(rhs)[-1]
    lapply(unlist(lapply(sides, summands)), check_condition)
  }
  eval(call("~", formula[[2]], rhs), env)
}

# Its names are looked up from the frame of the user's call.
parse_formula <- function(text) {
  expr <- attempt(str2lang(text))
  if (rlang::is_call(expr, "~")) eval(expr, user_frame()) else text
}

# Every variable that is mentioned, the response first.
formula_variables <- function(formula) {
  unique(c(formula[[2]], mentioned_variables(formula[[3]])))
}

# The columns for `.`: all but the response's, those after a bar and the
# `reserved` ones.
dot_columns <- function(formula, columns, reserved = NULL) {
  if (!"." %in% all.vars(formula[[3]])) {
    return(character())
  }
  if (has_bar(formula[[3]])) {
    reserved <- c(reserved, all.vars(formula[[3]][[3]]))
  }
  dot <- unique(columns[!columns %in% c(all.vars(formula[[2]]), reserved)])
  if (anyNA(dot) || !all(nzchar(dot))) {
    refuse(
      "column",
      "`.` would take in a column of `data` that has no name.",
      i = "Name it or remove it: such a column often holds row numbers."
    )
  }
  dot
}

# With `bars`, a bar is left to a learner.
read_formula <- function(
  formula,
  columns,
  dot = dot_columns(formula, columns),
  bars = FALSE
) {
  env <- environment(formula)
  settings <- env$.settings
  use_settings(settings)
  lagging <- mentions_lags(formula)
  factors <- NULL
  if (!bars && has_bar(formula[[3]])) {
    factors <- factors_after_bar(formula[[3]])
    formula[[3]] <- formula[[3]][[2]]
  }
  rhs <- expand_terms(formula[[3]], dot)
  exprs <- c(formula[[2]], rhs$exprs)
  labels <- c(label_of(formula[[2]]), rhs$labels)
  named <- symbol_names(c(formula[[2]], rhs$mentioned))
  check_columns_exist(c(named[named != "."], dot), columns)
  terms <- rhs$terms
  used <- which(tabulate(as.integer(unlist(terms)), length(rhs$exprs)) > 0)
  own <- c(1L, 1L + used)
  variables <- new_variables(exprs[own], labels[own], columns, env)
  if (length(used) < length(rhs$exprs)) {
    terms <- renumber_terms(terms, used)
  }
  calls <- which(vapply(exprs[own], is.call, NA))
  exprs <- lapply(variables[calls], .subset2, "expr")
  offsets <- calls[vapply(exprs, is_offset, NA)] - 1L
  offsets <- offsets[offsets > 0]
  labels <- rhs$labels[used]
  terms <- name_terms(without_offsets(terms, offsets, labels), labels)
  absorbed <- lapply(factors, absorbed_variable, columns, env, labels)
  margins <- NULL
  if (length(absorbed) > 0) {
    absorbed <- absorbed[!duplicated(lapply(absorbed, `[[`, "label"))]
    margins <- absorbed_margins(absorbed, variables[-1])
    exprs <- c(exprs, only_calls(lapply(absorbed, `[[`, "expr")))
  }
  full <- full_codings(c(margins, unname(terms)))
  form <- list(
    response = variables[[1]],
    variables = c(variables[-1], absorbed),
    terms = terms,
    full = full[length(margins) + seq_along(terms)],
    offsets = offsets,
    dot = dot,
    swept = dot[!dot %in% all.vars(formula[[3]])],
    bare = length(exprs) == 0,
    intercept = rhs$intercept || length(absorbed) > 0,
    env = capture_environment(exprs, env, columns)
  )
  form$absorbed <- if (length(absorbed) > 0) length(used) + seq_along(absorbed)
  form$own_bar <- if (has_bar(formula[[3]])) TRUE
  if (is.null(settings)) {
    settings <- current_settings()
    if (length(form$env) > 0) {
      settings$packages <- packages_behind(as.list(form$env))
    }
  }
  form$env$.settings <- settings
  if (lagging) {
    form <- read_lags(form, columns)
  }
  check_response_is_apart(form$response$inputs, inputs_of(form$variables))
  form
}

without_offsets <- function(terms, offsets, labels) {
  for (offset in offsets) {
    holds <- vapply(terms, is.element, NA, el = offset)
    if (any(lengths(terms[holds]) > 1)) {
      refuse(
        "formula",
        "{ticked(labels[[offset]])} can't be part of an interaction.",
        i = "Add it on its own, with any product inside: `offset(w * x)`."
      )
    }
    terms <- terms[!holds]
  }
  terms
}

name_terms <- function(terms, labels) {
  names <- labels[first_members(terms)]
  for (j in which(lengths(terms) > 1)) {
    names[[j]] <- paste(labels[terms[[j]]], collapse = ":")
  }
  stats::setNames(terms, names)
}

check_names <- function(x, arg = rlang::caller_arg(x)) {
  names <- force_text(x, arg)
  if (inherits(names, "formula") && length(names) == 2) {
    rhs <- expand_terms(names[[2]])
    names <- names(name_terms(rhs$terms, rhs$labels))
  }
  if (
    !is.null(names) &&
      (!is.character(names) || anyNA(names) || !all(nzchar(names)))
  ) {
    refuse_argument(names, arg, "names of columns or terms, in quotes")
  }
  names
}
