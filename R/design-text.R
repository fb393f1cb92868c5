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

looks_like <- function(pattern, text) {
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE)
}

# Refuses a column that holds numbers or dates as text. `escape` says how to
# have it taken as categories, where it can be.
check_text <- function(x, name, escape = NULL) {
  if (!is.character(x) && nlevels(x) <= TRUSTED_LEVELS) {
    return()
  }
  values <- if (is.factor(x)) levels(x) else distinct(x)
  values <- values[!is.na(values)]
  if (!any(grepl("[0-9]", values, perl = TRUE))) {
    return()
  }
  mostly <- function(flags) {
    if (!any(flags) || sum(flags) > length(flags) / 2) {
      return(any(flags))
    }
    rows <- tabulate(if (is.factor(x)) x else match(x, values), length(values))
    sum(rows[flags]) > sum(rows) / 2
  }
  dates <- looks_like(DATE_PATTERN, values)
  if (mostly(dates)) {
    refuse_text(x, name, "dates", values[dates], escape)
  }
  numbers <- looks_like(NUMBER_PATTERN, values) & !dates
  quantities <- looks_like(QUANTITY_PATTERN, values) & !numbers
  units <- unique(gsub("[0-9.,:+ -]", "", values[quantities]))
  if (
    sum(quantities) > TRUSTED_LEVELS && length(units) == 1 && mostly(quantities)
  ) {
    refuse_text(x, name, "numbers", values[quantities | numbers], escape)
  }
  if (mostly(numbers) && (!is.factor(x) || anyNA(as_number(values)))) {
    refuse_text(x, name, "numbers", values[numbers], escape)
  }
}

as_number <- function(text) suppressWarnings(as.numeric(text))

# `values` are those of `x` that are of the `kind`. The others are strays.
refuse_text <- function(x, name, kind, values, escape) {
  strays <- which(!is.na(x) & !x %in% values)
  words <- unique(as.character(x[strays]))
  marked <- if (kind == "numbers") values[is.na(as_number(values))]
  shown <- utils::head(if (length(marked) > 0) marked else values, 3)
  label <- label_of(as.name(name))
  text <- if (is.factor(x)) paste0("as.character(", label, ")") else label
  convert <- if (kind == "dates") advise_dates else advise_numbers
  refuse(
    "text",
    "{ticked(name)} holds {kind} as text, such as {join(quoted(shown))}.",
    i = if (length(strays) > 0) {
      "It also has {join(quoted(words))} in {name_rows(strays)}. Remove a row
       that is not a case, such as a total, and set a missing value to NA."
    },
    i = "{convert(values, text)}",
    i = if (!is.null(escape)) "If they are categories, {escape}."
  )
}

# How to convert the numbers in `values`, which the code `text` gives. Where a
# mark can be read in two ways, it gives both.
advise_numbers <- function(values, text) {
  digits <- gsub("[^0-9.,-]", "", values)
  fits <- function(group, point) {
    whole <- sprintf("^-?([1-9][0-9]{0,2}([%s][0-9]{2,3})*[%1$s]", group)
    all(grepl(
      sprintf("%s[0-9]{3}|[0-9]*)([%s][0-9]+)?$", whole, point),
      digits
    ))
  }
  plain <- !anyNA(as_number(values))
  # Dropping these would change the number.
  simple <- !any(looks_like("[(<>~:\u2212]|[0-9]e[-+]?[0-9]", values))
  ways <- c(
    point = if (plain) {
      "`as.numeric(%s)`"
    } else if (simple && fits(",", ".")) {
      '`as.numeric(gsub("[^0-9.-]", "", %s))`'
    },
    comma = if (simple && any(grepl("[.,]", digits)) && fits(".", ",")) {
      '`as.numeric(chartr(",", ".", gsub("[^0-9,-]", "", %s)))`'
    }
  )
  ways <- paste0(
    sprintf(as.character(ways), text),
    if (length(ways) > 1) paste(" if the decimal mark is a", names(ways))
  )
  if (length(ways) == 0) {
    return("Write each as a plain number, such as -1234.5, and read it again.")
  }
  paste0("Convert them with ", paste(ways, collapse = ", or "), ".")
}

# The same for dates, with each format that reads them all.
advise_dates <- function(values, text) {
  day <- sub("[ T]+[0-9]{1,2}:[0-9]{2}.*", "", values[[1]])
  clock <- substring(values[[1]], nchar(day) + 1)
  clock <- sub("[0-9]+:[0-9]+", "%H:%M", clock)
  clock <- sub(":[0-9.]+", ":%OS", sub("[-+][0-9:]+$", "%z", clock))
  clock <- sub("%H(.*)[AaPp][Mm]", "%I\\1%p", clock)
  places <- gregexpr("[0-9]+|[[:alpha:]]+", day)
  parts <- regmatches(day, places)[[1]]
  named <- !grepl("[0-9]", parts)
  long <- !named & nchar(parts) == 4
  monthly <- length(parts) == 2
  orders <- if (monthly) c("my", "ym") else c("dmy", "mdy", "ymd")
  if (monthly) {
    values <- paste("1", values)
    text <- sprintf('paste("1", %s)', text)
  }
  formats <- unlist(lapply(strsplit(orders, ""), function(order) {
    if (length(order) == length(parts) && all(order[named] == "m")) {
      codes <- replace(replace(order, named, "b"), long & order == "y", "Y")
      regmatches(day, places) <- list(paste0("%", codes))
      format <- paste0(if (monthly) "%d ", day, clock)
      valid <- all(order[long] == "y") &&
        !anyNA(strptime(values, format, "UTC"))
      if (valid) format
    }
  }))
  if (length(formats) == 0) {
    return("Write them in one form, and give `as.Date()` that `format`.")
  }
  call <- if (nzchar(clock)) {
    'as.POSIXct(%s, "UTC", "%s")'
  } else {
    'as.Date(%s, "%s")'
  }
  paste0(
    "Convert them with ",
    join(ticked(sprintf(call, text, formats)), "or"),
    if (length(formats) > 1) ", whichever order is meant",
    "."
  )
}

# as.numeric() gives a factor's positions, and NA for a number with marks.
check_conversion <- function(x, name, escape) {
  labels <- if (is.factor(x)) levels(x) else unique(x[!is.na(x)])
  numbers <- looks_like(NUMBER_PATTERN, labels)
  if (!is.factor(x)) {
    if (anyNA(as_number(labels[numbers]))) {
      refuse_text(x, name, "numbers", labels[numbers], NULL)
    }
  } else if (sum(numbers) > sum(!numbers) && any(labels != seq_along(labels))) {
    text <- paste0("as.character(", label_of(as.name(name)), ")")
    refuse(
      "text",
      "{ticked(name)} is a factor, so as a number it would be 1, 2, 3 and not
       {join(quoted(labels), most = 3)}.",
      i = "{advise_numbers(labels[numbers], text)}",
      i = "If the positions are meant, {escape}."
    )
  }
}

# A call, such as `factor(x)`, asks for its categories, and may have more.
# Where each row is `pooled` from many cases, a small table may have a row for
# each category.
check_categories <- function(value, variable, pooled = FALSE) {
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
  if (length(present) == n && !(pooled && n <= TRUSTED_LEVELS) || many) {
    refuse(
      "column",
      "{ticked(label)} looks like a row identifier: it has
       {format_count(length(present))} values in {count_of(n, 'row')}.",
      i = "Leave it out, as in `y ~ . - {label}`.",
      i = if (length(present) < n) "To keep it, write `factor({label})`."
    )
  }
}
