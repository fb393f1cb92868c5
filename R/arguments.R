# The checks of simple arguments.

refuse_argument <- function(x, arg, wanted) {
  # Users of glm() give the family by position.
  family <- inherits(x, "family") ||
    is.function(x) && "link" %in% names(formals(x))
  refuse(
    "argument",
    "`{arg}` must be {wanted}, not {describe_value(x)}.",
    i = if (family) "Give a family by name, as in `family = binomial`.",
    i = if (inherits(x, "mild")) "To pool, give the result of `mice()` itself."
  )
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_count <- function(
  x,
  least = 1,
  arg = rlang::caller_arg(x),
  most = .Machine$integer.max
) {
  if (length(x) != 1 || !are_counts(x, least)) {
    refuse_argument(x, arg, paste("a whole number of at least", least))
  }
  if (x > most) {
    refuse(
      "limit",
      "`{arg}` can be at most {format_count(most)}, not {format_count(x)}."
    )
  }
  as.integer(x)
}

check_fraction <- function(x, arg = rlang::caller_arg(x)) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    refuse_argument(x, arg, "a number between 0 and 1")
  }
  x
}

check_choice <- function(x, choices, arg = rlang::caller_arg(x)) {
  if (identical(x, choices[[1]])) {
    return(x)
  }
  at <- if (rlang::is_string(x)) match(tolower(x), tolower(choices)) else NA
  if (is.na(at)) {
    refuse_argument(x, arg, join(quoted(choices), "or", most = Inf))
  }
  choices[[at]]
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) {
    refuse_argument(x, arg, "TRUE or FALSE")
  }
  x
}

check_given <- function(x, wanted, arg = rlang::caller_arg(x)) {
  if (missing(x)) {
    refuse("argument", "`{arg}` is needed: {wanted}.")
  }
}

check_data <- function(data, arg = rlang::caller_arg(data)) {
  if (missing(data) || is.null(data)) {
    refuse("argument", "`{arg}` is needed: a data frame with a row per case.")
  }
  if (!is.data.frame(data)) {
    check_single_data(data, arg)
    refuse_argument(data, arg, "a data frame")
  }
}

check_no_dots <- function(..., .besides = NULL) {
  if (...length() == 0) {
    return()
  }
  names <- ...names() %||% character(...length())
  given <- setdiff(names, c("", NA, .besides))
  if (length(given) > 0) {
    refuse(
      "argument",
      "There is no argument {join(ticked(given), 'or')}.",
      i = if ("offset" %in% given) {
        "An offset goes in the formula, as in `y ~ x + offset(log(years))`."
      }
    )
  }
  if (!all(names %in% .besides)) {
    refuse("argument", "Too many unnamed arguments.", i = "Name each of them.")
  }
}

# Forces an argument that takes text, where users may well type a bare name.
force_text <- function(x, arg = rlang::caller_arg(x)) {
  withCallingHandlers(x, error = function(error) {
    refuse(
      "argument",
      "`{arg}` can't be evaluated.",
      i = "Put names in quotes.",
      parent = error
    )
  })
}

check_columns_exist <- function(wanted, columns, arg = "data", besides = NULL) {
  known <- wanted %in% c(columns, besides)
  if (all(known)) {
    return()
  }
  absent <- unique(wanted[!known])
  distance <- utils::adist(absent[[1]], columns, ignore.case = TRUE)
  near <- columns[distance <= nchar(absent[[1]]) / 3]
  hint <- if (length(near) > 0) {
    "Did you mean {join(ticked(near), 'or')}?"
  } else if (length(columns) == 1 && grepl("[;,\t]|[.].*[.]", columns)) {
    "Its one column is {ticked(columns)}: was it read with the wrong separator?"
  } else if (length(columns) > 0) {
    "It has {join(ticked(columns), most = 8)}."
  }
  refuse(
    "column",
    "`{arg}` has no column {join(ticked(absent), 'or')}.",
    i = hint
  )
}

# Whether `x` is one or more whole numbers of at least `least`.
are_counts <- function(x, least) {
  is.numeric(x) &&
    length(x) > 0 &&
    all(is.finite(x) & x == round(x) & x >= least)
}

# Nearer to 1 than this, quantiles lose their digits.
check_level <- function(x, arg = rlang::caller_arg(x)) {
  if (check_fraction(x, arg) > 1 - 1e-9) {
    refuse("limit", "`{arg}` is too close to 1: it can be at most 0.999999999.")
  }
  x
}

# Whether gaps in the predictors are to be filled.
check_missing <- function(missing) {
  check_choice(missing, c("drop", "impute")) == "impute"
}

check_not_imputed <- function(missing) {
  if (check_missing(missing)) {
    refuse(
      "argument",
      "`missing = \"impute\"` is for prediction: filling gaps with a mean biases
       coefficients and their standard errors.",
      i = "To explain with every row, impute several times with `mice::mice()`,
           and give its result as `data`."
    )
  }
}

# A number of times, which may have no end.
check_horizon <- function(x, arg = rlang::caller_arg(x)) {
  if (identical(x, Inf)) x else check_count(x, arg = arg)
}
