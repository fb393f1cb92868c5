# Times twofold beside its peers in one run, and prints a Markdown table.
#
#   Rscript bench/speed.R [pattern]
#
# `pattern` picks jobs by name. Run it on an otherwise idle machine, with
# twofold and the peers installed. All data are simulated.

library(twofold)

# Neighbouring predictors correlate at `rho`; the first ten are true signals.
simulated <- function(n, p, rho = 0.5) {
  set.seed(1)
  x <- matrix(rnorm(n * p), n, dimnames = list(NULL, paste0("x", seq_len(p))))
  for (j in seq_len(p)[-1]) {
    x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
  }
  data.frame(x, y = rowSums(x[, 1:10]) + rnorm(n, 0, 3))
}

# The median of up to 15 timings, stopping after five seconds. Quick calls are
# timed in batches, because the clock counts milliseconds.
seconds <- function(run) {
  times <- system.time(run())[["elapsed"]]
  batch <- ceiling(0.1 / max(times, 1e-3))
  while (length(times) < 16 && sum(times) * batch < 5) {
    elapsed <- system.time(
      for (i in seq_len(batch)) {
        run()
      }
    )[["elapsed"]]
    times <- c(times, elapsed / batch)
  }
  median(if (length(times) > 1) times[-1] else times)
}

# The rise in R's peak memory, uncollected garbage included, as a multiple of
# the data. twofold's C code allocates only through R.
extra_memory <- function(run, data) {
  before <- sum(gc(reset = TRUE)[, 2])
  run()
  (sum(gc()[, 6]) - before) / (as.numeric(object.size(data)) / 2^20)
}

# `ours` and `theirs` take the data frame, and `theirs` also its matrix.
job <- function(name, peer, data, ours, theirs) {
  list(name = name, peer = peer, data = data, ours = ours, theirs = theirs)
}

tall <- function() simulated(1e5, 100)
one_run <- split_kfold(repeats = 1)

tuned <- function(method, n, p) {
  make <- if (method == "lasso") model_lasso else model_ridge
  job(
    paste0("Tuned ", method, ", ", size(n, p)),
    "`cv.glmnet()`",
    function() simulated(n, p),
    function(d) fit(make(y ~ .), d),
    function(d, x) {
      glmnet::cv.glmnet(x, d$y, alpha = as.numeric(method == "lasso"))
    }
  )
}

size <- function(n, p) {
  paste(formatC(c(n, p), format = "d", big.mark = ","), collapse = " x ")
}

jobs <- list(
  job(
    "One 10-fold run of least squares, 100,000 x 100",
    "a single `lm()`",
    tall,
    function(d) compare_predictions(y ~ ., d, one_run),
    function(d, x) lm(y ~ ., d)
  ),
  job(
    "One 10-fold run of least squares, 100,000 x 100",
    "`boot::cv.glm()`",
    tall,
    function(d) compare_predictions(y ~ ., d, one_run),
    function(d, x) boot::cv.glm(d, do.call(glm, list(y ~ ., data = d)), K = 10)
  ),
  job(
    "`explain_model()`, 100,000 x 100",
    "`estimatr::lm_robust()`",
    tall,
    function(d) explain_model(y ~ ., d),
    function(d, x) estimatr::lm_robust(y ~ ., d)
  ),
  tuned("lasso", 1e5, 100),
  tuned("ridge", 1e5, 100),
  tuned("lasso", 1000, 50),
  tuned("lasso", 100, 20),
  tuned("lasso", 200, 5000),
  job(
    "One 10-fold run of stepwise AIC, 1,000 x 30",
    "a loop over `step()`",
    function() simulated(1000, 30),
    function(d) compare_predictions(model_stepwise(y ~ .), d, one_run),
    function(d, x) {
      lapply(split(seq_len(1000), 1:10), function(test) {
        train <- d[-test, ]
        predict(
          step(lm(y ~ ., train), direction = "both", trace = 0),
          d[test, ]
        )
      })
    }
  ),
  job(
    "Best subset by BIC, 1,000 x 40",
    "`leaps::regsubsets()`",
    function() simulated(1000, 40),
    function(d) fit(model_best_subset(y ~ .), d),
    function(d, x) summary(leaps::regsubsets(x, d$y, nvmax = 40))
  )
)

pattern <- c(commandArgs(trailingOnly = TRUE), "")[[1]]
cat(
  "| Job | Peer | Peer, s | Ours, s | Ratio | Portable kernel | Extra memory |",
  "|---|---|--:|--:|--:|--:|--:|",
  sep = "\n"
)
for (each in Filter(function(each) grepl(pattern, each$name), jobs)) {
  data <- each$data()
  x <- data.matrix(data[names(data) != "y"])
  ours <- function() each$ours(data)
  fast <- seconds(ours)
  portable <- withr::with_options(
    list(twofold.kernel = "portable"),
    seconds(ours)
  )
  memory <- extra_memory(ours, data)
  theirs <- seconds(function() each$theirs(data, x))
  cat(sprintf(
    "| %s | %s | %.3g | %.3g | %.1fx | %.1fx | %s |\n",
    each$name,
    each$peer,
    theirs,
    fast,
    theirs / fast,
    theirs / portable,
    if (nrow(data) >= 1e5) sprintf("%.1fx", memory) else ""
  ))
}
