# A metric is the mean of a loss over the rows, finished into a score. Results
# keep only its column in their tables, as `metric`, and how the outcome was
# `scored_as`. That is NULL for least squares' own metrics, and otherwise has
#   family   the one whose deviance is scored, or NULL
#   yes_no   whether the outcomes are events and others
#   shares   whether some rows hold both, and so are scored as if expanded
#   amounts  whether no outcome is negative
#   gaussian whether least squares' own deviance is scored
#   extra    the name of a metric that is scored only because it was asked for

# `of(observed, predicted, sampling)` gives each row's loss, for the
# `prediction` of a run (contest-predict.R) that suits it. The mean of a
# `tail_prone` loss can rest on a few rows. One that `rewards_median` is least
# for the median, and not the mean. One that `ranks` belongs to pairs of rows,
# so a row's value is the mean plus its influence on that (src/concordance.h).
# Its interval reaches further towards a perfect ranking by the factor
# `stretch`.
# `from_means` gives the mean from those of other losses, or NULL if it can't.
# A loss that is the absolute error to the `power` 1 or 2 says so.
new_loss <- function(
  name,
  of,
  prediction = "predicted",
  tail_prone = FALSE,
  rewards_median = FALSE,
  ranks = FALSE,
  stretch = 1,
  from_means = NULL,
  power = NULL
) {
  as.list(environment())
}

SQUARED_LOSS <- new_loss(
  "squared error",
  function(observed, predicted, ...) (observed - predicted)^2,
  tail_prone = TRUE,
  power = 2
)

ABSOLUTE_LOSS <- new_loss(
  "absolute error",
  function(observed, predicted, ...) abs(observed - predicted),
  "typical",
  rewards_median = TRUE,
  power = 1
)

AUC_LOSS <- new_loss(
  "pairs out of order",
  function(observed, predicted, sampling) {
    native_discordances(predicted, observed, 1 - observed, sampling$weights)
  },
  ranks = TRUE
)

# A sample usually lacks the largest amounts, which tend to be ranked high. The
# stretch was chosen by simulation, and bench/calibration/metrics.R measures it.
GINI_LOSS <- new_loss(
  "amounts out of order",
  function(observed, predicted, sampling) {
    exposure <- sampling[["exposure"]]
    weights <- sampling$weights
    native_discordances(predicted, observed, exposure, weights, exposure)
  },
  ranks = TRUE,
  stretch = 1.4,
  from_means = function(means, observed, sampling) {
    others <- means[[AUC_LOSS$name]]
    if (!is.null(others) && is.null(sampling[["exposure"]])) {
      share <- weighted_mean(observed, sampling$weights)
      share / 2 + (1 - share) * others
    }
  }
)

deviance_loss <- function(family, name = "deviance") {
  if (is.null(family)) {
    return(SQUARED_LOSS)
  }
  new_loss(name, function(observed, predicted, ...) {
    native_deviances(family, observed, predicted)
  })
}

LOG_LOSS <- deviance_loss(new_family("", "binomial", "logit"), "log loss")

# For events and others, the loss of a yes or a no, and for a share the mean
# loss of its trials.
per_trial <- function(loss, scored_as) {
  if (!isTRUE(scored_as$yes_no)) {
    return(loss)
  }
  of <- loss$of
  part <- function(share, outcome, predicted) {
    own <- share * of(rep(outcome, length(share)), predicted)
    replace(own, share == 0, 0)
  }
  loss$tail_prone <- FALSE
  if (scored_as$shares) {
    loss$power <- NULL
    loss$of <- function(observed, predicted, ...) {
      part(observed, 1, predicted) + part(1 - observed, 0, predicted)
    }
  }
  loss
}

# `finish` turns a mean loss into the score, and `unfinish` turns it back.
# `chord(a, b)` is the slope of `unfinish` between two scores, and `sign` is -1
# if a higher score is better. A print shows the metric in the column `beside`
# as well. `from_rmse` gives the score from an RMSE, where that can be done.
new_metric <- function(
  label,
  loss,
  beside = "rmse",
  finish = identity,
  unfinish = identity,
  chord = function(a, b) 1,
  from_rmse = function(rmse) NULL
) {
  c(as.list(environment()), sign = if (loss$ranks) -1 else 1)
}

# One whose score is `shift` plus `slope` times the mean loss.
linear_metric <- function(label, loss, beside, shift, slope) {
  new_metric(
    label,
    loss,
    beside,
    finish = function(x) shift + slope * x,
    unfinish = function(x) (x - shift) / slope,
    chord = function(a, b) 1 / slope
  )
}

# `make(scored_as)` gives the metric. It `needs` outcomes of a kind in
# OUTCOME_KINDS (metrics-given.R), or takes any. Where `shown(scored_as)`, every
# table of scores has it; otherwise only one that is ranked by it.
metric_entry <- function(make, needs = NULL, shown = function(as) FALSE) {
  as.list(environment())
}

for_any <- function(as) TRUE

for_yes_no <- function(as) isTRUE(as$yes_no)

