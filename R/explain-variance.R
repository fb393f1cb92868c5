# Standard errors for least squares.
#
# All is done in the orthonormal basis Q of the weighted design (basis.R). A
# direction l stands for the estimate c'y with c = Q l; several go in a matrix's
# columns.

# A direction for each coefficient that is not aliased.
coefficient_directions <- function(decomposition) {
  kept <- decomposition$kept
  own <- decomposition[["in_basis"]] %||% kept
  t(uncentre(decomposition$inverse, decomposition)[kept, own, drop = FALSE])
}

# The one-way inferences that a working one is made of.
ways_of <- function(inference) inference[["ways"]] %||% list(inference)

unit_length <- function(directions) {
  directions / rep(sqrt(colSums(directions^2)), each = nrow(directions))
}

# A part of c this small beside its length is rounding.
LEAST_DEPENDENCE <- 1e-5

# c where the leverage is one. No residual there shows the variance, so what
# depends on it has no robust standard error.
influence_at_leverage_one <- function(inference, directions) {
  multiply(inference$clusters$fitted_exactly, directions)
}

# What each case or cluster adds to the error of each estimate. Their
# cross-products are the robust covariance.
unit_scores <- function(inference, directions) {
  native_scores(inference$clusters, directions, inference$clusters$residuals)
}

# The robust covariance of all Q's columns is kept once most of them are asked
# for, if the rows are so many times as many. It then serves any direction whose
# variance is this `share` of the largest, and so keeps its digits.
KEPT_MEAT <- c(rows = 20, share = 1e-4)

sandwich_of <- function(clusters, directions) {
  found <- clusters$found
  p <- nrow(directions)
  if (
    is.null(found$meat) &&
      2 * ncol(directions) > p &&
      clusters$basis$n >= KEPT_MEAT[["rows"]] * p
  ) {
    found$meat <- native_sandwich(clusters, diag(p), clusters$residuals)
  }
  if (!is.null(found$meat)) {
    covariance <- multiply(t(directions), multiply(found$meat, directions))
    least <- KEPT_MEAT[["share"]] * max(found$meat, 0) * colSums(directions^2)
    if (isTRUE(all(diag(covariance) >= least))) {
      return((covariance + t(covariance)) / 2)
    }
  }
  native_sandwich(clusters, directions, clusters$residuals)
}

covariance_of <- function(inference, directions) {
  if (inference$se == "classical") {
    return(inference$sigma^2 * multiply(t(directions), directions))
  }
  clusters <- inference$clusters
  covariance <- sandwich_of(clusters, directions)
  if (nrow(clusters$fitted_exactly) > 0) {
    influence <- influence_at_leverage_one(inference, unit_length(directions))
    share <- colSums(influence^2)
    allowed <- inference[["unseen_share"]]
    unknown <- which(share > (allowed %||% LEAST_DEPENDENCE^2))
    if (!is.null(allowed)) {
      covariance <- covariance / tcrossprod(sqrt(1 - pmin(share, allowed)))
    }
    covariance[unknown, ] <- covariance[, unknown] <- NA
  }
  covariance
}

# list(covariance, se, df) for estimates given by `directions`.
assess <- function(inference, directions, level) {
  covariance <- covariance_of(inference, directions)
  withheld <- wanders(inference, directions)
  covariance[withheld, ] <- covariance[, withheld] <- NA
  known <- !is.na(diag(covariance)) & colSums(directions != 0) > 0
  df <- rep(NA_real_, length(known))
  df[known] <- degrees_of_freedom(
    inference,
    unit_length(directions[, known, drop = FALSE]),
    rep(1L, sum(known)),
    level
  )
  list(covariance = covariance, se = sqrt(diag(covariance)), df = df)
}

# The direction of each column of `combinations`, which weights the
# coefficients. The product skips the zeros that most of them hold.
direction_of <- function(inference, combinations) {
  multiply(inference$directions, combinations[inference$kept, , drop = FALSE])
}
