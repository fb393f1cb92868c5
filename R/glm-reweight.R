# Runs the reweighting loop (src/reweight.h) to a maximum of the likelihood.

ENDINGS <- c(
  "converged",
  "separated",
  "dependent",
  "invalid start",
  "at edge",
  "unsettled"
)

# The loop's result: its `ending`, `solution`, `effects`, `eta` and `deviance`,
# and the design's `aliases`. Where it ends "separated", the solution is only
# where the steps had reached. It then has a `direction`, laid out alike, and
# eta is infinite in the cases that this moves. Not to converge is an error.
reweight <- function(design, family, start, reduce_bias = FALSE) {
  used <- rep(TRUE, length(design$columns) + 1)
  aliases <- list(columns = integer(), relations = matrix(0, length(used), 0))
  run <- function(start) {
    own <- replace(design, "columns", list(design$columns[used[-1]]))
    start <- if (is.null(start)) {
      flat_start(own, family)
    } else {
      list(solution = start$solution[used], effects = start[["effects"]])
    }
    run_loop(own, family, start, reduce_bias)
  }
  found <- run(start)
  if (found$ending == "dependent") {
    aliases <- solve_least_squares(design, refine = FALSE)$aliases
    used[1 + aliases$columns] <- FALSE
    found <- run(start)
  }
  if (!found$ending %in% ENDINGS[1:2] && !is.null(start)) {
    found <- run(NULL)
  }
  if (!found$ending %in% ENDINGS[1:2]) {
    refuse_unconverged(found$ending, family)
  }
  widen <- function(solution) replace(double(length(used)), used, solution)
  found$solution <- widen(found$solution)
  if (found$ending == "separated") {
    found$direction$solution <- widen(found$direction$solution)
  }
  c(found, list(aliases = aliases))
}

# Whether cases are separated does not depend on the link. The tails of the
# probit and complementary log-log links are too thin to show it always, so
# where a fit reaches far into them, the logit link decides.
run_loop <- function(design, family, start, reduce_bias) {
  found <- native_reweight(design, family, start, reduce_bias)
  found$ending <- ENDINGS[[found$ending + 1]]
  doubtful <- !reduce_bias &&
    link_for(family)$chance &&
    family$link != "logit" &&
    (found$ending == "unsettled" ||
      found$ending == "converged" &&
        min(family_values(family, range(found$eta))$variance) < 1e-7)
  if (doubtful) {
    family$link <- "logit"
    logit <- run_loop(design, family, flat_start(design, family), FALSE)
  }
  if (doubtful && logit$ending == "separated") logit else found
}

# With no solution, C starts from an intercept that gives every row the same
# mean. A model without one gets as near to that as its columns allow.
flat_start <- function(design, family) {
  solution <- if (!design$blueprint$intercept) {
    flat <- replace(design, "columns", list(list()))
    flat$blueprint$intercept <- TRUE
    level <- native_reweight(flat, family, flat_start(flat, family), FALSE)
    design$response <- rep(level$solution, design$n)
    design$offset <- NULL
    native_least_squares(design)$coefficients
  }
  logged <- !is.null(design[["absorbed"]]) && family$link == "log"
  list(solution = solution, effects = if (logged) rough_effects(design))
}

# Under a log link, Newton's step overshoots for a level far above its start,
# and then returns by only 1 a step. So each starts from its observed total over
# its share of the exposure, with one typical outcome added to both.
rough_effects <- function(design) {
  total <- function(x) {
    found <- level_means(design$absorbed, x, design$weights)
    (found$mean * found$weight)[seq_len(design$absorbed$n_levels)]
  }
  observed <- total(abs(design$response))
  offset <- design$offset %||% double(design$n)
  exposure <- total(exp(offset - max(offset)))
  expected <- sum(observed) * exposure / sum(exposure)
  typical <- sum(observed) / sum(design$response != 0)
  if (isTRUE(typical > 0)) log((observed + typical) / (expected + typical))
}

refuse_unconverged <- function(ending, family) {
  range <- if (family$variance == "binomial") "between 0 and 1" else "above 0"
  safer <- if (family$variance == "binomial") "logit" else "log"
  if (!ending %in% c("at edge", "invalid start") || family$link == safer) {
    refuse(
      "convergence",
      "The fit did not converge, so there are no estimates to give.",
      i = "Look for extreme values in the outcome, predictors or offset, and try
           fewer terms."
    )
  }
  refuse(
    "convergence",
    "Under the {family$link} link, the best fit would not keep every mean
     {range}.",
    i = "The {safer} link always does. After it, `explain_contrast()` gives both
         the difference and the ratio of two means."
  )
}

# The maximum of the likelihood, over any `theta` too. The coefficients and
# theta are orthogonal, so turns between them soon settle.
maximise <- function(design, family, start) {
  if (!estimates_theta(family)) {
    return(reweight(design, family, start))
  }
  theta <- start[["theta"]] %||% Inf
  for (turn in seq_len(100)) {
    found <- reweight(design, with_theta(family, theta), start)
    if (found$ending == "separated") {
      return(found)
    }
    last <- theta
    theta <- estimate_theta(design, inverse_link(family, found$eta), theta)
    if (theta == last || abs(log(theta / last)) < 1e-9) {
      return(c(found, theta = last))
    }
    start <- found
  }
  refuse_unconverged("unsettled", family)
}
