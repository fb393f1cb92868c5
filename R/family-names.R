# The families that have names. What one needs to be fitted is in its variance
# and its link; an entry here has the rest.

#   words      what a print calls it, and a saved family's `name`
#   called     list(name, variance, link) and any power, if users may ask for it
#              by a name that is not that of a family in stats
#   dispersed  whether its variance has a factor that is estimated
#   general    whether its name leaves its variance open
#   misfit     `misfit(fit, family, weights)` is minus twice the log-likelihood.
#              Without it there is no AIC
#   for_r      `for_r(family)` is R's family object, or NULL if it has none
family_entry <- function(
  words,
  called = NULL,
  dispersed = TRUE,
  general = FALSE,
  misfit = NULL,
  for_r = function(family) NULL
) {
  as.list(environment())
}

# One that stats has, under the same key.
stats_entry <- function(words, misfit = stats_misfit, ...) {
  for_r <- function(family) stats_family(family)(link = family$link)
  family_entry(words, misfit = misfit, for_r = for_r, ...)
}

stats_family <- function(family) getExportedValue("stats", family_key(family))

# R's aic() counts a dispersion as a parameter.
stats_misfit <- function(fit, family, weights) {
  trials <- fit$roles[["trials"]] %||% rep(1, length(weights))
  aic <- stats_family(family)()$aic
  aic(fit$observed, trials, fit$fitted, weights, fit$deviance) -
    2 * is_density(family)
}

tweedie_for_r <- function(family) {
  if (!is.null(family$power) && !link_for(family)$chance) {
    rlang::check_installed("statmod", "for the Tweedie family.")
    statmod::tweedie(family$power, link_for(family)$power)
  }
}

# By the name that R's family object has.
FAMILIES <- list(
  binomial = stats_entry(
    "binomial",
    dispersed = FALSE,
    # A yes or a no is certain under the saturated model.
    misfit = function(fit, family, weights) {
      single <- !is.null(fit$blueprint$response[["event"]]) && all(weights == 1)
      if (single) fit$deviance else stats_misfit(fit, family, weights)
    }
  ),
  quasibinomial = stats_entry("quasi-binomial", misfit = NULL),
  poisson = stats_entry("Poisson", dispersed = FALSE),
  quasipoisson = stats_entry("quasi-Poisson", misfit = NULL),
  Gamma = stats_entry(
    "Gamma",
    called = list(name = "gamma", variance = "power", link = "log", power = 2)
  ),
  gaussian = stats_entry("Gaussian"),
  inverse.gaussian = stats_entry("inverse Gaussian"),
  quasi = family_entry(
    "quasi-likelihood",
    general = TRUE,
    for_r = function(family) {
      variance <- variance_for(family)$quasi
      if (is.null(variance)) {
        return(tweedie_for_r(family))
      }
      do.call(stats::quasi, list(family$link, variance))
    }
  ),
  "Negative Binomial" = family_entry(
    "negative binomial",
    called = list(name = "negbin", variance = "negbin", link = "log"),
    dispersed = FALSE,
    misfit = function(fit, family, weights) {
      y <- fit$observed
      chances <- stats::dnbinom(y, family$theta, mu = fit$fitted, log = TRUE)
      -2 * sum(weights * chances)
    },
    for_r = function(family) {
      rlang::check_installed("MASS", "for the negative binomial family.")
      do.call(MASS::negative.binomial, list(family$theta, family$link))
    }
  ),
  Tweedie = family_entry(
    "Tweedie",
    called = list(
      name = "tweedie",
      variance = "power",
      link = "log",
      power = 1.5
    ),
    general = TRUE,
    for_r = tweedie_for_r
  )
)

FAMILY_NAMES <- vapply(FAMILIES, `[[`, "", "words")

STATS_FAMILIES <- intersect(names(FAMILIES), getNamespaceExports("stats"))

# The other names that users may give, by key.
OWN_NAMES <- unlist(lapply(FAMILIES, function(entry) entry$called$name))

family_key <- function(family) names(FAMILIES)[FAMILY_NAMES == family$name]

entry_for <- function(family) FAMILIES[[family_key(family)]]
