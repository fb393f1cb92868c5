# One model at one sample size, made ready for the replicate loop.
#
# An entrant has its `model` and `sampler`; the `names` of its coefficients,
# with their `truth` if they can be compared with it; and a `target`
# (src/simulate.h) whose `map` is NULL where it is judged by predicting the
# `points`. With a `source` or a `stack` (simulate-stack.R) its loop runs in C,
# and otherwise in R. All give the same records.

# Without Sigma or given cases, predictions are judged at this many drawn ones.
DRAWN_POINTS <- 2000L

# Under a family no rotation shortens a fixed design, so past this many of its
# rows, cases are drawn from them.
MOST_OWN_POINTS <- 10000L

# list(data, mean, scale, noise, drawn): the cases over which errors are
# averaged. The squares of `scale` are their shares, by their trials.
test_points <- function(sampler, at) {
  truth <- sampler$truth
  family <- truth[["family"]]
  data <- at %||% truth[["frame"]]
  drawn <- is.null(data) ||
    is.null(at) && !is.null(family) && nrow(data) > MOST_OWN_POINTS
  own <- list(mean = truth[["mean"]], trials = truth[["trials"]])
  if (!is.null(at)) {
    own <- list(mean = true_mean(truth, at))
    check_points(truth, at)
  } else if (drawn) {
    key <- c(sampler$key[[1]], 0L)
    preserve_stream()
    own <- draw_cases(
      list(truth = truth, n = DRAWN_POINTS, replace = TRUE, key = key),
      0
    )
    data <- own$data
  }
  mean <- own[["mean"]] %||% true_mean(truth, data)
  if (length(mean) == 0 || anyNA(mean)) {
    refuse("rows", "`at` needs at least one case, and no missing values.")
  }
  trials <- own[["trials"]] %||% rep(1, nrow(data))
  noise <- outcome_variance(family, mean, true_sigma(truth, data))
  list(
    data = data,
    mean = mean,
    scale = sqrt(trials / sum(trials)),
    noise = noise * trials / mean(trials),
    drawn = drawn
  )
}

check_points <- function(truth, at) {
  if (!is.null(truth[["fit"]])) {
    return(check_new_data(truth$fit, at))
  }
  for (name in intersect(names(truth[["slopes"]]), names(at))) {
    known <- truth[["frame"]][[name]]
    check_column(at[[name]], name, training = known)
  }
}

# `pilot` is a sample that shows the columns, and `points()` gives
# test_points().
new_entrant <- function(model, sampler, pilot, points, given) {
  truth <- sampler$truth
  check_simulable(model, truth)
  model <- adopt_event(model, truth)
  entrant <- list(model = model, sampler = sampler, names = character())
  fixed <- is_fixed(sampler)
  cases <- read_sample(replace(model, "tuning", list(NULL)), pilot)
  # What `.` leaves out as an identifier depends on the rows.
  settled <- fixed ||
    truth$kind == "gaussian" ||
    !"." %in% all.vars(model$formula)
  entrant$known <- if (settled) {
    list(columns = names(pilot), forms = cases$forms)
  }
  if (is_learner(model)) {
    entrant$model <- capture_learner(model, form_inputs(cases$forms[[1]]))
  }
  design <- pilot_design(model, cases, sampler$n)
  blueprint <- design$blueprint
  check_replayable(blueprint$variables)
  stable <- !is.null(design) &&
    (fixed || !varies_by_sample(blueprint, sampler$n))
  if (stable) {
    entrant$names <- reported_names(blueprint)
    entrant$absorbed <- inputs_of(absorbed_variables(blueprint))
    entrant$intercept <- blueprint$intercept
    entrant$truth <- true_coefficients(design, truth)
  }

  shared <- stable && shares_columns(design, truth, fixed)
  plain <- shared && truth$kind == "gaussian"
  target <- if (plain && !given) {
    gaussian_target(truth, plain_columns(blueprint))
  } else if (shared) {
    points_target(blueprint, points())
  } else {
    entrant$points <- points()
    list(map = NULL, shift = NULL)
  }
  entrant$noise <- if (plain) truth$sigma^2 else mean(points()$noise)
  entrant$target <- c(target, coverage_target(entrant))

  if (shared && runs_natively(model)) {
    entrant$method <- native_method(model, design, sampler$n)
    entrant$source <- native_source(sampler, design, plain)
  } else if (!shared) {
    entrant$stack <- new_stack(entrant, design)
  }
  if (!plain || is.null(entrant$source)) {
    check_rows_fit(sampler)
  }
  entrant
}

