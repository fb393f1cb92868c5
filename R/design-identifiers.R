# Columns that name the rows. In sorted data one can predict the outcome almost
# perfectly, and no new case, so `.` leaves them out.

# The names that readers give a file's row numbers, and that people give them.
ROW_NUMBER_PATTERN <- paste0(
  "^(X|X[.][0-9]|[.]{3}1|Unnamed.{1,2}0|(?i:index|no[.]?|nr|",
  "(row|case|obs|record|serial)[._ ]?(no|nr|num|number|names?)?))$"
)

IDENTIFIER_PATTERN <- "^(.*[a-z](ID|Id)|(?i:(.*[._ ]|row|case|obs)?id))$"

# Of the columns `swept` in by `.`. A join may have repeated an identifier, but
# a row number is never repeated.
find_identifiers <- function(data, swept) {
  pattern <- paste(ROW_NUMBER_PATTERN, IDENTIFIER_PATTERN, sep = "|")
  names <- if (length(swept) > 1) swept[grepl(pattern, swept, perl = TRUE)]
  names_rows <- function(name) {
    x <- read_columns(data, name)[[1]]
    x <- x[!is.na(x)]
    whole <- is.numeric(x) && all(x == round(x))
    if (whole && grepl(IDENTIFIER_PATTERN, name, perl = TRUE)) {
      length(unique(x)) > min(TRUSTED_LEVELS, length(x) - 1)
    } else {
      (whole || column_kind(x) == "categories") && !anyDuplicated(x)
    }
  }
  as.character(Filter(names_rows, names))
}

caution_identifiers <- function(names) {
  if (length(names) > 0) {
    paste0(
      names,
      " looks like an identifier, so `.` leaves it out. ",
      "To keep it, write `. + ",
      column_labels(names),
      "`."
    )
  }
}
