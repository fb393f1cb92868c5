# Progress bars. One appears only after a few seconds, and never in a document.

# Calls `work(progress)`, where `progress(done)` takes a share from 0 to 1. The
# bar is made at the first report, so quick work pays nothing for it.
with_progress_bar <- function(name, work) {
  if (isTRUE(getOption("knitr.in.progress"))) {
    return(work(function(done) NULL))
  }
  frame <- environment()
  start <- proc.time()[["elapsed"]]
  id <- NULL
  work(function(done) {
    if (is.null(id) && proc.time()[["elapsed"]] < start + 0.5) {
      return()
    }
    id <<- id %||%
      cli::cli_progress_bar(
        total = 1000,
        format = "{name} {cli::pb_bar} {cli::pb_percent} | ETA: {cli::pb_eta}",
        .envir = frame
      )
    cli::cli_progress_update(
      set = min(999, round(1000 * done)),
      id = id,
      .envir = frame
    )
  })
}

# `progress` for step i of n equal steps.
progress_of_step <- function(progress, i, n) {
  function(done) progress((i - 1 + done) / n)
}
