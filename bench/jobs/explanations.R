# Explanations, and the contrasts, means and tests that are taken from them.

by_feols <- function(d) {
  fixest::feols(y ~ x1 + x2 | id + year, d, cluster = ~id, nthreads = 2)
}

list(
  job(
    "`explain_model()`, 100,000 x 100",
    "`lm_robust()`",
    6,
    simulated(1e5, 100),
    function(d) explain_model(y ~ ., d),
    function(d) estimatr::lm_robust(y ~ ., d)
  ),
  job(
    "`explain_model()`, logistic, 100,000 x 100",
    "`glm()`",
    8,
    yes_or_no(1e5, 100),
    function(d) explain_model(y ~ ., d, family = binomial),
    function(d) glm(y ~ ., binomial, d)
  ),
  job(
    "`explain_model()` on the motor data, 98 columns",
    "`lm_robust()`",
    10,
    motor(),
    function(d) explain_model(tariff, d),
    function(d) estimatr::lm_robust(tariff, d)
  ),
  job(
    "The same with postcodes, 680 columns",
    "`lm_robust()`",
    20,
    motor(),
    function(d) explain_model(by_postcode, d),
    function(d) estimatr::lm_robust(by_postcode, d),
    scale = 10,
    prepare = function(d) d[seq(1, nrow(d), 10), ]
  ),
  job(
    "Panel of 900,000 rows, 50,000 units and 20 years, CR1",
    "`feols()`, two threads",
    1,
    panel(),
    function(d) explain_panel(d, "CR1"),
    by_feols
  ),
  job(
    "The same panel with the default CR2",
    "`feols()`, two threads, which has only CR1",
    0.33,
    panel(),
    explain_panel,
    by_feols
  ),
  job(
    "All contrasts of a factor of 400 levels, 50,000 rows",
    "twofold's explanation",
    1,
    {
      d <- data.frame(g = sprintf("g%03d", sample(400, 5e4, TRUE)))
      d$x <- rnorm(5e4)
      d$y <- d$x + rnorm(5e4)
      list(data = d, explained = explain_model(y ~ g + x, d))
    },
    function(d) explain_contrast(d$explained, "g"),
    function(d) explain_model(y ~ g + x, d$data)
  )
)
