# The loops in C and in R share the samples and folds, and differ by rounding.
# Under a family, tuning is held here to fit()'s 1e-5, and then
# solves the chosen one to 1e-9.
expect_same_loops <- function(
  models,
  truth,
  n = NULL,
  reps = 6,
  ...,
  in_r = 0
) {
  run <- function() {
    simulate_bias_variance(models, truth, n, reps, seed = 1, ...)
  }
  record <- record_in_r
  count <- 0
  local_internal("record_in_r", function(...) {
    count <<- count + 1
    record(...)
  })
  stack <- new_stack
  local_internal("new_stack", function(...) {
    own <- stack(...)
    if (!is.null(own)) replace(own, "hasty", FALSE)
  })
  stacked <- run()
  if (in_r == 0) {
    expect_equal(count, 0)
  } else {
    expect_gte(count, in_r)
  }
  local_internal("new_stack", function(...) NULL)
  looped <- run()
  for (part in c("table", "coefficients", "separated")) {
    expect_close(stacked[[part]], looped[[part]], SEVEN_DIGITS)
  }
}

LINE <- truth_linear(c(1, 0.5, 0), cov = 0.5)

test_that("terms that are computed row by row stay in C", {
  expect_same_loops(
    list(
      y ~ . + I(x1^2),
      y ~ x1 * x2 + log(abs(x3)) + offset(x3),
      y ~ 0 + exp(x1) + I(x2 > 0),
      y ~ poly(x1, 3) + scale(x2),
      y ~ splines::ns(x1, knots = 0, Boundary.knots = c(-2, 2)),
      model_lasso(y ~ .^2 + I(x1^2)),
      model_ridge(y ~ poly(x1, 2, raw = TRUE)),
      model_stepwise(y ~ poly(x1, 2) + x2 * x3, criterion = "cv")
    ),
    LINE,
    c(33, 90)
  )
  expect_same_loops(model_lasso(y ~ .^3 + I(.5^x1) + I(x2^2)), LINE, 7)
})

test_that("so do custom truths, and rows that are drawn from data", {
  custom <- truth_custom(
    function(n) {
      data.frame(
        x = runif(n, 1, 3),
        g = factor(rep_len(c("b", "a"), n), c("b", "a")),
        day = as.Date("2020-01-01") + sample(300, n, TRUE)
      )
    },
    function(d) d$x^2 + (d$g == "b")
  )
  models <- list(y ~ log(x) * g + as.POSIXlt(day)$mon, model_lasso(y ~ x * g))
  expect_same_loops(models, custom, 40)
  cars <- truth_from_data(log(mpg) ~ wt + factor(am), mtcars)
  expect_same_loops(log(mpg) ~ poly(wt, 2) + factor(am), cars, c(32, 50))
})

test_that("so do the numbers that each sample learns for itself", {
  learnt <- list(
    y ~ splines::ns(x1, 3) + splines::bs(x2, 4) + offset(x3 - mean(x3)),
    y ~ I((x1 - mean(x1))^2) * I(x2 > 0),
    y ~ poly(x1, 2):x2,
    model_ridge(y ~ poly(x1, 2)),
    model_stepwise(y ~ splines::ns(x1, 2) + scale(x2))
  )
  expect_same_loops(learnt, LINE, 40, 4)
  expect_same_loops(learnt[[3]], LINE, 20, 103, at = simulate(LINE, 1, 1, 5))
  counts <- truth_linear(c(0.5, 0), family = poisson)
  curve <- y ~ splines::ns(x1, 2) + x2
  expect_same_loops(list(curve, model_lasso(curve)), counts, 60, 4)
  curve <- carb ~ splines::ns(wt, 2)
  cars <- truth_from_data(curve, mtcars, family = poisson)
  expect_same_loops(curve, cars, c(32, 50), 4)
})

test_that("other samples are left to the loop in R", {
  expect_same_loops(y ~ I(x1 > median(x1)), LINE, 30, 3, in_r = 3)
  # The pilot's logarithm reaches this point, but not that of every sample.
  expect_refusal(
    simulate_bias_variance(
      y ~ log(x1 - min(x1) + 1),
      LINE,
      5,
      50,
      data.frame(x1 = -1.5, x2 = 0, x3 = 0),
      seed = 1
    ),
    "value",
    "failed in replicate"
  )
  # Some of these samples lack a level, and others have an aliased column.
  rare <- list(model_ridge(y ~ I(x2 > 1.3)), y ~ x1 + pmax(x2, 1.3))
  for (model in rare) {
    expect_same_loops(model, LINE, 12, 20, in_r = 1)
  }
  expect_refusal(
    simulate_bias_variance(
      y ~ log(x1 + 3.6),
      LINE,
      500,
      99,
      data.frame(x1 = 0, x2 = 0, x3 = 0),
      seed = 1
    ),
    "value",
    "failed in replicate",
    "no finite value"
  )
})

test_that("the size of a stack changes no figure", {
  run <- function() {
    tidy(simulate_bias_variance(y ~ x1 + I(x1^2), LINE, 20, 777, seed = 1))
  }
  # A worker may get any piece of the batches, so not a digit may differ there.
  counts <- truth_linear(c(1, 0), family = poisson)
  few <- function() {
    tidy(simulate_bias_variance(model_lasso(y ~ .), counts, 40, 6, seed = 1))
  }
  expected <- list(run(), few())
  local_internal("MOST_STACKED", c(5, 2^20))
  expect_close(run(), expected[[1]])
  expect_identical(few(), expected[[2]])
})

test_that("the loops agree under a family, separation included", {
  models <- list(
    y ~ . + I(x1^2),
    model_lasso(y ~ .),
    model_ridge(y ~ .),
    model_elastic_net(y ~ 0 + .),
    model_stepwise(y ~ .),
    model_best_subset(y ~ ., "cv")
  )
  for (family in list(binomial, binomial("probit"), poisson, "gamma")) {
    truth <- truth_linear(c(1, 0.5, 0), 0.3, intercept = -1, family = family)
    expect_same_loops(models, truth, 43, 4)
  }
  steep <- truth_linear(c(3, 0), intercept = -1, family = binomial)
  firth <- model_glm(y ~ ., binomial, reduce_bias = TRUE)
  others <- list(firth, model_glm(y ~ x1, quasibinomial), model_ols(y ~ x2))
  expect_same_loops(c(models[c(1, 2, 5)], others), steep, 20, 10)
})

test_that("they agree with offsets, labels and grouped rows", {
  skip_if_not_installed("MASS")
  both <- function(formula, data, ...) {
    truth <- truth_from_data(formula, data, ...)
    models <- list(formula, model_lasso(formula, rule = "1se"))
    expect_same_loops(models, truth, nrow(data) + c(0, 30), 3)
  }
  both(Claims ~ Age + offset(log(Holders)), MASS::Insurance, family = poisson)
  both(cbind(ncases, ncontrols) ~ as.integer(alcgp), esoph)
  both(type ~ glu + bmi, MASS::Pima.tr)
})

test_that("hasty tuning moves the figures by far less than their error", {
  truth <- truth_linear(c(1, 0.5, 0, 0), 0.3, family = binomial)
  run <- function() {
    models <- list(model_lasso(y ~ .), model_ridge(y ~ .))
    tidy(simulate_bias_variance(models, truth, 80, 40, seed = 1))
  }
  hasty <- run()
  local_internal("new_stack", function(...) NULL)
  expect_lt(max(abs(hasty$test.mse - run()$test.mse) / hasty$test.mse.se), 0.1)
})
