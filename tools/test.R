# Runs the tests on a fresh build in a temporary library or, with --installed,
# on the installed package. Another argument picks test files by name. With
# CI=true, a skipped test counts as failed.

arguments <- commandArgs(trailingOnly = TRUE)
if (!"--installed" %in% arguments) {
  source("tools/install.R")
  install_dependencies(c("Imports", "Suggests"))
  install_twofold(tempfile("library"))
}
arguments <- setdiff(arguments, "--installed")

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 0) arguments[[1]],
  package = "twofold",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
))

skipped <- results$skipped & Sys.getenv("CI") != "true"
failed <- results$failed > 0 |
  results$error |
  results$warning > 0 |
  (results$skipped & !skipped)
cat(
  sum(!failed & !skipped),
  " passed, ",
  sum(failed),
  " failed",
  if (any(skipped)) paste0(", ", sum(skipped), " skipped"),
  "\n",
  sep = ""
)
quit(status = as.integer(any(failed)))
