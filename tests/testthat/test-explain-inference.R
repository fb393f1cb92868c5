test_that("a kept inference and the design give the table again", {
  d <- transform(mixed_data(), site = 1:12, day = 1:120, twin = 2 * x)
  formula <- y ~ x + twin + g + offset(z)
  explanations <- list(
    explain_model(formula, d, weights = w),
    explain_model(formula, d, se = "HC3"),
    explain_model(formula, d, se = "classical"),
    explain_model(formula, d, cluster = site),
    explain_model(formula, d, time = day)
  )
  for (x in explanations) {
    kept <- !is.na(coef(x))
    picks <- diag(length(kept))[, kept]
    found <- combination_variance(x$inference, picks, 0.95, training_design(x))
    expect_identical(found$covariance, unname(vcov(x, complete = FALSE)))
    expect_identical(found$df, as.double(tidy(x)$df[kept]))
    contrast <- tidy(explain_contrast(x, "g", "a", "b"))
    expect_close(contrast$std.error, sqrt(vcov(x)["gb", "gb"]))
  }
})

test_that("a kept inference does not grow with the design", {
  size <- function(n) {
    inference <- explain_model(y ~ ., gaussian_data(n, 5))$inference
    length(serialize(inference, NULL))
  }
  expect_identical(size(2000), size(50))
})

test_that("classical and given inferences leave the design unforced", {
  combinations <- cbind(c(0, -2, 0), c(0, 3, 0), c(0, 1, 1), c(1, 0, 0))
  variance <- function(inference) {
    combination_variance(inference, combinations, 0.95, stop("forced"))
  }
  model <- lm(mpg ~ wt + hp, mtcars)
  expect_close(
    variance(
      explain_model(model, mtcars, se = "classical")$inference
    )$covariance,
    t(combinations) %*% vcov(model) %*% combinations
  )
  given <- variance(given_inference(c(NA, 0.5, 4)))
  expect_identical(given$se, c(1, 1.5, NA, NA))
  expect_identical(given$df, c(Inf, Inf, NA, NA))
  expect_identical(given$covariance[1, ], c(1, -1.5, NA, NA))
})
