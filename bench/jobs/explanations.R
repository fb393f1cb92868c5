# Explanations, under each kind of standard error and family.

by_sandwich <- function(fit, vcov = sandwich::vcovHC, ...) {
  lmtest::coeftest(fit, vcov(fit, ...))
}

by_feols <- function(d) {
  fixest::feols(y ~ x1 + x2 | id + year, d, cluster = ~id, nthreads = 2)
}

linear_job <- function(what, formula, n, target) {
  job(
    paste0("`explain_model()`, ", what, ", ", in_rows(n)),
    "`lm_robust()`",
    target,
    respondents(n),
    function(d) explain_model(formula, d),
    function(d) estimatr::lm_robust(formula, d)
  )
}

family_job <- function(what, outcome, family, n, peer_fit = NULL) {
  formula <- of_outcome(outcome)
  job(
    paste0("`explain_model()`, ", what, ", ", in_rows(n)),
    paste(if (is.null(peer_fit)) "`glm()`" else "`glm.nb()`", "and sandwich"),
    if (n > 1000) 2 else 1,
    respondents(n),
    function(d) explain_model(formula, d, family = family),
    function(d) {
      fit <- if (is.null(peer_fit)) {
        glm(formula, family, d)
      } else {
        peer_fit(formula, d)
      }
      by_sandwich(fit, type = "HC2")
    }
  )
}

adjustment_job <- function(what, outcome, family, n) {
  sets <- list(age = ~age, place = ~ region + job, all = ~ age + dose + region)
  formula <- reformulate("income", outcome)
  job(
    paste0("`explain_adjustment()` for 3 sets, ", what, ", ", in_rows(n)),
    if (is.null(family)) "4 of `lm_robust()`" else "4 of `glm()` and sandwich",
    if (n > 1000) 2 else 1,
    respondents(n),
    function(d) explain_adjustment(formula, d, sets, family = family),
    function(d) {
      for (set in c(~1, sets)) {
        wider <- update(formula, bquote(. ~ . + .(set[[2]])))
        if (is.null(family)) {
          estimatr::lm_robust(wider, d)
        } else {
          by_sandwich(glm(wider, family, d), type = "HC2")
        }
      }
    }
  )
}

cluster_job <- function(n, firms, target, scale = 1) {
  job(
    paste0("`explain_model()`, CR2, ", in_rows(n), " in ", firms, " clusters"),
    "`lm_robust()`",
    target,
    respondents(n, firms),
    function(d) explain_model(with_text, d, cluster = "firm"),
    function(d) estimatr::lm_robust(with_text, d, clusters = d$firm),
    scale = scale,
    prepare = function(d) d[d$firm <= firms / scale, ]
  )
}

two_way_job <- function(n, firms, days, se) {
  job(
    paste0(
      "`explain_model()`, two-way ",
      sub("auto", "CR2", se),
      ", ",
      in_rows(n),
      ", ",
      size(firms, days),
      " clusters"
    ),
    "`lm()` and `vcovCL()`, CR1",
    1,
    respondents(n, firms, days),
    function(d) explain_model(with_text, d, se = se, cluster = ~ firm + day),
    function(d) {
      by_sandwich(lm(with_text, d), sandwich::vcovCL, d[c("firm", "day")])
    }
  )
}

models <- list(
  linear_job("3 numbers", y ~ age + income + dose, 100, 1),
  linear_job("numbers and text", with_text, 500, 1),
  job(
    "`explain_model()`, numbers and text, 500 rows",
    "clubSandwich, for the same degrees of freedom",
    2,
    respondents(500),
    function(d) explain_model(with_text, d),
    function(d) clubSandwich::coef_test(lm(with_text, d), "CR2", cluster = d$t)
  ),
  linear_job("numbers and text", with_text, 5000, 1),
  linear_job("numbers and text", with_text, 2e5, 5),
  linear_job("interactions", with_products, 2e5, 5),
  linear_job("two splines", with_curves, 2e5, 2),
  job(
    "`explain_model()`, weights, 200,000 rows",
    "`lm_robust()`",
    5,
    respondents(2e5),
    function(d) explain_model(with_text, d, weights = w),
    function(d) estimatr::lm_robust(with_text, d, weights = w)
  ),
  job(
    "`explain_model()`, 500 x 400",
    "`lm_robust()`",
    1,
    simulated(500, 400),
    function(d) explain_model(y ~ ., d),
    function(d) estimatr::lm_robust(y ~ ., d)
  ),
  job(
    "`explain_model()` with `time`, 20,000 rows",
    "`lm()` and `NeweyWest()`",
    2,
    respondents(2e4),
    function(d) explain_model(with_text, d, time = t),
    function(d) by_sandwich(lm(with_text, d), sandwich::NeweyWest)
  ),
  family_job("logistic", "yes", binomial, 500),
  family_job("logistic", "yes", binomial, 3e4),
  family_job("Poisson", "count", poisson, 3e4),
  family_job("gamma", "amount", Gamma("log"), 3e4),
  family_job("negative binomial", "count", "negbin", 1e4, MASS::glm.nb),
  cluster_job(1000, 50, 2),
  cluster_job(1e5, 2000, 2, scale = 20),
  two_way_job(2000, 50, 30, "auto"),
  two_way_job(3e4, 600, 100, "CR1"),
  two_way_job(3e4, 600, 100, "auto"),
  job(
    "`explain_model()`, CR2, 100,000 rows, 2,000 absorbed firms across 50 days",
    "`feols()`, two threads, which has only CR1",
    0.33,
    respondents(1e5, 2000, 50),
    function(d) explain_model(y ~ age + income | firm, d, cluster = day),
    function(d) {
      fixest::feols(y ~ age + income | firm, d, cluster = ~day, nthreads = 2)
    }
  ),
  adjustment_job("least squares", "y", NULL, 500),
  adjustment_job("least squares", "y", NULL, 1e5),
  adjustment_job("logistic", "yes", binomial, 2e4)
)

large <- list(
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
  )
)

c(models, large)
