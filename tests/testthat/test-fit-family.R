# At this threshold glm() has about seven digits.
tight <- glm.control(1e-14, 100)
new <- data.frame(wt = c(2, NA, 4), cyl = c(4, 6, 8))

test_that("a fit's methods agree with glm()'s", {
  formula <- carb ~ wt + offset(log(cyl))
  ours <- fit(formula, mtcars, weights = gear, family = "gamma")
  theirs <- glm(formula, Gamma("log"), mtcars, gear, control = tight)
  same <- function(a, b) expect_equal(a, unname(b), tolerance = 1e-6)
  for (type in c("response", "deviance", "pearson", "working")) {
    same(residuals(ours, type), residuals(theirs, type))
  }
  same(predict(ours, new), predict(theirs, new, type = "response"))
  same(predict(ours, new, type = "link"), predict(theirs, new))
  same(predict(ours, scale = "link"), predict(theirs))
  same(tidy(ours, exponentiate = TRUE)$estimate, exp(coef(theirs)))
  same(deviance(ours), deviance(theirs))
  same(glance(ours)$null.deviance, theirs$null.deviance)
  expect_says(ours, "Gamma regression (log link)", "Ratio of means", "deviance")
})

test_that("classical confidence intervals are those of lm() and glm()", {
  formula <- mpg ~ wt + factor(cyl)
  theirs <- predict(lm(formula, mtcars), new, interval = "confidence")
  for (formula in c(formula, mpg ~ wt | cyl)) {
    ours <- explain_model(formula, mtcars, se = "classical")
    expect_equal(predict(ours, new, "confidence"), theirs, ignore_attr = TRUE)
  }
  ours <- explain_model(
    model_glm(am ~ wt, binomial, reduce_bias = FALSE),
    mtcars,
    se = "classical"
  )
  theirs <- glm(am ~ wt, binomial, mtcars, control = tight)
  theirs <- predict(theirs, new, se.fit = TRUE)
  expect_equal(
    predict(ours, new, "confidence", 0.9),
    plogis(theirs$fit + outer(theirs$se.fit, qnorm(c(0.5, 0.05, 0.95)))),
    ignore_attr = TRUE,
    tolerance = 1e-6
  )
})

test_that("a row's default interval is the intercept's, centred on that row", {
  for (family in c("gaussian", "poisson")) {
    centred <- explain_model(carb ~ I(wt - 4), mtcars, family = family)
    ours <- fit(carb ~ wt, mtcars, family = family)
    expect_equal(
      predict(ours, new, "confidence", scale = "link")[3, -1],
      confint(centred)[1, ],
      ignore_attr = TRUE,
      tolerance = 1e-6
    )
    # So many rows borrow their multipliers, which change slowly along a line.
    grid <- data.frame(wt = c(4, seq(1, 6, length.out = 150000)))
    expect_equal(
      predict(ours, grid, "confidence")[1, ],
      predict(ours, new, "confidence")[3, ],
      tolerance = 0.02
    )
  }
})

test_that("among many training rows, borrowed multipliers are all but exact", {
  withr::local_seed(1)
  d <- data.frame(x = runif(6000), z = rnorm(6000), g = c("a", "b", "c"))
  d$y <- d$x + rnorm(6000)
  rare <- replace(d, "g", list(replace(d$g, 1:4, "rare")))
  for (data in list(d, rare)) {
    ours <- fit(y ~ x + z + g, data)
    rows <- data[c(1:6000, 1:6000), ]
    rows$x <- runif(12000)
    width <- function(rows) predict(ours, rows, "confidence") %*% c(0, -1, 1)
    # The first has the rare level, if any, and so 3 degrees of freedom.
    some <- c(1, 1:20 * 599)
    # The multipliers that are lent agree to 0.2%.
    expect_lt(max(abs(width(rows)[some] / width(rows[some, ]) - 1)), 0.004)
  }
})

test_that("the null deviance is glm()'s, with or without an intercept", {
  for (formula in c(carb ~ wt, carb ~ 0 + wt + offset(log(cyl)))) {
    expect_equal(
      glance(fit(formula, mtcars, gear, family = poisson))$null.deviance,
      glm(formula, poisson, mtcars, gear, control = tight)$null.deviance
    )
  }
})

test_that("confidence intervals stay in range, or are refused", {
  far <- data.frame(wt = c(0.5, 3, 7))
  for (family in list(Gamma, poisson("identity"))) {
    ours <- fit(carb ~ wt, mtcars, family = family)
    expect_true(all(predict(ours, far, "confidence")[, -1] >= 0, na.rm = TRUE))
  }
  lasso <- fit(model_lasso(mpg ~ wt + cyl), mtcars, seed = 1)
  expect_refusal(predict(lasso, new, "confidence"), "model", "in advance")
  yes_no <- fit(am ~ wt, mtcars, family = binomial)
  expect_refusal(predict(yes_no, new, "prediction"), "response", "confidence")
})

