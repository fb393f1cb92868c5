# Ridge, the lasso and the elastic net under a family.

family_data <- function(n = 300, p = 8, seed = 1) {
  withr::local_seed(seed)
  x <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", 1:p)))
  x[, 2] <- 3 * x[, 2] + 2 * x[, 1] + 10
  eta <- 0.8 * x[, 1] - 0.15 * (x[, 2] - 10) + 0.4 * x[, 3]
  exposure <- runif(n, 0.2, 2)
  list(
    x = x,
    exposure = exposure,
    w = runif(n, 0.5, 3),
    binomial = rbinom(n, 1, plogis(eta)),
    poisson = rpois(n, exposure * exp(eta)),
    gamma = rgamma(n, 2, 2 / exp(eta))
  )
}

# The largest violation of the elastic net's optimality conditions.
violation <- function(fit, x, y, family, lambda, alpha, w = 1, offset = 0) {
  w <- rep_len(w, length(y))
  w <- w / sum(w)
  b <- coef(fit)
  eta <- drop(cbind(1, x) %*% b) + offset
  mu <- family$linkinv(eta)
  score <- w * (y - mu) * family$mu.eta(eta) / family$variance(mu)
  spread <- sqrt(diag(cov.wt(x, w, method = "ML")$cov))
  pull <- drop(crossprod(x, score)) /
    spread -
    lambda * (1 - alpha) * b[-1] * spread
  off <- ifelse(
    b[-1] == 0,
    pmax(abs(pull) - lambda * alpha, 0),
    pull - lambda * alpha * sign(b[-1])
  )
  max(abs(c(sum(score), off)))
}

test_that("the lasso and elastic net equal glmnet", {
  skip_if_not_installed("glmnet")
  d <- family_data()
  for (family in c("binomial", "poisson")) {
    data <- data.frame(d$x, y = d[[family]], e = d$exposure, w = d$w)
    for (alpha in c(1, 0.3)) {
      model <- model_elastic_net(
        y ~ . - e + offset(log(e)),
        alpha,
        lambda = 0.02,
        family = family
      )
      theirs <- by_glmnet(
        glmnet::glmnet,
        data.frame(d$x, y = d[[family]]),
        family,
        weights = d$w,
        offset = log(d$exposure),
        alpha = alpha,
        lambda = 0.02,
        threshold = 1e-16
      )
      # glmnet's threshold is on the objective, so it has half the digits.
      expect_equal(
        unname(coef(fit(model, data, weights = w))),
        as.vector(coef(theirs)),
        tolerance = 1e-6
      )
    }
  }
})

test_that("solutions are optimal under any link, and with wide data", {
  families <- list(
    binomial = binomial("probit"),
    binomial = binomial("cloglog"),
    binomial = binomial(),
    poisson = poisson(),
    poisson = MASS::negative.binomial(2),
    gamma = Gamma("log")
  )
  for (size in list(c(300, 8), c(40, 90))) {
    d <- family_data(size[[1]], size[[2]])
    for (k in seq_along(families)) {
      y <- d[[names(families)[[k]]]]
      for (alpha in c(1, 0.5, 0)) {
        model <- model_elastic_net(y ~ ., alpha, 0.03, family = families[[k]])
        found <- fit(model, data.frame(d$x, y))
        # Ten times the error that is allowed in the linear predictor.
        expect_lt(violation(found, d$x, y, families[[k]], 0.03, alpha), 1e-8)
      }
    }
  }
})

test_that("ridge minimises the deviance plus its penalty", {
  d <- family_data()
  data <- data.frame(d$x, y = d$binomial)
  found <- fit(model_ridge(y ~ ., 12, family = binomial), data)
  # As above: the objective over 2n is the elastic net's.
  expect_lt(violation(found, d$x, data$y, binomial(), 12 / 300, 0), 1e-8)
  free <- fit(model_lasso(y ~ ., 0, family = binomial), data)
  # glm()'s own tolerance.
  expect_equal(coef(free), coef(glm(y ~ ., binomial, data)), tolerance = 1e-7)
})

test_that("a path's held-out deviance is that of literal refits", {
  d <- family_data(200, 6)
  data <- data.frame(d$x, y = d$poisson)
  folds <- rep(1:5, 40)
  grid <- exp(seq(0, -5, length.out = 30))
  model <- function(lambda, ...) {
    model_lasso(y ~ ., lambda, family = poisson, ...)
  }
  tuned <- fit(model(grid, tuning = split_manual(folds)), data)
  path <- tidy(tuned, "path")
  for (k in c(1, 9, 22, 30)) {
    losses <- unlist(lapply(1:5, function(fold) {
      own <- fit(model(grid[[k]]), data[folds != fold, ])
      test <- data[folds == fold, ]
      poisson()$dev.resids(test$y, predict(own, test), 1)
    }))
    # Solutions that are only compared may be 1e-5 off, on data this small.
    expect_equal(path$deviance[[k]], mean(losses), tolerance = 1e-4)
  }
  expect_identical(which(path$chosen), which.min(path$deviance))
  expect_equal(
    coef(tuned),
    coef(fit(model(tuned$lambda), data)),
    tolerance = 1e-8
  )
})

test_that("a yes/no response makes the penalised model logistic", {
  d <- family_data()
  data <- data.frame(d$x, y = c("no", "yes")[1 + d$binomial])
  found <- fit(model_lasso(y ~ ., 0.02), data)
  expect_output(print(found), "logistic regression with lasso")
  other <- fit(model_lasso(y ~ ., 0.02, event = "no"), data)
  expect_equal(coef(other), -coef(found), tolerance = 1e-8)
  expect_equal(predict(other, data), 1 - predict(found, data), tolerance = 1e-8)
  expect_error(
    fit(model_lasso(x1 ~ x2 + x3, family = gaussian), data, family = poisson),
    class = "twofold_error_argument"
  )
})

