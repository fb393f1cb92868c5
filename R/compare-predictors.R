#' What does each term add to prediction?
#'
#' @description
#' Measures how much worse a model predicts without each of its terms. This is
#' one kind of *variable importance*. It leaves out one term at a time, fits the
#' model again with any search or tuning, and finds the change in
#' [cross-validated][splits] error on the same folds. Leaving out a term also
#' leaves out the interactions that contain it.
#'
#' The result is what a term adds *given the others*. Two strongly correlated
#' terms may each add little, because either can stand in for the other,
#' although one of them is needed. The result says nothing about causes, and is
#' not a test of association. For that, see [explain_model()].
#'
#' @param model A formula, a fit from [lm()] or [glm()], or any model except a
#'   [model_known()].
#' @inheritParams compare_predictions
#' @param terms The names of the terms or columns to leave out in turn, up to
#'   500 of them. `NULL` takes every term.
#'
#' @return An object of class `twofold_predictors`.
#'
#' * [tidy()] and [as.data.frame()] give a row for each `term`. `diff` is the
#'   error without the term minus the error with it, so it is positive for a
#'   term that helps. A higher AUC or Gini is better, so for those it is
#'   negative. `diff.low` and `diff.high` are its [confidence
#'   limits][error-intervals], which are not adjusted for the number of terms.
#' * [glance()] gives `nobs`, the whole model's score as `estimate`, and the
#'   `metric`.
#' @concept variable importance
#' @concept feature importance
#' @concept drop-column importance
#' @concept incremental value
#' @export
#' @examples
#' # The error rises most without Temp. For the other terms the interval
#' # includes 0, so these data can't tell whether they help.
#' compare_predictors(Ozone ~ Temp + Wind + Solar.R + Day, airquality, seed = 1)
compare_predictors <- function(
  model,
  data,
  split = split_kfold(),
  metric = NULL,
  interval = "auto",
  unavailable = NULL,
  weights = NULL,
  seed = NULL,
  ...,
  terms = NULL,
  scale = "auto",
  back_transform = "auto",
  level = 0.95,
  family = NULL,
  missing = "drop",
  labels = NULL
) {
  check_no_dots(...)
  model <- as_model_under(model, family, data)
  model <- with_missing(list(model), missing, !base::missing(missing))[[1]]
  model <- with_labels(model, labels, incomplete_data(data))
  if (has_trait(model, "given")) {
    refuse("model", "A known model can't be fitted again without a term.")
  }
  terms <- check_names(terms)
  if (identical(terms, character())) {
    refuse_argument(terms, "terms", "NULL or at least one name")
  }
  intervals <- c("auto", "nested", "none")
  scoring <- check_scoring(metric, WHOLE, interval, level, WHOLE, intervals)
  scoring$picks <- FALSE
  use_seed(seed)
  contest <- new_contest(
    stats::setNames(list(model), WHOLE),
    data,
    check_split(split, missing(split)),
    given_roles("weights")$weights,
    unavailable,
    scale,
    back_transform,
    scoring
  )
  form <- contest$forms[[WHOLE]]
  chosen <- terms_to_leave_out(terms, form)
  check_predictions(
    length(chosen) + 2,
    contest$cases,
    contest$split,
    contest$scoring,
    contest$scales
  )
  reduced <- paste("the model without", display_name(form, names(chosen)))
  reduced <- make.unique(reduced)
  contest$omitted <- list()
  for (i in seq_along(chosen)) {
    contest <- enter_without(contest, reduced[[i]], chosen[[i]])
  }
  fields <- judge_contest(contest)
  table <- fields$table
  own <- table[match(reduced, table$model), c("diff", "diff.low", "diff.high")]
  fields$table <- do.call(new_table, c(list(term = names(chosen)), own))
  contest$scales <- contest$scales[names(contest$scales) == WHOLE]
  fields["scales"] <- list(describe_scales(contest))
  fields$estimate <- table[[fields$metric]][table$model == WHOLE]
  fields[c("predictions", "observed", "folds", "columns", "steps")] <- NULL
  new_result(fields, "twofold_predictors")
}

