# anova(). With classical standard errors its tables are R's own, from
# deviances. Otherwise they have the explanation's joint tests.

is_by_deviance <- function(x) x$se == "classical" && has_likelihood_fit(x)

has_likelihood_fit <- function(x) {
  is.null(x[["pooled"]]) && !isTRUE(x[["reduced"]])
}

check_has_tests <- function(x) {
  check_ordinary(x, "tests of its terms")
  if (!inherits(x, "twofold_explanation")) {
    refuse(
      "model",
      "A fit has no standard errors, and so no tests.",
      i = "For a model that you chose in advance, use `explain_model()`."
    )
  }
}

# "F", "Chisq", "Wald" for the explanation's own, or "none".
choose_test <- function(test, x, by_deviance) {
  family <- family_of(x)
  usual <- if (is.null(family) || family$dispersed) "F" else "Chisq"
  test <- if (isFALSE(test)) "none" else force_text(test) %||% usual
  test <- check_choice(test, c("F", "Chisq", "LRT", "none"))
  if (test == "LRT" && !by_deviance) {
    refuse(
      "argument",
      "A likelihood-ratio test needs one fit by maximum likelihood, with
       `se = \"classical\"`.",
      i = "Leave out `test` for a Wald test with this explanation's variance, or
           test `update(x, se = \"classical\")`."
    )
  }
  if (test == "none" || by_deviance) sub("LRT", "Chisq", test) else "Wald"
}

new_anova <- function(table, rows, ...) {
  row.names(table) <- rows
  structure(table, heading = c(...), class = c("anova", "data.frame"))
}

name_table <- function(x) {
  kind <- if (is.null(family_of(x))) "Variance" else "Deviance"
  paste("Analysis of", kind, "Table\n")
}

describe_tests <- function(x) {
  se <- if (is.null(family_of(x))) {
    name_se(x$se, x[["dependence"]], x)
  } else if (isTRUE(x$inference[["family"]]$wider)) {
    paste(
      name_se(x$se, x[["dependence"]], x),
      "The model's own test stands in where its p-value is larger."
    )
  } else {
    describe_family_se(x)
  }
  pooled <- if (!is.null(x[["pooled"]])) {
    paste(", pooled over", x$pooled$m, "imputations")
  }
  wrap(paste0("Wald tests", pooled, ". ", se), 80)
}

wald_columns <- function(tests) {
  new_table(
    "Den Df" = tests$den.df,
    "F value" = tests$statistic,
    "Pr(>F)" = tests$p.value
  )
}

add_deviance_tests <- function(table, test, x) {
  if (test == "none") {
    return(table)
  }
  known <- isFALSE(family_of(x)$dispersed)
  df <- if (known) Inf else residual_df_of(x)
  stats::stat.anova(table, test, dispersion_of(x), df, nobs(x))
}

# What the residual sum of squares gains without the columns at `dropped`. The
# slopes are R^-1 times the effects, so to make some of them 0 takes away the
# effects' part along those rows of R^-1. Its last rows span the last axes.
rise_without <- function(dropped, decomposition) {
  later <- min(dropped):nrow(decomposition$inverse)
  inverse <- decomposition$inverse[later, later, drop = FALSE]
  effects <- backsolve(inverse, decomposition$coefficients[later])
  if (length(later) > length(dropped)) {
    rows <- t(inverse[match(dropped, later), , drop = FALSE])
    effects <- qr.qty(qr(rows, tol = 0), effects)[seq_along(dropped)]
  }
  sum_of_squares(effects)
}

# The deviance and rank with each set of terms. Any theta stays as it is.
deviances_with <- function(x, sets) {
  x$blueprint$family <- family_of(x)
  delayedAssign("design", training_design(x))
  whole <- c(stats::deviance(x), count_coefficients(x))
  assign <- x$blueprint$assign
  quick <- is.null(family_of(x)) && length(x$aliases$columns) == 0
  parts <- if (quick) {
    x[["inference"]][["decomposition"]] %||% native_least_squares(design)
  }
  each <- vapply(
    sets,
    function(terms) {
      dropped <- which(assign > 0 & !assign %in% terms)
      if (length(dropped) == 0) {
        whole
      } else if (quick) {
        whole + c(rise_without(1 + dropped, parts), -length(dropped))
      } else {
        unlist(refit_terms(x, design, terms)[c("deviance", "rank")])
      }
    },
    c(deviance = 0, rank = 0)
  )
  list(deviance = each[1, ], rank = each[2, ])
}

