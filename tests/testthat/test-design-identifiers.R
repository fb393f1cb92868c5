test_that("`.` leaves out an identifier, unless it is named", {
  d <- gaussian_data(100, 2, signals = 0)
  d <- d[order(d$y), ]
  expected <- tidy(compare_predictions(y ~ ., d, seed = 1))
  columns <- list(
    X = 1:100,
    CASENUM = 101:200,
    ...1 = 101:200,
    Unnamed..0 = 0:99,
    PassengerId = c(NA, 2:100),
    patient_id = rep(1:50, each = 2),
    rownames = paste("case", 1:100)
  )
  for (name in names(columns)) {
    data <- cbind(columns[name], d)
    compared <- compare_predictions(y ~ ., data, seed = 1)
    expect_identical(tidy(compared), expected)
    expect_says(compared, paste(name, "looks like an identifier"))
    expect_named(coef(explain_model(y ~ ., data)), c("(Intercept)", "x1", "x2"))
  }
  d$X <- 1:100
  expect_true("X" %in% names(coef(fit(y ~ . + X, d))))
  expect_true("X" %in% names(coef(fit(y ~ ., d, time = X))))
  expect_omits(fit(y ~ . - X, d), "identifier")
})

test_that("`.` keeps what only has an identifier's name", {
  d <- transform(small_data(), index = y^2, acid = x^2, site_id = 1:2, g = NULL)
  expect_named(coef(fit(y ~ ., d)), names(coef(lm(y ~ ., d))))
  expect_length(coef(fit(y ~ ., data.frame(y = d$y, X = d$x))), 2)
})

test_that("a grouped tibble is pooled, and the print says so", {
  skip_if_not_installed("dplyr")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- dplyr::group_by(panel_data(), firm)
  for (door in doors()[c("fit", "explain", "compare", "curve", "adjustment")]) {
    expect_says(door(y ~ x + z, d), "grouped by firm", "pooled")
  }
  expect_omits(explain_model(y ~ x, d, cluster = firm), "pooled")
})
