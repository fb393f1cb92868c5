# A family says how an outcome's mean follows the linear predictor, and its
# variance the mean (src/family.h). Least squares has the family NULL.
#
#   name        as prints give it
#   variance, link   names in VARIANCES and LINKS
#   power, theta   of the variance; a theta of NULL is to be estimated
#   dispersed   whether the variance has a factor that is estimated
#   likelihood  whether it has one that twofold can compute
new_family <- function(
  name,
  variance,
  link,
  power = NULL,
  theta = NULL,
  dispersed = FALSE,
  likelihood = TRUE
) {
  list(
    name = name,
    variance = variance,
    link = link,
    power = power,
    theta = theta,
    dispersed = dispersed,
    likelihood = likelihood
  )
}

# A fit's family, with any theta that it estimated.
family_of <- function(fit) with_theta(fit$blueprint[["family"]], fit[["theta"]])

with_theta <- function(family, theta) {
  if (!is.null(theta)) {
    family$theta <- theta
  }
  family
}

# list(mean, slope, bend, variance, deviance) at each eta: d mean / d eta, the
# second derivative over the first, and the unweighted deviance of `y`.
family_values <- function(family, eta, y = NULL) {
  native_family_values(family, as.double(eta), y, FALSE)
}

inverse_link <- function(family, eta) {
  if (is.null(family)) {
    return(eta)
  }
  native_family_values(family, as.double(eta), NULL, TRUE)$mean
}

# NaN for a mean that the link can't give.
apply_link <- function(family, mean) link_for(family)$to(mean)

estimates_theta <- function(family) {
  identical(family$variance, "negbin") && is.null(family$theta)
}

can_leave_range <- function(family) {
  link <- link_for(family)
  !link$unitless || is_binomial(family) && !link$chance
}

is_binomial <- function(family) identical(family$variance, "binomial")

# The least and the greatest mean.
family_range <- function(family) {
  range <- variance_for(family)$range
  if (identical(family$link, "log")) c(0, range[[2]]) else range
}

# Whether an offset of -Inf, the logarithm of no exposure, gives a mean of 0.
allows_no_exposure <- function(family) link_for(family)$unitless

# A quasi family has the same estimates as its own.
can_reduce_bias <- function(family) variance_for(family)$firth

counts_events <- function(family) variance_for(family)$counts

# Whether the spread is free, or follows from the mean.
is_density <- function(family) variance_for(family)$density
