# The cases of a basis in independent clusters (src/clusters.h), with all that
# a robust variance needs of them:
#
#   basis, grouping   the rows, and their clusters; no grouping for rows alone
#   residuals         inflated for their leverage, as `se` asks
#   inflation         for each row, as in src/df.h
#   leverage          of each row, if H is `diagonal` within the clusters
#   fitted_exactly    rows of coordinates in Q, of the patterns that the model
#                     passes through whatever the response
#   variances         the rows' own, where they clearly differ
#   found             an environment for what is worked out once

LEVERAGE_ONE <- 1 - 1e-8

cases_in_clusters <- function(basis, cluster = NULL, count = max(cluster)) {
  list(
    basis = basis,
    grouping = if (!is.null(cluster)) list(codes = cluster, n_levels = count),
    variances = NULL,
    found = new.env(parent = emptyenv())
  )
}

# For rows of this `leverage`: which have leverage one, and 1 / (1 - h).
inflate_rows <- function(leverage) {
  leverage_one <- if (max(leverage) > LEVERAGE_ONE) {
    which(leverage > LEVERAGE_ONE)
  }
  inflation <- 1 / (1 - leverage)
  inflation[leverage_one] <- 0
  list(
    leverage = leverage,
    leverage_one = as.integer(leverage_one),
    inflation = inflation
  )
}

# `cases` has the `basis`, the `residuals` and the fields of inflate_rows().
new_clusters <- function(cases, cluster, se, df) {
  if (se == "HC1") {
    return(unadjusted_clusters(cases, cluster, df))
  }
  power <- if (se == "HC3") 1 else 0.5
  if (is.null(cluster)) {
    return(diagonal_clusters(cases, NULL, power))
  }
  clusters <- cases_in_clusters(cases$basis, cluster)
  absorbed <- cases$basis[["absorbed"]]
  clusters["nested"] <- list(
    if (!is.null(absorbed)) nested_levels(absorbed, cluster)
  )
  if (is_worth_rotating(clusters)) {
    rotated_clusters(clusters, cases$residuals, power)
  } else {
    unformed_clusters(clusters, cases, power)
  }
}

# HC1 and CR1 take no notice of leverage. All rows have one inflation:
# G / (G - 1) times (n - 1) / (n - k).
unadjusted_clusters <- function(cases, cluster, df) {
  n <- cases$basis$n
  count <- max(cluster %||% n)
  c(
    cases_in_clusters(cases$basis, cluster, count),
    list(
      residuals = cases$residuals * sqrt(count / (count - 1) * (n - 1) / df),
      fitted_exactly = matrix(0, 0, cases$basis$rank)
    )
  )
}

diagonal_clusters <- function(cases, cluster, power, rank = cases$basis$rank) {
  basis <- cases$basis
  exact <- cases$leverage_one
  if (!is.null(basis[["absorbed"]])) {
    # A row that is alone in its level has no part in Q.
    exact <- exact[level_values(basis, exact) < LEVERAGE_ONE]
  }
  inflation <- if (power == 1) cases$inflation else sqrt(cases$inflation)
  c(
    cases_in_clusters(basis, cluster),
    cases[c("leverage", "inflation")],
    list(
      residuals = cases$residuals * inflation,
      fitted_exactly = rows_of_basis(basis, exact)[,
        seq_len(rank),
        drop = FALSE
      ],
      diagonal = TRUE
    )
  )
}

# The columns that [Q U] needs: a level that is nested in a cluster takes none.
rotated_width <- function(clusters) {
  clusters$basis$rank + sum(clusters$nested == 0)
}

# Rotation (src/rotation.h) costs the cube of a cluster's size or of that width,
# and then serves any number of estimates. Lanczos's method (src/lanczos.h)
# costs little for the residuals, but as much again for each estimate whose
# degrees of freedom are few, as they are where the clusters are.
is_worth_rotating <- function(clusters) {
  p <- rotated_width(clusters)
  sizes <- as.double(tabulate(clusters$grouping$codes))
  kept <- pmin.int(sizes, p)
  cost <- sum(kept * (2 * sizes * p + 6 * kept^2))
  rank <- clusters$basis$rank
  small <- sum(kept) * p <= MOST_ROTATED[["values"]] &&
    cost <= MOST_ROTATED[["cost"]]
  few <- length(sizes) <= MOST_ROTATED[["clusters"]] &&
    cost <= sum(sizes) * rank * (2000 + 8 * rank)
  p > 0 && (small || few)
}

MOST_ROTATED <- c(values = 2e6, cost = 2e9, clusters = 300)

rotated_clusters <- function(clusters, residuals, power) {
  open <- clusters$nested == 0
  rotated <- native_rotate(clusters, residuals, cumsum(open) * open)
  sizes <- pmin.int(tabulate(clusters$grouping$codes), rotated_width(clusters))
  diagonal_clusters(
    c(
      list(
        basis = formed_basis(rotated$columns),
        residuals = rotated$residuals
      ),
      inflate_rows(rotated$leverage)
    ),
    rep.int(seq_along(sizes), sizes),
    power,
    clusters$basis$rank
  )
}

unformed_clusters <- function(clusters, cases, power) {
  spectrum <- native_survey(clusters, cases$leverage)
  exact <- spectrum$fitted_exactly
  c(
    clusters,
    list(
      residuals = native_inflate(clusters, list(cases$residuals), power)[[1]],
      inflation = (1 / (1 - spectrum$most))[clusters$grouping$codes],
      fitted_exactly = t(exact[, colSums(exact != 0) > 0, drop = FALSE]),
      diagonal = FALSE
    )
  )
}

# A row for each cluster, or each row if there are none: the sum of its
# `values`.
sum_by_cluster <- function(clusters, values) {
  grouping <- clusters$grouping
  if (is.null(grouping)) {
    return(values)
  }
  by <- level_means(grouping, values)
  (by$mean * by$weight)[seq_len(grouping$n_levels)]
}
