baseline_rows <- function(compared) {
  rows <- augment(compared)
  rows[rows$model == tail(rows$model, 1), ]
}

test_that("under the MAE the baseline is each training set's median", {
  d <- transform(skewed_data(), t = 1:40, n = rep(1:4, 10))
  trains <- function(fold, rows) setdiff(1:40, rows$.row[rows$.fold == fold])
  for (split in list(split_kfold(4, 1), split_loo(), split_holdout())) {
    rows <- baseline_rows(compare_predictions(
      y ~ x,
      d,
      split,
      "mae",
      weights = n
    ))
    expected <- vapply(
      rows$.fold,
      function(fold) {
        median(rep(d$y, d$n)[rep(1:40, d$n) %in% trains(fold, rows)])
      },
      0
    )
    expect_close(rows$.predicted, expected)
    expect_identical(unique(rows$model), "(median only)")
  }
  rows <- baseline_rows(compare_predictions(y ~ x, d, split_rolling(t), "mae"))
  expect_close(rows$.predicted, vapply(20:39, function(n) median(d$y[1:n]), 0))
  scored <- score_predictions(d$y, d$x, "mae", reference = "(median only)")
  expect_close(tidy(scored)$mae[[2]], mean(abs(d$y - median(d$y))))
})

test_that("a winner by the MAE shows what it does to the total", {
  withr::local_seed(1)
  d <- data.frame(x = rnorm(2000), amount = rlnorm(2000, 5, 1.5))
  models <- list(line = amount ~ x, flat = log(amount) ~ 1)
  compared <- compare_predictions(models, d, split_kfold(5, 1), "mae")
  rows <- augment(compared)
  totals <- tapply(rows$.predicted, rows$model, sum)[tidy(compared)$model]
  expect_close(tidy(compared)$ratio, totals / sum(d$amount))
  expect_says(
    compared,
    "rewards predicting the median",
    "Of total",
    "of the observed total",
    "the median alone"
  )
  expect_omits(
    compare_predictions(models, d, split_kfold(5, 1)),
    "median alone"
  )
})

test_that("the baseline has the offset that the models share", {
  d <- transform(mixed_data(), y = 9 * u + z)
  noise <- list(
    a = y ~ w + offset(9 * u),
    b = y ~ h + offset(9 * u) + offset(x)
  )
  folds <- split_manual(rep(1:4, 30))
  compared <- compare_predictions(noise, d, folds)
  expect_close(
    baseline_rows(compared)$.predicted,
    held_out(y ~ offset(9 * u), d, folds)
  )
  expect_says(compared, "baseline has the offset")
  expect_omits(compared, "better than the mean alone;")

  d$y <- exp(d$z) * d$w
  for (metric in c("rmse", "mae")) {
    score <- function(formula) {
      tidy(compare_predictions(
        formula,
        d,
        folds,
        metric,
        scale = "original"
      ))$mse
    }
    expect_close(
      score(log(y) ~ h + offset(log(w)))[[2]],
      score(log(y) ~ offset(log(w)))[[1]]
    )
  }
})

test_that("learners with an exposure are set against one rate", {
  d <- data.frame(e = c(1, 10, 2, 20, 5), y = c(1, 12, 3, 33, 10))
  learner <- model_custom(y ~ offset(log(e)), function(formula, data) {
    glm(formula, poisson, data)
  })
  rows <- baseline_rows(compare_predictions(learner, d, split_loo()))
  expect_close(rows$.predicted, d$e * (59 - d$y) / (38 - d$e))
})

test_that("a logged offset for an outcome that is not logged is refused", {
  skip_if_not_installed("MASS")
  d <- transform(
    MASS::Insurance,
    log_holders = log(Holders),
    cost = Claims * 99.5
  )
  formulas <- c(
    Claims ~ District + offset(log(Holders)),
    Claims ~ District + offset(log_holders),
    cost ~ District + stats::offset((log(Holders)))
  )
  for (formula in formulas) {
    for (door in doors()[c("fit", "explain", "compare", "adjustment")]) {
      expect_refusal(door(formula, d), "term", "Poisson")
    }
  }
  d$logged <- log(d$Claims + 0.5)
  formulas <- c(
    Claims ~ District + offset(I(log(Holders))),
    log1p(Claims) ~ District + offset(log(Holders)),
    logged ~ District + offset(log(Holders))
  )
  for (formula in formulas) {
    expect_close(coef(fit(formula, d)), coef(lm(formula, d)))
  }
})
