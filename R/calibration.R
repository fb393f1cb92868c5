# Whether held-out predictions are right on average, and as extreme as they
# should be. It is worked out from a comparison's predictions when it is asked
# for. ?calibration has the rules, and bench/calibration/calibration.R measures
# them.

# What calibration reads of a comparison, by scored case:
#   observed, predictions, folds, sampling   as in score-intervals.R
#   family     whose link the slope is on
#   offset     the one that all models share, or NULL
#   exposure   its exponential, where it multiplies the mean
#   crossed    whether the cases were cross-validated
#   amounts    whether no outcome is negative
#   level      of the intervals, or NA for none
held_out_of <- function(x) {
  sampling <- x$sampling
  sampling$k <- max(x$folds[, 1])
  crossed <- isFALSE(x[["holdout"]])
  sampling$single <- crossed && !runs_differ(x$folds)
  family <- x[["family"]]
  if (identical(family$variance, "negbin") && is.null(family$theta)) {
    family$theta <- Inf
  }
  exposure <- sampling[["exposure"]]
  logged <- !is.null(exposure) && link_for(family)$hazard
  list(
    observed = x$observed,
    predictions = x$predictions,
    folds = x$folds,
    sampling = sampling,
    family = family,
    offset = if (logged) log(exposure) else sampling[["offset"]],
    exposure = exposure,
    crossed = crossed,
    amounts = min(x$observed) >= 0,
    level = if (identical(x[["obstacle"]], "")) NA else x$level
  )
}

# The same for the cases at `index`, and some `models`.
take_held_out <- function(held, index, models = names(held$predictions)) {
  by_case <- c("observed", "folds", "offset", "exposure")
  held[by_case] <- take_rows(held[by_case], index)
  held$predictions <- take_rows(held$predictions[models], index)
  by_case <- setdiff(names(held$sampling), c("k", "single"))
  held$sampling[by_case] <- take_rows(held$sampling[by_case], index)
  held$sampling <- by_units_if_brief(held$sampling)
  held
}

# A row for each of the `models`. The baseline has no slope.
calibration_table <- function(held, models = names(held$predictions)) {
  rows <- vapply(
    models,
    function(name) {
      predicted <- held$predictions[[name]]
      slope <- if (!name %in% c(BASELINE, MEDIAN_BASELINE)) {
        calibration_slope(predicted, held)
      }
      c(
        calibration_total(predicted, held)$ratio,
        slope %||% rep(NA_real_, 3)
      )
    },
    double(6)
  )
  names <- paste0(rep(c("ratio", "slope"), each = 3), c("", ".low", ".high"))
  do.call(new_table, stats::setNames(matrix_columns(t(rows)), names))
}

# list(observed, predicted, ends, ratio): the two means, an interval for the
# first, and the second over the first with its interval. Outcomes that largely
# cancel have no total to take a ratio to.
calibration_total <- function(predicted, held) {
  y <- held$observed
  weights <- held$sampling$weights
  mean <- weighted_mean(y, weights)
  expected <- mean_loss(predicted, weights)
  ends <- c(NA_real_, NA_real_)
  if (has_interval(held)) {
    ends <- observed_ends(predicted, held, mean, expected)
  }
  ratio <- rep(NA_real_, 3)
  if (held$amounts || abs(mean) > weighted_mean(abs(y), weights) / 2) {
    signed <- isTRUE(prod(ends) < 0)
    ratio <- expected / c(mean, if (signed) c(NA, NA) else ends)
    ratio <- c(ratio[[1]], sort(ratio[-1], na.last = TRUE))
  }
  list(
    observed = mean,
    predicted = expected,
    ends = ends,
    ratio = replace(ratio, is.nan(ratio), NA)
  )
}

has_interval <- function(held) {
  !is.na(held$level) &&
    is.null(interval_obstacle(held$sampling, length(held$observed)))
}

