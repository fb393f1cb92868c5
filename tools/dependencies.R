# Lists the Imports and Suggests as a package manager names them. The argument
# is its prefix: "r-cran-" for Debian, or "r-" for conda-forge.

source("tools/install.R")
packages <- names(dependencies(c("Imports", "Suggests")))
writeLines(paste0(commandArgs(trailingOnly = TRUE), tolower(packages)))
