# The fields of an explanation, from the cases that it is fitted to.

infer <- function(
  design,
  solved,
  fitted,
  cases,
  se,
  cluster = number_clusters(cases, list(design$response - fitted), se)
) {
  cross_inference(
    new_inference(design, solved, fitted, se, cluster, serial_time(cases)),
    crossed_clusters(cases, cluster)
  )
}

# `each` has the cases of every imputation, or just the one set of them.
explain_cases <- function(model, each, focus, se, level) {
  designs <- learn_designs(model, 1, each)
  subjects <- find_subjects(focus, designs[[1]]$blueprint)
  subjects <- with_crossings(subjects, designs[[1]], !is.null(focus))
  solved <- fit_each_explained(model, designs)
  analyses <- Map(analyse, list(model), each, designs, solved, se)
  if (length(each) > 1) {
    analyses <- list(pool_analyses(analyses, each[[1]]$pooled, se))
  }
  describe_analysis(analyses[[1]], subjects, se, level)
}

# The `fields` of the fit with its `summaries`; its `cases`, `design` and
# working `inference`; and the least-squares `problem`, which is NULL if every
# case is separated.
analyse <- function(model, cases, design, solved, se) {
  blueprint <- design$blueprint
  fields <- fit_fields(model, cases, design, solved[names(solved) != "working"])
  # Only blocks of time force the residuals.
  cluster <- number_clusters(
    cases,
    list(scaled_residuals(design, solved, fields$fitted)),
    se
  )
  inference <- infer(design, solved, fields$fitted, cases, se, cluster)
  fields <- withhold_unidentified(fields, design)
  linear <- is.null(blueprint[["family"]])
  if (linear && !all(reported_coefficients(blueprint))) {
    fields$within_r_squared <- within_r_squared(
      solved$decomposition,
      blueprint,
      inference$sigma^2 * inference$df
    )
  }
  fields$dependence <- describe_dependence(
    cases,
    cluster,
    !is.null(inference[["drift"]]),
    se
  )
  list(
    fields = fields,
    cases = cases,
    design = design,
    inference = inference,
    problem = if (linear) c(solved, list(design = design)) else solved$working,
    summaries = if (linear) {
      list(
        leverage = inference$leverage,
        sigma = inference$sigma,
        df_residual = inference$df
      )
    } else {
      family_summaries(inference, design, solved)
    }
  )
}

# One analysis that stands for those of `each` imputation.
pool_analyses <- function(each, pooled, se) {
  gather <- function(name) lapply(each, `[[`, name)
  x <- each[[1]]
  x$fields <- pool_fields(gather("fields"))
  summaries <- do.call(Map, c(list(list), gather("summaries")))
  x$summaries <- lapply(summaries, average_of)
  x$summaries$df_residual <- min(unlist(summaries$df_residual))
  if (is.null(x$design$blueprint[["family"]])) {
    x$summaries$sigma <- sqrt(mean(unlist(summaries$sigma)^2))
    pooled$r_squared <- pool_r_squared(gather("fields"))
    for (j in seq_along(each)) {
      each[[j]]$fields$sigma <- summaries$sigma[[j]]
    }
  }
  x$inference <- pool_inference(each, se)
  x$problem$aliases <- pool_aliases(lapply(gather("problem"), `[[`, "aliases"))
  x$fields$pooled <- pooled
  x$fields$inference <- x$inference
  x
}

# On Fisher's scale, as in mice::pool.r.squared().
pool_r_squared <- function(each) {
  own <- vapply(
    each,
    \(x) training_scores(x$observed, x$fitted, x$roles$weights)[["r.squared"]],
    0
  )
  if (isTRUE(all(own >= 0))) tanh(mean(atanh(sqrt(own))))^2 else mean(own)
}

describe_analysis <- function(analysis, subjects, se, level) {
  fields <- analysis$fields
  inference <- analysis$inference
  design <- analysis$design
  problem <- analysis$problem
  blueprint <- design$blueprint
  reported <- reported_coefficients(blueprint)
  inferred <- infer_coefficients(
    inference,
    fields$coefficients,
    level,
    reported
  )
  # A row for every coefficient, blank for those that are not reported.
  table <- inferred$table
  if (!all(reported)) {
    table <- table[match(seq_along(reported), which(reported)), ]
  }

  n_terms <- length(blueprint$terms)
  sets <- c(as.list(seq_len(n_terms)), lapply(subjects, `[[`, "terms"))
  tests <- test_terms(sets, table, inference, problem$design, problem$aliases)
  subjects <- lapply(seq_along(subjects), function(i) {
    c(
      subjects[[i]],
      list(
        test = withhold_thin(table_rows(tests, n_terms + i), se),
        span = value_span(subjects[[i]], design),
        contrast = subject_contrast(
          subjects[[i]],
          fields,
          inference,
          level,
          design
        )
      ),
      compact(list(
        crossing = estimate_crossing(
          subjects[[i]],
          fields,
          inference,
          level,
          design
        )
      ))
    )
  })
  subjects <- without_echoes(subjects)
  # Only cautions read the names from here on.
  table$term <- display_terms(blueprint, table$term)

  each <- imputations_of(fields) %||% list(analysis)
  inflations <- lapply(each, function(one) {
    known_inflation(one$problem, table, one$inference)
  })
  inflation <- function(terms) average_of(lapply(inflations, \(f) f(terms)))
  focal <- term_of_coefficients(blueprint) %in% unlist(sets[-seq_len(n_terms)])
  fields$cautions <- c(
    fields$cautions,
    caution_nickell(design, analysis$cases, table),
    caution_few_imputations(table[focal, ], table$term[focal], length(each)),
    if (!is.null(fields$dependence)) {
      caution_intervals(table, fields$dependence)
    },
    if (is.null(blueprint[["family"]])) {
      caution_means(
        subject_changes(subjects, table, inference, fields),
        blueprint
      )
    },
    diagnose_each(each, table, subjects, inflation)
  )
  kept <- if (length(each) > 1) {
    keep_imputations(c(fields, analysis$summaries))
  } else {
    keep_inference(inference)
  }
  fields$inference <- NULL
  c(
    fields,
    inferred,
    list(
      inference = kept,
      se = se,
      subjects = subjects,
      tests = join_tables(
        list(term = as.character(names(blueprint$terms))),
        table_rows(tests, seq_len(n_terms)),
        list(vif = vapply(seq_len(n_terms), inflation, 0))
      )
    ),
    analysis$summaries
  )
}

# The cautions of the first analysis. One imputation may show a pattern by
# chance, so of several, the last must earn a caution of the same kind.
diagnose_each <- function(each, table, subjects, inflation) {
  look <- function(x) {
    if (is.null(x$design$blueprint[["family"]])) {
      fitted <- x$fields$fitted
      diagnose(x$inference, x$design, fitted, table, subjects, inflation)
    } else if (!is.null(x$problem)) {
      diagnose_family(
        x$inference,
        x$design,
        x$problem,
        table,
        subjects,
        inflation
      )
    }
  }
  found <- look(each[[1]])
  if (length(each) == 1 || length(found) == 0) {
    return(found)
  }
  kind <- function(cautions) sub("[ :].*", "", cautions)
  # What one imputation withholds, all do.
  found[kind(found) %in% c("No", kind(look(each[[length(each)]])))]
}
