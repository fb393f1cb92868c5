# Columns that are given by a factor's codes (src/coded.h).
#
# An element of a design's `columns` is a double vector, or a coded column:
#   source   list(codes, n_levels, multiplier, thin), shared within its term.
#            Code n_levels + 1 is for a level that training did not see.
#            A `thin` coding, such as treatment contrasts, is mostly 0
#   levels, values   the codes at which it is not 0, and what it is there

# `entries` has the `level`, `column` and `value` of all that is not 0.
coded_columns <- function(source, entries, width) {
  parts <- entries[c("level", "value")]
  if (!identical(entries$column, seq_len(width))) {
    column <- new_factor(as.integer(entries$column), paste(seq_len(width)))
    parts <- lapply(parts, split.default, column)
  }
  .mapply(
    function(level, value) {
      list(source = source, levels = level, values = value)
    },
    parts,
    NULL
  )
}

are_coded <- function(columns) vapply(columns, is.list, NA, USE.NAMES = FALSE)

column_values <- function(column) {
  if (!is.list(column)) {
    return(column)
  }
  source <- column$source
  by_code <- replace(double(source$n_levels + 1), column$levels, column$values)
  x <- by_code[source$codes]
  if (is.null(source$multiplier)) x else x * source$multiplier
}

# The columns written out, for the few uses that have no other way.
dense_columns <- function(columns) {
  coded <- columns[are_coded(columns)]
  if (length(coded) > 0) {
    check_written_out(length(coded[[1]]$source$codes), length(columns))
  }
  lapply(columns, column_values)
}

# For each column, `coded(column, shared)`, where `shared` is `share(source)`,
# computed once for the columns that have it; or `plain(column)`.
map_columns <- function(columns, plain, share, coded) {
  sources <- shared <- list()
  lapply(columns, function(column) {
    if (!is.list(column)) {
      return(plain(column))
    }
    # identical() is instant for the same vectors, and soon done for others.
    at <- Position(
      function(x) identical(x, column$source),
      sources,
      right = TRUE
    )
    if (is.na(at)) {
      sources <<- c(utils::tail(sources, 63), list(column$source))
      shared <<- c(utils::tail(shared, 63), list(share(column$source)))
      at <- length(sources)
    }
    coded(column, shared[[at]])
  })
}

take_source <- function(source, index) {
  if (!is.null(source)) {
    source$codes <- source$codes[index]
    source["multiplier"] <- list(source[["multiplier"]][index])
    source
  }
}

# The columns, for the cases at `index`.
take_columns <- function(columns, index) {
  map_columns(
    columns,
    function(x) x[index],
    function(source) take_source(source, index),
    function(column, source) replace(column, "source", list(source))
  )
}

absolute_columns <- function(columns) {
  map_columns(
    columns,
    abs,
    function(source) {
      if (!is.null(source$multiplier)) {
        source$multiplier <- abs(source$multiplier)
      }
      source
    },
    function(column, source) {
      list(source = source, levels = column$levels, values = abs(column$values))
    }
  )
}

# For each code of a source, the weighted `mean` of the values, or 0 if it has
# no row, and its `weight`.
level_means <- function(source, values, weights = NULL) {
  found <- native_average_by_level(source, values, weights)
  list(mean = found[, 1], weight = found[, 2])
}

# The weighted mean of each column, raised to a `power`, and `times` any
# value for each row.
column_means <- function(columns, weights = NULL, power = 1, times = NULL) {
  raised <- function(x) if (power == 1) x else x^power
  product <- function(x) if (is.null(times)) raised(x) else raised(x) * times
  shares <- function(source) {
    x <- source$multiplier %||% rep(1, length(source$codes))
    by <- level_means(source, product(x), weights)
    by$mean * by$weight / sum(by$weight)
  }
  means <- map_columns(
    columns,
    function(x) weighted_mean(product(x), weights),
    shares,
    function(column, shares) sum(raised(column$values) * shares[column$levels])
  )
  vapply(means, identity, 0)
}

# As stats::sd().
column_sds <- function(columns) {
  coded <- are_coded(columns)
  sds <- stats::setNames(double(length(columns)), names(columns))
  sds[!coded] <- vapply(columns[!coded], stats::sd, 0)
  if (any(coded)) {
    n <- length(columns[coded][[1]]$source$codes)
    squares <- column_means(columns[coded], power = 2)
    variance <- pmax(squares - column_means(columns[coded])^2, 0)
    sds[coded] <- sqrt(variance * n / (n - 1))
  }
  sds
}

# As magnitudes(); for a coded column, over its multiplier in all the rows.
column_magnitudes <- function(columns) {
  coded <- are_coded(columns)
  sizes <- magnitudes(columns)
  sizes[coded] <- unlist(map_columns(
    columns[coded],
    NULL,
    function(source) magnitudes(list(source$multiplier %||% 1)),
    function(column, size) size * max(abs(column$values), 0)
  ))
  sizes
}
