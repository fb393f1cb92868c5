test_that("a row that decides the ranking is named, with its cause", {
  d <- gaussian_data(100, 3, rho = 0, signals = 1)
  d$x1[7] <- 80
  d$x2[2] <- NA
  compared <- compare_predictions(
    list(right = y ~ x1, wrong = y ~ x2),
    d,
    seed = 1
  )
  expect_identical(glance(compared)$best, "wrong")
  losses <- rowMeans(loss_matrices(compared)$right)
  expect_says(
    compared,
    paste0("Row 7 supplies ", round(100 * losses[[6]] / sum(losses)), "%"),
    "Row 7 lies far outside the training data (x1 is 80",
    "the ranking changes: right comes first"
  )
  expect_omits(compared, "overfit")
})

test_that("a far row that is predicted well is named, and changes nothing", {
  d <- gaussian_data(100, 2, signals = 1)
  d[9, c("x1", "y")] <- c(20, coef(lm(y ~ x1, d[-9, ])) %*% c(1, 20))
  compared <- compare_predictions(list(y ~ x1, y ~ x1 + x2), d, seed = 1)
  expect_says(compared, "Row 9 lies far outside")
  d <- gaussian_data(300, 2)
  d$y[5] <- 12
  expect_says(
    compare_predictions(list(y ~ x1, y ~ x1 + x2), d, seed = 1),
    "Row 5 supplies",
    "The ranking is the same without it."
  )
})

test_that("ordinary data earn no caution", {
  for (seed in 1:10) {
    d <- gaussian_data(200, 4, seed)
    expect_omits(compare_predictions(list(y ~ x1, y ~ .), d, seed = 1), "!")
  }
})

test_that("overfitting, and failing to beat the mean, are said plainly", {
  d <- gaussian_data(60, 25, signals = 0)
  compared <- compare_predictions(list(all = y ~ .), d, seed = 1)
  expect_says(compared, "no better than the mean alone", "all, which overfits")
})

test_that("the ranking is checked by fitting again without the row", {
  d <- gaussian_data(100, 2, rho = 0, signals = 1)
  d$x1[7] <- 1000
  models <- list(right = y ~ x1, weak = y ~ I(sign(x1)))
  for (split in list(split_kfold(), split_loo(), split_holdout(test = 1:40))) {
    expect_says(
      compare_predictions(models, d, split, seed = 1),
      "right comes first"
    )
  }
})
