# What an expression or a function takes from outside itself.

# The result has these vectors of names:
#   functions, variables   what it may read before it has set them itself
#   uses      named by variable, each way that it is read: "$field", "~" in a
#             formula, or "" whole
#   written   variables that it changes in part, as in `log$n <- 1`
#   outer     variables that it changes with `<<-`
#   qualified functions that it takes from a package with `::`
#   strings   its constant texts, which may name functions
free_names <- function(expr) {
  if (is.symbol(expr)) {
    return(list(variables = as.character(expr)))
  }
  found <- new.env(parent = emptyenv())
  found$use <- ""
  visit_code(expr, character(), found)
  list(
    functions = unique(found$functions),
    variables = as.character(unique(found$variables)),
    uses = stats::setNames(as.character(found$uses), found$variables),
    written = found$written,
    outer = found$outer,
    qualified = found$qualified,
    strings = unique(found$strings)
  )
}

# Walks `node` in the order of evaluation. `set` names what is certain to have
# been set before it, and the result what is certain after it.
visit_code <- function(node, set, found) {
  if (is.symbol(node)) {
    note_variable(node, found$use, set, found)
  } else if (rlang::is_string(node)) {
    found$strings <- c(found$strings, node[nchar(node, "bytes") %in% 1:99])
    if (grepl("[~(]", node, useBytes = TRUE)) {
      visit_code(attempt(str2lang(node)), set, found)
    }
  } else if (is.call(node)) {
    return(visit_call(node, set, found))
  }
  set
}

visit_call <- function(node, set, found) {
  head <- if (is.symbol(node[[1]])) as.character(node[[1]]) else ""
  parts <- unclass(as.list(node))[if (head == "") TRUE else -1]
  visit <- function(part, before = set) visit_code(part, before, found)
  found$functions <- c(found$functions, head[!head %in% c(set, "")])
  switch(
    head,
    "::" = ,
    ":::" = found$qualified <- c(found$qualified, as.character(parts[[2]])),
    "{" = for (part in parts) {
      set <- visit(part)
    },
    "if" = {
      set <- visit(parts[[1]])
      branches <- lapply(parts[-1], visit)
      set <- union(set, if (length(parts) == 3) do.call(intersect, branches))
    },
    "for" = visit(parts[[3]], c(visit(parts[[2]]), as.character(parts[[1]]))),
    "function" = {
      lapply(c(as.list(parts[[1]]), parts[2]), visit, c(set, names(parts[[1]])))
    },
    "<-" = ,
    "=" = ,
    "<<-" = set <- visit_target(parts[[1]], visit(parts[[2]]), found, head),
    "get" = ,
    "get0" = {
      named <- length(parts) == 1 && rlang::is_string(parts[[1]])
      lapply(if (named) rlang::syms(parts) else parts, visit)
    },
    "~" = {
      outside <- found$use
      found$use <- "~"
      lapply(parts, visit)
      found$use <- outside
    },
    if (head %in% c("$", "[[") && is_field(node)) {
      note_variable(parts[[1]], paste0("$", parts[[2]]), set, found)
    } else {
      lapply(if (head %in% c("$", "@")) parts[1] else parts, visit)
    }
  )
  set
}

# Whether `node` is `name$field` or `name[["field"]]`.
is_field <- function(node) {
  length(node) == 3 &&
    is.symbol(node[[2]]) &&
    (rlang::is_call(node, "$") || rlang::is_string(node[[3]]))
}

note_variable <- function(symbol, use, set, found) {
  name <- as.character(symbol)
  if (startsWith(name, "..") && grepl("^[.][.][0-9]+$", name)) {
    name <- "..."
  }
  if (!name %in% c(set, "")) {
    found$variables <- c(found$variables, name)
    found$uses <- c(found$uses, use)
  }
}

# The left-hand side of an assignment. To change part of a variable is to read
# it first.
visit_target <- function(target, set, found, arrow) {
  root <- target
  while (is.call(root)) {
    visit_code(root, set, found)
    setter <- paste0(as.character(root[[1]])[[1]], "<-")
    found$functions <- c(found$functions, setter)
    root <- root[[2]]
  }
  name <- as.character(root)
  if (is.call(target)) {
    found$written <- c(found$written, setdiff(name, set))
  }
  if (arrow != "<<-") {
    return(c(set, name))
  }
  found$outer <- c(found$outer, setdiff(name, set))
  set
}

free_names_of_function <- function(f) {
  free_names(call("function", formals(f), body(f)))
}

# `expr` and every call inside it, as a list.
calls_within <- function(expr) {
  if (is.call(expr)) {
    c(expr, unlist(lapply(as.list(expr), calls_within), use.names = FALSE))
  }
}

without_brackets <- function(expr) {
  if (rlang::is_call(expr, "(")) without_brackets(expr[[2]]) else expr
}

# R ties a function that is written inside a call to the text of its whole file.
without_source <- function(expr) {
  sourced <- is.call(expr) &&
    (any(c("function", "{") %in% all.names(expr)) ||
      !is.null(attr(expr, "srcref")))
  if (sourced) rlang::zap_srcref(expr) else expr
}
