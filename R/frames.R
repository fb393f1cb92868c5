# Frames, which are named lists of columns, and the tables made from them.

take_rows <- function(frame, rows) lapply(frame, take, rows)

# As data[rows, , drop = FALSE], for `rows` that are distinct. R would spend
# most of its time making sure of that.
distinct_rows_of <- function(data, rows) {
  if (
    !identical(class(data), "data.frame") || any(lengths(lapply(data, dim)) > 0)
  ) {
    return(data[rows, , drop = FALSE])
  }
  kept <- attributes(data)
  kept$row.names <- kept$row.names[rows]
  `attributes<-`(lapply(data, `[`, rows), kept)
}

# A class whose package is not loaded has no method to keep it. A time series
# is one no longer: zoo would put its rows back in order.
take <- function(x, rows) {
  if (inherits(x, "zoo")) {
    x <- structure(unclass(x), index = NULL, frequency = NULL)
  }
  if (is.matrix(x)) {
    return(x[rows, , drop = FALSE])
  }
  taken <- x[rows]
  if (is.object(x) && !is.object(taken) && !stats::is.ts(x)) {
    mostattributes(taken) <- attributes(x)
  }
  taken
}

# As `x %in% set`, for numbers that count from 1, and with no hashing.
among <- function(x, set) replace(logical(max(x, 0L)), set, TRUE)[x]

# Whether each row of a vector or matrix has a flagged entry.
by_row <- function(flags) if (is.matrix(flags)) rowSums(flags) > 0 else flags

# Values for the rows `used`, lined up with data of n rows.
spread_rows <- function(values, used, n) {
  if (length(used) == n) values else replace(rep(NA_real_, n), used, values)
}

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

# As cbind() of tables with equally many rows.
join_tables <- function(...) do.call(new_table, c(...))

# As table[rows, ], with the rows numbered afresh.
table_rows <- function(table, rows) do.call(new_table, lapply(table, `[`, rows))

as_data_frame <- function(frame, n) {
  attr(frame, "row.names") <- .set_row_names(n) # nolint: object_name_linter.
  class(frame) <- "data.frame"
  frame
}

compact <- function(x) {
  if (all(lengths(x) > 0)) x else x[!vapply(x, is.null, NA, USE.NAMES = FALSE)]
}

share_of <- function(n, prop) ceiling(round(prop * n, 8))

# Up to `most` of the numbers 1 to n, evenly apart.
spaced <- function(n, most) round(seq.int(1, n, length.out = min(n, most)))

number_folds <- function(labels) match(labels, sort(unique(labels)))

weighted_mean <- function(x, weights) {
  if (is.null(weights)) sum(x) / length(x) else sum(weights * x) / sum(weights)
}

# Whether `data` is in the order that gave these order_prints(). Some columns
# may have been added or changed since.
has_order <- function(data, orders) {
  own <- if (length(orders) > 0) order_prints(data)
  sum(own %in% orders) >= min(length(own), length(orders)) / 2
}

# For each column that varies, a number that changes with the order of the rows
# and tells nothing of their values.
order_prints <- function(data) {
  rows <- spaced(nrow(data), 2000)
  multipliers <- (seq_along(rows)^2 * 7919) %% 104729
  prints <- lapply(Filter(is.atomic, c(data)), function(x) {
    x <- c(take(x, rows))[seq_along(rows)]
    x <- if (is.factor(x)) as.character(x) else as.vector(unclass(x))
    ranks <- match(x, sort(unique(x), method = "radix"), nomatch = 0L)
    if (any(ranks != ranks[[1]])) sum(ranks * multipliers)
  })
  unique(unlist(prints))
}

# It makes no copy of a long vector.
sum_of_squares <- function(x) drop(crossprod(x))

clamp <- function(x, ends) pmin.int(pmax.int(x, ends[[1]]), ends[[2]])

# Whether each row of a frame has a gap.
lack_values <- function(frame) {
  Reduce(`|`, lapply(frame, function(x) by_row(is.na(x))), FALSE)
}

# As `[[<-`, whose checks a plain data frame does not need here.
set_column <- function(data, name, value) {
  if (!identical(class(data), "data.frame")) {
    return(`[[<-`(data, name, value = value))
  }
  data <- unclass(data)
  data[[name]] <- value
  `class<-`(data, "data.frame")
}
