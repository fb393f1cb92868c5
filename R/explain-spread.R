# What `se = "auto"` does about an uneven spread and long tails. HC2's degrees
# of freedom assume neither, and are too many when a few rows decide an
# estimate. The constants were chosen by simulation; vignette("methods") has the
# rule.

UNEVEN <- c(p = 0.025, shrink = 2, floor = 0.25, charge = 2, least_df = 1.75)

LONG_TAILED <- c(kurtosis = 12, charge = 0.1)

# Each case's variance, up to a constant, from a least-squares fit of the sizes
# of the residuals; NULL unless they clearly differ. `cases` is as
# new_clusters() takes them.
fit_variances <- function(cases, cluster) {
  size <- sqrt(cases$residuals^2 * cases$inflation)
  n <- length(size)
  size <- size / (sum(size) / (n - length(cases$leverage_one))) - 1
  size[cases$leverage_one] <- 0
  if (anyNA(size)) {
    return(NULL)
  }
  # With weights, or with no intercept, the basis may lack the constant.
  effects <- project_columns(cases$basis, list(size, rep(1, n)))
  lacking <- n - sum(effects[, 2]^2)
  added <- lacking > 1e-8 * n
  slope <- if (added) -sum(effects[, 1] * effects[, 2]) / lacking else 0
  explained <- sum(effects[, 1]^2) + slope^2 * lacking
  df <- c(nrow(effects) + added - 1, n - nrow(effects) - added)
  ratio <- explained /
    max(sum_of_squares(size) - explained, 0) *
    df[[2]] /
    df[[1]]
  least <- if (min(df) > 0) {
    max(stats::qf(1 - UNEVEN[["p"]], df[[1]], df[[2]]), UNEVEN[["shrink"]])
  }
  if (!isTRUE(ratio > least)) {
    return(NULL)
  }
  fitted <- slope +
    combine_columns(cases$basis, effects %*% c(1, -slope))[[1]]
  if (!is.null(cluster)) {
    # Sizes that are alike within clusters are less evidence.
    left <- size - fitted
    alike <- sum(sum_by_cluster(cases_in_clusters(NULL, cluster), left)^2) /
      sum(left^2)
    ratio <- ratio / max(alike, 1, na.rm = TRUE)
  }
  if (ratio > least) {
    pmax.int(1 + (1 - UNEVEN[["shrink"]] / ratio) * fitted, UNEVEN[["floor"]])^2
  }
}

# The same for the rows of `clusters`. CR2 mixes a cluster's rows, so all
# get their mean, weighted by leverage.
spread_variances <- function(cases, clusters, cluster) {
  variances <- fit_variances(cases, cluster)
  if (is.null(variances) || is.null(cluster)) {
    return(variances)
  }
  grouping <- cases_in_clusters(NULL, cluster)$grouping
  by <- level_means(grouping, variances, cases$leverage)
  replace(by$mean, by$weight == 0, 1)[clusters$grouping$codes]
}

# What long tails add to 1 / df, as a multiple of its part under an even spread.
# A cluster's sum has a shorter tail than its rows.
charge_for_tails <- function(residuals, cluster) {
  squares <- residuals * residuals
  kurtosis <- length(squares) * sum_of_squares(squares) / sum(squares)^2
  excess <- max(kurtosis - LONG_TAILED[["kurtosis"]], 0, na.rm = TRUE)
  LONG_TAILED[["charge"]] *
    excess *
    max(cluster %||% length(squares)) /
    length(squares)
}

# `uneven` is the sum of the clusters' squared shares of an estimate's variance
# under the fitted spread, or NULL; `even` is that under an even one.
allow_for_spread <- function(df, uneven, even, tails) {
  charge <- UNEVEN[["charge"]] * ((uneven %||% even) - even)
  charge <- pmax.int(charge, tails * even)
  fewer <- 1 / (1 / df + charge)
  ifelse(charge > 0, pmin.int(df, pmax.int(fewer, UNEVEN[["least_df"]])), df)
}
