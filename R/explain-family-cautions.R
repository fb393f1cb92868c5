# The cautions that a data set earns under a family. ?diagnostics states the
# thresholds.

FEW_EVENTS <- 5

OVERDISPERSED <- 1.5

# A bend of this size on the link's scale is about 5% of a rate or of the odds.
LEAST_BEND <- 0.05

# `design` is the ordinary one, and `problem` is from working_problem().
diagnose_family <- function(
  inference,
  design,
  problem,
  table,
  subjects,
  inflation
) {
  own <- inference$family
  family <- problem$family
  working <- problem$design
  if (family$dispersed && fits_exactly(inference, working, 1e-9)) {
    return(EXACT_FIT)
  }
  overdispersion <- if (!family$dispersed) {
    caution_overdispersion(inference, design, problem)
  }
  # What follows measures residuals against the larger of the two dispersions.
  inference$df <- residual_df(working, inference$decomposition)
  inference$least_sigma <- inference$sigma
  inference$ratio <- name_ratio(family)
  inference$sigma <- sqrt(sum_of_squares(inference$residuals) / inference$df)
  counts <- count_events(design, family, own$counted)
  sparse <- sparse_terms(design, counts)
  term <- term_of_coefficients(design$blueprint)
  slopes <- sum(!is.na(table$estimate) & term > 0)
  # Where a level has few events, each of them is bound to be influential.
  steady <- table
  steady$std.error[term %in% which(lengths(sparse) > 0)] <- NA
  c(
    # Separation has told of sparse levels already.
    caution_few_events(counts, slopes, if (!problem$separates) unlist(sparse)),
    caution_short_panel(design, counts, table, problem$reduced),
    overdispersion,
    if (inference$df > 0 && is.null(inference$cluster)) {
      c(
        caution_panel(inference, working, subjects),
        if (!own$wider) caution_leverage_one(inference, working, table)
      )
    },
    caution_curvature(
      inference,
      working,
      working$working_fitted,
      least = least_curvature(inference, working, family),
      scale = paste("on the", family$link, "scale")
    ),
    if (!own$counted) caution_influence(inference, working, steady, subjects),
    caution_collinearity(inflation, design$blueprint, inference$kept)
  )
}

# The share of the residual variance that a bend must take up. Rare events leave
# so much of that variance that a large bend is a tiny share.
least_curvature <- function(inference, working, family) {
  share <- LEAST_BEND^2 *
    sum(working$weights) /
    (inference$sigma^2 * inference$df)
  min(LEAST_CURVATURE, share[link_for(family)$unitless])
}

# The `events` in each row and, for a yes/no outcome, the `others`; or NULL for
# amounts. Weights on a 0/1 outcome count only in a frequency table.
count_events <- function(design, family, counted) {
  y <- design$response
  binomial <- family$variance == "binomial"
  if (!binomial && (family$dispersed || !counts_events(family))) {
    return(NULL)
  }
  single <- binomial && !counted && !is_grouped(design)
  trials <- if (single) 1 else design$weights %||% 1
  if (!binomial || !single || all(y == 0 | y == 1)) {
    compact(list(
      event = trials * y,
      `non-event` = if (binomial) trials * (1 - y)
    ))
  }
}

# For each term, what sparse_levels() says of it.
sparse_terms <- function(design, counts) {
  lapply(design$blueprint$terms, function(at) {
    if (length(at) == 1 && !is.null(counts)) {
      variable <- design$blueprint$variables[[at]]
      name <- display_name(design, plain_name(variable))
      sparse_levels(variable, name, design$values[[at]], counts)
    }
  })
}

caution_few_events <- function(counts, slopes, sparse) {
  totals <- round(vapply(counts, sum, 0))
  if (min(totals, Inf) < FEW_EVENTS * slopes) {
    paste0(
      "Few events: ",
      count_of(min(totals), names(which.min(totals))),
      " for ",
      count_of(slopes, "slope"),
      ", so the estimates are rough."
    )
  } else if (length(sparse) > 0) {
    paste0("Few events: estimates are rough for ", join(sparse, most = 3), ".")
  }
}

