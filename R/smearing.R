# Duan's smearing, with the residuals rescaled to each row's spread (spread.R).
#
# A smearing has the `spread`, and the `moments` that untransform() takes: one
# row if that is even, and otherwise a row for each of the spreads in `nodes`.

# `clues_of` is a clue_reader() of the training rows.
learn_smearing <- function(scale, residuals, weights, clues_of, unit = NULL) {
  spread <- learn_spread(residuals, clues_of, unit)
  if (is.null(spread)) {
    return(list(moments = t(smearing_moments(scale, residuals, weights))))
  }
  ends <- range(residuals)
  scaled <- residuals / spread_at(spread, clues_of)
  nodes <- seq(exp(spread$range[[1]]), exp(spread$range[[2]]), length.out = 5)
  moments <- lapply(nodes, function(node) {
    # An outlier among quiet rows must not grow past any residual that was seen.
    smearing_moments(scale, clamp(node * scaled, ends), weights)
  })
  list(spread = spread, nodes = nodes, moments = do.call(rbind, moments))
}

# The mean outcome of a clue_reader()'s rows. No smearing is the plain inverse.
# The rows' errors may be a `stretch` times as wide as the residuals.
smear <- function(smearing, scale, clues_of, stretch = NULL) {
  moments <- smearing$moments
  if (!is.null(smearing$spread)) {
    at <- pmin.int(spread_at(smearing$spread, clues_of), max(smearing$nodes))
    between <- function(y) stats::splinefun(smearing$nodes, y)(at)
    moments <- do.call(
      cbind,
      lapply(matrix_columns(moments), function(y) {
        if (scale$transform == "root") between(y) else exp(between(log(y)))
      })
    )
  }
  if (!is.null(moments) && any(stretch != 1)) {
    moments <- take(moments, rep_len(seq_len(nrow(moments)), length(stretch)))
    moments <- if (scale$transform == "root") {
      moments * stretch^col(moments)
    } else {
      moments^(stretch^2)
    }
  }
  untransform(scale, clues_of(inputs = NULL)$.predicted, moments)
}

# A fit's predicted means in the outcome's own units, for the rows of a design.
# Its `weights`, if any, are those of the rows.
smeared_means <- function(
  fit,
  design,
  predicted = predict_cases(fit, design, "average"),
  scale = invertible_scale(fit$blueprint),
  stretch = NULL
) {
  if (is.null(scale$transform) || is.null(fit$rows)) {
    return(untransform(scale, predicted))
  }
  weighted <- !is.null(design$weights)
  smearing <- remembered(fit, paste("smearing", weighted), {
    weights <- fit$roles$weights
    frame <- fit$frame[inputs_used(fit$model, fit$blueprint, fit$solution)]
    clues_of <- clue_reader(fit$fitted, if (weighted) weights, frame)
    residuals <- fit$observed - fit$fitted
    learn_smearing(scale, residuals, weights, clues_of, fit$roles[["group"]])
  })
  clues_of <- clue_reader(predicted, design$weights, design$frame)
  smear(smearing, scale, clues_of, stretch)
}
