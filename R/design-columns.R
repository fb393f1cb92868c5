# Turns a data frame's columns into a frame: a plain named list of numbers,
# logicals, factors, text, dates and numeric matrices, with NA for every kind
# of gap. Plain double columns are shared with the user's data, not copied.

read_columns <- function(data, wanted, arg = "data") {
  columns <- column_names(data)
  check_columns_exist(wanted, columns, arg)
  twice <- if (anyDuplicated(columns)) {
    intersect(wanted, columns[duplicated(columns)])
  }
  if (length(twice) > 0) {
    refuse(
      "column",
      "`{arg}` has more than one column named {join(ticked(twice))}.",
      i = "Give each column a name of its own."
    )
  }
  frame <- stats::setNames(.subset(data, match(wanted, columns)), wanted)
  for (j in which(!are_plain(frame))) {
    frame[[j]] <- clean_column(frame[[j]], wanted[[j]])
  }
  frame
}

# As formulas spell them: R keeps its symbols in the native encoding.
column_names <- function(data) enc2native(as.character(names(data)))

clean_column <- function(x, name) {
  if (inherits(x, "AsIs")) {
    oldClass(x) <- setdiff(oldClass(x), "AsIs")
  }
  if (inherits(x, "haven_labelled")) {
    x <- strip_labels(x)
  }
  if (is.factor(x)) {
    blank <- is_blank(levels(x), name)
    if (any(blank)) {
      levels(x)[blank] <- NA
    }
    x
  } else if (is.character(x) && NCOL(x) == 1) {
    x <- as.vector(x)
    distinct <- unique(x)
    x[x %in% distinct[is_blank(distinct, name)]] <- NA
    x
  } else if (inherits(x, c("Date", "POSIXt", "difftime"))) {
    check_years(if (inherits(x, "POSIXlt")) as.POSIXct(x) else x, name)
  } else if ((is.logical(x) || is.integer(x)) && NCOL(x) == 1) {
    as.vector(unclass(x))
  } else {
    as_numbers(x, name)
  }
}

# as.Date() reads "14/01/2024" as the 20th of January in the year 14.
check_years <- function(x, name) {
  per_day <- if (inherits(x, "POSIXct")) 86400 else 1
  early <- which(as.double(x) / per_day < -969 * 365.25 & is.finite(x))
  if (length(early) > 0 && !inherits(x, "difftime")) {
    refuse(
      "value",
      "{ticked(name)} has dates before the year 1000, such as
       {format(x[[early[[1]]]])} in row {early[[1]]}.",
      i = "Read them again with their `format`, such as \"%d/%m/%Y\"."
    )
  }
  x
}

# A double vector or matrix. Dates count days, and times seconds.
as_numbers <- function(x, name) {
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64", "to read 64-bit integers.")
    return(bit64::as.double.integer64(x))
  }
  if (!typeof(x) %in% c("double", "integer", "logical") || length(dim(x)) > 2) {
    refuse(
      "column",
      "{ticked(name)} is {describe_value(x)}.",
      i = "A model takes numbers, dates, logicals, text and factors."
    )
  }
  values <- as.double(if (isS4(x)) x else unclass(x))
  if (NCOL(x) == 1) {
    return(values)
  }
  matrix(values, nrow(x), dimnames = list(NULL, colnames(x)))
}

# Columns from SPSS, Stata and SAS: the codes, less those declared missing.
strip_labels <- function(x) {
  values <- as.vector(unclass(x))
  range <- attr(x, "na_range") %||% c(NA, NA)
  declared <- values %in%
    attr(x, "na_values") |
    (values >= range[[1]] & values <= range[[2]])
  replace(values, which(declared), NA)
}

is_blank <- function(text, name) {
  broken <- text[!validEnc(text)]
  if (length(broken) > 0) {
    refuse(
      "column",
      "{ticked(name)} holds text in another encoding, such as
       {quoted(encodeString(broken[[1]]))}.",
      i = "Read the file again, naming its encoding."
    )
  }
  grepl("^[\\h\\v]*$", text, perl = TRUE)
}

take_rows <- function(frame, rows) lapply(frame, take, rows)

take <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

# Whether each row of a vector or matrix has a flagged entry.
by_row <- function(flags) if (is.matrix(flags)) rowSums(flags) > 0 else flags

column_kind <- function(x) {
  if (is.factor(x) || is.character(x)) {
    "categories"
  } else if (inherits(x, "Date")) {
    "dates"
  } else if (inherits(x, "POSIXct")) {
    "date-times"
  } else if (is.matrix(x)) {
    paste("a matrix of", ncol(x), "columns")
  } else if (is.logical(x)) {
    "TRUE or FALSE"
  } else {
    "numbers"
  }
}

# Gives a column of new data the type that it had in training, where
# `prototype` is that column with no rows. Factor codes and units of time then
# mean what they meant.
conform_column <- function(x, prototype, name) {
  if (all(is.na(x))) {
    return(take(prototype, rep(NA_integer_, NROW(x))))
  }
  kind <- column_kind(prototype)
  if (is.factor(prototype)) {
    text <- as.character(x)
    levels <- union(levels(prototype), text[!is.na(text)])
    return(factor(
      text,
      levels,
      exclude = NULL,
      ordered = is.ordered(prototype)
    ))
  }
  if (is.character(prototype)) {
    return(as.character(x))
  }
  if (is.logical(prototype) && is.numeric(x) && all(x %in% c(0, 1, NA))) {
    return(x == 1)
  }
  if (kind == "numbers" && is.vector(x) && (is.logical(x) || is.numeric(x))) {
    return(conform_number(x, prototype))
  }
  if (kind != column_kind(x)) {
    check_text(x, name)
    refuse(
      "column",
      "{ticked(name)} must hold {kind}, as it did when the model was made, not
       {column_kind(x)}."
    )
  }
  conform_time(x, prototype)
}

# Integers and doubles spell 100000 differently when they become labels.
conform_number <- function(x, prototype) {
  whole <- is.integer(prototype) &&
    rlang::is_integerish(x) &&
    all(abs(x) < 2^31, na.rm = TRUE)
  if (whole) as.integer(x) else as.double(x)
}

conform_time <- function(x, prototype) {
  if (inherits(x, "difftime") && inherits(prototype, "difftime")) {
    x <- as.difftime(as.double(x, units(prototype)), units = units(prototype))
  }
  if (inherits(x, "POSIXct")) {
    attr(x, "tzone") <- attr(prototype, "tzone")
  }
  x
}
