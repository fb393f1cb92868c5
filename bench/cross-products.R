# One row of the table of speed.R, which starts this with OpenBLAS loaded. Ours
# includes centring the columns and solving the equations.

source("bench/measure.R")
stopifnot(grepl("openblas", Sys.getenv("LD_PRELOAD")))
options(twofold.threads = 1)
internal <- asNamespace("twofold")

times_at <- function(rho) {
  data <- simulated(1e5, 100, rho)
  x <- as.matrix(data[1:100])
  design <- internal$training_design(fit(y ~ ., data))
  method <- internal$new_method("ols", design$blueprint, grid = 0)
  layout <- internal$single_layout(1e5)
  ours <- function() {
    internal$native_cross_validate(method, design, layout, integer(), 0L, NULL)
  }
  plainly <- function() {
    withr::with_options(list(twofold.kernel = "portable"), ours())
  }
  seconds(c(function() crossprod(x), ours, plainly))
}

times <- times_at(0.5)
harder <- times_at(0.95)
table_row(
  "Cross-products of 100,000 x 100, one thread",
  "`crossprod()` with OpenBLAS",
  figure(c(
    times[1:2],
    times[[1]] / times[[2]],
    1,
    times[[1]] / times[[3]],
    harder[[1]] / harder[[2]]
  ))
)
