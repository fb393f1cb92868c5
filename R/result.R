# The methods that every object or result has.

#' @export
format.twofold_object <- function(x, ...) {
  format(report(upgrade(x), full = FALSE), ...)
}

#' @export
print.twofold_object <- function(x, ...) print.twofold_report(x, ...)

#' @export
summary.twofold_object <- function(object, ...) {
  report(receive(object, ...), full = TRUE)
}

#' @export
nobs.twofold_result <- function(object, ...) {
  rows <- receive(object, ..., .extras = "use.fallback")[["rows"]]
  if (is.null(rows)) NA_integer_ else length(rows$used)
}

#' @export
as.data.frame.twofold_result <- function(
  x,
  row.names = NULL, # nolint: object_name_linter.
  optional = FALSE,
  ...,
  stringsAsFactors = FALSE # nolint: object_name_linter.
) {
  as.data.frame(tidy(x, ...), row.names)
}
