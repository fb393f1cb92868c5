# The parts of a formula's right-hand side, as it is written.

OPERATORS <- c("+", "-", "*", ":", "/", "^", "%in%", "(")

operator_of <- function(expr) {
  if (!is.call(expr) || !is.symbol(expr[[1]])) {
    return("")
  }
  name <- as.character(expr[[1]])
  if (any(name == OPERATORS)) name else ""
}

# The parts of a sum, named by their signs. A long sum nests to the left, so
# that side is walked without recursion.
summands <- function(expr) {
  parts <- list()
  signs <- character()
  repeat {
    sign <- operator_of(expr)
    signed <- sign == "+" || sign == "-"
    at <- length(parts) + 1L
    parts[at] <- list(if (signed) expr[[length(expr)]] else expr)
    signs[[at]] <- if (signed) sign else "+"
    if (!signed || length(expr) != 3) {
      return(`names<-`(parts, signs)[at:1])
    }
    expr <- expr[[2]]
  }
}

# The variables, and any `.`, in the order of their mention.
mentioned_variables <- function(expr) {
  if (is.symbol(expr)) {
    return(list(expr))
  }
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
