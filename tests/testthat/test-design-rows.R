test_that("models are compared on the same complete rows", {
  d <- small_data()
  d$z[c(2, 7)] <- NA
  compared <- compare_predictions(list(y ~ x, y ~ x + z), d, split_loo())
  expect_identical(
    tidy(compared),
    tidy(compare_predictions(
      list(y ~ x, y ~ x + z),
      d[-c(2, 7), ],
      split_loo()
    ))
  )
  expect_identical(unique(augment(compared)$.row), (1:10)[-c(2, 7)])
  expect_says(compared, "2 of 10 rows dropped: z is missing.")
})

test_that("a row of weight zero is absent", {
  d <- small_data()
  d$w[c(2, 5, 9)] <- 0
  d$y[2] <- Inf
  explained <- explain_model(y ~ x, d, weights = w, se = "classical")
  expect_identical(nobs(explained), 7L)
  expect_close(
    tidy(explained)$std.error,
    c(0.5743714, 0.09355488),
    SEVEN_DIGITS
  )
  expect_says(explained, "the weight is 0")
})

test_that("weights come in every form, and the dot leaves their column out", {
  d <- small_data()[c("y", "x", "w")]
  expected <- coef(lm(y ~ x, d, weights = w))
  column <- "w"
  wrapper <- function(by) fit(y ~ ., d, weights = {{ by }})
  fits <- list(
    fit(y ~ ., d, weights = w),
    fit(y ~ ., d, weights = "w"),
    fit(y ~ ., d, weights = ~w),
    fit(y ~ ., d, weights = d$w),
    fit(y ~ ., d, weights = column),
    wrapper(w),
    fit(y ~ x, d, weights = 2 * w),
    fit(y ~ ., d[1:2], weights = d$w)
  )
  for (trained in fits) {
    expect_close(coef(trained), expected)
  }
  expect_refusal(fit(y ~ x, d, weights = 1:3), "argument", "10 values")
  expect_refusal(fit(y ~ x, d, weights = nowhere), "column", "`nowhere`")
  expect_refusal(
    fit(y ~ x, small_data(), weights = g),
    "argument",
    "must be numbers"
  )
})

test_that("one filter covers weights, groups and folds", {
  d <- transform(mixed_data(40), site = rep(1:10, 4))
  d$w[1] <- d$site[2] <- d$x[3] <- NA
  compared <- compare_predictions(
    y ~ x,
    d,
    split_kfold(5, group = site),
    weights = w
  )
  expect_identical(unique(augment(compared)$.row), 4:40)
  expect_says(
    compared,
    "w is missing (1)",
    "site is missing (1)",
    "x is missing (1)"
  )
  split <- split_manual(replace(rep(1:4, 10), 5, NA))
  expect_says(compare_predictions(y ~ z, d, split), "the fold is missing")
})

test_that("per-row output lines up with the data", {
  d <- small_data()
  d$x[c(2, 7)] <- NA
  expected <- lm(y ~ x, d, na.action = na.exclude)
  explained <- explain_model(y ~ x, d)
  expect_close(residuals(explained), residuals(expected))
  expect_close(predict(explained), fitted(expected))
  rows <- augment(explained, data = d)
  expect_identical(rows[names(d)], d)
  expect_close(rows$.cooksd, cooks.distance(expected))
  expect_close(rows$.hat[-c(2, 7)], hatvalues(lm(y ~ x, d)))
})

test_that("a term may fill gaps or make them, and is learnt on the rows used", {
  d <- small_data()
  d$x[3] <- NA
  expect_identical(nobs(fit(y ~ ifelse(is.na(x), 0, x), d)), 10L)
  expect_close(coef(fit(y ~ I(x - mean(x)), d))[[1]], mean(d$y[-3]))
  expect_close(coef(fit(y ~ poly(x, 2), d)), coef(lm(y ~ poly(x, 2), d[-3, ])))
  expect_says(
    fit(y ~ ifelse(z == 9, NA, z), d),
    "ifelse(z == 9, NA, z) is missing"
  )
})

test_that("values that can't be used are errors that name the rows", {
  d <- small_data()
  d$z[1] <- NA
  infinite <- transform(d, x = replace(x, c(4, 6), Inf))
  for (formula in c(
    y ~ x + z,
    y ~ splines::ns(x, 2) + z,
    y ~ I(x - mean(x)) + z
  )) {
    expect_refusal(
      fit(formula, infinite),
      "value",
      "`x` is infinite in rows 4 and 6"
    )
  }
  expect_refusal(
    fit(log(y - 4) ~ x, d),
    "value",
    "`log(y - 4)`",
    "rows 1 and 2"
  )
  expect_refusal(fit(y ~ x, d, weights = 3.5 - w), "value", "row 7")
  expect_refusal(fit(y ~ I(x * 1e200), d), "limit", "Rescale")
  expect_refusal(fit(y ~ I(x * 1e40):I(w * 1e40), d), "limit", "Rescale")
})

test_that("too few rows are refused with what is needed", {
  d <- small_data()
  expect_refusal(fit(y ~ x, d[0, ]), "rows", "at least 2")
  expect_refusal(explain_model(y ~ x, d[1, ]), "rows", "at least 2")
  expect_refusal(
    explain_model(y ~ x, d[1:2, ]),
    "rows",
    "as many coefficients as rows"
  )
  expect_refusal(fit(y ~ x + z, transform(d, z = NA)), "rows", "z is missing")
})

test_that("per-row arguments mean what they seem to", {
  other <- data.frame(hp = rep(1:2, 16))
  expect_named(
    coef(fit(mpg ~ ., mtcars[c("mpg", "hp")], weights = other$hp)),
    c("(Intercept)", "hp")
  )
  split <- split_kfold(3, group = ~ cyl + gear)
  expect_refusal(
    compare_predictions(mpg ~ wt, mtcars, split),
    "argument",
    "interaction("
  )
  expect_refusal(
    compare_predictions(mpg ~ wt, mtcars, weights = 1 / mpg),
    "comparison",
    "weights depend on the outcome"
  )
  expect_says(
    compare_predictions(I(mpg / hp) ~ wt, mtcars, weights = hp),
    "weighted"
  )
})