test_that("held-out predictions equal literal refits", {
  formula <- carb ~ splines::ns(wt, 2) + offset(log(cyl))
  ours <- fit(formula, mtcars, family = poisson, seed = 1)
  design <- training_design(ours)
  folds <- rep(1:4, 8)
  plan <- make_plan(split_manual(folds), design$tuning)
  plan$seed <- 1
  run <- cross_predict(ours$model, design, plan, function(done) NULL)
  for (k in 1:4) {
    theirs <- glm(formula, poisson, mtcars[folds != k, ], control = tight)
    expect_equal(
      run$predicted[folds == k],
      unname(predict(theirs, mtcars[folds == k, ], type = "response")),
      tolerance = 1e-6
    )
  }
})

test_that("prediction intervals cover counts and amounts, within their range", {
  withr::local_seed(1)
  d <- data.frame(x = rnorm(6000), years = runif(6000, 0.2, 2))
  mean <- d$years * exp(3 + d$x / 2)
  outcomes <- list(
    poisson = rnbinom(6000, 3, mu = mean),
    gamma = mean * rlnorm(6000),
    tweedie = rgamma(6000, rpois(6000, sqrt(mean) / 2), scale = 2 * sqrt(mean))
  )
  for (family in names(outcomes)) {
    d$y <- outcomes[[family]]
    ours <- fit(y ~ x + offset(log(years)), d[1:2000, ], family = family)
    ends <- predict(ours, d[-(1:2000), ], "prediction")[, -1]
    y <- d$y[-(1:2000)]
    # Three standard errors, and up to 2.5% more for a lowest value of 0.
    covered <- mean(ends[, 1] <= y & y <= ends[, 2])
    expect_true(covered > 0.932 && covered < 0.985)
    expect_gte(min(ends), 0)
    expect_identical(all(ends == round(ends)), family == "poisson")
  }
})

test_that("a combination that training lacks is predicted under the family", {
  d <- warpbreaks[-(46:54), ]
  lacking <- warpbreaks[54, ]
  full <- fit(breaks ~ wool * tension, d, family = poisson)
  expect_equal(
    predict(full, lacking, unseen = "average"),
    predict(fit(breaks ~ wool + tension, d, family = poisson), lacking)
  )
})

test_that("a fit under a family has every plot", {
  for (family in c("binomial", "poisson")) {
    ours <- fit(am ~ wt, mtcars, family = family)
    for (type in names(plots_of(ours))) {
      expect_no_warning(ggplot2::ggplot_build(plot(ours, type)))
    }
  }
})

test_that("a learner that repeats its training rows has intervals that cover", {
  d <- withr::with_seed(1, {
    x <- rnorm(1200)
    data.frame(x, y = rbinom(1200, 1, 0.7) * rgamma(1200, 2, 2 / exp(x / 2)))
  })
  nearest <- model_custom(
    y ~ x,
    function(formula, data) data,
    function(object, newdata) {
      object$y[vapply(newdata$x, function(x) which.min(abs(object$x - x)), 1L)]
    },
    family = "tweedie"
  )
  new <- d[-(1:200), ]
  ends <- predict(fit(nearest, d[1:200, ]), new, "prediction")
  expect_gte(min(ends), 0)
  # The coverage of 200 held-out rows varies by about 1.5 points.
  expect_gt(mean(ends[, "lwr"] <= new$y & new$y <= ends[, "upr"]), 0.92)
})

test_that("a fit that dropped terms predicts on the link's scale", {
  models <- list(
    model_stepwise(carb ~ qsec + drat + hp, size = 1, family = poisson),
    model_lasso(carb ~ qsec + drat + hp, lambda = 0.8, family = poisson)
  )
  for (model in models) {
    fitted <- fit(model, mtcars)
    slopes <- coef(fitted)[c("(Intercept)", "hp")]
    expect_equal(
      predict(fitted, mtcars["hp"], type = "link"),
      slopes[[1]] + slopes[[2]] * mtcars$hp,
      ignore_attr = TRUE
    )
  }
})

test_that("AIC() and BIC() are those of lm() and glm(), or are refused", {
  both <- function(x) c(AIC(x), BIC(x))
  expect_close(
    both(explain_model(mpg ~ wt | cyl, mtcars, weights = hp)),
    both(lm(mpg ~ wt + factor(cyl), mtcars, weights = hp))
  )
  for (family in list(poisson(), Gamma("log"))) {
    # glm() stops at a relative change in the deviance.
    expect_close(
      both(fit(model_glm(carb ~ wt | cyl, family), mtcars)),
      both(glm(carb ~ wt + factor(cyl), family, mtcars)),
      1e-6
    )
  }
  expect_refusal(AIC(fit(model_glm(carb ~ wt, quasipoisson), mtcars)), "model")
  expect_refusal(AIC(fit(model_ridge(mpg ~ wt, lambda = 1), mtcars)), "model")
})

test_that("a known ratio near 1 is not rounded to it", {
  slopes <- c(`(Intercept)` = 3, x = -0.002)
  known <- model_known(y ~ x, slopes, family = binomial)
  expect_says(explain_model(known), "x 0.998")
})
