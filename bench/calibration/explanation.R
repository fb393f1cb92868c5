# Intervals for coefficients, contrasts and changes under adjustment, beside the
# ordinary interval. The real populations come from the folder that
# TWOFOLD_REFERENCE_DATA names, and are left out without it. The outcome is
# written I(y), because by chance one may equal the total of the others.

ordinary_covers <- function(formula, data, term, truth) {
  ends <- confint(lm(formula, data))[term, , drop = FALSE]
  covers(ends[, 1], ends[, 2], truth)
}

table_covers <- function(table, truth) {
  covers(table$conf.low, table$conf.high, truth)
}

# `measure()` gives a list of flags: for `ours`, NA where withheld, and for any
# of the `ordinary`, `hc2` and `newey` intervals. It may add our `width` over
# HC2's. All intervals count alike.
setting <- function(measure) {
  function() {
    rows <- replicate_rows(function() {
      found <- measure()
      found$withheld <- is.na(found$ours)
      found <- found[c("ours", "withheld", "hc2", "width", "ordinary", "newey")]
      found <- lapply(found, function(x) x[!is.na(x)])
      c(vapply(found, sum, 0), lengths(found))
    })
    means <- colSums(rows)[1:6] / colSums(rows)[7:12]
    means <- round(means * c(100, 100, 100, 1, 100, 100), c(1, 1, 1, 3, 1, 1))
    stats::setNames(
      as.list(replace(means, is.nan(means), NA)),
      c("twofold", "Withheld", "HC2", "Width", "Ordinary", "Newey-West")
    )
  }
}

# The flags and width for `ours`, a row of an explanation's table. HC2 has the
# same standard error, and `df` degrees of freedom.
beside_hc2 <- function(ours, df, truth) {
  list(
    ours = table_covers(ours, truth),
    hc2 = abs(ours$estimate - truth) <= qt(0.975, df) * ours$std.error,
    width = qt(0.975, ours$df) / qt(0.975, df)
  )
}

# Bell and McCaffrey's, for independent rows.
hc2_df <- function(formula, d, term) {
  x <- model.matrix(formula, d)
  q <- qr.Q(qr(x))
  h <- rowSums(q^2)
  c <- drop(x %*% solve(crossprod(x))[, term])
  a <- c^2 / (1 - h)
  sum(c^2)^2 / (sum(a^2 * (1 - 2 * h)) + sum(crossprod(q, a * q)^2))
}

# Each design gives x, z and the noise. The outcome is x + z + noise.
designs <- list(
  "even spread, n = 30" = function() independent(30, rnorm, even),
  "even spread, log-normal x, skewed errors, n = 100" = function() {
    independent(100, rlnorm, even, skewed)
  },
  "log-normal x, spread grows, n = 30" = function() {
    independent(30, rlnorm, identity)
  },
  "log-normal x, spread grows, n = 200" = function() {
    independent(200, rlnorm, identity)
  },
  "log-normal x, spread grows, skewed errors, n = 30" = function() {
    independent(30, rlnorm, identity, skewed)
  },
  "log-normal x, spread grows, skewed errors, n = 100" = function() {
    independent(100, rlnorm, identity, skewed)
  },
  "t(3) x, spread grows, skewed errors, n = 60" = function() {
    independent(60, function(n) rt(n, 3), abs, skewed)
  },
  "a group of 3%, log-normal errors, n = 2000" = function() {
    noise <- function(n) rlnorm(n, 0, 1.3) - exp(1.3^2 / 2)
    independent(2000, function(n) rbinom(n, 1, 0.03), even, noise)
  },
  "10 unequal clusters" = function() {
    id <- rep(1:10, c(4, 6, 8, 10, 14, 18, 24, 32, 44, 80))
    shared <- function() (rnorm(10)[id] + rnorm(240)) / sqrt(2)
    x <- shared()
    data.frame(x, z = x / 2 + shared(), noise = shared(), id)
  },
  "AR(1) 0.5, n = 50" = function() dependent(50, 0.5),
  "AR(1) 0.8, n = 200" = function() dependent(200, 0.8),
  "random walks, n = 200" = function() dependent(200, 1)
)

even <- function(x) 1

skewed <- function(n) rexp(n) - 1

