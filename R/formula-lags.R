# Reads lagged() in a formula. A lag becomes a column of its own, which
# timeline.R fills, so nothing that learns from the columns knows of lags.
#
# `lagged(f(x), k)` is read as f() of the lag of x. A form's `lags` has, by the
# name of each such column:
#   source   the column that is lagged; or the response, if that is a call which
#            no column can be recovered from
#   k        by how many times
# A variable with a lag keeps the expression that was `written`.

# The user may have a function of that name.
is_lag_call <- function(expr, env) {
  callee <- if (is.call(expr)) expr[[1]]
  if (identical(callee, quote(lagged))) {
    identical(package_of_function("lagged", env) %||% "twofold", "twofold")
  } else {
    is.call(callee) && rlang::is_call(expr, "lagged", ns = "twofold")
  }
}

package_of_function <- function(name, env) {
  f <- get0(name, env, "function")
  if (!is.null(f)) environmentName(environment(f))
}

mentions_lags <- function(formula) {
  "lagged" %in%
    all.names(formula) &&
    any(vapply(calls_within(formula), is_lag_call, NA, environment(formula)))
}

# The formula with each `k` as one plain number, and a term for each of several.
spell_out_lags <- function(formula) {
  env <- environment(formula) %||% globalenv()
  spell <- function(expr, term) {
    if (!is_lag_call(expr, env)) {
      term <- term && (operator_of(expr) != "" || has_bar(expr))
      return(map_arguments(expr, spell, term))
    }
    parts <- lag_arguments(expr, env, term)
    expr[[parts$at[["x"]]]] <- spell(parts$x, FALSE)
    each <- lapply(parts$k, function(k) {
      if (!is.na(parts$at[["k"]])) {
        expr[[parts$at[["k"]]]] <- if (k != 1 || length(parts$k) == 1) k
      }
      expr
    })
    if (length(each) == 1) each[[1]] else call("(", sum_of(each))
  }
  if (mentions_lags(formula)) {
    formula[[2]] <- spell(formula[[2]], FALSE)
    formula[[3]] <- spell(formula[[3]], TRUE)
  }
  formula
}

map_arguments <- function(expr, f, ...) {
  for (i in seq_along(expr)[-1][is.call(expr)]) {
    if (is.language(expr[[i]]) && !rlang::is_missing(expr[[i]])) {
      expr[[i]] <- f(expr[[i]], ...)
    }
  }
  expr
}

# list(x, k), and where they stand `at` in the call.
lag_arguments <- function(expr, env, several = FALSE) {
  delayedAssign("label", ticked(label_of(expr)))
  places <- replace(expr, seq_along(expr)[-1], as.list(seq_along(expr)[-1]))
  at <- attempt(match.call(function(x, k) NULL, places))
  if (failed(at) || is.null(at[["x"]]) || "." %in% all.vars(expr)) {
    refuse(
      "formula",
      "{label} can't be read.",
      i = "Give one column and a number of times, as in `lagged(x, 2)`."
    )
  }
  k <- if (is.null(at[["k"]])) 1 else attempt(eval(expr[[at$k]], env))
  if (failed(k) || length(k) == 0 || !are_counts(k, 0)) {
    refuse(
      "formula",
      "In {label}, the number of times must be a whole number, 0 or more.",
      i = if (is.numeric(k) && any(k < 0, na.rm = TRUE)) {
        "A positive number looks back. A later value can't be a predictor."
      }
    )
  }
  if (length(k) > 1 && !several) {
    refuse(
      "formula",
      "{label} stands for several terms, so it can't be inside a function.",
      i = "Put the function inside, as in `lagged(log(x), 1:3)`."
    )
  }
  check_term_count(length(k))
  list(
    x = expr[[at$x]],
    k = unique(as.double(k)),
    at = c(x = at$x, k = at[["k"]] %||% NA)
  )
}

