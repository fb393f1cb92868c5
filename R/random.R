# Seeds for R's random numbers.

# Seeds the stream until the caller returns, and then puts it back.
use_seed <- function(seed, env = parent.frame()) {
  if (is.null(seed)) {
    return()
  }
  if (!is_number(seed) || seed != round(seed) || abs(seed) >= 2^31) {
    refuse_argument(seed, "seed", "a whole number or NULL")
  }
  preserve_stream(env)
  set_seed(seed)
}

# The generator is named, so that a seed gives the same numbers in any R
# process. The stream's first number says whether it is the one in use already.
set_seed <- function(seed) {
  if (identical(globalenv()$.Random.seed[1], 10403L)) {
    return(set.seed(seed))
  }
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
}

# Puts the stream back when `env` returns. withr has two functions for this, but
# 2.5.0 and 3.0.2 each have one that fails to, and its defer() is slow.
preserve_stream <- function(env = parent.frame()) {
  saved <- globalenv()$.Random.seed %||% rlang::zap()
  restore <- function() rlang::env_bind(globalenv(), .Random.seed = saved)
  do.call(on.exit, list(as.call(list(restore)), TRUE, FALSE), envir = env)
}

draw_seed <- function() sample.int(.Machine$integer.max, 1)
