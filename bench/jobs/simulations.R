# Simulations. The peer is timed on one sample.

neighbours <- toeplitz(0.5^(0:19))

# Half of the twenty slopes are 0.
half_truth <- function(slope, ...) {
  truth_linear(rep(c(slope, 0), each = 10), neighbours, ...)
}

study <- function(truth, n, formula = y ~ .) {
  models <- list(formula, model_ridge(formula), model_lasso(formula))
  simulate_bias_variance(models, truth, n)
}

draw_predictors <- function(n) matrix(rnorm(20 * n), n) %*% chol(neighbours)

own_rows <- function(n = 2000) {
  x <- rnorm(n)
  data.frame(x, g = factor(sample(20, n, TRUE)), y = x + rnorm(n))
}

# Samples of 100 rows about a sine wave, each judged at 2,000 points.
wave_job <- function(name, target, formula, model = formula) {
  draw <- function(n) data.frame(x = runif(n, 0, 6))
  job(
    name,
    "a loop over `lm()`",
    target,
    truth_custom(draw, function(data) sin(data$x), 0.3),
    function(truth) simulate_bias_variance(model, truth, 100, 200),
    function(truth) {
      points <- draw(2000)
      for (i in 1:50) {
        data <- draw(100)
        data$y <- sin(data$x) + rnorm(100, 0, 0.3)
        predict(lm(formula, data), points) - sin(points$x)
      }
    },
    scale = 4
  )
}

list(
  job(
    "1,000 samples of 100 x 20, three methods",
    "a loop over `lm()` and `cv.glmnet()`",
    150,
    half_truth(1, sigma = 3),
    function(truth) study(truth, 100),
    function(truth) {
      x <- draw_predictors(100)
      y <- rowSums(x[, 1:10]) + rnorm(100, 0, 3)
      lm(y ~ x)
      glmnet::cv.glmnet(x, y, alpha = 0)
      glmnet::cv.glmnet(x, y)
    },
    scale = 1000
  ),
  job(
    "1,000 samples of 100,000 x 20, three methods",
    "twofold with 1,000 rows",
    0.5,
    half_truth(1, sigma = 3),
    function(truth) study(truth, 1e5),
    function(truth) study(truth, 1000)
  ),
  job(
    "1,000 samples of 100 x 20 with `I(x1^2)`, three methods",
    "twofold without that term",
    0.5,
    half_truth(1, sigma = 3),
    function(truth) study(truth, 100, y ~ . + I(x1^2)),
    function(truth) study(truth, 100)
  ),
  job(
    "1,000 logistic samples of 200 x 20, three methods",
    "a loop over `glm()` and `cv.glmnet()`",
    40,
    half_truth(1 / 3, family = binomial),
    function(truth) study(truth, 200),
    function(truth) {
      x <- draw_predictors(200)
      y <- rbinom(200, 1, plogis(rowSums(x[, 1:10]) / 3))
      glm(y ~ x, binomial)
      glmnet::cv.glmnet(x, y, family = "binomial", alpha = 0)
      glmnet::cv.glmnet(x, y, family = "binomial")
    },
    scale = 1000
  ),
  wave_job(
    "200 samples of a custom truth, with a spline",
    2,
    y ~ splines::ns(x, 5)
  ),
  wave_job("200 samples of a custom truth, with `poly()`", 2, y ~ poly(x, 5)),
  wave_job(
    "200 samples of a custom truth, with `lm()` as a learner",
    1,
    y ~ x,
    model_custom(y ~ x, function(formula, data) lm(formula, data))
  ),
  job(
    "200 samples of 500 rows like the data, with a factor",
    "a loop over `lm()`",
    2,
    own_rows(),
    function(data) {
      truth <- truth_from_data(y ~ x + g, data)
      simulate_bias_variance(y ~ x + g, truth, 500, 200)
    },
    function(data) {
      data$y <- fitted(lm(y ~ x + g, data))
      for (i in 1:50) {
        drawn <- data[sample(nrow(data), 500, TRUE), ]
        drawn$y <- drawn$y + rnorm(500)
        predict(lm(y ~ x + g, drawn), data)
      }
    },
    scale = 4
  ),
  job(
    "10 Poisson samples of 50,000 x 20",
    "a loop over `glm()`",
    2,
    half_truth(0.1, family = poisson),
    function(truth) simulate_bias_variance(y ~ ., truth, 5e4, 10),
    function(truth) {
      x <- draw_predictors(5e4)
      glm(rpois(5e4, exp(rowSums(x[, 1:10]) / 10)) ~ x, poisson)
    },
    scale = 10
  ),
  job(
    "`simulate()`, 1,000 data sets of 100 x 20",
    "a loop over `rnorm()`",
    2,
    half_truth(1),
    function(truth) simulate(truth, 1000, n = 100),
    function(truth) {
      lapply(1:1000, function(i) {
        x <- draw_predictors(100)
        data.frame(x, y = rowSums(x[, 1:10]) + rnorm(100))
      })
    }
  ),
  job(
    "`simulate()`, 300 outcomes for 2,000 rows",
    "`simulate()` of an `lm()`",
    1,
    own_rows(),
    function(data) simulate(truth_from_data(y ~ x + g, data), 300),
    function(data) {
      lapply(simulate(lm(y ~ x + g, data), 300), \(y) replace(data, "y", y))
    }
  ),
  job(
    "`simulate()`, 200 data sets of 1,000 rows from a custom truth",
    "a loop over the same functions",
    1,
    function(n) data.frame(x = runif(n, 0, 6)),
    function(draw) {
      simulate(truth_custom(draw, \(data) sin(data$x), 0.3), 200, n = 1000)
    },
    function(draw) {
      lapply(1:200, function(i) {
        data <- draw(1000)
        data$y <- sin(data$x) + rnorm(1000, 0, 0.3)
        data
      })
    }
  ),
  job(
    "`truth_linear()`, 1,000 correlated predictors",
    "`chol()`",
    1,
    toeplitz(0.5^(0:999)),
    function(covariance) truth_linear(rep(1, 1000), covariance),
    chol
  ),
  job(
    "`truth_from_data()`, 200,000 rows with a factor",
    "`lm()`",
    2,
    own_rows(2e5),
    function(data) truth_from_data(y ~ x + g, data),
    function(data) lm(y ~ x + g, data)
  ),
  job(
    "`score_coefficients()`, 200 sets of 300 slopes",
    "a loop over their quadratic forms",
    1,
    list(
      covariance = toeplitz(0.5^(0:299)),
      truth = truth_linear(rep(1, 300), toeplitz(0.5^(0:299))),
      slopes = replicate(200, rnorm(300, 1), simplify = FALSE)
    ),
    function(given) score_coefficients(given$slopes, given$truth),
    function(given) {
      score <- function(e) c(sum(e^2), e %*% given$covariance %*% e)
      data.frame(t(vapply(given$slopes, \(b) score(b - 1), double(2))))
    }
  ),
  job(
    "Ridge's bias and variance by formula, 50 penalties, 5,000 x 100",
    "a loop over `solve()`",
    2,
    matrix(rnorm(5e5), 5000),
    function(x) exact_bias_variance(truth_linear(rep(1, 100), x = x), 1:50),
    function(x) {
      gram <- crossprod(scale(x, scale = FALSE))
      lapply(1:50, function(lambda) {
        hat <- solve(gram + diag(lambda, 100), gram)
        bias <- rowSums(hat) - 1
        c(bias %*% gram %*% bias, sum(hat * t(hat)))
      })
    }
  )
)
