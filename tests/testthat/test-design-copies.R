# Simulated: pure noise, with each row three times.
tripled_noise <- function(n = 60, p = 30) {
  gaussian_data(n, p, signals = 0)[rep(seq_len(n), 3), ]
}

test_that("copies can't make noise predict", {
  d <- tripled_noise()
  splits <- list(
    split_kfold(),
    split_loo(),
    split_holdout(),
    split_holdout(test = c(1:20, 61:80, 121:135)),
    split_manual(rep(1:7, length.out = 180))
  )
  for (split in splits) {
    compared <- compare_predictions(y ~ ., d, split, seed = 1)
    expect_says(compared, "120 rows are copies", "no better than the mean")
    rows <- augment(compared)
    folds <- tapply(rows$.fold, list((rows$.row - 1) %% 60, rows$.repeat), sd)
    expect_true(all(folds == 0))
    expect_identical(nrow(rows) %% 3L, 0L)
  }
  expect_close(
    held_out(y ~ ., d, split_loo()),
    rep(held_out(y ~ ., d[1:60, ], split_loo()), 3),
    REFIT
  )
  expect_says(learning_curve(y ~ x1, d, seed = 1), "copies")
  independent <- split_kfold(group = 1:180)
  expect_omits(compare_predictions(y ~ ., d, independent, seed = 1), "copies")
})

test_that("copies stay together in tuning, subsamples and intervals", {
  d <- tripled_noise()
  d$original <- 1:60
  formula <- y ~ . - original
  lasso <- model_lasso(formula)
  trained <- fit(lasso, d, seed = 1)
  expect_says(trained, "copies")
  expect_identical(
    coef(trained),
    coef(fit(lasso, d, seed = 1, group = original))
  )
  expect_identical(
    predict(fit(formula, d), d[1, ], "prediction"),
    predict(fit(formula, d, group = original), d[1, ], "prediction")
  )
  select <- function(...) {
    tidy(explain_selection(lasso, d, resamples = 9, seed = 1, ...))
  }
  expect_identical(select(), select(cluster = original))
})

test_that("a locked test set has no copy of a training row", {
  d <- cbind(tripled_noise(), id = 1:180)
  reserved <- reserve_test(d, seed = 1)
  expect_says(reserved, "120 rows are copies")
  expect_setequal(table(reserved$train$y), 3)

  d$visit <- rep(1:3, each = 60)
  reserved <- reserve_test(d, 0.6, seed = 1)
  scored <- augment(compare_on_test(y ~ . - visit, reserved))
  expect_false(any(scored$.observed %in% reserved$train$y))
})

test_that("copies are found among discrete columns, and where they are few", {
  withr::local_seed(1)
  flags <- as.data.frame(matrix(rbinom(60 * 25, 1, 0.5), 60))
  frames <- list(
    flags[rep(1:60, 2), ],
    na.omit(airquality)[rep(1:111, 2), c("Temp", "Wind", "Ozone")],
    tripled_noise(200, 3)[1:215, ],
    data.frame(g = gl(4, 15), y = rnorm(60))[rep(1:60, 3), ],
    data.frame(x = rnorm(30), z = rnorm(30), y = 0:1)[rep(1:30, 25), ]
  )
  for (frame in frames) {
    key <- do.call(paste, frame)
    expect_identical(
      find_copies(frame, tail(names(frame), 1)),
      match(key, unique(key))
    )
  }
})

test_that("ties that chance explains are left alone", {
  withr::local_seed(1)
  titanic <- as.data.frame(Titanic)
  tariff <- data.frame(a = sample(5, 500, TRUE), b = sample(4, 500, TRUE))
  rare <- function(x) x * (runif(2000) < 0.05)
  frames <- list(
    titanic[rep(1:32, titanic$Freq), 1:4],
    transform(tariff, y = a * 100 + b),
    data.frame(x = rare(1), y = rare(1)),
    data.frame(x = rare(rnorm(2000)), y = rare(rlnorm(2000))),
    faithful,
    iris,
    iris[3:4],
    ggplot2::diamonds[c("carat", "price")],
    warpbreaks[3:1],
    mtcars[c("cyl", "gear", "am")],
    quakes[c("mag", "stations")],
    ChickWeight[2:1]
  )
  for (frame in frames) {
    expect_null(find_copies(frame, tail(names(frame), 1)))
  }
  motor <- reference_data("belgian-motor.csv.xz")
  for (columns in list(c("coverage", "ageph"), names(motor))) {
    expect_null(find_copies(motor[union(columns, "amount")], "amount"))
  }
})
