# Confidence intervals for the means of rows, made on the link's scale.

# The lower and upper ends, for `rows` as from rows_to_predict().
confidence_ends <- function(fit, rows, level, on_link) {
  check_confidence(fit)
  if (!is.null(rows[["ahead"]])) {
    refuse(
      "argument",
      "A forecast that rests on other forecasts has no confidence interval.",
      i = "For the range of the outcome, use `interval = \"prediction\"`."
    )
  }
  if (rows$n == 0) {
    return(list(double(), double()))
  }
  eta <- link_values(fit, rows)
  half <- half_widths(fit, rows, level)
  ends <- list(eta - half, eta + half)
  if (on_link) {
    return(ends)
  }
  family <- family_of(fit)
  range <- family_range(family)
  if (is.null(family) && isTRUE(fit$blueprint$response[["binary"]])) {
    range <- c(0, 1)
  }
  ends <- lapply(ends, function(end) {
    mean <- inverse_link(family, end)
    if (link_for(family)$falls) {
      crossed <- which(end * eta <= 0)
      mean[crossed] <- sign(eta[crossed]) * Inf
    }
    mean
  })
  # Wholly outside the range, the model is wrong and its interval says nothing.
  outside <- do.call(pmax.int, ends) < range[[1]] |
    do.call(pmin.int, ends) > range[[2]]
  lapply(ends, function(end) replace(clamp(end, range), which(outside), NA))
}

check_confidence <- function(fit) {
  if (has_trait(fit$model, "given")) {
    refuse(
      "model",
      "A known model has no confidence intervals for its predictions: those take
       the covariances of its coefficients."
    )
  }
  if (!has_trait(fit$model, "prespecified")) {
    refuse(
      "model",
      "This model ({describe_method(fit$model)}) has no confidence intervals.",
      i = "They are for a formula that you chose in advance. For the range of
           new outcomes, use `interval = \"prediction\"`."
    )
  }
}

# The linear predictor of such rows. One that training can't determine has only
# its mean.
link_values <- function(fit, rows) {
  family <- family_of(fit)
  if (is.null(family) || rows$n == 0) {
    return(rows$predicted)
  }
  if (!has_trait(fit$model, "linear")) {
    return(apply_link(family, rows$predicted))
  }
  eta <- link_of(rows$fit, rows)
  other <- which(inverse_link(family, eta) != rows$predicted)
  replace(
    eta,
    other,
    if (length(other) > 0) {
      apply_link(family, rows$predicted[other])
    }
  )
}

# list(fields, design, inference) for the means of rows, in which every absorbed
# level has a column.
row_inference <- function(fit, design = training_design(fit)) {
  if (!is.null(fit[["pooled"]])) {
    each <- lapply(restore_imputations(fit), function(one) {
      row_inference(one$fields, one$design)
    })
    aliases <- pool_aliases(lapply(each, function(one) one$fields$aliases))
    return(list(
      fields = list(aliases = aliases),
      design = each[[1]]$design,
      inference = pool_inference(each, fit$se)
    ))
  }
  solved <- fit
  inference <- fit[["inference"]]
  if (!is.null(design[["absorbed"]])) {
    design <- with_level_columns(design)
    model <- replace(fit$model, "reduce_bias", isTRUE(fit[["reduced"]]))
    solved <- fit_design(model, design)
    inference <- NULL
  }
  inference <- if (is.null(inference)) {
    infer_again(fit, design, solved)
  } else if (!inherits(inference, "twofold_given_inference")) {
    working_inference(inference, design)
  } else {
    inference
  }
  list(fields = solved, design = design, inference = inference)
}

half_widths <- function(fit, rows, level) {
  trained <- remembered(fit, "inference", row_inference(fit))
  design <- trained$design
  if (!is.null(rows[["absorbed"]])) {
    rows <- with_level_columns(rows)
  }
  rows$offset <- NULL
  variance <- function(combinations) {
    if (!design$blueprint$intercept) {
      combinations <- combinations[-1, , drop = FALSE]
    }
    combination_variance(trained$inference, combinations, level, design)
  }
  # A combination's covariance with every other comes too, so a few go at once.
  exact <- function(index) {
    batch <- (seq_along(index) - 1) %/% EXACT$batch
    as.double(unlist(lapply(unique(batch), function(k) {
      found <- variance(row_combinations(rows, index[batch == k]))
      stats::qt((1 + level) / 2, found$df) * found$se
    })))
  }
  half <- rep(NA_real_, rows$n)
  aliases <- trained$fields[["aliases"]]
  open <- seq_len(rows$n)
  if (length(aliases$columns) > 0) {
    open <- which(rowSums(broken_relations(aliases, rows, design)) == 0)
  }
  open <- open[!open %in% unlist(find_unseen(rows))]
  if (length(open) <= EXACT$batch) {
    return(replace(half, open, exact(open)))
  }
  # Only equal rows have equal sums under such irregular coefficients.
  p <- length(rows$columns)
  sizes <- pmax(column_magnitudes(design$columns), 1e-100)
  key <- linear_predictor(rows, c(0, sin(seq_len(p)^2) / sizes))[open]
  twin <- match(key, key)
  first <- open[twin == seq_along(twin)]
  cost <- design$n * (p^2 + EXACT$batch) + EXACT$overhead
  cost <- cost * (fit[["pooled"]]$m %||% 1)
  half[first] <- if (length(first) <= max(EXACT$budget / cost, EXACT$batch)) {
    exact(first)
  } else {
    used <- which(c(design$blueprint$intercept, rep(TRUE, p)))
    used <- setdiff(used, 1 + aliases$columns)
    count <- clamp(EXACT$budget / cost / 4, c(1, 4) * EXACT$batch)
    borrowed_widths(
      take_cases(rows, first),
      remembered(fit, "root", root_of_estimates(p + 1, used, variance)),
      function(index) exact(first[index]),
      c(if (rests_on_many(trained$inference)) BORROWED$few, floor(count))
    )
  }
  replace(half, open, half[open[twin]])
}

