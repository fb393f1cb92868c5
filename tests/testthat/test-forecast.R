rolling_by_hand <- function(d, origins, steps, gap = 0, ...) {
  forecasts <- rep(NA_real_, nrow(d))
  for (origin in origins) {
    own <- d$t > origin + gap & d$t <= origin + gap + steps
    forecasts[own] <- forecast_by_hand(d, origin, gap + steps, ...)[own]
  }
  forecasts
}

# Two lags use up the first two times, so 16 more end at time 18.
roll <- function(model, d, horizon = 4, ...) {
  split <- split_rolling(t, 16, horizon, ..., panel = "id")
  forecasts_of(compare_predictions(model, d, split, interval = "none"), nrow(d))
}

test_that("rolling forecasts equal a loop, over a horizon and a gap", {
  d <- dynamic_panel()
  learn <- learn_by_lm(y ~ y1 * x + y2 + g)
  ours <- y ~ lagged(y) * x + lagged(y, 2) + g
  expect_close(roll(ours, d), rolling_by_hand(d, c(18, 22, 26), 4, 0, learn))
  expect_close(roll(ours, d, 1), rolling_by_hand(d, 18:29, 1, 0, learn))
  expect_close(
    roll(ours, d, 3, gap = 2),
    rolling_by_hand(d, c(18, 21, 24, 27), 3, 2, learn)
  )
  expect_close(
    roll(y ~ lagged(y, 1:2) | id, d, window = 10),
    rolling_by_hand(d, c(18, 22, 26), 4, 0, function(train) {
      learn_by_lm(y ~ y1 + y2 + id)(train[train$t > max(train$t) - 10, ])
    })
  )
})

test_that("origins that share their fits equal refits, and the others refit", {
  d <- dynamic_panel(8)
  # The first origin can't estimate `z`, and has not seen the level "s".
  d$z <- d$w * (d$t > 19)
  d$g[d$t %in% c(24, 29) & d$id == "a"] <- "s"
  by_hand <- function(learn, ...) {
    suppressWarnings(rolling_by_hand(d, c(18, 22, 26), 4, 0, learn, ...))
  }
  expect_close(
    roll(y ~ lagged(y, 1:2) + z, d),
    by_hand(learn_by_lm(y ~ y1 + y2 + z))
  )
  as_learner <- function(formula) roll(model_custom(formula, lm), d)[d$t > 26]
  formula <- y ~ lagged(y, 1:2) + g
  expect_close(roll(formula, d)[d$t > 26], as_learner(formula))

  counts <- model_glm(n ~ lagged(log1p(n), 1:2) + x, "poisson")
  expected <- by_hand(column = "n", function(train) {
    fitted <- glm(n ~ log1p(y1) + log1p(y2) + x, poisson, train)
    function(rows) predict(fitted, rows, type = "response")
  })
  # Both loops stop within about 1e-8 of the optimum.
  expect_close(roll(counts, d), expected, 1e-7)

  # Later rows move only the point that sums and loops start from.
  spoilt <- transform(d, y = y + 100 * (t > 18), n = n + 20 * (t > 18))
  first <- d$t %in% 19:22
  expect_close(roll(formula, spoilt)[first], roll(formula, d)[first])
  expect_close(roll(counts, spoilt)[first], roll(counts, d)[first], 1e-7)
})

test_that("a forecast bridges a missing outcome, but not a missing row", {
  d <- dynamic_panel(6, holes = 8)
  expected <- rolling_by_hand(d, c(18, 22, 26), 4, 0, learn_by_lm(y ~ y1 + y2))
  scored <- stats::complete.cases(with_lags_by_hand(d))
  unreached <- sum(scored & d$t > 18 & is.na(expected))
  expect_gt(unreached, 0)
  expect_close(roll(y ~ lagged(y, 1:2), d), replace(expected, !scored, NA))
  split <- split_rolling(t, 16, 4, panel = id)
  expect_says(
    compare_predictions(y ~ lagged(y, 1:2), d, split),
    paste(count_of(unreached, "row"), "could not be forecast")
  )
})

