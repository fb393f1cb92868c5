# Intervals for held-out errors, their differences and new outcomes. The truth
# is the error, in a large population, of each model as fitted to the sample.
#
# The populations are simulated, except ggplot2's diamonds and the wages of the
# 1988 Current Population Survey in AER.

# Each population is a function of the number of rows to draw.
linear <- function(p, noise = rnorm, slopes = c(0.6, 0.4, 0.2), draw = rnorm) {
  function(n) {
    x <- predictors(n, p, draw)
    data.frame(x, y = drop(x[, seq_along(slopes)] %*% slopes) + noise(n))
  }
}

equal_rivals <- function(n) {
  x <- matrix(rnorm(n * 10), n, dimnames = list(NULL, paste0("x", 1:10)))
  data.frame(x, y = 0.3 * rowSums(x) + rnorm(n))
}

multiplicative <- function(n) transform(linear(3)(n), y = exp(0.4 * y))

weighted <- function(n) {
  data <- linear(10)(n)
  transform(data, w = rlnorm(n, 0, 0.7))
}

# Groups of 2 to 14 rows share half of the noise, and of each predictor.
grouped <- function(n) {
  id <- rep(seq_len(n), sample(2:14, n, TRUE))
  shared <- function(rows) (rnorm(n)[id] + rnorm(rows)) / sqrt(2)
  cbind(linear(5, shared, draw = shared)(length(id)), id)
}

in_time <- function(rho) {
  series <- function(n) autoregress(n, rho)
  function(n) cbind(linear(8, series, draw = series)(n), t = seq_len(n))
}

# A request for more than a sample gets the whole data set.
sampled_from <- function(data) {
  data <- as.data.frame(data)
  function(n) if (n > 5000) data else data[sample(nrow(data), n, TRUE), ]
}

diamonds <- sampled_from(transform(
  ggplot2::diamonds,
  color = as.integer(color),
  clarity = as.integer(clarity)
))
wages <- sampled_from(get(data("CPS1988", package = "AER")))

true_error <- function(fit, population, metric) {
  back <- if (metric == "mae") "median" else "mean"
  predicted <- predict(
    fit,
    population,
    scale = "original",
    back_transform = back
  )
  errors <- population[[all.vars(formula(fit))[[1]]]] - predicted
  weights <- if (is.null(population[["w"]])) {
    1 + 0 * errors
  } else {
    population[["w"]]
  }
  weighted.mean(abs(errors)^(1 + (metric == "mse")), weights)
}

# list(comparison, fits): the comparison, and the fits that it assesses.
assess <- function(models, data, split, ...) {
  fit_to <- function(rows) {
    lapply(
      models,
      fit,
      rows,
      weights = rows[["w"]],
      group = rows[["id"]],
      time = rows[["t"]]
    )
  }
  if (is.null(split)) {
    reserved <- reserve_test(
      data,
      0.3,
      group = data[["id"]],
      time = data[["t"]]
    )
    comparison <- compare_on_test(models, reserved, ...)
    return(list(comparison, fit_to(reserved$train)))
  }
  comparison <- compare_predictions(
    models,
    data,
    split,
    weights = data[["w"]],
    ...
  )
  list(comparison, fit_to(data))
}

setting <- function(
  draw,
  n,
  models,
  split = split_kfold(),
  metric = "mse",
  ...
) {
  function() {
    population <- withr::with_seed(
      0,
      draw(if (identical(draw, grouped)) 6000 else 4e4)
    )
    new <- population[withr::with_seed(0, sample(nrow(population), 2000)), ]
    m <- length(models)
    rows <- replicate_rows(function() {
      assessed <- assess(models, draw(n), split, metric = metric, ...)
      table <- tidy(assessed[[1]])[seq_len(m), ]
      summary <- glance(assessed[[1]])
      truth <- vapply(assessed[[2]], true_error, 0, population, metric)
      best <- match(summary$best, table$model)
      gap <- (truth - truth[[best]])[-best]
      last <- assessed[[2]][[m]]
      ends <- predict(last, new, "prediction", scale = "original")
      c(
        covers(table$conf.low, table$conf.high, truth),
        difference = mean(covers(
          table$diff.low[-best],
          table$diff.high[-best],
          gap
        )),
        wrong = any(table$diff.low[-best] > 0 & gap < 0),
        new = mean(covers(
          ends[, 2],
          ends[, 3],
          new[[all.vars(formula(last))[[1]]]]
        )),
        c(
          estimate = summary$estimate,
          corrected = summary$corrected,
          truth = truth[[best]]
        )
      )
    })
    errors <- rows[, seq_len(m)]
    bias <- function(name) {
      round(100 * (sum(rows[, name]) / sum(rows[, "truth"]) - 1), 1)
    }
    list(
      Error = min(apply(errors, 2, percent)),
      Withheld = percent(is.na(errors)),
      Difference = percent(rows[, "difference"]),
      "Wrong winner" = percent(rows[, "wrong"]),
      "New outcome" = percent(rows[, "new"]),
      "Bias of best" = bias("estimate"),
      Corrected = bias("corrected")
    )
  }
}

