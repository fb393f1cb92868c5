claims <- function() {
  data.frame(
    cost = round(1000 + 50 * 1:24 + 300 * sin(1:24), 2),
    age = 20 + (1:24 * 7) %% 41,
    dose = round(2.5 + 2 * cos(1:24), 1),
    sex = c("F", "M"),
    day = as.Date("2024-01-01") + 13 * 1:24
  )
}

as_lines <- function(data, sep = ",", dec = ".", ...) {
  utils::capture.output(
    utils::write.table(
      data,
      sep = sep,
      dec = dec,
      row.names = FALSE,
      quote = FALSE,
      ...
    )
  )
}

# Saves `lines`, reads them with `reader` and fits the claims.
fit_file <- function(
  lines,
  reader = utils::read.csv,
  formula = cost ~ age + dose + sex,
  ...
) {
  withr::local_options(warnPartialMatchDollar = FALSE)
  file <- withr::local_tempfile(lines = lines)
  fit(formula, suppressWarnings(suppressMessages(reader(file, ...))))
}

expect_clean <- function(trained, data = claims()) {
  expect_close(coef(trained), coef(lm(cost ~ age + dose + sex, data)))
}

test_that("files read rightly give the clean result, with any reader", {
  d <- claims()
  gappy <- transform(d, age = replace(age, 3, NA), sex = replace(sex, 5, NA))
  expect_reads <- function(reader) {
    expect_clean(fit_file(as_lines(d), reader))
    expect_clean(fit_file(as_lines(d, ", "), reader))
    expect_clean(fit_file(paste0(as_lines(d), ","), reader))
    expect_clean(fit_file(as_lines(gappy, na = ""), reader), gappy)
    expect_clean(fit_file(c("Claims,,,,", as_lines(d)), reader, skip = 1))
  }
  expect_clean(fit_file(as_lines(d, ";", ","), utils::read.csv2))
  expect_reads(utils::read.csv)

  skip_if_not_installed("readr")
  expect_clean(fit_file(as_lines(d, ";", ","), readr::read_csv2))
  expect_reads(readr::read_csv)

  skip_if_not_installed("data.table")
  expect_reads(data.table::fread)
})

test_that("the wrong separator, decimal mark or header is named", {
  d <- claims()
  european <- as_lines(d, ";", ",")
  expect_refusal(
    fit_file(as_lines(d), utils::read.csv2),
    "column",
    "wrong separator"
  )
  expect_refusal(fit_file(european, sep = ";"), "text", "`cost`", "1302,44")
  titled <- c("Claims,,,,", as_lines(d))
  expect_refusal(fit_file(titled), "column", "row 1", "title")
  expect_refusal(fit_file(as_lines(d), header = FALSE), "column", "header")
  expect_refusal(
    fit_file(append(as_lines(d), "EUR,years,mg,,", 1)),
    "text",
    "EUR"
  )
  trailing <- paste0(as_lines(d), c("", rep(",", 24)))
  expect_refusal(fit_file(trailing, formula = cost ~ age), "column", "shifted")
  expect_clean(fit_file(replace(trailing, 1, paste0(trailing[[1]], ","))))

  skip_if_not_installed("readr")
  expect_refusal(
    fit_file(european, readr::read_csv),
    "column",
    "wrong separator"
  )
  expect_refusal(
    fit_file(european, readr::read_delim, cost ~ age, ";"),
    "value",
    "`cost`",
    "decimal marks"
  )
  expect_refusal(fit_file(titled, readr::read_csv), "column", "row 1", "title")
})

test_that("dates in any spelling are never taken for something else", {
  d <- claims()
  fit_spelt <- function(spelling, formula = cost ~ day) {
    withr::local_locale(LC_TIME = "C")
    fit_file(
      as_lines(transform(d, day = format(day, spelling))),
      formula = formula
    )
  }
  for (spelling in c(
    "%F",
    "%d/%m/%Y",
    "%d.%m.%y",
    "%d-%b-%y",
    "%b-%y",
    "%B %Y",
    "%Y-%m",
    "%Y%m%d"
  )) {
    expect_refusal(fit_spelt(spelling), "text", "`day` holds dates")
  }
  expect_refusal(
    fit_spelt("%d/%m/%Y", cost ~ as.Date(day)),
    "value",
    "before the year 100"
  )
  expect_close(
    coef(fit_spelt("%F", cost ~ as.Date(day))),
    coef(lm(cost ~ day, d))
  )
  expect_no_error(fit_spelt("%Y%m%d", cost ~ I(day)))
})

