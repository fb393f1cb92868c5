# The calls into C. Their contracts are in the headers under src/.

session <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  # nolint: object_name_linter.
  session$unforked_pid <- if (is_fork()) 0L else Sys.getpid()
  # marginaleffects takes only the classes that it knows, and those named here.
  known <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(known, "twofold_fit"))
}

# parallel knows its own forks, and Linux marks any with the flag PF_FORKNOEXEC.
is_fork <- function() {
  is_child <- if (isNamespaceLoaded("parallel")) asNamespace("parallel")$isChild
  status <- if (file.access("/proc/self/stat", 4) == 0) {
    sub(".*\\) ", "", readLines("/proc/self/stat"), useBytes = TRUE)
  }
  flags <- as.double(unlist(strsplit(status %||% "", " "))[7])
  (is.function(is_child) && is_child()) || isTRUE(flags %/% 64 %% 2 == 1)
}

# The most doubles in a vector that each choice of kernel allows.
KERNEL_WIDTHS <- c(auto = 8L, avx2 = 4L, portable = 2L)

# OpenMP hangs in a forked child of a process that has used it, through any
# package, so a fork gets one thread.
runtime <- function(progress = NULL) {
  threads <- getOption("twofold.threads", 2L)
  kernel <- getOption("twofold.kernel", "auto")
  if (!identical(list(threads, kernel), list(2L, "auto"))) {
    threads <- check_count(threads, arg = "options(twofold.threads)")
    kernel <- check_choice(
      kernel,
      names(KERNEL_WIDTHS),
      "options(twofold.kernel)"
    )
  }
  forked <- Sys.getpid() != session$unforked_pid
  list(
    threads = if (forked) 1L else min(threads, 256L),
    kernel = kernel,
    width = KERNEL_WIDTHS[[kernel]],
    progress = progress
  )
}

kernel_name <- function() .Call(C_kernel_name, runtime())

is_tidy <- function(text) .Call(C_is_tidy, text)

are_plain <- function(values) .Call(C_are_plain, values %||% list())

native_deviances <- function(family, observed, predicted) {
  .Call(C_deviances, family, observed, predicted)
}

native_discordances <- function(scores, upper, lower, weights, divisor = NULL) {
  .Call(C_discordances, scores, upper, lower, weights, divisor)
}

# `losses` are as from losses_of(), and any in `less` are subtracted from them.
count_cases <- function(losses) {
  NROW(if (is.list(losses)) losses$observed else losses)
}

native_mean_loss <- function(losses, weights, less = NULL) {
  .Call(C_mean_loss, losses, less, weights)
}

case_means <- function(losses) .Call(C_case_means, losses)

# A row for each number in `units`, or else for each case, and a column per run.
loss_totals <- function(
  losses,
  less = NULL,
  centre = 0,
  weights = NULL,
  units = NULL
) {
  .Call(C_loss_totals, losses, less, centre, weights, units)
}

# The variance `between` cases, its `kurtosis`, and the variance `within` one.
native_loss_spread <- function(losses, less) .Call(C_loss_spread, losses, less)

extremes <- function(columns) .Call(C_extremes, columns, runtime())

magnitudes <- function(columns, ends = extremes(columns)) {
  pmax.int(-ends[1, ], ends[2, ])
}

# Without a `family` it is for least squares, whatever the blueprint says.
native_design <- function(design, family = NULL) {
  y <- design$response
  offset <- design$offset
  list(
    columns = design$columns,
    response = if (is.null(offset) || !is.null(family)) y else y - offset,
    weights = design$weights,
    intercept = design$blueprint$intercept,
    absorbed = design[["absorbed"]],
    family = family,
    offset = if (!is.null(family)) offset
  )
}

# `solution` has the intercept first, and 0 for what the model leaves out. With
# an absorbed factor (src/absorbed.h) that is the average intercept, to which
# each level adds its `effects`, if those are given.
linear_predictor <- function(design, solution, effects = NULL) {
  absorbed <- if (!is.null(effects)) design$absorbed
  predicted <- .Call(
    C_predict,
    design$columns,
    design$n,
    solution,
    absorbed,
    c(effects, 0),
    runtime()
  )
  add_offset(predicted, design)
}

