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

test_that("spellings of one category are refused, but for an escape", {
  for (twin in c("Z\u00fcrich.", "z\u00fcrich", "\uff3a\u00fcrich")) {
    d <- with_x(rep(c("Z\u00fcrich", twin, "Bern", "Bern", "Bern"), 2))
    for (formula in c(y ~ x, y ~ I(x == "Z\u00fcrich"))) {
      expect_refusal(fit(formula, d), "text", "spellings", "`factor(x)`")
    }
    expect_close(fitted(fit(y ~ factor(x), d)), fitted(lm(y ~ x, d)))
  }
  expect_no_error(fit(y ~ x, with_x(rep(c("A", "A+", "A-", "B", "B"), 2))))
  expect_no_error(fit(
    y ~ tolower(x),
    with_x(rep(c("A", "a", "b", "b", "c"), 2))
  ))
})

test_that("surrounding spaces and Unicode form make no category", {
  clean <- with_x(rep(c("Z\u00fcrich", "Bern"), 5))
  d <- clean
  d$x[1:4] <- c("Zu\u0308rich", " Bern", "Z\u00fcrich\u00a0", "\ufeffBern\t")
  for (data in list(d, transform(d, x = factor(x)))) {
    for (formula in c(y ~ x, y ~ factor(x), y ~ I(x == "Bern"))) {
      reference <- lm(formula, clean)
      expect_close(coef(fit(formula, data)), coef(reference))
      expect_close(predict(fit(formula, data), clean), fitted(reference))
      expect_close(predict(fit(formula, clean), data), fitted(reference))
    }
  }
  # A term that spells out a space, or counts it, means it.
  for (formula in c(y ~ I(x == " Bern"), y ~ nchar(x))) {
    expect_close(coef(fit(formula, d)), coef(lm(formula, d)))
  }
  expect_close(
    predict(fit(y ~ paste(x, ""), clean), clean),
    fitted(lm(y ~ x, clean))
  )
})

# The values of the conversions that a refusal of the column `x` advises.
follow_advice <- function(x, formula = y ~ x) {
  d <- data.frame(y = sin(seq_along(x)), x = x)
  said <- one_line(conditionMessage(expect_error(fit(formula, d))))
  code <- regmatches(said, gregexpr("`as[.][^`]+`", said))[[1]]
  lapply(gsub("`", "", code), function(text) eval(str2lang(text), d))
}

test_that("the advice for numbers gives those numbers", {
  x <- c(-1234.5, 20.25, 1234567)
  for (text in list(
    c("-1234.5", "20.25", "1234567"),
    c("-1,234.50", "20.25", "1,234,567"),
    c("-$1,234.50", "$20.25", "$12,34,567"),
    c("-1.234,5", "20,25", "1.234.567"),
    c("-1 234,5 \u20ac", "20,25 \u20ac", "1 234 567 \u20ac")
  )) {
    expect_equal(follow_advice(text), list(x))
    expect_equal(follow_advice(factor(text), y ~ as.numeric(x)), list(x))
  }
  expect_equal(
    follow_advice(c("2.345", "870")),
    list(c(2.345, 870), c(2345, 870))
  )
  expect_equal(follow_advice(paste(1:20 / 4, "mg")), list(1:20 / 4))
  expect_length(follow_advice(c("(12)", "5", "7")), 0)
  expect_refusal(
    fit(y ~ as.numeric(x), with_x(c(1:9, "1,234"))),
    "text",
    "\"1,234\""
  )
})

test_that("the advice for dates gives those dates, and a stray is named", {
  withr::local_locale(LC_TIME = "C")
  days <- as.Date("2024-01-05") + 40 * 0:9
  for (form in c("%F", "%d/%m/%Y", "%m/%d/%Y", "%d%b%Y", "%B %d, %Y")) {
    expect_equal(follow_advice(format(days, form)), list(days))
  }
  expect_equal(follow_advice(format(days, "%d.%m.%y"))[[1]], days)
  months <- seq(as.Date("2024-01-01"), by = "month", length.out = 10)
  expect_equal(follow_advice(format(months, "%Y-%m")), list(months))
  expect_length(follow_advice(format(months, "%d/%m/%Y")), 2)
  times <- as.POSIXct("2024-01-13", "UTC") + 50000 * 1:10
  for (form in c("%F %T", "%FT%TZ", "%m/%d/%Y %I:%M:%S %p")) {
    expect_equal(follow_advice(format(times, form)), list(times))
  }
  for (x in list(c(2001:2009, "Total"), c(format(days[-1]), "Total"))) {
    expect_refusal(fit(y ~ x, with_x(x)), "text", "\"Total\" in row 10")
  }
})

test_that("text with a value for each row is refused as an identifier", {
  d <- transform(small_data(), who = letters[1:10])
  expect_refusal(
    fit(y ~ ., d),
    "column",
    "`who` looks like a row identifier",
    ". - who"
  )
})
