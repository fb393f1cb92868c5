# Rows that move a coefficient on their own.

# Up to 100 cases whose DFFITS pass the `threshold`, the largest first: where
# they are `at`, and without each, its `error` and the fit's `sigma`.
influential_cases <- function(inference, threshold) {
  squares <- inference$sigma^2 * inference$df
  deleted <- function(residuals, inflation, leverage) {
    error <- residuals * inflation
    left <- pmax.int(squares - residuals * error, 1e-12 * squares)
    sigma <- pmax.int(
      sqrt(left / (inference$df - 1)),
      inference[["least_sigma"]] %||% 0
    )
    list(
      error = error,
      sigma = sigma,
      dffits = abs(error) * sqrt(leverage) / sigma
    )
  }
  each <- inference[c("residuals", "inflation", "leverage")]
  basis <- inference$basis
  most <- magnitudes(each[1:2])
  worst <- deleted(most[[1]], most[[2]], basis$most_leverage)
  if (worst$dffits <= threshold) {
    return(NULL)
  }
  # No row's sigma is less than that.
  index <- which(
    abs(each$residuals * each$inflation * sqrt(each$leverage)) >
      threshold * worst$sigma
  )
  each <- take_rows(each, index)
  if (!is.null(basis[["absorbed"]])) {
    # A level's share of the leverage moves no slope.
    each$leverage <- pmax.int(
      each$leverage - level_values(basis, index)^2,
      0
    )
  }
  found <- do.call(deleted, each)
  at <- which(found$dffits > threshold)
  at <- utils::head(at[order(-found$dffits[at])], 100)
  c(list(at = index[at]), take_rows(found, at))
}

# Looks at the coefficients of one-column terms: those of a factor's rare levels
# always rest on a few rows. DFFITS bounds every DFBETAS, so it picks the
# candidates.
caution_influence <- function(inference, design, table, subjects) {
  term <- term_of_coefficients(design$blueprint)
  watched <- (term > 0 &
    !term %in% term[duplicated(term)] &
    !is.na(table$std.error))[inference$kept]
  if (!any(watched) || inference$df < 2) {
    return(NULL)
  }
  threshold <- max(1, 6 / sqrt(design$n))
  deleted <- influential_cases(inference, threshold)
  at <- deleted$at
  if (length(at) == 0) {
    return(NULL)
  }

  directions <- inference$directions[, watched, drop = FALSE]
  dfbetas <- abs(
    rows_of_basis(inference$basis, at, unit_length(directions)) *
      (deleted$error / deleted$sigma)
  )
  if (!any(dfbetas > threshold)) {
    return(NULL)
  }
  focal <- term[inference$kept][watched] %in%
    unlist(lapply(subjects, `[[`, "terms"))
  priority <- dfbetas *
    (dfbetas > threshold) *
    ifelse(focal, 1e6, 1)[col(dfbetas)]
  worst <- arrayInd(which.max(priority), dim(dfbetas))
  index <- at[[worst[[1]]]]
  coefficient <- table[inference$kept, ][watched, ][worst[[2]], ]
  without <- coefficient$estimate -
    rows_of_basis(inference$basis, index, directions)[[worst[[2]]]] *
      deleted$error[[worst[[1]]]]
  rows <- design$rows[union(index, at[rowSums(dfbetas > threshold) > 0])]
  ratio <- inference[["ratio"]]
  decimals <- estimate_decimals(coefficient)
  if (!is.null(ratio)) {
    coefficient <- as_ratios(coefficient)
    decimals <- ratio_decimals(coefficient)
    without <- exp(without)
  }
  paste0(
    "Influential ",
    name_rows(rows),
    ": without ",
    if (length(rows) > 1) name_rows(rows[[1]]) else "it",
    ", the ",
    ratio %||% "coefficient",
    " of ",
    coefficient$term,
    " would be ",
    if (!is.null(inference[["family"]])) "about ",
    format_number(without, decimals),
    ", not ",
    format_number(coefficient$estimate, decimals),
    "."
  )
}