# Those of the training design; NULL if it absorbs no factor. `absorbed` is
# list(codes, n_levels), with n_levels + 1 for a level that is unseen.
level_effects <- function(design, solution) {
  absorbed <- design[["absorbed"]]
  if (!is.null(absorbed)) {
    residuals <- design$response - linear_predictor(design, solution)
    means <- native_average_by_level(absorbed, residuals, design$weights)
    means[seq_len(absorbed$n_levels), 1]
  }
}

native_average_by_level <- function(source, values, weights) {
  .Call(C_average_by_level, source, values, weights)
}

add_offset <- function(x, design) {
  if (is.null(design$offset)) x else x + design$offset
}

# Without `refine` the coefficients have only the decomposition's digits.
native_least_squares <- function(design, refine = TRUE) {
  .Call(C_least_squares, native_design(design), refine, runtime())
}

native_family_values <- function(family, eta, y, only_mean) {
  .Call(C_family_values, family, eta, y, only_mean)
}

# The theta of greatest likelihood for these means, sought `near` an earlier
# one.
estimate_theta <- function(design, mean, near) {
  .Call(C_estimate_theta, design$response, design$weights, mean, near)
}

native_reweight <- function(design, family, start, reduce_bias) {
  design <- native_design(design, family)
  .Call(C_reweight, design, start, reduce_bias, runtime())
}

native_refit_jobs <- function(design, family, layout, cells, whole, progress) {
  design <- native_design(design, family)
  .Call(C_refit_jobs, design, layout, cells, whole, runtime(progress))
}

# `options` has the names that the solver's file lists. `margins` is as in
# search_terms().
new_method <- function(
  solver,
  blueprint,
  options = NULL,
  keep = FALSE,
  margins = NULL,
  grid = NULL,
  one_se = FALSE,
  wide = FALSE
) {
  n_terms <- length(blueprint$terms)
  # The columns of absorbed factors are one more term, the first, and kept.
  hidden <- sum(blueprint$assign < 0)
  hidden <- hidden[hidden > 0]
  list(
    solver = solver,
    options = lapply(options, as.double),
    widths = c(hidden, tabulate(blueprint$assign, n_terms)),
    keep = c(rep(1L, length(hidden)), rep_len(as.integer(keep), n_terms)),
    margins = as.integer(margins) - 1L + length(hidden),
    grid = as.double(grid),
    one_se = one_se,
    wide = wide,
    gap_columns = if (fills_gaps(blueprint)) {
      as.integer(are_gap_columns(blueprint))
    },
    fills = NULL
  )
}

search_limit <- function(blueprint, n_train) {
  n_coefficients <- length(blueprint$names) + blueprint$intercept
  .Call(C_search_limit, n_coefficients, as.integer(n_train))
}

# What a solution makes of a column.
USES <- c("left out" = 0, used = 1, aliased = 2)

native_fit_path <- function(method, design, layout, slopes, progress) {
  design <- native_design(design, design$blueprint[["family"]])
  .Call(C_fit_path, method, design, layout, slopes, runtime(progress))
}

native_cross_validate <- function(
  method,
  design,
  layout,
  cells,
  target,
  progress
) {
  design <- native_design(design, design$blueprint[["family"]])
  settings <- runtime(progress)
  .Call(C_cross_validate, method, design, layout, cells, target, settings)
}

native_cross_omit <- function(design, layout, cells, target, omitted) {
  design <- native_design(design)
  .Call(C_cross_omit, design, layout, cells, target, omitted, runtime())
}

# A seed for R's generator, from whole numbers that name what it is for.
branch_seed <- function(...) .Call(C_branch_seed, as.integer(c(...)))

deal_folds <- function(n_units, k) {
  .Call(C_deal, draw_seed(), as.integer(n_units), as.integer(k))
}

native_draw <- function(truth, replicates) {
  .Call(C_draw, truth, as.integer(replicates), runtime())
}

