# Spreads tasks over the user's future::plan(), if there is one.

# Nobody can have set a plan without loading future.
count_workers <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  min(future::nbrOfWorkers(), 1000)
}

# A list of `run(task, progress, ...)` for each task, each passed through
# `.take` in turn. `run` must be one of this package's functions, and seed
# whatever random numbers it uses, so that it does not matter where it runs.
#
# The tasks begin here, and the rest move to the workers once that would save
# time. They may `.move` "within" a task, if all are alike enough for part of
# one to tell; only "between" them; or "never".
spread_tasks <- function(
  tasks,
  run,
  progress,
  ...,
  .move = "within",
  .take = identity
) {
  n <- length(tasks)
  is_long <- new_watch(list(...))
  outputs <- vector("list", n)
  for (i in seq_len(n)) {
    step <- progress_of_step(progress, i, n)
    output <- unless_stopped(
      function(watch) run(tasks[[i]], watch, ...),
      step,
      function(done) {
        may <- .move == "within" || .move == "between" && done == 0
        may && is_long((i - 1 + done) / n, n - i + 1, n)
      }
    )
    if (is.null(output)) {
      rest <- function(done) progress((i - 1 + done * (n - i + 1)) / n)
      outputs[i:n] <- send_tasks(tasks[i:n], run, rest, ..., .take = .take)
      break
    }
    outputs[i] <- list(.take(output[[1]]))
  }
  outputs
}

# For a `run(items, progress, ...)` that does best with many items at once: a
# list of its outputs for consecutive pieces of them. There is only one, unless
# the work proves long.
spread_pieces <- function(items, run, progress, ...) {
  n <- length(items)
  is_long <- new_watch(list(...))
  whole <- unless_stopped(
    function(watch) run(items, watch, ...),
    progress,
    function(done) is_long(done, n, n)
  )
  if (!is.null(whole)) {
    return(whole)
  }
  workers <- count_workers()
  rounds <- min(max(n %/% (WORKER_ROUNDS * workers), 1), WORKER_ROUNDS)
  piece <- ceiling(seq_len(n) * rounds * workers / n)
  send_tasks(unname(split(items, piece)), run, progress, ...)
}

# list(work(watch)), where `watch` stands for `progress`; or NULL if `stops`
# held for a share that it reported.
unless_stopped <- function(work, progress, stops) {
  shared <- count_workers() > 1
  callCC(function(leave) {
    watch <- function(done) {
      progress(done)
      if (shared && stops(done)) leave(NULL)
    }
    watch(0)
    list(work(watch))
  })
}

# A function of the share of `n` tasks that is `done`: whether the workers, sent
# these `arguments`, would do the last `left` sooner. It never says so once a
# part of the work has gone to them by itself.
new_watch <- function(arguments) {
  start <- proc.time()[["elapsed"]]
  sent <- session$n_sent
  bytes <- NULL
  size <- function() bytes <<- bytes %||% c(utils::object.size(arguments))
  function(done, left, n) {
    left > 1 &&
      identical(sent, session$n_sent) &&
      saves_time(proc.time()[["elapsed"]] - start, done, left, n, size)
  }
}

# In seconds: what shows the pace, and what it takes to set workers going.
LEAST_WATCHED <- 0.3
WORKER_DELAY <- 1

BYTES_PER_SECOND <- 3e8

saves_time <- function(seconds, done, left, n, size) {
  if (seconds < LEAST_WATCHED || done == 0) {
    return(FALSE)
  }
  workers <- count_workers()
  turns <- ceiling(left / workers)
  saved <- seconds / done * (1 - done - turns / n) - WORKER_DELAY
  copies <- min(left, workers) * min(turns, WORKER_ROUNDS)
  saved > 0 && saved > copies * size() / BYTES_PER_SECOND
}

# Workers report only between rounds, and each round sends them `...` again.
WORKER_ROUNDS <- 4

# As spread_tasks(), but every task goes to the workers, if there are any.
send_tasks <- function(tasks, run, progress, ..., .take = identity) {
  workers <- count_workers()
  if (workers == 0) {
    return(spread_tasks(tasks, run, progress, ..., .take = .take))
  }
  rlang::check_installed("future.apply", "to use a `future::plan()`.")
  session$n_sent <- (session$n_sent %||% 0) + 1
  per_round <- workers * ceiling(length(tasks) / workers / WORKER_ROUNDS)
  rounds <- unname(split(tasks, (seq_along(tasks) - 1) %/% per_round))
  caller <- c(
    runtime(),
    list(
      settings = current_settings(),
      attached = .packages(),
      workers = workers
    )
  )
  arguments <- list(...)
  preserve_stream()
  outputs <- lapply(seq_along(rounds), function(i) {
    progress((i - 1) / length(rounds))
    outputs <- future.apply::future_lapply(
      rounds[[i]],
      run_on_worker,
      run,
      caller,
      arguments,
      future.globals = FALSE,
      future.packages = "twofold",
      future.seed = NULL
    )
    # The first task to fail is the one reported, whichever worker was quicker.
    lapply(outputs, function(output) {
      if (failed(output)) stop(output) else .take(output)
    })
  })
  unlist(outputs, recursive = FALSE)
}

# The task's output or its error, as in the `caller`'s session. All the workers
# may be on one machine, so each keeps to its share of the cores.
run_on_worker <- function(task, run, caller, arguments) {
  cores <- max(future::availableCores() %/% caller$workers, 1)
  withr::local_options(
    twofold.threads = min(caller$threads, cores),
    twofold.kernel = caller$kernel
  )
  use_settings(caller$settings)
  for (package in rev(setdiff(caller$attached, .packages()))) {
    attempt(suppressMessages(attachNamespace(package)))
  }
  tryCatch(
    do.call(run, c(list(task, function(done) NULL), arguments), quote = TRUE),
    error = identity
  )
}
