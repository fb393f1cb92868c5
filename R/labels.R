# Variable labels, which stand for columns' names in whatever a person reads.
#
# A form or blueprint may have `labels` and `units`: text, named by column or by
# term. A result without a blueprint has its own `labels`. Where there are none,
# every name is shown as it is.

labels_of <- function(x) x[["labels"]] %||% blueprint_of(x)[["labels"]]

blueprint_of <- function(x) {
  if (!is.null(x[["variables"]])) {
    return(x)
  }
  x[["blueprint"]] %||% x[["fit"]][["blueprint"]]
}

# The model or fit, with the `labels` that the user gave. With no `data`, they
# may be a dictionary of more columns than it knows.
with_labels <- function(x, labels, data = NULL) {
  labels <- unlist(force_text(labels))
  if (is.null(labels)) {
    return(x)
  }
  text <- is.character(labels) && !anyNA(labels) && all(nzchar(trimws(labels)))
  if (!text || !rlang::is_named(labels)) {
    wanted <- "text named by columns, as in `c(sbp = \"Blood pressure\")`"
    refuse_argument(labels, "labels", wanted)
  }
  spell <- function(name) utils::tail(spellings_of(name), 1)
  reads <- function(name) all.vars(parse_name(name))
  known <- c(names(data), all.vars(x[["formula"]]), form_inputs(x$blueprint))
  own <- names(labels) %in% known
  found <- own | vapply(names(labels), \(name) any(reads(name) %in% known), NA)
  if (!all(found) && (is.data.frame(data) || !any(found) && !"." %in% known)) {
    refuse(
      "argument",
      "`labels` names {join(ticked(names(labels)[!found]))}, which is no column
       or term.",
      i = "Put the column first, as in `c(sbp = \"Blood pressure\")`."
    )
  }
  names(labels)[!own] <- vapply(names(labels)[!own], spell, "")
  if (inherits(x, "twofold_model")) {
    x$labels <- merge_labels(labels, x[["labels"]])
  }
  if (!is.null(x[["blueprint"]])) {
    x$blueprint$labels <- merge_labels(labels, x$blueprint[["labels"]])
  }
  x
}

# Of several for one name, the first counts.
merge_labels <- function(...) {
  labels <- unlist(lapply(list(...), \(x) if (is.list(x)) unname(x) else x))
  if (length(labels) > 0) {
    labels[] <- trimws(gsub("[[:space:][:cntrl:]]+", " ", labels))
    labels[!duplicated(names(labels))]
  }
}

# The form, with the labels and units of the columns that it or the `roles` use:
# those `given`, or else the attributes that haven and Hmisc set.
label_form <- function(form, given, data, roles) {
  columns <- .subset(data, lengths(lapply(unclass(data), attributes)) > 0)
  columns <- Filter(is_described, columns)
  if (length(columns) == 0 && is.null(given)) {
    return(form)
  }
  used <- c(
    form_inputs(form),
    unlist(lapply(form[["lags"]], function(lag) all.vars(lag$source))),
    unlist(lapply(roles, `[[`, "column"))
  )
  columns <- columns[enc2native(names(columns)) %in% used]
  labels <- merge_labels(given, text_attributes(columns, "label"))
  terms <- c(form$response$label, variable_labels(form), names(form$terms))
  labels <- labels[names(labels) %in% c(used, terms)]
  # Columns that share a label must still be told apart.
  twins <- labels %in% labels[duplicated(labels)]
  labels[twins] <- sprintf("%s (%s)", labels[twins], names(labels)[twins])
  form$labels <- if (length(labels) > 0) labels
  timed <- vapply(columns, inherits, NA, "difftime")
  form$units <- merge_labels(text_attributes(columns[!timed], "units"))
  form
}

is_described <- function(x) any(names(attributes(x)) %in% c("label", "units"))

text_attributes <- function(columns, which) {
  is_text <- function(x) {
    rlang::is_string(x) && validEnc(x) && nzchar(trimws(x))
  }
  unlist(lapply(Filter(is_text, lapply(columns, attr, which, TRUE)), unname))
}

