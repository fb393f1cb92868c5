# Fits under a family, compared by their deviances and likelihoods.

# list(fits, tests), as tidy() gives them; whether the likelihoods are `alike`,
# all of chances or all of densities; and the sentence on the `event`. NULL for
# least squares.
compare_likelihoods <- function(fits, cases) {
  fits <- Filter(function(fit) !is.null(fit[["eta"]]), fits)
  if (length(fits) == 0) {
    return(NULL)
  }
  # Each model may see its own copies among the rows.
  own_cases <- lapply(stats::setNames(nm = names(fits)), function(name) {
    cases$forms <- cases$forms[name]
    cases$frame <- fits[[name]]$frame
    with_copies(cases)
  })
  apart <- vapply(own_cases, are_independent, NA)
  each <- function(f) vapply(fits, f, 0, USE.NAMES = FALSE)
  misfit <- each(if (all(apart)) misfit_of else function(fit) NA_real_)
  parameters <- each(count_parameters)
  discrete <- each(function(fit) !is_density(fit$blueprint$family))
  list(
    fits = new_table(
      model = names(fits),
      deviance = each(function(fit) fit$deviance),
      parameters = parameters,
      AIC = misfit + 2 * parameters,
      BIC = misfit + log(nobs(fits[[1]])) * parameters
    ),
    tests = test_nested(fits, own_cases),
    alike = length(unique(discrete[!is.na(misfit)])) < 2,
    event = describe_event(fits[[1]])
  )
}

are_independent <- function(cases) {
  !any(c("group", "time", "copies") %in% names(cases$roles))
}

count_coefficients <- function(fit) {
  blueprint <- fit$blueprint
  length(blueprint$names) +
    blueprint$intercept +
    eliminated_width(blueprint) -
    length(fit$aliases$columns)
}

count_parameters <- function(fit) {
  family <- fit$blueprint$family
  if (!has_trait(fit$model, "prespecified")) {
    return(NA_real_)
  }
  spread <- estimates_theta(family) || is_density(family) && family$likelihood
  count_coefficients(fit) + spread
}

is_maximum <- function(fit) has_trait(fit$model, "prespecified") && !fit$reduced

# Minus twice the log-likelihood that glm() gives; NA if there is none.
misfit_of <- function(fit) {
  family <- family_of(fit)
  if (!family$likelihood || !is_maximum(fit)) {
    return(NA_real_)
  }
  weights <- fit$roles[["weights"]] %||% rep(1, length(fit$observed))
  misfit <- suppressWarnings(entry_for(family)$misfit(fit, family, weights))
  if (is.finite(misfit)) misfit else NA_real_
}

# The terms that `large` adds to `small`, if that is all that differs.
added_terms <- function(small, large) {
  read <- function(fit) {
    blueprint <- fit$blueprint
    labels <- variable_labels(blueprint)
    list(
      terms = lapply(unname(blueprint$terms), function(x) sort(labels[x])),
      rest = list(
        has_trait(fit$model, "prespecified"),
        blueprint[c("family", "intercept")],
        sort(labels[c(blueprint$offsets, blueprint[["absorbed"]])])
      )
    )
  }
  a <- read(small)
  b <- read(large)
  if (a$rest[[1]] && identical(a$rest, b$rest) && all(a$terms %in% b$terms)) {
    added <- which(!b$terms %in% a$terms)
    pairs <- contained_terms(large$blueprint)
    # No test is of a term while a higher one that contains it stays.
    if (all(pairs[2, pairs[1, ] %in% added] %in% added)) added
  }
}

test_nested <- function(fits, own_cases) {
  empty <- new_table(
    model = character(),
    smaller = character(),
    df = double(),
    deviance = double(),
    p.value = double(),
    lr.p.value = double()
  )
  tables <- lapply(names(fits), function(name) {
    large <- fits[[name]]
    sets <- Filter(length, lapply(fits, added_terms, large))
    if (length(sets) == 0) {
      return(NULL)
    }
    smaller <- unname(fits[names(sets)])
    cases <- own_cases[[name]]
    joint <- unless_refused(test_added(large$model, cases, unname(sets)))
    ratios <- vapply(smaller, test_ratio, 0, large)
    new_table(
      model = name,
      smaller = names(sets),
      df = count_coefficients(large) - vapply(smaller, count_coefficients, 0),
      deviance = vapply(smaller, `[[`, 0, "deviance") - large$deviance,
      p.value = joint[["p.value"]] %||% NA_real_,
      lr.p.value = if (are_independent(cases)) ratios else NA_real_
    )
  })
  do.call(rbind, c(list(empty), tables))
}

# The joint test that explain_model() would give each set of terms.
test_added <- function(model, cases, sets) {
  design <- learn_design(model, cases$forms[[1]], cases)
  solved <- fit_explained(model, design)
  fitted <- inverse_link(model$family, solved$eta)
  residuals <- list(scaled_residuals(design, solved, fitted))
  cluster <- number_clusters(cases, residuals, "auto")
  inference <- infer(design, solved, fitted, cases, "auto", cluster)
  tested <- term_of_coefficients(design$blueprint) %in% unlist(sets)
  table <- infer_coefficients(
    inference,
    solved$coefficients[tested],
    0.95,
    tested
  )$table
  table <- table[match(seq_along(tested), which(tested)), ]
  problem <- solved$working
  test_terms(sets, table, inference, problem$design, problem$aliases)
}

# The p-value of anova(), by the larger model's dispersion if it has one.
test_ratio <- function(small, large) {
  df <- count_coefficients(large) - count_coefficients(small)
  if (df < 1 || !is_maximum(small) || !is_maximum(large)) {
    return(NA_real_)
  }
  family <- large$blueprint$family
  fall <- if (estimates_theta(family)) {
    misfit_of(small) - misfit_of(large)
  } else {
    small$deviance - large$deviance
  }
  left <- nobs(large) - count_coefficients(large)
  if (!family$dispersed) {
    return(stats::pchisq(fall, df, lower.tail = FALSE))
  }
  dispersion <- sum_of_squares(residuals_of(large, "pearson")) / left
  if (left < 1) {
    NA_real_
  } else {
    stats::pf(fall / df / dispersion, df, left, lower.tail = FALSE)
  }
}
