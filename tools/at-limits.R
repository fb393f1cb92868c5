# Makes each request of limit-trials.R as large as it may be, and checks it
# against the memory that ?twofold-limits states. Needs Linux, and 12 GB.
#
#   Rscript tools/at-limits.R [pattern] [seconds] [share]
#
# `pattern` picks trials by name. A call is stopped after `seconds` of processor
# time, and `share` shrinks its size, for a quick look at its growth.

source("tools/limit-trials.R")

# R, its libraries and its threads' stacks take this much address space.
OVERHEAD_GB <- 0.6

gigabytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) * 1024 / 1e9
}

# The cap is set once the data are made, as `ulimit -v` would set it.
run_trial <- function(trial, seconds, share) {
  run <- prepare_trial(trial, round(trial$most * share))
  gc()
  cap <- (gigabytes("VmSize") + trial$gb + OVERHEAD_GB) * 1e9
  system2("prlimit", sprintf(c("--pid=%.0f", "--as=%.0f"), c(Sys.getpid(), cap)))
  writeLines("5", "/proc/self/clear_refs") # resets the peak
  before <- gigabytes("VmRSS")
  start <- proc.time()
  setTimeLimit(cpu = seconds)
  error <- tryCatch(is.null(run()) && FALSE, error = identity, interrupt = identity)
  setTimeLimit()
  used <- sum((proc.time() - start)[1:2])
  peak <- gigabytes("VmHWM") - before
  stopped <- !isFALSE(error) && used >= seconds
  good <- peak <= trial$gb && (isFALSE(error) || stopped)
  cat(sprintf(
    "%-28s %5.2f of %4.1f GB %5.0f s  %s\n",
    trial$name,
    peak,
    trial$gb,
    used,
    if (stopped) "stopped" else if (isFALSE(error)) "done" else format(error)
  ))
  good
}

given <- commandArgs(TRUE)
settings <- replace(c("", "Inf", "1"), seq_along(given), given)
names(TRIALS) <- vapply(TRIALS, `[[`, "", "name")
chosen <- grep(settings[[1]], names(TRIALS), value = TRUE)
stopifnot(length(chosen) > 0)
if (length(chosen) == 1) {
  sizes <- as.double(settings[-1])
  quit(status = !run_trial(TRIALS[[chosen]], sizes[[1]], sizes[[2]]))
}
# Each trial has a process of its own.
failed <- vapply(
  sprintf("^%s$", chosen),
  function(pattern) {
    system2("Rscript", c("tools/at-limits.R", shQuote(pattern), settings[-1]))
  },
  0
)
quit(status = any(failed > 0))
