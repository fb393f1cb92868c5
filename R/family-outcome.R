# The outcome of a model with a family.
#
# A binomial response's variable gains
#   event, other   what counts as 1 and as 0, if each row is a yes or a no: two
#                  labels, TRUE and FALSE, or 1 and 0
#   grouped        TRUE for cbind(events, others). Its values are then shares,
#                  and the role `trials` is a factor of the role `weights`

# Whether the formula's response, in these data, calls for logistic regression.
# Whatever is wrong with it is left for the checks of the cases.
is_yes_no <- function(formula, data) {
  expr <- formula[[2]]
  value <- if (is.symbol(expr)) {
    .subset2(data, match(as.character(expr), column_names(data)))
  } else {
    # The type of a result is clear from a few rows.
    use_seed(1)
    inputs <- intersect(all.vars(expr), column_names(data))
    frame <- .subset(data, match(inputs, column_names(data)))
    frame <- take_rows(stats::setNames(frame, inputs), spaced(nrow(data), 50))
    attempt(eval(expr, frame, environment(formula)))
  }
  is.factor(value) || is.character(value) || is_two_counts(value)
}

# Two measurements side by side are no events and others.
is_two_counts <- function(value) {
  is.matrix(value) &&
    ncol(value) == 2 &&
    !is.list(value) &&
    all(value == round(value), na.rm = TRUE)
}

# list(variable, values) from the response's `value` in the `rows` used.
learn_outcome <- function(value, variable, form, rows) {
  family <- form$family
  event <- form[["event"]]
  if (!is_binomial(family)) {
    values <- as_response(value, variable, family)
  } else if (is.matrix(value)) {
    check_events(value, variable, rows)
    variable$grouped <- TRUE
    values <- value[, 1] / (value[, 1] + value[, 2])
  } else if (is.double(value) && !all(value == 0 | value == 1)) {
    values <- value
  } else {
    sides <- yes_and_no(value, variable, event)
    variable[c("event", "other", "binary")] <- c(sides, TRUE)
    values <- as.double(value == variable$event)
  }
  if (!is.null(event) && is.null(variable[["event"]])) {
    refuse(
      "response",
      "`event` has no use here: {ticked(variable$label)} is not a yes or a no in
       each row.",
      i = "In `cbind(events, others)`, the first column counts the events."
    )
  }
  check_range(values, variable, family, rows)
  list(variable = variable, values = values)
}

# list(event, other); the other is NA if no row has it.
yes_and_no <- function(value, variable, event) {
  if (!is.factor(value)) {
    levels <- as.vector(0:1, typeof(value))
  } else {
    levels <- levels(value)[tabulate(value, nlevels(value)) > 0]
    event <- if (!is.null(event)) tidy_text(as.character(event))
  }
  label <- ticked(variable$label)
  if (length(levels) > 2) {
    refuse(
      "response",
      "The response {label} has {length(levels)} categories, not two:
       {join(quoted(levels))}.",
      i = "To model one against the rest, write
           `I({variable$label} == {quoted(event %||% levels[[2]])})` with
           `family = binomial`.",
      i = "If one of them means missing, set it to NA."
    )
  }
  at <- if (is.null(event)) length(levels) else match(event, levels)
  if (is.na(at) && length(levels) == 1 && is.factor(value)) {
    return(list(event, levels))
  }
  if (is.na(at)) {
    refuse(
      "response",
      "The event {describe_value(event)} is not a value of {label}, which has
       {join(vapply(levels, describe_value, ''))}."
    )
  }
  list(levels[[at]], c(levels[-at], NA)[[1]])
}

check_events <- function(value, variable, rows) {
  label <- ticked(variable$label)
  if (ncol(value) != 2) {
    refuse(
      "response",
      "The response {label} has {ncol(value)} columns.",
      i = "A binomial one has two: `cbind(events, others)`."
    )
  }
  if (min(value) < 0) {
    refuse(
      "response",
      "{label} holds a negative count in {name_rows(rows[by_row(value < 0)])}.",
      i = "It takes the events and the others, which add up to the trials."
    )
  }
}

