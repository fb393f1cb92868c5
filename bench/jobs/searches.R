# Stepwise and exact searches for a subset of the terms.

library(lmSubsets, quietly = TRUE) # lmSelect() works only when attached.

best_subset <- function(criterion, p) {
  job(
    paste0("Best subset by ", criterion, ", ", size(1000, p)),
    "`lmSelect()`",
    2,
    simulated(1000, p),
    function(d) fit(model_best_subset(y ~ ., criterion), d),
    function(d) lmSubsets::lmSelect(d$x, d$y, penalty = criterion),
    prepare = as_matrix
  )
}

step_on <- function(d) {
  step(do.call(lm, list(y ~ ., d)), direction = "both", trace = 0)
}

list(
  job(
    "One 10-fold run of stepwise AIC, 1,000 x 30",
    "a loop over `step()`",
    200,
    simulated(1000, 30),
    function(d) compare_predictions(model_stepwise(y ~ .), d, one_run),
    function(d) step_on(d[1:900, ]),
    scale = 10
  ),
  job(
    "The same, logistic",
    "a loop over `step()`",
    100,
    yes_or_no(1000, 30),
    function(d) {
      compare_predictions(model_stepwise(y ~ ., family = binomial), d, one_run)
    },
    function(d) step(glm(y ~ ., binomial, d[1:900, ]), trace = 0),
    scale = 10
  ),
  best_subset("BIC", 40),
  best_subset("AIC", 40),
  best_subset("BIC", 60),
  best_subset("AIC", 60),
  job(
    "Best subset by BIC, 1,000 x 40",
    "`regsubsets()`",
    20,
    simulated(1000, 40),
    function(d) fit(model_best_subset(y ~ .), d),
    function(d) summary(leaps::regsubsets(d$x, d$y, nvmax = 40)),
    prepare = as_matrix
  ),
  job(
    "`explain_selection()`: 1,000 subsamples of stepwise AIC on Hitters",
    "a loop over `step()`",
    200,
    transform(na.omit(reference("hitters.csv")), y = Salary, Salary = NULL),
    function(d) explain_selection(model_stepwise(y ~ .), d),
    function(d) step_on(d[sample(263, 167), ]),
    scale = 1000
  )
)
