# Runs and scores a contest, and gives the fields of a comparison.
judge_contest <- function(contest) {
  scoring <- contest$scoring
  plan <- contest$plan
  cases <- contest$cases
  contest$models[[BASELINE]]$median <- scoring$metric$loss$rewards_median
  find_bounds <- if (scoring$interval == "nested") {
    nested_bounds(contest)
  } else {
    rule_bounds
  }
  runs <- with_progress_bar("Cross-validating", function(progress) {
    run_contest(contest, plan, progress)
  })
  training <- training_table(runs, contest)

  scored <- plan$scored
  tested <- function(x) if (is.null(scored)) x else take(x, scored)
  held_out <- lapply(runs, take_run, scored)
  observed <- tested(contest$observed)
  rows <- tested(cases$rows$used)
  sampling <- list(
    weights = tested(cases$roles$weights),
    group = tested(plan$group),
    time = tested(plan$time),
    panel = tested(panel_units(cases)),
    exposure = tested(contest[["exposure"]]),
    offset = tested(contest[["offset"]]),
    k = mean(plan$n_folds),
    learners = names(which(!vapply(contest$models, has_trait, NA, "given"))),
    single = plan$kind != "holdout" && !runs_differ(plan$folds),
    training_mse = stats::setNames(training$train.rmse^2, names(runs))
  )
  sampling <- by_units_if_brief(sampling)
  fields <- score_models(observed, held_out, sampling, scoring, find_bounds)
  before <- seq_len(match("conf.low", names(fields$table)) - 1)
  fields$table <- cbind(fields$table[before], training, fields$table[-before])
  # One run of refits shows what the dropped rows did to the others' errors.
  without <- function(dropped) {
    refitted <- if (!isFALSE(scoring$picks)) {
      rerun_without(
        contest,
        match(rows[dropped], cases$rows$used),
        scoring$metric
      )
    }
    rescored <- function(runs) {
      rescore_without(
        held_out[names(refitted)],
        dropped,
        observed,
        sampling,
        scoring$metric,
        runs
      )
    }
    if (!is.null(refitted)) refitted + rescored(NULL) - rescored(1)
  }
  fields$event <- describe_scored_event(
    contest$variable,
    observed,
    sampling$weights,
    tested(cases$roles[["trials"]]),
    contest[["labels"]]
  )
  if (!is.null(scored) && !is.null(fields[["event"]])) {
    fields$event <- sub("( (row|trial)s?[.])$", " scored\\1", fields$event)
  }
  fields$steps <- forecast_steps(plan, cases, contest$split)
  fields$family <- contest[["family"]]
  fields$labels <- contest[["labels"]]
  fields$recursed <- recursed_models(plan, contest$forms)
  fields$columns <- lapply(contest$columns, tested)
  outside <- find_outside(contest, fields$predictions, fields$dominant$index)
  c(
    fields,
    list(
      response = contest$label,
      split = plan$description,
      holdout = plan$kind == "holdout",
      nested = scoring$interval == "nested",
      scales = describe_scales(contest),
      models = vapply(contest$models[names(cases$forms)], describe_model, ""),
      rows = cases$rows,
      scored = rows,
      observed = observed,
      folds = tested(plan$folds),
      sampling = c(
        sampling[c("weights", "group", "time")],
        compact(sampling[c("exposure", "offset", "panel")])
      ),
      cautions = c(
        caution_infinite(fields, rows, observed),
        caution_rows(fields, rows, without, outside),
        cases$cautions,
        caution_unseen(runs, contest),
        caution_undetermined(runs)
      )
    )
  )
}

runs_differ <- function(folds) {
  first <- if (ncol(folds) > 1) number_groups(folds[, 1])
  differs <- function(run) !identical(number_groups(folds[, run]), first)
  !is.na(Position(differs, seq_len(ncol(folds))[-1]))
}

# The error of each model's target fit on its own training cases.
training_table <- function(runs, contest) {
  plan <- contest$plan
  train <- if (plan$kind != "folds") {
    training_index(plan, 1, target_label(plan, 1))
  }
  trained <- function(x) if (is.null(train)) x else x[train]
  metrics <- metrics_for(contest$scoring[["scored_as"]])
  scores <- vapply(
    runs,
    function(run) {
      training_scores(
        trained(contest$observed),
        trained(run$fitted),
        trained(contest$cases$roles$weights),
        metrics$mse$loss
      )
    },
    double(2)
  )
  table <- new_table(train.rmse = scores[1, ], train.r.squared = scores[2, ])
  metric <- contest$scoring$metric
  if (!metric$column %in% names(METRICS)) {
    own <- function(run) {
      fitted <- list(predicted = run$fitted, ranking = run[["ranking"]])
      if (is.null(run$fitted)) {
        NA
      } else {
        contest_loss(compact(fitted), train, contest, metric$loss)
      }
    }
    table[[training_column(metric)]] <- metric$finish(unname(vapply(
      runs,
      own,
      0
    )))
  }
  table
}

caution_unseen <- function(runs, contest) {
  unseen <- do.call(c, unname(lapply(runs, `[[`, "unseen")))
  n <- length(unique(unlist(unseen)))
  if (n > 0) {
    paste0(
      count_of(n, "held-out row"),
      " had a level of ",
      join(display_name(contest, unique(names(unseen))), "or"),
      " that training lacked, and got the average prediction over the",
      " other levels."
    )
  }
}

caution_undetermined <- function(runs) {
  rows <- lapply(runs, `[[`, "undetermined")
  if (any(lengths(rows) > 0)) {
    paste0(
      "In ",
      join(names(runs)[lengths(rows) > 0]),
      ", training could not determine a prediction for ",
      name_rows(sort(unique(unlist(rows)))),
      ": it lacked their combination of values, so the terms to blame were",
      " left out there."
    )
  }
}
