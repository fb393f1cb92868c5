# Measures how often twofold's intervals cover, and writes the tables that
# vignette("methods") shows to vignettes/figures/.
#
#   Rscript bench/calibration.R [part] [replicates] [pattern]
#
# `part` is a file in bench/calibration/; all are run by default. With fewer
# than 1,000 replicates or a `pattern` of settings, the table is only printed.
# It uses options(mc.cores), or the variable MC_CORES, or else two cores. It
# needs AER, for its data, and TWOFOLD_REFERENCE_DATA as in bench/README.md.

library(twofold)

# Checked now, as the parts that need them start half an hour into the run.
rlang::check_installed("AER")
stopifnot(dir.exists(Sys.getenv("TWOFOLD_REFERENCE_DATA")))

arguments <- c(commandArgs(trailingOnly = TRUE), NA, NA, NA)
replicates <- if (is.na(arguments[[2]])) 1000 else as.integer(arguments[[2]])
pattern <- if (is.na(arguments[[3]])) "" else arguments[[3]]

# `measure()` on each replicate, as the rows of a matrix. Replicate i has seed
# i.
replicate_rows <- function(measure, count = replicates) {
  rows <- parallel::mclapply(
    seq_len(count),
    function(i) withr::with_seed(i, measure()),
    mc.cores = getOption("mc.cores", 2)
  )
  stopifnot(!vapply(rows, inherits, NA, "try-error"))
  do.call(rbind, rows)
}

percent <- function(flags) round(100 * mean(flags, na.rm = TRUE), 1)

covers <- function(low, high, truth) low <= truth & truth <= high

# Coverage overall and at the steps `shown`. `sides` has -1, 0 or 1 for outcomes
# below, in and above their intervals, in runs of `steps` along each row.
coverage_by_step <- function(sides, steps, shown) {
  sides <- matrix(t(sides), ncol = steps, byrow = TRUE)
  by_step <- apply(sides == 0, 2, percent)
  as.list(c(
    All = percent(sides == 0),
    Below = percent(sides < 0),
    Above = percent(sides > 0),
    stats::setNames(by_step[shown], paste("Step", shown)),
    "Worst step" = min(by_step)
  ))
}

# A stationary AR(1) series of variance 1.
autoregress <- function(n, rho) {
  innovations <- rnorm(n) * c(1, rep(sqrt(1 - rho^2), n - 1))
  as.numeric(stats::filter(innovations, rho, "recursive"))
}

# Columns x1, x2, ... of variance 1, whose neighbours correlate at 0.5.
predictors <- function(n, p, draw = rnorm) {
  x <- vapply(seq_len(p), function(j) draw(n), double(n))
  for (j in seq_len(p)[-1]) {
    x[, j] <- 0.5 * x[, j - 1] + sqrt(0.75) * x[, j]
  }
  colnames(x) <- paste0("x", seq_len(p))
  x
}

parts <- sub("[.]R$", "", list.files("bench/calibration"))
for (part in if (is.na(arguments[[1]])) parts else arguments[[1]]) {
  # Each part gives a named list of functions, which give rows of its table.
  settings <- source(sprintf("bench/calibration/%s.R", part))$value
  settings <- settings[grepl(pattern, names(settings))]
  rows <- lapply(names(settings), function(name) {
    row <- data.frame(Setting = name, settings[[name]](), check.names = FALSE)
    message(paste(do.call(paste, c(row, sep = " | ")), collapse = "\n"))
    row
  })
  if (replicates >= 1000 && pattern == "") {
    file <- sprintf("vignettes/figures/calibration-%s.csv", part)
    write.csv(do.call(rbind, rows), file, row.names = FALSE)
  }
}
