# Requests that reach each limit of ?twofold-limits. past-limits.R makes them
# just too large, and at-limits.R as large as they may be.

library(twofold)
options(cli.progress_show_after = Inf)

# `data` and then `call` are evaluated with `k` at `most`, or at `past`. `gb` is
# the memory that the page states for the call, beyond its data.
trial <- function(name, most, gb, data, call, past = most + 1) {
  data <- substitute(data)
  call <- substitute(call)
  as.list(environment())
}

# A function that makes the trial's call at size `k`, with its data at hand.
prepare_trial <- function(trial, k) {
  set.seed(1)
  env <- list2env(list(k = k), parent = globalenv())
  env$d <- eval(trial$data, env)
  function() eval(trial$call, env)
}

# Predictors x1, x2 and so on, and an outcome that depends on the first.
numbers <- function(n, p) {
  d <- lapply(seq_len(p), function(j) runif(n))
  names(d) <- paste0("x", seq_len(p))
  list2DF(c(d, list(y = d$x1 + runif(n))))
}

# With a factor `g` that makes `p` columns in all, and one `id` of more levels.
levelled <- function(p, n = 6 * p) {
  d <- numbers(n, 1)
  d$g <- factor(seq_len(n) %% p)
  d$id <- sample(rep_len(seq_len(p + 100), n))
  d
}

sum_of <- function(j) paste0("(", paste0("x", j, collapse = " + "), ")")

# The products of each of `a` predictors with each of `b` others.
products <- function(a, b) {
  reformulate(paste0(sum_of(seq_len(a)), ":", sum_of(a + seq_len(b))), "y")
}

# The products of up to `k` of ten predictors: 967 for 7, and 1,012 for 8.
squared_products <- function(k) {
  some <- paste0("(", sum_of(1:10), "^", k, ")")
  reformulate(paste0(some, ":", some), "y")
}

# A fit to `units` series of 20 times each.
lag_fit <- function(formula, units, ...) {
  d <- numbers(20 * units, 1)
  d <- cbind(d, yes = d$y > 1, t = 1:20, unit = rep(seq_len(units), each = 20))
  fit(model_glm(formula, ...), d, time = "t", panel = "unit")
}

slopes <- function(p, ...) truth_linear(rep(1 / p, p), ...)

