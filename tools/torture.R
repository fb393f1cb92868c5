# Calls every C routine with a garbage collection at each allocation, and checks
# that it gives what it gives without.

library(twofold)
invisible(lapply(Sys.glob("tests/testthat/helper*.R"), source))
namespace <- asNamespace("twofold")

# Notes the first arguments that each routine gets from real calls.
calls <- list()
noting <- new.env(parent = namespace)
noting$.Call <- function(routine, ...) {
  if (is.null(calls[[routine$name]])) {
    calls[[routine$name]] <<- list(routine, ...)
  }
  .Call(routine, ...)
}
for (name in ls(namespace)) {
  wrapper <- namespace[[name]]
  if (is.function(wrapper) && ".Call" %in% all.names(body(wrapper))) {
    wrapper <- eval(call("function", formals(wrapper), body(wrapper)), noting)
    utils::assignInNamespace(name, wrapper, namespace)
  }
}
invisible(compiler::enableJIT(0))
long <- data.frame(y = sin(1:20000), k = 1:20000 %% 199L, block = 1:400)
series <- data.frame(y = sin((1:40)^2), t = 1:40)
own_tuning <- model_stepwise(y ~ x1, "both", "cv", tuning = split_kfold(3, 1))
invisible(list(
  explain_model(y ~ x + z, mixed_data(40), cluster = g),
  every_result(),
  predict(fit(mpg ~ wt, mtcars), mtcars, interval = "prediction"),
  namespace$kernel_name(),
  namespace$copy_columns(list(c(1, 2), 3)),
  fit(model_stepwise(mpg ~ wt + hp, criterion = "cv"), mtcars),
  simulate_bias_variance(y ~ x1 + I(x1^2), truth_linear(1), 20, 2),
  simulate_bias_variance(own_tuning, truth_linear(1), 20, 2),
  simulate(truth_linear(1, family = poisson), n = 5),
  fit(carb ~ wt, transform(mtcars, carb = carb^2), family = "negbin"),
  explain_model(y ~ factor(k), long, cluster = block),
  fit(mpg ~ splines::ns(wt, 2), mtcars),
  namespace$quantiles(long$y, 0.5),
  compare_predictions(y ~ lagged(y), series, split_rolling("t", 20, gap = 1))
))
routines <- names(getDLLRegisteredRoutines("twofold")$.Call)
if (!all(routines %in% names(calls))) {
  stop("Add a call that reaches ", toString(setdiff(routines, names(calls))))
}

for (arguments in calls) {
  expected <- do.call(.Call, arguments)
  gctorture(TRUE)
  actual <- do.call(.Call, arguments)
  gctorture(FALSE)
  stopifnot(identical(actual, expected))
}
cat(length(calls), "routines survive gctorture()\n")
