# A stack (simulate-stack.R) whose columns each sample learns for itself, as it
# does a spline's knots. R learns those variables sample by sample, and C fits
# the whole stack. Coefficients then mean something else in each sample, so C
# hands them back, and R predicts the test points with that sample's columns.

# Whether such variables keep their columns, whatever the sample.
can_relearn <- function(variables) {
  all(vapply(variables, function(v) is.null(v$coding), NA))
}

# list(blueprints, values): each sample's blueprint, and the stacked values of
# the variables, which are NULL for those that are not learnt again.
relearn_samples <- function(stack, frame) {
  blueprint <- stack$blueprint
  which <- stack$relearnt
  values <- vector("list", length(blueprint$variables))
  if (length(which) == 0) {
    return(list(values = values))
  }
  frame <- frame[inputs_of(blueprint$variables[which])]
  used <- seq_len(stack$n_rows)
  learnt <- lapply(seq(0, NROW(frame[[1]]) - 1, stack$n_rows), function(first) {
    own <- list(
      frame = take_rows(frame, first + used),
      rows = list(used = used)
    )
    learn_blueprint(blueprint, own, which)
  })
  values[which] <- lapply(seq_along(which), function(k) {
    each <- lapply(learnt, function(own) own$values[[k]])
    width <- NCOL(stack$at$values[[which[[k]]]])
    if (!all(vapply(each, is.double, NA) & vapply(each, NCOL, 1L) == width)) {
      refuse("column", "The samples' columns are not all alike.")
    }
    if (is.matrix(each[[1]])) do.call(rbind, each) else unlist(each)
  })
  list(blueprints = lapply(learnt, `[[`, "blueprint"), values = values)
}

# As native_simulate_stack() gives them, from what it `solved` with no points
# and a batch for each sample: the errors in those records are the coefficients.
# A sample that can't predict every point is `left` too.
judge_relearnt <- function(entrant, blueprints, solved, starts) {
  stack <- entrant$stack
  points <- entrant$points
  at <- stack$at
  size <- length(at$columns) + 1
  changed <- terms_using(at$blueprint$terms, stack$relearnt)
  blocks <- replace(at$blocks, changed, list(NULL))
  into <- findInterval(seq_along(blueprints) - 1, starts)
  errors <- squares <- matrix(0, at$n, length(starts) - 1)
  judge <- function(blueprint, solution) {
    values <- at$values
    for (i in stack$relearnt) {
      own <- blueprint$variables[[i]]
      value <- evaluate_in(own$replay, at$frame[own$inputs], blueprint$env)
      values[[i]] <- as_value(value, own$label, blueprint$env)
    }
    own <- rebuild_design(at, blueprint, values, blocks)
    mean <- inverse_link(blueprint[["family"]], linear_predictor(own, solution))
    (mean - points$mean) * points$scale
  }
  use_settings(at$blueprint$env$.settings)
  for (k in which(solved$left == 0)) {
    u <- attempt(judge(blueprints[[k]], solved$sums[seq_len(size), k]))
    if (failed(u) || !is.finite(sum(u))) {
      solved$left[[k]] <- 1L
      solved$sums[, k] <- 0
      next
    }
    errors[, into[[k]]] <- errors[, into[[k]]] + u
    squares[, into[[k]]] <- squares[, into[[k]]] + u^2
  }
  tallies <- unname(t(rowsum(t(solved$sums), into)))
  list(sums = rbind(errors, squares, tallies), left = solved$left)
}
