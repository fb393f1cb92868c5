# What other packages need of a fit: its rows, and its estimates as one vector
# whose combinations each have a variance of their own. All their methods, in
# the files beside this one, are registered only when that package is loaded.

is_explanation <- function(x) inherits(x, "twofold_explanation")

# The model's columns in its rows, with any "(weights)". Where imputations give
# the predictors different values, the rows of all of them are stacked.
rows_for_peers <- function(x) {
  check_trained(x)
  each <- list(x)
  if (!is.null(x[["pooled"]])) {
    all <- lapply(restore_imputations(x), `[[`, "fields")
    inputs <- inputs_of(x$blueprint$variables)
    if (!all_alike(lapply(all, function(one) one$frame[inputs]))) {
      each <- all
    }
  }
  frames <- lapply(each, function(one) {
    frame <- own_copy(one$frame)
    frame[["(weights)"]] <- own_copy(one$roles[["weights"]])
    as_data_frame(frame, nobs(x))
  })
  if (length(frames) == 1) frames[[1]] else do.call(rbind, frames)
}

# The columns that the reported terms and the offsets read.
grid_inputs <- function(blueprint) {
  inputs_of(without_absorbed(blueprint)$variables)
}

# The places of the reported coefficients in a solution.
reported_places <- function(blueprint) {
  places <- seq_len(1 + length(blueprint$names))
  drop_unused_intercept(places, blueprint)[reported_coefficients(blueprint)]
}

# The reported coefficients, as adjusted_means() gives means. With `centred`,
# absorbed factors give a first one: what they add to the average row.
parameters_of <- function(x, centred, design = training_design(x)) {
  size <- length(x$solution)
  if (!is.null(imputations_of(x))) {
    each <- lapply(imputations_of(x), function(one) {
      parameters_of(one$fields, centred, one$design)
    })
    return(stack_means(each, size))
  }
  places <- reported_places(x$blueprint)
  mean <- x$solution[places]
  centre <- if (centred && absorbs(x$blueprint)) absorbed_centre(x, design)
  height <- max(length(centre$gradient), size + 1)
  gradients <- matrix(0, height, length(places))
  gradients[cbind(places, seq_along(places))] <- 1
  list(
    mean = c(centre$mean, mean),
    gradients = unname(cbind(centre$gradient, gradients))
  )
}

# Rows whose level is at a limit, as one with no events is, are left out.
absorbed_centre <- function(x, design) {
  shares <- (design[["weights"]] %||% rep(1, design$n)) *
    is.finite(x[["eta"]] %||% 0)
  shares <- shares / sum(shares)
  gradient <- c(1, column_totals(design$columns, shares))
  gradient[reported_places(x$blueprint)] <- 0
  effects <- x[["effects"]][design$absorbed$codes]
  mean <- sum(gradient * x$solution) + sum((shares * effects)[shares > 0])
  if (is.null(design[["absorbed"]]) || !is_explanation(x)) {
    return(list(mean = mean, gradient = c(gradient, 0)))
  }
  own <- seq_along(gradient)
  taken <- level_adjuster(x, design, averages_levels(x))(
    design$absorbed,
    shares
  )
  list(
    mean = mean,
    gradient = c(clean_difference(gradient, taken[own]), taken[-own])
  )
}

refuse_other_variance <- function(x) {
  if (!is_explanation(x)) {
    vcov(x)
  }
  refuse(
    "argument",
    "An explanation has its own standard errors, which another package can't
     work out afresh.",
    i = "Give `se` and `cluster` to `explain_model()`. `vcov()` then has the
         covariance."
  )
}

# The least degrees of freedom of a slope, for what takes only one number.
least_df <- function(x) {
  df <- x$table$df
  slopes <- df[x$table$term != "(Intercept)"]
  min(if (all(is.na(slopes))) df else slopes, Inf, na.rm = TRUE)
}
