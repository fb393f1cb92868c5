# Catches files that were read wrongly but gave numbers. What is all but certain
# is an error, and what may be meant is a warning.

# The formula's names may be in the first rows, under a title or with no header.
check_header <- function(models, data, columns) {
  named <- unlist(lapply(models, function(model) all.vars(model$formula)))
  if (all(named %in% c(columns, "."))) {
    return()
  }
  wanted <- unique(unlist(lapply(models, function(model) {
    symbol_names(formula_variables(model$formula))
  })))
  absent <- setdiff(wanted, c(columns, "."))
  for (row in seq_len(if (length(absent) > 0) min(nrow(data), 10) else 0)) {
    text <- Filter(function(x) is.character(x) || is.factor(x), c(data))
    cells <- c(
      vapply(text, function(x) as.character(x[[row]]), ""),
      row.names(data)[[row]]
    )
    words <- trim(unlist(strsplit(cells[validEnc(cells)], "[,;\t\"]")))
    if (any(absent %in% c(words, make.names(words)))) {
      refuse(
        "column",
        "`data` has no column {join(ticked(absent), 'or')}, but row {row} holds
         such a name.",
        i = "Read the file again with its header, skipping any title above it."
      )
    }
  }
}

# `ends` has the extremes of each column, which hold for those named in `sound`.
check_misread <- function(forms, frame, data, rows, sound, ends) {
  numeric <- names(frame) %in% sound
  others <- which(!numeric)
  for (j in others[vapply(frame[others], is_plain_number, NA)]) {
    numeric[[j]] <- TRUE
    ends[, j] <- suppressWarnings(range(frame[[j]], na.rm = TRUE))
  }
  bare <- function(name) {
    is_bare <- function(variable) identical(variable$expr, as.name(name))
    any(vapply(
      forms,
      function(form) any(vapply(form$variables, is_bare, NA)),
      NA
    ))
  }
  dated <- numeric & ends[1, ] > 19000100 & ends[2, ] < 21001232
  for (name in names(frame)[dated]) {
    if (bare(name)) check_compact_dates(frame[[name]], name)
  }
  coded <- numeric & (-ends[1, ] %in% GAP_CODES | ends[2, ] %in% GAP_CODES[-1])
  for (name in names(frame)[coded]) {
    warn_of_gap_codes(frame[[name]], name, rows)
  }
  check_totals(frame[numeric], forms[[1]]$response$inputs[[1]], rows)

  original <- .subset(data, match(names(frame), column_names(data)))
  for (j in which(!are_plain(original))) {
    name <- names(frame)[[j]]
    if (inherits(original[[j]], "haven_labelled") && bare(name)) {
      warn_of_labels(frame[[j]], attr(original[[j]], "labels"), name)
    }
  }
  warn_of_dropped_marks(frame[numeric], attr(data, "spec"))
  warn_of_shift(data)
}

is_plain_number <- function(x) is.numeric(x) && is.null(attributes(x))

check_compact_dates <- function(x, name) {
  values <- unique(x[!is.na(x)])
  dates <- as.Date(format(values, scientific = FALSE), "%Y%m%d")
  if (length(values) >= 5 && all(values == round(values)) && !anyNA(dates)) {
    label <- label_of(as.name(name))
    refuse(
      "text",
      "{ticked(name)} holds dates as numbers, such as
       {format(values[[1]], scientific = FALSE)}.",
      i = "Turn them into dates with
           `as.Date(as.character({label}), \"%Y%m%d\")`.",
      i = "If they are amounts, write `I({label})`."
    )
  }
}

GAP_CODES <- 10^(1:9) - 1

# A run of nines that lies beyond the other values by more than their range, or
# that is their only negative one.
warn_of_gap_codes <- function(x, name, rows) {
  for (code in intersect(
    range(x, na.rm = TRUE),
    c(-GAP_CODES, GAP_CODES[-1])
  )) {
    others <- x[which(x != code)]
    if (length(others) < 5) {
      next
    }
    ends <- range(others)
    apart <- min(abs(code - ends)) > diff(ends) && (diff(ends) > 0 || code < 0)
    if (code < 0 && ends[[1]] >= 0 || apart && code != -9) {
      alert(
        "misread",
        "{ticked(name)} is {format(code, scientific = FALSE)} in
         {name_rows(rows[which(x == code)])}, far from its other values.",
        i = "If that means missing, set it to NA."
      )
    }
  }
}

# A spreadsheet's last or first row may add up the others.
check_totals <- function(frame, response, rows) {
  n <- length(rows)
  for (at in if (n > 5 && response %in% names(frame)) c(n, 1)) {
    is_total <- function(x) {
      isTRUE(
        x[[at]] > 0 &&
          abs(sum(as.double(x)) / x[[at]] - 2) < 1e-6 &&
          sum(x > 0) > 5
      )
    }
    if (is_total(frame[[response]])) {
      totals <- names(Filter(is_total, frame))
      tell <- if (length(totals) > 1) refuse else alert
      tell(
        if (length(totals) > 1) "rows" else "misread",
        "Row {rows[[at]]} holds the total of the other rows in
         {join(ticked(totals))}.",
        i = "Remove it, if it is not a case."
      )
    }
  }
}

warn_of_labels <- function(x, labels, name) {
  codes <- unique(x[!is.na(x)])
  if (is.numeric(x) && length(codes) > 2 && all(codes %in% labels)) {
    alert(
      "misread",
      "{ticked(name)} holds codes for
       {join(quoted(names(labels)[labels %in% codes]))},
       taken as amounts.",
      i = "Write `factor({label_of(as.name(name))})` for categories, or
           `as.numeric()` for a scale."
    )
  }
}

# readr takes a mark that is not its decimal point for a thousands separator, so
# "3,5" becomes 35. Its `spec` records where it dropped one.
warn_of_dropped_marks <- function(frame, spec) {
  if (!inherits(spec, "col_spec")) {
    return()
  }
  grouped <- names(Filter(
    function(x) inherits(x, "collector_number"),
    spec$cols
  ))
  doubtful <- function(x) {
    x <- x[!is.na(x)]
    all(x == round(x)) &&
      (identical(spec[["delim"]], ";") || all(abs(x) < 1000))
  }
  names <- names(Filter(doubtful, frame[intersect(grouped, names(frame))]))
  if (length(names) > 0) {
    alert(
      "misread",
      "readr dropped the marks in {join(ticked(names))} as thousands
       separators.",
      i = "If they were decimal marks, read the file again with the right
           `locale`."
    )
  }
}

# read.csv() takes a first column without a name for row names. A comma at the
# end of each data line then moves every name one column on.
warn_of_shift <- function(data) {
  last <- .subset2(data, length(data))
  if (
    is.character(.row_names_info(data, 0L)) &&
      is.logical(last) &&
      all(is.na(last))
  ) {
    alert(
      "misread",
      "`data` has row names and an empty last column, so its names may be
       shifted.",
      i = "Do the file's data lines end in a separator that its header lacks?"
    )
  }
}