parse_name <- function(name) {
  expr <- attempt(str2lang(name))
  if (!failed(expr)) expr
}

# How columns, responses or terms read, given their names: "log(Weight)" for
# "log(wt)". `x` is a result or a blueprint.
display_name <- function(x, name) {
  labels <- labels_of(x)
  if (is.null(labels) || length(name) == 0) {
    return(name)
  }
  blueprint <- blueprint_of(x)
  columns <- setdiff(form_inputs(blueprint), names(blueprint[["lags"]]))
  show <- function(name) {
    if (name %in% names(labels)) {
      return(labels[[name]])
    }
    expr <- if (!name %in% columns) parse_name(name)
    if (any(all.vars(expr) %in% names(labels))) {
      display_expr(expr, labels)
    } else {
      name
    }
  }
  vapply(as.character(name), show, "", USE.NAMES = FALSE)
}

# Calls that only say how a column is coded.
CODING_CALLS <- c(
  "I",
  "(",
  "factor",
  "as.factor",
  "ordered",
  "relevel",
  "cut",
  "ns",
  "bs",
  "poly"
)

display_expr <- function(expr, labels) {
  name <- if (is.symbol(expr)) as.character(expr) else label_of(expr)
  if (name %in% names(labels) || !is.call(expr) || length(expr) < 2) {
    return(if (name %in% names(labels)) labels[[name]] else name)
  }
  inner <- function(i) display_expr(expr[[i]], labels)
  if (rlang::is_call(expr, ":", n = 2)) {
    return(cross_names(c(inner(2), inner(3))))
  }
  labelled <- any(all.vars(expr) %in% names(labels))
  if (rlang::is_call(expr, "lagged") && labelled) {
    k <- if (length(expr) > 2) inner(3) else 1
    return(sprintf("%s (lag %s)", inner(2), k))
  }
  alone <- all(all.vars(expr) %in% all.vars(expr[[2]]))
  if (rlang::is_call(expr, CODING_CALLS) && alone) {
    return(inner(2))
  }
  # Each label goes in after deparsing, which would quote it.
  own <- intersect(all.vars(expr), names(labels))
  marks <- sprintf(".label%d.", seq_along(own))
  symbols <- stats::setNames(lapply(marks, as.name), own)
  text <- label_of(do.call(substitute, list(expr, symbols)))
  found <- gregexpr("[.]label[0-9]+[.]", text)
  regmatches(text, found) <- lapply(regmatches(text, found), function(mark) {
    labels[own[match(mark, marks)]]
  })
  text
}

cross_names <- function(names) {
  paste(names, collapse = if (l10n_info()[["UTF-8"]]) " \u00d7 " else " x ")
}

# How coefficients read, given their names: "Fuel: diesel" for "fueldiesel".
# Without labels they are left as R names them, unless `always`. Other names are
# taken for terms.
display_terms <- function(x, coefficient_names, always = FALSE) {
  names <- as.character(coefficient_names)
  if (is.null(labels_of(x)) && !always) {
    return(names)
  }
  blueprint <- blueprint_of(x)
  shown <- if (is.null(blueprint)) {
    unname(c(character(), x[["term_labels"]])[names])
  } else {
    terms <- c(integer(), blueprint[["assign"]])[match(names, blueprint$names)]
    as.character(Map(display_coefficient, names, terms, list(blueprint)))
  }
  replace(shown, is.na(shown), display_name(x, names[is.na(shown)]))
}

# The row labels of a table of coefficients. A document spells them out even
# without labels, and gives the units of plain numbers.
term_cells <- function(x, names, for_document = TRUE) {
  names <- as.character(names)
  if (!for_document && is.null(labels_of(x))) {
    return(names)
  }
  written <- display_terms(x, names, always = TRUE)
  units <- c(character(), x[["units"]], blueprint_of(x)[["units"]])[names]
  has <- function(text, unit) grepl(paste0("(", unit), text, fixed = TRUE)
  add <- which(!is.na(units) & units != written)
  add <- add[!as.logical(Map(has, written[add], units[add]))]
  written[add] <- sprintf("%s (%s)", written[add], units[add])
  with_written(if (is.null(labels_of(x))) names else written, written)
}

