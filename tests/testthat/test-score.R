test_that("hand-worked errors give their metrics", {
  score <- function(...) {
    errors <- list(...)
    observed <- seq_along(errors[[1]])
    tidy(score_predictions(observed, lapply(errors, function(e) observed - e)))[
      1:2,
    ]
  }
  first <- score(c(1, -2, 2, -1), c(0.5, -1, 1, -0.5))
  expect_identical(first$mse, c(2.5, 0.625))
  expect_identical(round(first$rmse, 4), c(1.5811, 0.7906))
  second <- score(c(2, -2, 1, -1), c(1, -1, 2, -1))
  expect_identical(round(second$rmse, 4), c(1.5811, 1.3229))
  expect_identical(second$mae, c(1.5, 1.25))
  expect_identical(
    round(score(c(1, -1, 2), c(0.5, -0.5, 1))$rmse, 4),
    c(1.4142, 0.7071)
  )

  risk <- tidy(score_predictions(
    c(3, 5, 7, 9),
    list(without = 4:7, with = c(3, 5, 7, 8))
  ))
  expect_identical(round(risk$rmse[1:2], 4), c(1.2247, 0.5))
  expect_close(risk$r.squared, 1 - c(1.5, 0.25, 5) / 5)
})

THREE_MODELS <- list(a = y ~ x + z, b = y ~ z, c = y ~ u + z)

test_that("intervals follow the documented rule for each metric", {
  d <- mixed_data()
  # Errors with no tail, so that nothing is added for one.
  d$y <- 2 * d$x + d$z + 4 * sin(1:120)
  run <- function(...) {
    compare_predictions(THREE_MODELS, d, split_kfold(6, 3), seed = 1, ...)
  }
  tukey <- function(df) qtukey(0.95, 3, df) / sqrt(2)
  for (metric in c("mse", "mae")) {
    losses <- loss_matrices(
      run(),
      if (metric == "mae") abs else function(e) e^2
    )
    row <- tidy(run(metric = metric))[2, ]
    estimate <- mean(losses$b)
    ratios <- exp(c(-1, 1) * half_by_hand(losses$b, 6) / estimate)
    expect_close(
      c(row$conf.low, row$conf.high),
      estimate * (ratios + c(0, 2 / 120))
    )
    expect_close(row$diff, mean(losses$b - losses$a))
    half <- half_by_hand(losses$b - losses$a, 6, tukey)
    expect_close(
      c(row$diff.low, row$diff.high),
      row$diff * c(1, 1 + 2 / 120) + half * c(-1, 1 + half / estimate)
    )
    named <- tidy(run(metric = metric, reference = "b"))[1, ]
    half <- half_by_hand(losses$b - losses$a, 6)
    expect_close(
      c(named$diff.low, named$diff.high),
      -row$diff * c(1 + 2 / 120, 1) + half * c(-1 - half / estimate, 1)
    )
  }
  mse <- tidy(run(metric = "mse"))
  rmse <- tidy(run())
  expect_close(rmse$conf.high, sqrt(mse$conf.high))
  expect_close(rmse$diff.low, mse$diff.low / (rmse$rmse + rmse$rmse[[1]]))
  expect_close(
    rmse$diff.high,
    sqrt(mse$mse[[1]] + mse$diff.high) - rmse$rmse[[1]]
  )
  expect_true(all(tidy(run(level = 0.8))$conf.high < rmse$conf.high))
})

test_that("weights and groups enter the interval as documented", {
  d <- transform(mixed_data(), site = rep(1:15, 1:15))
  compared <- compare_predictions(
    list(m = y ~ x + z),
    d,
    split_kfold(5, group = site),
    "mae",
    weights = w,
    seed = 1
  )
  losses <- loss_matrices(compared, abs)$m
  estimate <- weighted.mean(rowMeans(losses), d$w)
  shares <- c(rowsum(d$w, d$site)) / sum(d$w)
  units <- rowsum(d$w * (losses - estimate) / mean(d$w), d$site) / 8
  units <- units * sqrt((14 / 15) / (1 - shares))
  quantile <- function(df) qt(0.975, min(df, 1 / sum(shares^2) - 1))
  expect_close(tidy(compared)$mae[[1]], estimate)
  expect_close(
    tidy(compared)$conf.low[[1]],
    estimate * exp(-half_by_hand(units, 5, quantile) / estimate)
  )
})