# "g = b (2 events)" for each such level of a factor or a 0/1 column.
sparse_levels <- function(variable, name, value, counts) {
  levels <- variable$coding$levels
  if (!is.null(levels)) {
    codes <- level_codes(value, variable$coding)
  } else if (is.double(value) && !is.matrix(value) && is_zero_one(value)) {
    levels <- 0:1
    codes <- as.integer(value) + 1L
  } else {
    return(NULL)
  }
  by_level <- list(grouping = list(codes = codes, n_levels = length(levels)))
  sums <- round(do.call(
    cbind,
    lapply(counts, sum_by_cluster, clusters = by_level)
  ))
  least <- apply(sums, 1, min)
  # A level with none at all separates, and is named for that.
  at <- which(least > 0 & least < FEW_EVENTS)
  vapply(
    at[order(least[at])],
    function(k) {
      count <- count_of(least[[k]], names(counts)[[which.min(sums[k, ])]])
      sprintf("%s = %s (%s)", name, levels[[k]], count)
    },
    ""
  )
}

# With T trials for each absorbed level, a binomial slope is off by about 1 / T
# of itself, however many levels there are. Firth's estimate leaves up to this
# part of that.
BIAS_LEFT <- 0.4

caution_short_panel <- function(design, counts, table, reduced) {
  if (is.null(design[["absorbed"]]) || length(counts) < 2) {
    return(NULL)
  }
  trials <- sum(vapply(counts, sum, 0)) / design$absorbed$n_levels
  share <- (if (reduced) BIAS_LEFT else 1) / trials
  if (share * max(abs(table$statistic), 0, na.rm = TRUE) > BIAS[["move"]]) {
    blueprint <- design$blueprint
    paste0(
      "Short panel: with about ",
      count_of(round(trials), "outcome"),
      " for each ",
      display_absorbed(blueprint)[[blueprint$eliminated]],
      ", the slopes may be biased by more than their intervals allow.",
      " Conditional logistic regression, as in survival::clogit(), avoids that."
    )
  }
}

caution_overdispersion <- function(inference, design, problem) {
  family <- problem$family
  own <- inference$family
  binomial <- family$variance == "binomial"
  single <- binomial && !is_grouped(design)
  if (
    !isTRUE(own$pearson >= OVERDISPERSED) ||
      single && (own$counted || !has_whole_weights(design)) ||
      chance_of_dispersion(own, design, problem) >= CLEAR_P
  ) {
    return(NULL)
  }
  if (single) {
    return(
      if (inference$se != "classical") {
        paste(
          "Each row counts as one case, whatever its weight, which widens the",
          "intervals. If the weights count separate cases, give",
          "`se = \"classical\"`."
        )
      }
    )
  }
  paste0(
    "Overdispersion: the variance is ",
    format_number(own$pearson, 1),
    " times what the family assumes. ",
    if (inference$se == "classical" && !own$counted) {
      "Classical intervals are then too narrow: leave out `se`."
    } else {
      "The intervals allow for this."
    }
  )
}

# A p-value for Pearson's statistic. Where the expected counts are small it has
# a far longer tail than chi-squared, so a gamma of its own variance stands in.
chance_of_dispersion <- function(own, design, problem) {
  family <- problem$family
  open <- problem$design$index
  eta <- problem$design$working_fitted + (design$offset[open] %||% 0)
  weights <- if (own$counted) 1 else design$weights[open] %||% 1
  excess <- 1 / (weights * family_values(family, eta)$variance)
  if (family$variance == "binomial") {
    excess <- excess - 6 / weights
  } else if (family$variance == "negbin") {
    excess <- excess + 6 / (weights * family$theta)
  }
  df <- own$df_residual * 2 / max(2 + mean(excess), 2)
  stats::pchisq(own$pearson * df, df, lower.tail = FALSE)
}
