# Single fits, their predictions, and scores of given predictions.

frequency <- per_year(tariff)
barred_frequency <- frequency
barred_frequency[[3]] <- call("|", frequency[[3]], quote(postcode))

# Three numbers, a factor and text, with an outcome of each kind.
survey <- function(n) {
  d <- data.frame(
    x1 = rnorm(n),
    x2 = runif(n),
    x3 = rnorm(n),
    region = factor(sample(letters[1:8], n, TRUE)),
    kind = sample(c("own", "rent", "other"), n, TRUE)
  )
  eta <- 0.4 * d$x1 + 0.3 * d$x2 + as.integer(d$region) / 10
  d$y <- eta + rnorm(n)
  d$yes <- rbinom(n, 1, plogis(eta - 0.5))
  d$count <- rnbinom(n, 2, mu = exp(eta))
  d$amount <- rgamma(n, 2, 2 / exp(eta))
  d
}

on_survey <- function(outcome) {
  reformulate(c("x1", "x2", "x3", "region", "kind"), outcome)
}

fitting <- function(name, n, outcome, family, peer, theirs) {
  formula <- on_survey(outcome)
  job(
    sprintf("%s fit, %s with factors", name, size(n, 5)),
    peer,
    2,
    survey(n),
    function(d) fit(formula, d, family = family),
    function(d) theirs(formula, data = d)
  )
}

by_glm <- function(family) function(formula, data) glm(formula, family, data)

# Calls after the first, for `n_new` rows of a fit to `n`. The intervals of
# predict.lm() assume normal errors of one variance, and so need no rows.
predicting <- function(name, n, n_new, interval, target) {
  job(
    sprintf("%s, from a fit to %s with factors", name, size(n, 5)),
    "`predict.lm()`",
    target,
    {
      d <- survey(n)
      formula <- on_survey("y")
      new <- survey(max(n_new, 100))[seq_len(n_new), ]
      list(ours = fit(formula, d), lm = lm(formula, d), new = new)
    },
    function(d) predict(d$ours, d$new, interval = interval),
    function(d) predict(d$lm, d$new, interval = interval)
  )
}

first_interval <- function(n, p) {
  job(
    sprintf("A fit to %s and its first prediction interval", size(n, p)),
    "`lm()` and `predict.lm()`",
    1,
    simulated(n, p),
    function(d) predict(fit(y ~ ., d), d[1, ], interval = "prediction"),
    function(d) predict(lm(y ~ ., d), d[1, ], interval = "prediction")
  )
}

list(
  fitting("Least-squares", 100, "y", NULL, "`lm()`", lm),
  fitting("Logistic", 100, "yes", binomial, "`glm()`", by_glm(binomial)),
  fitting("Gamma", 5e4, "amount", "gamma", "`glm()`", by_glm(Gamma("log"))),
  fitting(
    "Negative binomial",
    2e4,
    "count",
    "negbin",
    "`MASS::glm.nb()`",
    MASS::glm.nb
  ),
  job(
    "Logistic fit, 100,000 x 100",
    "`glm()`",
    20,
    yes_or_no(1e5, 100),
    function(d) fit(y ~ ., d, family = binomial),
    function(d) glm(y ~ ., binomial, d)
  ),
  job(
    "Logistic fit, 100,000 x 100",
    "`fastglm()` by Cholesky",
    3,
    yes_or_no(1e5, 100),
    function(d) fit(y ~ ., d, family = binomial),
    function(d) fastglm::fastglm(d$x, d$y, binomial(), method = 2),
    prepare = function(d) list(x = model.matrix(y ~ ., d), y = d$y)
  ),
  job(
    "Poisson fit of the motor data, 98 columns",
    "`glm()`",
    50,
    motor(),
    function(d) fit(frequency, d, family = poisson),
    function(d) glm(frequency, poisson, d)
  ),
  job(
    "Poisson fit of the motor data, postcodes after the bar",
    "`fepois()`, two threads, with age and `bm` absorbed too",
    2,
    motor(),
    function(d) fit(barred_frequency, d, family = poisson),
    function(d) {
      fixest::fepois(
        nclaims ~
          coverage +
          sex +
          fuel +
          use +
          fleet +
          power +
          agec |
          age + bm + postcode,
        d,
        offset = ~ log(expo),
        nthreads = 2,
        notes = FALSE
      )
    },
    prepare = function(d) transform(d, age = pmin(ageph, 85))
  ),
  predicting("One row's prediction", 1e4, 1, "none", 1),
  predicting("A million rows' predictions", 1e4, 1e6, "none", 2),
  job(
    "`model_known()` and its predictions, 1,000,000 x 10",
    "`model.matrix()` and `%*%`",
    2,
    simulated(1e6, 10),
    function(d) {
      predict(model_known(reformulate(names(d)[1:10], "y"), 0:10), d)
    },
    function(d) model.matrix(y ~ ., d) %*% 0:10
  ),
  first_interval(100, 10),
  first_interval(1e5, 20),
  predicting("One row's prediction interval again", 1e4, 1, "prediction", 1),
  predicting("One row's confidence interval again", 1e4, 1, "confidence", 1),
  predicting("50,000 confidence intervals again", 5e4, 5e4, "confidence", 1),
  job(
    "External validation of a logistic fit on 50,000 rows",
    "`predict()`, `pROC::ci.auc()` and `glm()` for the slope",
    2,
    {
      d <- survey(5e4)
      formula <- on_survey("yes")
      list(
        ours = fit(formula, d, family = binomial),
        glm = glm(formula, binomial, d),
        new = survey(5e4)
      )
    },
    function(d) tidy(compare_on_test(d$ours, d$new)),
    function(d) {
      eta <- predict(d$glm, d$new)
      pROC::ci.auc(d$new$yes, eta, quiet = TRUE)
      glm(d$new$yes ~ eta, binomial)
    }
  ),
  job(
    "`score_predictions()`: two AUCs and their difference, 163,212 rows",
    "`pROC::roc.test()`",
    2,
    {
      x <- rnorm(163212)
      y <- rbinom(length(x), 1, plogis(x - 2))
      data.frame(y, a = plogis(x - 2), b = plogis(x + rnorm(length(x)) - 2))
    },
    function(d) score_predictions(d$y, d[c("a", "b")], "auc"),
    function(d) pROC::roc.test(d$y, d$a, d$b, quiet = TRUE)
  ),
  job(
    "All scores and the calibration slope of 100,000 risks",
    "`glm()` for the slope alone",
    2,
    {
      eta <- rnorm(1e5, -2)
      data.frame(y = rbinom(1e5, 1, plogis(eta)), p = plogis(1.2 * eta))
    },
    function(d) tidy(score_predictions(d$y, d$p, family = binomial)),
    function(d) glm(y ~ qlogis(p), binomial, d)
  )
)