#' @importFrom stats anova
#' @export
anova.twofold_fit <- function(object, ..., test = NULL) {
  fits <- lapply(list(object, ...), upgrade)
  for (i in which(!vapply(fits, inherits, NA, "twofold_fit"))) {
    do.call(check_no_dots, fits[i][nzchar(rlang::names2(fits)[i])])
    refuse_argument(fits[[i]], "...", "results of `explain_model()`")
  }
  lapply(fits, check_has_tests)
  if (length(fits) > 1) {
    return(anova_of_models(unname(fits), test))
  }
  x <- fits[[1]]
  test <- choose_test(test, x, is_by_deviance(x))
  labels <- as.character(names(x$blueprint$terms))
  heading <- c(
    name_table(x),
    paste("Response:", response_name(x$blueprint)),
    describe_absorbed(x$blueprint),
    "Terms added sequentially (first to last)"
  )
  terms <- seq_along(labels)
  if (!is_by_deviance(x)) {
    later <- which(outer(terms, terms, `<`), arr.ind = TRUE)
    tests <- retest_terms(x, as.list(terms), t(later))
    table <- cbind(new_table(Df = tests$df), wald_columns(tests))
    table <- table[if (test == "none") 1 else TRUE]
    return(new_anova(table, labels, heading, describe_tests(x)))
  }
  found <- deviances_with(x, lapply(c(0, terms), seq_len))
  df <- as.integer(diff(found$rank))
  falls <- pmax(-diff(found$deviance), 0)
  if (!is.null(family_of(x))) {
    table <- new_table(
      Df = c(NA, df),
      Deviance = c(NA, falls),
      "Resid. Df" = nobs(x) - found$rank,
      "Resid. Dev" = found$deviance
    )
    table <- add_deviance_tests(table, test, x)
    return(new_anova(table, c("NULL", labels), heading))
  }
  table <- new_table(
    Df = c(df[df > 0], residual_df_of(x)),
    "Sum Sq" = c(falls[df > 0], stats::deviance(x))
  )
  table[["Mean Sq"]] <- table[["Sum Sq"]] / table$Df
  if (test != "none") {
    f <- c(utils::head(table[["Mean Sq"]], -1) / dispersion_of(x), NA)
    table[["F value"]] <- f
    table[["Pr(>F)"]] <- f_tests(f, table$Df, residual_df_of(x))$p.value
  }
  new_anova(table, c(labels[df > 0], "Residuals"), heading)
}

check_same_outcomes <- function(x, y) {
  same <- function(a, b) isTRUE(all.equal(a, b, tolerance = 1e-12))
  weights <- function(fit) fit$roles[["weights"]] %||% rep(1, nobs(fit))
  if (nobs(x) != nobs(y)) {
    refuse(
      "comparison",
      "The models use different rows: {format_count(nobs(x))} and
       {format_count(nobs(y))}.",
      i = "Fit the larger one first. `update(large, . ~ . - z)` keeps its rows."
    )
  }
  differs <- c(
    outcomes = !same(x$observed, y$observed),
    weights = !same(weights(x), weights(y)),
    families = !identical(x$blueprint[["family"]], y$blueprint[["family"]]),
    imputations = !identical(x[["pooled"]]$m, y[["pooled"]]$m)
  )
  if (any(differs)) {
    refuse(
      "comparison",
      "The models have different {names(which(differs))[[1]]}, so neither is a
       special case of the other.",
      i = "`compare_predictions()` compares any models."
    )
  }
}

anova_of_models <- function(fits, test) {
  lapply(fits[-1], check_same_outcomes, x = fits[[1]])
  left <- vapply(fits, function(x) as.double(residual_df_of(x)), 0)
  # Each model and the one before it, the smaller first.
  pairs <- lapply(seq_along(fits)[-1], function(i) {
    pair <- fits[c(i - 1, i)[order(-left[c(i - 1, i)])]]
    if (!is_nested(pair[[1]], pair[[2]])) {
      refuse(
        "comparison",
        "Models {i - 1} and {i} are not nested: neither is a special case of the
         other, so no test compares them.",
        i = "Use `AIC()`, `compare_fits()` or `compare_predictions()`."
      )
    }
    pair
  })
  x <- fits[[which.min(left)]]
  by_deviance <- is_by_deviance(x) && all(vapply(fits, has_likelihood_fit, NA))
  test <- choose_test(test, x, by_deviance)
  family <- x$blueprint[["family"]]
  deviances <- vapply(fits, stats::deviance, 0)
  # Deviances at different thetas can't be subtracted.
  misfits <- if (by_deviance && estimates_theta(family)) {
    vapply(fits, misfit_of, 0)
  } else {
    deviances
  }
  table <- data.frame(
    left,
    deviances,
    c(NA, -diff(left)),
    c(NA, -diff(misfits))
  )
  names(table) <- if (is.null(family)) {
    c("Res.Df", "RSS", "Df", "Sum of Sq")
  } else {
    c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  }
  rows <- as.character(seq_along(fits))
  formulas <- vapply(fits, function(x) label_of(formula(x)), "")
  heading <- c(name_table(x), paste0("Model ", seq_along(fits), ": ", formulas))
  if (test != "Wald") {
    return(new_anova(add_deviance_tests(table, test, x), rows, heading))
  }
  tests <- do.call(rbind, lapply(pairs, \(p) test_nested_fit(p[[1]], p[[2]])))
  table$Df <- sign(table$Df) * c(NA, tests$df)
  table <- cbind(table[1:3], rbind(NA, wald_columns(tests)))
  names(table)[[5]] <- "F"
  notes <- unique(lapply(pairs, function(pair) describe_tests(pair[[2]])))
  new_anova(table, rows, heading, unlist(notes))
}
