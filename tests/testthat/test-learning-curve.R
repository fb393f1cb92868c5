sets_of <- function(d, ...) {
  log <- new.env()
  learning_curve(spy(y ~ id, log), d, ..., seed = 1)
  Filter(function(set) !identical(set$train, set$test), log$sets)
}

test_that("each point equals literal refits on its samples", {
  d <- cbind(mixed_data(60), id = 1:60)
  d$g[c(4, 9)] <- "rare"
  split <- split_kfold(3, 2)
  sets <- sets_of(d, 20, split)
  for (formula in c(y ~ x + g, y ~ splines::ns(x, 2))) {
    errors <- function(side) {
      unlist(lapply(sets, function(set) {
        d$y[set[[side]]] - by_fit(formula)(d[set$train, ], d[set[[side]], ])
      }))
    }
    expect_close(
      unlist(tidy(learning_curve(formula, d, 20, split, seed = 1))[3:4]),
      sqrt(c(mean(errors("train")^2), mean(errors("test")^2))),
      REFIT
    )
  }
})

test_that("the largest size is the comparison's own", {
  d <- gaussian_data(60, 4)
  split <- split_manual(rep(1:5, 12))
  curve <- tidy(learning_curve(list(m = y ~ .), d, split = split))
  expect_named(curve, c("model", "n", "train.rmse", "rmse"))
  expect_close(
    curve$rmse[curve$n == 48],
    tidy(compare_predictions(y ~ ., d, split))$rmse[[1]]
  )
})

test_that("samples are nested, and respect groups and time", {
  d <- transform(gaussian_data(60, 1), id = 1:60, site = rep(1:20, 3), t = 60:1)
  sets <- sets_of(d, c(12, 30), split_kfold(4, 1, site))
  for (k in 1:4) {
    expect_true(all(sets[[k]]$train %in% sets[[k + 4]]$train))
    expect_length(unique(d$site[sets[[k]]$train]), 4)
    expect_false(any(d$site[sets[[k + 4]]$train] %in% d$site[sets[[k]]$test]))
  }
  for (set in sets_of(d, 5, split_rolling(t, horizon = 10))) {
    expect_setequal(d$t[set$train], min(d$t[set$test]) - 1:5)
  }
})

test_that("too few rows leave a blank, and too many are refused", {
  d <- gaussian_data(50, 20)
  curve <- learning_curve(
    list(all = y ~ ., model_ridge(y ~ .)),
    d,
    c(10, 40),
    seed = 1
  )
  expect_identical(is.na(tidy(curve)$rmse), c(TRUE, FALSE, FALSE, FALSE))
  expect_says(curve, "so few rows", "that is overfitting")
  expect_refusal(learning_curve(y ~ ., d, 50), "argument", "from 2 to 45")
  expect_refusal(learning_curve(y ~ ., d, 10), "rows", "21 coefficients")
})
