# glm() converges linearly off the canonical link, so at this threshold its
# coefficients have about seven digits.
tight <- glm.control(1e-14, 100)
expect_glm <- function(ours, theirs) {
  expect_equal(coef(ours), coef(theirs), tolerance = 1e-6)
}

cars <- transform(mtcars, box = ifelse(am == 1, "manual", "auto"))
doses <- data.frame(x = 1:4, events = c(1, 3, 2, 9), n = c(10, 8, 4, 12))
policies <- data.frame(
  x = 1:6,
  years = c(1, 2, 0, 4, 1, 3),
  y = c(1, 3, 0, 9, 2, 11)
)

test_that("every way to give a family means what it means to glm()", {
  families <- list(
    poisson,
    "quasipoisson",
    "Gamma",
    Gamma("identity"),
    gaussian("log"),
    inverse.gaussian("log"),
    quasi("log", "mu^2")
  )
  for (family in families) {
    expect_glm(
      fit(carb ~ wt, cars, family = family),
      glm(carb ~ wt, family, cars, control = tight)
    )
  }
  expect_identical(
    fit(mpg ~ wt, cars, family = "gamma")$solution,
    fit(mpg ~ wt, cars, family = Gamma("log"))$solution
  )
  expect_equal(fit(mpg ~ wt, cars, family = gaussian), fit(mpg ~ wt, cars))
  expect_equal(fit(model_glm(mpg ~ wt), cars), fit(mpg ~ wt, cars))
  expect_false(any(rapply(model_glm(am ~ wt, binomial)$family, is.function)))

  skip_if_not_installed("MASS")
  expect_identical(as_family(MASS::negative.binomial(pi))$theta, signif(pi, 15))
  skip_if_not_installed("statmod")
  expect_identical(as_family(statmod::tweedie(1.5, 0)), as_family("tweedie"))
})

test_that("other families, and conflicting ones, are refused", {
  for (family in list(binomial("cauchit"), inverse.gaussian, "beta")) {
    expect_error(model_glm(am ~ wt, family), "model_custom")
  }
  counts <- model_glm(carb ~ wt, poisson)
  expect_error(fit(counts, cars, family = "negbin"), "but the model is Poisson")
  expect_error(fit(lm(carb ~ wt, cars), family = poisson), "least squares")
  expect_equal(fit(counts, cars, family = "poisson"), fit(counts, cars))
  expect_error(model_glm(carb ~ wt, poisson, event = 1), "yes/no")
  expect_error(model_glm(mpg ~ wt, Gamma, reduce_bias = TRUE), "reduce_bias")
})

test_that("the event is the second level, is named, and stays", {
  d <- data.frame(x = 1:8, y = ifelse(1:8 %in% c(3, 5, 7, 8), "yes", "no"))
  turned <- transform(d, y = factor(y, c("yes", "no")))
  right <- c("(Intercept)" = -2.6733796, x = 0.5940844)
  expect_output(print(fit(y ~ x, turned)), "y = \"no\"")
  expect_equal(coef(fit(y ~ x, turned)), -right, tolerance = 1e-7)
  yes <- fit(model_glm(y ~ x, event = "yes"), turned)
  expect_equal(coef(yes), right, tolerance = 1e-7)
  for (model in list(fit(y ~ x, d), glm(factor(y) ~ x, binomial, d))) {
    expect_equal(coef(fit(model, turned)), coef(yes))
  }
  d$y[[3]] <- " yes"
  expect_equal(coef(fit(y ~ x, d)), coef(yes))
  d$y <- factor(as.integer(d$y != "no"))
  expect_equal(coef(fit(y ~ x, d)), coef(yes))
  expect_error(fit(model_glm(y ~ x, event = "Yes"), turned), "not a value")
  expect_error(fit(Species ~ Sepal.Width, iris), "3 categories")
})

test_that("trials come as two columns or as weights", {
  right <- c("(Intercept)" = -2.8507393, x = 0.9991664)
  more <- rbind(doses, c(5, 0, 0))
  grouped <- fit(cbind(events, n - events) ~ x, more)
  expect_equal(coef(grouped), right, tolerance = 1e-7)
  expect_output(print(grouped), "15 in 34 trials.*there are no trials")
  shares <- fit(events / n ~ x, more, weights = n, family = binomial)
  expect_equal(coef(shares), coef(grouped))
  expect_output(
    print(fit(events / n ~ x, doses, family = binomial)),
    "one trial"
  )

  formula <- cbind(events, n - events) ~ x
  weighted <- fit(formula, doses, weights = c(1, 2, 1, 3))
  theirs <- glm(formula, binomial, doses, weights = c(1, 2, 1, 3))
  expect_glm(weighted, theirs)
  expect_glm(fit(weighted, doses), theirs)
  expect_glm(fit(theirs), theirs)
  expect_error(fit(cbind(events, 5 - events) ~ x, doses), "negative.*row 4")
})

