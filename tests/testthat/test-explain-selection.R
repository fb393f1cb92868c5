test_that("a search drops z, and its marginal slope is still shown", {
  d <- data.frame(x = -2:2, z = c(-4, 0, 2, 2, 0), y = c(7, 6, 10, 14, 13))
  selection <- explain_selection(model_stepwise(y ~ x + z), d, seed = 1)
  expect_close(
    tidy(selection)[1:5],
    data.frame(c("x", "z"), c(TRUE, FALSE), c(2, 0), c(2, 5 / 6), c(2, 0))
  )
  expect_says(selection, "dropped 0.833", "can't support intervals")
  expect_identical(nrow(tidy(selection, "inference")), 0L)
})

test_that("candidates have lm()'s slopes alone and in the full model", {
  d <- mixed_data()
  slopes <- function(formula) {
    coef(do.call(lm, list(formula, d, weights = d$w)))[-1]
  }
  run <- function(make) {
    tidy(explain_selection(
      make(y ~ x * z + g),
      d,
      NULL,
      "none",
      0,
      weights = w
    ))
  }
  table <- run(model_best_subset)
  expect_close(table$full, slopes(y ~ x * z + g))
  alone <- c(
    slopes(y ~ x),
    slopes(y ~ z),
    slopes(y ~ g),
    slopes(y ~ x * z)[[3]]
  )
  expect_close(table$marginal, alone)
  lasso <- run(model_lasso)
  expect_close(lasso$marginal, append(alone, NA, 2))
  expect_close(lasso$full, append(table$full, NA, 2))
})

test_that("each subsample's choice is that of fit() on its rows", {
  d <- mixed_data(80)
  inner <- rep(1:4, 20)
  trains <- withr::with_seed(
    1,
    replicate(8, sort(sample(80, 50)), simplify = FALSE)
  )
  formula <- y ~ x + z + u + g + w
  makers <- list(
    function(folds) model_stepwise(formula),
    function(folds) model_lasso(formula, tuning = split_manual(folds)),
    function(folds) {
      model_best_subset(formula, "cv", tuning = split_manual(folds))
    }
  )
  for (make in makers) {
    design <- training_design(fit(make(inner), d))
    expected <- vapply(
      trains,
      function(train) {
        slopes <- coef(fit(make(inner[train]), d[train, ]))
        design$blueprint$names %in% names(slopes)[slopes != 0]
      },
      logical(length(design$columns))
    )
    expect_identical(choose_in(make(inner), design, trains), expected)
  }
})

test_that("frequencies match a loop over step(), and twins are paired", {
  d <- transform(
    gaussian_data(80, 3, rho = 0, signals = 1),
    twin = x1 + sin(1:80) / 10
  )
  selection <- explain_selection(
    model_stepwise(y ~ .),
    d,
    NULL,
    "none",
    60,
    seed = 1
  )
  withr::local_seed(1)
  chosen <- replicate(60, {
    rows <- d[sample.int(80, 51), ]
    tidy(selection)$term %in%
      names(coef(step(lm(y ~ ., rows), direction = "both", trace = 0)))
  })
  expect_close(tidy(selection)$frequency, rowMeans(chosen))
  expect_setequal(unlist(tidy(selection, "substitutes")[1:2]), c("x1", "twin"))
  expect_says(selection, "stand in for one another")
  expect_omits(selection, "important", "p-value")
})

test_that("split intervals come from rows that the search did not see", {
  d <- transform(gaussian_data(120, 6), site = rep(1:20, 6), day = 120:1)
  model <- model_stepwise(y ~ . - site - day)
  check <- function(...) {
    selection <- explain_selection(model, d, resamples = 5, seed = 2, ...)
    searched <- selection$inferred$search_rows
    terms <- fit(model, d[searched, ])$selected
    expected <- explain_model(reformulate(terms, "y"), d[-searched, ], ...)
    expect_close(tidy(selection, "inference"), tidy(expected))
    expect_close(
      tidy(explain_contrast(selection, "x1", 0, 2)),
      tidy(explain_contrast(expected, "x1", 0, 2))
    )
    expect_says(selection, "repeated on 60 rows")
    searched
  }
  check()
  searched <- check(cluster = site)
  expect_false(any(d$site[searched] %in% d$site[-searched]))
  expect_setequal(d$day[check(time = day)], 1:60)

  sized <- explain_selection(model_stepwise(y ~ x1 + x6, size = 1), d, seed = 1)
  expect_refusal(
    explain_contrast(sized, "x6"),
    "argument",
    "does not show it to be unrelated"
  )
})

