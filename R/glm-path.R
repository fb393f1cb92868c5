# What a penalty or a search needs under a family, beyond the loop in C.

# Tuning can choose in turn between two penalties, each with its own theta.
MOST_THETA_TURNS <- 8

# A search estimates a theta for each of its candidates, in C.
turns_on_theta <- function(model, family = model[["family"]]) {
  estimates_theta(family) && has_trait(model, "shrinks")
}

# What `solve(design)` gets from C for one or more training sets. A penalty's
# theta is estimated from the cases in `train` (NULL for all), which must then
# be the only set, and is added to the result.
solve_under_family <- function(model, design, train, solve) {
  family <- design$blueprint[["family"]]
  theta <- Inf
  for (turn in seq_len(MOST_THETA_TURNS)) {
    solved <- solve(design) %||%
      refuse_unconverged(
        if (can_leave_range(family)) "at edge" else "unsettled",
        family
      )
    if (!turns_on_theta(model, family)) {
      return(solved)
    }
    solved$theta <- theta
    training <- if (is.null(train)) design else take_cases(design, train)
    solution <- drop(solved[["coefficients"]] %||% solved$solutions)
    mean <- inverse_link(family, linear_predictor(training, solution))
    theta <- estimate_theta(training, mean, theta)
    if (theta == solved$theta || abs(log(theta / solved$theta)) < 1e-7) {
      break
    }
    design$blueprint$family$theta <- theta
  }
  solved
}

# As fit_glm() has them; NULL for least squares.
family_fields <- function(design, solution, theta) {
  family <- with_theta(design$blueprint[["family"]], theta)
  if (!is.null(family)) {
    eta <- linear_predictor(design, solution)
    deviances <- family_values(family, eta, design$response)$deviance
    deviance <- sum((design$weights %||% 1) * deviances)
    compact(list(eta = eta, deviance = deviance, theta = theta))
  }
}

# Refuses a penalised `solution` for the cases in `train` if the best one is not
# finite, or not inside the family's range.
check_optimum <- function(model, design, train, solution) {
  family <- design$blueprint[["family"]]
  if (!is.null(family) && has_trait(model, "shrinks")) {
    delayedAssign(
      "own",
      if (is.null(train)) design else take_cases(design, train)
    )
    if (can_leave_range(family)) {
      check_inside_range(family, linear_predictor(own, solution))
    }
    check_finite_optimum(model, design$blueprint, own, solution)
  }
}

check_inside_range <- function(family, eta) {
  ends <- range(inverse_link(family, eta))
  gaps <- (ends - family_range(family)) * c(1, -1)
  if (
    gaps[[2]] < 1e-7 || family$link != "log" && gaps[[1]] < 1e-9 * ends[[2]]
  ) {
    refuse_unconverged("at edge", family)
  }
}

# If the columns that have no penalty separate the outcomes, C ends far out in a
# tail.
check_finite_optimum <- function(model, blueprint, design, solution) {
  family <- blueprint$family
  free <- blueprint$assign < 0 |
    blueprint$assign %in% which(named_terms(model$keep, blueprint)) |
    identical(model$lambda, 0)
  if (!any(free)) {
    return()
  }
  ends <- range(linear_predictor(replace(design, "offset", NULL), solution))
  variances <- family_values(family, ends)$variance
  if (min(variances) > 1e-5 * min(max(variances), 1)) {
    return()
  }
  design$columns <- design$columns[free]
  design$blueprint[c("names", "assign")] <- list(
    blueprint$names[free],
    blueprint$assign[free]
  )
  found <- reweight(design, family, NULL)
  if (found$ending == "separated") {
    separation <- describe_separation(found, design)
    names <- separating_names(separation, design)
    refuse(
      "convergence",
      "{join(ticked(names), most = 4)} {agree(length(names), 'has', 'have')} no
       penalty and {agree(length(names), 'separates', 'separate')} the outcomes
       in {count_of(length(separation$index), 'row')}, so no estimate is best.",
      i = "Let the penalty apply: take the term out of `keep` or from after the
           bar, and use a `lambda` above 0."
    )
  }
}