independent <- function(n, draw, spread, errors = rnorm) {
  x <- draw(n)
  data.frame(x, z = x / 2 + rnorm(n), noise = errors(n) * spread(x))
}

dependent <- function(n, rho) {
  draw <- function() if (rho == 1) cumsum(rnorm(n)) else autoregress(n, rho)
  x <- draw()
  data.frame(x, z = x / 2 + draw(), noise = draw(), t = 1:n)
}

with_outcome <- function(design) {
  data <- design()
  data$y <- data$x + data$z + data$noise
  data
}

explain <- function(formula, d, se = "auto") {
  formula[[2]] <- call("I", formula[[2]])
  explain_model(formula, d, character(), se, d[["id"]], d[["t"]])
}

slope <- function(design) {
  setting(function() {
    d <- with_outcome(design)
    df <- if (!is.null(d[["id"]])) {
      tidy(explain(y ~ x + z, d, "HC2"))$df[[2]]
    } else if (is.null(d[["t"]])) {
      hc2_df(y ~ x + z, d, "x")
    }
    c(
      beside_hc2(tidy(explain(y ~ x + z, d))[2, ], c(df, NA)[[1]], 1),
      ordinary = ordinary_covers(y ~ x + z, d, "x", 1),
      newey = if (!is.null(d$t)) {
        model <- lm(y ~ x + z, d)
        variance <- sandwich::NeweyWest(model, prewhite = FALSE)[2, 2]
        abs(coef(model)[[2]] - 1) <= qnorm(0.975) * sqrt(variance)
      }
    )
  })
}

# Samples of n rows. The truth is the coefficient in the whole population.
real_slope <- function(file, formula, term, n, keep = function(d) TRUE) {
  path <- file.path(Sys.getenv("TWOFOLD_REFERENCE_DATA"), file)
  if (!file.exists(path)) {
    return(NULL)
  }
  function() {
    population <- read.csv(path, stringsAsFactors = TRUE)
    population <- population[keep(population), all.vars(formula)]
    truth <- coef(lm(formula, population))[[term]]
    setting(function() {
      d <- population[sample.int(nrow(population), n, replace = TRUE), ]
      ours <- tidy(explain(formula, d))
      c(
        beside_hc2(ours[ours$term == term, ], hc2_df(formula, d, term), truth),
        ordinary = ordinary_covers(formula, d, term, truth)
      )
    })()
  }
}

one_claim <- function(d) d$nclaims == 1

populations <- list(
  "Real slope: premium on pure premium, n = 100" = real_slope(
    "lapse.csv.xz",
    prem_final ~ prem_pure + polholder_age,
    "prem_pure",
    100
  ),
  "Real slope: lapse on premium, n = 300" = real_slope(
    "lapse.csv.xz",
    lapse ~ prem_final + policy_age,
    "prem_final",
    300
  ),
  "Real slope: claim count on bonus-malus, n = 500" = real_slope(
    "belgian-motor.csv.xz",
    nclaims ~ bm + ageph,
    "bm",
    500
  ),
  "Real slope: claim amount on age, n = 500" = real_slope(
    "belgian-motor.csv.xz",
    amount ~ ageph + coverage,
    "ageph",
    500,
    one_claim
  ),
  "Real slope: claim amount on full cover, n = 500" = real_slope(
    "belgian-motor.csv.xz",
    amount ~ ageph + coverage,
    "coverageTPL++",
    500,
    one_claim
  ),
  "Real slope: injury claim on age, n = 200" = real_slope(
    "autobi.csv",
    LOSS ~ CLMAGE + ATTORNEY,
    "CLMAGE",
    200,
    function(d) !is.na(d$CLMAGE)
  )
)

# The difference between 0.5 and 1.5 on a parabola is its slope at 1.
contrast <- function(design) {
  setting(function() {
    d <- with_outcome(design)
    explanation <- explain(y ~ poly(x, 2) + z, d)
    list(
      ours = table_covers(
        tidy(explain_contrast(explanation, "x", 0.5, 1.5)),
        1
      ),
      ordinary = ordinary_covers(y ~ x + I((x - 1)^2) + z, d, "x", 1)
    )
  })
}

