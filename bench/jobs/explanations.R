# Explanations, and the contrasts, means and tests that are taken from them.

# marginaleffects takes this from base R, which has had it only since 4.4.
assign("%||%", rlang::`%||%`, globalenv())

# A survey's mix of numbers and text, with an outcome for each family. The
# `firm` and the `day` cross.
survey <- function(n, firms = 50, days = 30) {
  text <- function(prefix, count) paste0(prefix, sample(count, n, TRUE))
  d <- data.frame(
    age = runif(n, 18, 80),
    income = rnorm(n),
    dose = rexp(n),
    sex = text("s", 2),
    region = text("r", 12),
    job = text("j", 5),
    firm = sample(firms, n, TRUE),
    day = sample(days, n, TRUE),
    t = seq_len(n),
    w = runif(n, 0.5, 2)
  )
  eta <- 0.01 * d$age + 0.3 * d$income - 0.4 * (d$sex == "s1")
  d$y <- eta + rnorm(firms, 0, 0.3)[d$firm] + rnorm(n)
  d$yes <- rbinom(n, 1, plogis(eta))
  d$count <- rnbinom(n, 3, mu = exp(eta))
  d$amount <- rgamma(n, 2, 2 / exp(eta))
  d
}

mixed <- y ~ age + income + dose + sex + region + job
crossed <- y ~ age * sex + income * job + dose
curved <- y ~ splines::ns(age, 4) + splines::ns(dose, 3) + income + sex
of_outcome <- function(outcome) update(mixed, paste(outcome, "~ ."))

rows <- function(n) paste(formatC(n, format = "d", big.mark = ","), "rows")

by_sandwich <- function(fit, vcov = sandwich::vcovHC, ...) {
  lmtest::coeftest(fit, vcov(fit, ...))
}

by_feols <- function(d) {
  fixest::feols(y ~ x1 + x2 | id + year, d, cluster = ~id, nthreads = 2)
}

linear_job <- function(what, formula, n, target) {
  job(
    paste0("`explain_model()`, ", what, ", ", rows(n)),
    "`lm_robust()`",
    target,
    survey(n),
    function(d) explain_model(formula, d),
    function(d) estimatr::lm_robust(formula, d)
  )
}

