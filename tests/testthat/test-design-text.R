with_x <- function(values) transform(small_data(), x = values)

test_that("numbers and dates that arrived as text are refused by value", {
  stray <- with_x(c(1:9, "n/a"))
  for (formula in c(y ~ x, y ~ ., y ~ log(x), y ~ I(x > 5), x ~ y)) {
    expect_refusal(
      fit(formula, stray),
      "text",
      "`x` holds numbers as text",
      "\"n/a\""
    )
  }
  expect_refusal(fit(y ~ x, with_x(c(1:9, "1,234"))), "text", "\"1,234\"")
  expect_refusal(fit(y ~ x, with_x(paste0(1:10, ",5"))), "text", "\"3,5\"")
  expect_refusal(fit(y ~ x, with_x(paste0("$", 1:10))), "text", "\"$1\"")
  expect_refusal(fit(y ~ x, with_x(rep(c("1", "2"), 5))), "text", "factor(x)")
  for (date in c(
    "2024-01-05",
    "5/1/2024",
    "05.01.24",
    "5-Jan-2024",
    "Jan 5, 2024",
    "2024-01-05 10:30"
  )) {
    expect_refusal(fit(y ~ x, with_x(date)), "text", "dates as text", date)
  }
  many <- data.frame(y = sin(1:99), x = factor(rep(c(1:32, "n/a"), 3)))
  expect_refusal(fit(y ~ x, many), "text", "\"n/a\"")
})

test_that("factor() says that categories are meant", {
  d <- with_x(rep(c("1", "2", "3+"), length.out = 10))
  expect_close(coef(fit(y ~ factor(x), d)), coef(lm(y ~ x, d)))
  expect_close(
    coef(fit(y ~ x, transform(d, x = factor(x)))),
    coef(lm(y ~ x, d))
  )
  expect_length(coef(fit(y ~ x, with_x(rep(c("18-24", "25-34"), 5)))), 2)
})

test_that("blank text is missing, and counted", {
  d <- small_data()
  d$g[1:3] <- c("", " ", "\t")
  for (data in list(d, transform(d, g = factor(g)))) {
    trained <- fit(y ~ g, data)
    expect_close(coef(trained), coef(lm(y ~ g, d[-(1:3), ])))
    expect_says(trained, "3 of 10 rows dropped: g is missing.")
  }
})

test_that("near-duplicate spellings are named in one warning", {
  d <- with_x(rep(c("Yes", "yes ", "YES", "no", "no"), 2))
  warning <- expect_warning(
    compare_predictions(list(y ~ x, y ~ x + z), d, split_loo()),
    class = "twofold_warning_spelling"
  )
  expect_says(conditionMessage(warning), "\"Yes\", \"yes \" and \"YES\"")
})

test_that("a stray full stop or another Unicode form is a near-duplicate", {
  for (twin in c("Z\u00fcrich.", "Zu\u0308rich", "\uff3a\u00fcrich")) {
    d <- with_x(rep(c("Z\u00fcrich", twin, "Bern", "Bern", "Bern"), 2))
    expect_warning(fit(y ~ x, d), class = "twofold_warning_spelling")
  }
  expect_no_warning(fit(y ~ x, with_x(rep(c("A", "A+", "A-", "B", "B"), 2))))
})

test_that("row identifiers are named", {
  d <- transform(small_data(), id = letters[1:10])
  expect_refusal(
    fit(y ~ ., d),
    "column",
    "`id` looks like a row identifier",
    ". - id"
  )
  explained <- explain_model(y ~ ., cbind(CASENUM = 101:220, mixed_data()))
  expect_says(explained, "CASENUM looks like a row identifier")
  expect_omits(explained, "of CASENUM is associated")
  expect_omits(fit(y ~ ., small_data()), "identifier")
})
