trial_data <- function() {
  withr::local_seed(1)
  d <- expand.grid(year = 1:4, unit = 1:60)
  d$arm <- factor(sample(3, 240, TRUE), labels = c("placebo", "low", "high"))
  d$region <- sample(letters[1:20], 240, TRUE)
  d$treated <- as.numeric(d$unit > 30)
  d$post <- as.numeric(d$year > 2)
  d$x <- stats::rnorm(240)
  d$y <- 2 * (d$arm == "high") + d$treated * d$post + stats::rnorm(240)
  d$y <- d$y + 6 * (d$region == "q")
  d$count <- stats::rpois(240, exp(1 + d$treated * d$post / 2))
  d$event <- as.numeric(d$y > 1)
  d
}

# The first number that follows `opening` in a print.
size_after <- function(x, opening) {
  pattern <- paste0(".*?\\Q", opening, "\\E ([0-9.]+).*")
  as.numeric(sub(pattern, "\\1", one_line(x), perl = TRUE))
}

knitted <- function(x) as.character(knitr::knit_print(x))

test_that("steps and amounts read as English in awkward units", {
  steps <- c(
    "$10,000" = "$10,000 more in x",
    "$1000s" = "$1,000 more in x",
    "$m" = "$1 million more in x",
    "EUR 1,000" = "1,000 more EUR of x",
    "1,000 km" = "1,000 more km of x",
    "thousands of dollars" = "1,000 more dollars of x",
    "%" = "one more percentage point of x",
    "% of GDP" = "one more percentage point of GDP in x",
    "years" = "one more year of x",
    "pregnancies" = "one more pregnancy of x",
    "miles per hour" = "one more mile per hour of x",
    "degrees Celsius" = "one more degree Celsius of x",
    "10^9/L" = "one more unit (10^9/L) of x",
    "ms" = "one more ms of x"
  )
  expect_identical(vapply(names(steps), \(u) state_step(1, u, "x"), ""), steps)
  expect_identical(state_step(10, "year", "x"), "10 more years of x")
  expect_identical(state_value(-2, "$1,000"), "-$2,000")
  expect_identical(
    state_amount(c(1.2, 0.5, 2), list(level = 0.95), "$10,000", what = "y"),
    "$12,000 higher y (95% interval $5,000 to $20,000)"
  )
  expect_says(
    explain_model(mpg ~ I(hp / 100) + scale(wt), mtcars),
    "100 more units of hp",
    "one more standard deviation of wt"
  )
  expect_says(
    explain_model(wt ~ hp, mtcars, units = c(wt = "1,000 lbs")),
    "Explanation of wt (1,000 lbs)",
    "9 lbs higher wt"
  )
})

test_that("each arm of a trial gets a size, however it is coded", {
  d <- trial_data()
  opening <- "high rather than placebo is associated with"
  expected <- coef(lm(y ~ arm + x, d))[["armhigh"]]
  for (formula in c(y ~ arm + x, y ~ ordered(arm) + x, y ~ 0 + arm + x)) {
    x <- explain_model(formula, d)
    # Sentences are rounded.
    expect_lt(abs(size_after(x, opening) - expected), 0.051)
    expect_says(x, "low rather than placebo is associated with")
  }
  chance <- size_after(
    explain_model(event ~ arm, d, family = binomial),
    paste(opening, "a chance of event of")
  )
  expect_lt(abs(chance - 100 * mean(d$event[d$arm == "high"])), 0.051)
})

test_that("a difference in differences gets a size, however it is coded", {
  d <- trial_data()
  linear <- coef(lm(y ~ treated * post, d))[[4]]
  percent <- 100 * expm1(coef(glm(count ~ treated * post, poisson, d))[[4]])
  size <- function(...) size_after(explain_model(...), "is associated with")
  for (code in c(identity, factor, as.logical, ordered)) {
    coded <- transform(d, treated = code(treated), post = code(post))
    # The panel is balanced, so absorbing changes neither estimate.
    for (rhs in c("treated * post", "treated:post | unit + year")) {
      expect_lt(abs(size(paste("y ~", rhs), coded) - linear), 0.051)
      found <- size(paste("count ~", rhs), coded, family = poisson)
      expect_lt(abs(found - percent), 0.51)
    }
  }
})

test_that("sentences go to the largest differences", {
  x <- explain_model(y ~ region + x, trial_data())
  expect_says(x, "In the largest difference, region = q rather than a")
  contrast <- explain_contrast(x, "region")
  expect_match(contrast$sentences[[1]], "region = q rather")
  expect_says(summary(contrast), paste("region =", letters[2:20], "rather"))
})

