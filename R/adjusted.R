# Adjusted means: the modelled mean, averaged over a fit's rows with some
# columns set. Contrasts, explain_means() and the sentences all come from here.
# `x` is a fit, or the fields of one, and `design` is its training design, which
# is forced only if its rows are needed.

link_name <- function(x) x$blueprint[["family"]]$link %||% "identity"

# Under a log link the offsets are the logarithm of an exposure. These are their
# variables, unless some of them read the columns that are `set`.
exposure_variables <- function(x, set = NULL) {
  offsets <- x$blueprint$variables[x$blueprint$offsets]
  if (link_name(x) == "log" && length(offsets) > 0) {
    if (!any(inputs_of(offsets) %in% set)) offsets
  }
}

# The weight of each row in an average, or NULL. A rate is a total over the
# total exposure, so it is the same however the exposure is cut into rows.
averaging_weights <- function(design, per_unit) {
  weights <- design[["weights"]]
  if (per_unit) (weights %||% 1) * exp(design$offset) else weights
}

# For each of the `settings` (adjusted-settings.R):
#
#   mean       per unit of exposure, with `per_unit`
#   gradients  a column of its derivatives by the coefficients, in C's layout,
#              and in a last row by the absorbed levels' standardised error
#   offset     under the identity link, what no coefficient multiplies
#
# With `by_level`, before that last row comes one for each eliminated level: the
# derivative by its rows' total score.
#
# Unless `whole`, all that the `terms` don't hold is left out. That cancels from
# a difference under the identity link. A custom learner has only the means.
# Under multiple imputation each averages its own rows; see stack_means().
adjusted_means <- function(
  x,
  settings,
  design = training_design(x),
  per_unit = FALSE,
  whole = TRUE,
  terms = terms_using(term_inputs(x$blueprint), names(settings)),
  by_level = FALSE
) {
  key <- number_rows(unname(settings))
  first <- first_rows(key)
  settings <- take_rows(settings, first)
  each <- function(f) lapply(seq_along(first), \(k) f(take_rows(settings, k)))
  at <- match(key, key[first])
  if (!has_trait(x$model, "linear")) {
    return(list(mean = unlist(each(\(setting) predicted_mean(x, setting)))[at]))
  }
  unit <- function(x) {
    x$blueprint$offsets <- if (per_unit) integer() else x$blueprint$offsets
    x
  }
  # One at a time, a setting that fails is named.
  lay_out <- tryCatch(
    separate_layout(unit(x), settings, terms, whole),
    twofold_error = function(error) NULL
  )
  means_of <- function(x, design) {
    average <- function(layout) {
      weights <- if (layout$rows$n > 1) averaging_weights(design, per_unit)
      levels <- if (whole && absorbs(x$blueprint)) {
        level_adjuster(x, design, by_level)
      }
      average_layout(layout, x, weights, levels)
    }
    found <- if (is.null(lay_out)) {
      alone <- function(setting) {
        average(joint_layout(unit(x), setting, terms, whole, design))
      }
      do.call(cbind, each(alone))
    } else {
      average(lay_out(design))
    }
    found <- unname(found[, at, drop = FALSE])
    list(
      mean = found[1, ],
      offset = found[2, ],
      gradients = found[-(1:2), , drop = FALSE]
    )
  }
  if (is.null(imputations_of(x))) {
    return(means_of(x, design))
  }
  stack_means(
    lapply(imputations_of(x), \(one) means_of(one$fields, one$design)),
    length(x$solution)
  )
}

predicted_mean <- function(x, setting) {
  set <- set_frame(x, inputs_of(x$blueprint$variables), setting)
  predicted <- predict_rows(x, as_data_frame(set$frame, set$n))
  weighted_mean(predicted, set$weights)
}

