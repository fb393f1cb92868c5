# Intervals for coefficients, contrasts and changes under adjustment, beside the
# ordinary interval. All data are simulated.

ordinary_covers <- function(formula, data, term, truth) {
  ends <- confint(lm(formula, data))[term, , drop = FALSE]
  covers(ends[, 1], ends[, 2], truth)
}

table_covers <- function(table, truth) {
  covers(table$conf.low, table$conf.high, truth)
}

# `measure()` gives flags for our intervals, then for ordinary ones, and
# perhaps for Newey and West's. All intervals count alike.
setting <- function(measure) {
  function() {
    rows <- replicate_rows(function() {
      flags <- c(measure(), list(NULL))[1:3]
      c(vapply(flags, sum, 0), lengths(flags))
    })
    shares <- round(100 * colSums(rows)[1:3] / colSums(rows)[4:6], 1)
    shares[is.nan(shares)] <- NA
    as.list(stats::setNames(shares, c("twofold", "Ordinary", "Newey-West")))
  }
}

# Each design gives x, z and the noise. The outcome is x + z + noise.
designs <- list(
  "even spread, n = 30" = function() independent(30, rnorm, function(x) 1),
  "spread grows with x, n = 100" = function() {
    independent(100, rnorm, function(x) 0.3 + abs(x))
  },
  "log-normal x, spread grows, n = 30" = function() {
    independent(30, rlnorm, identity)
  },
  "log-normal x, spread grows, n = 200" = function() {
    independent(200, rlnorm, identity)
  },
  "10 unequal clusters" = function() {
    id <- rep(1:10, c(4, 6, 8, 10, 14, 18, 24, 32, 44, 80))
    shared <- function() (rnorm(10)[id] + rnorm(240)) / sqrt(2)
    x <- shared()
    data.frame(x, z = x / 2 + shared(), noise = shared(), id)
  },
  "AR(1) 0.5, n = 50" = function() dependent(50, 0.5),
  "AR(1) 0.5, n = 200" = function() dependent(200, 0.5),
  "AR(1) 0.8, n = 200" = function() dependent(200, 0.8)
)

independent <- function(n, draw, spread) {
  x <- draw(n)
  data.frame(x, z = x / 2 + rnorm(n), noise = rnorm(n) * spread(x))
}

dependent <- function(n, rho) {
  x <- autoregress(n, rho)
  data.frame(
    x,
    z = x / 2 + autoregress(n, rho),
    noise = autoregress(n, rho),
    t = 1:n
  )
}

with_outcome <- function(design) {
  data <- design()
  data$y <- data$x + data$z + data$noise
  data
}

slope <- function(design) {
  setting(function() {
    d <- with_outcome(design)
    ours <- tidy(explain_model(y ~ x + z, d, cluster = d$id, time = d$t))[2, ]
    list(
      table_covers(ours, 1),
      ordinary_covers(y ~ x + z, d, "x", 1),
      if (!is.null(d$t)) {
        variance <- sandwich::NeweyWest(lm(y ~ x + z, d), prewhite = FALSE)[
          2,
          2
        ]
        abs(ours$estimate - 1) <= qnorm(0.975) * sqrt(variance)
      }
    )
  })
}

contrast <- function(design) {
  setting(function() {
    d <- with_outcome(design)
    between <- function(...) {
      explanation <- explain_model(y ~ poly(x, 2) + z, d, character(), ...)
      table_covers(tidy(explain_contrast(explanation, "x", 0.5, 1.5)), 1)
    }
    list(between(cluster = d$id, time = d$t), between(se = "classical"))
  })
}

# Adjusting for z takes 0.5 from the slope of x. The ordinary interval treats
# the two fits as independent.
change <- function(design) {
  setting(function() {
    d <- with_outcome(design)
    ours <- tidy(explain_adjustment(y ~ x, d, "z", cluster = d$id, time = d$t))[
      2,
    ]
    variance <- vcov(lm(y ~ x, d))[2, 2] + vcov(lm(y ~ x + z, d))[2, 2]
    list(
      covers(ours$change.low, ours$change.high, -0.5),
      abs(ours$change + 0.5) <= qnorm(0.975) * sqrt(variance)
    )
  })
}

signals <- list(
  no = double(10),
  weak = c(0.2, 0, 0.2, 0, 0.2, double(5)),
  strong = c(1, 0, 1, 0, 1, double(5))
)

# The target is the chosen terms' slopes: in the population for a split, and
# given the sample's predictors for simultaneous intervals. The ordinary
# interval refits the terms chosen on all rows.
searched <- function(beta, model, inference) {
  sigma <- 0.5^abs(outer(1:10, 1:10, `-`))
  target <- function(terms, sigma) {
    own <- as.integer(sub("x", "", terms))
    if (length(own) > 0) drop(solve(sigma[own, own], sigma[own, ] %*% beta))
  }
  setting(function() {
    x <- predictors(100, 10)
    d <- data.frame(x, y = drop(x %*% beta) + rnorm(100))
    selection <- explain_selection(
      model,
      d,
      inference = inference,
      resamples = 0
    )
    ours <- tidy(selection, "inference")
    ours <- ours[ours$term != "(Intercept)", ]
    chosen <- colnames(x)[tidy(selection)$selected]
    list(
      table_covers(
        ours,
        target(ours$term, if (inference == "split") sigma else cov(x))
      ),
      ordinary_covers(
        reformulate(c("1", chosen), "y"),
        d,
        chosen,
        target(chosen, sigma)
      )
    )
  })
}

# The controls predict the dose well and the outcome weakly. The ordinary
# interval follows a search on the outcome alone.
double_selected <- function(make, strength) {
  setting(function() {
    x <- predictors(100, 20)
    dose <- x[, 1] + x[, 3] + rnorm(100, 0, 0.6)
    d <- data.frame(
      x,
      dose,
      y = 0.5 * dose + strength * (x[, 1] + x[, 3]) + rnorm(100)
    )
    ours <- explain_selection(make(y ~ .), d, "dose", resamples = 0)
    slopes <- coef(fit(make(y ~ ., keep = "dose"), d))[-1]
    list(
      table_covers(tidy(ours, "inference"), 0.5),
      ordinary_covers(
        reformulate(names(slopes)[slopes != 0], "y"),
        d,
        "dose",
        0.5
      )
    )
  })
}

named <- function(pattern, values, build, ...) {
  stats::setNames(lapply(values, build, ...), sprintf(pattern, names(values)))
}

strengths <- list(no = 0, weak = 0.25, strong = 1)
stepwise <- model_stepwise(y ~ .)
c(
  named("Slope: %s", designs, slope),
  named("Contrast: %s", designs[c(2, 5, 7)], contrast),
  named("Change under adjustment: %s", designs[c(1, 2, 5, 7)], change),
  named(
    "Split after stepwise: %s signal",
    signals,
    searched,
    stepwise,
    "split"
  ),
  named(
    "Split after the lasso: %s signal",
    signals,
    searched,
    model_lasso(y ~ .),
    "split"
  ),
  named(
    "Simultaneous after stepwise: %s signal",
    signals,
    searched,
    stepwise,
    "simultaneous"
  ),
  named(
    "Double selection by stepwise: %s signal",
    strengths,
    double_selected,
    make = model_stepwise
  ),
  named(
    "Double selection by the lasso: %s signal",
    strengths,
    double_selected,
    make = model_lasso
  )
)