test_that("a transformed response is undone before it is lagged", {
  d <- dynamic_panel()
  same <- function(ours, theirs, undo) {
    expected <- rolling_by_hand(
      d,
      c(18, 22, 26),
      4,
      0,
      learn_by_lm(theirs),
      "y",
      undo
    )
    expect_close(roll(ours, d), expected)
  }
  same(
    log(y) ~ lagged(log(y)) + lagged(y, 2),
    log(y) ~ log(y1) + y2,
    function(predicted, rows) exp(predicted)
  )
  same(
    I(y - lagged(y)) ~ lagged(y - lagged(y)),
    I(y - y1) ~ I(y1 - y2),
    function(predicted, rows) predicted + rows$y1
  )
  same(
    I(100 * log(y / lagged(y))) ~ lagged(y, 2),
    I(100 * log(y / y1)) ~ y2,
    function(predicted, rows) rows$y1 * exp(predicted / 100)
  )
  d$rate <- d$y / d$w
  expect_close(
    roll(I(y / w) ~ lagged(y / w, 1:2), d),
    roll(rate ~ lagged(rate, 1:2), d)
  )
  expect_refusal(roll(I(y / w) ~ lagged(y), d), "response", "does not say")
})

test_that("every kind of model is recursed as its own fit would be", {
  d <- dynamic_panel()
  formula <- y ~ lagged(y, 1:2) + x
  theirs <- y ~ y1 + y2 + x
  for (method in list(
    model_lasso,
    model_ridge,
    model_stepwise,
    model_best_subset,
    function(formula) model_custom(formula, lm),
    function(formula) model_known(formula, c(4, 0.5, 0.3, 1))
  )) {
    learn <- function(train) {
      fitted <- fit(method(theirs), train, time = t)
      function(rows) predict(fitted, rows)
    }
    expected <- rolling_by_hand(d, c(18, 22, 26), 4, 0, learn)
    expect_close(roll(method(formula), d), expected, REFIT)
  }
  counts <- function(train) {
    fitted <- glm(n ~ log1p(y1) + y2, poisson, train, epsilon = 1e-12)
    function(rows) predict(fitted, rows, type = "response")
  }
  expect_close(
    roll(model_glm(n ~ lagged(log1p(n)) + lagged(n, 2), poisson), d),
    rolling_by_hand(d, c(18, 22, 26), 4, 0, counts, "n"),
    SEVEN_DIGITS
  )
  curved <- function(train) {
    learn_by_lm(y ~ splines::ns(y1, 3) + y2)(na.omit(train))
  }
  expect_close(
    roll(y ~ lagged(splines::ns(y, 3)) + lagged(y, 2), d),
    rolling_by_hand(d, c(18, 22, 26), 4, 0, curved)
  )
})

test_that("a learner gets its lags under plain names", {
  d <- dynamic_panel()
  by_name <- function(formula, data) lm(y ~ lagged_y + lagged_y_2, data)
  formula <- y ~ lagged(y) + lagged(y, 2)
  expect_close(roll(model_custom(formula, by_name), d), roll(formula, d))
})

test_that("missing lags are filled from training, on request", {
  d <- dynamic_panel(holes = 6)
  d$x[1:10] <- NA
  learn <- function(train) {
    fitted <- fit(y ~ y1 + y2 + x, train, missing = "impute")
    function(rows) predict(fitted, rows)
  }
  split <- split_rolling(t, 18, 4, panel = id)
  found <- compare_predictions(
    y ~ lagged(y, 1:2) + x,
    d,
    split,
    missing = "impute"
  )
  expected <- rolling_by_hand(d, c(18, 22, 26), 4, 0, learn)
  expect_close(forecasts_of(found, nrow(d)), replace(expected, is.na(d$y), NA))
})