test_that("persistent losses count as fewer blocks of time", {
  errors <- c(rep(0, 60), 2 + sin(1:60 / 6))
  d <- data.frame(x = rep(c(-1, 1), 60), y = errors, t = 1:120)
  row <- tidy(compare_predictions(
    model_known(y ~ x, c(0, 0)),
    d,
    split_rolling(t),
    "mae"
  ))[1, ]
  # The lag-one correlation passes 3 / 4, so 4 blocks count as 1.
  expect_gt(acf(errors[61:120], plot = FALSE)$acf[[2]], 3 / 4)
  expect_close(row$conf.high / row$mae - row$mae / row$conf.low, 2)
})

test_that("a holdout scores as its predictions do when passed in", {
  d <- mixed_data()
  train <- d[1:80, ]
  predicted <- lapply(THREE_MODELS, function(formula) {
    by_lm(formula)(train, d[81:120, ])
  })
  scored <- tidy(score_predictions(
    d$y[81:120],
    predicted,
    baseline = mean(train$y)
  ))
  compared <- compare_predictions(THREE_MODELS, d, split_holdout(test = 81:120))
  expect_close(tidy(compared)[names(scored)], scored)
  expect_close(
    tidy(compared)$train.r.squared[[1]],
    summary(lm(y ~ x + z, train))$r.squared
  )
  losses <- loss_matrices(compared)$a
  expect_close(
    scored$conf.low[[1]]^2,
    mean(losses) * exp(-half_by_hand(losses, 1) / mean(losses))
  )
})

test_that("a single run widens its interval by what training adds", {
  d <- gaussian_data(60, 8)
  folds <- rep(1:5, 12)
  for (split in list(split_loo(), split_manual(cbind(folds, 6 - folds)))) {
    compared <- compare_predictions(
      list(a = y ~ x1 + x2 + x3, b = y ~ .),
      d,
      split,
      "mse",
      "a"
    )
    table <- tidy(compared)
    losses <- lapply(loss_matrices(compared), function(x) x[, 1, drop = FALSE])
    ratio <- table$mse / table$train.rmse^2
    expect_close(
      table$conf.low[[2]],
      table$mse[[2]] *
        exp(-sqrt(ratio[[2]]) * half_by_hand(losses$b, 1) / table$mse[[2]])
    )
    predicted <- split(augment(compared)$.predicted, augment(compared)$model)
    noise <- sum((table$mse - table$train.rmse^2)[1:2]) /
      2 /
      mean((predicted$a - predicted$b)^2)
    expect_close(
      table$diff[[2]] - table$diff.low[[2]],
      sqrt(max(1 + min(noise, 1), ratio[1:2])) *
        half_by_hand(losses$b - losses$a, 1)
    )
  }
})

test_that("intervals can be skipped, and need three units", {
  expect_true(all(is.na(
    tidy(compare_predictions(y ~ x, mixed_data(), interval = "none"))$conf.low
  )))
  expect_says(score_predictions(1:2, c(1, 3)), "at least 3 scored rows")
})

test_that("the best of equal models is corrected, and a clear winner is not", {
  withr::local_seed(1)
  ratios <- replicate(60, {
    observed <- rnorm(40)
    guesses <- replicate(15, observed + rnorm(40), simplify = FALSE)
    unlist(glance(score_predictions(observed, guesses, "mse"))[3:4])
  })
  # Every model's true MSE is 1. The mean of 60 has a standard error of 0.02.
  expect_lt(mean(ratios["estimate", ]), 0.72)
  expect_lt(abs(mean(ratios["corrected", ]) - 1), 0.08)

  clear <- compare_predictions(list(y ~ x1 + x2, y ~ x3), gaussian_data(500, 3))
  expect_identical(glance(clear)$corrected, glance(clear)$estimate)
  expect_says(clear, "Allowing for having picked the best of 2")
})

