#' Which model predicts new cases best?
#'
#' Fits each model to some rows, scores it on the others, and says how sure the
#' ranking is. All models get the same rows and the same folds, and whatever a
#' model learns from data it learns again from each training set.
#'
#' @param models A model, formula or [lm()] fit, or a list of them. Names in the
#'   list label the results. All must have the same response, on the same scale.
#' @inheritParams fit.twofold_model
#' @param data A data frame; see [twofold-data]. A row that any model lacks is
#'   dropped for all.
#' @param split How to hold rows out; see [splits].
#' @param metric What ranks the models and gets intervals: `"rmse"`, `"mse"` or
#'   `"mae"`.
#' @param reference The name of the model to set the others against. `NULL`
#'   takes the best one.
#' @param interval `"auto"` gives intervals where the split allows; `"none"`
#'   skips them.
#' @param weights Optional row weights, for both fitting and scoring: a column
#'   (bare name, string or `~ name`) or a vector. A row of weight 0 counts as
#'   absent.
#' @param level The confidence level.
#'
#' @section What is estimated:
#' The error, on new cases, of each model fitted to all rows; in a holdout, to
#' the training rows. The training columns describe that same fit on its own
#' rows. An error is observed minus predicted, and metrics pool the rows.
#'
#' The baseline `(mean only)` predicts the mean of the training rows, and
#' `r.squared` is one minus a model's MSE over the baseline's. A held-out row
#' whose factor level is absent from training gets the average prediction over
#' the training rows' levels.
#'
#' @section Intervals:
#' Let \eqn{L_{ir}} be the loss of row \eqn{i} in repeat \eqn{r} of
#' \eqn{K}-fold cross-validation, or the difference of two models' losses. Let
#' \eqn{m_i} be its mean over repeats, and \eqn{w} the mean of its variance over
#' repeats, which stands for the variation between training sets. Then
#' \deqn{se^2 = (\mathrm{var}(m) + (K - 1) w) / n, \quad
#'   df = \min(n - 1, 2n / (\mathrm{kurtosis}(m) - 1)).}{
#'   se^2 = (var(m) + (K - 1) w) / n,  df = min(n - 1, 2n / (kurtosis(m) - 1)).}
#' A difference gets a t interval, and an error one on the log scale. **This
#' rule is twofold's own. It is backed by simulation, not by a theorem.**
#'
#' * When the data choose the reference among three or more models, Tukey's
#'   quantile replaces that of t.
#' * An RMSE takes the roots of the MSE's interval; a difference of RMSEs is
#'   that of MSEs over the sum of the two RMSEs.
#' * Weights scale each row's deviation from the mean loss. With groups, the
#'   deviations are summed by group and \eqn{n} counts groups.
#' * A holdout needs no \eqn{w}. A single run of cross-validation can't estimate
#'   it, and gets no interval.
#' * Where the worst 1% of rows supply over half of a model's squared error, no
#'   interval for its RMSE or MSE is given, because it would cover too seldom.
#'   Differences and the MAE keep theirs.
#'
#' @return A `twofold_comparison`, with these methods.
#'
#' * [tidy()] and [as.data.frame()]: a row per model, in the order given, then
#'   the baseline. `model`, `mse`, `rmse`, `mae`, `r.squared`, `train.rmse`,
#'   `train.r.squared`; and for `metric`, `conf.low`, `conf.high` and the model
#'   minus the reference, `diff`, `diff.low`, `diff.high`.
#' * [glance()]: `nobs`, `best` (among your models), its `estimate`, `metric`.
#' * [augment()]: a row per model, repeat and scored row: `.row` (its number in
#'   `data`), `model`, `.repeat`, `.fold`, `.observed`, `.predicted`.
#' * [nobs()]: the rows used, for training or testing.
#' * [summary()] is the print with every model and metric.
#' @seealso [score_predictions()] for predictions made elsewhere.
#' @export
#' @examples
#' ozone <- compare_predictions(
#'   list(
#'     temperature = Ozone ~ Temp,
#'     weather = Ozone ~ Temp + Wind + Solar.R,
#'     curved = Ozone ~ poly(Temp, 2) + poly(Wind, 2) + Solar.R
#'   ),
#'   airquality,
#'   seed = 1
#' )
#' ozone
#' tidy(ozone)
compare_predictions <- function(
  models,
  data,
  split = split_kfold(),
  metric = "rmse",
  reference = NULL,
  interval = "auto",
  ...,
  weights = NULL,
  seed = NULL,
  level = 0.95
) {
  check_no_dots(...)
  models <- as_models(models)
  check_data(data)
  split <- check_split(split)
  scoring <- check_scoring(metric, reference, interval, level, names(models))
  use_seed(seed)
  weights <- capture_role(rlang::enquo(weights))
  cases <- read_cases(models, data, list(weights = weights), split)
  observed <- shared_response(cases)
  plan <- make_plan(split, cases)
  plan$seed <- sample.int(.Machine$integer.max, 1)

  models[[BASELINE]] <- structure(
    list(),
    class = c("twofold_ols", "twofold_model")
  )
  forms <- c(cases$forms, list(baseline_form(cases$forms[[1]])))
  runs <- with_progress_bar("Cross-validating", function(progress) {
    Map(
      function(model, form, name, i) {
        step <- progress_of_step(progress, i, length(models))
        in_model(cross_predict(model, form, cases, plan, step), name)
      },
      models,
      forms,
      names(models),
      seq_along(models)
    )
  })

  scored <- if (plan$holdout) which(plan$folds > 0L)
  tested <- function(x) if (plan$holdout) take(x, scored) else x
  predictions <- lapply(runs, function(run) tested(run$predicted))
  sample <- plan_sample(plan, cases, tested)
  scores <- score_models(tested(observed), predictions, sample, scoring)
  scores$table <- add_training_scores(scores$table, runs, observed, cases, plan)
  new_result(
    c(
      scores,
      list(
        response = response_name(forms[[1]]),
        split = plan$description,
        holdout = plan$holdout,
        models = vapply(models[-length(models)], describe_model, ""),
        rows = cases$rows,
        scored = tested(cases$rows$used),
        observed = tested(observed),
        predictions = predictions,
        folds = tested(plan$folds),
        weighted = !is.null(cases$roles$weights),
        cautions = c(
          caution_identifiers(cases$identifiers),
          caution_unseen(runs),
          caution_undetermined(runs),
          caution_weights(cases)
        )
      )
    ),
    "twofold_comparison"
  )
}

