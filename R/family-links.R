# The links. Each has an entry of the same name in src/link.c, which gives its
# means. Elsewhere, code names a link only to use what is peculiar to it, as
# that a log link makes ratios, and has a general way for all the others.

#   to           the link, as a function of the mean
#   power        p, if it is mean^p, and 0 for the logarithm. A link that has
#                none is that of a `chance`: every eta gives a mean in (0, 1)
#   from, slope  its inverse and the slope of that, if every eta has a mean, so
#                that intervals can be found on its scale
#   words        as in "the probit of the chance"; NULL if a coefficient is a
#                difference or a ratio of something usual
#   hazard       whether exp(eta) is a rate, which an exposure multiplies
#   analytic     whether `from` is so within pi / 2 of the real line
#
# Under a `unitless` link eta has no unit, and -Inf gives a mean of 0.
new_link <- function(
  to,
  words,
  power = NULL,
  from = NULL,
  slope = NULL,
  hazard = FALSE,
  analytic = FALSE
) {
  c(
    as.list(environment()),
    chance = is.null(power),
    unitless = is.null(power) || power == 0,
    falls = isTRUE(power < 0)
  )
}

LINKS <- list(
  logit = new_link(
    stats::qlogis,
    words = NULL,
    from = stats::plogis,
    slope = stats::dlogis,
    analytic = TRUE
  ),
  probit = new_link(
    stats::qnorm,
    "probit",
    from = stats::pnorm,
    slope = stats::dnorm,
    analytic = TRUE
  ),
  cloglog = new_link(
    function(mean) log(-log1p(-mean)),
    "complementary log-log",
    from = function(eta) -expm1(-exp(eta)),
    slope = function(eta) exp(eta - exp(eta)),
    hazard = TRUE,
    analytic = TRUE
  ),
  log = new_link(log, NULL, power = 0, from = exp, slope = exp, hazard = TRUE),
  identity = new_link(
    identity,
    words = NULL,
    power = 1,
    from = identity,
    slope = function(eta) 1 + 0 * eta
  ),
  inverse = new_link(function(mean) 1 / mean, "inverse", power = -1)
)

# The family's entry. Least squares has the identity's.
link_for <- function(family) LINKS[[family$link %||% "identity"]]