# For amounts this is a score interval, as Wilson's is: a greater mean would
# have a greater variance. So it holds where events are few or none.
observed_ends <- function(predicted, held, mean, expected) {
  amounts <- held$amounts && expected > 0
  scaled <- if (amounts) predicted * (mean / expected) else predicted
  spread <- loss_spread(held$observed - scaled, held$sampling, 0)
  if (!amounts) {
    return(mean + c(-1, 1) * half_width(spread, held$level))
  }
  # The variance of independent yeses and noes follows from their mean.
  units <- held$sampling[c("weights", "group", "time")]
  if (all(lengths(units) == 0) && !has_shares(held$observed)) {
    spread[["df"]] <- length(held$observed) - 1
  }
  least <- family_variance(held, 1 / length(predicted[, 1]), predicted[, 1])
  # A share's variance falls again towards 1.
  bend <- is_binomial(held$family) && expected < 1
  shape <- function(mean) mean * (1 - bend * mean)
  growth <- max(
    if (shape(mean) > 0) half_width(spread, held$level)^2 / shape(mean),
    stats::qnorm((1 + held$level) / 2)^2 * least / shape(expected)
  )
  if (!is.finite(growth) || growth == 0) {
    return(c(NA_real_, NA_real_))
  }
  upper <- mean + growth / 2 + sqrt(growth * shape(mean) + growth^2 / 4)
  c(
    mean^2 / upper,
    min(upper / (1 + bend * growth), family_range(held$family)[[2]])
  )
}

# The variance of the outcomes' sum, each times its `factor` and its relative
# weight, if they vary about these means as the family says; 0 where that leaves
# the variance open. A share or a rate has its weight for its size.
family_variance <- function(held, factor, means) {
  family <- held$family
  if (is.null(family) || family$dispersed) {
    return(0)
  }
  y <- held$observed
  weights <- held$sampling$weights
  means <- clamp(means, family_range(family))
  variance <- if (is_binomial(family)) means * (1 - means) else means
  if (!is.null(weights)) {
    sizes <- if (any(y != round(y))) weights
    variance <- variance * (weights / mean(weights))^2 / (sizes %||% 1)
  }
  sum(factor^2 * variance)
}

# c(slope, low, high) of the outcome's regression on the predictions, on the
# scale of the link; NULL if there is none. All runs are pooled. Only a slope
# `under` this gets an interval.
calibration_slope <- function(predicted, held, under = Inf) {
  line <- calibration_line(predicted, held)
  if (is.null(line) || line$slope >= under || !has_interval(held)) {
    return(if (!is.null(line)) c(line$slope, NA, NA))
  }
  n <- nrow(predicted)
  weights <- held$sampling$weights
  weights <- if (is.null(weights)) 1 else weights / mean(weights)
  information <- weights * line$information
  total <- sum(information)
  x <- line$x - sum(information * line$x) / total
  squares <- sum(information * x^2)
  leverage <- ncol(predicted) * information * (1 / total + x^2 / squares)
  factor <- x * line$gain * (length(x) / squares)
  influence <- factor * (held$observed - line$mean) / pmax(1 - leverage, 0.05)
  dim(influence) <- dim(predicted)
  # What a slope falls short of 1 is the share of the predictions that is noise.
  spread <- loss_spread(influence, held$sampling, clamp(1 - line$slope, 0:1))
  first <- seq_len(n)
  least <- family_variance(held, factor[first] / n, line$mean[first])
  half <- max(
    half_width(spread, held$level),
    stats::qnorm((1 + held$level) / 2) * sqrt(least)
  )
  # Held-out outcomes pull their own predictions the other way, which lowers the
  # slope by about twice its variance.
  bias <- if (held$crossed) min(2 * spread[["se"]]^2, spread[["se"]]) else 0
  line$slope + c(0, -half, half + bias)
}

