# Runs a contest's models on a plan.

# For each model, what predict_model() gives.
run_contest <- function(contest, plan, progress, names = NULL) {
  names <- names %||% names(contest$models)
  reduced <- intersect(names(contest[["omitted"]]), names)
  if (length(reduced) == 0) {
    return(run_each(contest, plan, progress, names))
  }
  share <- 1 - length(reduced) / length(names)
  runs <- run_each(
    contest,
    plan,
    \(x) progress(x * share),
    setdiff(names, reduced)
  )
  rest <- function(done) progress(share + done * (1 - share))
  more <- run_omissions(contest, plan, rest, reduced) %||%
    run_each(contest, plan, rest, reduced)
  c(runs, more)[names]
}

# The same for the `reduced` models all at once, or NULL if that can't be done.
run_omissions <- function(contest, plan, progress, reduced) {
  model <- contest$models[[1]]
  form <- contest$forms[[1]]
  if (length(contest$scales) == 0 && can_omit_together(model, form, plan)) {
    design <- learn_design(model, form, contest$cases, plan$n_train)
    runs <- cross_omit(model, design, contest$omitted[reduced], plan, progress)
    if (!is.null(runs)) {
      lapply(runs, function(run) c(run, list(typical = run$predicted)))
    }
  }
}

run_each <- function(contest, plan, progress, names) {
  names <- rlang::set_names(names)
  # A learner must be captured here, and sends its own folds.
  built_in <- all(vapply(contest$models[names], has_trait, NA, "linear"))
  runs <- spread_tasks(
    names,
    run_contestant,
    progress,
    contest,
    plan,
    .move = if (built_in) "between" else "never"
  )
  stats::setNames(runs, names)
}

run_contestant <- function(name, progress, contest, plan) {
  add_context(
    predict_model(contest, name, plan, progress),
    paste("Model", quoted(name), "can't be scored.")
  )
}

# The mean loss of each of the user's models, on the first run's folds less the
# `dropped` cases; NULL if they can't do without those.
rerun_without <- function(contest, dropped, metric) {
  plan <- contest$plan
  kept <- seq_len(nrow(plan$folds))[-dropped]
  contest$cases <- keep_cases(contest$cases, kept)
  contest$observed <- contest$observed[kept]
  contest$exposure <- contest$exposure[kept]
  for (name in names(contest$scales)) {
    contest$scales[[name]]$response <- contest$scales[[name]]$response[kept]
  }
  unless_refused(otherwise = function(reason) NULL, {
    smaller <- if (plan$kind == "folds") {
      new_plan(as.matrix(number_folds(plan$folds[kept, 1])), "")
    } else if (plan$kind == "holdout") {
      holdout_plan(plan$folds[kept] > 0L)
    } else {
      make_plan(contest$split, contest$cases)
    }
    smaller$seed <- plan$seed
    if (smaller$n_train < 2) {
      return(NULL)
    }
    runs <- with_progress_bar("Checking the ranking", function(progress) {
      run_contest(
        contest,
        smaller,
        progress,
        setdiff(names(contest$models), BASELINE)
      )
    })
    vapply(runs, held_out_loss, 0, contest, smaller, metric)
  })
}
