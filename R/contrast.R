# The modelled difference between two values of a column, averaged over a fit's
# rows. `x` is a fit, or the fields of one.
#
# A contrast has the `variable`, the `terms` that it enters, whether the other
# columns there are `averaged`, whether its values are the `quartiles`, `at`
# (their fixed values, with a row for each row of the table), which differences
# are `assumed` by the formula and not estimated, and the `table`. Under a
# family it has what the intervals are found from, as `scaled`, and any exposure
# that its means are `per`, and any `bands` that its values stand for.
# With `at` it may have `tests`. No result keeps the
# `gradients` of its differences.

# A column in the fit's rows, as plain values; NULL for a known model.
column_of <- function(x, name) {
  if (!is.null(x$rows)) clean_column(x$frame[[name]], name)
}

# The same, with the values of every imputation where those differ.
values_of <- function(x, name) {
  each <- lapply(imputations_of(x), function(one) column_of(one$fields, name))
  if (all_alike(each)) column_of(x, name) else do.call(c, each)
}

# Whether the model takes each value of a column as a level, and so knows no
# others.
is_categorical <- function(x, variable) {
  users <- Filter(function(v) variable %in% v$inputs, x$blueprint$variables)
  sizes <- vapply(users, function(v) length(v$coding$levels), 1L)
  if (all(sizes == 0)) {
    return(FALSE)
  }
  count <- length(distinct(
    column_of(x, variable) %||% levels(x$blueprint$prototypes[[variable]])
  ))
  count > 0 && any(sizes == count)
}

# The values of a column that the model takes as categories or that has only
# two; otherwise NULL.
categories_of <- function(x, variable) {
  column <- values_of(x, variable) %||% x$blueprint$prototypes[[variable]]
  users <- Filter(function(v) variable %in% v$inputs, x$blueprint$variables)
  if (is.null(x$rows)) {
    return(levels(column))
  }
  # A few rows show that most measurements have more than two values.
  few <- if (is.numeric(column)) unique(stats::na.omit(utils::head(column, 50)))
  if (length(few) > 2 && !is_categorical(x, variable)) {
    return(NULL)
  }
  use_settings(x$blueprint$env$.settings)
  # A gap in a row that was used is a category, as under addNA().
  values <- sort(distinct(column), na.last = TRUE)
  if (is.factor(column) || is.character(column)) {
    values <- as.character(values)
    union(intersect(users[[1]]$coding$levels, values), values)
  } else if (is_categorical(x, variable)) {
    values
  } else if (sum(!is.na(values)) == 2) {
    values[1:2]
  }
}

# Quantiles that are values of the column, whatever its class.
quantiles_of <- function(x, variable, shares) {
  if (is.null(x$rows)) {
    check_has_rows(x, variable)
  }
  column <- sort(values_of(x, variable))
  column[ceiling(length(column) * shares)]
}

# For a column that enters only through one factor that groups its values, as
# cut() does: the factor's `name`, the `labels` of its levels, the least of the
# column's `values` in each, and each row's level in `cells`. Otherwise NULL.
find_bands <- function(x, variable, design) {
  variables <- x$blueprint$variables
  at <- which(vapply(variables, function(v) variable %in% v$inputs, NA))
  own <- variables[[at[[1]]]]
  alone <- length(at) == 1 && length(own$inputs) == 1 && !is.null(own$coding)
  if (is.null(x$rows) || !alone || is_categorical(x, variable)) {
    return(NULL)
  }
  column <- column_of(x, variable)
  cells <- level_codes(design$values[[at]], own$coding)
  present <- sort(unique(cells))
  rising <- order(column, method = "radix")
  list(
    name = if (is.logical(design$values[[at]])) held_name(own) else variable,
    labels = own$coding$levels[present],
    values = column[rising[match(present, cells[rising])]],
    cells = match(cells, present)
  )
}

# list(from, to, quartiles), with what is NULL filled in from the data.
choose_ends <- function(x, variable, from, to) {
  categories <- categories_of(x, variable)
  if (!is.null(categories)) {
    besides <- function(end) {
      setdiff(categories, if (is.character(end)) tidy_text(end) else end)
    }
    from <- from %||% c(besides(to), categories)[1]
    return(list(from = from, to = to %||% besides(from)))
  }
  if (!is.null(from) && !is.null(to)) {
    return(list(from = from, to = to))
  }
  if (is.null(x$rows)) {
    refuse("argument", "A known model has no data, so give `from` and `to`.")
  }
  column <- values_of(x, variable)
  ends <- if (is.object(column)) {
    quantiles_of(x, variable, c(0.25, 0.75))
  } else {
    quantiles(column, c(0.25, 0.75))
  }
  tied <- ends[[1]] == ends[[2]]
  if (tied) {
    ends <- column[c(which.min(column), which.max(column))]
  }
  list(
    from = from %||% ends[1],
    to = to %||% ends[2],
    quartiles = is.null(from) && is.null(to) && !tied
  )
}

