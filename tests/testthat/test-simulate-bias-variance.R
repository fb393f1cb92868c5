# Within four Monte Carlo standard errors, which chance passes once in 15,000.
expect_near <- function(actual, expected, se) {
  expect_lt(max(abs(actual - expected) / se), 4)
}

FIGURES <- c("bias2", "variance", "test.mse", "coef.error")

SPARSE <- truth_linear(c(1, 0.5, 0, 0), cov = 0.5, sigma = 1.5, intercept = 2)

test_that("least squares has its known error, from rows and from moments", {
  n <- c(12, 50, 60, 1e5)
  simulated <- simulate_bias_variance(y ~ ., SPARSE, n, 20000, seed = 1)
  table <- tidy(simulated)
  expect_near(
    table$test.mse,
    2.25 * (1 + 1 / n) * (n - 2) / (n - 6),
    table$test.mse.se
  )
  precision <- sum(diag(solve(0.5 + diag(4) / 2)))
  expect_near(table$coef.error, 2.25 * precision / (n - 6), table$coef.error.se)
  expect_near(table$bias2, 0, table$bias2.se)
  expect_close(table$bias2 + table$variance + table$noise, table$test.mse)
  slopes <- tidy(simulated, "coefficients")
  expect_near(slopes$coverage, 0.95, slopes$coverage.se)
  expect_near(slopes$mean, c(2, 1, 0.5, 0, 0), slopes$mean.se)
})

test_that("ridge matches its closed form", {
  x <- as.matrix(gaussian_data(30, 3)[1:3]) + 1
  truth <- truth_linear(c(1, -1, 0.5), sigma = 2, intercept = 1, x = x)
  lambda <- c(0, 3, 30)
  for (at in list(NULL, data.frame(x1 = 0:1, x2 = 3, x3 = -1))) {
    for (formula in c(y ~ ., y ~ 0 + .)) {
      model <- model_ridge(formula, lambda, standardize = FALSE)
      table <- tidy(simulate_bias_variance(
        model,
        truth,
        reps = 5000,
        at = at,
        seed = 1
      ))
      exact <- exact_bias_variance(truth, lambda, formula[[3]] == ".", at)
      expect_identical(names(exact), names(table))
      expect_near(table[FIGURES], exact[FIGURES], table[paste0(FIGURES, ".se")])
    }
  }
})

test_that("each replicate equals plain R on the same sample", {
  skip_if_not_installed("glmnet")
  withr::local_options(warnPartialMatchDollar = FALSE)
  beta <- c(2, SPARSE$slopes)
  models <- list(step = model_stepwise(y ~ .), lasso = model_lasso(y ~ ., 0.2))
  for (n in c(30, 80)) {
    simulated <- simulate_bias_variance(models, SPARSE, n, 25, seed = 1)
    samples <- simulate(SPARSE, 25, seed = 1, n = n)
    peers <- list(
      step = function(d) {
        b <- coef(step(lm(y ~ ., d), direction = "both", trace = 0))
        replace(double(5), match(names(b), c("(Intercept)", names(d))), b)
      },
      lasso = function(d) {
        as.vector(coef(by_glmnet(glmnet::glmnet, d, lambda = 0.2)))
      }
    )
    for (name in names(models)) {
      b <- vapply(samples, peers[[name]], double(5))
      errors <- b[-1, ] - beta[-1]
      excess <- (b[1, ] - 2)^2 +
        colSums(errors * ((0.5 + diag(4) / 2) %*% errors))
      covered <- vapply(
        seq_along(samples),
        function(r) {
          kept <- b[, r] != 0
          ends <- confint(lm(y ~ ., samples[[r]][c(kept[-1], TRUE)]))
          replace(
            rep(NA, 5),
            kept,
            ends[, 1] <= beta[kept] & beta[kept] <= ends[, 2]
          )
        },
        logical(5)
      )
      row <- tidy(simulated)[tidy(simulated)$model == name, ]
      # glmnet converges to about seven digits.
      expect_close(
        c(row$test.mse, row$test.mse.se, row$coef.error),
        c(2.25 + mean(excess), sd(excess) / 5, mean(colSums(errors^2))),
        1e-5
      )
      slopes <- tidy(simulated, "coefficients")
      expect_close(
        slopes[
          slopes$model == name,
          c("mean", "variance", "selected", "coverage")
        ],
        data.frame(
          rowMeans(b),
          apply(b, 1, var),
          rowMeans(b != 0),
          rowMeans(covered, TRUE)
        ),
        1e-5
      )
    }
  }
})

