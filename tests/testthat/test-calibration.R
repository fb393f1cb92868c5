claims_data <- function(n = 400) {
  withr::with_seed(1, {
    d <- data.frame(x = rnorm(n), g = sample(c("a", "b", "c"), n, TRUE))
    d$e <- runif(n, 0.2, 2)
    d$w <- runif(n, 0.5, 2)
    d$count <- rpois(n, d$e * exp(0.6 * d$x))
    d$yes <- rbinom(n, 1, plogis(d$x))
    d$y <- 10 + d$x + rnorm(n)
    d
  })
}

# The first model's held-out predictions, beside the data's columns.
held_out_rows <- function(comparison, d) {
  rows <- augment(comparison)
  rows <- rows[rows$model == rows$model[[1]], ]
  cbind(rows, d[rows$.row, ])
}

glm_slope <- function(formula, family, rows) {
  own <- suppressWarnings(glm(formula, family, rows, epsilon = 1e-14))
  coef(own)[[2]]
}

test_that("the ratio and slope are those of lm() on all repeats", {
  d <- claims_data()
  x <- compare_predictions(y ~ x + offset(e), d, weights = w, seed = 1)
  rows <- held_out_rows(x, d)
  line <- lm(I(y - e) ~ I(.predicted - e), rows, weights = w)
  expect_close(tidy(x)$slope, c(coef(line)[[2]], NA))
  expect_close(tidy(x)$ratio[[1]], with(rows, sum(w * .predicted) / sum(w * y)))
})

test_that("under a family the slope is glm()'s, on the link's scale", {
  d <- claims_data()
  slope <- function(formula, family, line) {
    x <- compare_predictions(formula, d, family = family, seed = 1)
    expected <- glm_slope(line, family, held_out_rows(x, d))
    expect_close(tidy(x)$slope[[1]], expected, SEVEN_DIGITS)
  }
  slope(yes ~ x, binomial(), yes ~ qlogis(.predicted))
  slope(yes ~ x, binomial("probit"), yes ~ qnorm(.predicted))
  slope(y ~ x, Gamma("log"), y ~ log(.predicted))
  slope(
    count ~ x + offset(log(e)),
    poisson(),
    count ~ log(.predicted / e) + offset(log(e))
  )
  slope(
    yes ~ x + offset(e),
    binomial(),
    yes ~ I(qlogis(.predicted) - e) + offset(e)
  )
})

test_that("grouped rows have the slope and ratio of their trials", {
  events <- c(1, 3, 2, 9)
  trials <- c(10, 8, 4, 12)
  p <- c(0.2, 0.3, 0.6, 0.7)
  grouped <- tidy(score_predictions(cbind(events, trials - events), p))
  y <- unlist(Map(function(k, n) rep(1:0, c(k, n - k)), events, trials))
  single <- tidy(score_predictions(y, rep(p, trials), family = binomial))
  columns <- c("ratio", "slope")
  expect_close(grouped[columns], single[columns], SEVEN_DIGITS)
})

test_that("the slope's standard error is the sandwich's, and heeds groups", {
  skip_if_not_installed("sandwich")
  d <- claims_data()
  own <- tidy(score_predictions(d$y, 10 + d$x))[1, ]
  se <- sqrt(sandwich::vcovHC(lm(y ~ x, d), "HC3")[2, 2])
  # The quantile has fewer degrees of freedom than the normal's.
  expect_equal(own$slope.high - own$slope, 1.96 * se, tolerance = 0.03)

  known <- model_known(y ~ x, c(10, 1))
  twice <- transform(d, id = seq_len(400))[rep(1:400, 2), ]
  grouped <- tidy(compare_on_test(known, twice, group = id))[1, ]
  expect_equal(grouped$slope.high, own$slope.high, tolerance = 0.003)
})

test_that("constant predictions have one bin and no slope", {
  x <- score_predictions(rep(0:1, 5), rep(0.2, 10), family = binomial)
  expect_close(tidy(x)$ratio, c(0.4, 1))
  expect_true(all(is.na(tidy(x)[c("slope", "slope.low", "slope.high")])))
  bins <- plot(x, "calibration")$data
  expect_close(c(bins$predicted, bins$observed), c(0.2, 0.5))

  d <- claims_data(60)
  for (split in list(split_kfold(), split_loo())) {
    x <- compare_predictions(y ~ 1, d, split, seed = 1)
    expect_true(all(is.na(tidy(x)$slope)))
    expect_identical(nrow(plot(x, "calibration")$data), 1L)
    x <- compare_predictions(y ~ g, d, split, seed = 1)
    expect_true(all(is.na(tidy(x, by = g)$slope)))
  }
})

test_that("sure, impossible and separating predictions are not clipped", {
  y <- c(0, 1, 0, 1, 1, 0, 1)
  p <- c(0.2, 0.3, 0.5, 0.6, 0.9, 0, 1)
  slope <- function(p) tidy(score_predictions(y, p, family = binomial))$slope[1]
  expected <- glm_slope(y ~ qlogis(p), binomial, data.frame(y, p)[1:5, ])
  expect_close(slope(p), expected, SEVEN_DIGITS)
  expect_identical(slope(replace(p, 2, 0)), NA_real_)
  expect_identical(slope(0.1 + 0.5 * y + p / 10), NA_real_)
})

