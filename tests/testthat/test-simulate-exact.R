test_that("ridge on one predictor has the hand-worked mean and variance", {
  x <- c(1, 2, 2, 4)
  s <- sum(x^2)
  lambda <- c(0, 5, 25)
  exact <- exact_bias_variance(truth_linear(3, sigma = 2, x = x), lambda, FALSE)
  mean <- 3 * s / (s + lambda)
  variance <- 4 * s / (s + lambda)^2
  expect_close(
    tidy(exact, "coefficients")[c("mean", "variance")],
    data.frame(mean, variance)
  )
  expect_close(exact$coef.error, (mean - 3)^2 + variance)
  expect_close(exact$test.mse, 4 + exact$coef.error * s / 4)
  expect_s3_class(exact[1:2, 1:3], "data.frame", exact = TRUE)
})

test_that("least squares has a variance of p / n of the noise", {
  exact <- exact_bias_variance(
    truth_from_data(mpg ~ wt * factor(am), mtcars),
    0
  )
  expect_close(exact$variance, exact$noise * 4 / 32)
  expect_lt(exact$bias2, 1e-20)
  expect_refusal(
    exact_bias_variance(truth_linear(1), 1),
    "argument",
    "fixed design"
  )
  twins <- truth_linear(1:2, x = cbind(1:5, 2 * 1:5))
  expect_refusal(exact_bias_variance(twins, 0), "value", "dependent")
})

test_that("given slopes are scored by the covariance", {
  truth <- truth_linear(c(a = 2, b = 0.5), 0.9, sigma = 2)
  scores <- score_coefficients(list(p = c(0.6, 1.9), q = c(b = 0.5)), truth)
  expect_close(scores$coef.error, c(3.92, 4))
  expect_close(scores$excess.mse, c(3.92 * 0.1, 4))
  expect_close(scores$test.mse, scores$excess.mse + 4)
  known <- model_known(y ~ b + a, c(7, 1.9, 0.6))
  expect_close(score_coefficients(known, truth)$excess.mse, 0.392)
  fixed <- truth_linear(1, x = c(1, 3, 5, 7))
  expect_close(score_coefficients(3, fixed)$excess.mse, 4 * 5)
  expect_refusal(score_coefficients(1:3, truth), "argument", "2 finite slopes")
  expect_refusal(score_coefficients(c(z = 1), truth), "argument", "`a` and `b`")
})

test_that("the closed form is that of ridge's hat matrix, tall and wide", {
  for (shape in list(c(90, 40), c(8, 7), c(7, 7), c(6, 45))) {
    p <- shape[[2]]
    x <- as.matrix(gaussian_data(shape[[1]], p)[1:p]) + 2
    x[, 3] <- x[, 1] - x[, 2]
    at <- gaussian_data(5, p, seed = 2)[1:p]
    beta <- cos(1:p)
    truth <- truth_linear(beta, sigma = 2, intercept = 3, x = x)
    for (intercept in c(TRUE, FALSE)) {
      z <- cbind(if (intercept) 1, x)
      map <- solve(crossprod(z) + diag(c(if (intercept) 0, rep(5, p))), t(z))
      hat <- cbind(if (intercept) 1, as.matrix(at)) %*% map
      slopes <- utils::tail(map, p)
      exact <- exact_bias_variance(truth, 5, intercept, at)
      expect_close(
        c(exact$bias2, exact$variance),
        c(
          mean((hat %*% (3 + x %*% beta) - 3 - as.matrix(at) %*% beta)^2),
          4 * mean(rowSums(hat^2))
        )
      )
      expect_close(
        tidy(exact, "coefficients")[c("mean", "variance")],
        data.frame(slopes %*% (3 + x %*% beta), 4 * rowSums(slopes^2))
      )
    }
  }
  huge <- truth_linear(1:2, x = cbind(1:5, c(1, 0, 2, 0, 1)) * 1e200)
  expect_refusal(exact_bias_variance(huge, 1), "value", "too large")
})