test_that("the loop in R has the coverage of confint(), in any sample", {
  truth <- truth_linear(c(1, 0), sigma = 2)
  # These samples have levels that the 50 rows which name the columns lack.
  formula <- y ~ x1 + x2 + factor(1 + (x2 > 0) + (x2 > 3))
  at <- data.frame(x1 = 0, x2 = 1)
  simulated <- simulate_bias_variance(formula, truth, 2000, 60, at, seed = 1)
  covered <- vapply(
    simulate(truth, 60, seed = 1, n = 2000),
    function(d) {
      ends <- confint(lm(formula, d))[1:2, ]
      ends[, 1] <= 0:1 & 0:1 <= ends[, 2]
    },
    logical(2)
  )
  expect_false(all(covered))
  expect_close(tidy(simulated, "coefficients")$coverage[1:2], rowMeans(covered))
})

test_that("the loops in C and in R agree, tuning and wide data included", {
  both <- function(make, truth, n, ...) {
    folds <- split_manual(findInterval(seq_len(n) - 1, (n * 0:9) %/% 10))
    models <- list(c = make(NULL), r = make(folds))
    simulated <- simulate_bias_variance(models, truth, n, 8, seed = 1, ...)
    for (table in list(tidy(simulated), tidy(simulated, "coefficients"))) {
      parts <- split(table[-1], table$model)
      expect_close(parts$c, parts$r, SEVEN_DIGITS)
    }
  }
  lasso <- function(folds) model_lasso(y ~ ., tuning = folds)
  both(lasso, SPARSE, 33)
  both(lasso, SPARSE, 207, at = simulate(SPARSE, n = 9, seed = 2))
  both(lasso, truth_linear(c(2, 1, double(38))), 20)
  both(function(folds) model_ridge(y ~ 0 + x3 + x1, tuning = folds), SPARSE, 70)
  # So collinear that the moments won't do, and the rows are drawn after all.
  twins <- truth_linear(c(1, 1, 0), 1 - 1e-8)
  both(
    function(folds) model_best_subset(y ~ ., "cv", tuning = folds),
    twins,
    90
  )
})

test_that("a custom learner sees the samples that the others do", {
  models <- list(y ~ x1 + x2, custom = model_custom(y ~ x1 + x2, lm))
  truths <- list(
    SPARSE,
    truth_from_data(y ~ x1, gaussian_data(70, 2), others = "x2")
  )
  at <- data.frame(x1 = 1:3, x2 = 0, x3 = 1, x4 = 2)
  for (truth in truths) {
    for (n in c(70, 90)) {
      table <- tidy(simulate_bias_variance(models, truth, n, 6, at, seed = 1))
      expect_close(table[2, 3:10], table[1, 3:10], REFIT)
      expect_true(is.na(table$coef.error[[2]]))
    }
  }
})

test_that("a nonlinear truth has its known bias, and no slopes", {
  square <- truth_custom(
    function(n) data.frame(x = runif(n, -1, 1)),
    function(d) d$x^2,
    0.1
  )
  models <- list(line = y ~ x, curve = y ~ poly(x, 2))
  simulated <- simulate_bias_variance(models, square, 200, 40, seed = 1)
  table <- tidy(simulated)
  expect_near(table$bias2, c(4 / 45, 0), table$bias2.se)
  expect_true(all(is.na(table$coef.error)))
  expect_says(simulated, "curve predicts best.", "no slopes to compare")
})

test_that("slopes are compared only where they mean the same", {
  models <- list(
    y ~ x1,
    y ~ . + I(x1^2),
    y ~ exp(x1),
    y ~ poly(x1, 2),
    model_known(y ~ x1, c(2, 3))
  )
  simulated <- simulate_bias_variance(models, SPARSE, 30, 3, seed = 1)
  expect_identical(
    is.na(tidy(simulated)$coef.error),
    c(FALSE, FALSE, TRUE, TRUE, FALSE)
  )
  expect_close(unlist(tidy(simulated)[5, FIGURES]), c(3.25, 0, 5.5, 4.25))
})

test_that("standard errors match the spread over seeds", {
  runs <- do.call(
    rbind,
    lapply(1:60, function(seed) {
      tidy(simulate_bias_variance(
        model_ridge(y ~ ., 20),
        SPARSE,
        30,
        200,
        seed = seed
      ))
    })
  )
  # A standard deviation from 60 values has an error of 9%.
  ratios <- vapply(runs[FIGURES], sd, 0) /
    colMeans(runs[paste0(FIGURES, ".se")])
  expect_lt(max(abs(log(ratios))), 0.3)
})

