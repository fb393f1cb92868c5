# How a formula or role uses a column, which decides what is checked in it.

# A column inside one of these is taken as it is.
ESCAPES <- c("I", "factor", "as.factor", "ordered", "as_factor")

COMPARISONS <- c("==", "!=", "%in%")
CONVERSIONS <- c("as.numeric", "as.double", "as.integer")

# R would order text by the alphabet.
ORDERINGS <- c("<", ">", "<=", ">=", "pmin", "pmax", "rank")

# These take text as categories, whatever its characters.
CATEGORY_USES <- c(
  c("", ESCAPES, COMPARISONS, "relevel", "reorder", "C", "addNA", "droplevels"),
  c("interaction", "paste", "paste0", "ifelse", "as.character", "trimws", ":")
)

BARE_USE <- list(by = "", known = list())

# The use that `exprs` make of the column `name`:
#   by     the functions that it is passed to, and "" where it stands alone
#   known  the values that those terms spell out or find in the `envs`, and so
#          have allowed for, as `ifelse(x == -999, 0, x)` has
read_use <- function(exprs, name, envs = NULL) {
  by <- character()
  known <- list()
  walk <- function(expr, parent) {
    if (identical(expr, as.name(name))) {
      by <<- c(by, parent)
    } else if (is.symbol(expr) && nzchar(expr)) {
      found <- lapply(c(envs), get0, x = as.character(expr), inherits = FALSE)
      known <<- c(known, found)
    } else if (!is.call(expr)) {
      known <<- c(known, if (!rlang::is_missing(expr)) list(expr))
    } else if (rlang::is_call(expr, "-", n = 1) && is.numeric(expr[[2]])) {
      known <<- c(known, -expr[[2]])
    } else {
      own <- if (rlang::is_call_simple(expr)) rlang::call_name(expr) else "?"
      lapply(as.list(expr)[-1], walk, if (own == "(") parent else own)
    }
  }
  for (expr in only_calls(exprs)) {
    if (name %in% all.vars(expr)) walk(expr, "")
  }
  list(by = c(by, if (name %in% symbol_names(exprs)) ""), known = known)
}

use_in <- function(form, name) {
  if (isTRUE(form$bare) && !absorbs(form)) {
    return(BARE_USE)
  }
  variables <- c(list(form$response), form$variables)
  exprs <- lapply(variables, .subset2, "expr")
  # After a bar, values are only compared with one another.
  for (at in 1L + form[["absorbed"]]) {
    by <- if (name %in% variables[[at]]$escaped) "factor" else "=="
    exprs[[at]] <- as.call(c(as.name(by), variables[[at]]$parts))
  }
  read_use(exprs, name, form$env)
}

is_escaped <- function(column, use) {
  inherits(column, "AsIs") || any(use$by %in% ESCAPES)
}

# Each gives the words of an escape, for a column and its `wrapper`.
escape_in <- function(form) {
  function(name, wrapper) {
    label <- label_of(as.name(name))
    wrapped <- paste0(wrapper, "(", label, ")")
    if (name %in% form$swept) {
      sprintf("write `(. - %s + %s)` in place of `.`", label, wrapped)
    } else {
      sprintf("write `%s` in place of `%s`", wrapped, label)
    }
  }
}

escape_by_wrapping <- function(name, wrapper) {
  paste("wrap", ticked(name), "in `I()`")
}

# A term computes with columns as R has them. But text that `exprs` use only as
# categories is tidied, unless they spell out its untidy form.
tidy_inputs <- function(frame, exprs, envs) {
  calls <- only_calls(exprs)
  if (length(calls) == 0) {
    return(frame)
  }
  inputs <- intersect(names(frame), unlist(lapply(calls, all.vars)))
  for (name in inputs[vapply(frame[inputs], is_text, NA)]) {
    x <- frame[[name]]
    use <- read_use(calls, name, envs)
    spelt <- as.character(unlist(Filter(is.character, use$known)))
    untidy <- spelt[which(tidy_text(spelt) != spelt)]
    if (all(use$by %in% CATEGORY_USES) && !any(untidy %in% x)) {
      frame[[name]] <- tidy_categories(x, name, blank = "")
    }
  }
  frame
}

is_text <- function(x) {
  is.factor(x) || is.character(x) && !is.object(x) && !is.matrix(x)
}
