# Cross-validation, and the functions that are built on it.

# The default comparison with a twentieth of every predictor missing.
with_gaps <- function(name, model) {
  job(
    paste0("Default comparison with gaps filled, ", name, ", 100,000 x 100"),
    "twofold on the complete data",
    0.2,
    {
      complete <- gappy <- simulated(1e5, 100)
      for (j in 1:100) {
        gappy[[j]][runif(1e5) < 0.05] <- NA
      }
      list(complete = complete, gappy = gappy)
    },
    function(d) compare_predictions(model, d$gappy, missing = "impute"),
    function(d) compare_predictions(model, d$complete)
  )
}

list(
  job(
    "One 10-fold run of least squares, 100,000 x 100",
    "a single `lm()`",
    25,
    simulated(1e5, 100),
    function(d) compare_predictions(y ~ ., d, one_run),
    function(d) lm(y ~ ., d)
  ),
  job(
    "One 10-fold run of logistic regression, 100,000 x 100",
    "a single `glm()`",
    8,
    yes_or_no(1e5, 100),
    function(d) compare_predictions(y ~ ., d, one_run, family = binomial),
    function(d) glm(y ~ ., binomial, d)
  ),
  with_gaps("least squares", model_ols(y ~ .)),
  with_gaps("tuned lasso", model_lasso(y ~ .))
)