# compare_predictors(), where "difference" is the change without each term, and
# is counted for the term that it covers least.
terms_setting <- function(draw, n) {
  function() {
    population <- withr::with_seed(0, draw(4e4))
    rows <- replicate_rows(function() {
      data <- draw(n)
      table <- tidy(compare_predictors(y ~ ., data, metric = "mse"))
      error_of <- function(terms) {
        true_error(fit(reformulate(terms, "y"), data), population, "mse")
      }
      without <- vapply(
        table$term,
        function(term) error_of(setdiff(table$term, term)),
        0
      )
      covers(table$diff.low, table$diff.high, without - error_of(table$term))
    })
    list(
      Error = NA,
      Withheld = NA,
      Difference = min(apply(rows, 2, percent)),
      "Wrong winner" = NA,
      "New outcome" = NA,
      "Bias of best" = NA,
      Corrected = NA
    )
  }
}

two <- list(small = y ~ x1 + x2, full = y ~ .)
three <- list(
  ols = y ~ .,
  stepwise = model_stepwise(y ~ .),
  lasso = model_lasso(y ~ .)
)
ten <- lapply(paste0("x", 1:10), reformulate, "y")
scales <- list(raw = y ~ ., log = log(y) ~ .)
timed <- list(small = y ~ x1 + x2, full = y ~ . - t)
timed_three <- list(
  ols = y ~ . - t,
  stepwise = model_stepwise(y ~ . - t),
  lasso = model_lasso(y ~ . - t)
)
carats <- list(
  size = price ~ carat,
  graded = price ~ carat + color + clarity + depth + table
)
pay <- list(
  school = wage ~ education,
  mincer = wage ~ education + experience + I(experience^2)
)
skewed <- function(n) rexp(n) - 1
lognormal <- function(n) (rlnorm(n) - exp(0.5)) / 2
by_id <- split_kfold(group = id)
once <- split_kfold(repeats = 1)

list(
  "Gaussian, n = 100, p = 10" = setting(linear(10), 100, two),
  "Gaussian, n = 30, p = 5" = setting(linear(5), 30, two),
  "Gaussian, n = 100, p = 10, three methods" = setting(linear(10), 100, three),
  "Gaussian, n = 40, p = 18, three methods" = setting(linear(18), 40, three),
  "Gaussian, n = 100, ten equal models" = setting(equal_rivals, 100, ten),
  "Gaussian, n = 100, weighted" = setting(
    weighted,
    100,
    list(y ~ x1 + x2, y ~ . - w)
  ),
  "Exponential errors, n = 100" = setting(linear(10, skewed), 100, two),
  "Exponential errors, n = 30" = setting(linear(5, skewed), 30, two),
  "Log-normal errors, n = 200" = setting(linear(10, lognormal), 200, two),
  "Log-normal errors, n = 200, MAE" = setting(
    linear(10, lognormal),
    200,
    two,
    metric = "mae"
  ),
  "Raw against log scale, n = 150" = setting(multiplicative, 150, scales),
  "20 groups" = setting(grouped, 20, list(y ~ x1 + x2, y ~ . - id), by_id),
  "60 groups" = setting(grouped, 60, list(y ~ x1 + x2, y ~ . - id), by_id),
  "30 groups, one run" = setting(
    grouped,
    30,
    list(y ~ x1 + x2, y ~ . - id),
    split_kfold(10, 1, id)
  ),
  "Leave-one-out, n = 100, p = 10" = setting(linear(10), 100, two, split_loo()),
  "Leave-one-out, n = 40, p = 18" = setting(linear(18), 40, two, split_loo()),
  "One run, n = 100, p = 10, three methods" = setting(
    linear(10),
    100,
    three,
    once
  ),
  "One run, n = 40, p = 18, three methods" = setting(
    linear(18),
    40,
    three,
    once
  ),
  "One run, n = 100, ten equal models" = setting(equal_rivals, 100, ten, once),
  "Test set, n = 200, three methods" = setting(linear(10), 200, three, NULL),
  "Test set, n = 200, ten equal models" = setting(equal_rivals, 200, ten, NULL),
  "Test set, 60 groups" = setting(
    grouped,
    60,
    list(y ~ x1 + x2, y ~ . - id),
    NULL
  ),
  "Test set, 300 times, AR 0.5" = setting(in_time(0.5), 300, timed, NULL),
  "Rolling, 200 times, AR 0.5" = setting(
    in_time(0.5),
    200,
    timed,
    split_rolling(t)
  ),
  "Rolling, 200 times, AR 0.8, gap 10" = setting(
    in_time(0.8),
    200,
    timed,
    split_rolling(t, gap = 10)
  ),
  "Rolling, 60 times, AR 0.5" = setting(
    in_time(0.5),
    60,
    timed,
    split_rolling(t)
  ),
  "Rolling, 200 times, AR 0.5, horizon 10, three methods" = setting(
    in_time(0.5),
    200,
    timed_three,
    split_rolling(t, horizon = 10)
  ),
  "Diamonds, n = 300" = setting(diamonds, 300, carats),
  "Wages, n = 200" = setting(wages, 200, pay),
  "Wages, n = 200, MAE" = setting(wages, 200, pay, metric = "mae"),
  "What each term adds, n = 100, p = 5" = terms_setting(linear(5), 100),
  "Nested, n = 100, p = 10" = setting(linear(10), 100, two, interval = "nested")
)
