# Shared by the scripts in this folder. Run them from the package's root.

# The least version of each package that these DESCRIPTION fields name, less
# those that are part of R.
dependencies <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  packages <- sub("[ (].*", "", entries)
  least <- ifelse(packages == entries, "0.0", gsub(".*>= *|[)]", "", entries))
  base <- rownames(utils::installed.packages(.Library, priority = "base"))
  stats::setNames(least, packages)[!packages %in% base]
}

# Installs into the personal library those of `dependencies()` that are missing
# or too old.
install_dependencies <- function(least) {
  personal <- Sys.getenv("R_LIBS_USER")
  dir.create(personal, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(personal, .libPaths()))

  lacking <- function() {
    names(least)[!mapply(is_installed, names(least), least)]
  }
  if (length(lacking()) == 0) {
    return(invisible())
  }
  if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  # testthat needs fs, which otherwise asks for the system's libuv headers.
  Sys.setenv(USE_BUNDLED_LIBUV = 1)
  utils::install.packages(lacking(), Ncpus = 2)
  if (length(lacking()) > 0) {
    stop("Could not install ", toString(lacking()), call. = FALSE)
  }
}

is_installed <- function(package, least) {
  nzchar(system.file(package = package)) &&
    utils::packageVersion(package) >= least
}

install_twofold <- function(library = .libPaths()[[1]]) {
  dir.create(library, showWarnings = FALSE)
  .libPaths(c(library, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  flags <- c("--preclean", "--clean", paste0("--library=", shQuote(library)))
  if (tools::Rcmd(c("INSTALL", flags, ".")) != 0) {
    stop("Could not install twofold", call. = FALSE)
  }
}