# A column for each setting: the mean, the offset and the gradient.
average_layout <- function(layout, x, weights, levels) {
  rows <- layout$rows
  shares <- if (is.null(weights)) 1 / rows$n else weights / sum(weights)
  average <- function(x) if (length(x) > 0) weighted_mean(x, weights) else 0
  on_rows <- function(solution) {
    rowsum(layout$multipliers * solution, layout$source)
  }
  # The `mean`, and sums over the rows of their shares of its `slope`.
  total <- function(mean, slope) {
    c(
      mean,
      sum(slope),
      column_totals(rows$columns, slope),
      if (!is.null(levels)) levels(rows$absorbed, slope)
    )
  }
  coefficients <- on_rows(x$solution)
  effects <- if (!is.null(rows[["absorbed"]])) x[["effects"]]
  own <- 1 + seq_len(nrow(coefficients))
  offset <- layout$offset
  separation <- if (!isTRUE(x[["reduced"]])) x[["separation"]]
  if (link_name(x) == "identity" && is.null(separation)) {
    found <- matrix(total(0, rep_len(shares, rows$n)))
    found <- found[, rep(1, length(offset)), drop = FALSE]
    found[2, ] <- 1
    offset <- offset + average(rows[["offset"]])
    found[1, ] <- colSums(coefficients * found[own, , drop = FALSE]) +
      offset +
      average(effects[rows$absorbed$codes])
  } else {
    family <- family_of(x)
    pass <- function(eta) {
      values <- family_values(family, eta)
      slope <- values$slope
      if (!is.null(separation)) {
        slope[!is.finite(eta)] <- 0
      }
      total(average(values$mean), shares * slope)
    }
    coefficients[1, ] <- coefficients[1, ] + offset
    found <- if (is.null(separation)) {
      pass_by_shifts(pass, rows, coefficients, effects, family$link)
    } else {
      pushes <- on_rows(separation$direction)
      pass_to_limits(pass, rows, coefficients, effects, pushes, separation)
    }
  }
  gradients <- layout$multipliers * found[1 + layout$source, , drop = FALSE]
  error <- 0
  if (!is.null(levels)) {
    taken <- found[max(own) + seq_along(x$solution), , drop = FALSE]
    gradients <- clean_difference(gradients, taken)
    error <- found[-seq_len(max(own) + length(x$solution)), , drop = FALSE]
  }
  rbind(found[1, ], offset, gradients, error)
}

# a - b, with 0 where that is only rounding.
clean_difference <- function(a, b) {
  difference <- a - b
  replace(difference, which(abs(difference) < 1e-13 * abs(a)), 0)
}

# pass() of the linear predictor that each column of `coefficients` gives the
# rows. Settings that differ only in the constant share one.
pass_by_shifts <- function(pass, rows, coefficients, effects, link) {
  shifts <- coefficients[1, ]
  coefficients[1, ] <- 0
  varying <- rowSums(coefficients != coefficients[, 1]) > 0
  groups <- list(seq_along(shifts))
  if (!isFALSE(any(varying))) {
    varying <- matrix_columns(t(coefficients[varying, , drop = FALSE]))
    groups <- split(groups[[1]], number_rows(varying))
  }
  found <- lapply(groups, function(at) {
    eta <- linear_predictor(rows, coefficients[, at[[1]]], effects)
    along_shifts(function(shift) pass(eta + shift), shifts[at], link)
  })
  places <- match(seq_along(shifts), unlist(groups))
  do.call(cbind, found)[, places, drop = FALSE]
}

# f() at each of the `shifts`, in columns. Under a log link a shift multiplies
# it. Under some links it is analytic within pi / 2 of the real line,
# so these few Chebyshev nodes give it to about eight digits or more.
along_shifts <- function(f, shifts, link) {
  middle <- mean(range(shifts))
  half <- max(shifts) - middle
  if (link == "log" || half == 0) {
    return(outer(f(middle), exp(shifts - middle)))
  }
  count <- ceiling(10 + 12 * half)
  if (!LINKS[[link]]$analytic || length(shifts) <= count) {
    return(do.call(cbind, lapply(shifts, f)))
  }
  nodes <- pi * (seq_len(count) - 0.5) / count
  wanted <- acos(pmin(pmax((shifts - middle) / half, -1), 1))
  degrees <- seq_len(count - 1)
  weights <- cos(outer(nodes, degrees)) %*% cos(outer(degrees, wanted))
  do.call(cbind, lapply(middle + half * cos(nodes), f)) %*%
    ((1 + 2 * weights) / count)
}

# The same where coefficients are infinite: the rows that a setting `pushes`
# along the direction of separation go to their limits.
pass_to_limits <- function(
  pass,
  rows,
  coefficients,
  effects,
  pushes,
  separation
) {
  found <- lapply(seq_len(ncol(pushes)), function(k) {
    separation$direction <- pushes[, k]
    solved <- list(
      solution = coefficients[, k],
      effects = effects,
      separation = separation,
      reduced = FALSE
    )
    pass(link_of(solved, rows))
  })
  do.call(cbind, found)
}