test_that("a yes/no outcome follows its Markov chain, however it is stored", {
  d <- dynamic_panel(1, 120)
  past <- lag_by_hand(d, "up")
  moves <- prop.table(table(past, d$up), 1)
  state <- c("no", "yes") == d$up[d$t == 120]
  expected <- Reduce(`%*%`, rep(list(moves), 6), state, accumulate = TRUE)
  expected <- vapply(expected[-1], `[[`, 0, 2)
  yes <- d$up == "yes"
  for (stored in list(d$up, factor(d$up), yes, yes + 0)) {
    d$up <- stored
    found <- fit(up ~ lagged(up), d, time = t, family = binomial)
    expect_close(predict(found, data.frame(t = 121:126)), expected, REFIT)
  }
  found <- fit(y > 20 ~ lagged(y > 20), d, time = t, family = binomial)
  expect_close(
    predict(found, data.frame(t = 121:126), type = "link"),
    qlogis(expected),
    REFIT
  )
})

test_that("a lag of another column is refused where it would not be known", {
  d <- dynamic_panel()
  expect_refusal(roll(y ~ lagged(x, 3), d), "comparison", "`lagged(x, 4)`")
  expect_refusal(roll(y ~ lagged(x), d, 1, gap = 1), "comparison", "2 steps")
  d$x4 <- lag_by_hand(d, "x", 4)
  expect_close(
    roll(y ~ lagged(x, 4) + lagged(y), d),
    roll(y ~ x4 + lagged(y), d)
  )
})

test_that("nothing after an origin reaches a forecast", {
  models <- list(
    y ~ lagged(y) + lagged(x, 6) + w,
    log(y) ~ lagged(scale(log(y))) + offset(lagged(y) / 50) | id,
    model_lasso(y ~ lagged(y, 1:3) * w),
    model_custom(y ~ lagged(y, 2), lm),
    model_glm(y ~ poly(lagged(y), 2), "gamma")
  )
  for (seed in seq_along(models)) {
    d <- dynamic_panel(holes = 3, seed = seed)
    later <- d$t > 24
    spoilt <- d
    spoilt[later, c("y", "x")] <- spoilt[later, c("y", "x")] + 3
    times <- sort(unique(d$t))
    all_forecasts <- function(d) {
      fitted <- fit(models[[seed]], d[!later, ], time = t, panel = id)
      locked <- reserve_test(d, time = t, panel = id)
      first <- sum(times <= 24 & times >= min(d$t[!later][fitted$rows$used]))
      split <- split_rolling(t, first, 4, 2, panel = id)
      list(
        predict(fitted, d[later, ], "prediction", level = 0.8),
        compare_on_test(models[seed], locked)$predictions,
        compare_on_test(fitted, d[later, ])$predictions,
        compare_predictions(
          models[seed],
          d,
          split,
          scale = "original"
        )$predictions
      )
    }
    expect_identical(all_forecasts(spoilt), all_forecasts(d))
  }
})

