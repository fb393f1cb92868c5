# A factor of 200 levels or more has a solver of its own. The same columns,
# given as numbers, go to the general one.
many_levels <- function(n = 700, levels = 210) {
  withr::local_seed(1)
  g <- c(seq_len(levels), sample(levels, n - levels, TRUE, 1 / seq_len(levels)))
  d <- data.frame(
    g = factor(g),
    x = 100 + rnorm(n),
    by_level = rnorm(levels)[g],
    h = gl(3, 1, n),
    w = runif(n, 0.5, 2)
  )
  d$y <- rnorm(levels)[g] + d$x - 100 + d$by_level + rnorm(n)
  d
}

as_numbers <- function(d) {
  data.frame(model.matrix(~ 0 + g, d), d[names(d) != "g"])
}

test_that("a factor of many levels is penalised as its columns are", {
  d <- many_levels()
  numbers <- as_numbers(d)
  for (alpha in c(1, 0.4, 0)) {
    for (standardize in c(TRUE, FALSE)) {
      model <- model_elastic_net(y ~ ., alpha, standardize = standardize)
      ours <- fit(model, d, weights = w, seed = 1)
      general <- fit(model, numbers, weights = w, seed = 1)
      tried <- seq_len(min(nrow(ours$path), nrow(general$path), 100))
      columns <- c("lambda", "train.rmse", "rmse")
      # Both are exact, but the least penalties are ill-conditioned.
      expect_equal(
        ours$path[tried, columns],
        general$path[tried, columns],
        tolerance = 1e-7
      )
      expect_close(unname(coef(ours)), unname(coef(general)), 1e-8)
    }
  }
})

test_that("so it is alone, far down the path, and under a family", {
  d <- many_levels()
  d$w <- NULL
  counts <- transform(d, y = round(exp(y / 3)))
  cases <- list(
    list(model_lasso(y ~ ., 0.02), d[c("g", "y")]),
    list(model_ridge(y ~ ., 30), d[c("g", "y")]),
    list(model_ridge(y ~ ., 30), d),
    list(model_lasso(y ~ ., 1e-6), d),
    list(model_lasso(y ~ ., 0.01), transform(d, y = 3)),
    list(model_lasso(y ~ ., 0.01, family = poisson), counts),
    list(model_ridge(y ~ ., 30, family = poisson), counts),
    list(model_elastic_net(y > 0 ~ ., 0.5, 0.005, family = binomial), d)
  )
  for (case in cases) {
    # Under a family, each is within about 1e-9 of the solution.
    expect_close(
      unname(fitted(fit(case[[1]], case[[2]]))),
      unname(fitted(fit(case[[1]], as_numbers(case[[2]])))),
      1e-7
    )
  }
})
