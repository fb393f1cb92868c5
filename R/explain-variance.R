# Standard errors, degrees of freedom and joint tests for least squares.
#
# All is done in the orthonormal basis Q of the weighted design. A direction l
# stands for the estimate c'y with c = Q l; several go in a matrix's columns.

LEVERAGE_ONE <- 1 - 1e-8

# `directions` has a column for each coefficient that is not aliased, and
# `kept` flags those among all coefficients. `alone` lists the cases of
# leverage one, which the fit passes through whatever their response.
new_inference <- function(design, solved, fitted, se) {
  factor <- solved$factor
  basis <- ols_basis(design, factor)
  root <- sqrt(design$weights %||% 1)
  residuals <- root * (design$response - fitted)
  alone <- which(basis$leverage > LEVERAGE_ONE)
  df <- design$n - sum(factor$kept)
  if (df < 1) {
    refuse(
      "rows",
      "The model has as many coefficients as rows ({design$n}), which leaves
       nothing to measure uncertainty with.",
      i = "Use more rows or fewer terms."
    )
  }
  map <- uncentre(factor$inverse, factor)[
    factor$kept,
    factor$kept,
    drop = FALSE
  ]
  list(
    se = se,
    basis = basis$columns,
    leverage = basis$leverage,
    alone = alone,
    inflation = replace(1 / (1 - basis$leverage), alone, 0),
    root = root,
    residuals = residuals,
    df = df,
    sigma = sqrt(sum(residuals^2) / df),
    directions = t(map),
    kept = drop_unused_intercept(factor$kept, design$blueprint)
  )
}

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
  influence <- influence_of(inference, inference$alone, unit_length(directions))
  sqrt(colSums(influence^2)) > LEAST_DEPENDENCE
}

covariance_of <- function(inference, directions) {
  if (inference$se == "classical") {
    return(inference$sigma^2 * crossprod(directions))
  }
  power <- if (inference$se == "HC2") sqrt else identity
  spread <- inference$residuals * power(inference$inflation)
  covariance <- native_sandwich(inference$basis, directions, spread)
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
  if (inference$se != "HC2" || length(sizes) == 0) {
    return(rep(inference$df, length(sizes)))
  }
  bounds <- fourth_moments(
    inference$basis,
    directions,
    sizes,
    inference$inflation
  )
  pairs <- sizes * (sizes + 1) / 2
  n <- length(inference$leverage)
  p <- length(inference$basis)
  quick <- function(m) n * pmin(m * p^2, n * (p + m)) <= MOST_DF_COST
  quantile <- function(d) stats::qt((1 + level) / 2, 1 / d)
  loose <- quantile(bounds[2, ]) > 1.001 * quantile(bounds[1, ])
  single <- sizes == 1
  exact <- which(ifelse(single, quick(sum(single)) | loose, quick(pairs)))

  d <- bounds[2, ]
  members <- split(seq_len(ncol(directions)), rep(seq_along(sizes), sizes))
  d[exact] <- exact_denominators(inference, directions, members[exact])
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

# list(covariance, df) for estimates given by `directions`.
assess <- function(inference, directions, level) {
  covariance <- covariance_of(inference, directions)
  known <- !is.na(diag(covariance))
  df <- rep(NA_real_, length(known))
  df[known] <- degrees_of_freedom(
    inference,
    unit_length(directions[, known, drop = FALSE]),
    rep(1L, sum(known)),
    level
  )
  list(covariance = covariance, df = df)
}

# An orthonormal basis for what `directions` span, less any part that depends
# on a case of leverage one.
testable_span <- function(inference, directions) {
  span <- qr.Q(qr(unit_length(directions), LAPACK = TRUE))
  if (inference$se == "classical" || length(inference$alone) == 0) {
    return(span)
  }
  parts <- svd(
    influence_of(inference, inference$alone, span),
    nu = 0,
    nv = ncol(span)
  )
  span %*%
    parts$v[,
      seq_len(ncol(span)) > sum(parts$d > LEAST_DEPENDENCE),
      drop = FALSE
    ]
}

# For each matrix of directions, an F test that all its estimates are zero.
# `effects` is Q'y.
joint_tests <- function(inference, sets, effects) {
  spans <- lapply(sets, testable_span, inference = inference)
  q <- vapply(spans, ncol, 1L)
  statistic <- den_df <- rep(NA_real_, length(sets))
  if (any(q > 0)) {
    directions <- do.call(cbind, spans)
    covariance <- covariance_of(inference, directions)
    estimates <- drop(effects %*% directions)
    members <- split(seq_along(estimates), rep(seq_along(q), q))
    statistic[q > 0] <- vapply(
      members,
      function(own) {
        inverse <- attempt(solve(
          covariance[own, own],
          estimates[own],
          tol = 1e-12
        ))
        if (failed(inverse)) NA_real_ else mean(inverse * estimates[own])
      },
      0
    )
    den_df[q > 0] <- degrees_of_freedom(inference, directions, q[q > 0], 0.95)
  }
  if (inference$se == "HC2") {
    # Hotelling's T-squared: the covariance is estimated with den_df degrees.
    statistic <- statistic * (den_df - q + 1) / den_df
    den_df <- den_df - q + 1
    statistic[den_df <= 0] <- den_df[den_df <= 0] <- NA
  }
  new_table(
    statistic = statistic,
    df = q,
    den.df = den_df,
    p.value = stats::pf(statistic, q, den_df, lower.tail = FALSE)
  )
}

coefficient_table <- function(estimate, se, df, level) {
  half <- stats::qt((1 + level) / 2, df) * se
  new_table(
    term = names(estimate),
    estimate = estimate,
    std.error = se,
    statistic = estimate / se,
    df = df,
    p.value = 2 * stats::pt(-abs(estimate / se), df),
    conf.low = estimate - half,
    conf.high = estimate + half
  )
}
