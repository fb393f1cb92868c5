# Tries the limits of ?twofold-limits on the installed package. Needs Linux.
#
#   Rscript tools/try-limits.R past [pattern]
#   Rscript tools/try-limits.R at [pattern] [seconds] [share]
#
# `past` makes each request of limit-trials.R just too large, and expects a
# refusal. `at` makes it as large as it may be, and expects it to run within the
# memory that the page states. `pattern` picks trials by name. A call is stopped
# after `seconds` of processor time. `share` shrinks the size of the large
# trials, and their memory with it: at full size, the largest needs 19 GB.

source("tools/limit-trials.R")

# Threads reserve this much address space, for their stacks and heaps.
RESERVED_GB <- 0.15

# A request is refused once its data are read, which takes some memory too.
REFUSAL_GB <- 1

gigabytes <- function(field) {
  line <- grep(field, readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) * 1024 / 1e9
}

# The address space is capped once the data are made, as `ulimit -v` caps it.
run_capped <- function(trial, k, gb, seconds) {
  set.seed(1)
  env <- list2env(list(k = k), parent = globalenv())
  env$d <- eval(trial$data, env)
  gc()
  cap <- (gigabytes("VmSize") + gb + RESERVED_GB) * 1e9
  system(sprintf("prlimit --pid=%d --as=%.0f", Sys.getpid(), cap))
  writeLines("5", "/proc/self/clear_refs") # resets the peak
  before <- gigabytes("VmRSS")
  start <- proc.time()
  setTimeLimit(cpu = seconds)
  value <- tryCatch(eval(trial$call, env), error = identity)
  setTimeLimit()
  used <- sum((proc.time() - start)[1:2])
  outcome <- if (!inherits(value, "error")) {
    "done"
  } else if (inherits(value, "twofold_error_limit")) {
    "refused"
  } else if (used >= seconds) {
    "stopped"
  } else {
    "FAILED"
  }
  cat(sprintf(
    "%-30s %5.2f of %5.2f GB %5.1f s  %s  %s\n",
    trial$name,
    gigabytes("VmHWM") - before,
    gb,
    used,
    outcome,
    if (outcome %in% c("refused", "FAILED")) conditionMessage(value) else ""
  ))
  outcome
}

passes <- function(trial, side, seconds, share) {
  if (side == "past") {
    return(run_capped(trial, trial$most + 1, REFUSAL_GB, 30) == "refused")
  }
  k <- round(trial$most * if (trial$power > 0) share else 1)
  outcome <- run_capped(trial, k, trial$gb * share^trial$power, seconds)
  outcome %in% c("done", "stopped")
}

given <- commandArgs(TRUE)
given <- replace(c("past", "", "Inf", "1"), seq_along(given), given)
side <- match.arg(given[[1]], c("past", "at"))
names(TRIALS) <- vapply(TRIALS, `[[`, "", "name")
chosen <- grep(given[[2]], names(TRIALS), value = TRUE)
stopifnot(length(chosen) > 0)
if (length(chosen) == 1) {
  sizes <- as.double(given[3:4])
  quit(status = !passes(TRIALS[[chosen]], side, sizes[[1]], sizes[[2]]))
}
# A cap can't be raised again, so each trial has a process of its own.
in_own_process <- function(name) {
  own <- replace(given, 2, shQuote(sprintf("^%s$", name)))
  system2("Rscript", c("tools/try-limits.R", own))
}
quit(status = any(vapply(chosen, in_own_process, 0) > 0))
