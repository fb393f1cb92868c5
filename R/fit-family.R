# What a fit under a family says of its training rows.

# As residuals() of a glm() has them. Least squares has a variance and a slope
# of 1.
residuals_of <- function(fit, type) {
  residuals <- fit$observed - fit$fitted
  if (type == "response") {
    return(residuals)
  }
  root <- sqrt(fit$roles[["weights"]] %||% 1)
  family <- family_of(fit)
  if (is.null(family)) {
    return(if (type == "working") residuals else root * residuals)
  }
  at <- family_values(family, fit$eta, if (type == "deviance") fit$observed)
  scaled <- switch(
    type,
    deviance = root * sign(residuals) * sqrt(pmax(at$deviance, 0)),
    pearson = root * residuals / sqrt(at$variance),
    working = residuals / at$slope
  )
  replace(scaled, is.infinite(fit$eta), 0)
}

# That of the intercept and the offset alone, at the model's own theta.
null_deviance <- function(x) {
  if (is.null(x$rows)) {
    return(NA_real_)
  }
  family <- family_of(x)
  design <- list(
    blueprint = list(intercept = TRUE),
    columns = list(),
    response = x$observed,
    weights = x$roles[["weights"]],
    offset = if (length(x$blueprint$offsets) > 0) training_design(x)$offset,
    n = length(x$observed)
  )
  if (x$blueprint$intercept) {
    found <- unless_refused(reweight(design, family, NULL))
    return(found[["deviance"]] %||% NA_real_)
  }
  eta <- add_offset(double(design$n), design)
  sum((design$weights %||% 1) * family_values(family, eta, x$observed)$deviance)
}
