# The distinct values of columns (src/distinct.h). Most columns of real tables
# have few, so what is asked of each value is asked of those alone.

# R's own functions are as quick on fewer values than this.
LEAST_HASHED <- 500

is_hashable <- function(x) {
  typeof(x) %in%
    c("logical", "integer", "double", "character") &&
    is.null(dim(x)) &&
    (!is.object(x) || is.factor(x))
}

# As which(!duplicated(x)).
first_rows <- function(x) {
  if (length(x) < LEAST_HASHED || !is_hashable(x)) {
    return(which(!duplicated(x)))
  }
  rows <- .Call(C_first_rows, x, runtime())
  # C takes the same text in two encodings for two values.
  if (is.character(x)) rows[!duplicated(x[rows])] else rows
}

# As unique(x).
distinct <- function(x) {
  if (length(x) < LEAST_HASHED || !is_hashable(x)) {
    return(unique(x))
  }
  values <- x[first_rows(x)]
  if (is.null(attributes(x))) values else unique(values)
}

# A number for each distinct row of a list of vectors, from 1 in the order in
# which they first come. With `ties`, and if any rows are equal, an attribute of
# that name counts the pairs of equal values in each vector.
number_rows <- function(columns, ties = FALSE) {
  for (j in which(!are_plain(columns))) {
    x <- columns[[j]]
    if (!is_hashable(x) || is.character(x) && has_two_encodings(x)) {
      columns[[j]] <- match(x, x)
    }
  }
  .Call(C_number_rows, columns, ties, runtime())
}

has_two_encodings <- function(text) {
  anyDuplicated(text[.Call(C_first_rows, text, runtime())]) > 0
}

number_groups <- function(group) {
  bare <- is.null(attributes(group))
  if (is.null(group) || bare && .Call(C_are_numbered, group)) {
    return(group)
  }
  number_rows(list(group))
}

# As f(x), where `f` gives a factor or numbers, and takes no notice of order or
# repeats.
by_distinct <- function(x, f) {
  if (length(x) < LEAST_HASHED || !is_hashable(x)) {
    return(f(x))
  }
  settings <- runtime()
  values <- f(x[.Call(C_first_rows, x, settings)])
  if (length(values) == length(x)) {
    values
  } else if (is.double(values)) {
    values[.Call(C_number_rows, list(x), FALSE, settings)]
  } else {
    .Call(C_spread_codes, x, values, settings)
  }
}

# As anyNA(), which on a factor would first flag every row.
has_gaps <- function(x) {
  if (is.factor(x) || is.integer(x) && !is.object(x)) {
    .Call(C_has_int_gaps, x)
  } else {
    anyNA(x)
  }
}

# As which(is.na(x)).
which_gaps <- function(x) {
  if (is.double(x) && !is.object(x)) .Call(C_list_gaps, x) else which(is.na(x))
}

# As which(x >= least & x <= most).
which_between <- function(x, least, most = Inf) {
  .Call(C_which_between, x, as.double(least), as.double(most))
}

# 1 for the least of the distinct values, 2 for the next, and so on.
rank_values <- function(x) {
  by_distinct(x, function(x) {
    sorted <- order(x, na.last = NA, method = "radix")
    values <- x[sorted]
    rises <- values != c(values[1], values)[seq_along(values)]
    replace(rep(NA_integer_, length(x)), sorted, cumsum(rises) + 1L)
  })
}

# The weighted mean of doubles, gaps aside; NaN if all are gaps.
observed_mean <- function(x, weights) {
  .Call(C_summarise_observed, x, if (!is.null(weights)) as.double(weights))[[1]]
}

# The least and greatest value, gaps aside.
range_of <- function(x) {
  if (is.integer(x) && !is.object(x)) {
    return(.Call(C_int_range, x))
  }
  ends <- if (are_plain(list(x)) && length(x) > 0) extremes(list(x))[, 1]
  if (anyNA(ends)) {
    ends <- .Call(C_summarise_observed, x, NULL)[-1]
  }
  if (is.null(ends) || anyNA(ends)) {
    ends <- c(min(x, Inf, na.rm = TRUE), max(x, -Inf, na.rm = TRUE))
  }
  ends
}

# As stats::quantile(), gaps aside and without names. Each quantile of a long
# column is sought only among the values that a sample puts near it.
quantiles <- function(x, shares) {
  n <- length(x)
  if (n == 0 || is.object(x) || anyNA(x)) {
    return(stats::quantile(x, shares, na.rm = anyNA(x), names = FALSE))
  }
  x <- as.double(x)
  if (n < 1e4 || length(shares) > 10) {
    return(values_at_ranks(x, 1 + (n - 1) * shares))
  }
  sample <- c(-Inf, sort.int(x[seq.int(1, n, length.out = 1000)]), Inf)
  find <- function(share) {
    # Over three standard errors either way.
    ends <- sample[clamp(1000 * share + c(-50, 52), c(1, 1002))]
    near <- .Call(C_keep_between, x, ends, n %/% 4L)
    rank <- 1 + (n - 1) * share
    own <- rank - (near$below %||% n)
    if (own < 1 || own > length(near$values)) {
      values_at_ranks(x, rank)
    } else {
      values_at_ranks(near$values, own)
    }
  }
  vapply(shares, find, 0)
}

# Between whole `ranks`, they are interpolated as quantile() does it.
values_at_ranks <- function(x, ranks) {
  low <- floor(ranks)
  high <- ceiling(ranks)
  x <- sort.int(x, partial = unique(c(low, high)))
  h <- ranks - low
  ifelse(x[low] == x[high], x[low], (1 - h) * x[low] + h * x[high])
}

# The positions of each of the numbers in `x`, from the least. Gaps have none.
rows_by_value <- function(x) {
  ends <- range_of(x)
  if (ends[[1]] == ends[[2]] && !anyNA(x)) {
    return(list(seq_along(x)))
  }
  ranks <- rank_values(x)
  levels <- as.character(seq_len(max(range_of(ranks)[[2]], 0)))
  unname(split.default(seq_along(x), new_factor(ranks, levels)))
}

# Whether each of the `inner` groups, which are numbered from 1, has rows of
# only one of the numbers in `outer`.
lies_within <- function(inner, outer) {
  identical(replace(integer(max(inner)), inner, outer)[inner], outer)
}

new_factor <- function(codes, levels) {
  `attributes<-`(codes, list(levels = levels, class = "factor"))
}