# Each row gets its own degrees of freedom if the operations for all of them are
# within this budget, which is a few seconds'.
EXACT <- list(batch = 50, overhead = 3e4, budget = 4e9)

# Beyond it, a `few` rows lend their multipliers to all, if those are this
# `alike` and no case has more `leverage` than this.
BORROWED <- list(few = 8, alike = 1.002, leverage = 0.005)

# No case has a larger share of any estimate than its leverage h, so HC2 gives
# every estimate about 1 / h degrees of freedom at least.
rests_on_many <- function(inference) {
  each <- lapply(inference[["each"]], `[[`, "inference")
  many <- function(own) {
    is.null(own[["cluster"]]) &&
      max(own[["leverage"]] %||% 1) < BORROWED$leverage
  }
  all(vapply(if (length(each) > 0) each else list(inference), many, NA))
}

# What explain_model() would use for a fit's estimates.
infer_again <- function(fit, design, solved) {
  se <- fit[["se"]] %||% "auto"
  cases <- with_copies_under(fit, se)
  if (se == "classical") {
    cases$roles <- cases$roles[intersect("weights", names(cases$roles))]
  }
  if (is.null(family_of(fit)) && is.null(solved[["decomposition"]])) {
    solved <- fit_design(fit$model, design)
  }
  infer(design, solved, fit$fitted, cases, se)
}

# A row's mean takes in its level's intercept, whose variance is known only if
# the level has a column.
with_level_columns <- function(design) {
  blueprint <- design$blueprint
  at <- eliminated_variable(blueprint)
  check_limit(
    eliminated_width(blueprint) + length(design$columns),
    "columns",
    "columns for a confidence interval, with those of the absorbed factors",
    "`explain_means()` gives intervals for means over the absorbed levels."
  )
  columns <- encode_term(at, FALSE, blueprint$variables, design$values)
  design$columns <- c(columns, design$columns)
  design$absorbed <- NULL
  design$blueprint$names <- c(sprintf("| %s", names(columns)), blueprint$names)
  design$blueprint$assign <- c(
    rep(-blueprint$eliminated, length(columns)),
    blueprint$assign
  )
  design
}

# A root of the covariance of the `used` among `size` coefficients in C's
# layout, and flags for those of `unknown` variance. It is found again
# for uncorrelated combinations, so that nothing cancels.
root_of_estimates <- function(size, used, variance) {
  picks <- diag(size)[, used, drop = FALSE]
  covariance <- variance(picks)$covariance
  known <- which(diag(covariance) > 0)
  root <- picks <- picks[, known, drop = FALSE]
  root_of <- function(covariance) {
    scale <- sqrt(pmax(diag(covariance), 1e-200))
    found <- eigen(covariance / outer(scale, scale), symmetric = TRUE)
    lengths <- rep(sqrt(pmax(found$values, 1e-14)), each = length(scale))
    list(
      root = scale * found$vectors * lengths,
      whitening = found$vectors / scale / lengths
    )
  }
  if (length(known) > 0) {
    first <- root_of(covariance[known, known, drop = FALSE])
    again <- variance(picks %*% first$whitening)$covariance
    root <- picks %*% first$root
    root <- if (anyNA(again)) root else root %*% root_of(again)$root
  }
  list(root = root, unknown = seq_len(size) %in% setdiff(used, used[known]))
}

# Half-widths for many rows. Each has its own standard error, and the multiplier
# of the most alike of some rows that are worked out `exact()`. Estimates are
# alike if they are correlated and equally precise. Each of those rows is the
# one least like any before it. Their number is the first of the `counts` at
# which their multipliers agree, or else the last.
borrowed_widths <- function(rows, covariance, exact, counts) {
  root <- covariance$root
  squares <- double(rows$n)
  for (j in seq_len(ncol(root))) {
    squares <- squares + linear_predictor(rows, root[, j])^2
  }
  if (any(covariance$unknown)) {
    sizes <- replace(rows, "columns", list(absolute_columns(rows$columns)))
    squares[linear_predictor(sizes, covariance$unknown + 0) > 0] <- 0
  }
  se <- sqrt(replace(squares, squares == 0, NA))
  log_se <- log(se)
  distance <- Inf * se
  nearest <- rep(NA_integer_, rows$n)
  multipliers <- rep(NA_real_, rows$n)
  for (step in seq_len(max(counts) * !all(is.na(se)))) {
    at <- which.max(distance)
    shares <- root %*% crossprod(root, row_combinations(rows, at)) / se[[at]]
    own <- 1 -
      (linear_predictor(rows, drop(shares)) / se)^2 +
      (log_se - log_se[[at]])^2 / 4
    closer <- which(own < distance)
    distance[closer] <- own[closer]
    nearest[closer] <- at
    if (step %in% counts) {
      tried <- which(tabulate(nearest) > 0)
      multipliers[tried] <- exact(tried) / se[tried]
      ends <- range(multipliers[tried])
      if (isTRUE(ends[[2]] <= BORROWED$alike * ends[[1]])) {
        break
      }
    }
  }
  half <- se * multipliers[nearest]
  left <- which(is.na(half))
  replace(half, left, exact(left))
}

# A column for each of the rows at `index`, in C's layout.
row_combinations <- function(rows, index) {
  values <- lapply(rows$columns, function(column) {
    if (!is.list(column)) {
      return(column[index])
    }
    column$source <- take_source(column$source, index)
    column_values(column)
  })
  do.call(rbind, c(list(1 + 0 * index), values))
}
