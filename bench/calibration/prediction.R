# Intervals for held-out errors and their differences. The truth is the error,
# in a large population, of each model as fitted to the sample.
#
# The populations are simulated, except ggplot2's diamonds, the wages of the
# 1988 Current Population Survey in AER, and the insurance data in the folder
# that TWOFOLD_REFERENCE_DATA names. The renewals had no part in choosing the
# rules.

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

# Groups share half of the noise, and of each predictor.
grouped <- function(sizes = 2:14) {
  function(n) {
    id <- rep(seq_len(n), sample(sizes, n, TRUE))
    shared <- function(rows) (rnorm(n)[id] + rnorm(rows)) / sqrt(2)
    cbind(linear(5, shared, draw = shared)(length(id)), id)
  }
}

in_time <- function(rho) {
  series <- function(n) autoregress(n, rho)
  function(n) cbind(linear(8, series, draw = series)(n), t = seq_len(n))
}

# A series whose last value, `before`, tells nine tenths of its variance.
persistent <- function(n) {
  y <- autoregress(n + 1, 0.95)
  data.frame(y = y[-1], before = y[-(n + 1)], x = rnorm(n), t = seq_len(n))
}

# A request for more than a sample gets the whole data set, which is read only
# when it is first needed.
sampled_from <- function(data) {
  function(n) {
    rows <- if (n > 5000) seq_len(nrow(data)) else sample(nrow(data), n, TRUE)
    list2DF(lapply(data, `[`, rows))
  }
}

reference_data <- function(file) {
  folder <- Sys.getenv("TWOFOLD_REFERENCE_DATA")
  if (!file.exists(file.path(folder, file))) {
    stop("Set TWOFOLD_REFERENCE_DATA to the folder that holds ", file, ".")
  }
  read.csv(file.path(folder, file), stringsAsFactors = TRUE)
}

diamonds <- sampled_from(transform(
  ggplot2::diamonds,
  color = as.integer(color),
  clarity = as.integer(clarity)
))
wages <- sampled_from(get(data("CPS1988", package = "AER")))
injuries <- sampled_from(na.omit(
  reference_data("autobi.csv")[c("LOSS", "ATTORNEY", "CLMAGE")]
))
claims <- sampled_from(
  subset(reference_data("belgian-motor.csv.xz"), nclaims == 1)
)
renewals <- sampled_from(reference_data("lapse.csv.xz"))

