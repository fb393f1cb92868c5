# What all of twofold's objects have in common: a format version, and a report
# (report.R). A result also has tidy().

FORMAT_VERSION <- 1L

new_object <- function(fields, class) {
  structure(
    c(fields, list(format_version = FORMAT_VERSION)),
    class = c(class, "twofold_object")
  )
}

new_result <- function(fields, class) {
  new_object(fields, c(class, "twofold_result"))
}

#' @export
format.twofold_object <- function(x, ...) format(report(x, full = FALSE))

#' @export
print.twofold_object <- function(x, ...) print.twofold_report(x)

#' @export
summary.twofold_object <- function(object, ...) report(object, full = TRUE)

#' @export
as.data.frame.twofold_result <- function(x, ...) tidy(x)

# A data frame of the given columns, less those that are NULL.
new_table <- function(...) {
  columns <- lapply(Filter(Negate(is.null), list(...)), unname)
  list2DF(lapply(columns, rep, length.out = max(lengths(columns))))
}

# A result that is no more than its table.
as_result_table <- function(table, class) {
  structure(
    table,
    format_version = FORMAT_VERSION,
    class = c(
      class,
      "twofold_table",
      "twofold_result",
      "twofold_object",
      "data.frame"
    )
  )
}

#' @export
tidy.twofold_table <- function(x, what = "models", ...) {
  check_no_dots(...)
  choices <- c("models", intersect("coefficients", names(attributes(x))))
  if (check_choice(what, choices) == "models") {
    list2DF(c(x))
  } else {
    attr(x, "coefficients")
  }
}

# A part of the table is a plain data frame.
#' @export
`[.twofold_table` <- function(x, ...) tidy(x)[...]
