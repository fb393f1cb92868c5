test_that("a Gaussian truth draws its covariance, slopes and noise", {
  cov <- matrix(c(4, 1, 1, 1), 2)
  truth <- truth_linear(c(a = 2, `b c` = -1), cov, sigma = 3, intercept = 5)
  # 25 rows are drawn directly, and 20,000 from their moments.
  for (n in c(25, 20000)) {
    d <- do.call(rbind, simulate(truth, 2 + 40000 %/% n, seed = 1, n = n))
    expect_named(d, c("a", "b c", "y"))
    # With over 40,000 rows each figure has an error of under 1%.
    expect_close(cov(d[1:2]), cov, 0.03)
    expect_close(coef(lm(y ~ ., d)), c(5, 2, -1), 0.03)
    expect_gt(
      ks.test((d$y - 5 - 2 * d$a + d$`b c`) / 3, "pnorm")$p.value,
      0.001
    )
    expect_lt(abs(cor(d$a[-1], d$a[-nrow(d)])), 0.02)
  }
  expect_identical(
    simulate(truth, n = 5, seed = 2),
    simulate(truth, n = 5, seed = 2)
  )
})

test_that("a fixed design keeps its rows, in order", {
  x <- cbind(u = 1:6, v = c(2, 7, 1, 8, 2, 8))
  d <- simulate(truth_linear(c(v = 1, u = 10), sigma = 0, intercept = 2, x = x))
  expect_close(d, data.frame(x[, 2:1], y = 2 + x %*% c(10, 1)))
  expect_refusal(
    simulate(truth_linear(1:2, x = x), n = 9),
    "argument",
    "fixed at 6"
  )
})

test_that("a truth from data has the fit's mean and noise", {
  peer <- lm(log(Ozone) ~ Temp + factor(Month), airquality)
  truth <- truth_from_data(
    formula(peer),
    airquality,
    others = names(airquality)
  )
  sets <- simulate(truth, 200, seed = 1)
  expect_close(sets[[1]][1:5], airquality[!is.na(airquality$Ozone), -1])
  noise <- vapply(sets, function(d) log(d$Ozone) - fitted(peer), fitted(peer))
  # 23,200 draws give the standard deviation to 0.5%.
  expect_close(sd(noise), sigma(peer), 0.02)
  expect_lt(abs(mean(noise)), 0.015)
  expect_identical(nrow(simulate(truth, n = 500)), 500L)
})

test_that("a custom truth runs its functions, and names the one that fails", {
  x <- function(n) data.frame(x = runif(n))
  truth <- truth_custom(x, function(d) d$x^2, function(d) as.numeric(d$x > 0.5))
  d <- simulate(truth, n = 50, seed = 1)
  expect_identical(d$y == d$x^2, d$x <= 0.5)
  draw <- function(...) simulate(truth_custom(...), n = 5)
  expect_refusal(draw(runif, sin), "learner", "data frame of 5 rows")
  expect_refusal(draw(x, function(d) 1:2), "learner", "`mean`")
  expect_refusal(
    draw(x, function(d) stop("no")),
    "learner",
    "`mean` function failed"
  )
  expect_refusal(
    draw(x, function(d) 0, function(d) -1),
    "learner",
    "at least 0"
  )
})

test_that("an impossible truth is refused", {
  expect_refusal(truth_linear(c(1, NA)), "argument", "`beta`")
  expect_refusal(truth_linear(c(y = 1)), "argument", "other than `y`")
  expect_refusal(
    truth_linear(1:3, cov = -0.6),
    "argument",
    "between -0.5 and 1"
  )
  expect_refusal(truth_linear(1:2, cov = diag(3)), "argument", "2 by 2")
  expect_refusal(truth_linear(1, sigma = -1), "argument", "`sigma`")
  expect_refusal(truth_linear(1:2, x = 1:5), "argument", "a column for each")
  expect_refusal(truth_linear(1, x = c(1, NA)), "value", "finite")
  expect_refusal(truth_linear(double(1e5)), "limit", "2,000")
  expect_refusal(simulate(truth_linear(1)), "argument", "`n` is needed")
})

test_that("coefficients and columns are not misread", {
  expect_identical(
    truth_linear(coef(lm(mpg ~ wt, mtcars)))$slopes,
    coef(lm(mpg ~ wt, mtcars))[2]
  )
  expect_refusal(
    truth_linear(c(a = 1, b = 2), x = cbind(b = 1:3, c = 1)),
    "column",
    "`a`"
  )
  expect_refusal(truth_linear(2, cov = 4), "argument", "`cov`")
  expect_refusal(truth_linear(), "argument", "`beta` is needed")
  expect_refusal(truth_custom(), "argument", "`x` is needed")
  counts <- data.frame(x = 1:20, y = c(0, 0, 1, 2))
  expect_refusal(truth_from_data(sqrt(y) ~ x, counts), "response", "past 0")
})

test_that("a covariance may hold correlations that are all but 0", {
  cov <- toeplitz(0.1^(0:59))
  expect_close(crossprod(truth_linear(rep(1, 60), cov)$root), cov)
  expect_refusal(truth_linear(1:2, diag(c(1, 1e-60))), "argument", "`cov`")
})
