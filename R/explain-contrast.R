#' What difference goes with a realistic change?
#'
#' Turns coefficients into a comparison in the data's units: the modelled
#' difference in the outcome between two values of one column, with the others
#' held fixed. It follows the column through every term that it enters, so it
#' reads polynomials, splines, logarithms, factors and interactions alike.
#'
#' @param explanation A result of [explain_model()], or a [model_known()]. A
#'   result of [explain_selection()] gives the interval that allows for its
#'   search, and one of [fit()][fit.twofold_model] gives no interval.
#' @param variable The name of a column.
#' @param from,to The values to compare; either may have several. The default is
#'   the lower to the upper quartile or, for categories, the first level to each
#'   of the others.
#' @param at Values at which to hold other columns: a named list, of which every
#'   combination is taken, or a data frame with a row for each. Where the
#'   difference depends on a column that is not named, it is averaged over the
#'   rows, with their weights.
#' @inheritParams explain_model
#' @param level The confidence level. `NULL` takes that of `explanation`, as
#'   `units` does.
#'
#' @details
#' The interval uses the explanation's kind of standard error, and takes the
#' rows that it averages over as given. A known model has no covariances, so it
#' gets an interval only where one coefficient is involved.
#'
#' A caution says when a value lies outside the data. So it does when the
#' *combination* is unusual: when, for over a quarter of the rows, the value
#' lies farther from what the other predictors suggest than any observed value
#' did.
#'
#' @return A `twofold_contrast`. [tidy()] and [as.data.frame()] give `variable`,
#'   `from`, `to`, `estimate`, `std.error`, `conf.low`, `conf.high`, `df`,
#'   `p.value` and the columns of `at`. Estimates are on the scale of the
#'   formula's left-hand side; the sentence turns a logarithm into a percentage.
#' @export
#' @examples
#' cars <- explain_model(mpg ~ poly(hp, 2) + wt * factor(am), mtcars)
#' explain_contrast(cars, "hp", from = 100, to = 200)
#' explain_contrast(cars, "wt", from = 2.5, to = 3.5, at = list(am = 0:1))
#'
#' stay <- model_known(stay ~ dose + severity, c(9, -0.3, 1), se = c(0.1, 0.4))
#' explain_contrast(stay, "dose", 2, 5, units = c(dose = "mg", stay = "days"))
explain_contrast <- function(
  explanation,
  variable,
  from = NULL,
  to = NULL,
  at = NULL,
  ...,
  units = NULL,
  level = NULL
) {
  check_no_dots(...)
  variable <- if (!missing(variable)) check_names(variable)
  x <- contrast_source(explanation, variable)
  variable <- contrast_variable(variable, x$blueprint)
  x$units <- check_units(force_text(units), x$blueprint) %||% x[["units"]]
  x$level <- check_fraction(level %||% x[["level"]] %||% 0.95, "level")
  at <- check_at(at, variable, x)
  check_ends(from, to, variable, x)
  contrast <- new_contrast(x, variable, from, to, at, spread_of(x), x$level)
  explained <- inherits(x, "twofold_explanation")
  verb <- if (explained) "is associated with" else "predicts"
  rows <- seq_len(nrow(contrast$table))
  new_result(
    c(
      contrast,
      list(
        heading = heading_block("Contrast", x, "in"),
        outcome = name_outcome(x),
        level = x$level,
        explained = explained,
        sentences = vapply(
          rows,
          state_contrast,
          "",
          contrast = contrast,
          x,
          verb
        ),
        note = note_on_contrast(x, contrast),
        cautions = caution_outside(x, contrast)
      )
    ),
    "twofold_contrast"
  )
}

# The fit or explanation that a contrast is taken from.
contrast_source <- function(explanation, variable) {
  if (inherits(explanation, "twofold_selection")) {
    return(selection_source(explanation, variable))
  }
  if (inherits(explanation, "twofold_known")) {
    return(explain_model(explanation))
  }
  if (!inherits(explanation, "twofold_fit")) {
    refuse_argument(explanation, "explanation", "a result of `explain_model()`")
  }
  explanation
}