native_draw_outcomes <- function(truth, replicates, mean, trials) {
  .Call(C_draw_outcomes, truth, as.integer(replicates), mean, trials, runtime())
}

native_simulate_stack <- function(
  stack,
  design,
  folds,
  left,
  starts,
  progress
) {
  design <- native_design(design, design$blueprint[["family"]])
  .Call(C_simulate_stack, stack, design, folds, left, starts, runtime(progress))
}

# `x` has a `source`, `method`, `intercept` and `target`, as in new_entrant().
native_simulate <- function(x, starts, progress) {
  .Call(C_simulate, x, starts, runtime(progress))
}

native_cholesky <- function(x) .Call(C_cholesky, x + 0, runtime())

native_svd <- function(joined) .Call(C_svd, joined, runtime())

# A matrix with the columns' cross-products, and no more rows than columns.
compress_rows <- function(columns) {
  if (length(columns[[1]]) <= length(columns)) {
    return(do.call(cbind, unname(columns)))
  }
  .Call(C_triangle, columns, runtime())
}

native_coverage <- function(design, solution, truth) {
  quantiles <- coverage_quantiles(design$n, length(design$columns))
  design <- native_design(design)
  .Call(C_coverage, design, solution, truth, quantiles, runtime())
}

native_record <- function(target, solution, coverage) {
  .Call(C_record, target, solution, coverage, runtime())
}

native_basis <- function(design, decomposition, form) {
  .Call(C_basis, native_design(design), decomposition, form, runtime())
}

# A matrix as the list of columns that C takes.
matrix_columns <- function(m) lapply(seq_len(ncol(m)), function(j) m[, j])

# As `%*%`, without names, and on threads where that repays the call.
multiply <- function(a, b) {
  if (as.double(length(a)) * ncol(b) < 1e4) {
    return(`dimnames<-`(a %*% b, NULL))
  }
  .Call(C_multiply, a, b + 0, runtime())
}

native_combine <- function(basis, m, at = NULL) {
  index <- if (!is.null(at)) as.integer(at) - 1L
  .Call(C_combine, basis, m, index, runtime())
}

native_project <- function(basis, others) {
  .Call(C_project, basis, others, runtime())
}

# The sum of each column, coded or not, times the `values`.
column_totals <- function(columns, values) {
  .Call(C_column_totals, columns %||% list(), values, runtime())
}

# For each code from 0, whether its rows are all in one cluster.
nested_levels <- function(absorbed, cluster) {
  .Call(C_nested_levels, absorbed, cluster)
}

native_rotate <- function(clusters, residuals, level_column) {
  .Call(C_rotate, clusters, residuals, level_column, runtime())
}

native_inflate <- function(clusters, vectors, power) {
  .Call(C_inflate, clusters, vectors, power, runtime())
}

native_survey <- function(clusters, leverage) {
  .Call(C_survey, clusters, leverage, runtime())
}

native_scores <- function(clusters, directions, residuals) {
  .Call(C_scores, clusters, directions, residuals, runtime())
}

native_sandwich <- function(clusters, directions, residuals) {
  .Call(C_sandwich, clusters, directions, residuals, runtime())
}

bound_denominators <- function(clusters, directions, sizes) {
  .Call(C_df_bounds, clusters, directions, sizes, runtime())
}

exact_denominators <- function(clusters, directions, sizes) {
  .Call(C_df_exact, clusters, directions, sizes, runtime())
}

fourth_moments <- function(basis, weights) {
  .Call(C_fourth_moments, basis, weights, runtime())
}

curvature_scores <- function(columns, residuals) {
  .Call(C_curvature_scores, columns, residuals)
}

# For each column, its score and its count of values, as in src/spread.h.
spread_scores <- function(columns, excess) {
  .Call(C_spread_scores, columns, excess)
}

# Copies of plain double vectors, made on threads in one block of memory.
copy_columns <- function(columns) .Call(C_copy_columns, columns, runtime())

# As src/coverage.h takes them, for up to `p` slopes.
coverage_quantiles <- function(n, p) stats::qt(0.975, pmax(n - 0:(p + 1), 1))
