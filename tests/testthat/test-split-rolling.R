# Simulated: two rows a day on 30 days with gaps between them, in no order.
daily_data <- function() {
  data <- mixed_data(60)
  data$day <- as.Date("2024-01-01") + rep((1:30)^2, 2)[order(data$u)]
  data$rank <- match(data$day, sort(unique(data$day)))
  data
}

roll_by_hand <- function(
  d,
  predictor,
  initial,
  horizon = 1,
  gap = 0,
  window = Inf
) {
  predicted <- rep(NA_real_, nrow(d))
  for (origin in seq(initial, 29 - gap, horizon)) {
    test <- d$rank %in% (origin + gap + 1:horizon)
    train <- d$rank <= origin & d$rank > origin - window
    predicted[test] <- predictor(d[train, ], d[test, ])
  }
  predicted[!is.na(predicted)]
}

test_that("rolling origins equal literal refits, in the order of time", {
  d <- daily_data()
  settings <- list(
    list(initial = 15),
    list(initial = 12, horizon = 4, gap = 3),
    list(initial = 10, horizon = 3, window = 8)
  )
  for (formula in c(y ~ x + z + day, y ~ splines::ns(z, 2) + g)) {
    for (setting in settings) {
      split <- do.call(split_rolling, c(list("day"), setting))
      expect_close(
        held_out(formula, d, split),
        do.call(roll_by_hand, c(list(d, by_fit(formula)), setting)),
        REFIT
      )
    }
  }
  expect_close(
    held_out(y ~ x, d, split_rolling(day)),
    roll_by_hand(d, by_lm(y ~ x), 15),
    REFIT
  )
})

test_that("more origins than one call to C holds", {
  d <- cbind(gaussian_data(90, 2), t = 1:90)
  expected <- vapply(
    11:90,
    function(i) by_lm(y ~ x1)(d[1:(i - 1), ], d[i, ]),
    0
  )
  expect_close(held_out(y ~ x1, d, split_rolling(t, 10)), expected, REFIT)
})

test_that("tuning within an origin uses only earlier rows, in order", {
  d <- daily_data()
  lasso <- model_lasso(y ~ x + z + u)
  split <- split_rolling(day, 20, horizon = 5)
  expect_close(
    held_out(lasso, d, split),
    roll_by_hand(d, by_fit(lasso, time = "day"), 20, 5),
    REFIT
  )
  expect_says(fit(lasso, d, time = day), "rolling origins")
  later <- transform(d, y = y + 100 * (rank > 20))
  first <- d$rank[d$rank > 20] <= 25
  expect_identical(
    held_out(lasso, later, split)[first],
    held_out(lasso, d, split)[first]
  )
  expect_refusal(
    compare_predictions(model_lasso(y ~ x, tuning = split_kfold()), d, split),
    "split",
    "later rows"
  )
})

test_that("row order changes no score or interval", {
  d <- daily_data()
  run <- function(data) {
    compare_predictions(
      list(y ~ x, model_ridge(y ~ x + z)),
      data,
      split_rolling(day)
    )
  }
  expect_close(tidy(run(d[60:1, ])), tidy(run(d)), REFIT)
  expect_close(glance(run(d[60:1, ])), glance(run(d)), REFIT)
})

test_that("persistent errors widen the interval", {
  withr::local_seed(1)
  noise <- as.numeric(arima.sim(list(ar = 0.9), 600))
  width <- function(y) {
    d <- data.frame(y, x = rnorm(600), t = 1:600)
    table <- tidy(compare_predictions(y ~ x, d, split_rolling(t, horizon = 50)))
    table$rmse[[1]] / table$conf.low[[1]] - 1
  }
  expect_gt(width(noise), 1.5 * width(sample(noise)))
  expect_identical(max(block_times(400)), 20L)
  expect_identical(max(block_times(410, 0.8)), 9L)
  expect_identical(block_times(3, 0.9), 1:3)
})

test_that("a time must have an order, and enough values", {
  d <- daily_data()
  run <- function(...) compare_predictions(y ~ x, d, split_rolling(...))
  expect_refusal(run(format(day)), "text", "dates as text")
  expect_refusal(run(g), "column", "no order")
  expect_refusal(run(day, 30), "split", "31 distinct times")
  expect_refusal(run(day, horizon = 0), "argument", "`horizon`")
  expect_refusal(split_rolling(), "argument", "`time`")
  d$day[4] <- NA
  expect_says(run(day), "day is missing")
})

test_that("`.` keeps the time, and leaves out what is unavailable", {
  d <- daily_data()[c("y", "x", "z", "day")]
  split <- split_rolling(day)
  expect_identical(
    held_out(y ~ ., d, split, unavailable = "z"),
    held_out(y ~ x + day, d, split)
  )
  expect_named(
    coef(fit(y ~ ., d, unavailable = "z")),
    c("(Intercept)", "x", "day")
  )
  expect_refusal(
    compare_predictions(
      list(a = y ~ x, b = y ~ log(abs(z))),
      d,
      unavailable = "z"
    ),
    "comparison",
    "\"b\" uses `z`"
  )
  expect_refusal(
    compare_predictions(y ~ x, d, unavailable = "zz"),
    "column",
    "`zz`"
  )
})

test_that("random folds and grouped folds disagree on the chicks", {
  models <- list(
    diet = weight ~ Time + Diet,
    chick = weight ~ Time + factor(Chick)
  )
  winner <- function(split) {
    glance(compare_predictions(models, ChickWeight, split, seed = 1))$best
  }
  expect_identical(winner(split_kfold(5, 1)), "chick")
  expect_identical(winner(split_kfold(5, 1, Chick)), "diet")
})
