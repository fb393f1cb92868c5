# One model of each kind, tuned as `tuning` says.
every_kind <- function(formula, tuning = NULL) {
  list(
    ols = model_ols(formula),
    ridge = model_ridge(formula, tuning = tuning),
    lasso = model_lasso(formula, tuning = tuning, rule = "1se"),
    net = model_elastic_net(formula, tuning = tuning, keep = "z"),
    fixed = model_lasso(formula, 0.1),
    stepwise = model_stepwise(formula),
    sized = model_stepwise(formula, "forward", "cv", tuning = tuning),
    subset = model_best_subset(formula),
    tuned_subset = model_best_subset(formula, "cv", tuning = tuning)
  )
}

test_that("a held-out response never reaches its own prediction", {
  d <- mixed_data(60)
  changed <- d
  changed$y[7] <- 1e4
  formula <- y ~ poly(x, 2) + z + u + g
  models <- c(
    every_kind(formula),
    list(custom = model_custom(formula, lm), known = model_known(y ~ x, 1:2))
  )
  for (split in list(
    split_kfold(5, 2),
    split_kfold(3, 1),
    split_holdout(test = 1:12)
  )) {
    own <- function(data) {
      rows <- augment(compare_predictions(models, data, split, seed = 1))
      rows$.predicted[rows$.row == 7]
    }
    expect_identical(own(changed), own(d))
  }
})

test_that("the loop equals fit() per training set, on the same tuning folds", {
  d <- mixed_data(90)
  d$g[5] <- "rare"
  outer <- rep(1:6, 15)
  inner <- rep(1:3, each = 30)
  for (formula in c(
    y ~ x * h + z + u + g,
    y ~ splines::ns(x, 3) + z + offset(u)
  )) {
    for (given in c(FALSE, TRUE)) {
      models <- every_kind(formula, if (given) split_manual(inner))
      for (kind in names(models)) {
        expected <- refit_folds(
          cbind(d, fold = if (given) inner else outer),
          outer,
          function(train, test) {
            model <- every_kind(formula, split_manual(train$fold))[[kind]]
            predict(fit(model, train, weights = w), test, unseen = "average")
          }
        )
        expect_close(
          held_out(models[[kind]], d, split_manual(outer), weights = w),
          expected,
          REFIT
        )
      }
    }
  }
})

test_that("it does so on wide data", {
  d <- gaussian_data(40, 90)
  outer <- rep(1:5, 8)
  forward <- function(formula, tuning = NULL) {
    model_stepwise(formula, "forward", size = 0:5, tuning = tuning)
  }
  for (make in c(model_ridge, model_lasso, model_elastic_net, forward)) {
    expected <- vapply(
      1:40,
      function(i) {
        train <- outer != outer[[i]]
        predict(
          fit(make(y ~ ., tuning = split_manual(outer[train])), d[train, ]),
          d[i, ]
        )
      },
      0
    )
    expect_close(held_out(make(y ~ .), d, split_manual(outer)), expected, REFIT)
  }
})

test_that("searching pure noise shows no skill", {
  d <- gaussian_data(100, 40, rho = 0, signals = 0)
  winner <- reformulate(fit(model_stepwise(y ~ .), d)$selected, "y")
  table <- tidy(compare_predictions(
    list(winner, model_stepwise(y ~ .)),
    d,
    seed = 1
  ))
  expect_gt(table$r.squared[[1]], 0)
  expect_lt(table$r.squared[[2]], -0.1)
})

test_that("new tuning folds keep the outer split's groups together", {
  d <- transform(mixed_data(60), site = rep(1:12, 5))
  cases <- read_cases(
    list(model_lasso(y ~ x)),
    d,
    split = split_kfold(3, group = site)
  )
  design <- learn_design(model_lasso(y ~ x), cases$forms[[1]], cases)
  train <- which(d$site > 4)
  folds <- tuning_plan(model_lasso(y ~ x), design, train)$folds
  expect_identical(
    c(max(folds), nrow(unique(cbind(folds, d$site[train])))),
    c(8L, 8L)
  )
})

test_that("threads change no digit, and the kernels make the same choices", {
  d <- transform(gaussian_data(400, 20), z = sin(1:400), twin = x1)
  run <- function() {
    list(
      augment(compare_predictions(
        every_kind(y ~ .),
        d,
        split_kfold(5, 1),
        seed = 1
      ))$.predicted,
      coef(fit(model_lasso(y ~ .), gaussian_data(40, 300), seed = 1)),
      lapply(every_kind(y ~ .), function(model) coef(fit(model, d, seed = 1)))
    )
  }
  expected <- run()
  expect_identical(
    withr::with_options(list(twofold.threads = 1), run()),
    expected
  )
  expect_close(
    withr::with_options(list(twofold.kernel = "portable"), run()),
    expected,
    REFIT
  )
})

test_that("long work reports its progress, and can be stopped", {
  d <- gaussian_data(120, 40, rho = 0.9, signals = 40)
  model <- model_best_subset(y ~ ., "cv", tuning = split_kfold(10, 400))
  cases <- read_cases(list(model), d)
  design <- learn_design(model, cases$forms[[1]], cases)
  layout <- tuned_layout(tuning_plan(model, design), design)
  stop_at_first <- function(done) {
    rlang::abort("Stopped.", "stopped", done = done)
  }
  stopped <- expect_error(
    native_fit_path(
      native_method(model, design, 120),
      design,
      layout,
      FALSE,
      stop_at_first
    ),
    class = "stopped"
  )
  expect_true(stopped$done > 0 && stopped$done < 1)
})

test_that("tuning stops far past the best, unless the error could fall again", {
  withr::local_seed(1)
  x <- matrix(rnorm(500 * 200), 500)
  margin <- rnorm(500)
  noise <- x[, 3] + rnorm(500)
  # The penalties that were tried, and the least error as a share of that on the
  # whole grid.
  compare <- function(d, ...) {
    path <- fit(model_lasso(y ~ ., ...), d, seed = 1)$path
    grid <- path$lambda[[1]] * (path$lambda[[2]] / path$lambda[[1]])^(0:99)
    whole <- fit(model_lasso(y ~ ., grid, ...), d, seed = 1)$path
    c(nrow(path), min(path$rmse) / min(whole$rmse))
  }
  plain <- compare(data.frame(x, y = noise))
  expect_lt(plain[[1]], 100)
  expect_close(plain[[2]], 1, REFIT)

  x[, 2] <- x[, 1] + 0.02 * margin
  close <- compare(data.frame(x, y = 3 * margin + noise))
  expect_gte(close[[1]], 100)
  x[, 2] <- 0.001 * margin
  small <- compare(data.frame(x, y = 3 * margin + noise), standardize = FALSE)
  expect_gte(small[[1]], 100)
  expect_lte(max(close[[2]], small[[2]]), 1 + REFIT)
})
