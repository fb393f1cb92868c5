#' Lock a test set away, and use it once
#'
#' `reserve_test()` sets rows aside before you look at them. Explore, transform
#' and compare on `reserved$train`. When the choice is made, `compare_on_test()`
#' fits the models to those rows and scores them on the locked ones.
#'
#' A test set is a fair judge only of a model that it did not help to pick. So
#' the object records every model that it has scored. Once there are several,
#' in one call or over many, the result says by about how much the best score is
#' optimistic. Copies in one R session share the record, and a saved copy counts
#' on from where it was saved.
#'
#' Make any new columns before reserving, or in the formula: a changed
#' `reserved$train` is refused, because the test rows could not follow it.
#'
#' @inheritParams compare_predictions
#' @param data A data frame.
#' @param prop The share of the rows, groups or distinct times to reserve,
#'   rounded up.
#' @param group,time At most one of these: a column (bare name, string or
#'   `~ name`) or a vector. `group` reserves whole groups, and `time` the latest
#'   times. Tuning and intervals respect it, as under [splits]. A row that lacks
#'   it is on neither side.
#' @param weights A column, or a vector with a value for each row of the whole
#'   `data`.
#' @param reserved A result of `reserve_test()`.
#' @param interval `"auto"` or `"none"`.
#'
#' @return `reserve_test()` gives a `twofold_reserved`, whose `$train` is a data
#'   frame.
#'
#'   `compare_on_test()` gives a comparison, as [compare_predictions()] does.
#'   Its row numbers are those of the whole `data`, and [glance()] adds `uses`,
#'   the number of calls that the test set has served.
#' @export
#' @examples
#' reserved <- reserve_test(quakes, seed = 1)
#' models <- list(line = stations ~ mag, curve = stations ~ poly(mag, 2))
#' compare_predictions(models, reserved$train, seed = 1)
#'
#' compare_on_test(models["curve"], reserved)
#' reserved
reserve_test <- function(
  data,
  prop = 0.2,
  group = NULL,
  time = NULL,
  seed = NULL
) {
  check_data(data)
  check_fraction(prop)
  use_seed(seed)
  roles <- capture_roles("group", "time")
  roles <- resolve_roles(list(), data, roles)
  rows <- select_rows(list(), list(), nrow(data), roles)
  units <- rank_times(roles$time$values[rows$used]) %||%
    number_groups(roles$group$values[rows$used]) %||%
    seq_along(rows$used)
  n_units <- max(units, 0)
  locked <- if (is.null(roles$time)) {
    draw_units(units, prop)
  } else {
    units > n_units - share_of(n_units, prop)
  }
  holdout_plan(locked)

  record <- new.env(parent = emptyenv())
  # A data.table can be changed in place, so the record holds its own copy.
  record$data <- data[seq_len(nrow(data)), , drop = FALSE]
  record$uses <- 0L
  record$scored <- list()
  new_result(
    list(
      train = data[rows$used[!locked], , drop = FALSE],
      split = new_split(
        "locked",
        train = rows$used[!locked],
        test = rows$used[locked],
        roles = roles
      ),
      rows = rows,
      record = record
    ),
    "twofold_reserved"
  )
}

#' @export
split_roles.twofold_locked <- function(split, data) split$roles

#' @export
make_plan.twofold_locked <- function(split, cases) {
  plan <- holdout_plan(
    cases$rows$used %in% split$test,
    number_groups(cases$roles$group),
    rank_times(cases$roles$time)
  )
  plan$description <- sub("holdout", "locked test set", plan$description)
  plan
}

#' @export
tidy.twofold_reserved <- function(x, ...) {
  new_table(
    set = c("train", "test"),
    rows = lengths(x$split[c("train", "test")])
  )
}

#' @export
glance.twofold_reserved <- function(x, ...) {
  new_table(uses = x$record$uses, models = length(x$record$scored))
}

#' @export
report.twofold_reserved <- function(x, full) {
  roles <- x$split$roles
  counts <- glance(x)
  new_report(
    text_block(
      paste0(
        "Locked test set: ",
        count_of(length(x$split$test), "row"),
        if (!is.null(roles$group)) {
          paste(", in whole groups of", roles$group$label)
        },
        if (!is.null(roles$time)) paste(", the latest by", roles$time$label),
        ". $train has the other ",
        format_count(length(x$split$train)),
        "."
      ),
      describe_dropped(x$rows),
      if (counts$uses == 0) {
        "Not used yet. Make your choice on $train, then call compare_on_test()."
      } else {
        paste0(
          "Used ",
          count_of(counts$uses, "time"),
          ", to score ",
          count_of(counts$models, "model"),
          "."
        )
      }
    ),
    full = full
  )
}

#' @rdname reserve_test
#' @export
compare_on_test <- function(
  models,
  reserved,
  metric = "rmse",
  reference = NULL,
  interval = "auto",
  unavailable = NULL,
  weights = NULL,
  seed = NULL,
  ...,
  scale = "auto",
  back_transform = "auto",
  level = 0.95
) {
  check_no_dots(...)
  models <- as_models(models)
  check_reserved(reserved)
  scoring <- check_scoring(metric, reference, interval, level, names(models))
  use_seed(seed)
  contest <- new_contest(
    models,
    reserved$record$data,
    reserved$split,
    capture_roles("weights")$weights,
    unavailable,
    scale,
    back_transform
  )
  fields <- judge_contest(contest, scoring)
  new_result(record_use(fields, models, reserved$record), "twofold_comparison")
}

check_reserved <- function(reserved) {
  if (missing(reserved) || !inherits(reserved, "twofold_reserved")) {
    refuse("argument", "`reserved` must be a result of `reserve_test()`.")
  }
  train <- reserved$record$data[reserved$split$train, , drop = FALSE]
  if (!identical(c(train), c(reserved$train))) {
    refuse(
      "argument",
      "`reserved$train` has been changed, and the test rows can't follow.",
      i = "Make the change in the formula, or in the data before
           `reserve_test()`."
    )
  }
}

# Adds this call's models to the record, and to the comparison what the whole
# record implies.
record_use <- function(fields, models, record) {
  for (name in names(models)) {
    model <- unclass(models[[name]])
    entry <- list(
      name = name,
      procedure = paste(
        c(class(models[[name]]), deparse(model, control = "digits17")),
        collapse = ""
      ),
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
  means <- vapply(rivals$losses, mean_loss, 0, rivals$sample$weights)
  optimism <- selection_optimism(rivals$losses, rivals$sample)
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
  estimate <- if (fields$metric == "rmse") sqrt(min(means)) else min(means)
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
# and its sample on the rows that they share.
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
  losses <- lapply(kept, function(entry) {
    predicted <- as.matrix(entry$predicted[match(
      fields$scored[shared],
      entry$rows
    )])
    run <- list(predicted = predicted, typical = predicted)
    losses_of(run, fields$observed[shared], fields$metric)
  })
  list(
    entries = kept,
    losses = losses,
    sample = take_rows(fields$sample, shared)
  )
}

caution_reuse <- function(record, best, n_rivals, estimate, optimism, fields) {
  excess <- correct_estimate(estimate, optimism, fields$metric) - estimate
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
    } else if (round(excess, decimals) == 0) {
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
