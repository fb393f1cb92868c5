# Finds out what a call learns from the data, and fixes that for replay.

# list(variable, value). The variable gains
#   replay      an expression that gives a row's value from that row alone
#   replayable  whether it does so
#   learnt      whether other training rows would give another `replay`
#   affine      whether they would only shift and recombine its columns
#   pinned      its expression with fixed units, if those could vary
#   witness     a training row, if it reads times: see check_fixed_units()
learn_variable <- function(variable, form, cases) {
  env <- form$env
  frame <- source <- cases$frame[variable$inputs]
  whole <- cases$whole[variable$inputs]
  # lm() evaluates before it drops rows, and a time series is one only whole.
  series <- any(vapply(whole, inherits, NA, c("ts", "zoo")))
  value <- if (series || isTRUE(form$learns_on_all_rows)) {
    as_if_column(variable, env, cases)
  }
  rows <- cases$rows$used
  known <- if (is.null(value)) learn_known(variable, frame, env, rows)
  if (!is.null(known)) {
    return(known)
  }
  if (is.null(value)) {
    value <- evaluate_variables(list(variable), frame, env, rows)[[1]]
  } else {
    source <- whole
  }
  if (only_labels(variable$expr, frame, env)) {
    variable[c("learnt", "affine", "replay", "replayable")] <-
      list(FALSE, FALSE, variable$expr, TRUE)
    return(list(variable = variable, value = value))
  }
  tried <- value
  telling <- if (identical(source, frame)) {
    telling_rows(variable$expr, frame, env)
  }
  if (length(telling) > 1) {
    frame <- source <- take_rows(frame, telling)
    tried <- take(value, telling)
  }
  expr <- variable[["pinned"]] %||% pin_units(variable$expr, source, env)
  frozen <- freeze(expr, source, env)
  variable$pinned <- if (!identical(expr, variable$expr)) expr
  variable$learnt <- !identical(frozen, expr)
  variable$affine <- rlang::is_call(expr, c("poly", "scale")) &&
    identical(freeze_arguments(expr, source, env), expr)
  variable$replay <- fix_labels(frozen, source, env)
  if (is.null(variable$replayable)) {
    variable$replayable <- replays(variable$replay, tried, frame, env)
    if (!variable$replayable) {
      check_lag_by_row(variable, env)
      check_neighbours(variable, cases$whole %||% cases$frame, env)
      value <- as_if_column(variable, env, cases) %||% value
    }
  }
  timed <- any(vapply(frame, inherits, NA, c("Date", "POSIXct")))
  if (timed && !any(vapply(frame, is.matrix, NA))) {
    variable$witness <- take_rows(frame, 1)
  }
  list(variable = variable, value = value)
}

# The same for arithmetic and for splines of it, which need no trials to show
# how they replay. NULL for any other call.
learn_known <- function(variable, frame, env, rows) {
  replay <- expr <- variable$expr
  spline <- NULL
  learnt <- !is_arithmetic(expr, frame, env)
  if (learnt) {
    named <- spline_call(expr, env)
    spline <- if (is_arithmetic(named[["x"]], frame, env)) {
      use_settings(env$.settings)
      attempt(read_spline(named, frame, env))
    }
    if (is.null(spline) || failed(spline) || length(spline$x) != length(rows)) {
      return(NULL)
    }
    replay <- spline_replay(named, spline)
    learnt <- spline$learnt
  }
  variable[c("learnt", "affine", "replay")] <- list(learnt, FALSE, replay)
  variable$replayable <- variable$replayable %||% TRUE
  value <- if (is.null(spline)) {
    evaluate_variables(list(variable), frame, env, rows)
  } else {
    as_values(list(spline_basis(spline, warn = FALSE)), list(variable), env)
  }
  list(variable = variable, value = value[[1]])
}

