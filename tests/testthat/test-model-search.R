sorted_terms <- function(labels) {
  sort(vapply(
    strsplit(labels, ":"),
    function(x) paste(sort(x), collapse = ":"),
    ""
  ))
}

expect_as_step <- function(
  formula,
  data,
  direction,
  criterion = "aic",
  keep = NULL
) {
  lower <- reformulate(keep %||% "1", formula[[2]])
  upper <- formula(terms(
    formula,
    data = data[names(data) != "w"],
    simplify = TRUE
  ))
  start <- do.call(
    lm,
    list(
      if (direction == "forward") lower else upper,
      data,
      weights = data[["w"]]
    )
  )
  peer <- withr::with_options(
    list(warnPartialMatchDollar = FALSE),
    step(
      start,
      list(lower = lower, upper = upper),
      direction = direction,
      trace = 0,
      k = if (criterion == "aic") 2 else log(nrow(data))
    )
  )
  ours <- fit(
    model_stepwise(upper, direction, criterion, keep = keep),
    data,
    weights = data[["w"]]
  )
  testthat::expect_identical(
    sorted_terms(ours$selected),
    sorted_terms(labels(terms(peer)))
  )
  expect_close(fitted(ours), fitted(peer))
}

test_that("stepwise chooses what step() chooses", {
  for (seed in 1:6) {
    mixed <- mixed_data(70, seed)
    for (direction in c("both", "backward", "forward")) {
      expect_as_step(y ~ ., gaussian_data(40, 12, seed, 0.8), direction)
      expect_as_step(y ~ (x + z + g + h)^2 + poly(u, 2), mixed, direction)
      expect_as_step(
        y ~ log(x) * z * h + g + offset(u),
        mixed[names(mixed) != "w"],
        if (direction == "forward") "both" else direction,
        "bic"
      )
      expect_as_step(
        y ~ x + z + u + g + u:h + h,
        mixed,
        direction,
        keep = c("u", "g")
      )
    }
  }
})

test_that("it does so when terms are aliased, wholly or in part", {
  for (seed in 1:5) {
    d <- transform(mixed_data(80, seed), twice = 2 * x, k = 1)
    d$nested <- paste0(d$g == "a", d$u > 0.5)
    for (direction in c("both", "backward", "forward")) {
      expect_as_step(y ~ x + twice + k + z + g + nested, d, direction)
    }
  }
})

test_that("a search drops z from the hand-worked case", {
  d <- data.frame(x = -2:2, z = c(-4, 0, 2, 2, 0), y = c(7, 6, 10, 14, 13))
  for (make in c(model_stepwise, model_best_subset)) {
    expect_equal(
      coef(fit(make(y ~ x + z), d)),
      c("(Intercept)" = 10, x = 2),
      tolerance = ROUNDING
    )
    expect_named(
      coef(fit(make(y ~ x + z, keep = "z"), d)),
      c("(Intercept)", "x", "z")
    )
  }
})

# Every subset that respects marginality and `keep`, with its fit.
enumerate <- function(formula, data, keep = NULL) {
  factors <- attr(terms(formula, data = data), "factors") > 0
  labels <- colnames(factors)
  needs <- crossprod(factors) == colSums(factors)
  subsets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), length(labels))))
  valid <- apply(subsets, 1, function(s) {
    !any(needs[!s, s]) && all(keep %in% labels[s])
  })
  do.call(
    rbind,
    apply(subsets[valid, ], 1, function(s) {
      fitted <- lm.fit(
        model.matrix(reformulate(c("1", labels[s])), data),
        data$y,
        tol = 1e-10
      )
      data.frame(
        size = sum(s),
        rank = fitted$rank,
        rss = sum(fitted$residuals^2)
      )
    })
  )
}

expect_best <- function(formula, data, keep = NULL, tolerance = ROUNDING) {
  all <- enumerate(formula, data, keep)
  n <- nrow(data)
  for (criterion in c("aic", "bic")) {
    best <- which.min(
      n * log(all$rss) + all$rank * if (criterion == "aic") 2 else log(n)
    )
    ours <- fit(model_best_subset(formula, criterion, keep = keep), data)
    expect_close(sum(residuals(ours)^2), all$rss[[best]], tolerance)
  }
  path <- tidy(fit(model_best_subset(formula, "cv", keep = keep), data), "path")
  expect_close(
    n * path$train.rmse^2,
    tapply(all$rss, all$size, min),
    max(tolerance, 1e-9)
  )
}

test_that("best subset equals brute force, for each criterion and size", {
  for (seed in 1:4) {
    expect_best(y ~ ., gaussian_data(30, 8, seed, 0.9))
    mixed <- mixed_data(60, seed)
    expect_best(y ~ x * g + z * h + x:z + poly(u, 3), mixed)
    expect_best(y ~ x * z * h + g + u, mixed, keep = c("x", "z", "x:z"))
  }
})

