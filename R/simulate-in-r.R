# The replicate loop in R, for any entrant (simulate-entrant.R).

# The sums of the records from each of `starts` to the next.
run_in_r <- function(entrant, starts, progress) {
  sum_batch <- function(first, end) {
    total <- 0
    for (replicate in first:(end - 1L)) {
      progress((replicate - starts[[1]]) / diff(range(starts)))
      total <- total + record_in_r(entrant, replicate)
    }
    total
  }
  do.call(cbind, Map(sum_batch, starts[-length(starts)], starts[-1]))
}

record_in_r <- function(entrant, replicate) {
  add_context(
    record_replicate(entrant, replicate),
    paste0(
      "Model ",
      quoted(entrant$label),
      " failed in replicate ",
      replicate + 1,
      "."
    )
  )
}

fit_seed <- function(entrant, replicate) {
  branch_seed(entrant$sampler$key, replicate, 1)
}

record_replicate <- function(entrant, replicate) {
  model <- entrant$model
  target <- entrant$target
  data <- draw_data(entrant$sampler, replicate)
  cases <- read_sample(model, data, entrant$known)
  use_seed(fit_seed(entrant, replicate))
  design <- learn_design(model, cases$forms[[1]], cases)
  solved <- c(
    list(
      model = model,
      blueprint = design$blueprint,
      observed = design$response
    ),
    design[c("frame", "values")],
    cases[c("rows", "roles")],
    # This fit is not kept, so a learner's needs no copy of what it uses.
    if (is_learner(model)) {
      list(object = train_learner(model, design))
    } else {
      fit_design(model, design)
    }
  )
  if (is.null(target$map)) {
    points <- entrant$points
    errors <- predict_rows(solved, points$data, "average", "at") - points$mean
    target$shift <- -errors * points$scale
  }
  own <- solved$blueprint$names
  align <- aligner(own, entrant$names)
  coverage <- if (!is.null(target$quantiles)) {
    truth <- aligner(entrant$names, own)(target$coefficients)
    lapply(cover_sample(design, solved, truth, reduce_bias_of(model)), align)
  }
  solution <- solved[["solution"]] %||% 0
  separated <- !is.null(solved[["separation"]])
  if (separated && !solved$reduced) {
    far <- solved$separation$columns
    solution[far] <- sign(solved$separation$direction[far]) * Inf
  }
  record <- native_record(target, align(solution), coverage)
  replace(record, length(record), separated)
}

# list(given, covered), as in src/coverage.h and src/coverage_family.h.
cover_sample <- function(design, solved, truth, reduce_bias) {
  family <- design$blueprint[["family"]]
  if (is.null(family) && !absorbs(design$blueprint)) {
    design$columns <- dense_columns(design$columns)
    return(native_coverage(design, solved$solution, truth))
  }
  used <- which(solved$solution[-1] != 0)
  design$columns <- design$columns[used]
  design$blueprint[c("names", "assign")] <-
    take_rows(design$blueprint[c("names", "assign")], used)
  margins <- unless_refused(
    classical_margins(design, reduce_bias),
    function(reason) NULL
  )
  given <- covered <- double(length(solved$solution))
  own <- c(1, 1 + used)[margins$at]
  given[own] <- 1
  errors <- margins$solution[margins$at] - truth[own]
  covered[own] <- abs(errors) <= margins$margin[margins$at]
  list(given = given, covered = covered)
}

# The design's own `solution`, and the `margin` of the coefficients `at` which
# there is an interval; or NULL.
classical_margins <- function(design, reduce_bias) {
  blueprint <- design$blueprint
  family <- blueprint[["family"]]
  working <- design
  if (!is.null(family)) {
    solved <- fit_glm(design, reduce_bias)
    if (!all(is.finite(solved$eta))) {
      return(NULL)
    }
    working <- working_design(design, solved)
  }
  refit <- solve_least_squares(working)
  kept <- refit$decomposition$kept
  df <- design$n - sum(kept) - eliminated_width(blueprint)
  dispersed <- is.null(family) || family$dispersed
  if (!all(kept[-1]) || dispersed && df <= 0) {
    return(NULL)
  }
  squares <- if (is.null(family)) {
    (design$response - fitted_values(design, refit$solution))^2
  } else {
    at <- family_values(family, solved$eta)
    (design$weights %||% 1) * (design$response - at$mean)^2 / at$variance
  }
  inverse <- uncentre(refit$decomposition$inverse, refit$decomposition)
  list(
    solution = if (is.null(family)) refit$solution else solved$solution,
    margin = sqrt(
      rowSums(inverse^2) * if (dispersed) sum(squares) / df else 1
    ) *
      stats::qt(0.975, if (dispersed) df else Inf),
    at = c(blueprint$intercept && !absorbs(blueprint), kept[-1])
  )
}

# A function that takes values for the intercept and the columns `from` to those
# for the columns `to`, with 0 for a column that `from` lacks.
aligner <- function(from, to) {
  at <- c(1, 1 + match(to, from))
  function(x) replace(x[at], is.na(x[at]), 0)
}
