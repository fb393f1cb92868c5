positive_data <- function() {
  data <- mixed_data(60)
  data$y <- exp(1 + data$z / 2 + data$u * sin(1:60))
  data
}

# Duan's estimate, as a literal mean over the training residuals.
by_smearing <- function(formula, inverse, weighted = FALSE, smear = TRUE) {
  function(train, test) {
    weights <- if (weighted) train$w else rep(1, nrow(train))
    trained <- do.call(lm, list(formula, train, weights = weights))
    residuals <- if (smear) residuals(trained) else 0 * weights
    vapply(
      predict(trained, test),
      function(z) weighted.mean(inverse(z + residuals), weights),
      0
    )
  }
}

RESPONSES <- list(
  "log(y)" = exp,
  "log1p(y)" = expm1,
  "log10(y)" = function(z) 10^z,
  "log(y / 7 + 2, 3)" = function(z) (3^z - 2) * 7,
  "I(100 - 10 * log2(y))" = function(z) 2^((100 - z) / 10),
  "sqrt(y)" = function(z) z^2,
  "I(y^(1 / 3))" = function(z) z^3,
  "asinh(y)" = sinh
)

test_that("each scale returns to the outcome by its training set's residuals", {
  # So few rows are always taken to have an even spread.
  d <- positive_data()[1:25, ]
  folds <- rep(1:5, 5)
  for (response in names(RESPONSES)) {
    formula <- as.formula(paste(response, "~ z + u"))
    inverse <- RESPONSES[[response]]
    ours <- function(model, ...) {
      held_out(model, d, split_manual(folds), scale = "original", ...)
    }
    smeared <- refit_folds(d, folds, by_smearing(formula, inverse))
    plain <- refit_folds(d, folds, by_smearing(formula, inverse, smear = FALSE))
    expect_close(ours(formula), smeared, REFIT)
    expect_close(ours(model_custom(formula, lm)), smeared, REFIT)
    expect_close(ours(formula, "mae"), plain, REFIT)
    expect_close(ours(formula, back_transform = "median"), plain, REFIT)
    expect_close(ours(formula, "mae", back_transform = "mean"), smeared, REFIT)
    expect_close(
      ours(formula, weights = w),
      refit_folds(d, folds, by_smearing(formula, inverse, TRUE)),
      REFIT
    )
    expect_close(
      predict(fit(formula, d), d[1:3, ], scale = "original"),
      by_smearing(formula, inverse)(d, d[1:3, ])
    )
  }
})

test_that("models on different scales meet on the outcome", {
  d <- transform(positive_data(), y = exp(1 + z / 2 + sin(1:60) / 2))
  models <- list(raw = y ~ z, thousands = I(y / 1000) ~ z, log = log(y) ~ z)
  compared <- compare_predictions(models, d, split_loo())
  table <- tidy(compared)
  expect_identical(unique(augment(compared)$.observed), d$y)
  expect_close(table[2, 2:7], table[1, 2:7])
  errors <- function(...) {
    d$y - refit_folds(d, 1:60, by_smearing(log(y) ~ z, exp, ...))
  }
  expect_close(table$mse[[3]], mean(errors()^2), REFIT)
  expect_close(table$mae[[3]], mean(abs(errors(smear = FALSE))), REFIT)
  expect_close(
    table$train.rmse[[3]],
    sqrt(mean((d$y - by_smearing(log(y) ~ z, exp)(d, d))^2))
  )
  expect_says(compared, "Prediction of y:", "log by smearing")
  expect_says(compare_predictions(log(y) ~ z, d), "Prediction of log(y):")
})

test_that("a held-out response does not reach its own back-transformation", {
  d <- changed <- positive_data()
  changed$y[7] <- 1e5
  models <- list(y ~ z, log(y) ~ z, model_lasso(sqrt(y) ~ z + u))
  own <- function(data) {
    rows <- augment(compare_predictions(models, data, seed = 1))
    rows$.predicted[rows$.row == 7]
  }
  expect_identical(own(changed), own(d))
})

test_that("a known model takes the plain inverse, and says so", {
  d <- positive_data()
  known <- model_known(log(y) ~ z, c(1, 0.5))
  compared <- compare_predictions(list(y ~ z, k = known), d)
  expect_close(tidy(compared)$mse[[2]], mean((d$y - exp(1 + d$z / 2))^2))
  expect_says(compared, "k by the plain inverse")
  expect_close(predict(known, d, scale = "original"), exp(1 + d$z / 2))
})

test_that("what can't be undone is refused", {
  d <- positive_data()
  for (response in c("I(1/y)", "I(y^2)", "abs(y - 3)", "log(log(y + 1))")) {
    formula <- as.formula(paste(response, "~ z"))
    expect_refusal(
      compare_predictions(list(y ~ z, formula), d),
      "response",
      response
    )
    expect_refusal(predict(fit(formula, d), d, scale = "original"), "response")
  }
  expect_refusal(
    compare_predictions(list(y ~ z, I(y / x) ~ z), d),
    "comparison",
    "offset"
  )
  d$z[3] <- 1e4
  expect_refusal(
    compare_predictions(list(y ~ z, log(y) ~ z), d),
    "value",
    "row 3"
  )
})

# Two groups with the same median, and exactly normal logarithms.
two_spreads <- function(n = 1000) {
  noise <- withr::with_seed(1, sample(qnorm(ppoints(n))))
  data.frame(
    g = rep(c("a", "b"), each = n),
    x = cos(1:(2 * n)),
    y = exp(c(0.3 * noise, 1.3 * noise))
  )
}

test_that("rows of larger spread are smeared more", {
  d <- two_spreads()
  new <- d[c(1, 2000), ]
  for (response in c("log(y)", "sqrt(y)", "asinh(y)")) {
    # Only the logarithms have the same shape in both groups.
    expect_close(
      predict(fit(reformulate("g", response), d), new, scale = "original"),
      as.vector(tapply(d$y, d$g, mean)),
      if (response == "log(y)") 0.005 else 0.05
    )
  }
  trained <- fit(log(y) ~ g + x, d)
  expect_identical(
    predict(trained, d[2000, ], scale = "original"),
    predict(trained, d, scale = "original")[[2000]]
  )
})

test_that("each training set learns its own spread", {
  d <- two_spreads(150)
  d$y <- d$y * exp(d$x)
  folds <- rep(1:5, 60)
  formula <- log(y) ~ g + x
  models <- list(formula, model_custom(formula, lm), model_lasso(formula, 0.2))
  for (model in models) {
    refit <- function(train, test) {
      predict(fit(model, train), test, scale = "original")
    }
    ours <- function(d) {
      held_out(model, d, split_manual(folds), scale = "original")
    }
    expect_close(ours(d), refit_folds(d, folds, refit), REFIT)
    changed <- transform(d, y = replace(y, folds == 1, 50))
    changed$x[[6]] <- 9
    expect_close(ours(changed)[[1]], ours(d)[[1]], REFIT)
  }
})

test_that("an outlier among quiet rows does not blow up the others' means", {
  d <- two_spreads()
  d$y[[1]] <- exp(4)
  # Scaled by 1.3 / 0.3 it would be exp(17), and the mean over 10,000.
  mean <- predict(fit(log(y) ~ g, d), d[2000, ], scale = "original")
  expect_close(mean, exp(1.3^2 / 2), 0.05)
})
