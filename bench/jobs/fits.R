# Single fits, their predictions, and scores of given predictions.

frequency <- per_year(tariff)
barred_frequency <- frequency
barred_frequency[[3]] <- call("|", frequency[[3]], quote(postcode))

list(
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
  job(
    "Prediction intervals again, for 1,000 rows of a fit to 10,000 x 20",
    "`predict.lm()`",
    1,
    {
      d <- simulated(1e4, 20)
      list(ours = fit(y ~ ., d), lm = lm(y ~ ., d), new = d[1:1000, ])
    },
    function(d) predict(d$ours, d$new, interval = "prediction"),
    function(d) predict(d$lm, d$new, interval = "prediction")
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
