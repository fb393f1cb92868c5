# Draws from a truth. A sampler is list(truth, n, replace, key).

# The sample sizes, of which a fixed design supplies its own.
check_sizes_of <- function(n, truth) {
  own <- nrow(truth[["frame"]])
  n <- n %||% own
  if (length(n) == 0) {
    refuse("argument", "`n` is needed: the number of rows in a sample.")
  }
  n <- sort(unique(vapply(
    n,
    check_count,
    1L,
    1,
    "n",
    LIMITS$simulated_rows
  )))
  if (!is.null(own) && is.null(truth[["fit"]]) && !identical(n, own)) {
    refuse(
      "argument",
      "This truth's design is fixed at {count_of(own, 'row')}.",
      i = "Leave out `n`."
    )
  }
  n
}

new_samplers <- function(truth, sizes) {
  seed <- draw_seed()
  lapply(sizes, function(n) {
    replace <- !identical(n, nrow(truth[["frame"]]))
    list(truth = truth, n = n, replace = replace, key = c(seed, n))
  })
}

check_rows_fit <- function(sampler) {
  truth <- sampler$truth
  values <- sampler$n *
    max(length(truth[["slopes"]]), length(truth[["frame"]]), 1)
  check_limit(
    values,
    "simulated_values",
    "values in each sample",
    "Use a smaller `n`."
  )
}

# As src/truth.h takes it, for the Gaussian predictors at `columns`.
gaussian_source <- function(sampler, columns) {
  truth <- sampler$truth
  loadings <- rbind(
    cbind(truth$root[, columns, drop = FALSE], truth$root %*% truth$slopes),
    c(double(length(columns)), truth$sigma)
  )
  list(
    key = sampler$key,
    n_rows = sampler$n,
    loadings = loadings,
    intercept = truth$intercept
  )
}

# The same for `columns` of a fixed design.
fixed_source <- function(sampler, columns, offset = NULL) {
  truth <- sampler$truth
  mean <- truth$mean - (offset %||% 0)
  blueprint <- list(intercept = TRUE)
  design <- list(columns = columns, response = mean, blueprint = blueprint)
  list(
    key = sampler$key,
    n_rows = sampler$n,
    loadings = NULL,
    population = native_design(design),
    sigma = truth$sigma,
    replace = sampler$replace
  )
}

# A data frame of the predictors and the outcome.
draw_data <- function(sampler, replicate) {
  truth <- sampler$truth
  if (truth$kind == "gaussian") {
    source <- gaussian_source(sampler, seq_along(truth$slopes))
    columns <- native_draw(source, replicate)
    names(columns) <- c(names(truth$slopes), "y")
    return(as_data_frame(columns, sampler$n))
  }
  if (truth$kind == "fixed") {
    numbers <- list(as.double(seq_along(truth$mean)))
    drawn <- native_draw(fixed_source(sampler, numbers), replicate)
    order <- if (sampler$replace) seq_len(sampler$n) else order(drawn[[1]])
    data <- truth$frame[drawn[[1]][order], , drop = FALSE]
    row.names(data) <- NULL
    response <- drawn[[2]][order]
  } else {
    use_seed(branch_seed(sampler$key, replicate))
    data <- custom_predictors(truth, sampler$n)
    response <- true_mean(truth, data) +
      true_sigma(truth, data) * stats::rnorm(sampler$n)
  }
  scale <- truth[["scale"]]
  data[[truth$response$inputs]] <- if (is.null(scale)) {
    response
  } else {
    untransform(scale, response)
  }
  data
}

custom_predictors <- function(truth, n) {
  data <- run_given("The truth's", "x", truth$x(n))
  if (!is.data.frame(data) || nrow(data) != n || "y" %in% names(data)) {
    refuse(
      "learner",
      "The truth's `x` function must give a data frame of {count_of(n, 'row')},
       with no column `y`."
    )
  }
  data
}

custom_values <- function(truth, name, data, least) {
  values <- run_given("The truth's", name, truth[[name]](data))
  valid <- is.numeric(values) && length(values) %in% c(1, nrow(data))
  if (!valid || !all(is.finite(values) & values >= least)) {
    refuse(
      "learner",
      "The truth's `{name}` function must give a finite number for each
       row{if (least == 0) ', of at least 0' else ''}."
    )
  }
  rep_len(as.double(values), nrow(data))
}

true_mean <- function(truth, data) {
  if (truth$kind == "custom") {
    return(custom_values(truth, "mean", data, -Inf))
  }
  if (!is.null(truth[["fit"]])) {
    return(predict_rows(truth$fit, data, arg = "at"))
  }
  columns <- numeric_predictors(data, names(truth$slopes), "at")
  linear_predictor(
    list(columns = columns, n = nrow(data)),
    c(truth$intercept, truth$slopes)
  )
}

true_sigma <- function(truth, data) {
  if (is.function(truth$sigma)) {
    custom_values(truth, "sigma", data, 0)
  } else {
    truth$sigma
  }
}

#' @rdname truths
#' @export
simulate.twofold_truth <- function(
  object,
  nsim = 1,
  seed = NULL,
  n = NULL,
  ...
) {
  object <- receive(object, ...)
  nsim <- check_count(nsim)
  if (length(n) > 1) {
    refuse_argument(n, "n", "one number")
  }
  use_seed(seed)
  sampler <- new_samplers(object, check_sizes_of(n, object))[[1]]
  check_rows_fit(sampler)
  sets <- lapply(seq_len(nsim) - 1L, draw_data, sampler = sampler)
  if (nsim == 1) sets[[1]] else sets
}
