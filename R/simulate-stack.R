# The loop in C for samples whose columns R must compute. A term that gives each
# row its value from that row alone is evaluated once, for many samples stacked
# one after another; simulate-relearn.R has the other terms. Any sample that
# would have other columns, or that C can't settle, is left to the loop in R, so
# the records are the same as there.

# A stack holds no more samples or numbers than these. Beside a sample that
# fills one, the loop in R costs little, and keeps its factors coded.
MOST_STACKED <- c(samples = 1000, numbers = 2^20)

# What the loop needs, from the pilot's `design`; or NULL if the entrant can't
# run so. No path is shown, so tuning is `hasty` (src/solver.h), unless columns
# are learnt, which are tuned as fit() would tune them.
new_stack <- function(entrant, design) {
  model <- entrant$model
  n <- entrant$sampler$n
  blueprint <- design$blueprint
  points <- entrant$points
  width <- length(design$columns) + length(points$data) + 1
  capacity <- min(MOST_STACKED[[1]], MOST_STACKED[[2]] %/% (n * width))
  learnt <- variables_to_relearn(model, blueprint)
  learnt <- learnt[!vapply(blueprint$variables[learnt], has_given_knots, NA)]
  # A fixed design teaches every sample what it taught the pilot.
  relearnt <- if (!is_fixed(entrant$sampler)) learnt
  if (capacity == 0 || !can_stack(model, blueprint, relearnt)) {
    return(NULL)
  }
  at <- attempt(replay_design(blueprint, points$data, "at"))
  if (failed(at) || at$n < length(points$mean) || length(find_unseen(at)) > 0) {
    return(NULL)
  }
  solves <- is.null(blueprint[["family"]]) || has_trait(model, "has_path")
  list(
    blueprint = blueprint,
    method = if (solves) native_method(model, design, n),
    target = stack_target(entrant, at, judged = length(relearnt) == 0),
    relearnt = relearnt,
    at = if (length(relearnt) > 0) at,
    hasty = length(learnt) == 0,
    n_rows = n,
    capacity = capacity
  )
}

# As src/simulate.h takes it, from the design `at` the points. It has none of
# those unless the samples are `judged` in C.
stack_target <- function(entrant, at, judged) {
  family <- at$blueprint[["family"]]
  rows <- seq_len(at$n * judged)
  points <- take_rows(entrant$points[c("mean", "scale")], rows)
  columns <- c(list(rep(1, at$n)), unname(dense_columns(at$columns)))
  target <- entrant$target
  target$map <- do.call(cbind, take_rows(columns, rows))
  if (length(entrant$names) == 0) {
    target$coefficients <- double(length(columns))
  }
  offset <- at$offset[rows]
  if (is.null(family)) {
    target$map <- target$map * points$scale
    target$shift <- (points$mean - (offset %||% 0)) * points$scale
    return(target)
  }
  target$shift <- points$mean * points$scale
  model <- entrant$model
  c(
    target,
    list(
      offset = offset,
      scale = points$scale,
      refits = has_trait(model, "span_only"),
      firth = match(reduce_bias_of(model), c(FALSE, "auto", TRUE)) - 1L,
      dispersed = family$dispersed
    )
  )
}

can_stack <- function(model, blueprint, relearnt) {
  family <- blueprint[["family"]]
  # Only fit() tells whether columns that have no penalty separate the outcomes.
  unpenalised <- !is.null(family) &&
    has_trait(model, "shrinks") &&
    (length(model[["keep"]]) > 0 || identical(model$lambda, 0))
  !is.null(blueprint) &&
    runs_natively(model) &&
    !absorbs(blueprint) &&
    !estimates_theta(family) &&
    !unpenalised &&
    can_relearn(blueprint$variables[relearnt])
}

# A spline's knots are written into its call even where the user gave them all.
has_given_knots <- function(variable) {
  expr <- variable$expr
  rlang::is_call(expr, c("ns", "bs")) &&
    is.symbol(expr[[2]]) &&
    all(c("knots", "Boundary.knots") %in% names(expr)) &&
    !any(all.vars(expr[-2]) %in% variable$inputs)
}

