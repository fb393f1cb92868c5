# Prediction intervals: quantiles of held-out errors, each over its row's width.
#
# A row's width is the product of its spread (spread.R), sqrt(1 + leverage) and
# what its horizon adds (fit-horizon.R). A calibration has what gives those, and
#   errors, predicted, widths   of the held-out rows
#   distribution   under a family, that by which the errors are normal scores
#   nil        the mean that a prediction of 0 stands for there
#   n, units   the number of those rows, and of the independent ones among them

# The lower and upper ends, for `rows` as from rows_to_predict().
prediction_ends <- function(fit, rows, level) {
  weighted <- !is.null(rows$weights)
  calibration <- remembered(
    fit,
    paste("calibration", weighted),
    calibrate(fit, weighted)
  )
  rule <- remembered(
    fit,
    sprintf("rule %s %a", weighted, level),
    interval_rule(calibration, level)
  )
  predicted <- rows$predicted
  if (rows$n == 0) {
    return(list(double(), double()))
  }
  leverage <- 0
  if (!is.null(calibration$decomposition)) {
    leverage <- new_leverage(rows, calibration)
  }
  clues_of <- clue_reader(predicted, rows$weights, rows$frame)
  widths <- spread_at(calibration$spread, clues_of) * sqrt(1 + leverage)
  growth <- calibration$growth
  if (!is.null(growth)) {
    horizon <- horizon_of(growth, rows[["time"]])
    widths <- widths * (1 + growth$rate * horizon)
  }
  distribution <- calibration[["distribution"]]
  centre <- if (is.null(distribution)) predicted else 0
  # A sum of errors is wider than one, but no more lopsided.
  units <- min(calibration$units, length(fit[["errors"]] %||% fit$observed))
  stretch <- stretch_of_rows(fit, rows, widths, units, leverage)
  wider <- (stretch - 1) * diff(rule$ends) / 2
  lower <- centre + (rule$ends[[1]] - wider) * widths
  upper <- centre + (rule$ends[[2]] + wider) * widths
  if (!is.null(growth$drift)) {
    ends <- drift_ends(growth$drift, horizon, level)
    lower <- pmin.int(lower, centre + ends[[1]])
    upper <- pmax.int(upper, centre + ends[[2]])
  } else if (!is.null(rule$share)) {
    # Far from the training rows, nothing shows that the outcome ends at 0.
    near <- leverage <= 2 * calibration$most_leverage
    floor <- rule$share * pmax.int(predicted, 0)
    if (rule$share == 0) {
      floor <- pmax.int(lower, 0)
    }
    lower[near] <- floor[near]
    upper <- pmax.int(lower, upper)
  }
  if (is.null(distribution)) {
    return(list(lower, upper))
  }
  # Only a lack of exposure makes an outcome surely 0.
  exposed <- is.finite(rows$offset %||% 0)
  predicted[predicted == 0 & exposed] <- calibration[["nil"]] %||% 0
  predicted[predicted <= 0 & exposed] <- NA
  lapply(list(lower, upper), outcomes_at, distribution, predicted, rows$weights)
}

calibrate <- function(fit, weighted) {
  if (is.null(fit$rows)) {
    return(calibrate_known(fit, weighted))
  }
  check_many_values(fit$observed, fit$blueprint)
  design <- training_design(fit)
  held_out <- remembered(fit, "errors", held_out_errors(fit, TRUE, design))
  index <- held_out$index
  weights <- if (weighted) fit$roles$weights
  observed <- fit$observed[index]
  nil <- mean_at_zero(observed, held_out$predicted, weights[index])
  means <- replace(held_out$predicted, held_out$predicted == 0, nil)
  # A model that adapts to its training rows may show no spread in them.
  distribution <- if (has_trait(fit$model, "prespecified")) {
    learn_distribution(family_of(fit), fit$observed, fit$fitted, weights)
  } else {
    learn_distribution(family_of(fit), observed, means, weights[index])
  }
  if (!is.null(distribution)) {
    scores <- normal_scores(distribution, observed, means, weights[index])
    held_out$errors <- scores
  }
  intercept <- fit$blueprint$intercept || !has_trait(fit$model, "linear")
  columns <- leverage_columns(fit, design, fit$fitted)
  own <- leverage_among(columns, design$n, intercept, NULL, design$absorbed)
  # Held out, a row of leverage h has h / (1 - h), unless it alone sets a term.
  h <- replace(own$leverage, own$leverage > 1 - 1e-6, 0.5)
  widths <- 1 / sqrt(1 - h[index])
  unit <- held_out$group
  units <- max(unit %||% Inf)
  growth <- NULL
  if (!is.null(held_out$origin)) {
    residuals <- if (is.null(distribution)) {
      fit$observed - fit$fitted
    } else {
      normal_scores(distribution, fit$observed, fit$fitted, weights)
    }
    growth <- learn_growth(fit, held_out, held_out$errors / widths, residuals)
    widths <- widths * growth$widths
    unit <- growth$blocks
    units <- growth$units
  }
  inputs <- inputs_used(fit$model, fit$blueprint, fit$solution)
  clues_of <- clue_reader(held_out$predicted, weights, fit$frame[inputs], index)
  spread <- learn_spread(held_out$errors / widths, clues_of, unit)
  list(
    errors = held_out$errors,
    predicted = held_out$predicted,
    widths = widths * spread_at(spread, clues_of),
    n = sum(tabulate(index) > 0),
    units = units,
    never_negative = is.null(distribution) && min(fit$observed) >= 0,
    distribution = distribution,
    nil = nil,
    spread = spread,
    growth = growth,
    intercept = intercept,
    decomposition = own$decomposition,
    most_leverage = max(own$leverage)
  )
}

