# Variance inflation factors, and the caution that they earn.

# A function that gives the generalised variance inflation factor of a set of
# terms: det(S) det(P), for their block of the centred cross-products S and of
# its inverse P. NA without an intercept, where nothing is centred. Absorbed
# factors are taken out first, as the intercept is.
variance_inflation <- function(decomposition, blueprint) {
  log_volume <- function(m) {
    r <- if (ncol(m) > MOST_REFLECTED) decompose_columns(m)$r
    2 * sum(log(abs(diag(r %||% qr(m, LAPACK = TRUE)$qr))))
  }
  within <- 1 + which(are_reported(blueprint))
  term <- replace(blueprint$assign, !decomposition$kept[-1], 0L)
  inflation <- function(terms) {
    own <- 1 + which(term %in% terms)
    if (!blueprint$intercept || length(own) == 0) {
      return(NA_real_)
    }
    exp(
      log_volume(decomposition$r[within, own, drop = FALSE]) +
        log_volume(t(decomposition$inverse[own, , drop = FALSE]))
    )
  }
  widths <- tabulate(term, length(blueprint$terms)) * blueprint$intercept
  own <- 1 + match(seq_along(widths), term)
  single <- colSums(decomposition$r[within, own, drop = FALSE]^2) *
    rowSums(decomposition$inverse[own, , drop = FALSE]^2)
  single[widths != 1] <- vapply(which(widths != 1), inflation, 0)
  function(terms) if (length(terms) == 1) single[[terms]] else inflation(terms)
}

# Sets of terms joined by shared columns. Collinearity within one, as between x
# and its square, is only a matter of coding.
related_terms <- function(inputs) {
  term <- rep(seq_along(inputs), lengths(inputs))
  group <- seq_along(inputs)
  for (sharing in Filter(
    function(x) length(x) > 1,
    split(term, unlist(inputs))
  )) {
    group[group %in% group[sharing]] <- min(group[sharing])
  }
  split(seq_along(inputs), group)
}

caution_collinearity <- function(inflation, blueprint, kept) {
  inputs <- term_inputs(blueprint)
  groups <- related_terms(inputs)
  term <- term_of_coefficients(blueprint)[kept]
  vif <- vapply(
    groups,
    function(terms) inflation(terms)^(1 / max(1, sum(term %in% terms))),
    0
  )
  # Two predictors alone have equal factors, but for rounding.
  high <- intersect(order(-signif(vif, 7)), which(vif > 10))
  if (length(high) == 0) {
    return(NULL)
  }
  names <- vapply(
    groups[high],
    function(terms) {
      paste(
        display_name(blueprint, unique(unlist(inputs[terms]))),
        collapse = "/"
      )
    },
    ""
  )
  paste0(
    "Collinearity: ",
    join(sprintf("%s (VIF %s)", names, format_number(vif[high], 0)), most = 4),
    agree(length(high), " moves", " move"),
    " closely with other predictors, which widens ",
    agree(length(high), "its interval.", "their intervals.")
  )
}

# As variance_inflation(), with NA for terms that the rows can't identify.
known_inflation <- function(problem, table, inference) {
  if (is.null(problem)) {
    return(function(terms) NA_real_)
  }
  blueprint <- problem$design$blueprint
  vif <- variance_inflation(problem$decomposition, blueprint)
  tied <- term_of_coefficients(blueprint)[
    inference$kept & !is.finite(table$estimate)
  ]
  tied <- c(tied, if (any(tied > 0)) blueprint$assign[problem$aliases$columns])
  function(terms) if (any(terms %in% tied)) NA_real_ else vif(terms)
}