test_that("codes for gaps, units and totals are named", {
  d <- claims()
  fit_changed <- function(...) fit_file(as_lines(transform(d, ...)))
  expect_refusal(
    fit_changed(age = replace(age, c(3, 8), -99)),
    "value",
    "`age` is -99 in rows 3 and 8"
  )
  expect_refusal(fit_changed(cost = replace(cost, 2, 99999)), "value", "row 2")
  expect_refusal(
    fit_changed(dose = replace(dose, 1:3, c(77, 98, 99))),
    "value",
    "99"
  )
  expect_refusal(fit_changed(sex = replace(sex, 3, "#N/A")), "text", "#N/A")
  expect_no_warning(fit_changed(age = replace(age, 1:2, c(75, 99))))
  expect_refusal(
    fit_changed(dose = paste(1:24 / 4, "mg")),
    "text",
    "\"0.25 mg\""
  )
  expect_no_error(fit_changed(dose = paste(1:3, "mg")))

  totalled <- rbind(d[1:3], colSums(d[1:3]))
  expect_refusal(fit(cost ~ ., totalled), "rows", "Row 25 holds the total")
  totalled$age[25] <- mean(d$age)
  expect_refusal(fit(cost ~ age, totalled), "rows", "Row 25")
  expect_refusal(fit(cost ~ age, totalled[order(totalled$age), ]), "rows")
  expect_refusal(fit(age ~ dose, totalled), "rows", "Row 25", "`dose`")
  expect_refusal(fit(dose ~ 1, totalled + 0.002), "rows", "Row 25")
  totalled$age[3] <- NA
  expect_refusal(fit(cost ~ age, totalled), "rows", "Row 25")
  expect_length(coef(fit(I(cost) ~ age, totalled)), 2)
  expect_length(coef(fit(cost ~ age, transform(d, cost = 2^(0:23)))), 2)
  expect_refusal(
    fit(cost ~ as.numeric(age), transform(d, age = factor(age))),
    "text",
    "as.character(age)"
  )
})

test_that("SPSS and Stata files keep their gaps, and codes are not amounts", {
  skip_if_not_installed("haven")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- gappy <- claims()
  gappy$age[3] <- NA
  d$sex <- haven::labelled(rep(1:2, 12), c("F" = 1, M = 2))
  d$region <- haven::labelled(rep(1:3, 8), c(north = 1, south = 2, east = 3))
  file <- withr::local_tempfile()

  d$age <- haven::labelled_spss(
    replace(gappy$age, 3, 999),
    c(refused = 999),
    999
  )
  haven::write_sav(d, file)
  read <- list(haven::read_sav(file), haven::read_sav(file, user_na = TRUE))
  d$age <- replace(gappy$age, 3, haven::tagged_na("a"))
  haven::write_dta(d, file)
  for (data in c(read, list(haven::read_dta(file)))) {
    expect_clean(fit(cost ~ age + dose + factor(sex), data), gappy)
    expect_refusal(fit(cost ~ region, data), "value", "north", "as amounts")
    expect_length(coef(fit(cost ~ haven::as_factor(region), data)), 3)
    expect_length(coef(fit(cost ~ factor(region), data)), 3)
  }
})

test_that("a partly labelled column is refused, in new data too", {
  skip_if_not_installed("haven")
  d <- claims()
  coded <- d
  coded$age <- haven::labelled(d$age, c("Don't know" = 98))
  trained <- fit(cost ~ age + dose + sex, coded)
  expect_clean(trained)
  coded$age[3] <- 98
  for (formula in c(cost ~ age, cost ~ log(age), age ~ cost)) {
    expect_refusal(fit(formula, coded), "value", "98 = \"Don't know\"")
  }
  expect_refusal(predict(trained, coded[3, ]), "value", "Don't know")
  expect_refusal(score_predictions(coded$age, d$age), "value", "Don't know")
  expect_length(coef(fit(cost ~ I(age), coded)), 2)
  rated <- function(...) {
    fit(cost ~ age, transform(d, age = haven::labelled(rep(1:8, 3), c(...))))
  }
  expect_length(coef(rated(poor = 1, good = 8)), 2)
  expect_refusal(rated(poor = 1, good = 7, other = 8), "value", "other")
  expect_refusal(rated(poor = 1, Refused = 8), "value", "Refused")
})

test_that("readr's right reading of marks passes, and its wrong one stops", {
  skip_if_not_installed("readr")
  d <- transform(claims(), age = 61 * age + 1000)
  marked <- function(x, digits) {
    formatC(x, digits, format = "f", big.mark = ".", decimal.mark = ",")
  }
  lines <- c("age;cost", paste0(marked(d$age, 0), ";", marked(d$cost, 2)))
  expect_close(
    coef(fit_file(lines, readr::read_csv2, cost ~ age)),
    coef(lm(cost ~ age, d))
  )
  for (formula in c(cost ~ age, age ~ 1)) {
    expect_refusal(
      fit_file(lines, readr::read_delim, formula),
      "value",
      "readr"
    )
  }
  comma <- readr::locale(decimal_mark = ",")
  expect_close(
    coef(fit_file(lines, readr::read_delim, cost ~ age, locale = comma)),
    coef(lm(cost ~ age, d))
  )
  expect_length(coef(fit_file(lines, readr::read_delim, I(cost) ~ I(age))), 2)
})

test_that("old dates are valid data", {
  d <- claims()
  slope <- coef(lm(cost ~ day, d))[[2]]
  d$day <- as.Date("0812-01-01") + 13 * 1:24
  expect_close(coef(fit(cost ~ day, d))[[2]], slope)
  d$day <- as.Date("0012-01-01") + 13 * 1:24
  expect_refusal(fit(cost ~ day, d), "value", "`I(day)`")
  expect_close(predict(fit(cost ~ I(day), d), d), fitted(lm(cost ~ day, d)))
})

test_that("a signed value that matches the sum of the others is no total", {
  y <- c(1.2, -2, 0.7, 1.9, -0.4, 0.3, 0.5, 0.3)
  d <- data.frame(x = 1:9, y = c(y, sum(y)))
  expect_close(coef(fit(y ~ x, d)), coef(lm(y ~ x, d)))
  d$y <- c(y + 1.5, sum(y + 1.5))
  expect_refusal(fit(y ~ x, d), "rows", "Row 9 holds the total")
})
