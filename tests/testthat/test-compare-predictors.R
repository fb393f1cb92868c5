test_that("each term's row equals a comparison without it", {
  d <- mixed_data()
  d$u[3] <- NA
  split <- split_manual(cbind(rep(1:6, 20), rep(1:6, each = 20)))
  for (make in list(model_ols, model_lasso, function(f) model_custom(f, lm))) {
    formulas <- list(
      x = y ~ h + g + u,
      h = y ~ x + g + u,
      g = y ~ x * h + u,
      u = y ~ x * h + g,
      "x:h" = y ~ x + h + g + u,
      whole = y ~ x * h + g + u
    )
    models <- lapply(formulas, make)
    table <- tidy(compare_predictors(models$whole, d, split, weights = w))
    expected <- tidy(compare_predictions(
      models,
      d,
      split,
      reference = "whole",
      weights = w
    ))
    expect_named(table, c("term", "diff", "diff.low", "diff.high"))
    expect_identical(table$term, names(models)[1:5])
    expect_close(table[-1], expected[1:5, names(table)[-1]], REFIT)
  }
})

test_that("kept terms, fixed sizes and a last term can be left out", {
  d <- mixed_data()
  folds <- split_manual(rep(1:6, 20))
  rmse <- function(model) tidy(compare_predictions(model, d, folds))$rmse
  search <- model_best_subset(y ~ x + z, size = 2, keep = "x")
  expect_close(
    tidy(compare_predictors(search, d, folds))$diff,
    c(rmse(y ~ z)[[1]], rmse(y ~ x)[[1]]) - rmse(y ~ x + z)[[1]]
  )
  lasso <- model_lasso(y ~ x)
  expect_close(
    tidy(compare_predictors(lasso, d, folds))$diff,
    diff(rmse(lasso))
  )
})

test_that("twins each add nothing, and are not called unrelated", {
  d <- transform(gaussian_data(200, 2, rho = 0), twin = x1 + sin(1:200) / 100)
  added <- compare_predictors(y ~ ., d, seed = 1)
  expect_says(added, "worse without x2.", "yet may be associated")
  expect_identical(tidy(compare_predictors(y ~ ., d, terms = "x2"))$term, "x2")
  expect_refusal(
    compare_predictors(y ~ ., d, terms = "x9"),
    "argument",
    "`terms`"
  )
  expect_refusal(compare_predictors(y ~ 1, d), "formula", "no term")
  expect_refusal(compare_predictors(model_known(y ~ x1, 1:2), d), "model")
})

test_that("fits that follow from the whole model's equal fits of their own", {
  d <- transform(mixed_data(), t = 1:120, twin = 2 * x)
  d$rare <- factor(c("a", rep(c("b", "c"), length.out = 119)))
  agrees <- function(formula, split, ...) {
    added <- tidy(compare_predictors(formula, d, split, seed = 1, ...))
    without <- function(term) update(formula, paste(". ~ . -", term))
    models <- c(lapply(added$term, without), whole = formula)
    expected <- tidy(
      compare_predictions(models, d, split, reference = "whole", seed = 1, ...)
    )
    expect_close(
      added[-1],
      expected[seq_along(added$term), names(added)[-1]],
      REFIT
    )
  }
  folds <- split_kfold(5, repeats = 1)
  agrees(y ~ 0 + x + poly(z, 3) + offset(u), folds)
  agrees(y ~ 0 + g + x, folds)
  agrees(y ~ 0 + g + h + x, folds)
  agrees(y ~ splines::ns(x, 3) + h + z, split_kfold(3, repeats = 2))
  agrees(y ~ x + rare + z, folds)
  agrees(y ~ x + twin + z, folds)
  agrees(y ~ x + g + z, split_kfold(40, repeats = 1))
  agrees(y ~ x + g + z, split_holdout(), metric = "mae")
  agrees(y ~ x + g + z, split_rolling(t, horizon = 3))
  agrees(y ~ x + z, split_kfold(3), interval = "nested")
})
