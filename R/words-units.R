# Amounts in the units that the user names, as English has them.

CURRENCY_PATTERN <- "^[A-Z]{0,2}[$\u00a3\u00a5\u20ac\u20b9]"

# list(sign, times, scale, noun): "$10,000" is the sign "$" and 10,000 times,
# and "millions of people" the scale "million" and the noun "people".
read_unit <- function(unit) {
  if (is.null(unit) || identical(unit, "")) {
    return(list(sign = "", times = 1, scale = NULL, noun = ""))
  }
  rest <- enc2utf8(trimws(unit))
  take_off <- function(pattern) {
    found <- regmatches(rest, regexpr(pattern, rest, perl = TRUE))
    rest <<- trimws(substring(rest, sum(nchar(found)) + 1))
    paste(found, collapse = "")
  }
  # "EUR 1,000" is read as "1,000 EUR".
  rest <- sub("^([A-Z]{3}) ?([0-9][0-9,]*|[mb]illion)s?$", "\\2 \\1", rest)
  sign <- take_off(CURRENCY_PATTERN)
  number <- take_off("^'?[0-9]+(,[0-9]{3})*([.][0-9]+)?(?=('?s|k)?( |$))('?s)?")
  number <- sub("^0+$", "1000", gsub("[^0-9.]", "", number))
  word <- take_off(paste0(
    "^(?i)((hundred|thousand|million|billion)s?",
    if (sign != "") {
      "|k|m|bn"
    } else if (grepl("[0-9]k", unit)) {
      "|k"
    },
    ")( |$)"
  ))
  word <- sub("s$", "", tolower(trimws(word)))
  times <- c(hundred = 100, thousand = 1000, k = 1000)[word]
  scale <- c(million = "million", billion = "billion")
  scale <- c(scale, m = "million", bn = "billion")[word]
  times <- prod(as.double(number), times, na.rm = TRUE)
  take_off(if (times != 1 || !is.na(scale)) "^of " else "^$")
  if (sign == "") {
    sign <- take_off(paste0(CURRENCY_PATTERN, "$"))
  }
  list(
    sign = sign,
    times = times,
    scale = if (!is.na(scale)) unname(scale),
    noun = if (grepl("^[0-9]", rest)) paste0("units (", rest, ")") else rest
  )
}

# A `number`, as text and already multiplied, with its unit: "$1,200", "5%".
with_unit <- function(number, unit, noun = unit$noun) {
  number <- paste0(
    ifelse(startsWith(number, "-"), "-", ""),
    unit$sign,
    sub("^-", "", number),
    if (!is.null(unit$scale)) paste0(" ", unit$scale)
  )
  one <- number == "1"
  nouns <- ifelse(one, inflect(noun, TRUE), inflect(noun, FALSE))
  paste0(number, if (grepl("^[^%]", noun)) " ", nouns)
}

# A difference between percentages is in percentage points.
noun_of_change <- function(unit) {
  percent <- "^(?i)(%|per ?cent(age)?|pct)(?! points?)(?= |$)"
  sub(percent, "percentage points", unit$noun, perl = TRUE)
}

# "$10,000 more in value", "one more year of age", "10 more units of x".
state_step <- function(size, unit, name) {
  unit <- read_unit(unit)
  size <- size * unit$times
  number <- format_value(size, commas = TRUE)
  if (unit$sign != "") {
    return(paste(with_unit(number, unit), "more in", name))
  }
  one <- size == 1 && is.null(unit$scale)
  noun <- sub("^$", "units", noun_of_change(unit))
  paste(
    c(
      if (one) "one" else number,
      unit$scale,
      "more",
      inflect(noun, one),
      if (grepl("^per | of ", noun)) "in" else "of",
      name
    ),
    collapse = " "
  )
}

# Singulars, by their plurals. Only these nouns are ever made plural, because
# symbols such as "mg" have no plural.
UNIT_NOUNS <- local({
  regular <- c(
    c("second", "minute", "hour", "day", "week", "month", "year", "decade"),
    c("degree", "point", "unit", "dollar", "euro", "pound", "cent", "calorie"),
    c("metre", "meter", "mile", "gram", "ton", "tonne", "litre", "liter"),
    c("gallon", "acre", "hectare", "beat", "lb", "yr", "hr")
  )
  c(
    stats::setNames(regular, paste0(regular, "s")),
    feet = "foot",
    people = "person",
    children = "child"
  )
})

# The unit's own noun is its last before any "per" or "of", or "degrees".
inflect <- function(noun, one) {
  pattern <- "^degrees?\\b|[[:alpha:]]+(?= per | of | a | [(]|/|$)"
  at <- regexpr(pattern, noun, perl = TRUE)
  if (at < 0 || startsWith(noun, "per ")) {
    return(noun)
  }
  word <- regmatches(noun, at)
  regmatches(noun, at) <- if (!one) {
    c(names(UNIT_NOUNS)[UNIT_NOUNS == word], word)[[1]]
  } else if (word %in% names(UNIT_NOUNS)) {
    UNIT_NOUNS[[word]]
  } else if (grepl("^[a-z]{3,}(?<![sui])s$", word, perl = TRUE)) {
    sub("(?<=ch|sh|ss|x)es$|s$", "", sub("ies$", "y", word), perl = TRUE)
  } else {
    word
  }
  noun
}

# A value of a column, in its `unit`.
state_value <- function(value, unit) {
  if (is.null(unit) || !is.numeric(value)) {
    return(format_setting(value))
  }
  unit <- read_unit(unit)
  plain <- unit$times == 1 && unit$sign == ""
  value <- value * unit$times
  with_unit(
    if (plain) format_setting(value) else format_value(value, commas = TRUE),
    unit
  )
}
