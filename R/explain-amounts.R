# The outcome, and how much it differs, in words.

# Those that were given to the result come before those of the data.
unit_of <- function(variable, x) {
  units <- c(x[["units"]], x$blueprint[["units"]])
  source <- x$blueprint[["lags"]][[plain_name(variable)]]$source
  names <- c(plain_name(variable), variable$label, as.character(source)[1])
  unit <- units[names(units) %in% names]
  shown <- tolower(c(names, display_name(x, names[[1]])))
  if (length(unit) > 0 && !tolower(unit[[1]]) %in% shown) unit[[1]]
}

unit_of_column <- function(name, x) {
  unit_of(list(expr = as.name(name), label = name), x)
}

# What a variable is the logarithm of, or NULL.
name_logged <- function(variable, x) {
  of <- as_logarithm(variable)$of
  if (!is.null(of)) {
    sum <- rlang::is_call(parse_name(of), c("+", "-"), n = 2)
    sum <- sum && !of %in% variable$inputs
    sprintf(if (sum) "(%s)" else "%s", display_name(x, of))
  }
}

# "y (units)", for a result that has a blueprint.
name_outcome <- function(x) {
  unit <- unit_of(x$blueprint$response, x)
  paste0(
    short_labels(display_name(x, response_name(x$blueprint)), 70),
    if (!is.null(unit)) paste0(" (", unit, ")")
  )
}

# What a model compares of the outcome, as it reads after "higher". A rate is
# `per` unit of something.
name_average <- function(x, per = name_exposure(exposure_variables(x), x)) {
  response <- x$blueprint$response
  name <- display_name(x, plain_name(response))
  bare <- sub("^I[(](.*)[)]$", "\\1", name)
  if (!is.null(log_base(x$blueprint))) {
    paste("typical (geometric mean)", name_logged(response, x))
  } else if (models_chance(x$blueprint)) {
    paste(c("chance", name_chance(response, x), per), collapse = " ")
  } else if (is.null(x$blueprint[["family"]])) {
    name
  } else if (is.null(per)) {
    paste("mean", bare)
  } else {
    paste("rate of", bare, per)
  }
}

# The event, as it reads after "chance" or "odds".
name_chance <- function(response, x) {
  event <- response[["event"]]
  name <- sub("^I[(](.*)[)]$", "\\1", display_name(x, plain_name(response)))
  if (rlang::is_call(response$expr, "cbind")) {
    paste("of", display_name(x, label_of(response$expr[[2]])))
  } else if (is.character(event) || isTRUE(event == 0)) {
    named <- name_event(response, x)
    paste(if (endsWith(named, "being FALSE")) "of" else "that", named)
  } else if (is.name(response$expr) || !isTRUE(response[["binary"]])) {
    paste("of", name)
  } else {
    paste("that", name)
  }
}

# "per unit of exposure" or "per year of exposure", for exposure_variables();
# NULL for none.
name_exposure <- function(offsets, x) {
  names <- vapply(
    offsets,
    function(offset) {
      inner <- offset$expr[[2]]
      logged <- rlang::is_call(inner, "log", n = 1)
      if (logged) label_of(inner[[2]]) else paste0("exp(", label_of(inner), ")")
    },
    ""
  )
  if (length(names) == 0) {
    return(NULL)
  }
  unit <- if (length(names) == 1) unit_of_column(names, x)
  paste(
    "per",
    sub("^1 ", "", state_value(1, unit %||% "unit")),
    "of",
    paste(display_name(x, names), collapse = " * ")
  )
}

ESTIMATE_AND_ENDS <- c("estimate", "conf.low", "conf.high")

# "0.9 days lower stay (95% interval 0.3 to 1.5)", from a difference on the
# scale of the coefficients: c(estimate, low, high).
state_difference <- function(values, x) {
  link <- link_name(x)
  base <- log_base(x$blueprint)
  what <- name_average(x)
  if (!is.null(LINKS[[link]]$words)) {
    state_amount(values, x, what = paste(LINKS[[link]]$words, "of the", what))
  } else if (link == "logit") {
    state_ratio(exp(values), x, sub("^chance", "odds", what))
  } else if (link == "log" || !is.null(base)) {
    state_ratio((base %||% exp(1))^values, x, what)
  } else {
    state_gap(values, x, what)
  }
}

