# Seeds for R's random numbers.

# Seeds the stream until the caller returns, and then puts it back. The
# generator is named, so that a seed gives the same numbers in any R process.
use_seed <- function(seed, env = parent.frame()) {
  if (is.null(seed)) {
    return()
  }
  if (!is_number(seed) || seed != round(seed) || abs(seed) >= 2^31) {
    refuse_argument(seed, "seed", "a whole number or NULL")
  }
  withr::local_seed(
    seed,
    .local_envir = env,
    .rng_kind = "Mersenne-Twister",
    .rng_normal_kind = "Inversion",
    .rng_sample_kind = "Rejection"
  )
}

draw_seed <- function() sample.int(.Machine$integer.max, 1)
