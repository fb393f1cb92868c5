# Under a family, the default is the wider of the model's interval and the
# sandwich's. `inference$family` is as in explain-family.R.

exceeds_chance <- function(squares, df) {
  df > 0 && stats::pchisq(squares, df, lower.tail = FALSE) < 0.05
}

# The dispersion for what has no sandwich, because it rests on a row that is
# fitted exactly. NA among clusters, whose dependence the model ignores.
fallback_dispersion <- function(inference) {
  family <- inference$family
  if (!is.null(inference[["cluster"]])) {
    return(NA_real_)
  }
  df <- family$df_residual
  max(
    family$dispersion,
    family$pearson[exceeds_chance(family$pearson * df, df)]
  )
}

# For each estimate or test, given whether it is `lacking` a sandwich.
model_dispersion <- function(inference, lacking) {
  dispersion <- rep(inference$family$dispersion, length(lacking))
  if (any(lacking)) {
    dispersion[lacking] <- fallback_dispersion(inference)
  }
  dispersion
}

# What combination_variance() `found` for these `combinations`, with the
# family's last word: none for what is infinite, and by default the wider of
# this and the model's.
settle_variance <- function(found, inference, combinations) {
  family <- inference[["family"]]
  if (is.null(family)) {
    return(found)
  }
  if (family$wider) {
    found <- wider_of_two(found, inference, combinations)
  }
  if (!is.null(family$aliases)) {
    unused <- nrow(family$aliases$relations) > nrow(combinations)
    open <- !are_estimable(rbind(if (unused) 0, combinations), family$aliases)
    found$se[open] <- found$df[open] <- NA
    found$covariance[open, ] <- found$covariance[, open] <- NA
  }
  found
}

# The larger standard error, with the degrees of freedom that make its 95%
# interval the wider one. The correlations are those of the matrix that gave
# more of the standard errors.
wider_of_two <- function(robust, inference, combinations) {
  family <- inference$family
  directions <- direction_of(inference, combinations)
  unscaled <- multiply(t(directions), directions)
  lacking <- is.na(robust$df)
  own <- sqrt(model_dispersion(inference, lacking) * diag(unscaled))
  se <- pmax.int(own, replace(robust$se, lacking, 0))
  quantile <- pmax.int(
    stats::qt(0.975, family$df) * (own / se),
    stats::qt(0.975, robust$df) * (robust$se / se),
    na.rm = TRUE
  )
  df <- ifelse(se > own, robust$df, family$df)
  between <- which(quantile > stats::qt(0.975, df))
  df[between] <- df_of_quantile(quantile[between])
  known <- which(se > 0)
  shape <- robust$covariance[known, known, drop = FALSE]
  if (
    anyNA(shape) ||
      !all(diag(shape) > 0) ||
      sum((se > own)[known]) <= length(known) / 2
  ) {
    shape <- unscaled[known, known, drop = FALSE]
  }
  covariance <- tcrossprod(se)
  covariance[known, known] <- shape * tcrossprod(se[known] / sqrt(diag(shape)))
  list(covariance = covariance, se = se, df = df)
}

# The inverse of qt(0.975, df). Its logarithm is nearly linear in 1 / df, so
# the secant method needs few steps.
df_of_quantile <- function(quantile) {
  gap <- function(x) log(stats::qt(0.975, 1 / x) / quantile)
  last <- 0 * quantile
  before <- gap(last)
  x <- -before / 1.5
  for (i in 1:8) {
    if (isTRUE(all(abs(x - last) <= 1e-12 * x))) {
      break
    }
    now <- gap(x)
    step <- now * (x - last) / (now - before)
    last <- x
    before <- now
    x <- pmax.int(x - replace(step, !is.finite(step), 0), 0)
  }
  1 / x
}
