# The baseline of a comparison: no predictors, but the models' family and any
# offset that they were all given. Where that is the logarithm of an exposure,
# it predicts the exposure times one `rate`.

# list(model, form, scale, exposure, offset), for a contest's `forms` and its
# shared_outcome(). It gets no offset that is unknown within the plan's `reach`.
new_baseline <- function(forms, outcome, cases, reach = NULL) {
  offsets <- lapply(forms, function(form) {
    labels <- variable_labels(form)[form$offsets]
    waits <- function(i) waits_within(form, reach, form$variables[[i]]$inputs)
    replace(labels, vapply(form$offsets, waits, NA), NA)
  })
  responses <- lapply(forms, function(form) form$response$expr)
  shared <- if (length(unique(responses)) == 1) Reduce(intersect, offsets)
  shared <- shared[!is.na(shared)]
  first <- which.max(lengths(lapply(forms, `[[`, "family")) > 0)
  form <- if (length(shared) > 0) forms[[first]] else outcome$form
  form$offsets <- form$offsets[offsets[[first]] %in% shared]
  form <- keep_terms(without_absorbed(form), integer())
  form$intercept <- TRUE
  family <- form[["family"]]
  rate <- if (is.null(family)) {
    !is.null(exposure_offset(form, outcome$values))
  } else {
    length(shared) > 0 && family$link == "log" && !is_binomial(family)
  }
  model <- bare_model(c("baseline", "ols"), rate = rate)
  model$family <- family
  scale <- if (length(shared) > 0) outcome$scales[[first]]
  offset <- if (length(shared) > 0) offset_in(form, cases)
  list(
    model = model,
    form = form,
    scale = scale,
    exposure = if (rate) exp(offset),
    offset = if (!rate && is.null(scale)) offset
  )
}

offset_in <- function(form, cases) {
  values <- learn_values(form$variables[form$offsets], form, cases)$values
  if (all(vapply(values, is.double, NA))) Reduce(`+`, values)
}

# A model with no terms can rank rows only by their offset. Its held-out
# predictions would rank them by their training sets' means too, which are
# lowest where the held-out outcomes are highest.
ranking_without_terms <- function(model, design) {
  blueprint <- design$blueprint
  if (
    length(blueprint$terms) > 0 ||
      absorbs(blueprint) ||
      !has_trait(model, "linear")
  ) {
    return(NULL)
  }
  offset <- design$offset %||% double(design$n)
  family <- blueprint[["family"]]
  if (isTRUE(model[["rate"]]) || identical(family$link, "log")) {
    exp(offset)
  } else if (link_for(family)$falls) {
    -offset
  } else {
    offset
  }
}

#' @export
traits.twofold_baseline <- function(model) c(NextMethod(), "takes_exposure")

#' @export
cross_predict.twofold_baseline <- function(
  model,
  design,
  plan,
  progress,
  digest = NULL
) {
  family <- design$blueprint[["family"]]
  is_mean <- is.null(design$offset) || model$rate && is.null(family$theta)
  if (!is.null(family) && !is_mean) {
    own <- bare_model("glm", family = family, reduce_bias = "auto")
    return(cross_predict(own, design, plan, progress, digest))
  }
  # The family's estimate is then a weighted mean, of outcomes or of rates.
  design$blueprint$family <- NULL
  exposure <- 1
  rate <- model$rate && !is.null(design$offset)
  if (rate) {
    exposure <- exp(design$offset)
    design$response <- design$response / exposure
    design$weights <- (design$weights %||% 1) * exposure
    design$offset <- NULL
  }
  in_amounts <- if (rate && !is.null(digest)) {
    function(fitted, train, ...) digest(fitted * exposure[train], train, ...)
  }
  averaged <- design
  if (rate && !is.null(family$power)) {
    averaged$weights <- design$weights * exposure^(1 - family$power)
  }
  run <- cross_predict(
    bare_model("ols"),
    averaged,
    plan,
    progress,
    in_amounts %||% digest
  )
  if (isTRUE(model[["median"]])) {
    run$median <- exposure * add_offset(held_out_medians(design, plan), design)
  }
  for (field in c("predicted", "fitted")[rate]) {
    run[[field]] <- if (!is.null(run[[field]])) exposure * run[[field]]
  }
  run
}

# For each cell and run, the training cases' median, less the offset.
held_out_medians <- function(design, plan) {
  y <- native_design(design)$response
  weights <- design$weights %||% rep(1, design$n)
  runs <- lapply(seq_len(ncol(plan$folds)), function(run) {
    labels <- seq_len(count_labels(plan, run))
    medians <- if (plan$kind == "folds") {
      medians_without(y, weights, plan$folds[, run], labels)
    } else {
      vapply(
        labels,
        function(label) {
          train <- training_index(plan, run, label)
          weighted_median(y[train], weights[train])
        },
        0
      )
    }
    c(NA, medians)[1 + run_cells(plan, run)]
  })
  do.call(cbind, runs)
}

weighted_median <- function(y, weights) {
  medians_without(y, weights %||% rep(1, length(y)), integer(length(y)), 1L)
}

# For each of the `labels`, the weighted median of the cases whose `fold` is
# another. All are found by one bisection, so leave-one-out costs n log n.
medians_without <- function(y, weights, fold, labels) {
  n <- length(y)
  sorted <- order(y)
  by_fold <- order(fold[sorted])
  keys <- fold[sorted][by_fold] * (n + 1) + by_fold
  all_sums <- cumsum(weights[sorted])
  own_sums <- c(0, cumsum(weights[sorted][by_fold]))
  own <- function(k) own_sums[1 + findInterval(labels * (n + 1) + k, keys)]
  # The training weight among the k least values.
  below <- function(k) all_sums[k] - (own(k) - own(0))
  first_past <- function(weight) {
    low <- integer(length(labels))
    high <- low + n
    while (any(high - low > 1)) {
      middle <- (low + high + 1) %/% 2
      past <- below(middle) > weight
      high[past] <- middle[past]
      low[!past] <- middle[!past]
    }
    y[sorted[high]]
  }
  # Where exactly half lies below a gap, the median is in its middle.
  half <- below(n) / 2
  (first_past(half * (1 - 1e-10)) + first_past(half * (1 + 1e-10))) / 2
}
