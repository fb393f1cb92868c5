# Per-row arguments: weights, groups, times, a panel's units and subsets.
#
# Until the data arrive a role is list(expr, env), or has its `values` already.

# For an object to keep. What is taken from a data frame of the workspace, as in
# `d[, "w"]`, is taken now.
capture_role <- function(quosure) {
  if (rlang::quo_is_null(quosure)) {
    return(NULL)
  }
  expr <- without_source(rlang::quo_get_expr(quosure))
  env <- rlang::quo_get_env(quosure)
  values <- if (rlang::is_call(expr, c("[", "[[", "with"))) {
    inline_lookups(expr, env, columns = NULL)
  }
  if (is.atomic(values) && !is.null(values)) {
    return(list(expr = expr, values = values))
  }
  list(expr = expr, env = capture_environment(list(expr), env))
}

# The caller's arguments of these names, as a list of those given.
given_roles <- function(..., env = parent.frame()) {
  roles <- list()
  for (name in c(...)) {
    arg <- as.name(name)
    if (!eval(call("missing", arg), env)) {
      quosure <- eval(as.call(c(rlang::enquo, arg)), env)
      roles[[name]] <- if (!rlang::quo_is_null(quosure)) as_role(quosure)
    }
  }
  roles
}

as_role <- function(quosure) {
  list(
    expr = without_source(rlang::f_rhs(quosure)),
    env = rlang::f_env(quosure)
  )
}

column_role <- function(name) list(expr = as.name(name), env = emptyenv())

# The role in these data:
#   values   for groups, numbers in place of the labels
#   column   the name of the column that it is, if any
#   rule     a role that gives the same from the columns of any data, or NULL
#   label, uses   its name in prints, and the names in its expression
#   crossed  the second grouping of a two-way cluster, resolved likewise
resolve_role <- function(role, data, arg) {
  if (is.null(role)) {
    return(NULL)
  }
  ways <- added_groupings(role, data, arg)
  if (!is.null(ways)) {
    return(resolve_two_way(ways, data))
  }
  grouping <- arg %in% c("group", "cluster", "panel")
  if (grouping && is.null(role[["values"]])) {
    check_one_grouping(role, data, arg)
  }
  seed <- globalenv()$.Random.seed
  values <- evaluate_role(role, data, arg)
  if (rlang::is_formula(values, lhs = FALSE)) {
    if (arg == "time") {
      check_one_grouping(as_role(values), data, arg)
    }
    return(resolve_role(as_role(values), data, arg))
  }
  if (names_columns(values, data, arg)) {
    if (length(values) == 1) {
      return(resolve_role(column_role(values), data, arg))
    }
    return(resolve_two_way(lapply(unname(values), column_role), data))
  }
  if (is.null(values)) {
    return(NULL)
  }
  escaped <- rlang::is_call(role$expr, ESCAPES, n = 1)
  column <- role_column(
    if (escaped) role$expr[[2]] else role$expr,
    values,
    data
  )
  resolved <- list(
    values = as_role_values(values, nrow(data), arg, grouping),
    label = column %||% role[["label"]] %||% arg,
    column = column,
    uses = all.names(role$expr),
    rule = if (!is.null(column) && !escaped) {
      column_role(column)
    } else if (identical(seed, globalenv()$.Random.seed)) {
      as_rule(role, data)
    }
  )
  if (arg == "time") {
    check_time(resolved)
  }
  check_role(role, values, data, arg)
  resolved
}

evaluate_role <- function(role, data, arg) {
  if (!is.null(role[["values"]])) {
    return(role$values)
  }
  columns <- column_names(data)
  if (is.symbol(role$expr) && !exists(as.character(role$expr), role$env)) {
    check_columns_exist(as.character(role$expr), columns)
  }
  inputs <- intersect(free_names(role$expr)$variables, columns)
  frame <- read_columns(data, inputs, typed = inputs)
  frame <- tidy_inputs(frame, list(role$expr), role$env)
  exact <- vapply(
    inputs,
    function(name) inherits(data[[name]], "integer64"),
    NA
  )
  if (!is.null(role$env) && arg != "weights") {
    frame[exact] <- .subset(data, inputs[exact])
  }
  if (is.symbol(role$expr) && length(frame) == 1) {
    return(frame[[1]])
  }
  values <- evaluate_safely(role$expr, frame, role$env)
  if (failed(values)) {
    refuse("argument", "`{arg}` can't be evaluated.", parent = values)
  }
  values
}

