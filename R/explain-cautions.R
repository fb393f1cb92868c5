# The cautions that a data set earns. ?diagnostics states the thresholds.

diagnose <- function(inference, design, fitted, table, subjects, inflation) {
  if (fits_exactly(inference, design)) {
    return(EXACT_FIT)
  }
  screened <- spaced(design$n, SCREENED_ROWS)
  screened <- as.integer(screened[!screened %in% inference$leverage_one])
  c(
    if (is.null(inference$cluster)) {
      c(
        caution_panel(inference, design, subjects),
        caution_leverage_one(inference, design, table)
      )
    },
    caution_curvature(inference, design, fitted, screened),
    caution_binary(design$blueprint, fitted) %||%
      caution_spread(inference, design, fitted, subjects, screened),
    caution_influence(inference, design, table, subjects),
    caution_collinearity(inflation, design$blueprint, inference$kept)
  )
}

fits_exactly <- function(inference, design, rounding = 1e-13) {
  scale <- sqrt(sum_of_squares(weighted_residuals(design, 0)) / design$n)
  inference$sigma <= rounding * scale
}

EXACT_FIT <- paste(
  "The model fits these rows exactly, so its intervals and p-values mean",
  "nothing. Is the outcome constant, or computed from the predictors?"
)

caution_leverage_one <- function(inference, design, table) {
  lacking <- table$term[is.finite(table$estimate) & is.na(table$std.error)]
  if (length(lacking) == 0 || length(inference$leverage_one) == 0) {
    return(NULL)
  }
  rare_reference <- unlist(Map(
    function(variable, value) {
      coding <- variable$coding
      if (
        identical(coding$contrast, "contr.treatment") &&
          is.null(variable[["absorbed"]]) &&
          sum(level_codes(value, coding) == 1) == 1
      ) {
        sprintf(
          " The reference level of %s, %s, has one row: try relevel().",
          display_name(design, plain_name(variable)),
          coding$levels[[1]]
        )
      }
    },
    design$blueprint$variables,
    design$values
  ))
  paste0(
    "No robust standard error for ",
    join(lacking, most = 4),
    ": ",
    agree(length(lacking), "it depends", "they depend"),
    " on ",
    name_rows(design$rows[inference$leverage_one]),
    ", which the model fits exactly",
    " (leverage one).",
    rare_reference[1]
  )
}

caution_spread <- function(inference, design, fitted, subjects, screened) {
  at <- unlist(lapply(subjects, sole_variable, design$blueprint))
  at <- at[!vapply(design$values[at], is.matrix, NA)]
  values <- c(list(fitted), design$values[at])
  names <- c(
    "the fitted value",
    display_name(design, vapply(design$blueprint$variables[at], plain_name, ""))
  )
  sizes <- abs(inference$residuals[screened]) *
    sqrt(inference$inflation[screened])
  for (i in seq_along(values)) {
    groups <- spread_groups(values[[i]][screened])
    test <- compare_sizes(sizes, groups)
    if (isTRUE(test$p < CLEAR_P / length(values) && test$ratio >= 1.5)) {
      return(paste0(
        "Uneven spread: residuals are ",
        if (test$ratio < 100) {
          paste(format_number(test$ratio, 1), "times as large")
        } else {
          "far larger"
        },
        " where ",
        names[[i]],
        " is ",
        test$largest,
        " ",
        if (test$ratio < 100) "as" else "than",
        " where it is ",
        test$smallest,
        ". ",
        if (inference$se == "classical") {
          "Classical intervals assume even spread: leave out `se`."
        } else {
          "The intervals allow for this."
        }
      ))
    }
  }
}

# Categories as they are, and numbers by thirds.
spread_groups <- function(value) {
  if (!is.double(value)) {
    return(as_categories(value))
  }
  n <- length(value)
  last <- pmax.int(floor(n * 1:2 / 3 + 0.5), 1)
  cuts <- sort.int(value, partial = unique(last))[last]
  # Ties, up to rounding, go where their average rank would.
  above <- function(k) {
    past <- value > cuts[[k]] + 1e-10 * abs(cuts[[k]])
    from <- value >= cuts[[k]] - 1e-10 * abs(cuts[[k]])
    if (3 * (2 * n - sum(past) - sum(from)) > 2 * k * n) from else past
  }
  new_factor(1L + above(1) + above(2), c("low", "middling", "high"))
}

# An analysis of variance of the sizes, on a root scale that tames their skew.
compare_sizes <- function(sizes, groups) {
  source <- list(codes = as.integer(groups), n_levels = nlevels(groups))
  roots <- sqrt(sizes)
  by <- level_means(source, roots)
  used <- which(by$weight >= 5)
  if (length(used) < 2) {
    return(NULL)
  }
  counts <- by$weight[used]
  centres <- by$mean[used]
  between <- sum(counts * (centres - weighted_mean(centres, counts))^2)
  spreads <- level_means(source, (roots - by$mean[source$codes])^2)$mean
  within <- sum(counts * spreads[used])
  df <- c(length(used) - 1, sum(counts) - length(used))
  means <- level_means(source, sizes)$mean[used]
  names(means) <- levels(groups)[used]
  list(
    p = stats::pf(
      (between / df[[1]]) / (within / df[[2]]),
      df[[1]],
      df[[2]],
      lower.tail = FALSE
    ),
    ratio = max(means) / min(means),
    largest = names(which.max(means)),
    smallest = names(which.min(means))
  )
}
