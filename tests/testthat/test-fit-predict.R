test_that("an interval reaches the conformal rank of the held-out errors", {
  d <- mixed_data(99)
  for (model in list(
    y ~ x + z,
    model_stepwise(y ~ .),
    model_custom(y ~ x, lm)
  )) {
    folds <- withr::with_seed(3, deal_folds(99, 10))
    sizes <- sort(abs(d$y - refit_folds(d, folds, by_fit(model))))
    trained <- fit(model, d, seed = 3)
    ends <- predict(trained, d[1:2, ], "prediction", level = 0.9)
    expect_identical(colnames(ends), c("fit", "lwr", "upr"))
    expect_close(
      ends,
      outer(predict(trained, d[1:2, ]), c(0, -1, 1) * sizes[[90]], `+`),
      REFIT
    )
  }
})

test_that("intervals hold new outcomes of a skewed, searched regression", {
  draw <- function(n, seed) {
    d <- gaussian_data(n, 15, seed)
    transform(d, y = y + withr::with_seed(seed + 1, rexp(n, 0.5)))
  }
  new <- draw(2000, 1000)
  held <- vapply(
    1:40,
    function(seed) {
      trained <- fit(model_stepwise(y ~ .), draw(60, 2 * seed))
      ends <- predict(trained, new, "prediction", level = 0.8)
      mean(ends[, "lwr"] <= new$y & new$y <= ends[, "upr"])
    },
    0
  )
  # One fit's coverage varies by 0.055, so the mean of 40 by under 0.01.
  expect_lt(abs(mean(held) - 0.81), 0.035)
})

test_that("intervals return to the original units, and keep gaps", {
  trained <- fit(I(-log(Ozone)) ~ Temp + Solar.R, airquality)
  new <- airquality[4:7, ]
  withr::local_seed(1)
  before <- .Random.seed
  ends <- predict(
    trained,
    new,
    "prediction",
    scale = "original",
    back_transform = "median"
  )
  expect_identical(.Random.seed, before)
  expect_close(ends, exp(-predict(trained, new, "prediction"))[, c(1, 3, 2)])
  expect_identical(is.na(ends[, "upr"]), is.na(new$Solar.R))
  expect_close(
    augment(trained, newdata = new, interval = "prediction")$.upper,
    predict(trained, new, "prediction")[, "upr"]
  )
})

test_that("for new groups, whole groups are held out", {
  model <- weight ~ Time * factor(Chick)
  width <- function(...) {
    ends <- predict(
      fit(model, ChickWeight, ...),
      ChickWeight[1, ],
      "prediction"
    )
    ends[, "upr"] - ends[, "lwr"]
  }
  expect_gt(width(group = Chick), 2 * width())
})

test_that("a known model is calibrated on the data it is given", {
  known <- model_known(y ~ x, c(0, 1))
  d <- data.frame(x = 0, y = (1:19) * c(-1, 1)[1 + 1:19 %% 2])
  expect_close(
    predict(fit(known, d), data.frame(x = 2), "prediction"),
    c(2, -17, 21)
  )
  expect_refusal(
    predict(known, d, interval = "prediction"),
    "model",
    "fit(model, data)"
  )
})

test_that("too few rows, and confidence intervals, are refused", {
  trained <- fit(y ~ x, small_data())
  expect_refusal(
    predict(trained, interval = "prediction"),
    "rows",
    "19 held-out rows"
  )
  expect_false(anyNA(predict(trained, interval = "prediction", level = 0.9)))
  expect_refusal(
    predict(trained, interval = "confidence"),
    "argument",
    "explain_contrast()"
  )
})

test_that("few groups are refused, and weights that set the spread are named", {
  d <- transform(
    gaussian_data(200, 1),
    id = 1:4,
    w = rep(c(1, 100), c(20, 180))
  )
  expect_refusal(
    predict(fit(y ~ x1, d, group = id), d, "prediction"),
    "rows",
    "10 groups"
  )
  expect_no_warning(predict(fit(y ~ x1, d, weights = w), d, "prediction"))
  d$y <- d$x1 + (d$y - d$x1) / sqrt(d$w)
  expect_warning(
    predict(fit(y ~ x1, d, weights = w), d, "prediction"),
    "low weight"
  )
})

test_that("new rows need not have the terms that were dropped", {
  d <- panel_data()
  formula <- y ~ x + z + w + log(year) + factor(firm %% 2)
  models <- list(model_stepwise(formula, size = 2), model_lasso(formula, 0.7))
  for (trained in lapply(models, fit, d)) {
    expect_close(predict(trained, d[c("x", "z")]), fitted(trained))
    expect_close(
      predict(trained, transform(d, w = NA, year = -1, firm = 0.5)),
      fitted(trained)
    )
    expect_refusal(predict(trained, d["x"]), "column", "`z`")
  }
  flat <- fit(model_lasso(formula, 100), d)
  expect_close(predict(flat, d[1:2, 0]), rep(mean(d$y), 2))
})
