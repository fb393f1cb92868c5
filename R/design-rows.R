# The one row filter, and the per-row arguments that feed it.

# An argument such as `weights`, kept as a plain value until the data arrive.
capture_role <- function(quosure) {
  if (rlang::quo_is_null(quosure)) {
    return(NULL)
  }
  expr <- rlang::quo_get_expr(quosure)
  list(
    expr = expr,
    env = capture_environment(expr, rlang::quo_get_env(quosure))
  )
}

# The same for the caller's arguments of these names, as a list of those given.
capture_roles <- function(..., env = parent.frame()) {
  roles <- list()
  for (name in c(...)) {
    arg <- as.name(name)
    if (!eval(call("missing", arg), env)) {
      roles[[name]] <- capture_role(eval(as.call(c(rlang::enquo, arg)), env))
    }
  }
  roles
}

# list(values, label, column, uses). `column` is NULL unless the role is one;
# `uses` has the names in its expression.
resolve_role <- function(role, data, arg) {
  if (is.null(role)) {
    return(NULL)
  }
  expr <- role$expr
  values <- evaluate_role(role, data, arg)
  if (rlang::is_formula(values, lhs = FALSE)) {
    if (
      arg != "weights" && rlang::is_call(values[[2]], c("+", "*", ":", "/"))
    ) {
      refuse(
        "argument",
        "`{arg}` takes one column, not {ticked(label_of(values[[2]]))}.",
        i = "For each combination of two, write `interaction(a, b)`."
      )
    }
    return(resolve_role(capture_role(rlang::as_quosure(values)), data, arg))
  }
  if (rlang::is_string(values) && nzchar(values) && nrow(data) > 1) {
    return(resolve_role(column_role(values), data, arg))
  }
  if (is.null(values)) {
    return(NULL)
  }
  column <- role_column(expr, values, data)
  role <- list(
    values = check_role_values(values, nrow(data), arg),
    label = column %||% arg,
    column = column,
    uses = all.names(expr)
  )
  if (arg == "time") {
    check_time(role)
  }
  role
}

column_role <- function(name) list(expr = as.name(name), env = emptyenv())

evaluate_role <- function(role, data, arg) {
  if (is.symbol(role$expr) && !exists(as.character(role$expr), role$env)) {
    check_columns_exist(as.character(role$expr), column_names(data))
  }
  inputs <- intersect(free_names(role$expr)$variables, column_names(data))
  values <- attempt(eval(role$expr, read_columns(data, inputs), role$env))
  if (failed(values)) {
    refuse("argument", "`{arg}` can't be evaluated.", parent = values)
  }
  values
}

# The column that `w`, `d$w` or `d[["w"]]` names.
role_column <- function(expr, values, data) {
  indexed <- rlang::is_call(expr, c("$", "[["))
  name <- if (indexed) expr[[3]] else expr
  name <- if (is.symbol(name) || rlang::is_string(name)) as.character(name)
  at <- match(name, column_names(data))
  if (isTRUE(at > 0) && (!indexed || identical(values, .subset2(data, at)))) {
    name
  }
}

check_role_values <- function(values, n, arg) {
  if (is.function(values) || NROW(values) != n || NCOL(values) != 1) {
    wanted <- paste("a column of `data` or a vector of", count_of(n, "value"))
    refuse_argument(values, arg, wanted)
  }
  clean_column(values, arg)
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
  bad <- which(values < 0 | (values > 0 & !in_range(values)))
  if (length(bad) > 0) {
    refuse(
      "value",
      "{label} is {format(values[[bad[[1]]]])} in {name_rows(bad)}.",
      i = "A weight must be 0 or a positive number between 1e-50 and 1e50."
    )
  }
}

