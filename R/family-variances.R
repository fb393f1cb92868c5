# The variance functions. Each has an entry of the same name in src/family.c,
# which gives its values and its deviance.

# `read(variance)` takes the variance function of an R family. If that is this
# one, it gives the list of its parameters. `facts(family)` gives those below.
new_variance <- function(read, facts) list(read = read, facts = facts)

#   words       for a print of a family whose name does not tell its variance
#   range       of the outcomes
#   positive    whether an outcome can't be 0
#   counts      whether the outcomes count events, so that ratios are of rates
#   density     whether they are measured, with a spread that a truth must state
#   firth       whether Firth's estimate applies
#   drawable    whether src/truth.c can draw them
#   quasi       its name in stats::quasi(), if it has one
variance_facts <- function(
  words,
  range = c(0, Inf),
  positive = FALSE,
  counts = FALSE,
  density = FALSE,
  firth = FALSE,
  drawable = FALSE,
  quasi = NULL
) {
  as.list(environment())
}

# Whether two functions of the mean are one.
is_same_curve <- function(f, g) {
  at <- c(0.1, 0.4, 0.8)
  isTRUE(all.equal(g(at), attempt(f(at)), 1e-10))
}

VARIANCES <- list(
  binomial = new_variance(
    function(variance) if (is_same_curve(variance, \(m) m * (1 - m))) list(),
    function(family) {
      variance_facts(
        "binomial variance",
        range = c(0, 1),
        firth = TRUE,
        drawable = TRUE,
        quasi = "mu(1-mu)"
      )
    }
  ),
  power = new_variance(
    function(variance) {
      power <- round(log2(abs(variance(2))), 12)
      if (is_same_curve(variance, \(m) m^power) && (power == 0 || power >= 1)) {
        list(power = power)
      }
    },
    function(family) {
      power <- family$power
      variance_facts(
        "power",
        range = c(if (power == 0) -Inf else 0, Inf),
        positive = power >= 2,
        counts = power == 1,
        density = power != 1,
        firth = power == 1,
        drawable = power <= 2,
        quasi = if (power %in% 0:3) {
          c("constant", "mu", "mu^2", "mu^3")[[power + 1]]
        }
      )
    }
  ),
  # Known by its family's name, since its theta may have to be estimated.
  negbin = new_variance(
    function(variance) NULL,
    function(family) variance_facts(NULL, counts = TRUE, drawable = TRUE)
  )
)

# The facts of a family's variance. That of least squares is constant.
variance_for <- function(family) {
  family <- family %||% list(variance = "power", power = 0)
  VARIANCES[[family$variance]]$facts(family)
}