# Whether C can draw the design's own columns, and judge its coefficients
# without predicting any cases.
shares_columns <- function(design, truth, fixed) {
  blueprint <- design$blueprint
  if (
    !is.null(truth[["family"]] %||% blueprint[["family"]]) || absorbs(blueprint)
  ) {
    return(FALSE)
  }
  switch(
    truth$kind,
    gaussian = is_plain_design(blueprint),
    fixed = fixed || all(vapply(design$values, is.double, NA)),
    FALSE
  )
}

# NULL for a model that has no columns.
pilot_design <- function(model, cases, n) {
  if (has_trait(model, "linear")) {
    # Categories are checked here, unless chance alone could fail the outcome.
    cases$drawn <- if (!is.null(model[["family"]])) TRUE
    learn_design(model, cases$forms[[1]], cases, n)
  }
}

# Whether the columns can mean different things in samples of `n` rows: they
# are learnt from the sample, or it can lack a level of a factor.
varies_by_sample <- function(blueprint, n) {
  blueprint <- without_absorbed(blueprint)
  learnt <- vapply(blueprint$variables, function(v) isTRUE(v$learnt), NA)
  shares <- unlist(lapply(blueprint$variables, function(v) v$coding$share))
  any(learnt) || any(shares * n < 12, na.rm = TRUE)
}

native_source <- function(sampler, design, plain) {
  if (!plain) {
    return(fixed_source(sampler, design$columns, design$offset))
  }
  columns <- plain_columns(design$blueprint)
  gaussian_source(sampler, match(columns, names(sampler$truth$slopes)))
}

check_simulable <- function(model, truth) {
  if (!identical(model$formula[[2]], truth$response$expr)) {
    refuse(
      "comparison",
      "It predicts {ticked(label_of(model$formula[[2]]))}, but the truth is of
       {ticked(truth$response$label)}."
    )
  }
  if (!is.null(model[["weights"]]) || !is.null(model[["subset"]])) {
    refuse("model", "It has weights or a subset. Pass its formula.")
  }
}

# Whether every column is one of a Gaussian truth's own.
is_plain_design <- function(blueprint) {
  exprs <- lapply(blueprint$variables, `[[`, "expr")
  all(lengths(blueprint$terms) == 1) &&
    !absorbs(blueprint) &&
    length(symbol_names(exprs)) == length(exprs)
}

plain_columns <- function(blueprint) {
  inputs_of(blueprint$variables[first_members(blueprint$terms)])
}

gaussian_target <- function(truth, columns) {
  own <- truth$root[, match(columns, names(truth$slopes)), drop = FALSE]
  list(
    map = rbind(c(1, double(ncol(own))), cbind(0, own)),
    shift = c(truth$intercept, truth$root %*% truth$slopes)
  )
}

# Many points are rotated into as few coordinates as there are columns.
points_target <- function(blueprint, points) {
  design <- replay_design(blueprint, points$data, "at")
  if (design$n < nrow(points$data)) {
    refuse("rows", "It can't predict every case of `at`.")
  }
  mean <- points$mean - (design$offset %||% 0)
  columns <- c(
    list(rep(1, design$n)),
    dense_columns(design$columns),
    list(mean)
  )
  joined <- compress_rows(columns) / sqrt(design$n)
  list(
    map = joined[, -ncol(joined), drop = FALSE],
    shift = joined[, ncol(joined)]
  )
}

coverage_target <- function(entrant) {
  model <- entrant$model
  p <- length(entrant$names)
  chooses <- has_trait(model, "span_only") ||
    has_trait(model, "selects") ||
    identical(model[["lambda"]], 0)
  list(
    coefficients = unname(entrant$truth %||% double(p + 1)),
    quantiles = if (chooses && !is.null(entrant$truth)) {
      known <- isFALSE(model[["family"]]$dispersed)
      coverage_quantiles(if (known) Inf else entrant$sampler$n, p)
    }
  )
}
