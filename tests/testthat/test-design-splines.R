# Horner's rule and R's recursion round differently, by about 3^degree ulps.
ROUNDING <- 1e-11

spline_env <- function() {
  list2env(list(ns = splines::ns, bs = splines::bs), parent = baseenv())
}

bare_basis <- function(x) matrix(x, nrow(x), dimnames = list(NULL, colnames(x)))

test_that("bases and their replays equal those of the splines package", {
  skip_if_not_installed("splines")
  withr::local_seed(1)
  env <- spline_env()
  columns <- list(
    c(stats::rnorm(1500), NA, NaN),
    1e9 + stats::rexp(40),
    rep(1:9, c(1, 1, 1, 1, 30, 1, 1, 1, 1)),
    as.Date("2020-01-01") + 1:50
  )
  calls <- expression(
    ns(x),
    ns(x, 1),
    ns(x, 2),
    ns(x, 3),
    splines::ns(df = 4, x),
    ns(x, 9),
    ns(x, 2, intercept = TRUE),
    ns(x, 3, int = TRUE),
    ns(x, 7, intercept = TRUE),
    ns(x, knots = at(x, c(0.6, 0.4))),
    ns(x, 3, Boundary.knots = at(x, c(0.99, 0.01))),
    bs(x),
    bs(x, 6),
    bs(x, 4, degree = 1),
    bs(x, 9, degree = 5, intercept = TRUE),
    bs(x, 5, degree = 2, Boundary.knots = at(x, c(0.01, 0.99)))
  )
  env$at <- function(x, p) {
    ends <- range(as.double(x), na.rm = TRUE)
    ends[[1]] + p * diff(ends)
  }
  for (x in columns) {
    frame <- list(x = x)
    new <- list(x = c(env$at(x, seq(-0.5, 1.5, 0.125)), NA))
    for (call in calls) {
      theirs <- suppressWarnings(eval(call, frame, env))
      named <- spline_call(call, env)
      spline <- read_spline(named, frame, env)
      ours <- suppressWarnings(spline_basis(spline))
      expect_equal(ours, bare_basis(theirs), tolerance = ROUNDING)
      replay <- spline_replay(named, spline)
      expect_equal(
        suppressWarnings(evaluate_in(replay, new, env)),
        bare_basis(suppressWarnings(stats::predict(theirs, new$x))),
        tolerance = ROUNDING
      )
    }
  }
})

test_that("a column that is 0 at every value of x is exactly 0", {
  skip_if_not_installed("splines")
  frame <- list(x = c(0.1, 0.4, 0.7))
  call <- quote(bs(x, knots = 0.4, degree = 2))
  ours <- evaluate_in(call, frame, spline_env())
  expect_identical(ours == 0, bare_basis(eval(call, frame, spline_env())) == 0)
})

test_that("unusual splines are left to the splines package", {
  skip_if_not_installed("splines")
  env <- spline_env()
  frame <- list(x = c(rep(0, 12), 1:20))
  calls <- expression(
    ns(x, 4),
    bs(x, 2),
    bs(x, degree = 9),
    ns(x, 2.5),
    ns(x, knots = 30)
  )
  for (call in calls) {
    expect_identical(
      attempt(evaluate_in(call, frame, env)),
      attempt(eval(call, frame, env))
    )
  }
  expect_error(evaluate_in(quote(ns(x, k = 1, z = 2)), frame, env), "unused")
  expect_warning(
    evaluate_in(quote(bs(x, Boundary.knots = 1:2)), frame, env),
    "beyond boundary knots"
  )
})

test_that("a user's own ns() or log() is not taken for R's", {
  ns <- function(x, df) cbind(x, x^df)
  expect_equal(
    unname(coef(fit(mpg ~ ns(wt, 3), mtcars))),
    unname(coef(lm(mpg ~ wt + I(wt^3), mtcars)))
  )
  log <- function(x) rank(x)
  expect_error(predict(fit(mpg ~ log(wt), mtcars), mtcars), "other rows")
})

test_that("a spline is learnt again unless all its knots are given", {
  skip_if_not_installed("splines")
  is_learnt <- function(model) {
    fit(model, mtcars)$blueprint$variables[[1]]$learnt
  }
  ends <- c(1, 6)
  expect_true(is_learnt(mpg ~ splines::ns(wt, knots = 3)))
  expect_true(is_learnt(mpg ~ splines::ns(wt, 2, Boundary.knots = ends)))
  expect_true(is_learnt(mpg ~ splines::ns(wt, , median(wt), FALSE, ends)))
  expect_false(is_learnt(mpg ~ splines::ns(wt, , 3, FALSE, ends)))
})
