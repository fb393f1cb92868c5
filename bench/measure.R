# How the benchmark states a job, and measures time and memory.

library(twofold)
options(cli.progress_show_after = Inf)

# One row of the table. The expression `data` is evaluated, with seed 1, only if
# the job is run. `ours()` takes its value, and `theirs()` what `prepare()`
# makes of that, untimed. The peer's time counts `scale` times, where it does a
# share of the work. `target` is for the peer's time over ours.
job <- function(
  name,
  peer,
  target,
  data,
  ours,
  theirs,
  scale = 1,
  prepare = identity
) {
  data <- rlang::as_function(rlang::enquo(data))
  as.list(environment())
}

# Seconds for each of `runs`. They take turns, so that a busy spell slows all
# alike; each gets the median of up to 9 turns, within about a second and a
# half. Quick calls go in batches. The first turn counts only if it is the last.
seconds <- function(runs) {
  elapsed <- function(run, batch) {
    start <- Sys.time()
    for (i in seq_len(batch)) {
      run()
    }
    as.double(Sys.time() - start, units = "secs") / batch
  }
  first <- vapply(runs, elapsed, 0, 1)
  quick <- first < 0.5
  first[quick] <- vapply(runs[quick], elapsed, 0, 1)
  batch <- ceiling(0.04 / first)
  turns <- pmin(floor(1.5 / (first * batch)), 9)
  times <- as.list(first)
  for (turn in seq_len(max(turns))) {
    for (i in which(turns >= turn)) {
      times[[i]][[turn]] <- elapsed(runs[[i]], batch[[i]])
    }
  }
  vapply(times, median, 0)
}

# The rise in R's peak memory, uncollected garbage included, in megabytes.
# twofold's C code allocates only through R.
extra_memory <- function(run) {
  before <- sum(gc(reset = TRUE)[, 2])
  run()
  sum(gc()[, 6]) - before
}

# Draws a ggplot, or base graphics, on a device that keeps nothing.
drawn <- function(code) {
  withr::with_pdf(nullfile(), if (inherits(code, "ggplot")) print(code))
}

size <- function(n, p) {
  paste(formatC(c(n, p), format = "d", big.mark = ","), collapse = " x ")
}

figure <- function(x) {
  trimws(formatC(signif(x, 3), format = "fg", big.mark = ","))
}

# A row of a Markdown table, which is also shown as it is made.
table_row <- function(...) {
  row <- paste("|", paste(c(...), collapse = " | "), "|")
  writeLines(row)
  row
}

on_portable_kernel <- function(run) {
  function() withr::with_options(list(twofold.kernel = "portable"), run())
}

# `times` are the peer's, ours, and ours on the portable kernel.
speed_row <- function(name, peer, target, times) {
  ratios <- times[[1]] / times[-1]
  shown <- figure(ratios)
  if (ratios[[1]] < target) {
    shown[[1]] <- paste0("**", shown[[1]], "**")
  }
  table_row(name, peer, figure(times[1:2]), shown[1], figure(target), shown[2])
}

time_job <- function(job) {
  data <- withr::with_seed(1, job$data())
  prepared <- job$prepare(data)
  ours <- function() job$ours(data)
  runs <- c(function() job$theirs(prepared), ours, on_portable_kernel(ours))
  speed_row(job$name, job$peer, job$target, seconds(runs) * c(job$scale, 1, 1))
}
