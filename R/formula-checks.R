# Formulas that R would misread, or never finish reading.

check_bar <- function(expr) {
  if (rlang::is_call(expr, c("|", "||"))) {
    refuse(
      "formula",
      "{ticked(label_of(expr))} would be read as a logical \"or\".",
      i = "Write groups as a factor term, and a logical \"or\" inside `I()`."
    )
  }
}

check_lag <- function(expr, env) {
  if (
    identical(env[["lag"]], stats::lag) && "lag" %in% free_names(expr)$functions
  ) {
    refuse(
      "formula",
      "R's own `lag()` moves no value in {ticked(label_of(expr))}.",
      i = "Compute the lagged values as a column first."
    )
  }
}

check_powers <- function(rhs) {
  pending <- if ("^" %in% all.names(rhs)) list(rhs)
  while (length(pending) > 0) {
    expr <- pending[[1]]
    pending <- pending[-1]
    if (!rlang::is_call(expr, c("+", "-", "*", ":", "/", "(", "^"))) {
      next
    }
    base <- expr[[2]]
    single <- !identical(base, quote(.)) && !rlang::is_call(base, "(")
    if (rlang::is_call(expr, "^") && single) {
      label <- label_of(expr)
      refuse(
        "formula",
        "In a formula, {ticked(label)} means only {ticked(label_of(base))}.",
        i = "For a power, write `I({label})`."
      )
    }
    pending <- c(pending, as.list(expr)[-1])
  }
}

# terms() can't be stopped once it has begun on a power such as `(a + b +
# ...)^9`.
check_term_count <- function(rhs) {
  if (!any(c("^", "*", ":") %in% all.names(rhs))) {
    return()
  }
  count <- count_terms(rhs)
  remedy <- "Use fewer interactions."
  check_limit(count, "terms", "terms", remedy)
  check_limit(
    count * length(all.vars(rhs)),
    "term_table",
    "terms times variables",
    remedy
  )
}

# At least the number of terms. A long sum nests to the left, so that side is
# walked without recursion.
count_terms <- function(expr) {
  added <- 0
  while (rlang::is_call(expr, c("+", "-", "("))) {
    if (rlang::is_call(expr, "+", n = 2)) {
      added <- added + count_terms(expr[[3]])
    }
    expr <- expr[[2]]
  }
  if (!rlang::is_call(expr, c(":", "*", "/", "^"), n = 2)) {
    return(added + 1)
  }
  left <- count_terms(expr[[2]])
  if (rlang::is_call(expr, "^")) {
    power <- if (is_number(expr[[3]])) min(max(expr[[3]], 1), left) else 1
    return(added + sum(choose(left, seq_len(power))))
  }
  right <- count_terms(expr[[3]])
  added +
    switch(
      rlang::call_name(expr),
      ":" = left * right,
      "/" = left + right,
      left * right + left + right
    )
}
