#' Lock a test set away, and use it once
#'
#' @description
#' If you try many models on the same data, the one that you end with has been
#' fitted to those data's quirks, and even its cross-validated error is too low.
#' A *test set* that played no part in your choices gives a fair final
#' assessment. Work in three steps.
#'
#' 1. Call `reserve_test()` to set rows aside, before you look at the data.
#' 2. Explore and compare models on `reserved$train`, the remaining rows.
#' 3. When you have chosen, call `compare_on_test()`. It fits the models to the
#'    training rows and scores them on the locked ones.
#'
#' `compare_on_test()` can also score a fitted model on data from elsewhere; see
#' "External validation".
#'
#' @section Keeping the test fair:
#' A test set is a fair judge only of a model that it did not help to pick. So
#' the object records every model that it has scored. Once there are several, in
#' one call or over many, the result says by about how much the best score is
#' optimistic. Copies of the object in one R session share the record, and a
#' saved copy counts on from where it was saved.
#'
#' Make any new columns before you reserve, or in the formula. A changed
#' `reserved$train` is refused, because the test rows would lack the change.
#'
#' @section Groups and time:
#' `reserved$train` remembers the `group` or `time` that you gave. Unless you
#' give another, the default split then holds out whole groups or later times,
#' and tuning and intervals respect them too. A `.` in a formula leaves out the
#' group's column. A function that builds a new data frame, such as [subset()]
#' or [transform()], loses this information.
#'
#' A test set that is taken by `time` is forecast from the end of training, so
#' the result shows the error at each [step ahead][splits]. A column that you
#' made from earlier outcomes is refused, unless it looks back by at least
#' `horizon` times; see [data-leakage].
#'
#' @section External validation:
#' *External validation* shows how a model does in another place or at a later
#' time, where its [calibration] matters most. Give `compare_on_test()` a data
#' frame of the new rows in place of `reserved`. It then fits nothing, and
#' scores the models as they are. They may be results of
#' [fit()][fit.twofold_model] or [explain_model()], fits from [lm()] or [glm()],
#' or a [model_known()].
#'
#' * The baseline, which has no predictors, is fitted to the first fit's
#'   training rows, so it knows no more than the models do. If every model is a
#'   [model_known()], it is fitted to the new rows.
#' * A fit's weights, groups and time apply if the new data have their columns.
#'   Its `subset` does not.
#' * Rows that a model was fitted to are recognised by their values, and
#'   dropped. The data are refused if nearly all their rows are such, or if
#'   those can't be told from rows that are alike by chance. Where most training
#'   rows equal some other row anyway, a partial overlap can go unnoticed.
#' * A fit fills in missing values if it was made with `missing = "impute"`. A
#'   row that any fit can't predict is dropped for all of them.
#' * A plain data frame keeps no record of how often it was used.
#'
#' @inheritParams compare_predictions
#' @param data The data frame to divide into training and test rows.
#' @param prop The share of the rows, groups or distinct times to reserve. Their
#'   number is rounded up.
#' @param group,time Use one of these when the rows are not independent. `group`
#'   reserves whole groups, such as patients, and `time` reserves the latest
#'   times. Each is a column (a bare name, a string or `~ name`) or a vector, as
#'   in [splits]. A row where it is missing goes to neither side.
#'   `compare_on_test()` takes these only with a data frame, and uses them for
#'   its intervals.
#' @param panel For panel data, the column or vector that says which firm, place
#'   or patient each row belongs to. Give it together with `time`. It tells
#'   [lagged()] whose earlier value to take.
#' @param horizon For models with [lagged()] terms, how many times ahead to
#'   forecast. By default, all the test rows are forecast from the end of
#'   training. With a number, the models are still fitted only once, but are
#'   told the test rows' real values after every `horizon` times.
#' @param strata A yes/no outcome, as a column or a vector. If you name it here,
#'   the training and test rows each get their share of the events. It does not
#'   change a test set by `time`, which is always the latest rows.
#' @param weights Optional weights for fitting and scoring. Give a column, or a
#'   vector with a value for each row of the whole `data`.
#' @param reserved A result of `reserve_test()`, or a data frame of new rows.
#' @param interval `"auto"` gives [confidence intervals][error-intervals], and
#'   `"none"` skips them.
#'
#' @return `reserve_test()` gives an object of class `twofold_reserved`, whose
#'   `$train` is a data frame of the training rows.
#'
#'   `compare_on_test()` gives a comparison, as [compare_predictions()] does.
#'   Its row numbers are those of the whole `data`. [glance()] adds `uses`, the
#'   number of calls that have used the test set.
#' @concept test set
#' @concept train/test split
#' @concept holdout
#' @concept external validation
#' @concept temporal validation
#' @concept clinical prediction model
#' @export
#' @examples
#' # Choose between two models without touching the test rows.
#' reserved <- reserve_test(quakes, seed = 1)
#' models <- list(line = stations ~ mag, curve = stations ~ poly(mag, 2))
#' compare_predictions(models, reserved$train, seed = 1)
#'
#' # Score only the one that you chose. The object records that use.
#' compare_on_test(models["curve"], reserved)
#' reserved
#'
#' # External validation: a fit to deep earthquakes, tried on shallow ones
#' deep <- fit(stations ~ mag, subset(quakes, depth > 300))
#' compare_on_test(deep, subset(quakes, depth <= 300))
reserve_test <- function(
  data,
  prop = 0.2,
  group = NULL,
  time = NULL,
  seed = NULL,
  strata = NULL,
  panel = NULL
) {
  check_data(data)
  check_fraction(prop)
  use_seed(seed)
  strata <- resolve_role(capture_role(rlang::enquo(strata)), data, "strata")
  roles <- given_roles("group", "time", "panel")
  roles <- resolve_roles(list(), data, roles)
  place_rows(list(), data, roles)
  rows <- select_rows(list(), list(), nrow(data), roles)
  copies <- if (length(roles) == 0) {
    columns <- Filter(is.atomic, c(data))
    find_copies(columns[setdiff(
      names(columns),
      find_identifiers(data, names(columns))
    )])
  }
  units <- rank_times(roles$time$values[rows$used]) %||%
    number_groups(roles$group$values[rows$used]) %||%
    copies %||%
    seq_along(rows$used)
  n_units <- max(units, 0)
  locked <- if (is.null(roles$time)) {
    draw_units(units, prop, as_strata(strata$values[rows$used]))
  } else {
    units > n_units - share_of(n_units, prop)
  }
  train <- rows$used[!locked]
  check_both_sides(length(train), sum(locked))

  record <- new.env(parent = emptyenv())
  record$data <- own_copy(data)
  record$uses <- 0L
  record$scored <- list()
  new_result(
    list(
      train = distinct_rows_of(record$data, train),
      split = new_split(
        "locked",
        train = train,
        test = rows$used[locked],
        roles = roles
      ),
      rows = rows,
      cautions = caution_copies(copies),
      record = record
    ),
    "twofold_reserved"
  )
}

