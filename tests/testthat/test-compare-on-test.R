test_that("the test rows are scored by a fit to the others", {
  d <- cbind(mixed_data(), id = 1:120)
  reserved <- reserve_test(d, seed = 1)
  expect_identical(reserved$train, d[reserved$train$id, ])
  test <- d[-reserved$train$id, ]
  expect_identical(nrow(test), 24L)
  compared <- compare_on_test(list(m = y ~ x + z), reserved)
  rows <- augment(compared)[1:24, ]
  expect_identical(rows$.row, test$id)
  expect_close(rows$.predicted, by_lm(y ~ x + z)(reserved$train, test))
  expect_identical(
    tidy(compared),
    tidy(compare_predictions(
      list(m = y ~ x + z),
      d,
      split_holdout(test = test$id)
    ))
  )
  expect_omits(compared, "optimistic")
})

test_that("whole groups or the latest times are reserved", {
  d <- transform(gaussian_data(100, 2), site = rep(1:20, 5), day = rep(25:1, 4))
  by_site <- reserve_test(d, group = site, seed = 1)
  expect_identical(as.vector(table(by_site$train$site)), rep(5L, 16))
  expect_identical(
    tidy(compare_on_test(list(m = y ~ .), by_site)),
    tidy(compare_on_test(list(m = y ~ x1 + x2 + day), by_site))
  )
  d$day[1] <- NA
  by_day <- reserve_test(d, time = "day")
  expect_identical(range(by_day$train$day), c(1L, 20L))
  expect_says(by_day, "19 rows, the latest by day", "day is missing")
  lasso <- model_lasso(y ~ x1 + x2)
  rows <- augment(compare_on_test(lasso, by_day))[1:19, ]
  expect_close(
    rows$.predicted,
    predict(fit(lasso, by_day$train, time = day), d[rows$.row, ]),
    REFIT
  )
  expect_refusal(
    reserve_test(d, group = site, time = day),
    "argument",
    "not both"
  )
  expect_refusal(reserve_test(d[1, ]), "split", "Both sides")
  expect_refusal(reserve_test(d[0, ]), "split", "Both sides")
})

test_that("several models make the best optimistic, in one call or many", {
  d <- gaussian_data(150, 6, rho = 0, signals = 6)
  models <- rlang::set_names(
    lapply(names(d)[1:6], reformulate, "y"),
    letters[1:6]
  )
  together <- compare_on_test(models, reserve_test(d, seed = 1))
  expect_gt(glance(together)$corrected, glance(together)$estimate)
  expect_says(together, "scored 6 models", "optimistic, by about")

  reserved <- reserve_test(d, seed = 1)
  best <- glance(together)$best
  for (name in c(setdiff(names(models), best), best)) {
    last <- compare_on_test(models[name], reserved)
  }
  expect_identical(glance(last)$uses, 6L)
  expect_says(last, "6 models in 6 uses", "the best of 6")
  # The resamples differ with the models' order: a Monte Carlo error of 1%.
  expect_close(glance(last)$corrected, glance(together)$corrected, 0.03)
})

test_that("the record counts calls and distinct models, and can be saved", {
  d <- transform(mixed_data(), y = exp(y / 5))
  reserved <- reserve_test(d, seed = 1)
  compare_on_test(y ~ x, reserved)
  expect_omits(compare_on_test(y ~ x, reserved), "optimistic")
  expect_error(compare_on_test(y ~ absent, reserved))
  expect_identical(glance(reserved), data.frame(uses = 2L, models = 1L))

  copy <- unserialize(serialize(reserved, NULL))
  expect_says(compare_on_test(log(y) ~ x, copy), "by an unknown amount")
  expect_identical(c(glance(copy)$uses, glance(reserved)$uses), 3:2)
})

test_that("a changed training set is refused", {
  reserved <- reserve_test(mixed_data(), seed = 1)
  reserved$train$x <- log(reserved$train$x)
  expect_refusal(
    compare_on_test(y ~ x, reserved),
    "argument",
    "has been changed"
  )
  expect_refusal(
    compare_on_test(y ~ x, mixed_data()),
    "argument",
    "reserve_test()"
  )
})

test_that("a model scored again in another way or spelling counts once", {
  reserved <- reserve_test(transform(mixed_data(), y = exp(y / 5)), seed = 1)
  compare_on_test(log(y) ~ x + z, reserved)
  compare_on_test(log(y) ~ x + z, reserved, scale = "original")
  compare_on_test(log(y) ~ z + x, reserved, scale = "original")
  expect_identical(glance(reserved)$models, 1L)
})

test_that("models that differ in a workspace value are counted apart", {
  reserved <- reserve_test(quakes, seed = 1)
  for (k in 1:3) {
    model <- list(m = stations ~ poly(mag, k))
    compare_on_test(model, reserved, names(METRICS)[[k]])
  }
  expect_identical(glance(reserved)$models, 3L)
  compare_on_test(model, reserved)
  expect_identical(glance(reserved)$models, 3L)
})

test_that("the training rows carry their groups into splits and `.`", {
  chicks <- as.data.frame(ChickWeight)
  for (group in list("Chick", ~ paste(Chick), as.character(chicks$Chick))) {
    reserved <- reserve_test(chicks, group = !!group, seed = 1)
    plain <- data.frame(reserved$train)
    expect_identical(
      tidy(compare_predictions(weight ~ Time + Diet, reserved$train, seed = 1)),
      tidy(compare_predictions(
        weight ~ Time + Diet,
        plain,
        split_kfold(group = Chick),
        seed = 1
      ))
    )
  }
  sorted <- reserved$train[order(plain$weight), ]
  expect_refusal(fit(weight ~ Time, sorted), "argument", "no longer lines up")

  train <- reserve_test(chicks, group = Chick, seed = 1)$train
  expect_identical(
    tidy(explain_model(weight ~ ., train[train$Time > 0, ])),
    tidy(explain_model(
      weight ~ Time + Diet,
      plain[plain$Time > 0, ],
      cluster = Chick
    ))
  )
  expect_says(explain_model(weight ~ ., train, se = "classical"), "Classical")
})

test_that("the training rows carry their time, and the test rows are locked", {
  reserved <- reserve_test(longley, time = Year)
  expect_says(
    compare_predictions(Employed ~ GNP, reserved[["train"]]),
    "rolling"
  )
  expect_refusal(reserved$test, "argument", "locked", "compare_on_test()")
  expect_refusal(reserved[["test"]], "argument", "locked")
})
