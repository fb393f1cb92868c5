# Catches text that was not meant as categories, and columns that name rows.

NUMBER_PATTERN <- paste0(
  "^[(<>~]? ?[-+\u2212]?[$\u00a3\u20ac\u00a5]? ?[-+\u2212]?[.,]?[0-9]",
  "[0-9.,' \u00a0\u202f]*(e[-+]?[0-9]+)? ?[%$\u00a3\u20ac\u00a5]?[)]?$"
)

MONTH_PATTERN <- "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?"

DATE_PATTERN <- paste0(
  "^([0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}",
  "|[0-9]{1,2}[-/. ]*",
  MONTH_PATTERN,
  "[-/, ]*[0-9]{2,4}",
  "|",
  MONTH_PATTERN,
  "( [0-9]{1,2},? |[-/ ])([0-9]{2}){1,2}",
  "|(19|20)[0-9]{2}[-/](0[1-9]|1[0-2]))([ t].*)?$"
)

# Times of day, and numbers with a unit. A few of these are likely categories.
QUANTITY_PATTERN <-
  "^([0-9]{1,2}(:[0-9]{2}){1,2}|[-+]?[0-9][0-9.,]* ?[^0-9]{1,8})$"

# A factor with no more levels than this is taken at its word.
TRUSTED_LEVELS <- 15

trim <- function(text) trimws(text, whitespace = "[\\h\\v]")

looks_like <- function(pattern, text) {
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE)
}

# Refuses a column that holds numbers or dates as text.
check_text <- function(x, name) {
  if (!is.character(x) && nlevels(x) <= TRUSTED_LEVELS) {
    return()
  }
  values <- if (is.factor(x)) levels(x) else unique(x)
  values <- values[!is.na(values)]
  rows <- tabulate(match(x, values), length(values))
  mostly <- function(flags) {
    sum(flags) > length(flags) / 2 || sum(rows[flags]) > sum(rows) / 2
  }
  text <- trim(values)
  dates <- looks_like(DATE_PATTERN, text)
  numbers <- looks_like(NUMBER_PATTERN, text) & !dates
  quantities <- looks_like(QUANTITY_PATTERN, text) & !numbers
  units <- unique(gsub("[0-9.,:+ -]", "", text[quantities]))
  if (
    sum(quantities) > TRUSTED_LEVELS && length(units) == 1 && mostly(quantities)
  ) {
    example <- values[quantities][[1]]
    refuse_text(
      name,
      "numbers",
      example,
      "`readr::parse_number()` or the like",
      "such as"
    )
  }
  faults <- is.na(suppressWarnings(as.numeric(text)))
  if (mostly(dates)) {
    refuse_text(name, "dates", values[dates][[1]], "`as.Date()`", "such as")
  }
  if (!mostly(numbers) || (is.factor(x) && !any(faults))) {
    return()
  }
  if (any(faults)) {
    remedy <- "the reader's options for missing values and separators"
    refuse_text(name, "numbers", values[faults], remedy, "because of")
  }
  refuse_text(name, "numbers", values[[1]], "`as.numeric()`", "such as")
}

refuse_text <- function(name, kind, values, remedy, link) {
  refuse(
    "text",
    "{ticked(name)} holds {kind} as text, {link} {join(quoted(values))}.",
    i = "Turn them into {kind} with {remedy}.",
    i = "If they are categories, write `factor({label_of(as.name(name))})`."
  )
}

# R would order text by the alphabet.
ORDERINGS <- c("<", ">", "<=", ">=", "pmin", "pmax", "rank")

# The columns that any of `exprs` passes directly to one of the `functions`.
columns_within <- function(exprs, functions) {
  unlist(lapply(Filter(is.call, exprs), function(expr) {
    parts <- as.list(expr)[-1]
    direct <- if (rlang::is_call(expr, functions)) symbol_names(parts)
    c(direct, columns_within(parts, functions))
  }))
}

# as.numeric() of a factor gives the positions of its levels.
check_level_numbers <- function(x, name) {
  labels <- trim(levels(x))
  numbers <- looks_like(NUMBER_PATTERN, labels)
  if (sum(numbers) > length(labels) / 2 && any(labels != seq_along(labels))) {
    refuse(
      "text",
      "{ticked(name)} is a factor, so as a number it would be 1, 2, 3 and not
       {join(quoted(labels), most = 3)}.",
      i = "Write `as.numeric(as.character({label_of(as.name(name))}))`."
    )
  }
}

