# The contrasts, means and tests that are taken from an explanation.

# marginaleffects takes this from base R, which has had it only since 4.4.
assign("%||%", rlang::`%||%`, globalenv())

# `ours()` takes an explanation. `theirs()` takes the fit of lm() or glm() and
# its robust covariance, which is not timed.
follow_up_job <- function(what, peer, formula, n, ours, theirs, family = NULL) {
  job(
    paste0(what, ", ", in_rows(n)),
    peer,
    if (n > 1000) 2 else 1,
    {
      d <- respondents(n)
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
      with_text,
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
      with_curves,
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
      with_products,
      n,
      anova,
      function(fit, v) suppressMessages(car::Anova(fit, white.adjust = "hc2"))
    )
  )
}

large <- list(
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

c(follow_up_jobs(1000), follow_up_jobs(1e5), large)
