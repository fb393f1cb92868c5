#' @rdname reserve_test
#' @export
compare_on_test <- function(
  models,
  reserved,
  metric = NULL,
  reference = NULL,
  interval = "auto",
  unavailable = NULL,
  weights = NULL,
  seed = NULL,
  ...,
  scale = "auto",
  back_transform = "auto",
  level = 0.95,
  family = NULL,
  group = NULL,
  time = NULL,
  panel = NULL,
  horizon = Inf,
  missing = "drop",
  labels = NULL
) {
  check_no_dots(...)
  roles <- given_roles("weights", "group", "time", "panel")
  horizon <- check_horizon(horizon)
  check_single_data(reserved, "reserved")
  external <- !missing(reserved) && is.data.frame(reserved)
  if (external) {
    data <- reserved
    fits <- if (!missing(models)) as_fits(models)
    models <- as_models(fits, family, data)
  } else {
    reserved <- check_reserved(reserved, names(roles))
    data <- reserved$record$data
    models <- as_models(models, family, data)
  }
  models <- with_missing(models, missing, !base::missing(missing))
  given <- lapply(lapply(models, with_labels, labels, data), `[[`, "labels")
  scoring <- check_scoring(metric, reference, interval, level, names(models))
  use_seed(seed)
  enter <- function(models, data, split, weights) {
    contest <- new_contest(
      models,
      data,
      split,
      weights,
      unavailable,
      scale,
      back_transform,
      scoring
    )
    own <- lapply(if (external) fits, labels_of)
    contest$labels <- merge_labels(given, contest[["labels"]], own)
    contest
  }
  fields <- if (external) {
    validate_fits(fits, models, data, roles, enter, horizon)
  } else {
    split <- replace(reserved$split, "horizon", horizon)
    contest <- enter(models, data, split, roles[["weights"]])
    record_use(note_median(judge_contest(contest)), models, reserved$record)
  }
  new_result(fields, "twofold_comparison")
}

check_reserved <- function(reserved, roles) {
  if (missing(reserved) || !inherits(reserved, "twofold_reserved")) {
    refuse(
      "argument",
      "`reserved` must be a result of `reserve_test()`, or a data frame of new
       rows."
    )
  }
  if (any(c("group", "time", "panel") %in% roles)) {
    refuse(
      "argument",
      "A locked test set has its groups or times already.",
      i = "Give `group`, `time` or `panel` to `reserve_test()`."
    )
  }
  reserved <- upgrade(reserved)
  train <- distinct_rows_of(reserved$record$data, reserved$split$train)
  if (!identical(c(train), c(reserved$train))) {
    refuse(
      "argument",
      "`reserved$train` has been changed, and the test rows can't follow.",
      i = "Make the change in the formula, or in the data before
           `reserve_test()`."
    )
  }
  reserved
}

# Adds this call's models to the record, and to the comparison what the whole
# record implies.
record_use <- function(fields, models, record) {
  for (name in names(models)) {
    entry <- list(
      name = name,
      # Serialised, so that an environment counts by what it holds.
      procedure = rlang::hash(serialize(models[[name]], NULL)),
      scoring = c(fields$response, fields$metric, fields$scales),
      rows = fields$scored,
      observed = fields$observed,
      predicted = drop(fields$predictions[[name]])
    )
    record$scored <- c(
      Filter(function(old) !is_rescored(old, entry), record$scored),
      list(entry)
    )
  }
  record$uses <- record$uses + 1L
  fields$uses <- record$uses
  if (length(record$scored) == 1) {
    return(fields)
  }

  rivals <- rivals_on_record(record$scored, fields)
  means <- vapply(rivals$losses, mean_loss, 0, rivals$sampling$weights)
  optimism <- selection_optimism(
    rivals$losses[is.finite(means)],
    rivals$sampling
  )
  # Of tied entries, this call's best is named.
  is_own <- vapply(
    rivals$entries,
    function(entry) {
      identical(entry$predicted, drop(fields$predictions[[fields$best]]))
    },
    NA
  )
  first <- order(signif(means, 9), !is_own)[[1]]
  best <- rivals$entries[[first]]
  if (is_own[[first]]) {
    fields$optimism <- optimism
    fields$n_scored <- length(rivals$entries)
  }
  estimate <- metric_of(fields)$finish(min(means))
  fields$cautions <- c(
    caution_reuse(record, best$name, length(means), estimate, optimism, fields),
    fields$cautions
  )
  fields
}

# Whether `new` is the `old` entry again: the same predictions, or the same
# procedure scored in another way.
is_rescored <- function(old, new) {
  if (
    identical(old$procedure, new$procedure) &&
      !identical(old$scoring, new$scoring)
  ) {
    return(TRUE)
  }
  identical(old[c("rows", "observed")], new[c("rows", "observed")]) &&
    same_predictions(old$predicted, new$predicted, new$observed)
}

# The entries that were scored on this comparison's outcome, with their losses
# and its sampling on the rows that they share.
rivals_on_record <- function(entries, fields) {
  shared <- seq_along(fields$scored)
  kept <- list()
  for (entry in rev(entries)) {
    at <- match(fields$scored[shared], entry$rows)
    both <- !is.na(at)
    same <- identical(entry$observed[at[both]], fields$observed[shared[both]])
    if (any(both) && same) {
      shared <- shared[both]
      kept <- c(list(entry), kept)
    }
  }
  sampling <- take_rows(fields$sampling, shared)
  losses <- lapply(kept, function(entry) {
    predicted <- as.matrix(entry$predicted[match(
      fields$scored[shared],
      entry$rows
    )])
    metric_of(fields)$loss$of(fields$observed[shared], predicted, sampling)
  })
  list(
    entries = kept,
    losses = losses,
    sampling = sampling
  )
}

caution_reuse <- function(record, best, n_rivals, estimate, optimism, fields) {
  excess <- abs(
    correct_estimate(estimate, optimism, metric_of(fields)) - estimate
  )
  decimals <- decimals_for(estimate) + 1
  paste0(
    "This test set has now scored ",
    count_of(length(record$scored), "model"),
    if (record$uses > 1) paste(" in", record$uses, "uses"),
    ", so the best score ",
    if (n_rivals > 1) paste0("(", best, ") "),
    "is optimistic",
    if (n_rivals < 2) {
      ", by an unknown amount: the others were scored on another scale"
    } else if (!isTRUE(round(excess, decimals) > 0)) {
      ", though here by next to nothing"
    } else {
      paste0(
        ", by about ",
        format_number(excess, min(decimals, decimals_for(excess, 2)))
      )
    },
    "."
  )
}