test_that("theta is the most likely one for the penalised means", {
  d <- family_data()
  y <- withr::with_seed(1, rpois(300, 3 * d$gamma))
  found <- fit(model_lasso(y ~ ., 0.02, family = "negbin"), data.frame(d$x, y))
  theta <- MASS::theta.ml(y, fitted(found), limit = 50, eps = 1e-10)
  # The turns stop at a change of 1e-7.
  expect_equal(found$theta, as.vector(theta), tolerance = 1e-6)
  family <- MASS::negative.binomial(found$theta)
  expect_lt(violation(found, d$x, y, family, 0.02, 1), 1e-8)
})

test_that("factors after a bar are kept, unless they separate", {
  d <- family_data()
  data <- data.frame(d$x[, 1:4], y = d$poisson, g = factor(1:6))
  model <- function(...) model_lasso(..., lambda = 0.05, family = poisson)
  absorbed <- fit(model(y ~ x1 + x2 + x3 + x4 | g), data)
  written <- fit(model(y ~ ., keep = "g"), data)
  expect_equal(
    predict(absorbed, data),
    predict(written, data),
    tolerance = 1e-8
  )
  expect_equal(coef(absorbed), coef(written)[2:5], tolerance = 1e-8)
  data$y[data$g == 2] <- 0
  expect_error(fit(model(y ~ x1 + x2 | g), data), "`g` has no penalty")
  expect_error(fit(model(y ~ ., keep = "g"), data), "no penalty")
  expect_true(all(abs(coef(fit(model(y ~ .), data))) < 10))
})

test_that("a penalised mean at the edge of its range is refused", {
  d <- data.frame(x = 1:12, z = rep(0:1, 6), y = rep(0:1, each = 6))
  expect_error(
    fit(model_lasso(y ~ ., 0.001, family = binomial("log")), d),
    "between 0 and 1"
  )
})

test_that("a large path, which is interpolated, keeps to its tolerance", {
  d <- family_data(20000, 50)
  data <- data.frame(d$x, y = d$binomial)
  model <- function(lambda) model_lasso(y ~ ., lambda, family = binomial)
  found <- fit(model(NULL), data, seed = 1)
  path <- path_of(found, slopes = TRUE)
  for (k in c(5, 17, 30, 58)) {
    exact <- fit(model(path$lambda[[k]]), data)
    errors <- d$x %*% (attr(path, "slopes")[, k] - coef(exact)[-1])
    # Twice what is aimed at for a million values.
    expect_lt(sd(errors), 4e-4)
  }
})

test_that("rare levels stay in bounds along a large path, which stops early", {
  withr::local_seed(1)
  n <- 20000
  d <- data.frame(x = rnorm(n), g = factor(sample(190, n, TRUE, 1 / 1:190)))
  d$h <- factor(sample(20, n, TRUE))
  d$y <- rpois(n, exp(-2.5 + 0.5 * d$x))
  folds <- rep(1:2, n / 2)
  model <- function(lambda, ...) {
    model_lasso(y ~ x + g + h, lambda, family = poisson, ...)
  }
  tuned <- fit(model(NULL, tuning = split_manual(folds)), d)
  expect_identical(nrow(tuned$path), 50L)
  grid <- tuned$path$lambda[[1]] * 1e-4^(0:99 / 99)
  path <- fit(model(grid, tuning = split_manual(folds)), d)$path
  expect_identical(which(path$chosen), which(tuned$path$chosen))
  for (k in c(40, 70, 95)) {
    exact <- held_out(model(grid[[k]]), d, split_manual(folds))
    # A rare level's coefficient may be a few hundredths off.
    expect_equal(
      path$deviance[[k]],
      mean(poisson()$dev.resids(d$y, exact, 1)),
      tolerance = 2e-3
    )
  }
})

test_that("wide ridge's path has the errors of fits at each penalty alone", {
  d <- family_data(40, 90)
  data <- data.frame(d$x, y = d$poisson, e = d$exposure, w = d$w)
  # Rows that repeat make Z Z' singular.
  data[31:34, 1:90] <- data[1:4, 1:90]
  lambdas <- c(3000, 300, 30, 3)
  held <- 1:10
  formulas <- c(y ~ . - e + offset(log(e)), y ~ 0 + . - e)
  for (case in list(c(1, NA), c(1, "x2"), c(2, NA))) {
    ridge <- function(lambda, ...) {
      formula <- formulas[[as.integer(case[[1]])]]
      keep <- if (!is.na(case[[2]])) case[[2]]
      model_ridge(formula, lambda, keep = keep, family = poisson, ...)
    }
    tuned <- fit(
      ridge(lambdas, tuning = split_holdout(test = held)),
      data,
      weights = w
    )
    deviances <- vapply(
      lambdas,
      function(lambda) {
        alone <- fit(ridge(lambda), data[-held, ], weights = w)
        means <- predict(alone, data[held, ])
        own <- poisson()$dev.resids(data$y[held], means, data$w[held])
        sum(own) / sum(data$w[held])
      },
      0
    )
    # Solutions that are only compared are within about 1e-5 on small data.
    expect_equal(tuned$path$deviance, deviances, tolerance = 1e-4)
    chosen <- fit(ridge(lambdas[[which.min(deviances)]]), data, weights = w)
    expect_close(coef(tuned), coef(chosen), 1e-7)
  }
})