# The mean outcome where a learner, such as a tree, predicted exactly 0. It is
# next to 0 if all those were right, and 0 if there were none.
mean_at_zero <- function(observed, predicted, weights) {
  zero <- which(predicted == 0)
  if (length(zero) == 0) {
    return(0)
  }
  max(weighted_mean(observed[zero], weights[zero]), 1e-10 * max(observed))
}

# All of a known model's errors are held out. A fit of format 1 has no clues.
calibrate_known <- function(fit, weighted) {
  errors <- fit[["errors"]]
  if (is.null(errors)) {
    refuse(
      "model",
      "A known model has no errors to make prediction intervals from.",
      i = "Call `fit(model, data)` first, with data that hold the outcome."
    )
  }
  tried <- fit$tried
  observed <- tried$observed
  check_many_values(observed, fit$blueprint)
  predicted <- observed - errors
  weights <- if (weighted) tried$weights
  family <- family_of(fit)
  distribution <- learn_distribution(family, observed, predicted, weights)
  if (!is.null(distribution)) {
    errors <- normal_scores(distribution, observed, predicted, weights)
  }
  clues_of <- clue_reader(predicted, weights, tried$frame)
  spread <- if (length(tried) > 0) learn_spread(errors, clues_of)
  list(
    errors = errors,
    predicted = predicted,
    widths = spread_at(spread, clues_of),
    n = length(errors),
    units = Inf,
    never_negative = is.null(distribution) && min(observed %||% -1) >= 0,
    distribution = distribution,
    spread = spread,
    most_leverage = 0
  )
}

check_many_values <- function(observed, blueprint) {
  count <- function(x) length(unique(x))
  if (count(utils::head(observed, 50)) <= 2 && count(observed) == 2) {
    refuse(
      "response",
      "{ticked(response_name(blueprint))} takes only two values, so it has no
       prediction interval.",
      i = "A new outcome is one or the other, and a range can say no more. For a
           0/1 outcome, the prediction itself estimates the chance of a 1."
    )
  }
}

# The `ends`, in widths from the prediction, and any `share` (see below).
interval_rule <- function(calibration, level) {
  check_enough(calibration, level)
  scores <- calibration$errors / calibration$widths
  n <- calibration$n
  units <- calibration$units
  tail <- (1 - level) / 2
  # Few independent units show too little of the tails, as in Student's t.
  stretch <- stats::qt(tail, units - 1) / stats::qnorm(tail)
  # Each tail needs rows of its own: five, or one if the errors are lopsided.
  lopsided <- abs(mean(sign(scores))) * sqrt(min(n, units)) >
    stats::qnorm(0.995)
  beyond <- round((n + 1) * tail, 8)
  if (beyond < 5 - 4 * lopsided || (units + 1) * tail < 1) {
    half <- stretch * conformal_quantile(abs(scores), level, n)
    ends <- c(-half, half)
  } else {
    centre <- stats::median(scores)
    ends <- c(
      -conformal_quantile(-scores, 1 - tail, n),
      conformal_quantile(scores, 1 - tail, n)
    )
    ends <- ends + (stretch - 1) * (ends - centre)
  }
  list(ends = ends, share = lower_share(calibration, ends[[1]], tail))
}

# A new score stays under this with probability p, if `scores` are from n rows.
conformal_quantile <- function(scores, p, n) {
  rank <- min(share_of(length(scores), p * (1 + 1 / n)), length(scores))
  sort.int(scores, partial = rank)[[rank]]
}

# Where outcomes were never negative but lower ends would be, 0 is a bound. The
# lower end is then this share of the prediction, if that had the smaller
# quantile loss on the held-out rows; a share of 0 only stops it at the bound.
lower_share <- function(calibration, end, tail) {
  predicted <- calibration$predicted
  lower <- predicted + end * calibration$widths
  if (!calibration$never_negative || mean(lower < 0) <= tail) {
    return(NULL)
  }
  n <- min(calibration$n, calibration$units)
  if ((n + 1) * tail < 1) {
    return(0)
  }
  observed <- predicted + calibration$errors
  shares <- ifelse(predicted > 0, observed / predicted, Inf)
  share <- max(-conformal_quantile(-shares, 1 - tail, n), 0)
  loss <- function(lower) {
    gap <- observed - pmax.int(lower, 0)
    sum(gap * (tail - (gap < 0)))
  }
  if (share < 1 && loss(share * predicted) < loss(lower)) share else 0
}

check_enough <- function(calibration, level) {
  least <- ceiling(round(level / (1 - level), 8))
  rows <- calibration$n < least
  if (rows || is.null(calibration$growth) && calibration$units < least / 2) {
    refuse(
      "rows",
      "A {name_interval(level)} needs at least
       {if (rows) count_of(least, 'held-out row') else
       count_of(ceiling(least / 2), 'group')}, but the fit has
       {if (rows) calibration$n else calibration$units}.",
      i = "Use more data, or a lower `level`."
    )
  }
}
