# Runs an entrant's replicates (simulate-entrant.R), in C or in R.

# The records of consecutive batches, summed: a column for each.
run_batches <- function(task, progress, entrants) {
  entrant <- entrants[[task$entrant]]
  starts <- task$starts
  if (!is.null(entrant$source)) {
    return(native_simulate(
      entrant$source,
      entrant$method,
      entrant$intercept,
      entrant$target,
      starts,
      progress
    ))
  }
  do.call(
    cbind,
    lapply(seq_along(starts)[-1], function(k) {
      total <- 0
      for (replicate in starts[[k - 1]]:(starts[[k]] - 1L)) {
        progress((replicate - starts[[1]]) / diff(range(starts)))
        total <- total +
          add_context(
            record_replicate(entrant, replicate),
            paste(
              "Model",
              quoted(entrant$label),
              "failed in replicate",
              paste0(replicate + 1, ".")
            )
          )
      }
      total
    })
  )
}

record_replicate <- function(entrant, replicate) {
  model <- entrant$model
  target <- entrant$target
  design <- NULL
  if (inherits(model, "twofold_known")) {
    fit <- known_fields(model)
  } else {
    # The pilot sample has given any warning about the columns.
    cases <- suppressWarnings(
      read_sample(model, draw_data(entrant$sampler, replicate)),
      classes = "twofold_warning"
    )
    cases$drawn <- TRUE
    use_fixed_stream(branch_seed(entrant$sampler$key, replicate, 1))
    if (inherits(model, "twofold_custom")) {
      fit <- fit_custom(model, cases)
    } else {
      design <- learn_design(model, cases$forms[[1]], cases)
      fit <- c(
        list(model = model, blueprint = design$blueprint),
        fit_design(model, design)
      )
    }
  }
  at <- c(1, 1 + match(entrant$names, fit$blueprint$names))
  aligned <- function(x) replace(x[at], is.na(x[at]), 0)
  b <- aligned(fit[["solution"]] %||% 0)
  u <- if (is.null(target$map)) {
    (predict_points(fit, entrant$points$data) - entrant$points$mean) /
      sqrt(nrow(entrant$points$data))
  } else {
    drop(target$map %*% b) - target$shift
  }
  given <- covered <- 0 * b
  if (!is.null(target$quantiles)) {
    ends <- classical_ends(
      design,
      which(fit$solution[-1] != 0),
      target$quantiles
    )
    given <- aligned(!is.na(ends$low))
    covered <- given *
      (aligned(ends$low) <= target$coefficients &
        target$coefficients <= aligned(ends$high))
  }
  errors <- b - target$coefficients
  c(u, u^2, errors, errors^2, b != 0, given, covered)
}

predict_points <- function(fit, data) {
  if (inherits(fit$model, "twofold_custom")) {
    return(predict_custom(fit, data))
  }
  linear_predictor(replay_design(fit$blueprint, data, "at"), fit$solution)
}

# As src/coverage.h, for least squares on the columns at `chosen`.
classical_ends <- function(design, chosen, quantiles) {
  low <- high <- rep(NA_real_, length(design$columns) + 1)
  design$columns <- design$columns[chosen]
  rank <- length(chosen) + design$blueprint$intercept
  if (rank < design$n) {
    factor <- native_least_squares(design)
    residuals <- design$response - linear_predictor(design, factor$coefficients)
    half <- quantiles[[rank + 1]] *
      sqrt(
        rowSums(uncentre(factor$inverse, factor)^2) *
          sum(residuals^2) /
          (design$n - rank)
      )
    half[diag(factor$r) == 0] <- NA
    low[c(1, 1 + chosen)] <- factor$coefficients - half
    high[c(1, 1 + chosen)] <- factor$coefficients + half
  }
  list(low = low, high = high)
}