#' @export
`[[.twofold_reserved` <- function(x, i, ...) {
  if (identical(i, "test")) {
    refuse(
      "argument",
      "The test rows are locked.",
      i = "Make your choice on `$train`, then call `compare_on_test()`."
    )
  }
  if (!identical(i, "train")) {
    return(NextMethod())
  }
  x <- unclass(upgrade(x))
  roles <- lapply(x$split$roles, carried_role, x$split$train, x$train)
  `attr<-`(x$train, "twofold_roles", if (length(roles) > 0) roles)
}

#' @export
`$.twofold_reserved` <- function(x, name) x[[name]]

# A role for the training rows to carry. One that was a vector holds only while
# they are in their order.
carried_role <- function(role, rows, train) {
  if (!is.null(role$column)) {
    return(c(column_role(role$column), column = role$column))
  }
  role[["rule"]] %||%
    list(values = role$values[rows], orders = order_prints(train))
}

#' @export
split_roles.twofold_locked <- function(split, data) split$roles

#' @export
make_plan.twofold_locked <- function(split, cases) {
  plan <- holdout_plan(
    hold_out_together(among(cases$rows$used, split$test), cases$roles$copies),
    bound_together(cases),
    rank_times(cases$roles$time)
  )
  plan$description <- sub("holdout", "locked test set", plan$description)
  with_cutoffs(plan, cases, horizon = split[["horizon"]] %||% Inf)
}

#' @export
tidy.twofold_reserved <- function(x, ...) {
  x <- receive_tidy(x, ...)
  new_table(
    set = c("train", "test"),
    rows = lengths(x$split[c("train", "test")])
  )
}

#' @export
glance.twofold_reserved <- function(x, ...) {
  x <- receive_tidy(x, ...)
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
          if (counts$uses == 1) "once" else count_of(counts$uses, "time"),
          ", to score ",
          count_of(counts$models, "model"),
          "."
        )
      }
    ),
    caution_block(x[["cautions"]]),
    full = full
  )
}