# The roles that `firm + year` adds up, or NULL if the sum is arithmetic, as are
# `firm + 1` and `100 * firm + year`.
added_groupings <- function(role, data, arg) {
  summands <- function(expr) {
    expr <- without_brackets(expr)
    if (rlang::is_call(expr, "+", n = 2)) {
      c(summands(expr[[2]]), summands(expr[[3]]))
    } else {
      list(list(expr = expr, env = role$env))
    }
  }
  is_grouping <- function(way) {
    values <- attempt(evaluate_role(way, data, "cluster"))
    !rlang::is_call(way$expr, setdiff(OPERATORS, ":")) &&
      (failed(values) || NROW(values) == nrow(data))
  }
  ways <- if (arg == "cluster") summands(role[["expr"]])
  if (length(ways) > 1 && all(vapply(ways, is_grouping, NA))) ways
}

# Whether text names a column, or several for a cluster, and is not a label for
# each row.
names_columns <- function(values, data, arg) {
  if (!is.character(values) || length(values) >= nrow(data)) {
    return(FALSE)
  }
  several <- length(values) == 2 ||
    length(values) > 2 && all(values %in% column_names(data))
  (length(values) == 1 || several && arg == "cluster") &&
    all(nzchar(values) & !is.na(values))
}

resolve_two_way <- function(ways, data) {
  if (length(ways) > 2) {
    refuse(
      "argument",
      "`cluster` takes one or two groupings, not {length(ways)}.",
      i = "Leave out any that lies within another, as towns do within states."
    )
  }
  resolve <- function(way, place) {
    role <- resolve_role(way, data, "cluster")
    if (is.null(role$column)) {
      named <- is.symbol(way$expr) || !is.null(role$rule)
      role$label <- if (named) label_of(way$expr) else place
    }
    role
  }
  ways <- Map(resolve, ways, c("the first grouping", "the second grouping"))
  c(ways[[1]], list(crossed = ways[[2]]))
}

# Arithmetic on the labels of two groupings would make one that means nothing.
check_one_grouping <- function(role, data, arg) {
  expr <- without_brackets(role$expr)
  if (rlang::is_call(expr, c("factor", "as.factor"), n = 1)) {
    expr <- without_brackets(expr[[2]])
  }
  if (!rlang::is_call(expr, c(OPERATORS, "|", "&", "c", "cbind", "list"))) {
    return()
  }
  sides <- lapply(as.list(expr)[-1], function(side) {
    side <- list(expr = side, env = role$env)
    check_one_grouping(side, data, arg)
    attempt(evaluate_role(side, data, arg))
  })
  per_row <- vapply(sides, NROW, 1L) == nrow(data)
  crossed <- rlang::is_call(expr, ":") && all(vapply(sides, is.factor, NA))
  if (sum(per_row) > 1 && !crossed) {
    refuse(
      "argument",
      "`{arg}` takes one column{if (arg == 'cluster') ' or a sum of two' else
       ''}, not {ticked(label_of(expr))}.",
      i = switch(
        arg,
        cluster = "For two-way clustering, write `cluster = ~ a + b`.",
        panel = ,
        group = "Where it takes both to name a group, write
                 `interaction(a, b)`.",
        "For arithmetic, write it inside `I()`."
      )
    )
  }
}

