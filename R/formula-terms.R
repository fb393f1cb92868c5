# Finds and selects the terms of a form (formula.R).

term_inputs <- function(blueprint) {
  inputs <- lapply(blueprint$variables, `[[`, "inputs")
  lapply(blueprint$terms, function(term) unique(unlist(inputs[term])))
}

# `inputs` is as from term_inputs().
terms_using <- function(inputs, columns) {
  unique(rep(seq_along(inputs), lengths(inputs))[unlist(inputs) %in% columns])
}

# Flags the terms that are named, by label or as the main terms of a column.
named_terms <- function(names, blueprint, arg = "keep") {
  labels <- names(blueprint$terms)
  flags <- logical(length(labels))
  inputs <- if (length(names) > 0) term_inputs(blueprint)
  for (name in names) {
    own <- labels == label_of(as.name(name))
    if (!any(own)) {
      own <- labels %in% spellings_of(name)
    }
    if (!any(own)) {
      own <- lengths(blueprint$terms) == 1 & vapply(inputs, identical, NA, name)
    }
    if (!any(own)) {
      refuse(
        "argument",
        "`{arg}` names {ticked(name)}, which is not a term of the formula.",
        i = if (length(labels) > 0) {
          "Its terms are {join(ticked(labels), most = 8)}."
        }
      )
    }
    flags <- flags | own
  }
  flags
}

# The form with only the terms at `index`, and the variables that are still
# used.
keep_terms <- function(form, index) {
  terms <- form$terms[index]
  used <- sort(union(unlist(terms), form$offsets))
  form$full <- form$full[index]
  form$terms <- lapply(terms, match, used)
  form$variables <- form$variables[used]
  form$offsets <- match(form$offsets, used)
  form
}

# A column for each pair of a term and a higher one that needs it.
term_margins <- function(blueprint) {
  terms <- blueprint$terms
  variable <- unlist(terms, use.names = FALSE)
  holders <- if (anyDuplicated(variable)) {
    split(rep(seq_along(terms), lengths(terms)), variable)
  }
  margins <- lapply(
    if (!is.null(holders)) which(lengths(terms) > 1),
    function(whole) {
      shared <- table(unlist(holders[as.character(terms[[whole]])]))
      near <- as.integer(names(shared))
      within <- setdiff(near[shared == lengths(terms)[near]], whole)
      rbind(within, rep(whole, length(within)))
    }
  )
  matrix(as.integer(unlist(margins)), 2)
}

# Flags for the terms, with those that the flagged ones need.
with_margins <- function(flags, margins) {
  replace(flags, margins[1, flags[margins[2, ]]], TRUE)
}

# The form as a formula with no `.` or `-`, so that it needs no other column.
spell_out <- function(form) {
  exprs <- lapply(form$variables, function(variable) {
    if (rlang::is_call(variable$expr, c("|", "||"))) {
      call("(", variable$expr)
    } else {
      variable$expr
    }
  })
  terms <- lapply(unname(form$terms), function(term) {
    Reduce(function(a, b) call(":", a, b), exprs[term])
  })
  parts <- c(if (!form$intercept) list(0), terms, exprs[form$offsets])
  rhs <- sum_of(parts) %||% 1
  stats::as.formula(call("~", form$response$expr, rhs), form$env)
}