test_that("predict() continues each unit from the end of its training", {
  d <- dynamic_panel()
  later <- d$t > 24
  found <- fit(y ~ lagged(y, 1:2) + x, d[!later, ], time = t, panel = id)
  learn <- learn_by_lm(y ~ y1 + y2 + x)
  expected <- forecast_by_hand(d, 24, 6, learn)[later]
  expect_close(predict(found, d[later, c("t", "id", "x")]), expected)
  expect_close(predict(found, d)[later], expected)
  expect_close(predict(found, d)[!later], fitted(found))
  expect_close(predict(found, d[!later, ][7, ]), fitted(found)[[7]])
  expect_close(
    predict(unserialize(serialize(found, NULL)), transform(d, id = factor(id))),
    predict(found, d)
  )
  # With a horizon, the new rows' outcomes are read.
  expect_close(
    predict(found, d[later, ], horizon = 1),
    learn(with_lags_by_hand(d)[!later, ])(with_lags_by_hand(d)[later, ])
  )
  moved <- forecast_by_hand(d, 27, 3, function(train) {
    learn(train[train$t < 25, ])
  })
  expect_close(predict(found, d, horizon = 3)[d$t > 27], moved[d$t > 27])

  # A unit that is new brings its own past, or has no forecast.
  other <- transform(d[d$id == "a", ], id = "z")
  expect_close(predict(found, other), predict(found, d[d$id == "a", ]))
  expect_refusal(predict(found, other[other$t > 24, ]), "rows", "earlier rows")

  short <- !later & !(d$id == "a" & d$t > 21)
  ragged <- fit(y ~ lagged(y), d[short, ], time = t, panel = id)
  expect_identical(
    predict(ragged, d[!short, ]),
    predict(ragged, d[!short, c("t", "id")])
  )
})

test_that("a unit whose outcomes ended sooner is forecast from there", {
  d <- dynamic_panel()
  d$y[d$id == "b" & d$t > 15] <- NA
  train <- d[d$t <= 24 & !(d$id == "a" & d$t > 20), ]
  found <- fit(y ~ lagged(y, 1:2), train, time = t, panel = id)
  b <- coef(found)
  by_hand <- function(id, origin) {
    y <- d$y[d$id == id][order(d$t[d$id == id])][seq_len(origin)]
    for (t in (origin + 1):26) {
      y[[t]] <- sum(b * c(1, y[t - 1:2]))
    }
    y[[26]]
  }
  expected <- c(by_hand("a", 20), by_hand("b", 15), by_hand("c", 24))
  new <- data.frame(t = 26, id = c("a", "b", "c"))
  expect_close(predict(found, new), expected)
  for (i in 1:3) {
    expect_close(predict(found, new[i, ]), expected[[i]])
  }
})

test_that("new rows may be scenarios, or skip what needs no other column", {
  d <- dynamic_panel(1)
  found <- fit(y ~ lagged(y) + x + lagged(x), d, time = t)
  b <- coef(found)
  last <- d[d$t == 30, ]
  first <- b[[1]] + b[[2]] * last$y + b[[3]] * 1:2 + b[[4]] * last$x
  expect_close(predict(found, data.frame(t = 31, x = 1:2)), first)
  expect_close(
    predict(found, data.frame(x = c(1, 0)), time = 31:32)[[2]],
    b[[1]] + b[[2]] * first[[1]] + b[[4]]
  )
  ask <- function(t) predict(found, data.frame(t = t, x = 1))
  expect_refusal(ask(c(31, 31, 32)), "rows", "ambiguous")
  expect_refusal(ask(33), "rows", "every time")
  expect_equal(is.na(ask(c(31, 33))), c(FALSE, TRUE))
  expect_refusal(ask(31.5), "value", "between the steps")
  expect_refusal(predict(found, data.frame(x = 1)), "column", "column `t`")
  expect_refusal(
    predict(fit(y ~ lagged(x), d, time = t), data.frame(t = 31:32)),
    "column",
    "`x`"
  )

  alone <- fit(y ~ lagged(y) + t, d, time = t)
  expect_close(
    predict(alone, data.frame(t = c(40, 35))),
    predict(alone, data.frame(t = 31:40))[c(10, 5)]
  )
  d$day <- as.Date("2020-01-06") + 7 * d$t
  weekly <- fit(y ~ lagged(y), d, time = day)
  days <- data.frame(day = max(d$day) + 7 * 1:3)
  expect_close(
    predict(weekly, days),
    predict(fit(y ~ lagged(y), d, time = t), data.frame(t = 31:33))
  )
  expect_close(
    predict(weekly, days[2, , drop = FALSE]),
    predict(weekly, days)[2]
  )
  d$day <- d$day + d$t %% 3
  expect_refusal(
    predict(fit(y ~ lagged(y), d, time = day), days[3, , drop = FALSE]),
    "rows",
    "wider gap"
  )
})

