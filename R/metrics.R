# A metric is the mean of a loss over the rows, finished into a score. Results
# keep only its name, which is also its column in their tables.

# `of(observed, predicted)` gives each row's loss, for the `prediction` of a run
# (contest.R) that suits it. The mean of a `tail_prone` loss can rest on a few
# rows. One that `rewards_median` is least for the median, and not the mean.
new_loss <- function(name, prediction, of, tail_prone, rewards_median = FALSE) {
  as.list(environment())
}

SQUARED_LOSS <- new_loss(
  "squared",
  "predicted",
  function(observed, predicted) (observed - predicted)^2,
  tail_prone = TRUE
)

ABSOLUTE_LOSS <- new_loss(
  "absolute",
  "typical",
  function(observed, predicted) abs(observed - predicted),
  tail_prone = FALSE,
  rewards_median = TRUE
)

# `finish` turns a mean loss into the score, and `unfinish` turns it back.
# `chord(a, b)` is the slope of `unfinish` between two scores. A print shows the
# metric named `beside` as well. `from_rmse` gives the score from an RMSE, where
# that can be done.
new_metric <- function(
  name,
  loss,
  beside,
  finish = identity,
  unfinish = identity,
  chord = function(a, b) 1,
  from_rmse = function(rmse) NULL
) {
  c(as.list(environment()), label = toupper(name))
}

METRICS <- list(
  mse = new_metric("mse", SQUARED_LOSS, "mae", from_rmse = function(x) x^2),
  rmse = new_metric(
    "rmse",
    SQUARED_LOSS,
    "mae",
    finish = sqrt,
    unfinish = function(x) x^2,
    chord = `+`,
    from_rmse = identity
  ),
  mae = new_metric("mae", ABSOLUTE_LOSS, "rmse")
)

metric_of <- function(x) METRICS[[x$metric]]

# A row per scored case, and a column per run.
losses_of <- function(run, observed, loss) {
  loss$of(observed, run[[loss$prediction]])
}

mean_loss <- function(losses, weights) {
  by_case <- !is.null(weights) && is.matrix(losses)
  weighted_mean(if (by_case) rowMeans(losses) else losses, weights)
}

mean_squared_error <- function(observed, predicted, weights) {
  mean_loss(SQUARED_LOSS$of(observed, predicted), weights)
}

training_scores <- function(observed, fitted, weights) {
  if (is.null(fitted)) {
    return(c(rmse = NA_real_, r.squared = NA_real_))
  }
  mse <- mean_squared_error(observed, fitted, weights)
  total <- mean_squared_error(
    observed,
    weighted_mean(observed, weights),
    weights
  )
  c(rmse = sqrt(mse), r.squared = r_squared(mse, total))
}

r_squared <- function(mse, baseline) {
  if (baseline > 0) 1 - mse / baseline else mse * NA
}
