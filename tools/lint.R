# Lints all R code. lintr looks names up in the installed package.

source("tools/install.R")
install_twofold(tempfile("library"))
library(testthat)
library(twofold)
invisible(source_test_helpers("tests/testthat", env = globalenv()))

folders <- c("R", "tests", "tools", "bench")
files <- list.files(folders, "[.]R$", recursive = TRUE, full.names = TRUE)
lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)

# lintr knows a method's name only where its generic is in the same file.
methods <- parseNamespaceFile(basename(getwd()), dirname(getwd()))$S3methods
methods <- paste(methods[, 1], methods[, 2], sep = ".")
lints <- Filter(
  function(lint) {
    lint$linter != "object_name_linter" ||
      !sub(" .*", "", lint$line) %in% methods
  },
  lints
)

invisible(lapply(lints, print))
quit(status = as.integer(length(lints) > 0))
