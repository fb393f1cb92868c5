# One row of the table of speed.R, which starts this with OpenBLAS loaded. Ours
# includes centring the columns and solving the equations.

source("bench/measure.R")
source("bench/data.R")
stopifnot(grepl("openblas", Sys.getenv("LD_PRELOAD")))
options(twofold.threads = 1)
internal <- asNamespace("twofold")

data <- withr::with_seed(1, simulated(1e5, 100))
x <- as.matrix(data[1:100])
design <- internal$training_design(fit(y ~ ., data))
method <- internal$new_method("ols", design$blueprint, grid = 0)
layout <- internal$single_layout(1e5)
ours <- function() {
  internal$native_cross_validate(method, design, layout, integer(), 0L, NULL)
}
invisible(speed_row(
  "Cross-products of 100,000 x 100, one thread",
  "`crossprod()` with OpenBLAS",
  1,
  seconds(c(function() crossprod(x), ours, on_portable_kernel(ours)))
))