# Adjusting for z takes 0.5 from the slope of x. The ordinary interval treats
# the two fits as independent.
change <- function(design) {
  setting(function() {
    d <- with_outcome(design)
    ours <- tidy(explain_adjustment(
      I(y) ~ x,
      d,
      "z",
      cluster = d$id,
      time = d$t
    ))[
      2,
    ]
    variance <- vcov(lm(y ~ x, d))[2, 2] + vcov(lm(y ~ x + z, d))[2, 2]
    list(
      ours = covers(ours$change.low, ours$change.high, -0.5),
      ordinary = abs(ours$change + 0.5) <= qnorm(0.975) * sqrt(variance)
    )
  })
}

signals <- list(no = double(6), weak = c(0.2, 0, 0.2, 0, 0.2, 0))

# The target is the chosen terms' slopes: in the population for a split, and
# given the sample's predictors for simultaneous intervals. The ordinary
# interval refits the terms chosen on all rows.
searched <- function(beta, model, inference) {
  sigma <- 0.5^abs(outer(1:6, 1:6, `-`))
  target <- function(terms, sigma) {
    own <- as.integer(sub("x", "", terms))
    if (length(own) > 0) drop(solve(sigma[own, own], sigma[own, ] %*% beta))
  }
  setting(function() {
    x <- predictors(100, 6)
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
      ours = table_covers(
        ours,
        target(ours$term, if (inference == "split") sigma else cov(x))
      ),
      ordinary = ordinary_covers(
        reformulate(c("1", chosen), "y"),
        d,
        chosen,
        target(chosen, sigma)
      )
    )
  })
}

# The slopes of the first controls, for the dose and for the outcome.
confounding <- list(
  "weak signal" = list(dose = c(1, 0, 1), y = c(0.25, 0, 0.25), sd = 0.6),
  "slopes fall as 1 / j^2" = list(dose = (1:20)^-2, y = (1:20)^-2, sd = 1),
  "controls mask one another" = list(
    dose = 0.7 * (-1)^(1:4),
    y = 0.4 * (-1)^(1:4),
    sd = 1
  )
)

# The ordinary interval follows a search on the outcome alone.
double_selected <- function(slopes, make, p) {
  setting(function() {
    x <- predictors(100, p)
    first <- x[, seq_along(slopes$dose)]
    dose <- drop(first %*% slopes$dose) + rnorm(100, 0, slopes$sd)
    y <- 0.5 * dose + drop(first %*% slopes$y) + rnorm(100)
    d <- data.frame(x, dose, y)
    ours <- explain_selection(make(I(y) ~ .), d, "dose", resamples = 0)
    chosen <- union("dose", names(d)[which(tidy(ours)$selected)])
    list(
      ours = table_covers(tidy(ours, "inference"), 0.5),
      ordinary = ordinary_covers(reformulate(chosen, "y"), d, "dose", 0.5)
    )
  })
}

forward <- function(formula) model_stepwise(formula, "forward")

named <- function(pattern, values, build, ...) {
  stats::setNames(lapply(values, build, ...), sprintf(pattern, names(values)))
}

stepwise <- model_stepwise(I(y) ~ .)
lasso <- model_lasso(I(y) ~ .)
c(
  named("Slope: %s", designs, slope),
  Filter(Negate(is.null), populations),
  named("Contrast: %s", designs[6], contrast),
  named("Change under adjustment: %s", designs[c(6, 9, 11)], change),
  named(
    "Split, stepwise among 6: %s signal",
    signals[1],
    searched,
    stepwise,
    "split"
  ),
  named(
    "Split, lasso among 6: %s signal",
    signals[2],
    searched,
    lasso,
    "split"
  ),
  named(
    "Simultaneous, stepwise among 6: %s signal",
    signals[2],
    searched,
    stepwise,
    "simultaneous"
  ),
  named(
    "Double selection, stepwise among 20: %s",
    confounding[1],
    double_selected,
    model_stepwise,
    20
  ),
  named(
    "Double selection, forward among 200: %s",
    confounding[c(1, 3)],
    double_selected,
    forward,
    200
  ),
  named(
    "Double selection, lasso among 200: %s",
    confounding[1:2],
    double_selected,
    model_lasso,
    200
  )
)
