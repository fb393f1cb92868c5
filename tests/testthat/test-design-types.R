# Inside a term, a column means what it means to R.

timed_data <- function(days) {
  start <- .POSIXct(1.7e9 + 1e5 * seq_along(days), "UTC")
  data.frame(start = start, end = start + 86400 * days)
}

test_that("a difference of date-times keeps its training units", {
  d <- cbind(panel_data(), timed_data(panel_data()$z))
  days <- c(0.5, 5, 0.0001)
  for (term in c("I(%s)", "log(as.numeric(%s))")) {
    expected <- predict(
      lm(reformulate(sprintf(term, "z"), "y"), d),
      data.frame(z = days)
    )
    for (span in c("end - start", "difftime(end, start)")) {
      formula <- reformulate(sprintf(term, span), "y")
      trained <- fit(formula, d)
      # A date-time of today is held to a ten-millionth of a second.
      expect_close(predict(trained, timed_data(days)), expected, SEVEN_DIGITS)
      expect_close(
        predict(trained, timed_data(0.5)),
        expected[[1]],
        SEVEN_DIGITS
      )
    }
  }
  expect_close(
    held_out(I(end - start) ~ y, d, split_loo()),
    held_out(z ~ y, d, split_loo()),
    SEVEN_DIGITS
  )
  known <- model_known(y ~ I(end - start), 1:2)
  expect_refusal(predict(known, timed_data(1)), "term", "units = \"days\"")
  known <- model_known(y ~ I(end - start), 1:2)
  expect_close(predict(known, data.frame(start = .Date(1), end = .Date(4))), 7)
})

test_that("units that differ from training's are converted or refused", {
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("lubridate")
  d <- transform(panel_data(), wait = as.difftime(z, units = "days"))
  expected <- predict(lm(y ~ z, d), data.frame(z = 2))
  new <- data.frame(wait = lubridate::dhours(48))
  expect_close(predict(fit(y ~ wait, d), new), expected)
  d$wait <- lubridate::ddays(d$z)
  hours <- data.frame(wait = as.difftime(48, units = "hours"))
  expect_close(predict(fit(y ~ wait, d), hours), expected)
  expect_close(predict(fit(y ~ as.numeric(wait, "days"), d), hours), expected)
  expect_refusal(
    predict(fit(y ~ z, d), data.frame(z = hours$wait)),
    "column",
    "units",
    "hours"
  )
})

test_that("terms on classed columns equal lm()'s, also over dropped rows", {
  withr::local_envvar(TZ = "UTC")
  for (package in c("haven", "lubridate")) {
    skip_if_not_installed(package)
  }
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- panel_data()
  d$p <- lubridate::ddays(d$z)
  d$gear <- haven::labelled(rep(0:1, 30), c(automatic = 0L, manual = 1L))
  d$sales <- ts(d$x, frequency = 4)
  d$note <- rep(c("", "seen", "seen"), 20)
  d$centred <- scale(d$w)
  formulas <- c(
    y ~ as.numeric(p, "days"),
    y ~ I(haven::as_factor(gear) == "manual") * x,
    y ~ haven::as_factor(gear),
    y ~ I(note == "") + nchar(g),
    y ~ I(centred[, 1]^2)
  )
  for (data in list(d, transform(d, y = replace(y, 2, NA)))) {
    data$sales <- d$sales
    for (formula in c(formulas, y ~ factor(cycle(sales)), y ~ time(sales))) {
      expect_close(coef(explain_model(formula, data)), coef(lm(formula, data)))
    }
    for (formula in formulas) {
      trained <- fit(formula, data)
      expect_close(predict(trained, d[4, ]), fitted(trained)[[4]])
    }
    for (formula in formulas[1:3]) {
      expect_close(
        held_out(model_custom(formula, lm), data, split_kfold(3, 1), seed = 1),
        held_out(formula, data, split_kfold(3, 1), seed = 1)
      )
    }
  }
  explained <- explain_model(
    y ~ haven::as_factor(gear) + as.numeric(p, "days"),
    d
  )
  expect_close(
    tidy(explain_contrast(explained, "gear"))$estimate,
    coef(explained)[[2]]
  )
  expect_close(
    tidy(explain_contrast(explained, "p", 0, 86400))$estimate,
    coef(explained)[[3]]
  )
  use <- function(x) tidy(explain_contrast(x, "p"))$estimate
  expect_close(in_new_process(use, explained), use(explained))
})

test_that("labelled codes and blanks are still numbers and gaps to a term", {
  skip_if_not_installed("haven")
  d <- typed <- panel_data()
  typed$z <- haven::labelled_spss(replace(d$z, 3, 99), c(refused = 99), 99)
  for (formula in c(y ~ poly(z, 2), y ~ splines::ns(z, 2), y ~ log(z))) {
    expect_close(coef(fit(formula, typed)), coef(lm(formula, d[-3, ])))
  }
  typed$g[1:5] <- ""
  trained <- fit(y ~ ifelse(is.na(g), "none", g), typed)
  expect_close(predict(trained, data.frame(g = "")), mean(d$y[1:5]))
  expect_identical(nobs(fit(y ~ factor(g), typed)), 55L)
})

