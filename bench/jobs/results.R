# What is done with a result: prints, plots, R's generics and other packages.

shoppers <- function(n) {
  d <- data.frame(
    age = rnorm(n),
    income = rexp(n),
    visits = rpois(n, 3),
    region = factor(sample(letters[1:6], n, TRUE))
  )
  eta <- 0.4 * d$age + 0.2 * d$income + as.integer(d$region) / 10
  d$spend <- eta + rnorm(n)
  d$buys <- rbinom(n, 1, plogis(eta - 0.5))
  d
}

# One model as an explanation and as R fits it, and each without `region`. The
# errors are classical, so that both sides give the same numbers.
both_fits <- function(n, logistic) {
  d <- shoppers(n)
  family <- if (logistic) "binomial"
  pair <- function(formula) {
    formula[[2]] <- if (logistic) quote(buys) else quote(spend)
    environment(formula) <- environment()
    list(
      ours = explain_model(formula, d, family = family, se = "classical"),
      theirs = if (logistic) glm(formula, binomial, d) else lm(formula, d)
    )
  }
  Map(
    function(whole, less) list(x = whole, less = less),
    pair(y ~ age + income + visits + region),
    pair(y ~ age + income + visits)
  )
}

made <- new.env()

# Rows for `ours(x)` beside `theirs(x)`, for both models at both sizes. A function
# of two arguments also gets the smaller model.
on_results <- function(name, ours, theirs = ours, peer = "The same", ...) {
  Map(
    on_result,
    n = c(200, 1e5, 200, 1e5),
    logistic = c(FALSE, FALSE, TRUE, TRUE),
    MoreArgs = list(name = name, ours = ours, theirs = theirs, peer = peer, ...)
  )
}

on_result <- function(name, ours, theirs, peer, n, logistic, target = 2) {
  key <- paste(n, logistic)
  model <- if (logistic) "logistic" else "linear"
  using <- function(f, side) {
    function(d) do.call(f, unname(d[[side]][seq_along(formals(f))]))
  }
  job(
    sprintf("%s of a %s explanation, %s", name, model, size(n, 4)),
    paste(peer, if (logistic) "of `glm()`" else "of `lm()`"),
    target,
    made[[key]] <- made[[key]] %||% both_fits(n, logistic),
    using(ours, "ours"),
    using(theirs, "theirs")
  )
}

`%||%` <- rlang::`%||%`

each_of <- function(...) {
  generics <- list(...)
  function(x) lapply(generics, function(generic) generic(x))
}

shown <- function(x) capture.output(print(x))

drawn <- function(code) {
  withr::with_pdf(tempfile(), print(code))
}

# R's profile intervals refit the model, so they are not a fair peer.
wald <- function(x) if (inherits(x, "glm")) confint.default(x) else confint(x)

c(
  on_results(
    "`print()`",
    shown,
    \(x) shown(summary(x)),
    "`summary()`, printed,"
  ),
  on_results("`summary()`, printed,", \(x) shown(summary(x))),
  on_results(
    "Knitting",
    \(x) knitr::knit_print(x),
    \(x) knitr::kable(broom::tidy(x)),
    "`kable(tidy())`"
  ),
  on_results("`tidy()`", \(x) broom::tidy(x)),
  on_results("`glance()`", \(x) broom::glance(x)),
  on_results("`augment()`", \(x) broom::augment(x)),
  on_results(
    "`coef()`, `vcov()` and `confint()`",
    each_of(coef, vcov, wald)
  ),
  on_results(
    "`fitted()`, `residuals()` and `weights()`",
    each_of(fitted, \(x) residuals(x, "pearson"), weights),
    target = 1
  ),
  on_results(
    "`logLik()`, `AIC()`, `deviance()` and six more summaries",
    each_of(
      logLik, AIC, BIC, extractAIC, deviance, sigma, df.residual, nobs, family
    ),
    target = 1
  ),
  on_results(
    "`formula()`, `terms()`, `model.frame()` and four more parts",
    each_of(
      formula, terms, model.frame, labels, variable.names, case.names, na.action
    ),
    target = 1
  ),
  on_results("`model.matrix()`", \(x) model.matrix(x)),
  on_results(
    "`hatvalues()`, `rstandard()`, `rstudent()` and `cooks.distance()`",
    each_of(hatvalues, rstandard, rstudent, cooks.distance)
  ),
  on_results("`anova()`", \(x) anova(x)),
  on_results("`anova()` beside a smaller model,", \(x, less) anova(less, x)),
  on_results("`drop1()`", \(x) drop1(x)),
  on_results("`update()`", \(x) update(x, . ~ . - visits)),
  on_results(
    "The residual plot, drawn,",
    \(x) drawn(plot(x, "residuals")),
    \(x) drawn(plot(x, 1:2)),
    "`plot(which = 1:2)`"
  ),
  on_results(
    "`coeftest()` and `coefci()`",
    each_of(lmtest::coeftest, lmtest::coefci)
  ),
  on_results(
    "car's `Anova()` and `linearHypothesis()`",
    each_of(car::Anova, \(x) car::linearHypothesis(x, "age = income"))
  ),
  on_results("`emmeans()`", \(x) summary(emmeans::emmeans(x, "region"))),
  on_results(
    "`avg_slopes()`",
    \(x) marginaleffects::avg_slopes(x, variables = "age"),
    target = 1
  ),
  on_results(
    "`model_parameters()`",
    \(x) parameters::model_parameters(x),
    \(x) parameters::model_parameters(x, ci_method = "wald")
  ),
  on_results("`model_performance()`", \(x) performance::model_performance(x))
)
