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
    "The same with 100,000 rows",
    "twofold with 1,000 rows",
    0.5,
    half_truth(1, sigma = 3),
    function(truth) study(truth, 1e5),
    function(truth) study(truth, 1000)
  ),
  job(
    "100 x 20 with `I(x1^2)`, three methods",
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
  )
)