test_that("a caution is earned only by a clear fault", {
  d <- claims_data()
  says <- function(predicted) score_predictions(d$y, list(m = predicted))
  expect_omits(says(10 + d$x), "Predictions are")
  expect_omits(says(10.05 + d$x), "Predictions are")
  expect_says(says(11 + d$x), "too high for m (on average 11.0")
  expect_says(says(9 + d$x), "too low for m")
  expect_says(says(10 + 2 * d$x), "too extreme for m (calibration slope 0.5")
  expect_says(
    score_predictions(double(100), rep(0.2, 100), family = binomial),
    "too high"
  )
  centred <- score_predictions(d$y - 10, d$x + 1)
  expect_says(centred, "too high")
  expect_identical(tidy(centred)$ratio, c(NA_real_, NA_real_))
})

test_that("a group's row is what its own predictions score", {
  d <- claims_data()
  p <- plogis(d$x)
  table <- tidy(score_predictions(d$yes, p, family = binomial), by = d$g)
  own <- d$g == "b"
  alone <- tidy(score_predictions(d$yes[own], p[own], family = binomial))
  columns <- c("log.loss", "brier", "auc", "ratio", "ratio.low", "slope.high")
  expect_close(table[table$g == "b", columns][1, ], alone[1, columns])
  expect_identical(table$n[c(1, 3, 5)], as.vector(table(d$g)))
})

test_that("a group of a panel has the intervals of that group alone", {
  d <- claims_data()
  d$time <- rep(1:20, 20)
  d$unit <- rep(1:20, each = 20)
  d$y <- d$y + d$unit %% 3
  known <- model_known(y ~ x, c("(Intercept)" = 11, x = 1))
  forecast <- function(d) {
    split <- split_rolling("time", initial = 8, panel = "unit")
    compare_predictions(known, d, split)
  }
  whole <- forecast(d)
  columns <- c("rmse", "ratio", "ratio.low", "slope", "slope.high")
  # Two units are too few to be sampled, so their interval is over the times.
  for (last in c(2, 10)) {
    own <- d$unit <= last
    table <- tidy(whole, by = own)
    expect_close(
      table[table$own, columns][1, ],
      tidy(forecast(d[own, ]))[1, columns]
    )
  }
  for (type in c("calibration", "lift")) {
    bins <- plot(whole, type)$data[1:10, ]
    expect_true(all(bins$low < bins$observed & bins$observed < bins$high))
  }
})

test_that("`by` is a kept column, a column of the data or a vector", {
  d <- claims_data()
  d$x[3] <- NA
  x <- compare_predictions(yes ~ x + g, d, family = binomial, seed = 1)
  table <- tidy(x, by = g)
  expect_identical(tidy(x, by = "g"), table)
  expect_identical(tidy(x, by = ~g), table)
  expect_equal(tidy(x, by = d$g), table)
  expect_equal(tidy(x, by = g, data = d), table)
  expect_close(table$auc[table$model == BASELINE], rep(0.5, 3))
  expect_identical(nlevels(tidy(x, by = x)$x), 5L)
  expect_says(summary(x, by = w > 1, data = d), "w > 1", "Slope")
  gaps <- tidy(x, by = replace(d$g, 1:9, NA))
  expect_identical(gaps$n[is.na(gaps[[1]])], c(8L, 8L))

  expect_refusal(tidy(x, by = w), "argument", "keeps `yes`", "Pass the `data`")
  expect_refusal(tidy(x, by = 1:3), "argument", "400 values")
  expect_refusal(tidy(x, by = w, data = d[400:1, ]), "argument", "same order")
  expect_refusal(tidy(x, data = d), "argument", "without `by`")
})

test_that("bins hold equal exposure, and show rates", {
  d <- claims_data()
  x <- score_predictions(
    d$count,
    d$e * exp(0.6 * d$x),
    family = poisson,
    exposure = d$e
  )
  bins <- plot(x, "calibration")$data
  sorted <- d[order(d$x), ]
  middle <- (cumsum(sorted$e) - sorted$e / 2) / sum(d$e)
  sums <- rowsum(sorted[c("count", "e")], floor(10 * middle))
  expect_close(bins$observed, sums$count / sums$e)
  expect_no_error(ggplot2::ggplot_build(plot(x, "lift")))
  expect_refusal(plot(x, "roc"), "argument", "lift")
})

test_that("the area under the drawn ROC curve is the AUC", {
  y <- c(0, 0, 0, 1, 1, 1)
  x <- score_predictions(y, c(0.8, 0.6, 0.4, 0.4, 0.3, 0.7), family = binomial)
  curve <- plot(x, "roc")$data
  heights <- (curve$events[-1] + utils::head(curve$events, -1)) / 2
  expect_close(sum(diff(curve$others) * heights), 0.2777778, SEVEN_DIGITS)
})

test_that("a share of events near 1 gets Wilson's interval", {
  y <- rep(c(1, 0), c(194, 6))
  table <- tidy(score_predictions(y, rep(0.97, 200), family = binomial))
  wilson <- prop.test(194, 200, correct = FALSE)$conf.int
  # A t quantile stands for the normal one.
  expect_equal(
    0.97 / c(table$ratio.high[[1]], table$ratio.low[[1]]),
    wilson[1:2],
    tolerance = 1e-3
  )
})
