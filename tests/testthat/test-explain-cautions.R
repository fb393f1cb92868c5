test_that("well-behaved data seldom earn a caution", {
  cautioned <- vapply(
    1:100,
    function(seed) {
      any(startsWith(
        format(explain_model(y ~ ., gaussian_data(100, 4, seed))),
        "!"
      ))
    },
    NA
  )
  # Two tests at 1% and the influence rule: about 3 in 100 are expected.
  expect_lte(sum(cautioned), 8)
})

test_that("curvature is traced to its predictor, and goes once modelled", {
  d <- transform(gaussian_data(300, 8), y = y + 0.5 * x6^2)
  expect_says(explain_model(y ~ ., d), "Curvature: the residuals bend with x6")
  expect_omits(explain_model(y ~ . + I(x6^2), d), "Curvature")
})

test_that("clear but trivial curvature earns nothing", {
  d <- transform(gaussian_data(50000, 2), y = y + 0.03 * x1^2)
  expect_lt(tidy(explain_model(y ~ . + I(x1^2), d))$p.value[[4]], 1e-6)
  expect_omits(explain_model(y ~ ., d), "Curvature")
})

test_that("uneven spread is found, and the advice fits the standard errors", {
  d <- transform(
    gaussian_data(300, 2, signals = 0),
    arm = rep(c("control", "treated"), 150)
  )
  d$y <- d$x1 + d$y * ifelse(d$arm == "treated", 3, 1)
  expect_says(
    explain_model(y ~ arm + x1, d),
    "where arm is treated as where it is control",
    "allow for this"
  )
  expect_says(
    explain_model(y ~ arm + x1, d, se = "classical"),
    "leave out `se`"
  )
})

test_that("an influential row is named, with a literal refit's coefficient", {
  d <- gaussian_data(60, 1)
  d$y[3] <- NA
  d[40, ] <- c(5, -10)
  without <- coef(lm(y ~ x1, d[-40, ]))[[2]]
  expect_says(
    explain_model(y ~ x1, d),
    "Influential row 40",
    sprintf("would be %.2f", without)
  )
})

test_that("collinearity is between predictors, not within one", {
  d <- transform(gaussian_data(200, 3), twin = x1 + 0.1 * x3, year = 2000 + x2)
  vif <- 1 / (1 - cor(d$x1, d$twin)^2)
  expect_says(explain_model(y ~ x1 + twin, d), sprintf("x1 (VIF %.0f)", vif))
  expect_omits(explain_model(y ~ year + I(year^2) + x1, d), "Collinearity")
})

test_that("an exact fit is called one", {
  expect_says(
    explain_model(y ~ x + z, transform(small_data(), y = 0.1 * x + z)),
    "fits these rows exactly"
  )
  expect_says(
    explain_model(y ~ x + g, transform(small_data(), y = 2)),
    "fits these rows exactly"
  )
})

test_that("thirds are by average rank, however the values tie", {
  withr::local_seed(1)
  for (n in c(1:12, 100, 101)) {
    for (x in list(runif(n), rpois(n, 1) + 0, double(n))) {
      expect_identical(
        as.integer(spread_groups(x)),
        as.integer(ceiling(3 * (rank(x) - 0.5) / n))
      )
    }
  }
})