WHOLE <- "the whole model"

# By name, the positions of the terms that go together.
terms_to_leave_out <- function(names, form) {
  labels <- names(form$terms)
  if (length(labels) == 0) {
    refuse("formula", "The formula has no term to leave out.")
  }
  check_limit(
    length(names %||% labels),
    "left_out",
    "terms to leave out in turn",
    "Name some in `terms`."
  )
  chosen <- if (is.null(names)) {
    stats::setNames(as.list(seq_along(labels)), labels)
  } else {
    lapply(rlang::set_names(unique(names)), function(name) {
      which(named_terms(name, form, "terms"))
    })
  }
  margins <- term_margins(form)
  lapply(chosen, function(own) union(own, margins[2, margins[1, ] %in% own]))
}

# Adds the whole model, less the terms `dropped`, ahead of the baseline.
enter_without <- function(contest, name, dropped) {
  model <- model_without(
    contest$models[[WHOLE]],
    contest$forms[[WHOLE]],
    dropped
  )
  form <- keep_terms(contest$forms[[WHOLE]], -dropped)
  if (length(form$terms) == 0) {
    model <- if (absorbs(form)) {
      under_family(bare_model("ols"), form[["family"]])
    } else {
      contest$models[[BASELINE]]
    }
    form$intercept <- TRUE
  } else {
    contest$omitted[[name]] <- dropped
  }
  ahead <- function(x, value) {
    append(x, stats::setNames(list(value), name), length(x) - 1)
  }
  contest$models <- ahead(contest$models, model)
  contest$forms <- ahead(contest$forms, form)
  contest$scales[[name]] <- contest$scales[[WHOLE]]
  contest
}

#' @export
tidy.twofold_predictors <- function(x, ...) receive_tidy(x, ...)$table

#' @export
glance.twofold_predictors <- function(x, ...) {
  x <- receive_tidy(x, ...)
  new_table(nobs = nobs(x), estimate = x$estimate, metric = metric_of(x)$name)
}

#' @export
report.twofold_predictors <- function(x, full) {
  table <- x$table[order(-metric_of(x)$sign * x$table$diff), ]
  table$term <- display_name(x, table$term)
  shown <- table[rows_to_show(nrow(table), full), ]
  metric <- metric_of(x)$label
  decimals <- metric_decimals(x$estimate, metric_of(x))
  fine <- difference_decimals(shown, decimals + 1)
  columns <- list(
    shown$term,
    format_number(shown$diff, fine, sign = TRUE),
    if (is.null(x$obstacle)) {
      format_interval(shown$diff.low, shown$diff.high, fine)
    }
  )
  names(columns) <- c(
    " ",
    paste(capitalise(metric), "change without it"),
    name_interval(x$level)
  )
  new_report(
    comparison_heading(x, "What each term adds to predicting"),
    table_block(
      columns,
      c(
        note_hidden(nrow(table) - nrow(shown), "term"),
        note_deviance(x),
        x$scales,
        paste0(
          capitalise(metric),
          " with every term: ",
          format_number(x$estimate, decimals),
          "."
        )
      )
    ),
    text_block(state_additions(table, x)),
    caution_block(x$cautions),
    text_block(
      "A term that others stand in for adds little, yet may be associated."
    ),
    full = full
  )
}

state_additions <- function(table, x) {
  if (!is.null(x$obstacle)) {
    return(trimws(paste("These changes may be chance.", x$obstacle)))
  }
  side <- sides_of(table, x)
  helps <- table$term[side %in% 1]
  hurts <- table$term[side %in% -1]
  open <- table$term[side %in% 0]
  list_of <- function(terms, last) join(terms, last, rest = "others")
  paste(
    c(
      if (length(helps) > 0) {
        paste0("Predictions are worse without ", list_of(helps, "or"), ".")
      },
      if (length(hurts) > 0) {
        paste0("Predictions are better without ", list_of(hurts, "or"), ".")
      },
      if (length(open) > 0) {
        paste0(
          "These data cannot tell whether ",
          list_of(open, "or"),
          " adds anything, given the rest."
        )
      }
    ),
    collapse = " "
  )
}