# Chooses the rows on which every form and role is complete. `subset` flags the
# rows that may be used, or is NULL. `sound` names columns known to have no
# gaps. The result has
#   used     their numbers in the data
#   n_data   the number of rows in the data
#   missing  by column or term, how many rows lack it
#   unweighted, outside   how many rows have weight 0, or are not in `subset`
select_rows <- function(forms, frame, n, roles, subset = NULL, sound = NULL) {
  if (
    length(roles) + length(subset) == 0 &&
      length(sound) == length(frame) &&
      all(vapply(forms, `[[`, NA, "bare"))
  ) {
    return(list(
      used = seq_len(n),
      n_data = n,
      missing = integer(),
      unweighted = 0L,
      outside = 0L
    ))
  }
  outside <- if (!is.null(subset)) which(!subset)
  unweighted <- setdiff(which(roles$weights$values == 0), outside)
  absent <- c(outside, unweighted)
  role_gaps <- lapply(roles, function(role) which(is.na(role$values)))
  names(role_gaps) <- vapply(roles, `[[`, "", "label")
  form_gaps <- lapply(forms, function(form) {
    gaps_in(
      c(list(form$response), form$variables),
      frame,
      form$env,
      n,
      absent,
      sound
    )
  })
  gaps <- lapply(c(do.call(c, unname(form_gaps)), role_gaps), setdiff, absent)
  gaps <- split(as.integer(unlist(gaps)), rep(names(gaps), lengths(gaps)))
  gaps <- lapply(gaps, unique)
  dropped <- c(absent, unlist(gaps, use.names = FALSE))
  list(
    used = if (length(dropped) > 0) seq_len(n)[-dropped] else seq_len(n),
    n_data = n,
    missing = sort(lengths(gaps), decreasing = TRUE),
    unweighted = length(unweighted),
    outside = length(outside)
  )
}

# The rows that the variables lack, named by the column or term to blame.
gaps_in <- function(variables, frame, env, n, absent = NULL, sound = NULL) {
  gappy <- Filter(anyNA, frame[setdiff(inputs_of(variables), sound)])
  gaps <- lapply(gappy, function(x) which(by_row(is.na(x))))

  exprs <- lapply(variables, `[[`, "expr")
  calls <- vapply(exprs, is.call, NA)
  computed <- lapply(variables[calls], function(variable) {
    own <- gaps[intersect(variable$inputs, names(gaps))]
    gaps_in_call(variable, own, frame, env, n, absent)
  })
  c(gaps[names(gaps) %in% inputs_of(variables[!calls])], do.call(c, computed))
}

# A gap in a column passes to the variable unless the variable fills it, as
# `ifelse(is.na(x), 0, x)` does. An NA that the variable makes is a gap too. A
# NaN is not: check_values() reports it.
gaps_in_call <- function(variable, gaps, frame, env, n, absent) {
  frame <- frame[variable$inputs]
  value_on <- function(rows) {
    value <- evaluate_call(variable$expr, take_rows(frame, rows), env)
    if (is.atomic(value) && NROW(value) == length(rows)) value
  }
  rows <- setdiff(seq_len(n), absent)
  value <- value_on(rows)
  if (!is.null(value)) {
    gaps <- lapply(gaps, intersect, rows[by_row(is.na(value))])
  }
  # A gap spoils every row of some variables, such as `x - mean(x)`.
  if (any(lengths(gaps) > 0) && all(is.na(value))) {
    rows <- setdiff(rows, unlist(gaps))
    value <- value_on(rows)
  }
  made <- if (!is.null(value)) rows[by_row(is.na(value) & !is.nan(value))]
  c(
    gaps,
    stats::setNames(
      list(setdiff(as.integer(made), unlist(gaps))),
      variable$label
    )
  )
}

# NULL if every row was used.
describe_dropped <- function(rows) {
  dropped <- rows$n_data - length(rows$used) - (rows[["aside"]] %||% 0)
  if (dropped == 0) {
    return(NULL)
  }
  missing <- rows$missing
  causes <- c(
    sprintf("%s is missing", names(missing)),
    if (rows$unweighted > 0) "the weight is 0",
    if (rows$outside > 0) "outside the subset"
  )
  if (length(causes) > 1) {
    counts <- c(missing, rows$unweighted, rows$outside)
    causes <- paste0(causes, " (", format_count(counts[counts > 0]), ")")
  }
  paste0(
    format_count(dropped),
    " of ",
    count_of(rows$n_data, "row"),
    " dropped: ",
    join(causes, most = 4, rest = "other causes"),
    "."
  )
}

# Values for the rows `used`, lined up with data of n rows.
spread_rows <- function(values, used, n) {
  if (length(used) == n) values else replace(rep(NA_real_, n), used, values)
}
