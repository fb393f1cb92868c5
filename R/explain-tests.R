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

# The factors that an expression multiplies: x, x and z for I(x^2 * z).
product_parts <- function(expr) {
  if (rlang::is_call(expr, c("I", "(", "*"))) {
    return(unlist(lapply(as.list(expr)[-1], product_parts)))
  }
  if (
    rlang::is_call(expr, "^", n = 2) &&
      is_number(expr[[3]]) &&
      expr[[3]] %in% 1:20
  ) {
    return(rep(product_parts(expr[[2]]), expr[[3]]))
  }
  label_of(expr)
}

# As term_margins(), where a power or product in I() also contains its parts.
contained_terms <- function(blueprint) {
  exprs <- lapply(blueprint$variables, `[[`, "expr")
  if (!any(vapply(exprs, rlang::is_call, NA, "I"))) {
    return(term_margins(blueprint))
  }
  parts <- lapply(exprs, product_parts)
  terms <- lapply(blueprint$terms, function(term) {
    make.unique(unlist(parts[term]), sep = " ^")
  })
  pairs <- term_margins(list(terms = terms))
  pairs[, lengths(terms)[pairs[1, ]] < lengths(terms)[pairs[2, ]], drop = FALSE]
}

# An orthonormal basis for all that is orthogonal to the columns of `m`.
complement_of <- function(m) {
  parts <- qr(m)
  qr.Q(parts, complete = TRUE)[, seq_len(nrow(m)) > parts$rank, drop = FALSE]
}

orthonormal <- function(directions) {
  if (ncol(directions) == 0) {
    return(directions)
  }
  directions <- unit_length(directions)
  many <- if (ncol(directions) > MOST_REFLECTED) decompose_columns(directions)
  if (is.null(many)) {
    qr.Q(qr(directions, LAPACK = TRUE))
  } else {
    multiply(directions, many$inverse)
  }
}

# Where tests are made: the `directions` of the `kept` coefficients, and the
# `effects`, Q'y.
test_space <- function(inference, design) UseMethod("test_space")

#' @export
test_space.default <- function(inference, design) {
  response <- design[["working_fitted"]] %||% native_design(design)$response
  if (design$blueprint$intercept) {
    response <- response - mean(response)
  }
  effects <- project_columns(inference$basis, list(inference$root * response))
  c(
    inference[c("kept", "directions")],
    list(effects = drop(own_effects(inference$basis, effects)))
  )
}

# A function that gives an orthonormal basis for what a set of terms adds to all
# the others. Those include their aliased columns, and the constant.
added_span <- function(space, blueprint, aliases) {
  term <- term_of_coefficients(blueprint)
  relations <- aliases$relations
  if (!blueprint$intercept) {
    relations <- relations[-1, , drop = FALSE]
  }
  owner <- blueprint$assign[aliases$columns]
  means <- term_of_means(blueprint)
  constant <- term %in%
    means +
    rowSums(relations[, owner %in% means, drop = FALSE])
  function(set) {
    own <- term %in% set & space$kept
    directions <- space$directions[, own[space$kept], drop = FALSE]
    others <- cbind(relations[, !owner %in% set, drop = FALSE], constant)
    others <- others[own, , drop = FALSE]
    if (any(others != 0)) {
      directions <- directions %*% complement_of(others)
    }
    orthonormal(directions)
  }
}

# An F test for each set of terms: of what it adds to the terms that don't
# contain it (type II), so that no coding or centring matters. For most single
# coefficients that is the t test. Other `pairs`, laid out as term_margins(),
# say which terms are set aside for the test of each.
test_terms <- function(
  sets,
  table,
  inference,
  design,
  aliases,
  pairs = contained_terms(design$blueprint)
) {
  if (is.null(design)) {
    blank <- rep(NA_real_, length(sets))
    return(f_tests(blank, integer(length(sets)), blank))
  }
  blueprint <- design$blueprint
  term <- term_of_coefficients(blueprint)
  above <- function(set) {
    unique(pairs[2, pairs[1, ] %in% set & !pairs[2, ] %in% set])
  }
  columns <- lapply(sets, function(set) which(term %in% set))
  single <- table_rows(table, vapply(columns, `[`, 1L, 1))
  tests <- new_table(
    statistic = single$statistic^2,
    df = lengths(columns),
    den.df = single$df,
    p.value = single$p.value
  )
  joint <- lengths(columns) > 1 |
    is.na(single$estimate) |
    lengths(lapply(sets, above)) > 0
  if (any(joint)) {
    space <- test_space(inference, design)
    span_of <- added_span(space, blueprint, aliases)
    distinct <- unique(sets[joint])
    spans <- lapply(distinct, function(set) {
      span <- span_of(c(set, above(set)))
      if (length(above(set)) == 0 || ncol(span) == 0) {
        return(span)
      }
      span %*% complement_of(crossprod(span, span_of(above(set))))
    })
    tests[joint, ] <- joint_tests(inference, spans, space$effects)[
      match(sets[joint], distinct),
    ]
  }
  infinite <- term[is.infinite(table$estimate)]
  untestable <- vapply(sets, function(set) any(set %in% infinite), NA)
  # The finite levels may differ clearly, but can't show that none does.
  untestable[which(tests$p.value < CLEAR_P)] <- FALSE
  if (any(untestable)) {
    tests[untestable, c("statistic", "den.df", "p.value")] <- NA_real_
  }
  if (inference$se == "auto") withhold_thin(tests, "auto") else tests
}

