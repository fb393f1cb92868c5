# Spreads tasks over the user's future::plan(), if there is one.

# Nobody can have set a plan without loading future.
count_workers <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(0)
  }
  min(future::nbrOfWorkers(), 1000)
}

# Workers report only between rounds, and each round sends them `...` again.
WORKER_ROUNDS <- 4

# A list of `run(task, progress, ...)` for each task. `run` must be one of this
# package's functions, and seed whatever random numbers it uses.
spread_tasks <- function(tasks, run, progress, ...) {
  workers <- count_workers()
  if (workers == 0) {
    return(lapply(seq_along(tasks), function(i) {
      step <- progress_of_step(progress, i, length(tasks))
      step(0)
      run(tasks[[i]], step, ...)
    }))
  }
  rlang::check_installed("future.apply", "to use a `future::plan()`.")
  per_round <- workers * ceiling(length(tasks) / workers / WORKER_ROUNDS)
  rounds <- unname(split(tasks, (seq_along(tasks) - 1) %/% per_round))
  session <- c(
    runtime(),
    list(settings = current_settings(), attached = .packages())
  )
  arguments <- list(...)
  withr::local_preserve_seed()
  outputs <- lapply(seq_along(rounds), function(i) {
    progress((i - 1) / length(rounds))
    outputs <- future.apply::future_lapply(
      rounds[[i]],
      run_on_worker,
      run,
      session,
      arguments,
      future.globals = FALSE,
      future.packages = "twofold",
      future.seed = NULL
    )
    # The first task to fail is the one reported, whichever worker was quicker.
    lapply(outputs, function(output) {
      if (failed(output)) stop(output) else output
    })
  })
  unlist(outputs, recursive = FALSE)
}

# The task's output or its error, as in the caller's `session`.
run_on_worker <- function(task, run, session, arguments) {
  withr::local_options(
    twofold.threads = min(session$threads, future::availableCores()),
    twofold.kernel = if (session$portable) "portable" else "auto"
  )
  use_settings(session$settings)
  for (package in rev(setdiff(session$attached, .packages()))) {
    attempt(suppressMessages(attachNamespace(package)))
  }
  tryCatch(
    do.call(run, c(list(task, function(done) NULL), arguments), quote = TRUE),
    error = identity
  )
}
