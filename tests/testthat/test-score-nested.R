test_that("every pair of folds is left out, for each kind of loop", {
  d <- mixed_data(48)
  d$g[5] <- "rare"
  fold <- rep(1:6, 8)
  models <- list(
    plain = y ~ x + z,
    learnt = y ~ splines::ns(x, 2) + g,
    custom = model_custom(y ~ x, lm)
  )
  contest <- new_contest(as_models(models), d, split_manual(fold), NULL)
  runs <- run_contest(contest, pairs_plan(contest$plan), identity)
  for (name in names(models)) {
    expected <- vapply(
      1:6,
      function(k) {
        refit_folds(cbind(d, fold), fold, function(train, test) {
          by_fit(models[[name]])(train[train$fold != k, ], test)
        })
      },
      double(48)
    )
    expect_close(runs[[name]]$predicted[, 1], c(expected), REFIT)
  }
})

test_that("nested intervals follow the published algorithm", {
  # Errors with no tail, so that nothing is added for one.
  d <- transform(gaussian_data(40, 6), y = x1 + (-1)^(1:40))
  k <- 4
  compared <- compare_predictions(
    y ~ .,
    d,
    split_kfold(k, 1),
    "mse",
    interval = "nested",
    seed = 1
  )
  # The same stream gives the same folds: a run, then a seed for its fits.
  withr::local_seed(1)
  draw <- function() list(deal_folds(40, k), draw_seed())[[1]]
  draw()
  loss <- function(rows, fold) {
    (d$y[rows] - refit_folds(d[rows, ], fold[rows], by_lm(y ~ .)))^2
  }
  repeats <- replicate(50, {
    fold <- draw()
    outer <- loss(1:40, fold)
    inner <- vapply(1:k, function(j) mean(loss(fold != j, fold)), 0)
    c(
      a = mean((inner - tapply(outer, fold, mean))^2),
      b = mean(tapply(outer, fold, var) / 10),
      inner = mean(inner),
      outer = mean(outer),
      naive = var(outer) / 40
    )
  })
  m <- as.list(rowMeans(repeats))
  se <- sqrt(min(max((m$a - m$b) * (k - 1) / k, m$naive), k * m$naive))
  centre <- m$inner - (1 + (k - 2) / k) * (m$inner - m$outer)
  expect_close(
    unlist(tidy(compared)[1, c("conf.low", "conf.high")]),
    centre +
      c(-1, 1) * qnorm(0.975) * se +
      c(0, 2 / 40 * tidy(compared)$mse[[1]]),
    REFIT
  )
  expect_says(compared, "nested cross-validation")
})

test_that("nested intervals take tuning, groups, weights and scales", {
  d <- transform(mixed_data(60), site = rep(1:20, 3), y = exp(y / 5))
  table <- tidy(compare_predictions(
    list(y ~ x, model_lasso(log(y) ~ x + z), model_known(y ~ x, c(1, 0.5))),
    d,
    split_kfold(6, 1, site),
    interval = "nested",
    weights = w,
    seed = 1
  ))
  expect_true(all(table$diff.low <= table$diff & table$diff <= table$diff.high))
  expect_refusal(
    compare_predictions(y ~ x, d, split_loo(), interval = "nested"),
    "split",
    "split_kfold()"
  )
  expect_refusal(
    compare_predictions(y ~ x, d[1:15, ], interval = "nested"),
    "split",
    "fewer folds"
  )
})