family_job <- function(what, outcome, family, n, peer_fit = NULL) {
  formula <- of_outcome(outcome)
  job(
    paste0("`explain_model()`, ", what, ", ", rows(n)),
    paste(if (is.null(peer_fit)) "`glm()`" else "`glm.nb()`", "and sandwich"),
    if (n > 1000) 2 else 1,
    survey(n),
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

# `ours()` takes an explanation. `theirs()` takes the fit of lm() or glm() and
# its robust covariance, which is not timed.
follow_up_job <- function(what, peer, formula, n, ours, theirs, family = NULL) {
  job(
    paste0(what, ", ", rows(n)),
    peer,
    if (n > 1000) 2 else 1,
    {
      d <- survey(n)
      list(data = d, explained = explain_model(formula, d, family = family))
    },
    function(d) ours(d$explained),
    function(d) theirs(d$fit, d$vcov),
    prepare = function(d) {
      arguments <- c(list(formula, data = d$data), family = family)
      fit <- do.call(if (is.null(family)) "lm" else "glm", arguments)
      list(fit = fit, vcov = sandwich::vcovHC(fit, "HC2"))
    }
  )
}

follow_up_jobs <- function(n) {
  list(
    follow_up_job(
      "`explain_means()` of 12 regions",
      "emmeans",
      mixed,
      n,
      function(x) explain_means(x, "region"),
      function(fit, v) {
        summary(emmeans::emmeans(fit, "region", vcov. = v, weights = "prop"))
      }
    ),
    follow_up_job(
      "`explain_means()` of 5 jobs, logistic",
      "marginaleffects",
      of_outcome("yes"),
      n / 5,
      function(x) explain_means(x, "job"),
      function(fit, v) {
        marginaleffects::avg_predictions(fit, variables = "job", vcov = v)
      },
      binomial
    ),
    follow_up_job(
      "`explain_contrast()` along a spline",
      "emmeans",
      curved,
      n,
      function(x) explain_contrast(x, "age", 30, 60),
      function(fit, v) {
        at <- list(age = c(30, 60))
        confint(pairs(emmeans::emmeans(fit, "age", at = at, vcov. = v)))
      }
    ),
    follow_up_job(
      "`explain_contrast()`, Poisson",
      "marginaleffects",
      of_outcome("count"),
      n / 5,
      function(x) explain_contrast(x, "age", 30, 60),
      function(fit, v) {
        ends <- list(age = c(30, 60))
        marginaleffects::avg_comparisons(fit, variables = ends, vcov = v)
      },
      poisson
    ),
    follow_up_job(
      "`anova()` of an explanation with interactions",
      "`car::Anova()` and sandwich",
      crossed,
      n,
      anova,
      function(fit, v) suppressMessages(car::Anova(fit, white.adjust = "hc2"))
    )
  )
}

adjustment_job <- function(what, outcome, family, n) {
  sets <- list(age = ~age, place = ~ region + job, all = ~ age + dose + region)
  formula <- reformulate("income", outcome)
  job(
    paste0("`explain_adjustment()` for 3 sets, ", what, ", ", rows(n)),
    if (is.null(family)) "4 of `lm_robust()`" else "4 of `glm()` and sandwich",
    if (n > 1000) 2 else 1,
    survey(n),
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
    paste0("`explain_model()`, CR2, ", rows(n), " in ", firms, " clusters"),
    "`lm_robust()`",
    target,
    survey(n, firms),
    function(d) explain_model(mixed, d, cluster = firm),
    function(d) estimatr::lm_robust(mixed, d, clusters = firm),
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
      rows(n),
      ", ",
      size(firms, days),
      " clusters"
    ),
    "`lm()` and `vcovCL()`, CR1",
    1,
    survey(n, firms, days),
    function(d) explain_model(mixed, d, se = se, cluster = ~ firm + day),
    function(d) by_sandwich(lm(mixed, d), sandwich::vcovCL, d[c("firm", "day")])
  )
}

models <- list(
  linear_job("3 numbers", y ~ age + income + dose, 100, 1),
  linear_job("numbers and text", mixed, 500, 1),
  linear_job("numbers and text", mixed, 5000, 1),
  linear_job("numbers and text", mixed, 2e5, 5),
  linear_job("interactions", crossed, 2e5, 5),
  linear_job("two splines", curved, 2e5, 2),
  job(
    "`explain_model()`, weights, 200,000 rows",
    "`lm_robust()`",
    5,
    survey(2e5),
    function(d) explain_model(mixed, d, weights = w),
    function(d) estimatr::lm_robust(mixed, d, weights = w)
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
    survey(2e4),
    function(d) explain_model(mixed, d, time = t),
    function(d) by_sandwich(lm(mixed, d), sandwich::NeweyWest)
  ),
  family_job("logistic", "yes", binomial, 500),
  family_job("logistic", "yes", binomial, 3e4),
  family_job("Poisson", "count", poisson, 3e4),
  family_job("gamma", "amount", Gamma("log"), 3e4),
  family_job("negative binomial", "count", "negbin", 1e4, MASS::glm.nb),
  cluster_job(1000, 50, 2),
  cluster_job(1e5, 2000, 2, scale = 20),
  two_way_job(2000, 50, 30, "auto"),
  two_way_job(5e4, 1000, 100, "CR1"),
  two_way_job(5e4, 1000, 100, "auto"),
  job(
    "`explain_model()`, CR2, 100,000 rows, 2,000 absorbed firms across 50 days",
    "`feols()`, two threads, which has only CR1",
    0.33,
    survey(1e5, 2000, 50),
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
  ),
  job(
    "`explain_contrast()` of a number, 5 million rows",
    "twofold's explanation",
    1,
    {
      d <- data.frame(x = rnorm(5e6), z = rnorm(5e6), u = runif(5e6))
      d$y <- d$x + d$z + rnorm(5e6)
      list(data = d, explained = explain_model(y ~ x * z + u, d))
    },
    function(d) explain_contrast(d$explained, "x"),
    function(d) explain_model(y ~ x * z + u, d$data)
  )
)

c(models, large, follow_up_jobs(1000), follow_up_jobs(1e5))
