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

held_out_loss <- function(run, contest, plan, metric) {
  contest_loss(run, plan$scored, contest, metric$loss)
}

contest_loss <- function(run, index, contest, loss) {
  mean_loss_at(run, index, contest$observed, loss, contest_sampling(contest))
}

contest_sampling <- function(contest) {
  list(weights = contest$cases$roles$weights, exposure = contest[["exposure"]])
}
