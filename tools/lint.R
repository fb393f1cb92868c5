# Lints all R code. lintr looks names up in the installed package.

source("tools/install.R")
install_twofold(tempfile("library"))
library(testthat)
library(twofold)
library(lintr) # for its print method
invisible(source_test_helpers("tests/testthat", env = globalenv()))

# The benchmarks' shared functions, without the work that their scripts start.
shared <- do.call(c, lapply(Sys.glob("bench/*.R"), parse))
for (expr in Filter(function(x) rlang::is_call(x, "<-"), as.list(shared))) {
  assign(all.vars(expr[[2]])[[1]], function(...) NULL, globalenv())
}

folders <- c("R", "tests", "tools", "bench")
files <- list.files(folders, "[.]R$", recursive = TRUE, full.names = TRUE)
lints <- parallel::mclapply(files, lintr::lint)
stopifnot(vapply(lints, inherits, NA, "lints"))
lints <- unlist(lints, recursive = FALSE)

# lintr knows a method's name only where its generic is in the same file.
methods <- parseNamespaceFile(basename(getwd()), dirname(getwd()))$S3methods
methods <- paste(methods[, 1], methods[, 2], sep = ".")
names_method <- function(lint) {
  lint$linter == "object_name_linter" && sub(" .*", "", lint$line) %in% methods
}

# Nor does it see a variable that a message's template uses a few lines on.
used_in_template <- function(lint) {
  name <- sub("^local variable .(\\w+). assigned .*", "\\1", lint$message)
  after <- readLines(lint$filename)[lint$line_number + 1:25]
  name != lint$message && any(grepl(sprintf("[{][^}]*\\b%s\\b", name), after))
}

lints <- Filter(function(x) !names_method(x) && !used_in_template(x), lints)
invisible(lapply(lints, print))
quit(status = as.integer(length(lints) > 0))
