# A truth made from a model's fit to the user's own rows.

#' @rdname truths
#' @export
truth_from_data <- function(
  model,
  data,
  seed = NULL,
  others = NULL,
  family = NULL
) {
  model <- as_model_under(model, family, data)
  data <- data_for(list(model), data)
  others <- check_names(others)
  check_columns_exist(others, column_names(data))
  use_seed(seed)
  cases <- read_cases(list(model), data)
  trials <- cases$roles[["trials"]]
  if (!identical(cases$roles$weights, trials)) {
    refuse(
      "model",
      "A truth's noise does not follow weights, so it takes none.",
      i = if (is_binomial(model[["family"]])) {
        "For events out of trials, write `cbind(events, others)`."
      }
    )
  }
  form <- cases$forms[[1]]
  observed <- fixed_response(form, cases)
  scale <- if (is.null(model[["family"]])) invertible_scale(form)
  if (is.call(scale$outcome$expr)) {
    refuse("response", "The response must come from a single column.")
  }
  written <- scale$outcome$inputs %||% outcome_columns(form$response)
  design <- learn_design(model, form, cases)
  check_replayable(design$blueprint$variables)
  fields <- fit_fields(model, cases, design, fit_design(model, design))
  mean <- fields$fitted
  trained <- if (has_trait(model, "given")) fit(model) else new_fit(fields)
  family <- check_drawable(with_theta(model[["family"]], trained[["theta"]]))
  if (isFALSE(trained[["reduced"]]) && !is.null(trained[["separation"]])) {
    refuse(
      "model",
      "The outcomes are separated, so this truth would have infinite slopes.",
      i = "Leave out `reduce_bias = FALSE`, or the terms that separate them."
    )
  }
  check_means(mean, family)
  sigma <- if (is_density(family)) noise_of(trained, observed, mean) else 1
  if (
    identical(scale$transform, "root") &&
      min(off_line(scale$outer, mean)) < 4 * sigma / abs(scale$outer[[2]])
  ) {
    refuse(
      "response",
      "Normal noise would take {ticked(form$response$label)} past 0, where no
       outcome matches it.",
      i = "Make the response a column of its own, and model that."
    )
  }
  kept <- setdiff(
    intersect(cases$columns, c(names(cases$frame), others)),
    written
  )
  frame <- take_rows(read_columns(data, kept, typed = kept), design$rows)
  for (name in setdiff(kept, names(cases$frame))) {
    check_other(data[[name]], name, design$rows)
  }
  frame <- drop_unused_levels(frame, computed_variables(form))
  own <- are_reported(design$blueprint)
  names <- design$blueprint$names[own]
  columns <- design$columns[own]
  coded <- are_coded(columns)
  truth <- new_truth(
    "fixed",
    paste0(
      label_of(model$formula),
      " as fitted to ",
      count_of(design$n, "row"),
      " (",
      describe_method(model),
      ")"
    ),
    response = if (is.null(family)) {
      form$response
    } else {
      learn_response(form, cases)$variable
    },
    family = family,
    scale = scale,
    slopes = if (!is.null(names)) {
      stats::setNames(trained$solution[-1][own], names)
    },
    intercept = trained$solution[1],
    sigma = sigma,
    frame = as_data_frame(frame, design$n),
    columns = if (!is.null(names)) {
      stats::setNames(replace(columns, coded, list(NULL)), names)
    },
    mean = mean,
    fit = trained,
    n_left_out = if (is.null(others)) {
      length(cases$columns) - length(kept) - length(written)
    }
  )
  # These are new, so they are written out only once the rest has been copied.
  if (any(coded)) {
    truth$columns[coded] <- dense_columns(columns)[coded]
  }
  truth$trials <- if (!is.null(trials)) as.double(round(trials))
  truth
}

# The root mean square of Pearson's residuals.
noise_of <- function(fit, observed, mean) {
  family <- fit$model[["family"]]
  squares <- (observed - mean)^2 / outcome_variance(family, mean)
  if (is.null(fit$rows)) {
    return(sqrt(mean(squares)))
  }
  rank <- length(coefficient_names(fit$blueprint)) +
    eliminated_width(fit$blueprint) -
    length(fit[["aliases"]]$columns)
  df <- length(squares) - rank
  if (has_trait(fit$model, "prespecified") && df > 0) {
    return(sqrt(sum(squares) / df))
  }
  held_out <- held_out_errors(fit)
  sqrt(mean(held_out$errors^2 / outcome_variance(family, held_out$predicted)))
}
