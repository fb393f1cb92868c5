# One model's held-out predictions, on the scale that its contest scores.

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