# A coefficient's name is each variable's label and then its level or column,
# with colons between. NA if it is not.
display_coefficient <- function(name, term, blueprint) {
  if (!isTRUE(term > 0)) {
    return(NA_character_)
  }
  labels <- c(character(), blueprint[["labels"]])
  variables <- blueprint$variables[blueprint$terms[[term]]]
  spelt <- vapply(variables, `[[`, "", "label")
  pattern <- paste0("\\Q", spelt, "\\E(.*?)", collapse = ":")
  found <- regexec(paste0("(?s)^", pattern, "$"), name, perl = TRUE)
  levels <- trimws(regmatches(name, found)[[1]][-1])
  if (length(levels) != length(variables)) {
    return(NA_character_)
  }
  whole <- labels[names(blueprint$terms)[[term]]]
  alone <- sum(blueprint$assign == term) == 1
  if (!is.na(whole) && alone && length(variables) > 1) {
    return(unname(whole))
  }
  cross_names(unlist(Map(display_column, variables, levels, list(labels))))
}

display_column <- function(variable, level, labels) {
  expr <- variable[["written"]] %||% variable$expr
  name <- display_expr(parse_name(variable$label) %||% expr, labels)
  if (level == "" || level == "TRUE") {
    return(name)
  }
  trends <- c(.L = "linear", .Q = "quadratic", .C = "cubic")
  contrast <- variable$coding$contrast
  part <- if (level %in% c(variable$coding$levels, "(missing)")) {
    if (identical(contrast, "contr.sum")) paste("contrast", level) else level
  } else if (identical(contrast, "contr.poly")) {
    if (level %in% names(trends)) {
      trends[[level]]
    } else {
      sub(".", "degree ", level)
    }
  } else if (!is.null(contrast)) {
    paste("contrast", level)
  } else if (rlang::is_call(expr, c("ns", "bs"))) {
    paste("spline", level)
  } else {
    paste0(if (rlang::is_call(expr, "poly")) "degree ", level)
  }
  paste0(name, ": ", part)
}

# "Sex = male rather than female"; without the last part if `from` is NULL. A
# condition that holds needs no "= TRUE".
state_choice <- function(name, to, from, x) {
  shown <- sub("^I[(](.*)[)]$", "\\1", display_name(x, name))
  if (
    identical(to, "TRUE") &&
      grepl("[<>=]|%in%", name) &&
      !name %in% c(names(labels_of(x)), form_inputs(blueprint_of(x)))
  ) {
    return(paste0(shown, if (!is.null(from)) " rather than not"))
  }
  paste(
    c(shown, "=", to, if (!is.null(from)) "rather than", from),
    collapse = " "
  )
}

# The term that each coefficient belongs to, or its own name.
terms_of_names <- function(x, names) {
  blueprint <- blueprint_of(x)
  term <- c(integer(), blueprint[["assign"]])[match(names, blueprint$names)]
  found <- if (is.null(blueprint)) {
    c(character(), x[["coefficient_terms"]])[names]
  } else {
    c(character(), names(blueprint$terms))[replace(term, term < 1, NA)]
  }
  unname(ifelse(is.na(found), names, found))
}

# For a table that has only those `shown` of these coefficients.
note_hidden_terms <- function(x, names, shown, noun = "coefficient") {
  hidden <- names[!seq_along(names) %in% shown]
  terms <- display_name(x, setdiff(terms_of_names(x, hidden), "(Intercept)"))
  intercept <- length(terms) > 0 && "(Intercept)" %in% hidden
  note_hidden(length(hidden), noun, c(terms, if (intercept) "the intercept"))
}

display_absorbed <- function(blueprint) {
  display_name(blueprint, absorbed_names(blueprint))
}
