# Rows that seem to depend on one another, though no cluster was given.

CLEAR_P <- 0.01

# A factor with fewer levels is no candidate: clusters so few can't be used.
LEAST_PANEL_UNITS <- 10

# A variance must be so many times as large among clusters.
LEAST_PANEL_RATIO <- 1.5

# A factor's own coefficients take out each level's mean residual, but rows may
# still err together along another predictor. Then the sums of an estimate's
# scores within levels are larger than independent rows would make them.
caution_panel <- function(inference, design, subjects) {
  blueprint <- design$blueprint
  counts <- vapply(blueprint$variables, function(v) length(v$coding$levels), 0L)
  factors <- which(counts >= LEAST_PANEL_UNITS & counts <= design$n / 3)
  if (length(factors) == 0) {
    return(NULL)
  }
  term <- term_of_coefficients(blueprint)
  own <- vapply(
    blueprint$terms,
    function(members) any(members %in% factors),
    NA
  )
  focal <- setdiff(unlist(lapply(subjects, `[[`, "terms")), which(own))
  watched <- utils::head(which(term[inference$kept] %in% focal), 10)
  if (length(watched) == 0) {
    return(NULL)
  }
  directions <- inference$directions[, watched, drop = FALSE]
  rows <- if (is_hc2(inference$se)) {
    inference$clusters
  } else {
    diagonal_clusters(inference, NULL, 0.5)
  }
  apart <- diag(sandwich_of(rows, directions))
  ratios <- vapply(
    factors,
    function(at) {
      codes <- level_codes(
        design$values[[at]],
        blueprint$variables[[at]]$coding
      )
      levels <- cases_in_clusters(inference$basis, number_groups(codes))
      ratio <- diag(native_sandwich(levels, directions, rows$residuals)) / apart
      if (!any(ratio >= LEAST_PANEL_RATIO, na.rm = TRUE)) {
        return(0)
      }
      levels$variances <- rows$residuals^2
      levels$inflation <- inference$inflation
      df <- 1 /
        bound_denominators(levels, directions, rep(1L, length(apart)))[3, ]
      p <- stats::pchisq(ratio * df, df, lower.tail = FALSE)
      max(ratio[which(p < CLEAR_P / (length(watched) * length(factors)))], 0)
    },
    0
  )
  if (max(ratios) >= LEAST_PANEL_RATIO) {
    variable <- blueprint$variables[[factors[[which.max(ratios)]]]]
    name <- held_name(variable)
    parts <- variable[["parts"]] %||% list(as.name(name))
    if (length(parts) > 1) {
      parts <- list(as.call(c(quote(interaction), parts)))
    }
    paste0(
      "Rows with the same ",
      display_name(blueprint, name),
      " err together, which these intervals ignore: a standard error may be ",
      format_number(sqrt(max(ratios)), 1),
      " times as large. Give `cluster = ",
      label_of(parts[[1]]),
      "`."
    )
  }
}
