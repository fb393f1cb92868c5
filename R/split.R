#' Cross-validation and other ways to hold rows out
#'
#' @description
#' A model always looks better on the rows that it was fitted to than it will on
#' new ones. To measure its accuracy fairly, [compare_predictions()] fits it to
#' some rows (the *training set*) and scores it on others that were *held out*.
#' A split says how the rows are divided. Every model in a comparison gets the
#' same division.
#'
#' * `split_kfold()` is k-fold *cross-validation*, and suits most data. It deals
#'   the rows at random into `k` parts, called *folds*, and holds out each fold
#'   in turn. It does all this `repeats` times.
#' * `split_loo()` is leave-one-out cross-validation, which holds out one row at
#'   a time. For least squares it takes about as long as one fit, unless a term
#'   such as a spline must be worked out again for each training set.
#' * `split_holdout()` makes one training set and one test set, which is also
#'   called the validation set approach.
#' * `split_rolling()` is for forecasts. It trains on the times up to a point
#'   called the *origin*, predicts the next `horizon` times, and then moves the
#'   origin on by `horizon`. So each later row is scored once. The order comes
#'   from `time`, not from the order of the rows. A model with [lagged()]
#'   outcomes uses its own forecasts for those that come after the origin.
#' * `split_manual()` takes folds that you made elsewhere.
#'
#' @section Which split to use:
#' Hold rows out in the way that new data will arrive. If you will predict for
#' new patients, and each patient has several rows, give `group`. If you will
#' predict the future, use `split_rolling()`. Random folds would reward a model
#' for remembering a patient, or for having seen the next day. A model that
#' tunes itself within a training set respects the same groups or times.
#'
#' Duplicated rows are kept on one side of a split, and a column that gives away
#' a future outcome is refused. The page [data-leakage] explains both.
#'
#' @section Yes/no outcomes:
#' When a yes/no outcome is modelled or scored as one, `split_kfold()` and a
#' random `split_holdout()` are *stratified*: each part gets its share of the
#' events. So do the folds that tune a model. Groups, duplicated rows and rows
#' of several trials can't be divided, so they are put in order of their events
#' and dealt out in turn.
#'
#' @section Forecasts, step by step:
#' Forecasts usually get worse as they reach further ahead. A row's *step* is
#' the number of distinct times since its origin, including any `gap`. A
#' comparison over several steps prints the error at each step, and pools
#' neighbouring steps if there are more than eight. `summary()` shows every one,
#' and `plot(x, "steps")` draws them.
#'
#' `tidy(x, "steps")` has a row for each `step` and `model`, with the number of
#' rows `n`, their mean `observed` and `predicted` outcome, and the [metrics]. A
#' test set that [reserve_test()] took by `time` has steps too, counted from the
#' end of training.
#'
#' @param k The number of folds.
#' @param repeats How many times to repeat the cross-validation, with new random
#'   folds each time. Two repeats give nearly as good intervals as five, which
#'   helps with slow models.
#' @param group A column (a bare name, a string or `~ name`) or a vector that
#'   marks rows which belong together, such as a patient's visits. A group stays
#'   in one fold, and the confidence intervals count groups, not rows. A `.` in
#'   a formula leaves this column out.
#' @param prop The share of the usable rows to hold out. The number of rows is
#'   rounded up.
#' @param test The rows to hold out, in place of a random `prop`. Give their
#'   numbers, or `-train` to hold out all but the row numbers in `train`, or a
#'   logical vector that is `TRUE` for each row of the data to hold out.
#' @param time The time of each row, as a column (a bare name, a string or
#'   `~ name`) or a vector. It may hold numbers, dates, date-times or an ordered
#'   factor, and rows may share a time. A `.` in a formula keeps this column, as
#'   a trend.
#' @param panel For panel data, the column or vector that says which firm, place
#'   or patient each row belongs to. It tells [lagged()] whose earlier value to
#'   take.
#' @param initial The number of distinct times in the first training set. `NULL`
#'   takes half of them.
#' @param horizon,gap `horizon` is the number of distinct times to predict from
#'   each origin. `gap` is the number to skip between the origin and the first
#'   of those.
#' @param window The largest number of distinct times to train on. Use it if old
#'   rows no longer resemble new ones.
#' @param folds A fold label for each row of `data`, or a matrix of labels with
#'   a column for each repeat. A row whose label is `NA` is dropped. It may also
#'   be an `rset` from the rsample package that holds out each row once in each
#'   repeat, or that has a single split. An `rset` made from other rows, or from
#'   another order of them, is refused.
#'
#' @return A split, to pass as the `split` argument of [compare_predictions()].
#' @seealso [reserve_test()] sets a test set aside before you explore the data.
#' @name splits
#' @concept cross-validation
#' @concept k-fold
#' @concept leave-one-out
#' @concept LOOCV
#' @concept train/test split
#' @concept validation set
#' @concept stratified sampling
#' @concept time series cross-validation
#' @concept rolling origin
#' @concept backtesting
#' @examples
#' # The same two models under four splits. See how the errors and the widths
#' # of their intervals change.
#' models <- list(line = mpg ~ hp, curve = mpg ~ poly(hp, 2))
#' compare_predictions(models, mtcars, split_kfold(k = 5), seed = 1)
#' compare_predictions(models, mtcars, split_loo())
#' compare_predictions(models, mtcars, split_holdout(test = 25:32))
#' compare_predictions(models, mtcars, split_manual(rep(1:4, 8)))
#'
#' # Whole chicks are held out, so this is the error for a new chick.
#' compare_predictions(
#'   list(age = weight ~ Time, diet = weight ~ Time * Diet),
#'   ChickWeight, split_kfold(group = Chick),
#'   seed = 1
#' )
#'
#' # Each year is forecast from the years before it.
#' compare_predictions(
#'   list(trend = Employed ~ Year, output = Employed ~ GNP),
#'   longley, split_rolling(Year)
#' )
NULL

