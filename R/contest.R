# A contest is models that meet on the same cases, folds and outcome:
#   models, forms  by name, with the baseline last
#   cases, split, plan
#   observed, label   what every model is scored on
#   scales     by model, how its response maps to that; NULL if it is that
#   back_transform    "auto", "mean" or "median"
#   scoring    as from settle_metric()
#   variable   the response, if they share it; see family-outcome.R
#   exposure   what the models' shared offset is the logarithm of, or NULL
#   offset     any other that they share
#   family, columns   for calibration, and for its groups
#   omitted    by name, for models that are the first less some terms, those

# A fold under a family takes many passes over the rows, and with so many of
# those, further repeats hardly narrow an interval.
ROWS_FOR_TWO_REPEATS <- 1e5

suit_default_split <- function(split, cases) {
  if (!is.null(cases$roles$time)) {
    return(default_tuning(cases))
  }
  families <- compact(lapply(cases$forms, `[[`, "family"))
  if (length(families) > 0 && length(cases$rows$used) >= ROWS_FOR_TWO_REPEATS) {
    split$repeats <- 2L
  }
  split
}

new_contest <- function(
  models,
  data,
  split,
  weights,
  unavailable = NULL,
  scale = "auto",
  back_transform = "auto",
  scoring = list(asked = read_metric(NULL))
) {
  unavailable <- check_names(unavailable)
  scale <- check_choice(scale, c("auto", "original"))
  back_transform <- check_choice(back_transform, c("auto", "mean", "median"))
  data <- data_for(models, data)
  cases <- read_cases(models, data, list(weights = weights), split, unavailable)
  check_weights_are_blind(cases)
  cases <- drop_unreached(with_copies(cases), split)
  if (isTRUE(split$default)) {
    split <- suit_default_split(split, cases)
  }
  outcome <- shared_outcome(cases, scale == "original")
  scoring <- settle_metric(
    scoring,
    lapply(cases$forms, `[[`, "family"),
    outcome$values,
    cases$roles$weights,
    outcome$form$response$label,
    cases$rows$used
  )
  if (isTRUE(scoring[["scored_as"]]$yes_no)) {
    cases$roles$strata <- event_excess(outcome$values, cases$roles$weights)
    outcome$variable <- with_event(outcome$variable, outcome$values)
  }
  check_predictions(length(models) + 1, cases, split, scoring, outcome$scales)
  plan <- cases[["plan"]] %||% make_plan(split, cases)
  cases$plan <- NULL
  check_shifted_columns(cases, plan, split, data)
  plan$seed <- draw_seed()

  forms <- cases$forms
  baseline <- new_baseline(forms, outcome, cases, plan[["reach"]])
  forms[[BASELINE]] <- baseline$form
  models[[BASELINE]] <- baseline$model
  outcome$scales[[BASELINE]] <- baseline$scale
  list(
    models = models,
    forms = forms,
    cases = cases,
    split = split,
    plan = plan,
    observed = outcome$values,
    label = response_name(outcome$form),
    labels = merge_labels(lapply(unname(cases$forms), `[[`, "labels")),
    scales = outcome$scales,
    back_transform = back_transform,
    scoring = scoring,
    variable = outcome[["variable"]],
    exposure = baseline$exposure,
    offset = baseline$offset,
    family = family_of_all(cases$forms, scoring),
    columns = columns_for_groups(cases)
  )
}

# That of all the models, or else the one that they are scored by.
family_of_all <- function(forms, scoring) {
  families <- lapply(forms, `[[`, "family")
  kinds <- unique(lapply(families, `[`, c("variance", "power", "link")))
  if (length(kinds) == 1) families[[1]] else scoring[["scored_as"]]$family
}

check_weights_are_blind <- function(cases) {
  uses <- cases$rules$weights$uses
  outcome <- cases$forms[[1]]$response$inputs
  if (
    all(outcome %in% uses) || any(c("resid", "residuals", "fitted") %in% uses)
  ) {
    refuse(
      "comparison",
      "The weights depend on the outcome, so held-out rows would help to set
       their own score.",
      i = "To make errors relative, model the outcome's logarithm. To learn
           weights, do so inside the `fit` of a `model_custom()`."
    )
  }
}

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

held_out_loss <- function(run, contest, plan, metric) {
  contest_loss(run, plan$scored, contest, metric$loss)
}

contest_loss <- function(run, index, contest, loss) {
  mean_loss_at(run, index, contest$observed, loss, contest_sampling(contest))
}

contest_sampling <- function(contest) {
  list(weights = contest$cases$roles$weights, exposure = contest[["exposure"]])
}

is_smeared <- function(contest, name) {
  !is.null(contest$scales[[name]]$transform) &&
    contest$back_transform != "median" &&
    !has_trait(contest$models[[name]], "given")
}