GAP_PATTERN <-
  "^(#?n/?a|n[.]a[.]|nan|null|#(value|ref|num|null|div/0)!|[.?]|--+)$"

warn_of_gap_words <- function(x, name) {
  words <- if (is.factor(x)) levels(droplevels(x)) else unique(x)
  words <- words[looks_like(GAP_PATTERN, trim(words))]
  if (length(words) > 0) {
    alert(
      "misread",
      "{ticked(name)} has {join(quoted(words))}, taken as
       {agree(length(words), 'a category', 'categories')}.",
      i = "If that means missing, set it to NA."
    )
  }
}

warn_of_spellings <- function(x, name) {
  values <- if (is.factor(x)) levels(droplevels(x)) else unique(x[!is.na(x)])
  key <- utf8::utf8_normalize(
    enc2utf8(values),
    map_case = TRUE,
    map_compat = TRUE
  )
  key <- sub("(?<=\\w)[.,;]$", "", gsub("\\s+", " ", trim(key)), perl = TRUE)
  clashes <- Filter(function(set) length(set) > 1, split(values, key))
  if (length(clashes) > 0) {
    sets <- vapply(clashes, function(set) join(quoted(set)), "")
    alert(
      "spelling",
      "{ticked(name)} has categories that look like spellings of one:
       {paste(utils::head(sets, 3), collapse = '; ')}.",
      i = "They are kept apart. Recode them if they are the same."
    )
  }
}

# A call, such as `factor(x)`, asks for its categories, and may have more.
check_categories <- function(value, variable) {
  label <- variable$label
  present <- levels(value)[tabulate(value, nlevels(value)) > 0]
  n <- length(value)
  if (length(present) == 1) {
    refuse(
      "column",
      "{ticked(label)} is {quoted(present)} in every row used.",
      i = "Remove it from the formula: there is nothing to compare it with."
    )
  }
  many <- !is.call(variable$expr) &&
    length(present) > max(n / 2, TRUSTED_LEVELS)
  if (length(present) == n || many) {
    refuse(
      "column",
      "{ticked(label)} looks like a row identifier: it has
       {format_count(length(present))} values in {count_of(n, 'row')}.",
      i = "Leave it out, as in `y ~ . - {label}`.",
      i = if (length(present) < n) "To keep it, write `factor({label})`."
    )
  }
}

IDENTIFIER_PATTERN <- paste0(
  "^(X|[.]{3}1|.*[a-z](ID|Id)",
  "|(?i:(.*[._ ])?id|(row|case|obs|record)[._ ]?(id|no|num|number)?|index))$"
)

# A number that `.` swept in may be an identifier or a real trend, so it earns
# a caution and not an error.
find_identifiers <- function(frame, swept) {
  names <- swept[grepl(IDENTIFIER_PATTERN, swept, perl = TRUE)]
  numbers_rows <- function(x) {
    is.numeric(x) && isTRUE(all(x == round(x))) && !anyDuplicated(x)
  }
  names[vapply(frame[names], numbers_rows, NA)]
}

caution_identifiers <- function(names) {
  sprintf(
    "%s looks like a row identifier. To leave it out, write `. - %s`.",
    names,
    vapply(lapply(names, as.name), label_of, "")
  )
}

check_text_columns <- function(forms, frame) {
  text <- frame[!are_plain(frame)]
  text <- names(text)[vapply(
    text,
    function(x) is.character(x) || is.factor(x),
    NA
  )]
  if (length(text) == 0) {
    return()
  }
  exprs <- lapply(forms, function(form) {
    lapply(c(list(form$response), form$variables), `[[`, "expr")
  })
  exprs <- unlist(exprs, use.names = FALSE)
  bare <- intersect(text, symbol_names(exprs))
  compared <- intersect(text, columns_within(exprs, ORDERINGS))
  for (name in union(bare, compared)) {
    check_text(frame[[name]], name)
  }
  for (name in intersect(
    text,
    columns_within(exprs, c("as.numeric", "as.double", "as.integer"))
  )) {
    check_level_numbers(frame[[name]], name)
  }
  for (name in text) {
    warn_of_spellings(frame[[name]], name)
  }
  for (name in union(bare, intersect(text, columns_within(exprs, "factor")))) {
    warn_of_gap_words(frame[[name]], name)
  }
}