TRIALS <- list(
  trial("columns: fit", 5000, 2, levelled(k), fit(y ~ x1 + g, d)),
  trial(
    "columns: logistic fit",
    5000,
    2,
    levelled(k, 40 * k),
    fit(I(y > 1) ~ x1 + g, d, family = binomial)
  ),
  trial("columns: explain", 5000, 3, levelled(k), explain_model(y ~ x1 + g, d)),
  trial(
    "columns: after a bar",
    5000,
    3,
    levelled(k),
    explain_model(y ~ x1 | g + id, d)
  ),
  trial(
    "columns: cross-validate",
    5000,
    5,
    levelled(k),
    compare_predictions(y ~ x1 + g, d, split_kfold(repeats = 1))
  ),
  trial("columns: ridge", 5000, 5, levelled(k), fit(model_ridge(y ~ x1 + g), d)),
  trial("columns: lasso", 5000, 5, levelled(k), fit(model_lasso(y ~ x1 + g), d)),
  trial(
    "columns: forward search",
    5000,
    5,
    numbers(k, k),
    fit(model_stepwise(y ~ ., "forward"), d)
  ),
  trial("rows: ridge", 5000, 5, numbers(k, k + 10), fit(model_ridge(y ~ .), d)),
  trial("rows: lasso", 5000, 5, numbers(k, k + 10), fit(model_lasso(y ~ .), d)),
  trial(
    "terms",
    400,
    1,
    numbers(100, 250 + k),
    fit(model_lasso(products(250, k)), d)
  ),
  trial(
    "pairs of terms",
    7,
    1,
    numbers(100, 10),
    fit(model_lasso(squared_products(k)), d)
  ),
  trial(
    "values: fit",
    1e6,
    9,
    numbers(k, 65),
    fit(products(25, 40), d)
  ),
  trial(
    "values: cross-validate",
    1e6,
    9,
    numbers(k, 65),
    compare_predictions(products(25, 40), d)
  ),
  trial(
    "values: logistic fit",
    1e6,
    9,
    transform(numbers(k, 65), y = y > 1),
    fit(products(25, 40), d, family = binomial)
  ),
  trial(
    "values: explain",
    1e6,
    17,
    numbers(k, 65),
    explain_model(products(25, 40), d)
  ),
  trial(
    "model matrix",
    125000,
    4.5,
    fit(y ~ g, levelled(4000, k)),
    model.matrix(d)
  ),
  trial("search", 60, 1, numbers(200, k), fit(model_best_subset(y ~ .), d)),
  trial(
    "search: tuned",
    40,
    1,
    numbers(200, k),
    fit(model_best_subset(y ~ ., "cv"), d)
  ),
  trial(
    "search: logistic",
    30,
    1,
    numbers(200, k),
    fit(model_best_subset(I(y > 1) ~ ., family = binomial), d)
  ),
  trial(
    "search: logistic, tuned",
    20,
    1,
    numbers(200, k),
    fit(model_best_subset(I(y > 1) ~ ., "cv", family = binomial), d)
  ),
  trial(
    "search: columns",
    300,
    1,
    levelled(k),
    fit(model_best_subset(y ~ x1 + g), d)
  ),
  trial(
    "repeats",
    1000,
    1,
    numbers(200, 5),
    compare_predictions(y ~ ., d, split_kfold(repeats = k))
  ),
  trial(
    "tuning",
    500,
    5,
    numbers(2000, 1000),
    fit(model_lasso(y ~ ., 1:2 / 50, tuning = split_kfold(k, 1)), d)
  ),
  trial(
    "terms left out",
    500,
    1,
    numbers(2000, k),
    compare_predictors(y ~ ., d, split = split_kfold(repeats = 1))
  ),
  trial(
    "unknown lags",
    8,
    1,
    lag_fit(yes ~ lagged(yes, seq_len(k)), 500, family = binomial),
    predict(d, data.frame(t = 40, unit = 1:500))
  ),
  trial(
    "forecasts",
    1000,
    2,
    lag_fit(y ~ lagged(y), 1e4, family = gaussian),
    predict(d, data.frame(t = 20 + k, unit = 1:1e4))
  ),
  trial(
    "calibration groups",
    5000,
    1,
    levelled(k),
    tidy(score_predictions(d$y > 1, d$x1, family = binomial), by = d$g)
  ),
  trial(
    "subsamples",
    1e5,
    1,
    numbers(100, 10),
    explain_selection(model_stepwise(y ~ .), d, resamples = k)
  ),
  trial("replicates", 1e7, 1, slopes(1), simulate_bias_variance(y ~ ., d, 5, k)),
  trial(
    "simulated rows",
    1e7,
    1,
    slopes(100),
    simulate_bias_variance(y ~ ., d, k, 20)
  ),
  trial(
    "true slopes",
    2000,
    2,
    NULL,
    simulate_bias_variance(y ~ ., slopes(k), 2 * k, 2)
  ),
  trial("simulated values: draw", 2e6, 2, slopes(100), simulate(d, n = k)),
  trial(
    "simulated values: Poisson",
    2e6,
    4,
    slopes(100, family = poisson),
    simulate_bias_variance(y ~ ., d, k, 2)
  ),
  trial(
    "simulated values: own rows",
    2e6,
    4,
    truth_from_data(y ~ ., numbers(1000, 100)),
    simulate_bias_variance(y ~ ., d, k, 2)
  ),
  trial(
    "simulated values: narrow",
    1e7,
    4,
    slopes(20, family = binomial),
    simulate_bias_variance(model_lasso(y ~ .), d, k, 2)
  )
)
