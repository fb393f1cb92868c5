# Fits of some of a design's terms, for tables of deviances and criteria.

# Enough of a fit for misfit_of(), with its `deviance` and `rank`. It is by
# maximum likelihood, at the limit if rows are separated.
refit_terms <- function(x, design, terms) {
  design <- keep_design_terms(design, terms)
  family <- design$blueprint[["family"]]
  empty <- length(design$columns) == 0 && !design$blueprint$intercept
  fit <- if (empty) {
    list(eta = add_offset(double(design$n), design))
  } else if (is.null(family)) {
    solved <- solve_least_squares(design)
    c(solved, list(eta = fitted_values(design, solved$solution)))
  } else {
    fit_glm(design, FALSE)
  }
  fit[c("blueprint", "observed", "roles", "rows", "reduced")] <-
    list(design$blueprint, x$observed, x$roles, x$rows, FALSE)
  fit$model <- bare_model("ols")
  fit$fitted <- inverse_link(family, fit$eta)
  fit$deviance <- fit[["deviance"]] %||%
    sum_of_squares(residuals_of(fit, "deviance"))
  fit$rank <- count_coefficients(fit)
  fit
}

# Minus twice the normal log-likelihood of `x`, at these sums of `squares`.
normal_misfit <- function(x, squares) {
  n <- length(x$observed)
  n * (1 + log(2 * pi * squares / n)) - sum(log(x$roles[["weights"]] %||% 1))
}

adjust_r_squared <- function(r_squared, n, df) {
  ifelse(df > 0, 1 - (1 - r_squared) * (n - 1) / df, NA_real_)
}