test_that("identifiers match exactly", {
  skip_if_not_installed("bit64")
  d <- panel_data()
  d$id <- bit64::as.integer64("1500000000000000000") + 60L * d$firm
  expected <- tidy(explain_model(y ~ x, d, cluster = firm))
  expect_identical(tidy(explain_model(y ~ x, d, cluster = id)), expected)
  expect_identical(tidy(explain_model(y ~ x, d, cluster = d$id)), expected)
  expect_says(
    compare_predictions(y ~ x, d, split_kfold(group = id)),
    "12 groups"
  )
  expect_says(compare_predictions(y ~ x, d, split_manual(d$id)), "12-fold")
  expect_says(
    compare_predictions(y ~ x, d, split_rolling(id)),
    "6 rolling origins"
  )
  expect_close(fitted(fit(y ~ factor(id), d)), ave(d$y, d$firm))
  d$id <- 1.5e18 + 60 * d$firm
  expect_refusal(explain_model(y ~ x, d, cluster = id), "value", "too long")
})

test_that("a gap that is a level is contrasted too", {
  d <- panel_data()
  d$g[1:9] <- NA
  d$k <- replace(d$year, 1:9, NA)
  d$f <- addNA(d$g)
  for (formula in c(y ~ addNA(g) + x, y ~ f + x, y ~ addNA(k) + x)) {
    explained <- explain_model(formula, d)
    slopes <- head(coef(lm(formula, d))[-1], -1)
    name <- all.vars(formula)[[2]]
    expect_close(tidy(explain_contrast(explained, name))$estimate, slopes)
    expect_close(
      tidy(explain_contrast(explained, name, to = NA))$estimate,
      tail(slopes, 1)
    )
    expect_close(predict(explained, d[1, ]), fitted(explained)[[1]])
  }
})

test_that("terms that end where the training rows do say so", {
  d <- panel_data()
  far <- data.frame(z = c(5, 20))
  expect_refusal(fit(y ~ cut(z, quantile(z)), d), "value", "infinite ends")
  banded <- fit(y ~ cut(z, quantile(z), include.lowest = TRUE), d)
  expect_refusal(predict(banded, far), "value", "row 2", "infinite ends")
  open <- fit(y ~ cut(z, c(-Inf, quantile(z, 1:3 / 4), Inf)), d)
  expect_close(predict(open, far)[[2]], mean(d$y[d$z > quantile(d$z, 0.75)]))
  spline <- fit(y ~ splines::bs(z, 4), d)
  expect_length(capture_warnings(predict(spline, far)), 1)
  expect_warning(predict(spline, far), "beyond boundary knots")
  expect_silent(predict(spline, d))
})

test_that("an ordered factor too long for its contrasts is refused by name", {
  d <- data.frame(y = sin(1:300), grade = ordered(1:100))
  expect_refusal(
    fit(y ~ grade, d),
    "column",
    "`grade` has 100 levels",
    "ordered = FALSE"
  )
  expect_length(coef(fit(y ~ factor(grade, ordered = FALSE), d)), 100)
})

test_that("units of time can't drift inside a function or a learner", {
  d <- small_data()
  d$start <- as.POSIXct("2024-01-01", tz = "UTC") + 1000 * d$z
  d$end <- d$start + 86400 * d$x
  new <- data.frame(start = d$start[1:3], end = d$start[1:3] + 86400 * 2:4)
  new$end[[3]] <- NA
  span <- function(a, b) as.numeric(b - a)
  trained <- fit(y ~ span(start, end), d)
  days <- function(x) predict(lm(y ~ x, d), data.frame(x = x))
  expect_close(predict(trained, new)[1:2], days(2:3))
  new <- new[1:2, ]
  new$end[[1]] <- new$start[[1]] + 43200
  expect_refusal(predict(trained, new), "term", "units")
  learner <- fit(model_custom(y ~ I(end - start), lm), d)
  expect_close(predict(learner, new), days(c(0.5, 3)))
})

test_that("a matrix's columns are matched by name", {
  d <- small_data()
  d$m <- cbind(a = d$x, b = d$z)
  trained <- fit(y ~ m, d)
  d$m <- d$m[, 2:1]
  expect_close(predict(trained, d), fitted(lm(y ~ x + z, d)))
})

test_that("a zoo series in a term predicts rows in any order", {
  skip_if_not_installed("zoo")
  d <- small_data()
  d$series <- zoo::zoo(d$z)
  expect_close(
    predict(fit(y ~ log(series), d), data.frame(series = rev(d$z))),
    rev(fitted(lm(y ~ log(z), d)))
  )
})

test_that("arithmetic on labels is refused at any depth", {
  d <- small_data()
  for (cluster in c(~ x + z - 1, ~ (x + z) / 2, ~ factor(x + z))) {
    expect_refusal(explain_model(y ~ w, d, cluster = cluster), "argument")
  }
})
