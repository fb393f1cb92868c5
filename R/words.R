# Numbers and lists as they appear in prints and messages.

ticked <- function(x) ifelse(startsWith(x, "`"), x, paste0("`", x, "`"))

quoted <- function(x) paste0("\"", x, "\"")

# "a, b and c", or "a, b, c, d and 7 more".
join <- function(x, last = "and", most = 5, rest = "more") {
  if (length(x) > most) {
    x <- c(
      x[seq_len(most - 1)],
      paste(format_count(length(x) - most + 1), rest)
    )
  }
  if (length(x) < 2) {
    return(paste(x, collapse = ""))
  }
  paste(paste(x[-length(x)], collapse = ", "), last, x[length(x)])
}

# The word that agrees with a count of `n`.
agree <- function(n, one, many = paste0(one, "s")) if (n == 1) one else many

count_of <- function(n, one, many = paste0(one, "s")) {
  paste(format_count(n), agree(n, one, many))
}

name_rows <- function(rows) paste(agree(length(rows), "row"), join(rows))

capitalise <- function(x) paste0(toupper(substr(x, 1, 1)), substring(x, 2))

format_count <- function(n) {
  replace(n, seq_along(n), with_commas(sprintf("%.0f", as.double(n))))
}

# Marks the thousands of numbers in fixed notation.
with_commas <- function(text) {
  long <- which(grepl("^[-+]?[0-9]{4}", text, perl = TRUE))
  if (length(long) > 0) {
    groups <- "[.].*(*SKIP)(*FAIL)|(?<=[0-9])(?=([0-9]{3})+([.]|$))([0-9])"
    text[long] <- gsub(groups, ",\\3", text[long], perl = TRUE)
  }
  text
}

# The decimal places that show `digits` significant digits of x.
decimals_for <- function(x, digits = 3) {
  places <- digits - 1 - floor(log10(abs(signif(x, digits))))
  replace(places, !is.finite(places) | places < 0, 0)
}

# Those for the largest finite value in each row of a matrix.
row_decimals <- function(values, digits = 3) {
  values[!is.finite(values)] <- 0
  decimals_for(apply(abs(values), 1, max, 0), digits)
}

# Enough places for two digits of the standard error, and for three of the
# estimate where it is clear of zero; but never more than six of the estimate.
estimate_decimals <- function(table) {
  by_se <- decimals_for(table$std.error, 2)
  by_estimate <- decimals_for(table$estimate)
  ifelse(
    is.na(table$std.error),
    by_estimate,
    pmin(pmax(by_se, pmin(by_estimate, by_se + 1)), by_estimate + 3)
  )
}

# Fixed notation with the given places, or scientific where that is too long.
format_number <- function(x, decimals = decimals_for(x), sign = FALSE) {
  decimals <- rep_len(decimals, length(x))
  x <- as.double(x)
  flag <- if (sign) "+" else ""
  finite <- is.finite(x)
  long <- decimals > 6 | abs(x) >= 1e10
  places <- as.integer(replace(decimals, long, 2))
  formats <- paste0("%", flag, ".", places, c("f", "e")[1 + long])
  text <- as.character(x)
  text[is.na(x)] <- "NA"
  text[finite] <- with_commas(sprintf(formats[finite], x[finite]))
  sub("^-(0[.0]*)$", paste0(flag, "\\1"), text, perl = TRUE)
}

# A value of the data, without trailing zeros.
format_value <- function(x, commas = FALSE) {
  text <- formatC(x, width = 1, digits = 6, format = "fg", decimal.mark = ".")
  if (!all(is.finite(x))) {
    text <- trimws(text)
  }
  if (commas) with_commas(text) else text
}

# A value of a column of any class.
format_setting <- function(value) {
  if (!is.numeric(value)) {
    return(format(value))
  }
  # Years and postcodes take no comma.
  format_value(value, any(abs(value) >= 1e4, na.rm = TRUE))
}

format_settings <- function(values) {
  vapply(seq_along(values), function(i) format_setting(values[i]), "")
}

signif_setting <- function(value) {
  if (is.numeric(value)) signif(value, 4) else value
}

# In a table, a missing number is blank.
format_cell <- function(x, decimals) {
  ifelse(is.na(x), "", format_number(x, decimals))
}

format_percent <- function(x, digits = 2) {
  paste0(format_number(100 * x, decimals_for(100 * x, digits)), "%")
}

format_p <- function(p) {
  ifelse(!is.na(p) & p < 0.001, "<0.001", format_number(p, 3))
}

state_p <- function(p) {
  if (p < 0.001) "p < 0.001" else paste("p =", format_p(p))
}

name_interval <- function(level) {
  paste0(format_value(100 * level), "% interval")
}

# Brackets whose bounds line up down a column; blank where there is none.
format_interval <- function(low, high, decimals) {
  shown <- !is.na(low)
  decimals <- rep_len(decimals, length(low))[shown]
  bound <- function(x) pad(format_number(x[shown], decimals))
  text <- character(length(low))
  text[shown] <- paste0("[", bound(low), ", ", bound(high), "]")
  text
}

text_width <- function(x) nchar(x, "width")

pad <- function(x, left = FALSE) {
  space <- strrep(" ", max(0, text_width(x)) - text_width(x))
  if (left) paste0(x, space) else paste0(space, x)
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (rlang::is_string(x)) {
    quoted(x)
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    format(x)
  } else if (is.atomic(x) && is.null(dim(x)) && !is.object(x)) {
    paste(count_of(length(x), "value"), "of type", typeof(x))
  } else {
    paste("an object of class", class(x)[[1]])
  }
}

# An expression as it would be written in a formula.
label_of <- function(expr) {
  name <- if (is.symbol(expr)) as.character(expr) else ""
  if (make.names(name) == name) {
    name
  } else {
    deparse1(expr, collapse = "", backtick = TRUE)
  }
}

BASELINE <- "(mean only)"

# What a result calls it where the metric rewards the median.
MEDIAN_BASELINE <- "(median only)"

name_models <- function(names, last = "and") {
  names[names == BASELINE] <- "the mean alone"
  names[names == MEDIAN_BASELINE] <- "the median alone"
  join(names, last, rest = "others")
}

# Three digits of the smallest score, unless a perfect fit makes it rounding.
score_decimals <- function(scores) {
  scores <- scores[is.finite(scores)]
  decimals_for(min(scores[scores >= 1e-6 * max(scores, 0)], Inf))
}

column_labels <- function(names) {
  odd <- make.names(names) != names
  replace(names, odd, vapply(lapply(names[odd], as.name), label_of, ""))
}

state_settings <- function(settings) {
  join(paste(names(settings), "=", vapply(settings, format_setting, "")))
}
