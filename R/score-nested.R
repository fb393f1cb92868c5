# Nested cross-validation (Bates, Hastie and Tibshirani 2024). Within the
# training set of each fold, cross-validation estimates an error, and the fold
# shows by how much it missed. Both need only the fits that leave out one fold
# or two.

NESTED_REPEATS <- 50

check_nestable <- function(split, plan) {
  if (!isTRUE(split[["k"]] %in% 3:20)) {
    refuse(
      "split",
      "Nested intervals need `split_kfold()` with 3 to 20 folds.",
      i = "For other splits, use `interval = \"auto\"`."
    )
  }
  units <- max(plan$group %||% nrow(plan$folds))
  if (units < 2 * split$k) {
    refuse(
      "split",
      "Nested intervals need at least 2 rows or groups in each fold.",
      i = "Use fewer folds."
    )
  }
}

# From one run of K folds. Fit `label` leaves out the folds in held[[label]].
# Cell [i, k] is case i, predicted without its own fold and fold k.
pairs_plan <- function(plan) {
  fold <- plan$folds[, 1]
  k <- max(fold)
  label <- matrix(0L, k, k)
  upper <- which(upper.tri(label, diag = TRUE), arr.ind = TRUE)
  label[upper] <- label[upper[, 2:1]] <- seq_len(nrow(upper))
  as_plan(
    plan,
    "pairs",
    cells = label[fold, ],
    held = Map(c, upper[, 1], upper[, 2]),
    n_train = length(fold) - sum(sort(tabulate(fold), decreasing = TRUE)[1:2]),
    seed = draw_seed()
  )
}

#' @export
training_index.twofold_plan_pairs <- function(plan, run, label) {
  which(!plan$folds[, 1] %in% plan$held[[label]])
}

#' @export
cut_run.twofold_plan_pairs <- function(plan, run, labels) {
  folds <- seq_len(max(plan$folds))
  list(
    part = plan$folds[, 1],
    n_parts = length(folds),
    train = lapply(plan$held[labels], function(held) folds[-held])
  )
}

# What one repeat shows of a loss, given for each cell.
nested_summary <- function(losses, fold, sampling) {
  losses <- matrix(losses, length(fold))
  outer <- losses[cbind(seq_along(fold), fold)]
  by_fold <- vapply(
    seq_len(ncol(losses)),
    function(k) {
      own <- fold == k
      inner <- weighted_mean(losses[!own, k], sampling$weights[!own])
      within <- list(
        weights = sampling$weights[own],
        group = sampling$group[own]
      )
      deviations <- unit_deviations(cbind(outer[own]), within)$deviations
      c(
        inner = inner,
        miss = (inner - weighted_mean(outer[own], within$weights))^2,
        noise = sum(deviations^2) /
          (length(deviations) * (length(deviations) - 1))
      )
    },
    double(3)
  )
  c(
    rowMeans(by_fold),
    outer = weighted_mean(outer, sampling$weights),
    naive = loss_spread(as.matrix(outer), sampling[c("weights", "group")])[[
      "se"
    ]]^2
  )
}

# c(centre, se, df) from the mean of the repeats' summaries. The variance is
# kept between the naive one and K times that.
nested_spread <- function(summary, k) {
  summary <- as.list(summary)
  variance <- (summary$miss - summary$noise) * (k - 1) / k
  bias <- (1 + (k - 2) / k) * (summary$inner - summary$outer)
  c(
    centre = summary$inner - bias,
    se = sqrt(min(max(variance, summary$naive), k * summary$naive)),
    df = Inf
  )
}

# A function like rule_bounds().
nested_bounds <- function(contest) {
  split <- contest$split
  check_nestable(split, contest$plan)
  split$repeats <- 1L
  function(scores, losses, sampling, rivals) {
    total <- 0
    with_progress_bar("Nested cross-validation", function(progress) {
      for (i in seq_len(NESTED_REPEATS)) {
        plan <- pairs_plan(make_plan(split, contest$cases))
        step <- progress_of_step(progress, i, NESTED_REPEATS)
        runs <- add_context(
          run_contest(contest, plan, step),
          "Nested cross-validation leaves out two folds at a time."
        )
        own <- lapply(
          runs[names(losses)],
          losses_of,
          contest$observed,
          metric_of(scores)$loss,
          sampling
        )
        both <- c(
          lapply(own, loss_totals),
          lapply(own, loss_totals, own[[scores$reference]])
        )
        total <<- total +
          vapply(both, nested_summary, double(5), plan$folds[, 1], sampling)
      }
    })
    spreads <- apply(total / NESTED_REPEATS, 2, nested_spread, split$k)
    means <- vapply(losses, mean_loss, 0, sampling$weights)
    estimates <- c(means, means - means[[scores$reference]])
    bounds <- function(j, rivals) {
      half <- half_width(spreads[, j], scores$level, rivals)
      range(spreads["centre", j] + c(-half, half), estimates[[j]])
    }
    units <- loss_spread(losses[[1]], sampling[c("weights", "group")])
    raises <- means *
      few_units_raise(units, scores$level) *
      !metric_of(scores)$loss$ranks
    error <- function(j, rivals) pmax(bounds(j, rivals), 0) + c(0, raises[[j]])
    vapply(
      seq_along(losses),
      function(j) {
        c(error(j, 2), bounds(j + length(losses), rivals), error(j, rivals))
      },
      double(6)
    )
  }
}
