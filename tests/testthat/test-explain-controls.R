confounded <- function(n, p) {
  withr::local_seed(4)
  d <- as.data.frame(matrix(rnorm(n * p), n))
  d$dose <- d$V1 + d$V2 + rnorm(n)
  d$y <- d$dose + d$V3 + rnorm(n)
  d
}

controls_of <- function(model, d, ...) {
  explain_selection(model, d, "dose", resamples = 0, ...)$inferred$terms
}

test_that("a search for controls is step() at the stated threshold", {
  d <- confounded(60, 40)
  candidates <- paste0("V", 1:40)
  chosen <- lapply(c("y", "dose"), function(target) {
    labels(terms(step(
      lm(reformulate("1", target), d),
      reformulate(candidates),
      direction = "forward",
      k = qchisq(1 - 0.05 * 60 / 40, 3),
      trace = 0
    )))
  })
  for (size in list(NULL, 20)) {
    model <- model_stepwise(y ~ ., "forward", size = size)
    expect_setequal(controls_of(model, d), unlist(chosen))
  }
})

test_that("the plug-in penalty is a fixed point of glmnet and lm()", {
  skip_if_not_installed("glmnet")
  d <- confounded(100, 200)[-202]
  model <- model_lasso(dose ~ .)
  flags <- plug_in_terms(model, training_design(fit(model, d, seed = 1)))
  x <- as.matrix(d[1:200])
  lambda <- sigma(lm(d$dose ~ x[, flags])) *
    1.1 *
    qnorm(1 - 0.1 / (400 * log(100))) /
    10
  peer <- glmnet::glmnet(x, d$dose, lambda = lambda)
  expect_equal(which(flags), which(as.vector(peer$beta) != 0))
  expect_true(all(flags[1:2]))
})

test_that("the lasso's controls follow neither its tuning nor the units", {
  d <- confounded(100, 200)
  chosen <- controls_of(model_lasso(y ~ .), d, seed = 1)
  expect_true(all(c("V1", "V2", "V3") %in% chosen))
  expect_lt(length(chosen), 8)
  model <- model_elastic_net(y ~ ., lambda = 0.01, standardize = FALSE)
  d <- transform(d, y = 1000 * y, V1 = V1 / 1000)
  expect_equal(controls_of(model, d, weights = rep(50, 100)), chosen)
})

test_that("a factor of many levels is judged by its F test", {
  d <- confounded(120, 60)
  d$site <- factor(rep(1:30, 4))
  d$dose <- d$dose + 1.3 * sin(1:30)[d$site]
  expect_true("site" %in% controls_of(model_stepwise(y ~ ., "forward"), d))
})

test_that("the full model's interval stands beside, where there is one", {
  d <- confounded(100, 30)
  model <- model_stepwise(y ~ ., "forward")
  selection <- explain_selection(model, d, "dose", resamples = 0)
  expect_close(tidy(selection, "full"), tidy(explain_model(y ~ ., d))[32, ])
  expect_says(selection, "assumes that few controls matter", "With every term")
  wide <- explain_selection(model, d[1:31, ], "dose", resamples = 0)
  expect_equal(nrow(tidy(wide, "full")), 0)
  expect_omits(wide, "With every term")
})