contrast_variable <- function(variable, blueprint) {
  inputs <- inputs_of(blueprint$variables)
  if (is.null(variable) && length(inputs) == 1) {
    return(inputs)
  }
  if (!isTRUE(variable %in% inputs)) {
    wanted <- paste("one of the columns", join(quoted(inputs), "or", 8))
    refuse_argument(variable, "variable", wanted)
  }
  variable
}

check_settings <- function(values, name, arg, x) {
  if (!is.atomic(values) || length(values) == 0 || anyNA(values)) {
    refuse_argument(values, arg, paste("values of", ticked(name)))
  }
  if (is.matrix(frame_of(x)[[name]])) {
    refuse("column", "{ticked(name)} is a matrix, so it has no single value.")
  }
}

check_ends <- function(from, to, variable, x) {
  check_settings(from %||% 0, variable, "from", x)
  check_settings(to %||% 0, variable, "to", x)
  if (min(length(from), length(to)) > 1 && length(from) != length(to)) {
    refuse("argument", "`from` and `to` must have one value, or equally many.")
  }
}

# A list of columns of equal length.
check_at <- function(at, variable, x) {
  if (length(at) == 0) {
    return(NULL)
  }
  others <- setdiff(inputs_of(x$blueprint$variables), variable)
  if (is.data.frame(at)) {
    at <- at[intersect(names(at), others)]
  }
  if (
    !rlang::is_named(at) ||
      !all(names(at) %in% others) ||
      anyDuplicated(names(at))
  ) {
    refuse(
      "argument",
      "`at` must be a list named by the model's other columns.",
      i = if (length(others) > 0) "They are {join(ticked(others), most = 8)}."
    )
  }
  Map(check_settings, at, names(at), "at", list(x))
  if (!is.data.frame(at)) {
    at <- expand.grid(as.list(at), stringsAsFactors = FALSE)
  }
  read_columns(at, names(at), "at")
}

spread_of <- function(x) {
  if (!inherits(x, "twofold_explanation")) {
    return(NULL)
  }
  if (x$se != "known") {
    design <- restore_design(x)
    solved <- fit_design(x$model, design)
    inference <- infer(design, solved, x$fitted, restore_cases(x), x$se)
    return(spread_by_inference(inference, x$level))
  }
  function(combinations) {
    se <- apply(combinations, 2, function(weights) {
      own <- which(weights != 0)
      if (length(own) == 1) abs(weights[[own]]) * x$model$se[[own]] else NA
    })
    list(se = se, df = ifelse(is.na(se), NA, Inf))
  }
}

note_on_contrast <- function(x, contrast) {
  lacking <- any(
    is.na(contrast$table$std.error) & !is.na(contrast$table$estimate)
  )
  if (!inherits(x, "twofold_explanation")) {
    "A fit has no intervals."
  } else if (x$se != "known") {
    c(
      paste(
        c(name_se(x$se, x[["dependence"]]), x[["after_search"]]),
        collapse = " "
      ),
      if (lacking) {
        "No interval: the difference rests on a single row or cluster."
      }
    )
  } else if (lacking && any(!is.na(x$model$se))) {
    "No interval: it needs standard errors and covariances that were not given."
  }
}

caution_outside <- function(x, contrast) {
  if (is.null(x$rows) || all(contrast$table$estimate %in% c(0, NA))) {
    return(NULL)
  }
  frame <- frame_of(x)
  values <- c(
    stats::setNames(
      list(c(contrast$table$from, contrast$table$to)),
      contrast$variable
    ),
    contrast$at
  )
  beyond <- unlist(Map(
    state_beyond,
    values,
    frame[names(values)],
    names(values)
  ))
  unname(beyond) %||% state_unusual(x, contrast)
}