test_that("it does so when terms are aliased or nearly so", {
  for (seed in 1:4) {
    d <- transform(
      mixed_data(60, seed),
      gap = x - z,
      k = 1,
      near = u + 1e-5 * w
    )
    d$nested <- paste0(d$g == "b", d$h)
    # `near` costs the refits and the quadratic forms five digits.
    expect_best(
      y ~ x + z + gap + k + g + nested + u + near,
      d,
      tolerance = 1e-6
    )
  }
})

test_that("best subset equals leaps on 25 correlated predictors", {
  skip_if_not_installed("leaps")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- gaussian_data(100, 25, rho = 0.8, signals = 8)
  peer <- summary(leaps::regsubsets(y ~ ., d, nvmax = 25))
  for (size in c(1, 6, 12, 20)) {
    expect_identical(
      fit(model_best_subset(y ~ ., size = size), d)$selected,
      names(which(peer$which[size, -1]))
    )
  }
  expect_identical(
    fit(model_best_subset(y ~ .), d)$selected,
    names(which(peer$which[which.min(peer$bic), -1]))
  )
})

test_that("the prostate best pair equals the published one", {
  prostate <- reference_data("prostate.csv")
  prostate[1:8] <- scale(prostate[1:8])
  model <- model_best_subset(lpsa ~ . - train, size = 2)
  expect_equal(
    round(coef(fit(model, prostate[prostate$train, ])), 3),
    c("(Intercept)" = 2.477, lcavol = 0.740, lweight = 0.316)
  )
  scores <- compare_predictions(
    model,
    prostate,
    split_holdout(test = which(!prostate$train))
  )
  expect_equal(round(tidy(scores)$mse[[1]], 3), 0.492)
})

test_that("stepwise sizes follow leaps' forward and backward orders", {
  skip_if_not_installed("leaps")
  withr::local_options(warnPartialMatchDollar = FALSE)
  d <- gaussian_data(60, 10, rho = 0.8)
  for (direction in c("forward", "backward")) {
    peer <- summary(leaps::regsubsets(y ~ ., d, nvmax = 10, method = direction))
    path <- tidy(fit(model_stepwise(y ~ ., direction), d), "path")
    expect_close(60 * path$train.rmse[-1]^2, peer$rss)
    expect_identical(sum(path$chosen), 1L)
  }
})

test_that("a size is tuned by the held-out error of literal searches", {
  d <- gaussian_data(50, 6)
  folds <- rep(1:5, 10)
  for (make in c(model_stepwise, model_best_subset)) {
    trained <- fit(
      make(y ~ ., criterion = "cv", tuning = split_manual(folds)),
      d
    )
    errors <- vapply(
      0:6,
      function(size) {
        sqrt(mean(
          (d$y - refit_folds(d, folds, by_fit(make(y ~ ., size = size))))^2
        ))
      },
      0
    )
    expect_close(tidy(trained, "path")$rmse, errors)
    expect_identical(glance(trained)$size, which.min(errors) - 1L)
  }
})

test_that("with more columns than rows only forward runs, and stops by half", {
  d <- gaussian_data(30, 80)
  trained <- fit(model_stepwise(y ~ ., "forward"), d)
  peer <- withr::with_options(
    list(warnPartialMatchDollar = FALSE),
    step(
      lm(y ~ 1, d),
      reformulate(names(d)[1:80]),
      direction = "forward",
      trace = 0,
      steps = 15
    )
  )
  expect_close(fitted(trained), fitted(peer))
  expect_length(
    fit(model_stepwise(y ~ ., "forward", size = 20), d)$selected,
    20
  )
  for (model in list(model_stepwise(y ~ .), model_best_subset(y ~ .))) {
    expect_refusal(fit(model, gaussian_data(30, 35)), "rows", "forward")
  }
})

test_that("an exact fit keeps only what makes it", {
  d <- transform(gaussian_data(40, 8), y = x2 - 3 * x5)
  for (model in list(
    model_stepwise(y ~ .),
    model_stepwise(y ~ ., "forward"),
    model_best_subset(y ~ .)
  )) {
    expect_identical(fit(model, d)$selected, c("x2", "x5"))
    expect_length(fit(model, transform(d, y = 1))$selected, 0)
  }
})

test_that("limits and settings are refused with the alternative", {
  expect_refusal(
    fit(model_best_subset(y ~ .), gaussian_data(200, 61)),
    "limit",
    "60 terms",
    "model_stepwise()"
  )
  expect_refusal(
    fit(model_best_subset(y ~ ., "cv"), gaussian_data(200, 41)),
    "limit",
    "40 terms"
  )
  expect_refusal(
    fit(model_stepwise(y ~ x + z, size = 3), small_data()),
    "argument",
    "from 0 to 2"
  )
  expect_refusal(model_stepwise(y ~ x, criterion = "cp"), "argument", "\"aic\"")
  expect_refusal(
    explain_model(model_stepwise(mpg ~ .), mtcars),
    "model",
    "too narrow"
  )
})

test_that("a fit says what was kept, and how", {
  expect_says(
    fit(model_stepwise(mpg ~ ., keep = "hp"), mtcars),
    "stepwise search",
    "of 10 terms, chosen by AIC",
    "Always kept: hp",
    "Left out: cyl"
  )
})
