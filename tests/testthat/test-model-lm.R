test_that("an lm fit brings its weights, subset, offset and contrasts", {
  d <- mixed_data()
  original <- lm(
    y ~ x + g,
    d,
    weights = w,
    subset = z > -1,
    offset = u,
    contrasts = list(g = "contr.sum")
  )
  explained <- explain_model(original, d, se = "classical")
  expect_equal(coef(explained), coef(original), tolerance = ROUNDING)
  expect_close(vcov(explained), vcov(original))
  expect_identical(nobs(explained), nobs(original))
  expect_says(explained, "outside the subset")
  expect_close(
    coef(fit(lm(y ~ x, d, subset = -(1:9)), d)),
    coef(lm(y ~ x, d[-(1:9), ]))
  )
})

test_that("models share one subset and one set of weights", {
  d <- mixed_data()
  compared <- compare_predictions(
    list(lm(y ~ x, d, subset = z > 0), y ~ z),
    d,
    seed = 1
  )
  expect_identical(unique(augment(compared)$.row), which(d$z > 0))

  weighted <- lm(y ~ x, d, weights = w)
  expect_refusal(
    compare_predictions(list(weighted, y ~ z), d),
    "comparison",
    "weights"
  )
  expect_refusal(fit(weighted, d, weights = u), "comparison", "weights")
  expect_identical(
    tidy(compare_predictions(
      list(a = weighted, b = y ~ z),
      d,
      weights = w,
      seed = 1
    )),
    tidy(compare_predictions(
      list(a = y ~ x, b = y ~ z),
      d,
      weights = w,
      seed = 1
    ))
  )
})

test_that("searched fits and other kinds of fit are refused with a pointer", {
  skip_if_not_installed("MASS")
  full <- lm(mpg ~ wt + hp + qsec, mtcars)
  for (searched in list(
    step(full, trace = 0),
    MASS::stepAIC(full, trace = 0)
  )) {
    expect_refusal(explain_model(searched, mtcars), "model", "model_stepwise()")
  }
  for (other in list(
    glm(mpg ~ wt, data = mtcars),
    MASS::rlm(mpg ~ wt, mtcars)
  )) {
    expect_refusal(
      compare_predictions(other, mtcars),
      "model",
      "model_custom()"
    )
  }
  expect_refusal(
    explain_model(mtcars, mpg ~ wt),
    "argument",
    "model comes first"
  )
  expect_refusal(explain_model(full), "argument", "`data` is needed")
})

test_that("a fit whose settings have since changed is refused", {
  fits <- list()
  for (k in c(4, 8)) {
    fits[[paste(k)]] <- lm(mpg ~ wt, mtcars, subset = cyl == k)
  }
  expect_refusal(explain_model(fits[["4"]], mtcars), "model", "`k`")
  expect_close(coef(explain_model(fits[["8"]], mtcars)), coef(fits[["8"]]))
})
