# An inference is what gives a model's estimates their uncertainty. Whatever
# its class, it answers one question: combination_variance().

# list(covariance, se, df) for the columns of `combinations`, which weight the
# coefficients; NA where these can't be known. The caller sees to it that each
# is estimable. Approximate degrees of freedom are harmless at this `level`.
# `design` is the training design, and is forced only if its rows are needed.
combination_variance <- function(inference, combinations, level, design) {
  UseMethod("combination_variance")
}

# The working inference of a least-squares model, with a `cluster` number for
# each case or none, and likewise a `time`. `kept` flags the coefficients that
# are not aliased.
linear_inference <- function(design, solved, fitted, se, cluster, time) {
  decomposition <- solved$decomposition
  decomposition$in_basis <- in_basis(decomposition, design)
  check_residual_df(residual_df(design, decomposition), design)
  residuals <- weighted_residuals(design, fitted)
  learnt <- learn_inference(design, decomposition, residuals, se, cluster)
  if (se == "auto") {
    learnt["drift"] <- list(find_drift(design, residuals, rank_times(time)))
  }
  resume_inference(learnt, design, residuals)
}

learn_inference <- function(design, decomposition, residuals, se, cluster) {
  df <- residual_df(design, decomposition)
  list(
    se = se,
    decomposition = decomposition[!names(decomposition) %in% c("r", "effects")],
    kept = drop_unused_intercept(decomposition$kept, design$blueprint),
    cluster = cluster,
    df = df,
    sigma = sqrt(sum_of_squares(residuals) / df),
    drift = NULL
  )
}

residual_df <- function(design, decomposition) {
  design$n -
    sum(decomposition$in_basis) -
    (design[["absorbed"]]$n_levels %||% 0L)
}

check_residual_df <- function(df, design) {
  if (df < 1) {
    refuse(
      "rows",
      "The model has as many coefficients as rows ({design$n}), which leaves
       nothing to measure uncertainty with.",
      i = "Use more rows or fewer terms."
    )
  }
}

# What an explanation stores: nothing in it is as large as the design.
keep_inference <- function(inference) UseMethod("keep_inference")

#' @export
keep_inference.default <- function(inference) {
  inference$decomposition$means <- NULL
  structure(
    inference[c(
      "se",
      "decomposition",
      "kept",
      "cluster",
      "df",
      "sigma",
      "drift",
      intersect("family", names(inference))
    )],
    class = "twofold_kept_inference"
  )
}

#' @export
keep_inference.twofold_given_inference <- function(inference) inference

# Adds to what was learnt all that follows from it and the training design: the
# `basis`, what new_clusters() takes of the cases, and the `clusters` that
# robust variances sum over.
resume_inference <- function(learnt, design, residuals, basis = NULL) {
  basis <- basis %||% new_basis(design, learnt$decomposition)
  inference <- structure(
    c(
      learnt,
      inflate_rows(basis$leverage),
      list(
        basis = basis,
        residuals = residuals,
        root = sqrt(design$weights %||% 1),
        directions = coefficient_directions(learnt$decomposition)
      )
    ),
    class = "twofold_working_inference"
  )
  with_clusters(inference, learnt$cluster)
}

# The working inference for this `cluster` number of each case, or for
# independent rows. It shares all that does not depend on them.
with_clusters <- function(inference, cluster) {
  se <- inference$se
  clusters <- if (se != "classical") {
    new_clusters(inference, cluster, se, inference$df)
  }
  if (se == "auto") {
    clusters["variances"] <- list(spread_variances(
      inference,
      clusters,
      cluster
    ))
    inference$tails <- charge_for_tails(inference$residuals, cluster)
  }
  inference[c("cluster", "clusters")] <- list(cluster, clusters)
  inference
}

# From a kept inference, or one that is at work already.
working_inference <- function(inference, design) UseMethod("working_inference")

#' @export
working_inference.default <- function(inference, design) {
  if (inherits(inference, "twofold_working_inference")) {
    return(inference)
  }
  if (is.null(inference[["family"]])) {
    fitted <- fitted_values(design, inference$decomposition$coefficients)
  } else {
    design <- resume_working_design(inference$family, design)
    fitted <- design$working_fitted
  }
  resume_inference(inference, design, weighted_residuals(design, fitted))
}

weighted_residuals <- function(design, fitted) {
  residuals <- design$response - fitted
  if (is.null(design$weights)) residuals else sqrt(design$weights) * residuals
}

#' @export
combination_variance.twofold_working_inference <- function(
  inference,
  combinations,
  level,
  design
) {
  found <- assess(inference, direction_of(inference, combinations), level)
  settle_variance(found, inference, combinations)
}

#' @export
combination_variance.twofold_kept_inference <- function(
  inference,
  combinations,
  level,
  design
) {
  if (inference$se == "classical") {
    inference$directions <- coefficient_directions(inference$decomposition)
  } else {
    inference <- working_inference(inference, design)
  }
  found <- assess(inference, direction_of(inference, combinations), level)
  settle_variance(found, inference, combinations)
}

# The inference of a known model: a standard error, or NA, for each coefficient.
given_inference <- function(se) {
  structure(list(std_errors = unname(se)), class = "twofold_given_inference")
}

# No covariances are given, so only multiples of one coefficient have any.
#' @export
combination_variance.twofold_given_inference <- function(
  inference,
  combinations,
  level,
  design
) {
  used <- combinations != 0
  own <- ifelse(colSums(used) == 1, colSums(used * row(used)), NA_integer_)
  signed <- unname(colSums(combinations) * inference$std_errors[own])
  list(
    covariance = outer(signed, signed) * ifelse(outer(own, own, `==`), 1, NA),
    se = abs(signed),
    df = ifelse(is.na(signed), NA_real_, Inf)
  )
}

# list(table, covariance) for the `coefficients`, NA unless they are finite.
# `reported` flags their places among all of the model's.
infer_coefficients <- function(
  inference,
  coefficients,
  level,
  reported = rep(TRUE, length(coefficients))
) {
  kept <- is.finite(coefficients)
  picks <- matrix(0, length(reported), sum(kept))
  picks[cbind(which(reported)[kept], seq_len(sum(kept)))] <- 1
  found <- if (any(kept)) {
    combination_variance(inference, picks, level)
  } else {
    list(covariance = matrix(NA_real_), se = NA_real_, df = NA_real_)
  }
  at <- match(seq_along(kept), which(kept))
  covariance <- found$covariance[at, at, drop = FALSE]
  dimnames(covariance) <- rep(list(names(coefficients)), 2)
  list(
    table = coefficient_table(
      coefficients,
      found$se[at],
      found$df[at],
      level,
      found[["fmi"]][at]
    ),
    covariance = covariance
  )
}

coefficient_table <- function(estimate, se, df, level, fmi = NULL) {
  half <- t_reach(se, df, check_level(level))
  new_table(
    term = names(estimate),
    estimate = estimate,
    std.error = se,
    statistic = estimate / se,
    df = df,
    p.value = 2 * stats::pt(-abs(estimate / se), df),
    conf.low = estimate - half,
    conf.high = estimate + half,
    fmi = fmi
  )
}

t_reach <- function(se, df, level) stats::qt((1 + level) / 2, df) * se

# A table of estimates, with its intervals at another level.
at_level <- function(table, level, arg = rlang::caller_arg(level)) {
  half <- t_reach(table$std.error, table$df, check_level(level, arg))
  table$conf.low <- table$estimate - half
  table$conf.high <- table$estimate + half
  table
}
