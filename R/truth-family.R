# Truths under a family. Their outcomes have the variance sigma^2 V(mean).

# The family that a user gave a truth; NULL for normal noise about a line.
truth_family <- function(family) {
  if (!is.null(force_text(family))) check_drawable(as_family(family))
}

check_drawable <- function(family) {
  if (estimates_theta(family)) {
    refuse(
      "argument",
      "A negative binomial truth needs its theta.",
      i = "Give it as in `family = MASS::negative.binomial(2)`."
    )
  }
  quasi <- isTRUE(startsWith(family$name %||% "", "quasi"))
  if (quasi || !variance_for(family)$drawable) {
    refuse(
      "argument",
      "A truth can't draw outcomes from the {family$name} family.",
      i = "It draws from the binomial, Poisson, negative binomial, Gamma and
           Tweedie families, the last with a power of up to 2."
    )
  }
  family
}

check_sigma_free <- function(family) {
  if (!is_density(family)) {
    refuse(
      "argument",
      "`sigma` has no use in a {family$name} truth: the mean sets the spread.",
      i = if (identical(family$power, 1)) {
        "For counts that vary more, use `family = MASS::negative.binomial(2)`."
      }
    )
  }
}

# Gaussian predictors give the linear predictor every value.
check_unbounded <- function(family) {
  safe <- if (is_binomial(family)) "logit" else "log"
  inside <- identical(family$link, safe) ||
    is_binomial(family) && link_for(family)$chance
  if (!is.null(family) && !inside) {
    refuse(
      "argument",
      "Under the {family$link} link, Gaussian predictors would give some means
       that the {family$name} family can't have.",
      i = if (family$name == "Gamma") {
        "Use `family = \"gamma\"`, which has the log link, or give `x`."
      } else {
        "Use the {safe} link, or give `x`."
      }
    )
  }
}

check_means <- function(mean, family) {
  if (is.null(family)) {
    return(mean)
  }
  ends <- pmin(pmax(family_range(family), -1e50), 1e50)
  bad <- mean < ends[[1]] | mean > ends[[2]] | mean == 0 & is_density(family)
  if (any(bad, na.rm = TRUE)) {
    refuse(
      "value",
      "The truth gives a mean of {sprintf('%.3g', mean[which(bad)[1]])}, which
       no {family$name} outcome can be drawn from.",
      i = "Under a family, a truth's slopes are on the link's scale, and its
           `mean` function gives a probability, a count or an amount."
    )
  }
  mean
}

# The variance of an outcome, or of one trial, about each `mean`.
outcome_variance <- function(family, mean, sigma = 1) {
  sigma^2 *
    if (is.null(family)) {
      1
    } else {
      family_values(replace(family, "link", "identity"), mean)$variance
    }
}

# The columns of the data that take a drawn outcome.
outcome_columns <- function(response) {
  expr <- response$expr
  parts <- if (rlang::is_call(expr, "cbind", n = 2)) as.list(expr)[-1]
  if (rlang::is_call(parts[[2]], "-", n = 2)) {
    less_events <- is.symbol(parts[[2]][[2]]) &&
      identical(parts[[2]][[3]], parts[[1]])
    parts <- if (less_events) parts[1]
  }
  parts <- parts %||% list(expr)
  if (!all(vapply(parts, is.symbol, NA))) {
    refuse(
      "response",
      "Drawn outcomes can't be written back into {ticked(response$label)}.",
      i = "Make the response a column of its own, or `cbind()` of two."
    )
  }
  unname(vapply(parts, as.character, ""))
}

# The data, with the `drawn` outcomes in the form that the response has.
write_outcome <- function(data, response, drawn, trials) {
  columns <- outcome_columns(response)
  if (!is.null(response[["event"]])) {
    sides <- c(response$other, response$event)
    drawn <- (if (is.character(sides)) factor(sides, sides) else sides)[
      drawn + 1
    ]
  }
  data <- set_column(data, columns[[1]], drawn)
  if (length(columns) == 2) {
    data <- set_column(data, columns[[2]], trials - drawn)
  }
  data
}

# As in "binomial outcome, logit link", or "noise SD 2".
describe_noise <- function(truth) {
  family <- truth[["family"]]
  sigma <- if (is.numeric(truth$sigma)) format_value(signif(truth$sigma, 3))
  if (is.null(family)) {
    return(if (!is.null(sigma)) paste("noise SD", sigma))
  }
  spread <- if (!is.null(family$theta)) {
    paste("theta", format_value(signif(family$theta, 3)))
  } else if (is_density(family) && !is.null(sigma)) {
    paste(if (family$power == 2) "coefficient of variation" else "sigma", sigma)
  }
  if (!is.null(truth[["fit"]])) {
    event <- name_event(truth$response)
    return(spread %||% if (!is.null(event)) paste("the event is", event))
  }
  link <- if (truth$kind != "custom") paste(family$link, "link")
  paste(c(paste(family$name, "outcome"), link, spread), collapse = ", ")
}

# The model, as one of the event that the truth's means are chances of.
adopt_event <- function(model, truth) {
  event <- truth$response[["event"]] %||% if (is.null(truth[["fit"]])) 1
  if (!is_binomial(model[["family"]]) || is.null(event)) {
    return(model)
  }
  if (!is.null(model[["event"]]) && model$event != event) {
    refuse(
      "comparison",
      "Its event is {describe_value(model$event)}, but the truth's is
       {describe_value(event)}."
    )
  }
  replace(model, "event", list(event))
}