# By the name that users give, in the order of a table's columns.
ALL_METRICS <- list(
  mse = metric_entry(
    function(as) {
      loss <- per_trial(SQUARED_LOSS, as)
      new_metric("MSE", loss, "mae", from_rmse = function(x) x^2)
    },
    shown = for_any
  ),
  rmse = metric_entry(
    function(as) {
      loss <- per_trial(SQUARED_LOSS, as)
      new_metric("RMSE", loss, "mae", sqrt, \(x) x^2, `+`, identity)
    },
    shown = for_any
  ),
  mae = metric_entry(
    function(as) new_metric("MAE", per_trial(ABSOLUTE_LOSS, as)),
    shown = for_any
  ),
  deviance = metric_entry(
    function(as) {
      logged <- as$yes_no && is_binomial(as$family)
      loss <- if (logged) LOG_LOSS else deviance_loss(as$family)
      beside <- if (as$yes_no) {
        "auc"
      } else if (as$amounts) {
        "gini"
      } else {
        "rmse"
      }
      new_metric("deviance", per_trial(loss, as), beside)
    },
    shown = \(as) !is.null(as$family) || isTRUE(as$gaussian) || for_yes_no(as)
  ),
  log_loss = metric_entry(
    \(as) linear_metric("log loss", per_trial(LOG_LOSS, as), "auc", 0, 0.5),
    needs = "yes_no",
    shown = for_yes_no
  ),
  brier = metric_entry(
    function(as) new_metric("Brier score", per_trial(SQUARED_LOSS, as), "auc"),
    needs = "yes_no",
    shown = for_yes_no
  ),
  auc = metric_entry(
    function(as) linear_metric("AUC", AUC_LOSS, "log.loss", 1, -1),
    needs = "yes_no",
    shown = for_yes_no
  ),
  gini = metric_entry(
    function(as) {
      beside <- if (is.null(as$family)) "rmse" else "deviance"
      beside <- if (as$yes_no) "log.loss" else beside
      linear_metric("Gini", GINI_LOSS, beside, 1, -2)
    },
    needs = "amounts",
    shown = function(as) isTRUE(as$amounts) || for_yes_no(as)
  )
)

make_metric <- function(name, scored_as) {
  metric <- ALL_METRICS[[name]]$make(scored_as)
  c(metric, name = name, column = chartr("_", ".", name))
}

# The names of the metrics that a table of scores has.
shown_metrics <- function(scored_as) {
  shown <- vapply(ALL_METRICS, function(entry) entry$shown(scored_as), NA)
  union(names(ALL_METRICS)[shown], scored_as[["extra"]])
}

# The same metrics, by column.
metrics_for <- function(scored_as) {
  names <- shown_metrics(scored_as)
  metrics <- lapply(names, make_metric, scored_as)
  stats::setNames(metrics, chartr("_", ".", names))
}

# Least squares' own metrics.
METRICS <- metrics_for(NULL)

metric_of <- function(x, column = x[["metric"]] %||% "rmse") {
  make_metric(chartr(".", "_", column), x[["scored_as"]])
}

# The training score that is shown beside a metric.
training_column <- function(metric) {
  paste0(
    "train.",
    if (metric$column %in% names(METRICS)) "rmse" else metric$column
  )
}

# The scores in a `table`, turned so that the least is the best.
standing <- function(table, x) metric_of(x)$sign * table[[x$metric]]

# A row per scored case, and a column per run. A model with no predictors has a
# `ranking` that is free of its training sets' means. Powers of errors are left
# for C to work out as it reads them (src/loss.h). loss_totals() writes them.
losses_of <- function(run, observed, loss, sampling = NULL) {
  predicted <- run[[loss$prediction]]
  if (!is.null(loss$power) && is.double(predicted) && is.double(observed)) {
    return(list(predicted = predicted, observed = observed, power = loss$power))
  }
  if (loss$ranks && !is.null(run[["ranking"]])) {
    predicted[] <- loss$of(observed, run$ranking, sampling)
    return(predicted)
  }
  loss$of(observed, predicted, sampling)
}

# What losses_of() needs of a run, for the cases at `index`.
take_run <- function(run, index) {
  run <- run[intersect(c("predicted", "typical", "ranking"), names(run))]
  if (is.null(index)) {
    return(run)
  }
  same <- identical(run$typical, run$predicted)
  run <- lapply(run[!same | names(run) != "typical"], take, index)
  replace(run, "typical"[same], run["predicted"])
}

# The mean loss of the cases at `index`, or of all for NULL, in some `repeats`.
mean_loss_at <- function(run, index, observed, loss, sampling, repeats = NULL) {
  sampling <- list(weights = sampling$weights, exposure = sampling$exposure)
  if (!is.null(index)) {
    observed <- observed[index]
    sampling <- lapply(sampling, `[`, index)
  }
  losses <- losses_of(take_run(run, index), observed, loss, sampling)
  mean_loss(
    if (is.null(repeats)) losses else loss_totals(losses)[, repeats],
    sampling$weights
  )
}

mean_loss <- function(losses, weights) {
  if (is.list(losses) || is.matrix(losses) && !is.null(weights)) {
    native_mean_loss(losses, weights)
  } else {
    weighted_mean(losses, weights)
  }
}

mean_squared_error <- function(observed, predicted, weights) {
  mean_loss(SQUARED_LOSS$of(observed, predicted), weights)
}

training_scores <- function(observed, fitted, weights, loss = SQUARED_LOSS) {
  if (is.null(fitted)) {
    return(c(rmse = NA_real_, r.squared = NA_real_))
  }
  mse <- mean_loss(losses_of(list(predicted = fitted), observed, loss), weights)
  total <- mean_loss(
    loss$of(observed, weighted_mean(observed, weights)),
    weights
  )
  c(rmse = sqrt(mse), r.squared = r_squared(mse, total))
}

r_squared <- function(mse, baseline) {
  if (baseline > 0) 1 - mse / baseline else mse * NA
}