# With fewer degrees of freedom than this, a robust variance is itself so
# uncertain that the F distribution is a poor guide to a joint test.
LEAST_TEST_DF <- 3

withhold_thin <- function(tests, se) {
  thin <- is_hc2(se) & tests$df > 1 & tests$den.df < LEAST_TEST_DF
  if (any(thin, na.rm = TRUE)) {
    tests$p.value[which(thin)] <- NA
  }
  tests
}

# How the span depends on the cases of leverage one, by any way; or NULL.
unseen_part <- function(inference, span) {
  parts <- lapply(ways_of(inference), function(way) {
    exact <- way$se != "classical" && nrow(way$clusters$fitted_exactly) > 0
    if (exact && ncol(span) > 0) influence_at_leverage_one(way, span)
  })
  do.call(rbind, parts)
}

# An orthonormal span, less the part that has any such `influence`.
without_influence <- function(span, influence) {
  if (is.null(influence)) {
    return(span)
  }
  parts <- svd(influence, 0, ncol(span))
  span %*%
    parts$v[,
      seq_len(ncol(span)) > sum(parts$d > LEAST_DEPENDENCE),
      drop = FALSE
    ]
}

# list(covariances, df), with one of each for each orthonormal span.
span_variances <- function(inference, spans) UseMethod("span_variances")

#' @export
span_variances.default <- function(inference, spans) {
  q <- vapply(spans, ncol, 1L)
  directions <- do.call(cbind, spans)
  covariance <- covariance_of(inference, directions)
  list(
    covariances = lapply(
      split(seq_len(sum(q)), rep(seq_along(q), q)),
      function(own) covariance[own, own, drop = FALSE]
    ),
    df = degrees_of_freedom(inference, directions, q, 0.95)
  )
}

# An error if the covariance is singular, but for rounding.
solve_covariance <- function(covariance, estimates) {
  r <- if (length(estimates) > MOST_REFLECTED) native_cholesky(covariance)
  if (is.null(r) || min(diag(r))^2 < 1e-6 * max(diag(covariance))) {
    return(solve(covariance, estimates, tol = 1e-12))
  }
  backsolve(r, backsolve(r, estimates, transpose = TRUE))
}

# For each orthonormal span, an F test that all its estimates are zero.
# `effects` are those of test_space().
joint_tests <- function(inference, sets, effects) UseMethod("joint_tests")

#' @export
joint_tests.default <- function(inference, sets, effects) {
  spans <- lapply(sets, function(span) {
    without_influence(span, unseen_part(inference, span))
  })
  q <- vapply(spans, ncol, 1L)
  statistic <- den_df <- rep(NA_real_, length(sets))
  if (any(q > 0)) {
    found <- span_variances(inference, spans[q > 0])
    statistic[q > 0] <- mapply(
      function(span, covariance) {
        estimates <- drop(effects %*% span)
        inverse <- attempt(solve_covariance(covariance, estimates))
        if (failed(inverse)) NA_real_ else mean(inverse * estimates)
      },
      spans[q > 0],
      found$covariances
    )
    den_df[q > 0] <- found$df
  }
  withheld <- vapply(spans, span_wanders, NA, inference = inference)
  statistic[withheld] <- den_df[withheld] <- NA
  if (is_hc2(inference$se)) {
    # Hotelling's T-squared: the covariance is estimated with den_df degrees.
    statistic <- statistic * (den_df - q + 1) / den_df
    den_df <- den_df - q + 1
    none <- which(den_df <= 0)
    statistic[none] <- den_df[none] <- NA
  }
  tests <- f_tests(statistic, q, den_df)
  if (!isTRUE(inference[["family"]]$wider)) {
    return(tests)
  }
  weaker_tests(tests, function(lacking) {
    q <- vapply(sets, ncol, 1L)
    squares <- vapply(sets, function(span) sum((effects %*% span)^2), 0)
    statistic <- squares / (q * model_dispersion(inference, lacking))
    f_tests(statistic, q, rep(inference$family$df, length(q)))
  })
}

f_tests <- function(statistic, q, den_df) {
  new_table(
    statistic = statistic,
    df = q,
    den.df = den_df,
    p.value = stats::pf(statistic, q, den_df, lower.tail = FALSE)
  )
}

# Of each robust joint test and the model's, that with the larger p-value.
# `by_model()` gives the latter, from flags for those `lacking` the former.
weaker_tests <- function(robust, by_model) {
  robust <- withhold_thin(robust, "HC2")
  lacking <- is.na(robust$p.value)
  own <- by_model(lacking)
  taken <- which(own$p.value > replace(robust$p.value, lacking, -1))
  robust[taken, ] <- own[taken, ]
  robust
}
