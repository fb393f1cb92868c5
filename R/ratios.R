# Coefficients as ratios, which they are under a log or a logit link.

# What the exponential of a slope is; NULL if it is no ratio.
name_ratio <- function(family) {
  if (identical(family$link, "logit")) {
    "odds ratio"
  } else if (!identical(family$link, "log")) {
    NULL
  } else if (family$variance == "binomial") {
    "risk ratio"
  } else if (counts_events(family)) {
    "rate ratio"
  } else {
    "ratio of means"
  }
}

# As in broom, the standard error and the test stay on the link's scale.
as_ratios <- function(table) {
  own <- intersect(
    c("estimate", "conf.low", "conf.high", "marginal", "full"),
    names(table)
  )
  replace(table, own, lapply(table[own], exp))
}

# For such a table: three digits, or more where the interval is very short.
ratio_decimals <- function(table) {
  three <- decimals_for(table$estimate) - (table$estimate < 1)
  width <- decimals_for(table$conf.high - table$conf.low, 2)
  low <- pmin(decimals_for(table$conf.low, 1), three + 1)
  # With no interval, a ratio still shows how far it is from 1.
  gap <- ifelse(is.na(table$conf.low), decimals_for(table$estimate - 1, 1), 0)
  pmin(pmax(three, width, low, gap, na.rm = TRUE), three + 3)
}

# The same for the ratios that each row of a matrix of coefficients gives.
row_ratio_decimals <- function(values) {
  pmax(
    pmin(row_decimals(values, 2), 5),
    row_decimals(exp(values * is.finite(values)))
  )
}

# A table of the coefficients of `x`, as tidy()'s `exponentiate` asks for it.
# Under a link of a hazard they become hazard ratios.
exponentiated <- function(table, x, exponentiate) {
  if (!check_flag(exponentiate)) {
    return(table)
  }
  family <- family_of(x)
  if (is.null(name_ratio(family)) && !link_for(family)$hazard) {
    refuse(
      "argument",
      "`exponentiate` is not available: estimates are on the model's scale.",
      i = if (is.null(family)) {
        "For a logged response, the sentences give percentages."
      } else {
        "The {family$link} link gives no ratios, but `explain_contrast()` does."
      }
    )
  }
  as_ratios(table)
}