# The column that `w`, `d$w` or `d[, "w"]` names.
role_column <- function(expr, values, data) {
  indexed <- rlang::is_call(expr, c("$", "[[", "[", "with"))
  name <- if (indexed) expr[[length(expr)]] else expr
  name <- if (is.symbol(name) || rlang::is_string(name)) as.character(name)
  at <- match(name, column_names(data))
  if (isTRUE(at > 0) && (!indexed || identical(values, .subset2(data, at)))) {
    name
  }
}

# NULL if the role reads no column, or goes by the rows' positions.
as_rule <- function(role, data) {
  columns <- column_names(data)
  if (is.null(role$env) || !any(free_names(role$expr)$variables %in% columns)) {
    return(NULL)
  }
  expr <- inline_lookups(role$expr, role$env, columns)
  env <- capture_environment(list(expr), role$env, columns)
  parts <- c(as.list(env), unlist(lapply(calls_within(expr), as.list), FALSE))
  by_position <- function(x) !is.language(x) && NROW(x) == nrow(data)
  if (!any(vapply(c(parts, list(expr)), by_position, NA))) {
    list(expr = expr, env = env)
  }
}

as_role_values <- function(values, n, arg, grouping) {
  if (is.function(values) || NROW(values) != n || NCOL(values) != 1) {
    wanted <- paste("a column of `data` or a vector of", count_of(n, "value"))
    refuse_argument(values, arg, wanted)
  }
  # A panel's units keep their labels, by which new rows find their past.
  if (arg == "panel") {
    return(as_labels(values, arg, keep_factor = TRUE))
  }
  if (grouping) {
    return(number_labels(values, arg))
  }
  if (arg == "time" && inherits(values, "integer64")) {
    values <- as_typed(values, arg)
    values <- values - min(values, na.rm = TRUE)
  }
  if (arg == "time" && is.factor(values) && !is.ordered(values)) {
    # Years are often kept as a factor, as by plm.
    numbers <- suppressWarnings(as.double(levels(values)))
    values <- if (anyNA(numbers)) values else numbers[values]
  }
  clean_column(values, arg)
}

# A number for each distinct label, and NA for a gap. No two labels are rounded
# into one.
number_labels <- function(labels, arg) {
  labels <- as_labels(labels, arg)
  if (!has_gaps(labels)) {
    return(number_groups(labels))
  }
  known <- which(!is.na(labels))
  replace(rep(NA_integer_, length(labels)), known, number_groups(labels[known]))
}

as_labels <- function(x, arg, keep_factor = FALSE) {
  if (inherits(x, "integer64")) {
    x <- as_typed(x, arg)
    x <- if (is.object(x)) as.character(x) else x
  }
  x <- clean_column(x, arg)
  if (is.double(x) && any(abs(unclass(x)) > 2^53 & is.finite(x))) {
    refuse(
      "value",
      "`{arg}` holds numbers too long for R to tell apart.",
      i = "Read them again as text, or as 64-bit integers."
    )
  }
  if (is.factor(x) && keep_factor) x else as.vector(unclass(x))
}

check_weights <- function(weights) {
  values <- weights$values
  label <- ticked(weights$label)
  if (!is.numeric(values) || is.object(values)) {
    refuse(
      "argument",
      "Weights must be numbers; {label} holds {column_kind(values)}."
    )
  }
  ends <- range_of(values)
  bad <- if (ends[[1]] <= 0 || !all(in_range(ends))) {
    which(values < 0 | (values > 0 & !in_range(values)))
  }
  if (length(bad) > 0) {
    refuse(
      "value",
      "{label} is {format(values[[bad[[1]]]])} in {name_rows(bad)}.",
      i = "A weight must be 0 or a positive number between 1e-50 and 1e50."
    )
  }
}

check_time <- function(role) {
  values <- role$values
  if (is.character(values) || is.factor(values) && !is.ordered(values)) {
    check_text(values, role$label)
  } else if (!is.logical(values)) {
    return()
  }
  refuse(
    "column",
    "{ticked(role$label)} holds {column_kind(values)}, which have no order in
     time.",
    i = "Give numbers, dates, date-times or an ordered factor."
  )
}