# An eliminated level's intercept is its rows' working mean, less what the
# coefficients give there. So it takes back part of each gradient, and adds an
# error of its own. This function gives those two, from the rows' levels and
# their shares of the mean's slope.
level_adjuster <- function(x, design, each = FALSE) {
  working <- design[["weights"]] %||% rep(1, design$n)
  dispersion <- x[["sigma"]]^2
  family <- x$blueprint[["family"]]
  if (!is.null(family)) {
    values <- family_values(family_of(x), x$eta)
    precision <- replace(working / values$variance, !is.finite(x$eta), 0)
    working <- precision * values$slope^2
    left <- design$n - design$absorbed$n_levels - length(design$columns)
    pearson <- sum(precision * (design$response - values$mean)^2) / max(left, 1)
    dispersion <- max(pearson, if (!family$dispersed) 1)
  }
  by_level <- function(absorbed, values) {
    found <- level_means(absorbed, values)
    found$mean * found$weight
  }
  information <- by_level(design$absorbed, working)
  function(absorbed, slope) {
    slope <- by_level(absorbed, slope)
    ratio <- ifelse(information > 0, slope / information, 0)
    back <- working * ratio[design$absorbed$codes]
    c(
      sum(back),
      column_totals(design$columns, back),
      if (each) ratio[seq_len(design$absorbed$n_levels)],
      sign(sum(slope)) * sqrt(sum(dispersion) * sum(slope * ratio))
    )
  }
}

# Whether the rows determine each function with these `gradients`.
are_determined <- function(gradients, x) {
  if (length(x[["aliases"]]$columns) == 0) {
    return(rep(TRUE, ncol(gradients)))
  }
  each <- unstack_means(gradients, x)
  if (!is.null(each)) {
    own <- function(means, one) are_determined(means$gradients, one$fields)
    return(Reduce(`&`, Map(own, each, imputations_of(x))))
  }
  own <- gradients[seq_along(x$solution), , drop = FALSE]
  are_estimable(replace(own, !is.finite(own), 0), x[["aliases"]])
}

# As combination_variance(), for any `gradients`; NA for those that are not
# finite, or are all 0.
gradient_variance <- function(gradients, x, inference, level, design) {
  each <- unstack_means(gradients, x)
  if (!is.null(each)) {
    own <- function(means, one) {
      inference <- own_inference(one, inference)
      gradient_variance(
        means$gradients,
        one$fields,
        inference,
        level,
        one$design
      )
    }
    return(pool_variances(
      Map(own, each, imputations_of(x)),
      lapply(each, `[[`, "mean"),
      inference$most_df
    ))
  }
  count <- ncol(gradients)
  found <- list(
    covariance = matrix(NA_real_, count, count),
    se = rep(NA_real_, count),
    df = rep(NA_real_, count)
  )
  places <- drop_unused_intercept(seq_along(x$solution), x$blueprint)
  open <- is.finite(colSums(gradients))
  error <- gradients[nrow(gradients), ]
  levels <- gradients[
    -c(seq_along(x$solution), nrow(gradients)),
    ,
    drop = FALSE
  ]
  gradients <- gradients[places, , drop = FALSE]
  moved <- which(open & colSums(levels != 0) > 0)
  open <- which(open & colSums(gradients != 0) > 0)
  if (is.null(inference)) {
    return(found)
  }
  if (length(moved) > 0) {
    inference <- working_inference(inference, design)
  }
  if (length(open) > 0) {
    combinations <- gradients[, open, drop = FALSE]
    own <- combination_variance(inference, combinations, level, design)
    found$covariance[open, open] <- own$covariance + tcrossprod(error[open])
    found$se[open] <- sqrt(own$se^2 + error[open]^2)
    found$df[open] <- own$df
    moved <- moved[!moved %in% open[is.na(own$se)]]
  }
  if (length(moved) > 0) {
    # The centre of a balanced design depends on the levels alone.
    found$df[setdiff(moved, open)] <- inference$df
    found$se[moved] <- errors_with_levels(
      inference,
      gradients[, moved, drop = FALSE],
      levels[, moved, drop = FALSE],
      design$absorbed$codes
    )
  }
  found
}
