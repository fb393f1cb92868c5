# Intervals for adjusted means (adjusted.R) and their comparisons. Each is found
# on a scale that has no bounds, so it stays inside the outcome's range.

models_chance <- function(blueprint) {
  family <- blueprint[["family"]]
  if (is.null(family)) {
    return(isTRUE(blueprint$response[["binary"]]))
  }
  family$variance == "binomial"
}

# The name of that scale for a mean: the link, unless that can leave the range.
scale_of_means <- function(x) {
  family <- x$blueprint[["family"]]
  link <- link_name(x)
  if (is.null(family) || LINKS[[link]]$chance) {
    link
  } else if (models_chance(x$blueprint)) {
    "logit"
  } else if (link == "log" || !isTRUE(family$power == 0)) {
    "log"
  } else {
    "identity"
  }
}

# Adjusted means on a scale, with their gradients there. One that is at or past
# the end of the scale has none. Imputations are pooled on that scale.
on_scale <- function(means, scale, x = NULL) {
  each <- unstack_means(means[["gradients"]], x)
  if (!is.null(each)) {
    return(stack_means(lapply(each, on_scale, scale), length(x$solution)))
  }
  scale <- LINKS[[scale]]
  mean <- suppressWarnings(scale$to(means$mean))
  if (!is.null(means[["gradients"]])) {
    slope <- replace(scale$slope(mean), !is.finite(mean), NA)
    means$gradients <- means$gradients /
      rep(slope, each = nrow(means$gradients))
  }
  replace(means, "mean", list(mean))
}

# The means at `to` less those at `from`, which are positions among them.
mean_changes <- function(means, from, to) {
  gradients <- means[["gradients"]]
  list(
    mean = means$mean[to] - means$mean[from],
    gradients = if (!is.null(gradients)) {
      clean_difference(
        gradients[, to, drop = FALSE],
        gradients[, from, drop = FALSE]
      )
    }
  )
}

# Estimates with their gradients, NA where the rows don't determine them.
without_undetermined <- function(estimates, x) {
  open <- !are_determined(estimates$gradients, x)
  estimates$mean[open] <- NA
  estimates$gradients[, open] <- NA
  estimates
}

# An average over all the rows depends a little on any that are fitted exactly,
# such as the only row of a level, whose errors no residual shows. Up to this
# share of its variance, they are taken to be like the rest.
UNSEEN_SHARE <- 0.1

# A coefficient_table() for each of several such `sets`, as `tables`, and the
# `covariance` of them all. The rows are passed over once.
assess_together <- function(sets, x, inference, level, design) {
  estimates <- lapply(sets, `[[`, "mean")
  gradients <- do.call(cbind, lapply(sets, `[[`, "gradients")) %||%
    matrix(NA_real_, length(x[["solution"]]) + 1, sum(lengths(estimates)))
  if (!is.null(inference)) {
    inference$unseen_share <- UNSEEN_SHARE
  }
  found <- gradient_variance(gradients, x, inference, level, design)
  set <- rep(seq_along(sets), lengths(estimates))
  list(
    tables = Map(
      coefficient_table,
      estimates,
      split(found$se, set),
      split(found$df, set),
      level,
      if (is.null(found[["fmi"]])) list(NULL) else split(found$fmi, set)
    ),
    covariance = found$covariance
  )
}

# list(low, high) for a table of estimates on a scale, back on the outcome's.
ends_from_scale <- function(table, scale, level) {
  ends <- at_level(table, level, "conf.level")
  back <- function(z) replace(LINKS[[scale]]$from(z), is.na(z), NA)
  list(low = back(ends$conf.low), high = back(ends$conf.high))
}

# The least and greatest difference between two means, as they go round their
# joint confidence ellipse on a scale. For small errors this is the delta
# method. `change` and `middle` are tables of their difference and average on
# that scale, and `middle` has the `correlation` of the two.
difference_ends <- function(change, middle, scale, level) {
  reach <- function(x) t_reach(x$std.error, x$df, level)
  angle <- 2 * pi * seq_len(720) / 720
  r <- pmin.int(pmax.int(middle$correlation, -1), 1)
  gap <- change$estimate + outer(reach(change), cos(angle))
  centre <- middle$estimate +
    reach(middle) * (outer(r, cos(angle)) + outer(sqrt(1 - r^2), sin(angle)))
  from <- LINKS[[scale]]$from
  differences <- from(centre + gap / 2) - from(centre - gap / 2)
  list(low = apply(differences, 1, min), high = apply(differences, 1, max))
}

# The ends of an interval, cut at the `limits`; none for an estimate past them.
within_limits <- function(ends, estimate, limits) {
  slack <- 1e-9
  past <- which(estimate < limits[[1]] - slack | estimate > limits[[2]] + slack)
  lapply(ends, \(x) {
    replace(pmin.int(pmax.int(x, limits[[1]]), limits[[2]]), past, NA)
  })
}

# The p-value that several estimates, with these `gradients`, are all 0, from
# `variance()` of any gradients. With
# `hotelling` their covariance is as uncertain as their degrees of freedom say.
# The first `size` rows of the gradients tell which estimates repeat others.
test_jointly <- function(estimates, gradients, size, variance, hotelling) {
  slopes <- gradients[seq_len(size), , drop = FALSE]
  sizes <- pmax(apply(abs(slopes), 1, max), .Machine$double.xmin)
  independent <- qr(slopes / sizes)
  q <- independent$rank
  own <- independent$pivot[seq_len(q)]
  found <- variance(gradients[, own, drop = FALSE])
  statistic <- df <- NA_real_
  testable <- q > 0 && !anyNA(found$covariance) && all(found$se > 0)
  if (testable && !is.null(found[["parts"]])) {
    pooled <- pooled_f(estimates[own], found$parts, hotelling)
    statistic <- pooled$statistic
    df <- pooled$df
  } else if (testable) {
    z <- estimates[own] / found$se
    axes <- eigen(found$covariance / tcrossprod(found$se), symmetric = TRUE)
    df <- 1 / mean(1 / found$df)
    if (min(axes$values) > 1e-10) {
      statistic <- sum(crossprod(axes$vectors, z)^2 / axes$values) / q
    }
    if (hotelling && is.finite(df)) {
      statistic <- statistic * (df - q + 1) / df
      df <- df - q + 1
    }
  }
  known <- !is.na(statistic) && (q == 1 || df >= LEAST_TEST_DF)
  new_table(
    statistic = if (known) statistic else NA_real_,
    df = q,
    den.df = if (known) df else NA_real_,
    p.value = if (known) {
      stats::pf(statistic, q, df, lower.tail = FALSE)
    } else {
      NA_real_
    }
  )
}