# What cross_predict() gives, in the units of contest$observed. `predicted`
# serves squared errors and `typical` absolute ones; they differ only after a
# back-transformation. A subsample plan also gets the mean `training`
# losses, as from training_losses().
predict_model <- function(contest, name, plan, progress) {
  scale <- contest$scales[[name]]
  smeared <- is_smeared(contest, name)
  model <- contest$models[[name]]
  design <- learn_design(
    model,
    contest$forms[[name]],
    contest$cases,
    plan$n_train
  )
  scored <- plan$kind == "subsample"
  digest <- if (smeared || scored) {
    training_digest(
      design,
      scale,
      smeared,
      if (scored) training_losses(contest)
    )
  }
  form <- contest$forms[[name]]
  run <- if (waits_within(form, plan[["reach"]])) {
    check_replayable(design$blueprint$variables)
    shared <- shared_fits(model, design, contest$cases, plan)
    cross_forecast(
      model,
      form,
      contest$cases,
      plan,
      progress,
      digest,
      smeared,
      shared
    )
  } else {
    cross_predict(model, design, plan, progress, digest)
  }
  digests <- unlist(run$digests, recursive = FALSE)
  if (scored && length(digests) > 0) {
    losses <- vapply(digests, `[[`, double(2), "losses")
    run$training <- rowMeans(losses, na.rm = TRUE)
  }
  run$typical <- run$predicted
  if (!is.null(contest$scoring[["scored_as"]]) && is.null(scale$transform)) {
    run$ranking <- ranking_without_terms(model, design)
  }
  if (!is.null(scale)) {
    run <- untransform_run(run, design, scale, plan, smeared)
    check_workable(run$predicted, plan, contest$cases$rows$used)
  }
  if (contest$back_transform == "mean") {
    run$typical <- run$predicted
  }
  if (!is.null(run[["median"]])) {
    run$typical <- if (is.null(scale)) {
      run$median
    } else {
      untransform(scale, run$median)
    }
  }
  run
}

# A function of the means that are predicted for the cases in `train`. It gives
# their MSE, and their mean loss under the contest's metric.
training_losses <- function(contest) {
  observed <- contest$observed
  sampling <- contest_sampling(contest)
  scoring <- contest$scoring
  losses <- list(metric_of(scoring, "mse")$loss, scoring$metric$loss)
  losses <- losses[!duplicated(vapply(losses, `[[`, "", "name"))]
  rm(contest)
  function(means, train) {
    own <- lapply(sampling, `[`, train)
    y <- observed[train]
    run <- list(predicted = means, typical = means)
    average <- function(loss) {
      mean_loss(losses_of(run, y, loss, own), own$weights)
    }
    rep_len(vapply(losses, average, 0), 2)
  }
}

# What a fit's training rows give: its `smearing`, and the `losses` by any
# function to `score` them. Its `inputs` are the columns that it needs of new
# rows.
training_digest <- function(design, scale, smeared, score) {
  force(scale)
  force(score)
  weights <- design$weights
  group <- design$tuning$roles[["group"]]
  frame <- if (smeared) design$frame[inputs_of(design$blueprint$variables)]
  rm(design)
  function(fitted, train, inputs = names(frame)) {
    clues_of <- clue_reader(fitted, weights, frame[inputs], train)
    smearing <- if (smeared) {
      residuals <- scale$response[train] - fitted
      learn_smearing(scale, residuals, weights[train], clues_of, group[train])
    }
    losses <- if (!is.null(score)) {
      means <- if (is.null(scale)) fitted else smear(smearing, scale, clues_of)
      score(means, train)
    }
    list(smearing = smearing, losses = losses)
  }
}

untransform_run <- function(run, design, scale, plan, smeared) {
  undo <- function(predicted, index, run_number, label, stretch = NULL) {
    smearing <- if (smeared) run$digests[[run_number]][[label]]$smearing
    clues_of <- clue_reader(predicted, design$weights, design$frame, index)
    smear(smearing, scale, clues_of, stretch)
  }
  run$typical <- untransform(scale, run$predicted)
  for (i in seq_len(ncol(plan$folds))) {
    labels <- c(run_cells(plan, i))
    for (cells in split(which(labels > 0L), labels[labels > 0L])) {
      run$predicted[cells, i] <- undo(
        run$predicted[cells, i],
        index_of_cells(cells, plan),
        i,
        labels[[cells[[1]]]],
        run[["stretch"]][cells]
      )
    }
  }
  if (!is.null(run$fitted)) {
    run$fitted <- undo(
      run$fitted,
      seq_along(run$fitted),
      1,
      target_label(plan, 1)
    )
  }
  run
}

check_workable <- function(predicted, plan, rows) {
  cells <- which(abs(predicted) > 1e70)
  if (length(cells) > 0) {
    rows <- sort(unique(rows[index_of_cells(cells, plan)]))
    refuse(
      "value",
      "Its prediction for {name_rows(rows)} overflows in the original units.",
      i = "Look for a predictor that lies far outside the other rows."
    )
  }
}

# Sentences on how predictions were brought to one scale, and on the baseline.
describe_scales <- function(contest) {
  linked <- names(Filter(function(s) !is.null(s$transform), contest$scales))
  linked <- setdiff(linked, BASELINE)
  smeared <- Filter(function(name) is_smeared(contest, name), linked)
  plain <- setdiff(linked, smeared)
  outcome <- c(contest[["labels"]], character())[contest$label]
  outcome <- if (is.na(outcome)) contest$label else outcome
  how <- c(
    if (length(smeared) > 0) {
      paste0(
        join(smeared),
        " by smearing",
        if (contest$back_transform == "auto") {
          " (for the MAE, the plain inverse)"
        }
      )
    },
    if (length(plain) > 0) paste(join(plain), "by the plain inverse")
  )
  c(
    if (length(how) > 0) {
      paste0("Turned back into ", outcome, ": ", join(how), ".")
    },
    if (length(contest$forms[[BASELINE]]$offsets) > 0) {
      "The baseline has the offset too."
    },
    describe_recursion(contest$plan, contest$forms)
  )
}