in_model <- function(code, name) {
  add_context(code, paste("Model", quoted(name), "can't be scored."))
}

baseline_form <- function(form) {
  form[c("variables", "terms", "full")] <- list(list())
  form$offsets <- integer()
  form$intercept <- TRUE
  form
}

# The response's values, which must be the same for every model.
shared_response <- function(cases) {
  responses <- lapply(cases$forms, function(form) {
    response <- learn_response(form, cases)
    check_fixed_response(response$variable)
    response$values
  })
  other <- Position(
    function(values) !identical(values, responses[[1]]),
    responses
  )
  if (!is.na(other)) {
    pair <- lapply(cases$forms[c(1, other)], `[[`, "response")
    labels <- ticked(vapply(pair, `[[`, "", "label"))
    related <- any(pair[[1]]$inputs %in% pair[[2]]$inputs)
    apart <- if (related) "on different scales" else "in different outcomes"
    refuse(
      "comparison",
      "Model {quoted(names(pair)[[1]])} predicts {labels[[1]]}, but
       {quoted(names(pair)[[2]])} predicts {labels[[2]]}.",
      i = "Errors {apart} can't be ranked.",
      i = "Give every model the same left-hand side."
    )
  }
  responses[[1]]
}

check_fixed_response <- function(response) {
  if (isTRUE(response$learnt) || isFALSE(response$replayable)) {
    refuse(
      "response",
      "The response {ticked(response$label)} depends on other rows, so held-out
       rows would help to set their own target.",
      i = "Use {join(ticked(response$inputs))} untransformed, or fixed numbers."
    )
  }
}

# What loss_spread() needs to know of the plan.
plan_sample <- function(plan, cases, tested) {
  first <- if (ncol(plan$folds) > 1) number_groups(plan$folds[, 1])
  varies <- Position(
    function(run) {
      !identical(number_groups(plan$folds[, run]), first)
    },
    seq_len(ncol(plan$folds))[-1]
  )
  list(
    weights = tested(cases$roles$weights),
    group = tested(plan$group),
    k = plan$k,
    obstacle = if (is.na(varies) && !plan$holdout) {
      paste(
        "One run of cross-validation gives no interval. For one, use",
        "split_kfold() with 2 or more repeats, and fewer folds than",
        if (is.null(plan$group)) "rows." else "groups."
      )
    }
  )
}

add_training_scores <- function(table, runs, observed, cases, plan) {
  trained <- function(x) if (plan$holdout) x[plan$folds == 0L] else x
  training <- vapply(
    runs,
    function(run) {
      training_scores(
        trained(observed),
        trained(run$fitted),
        trained(cases$roles$weights)
      )
    },
    double(2)
  )
  before <- seq_len(match("r.squared", names(table)))
  added <- new_table(
    train.rmse = training[1, ],
    train.r.squared = training[2, ]
  )
  cbind(table[before], added, table[-before])
}

caution_unseen <- function(runs) {
  unseen <- do.call(c, unname(lapply(runs, `[[`, "unseen")))
  n <- length(unique(unlist(unseen)))
  if (n > 0) {
    paste0(
      count_of(n, "held-out row"),
      " had a level of ",
      join(unique(names(unseen)), "or"),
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
      ": it lacked their combination of values, so a",
      " coefficient was taken as 0."
    )
  }
}

caution_weights <- function(cases) {
  outcome <- c(cases$forms[[1]]$response$inputs, "resid", "residuals", "fitted")
  if (any(cases$weights_use %in% outcome)) {
    paste(
      "The weights depend on the outcome, so held-out rows help to set their",
      "own score. These errors may be far too low."
    )
  }
}
