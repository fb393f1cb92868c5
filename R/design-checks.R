# Which of a call's data get which of the checks for misread values. Misread
# data give the clean result or stop, and every refusal has an escape
# (design-uses.R). The checks run once a call.

# Checks the `rows` of one column, as the user gave it. New data have the clean
# column of `training` beside them.
check_column <- function(
  original,
  name,
  escape = escape_by_wrapping,
  use = BARE_USE,
  rows = seq_len(NROW(original)),
  training = NULL,
  x = clean_column(original, name)
) {
  if (is_escaped(original, use) || !is.atomic(original) || is.matrix(x)) {
    return()
  }
  if (length(rows) < length(x)) {
    x <- take(x, rows)
  }
  if (is_text(x)) {
    check_words(x, name, escape(name, "factor"), use, rows, training)
  } else if (inherits(x, c("Date", "POSIXct"))) {
    check_years(x, name, rows, escape(name, "I"), training)
  } else if (is.numeric(x)) {
    known <- unlist(Filter(is.numeric, use$known))
    labels <- attr(original, "labels", exact = TRUE)
    if (is.numeric(labels) && !all(use$by %in% c(COMPARISONS, CONVERSIONS))) {
      labels <- labels[!labels %in% c(training, known)]
      check_labels(c(x, training), labels, name, escape(name, "I"))
    }
    check_gap_codes(x, name, rows, escape(name, "I"), known, training)
  }
}

check_words <- function(x, name, escape, use, rows, training) {
  present <- function(x) {
    x <- if (is.factor(x)) {
      levels(x)[tabulate(x, nlevels(x)) > 0]
    } else {
      distinct(x)
    }
    x[!is.na(x)]
  }
  values <- present(x)
  seen <- if (is_text(training)) present(training)
  known <- c(unlist(Filter(is.character, use$known)), seen)
  if (all(values %in% known)) {
    return()
  }
  if (any(use$by %in% c(CATEGORY_USES, "tolower", "toupper"))) {
    check_gap_words(x, values, name, rows, escape, known)
  }
  if (any(use$by %in% CATEGORY_USES)) {
    check_spellings(union(seen, values), name, escape, known)
  }
}

# Numbers and dates that came as text, before any term is evaluated on them.
check_text_columns <- function(forms, frame) {
  text <- frame[!are_plain(frame)]
  text <- names(text)[vapply(text, is_text, NA)]
  done <- NULL
  for (form in forms[length(text) > 0]) {
    escape <- escape_in(form)
    for (name in intersect(text, form_inputs(form))) {
      by <- use_in(form, name)$by
      if (any(by %in% ORDERINGS)) {
        check_text(frame[[name]], name, escape(name, "I"))
      } else if ("" %in% by && !name %in% done) {
        predictor <- !name %in% form$response$inputs
        # A yes and a no may have any labels, such as "0" and "1".
        yes_no <- !predictor &&
          is_binomial(form[["family"]]) &&
          sum(!is.na(unique(frame[[name]]))) <= 2
        if (!yes_no) {
          check_text(frame[[name]], name, if (predictor) escape(name, "factor"))
        }
        done <- c(done, name)
      }
      if (any(by %in% CONVERSIONS)) {
        check_conversion(frame[[name]], name, escape(name, "I"))
      }
    }
  }
}

# The training data, of which `frame` has the clean columns and `rows` are used.
# `ends` has their extremes, which hold for those named in `sound`.
check_misread <- function(forms, frame, data, rows, sound, ends) {
  check_shift(data, names(frame))
  original <- .subset(data, match(names(frame), column_names(data)))
  names(original) <- names(frame)
  spoilt <- find_dropped_marks(data)
  open <- c(find_doubtful(original, names(frame) %in% sound, ends), spoilt)
  done <- NULL
  for (form in forms) {
    escape <- escape_in(form)
    response <- form$response$inputs
    counted <- if (!is.null(form[["family"]])) response
    own <- if (length(open) > 0) intersect(open, form_inputs(form))
    for (name in setdiff(c(response, own), done)) {
      x <- frame[[name]]
      use <- use_in(form, name)
      if (is_escaped(original[[name]], use)) {
        next
      }
      if (is_quantity(x, name, form)) {
        check_total(
          x,
          name,
          rows,
          escape(name, "I"),
          name %in% response && !(name %in% counted && may_grow(x)),
          length(frame)
        )
      }
      if (name %in% own) {
        if (name %in% counted && is.numeric(x)) {
          use$known <- c(use$known, end_of_tail(x))
        }
        check_reading(x, name, form, use, escape, spoilt)
        check_column(original[[name]], name, escape, use, rows, x = x)
      }
      done <- c(done, if (form$bare) name)
    }
  }
}

# Numbers after a bar are labels.
is_quantity <- function(x, name, form) {
  is.numeric(x) &&
    !is.matrix(x) &&
    !name %in% inputs_of(absorbed_variables(form))
}

# Whether small counts may be rising by a factor, as under a log link. The
# largest is then often the sum of the rest by chance.
may_grow <- function(x) {
  most <- max(x, 0, na.rm = TRUE)
  most <= 500 && sum(x >= most / 3, na.rm = TRUE) > 1
}