check_range <- function(values, variable, family, rows) {
  own <- variance_for(family)
  outside <- function(y) {
    y < own$range[[1]] | y > own$range[[2]] | y == 0 & own$positive
  }
  ends <- range(values)
  if (!any(outside(ends))) {
    return()
  }
  wanted <- if (is.finite(own$range[[2]])) {
    paste("from", own$range[[1]], "to", own$range[[2]])
  } else if (own$positive) {
    "above 0"
  } else {
    paste(own$range[[1]], "or more")
  }
  refuse(
    "response",
    "{ticked(variable$label)} must be {wanted} for the {family$name} family, but
     is not in {name_rows(rows[outside(values)])}.",
    i = if (is_binomial(family) && ends[[1]] >= 0) {
      "For events out of trials, write `cbind(events, others)`. For two codes,
       such as 1 and 2, write `factor({variable$label})`."
    } else if (ends[[1]] == 0) {
      "For amounts that may be 0, use `family = \"tweedie\"`; or keep only the
       rows with an amount."
    } else {
      "Correct these values, or set them to NA to leave the rows out."
    }
  )
}

# Equal counts may be unequal rates, and an equal share has both outcomes in it.
check_varies <- function(response, form) {
  ends <- range(response$values)
  family <- form$family
  if (ends[[1]] != ends[[2]]) {
    return()
  }
  variable <- response$variable
  inside <- !ends[[1]] %in% family_range(family)
  if (inside && (length(form$offsets) > 0 || isTRUE(variable$grouped))) {
    return()
  }
  what <- if (isTRUE(variable$grouped)) {
    c("no trial is an event", "every trial is an event")[[1 + ends[[1]]]]
  } else {
    sides <- list(variable[["other"]], variable[["event"]])
    value <- if (!is.null(sides[[2]])) sides[[1 + ends[[1]]]]
    paste("it is always", describe_value(value %||% ends[[1]]))
  }
  refuse(
    "response",
    "The response {ticked(variable$label)} never varies: in the rows used,
     {what}.",
    i = "There is nothing for a model to explain or predict."
  )
}

# 'died = "yes"', or NULL unless each row is a yes or a no.
name_event <- function(response, x = NULL) {
  event <- response[["event"]]
  if (!is.null(event)) {
    name <- sub("^I[(](.*)[)]$", "\\1", display_name(x, plain_name(response)))
    worded <- is.call(response$expr) || name != plain_name(response)
    if (worded && is.logical(event)) {
      paste(c(name, if (!event) "being FALSE"), collapse = " ")
    } else {
      paste(name, "=", describe_value(event))
    }
  }
}

# What a print says of a binomial outcome, from the fit's own rows if any.
describe_event <- function(x) {
  response <- x$blueprint$response
  observed <- x[["observed"]]
  weights <- x[["roles"]][["weights"]]
  trials <- x[["roles"]][["trials"]]
  if (!is.null(trials) && !is.null(observed)) {
    return(paste0(
      "The first column counts the events: ",
      format_count(round(sum(observed * trials))),
      " in ",
      count_of(sum(trials), "trial"),
      "."
    ))
  }
  if (!is.null(response[["event"]])) {
    paste0(
      "The event modelled is ",
      name_event(response, x),
      if (!is.null(observed) && is.null(weights)) {
        paste(", in", count_of(round(sum(observed)), "row"))
      } else if (!is.null(observed)) {
        share <- format_percent(weighted_mean(observed, weights))
        paste(", with", share, "of the weight")
      },
      "."
    )
  }
}

caution_shares <- function(design) {
  family <- design$blueprint[["family"]]
  unknown <- is_binomial(family) && !family$dispersed && is.null(design$weights)
  if (unknown && is.null(design$blueprint$response[["event"]])) {
    paste(
      "Each proportion counts as one trial. Give the numbers of trials as",
      "`weights`; if there are none, use family = quasibinomial."
    )
  }
}

# The values of a response that must be numbers.
as_response <- function(value, response, family = NULL) {
  if (!is.factor(value) && !is.matrix(value)) {
    return(as.double(value))
  }
  label <- ticked(response$label)
  logistic <- if (nlevels(value) == 2 || is_two_counts(value)) {
    "That calls for logistic regression: use `family = binomial`."
  }
  if (is.matrix(value)) {
    refuse(
      "response",
      "The response {label} has several columns.",
      i = "Model one at a time.",
      i = logistic
    )
  }
  last <- quoted(levels(value)[nlevels(value)])
  refuse(
    "response",
    "The response {label} holds categories, not numbers.",
    i = logistic,
    i = if (is.null(family)) {
      "To model the share of rows in one of them by least squares, write
       `I({response$label} == {last})`."
    }
  )
}
