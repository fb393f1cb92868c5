earlier <- function(y, k = 1) {
  y[replace(seq_along(y) - k, seq_len(max(k, 0)), NA)]
}

moving <- function(y, size, f = mean) {
  c(rep(NA, size - 1), apply(embed(y, size), 1, f))
}

series <- function(y = LakeHuron - 570) data.frame(t = seq_along(y), y = c(y))

shuffled <- function(d) d[withr::with_seed(1, sample(nrow(d))), ]

forecast <- function(formula, d, horizon = 4, ...) {
  split <- split_rolling(t, horizon = horizon, ...)
  compare_predictions(formula, d, split, interval = "none")
}

expect_shift <- function(code, k, column = "x") {
  expect_refusal(
    code,
    "comparison",
    paste0("`", column, "` holds `y` from ", k, " step"),
    paste0("`lagged(y, ", k, ")`")
  )
}

expect_allowed <- function(code) expect_s3_class(code, "twofold_comparison")

test_that("a lag is refused just where it would come from after the origin", {
  d <- transform(series(), x = earlier(y, 3))
  expect_allowed(forecast(y ~ x, d, 3))
  expect_allowed(forecast(y ~ x, d, 1, gap = 2))
  expect_shift(forecast(y ~ x, d, 4), 3)
  expect_shift(forecast(y ~ x, d, 1, gap = 3), 3)
  expect_allowed(compare_on_test(y ~ x, reserve_test(d, 0.03, time = t)))
  expect_allowed(compare_predictions(y ~ x, d, seed = 1))

  d$x <- earlier(d$y, -2)
  expect_refusal(forecast(y ~ x, d, 1), "comparison", "2 steps later")
  d$x <- d$y - earlier(d$y)
  expect_refusal(forecast(y ~ x, d, 1), "comparison", "the row's own time")
})

test_that("every way to forecast refuses it, however the model uses it", {
  d <- shuffled(transform(series(), x = earlier(y), z = sin(t)))
  models <- list(
    y ~ .,
    log(y) ~ I(x^2),
    I(y - x) ~ x,
    y ~ z + offset(x),
    model_lasso(y ~ x * z),
    model_custom(y ~ ., lm),
    list(y ~ z, y ~ x)
  )
  for (model in models) {
    expect_shift(forecast(model, d), 1)
  }
  split <- split_rolling(t, horizon = 2)
  expect_shift(compare_predictors(y ~ x + z, d, split = split), 1)
  expect_shift(learning_curve(y ~ x, d, split = split), 1)
  reserved <- reserve_test(d, time = t)
  expect_shift(compare_predictions(y ~ x, reserved$train), 1)
  expect_shift(compare_on_test(y ~ x, reserved), 1)
  expect_equal(glance(reserved)$uses, 0)
})

test_that("what is made of past outcomes is found, with its newest shift", {
  d <- series()
  y <- d$y
  made <- list(
    log(y),
    round((y - mean(y)) / sd(y), 1),
    y > 9,
    rank(y),
    pmin(y, 10),
    as.character(cut(y, 3)),
    y - earlier(y),
    y > earlier(y),
    round(100 * (y / earlier(y, 4) - 1), 1),
    log(y / earlier(y)),
    round(moving(y, 3), 2),
    moving(log(y), 12),
    moving(y, 5, median),
    moving(y, 4, max),
    moving(y, 6, sd),
    c(stats::filter(y, 0.7, "recursive")),
    cumsum(y) / seq_along(y)
  )
  for (x in made) {
    d$x <- earlier(x, 2)
    expect_shift(forecast(y ~ x, shuffled(d)), 2)
    d$x <- earlier(x, 4)
    expect_allowed(forecast(y ~ x, d))
  }
})

test_that("first rows, gaps and rounding do not hide it", {
  d <- transform(series(), x = earlier(moving(y, 3)))
  expect_shift(forecast(y ~ x, na.omit(d)), 1)
  expect_shift(forecast(y ~ x, replace(d, is.na(d), 0)), 1)
  expect_shift(forecast(y ~ x, d[-c(20, 21, 47, 80), ]), 1)
  d$z <- replace(sin(d$t), d$t %% 3 == 0, NA)
  expect_shift(forecast(y ~ x + z, d), 1)
  split <- split_rolling(t, gap = 1)
  expect_shift(compare_predictions(y ~ x + z, d, split, missing = "impute"), 1)
  d$t <- seq(as.Date("2000-01-01"), by = "month", length.out = nrow(d))
  expect_shift(forecast(y ~ x, d), 1)

  d <- transform(series(log(Nile)), x = earlier(y) - earlier(y, 2))
  expect_shift(forecast(y ~ x, round(d, 2)), 1)

  d <- transform(series(), x = replace(earlier(y), 40, 0))
  expect_shift(forecast(y ~ x, d), 1)
  expect_shift(forecast(y ~ x, d[1:9, ], 2), 1)
})

test_that("counts, yes/no outcomes and factors are covered", {
  d <- transform(series(discoveries), x = earlier(moving(y, 3, sum)))
  expect_shift(forecast(model_glm(y ~ x, poisson), d), 1)
  d <- transform(series(), y = factor(y > 9, labels = c("low", "high")))
  d$x <- earlier(d$y)
  expect_shift(forecast(y ~ x, d), 1)
  d$x <- earlier(d$y == "low", 2)
  expect_shift(forecast(y ~ x, d), 2)

  rare <- withr::with_seed(1, rbinom(5000, 1, 0.004))
  for (y in list(rare, cumsum(rare) %% 2)) {
    expect_shift(
      forecast(y ~ x, transform(series(y), x = earlier(y, 3)), 99),
      3
    )
  }
})

