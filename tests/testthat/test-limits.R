# tools/try-limits.R tries every limit, with its memory.

test_that("held-out predictions are counted with the baseline's", {
  d <- data.frame(x = sin(1:100001), y = cos(1:100001))
  often <- split_kfold(repeats = 1000)
  expect_refusal(
    compare_predictions(y ~ x, d, often, metric = "mae"),
    "limit",
    "200,002,000 held-out predictions"
  )
  expect_refusal(
    compare_predictors(y ~ x + I(x^2) + I(x^3), d, split = often),
    "limit",
    "500,005,000 held-out predictions"
  )
})

test_that("a factor is not written out past the limit", {
  d <- data.frame(g = factor(1:4000 %% 1001), y = sin(1:4000))
  x <- fit(y ~ g, d)
  new <- d[rep(1:1000, 1001), ]
  expect_refusal(model.matrix(x, new), "limit", "1,001,000,000 values")
  expect_refusal(
    exact_bias_variance(truth_from_data(y ~ g, d), 1, at = new),
    "limit",
    "1,001,000,000 values",
    "written out"
  )
})
