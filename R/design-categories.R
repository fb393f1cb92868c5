# Calls that make categories from a column's values alone, as
# `factor(pmin(age, 85))` does. R's factor() spells out every row as text, so
# these are evaluated on one row for each distinct value.

# Each gives the same levels however often, and in whatever order, the values
# of its first argument come.
CATEGORY_MAKERS <- c("factor", "as.factor", "ordered", "cut", "relevel")

ELEMENTWISE <- c(
  c("(", "+", "-", "*", "/", "^", "%/%", "%%", "pmin", "pmax", "abs", "sqrt"),
  c("round", "floor", "ceiling", "trunc", "log", "log2", "log10", "is.na"),
  c("==", "!=", "<", ">", "<=", ">=", "!", "&", "|", "ifelse"),
  c("as.character", "as.integer", "substr", "tolower", "toupper")
)

# Whether `expr` is such a call of the frame's only column, and that is long.
makes_categories <- function(expr, frame, env) {
  length(frame) == 1 &&
    length(frame[[1]]) >= LEAST_HASHED &&
    rlang::is_call(expr, CATEGORY_MAKERS) &&
    is_hashable(frame[[1]]) &&
    is.null(names(frame[[1]])) &&
    goes_by_value(expr, names(frame), env)
}

goes_by_value <- function(expr, column, env) {
  if (!is.call(expr)) {
    return(identical(expr, as.name(column)))
  }
  name <- if (is.symbol(expr[[1]])) as.character(expr[[1]]) else ""
  own <- name %in%
    c(CATEGORY_MAKERS, ELEMENTWISE) &&
    identical(get0(name, env, "function"), get(name, asNamespace("stats")))
  if (!own || length(expr) < 2) {
    return(FALSE)
  }
  parts <- as.list(expr)[-1]
  by_value <- vapply(parts, goes_by_value, NA, column, env)
  if (name %in% CATEGORY_MAKERS) {
    rest <- as.call(c(quote(list), parts[-1]))
    return(
      by_value[[1]] &&
        rlang::names2(parts)[[1]] %in% c("", "x") &&
        !"x" %in% names(rest) &&
        !column %in% all.vars(rest)
    )
  }
  # A longer constant would be recycled along the rows. Some of these functions
  # take their length from the first argument.
  scalar <- vapply(parts, function(x) is.atomic(x) && length(x) == 1, NA)
  all(by_value | scalar) &&
    if (name %in% c("ifelse", "substr")) {
      by_value[[1]] && is.null(names(parts))
    } else {
      any(by_value)
    }
}

# Whether the call only takes a row's own value as its label. It then learns
# nothing. What ifelse() gives has a type that depends on the other rows.
only_labels <- function(expr, frame, env) {
  length(expr) == 2 &&
    sum(all.names(expr) %in% c(CATEGORY_MAKERS, "ifelse")) == 1 &&
    makes_categories(expr, frame, env)
}

# The rows that stand for all of the frame in `expr`, or NULL if all are needed.
telling_rows <- function(expr, frame, env) {
  if (makes_categories(expr, frame, env)) first_rows(frame[[1]])
}

# As eval(expr, frame, env), but a spline may be a bare matrix.
evaluate_in <- function(expr, frame, env) {
  spline <- read_spline(spline_call(expr, env), frame, env)
  if (!is.null(spline)) {
    return(spline_basis(spline))
  }
  if (!makes_categories(expr, frame, env)) {
    return(eval(expr, frame, env))
  }
  by_distinct(frame[[1]], function(x) {
    eval(expr, stats::setNames(list(x), names(frame)), env)
  })
}