state_ratio <- function(values, x, what = NULL) {
  state_amount(100 * (values - 1), x, suffix = "%", what = what)
}

# A difference between means.
state_gap <- function(values, x, what = NULL) {
  if (models_chance(x$blueprint)) {
    state_amount(100 * values, x, "percentage points", what = what)
  } else {
    state_amount(values, x, unit_of(x$blueprint$response, x), what = what)
  }
}

# "a chance of death of 15.0% against 13.4%, 1.6 percentage points higher (95%
# interval ...)", from a row of a contrast under a family.
state_two_means <- function(row, per, x) {
  means <- c(row$mean.to, row$mean.from)
  gap <- c(row$estimate, row$conf.low, row$conf.high)
  chance <- models_chance(x$blueprint)
  if (anyNA(means)) {
    return(state_gap(gap, x, name_average(x, per)))
  }
  response <- x$blueprint$response
  given <- if (!chance) unit_of(response, x)
  unit <- read_unit(given)
  pair <- format_means(means * unit$times, chance)
  pair <- paste(
    with_unit(pair[[1]], unit, if (unit$noun == "%") "%" else ""),
    "against",
    with_unit(pair[[2]], unit)
  )
  stated <- if (chance || is.null(per) || unit$sign != "") {
    c("a", name_average(x, per), "of", pair)
  } else {
    name <- if (is.null(given)) display_name(x, plain_name(response))
    c("a rate of", pair, name, per)
  }
  paste0(
    paste(stated, collapse = " "),
    ", ",
    if (link_name(x) == "log" && !chance && is.finite(log(row$ratio))) {
      state_ratio(c(row$ratio, row$ratio.low, row$ratio.high), x)
    } else {
      state_gap(gap, x)
    }
  )
}

# Places for three digits of a typical mean, and up to two more to tell the
# largest from the smallest.
mean_decimals <- function(means) {
  means <- means[is.finite(means)]
  if (length(means) == 0) {
    return(0)
  }
  typical <- decimals_for(mean(abs(means)))
  min(max(typical, decimals_for(diff(range(means)), 1)), typical + 2)
}

# Chances are percentages.
format_means <- function(means, chance) {
  means <- if (chance) 100 * means else means
  text <- format_number(means, mean_decimals(means))
  ifelse(is.na(means), "", paste0(text, if (chance) "%"))
}

# The estimate and its interval, as "higher" or "lower" of `what`.
state_amount <- function(values, x, unit = NULL, suffix = "", what = NULL) {
  unit <- read_unit(unit)
  values <- values * unit$times
  half <- abs(values[[3]] - values[[2]]) / 2
  decimals <- if (isTRUE(half > abs(values[[1]]) / 100)) {
    decimals_for(half, 2)
  } else {
    decimals_for(values[[1]])
  }
  # An estimate that would round to 0 keeps one digit.
  decimals <- c(
    max(decimals, min(decimals_for(values[[1]], 1), decimals + 2)),
    decimals,
    decimals
  )
  size <- paste0(format_number(abs(values), decimals), suffix)
  side <- ifelse(values < 0, "lower", "higher")
  main <- with_unit(size[[1]], unit, noun_of_change(unit))
  main <- paste(c(main, side[[1]], what), collapse = " ")
  size <- with_unit(size, unit, "")
  if (anyNA(values)) {
    wanders <- isTRUE(x[["dependence"]]$wanders)
    return(paste0(main, if (wanders) " in these rows, perhaps by chance alone"))
  }
  ends <- 1 +
    order(if (side[[2]] == side[[3]]) abs(values[2:3]) else values[2:3])
  if (side[[2]] == side[[3]]) {
    return(sprintf(
      "%s (%s %s to %s)",
      main,
      name_interval(x$level),
      size[[ends[[1]]]],
      size[[ends[[2]]]]
    ))
  }
  sprintf(
    "%s (%s %s lower to %s higher); these data cannot tell that from 0",
    main,
    name_interval(x$level),
    size[[ends[[1]]]],
    size[[ends[[2]]]]
  )
}
