# Cluster-robust (CR2) variances and their degrees of freedom.
#
# Each cluster's rows of the basis Q are rotated until they are orthogonal. The
# hat matrix is then diagonal within clusters, so Bell and McCaffrey's
# adjustment is HC2's on the rotated rows, and a cluster needs no more rows than
# Q has columns. No matrix is as large as a cluster squared.

# The number of each case's cluster, or NULL. Times form blocks, which are
# longer the more persistent any of the fits' `residuals` are.
number_clusters <- function(cases, residuals, se) {
  roles <- cases$roles
  cluster <- number_groups(roles$group)
  if (!is.null(roles$time)) {
    time <- rank_times(roles$time)
    root <- sqrt(roles$weights %||% 1)
    rho <- vapply(residuals, function(e) persistence(rowsum(root * e, time)), 0)
    cluster <- block_times(max(time), max(rho))[time]
  }
  if (is.null(cluster)) {
    return(NULL)
  }
  arg <- if (is.null(roles$time)) "cluster" else "time"
  if (se == "classical") {
    refuse(
      "argument",
      "Classical standard errors assume independent rows, so they can't allow
       for `{arg}`.",
      i = "Leave out `se`."
    )
  }
  if (max(cluster) < 2) {
    refuse("rows", "`{arg}` needs at least 2 distinct values in the rows used.")
  }
  cluster
}

# As leveraged_rows(), with each rotated row's `cluster`.
rotate_clusters <- function(basis, residuals, cluster) {
  p <- length(basis)
  joined <- do.call(cbind, c(basis, list(residuals)))
  blocks <- lapply(split(seq_along(cluster), cluster), function(cases) {
    rotate_block(joined[cases, , drop = FALSE], p)
  })
  rotated <- do.call(rbind, blocks)
  rows <- leveraged_rows(
    matrix_columns(rotated[, seq_len(p), drop = FALSE]),
    rowSums(rotated[, seq_len(p), drop = FALSE]^2),
    rotated[, p + 1]
  )
  rows$cluster <- rep(seq_along(blocks), vapply(blocks, nrow, 1L))
  rows
}

matrix_columns <- function(m) lapply(seq_len(ncol(m)), function(j) m[, j])

# `block` is one cluster's rows of [Q e]. The smaller Gram matrix gives the
# axes.
rotate_block <- function(block, p) {
  if (nrow(block) == 1) {
    return(block)
  }
  q <- seq_len(p)
  if (nrow(block) <= p) {
    axes <- eigen(tcrossprod(block[, q, drop = FALSE]), symmetric = TRUE)
    return(crossprod(axes$vectors, block))
  }
  columns <- matrix_columns(block)
  gram <- project_columns(columns[q], columns)
  axes <- eigen(gram[, q], symmetric = TRUE)
  lengths <- sqrt(pmax(axes$values, 0))
  along <- drop(crossprod(axes$vectors, gram[, p + 1]))
  cbind(t(axes$vectors) * lengths, ifelse(lengths > 1e-7, along / lengths, 0))
}

# For a group of q directions, the variance estimate has q (q + 1) / 2D degrees
# of freedom. With P_gh the q x q covariance of the scores of clusters g and h
# under independent errors, 2D = sum_gh tr(P_gh^2) + tr(P_gh)^2. This gives a
# lower and an upper bound on D for each group.
cluster_bounds <- function(clusters, directions, members) {
  influence <- combine_columns(clusters$basis, directions)
  vapply(
    members,
    function(own) {
      squares <- Reduce(`+`, lapply(influence[own], `^`, 2))
      sums <- rowsum(
        cbind(squares, squares * clusters$inflation),
        clusters$cluster
      )
      c(
        sum(sums[, 1]^2) * (1 + 1 / length(own)) / 2,
        sum(sums[, 1] * sums[, 2])
      )
    },
    double(2)
  )
}

# D itself. P_gh is C_g'C_g for g = h, and otherwise -T_g'T_h, where T_g is
# Q_g'C_g with each row's part inflated.
cluster_denominators <- function(clusters, directions, members) {
  basis <- do.call(cbind, clusters$basis)
  by_cluster <- function(x) rowsum(x, clusters$cluster)
  vapply(
    members,
    function(own) {
      influence <- combine_columns(
        clusters$basis,
        directions[, own, drop = FALSE]
      )
      loadings <- lapply(influence, function(x) {
        by_cluster(basis * (x * sqrt(clusters$inflation)))
      })
      within <- block_squares(influence, function(s, t) by_cluster(s * t))
      doubled <- block_squares(loadings, function(s, t) rowSums(s * t))
      (within + pair_squares(loadings) - doubled) / 2
    },
    0
  )
}

# sum_g tr(B_g^2) + tr(B_g)^2, where `entry(s, t)` gives B_g[s, t] for every g.
block_squares <- function(parts, entry) {
  squares <- vapply(
    parts,
    function(s) sum(vapply(parts, function(t) sum(entry(s, t)^2), 0)),
    0
  )
  sum(squares) + sum(Reduce(`+`, Map(entry, parts, parts))^2)
}

# The same over all pairs, for B_gh = T_g'T_h. `loadings[[s]]` has column s of
# each T_g as a row. The sum runs over clusters or columns, whichever are fewer.
pair_squares <- function(loadings) {
  few_clusters <- nrow(loadings[[1]]) < ncol(loadings[[1]])
  total <- 0
  for (s in loadings) {
    for (u in loadings) {
      product <- if (few_clusters) tcrossprod(s, u) else crossprod(s, u)
      total <- total + sum(product * t(product))
      if (!few_clusters) total <- total + sum(product^2)
    }
  }
  total +
    if (few_clusters) sum(Reduce(`+`, lapply(loadings, tcrossprod))^2) else 0
}

# How the rows depend on one another: list(label, count, time), or NULL.
describe_dependence <- function(cases, cluster) {
  if (!is.null(cluster)) {
    list(
      label = cases$role_labels$group %||% cases$role_labels$time,
      count = max(cluster),
      time = !is.null(cases$roles$time)
    )
  }
}

# For a table with `term`, `estimate`, `std.error` and `df`. `unit` is what
# alone may inform an estimate; thin information is told only where rows depend.
caution_intervals <- function(table, dependence) {
  unit <- if (is.null(dependence)) {
    "row"
  } else if (dependence$time) {
    "block of time"
  } else {
    "cluster"
  }
  lacking <- unique(table$term[!is.na(table$estimate) & is.na(table$std.error)])
  thin <- unique(table$term[which(table$df < 3 & table$term != "(Intercept)")])
  c(
    if (length(lacking) > 0) {
      paste0(
        "No robust standard error for ",
        join(lacking, most = 4),
        ": ",
        agree(length(lacking), "it depends", "each depends"),
        " on a pattern that only one ",
        unit,
        " shows."
      )
    },
    if (length(thin) > 0 && !is.null(dependence)) {
      paste0(
        "Little independent information: ",
        join(thin, most = 4),
        agree(length(thin), " has", " have"),
        " under 3 degrees of freedom, which makes ",
        agree(length(thin), "its interval", "their intervals"),
        " wide and rough."
      )
    }
  )
}
