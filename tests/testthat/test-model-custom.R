as_lm <- function(formula, data, weights) lm(formula, data, weights = weights)

test_that("a custom lm() scores exactly as least squares does", {
  d <- transform(mixed_data(), id = NA)
  formula <- y ~ . - id - u + x:h + offset(u)
  table <- tidy(compare_predictions(
    list(a = formula, b = model_custom(formula, as_lm)),
    d,
    weights = w,
    seed = 1
  ))
  expect_close(table[2, -1], table[1, -1])
  trained <- fit(model_custom(y ~ x + g, lm), d)
  expect_close(coef(trained), coef(lm(y ~ x + g, d)))
  expect_close(
    predict(trained, data.frame(g = "b", x = c(1, NA))),
    c(sum(coef(trained)[1:3]), NA)
  )
})

test_that("mgcv and rpart run on the shared folds", {
  skip_if_not_installed("mgcv")
  skip_if_not_installed("rpart")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- mixed_data()
  folds <- rep(1:3, 40)
  smooth <- y ~ s(x, k = 4) + g
  expect_close(
    held_out(model_custom(smooth, mgcv::gam), d, split_manual(folds)),
    refit_folds(d, folds, function(train, test) {
      predict(mgcv::gam(smooth, data = train), test)
    })
  )
  expect_close(
    held_out(model_custom(y ~ x + g, rpart::rpart), d, split_manual(folds)),
    refit_folds(d, folds, function(train, test) {
      predict(rpart::rpart(y ~ x + g, train), test)
    })
  )
})

test_that("a glm predicts on the scale of the response", {
  poisson_fit <- function(formula, data) glm(formula, poisson, data)
  trained <- fit(model_custom(breaks ~ wool, poisson_fit), warpbreaks)
  # glm() stops iterating at about eight digits.
  expect_close(fitted(trained), ave(warpbreaks$breaks, warpbreaks$wool), 1e-7)
})

test_that("a learner sees only training rows, and never a held-out response", {
  seen <- list()
  spy <- model_custom(
    y ~ x,
    function(formula, data) seen <<- c(seen, list(data)),
    function(object, newdata) rep(ncol(newdata), nrow(newdata))
  )
  d <- small_data()
  expect_identical(held_out(spy, d, split_manual(SMALL_FOLDS)), rep(1, 10))
  expect_close(seen[[2]], d[SMALL_FOLDS != 2, c("y", "x")])
})

test_that("a random learner repeats with the seed, whatever its company", {
  noisy <- model_custom(
    y ~ x,
    function(formula, data) rnorm(1),
    function(object, newdata) newdata$x + object
  )
  alone <- compare_predictions(list(noisy = noisy), mixed_data(), seed = 1)
  joined <- compare_predictions(
    list(other = noisy, noisy = noisy),
    mixed_data(),
    seed = 1
  )
  expect_identical(tidy(joined)$mse[[2]], tidy(alone)$mse[[1]])
})

test_that("any failure is an error that names the model and fold", {
  run <- function(fit = as_lm, predict = stats::predict) {
    compare_predictions(
      list(mine = model_custom(y ~ x, fit, predict)),
      small_data(),
      split_manual(SMALL_FOLDS)
    )
  }
  picky <- function(formula, data) {
    if (3 %in% data$x) lm(formula, data) else stop("no {three}")
  }
  expect_refusal(
    run(picky),
    "learner",
    "\"mine\"",
    "Fold 3 of repeat 1",
    "no {three}"
  )
  expect_refusal(
    run(predict = function(object, newdata) ifelse(newdata$x == 9, NA, 1)),
    "learner",
    "Fold 4",
    "row 9"
  )
  expect_refusal(
    run(predict = function(object, newdata) 1),
    "learner",
    "Fold 1",
    "2 numbers"
  )
  expect_refusal(
    fit(model_custom(y ~ x, picky), small_data(), weights = w),
    "model",
    "`weights`"
  )
  expect_refusal(model_custom(y ~ x, "lm"), "argument", "`fit`")
  expect_refusal(
    explain_model(model_custom(y ~ x, lm), small_data()),
    "model",
    "only predictions"
  )
})

test_that("a column named weights is not taken for the weights", {
  d <- transform(panel_data(), weights = z)
  for (learner in c(as_lm, lm)) {
    model <- model_custom(y ~ x + weights, learner)
    expect_equal(
      coef(fit(model, d, weights = w)),
      coef(lm(y ~ x + weights, d, weights = w)),
      tolerance = ROUNDING
    )
    expect_close(predict(fit(model, d), d), fitted(lm(y ~ x + z, d)))
  }
  own <- function(formula, data, weights) {
    lm(y ~ weights, data, weights = weights)
  }
  expect_refusal(
    fit(model_custom(y ~ weights, own), d),
    "column",
    "another name"
  )
})

test_that("a learner's unseen levels are averaged, as other models' are", {
  d <- transform(mixed_data(40), k = c(1, 8, rep(1:2, 19)))
  d$g[c(1, 3)] <- c("once", "alone")
  formula <- y ~ x * h + g + factor(k)
  learner <- model_custom(formula, function(formula, data, weights) {
    lm(formula, data, weights = weights)
  })
  split <- split_manual(rep(1:4, 10))
  expect_close(
    held_out(learner, d, split, weights = w),
    held_out(formula, d, split, weights = w)
  )
  expect_says(
    compare_predictions(learner, d, split),
    "3 held-out rows had a level"
  )
  new <- transform(d[1:3, ], g = c("new", "a", "new"), k = c(5, 5, 1))
  expect_close(
    predict(fit(learner, d), new, unseen = "average"),
    predict(fit(formula, d), new, unseen = "average")
  )
})