state_beyond <- function(values, column, name) {
  if (column_kind(column) %in% c("categories", "TRUE or FALSE")) {
    return(NULL)
  }
  ends <- range(column, na.rm = TRUE)
  beyond <- unique(values[values < ends[[1]] | values > ends[[2]]])
  if (length(beyond) > 0) {
    words <- function(x) vapply(as.list(x), format_setting, "")
    paste0(
      name,
      " = ",
      join(words(beyond)),
      agree(length(beyond), " is", " are"),
      " outside the data, which run from ",
      paste(words(ends), collapse = " to "),
      ". The difference there rests on the model's form alone."
    )
  }
}

state_unusual <- function(x, contrast) {
  table <- contrast$table
  others <- setdiff(seq_along(x$blueprint$terms), contrast$terms)
  width <- sum(x$blueprint$assign %in% others)
  if (width == 0 || width > min(length(x$rows$used) / 2, LIMITS$columns)) {
    return(NULL)
  }
  cases <- new_table(
    value = c(table$from, table$to),
    row = seq_len(nrow(table))
  )
  if (length(contrast$at) == 0) {
    cases <- cases[!duplicated(cases$value), ]
  }
  shares <- attempt(unusual_shares(x, contrast, others, utils::head(cases, 20)))
  if (!failed(shares) && max(shares) > 0.25) {
    worst <- which.max(shares)
    paste0(
      "Outside the data in combination: ",
      if (max(shares) < 1) {
        paste("for", format_percent(max(shares)), "of the rows, ")
      },
      contrast$variable,
      " = ",
      format_setting(signif_setting(cases$value[worst])),
      " is unlike any value seen with such other predictors. The difference",
      " rests largely on the model's form."
    )
  }
}

signif_setting <- function(value) {
  if (is.numeric(value)) signif(value, 4) else value
}

# For each of `cases`, the share of rows for which its value would leave a
# residual, on the `others` terms, beyond the range of the observed ones.
unusual_shares <- function(x, contrast, others, cases) {
  column <- frame_of(x)[[contrast$variable]]
  categorical <- !is.null(categories_of(x, contrast$variable))
  design <- set_design(x, others, list())
  design$blueprint$intercept <- TRUE
  design$offset <- NULL
  vapply(
    seq_len(nrow(cases)),
    function(i) {
      value <- cases$value[i]
      design$response <- as.double(if (categorical) column == value else column)
      solution <- native_least_squares(design)$coefficients
      seen <- range(design$response - linear_predictor(design, solution))
      set <- set_design(x, others, take_rows(contrast$at, cases$row[[i]]))
      set$offset <- NULL
      left <- (if (categorical) 1 else as.double(value)) -
        linear_predictor(set, solution)
      slack <- 0.05 * stats::sd(design$response) + 0.1 * categorical
      mean(left < seen[[1]] - slack | left > seen[[2]] + slack)
    },
    0
  )
}

#' @export
tidy.twofold_contrast <- function(x, ...) {
  table <- x$table
  table[make.unique(c(names(table), names(x$at)))[-seq_along(table)]] <- x$at
  table
}

contrast_labels <- function(x) {
  words <- function(values) {
    vapply(as.list(values), function(v) format_setting(signif_setting(v)), "")
  }
  labels <- paste0(
    x$variable,
    ": ",
    words(x$table$from),
    " to ",
    words(x$table$to)
  )
  for (name in names(x$at)) {
    labels <- paste0(labels, ", ", name, " = ", words(x$at[[name]]))
  }
  labels
}

#' @export
report.twofold_contrast <- function(x, full) {
  shown <- rows_to_show(nrow(x$table), full)
  table <- cbind(term = contrast_labels(x), x$table)[shown, ]
  new_report(
    x$heading,
    table_block(
      coefficient_columns(table, x$level),
      c(note_hidden(nrow(x$table) - length(shown), "contrast"), x$note),
      spare = c("p-value", "Std. error")
    ),
    text_block(if (full) x$sentences else utils::head(x$sentences, 3)),
    caution_block(x$cautions),
    text_block(
      if (x$explained) {
        ONLY_ASSOCIATIONS
      } else {
        "This describes the model, not a cause."
      }
    ),
    full = full
  )
}