new_split <- function(type, ...) {
  new_object(list(...), c(paste0("twofold_", type), "twofold_split"))
}

# The split in a few words.
describe_split <- function(split) UseMethod("describe_split")

# The resolved per-row arguments that the split adds to the row filter.
split_roles <- function(split, data) UseMethod("split_roles")

#' @export
split_roles.twofold_split <- function(split, data) {
  list(
    group = resolve_role(split[["group"]], data, "group"),
    time = resolve_role(split[["time"]], data, "time"),
    panel = resolve_role(split[["panel"]], data, "panel")
  )
}

# The split applied to the rows used; see plan.R.
make_plan <- function(split, cases) UseMethod("make_plan")

describe_runs <- function(k, repeats) {
  paste0(
    k,
    "-fold cross-validation",
    if (repeats > 1) paste0(", ", repeats, " repeats")
  )
}

#' @export
report.twofold_split <- function(x, full) {
  new_report(text_block(paste("Split:", describe_split(x))), full = full)
}

#' @rdname splits
#' @export
split_kfold <- function(k = 10, repeats = 5, group = NULL) {
  new_split(
    "kfold",
    k = check_count(k, 2),
    repeats = check_count(repeats, most = LIMITS$repeats),
    group = capture_role(rlang::enquo(group))
  )
}

#' @export
describe_split.twofold_kfold <- function(split) {
  paste0(
    describe_runs(split$k, split$repeats),
    if (!is.null(split$group)) ", by group"
  )
}

#' @export
make_plan.twofold_kfold <- function(split, cases) {
  group <- bound_together(cases)
  n <- length(cases$rows$used)
  units <- if (is.null(group)) n else max(group)
  noun <- if (is.null(group)) "row" else "group"
  if (split$k > units) {
    refuse(
      "split",
      "{split$k} folds need at least {count_of(split$k, noun)}, but there
       {agree(units, 'is', 'are')} only {units}.",
      i = if (units > 1) "Use `split_kfold(k = {units})` or fewer folds."
    )
  }
  # With a fold per unit, every repeat would be the same.
  repeats <- if (split$k == units) 1L else split$repeats
  strata <- by_unit(cases$roles[["strata"]], group)
  folds <- vapply(
    seq_len(repeats),
    function(run) {
      labels <- deal_strata(units, split$k, strata)
      if (is.null(group)) labels else labels[group]
    },
    integer(n)
  )
  new_plan(folds, describe_runs(split$k, repeats), group)
}

