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

# The held-out errors of 10 folds, with no interval.
by_loop <- function(d, fit_to, folds = sample(rep_len(1:10, nrow(d)))) {
  lapply(split(seq_len(nrow(d)), folds), function(held) {
    d$y[held] - predict(fit_to(d[-held, ]), d[held, ], type = "response")
  })
}

by_holdout <- function(d) {
  held <- sample(nrow(d), nrow(d) / 5)
  predict(lm(y ~ ., d[-held, ]), d[held, ])
}

# `...` go to compare_predictions().
one_run_of <- function(name, data, formula, family = NULL, ...) {
  data <- rlang::enquo(data)
  fit_to <- function(d) {
    if (is.null(family)) lm(formula, d) else glm(formula, family, d)
  }
  job(
    paste("One 10-fold run", name),
    if (is.null(family)) "a loop over `lm()`" else "a loop over `glm()`",
    2,
    !!data,
    function(d) compare_predictions(formula, d, one_run, family = family, ...),
    function(d) by_loop(d, fit_to)
  )
}

# Numbers, text, weights and an outcome that is positive.
households <- function(n) {
  d <- simulated(n, 10)[c(1:4, 11)]
  d$town <- paste0("t", sample(20, n, TRUE))
  d$w <- runif(n, 0.5, 2)
  d$y <- exp(d$y / 8)
  d
}

curved <- y ~ splines::ns(x1, 4) + splines::ns(x2, 4) + x3
mixed <- y ~ x1 * x2 + x3 + x4 + town

list(
  one_run_of("of least squares, 100 x 10", simulated(100, 10), y ~ .),
  one_run_of("of least squares, 500 x 400", simulated(500, 400), y ~ .),
  one_run_of("with two `ns()` terms, 200 rows", simulated(200, 10), curved),
  one_run_of("with two `ns()` terms, 200,000 rows", simulated(2e5, 10), curved),
  one_run_of(
    "with `poly()` and `scale()`, 100,000 rows",
    simulated(1e5, 10),
    y ~ poly(x1, 3) + scale(x2) + x3
  ),
  one_run_of(
    "with text and weights, 50,000 rows",
    households(5e4),
    mixed,
    weights = w
  ),
  one_run_of(
    "of a logged outcome, 50,000 rows",
    households(5e4),
    update(mixed, log(y) ~ .)
  ),
  one_run_of(
    "of logistic regression, 200 x 10",
    yes_or_no(200, 10),
    y ~ .,
    binomial
  ),
  one_run_of(
    "of a gamma model with text, 20,000 rows",
    households(2e4),
    mixed,
    Gamma("log")
  ),
  job(
    "Leave-one-out least squares, 50,000 x 20",
    "`lm()` and `hatvalues()`",
    2,
    simulated(5e4, 20),
    function(d) compare_predictions(y ~ ., d, split_loo()),
    function(d) {
      fitted <- lm(y ~ ., d)
      mean((residuals(fitted) / (1 - hatvalues(fitted)))^2)
    }
  ),
  job(
    "One 10-fold run by 500 groups, 50,000 x 20",
    "a loop over `lm()`",
    2,
    transform(simulated(5e4, 20), id = sample(500, 5e4, TRUE)),
    function(d) {
      compare_predictions(y ~ . - id, d, split_kfold(repeats = 1, group = id))
    },
    function(d) by_loop(d, function(d) lm(y ~ . - id, d), d$id %% 10)
  ),
  job(
    "One 10-fold run of a `model_custom()` tree, 5,000 x 10",
    "a loop over `rpart()`, with a fit to all rows",
    1,
    simulated(5000, 10),
    function(d) {
      tree <- model_custom(y ~ ., \(formula, data) rpart::rpart(formula, data))
      compare_predictions(tree, d, one_run)
    },
    function(d) {
      lapply(split(1:5000, 1:10), function(held) {
        predict(rpart::rpart(y ~ ., d[-held, ]), d[held, ])
      })
      predict(rpart::rpart(y ~ ., d), d)
    }
  ),
  job(
    "`reserve_test()` and `compare_on_test()`, 100,000 x 20",
    "`lm()` and `predict()`",
    2,
    simulated(1e5, 20),
    function(d) compare_on_test(y ~ ., reserve_test(d, 0.2)),
    by_holdout
  ),
  job(
    "`split_holdout()`, 100,000 x 20",
    "`lm()` and `predict()`",
    2,
    simulated(1e5, 20),
    function(d) compare_predictions(y ~ ., d, split_holdout()),
    by_holdout
  ),
  job(
    "`split_manual()` with 5 folds, 20,000 x 20",
    "a loop over `lm()`",
    2,
    simulated(2e4, 20),
    function(d) compare_predictions(y ~ ., d, split_manual(rep(1:5, 4000))),
    function(d) by_loop(d, function(d) lm(y ~ ., d), rep(1:5, 4000))
  ),
  job(
    "`compare_predictors()`, 20,000 x 60",
    "twofold's one comparison",
    0.1,
    simulated(2e4, 60),
    function(d) compare_predictors(y ~ ., d),
    function(d) compare_predictions(y ~ ., d)
  ),
  job(
    "`compare_predictors()`, logistic, one run, 2,000 x 10",
    "a loop over `glm()`",
    2,
    yes_or_no(2000, 10),
    function(d) compare_predictors(y ~ ., d, one_run, family = binomial),
    function(d) by_loop(d, function(d) glm(y ~ ., binomial, d)),
    scale = 11
  ),
  job(
    "`learning_curve()`, 40,000 x 20",
    "twofold's one 10-fold run",
    1 / 30,
    simulated(4e4, 20),
    function(d) learning_curve(y ~ ., d),
    function(d) compare_predictions(y ~ ., d, one_run)
  ),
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
