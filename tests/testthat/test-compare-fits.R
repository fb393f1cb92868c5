test_that("known equations agree at some cases and not at others", {
  models <- list(
    a = model_known(y ~ x1 + x2, c(10, 2, 0.5)),
    b = model_known(y ~ x1 + x2, c(10, 0.6, 1.9))
  )
  cases <- data.frame(x1 = c(4, 4.1), x2 = c(4, 3.9))
  compared <- compare_fits(models, at = cases)
  expect_close(augment(compared)$.predicted, c(20, 20.15, 20, 19.87))
  expect_close(tidy(compared, "agreement")$largest, 0.28)
  expect_close(tidy(compared)$estimate, c(10, 2, 0.5, 10, 0.6, 1.9))
  expect_close(augment(compare_fits(models, cases)), augment(compared))

  others <- list(
    model_known(y ~ x1 + x2, c(5, 1.5, 0.5)),
    model_known(y ~ x1 + x2, c(5, 0.7, 1.3))
  )
  same <- compare_fits(others, at = list(x1 = 3, x2 = 3))
  expect_close(augment(same)$.predicted, c(11, 11))
  expect_says(same, "The same predictions come from very different slopes")
})

test_that("models are fitted to the rows that they share", {
  d <- mixed_data()
  d$z[1:4] <- NA
  models <- list(
    ols = y ~ x + g,
    ridge = model_ridge(y ~ x + z + g),
    search = model_stepwise(y ~ x + z + u),
    known = model_known(y ~ x, 1:2),
    custom = model_custom(y ~ x, lm)
  )
  models$ridge$lambda <- 5
  compared <- compare_fits(models, d)
  fits <- lapply(models, fit, d[-(1:4), ])
  expect_close(tidy(compared)$estimate, unlist(lapply(fits, coef)))
  predictions <- lapply(fits, predict, d[-(1:4), ])
  expect_close(augment(compared)$.predicted, unlist(predictions))
  expect_identical(unique(augment(compared)$.row), 5:120)
  expect_close(
    tidy(compared, "agreement")$correlation[[1]],
    cor(predictions$ols, predictions$ridge)
  )
  expect_says(compared, "z is missing", "every level of g")
})

test_that("only real differences in slope are remarked on", {
  d <- transform(gaussian_data(100, 2, rho = 0), twin = x1 + sin(1:100) / 30)
  ridge <- function(formula) list(formula, model_ridge(formula, 3))
  expect_says(
    compare_fits(list(y ~ x1 + x2, y ~ twin + x2), d),
    "Nearly the same predictions come"
  )
  expect_omits(compare_fits(ridge(y ~ x1 + x2), d), "very different")
  expect_refusal(compare_fits(y ~ x1, d), "argument", "two models")
  expect_refusal(compare_fits(list(y ~ x1, I(2 * y) ~ x1), d), "comparison")
})

test_that("another coding is no difference in slope, and no model is hidden", {
  expect_omits(
    compare_fits(list(mpg ~ poly(wt, 2), mpg ~ wt + I(wt^2)), mtcars),
    "different slopes"
  )
  coded <- list(
    mpg ~ wt + factor(cyl),
    model_lasso(mpg ~ wt + factor(cyl), 0.01)
  )
  expect_omits(compare_fits(coded, mtcars), "different slopes")
  models <- lapply(1:5, function(k) reformulate(names(mtcars)[1 + 1:k], "mpg"))
  compared <- compare_fits(models, mtcars)
  expect_says(compared, "(1) (2) (3) (4) (5)", "(2) mpg ~ cyl + disp;")
  expect_lte(max(nchar(format(compared))), 80)
})