test_that("the print says when the two goals part, or can't be told apart", {
  truth <- truth_linear(c(2, 0.5), 0.95)
  models <- list(
    swapped = model_known(y ~ x1 + x2, c(0, 0.5, 2)),
    shrunk = model_known(y ~ x1 + x2, c(0, 1.5, 0))
  )
  simulated <- simulate_bias_variance(models, truth, 20, 5)
  expect_says(
    simulated,
    "swapped predicts best",
    "shrunk recovers",
    "different models"
  )
  expect_close(glance(simulated)[3:4], data.frame("swapped", "shrunk"))
  same <- list(a = y ~ ., b = y ~ x2 + x1)
  expect_says(
    simulate_bias_variance(same, truth, 20, 50),
    "cannot tell it from"
  )
})

test_that("sizes and fixed values give a row each, unless tuned", {
  models <- list(
    sized = model_best_subset(y ~ ., size = 1:2),
    tuned = model_ridge(y ~ ., 1:2, tuning = split_loo())
  )
  table <- tidy(simulate_bias_variance(models, SPARSE, c(40, 20), 4, seed = 1))
  expect_identical(table$n, rep(c(20L, 40L), each = 3))
  expect_identical(table$size, rep(c(1, 2, NA), 2))
  alone <- simulate_bias_variance(
    model_best_subset(y ~ ., size = 2),
    SPARSE,
    40,
    4,
    seed = 1
  )
  expect_identical(tidy(alone)$test.mse, table$test.mse[[5]])
})

test_that("threads and worker processes never change a digit", {
  skip_on_cran()
  withr::local_options(warnPartialMatchDollar = FALSE)
  noisy <- model_custom(y ~ x1, function(formula, data) {
    lm(formula, data[sample(nrow(data), 15), ])
  })
  models <- list(y ~ ., model_lasso(y ~ .), noisy)
  run <- function() {
    list(
      simulate_bias_variance(models[1:2], SPARSE, c(30, 500), 301, seed = 1),
      simulate_bias_variance(noisy, SPARSE, 30, 7, seed = 1),
      tidy(compare_predictions(models, gaussian_data(40, 2), seed = 1))
    )
  }
  expected <- run()
  expect_identical(
    withr::with_options(list(twofold.threads = 1), run()),
    expected
  )
  skip_if_not_installed("future.apply")
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_identical(run(), expected)

  pid <- model_custom(
    y ~ x1,
    function(formula, data) Sys.getpid(),
    function(object, newdata) {
      rep(object, nrow(newdata))
    }
  )
  workers <- unique(c(held_out(pid, gaussian_data(40, 2), split_kfold())))
  expect_length(setdiff(workers, Sys.getpid()), 2)
  broken <- model_custom(y ~ x1, function(formula, data) stop("no"))
  expect_refusal(
    compare_predictions(broken, gaussian_data(40, 2)),
    "learner",
    "Fold 1"
  )
})

test_that("what can't be simulated is refused before any work", {
  run <- function(model = y ~ ., n = 30, ...) {
    simulate_bias_variance(model, SPARSE, n, ...)
  }
  expect_refusal(run(log(y) ~ x1), "comparison", "the truth is of `y`")
  expect_refusal(run(y ~ x9), "column", "`x9`")
  expect_refusal(run(n = 4), "rows", "5 coefficients")
  expect_refusal(run(n = NULL), "argument", "`n`")
  expect_refusal(run(n = 1e12), "limit", "10,000,000")
  expect_refusal(run(reps = 1e9), "limit", "`reps`")
  expect_refusal(run(at = data.frame(x1 = 1)), "column", "`x2`")
  expect_refusal(
    simulate_bias_variance(y ~ ., mtcars),
    "argument",
    "truth_linear()"
  )
})

test_that("rare levels stop nothing, and leave no slopes of shifting meaning", {
  d <- transform(gaussian_data(40, 1), g = rep(c("a", "b"), c(3, 37)))
  truth <- truth_from_data(y ~ x1 * g, d)
  simulated <- simulate_bias_variance(
    y ~ g * x1,
    truth,
    c(15, 40),
    30,
    seed = 1
  )
  expect_identical(is.na(tidy(simulated)$coef.error), c(TRUE, FALSE))
  expect_says(simulated, "Samples of 15 draw its rows with replacement")
  expect_says(
    simulate_bias_variance(y ~ ., SPARSE, 6, seed = 1),
    "may be infinite"
  )
})
