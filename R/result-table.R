# A result that is no more than its table. Once its columns are changed, or a
# part is taken, it is a plain data frame.

as_result_table <- function(table, class) {
  structure(
    own_copy(table),
    format_version = FORMAT_VERSION,
    columns = own_copy(names(table)),
    class = c(
      class,
      "twofold_table",
      "twofold_result",
      "twofold_object",
      "data.frame"
    )
  )
}

is_intact <- function(x) {
  x <- upgrade(x)
  identical(names(x), attr(x, "columns")) &&
    nrow(x) > 0 &&
    all(vapply(c(x)[-1], is.numeric, NA))
}

#' @export
tidy.twofold_table <- function(x, what = "models", ...) {
  x <- receive_tidy(x, ...)
  choices <- c("models", intersect("coefficients", names(attributes(x))))
  if (check_choice(what, choices) == "models") {
    list2DF(c(x))
  } else {
    attr(x, "coefficients")
  }
}

#' @export
`[.twofold_table` <- function(x, ...) tidy(x)[...]

#' @export
print.twofold_table <- function(x, ...) {
  if (is_intact(x)) NextMethod() else print(tidy(x), ...)
}

#' @export
format.twofold_table <- function(x, ...) {
  if (is_intact(x)) NextMethod() else format(tidy(x), ...)
}

#' @export
summary.twofold_table <- function(object, ...) {
  if (is_intact(object)) NextMethod() else summary(tidy(object), ...)
}

#' @export
plot.twofold_table <- function(x, ...) {
  if (is_intact(x)) NextMethod() else plot(tidy(x), ...)
}

#' @rawNamespace S3method(knitr::knit_print, twofold_table)
knit_print.twofold_table <- function(x, ...) {
  if (is_intact(x)) NextMethod() else knitr::knit_print(tidy(x), ...)
}
