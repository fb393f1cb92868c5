# What all of twofold's objects have in common: a format version, and a report
# (report.R). A result also has tidy().

FORMAT_VERSION <- 1L

new_object <- function(fields, class) {
  `class<-`(
    c(fields, list(format_version = FORMAT_VERSION)),
    c(class, "twofold_object")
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
  columns <- compact(list(...))
  n <- max(lengths(columns))
  for (j in seq_along(columns)) {
    column <- columns[[j]]
    names(column) <- NULL
    columns[[j]] <- if (length(column) == n && is.null(dim(column))) {
      column
    } else {
      rep(column, length.out = n)
    }
  }
  as_data_frame(columns, n)
}

as_data_frame <- function(frame, n) {
  attr(frame, "row.names") <- .set_row_names(n) # nolint: object_name_linter.
  class(frame) <- "data.frame"
  frame
}

compact <- function(x) x[!vapply(x, is.null, NA, USE.NAMES = FALSE)]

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