test_that("a known model continues from the outcomes that it is given", {
  halving <- model_known(y ~ lagged(y), c(0, 0.5))
  new <- data.frame(t = 1:4, y = c(2, 8, NA, NA))
  expect_equal(predict(halving, new, time = t), c(NA, 1, 4, 2))
})

test_that("test sets and new data are forecast from the end of training", {
  d <- dynamic_panel(6)
  d$y[d$id == "a" & d$t == 26] <- NA
  d <- d[d$id != "b" | d$t != 25, ]
  locked <- reserve_test(d, time = t, panel = id)
  model <- y ~ lagged(y, 1:2) + x
  trained <- fit(model, locked$train)
  later <- d$t > 24
  scored <- later & stats::complete.cases(with_lags_by_hand(d))
  for (horizon in c(Inf, 1, 2)) {
    expected <- replace(predict(trained, d, horizon = horizon), !scored, NA)
    found <- compare_on_test(model, locked, horizon = horizon)
    expect_close(forecasts_of(found, nrow(d)), expected)
    found <- compare_on_test(trained, d[later, ], horizon = horizon)
    expect_close(forecasts_of(found, sum(later)), expected[later])
  }
  expect_refusal(
    compare_on_test(y ~ lagged(x), locked),
    "comparison",
    "6 steps"
  )
  expect_refusal(
    compare_on_test(fit(y ~ lagged(x), locked$train), d[later, ]),
    "comparison",
    "6 steps"
  )
})

test_that("terms are left out, and curves drawn, by recursion too", {
  d <- dynamic_panel()
  split <- split_rolling(t, 16, 4, panel = id)
  both <- list(y ~ lagged(y) + x, y ~ lagged(y), y ~ x)
  rmse <- tidy(compare_predictions(stats::setNames(both, 1:3), d, split))
  rmse <- rmse$rmse[match(1:3, rmse$model)]
  expect_close(
    tidy(compare_predictors(both[[1]], d, split))$diff,
    rmse[3:2] - rmse[[1]]
  )
  split <- split_rolling(t, 16, 4, window = 16, panel = id)
  expect_omits(learning_curve(both[[1]], d, c(20, 64), split), "overfit", "gap")
  expect_close(
    tidy(learning_curve(both[[1]], d, c(20, 64), split))$rmse[[2]],
    tidy(compare_predictions(both[[1]], d, split))$rmse[[1]]
  )
})

test_that("errors pass from step to step as the model's coefficients say", {
  d <- dynamic_panel(2, 60)
  found <- fit(log(y) ~ lagged(log(y), 1:2), d, time = t, panel = id)
  new <- expand.grid(t = 61:68, id = c("a", "b"))
  ahead <- forecast_lags(found, new)
  psi <- c(1, stats::ARMAtoMA(coef(found)[-1], lag.max = 7))
  stretch <- function(...) {
    stretch_of_chain(ahead$forecaster, ahead$chain, ahead$followed, 1e-6, ...)
  }
  # Shocks of 1e-6 on values near 3 leave nine digits.
  expect_close(stretch(), rep(sqrt(cumsum(psi^2)), 2), SEVEN_DIGITS)
  lasting <- (cumsum(psi^2) + 0.1 * cumsum(psi)^2) / 1.1
  expect_close(stretch(share = 0.1), rep(sqrt(lasting), 2), SEVEN_DIGITS)
  correlation <- stats::toeplitz(0.4^(0:7))
  expect_close(
    stretch(rho = 0.4)[[8]],
    sqrt(drop(psi %*% correlation %*% psi)),
    SEVEN_DIGITS
  )
  smearing <- mean(exp(residuals(found)), na.rm = TRUE)
  expect_close(
    predict(found, new, scale = "original"),
    exp(predict(found, new)) * smearing^cumsum(psi^2),
    SEVEN_DIGITS
  )
})

