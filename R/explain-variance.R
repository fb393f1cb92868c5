# Standard errors and degrees of freedom for least squares.
#
# All is done in the orthonormal basis Q of the weighted design. A direction l
# stands for the estimate c'y with c = Q l; several go in a matrix's columns.

LEVERAGE_ONE <- 1 - 1e-8

# A direction for each coefficient that is not aliased.
coefficient_directions <- function(decomposition) {
  kept <- decomposition$kept
  t(uncentre(decomposition$inverse, decomposition)[kept, kept, drop = FALSE])
}

# `alone` lists the cases of leverage one, which the fit passes through whatever
# their response.
leveraged_rows <- function(basis, leverage, residuals) {
  alone <- which(leverage > LEVERAGE_ONE)
  list(
    basis = basis,
    leverage = leverage,
    residuals = residuals,
    alone = alone,
    inflation = replace(1 / (1 - leverage), alone, 0)
  )
}

# The rows that robust variances are summed over.
variance_rows <- function(inference) inference[["clusters"]] %||% inference

# c for the given cases: a row per case and a column per direction.
influence_of <- function(inference, cases, directions) {
  rows <- unlist(take_rows(inference$basis, cases), use.names = FALSE)
  matrix(rows, length(cases), length(inference$basis)) %*% directions
}

unit_length <- function(directions) {
  directions / rep(sqrt(colSums(directions^2)), each = nrow(directions))
}

# A part of c this small beside its length is rounding.
LEAST_DEPENDENCE <- 1e-5

# Whether each direction depends on a case of leverage one. Such a case has no
# residual to estimate its variance from, so no robust standard error exists.
leans_on_alone <- function(inference, directions) {
  if (inference$se == "classical") {
    return(logical(ncol(directions)))
  }
  rows <- variance_rows(inference)
  influence <- influence_of(rows, rows$alone, unit_length(directions))
  sqrt(colSums(influence^2, na.rm = TRUE)) > LEAST_DEPENDENCE
}

inflated_residuals <- function(inference) {
  rows <- variance_rows(inference)
  rows$residuals *
    if (inference$se == "HC3") rows$inflation else sqrt(rows$inflation)
}

# What each case or cluster adds to the error of each estimate. Their
# cross-products are the robust covariance.
unit_scores <- function(inference, directions) {
  rows <- variance_rows(inference)
  influence <- do.call(cbind, combine_columns(rows$basis, directions))
  scores <- influence * inflated_residuals(inference)
  if (is.null(rows[["cluster"]])) scores else rowsum(scores, rows$cluster)
}

covariance_of <- function(inference, directions) {
  if (inference$se == "classical") {
    return(inference$sigma^2 * crossprod(directions))
  }
  covariance <- if (is.null(inference$clusters)) {
    native_sandwich(inference$basis, directions, inflated_residuals(inference))
  } else {
    crossprod(unit_scores(inference, directions))
  }
  unknown <- leans_on_alone(inference, directions)
  covariance[unknown, ] <- NA
  covariance[, unknown] <- NA
  covariance
}

# Operations past which exact degrees of freedom count as slow.
MOST_DF_COST <- 5e9

# Degrees of freedom for consecutive groups of orthonormal directions. For HC2
# they are q (q + 1) / 2D with D = sum_ij (I - H)_ij^2 (g_i . g_j)^2 and
# g_i = c_i / sqrt(1 - h_i): Bell and McCaffrey's for q = 1, and Tipton and
# Pustejovsky's for more. D has cheap bounds. Where the exact value is slow,
# the cautious bound serves for a joint test, and for a single direction whose
# interval it would change by less than 0.1%.
degrees_of_freedom <- function(inference, directions, sizes, level) {
  clusters <- inference$clusters
  if (inference$se != "HC2" || length(sizes) == 0) {
    df <- if (is.null(clusters)) inference$df else max(clusters$cluster) - 1
    return(rep(df, length(sizes)))
  }
  members <- split(seq_len(ncol(directions)), rep(seq_along(sizes), sizes))
  n <- length(variance_rows(inference)$leverage)
  p <- length(inference$basis)
  if (is.null(clusters)) {
    bounds <- fourth_moments(
      inference$basis,
      directions,
      sizes,
      inference$inflation
    )
    cost <- function(m) n * pmin(m * p^2, n * (p + m))
    denominators <- exact_denominators
  } else {
    bounds <- cluster_bounds(clusters, directions, members)
    g <- max(clusters$cluster)
    cost <- function(m) 10 * m * p * (n + g * min(g, p))
    denominators <- cluster_denominators
  }
  pairs <- sizes * (sizes + 1) / 2
  quantile <- function(d) stats::qt((1 + level) / 2, 1 / d)
  loose <- quantile(bounds[2, ]) > 1.001 * quantile(bounds[1, ])
  single <- sizes == 1
  quick <- cost(ifelse(single, sum(single), pairs)) <= MOST_DF_COST
  exact <- which(quick | (single & loose))

  d <- bounds[2, ]
  d[exact] <- denominators(variance_rows(inference), directions, members[exact])
  pairs / pmin(pmax(d, bounds[1, ]), bounds[2, ])
}

# D for each group of columns of `directions`, as a sum over its pairs s <= t
# of quadratic forms in a = g_s g_t. Pairs go in batches, to bound the memory.
exact_denominators <- function(inference, directions, members) {
  if (length(members) == 0) {
    return(double())
  }
  pairs <- do.call(
    rbind,
    Map(
      function(columns, group) {
        upper <- which(outer(columns, columns, `<=`), arr.ind = TRUE)
        cbind(group, s = columns[upper[, 1]], t = columns[upper[, 2]])
      },
      members,
      seq_along(members)
    )
  )
  per_batch <- ceiling(4e6 / length(inference$leverage))
  batches <- split(
    seq_len(nrow(pairs)),
    (seq_len(nrow(pairs)) - 1) %/% per_batch
  )
  diagonal <- 1 - 2 * inference$leverage
  forms <- unlist(lapply(batches, function(batch) {
    used <- unique(c(pairs[batch, c("s", "t")]))
    influence <- combine_columns(
      inference$basis,
      directions[, used, drop = FALSE]
    )
    loadings <- Map(
      function(s, t) s * t * inference$inflation,
      influence[match(pairs[batch, "s"], used)],
      influence[match(pairs[batch, "t"], used)]
    )
    vapply(loadings, function(a) sum(a * a * diagonal), 0) +
      hat_forms(inference$basis, loadings)
  }))
  drop(rowsum(forms * (1 + (pairs[, "s"] != pairs[, "t"])), pairs[, "group"]))
}

# list(covariance, se, df) for estimates given by `directions`.
assess <- function(inference, directions, level) {
  covariance <- covariance_of(inference, directions)
  known <- !is.na(diag(covariance)) & colSums(directions != 0) > 0
  df <- rep(NA_real_, length(known))
  df[known] <- degrees_of_freedom(
    inference,
    unit_length(directions[, known, drop = FALSE]),
    rep(1L, sum(known)),
    level
  )
  list(covariance = covariance, se = sqrt(diag(covariance)), df = df)
}

# The direction of each column of `combinations`, which weights the
# coefficients. The native product skips the zeros that most of them hold.
direction_of <- function(inference, combinations) {
  weights <- combinations[inference$kept, , drop = FALSE]
  do.call(cbind, combine_columns(matrix_columns(inference$directions), weights))
}