test_that("the correction ignores row order and leaves R's stream alone", {
  d <- gaussian_data(300, 3)
  guesses <- list(a = d$x1 + d$x2, b = d$x2 + d$x3)
  withr::local_seed(5)
  before <- .Random.seed
  scores <- glance(score_predictions(d$y, guesses))
  expect_identical(.Random.seed, before)
  expect_close(
    glance(score_predictions(rev(d$y), lapply(guesses, rev))),
    scores
  )
})

test_that("rounding is never taken for a difference", {
  compared <- compare_predictions(
    list(a = y ~ x + z, b = y ~ I(x + z) + I(x - z)),
    mixed_data(),
    seed = 1
  )
  expect_identical(
    unlist(
      tidy(compared)[2, c("diff", "diff.low", "diff.high")],
      use.names = FALSE
    ),
    c(0, 0, 0)
  )
  expect_identical(glance(compared)$best, "a")
  expect_says(compared, "a and b make the same predictions.")
  expect_says(
    compare_predictions(y ~ x, transform(mixed_data(), y = 3)),
    "same predictions"
  )
  expect_says(
    score_predictions(1:9, list(perfect = 1:9, off = 2:10)),
    "perfect predicts better than off"
  )
})

test_that("given predictions share one row filter and are checked", {
  scored <- score_predictions(
    c(1, 2, NA, 4, 5),
    data.frame(a = c(NA, 2, 3, 5, 5), b = 1:5),
    weights = c(1, 0, 1, 1, 3)
  )
  expect_identical(unique(augment(scored)$.row), 4:5)
  expect_close(tidy(scored)$mse[1:2], c(0.25, 0))
  expect_refusal(
    score_predictions(1:4, list(a = 1:3)),
    "argument",
    "`a` has 3 values"
  )
  expect_refusal(score_predictions(1:3, c(1, Inf, 3)), "value", "row 2")
  expect_refusal(score_predictions(c("1", "2", "n/a"), 1:3), "text", "\"n/a\"")
  expect_refusal(
    score_predictions(factor(1:3), 1:3),
    "argument",
    "must hold numbers"
  )
})

test_that("a hopeless rival leaves the corrected error as it is", {
  withr::local_seed(1)
  for (n in c(60, 600)) {
    observed <- rnorm(n)
    close <- list(a = observed + rnorm(n), b = observed + rnorm(n))
    # The first is best but for one row, so it wins a third of the resamples.
    hopeless <- list(
      erratic = replace(observed + rnorm(n, sd = 0.9), 7, 3 * sqrt(n)),
      poor = observed + rnorm(n, sd = 3)
    )
    scores <- glance(score_predictions(observed, close))
    expect_gt(scores$corrected, scores$estimate)
    expect_close(
      glance(score_predictions(observed, c(hopeless, close)))$corrected,
      scores$corrected
    )
  }
})

test_that("a difference has possible limits, however erratic the rival", {
  withr::local_options(cli.progress_show_after = Inf)
  models <- list(line = mpg ~ wt, wild = mpg ~ poly(hp, 6))
  for (metric in c("rmse", "mse", "mae")) {
    for (interval in c("auto", "nested")) {
      run <- function(reference) {
        tidy(compare_predictions(
          models,
          mtcars,
          split_kfold(3, 2),
          metric,
          reference,
          interval = interval,
          seed = 1
        ))
      }
      table <- run("line")
      expect_true(all(table$diff.low >= -table[[metric]][[1]]))
      expect_true(all(table$diff.low <= table$diff))
      expect_close(run("wild")$diff.high[[1]], -table$diff.low[[2]])
    }
  }
})

test_that("a far better forecast is told apart on a few blocks of time", {
  months <- ggplot2::economics[seq(1, 574, 3), ]
  d <- data.frame(embed(months$unemploy / months$pop, 3), t = 3:192)
  compared <- compare_predictions(X1 ~ X2 + X3, d, split_rolling(t))
  expect_says(compared, "predicts better than the mean alone")
  expect_gt(tidy(compared)$diff.low[[2]], 0)
})

test_that("a difference from a perfect model has the other's own limits", {
  errors <- rep(c(0.1, -0.1, 3), c(3, 3, 2))
  table <- tidy(score_predictions(1:8, list(1:8, 1:8 + errors)))
  expect_close(table$diff.low[[2]], table$conf.low[[2]])
  expect_lte(table$diff.high[[2]], table$conf.high[[2]])
})