# As run_batches(). A batch is cut at the same replicates wherever it runs.
run_stacks <- function(entrant, starts, progress) {
  capacity <- entrant$stack$capacity
  cuts <- Map(seq.int, starts[-length(starts)], starts[-1] - 1L, capacity)
  batch <- rep(seq_along(cuts), lengths(cuts))
  cuts <- as.integer(c(unlist(cuts), max(starts)))
  share <- function(at) (at - starts[[1]]) / diff(range(starts))
  sums <- NULL
  first <- 1
  while (first < length(cuts)) {
    end <- findInterval(cuts[[first]] + capacity, cuts)
    own <- cuts[first:end]
    more <- run_stack(entrant, own, function(done) {
      progress(share(own[[1]] + done * diff(range(own))))
    })
    if (length(own) == length(cuts) && !anyDuplicated(batch)) {
      return(more)
    }
    sums <- sums %||% matrix(0, nrow(more), max(batch))
    for (k in seq_len(ncol(more))) {
      into <- batch[[first + k - 1]]
      sums[, into] <- sums[, into] + more[, k]
    }
    first <- end
    progress(share(max(own)))
  }
  sums
}

# The sums of the records from each of `starts` to the next.
run_stack <- function(entrant, starts, progress) {
  stack <- entrant$stack
  replicates <- starts[[1]]:(max(starts) - 1L)
  # Whatever is refused here is refused again in R, which names the sample.
  design <- unless_refused(stack_design(entrant, replicates), function(why) {
    NULL
  })
  if (is.null(design)) {
    return(run_in_r(entrant, starts, progress))
  }
  left <- Reduce(
    `|`,
    Map(lacks_levels, design$values, stack$blueprint$variables, stack$n_rows),
    logical(length(replicates))
  )
  # What will be left to R takes most of the time.
  pace <- if (any(left)) 0 else 1
  starts <- starts - starts[[1]]
  relearns <- length(stack$relearnt) > 0
  solved <- native_simulate_stack(
    stack,
    design,
    if (is_tuned(entrant$model)) deal_samples(entrant, design, replicates),
    as.integer(left),
    if (relearns) 0:length(replicates) else starts,
    function(done) progress(pace * done)
  )
  if (relearns) {
    solved <- judge_relearnt(entrant, design$each, solved, starts)
  }
  sums <- solved$sums
  if (length(entrant$names) == 0) {
    sums <- without_slopes(sums, length(design$columns))
  }
  for (k in which(solved$left > 0)) {
    progress(max(pace, (k - 1) / length(replicates)))
    into <- findInterval(k - 1, starts)
    sums[, into] <- sums[, into] + record_in_r(entrant, replicates[[k]])
  }
  sums
}

stack_design <- function(entrant, replicates) {
  blueprint <- entrant$stack$blueprint
  data <- draw_data(entrant$sampler, replicates)
  cases <- read_sample(entrant$model, data, entrant$known)
  frame <- conform_frame(cases$frame[inputs_of(blueprint$variables)], blueprint)
  learnt <- relearn_samples(entrant$stack, frame)
  design <- build_design(blueprint, frame, cases$rows$used, learnt$values)
  design$each <- learnt$blueprints
  check_values(design$values, blueprint$variables, frame, design$rows)
  check_products(design)
  design$columns <- dense_columns(design$columns)
  design$response <- learn_response(blueprint, cases)$values
  design$weights <- cases$roles$weights
  design
}

# For each stacked sample of `n` rows, whether its levels of the variable are
# other than the blueprint's.
lacks_levels <- function(value, variable, n) {
  if (is.null(variable$coding)) {
    return(FALSE)
  }
  size <- length(variable$coding$levels) + 1L
  sample <- (seq_along(value) - 1L) %/% n
  cell <- level_codes(value, variable$coding) + size * sample
  counts <- matrix(tabulate(cell, size * length(value) / n), size)
  counts[size, ] > 0 | colSums(counts > 0) < size - 1
}

# Each row's fold for tuning, as the loop in R deals them.
deal_samples <- function(entrant, design, replicates) {
  n <- entrant$sampler$n
  k <- default_tuning(list(rows = list(used = seq_len(n))))$k
  stratified <- is_binomial(design$blueprint[["family"]])
  preserve_stream()
  deal <- function(i) {
    set_seed(fit_seed(entrant, replicates[[i]]))
    rows <- (i - 1) * n + seq_len(n)
    strata <- if (stratified) {
      event_excess(design$response[rows], design$weights[rows])
    }
    deal_strata(n, k, strata)
  }
  vapply(seq_along(replicates), deal, integer(n))
}

# Sums of records that tally the intercept alone, from those with `p` slopes.
without_slopes <- function(sums, p) {
  tallied <- rep(c(TRUE, logical(p)), length(TALLIES))
  points <- rep(TRUE, nrow(sums) - length(tallied) - 1)
  sums[c(points, tallied, TRUE), , drop = FALSE]
}
