# Requests that reach each limit of ?twofold-limits, for try-limits.R.

library(twofold)
options(cli.progress_show_after = Inf)

# `data` becomes `d`, and then `call` is evaluated, both with a size `k` of at
# `most` this. `gb` is the memory that the page states, beyond the data. It
# grows as that `power` of `k`; with 0, the trial is never shrunk.
trial <- function(name, most, gb, data, call, power = 0) {
  data <- substitute(data)
  call <- substitute(call)
  as.list(environment())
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

once <- split_kfold(repeats = 1)

widest <- function(name, gb, call, data = levelled(k)) {
  name <- paste("columns:", name)
  do.call(trial, list(name, 5000, gb, substitute(data), substitute(call), 2))
}

# One model and the baseline, which is the dearest way to reach the limit. With
# few repeats there are so many rows that their own 100 bytes each count too.
held_out <- function(name, gb, formula, ..., repeats = 50, most = 2e8) {
  split <- split_kfold(repeats = repeats)
  call <- rlang::call2("compare_predictions", formula, quote(d), split, ...)
  name <- paste("held out:", name)
  rows <- most / 2 / repeats
  do.call(trial, list(name, rows, gb, quote(numbers(k, 2)), call, 1))
}

TRIALS <- list(
  held_out("squared error", 8, y ~ x1, most = 5e8),
  held_out("weights", 8, y ~ x1, weights = quote(x2)),
  held_out("smearing", 8, log(y) ~ x1, scale = "original"),
  held_out("log loss", 8, I(y > 1) ~ x1, family = "binomial"),
  held_out("AUC", 8, I(y > 1) ~ x1, family = "binomial", metric = "auc"),
  held_out("many rows", 8 + 2.5, y ~ x1, repeats = 10, most = 5e8),
  held_out(
    "many rows, AUC",
    8 + 2,
    I(y > 1) ~ x1,
    family = "binomial",
    metric = "auc",
    repeats = 5
  ),
  widest("fit", 3, fit(y ~ x1 + g, d)),
  widest(
    "logistic fit",
    3,
    fit(I(y > 1) ~ x1 + g, d, family = binomial),
    levelled(k, 40 * k)
  ),
  widest("explain", 6, explain_model(y ~ x1 + g, d)),
  widest("after a bar", 6, explain_model(y ~ x1 | g + id, d)),
  widest("cross-validate", 6, compare_predictions(y ~ x1 + g, d, once)),
  widest("ridge", 6, fit(model_ridge(y ~ .), d), numbers(2 * k, k)),
  widest("lasso", 6, fit(model_lasso(y ~ .), d), numbers(2 * k, k)),
  widest("forward", 6, fit(model_stepwise(y ~ ., "forward"), d), numbers(k, k)),
  widest("ridge, by rows", 6, fit(model_ridge(y ~ .), d), numbers(k, k + 10)),
  widest("lasso, by rows", 6, fit(model_lasso(y ~ .), d), numbers(k, k + 10)),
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
    10,
    numbers(k, 65),
    fit(products(25, 40), d),
    power = 1
  ),
  trial(
    "values: cross-validate",
    1e6,
    10,
    numbers(k, 65),
    compare_predictions(products(25, 40), d),
    power = 1
  ),
  trial(
    "values: logistic fit",
    1e6,
    10,
    transform(numbers(k, 65), y = y > 1),
    fit(products(25, 40), d, family = binomial),
    power = 1
  ),
  trial(
    "values: explain",
    1e6,
    18,
    numbers(k, 65),
    explain_model(products(25, 40), d),
    power = 1
  ),
  trial(
    "model matrix",
    125000,
    5,
    fit(y ~ g, levelled(4001, k)),
    model.matrix(d),
    power = 1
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
    499,
    6,
    numbers(2000, 1000),
    fit(model_lasso(y ~ ., 1:2 / 50, tuning = split_kfold(k, 1)), d),
    power = 1
  ),
  trial(
    "terms left out",
    500,
    1,
    numbers(2000, k),
    compare_predictors(y ~ ., d, split = once)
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
    3,
    lag_fit(y ~ lagged(y), 1e4, family = gaussian),
    predict(d, data.frame(t = 21 + k, unit = 1:1e4)),
    power = 1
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
  trial(
    "replicates",
    1e7,
    1,
    slopes(1),
    simulate_bias_variance(y ~ ., d, 5, k)
  ),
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
  trial("simulated values: draw", 2e6, 5, slopes(100), simulate(d, n = k), 1),
  trial(
    "simulated values: Poisson",
    2e6,
    5,
    slopes(100, family = poisson),
    simulate_bias_variance(y ~ ., d, k, 2),
    power = 1
  ),
  trial(
    "simulated values: own rows",
    2e6,
    5,
    truth_from_data(y ~ ., numbers(1000, 100)),
    simulate_bias_variance(y ~ ., d, k, 2),
    power = 1
  ),
  trial(
    "simulated values: narrow",
    1e7,
    5,
    slopes(20, family = binomial),
    simulate_bias_variance(model_lasso(y ~ .), d, k, 2),
    power = 1
  )
)
