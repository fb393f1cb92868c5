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

# Whether every sample has the same predictors.
is_fixed <- function(sampler) sampler$truth$kind == "fixed" && !sampler$replace

check_rows_fit <- function(sampler) {
  truth <- sampler$truth
  width <- max(length(truth[["slopes"]]), length(truth[["frame"]]), 1)
  check_limit(
    as.double(sampler$n) * width,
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
    c(double(length(columns)), normal_sigma(truth))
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
  mean <- if (is.null(offset)) truth$mean else truth$mean - offset
  blueprint <- list(intercept = TRUE)
  design <- list(columns = columns, response = mean, blueprint = blueprint)
  list(
    key = sampler$key,
    n_rows = sampler$n,
    loadings = NULL,
    population = native_design(design),
    sigma = normal_sigma(truth),
    replace = sampler$replace
  )
}

# Under a family the outcomes are drawn afterwards, about their means.
normal_sigma <- function(truth) {
  if (is.null(truth[["family"]])) truth$sigma else 0
}

# A data frame of the predictors and the outcome, in which the samples of the
# `replicates` follow one another.
draw_data <- function(sampler, replicates) {
  if (sampler$truth$kind == "custom" && length(replicates) > 1) {
    return(stack_frames(draw_each(sampler, replicates)))
  }
  draw_each(sampler, list(replicates))[[1]]
}

# The same for each element of `replicates`. Only a custom truth uses R's
# stream, which is put back once for them all.
draw_each <- function(sampler, replicates) {
  if (sampler$truth$kind == "custom") {
    preserve_stream()
  }
  lapply(replicates, function(own) {
    add_outcome(draw_cases(sampler, own), sampler, own)
  })
}

add_outcome <- function(drawn, sampler, replicates) {
  truth <- sampler$truth
  data <- drawn$data
  if (!is.null(truth[["family"]])) {
    source <- list(
      key = sampler$key,
      n_rows = sampler$n,
      family = truth$family,
      sigma = truth$sigma
    )
    trials <- drawn[["trials"]]
    y <- native_draw_outcomes(source, replicates, drawn$mean, trials)
    return(write_outcome(data, truth$response, y, trials))
  }
  scale <- truth[["scale"]]
  y <- if (is.null(scale)) drawn$y else untransform(scale, drawn$y)
  set_column(data, truth$response$inputs, y)
}

# list(data, mean, trials, y): the predictors and what they give. `y` is the
# mean with any normal noise. A custom truth takes one replicate at a time, and
# moves R's stream.
draw_cases <- function(sampler, replicates) {
  truth <- sampler$truth
  family <- truth[["family"]]
  n <- sampler$n
  if (truth$kind == "custom") {
    set_seed(branch_seed(sampler$key, replicates))
    data <- custom_predictors(truth, n)
    mean <- true_mean(truth, data)
    y <- if (is.null(family)) mean + true_sigma(truth, data) * stats::rnorm(n)
    return(list(data = data, mean = mean, y = y))
  }
  if (truth$kind == "gaussian") {
    source <- gaussian_source(sampler, seq_along(truth$slopes))
    columns <- native_draw(source, replicates)
    y <- columns[[length(columns)]]
    columns <- stats::setNames(columns[-length(columns)], names(truth$slopes))
    return(list(
      data = as_data_frame(columns, length(y)),
      mean = if (!is.null(family)) check_means(inverse_link(family, y), family),
      y = y
    ))
  }
  numbers <- list(as.double(seq_along(truth$mean)))[sampler$replace]
  drawn <- native_draw(fixed_source(sampler, numbers), replicates)
  rows <- if (sampler$replace) {
    as.integer(drawn[[1]])
  } else {
    sequence(rep(n, length(replicates)))
  }
  list(
    data = as_data_frame(take_rows(c(truth$frame), rows), length(rows)),
    mean = truth$mean[rows],
    trials = truth[["trials"]][rows],
    y = drawn[[length(drawn)]]
  )
}

stack_frames <- function(frames) {
  forms <- lapply(frames, lapply, function(x) list(typeof(x), attributes(x)))
  plain <- function(x) {
    is.atomic(x) && is.null(dim(x)) && is.null(names(x)) && !stats::is.ts(x)
  }
  if (length(unique(forms)) > 1 || !all(vapply(frames[[1]], plain, NA))) {
    refuse("column", "The samples' columns are not all alike.")
  }
  stack <- function(first, j) {
    columns <- lapply(frames, function(frame) unclass(.subset2(frame, j)))
    `attributes<-`(unlist(columns), attributes(first))
  }
  columns <- Map(stack, frames[[1]], seq_along(frames[[1]]))
  as_data_frame(columns, length(columns[[1]]))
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
  family <- truth[["family"]]
  if (truth$kind == "custom") {
    mean <- custom_values(truth, "mean", data, -Inf)
    return(check_means(mean, family))
  }
  if (!is.null(truth[["fit"]])) {
    return(predict_rows(truth$fit, data, arg = "at"))
  }
  columns <- numeric_predictors(data, names(truth$slopes), "at")
  eta <- linear_predictor(
    list(columns = columns, n = nrow(data)),
    c(truth$intercept, truth$slopes)
  )
  check_means(inverse_link(family, eta), family)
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
  sets <- draw_each(sampler, seq_len(nsim) - 1L)
  if (nsim == 1) sets[[1]] else sets
}