ARITHMETIC <- c(
  c("(", "+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "&", "|"),
  c("I", "abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos"),
  c("pmin", "pmax", "offset")
)

# Whether `expr` only puts single numbers and columns of plain numbers through
# R's own functions of one row at a time.
is_arithmetic <- function(expr, frame, env) {
  if (is.symbol(expr)) {
    x <- frame[[as.character(expr)]]
    return((is.numeric(x) || is.logical(x)) && !is.object(x) && !is.array(x))
  }
  if (!is.call(expr)) {
    return(is.numeric(expr) && length(expr) == 1)
  }
  name <- if (is.symbol(expr[[1]])) as.character(expr[[1]]) else ""
  name %in%
    ARITHMETIC &&
    identical(get0(name, env, "function"), get(name, asNamespace("stats"))) &&
    !"na.rm" %in% names(expr) &&
    all(vapply(as.list(expr)[-1], is_arithmetic, NA, frame, env))
}

# The value that the whole data give the rows used: a running total must not
# close up over dropped rows. NULL where the gaps there would spoil it.
as_if_column <- function(variable, env, cases) {
  value <- if (!is.null(cases$whole)) {
    evaluate_call(variable$expr, cases$whole[variable$inputs], env)
  }
  if (is.null(value) || !is.atomic(value) || NROW(value) != cases$rows$n_data) {
    return(NULL)
  }
  value <- take(as_value(value, variable$label, env), cases$rows$used)
  if (!anyNA(value)) value
}

# R gives a difference of date-times the units that suit the shortest in the
# batch. This writes in those that it has here.
pin_units <- function(expr, frame, env) {
  if (!is.call(expr) || all(are_plain(frame))) {
    return(expr)
  }
  parts <- as.list(expr)[-1]
  automatic <- if (rlang::is_call(expr, "-", n = 2)) {
    inherits(evaluate_safely(parts[[1]], frame, env), "POSIXt")
  } else {
    rlang::is_call(expr, "difftime") && is.null(name_arguments(expr, env)$units)
  }
  value <- if (automatic) evaluate_safely(expr, frame, env)
  if (inherits(value, "difftime")) {
    return(call("units<-", expr, units(value)))
  }
  for (i in which(vapply(parts, is.call, NA))) {
    expr[[i + 1]] <- pin_units(parts[[i]], frame, env)
  }
  expr
}

# Replaces each statistic of the columns, such as `mean(x)`, by its value, and
# writes knots, centres and the like into the calls that learn them.
freeze <- function(expr, frame, env) {
  opaque <- !is.call(expr) || rlang::is_call(expr, c("function", "~", "quote"))
  if (opaque || !any(all.vars(expr) %in% names(frame))) {
    return(expr)
  }
  value <- evaluate_safely(expr, frame, env)
  if (failed(value)) {
    return(expr)
  }
  if (is_statistic(value, expr, frame, env)) {
    return(value)
  }
  expr <- freeze_arguments(expr, frame, env)
  named <- name_arguments(expr, env)
  spline <- attempt(read_spline(spline_call(expr, env), frame, env))
  replay <- if (is.null(spline) || failed(spline)) {
    attempt(stats::makepredictcall(value, named))
  } else {
    spline_replay(named, spline)
  }
  if (failed(replay) || identical(replay, named)) expr else replay
}

freeze_arguments <- function(expr, frame, env) {
  for (i in seq_along(expr)[-1]) {
    if (is.call(expr[[i]])) expr[i] <- list(freeze(expr[[i]], frame, env))
  }
  expr
}

# In small data a statistic can have a value per row by chance (five quantiles
# of five rows), so there it must also grow with the rows.
is_statistic <- function(value, expr, frame, env) {
  n <- NROW(frame[[1]])
  if (NROW(value) != n || n > 101) {
    return(NROW(value) != n)
  }
  longer <- evaluate_safely(expr, take_rows(frame, c(seq_len(n), 1)), env)
  !failed(longer) && NROW(longer) == n
}

name_arguments <- function(expr, env) {
  named <- attempt(match.call(eval(expr[[1]], env), expr))
  if (failed(named)) expr else named
}

# Categories are matched by label. So a call that only orders the levels is not
# replayed, and one that labels them by position gets the training levels.
fix_labels <- function(expr, frame, env) {
  if (rlang::is_call(expr, c("relevel", "reorder", "C"))) {
    return(fix_labels(name_arguments(expr, env)[[2]], frame, env))
  }
  if (rlang::is_call(expr, "factor")) {
    named <- name_arguments(expr, env)
    if (!is.null(named$labels) && is.null(named$levels)) {
      sorted <- evaluate_safely(call("factor", named$x), frame, env)
      named$levels <- levels(sorted)
      return(named)
    }
  }
  expr
}

# Whether `replay` gives rows their `value` when they come alone or in other
# company. The rows tried are those where cumsum(), rank(), clipping, lumping
# and imputing would show: the ends, the extremes, the rarest and commonest
# levels, and a gap.
replays <- function(replay, value, frame, env) {
  n <- NROW(value)
  landmarks <- lapply(c(frame, list(value)), function(x) {
    x <- if (is.matrix(x)) x[, 1] else x
    if (is.double(x) || is.integer(x)) {
      x <- unclass(x)
      c(which.min(x), which.max(x), if (anyNA(x)) which.max(is.na(x)))
    } else {
      by_rarity <- first_rows(x)[order(tabulate(number_groups(x)))]
      c(utils::head(by_rarity, 6), utils::tail(by_rarity, 6))
    }
  })
  alone <- unique(c(1, n, unlist(landmarks)))
  together <- unique(round(seq(n, n %/% 3 + 1, length.out = min(n, 200))))
  for (rows in c(as.list(alone), list(together))) {
    again <- evaluate_call(replay, take_rows(frame, rows), env)
    if (!is.atomic(again) || !same_values(again, take(value, rows), value)) {
      return(FALSE)
    }
  }
  TRUE
}

check_replayable <- function(variables) {
  for (variable in variables) {
    if (isTRUE(variable$evaluated)) {
      refuse(
        "term",
        "{ticked(variable$label)} can't be computed for a new row: the data held
         only its values.",
        i = "Give the model `data` with the columns that it is computed from."
      )
    }
    if (isFALSE(variable$replayable)) {
      refuse(
        "term",
        "{ticked(variable$label)} can't be computed for a new row: its value
         depends on the other rows.",
        i = "Fix what it takes from them (for `cut()`, give the breaks), or
             compute it beforehand as a column."
      )
    }
  }
}

# The variables, each with its `replay` for an expression.
as_replayed <- function(variables) {
  lapply(variables, function(variable) {
    variable$expr <- variable[["replay"]] %||% variable$expr
    variable
  })
}