#' @rdname splits
#' @export
split_loo <- function() new_split("loo")

#' @export
describe_split.twofold_loo <- function(split) "leave-one-out cross-validation"

#' @export
make_plan.twofold_loo <- function(split, cases) {
  group <- bound_together(cases)
  new_plan(
    matrix(group %||% seq_along(cases$rows$used)),
    describe_split(split),
    group
  )
}

#' @rdname splits
#' @export
split_holdout <- function(prop = 0.2, test = NULL) {
  if (!is.null(test)) {
    if (!missing(prop)) {
      refuse("argument", "Give `prop` or `test`, not both.")
    }
    check_test_rows(test)
  }
  new_split("holdout", prop = check_fraction(prop), test = test)
}

check_test_rows <- function(test) {
  if (is.logical(test) && length(test) > 1 && !anyNA(test)) {
    return()
  }
  numbers <- is.numeric(test) && (are_counts(test, 1) || are_counts(-test, 1))
  if (!numbers || anyDuplicated(test)) {
    refuse(
      "argument",
      "`test` must be distinct row numbers counted from 1, the negatives of
       the training rows' numbers, or TRUE or FALSE for each row.",
      i = if (is.numeric(test) && all(test %in% -1:0)) {
        "If `train` is TRUE or FALSE, write `!train`, not `-train`."
      }
    )
  }
}

# The numbers of the rows that `test` holds out, of `n`. Unlike R's indexing,
# this neither recycles flags nor passes over a row that does not exist.
test_rows <- function(test, n) {
  if (is.logical(test) && length(test) != n) {
    refuse(
      "split",
      "`test` has {count_of(length(test), 'flag')}, but `data` has
       {count_of(n, 'row')}.",
      i = "Flag every row of `data`, incomplete ones too."
    )
  }
  if (any(abs(test) > n)) {
    refuse(
      "split",
      "`test` names {name_rows(abs(test)[abs(test) > n])}, but `data` has
       {count_of(n, 'row')}."
    )
  }
  seq_len(n)[c(test)]
}

#' @export
describe_split.twofold_holdout <- function(split) {
  size <- if (is.null(split$test)) {
    paste0(format_value(100 * split$prop), "% of the rows")
  } else if (is.logical(split$test)) {
    count_of(sum(split$test), "row")
  } else {
    paste0(
      if (any(split$test < 0)) "all but ",
      count_of(length(split$test), "row")
    )
  }
  paste("holdout of", size)
}

#' @export
make_plan.twofold_holdout <- function(split, cases) {
  rows <- cases$rows
  n <- length(rows$used)
  group <- bound_together(cases)
  held_out <- if (is.null(split$test)) {
    draw_units(group %||% seq_len(n), split$prop, cases$roles[["strata"]])
  } else {
    test <- test_rows(split$test, rows$n_data)
    hold_out_together(among(rows$used, test), cases$roles$copies)
  }
  holdout_plan(held_out, group)
}

holdout_plan <- function(held_out, group = NULL, time = NULL) {
  n_test <- sum(held_out)
  n_train <- length(held_out) - n_test
  check_both_sides(n_train, n_test)
  description <- paste0(
    "holdout, ",
    format_count(n_train),
    " training and ",
    count_of(n_test, "test row")
  )
  new_plan(matrix(as.integer(held_out)), description, group, time)
}

check_both_sides <- function(n_train, n_test) {
  if (n_test == 0 || n_train == 0) {
    refuse(
      "split",
      "The holdout leaves {count_of(n_train, 'usable row')} for training and
       {n_test} for testing.",
      i = "Both sides need rows."
    )
  }
}
