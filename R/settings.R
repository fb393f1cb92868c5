# The settings of an R session that can change a term's value or its coding.
# They are noted when a formula first meets data, and are put in force wherever
# it is evaluated later.

current_settings <- function() {
  noted <- c("contrasts", "digits", "scipen", "OutDec", "lubridate.week.start")
  list(
    options = do.call(options, as.list(noted)),
    locale = c(
      LC_COLLATE = Sys.getlocale("LC_COLLATE"),
      LC_TIME = Sys.getlocale("LC_TIME")
    ),
    zone = Sys.getenv("TZ", NA)
  )
}

# Until the caller returns. A locale that this machine lacks stays as it is.
use_settings <- function(settings, env = parent.frame()) {
  if (is.null(settings)) {
    return()
  }
  now <- current_settings()
  if (!identical(settings$options, now$options)) {
    withr::local_options(settings$options, .local_envir = env)
  }
  if (!identical(settings$locale, now$locale)) {
    # R's collator heeds the variable as well as the locale.
    withr::local_envvar(settings$locale, .local_envir = env)
    suppressWarnings(withr::local_locale(settings$locale, .local_envir = env))
  }
  if (!identical(settings$zone, now$zone)) {
    withr::local_envvar(TZ = settings$zone, .local_envir = env)
  }
  load_packages(settings$packages)
}

# The loaded packages that give the classes anywhere in `x` a method for one of
# the `generics`, or that define them.
packages_behind <- function(x, generics = c("predict", "coef", "[")) {
  classes <- classes_within(x)
  if (length(classes) == 0) {
    return(character())
  }
  registers <- function(package) {
    methods <- getNamespaceInfo(package, "S3methods")
    any(methods[, 2] %in% unlist(classes) & methods[, 1] %in% generics)
  }
  loaded <- setdiff(loadedNamespaces(), "base")
  defining <- setdiff(unlist(lapply(classes, attr, "package")), ".GlobalEnv")
  packages <- as.character(union(Filter(registers, loaded), defining))
  sort(packages, method = "radix")
}

# A captured function counts as the list of its values.
classes_within <- function(x, depth = 4) {
  if (is.function(x) && environmentName(environment(x) %||% baseenv()) == "") {
    x <- attempt(as.list(environment(x)))
  }
  inner <- if (is.list(x) && depth > 0) {
    lapply(unclass(x), classes_within, depth - 1)
  }
  unique(c(if (is.object(x)) list(class(x)), unlist(inner, FALSE, FALSE)))
}

load_packages <- function(packages) {
  for (package in packages) {
    requireNamespace(package, quietly = TRUE)
  }
}