test_that("a panel's units are found, or done without", {
  d <- with(ChickWeight, data.frame(id = Chick, t = Time, y = weight))
  d$x <- ave(d$y, d$id, FUN = function(y) earlier(y) / earlier(y, 2))
  expect_shift(forecast(y ~ x, shuffled(d)), 1)
  expect_refusal(forecast(y ~ x, d), "comparison", "`panel`")
  expect_shift(forecast(y ~ x, d[-1]), 1)
  two <- transform(d, a = as.integer(id) %% 7, b = as.integer(id) %/% 7)
  expect_shift(forecast(y ~ x, shuffled(two[-1])), 1)
  d$x <- earlier(d$y)
  expect_shift(forecast(y ~ x, shuffled(d)), 1)

  d <- data.frame(id = rep(1:30, each = 6), t = 1:6)
  d$y <- withr::with_seed(1, rexp(180))
  d$x <- ave(sqrt(d$y), d$id, FUN = earlier)
  expect_shift(forecast(y ~ x, shuffled(d[-1]), 2), 1)
  d$x <- ave(d$y, d$id, FUN = earlier)
  expect_shift(forecast(y ~ x, shuffled(d[-1])[1:160, ], 2), 1)
})

test_that("trends, seasons and good predictors are not taken for lags", {
  for (y in list(AirPassengers, nottem, uspop, co2, austres, sin(1:80 / 5))) {
    d <- transform(
      series(y),
      square = t^2,
      wave = round(cos(t / 5), 2),
      month = factor(t %% 4),
      late = t > 9
    )
    expect_allowed(forecast(y ~ t + square + wave + late, d))
    expect_allowed(forecast(y ~ month, d))
  }
  d <- series()
  d$z <- d$y + withr::with_seed(1, rnorm(98, sd = 0.03))
  d <- transform(d, before = earlier(z), ahead = earlier(z, -1), twice = 2 * y)
  expect_allowed(forecast(y ~ ., d))
  d <- transform(series(rep(0:1, each = 25, 2)), x = earlier(t > 25))
  expect_allowed(forecast(y ~ x + t, d))
  belts <- data.frame(t = 1:192, Seatbelts)
  expect_allowed(forecast(drivers ~ ., belts))
  expect_allowed(forecast(GNP ~ ., transform(longley, t = Year)[-6]))
})

test_that("intervals are given for as many times as the shift, and no more", {
  d <- transform(series(), x = earlier(y, 2))
  trained <- fit(y ~ x, d[1:90, ], time = t)
  interval <- function(rows) predict(trained, d[rows, ], "prediction")
  expect_close(interval(91:92), rbind(interval(91), interval(92)))
  expect_true(all(is.finite(interval(96))))
  expect_shift(interval(91:93), 2)
  expect_close(
    predict(trained, d[91:93, ], "prediction", horizon = 1)[3, ],
    interval(93)[1, ]
  )
  expect_length(predict(trained, d[91:98, ]), 8)
})

test_that("a test set's `horizon` says how old a lag must be", {
  d <- transform(series(), x = earlier(y, 2))
  reserved <- reserve_test(d, time = t)
  expect_refusal(
    compare_on_test(y ~ x, reserved),
    "comparison",
    "`horizon = 2`"
  )
  expect_allowed(compare_on_test(y ~ x, reserved, horizon = 2))

  trained <- fit(y ~ x, d[1:60, ], time = t)
  expect_shift(compare_on_test(trained, d[61:98, ]), 2)
  expect_allowed(compare_on_test(trained, d[61:98, ], horizon = 2))
})

test_that("the lags that twofold makes are left alone, and `panel` is used", {
  d <- with(ChickWeight, data.frame(id = Chick, t = Time, y = weight))
  d <- shuffled(transform(d, x = ave(y, id, FUN = earlier))[d$t <= 20, ])
  split <- split_rolling(t, horizon = 2, panel = id)
  expect_allowed(compare_predictions(y ~ lagged(y), d, split))
  expect_shift(compare_predictions(list(y ~ lagged(y), y ~ x), d, split), 1)

  d <- series()
  trained <- fit(y ~ lagged(y), d[1:60, ], time = t)
  expect_allowed(compare_on_test(trained, d[61:98, ]))
  expect_equal(dim(predict(trained, d[61:70, ], "prediction")), c(10, 3))
})

test_that("a lag is found among more units than the search samples", {
  withr::local_seed(1)
  d <- expand.grid(t = 1:12, id = 1:900)
  d$y <- rnorm(nrow(d))
  so_far <- function(y) earlier(cumsum(y) / seq_along(y), 2)
  d$x <- ave(d$y, d$id, FUN = so_far)
  d$z <- rnorm(nrow(d))
  expect_shift(forecast(y ~ x, shuffled(d), panel = id), 2)
  expect_allowed(forecast(y ~ z, shuffled(d), panel = id))
})

test_that("the statistics of windows are R's own, and absent across a gap", {
  withr::local_seed(1)
  lags <- matrix(round(rnorm(60), 1), 5)
  lags[2, 4] <- NA
  lags[3, 9] <- Inf
  lags[4, ] <- 0.1
  sizes <- c(2, 3, 8)
  each <- expand.grid(row = 1:5, from = c(1, 5), statistic = 1:4, size = sizes)
  by_r <- function(row, from, statistic, size) {
    x <- lags[row, from - 1 + seq_len(size)]
    if (all(is.finite(x))) c(range(x), median(x), sd(x))[[statistic]] else NaN
  }
  found <- window_statistics(lags, c(1, 5), sizes)
  # Only the order of the sums differs.
  expect_equal(c(found), unlist(.mapply(by_r, each, NULL)), tolerance = 1e-14)
  expect_identical(window_statistics(lags, 1, 7)[4, 4], 0)
})