# That regression's `slope`, and for each cell its predictor `x`, its fitted
# `mean`, Fisher's `information`, and the `gain` that makes its error a score.
calibration_line <- function(predicted, held) {
  family <- held$family
  ends <- family_range(family)
  if (min(predicted) < ends[[1]] || max(predicted) > ends[[2]]) {
    return(NULL)
  }
  pooled <- function(values) if (!is.null(values)) rep_len(values, length(x))
  x <- link_less_offset(predicted, held)
  y <- pooled(held$observed)
  # A sure prediction says nothing of the slope if it is right, and leaves no
  # finite one if it is wrong.
  sure <- which(!is.finite(x))
  if (any(y[sure] != predicted[sure]) || is_flat(x, held)) {
    return(NULL)
  }
  x <- replace(as.vector(x), sure, 0)
  weights <- pooled(held$sampling$weights)
  offset <- pooled(held$offset)
  if (is.null(family)) {
    return(least_squares_line(x, y, weights, offset, pooled(held$exposure)))
  }
  open <- function(values) if (length(sure) > 0) values[-sure] else values
  design <- list(
    columns = list(open(x)),
    response = open(y),
    weights = open(weights),
    offset = open(offset),
    n = length(x) - length(sure),
    blueprint = list(intercept = TRUE)
  )
  found <- unless_refused(reweight(design, family, list(solution = c(0, 1))))
  if (!identical(found$ending, "converged") || found$solution[[2]] == 0) {
    return(NULL)
  }
  eta <- found$solution[[1]] + found$solution[[2]] * x + (offset %||% 0)
  at <- family_values(family, eta)
  gain <- replace(at$slope / at$variance, c(sure, which(at$variance == 0)), 0)
  list(
    slope = found$solution[[2]],
    x = x,
    mean = at$mean,
    information = gain * at$slope,
    gain = gain
  )
}

# With an exposure the line is one of rates, weighted as the baseline's is.
least_squares_line <- function(x, y, weights, offset, exposure) {
  size <- exposure %||% rep(1, length(x))
  offset <- if (is.null(exposure)) offset
  rates <- (y - (offset %||% 0)) / size
  weights <- size * (weights %||% 1)
  centred <- x - weighted_mean(x, weights)
  level <- weighted_mean(rates, weights)
  slope <- sum(weights * centred * (rates - level)) / sum(weights * centred^2)
  list(
    slope = slope,
    x = centred,
    mean = (level + slope * centred) * size + (offset %||% 0),
    information = size,
    gain = 1
  )
}

link_less_offset <- function(predicted, held) {
  if (is.null(held$family) && !is.null(held$exposure)) {
    return(predicted / held$exposure)
  }
  eta <- apply_link(held$family, predicted)
  if (is.null(held$offset)) eta else eta - held$offset
}

# Whether predictions `x` tell the cases apart only by their folds, whose means
# fall as their own outcomes rise. A fold of one case shows that by itself.
is_flat <- function(x, held) {
  open <- which(is.finite(x))
  if (length(open) == 0) {
    return(TRUE)
  }
  slack <- 1e-9 * (max(abs(x[open])) + max(abs(held$offset %||% 0)))
  folds <- held$folds + max(held$folds) * (col(held$folds) - 1L)
  folds <- folds[open]
  x <- x[open]
  last <- replace(double(max(folds)), folds, x)
  if (max(abs(x - last[folds])) > slack) {
    return(FALSE)
  }
  if (anyDuplicated(folds) > 0 || diff(range(x)) <= slack) {
    return(TRUE)
  }
  y <- rep_len(held$observed, length(held$folds))[open]
  diff(range(y)) == 0 || stats::cor(x, y) < -0.99
}

# Whether a model's predictions for a unit of exposure vary only with the fold.
ranks_nothing <- function(held, name) {
  if (name %in% c(BASELINE, MEDIAN_BASELINE)) {
    return(is.null(held$offset) || !is.null(held$exposure))
  }
  rates <- held$predictions[[name]] / (held$exposure %||% 1)
  is_flat(rates, replace(held, "offset", list(NULL)))
}
