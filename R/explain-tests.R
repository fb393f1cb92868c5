# Joint tests of terms. Directions are as in explain-variance.R.

# The term, if any, whose coefficients are means that stand in for the
# intercept. Its test is that they are equal, not that they are 0.
term_of_means <- function(blueprint) {
  coded <- !vapply(blueprint$variables, function(v) is.null(v$coding), NA)
  means <- mapply(
    function(term, full) all(coded[term] & full),
    blueprint$terms,
    blueprint$full
  )
  if (!blueprint$intercept) utils::head(which(as.logical(means)), 1)
}

# An F test for each set of terms. That of one coefficient is its t test.
test_terms <- function(sets, table, inference, design) {
  term <- term_of_coefficients(design$blueprint)[inference$kept]
  columns <- lapply(sets, function(set) which(term %in% set))
  level <- which(term %in% term_of_means(design$blueprint))
  single <- table[inference$kept, ][vapply(columns, `[`, 1L, 1), ]
  tests <- data.frame(
    statistic = single$statistic^2,
    df = lengths(columns),
    den.df = single$df,
    p.value = single$p.value
  )
  several <- lengths(columns) > 1
  if (any(several)) {
    response <- native_design(design)$response
    if (design$blueprint$intercept) {
      response <- response - mean(response)
    }
    effects <- drop(project_columns(
      inference$basis,
      list(inference$root * response)
    ))
    distinct <- unique(columns[several])
    spans <- lapply(distinct, function(own) {
      directions <- inference$directions[, own, drop = FALSE]
      means <- which(own %in% level)
      if (length(means) == 0) {
        return(directions)
      }
      directions[, means] <- directions[, means] - directions[, means[[1]]]
      directions[, -means[[1]], drop = FALSE]
    })
    tests[several, ] <- joint_tests(inference, spans, effects)[
      match(columns[several], distinct),
    ]
  }
  tests
}

# An orthonormal basis for what `directions` span, less any part that depends
# on a case of leverage one.
testable_span <- function(inference, directions) {
  span <- qr.Q(qr(unit_length(directions), LAPACK = TRUE))
  if (
    inference$se == "classical" || length(inference$clusters$leverage_one) == 0
  ) {
    return(span)
  }
  parts <- svd(influence_at_leverage_one(inference, span), 0, ncol(span))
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
