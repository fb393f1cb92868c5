# The parts of a formula's right-hand side, as it is written.

OPERATORS <- c("+", "-", "*", ":", "/", "^", "%in%", "(")

operator_of <- function(expr) {
  name <- if (is.call(expr) && is.symbol(expr[[1]])) as.character(expr[[1]])
  if (isTRUE(name %in% OPERATORS)) name else ""
}

# The parts of a sum, named by their signs. A long sum nests to the left, so
# that side is walked without recursion.
summands <- function(expr) {
  parts <- list()
  signs <- character()
  while (operator_of(expr) %in% c("+", "-") && length(expr) == 3) {
    parts[length(parts) + 1] <- list(expr[[3]])
    signs[[length(parts)]] <- operator_of(expr)
    expr <- expr[[2]]
  }
  if (operator_of(expr) %in% c("+", "-")) {
    return(rev(stats::setNames(
      c(parts, expr[[2]]),
      c(signs, operator_of(expr))
    )))
  }
  rev(stats::setNames(c(parts, list(expr)), c(signs, "+")))
}

# The variables, and any `.`, in the order of their mention.
mentioned_variables <- function(expr) {
  operator <- operator_of(expr)
  if (operator == "") {
    return(list(expr)[is.language(expr)])
  }
  parts <- switch(
    operator,
    "+" = ,
    "-" = unname(summands(expr)),
    "^" = list(expr[[2]]),
    as.list(expr)[-1]
  )
  unlist(lapply(parts, mentioned_variables), FALSE) %||% list()
}