# The form with a column in the place of each lag.
read_lags <- function(form, columns) {
  lags <- list()
  spelt <- variable_labels(form)
  whole <- NULL
  as_column <- function(source, k) {
    if (k == 0) {
      return(source)
    }
    call <- as.call(c(quote(lagged), source, k))
    name <- label_of(
      if (k == 1 && !any(spelt == label_of(call))) call[1:2] else call
    )
    lags[[name]] <<- list(source = source, k = k)
    as.name(name)
  }
  shift <- function(expr, k) {
    if (is_lag_call(expr, form$env)) {
      parts <- lag_arguments(expr, form$env)
      shift(parts$x, k + parts$k)
    } else if (identical(unwrapped(expr), whole)) {
      as_column(whole, k)
    } else if (is.symbol(expr) && as.character(expr) %in% columns) {
      as_column(expr, k)
    } else {
      map_arguments(expr, shift, k)
    }
  }
  read <- function(variable) {
    expr <- if (is.call(variable$expr)) shift(variable$expr, 0)
    if (is.null(expr) || identical(expr, variable$expr)) {
      return(variable)
    }
    # spell_out() would otherwise turn arithmetic into terms.
    if (rlang::is_call(expr, c(OPERATORS, CONDITIONS, "|"))) {
      expr <- call("I", expr)
    }
    variable[c("written", "expr")] <- list(variable$expr, expr)
    names <- free_names(expr)$variables
    variable$inputs <- names[names %in% c(columns, names(lags))]
    variable
  }
  form$response <- read(form$response)
  if (length(lags) == 0 && is.null(recovered_column(form))) {
    whole <- unwrapped(form$response$expr)
  }
  form$variables <- lapply(form$variables, read)
  form$lags <- if (length(lags) > 0) lags
  form
}

# f() of a lag is the lag of f() only if that goes row by row.
check_lag_by_row <- function(variable, env) {
  lags_call <- function(call) {
    is_lag_call(call, env) && is.call(lag_arguments(call, env)$x)
  }
  if (any(vapply(calls_within(variable[["written"]]), lags_call, NA))) {
    refuse(
      "term",
      "{ticked(variable$label)} lags something that depends on the other rows.",
      i = "Compute that as a column first, and lag the column."
    )
  }
}

unwrapped <- function(expr) {
  while (rlang::is_call(expr, c("(", "I"), n = 1)) {
    expr <- expr[[2]]
  }
  expr
}

# What `of` gives of each form's lags, with each of them once.
all_lags <- function(forms, of = function(form) form[["lags"]]) {
  lags <- unlist(lapply(unname(forms), of), recursive = FALSE)
  lags[!duplicated(names(lags))]
}

# The lags that the predictors read, or these `inputs`.
lags_of <- function(form, inputs = inputs_of(form$variables)) {
  lags <- form[["lags"]]
  if (length(lags) > 0) lags[names(lags) %in% inputs]
}

# The response's columns at its own time.
current_outcome <- function(form) {
  all.vars(form$response$expr) |>
    intersect(form$response$inputs) |>
    setdiff(names(form[["lags"]]))
}

# Those of the `lags` that hold earlier outcomes.
outcome_lags <- function(form, lags = lags_of(form)) {
  outcome <- current_outcome(form)
  Filter(function(lag) any(all.vars(lag$source) %in% outcome), lags)
}

are_whole_response <- function(form, lags) {
  response <- unwrapped(form$response$expr)
  vapply(lags, function(lag) identical(lag$source, response), NA)
}

# The name of the one column that a value of the response determines, or NULL.
recovered_column <- function(form) {
  column <- current_outcome(form)
  ones <- lapply(rlang::set_names(form$response$inputs), function(name) 1)
  if (length(column) == 1 && !is.null(undo_response(form, 1, ones))) column
}

# The values of that column where the response has these. `frame` has any lags
# that the response reads. NULL if it can't be undone.
undo_response <- function(form, values, frame) {
  column <- current_outcome(form)
  expr <- form$response$expr
  while (is.call(expr)) {
    step <- peel(expr, form$response$inputs, form$env)
    if (!is.null(step)) {
      step$outer <- c(step$shift, step$slope)
      step$inner <- c(step$before, 1)
      values <- untransform(step, values)
      expr <- step$rest
      next
    }
    sides <- as.list(expr)[-1]
    own <- vapply(sides, function(side) column %in% all.vars(side), NA)
    if (!rlang::is_call(expr, c("+", "-", "*", "/"), n = 2) || all(own)) {
      return(NULL)
    }
    other <- eval(sides[!own][[1]], frame, form$env)
    values <- switch(
      rlang::call_name(expr),
      "+" = values - other,
      "-" = if (own[[1]]) values + other else other - values,
      "*" = values / other,
      "/" = if (own[[1]]) values * other else other / values
    )
    expr <- sides[own][[1]]
  }
  values
}
