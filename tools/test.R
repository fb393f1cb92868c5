# Runs the tests on a fresh build in a temporary library. It installs only the
# Imports and testthat, and a test that needs anything else is skipped.
#
#   --all         install the Suggests too; with CI=true, a skip is a failure
#   --installed   test the installed package, and install nothing
#   <pattern>     run only the test files whose names match

arguments <- commandArgs(trailingOnly = TRUE)
everything <- "--all" %in% arguments
pattern <- setdiff(arguments, c("--all", "--installed"))
if (length(pattern) > 1 || any(startsWith(pattern, "-"))) {
  stop("Use: tools/test.R [--all] [--installed] [pattern]", call. = FALSE)
}

source("tools/install.R")
suggested <- dependencies("Suggests")
if (!"--installed" %in% arguments) {
  wanted <- everything | names(suggested) == "testthat"
  install_dependencies(c(dependencies("Imports"), suggested[wanted]))
  install_twofold(tempfile("library"))
}

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) pattern,
  package = "twofold",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
))

# A test may fail a check and then skip the rest.
failed <- results$failed > 0 | results$error | results$warning > 0
if (everything && Sys.getenv("CI") == "true") {
  failed <- failed | results$skipped
}
skipped <- results$skipped & !failed

# A skip ends its test, so it is the last thing that the test reports.
reasons <- vapply(
  results$result[skipped],
  function(reports) conditionMessage(reports[[length(reports)]]),
  ""
)
for_data <- grepl("TWOFOLD_REFERENCE_DATA", reasons)
for_package <- grepl("is not installed|cannot be loaded", reasons)
lacking <- names(suggested)[!mapply(is_installed, names(suggested), suggested)]
say_skipped <- function(tests, ...) {
  if (any(tests)) {
    count <- paste(sum(tests), ngettext(sum(tests), "test", "tests"))
    writeLines(strwrap(paste0("Skipped ", count, " ", ...), 80, exdent = 2))
  }
}

cat("\n")
say_skipped(
  for_package,
  "for want of a suggested package",
  if (length(lacking) > 0) paste0(" (lacking: ", toString(lacking), ")"),
  ". To install and run them: Rscript tools/test.R --all"
)
say_skipped(
  for_data,
  "for want of the reference data. Set TWOFOLD_REFERENCE_DATA to their ",
  "folder, which CONTRIBUTING.md describes."
)
say_skipped(!for_package & !for_data, "for other reasons, listed above.")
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