test_that("rows with no exposure are dropped, unless they hold a claim", {
  formula <- y ~ x + offset(log(years))
  rates <- fit(formula, policies, family = poisson)
  expect_equal(unname(coef(rates)), c(-0.1384695, 0.2323151), tolerance = 1e-6)
  expect_output(print(rates), "1 of 6 rows dropped: the exposure is 0")
  expect_identical(predict(rates, policies)[[3]], 0)
  policies$y[[3]] <- 1
  expect_error(fit(formula, policies, family = poisson), "0 in row 3")
})

test_that("an outcome must vary within the family's range", {
  expect_error(fit(y ~ x, policies, family = "gamma"), "above 0.*row 3")
  expect_error(fit(y - 2 ~ x, policies, family = poisson), "rows 1 and 3")
  expect_error(fit(y ~ x, policies, family = binomial), "from 0 to 1")
  expect_error(fit(0 * y ~ x, policies, family = poisson), "never varies")
  expect_error(fit(box ~ wt, cars[cars$am == 1, ]), "always \"manual\"")
  long <- data.frame(x = 1:8, y = c(3, 9, 4, 17, 8, 99, 21, 40))
  expect_glm(fit(y ~ x, long, family = poisson), glm(y ~ x, poisson, long))
  long$y[[1]] <- 99
  expect_error(fit(y ~ x, long, family = poisson), "means missing")
  # The last of these counts is the sum of the rest, by chance.
  growth <- data.frame(x = 1:6, y = c(1, 1, 2, 3, 6, 13))
  expect_glm(fit(y ~ x, growth, family = poisson), glm(y ~ x, poisson, growth))
})

test_that("a glm() fit brings its weights, offset, subset and contrasts", {
  theirs <- glm(
    carb ~ wt + factor(cyl),
    poisson,
    cars,
    weights = gear,
    subset = hp < 300,
    offset = log(drat),
    contrasts = list("factor(cyl)" = "contr.sum"),
    mustart = carb
  )
  expect_glm(fit(theirs), theirs)
  expect_glm(fit(model_glm(theirs), cars), theirs)
  expect_error(model_ols(theirs), "model_glm")
  full <- glm(am ~ wt + drat, binomial, mtcars)
  expect_error(fit(step(full, trace = 0)), "search")
  skip_if_not_installed("MASS")
  theirs <- MASS::glm.nb(breaks ~ tension, warpbreaks, control = tight)
  expect_equal(fit(theirs)$theta, theirs$theta, tolerance = 1e-6)
})

test_that("a known equation predicts on its family's scale", {
  risk <- model_known(died ~ age, c(-6, 0.07), family = binomial)
  expect_equal(predict(risk, data.frame(age = 50)), plogis(-2.5))
})

test_that("a glm() fit is not scored against a linear truth", {
  d <- data.frame(x1 = 1:6, y = c(1, 0, 2, 4, 3, 7))
  for (x in list(glm(y ~ x1, poisson, d), fit(y ~ x1, d, family = poisson))) {
    expect_error(score_coefficients(x, truth_linear(1)), "family")
  }
})

test_that("subjects who share a dose and an outcome are no copies", {
  dose <- rep(1:4, each = 8)
  died <- as.double(seq_along(dose) > 15)
  expect_null(find_copies(list(died = died, dose = dose), "died"))
  joined <- as.list(mtcars[rep(1:32, 2), c("am", "wt", "qsec")])
  expect_equal(max(find_copies(joined, "am")), 32)
})

# The next three cover any entry that is added. Central differences with a step
# of 1e-4, and integrate(), are good to about seven digits.
test_that("each link's entries in R and C agree", {
  mean <- c(0.1, 0.4, 0.8)
  for (name in names(LINKS)) {
    link <- LINKS[[name]]
    eta <- link$to(mean)
    at <- function(by) family_values(new_family("", "binomial", name), eta + by)
    change <- function(field) (at(1e-4)[[field]] - at(-1e-4)[[field]]) / 2e-4
    expect_close(at(0)$mean, mean)
    expect_close(at(0)$slope, change("mean"), 1e-6)
    expect_close(at(0)$bend * at(0)$slope, change("slope"), 1e-6)
    if (!is.null(link$from)) {
      expect_close(c(link$from(eta), link$slope(eta)), c(mean, at(0)$slope))
    }
  }
})

test_that("each variance's deviance is its integral", {
  for (name in names(VARIANCES)) {
    family <- new_family("", name, "identity", power = 1.7, theta = 3)
    part <- function(t) 2 * (0.7 - t) / family_values(family, t)$variance
    expect_close(
      family_values(family, 0.2, 0.7)$deviance,
      integrate(part, 0.2, 0.7)$value,
      1e-6
    )
  }
})

test_that("each named family is fitted, explained and compared", {
  for (name in c(OWN_NAMES, setdiff(STATS_FAMILIES, "inverse.gaussian"))) {
    family <- as_family(name)
    formula <- if (is_binomial(family)) am ~ qsec else hp ~ wt
    x <- explain_model(formula, cars, family = name)
    expect_output(print(x), describe_family(family), fixed = TRUE)
    expect_identical(is.na(glance(x)$AIC), isFALSE(family$likelihood))
    compared <- compare_predictions(formula, cars, family = name, seed = 1)
    expect_output(print(compared), "mean only")
  }
})
