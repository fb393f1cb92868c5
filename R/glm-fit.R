# Fits the design of a generalised linear model.

# What fit_design() gives. `reduce_bias` is TRUE for Firth's estimate, FALSE for
# maximum likelihood, or "auto" for the former where the latter does not exist.
# `start` is an earlier result, on any rows of the same design. It gains
#   eta, deviance   of the training rows; eta has the offset
#   theta           if it was estimated
#   reduced         whether it is Firth's
#   separation      NULL, or as from describe_separation()
fit_glm <- function(design, reduce_bias = "auto", start = NULL) {
  family <- design$blueprint$family
  if (!can_reduce_bias(family)) {
    reduce_bias <- FALSE
  }
  separation <- if (isTRUE(reduce_bias)) start[["separation"]]
  if (!is.null(start[["separation"]]) && !start$reduced) {
    start <- NULL
  }
  if (!isTRUE(reduce_bias)) {
    found <- maximise(design, family, start)
    if (found$ending == "separated") {
      found <- if (isFALSE(reduce_bias)) follow_limit(found, design) else found
      separation <- describe_separation(found, design)
    }
    reduce_bias <- !is.null(separation) && !isFALSE(reduce_bias)
    start <- if (reduce_bias) start_for_firth(found, design)
  }
  if (reduce_bias) {
    found <- reweight(design, family, start, reduce_bias = TRUE)
  }
  solved <- centre_effects(found[c("solution", "effects")], design)
  estimates <- solved$solution
  if (!is.null(separation) && !reduce_bias) {
    estimates[found$undetermined] <- NA
    moved <- separation$columns
    estimates[moved] <- sign(separation$direction[moved]) * Inf
  }
  estimates[1 + found$aliases$columns] <- NA
  compact(list(
    solution = solved$solution,
    coefficients = name_coefficients(estimates, design$blueprint),
    aliases = found$aliases,
    effects = solved$effects,
    eta = found$eta,
    deviance = found$deviance,
    theta = found[["theta"]],
    reduced = reduce_bias,
    separation = separation
  ))
}

# That for only some `terms`, laid out for all the design's columns, with 0 for
# the others. In place of coefficients it has unnamed `estimates`, likewise laid
# out, and it has no aliases.
fit_glm_terms <- function(design, terms) {
  blueprint <- design$blueprint
  own <- c(TRUE, blueprint$assign %in% terms | blueprint$assign < 0)
  widen <- function(x) replace(vector(typeof(x), length(own)), own, x)
  solved <- fit_glm(keep_design_terms(design, terms))
  solved$estimates <- widen(c(if (!blueprint$intercept) 0, solved$coefficients))
  solved$solution <- widen(solved$solution)
  solved$separation <- relay_separation(solved[["separation"]], widen)
  solved[!names(solved) %in% c("coefficients", "aliases")]
}

# The intercept is the average of the absorbed levels' own.
centre_effects <- function(solved, design) {
  absorbed <- design[["absorbed"]]
  if (!is.null(absorbed)) {
    weights <- design$weights
    average <- weighted_mean(solved$effects[absorbed$codes], weights)
    seen <- tabulate(absorbed$codes, absorbed$n_levels) > 0
    solved$effects <- (solved$effects - average) * seen
    solved$solution[[1]] <- solved$solution[[1]] + average
  }
  solved
}

# The linear predictor of any design's rows, with the offset.
link_of <- function(solved, design) {
  eta <- linear_predictor(design, solved$solution, solved[["effects"]])
  separation <- solved[["separation"]]
  if (is.null(separation) || solved$reduced) {
    return(eta)
  }
  moves <- separating_moves(separation, design)
  far <- which(abs(moves) > separation$least_move)
  replace(eta, far, sign(moves[far]) * Inf)
}

# The weighted least-squares problem at the solution, on the cases at `index`:
# those whose eta is finite. Its fit is `working_fitted`.
working_design <- function(design, solved) {
  family <- with_theta(design$blueprint$family, solved[["theta"]])
  eta <- solved[["eta"]] %||% link_of(solved, design)
  index <- seq_len(design$n)
  if (!is.null(solved[["separation"]]) && !solved$reduced) {
    index <- which(is.finite(eta))
    eta <- eta[index]
    own <- take_cases(design, index)
    design[names(own)] <- own
    design[c("frame", "values")] <- lapply(
      design[c("frame", "values")],
      take_rows,
      index
    )
    design$blocks <- lapply(design$blocks, take_columns, index)
  }
  at <- family_values(family, eta)
  design$working_fitted <- eta - (design$offset %||% 0)
  residuals <- (design$response - at$mean) / at$slope
  design$weights <- pmax(
    (design$weights %||% 1) * at$slope * (at$slope / at$variance),
    1e-100
  )
  design$offset <- design$blueprint$family <- NULL
  design$index <- index
  design$response <- design$working_fitted + residuals
  if (solved$reduced) {
    leverage <- leverages(
      design,
      solve_least_squares(design, refine = FALSE)$decomposition
    )
    design$response <- design$response +
      leverage * at$bend / (2 * design$weights)
  }
  design
}
