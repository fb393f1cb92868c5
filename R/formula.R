# Reads a formula against the names of a data frame.
#
# A variable is an expression such as `x` or `log(x)`, and a term is a product
# of variables. The result, a form, has
#   response, variables  records of label, expr and inputs (the columns read)
#   terms      for each term, by label, the positions of its variables
#   full       beside `terms`: would a factor there take a column per level?
#   offsets    the positions of the offset variables
#   swept      the columns that came in through `.`
#   bare       whether every variable is a column as it stands
#   intercept, env

# The formula with an environment of its own; see capture.R. Bare variables
# must be columns, so only calls can refer to anything else.
capture_formula <- function(formula, custom = FALSE) {
  if (!rlang::is_formula(formula, lhs = TRUE)) {
    refuse_argument(formula, "formula", "a formula such as `y ~ x + z`")
  }
  env <- environment(formula) %||% globalenv()
  formula <- eval(call("~", formula[[2]], formula[[3]]), baseenv())
  calls <- only_calls(formula_variables(read_terms(formula)))
  check_powers(formula[[3]])
  environment(formula) <- capture_calls(calls, env)
  for (expr in calls) {
    if (!custom) {
      check_bar(expr)
    }
    check_lag(expr, environment(formula))
  }
  formula
}

read_terms <- function(formula) {
  check_term_count(formula[[length(formula)]])
  withCallingHandlers(
    stats::terms.formula(formula, allowDotAsName = TRUE),
    # terms() warns of a response on both sides, which is refused later.
    warning = function(warning) invokeRestart("muffleWarning"),
    error = function(error) {
      refuse(
        "formula",
        "The formula can't be read.",
        i = "Arithmetic goes inside `I()`, as in `y ~ I(x / 2)`.",
        parent = error
      )
    }
  )
}

formula_variables <- function(terms) as.list(attr(terms, "variables"))[-1]

# `reserved` names the columns that `.` leaves out.
read_formula <- function(formula, columns, reserved = character()) {
  dot <- expand_dot(formula, columns, reserved)
  terms <- read_terms(dot$formula)
  exprs <- formula_variables(terms)
  calls <- only_calls(exprs)
  labels <- vapply(exprs, label_of, "")
  check_columns_exist(symbol_names(exprs), columns, besides = names(dot$runs))

  factors <- attr(terms, "factors")
  n_terms <- length(attr(terms, "term.labels"))
  members <- lapply(seq_len(n_terms), function(j) {
    unname(which(factors[, j] > 0))
  })
  full <- lapply(seq_len(n_terms), function(j) factors[members[[j]], j] == 2)
  describe <- function(i) new_variable(exprs[[i]], labels[[i]], columns)
  used <- which(seq_along(exprs) %in% c(unlist(members), attr(terms, "offset")))
  form <- list(
    response = describe(1),
    variables = lapply(used, function(i) {
      if (!labels[[i]] %in% names(dot$runs)) describe(i)
    }),
    terms = lapply(members, match, used),
    full = lapply(full, unname),
    offsets = match(attr(terms, "offset"), used),
    swept = dot$swept,
    bare = length(calls) == 0,
    intercept = attr(terms, "intercept") == 1,
    env = capture_calls(calls, environment(formula), columns)
  )
  check_response_is_apart(form)
  form <- expand_runs(form, dot$runs[labels[used]])
  labels <- variable_labels(form)
  term_labels <- labels[first_members(form$terms)]
  for (j in which(lengths(form$terms) > 1)) {
    term_labels[[j]] <- paste(labels[form$terms[[j]]], collapse = ":")
  }
  names(form$terms) <- term_labels
  form
}

sum_of <- function(exprs) Reduce(function(a, b) call("+", a, b), exprs)

symbol_names <- function(exprs) {
  symbols <- exprs[vapply(exprs, is.symbol, NA, USE.NAMES = FALSE)]
  vapply(symbols, as.character, "", USE.NAMES = FALSE)
}

only_calls <- function(exprs) {
  exprs[vapply(exprs, is.call, NA, USE.NAMES = FALSE)]
}

variable_labels <- function(form) vapply(form$variables, .subset2, "", "label")

inputs_of <- function(variables) {
  unique.default(as.character(unlist(
    lapply(variables, .subset2, "inputs"),
    FALSE,
    FALSE
  )))
}

form_inputs <- function(form) {
  inputs_of(c(list(form$response), form$variables))
}

new_variable <- function(expr, label, columns) {
  names <- free_names(expr)$variables
  inputs <- names[names %in% columns]
  if (length(inputs) == 0) {
    refuse(
      "column",
      "{ticked(label)} uses no column of `data`.",
      i = "Name columns without `$`. It has {join(ticked(columns), most = 8)}."
    )
  }
  list(label = label, expr = expr, inputs = inputs)
}

