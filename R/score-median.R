# What a comparison adds when its metric rewards the median. The best model may
# then fall far short of the outcomes' total.

# The fields of a comparison, with its baseline named for what it predicts, and
# each model's `ratio` of predicted to observed totals.
note_median <- function(x) {
  if (!metric_of(x)$loss$rewards_median) {
    return(x)
  }
  weights <- x$sampling$weights
  totals <- vapply(x$predictions, mean_loss, 0, weights, USE.NAMES = FALSE)
  # Only amounts have a total to fall short of.
  summed <- min(x$observed) >= 0 && max(x$observed) > 0
  x$table$ratio <- totals /
    if (summed) weighted_mean(x$observed, weights) else NA
  rename <- function(names) replace(names, names == BASELINE, MEDIAN_BASELINE)
  x$table$model <- names(x$predictions) <- rename(x$table$model)
  named <- c("reference", "twins")
  replace(x, named, lapply(x[named], rename))
}

# A total further off than this earns advice.
MOST_SHORTFALL <- 0.05

state_median <- function(table, x) {
  if (!metric_of(x)$loss$rewards_median) {
    return(NULL)
  }
  ratio <- table[["ratio"]][table$model == x$best]
  paste0(
    "The ",
    metric_of(x)$label,
    " rewards predicting the median, not the mean",
    if (isTRUE(abs(ratio - 1) > MOST_SHORTFALL)) {
      paste0(
        ": ",
        x$best,
        " predicts ",
        format_percent(ratio),
        " of the observed total. For amounts that are summed, rank by the RMSE"
      )
    },
    "."
  )
}
