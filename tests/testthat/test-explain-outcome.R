two_spreads <- function(n = 4000) {
  withr::with_seed(1, {
    g <- gl(2, n / 2, labels = c("a", "b"))
    x <- runif(n)
    y <- exp(0.2 * (g == "b") + x + rnorm(n, sd = c(0.3, 1.3)[g]))
    data.frame(g, x, y, w = 1 + rpois(n, 1), even = exp(x + rnorm(n)))
  })
}

test_that("a logged outcome is compared by its geometric mean", {
  d <- two_spreads()
  explained <- explain_model(log(even) ~ g + x, d)
  expect_says(explained, "higher typical (geometric mean) even")
  expect_omits(explained, "Means differ")
})

test_that("the ratio of means is that of a gamma regression", {
  d <- two_spreads()
  gamma <- glm(y ~ g + x, Gamma("log"), d, weights = w, epsilon = 1e-12)
  percent <- signif(100 * expm1(coef(gamma)[["gb"]]), 2)
  for (formula in c(log(y) ~ g + x, log10(y) ~ g + x)) {
    explained <- explain_model(formula, d, weights = w)
    expect_says(
      explained,
      paste0("about ", percent, "% higher"),
      "g = b rather"
    )
    contrast <- explain_contrast(explained, "g")
    expect_says(contrast, paste0("about ", percent, "% higher"))
  }
  contrast <- new_contrast(
    explained,
    "g",
    NULL,
    NULL,
    NULL,
    explained$inference,
    0.95
  )
  # The iteration stops once no fitted mean moves by 0.1%.
  expect_close(
    log(10) * (contrast$table$estimate + contrast$shift),
    coef(gamma)[["gb"]],
    tolerance = 2e-3
  )
})

test_that("the mean claim differs by more than the typical one", {
  claims <- subset(reference_data("belgian-motor.csv.xz"), nclaims == 1)
  means <- tapply(claims$amount, claims$coverage, mean)
  expect_identical(round(100 * (means[["TPL++"]] / means[["TPL"]] - 1)), 19)
  expect_says(
    explain_model(log(amount) ~ coverage, claims),
    "about 19% higher (not 8.9% higher) for coverage = TPL++ rather than TPL"
  )
})

test_that("a 0/1 outcome is read in percentage points", {
  # 2 of 10 against 7 of 10.
  d <- data.frame(
    g = rep(c("a", "b"), each = 10),
    y = rep(c("Yes", "No", "Yes", "No"), c(2, 8, 7, 3))
  )
  explained <- explain_model(I(y == "Yes") ~ g, d)
  for (x in list(explained, explain_contrast(explained, "g"))) {
    expect_says(x, "50 percentage points higher chance that y == \"Yes\"")
  }
  expect_says(explained, "logistic regression")
  expect_omits(explained, "passes 0 or 1")
  outside <- sum(abs(fitted(lm(am ~ wt, mtcars)) - 0.5) > 0.5)
  expect_says(
    explain_model(am ~ wt, mtcars),
    "chance of am",
    paste("passes 0 or 1 in", outside, "rows")
  )
  expect_omits(explain_model(gear ~ wt, mtcars), "percentage", "logistic")
})