test_that("a print shows a factor whole or not at all, and always the focus", {
  d <- trial_data()
  levels <- paste0("region", letters[2:20])
  formula <- y ~ x + region + arm
  for (x in list(explain_model(formula, d), fit(formula, d))) {
    expect_omits(x, paste0(levels, " "))
    expect_says(
      x,
      "armlow",
      "armhigh",
      "19 more coefficients in summary(): region"
    )
  }
  expect_says(explain_model(formula, d, focus = "region"), levels)
  x <- explain_model(formula, d)
  expect_says(explain_contrast(x, "region"), paste("a to", letters[2:20]))
  expect_omits(explain_means(x), "region: ")
})

test_that("a crowded print fits the screen", {
  lapse <- reference_data("lapse.csv.xz")
  for (family in list(NULL, binomial)) {
    x <- explain_model(lapse ~ ., lapse, family = family)
    expect_lte(length(format(x)), SCREEN_LINES)
  }
})

test_that("a document has every row, and no advice on what to type", {
  skip_if_not_installed("knitr")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- trial_data()
  formula <- y ~ x + region + arm
  x <- explain_model(formula, d)
  results <- list(
    x,
    fit(model_lasso(formula), d, seed = 1),
    compare_fits(list(a = formula, b = y ~ x), d),
    explain_selection(model_stepwise(formula), d, resamples = 0, seed = 1)
  )
  for (result in results) {
    expect_says(knitted(result), paste0("|region: ", letters[2:20], "|"))
  }
  expect_says(knitted(x), "Reference levels: region = a; arm = placebo.")
  expect_says(knitted(explain_means(x)), paste0("|", letters[1:20], "|"))
  results <- c(
    every_result(),
    list(
      explain_model(Ozone ~ Solar.R + Wind, airquality, se = "classical"),
      explain_model(event ~ x, d),
      explain_model(y ~ post + x | unit, d)
    )
  )
  for (result in results) {
    expect_no_match(
      knitted(result),
      "\\w[(][)]|&#96;|summary|[?]cal|&#36;train"
    )
  }
})

test_that("a narrow page keeps an interval with its estimate", {
  columns <- list(" " = "a", Ratio = "1.00", "95% interval" = "[0.50, 2.00]")
  expect_match(
    markdown_tables(columns, 20),
    "|1.00 [0.50,&#160;2.00]|",
    fixed = TRUE
  )
})

test_that("a table that is wider than the page goes on below", {
  columns <- c(
    list(" " = "a"),
    as.list(stats::setNames(rep("1,000,000", 12), 1:12))
  )
  expect_length(markdown_tables(columns, 200), 1)
  parts <- markdown_tables(columns, 90)
  expect_length(parts, 2)
  expect_match(parts, paste0("|a", strrep("|1,000,000", 6), "|"), fixed = TRUE)
})

test_that("absorbed units and times leave an interaction its contrasts", {
  d <- dynamic_panel(12, 4)
  d$treated <- d$id < "g"
  d$post <- factor(d$t > 2, labels = c("before", "after"))
  numbers <- function(formula) tidy(explain_model(formula, d, cluster = id))[-1]
  expect_close(
    numbers(y ~ treated:post | id + t),
    numbers(y ~ I(treated * (t > 2)) | id + t)
  )
  study <- explain_model(y ~ treated:factor(t) | id + t, d)
  theirs <- coef(lm(y ~ treated * factor(t) + id, d))
  expect_close(coef(study), theirs[names(coef(study))])
  expect_length(coef(study), 3)
})

test_that("long labels are shortened to what tells them apart", {
  labels <- paste("Monthly spending on category", 1:12, "in the previous year")
  for (short in list(shorten(labels, 26), wrap_labels(labels, 26, 1))) {
    expect_equal(sub(".* ([0-9]+)[.][.]$", "\\1", short), as.character(1:12))
    expect_lte(max(nchar(short)), 26)
  }
})

test_that("thousands are marked as formatC() marks them", {
  x <- c(0.12345, -999.9996, 1234.56789, -1234567, 123456789.1)
  for (digits in c(0, 3, 5)) {
    expect_identical(
      format_number(x, digits),
      formatC(x, format = "f", digits = digits, big.mark = ",")
    )
  }
  expect_identical(
    format_number(c(NA, -Inf, 1e12)),
    c("NA", "-Inf", "1.00e+12")
  )
})