test_that("prediction intervals widen with the horizon", {
  withr::local_seed(1)
  d <- data.frame(t = 1:300, y = cumsum(rnorm(300)))
  found <- fit(y ~ lagged(y), d, time = t)
  new <- data.frame(t = 301:316)
  ends <- predict(found, new, "prediction")
  widths <- ends[, "upr"] - ends[, "lwr"]
  expect_true(all(diff(widths) > 0))
  # A random walk's true widths are 3.92 times the root of the step.
  expect_close(widths[c(1, 16)], 3.92 * c(1, 4), 0.2)
  expect_refusal(
    predict(found, new, "confidence"),
    "argument",
    "rests on other"
  )
  expect_false(anyNA(predict(found, new[1, , drop = FALSE], "confidence")))
})

test_that("forecasts that explode are refused", {
  doubling <- model_known(y ~ lagged(y), c(0, 1e10))
  new <- data.frame(t = 1:9, y = c(1, rep(NA, 8)))
  expect_refusal(predict(doubling, new, time = t), "value", "overflow")
})

test_that("a panel's error intervals allow for its times and for its units", {
  d <- dynamic_panel(12, 20)
  d$y <- d$y + 6 * (d$id %in% c("a", "b"))
  width <- function(...) {
    found <- tidy(compare_predictions(y ~ x, d, split_rolling(t, ...)))
    (found$conf.high - found$conf.low)[found$model == "y ~ x"]
  }
  expect_gt(width(panel = id), 1.5 * width())
  expect_true(is.na(width(initial = 19)))
  expect_gt(width(initial = 19, panel = id), 0)
})

test_that("skipped times are forecast however the new rows are placed", {
  d <- dynamic_panel()
  train <- d[d$t <= 24, ]
  new <- d[d$t > 24, ]
  late <- new$t > 27
  for (missing in c("drop", "impute")) {
    found <- fit(
      y ~ lagged(y),
      train,
      w,
      time = t,
      panel = id,
      missing = missing
    )
    expected <- predict(found, new)[late]
    expect_close(predict(found, new[late, ]), expected)
    ends <- predict(found, new[late, ], "prediction", time = t, weights = 1)
    expect_close(
      ends,
      predict(found, new, "prediction", weights = 1)[late, ],
      0.02
    )
    scored <- forecasts_of(compare_on_test(found, new[late, ]), sum(late))
    expect_close(scored[new$t[late] > 28], expected[new$t[late] > 28])
  }
  seasonal <- fit(y ~ lagged(y, 6) + x, train, time = t, panel = id)
  expect_close(predict(seasonal, new[late, ]), predict(seasonal, new)[late])
})

test_that("external validation takes any lag, whole series and other units", {
  d <- dynamic_panel()
  change <- I(y - lagged(y)) ~ lagged(y - lagged(y))
  found <- fit(change, d[d$t <= 24, ], time = t, panel = id)
  expect_close(
    forecasts_of(compare_on_test(found, d), nrow(d)),
    replace(predict(found, d), d$t <= 24, NA)
  )
  counts <- fit(n ~ lagged(n), d[d$t <= 24, ], time = t, panel = id)
  expect_setequal(compare_on_test(counts, d)$scored, which(d$t > 24))

  found <- fit(y ~ lagged(y, 1:2), d[d$id < "c", ], time = t, panel = id)
  others <- d[d$id >= "c", ]
  expect_says(compare_on_test(found, others), "one step ahead")
  by_coefficients <- function(train) {
    function(rows) cbind(1, rows$y1, rows$y2) %*% coef(found)
  }
  expect_close(
    forecasts_of(compare_on_test(found, others, horizon = 5), 60)[others$t > 5],
    rolling_by_hand(others, 1:5 * 5, 5, 0, by_coefficients)[others$t > 5]
  )
})