# A function that gives a fit's error in the population. Every fit is linear in
# the columns of `formula`, so those are built once; a log model must predict.
true_error_in <- function(population, formula, metric) {
  x <- model.matrix(formula, population)
  y <- population[[all.vars(formula)[[1]]]]
  weights <- population[["w"]]
  weights <- if (is.null(weights)) 1 else weights / mean(weights)
  products <- crossprod(sqrt(weights) * cbind(x, y)) / length(y)
  function(fit) {
    if (!is.name(formula(fit)[[2]])) {
      stopifnot(metric == "mse")
      predicted <- predict(fit, population, scale = "original")
      return(mean(weights * (y - predicted)^2))
    }
    slopes <- coef(fit)[!is.na(coef(fit))]
    stopifnot(names(slopes) %in% colnames(x))
    b <- replace(double(ncol(x)), match(names(slopes), colnames(x)), slopes)
    mse <- sum(c(b, -1) * products %*% c(b, -1))
    switch(
      metric,
      mse = mse,
      rmse = sqrt(mse),
      mae = mean(weights * abs(y - x %*% b))
    )
  }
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
    in_groups <- "id" %in% names(withr::with_seed(0, draw(2)))
    population <- withr::with_seed(0, draw(if (in_groups) 6000 else 4e4))
    last <- models[[length(models)]]
    real <- inherits(last, "formula") && all.vars(last)[[1]] != "y"
    columns <- if (real) last else y ~ .
    true_error <- true_error_in(population, columns, metric)
    m <- length(models)
    rows <- replicate_rows(function() {
      assessed <- assess(models, draw(n), split, metric = metric, ...)
      table <- tidy(assessed[[1]])[seq_len(m), ]
      summary <- glance(assessed[[1]])
      truth <- vapply(assessed[[2]], true_error, 0)
      best <- match(summary$best, table$model)
      gap <- (truth - truth[[best]])[-best]
      c(
        covers(table$conf.low, table$conf.high, truth),
        difference = mean(covers(
          table$diff.low[-best],
          table$diff.high[-best],
          gap
        )),
        wrong = any(table$diff.low[-best] > 0 & gap < 0),
        width = (table$conf.high - table$conf.low)[[best]] / truth[[best]],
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
      Error = if (all(is.na(errors))) {
        NA
      } else {
        min(apply(errors, 2, percent), na.rm = TRUE)
      },
      Withheld = percent(is.na(errors)),
      Width = round(100 * median(rows[, "width"], na.rm = TRUE)),
      Difference = percent(rows[, "difference"]),
      "Wrong winner" = percent(rows[, "wrong"]),
      "Bias of best" = bias("estimate"),
      Corrected = bias("corrected")
    )
  }
}

# compare_predictors(), where "difference" is the change without each term, and
# is counted for the term that it covers least.
terms_setting <- function(draw, n) {
  function() {
    true_error <- true_error_in(withr::with_seed(0, draw(4e4)), y ~ ., "mse")
    rows <- replicate_rows(function() {
      data <- draw(n)
      table <- tidy(compare_predictors(y ~ ., data, metric = "mse"))
      error_of <- function(terms) {
        true_error(fit(reformulate(terms, "y"), data))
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
      Width = NA,
      Difference = min(apply(rows, 2, percent)),
      "Wrong winner" = NA,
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
carats <- list(
  size = price ~ carat,
  graded = price ~ carat + color + clarity + depth + table
)
pay <- list(
  school = wage ~ education,
  mincer = wage ~ education + experience + I(experience^2)
)
losses <- list(lawyer = LOSS ~ ATTORNEY, aged = LOSS ~ ATTORNEY + CLMAGE)
amounts <- list(age = amount ~ ageph, cover = amount ~ ageph + coverage)
premiums <- list(
  age = prem_final ~ polholder_age,
  car = prem_final ~ polholder_age + vehicl_age + vehicl_powerkw
)
lapses <- list(
  age = lapse ~ polholder_age,
  price = lapse ~ polholder_age + policy_age + log(prem_final / prem_last)
)
ungrouped <- list(y ~ x1 + x2, y ~ . - id)
skewed <- function(n) rexp(n) - 1
lognormal <- function(n) (rlnorm(n) - exp(0.5)) / 2
by_id <- split_kfold(group = id)
once <- split_kfold(repeats = 1)

list(
  "Gaussian, n = 100, p = 10" = setting(linear(10), 100, two),
  "Gaussian, n = 30, p = 5" = setting(linear(5), 30, two),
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
  "Raw against log scale, n = 150" = setting(multiplicative, 150, scales),
  "10 groups" = setting(grouped(), 10, ungrouped, by_id),
  "10 groups of 1 to 30 rows" = setting(
    grouped(c(1, 2, 3, 5, 8, 30)),
    10,
    ungrouped,
    by_id
  ),
  "20 groups" = setting(grouped(), 20, ungrouped, by_id),
  "Leave-one-out, n = 40, p = 18" = setting(linear(18), 40, two, split_loo()),
  "One run, n = 100, p = 10, three methods" = setting(
    linear(10),
    100,
    three,
    once
  ),
  "Test set, n = 200" = setting(linear(10), 200, two, NULL),
  "Test set, 60 groups" = setting(
    grouped(),
    60,
    ungrouped,
    NULL
  ),
  "Test set, 300 times, AR 0.5" = setting(in_time(0.5), 300, timed, NULL),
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
  "Rolling, 200 times, AR 0.5, horizon 10" = setting(
    in_time(0.5),
    200,
    timed,
    split_rolling(t, horizon = 10)
  ),
  "Rolling, 200 times, AR 0.95, lag against noise, RMSE" = setting(
    persistent,
    200,
    list(y ~ x, y ~ before),
    split_rolling(t),
    "rmse"
  ),
  "Diamonds, n = 300" = setting(diamonds, 300, carats),
  "Wages, n = 50" = setting(wages, 50, pay),
  "Wages, n = 100" = setting(wages, 100, pay),
  "Wages, n = 200" = setting(wages, 200, pay),
  "Wages, n = 200, MAE" = setting(wages, 200, pay, metric = "mae"),
  "Injury claims, n = 100" = setting(injuries, 100, losses),
  "Motor claims, n = 2,000" = setting(claims, 2000, amounts, once),
  "Motor claims, n = 500" = setting(claims, 500, amounts),
  "Motor claims, n = 500, MAE" = setting(claims, 500, amounts, metric = "mae"),
  "Renewals, premium, n = 300" = setting(renewals, 300, premiums),
  "Renewals, lapse (0 or 1), n = 300" = setting(renewals, 300, lapses),
  "What each term adds, n = 100, p = 5" = terms_setting(linear(5), 100),
  "Nested, 4 folds, n = 100, p = 10" = setting(
    linear(10),
    100,
    two,
    split_kfold(4),
    interval = "nested"
  )
)