test_that("double selection adjusts for what predicts either side", {
  d <- gaussian_data(200, 6, rho = 0, signals = 1)
  d$dose <- d$x2 + sin(1:200)
  model <- model_best_subset(y ~ .)
  selection <- explain_selection(model, d, "dose", resamples = 0)
  # With so many rows for each candidate, the threshold is AIC's.
  terms <- union(
    fit(model_best_subset(y ~ . - dose, "aic"), d)$selected,
    fit(model_best_subset(dose ~ . - y, "aic"), d)$selected
  )
  expect_true(all(c("x1", "x2") %in% terms))
  expected <- explain_model(reformulate(c("dose", terms), "y"), d)
  expect_close(tidy(selection, "inference"), tidy(expected)[2, ])
  expect_close(
    tidy(explain_contrast(selection, "dose")),
    tidy(explain_contrast(expected, "dose"))
  )
  expect_refusal(
    explain_contrast(selection, "x1"),
    "argument",
    "only for `focus`"
  )
})

test_that("the simultaneous constant matches known cases", {
  constant <- function(d) {
    selection <- explain_selection(
      model_stepwise(y ~ .),
      d,
      NULL,
      "simultaneous",
      0
    )
    table <- tidy(selection, "inference")
    refit <- lm(reformulate(table$term, "y"), d)
    expect_close(table$estimate, coef(refit)[-1])
    expect_close(
      table$std.error,
      sqrt(diag(vcov(refit)))[-1] * sigma(lm(y ~ ., d)) / sigma(refit)
    )
    expect_identical(table$p.value < 0.05, table$conf.low * table$conf.high > 0)
    (table$conf.high[[1]] - table$estimate[[1]]) / table$std.error[[1]]
  }
  expect_close(constant(gaussian_data(50, 1)), qt(0.975, 48), REFIT)
  expect_close(
    constant(gaussian_data(50, 12)),
    sqrt(12 * qf(0.95, 12, 37)),
    REFIT
  )
  # Orthogonal columns give the largest of 5 nearly independent statistics. The
  # simulated constant has an error of about 1%.
  d <- data.frame(unclass(poly(1:2000, 5)), y = sin(1:2000) + 1:2000 / 500)
  expect_close(constant(d), qnorm((1 + 0.95^(1 / 5)) / 2), 0.02)
})

test_that("wide data have no full model", {
  d <- gaussian_data(60, 200)
  selection <- explain_selection(
    model_lasso(y ~ .),
    d,
    resamples = 20,
    seed = 1
  )
  expect_true(all(is.na(tidy(selection)$full)))
  expect_close(
    tidy(selection)$marginal,
    cov(d[1:200], d$y)[, 1] / vapply(d[1:200], var, 0)
  )
  expect_lte(length(format(selection)), 32)
})

test_that("only a model that selects is taken", {
  d <- mixed_data()
  expect_refusal(explain_selection(y ~ x, d), "model", "explain_model()")
  expect_refusal(explain_selection(model_ridge(y ~ x), d), "model", "ridge")
  expect_refusal(
    explain_model(model_lasso(y ~ x), d),
    "model",
    "explain_selection()"
  )
  lasso <- model_lasso(y ~ x + z)
  expect_refusal(explain_selection(lasso, d, "u"), "argument", "`u`")
  expect_refusal(
    explain_selection(lasso, d, resamples = 1e9),
    "limit",
    "100,000"
  )
  expect_refusal(
    explain_selection(lasso, d, inference = "simultaneous", cluster = g),
    "argument",
    "independent rows"
  )
})

test_that("a half that lacks the reference level says what it compares with", {
  d <- transform(
    gaussian_data(80, 1),
    g = c("a", "a", rep(c("b", "c"), 39)),
    t = 1:80
  )
  d$y <- d$y + 10 * (d$g != "a") + 2 * (d$g == "c")
  selection <- explain_selection(
    model_stepwise(y ~ g),
    d,
    resamples = 0,
    time = t
  )
  expect_identical(rownames(confint(selection))[[2]], "gc (against b)")
  expect_identical(predict(selection, d), predict(selection$fit, d))
})
