# Errors.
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

# Runs `code`, which calls the function that the user gave as `name`.
run_given <- function(whose, name, code) {
  withCallingHandlers(code, error = function(error) {
    refuse("learner", "{whose} `{name}` function failed.", parent = error)
  })
}

# The frame in which the user typed that call.
user_frame <- function() {
  called <- which(vapply(sys.frames(), identical, NA, user_call()))[[1]]
  sys.frame(sys.parents()[[called]])
}