# terms() takes time and memory quadratic in the number of variables. So where
# `.` is only added, each run of columns that the formula does not otherwise
# name goes through it as one placeholder.
expand_dot <- function(formula, columns, reserved) {
  named <- all.vars(formula[[3]])
  if (!"." %in% named) {
    return(list(formula = formula, runs = list(), swept = character()))
  }
  swept <- unique(columns[!columns %in% c(all.vars(formula[[2]]), reserved)])
  if (anyNA(swept) || !all(nzchar(swept))) {
    refuse(
      "column",
      "`.` would take in a column of `data` that has no name.",
      i = "Name it or remove it: such a column often holds row numbers."
    )
  }
  terms <- read_terms(formula)
  factors <- attr(terms, "factors")
  dotted <- if ("." %in% rownames(factors)) factors[".", ] > 0
  only_added <- all(attr(terms, "order")[dotted] == 1) &&
    !"^" %in% all.names(formula[[3]])
  alone <- !only_added | swept %in% named
  starts <- which(alone | c(TRUE, alone)[seq_along(alone)])
  ends <- c(starts[-1] - 1L, length(swept))
  runs <- lapply(seq_along(starts), function(k) swept[starts[[k]]:ends[[k]]])
  several <- lengths(runs) > 1
  stand_ins <- vapply(runs, `[[`, "", 1)
  stand_ins[several] <- sprintf(".twofold_run_%d", which(several))
  total <- sum_of(lapply(stand_ins, as.name))
  total <- total %||% as.numeric(attr(terms, "intercept"))
  formula[[3]] <- do.call(
    substitute,
    list(formula[[3]], list(. = call("(", total)))
  )
  list(
    formula = formula,
    swept = swept[!swept %in% named],
    runs = stats::setNames(runs[several], stand_ins[several])
  )
}

# `runs` has, for each variable, the columns that it stands for, or NULL.
expand_runs <- function(form, runs) {
  if (all(lengths(runs) == 0)) {
    return(form)
  }
  sizes <- pmax(lengths(runs, use.names = FALSE), 1L)
  first <- cumsum(sizes) - sizes + 1L
  flatten <- function(x) unlist(unname(x), recursive = FALSE)
  form$variables <- flatten(Map(
    function(variable, run) {
      if (is.null(run)) list(variable) else column_variables(run)
    },
    form$variables,
    runs
  ))
  copies <- vapply(form$terms, function(term) sizes[[term[[1]]]], 1L)
  form$terms <- flatten(Map(
    function(term, n) {
      if (n == 1) list(first[term]) else as.list(first[term] + seq_len(n) - 1L)
    },
    form$terms,
    copies
  ))
  form$full <- rep(form$full, copies)
  form$offsets <- first[form$offsets]
  form
}

column_variables <- function(columns) {
  exprs <- lapply(columns, as.name)
  labels <- columns
  odd <- make.names(columns) != columns
  labels[odd] <- vapply(exprs[odd], label_of, "")
  lapply(seq_along(columns), function(j) {
    list(label = labels[[j]], expr = exprs[[j]], inputs = columns[[j]])
  })
}

check_columns_exist <- function(wanted, columns, arg = "data", besides = NULL) {
  absent <- unique(wanted[!wanted %in% c(columns, besides)])
  if (length(absent) == 0) {
    return()
  }
  distance <- utils::adist(absent[[1]], columns, ignore.case = TRUE)
  near <- columns[distance <= nchar(absent[[1]]) / 3]
  hint <- if (length(near) > 0) {
    "Did you mean {join(ticked(near), 'or')}?"
  } else if (length(columns) == 1 && grepl("[;,\t]|[.].*[.]", columns)) {
    "Its one column is {ticked(columns)}: was it read with the wrong separator?"
  } else if (length(columns) > 0) {
    "It has {join(ticked(columns), most = 8)}."
  }
  refuse(
    "column",
    "`{arg}` has no column {join(ticked(absent), 'or')}.",
    i = hint
  )
}

check_response_is_apart <- function(form) {
  outcome <- form$response$inputs
  if (all(outcome %in% inputs_of(form$variables))) {
    refuse(
      "formula",
      "{join(ticked(outcome))} can't be on both sides of the formula.",
      i = "Remove it from the right. To use its lag, make that a column first."
    )
  }
}

# A term as the user typed it, and as R would label it.
spellings_of <- function(name) {
  expr <- attempt(str2lang(name))
  c(name, if (!failed(expr)) label_of(expr))
}