# With a NULL `inference` there is no interval. Least squares compares bands
# only if `banded`.
new_contrast <- function(
  x,
  variable,
  from,
  to,
  at,
  inference,
  level,
  design = training_design(x),
  banded = FALSE
) {
  terms <- terms_using(term_inputs(x$blueprint), variable)
  if (variable %in% inputs_of(absorbed_variables(x$blueprint))) {
    refuse(
      "argument",
      "{ticked(variable)} stands after the bar, so it has no contrast.",
      i = "To compare its values, write it only before the bar."
    )
  }
  plain <- is.null(x$blueprint[["family"]])
  bands <- if ((!plain || banded) && is.null(c(from, to))) {
    find_bands(x, variable, design)
  }
  ends <- if (is.null(bands)) {
    choose_ends(x, variable, from, to)
  } else {
    list(from = bands$values[1], to = bands$values[-1])
  }
  n_pairs <- max(length(ends$from), length(ends$to))
  n_at <- if (length(at) > 0) length(at[[1]]) else 1L
  from <- rep(rep(ends$from, length.out = n_pairs), n_at)
  to <- rep(rep(ends$to, length.out = n_pairs), n_at)
  at <- lapply(at, rep, each = n_pairs)
  exposure <- exposure_variables(x, c(variable, names(at)))
  means <- means_at_ends(variable, from, to, at, function(settings) {
    if (plain) {
      adjusted_means(x, settings, design, whole = FALSE, terms = terms)
    } else {
      adjusted_means(x, settings, design, per_unit = !is.null(exposure))
    }
  })
  compare <- if (plain) compare_linear_means else compare_family_means
  found <- compare(means, x, inference, level, design)
  entering <- if (link_name(x) == "identity") terms else TRUE
  others <- setdiff(
    unlist(term_inputs(x$blueprint)[entering]),
    c(variable, names(at))
  )
  contrast <- list(
    variable = variable,
    terms = terms,
    averaged = length(others) > 0 || !has_trait(x$model, "linear"),
    quartiles = isTRUE(ends$quartiles),
    at = at,
    assumed = found$assumed,
    shift = found[["shift"]],
    table = join_tables(
      list(variable = variable, from = from, to = to),
      found$table
    )
  )
  contrast$bands <- bands[c("name", "labels", "values")]
  contrast$scaled <- found[["scaled"]]
  contrast$gradients <- found$changes$difference$gradients
  contrast$per <- name_exposure(exposure, x)
  contrast$tests <- if (n_at > 1 && !is.null(inference)) {
    test_variation(found$changes, n_pairs, x, inference, level, design)
  }
  contrast
}

# What `average()` gives at each of `from`, and then at each of `to`.
means_at_ends <- function(variable, from, to, at, average) {
  setting <- function(value) c(stats::setNames(list(value), variable), at)
  both <- attempt(Map(join_settings, setting(from), setting(to)))
  if (!failed(both)) {
    return(average(both))
  }
  join_ends <- function(a, b) if (is.matrix(a)) cbind(a, b) else c(a, b)
  Map(join_ends, average(setting(from)), average(setting(to)))
}

# Whether each of a subject's coefficients can be read alone.
is_readable <- function(subject, blueprint) {
  at <- sole_variable(subject, blueprint)
  !is.null(at) &&
    (sum(blueprint$assign %in% subject$terms) == 1 ||
      !is.null(blueprint$variables[[at]]$coding))
}

compares_with_first <- function(variable, n_columns) {
  identical(variable$coding$contrast, "contr.treatment") &&
    n_columns == length(variable$coding$levels) - 1
}

# An explanation works out the means of no more levels than this, unasked.
MOST_COMPARED <- 30

# The contrast that stands in for a subject's coefficients, where a curve, an
# interaction, the coding or the link makes them no difference or ratio of
# means; otherwise NULL.
subject_contrast <- function(
  subject,
  fields,
  inference,
  level,
  design = training_design(fields)
) {
  blueprint <- fields$blueprint
  if (length(subject$inputs) != 1) {
    return(NULL)
  }
  direct <- link_name(fields) %in% c("identity", "log")
  at <- sole_variable(subject, blueprint)
  variable <- if (!is.null(at)) blueprint$variables[[at]]
  width <- sum(blueprint$assign %in% subject$terms)
  levelled <- length(variable$coding$levels) > 2
  readable <- if (levelled) {
    width > MOST_COMPARED || direct && compares_with_first(variable, width)
  } else {
    direct && is_readable(subject, blueprint)
  }
  if (readable) {
    return(NULL)
  }
  banded <- (!direct || levelled) &&
    !is.null(find_bands(fields, subject$inputs, design))
  to <- if (!banded) categories_of(fields, subject$inputs)[-1]
  if (levelled && !banded && is.null(to)) {
    return(NULL)
  }
  to <- utils::head(to, if (length(to) > MOST_COMPARED) 1 else Inf)
  contrast <- attempt(new_contrast(
    fields,
    subject$inputs,
    NULL,
    to,
    NULL,
    inference,
    level,
    design,
    banded
  ))
  if (!failed(contrast) && !all(is.na(contrast$table$estimate))) {
    contrast[names(contrast) != "gradients"]
  }
}

# The bands that a contrast's values stand for, if they do.
name_bands <- function(values, contrast) {
  bands <- contrast[["bands"]]
  bands$labels[match(values, bands$values)]
}

# They name columns by the labels of `shown_by`, if that is given.
contrast_labels <- function(x, shown_by = NULL) {
  words <- function(values) format_settings(signif_setting(values))
  labels <- paste0(
    display_name(shown_by, x$variable),
    ": ",
    name_bands(x$table$from, x) %||% words(x$table$from),
    " to ",
    name_bands(x$table$to, x) %||% words(x$table$to)
  )
  for (name in names(x$at)) {
    shown <- display_name(shown_by, name)
    labels <- paste0(labels, ", ", shown, " = ", words(x$at[[name]]))
  }
  labels
}

# Some rows of a contrast's table, with their labels as `term`.
contrast_rows <- function(x, rows, shown_by = x) {
  x$table <- x$table[rows, ]
  x$at <- take_rows(x$at, rows)
  cbind(term = contrast_labels(x, shown_by)[seq_along(rows)], x$table)
}