# Counts and amounts have a long tail. Their largest value is taken for its end,
# and not for a code, if it occurs once and is under four times the next.
end_of_tail <- function(x) {
  at <- which.max(x)
  most <- x[at]
  rest <- max(x[-at], 0, na.rm = TRUE)
  most[rest < most & most < 4 * rest]
}

# The names of the columns that need a closer look. Plain numbers are cleared by
# their extremes, unless they peak where a total would stand.
find_doubtful <- function(columns, sound, ends) {
  plain <- sound & are_plain(columns)
  for (j in which(!plain)) {
    if (is.numeric(columns[[j]]) && is.null(attributes(columns[[j]]))) {
      plain[[j]] <- TRUE
      ends[, j] <- range_of(columns[[j]])
    }
  }
  open <- !plain |
    ends[1, ] %in% GAP_CODES |
    ends[2, ] %in% GAP_CODES |
    are_compact(ends[1, ], ends[2, ])
  n <- NROW(columns[[1]])
  for (at in if (n > 5) c(1, n)) {
    peaks <- vapply(columns[plain], .subset2, 0, at) == ends[2, plain]
    open[plain] <- open[plain] | peaks & !is.na(peaks) & ends[2, plain] != 1
  }
  names(columns)[open]
}

DATE_READERS <- c("as.Date", "as.POSIXct")

# What a reader, or a term of the `form` that reads dates, made of a column.
check_reading <- function(x, name, form, use, escape, spoilt) {
  if (name %in% spoilt) {
    refuse_dropped_marks(x, name, escape(name, "I"))
  }
  if (is.numeric(x) && "" %in% use$by) {
    check_compact_dates(x, name, escape(name, "I"))
  }
  for (variable in form$variables[any(use$by %in% DATE_READERS)]) {
    for (call in calls_within(variable$expr)) {
      if (rlang::is_call(call, DATE_READERS)) {
        dates <- attempt(eval(call, stats::setNames(list(x), name), form$env))
        check_column(dates, name, escape)
      }
    }
  }
}

# New data for a `fit`, judged beside its training rows. A known model has only
# its levels.
check_new_data <- function(fit, data) {
  blueprint <- fit$blueprint
  check_shift(data, form_inputs(blueprint))
  columns <- column_names(data)
  names <- inputs_of(blueprint$variables)
  names <- names[names %in% columns]
  if (length(names) == 0) {
    return()
  }
  frame <- `names<-`(.subset(data, match(names, columns)), names)
  spoilt <- find_dropped_marks(data)
  spoilt <- spoilt[spoilt %in% names]
  ends <- extremes(frame)
  open <- find_doubtful(frame, in_range(magnitudes(frame, ends)), ends)
  bare <- if (length(open) > 0) vapply(blueprint$variables, plain_name, "")
  for (name in c(open, spoilt[!spoilt %in% open])) {
    x <- frame[[name]]
    use <- use_in(blueprint, name)
    seen <- blueprint$variables[match(name, bare)][[1]]$coding$levels
    if (is_text(x) && all(distinct(x) %in% c(seen, NA)) || is_escaped(x, use)) {
      next
    }
    if (name %in% spoilt || is_text(x)) {
      check_reading(x, name, blueprint, use, escape_by_wrapping, spoilt)
    }
    own <- fit[["frame"]][[name]] %||% levels(blueprint$prototypes[[name]])
    check_column(
      x,
      name,
      use = use,
      training = if (!is.null(own)) clean_column(own, name)
    )
  }
}

# A role's columns, or else its `values`. It may be wrapped whole in an escape.
check_role <- function(role, values, data, arg) {
  expr <- role[["expr"]]
  if (is.null(expr) || rlang::is_call(expr, ESCAPES)) {
    return()
  }
  if (arg == "weights" && is_text(values)) {
    return(check_text(
      clean_column(values, arg),
      if (is.symbol(expr)) as.character(expr) else arg
    ))
  }
  escape <- function(name, wrapper) {
    label <- label_of(expr)
    # A column that is known only by its name has no expression to change.
    if (identical(role[["env"]], emptyenv())) {
      return(paste("wrap the data's column", ticked(name), "in `I()`"))
    }
    if (nchar(label) > 40) {
      return(escape_by_wrapping(arg))
    }
    sprintf("write `%s = %s(%s)`", arg, wrapper, label)
  }
  # The code of a group or a time is no amount, so it may have a label.
  check <- function(x, name, use) {
    if (arg != "weights" && !is.null(attr(x, "labels"))) {
      attr(x, "labels") <- NULL
    }
    check_column(x, name, escape, use)
  }
  columns <- column_names(data)
  inputs <- if (is.null(role[["values"]])) {
    intersect(free_names(expr)$variables, columns)
  }
  for (name in inputs) {
    x <- .subset2(data, match(name, columns))
    use <- read_use(list(expr), name)
    if (!is_escaped(x, use) && name %in% find_dropped_marks(data)) {
      refuse_dropped_marks(x, name, escape(name, "I"))
    }
    check(x, name, use)
  }
  if (length(inputs) == 0) {
    check(values, arg, BARE_USE)
  }
}

# A column that a truth keeps for the models to come.
check_other <- function(x, name, rows) {
  if (!inherits(x, "AsIs")) {
    check_text(clean_column(x, name), name, escape_by_wrapping(name))
  }
  check_column(x, name, rows = rows)
}
