# Turns a data frame's columns into a frame: a plain named list of numbers,
# logicals, factors, text, dates and numeric matrices, with NA for every kind
# of gap. Plain double columns are read in place, not copied.
#
# A column that a term computes with is kept `typed`, so that it means there
# what it means to R. The term's value is cleaned instead.

read_columns <- function(data, wanted, arg = "data", typed = NULL) {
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
  if (all(are_plain(frame))) {
    frame
  } else {
    restore_types(clean_frame(frame), data, typed)
  }
}

# A column in the units of the units package is never without them.
restore_types <- function(frame, data, typed) {
  originals <- .subset(data, match(names(frame), column_names(data)))
  for (j in which(!are_plain(originals))) {
    name <- names(frame)[[j]]
    if (name %in% typed || inherits(originals[[j]], "units")) {
      frame[[j]] <- as_typed(originals[[j]], name)
    }
  }
  frame
}

# R's own arithmetic misreads 64-bit integers, so they become doubles wherever
# those can spell them.
as_typed <- function(x, name) {
  x <- without_as_is(x)
  if (inherits(x, c("integer64", "POSIXlt"))) {
    clean <- clean_column(x, name)
    long <- !is.object(clean) && any(abs(clean) >= 1e15, na.rm = TRUE)
    return(if (long) x else clean)
  }
  if (inherits(x, "haven_labelled")) {
    x <- `attributes<-`(strip_labels(x), attributes(x))
  }
  if (is.null(names(x))) x else unname(x)
}

# As formulas spell them: R keeps its symbols in the native encoding.
column_names <- function(data) enc2native(as.character(names(data)))

clean_column <- function(x, name) {
  x <- without_as_is(x)
  if (inherits(x, "haven_labelled")) {
    x <- strip_labels(x)
  }
  if (is.factor(x)) {
    tidy_categories(x, name)
  } else if (is.character(x) && NCOL(x) == 1) {
    tidy_categories(as.vector(x), name)
  } else if (inherits(x, "Timespan")) {
    as.difftime(as.double(x), units = "secs")
  } else if (inherits(x, c("Date", "POSIXt", "difftime"))) {
    if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
  } else if ((is.logical(x) || is.integer(x)) && NCOL(x) == 1) {
    as.vector(unclass(x))
  } else {
    as_numbers(x, name)
  }
}

without_as_is <- function(x) {
  if (inherits(x, "AsIs")) `oldClass<-`(x, setdiff(oldClass(x), "AsIs")) else x
}

clean_frame <- function(frame) {
  for (j in which(!are_plain(frame))) {
    frame[[j]] <- clean_column(frame[[j]], names(frame)[[j]])
  }
  frame
}

# A double vector or matrix. Dates count days, and times seconds.
as_numbers <- function(x, name) {
  if (inherits(x, "integer64")) {
    rlang::check_installed("bit64", "to read 64-bit integers.")
    return(suppressWarnings(as.double(x)))
  }
  if (!typeof(x) %in% c("double", "integer", "logical") || length(dim(x)) > 2) {
    refuse(
      "column",
      "{ticked(name)} is {describe_value(x)}.",
      i = "A model takes numbers, dates, logicals, text and factors."
    )
  }
  if (is.double(x) && NCOL(x) > 1) {
    bare <- list(dim = dim(x), dimnames = list(NULL, colnames(x)))
    if (identical(attributes(x), bare)) {
      return(x)
    }
  }
  values <- as.double(if (isS4(x)) x else unclass(x))
  if (NCOL(x) == 1) {
    return(values)
  }
  matrix(values, nrow(x), ncol(x), dimnames = list(NULL, colnames(x)))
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

trim <- function(text) trimws(text, whitespace = "[\\h\\v]")

# One spelling for text that looks the same: composed accents, and no spaces,
# seen or unseen, at the ends.
tidy_text <- function(text) {
  odd <- grep("^\\s|\\s$|[^\\x01-\\x7f]", text, perl = TRUE, useBytes = TRUE)
  if (length(odd) > 0) {
    odd <- odd[utf8::utf8_valid(text[odd])]
    text[odd] <- trimws(
      utf8::utf8_normalize(text[odd]),
      whitespace = "[\\h\\v\u200b\ufeff]"
    )
  }
  text
}

# Text or a factor with its labels tidied, and `blank` for the empty ones. A
# level keeps the place of its tidy spelling.
tidy_categories <- function(x, name, blank = NA) {
  old <- if (is.factor(x)) levels(x) else distinct(x)
  if (is_tidy(old)) {
    return(x)
  }
  check_encoding(old, name)
  new <- tidy_text(old)
  new[!nzchar(new)] <- blank
  if (identical(new, old)) {
    return(x)
  }
  if (!is.factor(x)) {
    return(new[match(x, old)])
  }
  kept <- is.na(old) | !is.na(new) & (new == old | !new %in% old)
  levels <- unique(new[kept])
  codes <- replace(match(new, levels), is.na(new) & !is.na(old), NA)
  `attributes<-`(codes[x], replace(attributes(x), "levels", list(levels)))
}

check_encoding <- function(text, name) {
  broken <- text[!validEnc(text)]
  if (length(broken) > 0) {
    refuse(
      "column",
      "{ticked(name)} holds text in another encoding, such as
       {quoted(encodeString(broken[[1]]))}.",
      i = "Read the file again, naming its encoding."
    )
  }
}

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
