# Errors, warnings and the checks of simple arguments.
#
# Messages are cli templates. Users' text enters them only as a substituted
# value, never as part of the template, so it is neither evaluated nor styled.

# The error has classes twofold_error_<kind> and twofold_error.
refuse <- function(kind, ..., parent = NULL, env = parent.frame()) {
  cli::cli_abort(
    c(...),
    class = c(paste0("twofold_error_", kind), "twofold_error"),
    parent = parent,
    call = user_call(),
    .envir = env
  )
}

alert <- function(kind, ..., env = parent.frame()) {
  cli::cli_warn(
    c(...),
    class = c(paste0("twofold_warning_", kind), "twofold_warning"),
    .envir = env
  )
}

# The outermost call into the package: the function that the user typed.
user_call <- function() {
  for (i in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(i)), topenv())) {
      return(sys.frame(i))
    }
  }
}

# The value of `code`, or the error that it raised. Warnings are dropped: the
# callers inspect the value itself.
attempt <- function(code) {
  tryCatch(suppressWarnings(code), error = identity)
}

failed <- function(x) inherits(x, "error")

refuse_argument <- function(x, arg, wanted) {
  refuse("argument", "`{arg}` must be {wanted}, not {describe_value(x)}.")
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_count <- function(
  x,
  least = 1,
  arg = rlang::caller_arg(x),
  most = .Machine$integer.max
) {
  if (!is_number(x) || x != round(x) || x < least || is.infinite(x)) {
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
  at <- if (rlang::is_string(x)) match(tolower(x), tolower(choices)) else NA
  if (is.na(at)) {
    refuse_argument(x, arg, join(quoted(choices), "or", most = Inf))
  }
  choices[[at]]
}

check_data <- function(data, arg = rlang::caller_arg(data)) {
  if (missing(data) || is.null(data)) {
    refuse("argument", "`{arg}` is needed: a data frame with a row per case.")
  }
  if (!is.data.frame(data)) {
    refuse_argument(data, arg, "a data frame")
  }
}

check_no_dots <- function(...) {
  if (...length() == 0) {
    return()
  }
  given <- setdiff(...names(), c("", NA))
  if (length(given) == 0) {
    refuse("argument", "Too many unnamed arguments.", i = "Name each of them.")
  }
  refuse("argument", "There is no argument {join(ticked(given), 'or')}.")
}

# Seeds the stream until the caller returns, and then puts it back.
use_seed <- function(seed, env = parent.frame()) {
  if (is.null(seed)) {
    return()
  }
  if (!is_number(seed) || seed != round(seed) || abs(seed) >= 2^31) {
    refuse_argument(seed, "seed", "a whole number or NULL")
  }
  withr::local_seed(seed, .local_envir = env)
}

# As use_seed(), with numbers that are the same in any R process. The default is
# for resampling that only sums up a result, and so should not vary.
use_fixed_stream <- function(seed = 1, env = parent.frame()) {
  withr::local_seed(
    seed,
    .local_envir = env,
    .rng_kind = "Mersenne-Twister",
    .rng_normal_kind = "Inversion",
    .rng_sample_kind = "Rejection"
  )
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) {
    refuse_argument(x, arg, "TRUE or FALSE")
  }
  x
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

check_names <- function(x, arg = rlang::caller_arg(x)) {
  names <- force_text(x, arg)
  if (inherits(names, "formula") && length(names) == 2) {
    names <- attr(read_terms(names), "term.labels")
  }
  if (
    !is.null(names) &&
      (!is.character(names) || anyNA(names) || !all(nzchar(names)))
  ) {
    refuse_argument(names, arg, "names of columns or terms, in quotes")
  }
  names
}

# Raises our errors again under a line that says where they arose.
add_context <- function(code, context) {
  withCallingHandlers(code, twofold_error = function(error) {
    error$call <- NULL
    kind <- sub("twofold_error_", "", class(error)[[1]], fixed = TRUE)
    refuse(kind, "{context}", parent = error)
  })
}

# For a part of a result that these rows may not support: the value of `code`
# or, if that is refused, of `otherwise(reason)`.
unless_refused <- function(
  code,
  otherwise = function(reason) list(obstacle = reason)
) {
  tryCatch(code, twofold_error = function(error) {
    otherwise(gsub("\\s+", " ", cli::ansi_strip(error$message[[1]])))
  })
}

check_given <- function(x, wanted, arg = rlang::caller_arg(x)) {
  if (missing(x)) {
    refuse("argument", "`{arg}` is needed: {wanted}.")
  }
}

# Runs `code`, which calls the function that the user gave as `name`.
run_given <- function(whose, name, code) {
  withCallingHandlers(code, error = function(error) {
    refuse("learner", "{whose} `{name}` function failed.", parent = error)
  })
}
