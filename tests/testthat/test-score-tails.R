# The limits of the MSE of given errors, as multiples of it.
limits_of <- function(errors, ...) {
  row <- tidy(score_predictions(errors, 0 * errors, "mse", ...))[1, ]
  c(row$conf.low, row$conf.high) / row$mse
}

# What the tail adds: the rest of the upper limit mirrors the lower one.
raise_of <- function(errors) {
  limits <- limits_of(errors)
  limits[[2]] - 1 / limits[[1]] - 2 / length(errors)
}

test_that("light tails and two-valued errors add nothing", {
  for (n in c(20, 100, 5000)) {
    expect_lt(abs(raise_of(qnorm(ppoints(n)))), 1e-12)
    expect_lt(abs(raise_of(ppoints(n) - 0.5)), 1e-12)
  }
  expect_lt(abs(raise_of(rep(c(-0.03, 0.97), c(485, 15)))), 1e-12)
})

test_that("a long tail and skewness add what the help says", {
  symmetric <- qt(ppoints(400), 6)
  top <- sort(symmetric^2, decreasing = TRUE)
  hill <- mean(log(top[1:30] / top[[31]]))
  expect_close(raise_of(symmetric), 5 * (hill - 0.5))

  skewed <- qgamma(ppoints(400), 12) - 12
  centred <- skewed - mean(skewed)
  skewness <- mean(centred^3) / mean(centred^2)^1.5
  expect_close(raise_of(skewed), 3 * (skewness - 0.4))
  expect_close(raise_of(-skewed), raise_of(skewed))
  expect_close(raise_of(qexp(ppoints(2500)) - 1), 14 / 50)
})

test_that("one huge error withholds the RMSE interval and keeps the others", {
  d <- gaussian_data(200, 2)
  d$y[17] <- 100
  compared <- compare_predictions(y ~ ., d, seed = 1)
  expect_true(is.na(tidy(compared)$conf.low[[1]]))
  expect_false(anyNA(tidy(compared)$diff.low))
  expect_says(compared, "Row 17 supplies", "no interval for the RMSE", "a cap")
  expect_omits(compared, "metric =")
  expect_false(anyNA(
    tidy(compare_predictions(y ~ ., d, metric = "mae"))$conf.low
  ))
})

test_that("a sample that only lacks the far end gets no interval", {
  amounts <- qlnorm(ppoints(500), sdlog = 2)[1:494]
  errors <- amounts - mean(amounts)
  expect_lt(sum(tail(errors, 5)^2) / sum(errors^2), 0.5)
  expect_true(all(is.na(limits_of(errors))))
})

test_that("a cap or many more rows bring the interval back", {
  centred <- function(x) x - mean(x)
  amounts <- function(n) qlnorm(ppoints(n), sdlog = 1.2)
  expect_true(anyNA(limits_of(centred(amounts(500)))))
  expect_false(anyNA(limits_of(centred(pmin(amounts(500), 10)))))
  expect_false(anyNA(limits_of(centred(amounts(5e5)))))
})

# The upper limit of the MSE of amounts about their mean, as a multiple of it.
upper_of_amounts <- function(amounts) {
  row <- tidy(score_predictions(
    amounts,
    rep(mean(amounts), length(amounts)),
    "mse"
  ))[1, ]
  row$conf.high / row$mse
}

test_that("few amounts are taken to be as skewed as the sample allows", {
  errors <- qunif(ppoints(50), -1, 1)
  # Their variation is over 0.5, and so the bound on what is unseen holds.
  expect_close(
    upper_of_amounts(errors + 1) - limits_of(errors)[[2]],
    3 * ((4 - 1.5) * sqrt(6 / 50) - 0.7)
  )
  expect_close(upper_of_amounts(errors + 10), limits_of(errors)[[2]])
})

test_that("amounts that vary as claims do get no interval from few rows", {
  amounts <- function(n) 1000 * qlnorm(ppoints(n))
  mild <- amounts(100)[1:97]
  expect_false(anyNA(limits_of(mild - mean(mild))))
  expect_true(is.na(upper_of_amounts(mild)))
  expect_false(is.na(upper_of_amounts(pmin(amounts(500), 5000))))
  expect_false(is.na(upper_of_amounts(amounts(1e5))))
  expect_false(is.na(upper_of_amounts(qpois(ppoints(500), 0.2))))
})

test_that("a long tail in the baseline alone earns a note, not a caution", {
  compared <- compare_predictions(Ozone ~ Temp + Wind, airquality, seed = 1)
  expect_identical(is.na(tidy(compared)$conf.low), c(FALSE, TRUE))
  expect_says(compared, "No interval for the mean alone")
  expect_omits(compared, "can be trusted")
})

test_that("the largest values come first, and ties in their order", {
  x <- c(2, NaN, 5, 2, Inf, 1, 2)
  expect_identical(which_largest(x, 4), c(5L, 3L, 1L, 4L))
  expect_identical(which_largest(x, 10), order(-x))
})
