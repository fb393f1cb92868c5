#' What difference goes with a realistic change?
#'
#' @description
#' Compares the modelled outcome at two values of one predictor, with the others
#' held fixed, and gives a confidence interval for the difference. Such a
#' comparison is called a *contrast*. An example is the difference in blood
#' pressure between the ages of 40 and 60.
#'
#' Use it when a coefficient is hard to read on its own, as in a polynomial, a
#' spline, an interaction or a logistic regression. It follows the predictor
#' through every term that it enters. For a factor, the result is what
#' economists call an *average marginal effect*. For a number, it compares the
#' two values that you choose, and is not a derivative.
#'
#' @param explanation A result of [explain_model()], or a [model_known()]. A
#'   result of [explain_selection()] also works, and gives the interval from its
#'   split or double selection if it has one. A result of
#'   [fit()][fit.twofold_model] gives an estimate with no interval.
#' @param variable The name of the column to change, as a string.
#' @param from,to The values to compare. Either may have several values. By
#'   default a number goes from its lower to its upper quartile, and a factor
#'   from its first level to each of the others. Under a [family][model_glm], a
#'   number that enters the model only in bands, as through `cut()`, is treated
#'   as a factor.
#' @param at Values at which to hold other columns, which is how to read an
#'   interaction. Give a named list, of which every combination is taken, or a
#'   data frame with a row for each combination. If the difference depends on a
#'   column that you don't name, it is averaged over the rows of the data, with
#'   their weights.
#' @inheritParams explain_model
#' @param level The confidence level of the intervals. `NULL` takes that of
#'   `explanation`, as `units` does.
#'
#' @details
#' The interval uses the same kind of [standard error][standard-errors] as the
#' explanation. It treats the predictors of the rows that it averages over as
#' fixed. A [model_known()] does not say how its coefficients' errors are
#' correlated, so it gets an interval only where the contrast involves a single
#' coefficient.
#'
#' With two or more values in `at`, a Wald test asks whether the contrast is the
#' same at all of them. That is a test of interaction, or *effect modification*.
#' Under a family there is one test for the difference and one for the ratio,
#' because either can vary while the other does not.
#'
#' A caution warns of *extrapolation* when a value lies outside the data. It
#' also does so when a value is unusual in combination with the other
#' predictors, as a very light car with a very large engine would be. The rule
#' is that, for over a quarter of the rows, the value lies further from what
#' their other predictors suggest than any observed value did.
#'
#' @section Yes/no outcomes, counts and amounts:
#' Under a family, every row is given first one value of the predictor and then
#' the other, and the modelled means are averaged over the rows, as in
#' [explain_means()]. The `estimate` is the difference between those two
#' averages, and `ratio` is their ratio. For a yes/no outcome these are the
#' *risk difference* and the *risk ratio* (relative risk), whatever the link.
#' Neither is an odds ratio. With a log link and an offset, the means are rates
#' for one unit of exposure, unless you set the exposure yourself.
#'
#' The standard error comes from the [delta method][twofold-glossary], and the
#' ratio's interval is made for its logarithm. The p-value compares the two
#' averages on the scale of the link. The interval for the difference includes
#' every difference that the two averages' joint confidence region allows on
#' that scale. So it agrees with the p-value, stays between -1 and 1 for a risk,
#' and need not be symmetric. With many rows it is close to the estimate plus or
#' minus two standard errors.
#'
#' @return An object of class `twofold_contrast`, which prints as sentences.
#'
#' * [tidy()] and [as.data.frame()] give a row for each comparison, with
#'   `variable`, `from`, `to`, `estimate`, `std.error`, `conf.low`, `conf.high`,
#'   `df`, `p.value` and the columns of `at`. Estimates are on the scale of the
#'   formula's left-hand side, although the sentence turns a difference of
#'   logarithms into a percentage. A family adds `ratio`, `ratio.low`,
#'   `ratio.high`, and the two averages `mean.from` and `mean.to`.
#' * `tidy(x, "tests")` gives the tests across the values of `at`, with the
#'   `scale`, the F `statistic`, `df`, `den.df` and `p.value`.
#' @seealso [explain_means()] gives the means themselves.
#' @concept marginal effects
#' @concept average marginal effect
#' @concept contrast
#' @concept interaction
#' @concept effect modification
#' @concept simple slopes
#' @concept risk difference
#' @concept risk ratio
#' @concept relative risk
#' @concept treatment effect
#' @concept delta method
#' @export
#' @examples
#' # Horsepower has two coefficients, but the contrast is one number, in mpg.
#' cars <- explain_model(mpg ~ poly(hp, 2) + wt * factor(am), mtcars)
#' explain_contrast(cars, "hp", from = 100, to = 200)
#'
#' # Reading an interaction: the same change in weight for automatic (0) and
#' # manual (1) cars, with a test of whether the two differences are equal
#' explain_contrast(cars, "wt", from = 2.5, to = 3.5, at = list(am = 0:1))
#'
#' # A published equation needs no data. 3 mg more goes with 3 * -0.3 days.
#' stay <- model_known(stay ~ dose + severity, c(9, -0.3, 1), se = c(0.1, 0.4))
#' explain_contrast(stay, "dose", 2, 5, units = c(dose = "mg", stay = "days"))
explain_contrast <- function(
  explanation,
  variable,
  from = NULL,
  to = NULL,
  at = NULL,
  ...,
  units = NULL,
  level = NULL,
  labels = NULL
) {
  check_no_dots(...)
  variable <- if (!missing(variable)) check_names(variable)
  x <- contrast_source(upgrade(explanation), variable)
  variable <- contrast_variable(variable, x$blueprint)
  x <- with_labels(x, labels)
  x$units <- check_units(force_text(units), x$blueprint) %||% x[["units"]]
  x$level <- check_level(level %||% x[["level"]] %||% 0.95, "level")
  at <- check_at(at, variable, x)
  check_ends(from, to, variable, x)
  delayedAssign("design", training_design(x))
  contrast <- new_contrast(
    x,
    variable,
    from,
    to,
    at,
    x[["inference"]],
    x$level,
    design
  )
  if (!is.null(contrast[["tests"]]) && link_name(x) != "identity") {
    joined <- unlist(term_inputs(x$blueprint)[contrast$terms])
    contrast$by_link <- !any(names(at) %in% joined)
  }
  explained <- inherits(x, "twofold_explanation")
  at_limit <- is.infinite(contrast[["scaled"]]$change$estimate %||% 0)
  doubtful <- is.na(contrast$table$std.error) | contrast$table$df < 3
  doubtful <- doubtful & !at_limit
  told <- largest_of(contrast$table$estimate, SENTENCES_SHOWN)
  new_result(
    c(
      contrast[!names(contrast) %in% c("shift", "gradients")],
      compact(list(labels = labels_of(x))),
      list(
        heading = heading_block("Contrast", x, "in"),
        outcome = if (is.null(contrast[["scaled"]])) {
          name_outcome(x)
        } else {
          name_average(x, contrast[["per"]])
        },
        level = x$level,
        explained = explained,
        told = told,
        levelled = !is.null(
          contrast[["bands"]] %||% categories_of(x, variable)
        ),
        sentences = vapply(
          told,
          state_contrast,
          "",
          contrast = contrast,
          x,
          verb_of(explained)
        ),
        wording = if (nrow(contrast$table) > SENTENCES_SHOWN) {
          contrast_wording(contrast, x)
        },
        note = note_on_contrast(x, contrast),
        cautions = c(
          if (explained && x$se != "known") {
            caution_intervals(
              contrast_rows(contrast, which(doubtful & !contrast$assumed), x),
              x[["dependence"]]
            )
          },
          caution_few_imputations(
            contrast$table,
            contrast_labels(contrast, x),
            x[["pooled"]]$m
          ),
          caution_limits(contrast_labels(contrast, x)[at_limit]),
          caution_means(contrast_changes(contrast, x), x$blueprint),
          if (is.null(contrast[["bands"]])) caution_outside(x, contrast, design)
        )
      )
    ),
    "twofold_contrast"
  )
}

# A print has sentences for so many of the largest differences, which are
# `told`. A summary makes the rest from the `wording`.
SENTENCES_SHOWN <- 3

verb_of <- function(explained) {
  if (explained) "is associated with" else "predicts"
}

# All that state_contrast() reads of `x`.
contrast_wording <- function(contrast, x) {
  list(
    blueprint = compact(list(
      response = x$blueprint$response,
      family = x$blueprint[["family"]],
      lags = x$blueprint[["lags"]],
      labels = labels_of(x)
    )),
    units = c(x[["units"]], x$blueprint[["units"]]),
    level = x$level,
    dependence = x[["dependence"]],
    held = held_in_contrast(contrast, x)
  )
}

# The fit or explanation that a contrast is taken from.
contrast_source <- function(explanation, variable) {
  if (inherits(explanation, "twofold_selection")) {
    return(selection_source(explanation, variable))
  }
  if (inherits(explanation, "twofold_known")) {
    return(explain_model(explanation))
  }
  if (!inherits(explanation, "twofold_fit")) {
    refuse_argument(explanation, "explanation", "a result of `explain_model()`")
  }
  if (!is.null(explanation[["rows"]][["filled"]])) {
    check_not_imputed("impute")
  }
  resume_imputations(explanation)
}

contrast_variable <- function(variable, blueprint) {
  if (isTRUE(variable %in% inputs_of(absorbed_variables(blueprint)))) {
    return(variable)
  }
  inputs <- inputs_of(without_absorbed(blueprint)$variables)
  if (length(inputs) == 0) {
    refuse("formula", "The model has no predictor to contrast.")
  }
  if (is.null(variable) && length(inputs) == 1) {
    return(inputs)
  }
  if (!isTRUE(variable %in% inputs)) {
    wanted <- paste("one of the columns", join(quoted(inputs), "or", 8))
    refuse_argument(variable, "variable", wanted)
  }
  variable
}

check_settings <- function(values, name, arg, x) {
  categories <- categories_of(x, name)
  gappy <- is.atomic(values) && anyNA(values)
  if (!is.atomic(values) || length(values) == 0 || gappy > anyNA(categories)) {
    refuse_argument(values, arg, paste("values of", ticked(name)))
  }
  column <- column_of(x, name)
  if (is.character(values) || is.factor(values)) {
    values <- tidy_text(as.character(values))
  }
  if (
    is_categorical(x, name) &&
      !is.null(categories) &&
      !all(values %in% categories)
  ) {
    refuse(
      "level",
      "`{arg}` has {join(quoted(setdiff(values, categories)))}, which is no
       level of {ticked(name)}.",
      i = "Its levels are {join(quoted(categories), most = 8)}."
    )
  }
  if (!gappy && !is.null(column)) {
    check_measured(values, column_kind(column), name, arg)
  }
}

check_measured <- function(values, kind, name, arg) {
  measured <- kind %in% c("numbers", "dates", "date-times")
  if (measured && (column_kind(values) != kind || !all(is.finite(values)))) {
    refuse_argument(
      values,
      arg,
      paste0("finite ", kind, ", as in ", ticked(name))
    )
  }
}

check_ends <- function(from, to, variable, x) {
  if (is.matrix(x$frame[[variable]])) {
    refuse(
      "column",
      "{ticked(variable)} is a matrix, so it has no single value."
    )
  }
  ends <- compact(list(from = from, to = to))
  Map(check_settings, ends, variable, names(ends), list(x))
  if (min(length(from), length(to)) > 1 && length(from) != length(to)) {
    refuse("argument", "`from` and `to` must have one value, or equally many.")
  }
}

# A list of columns of equal length.
check_at <- function(at, variable, x) {
  if (length(at) == 0) {
    return(NULL)
  }
  others <- setdiff(inputs_of(x$blueprint$variables), variable)
  if (is.data.frame(at) && any(names(at) %in% others)) {
    at <- at[intersect(names(at), others)]
  }
  if (
    !rlang::is_named(at) ||
      !all(names(at) %in% others) ||
      anyDuplicated(names(at))
  ) {
    refuse(
      "argument",
      "`at` must be a list named by the model's other columns.",
      i = if (length(others) > 0) "They are {join(ticked(others), most = 8)}."
    )
  }
  Map(check_settings, at, names(at), "at", list(x))
  if (!is.data.frame(at)) {
    at <- expand.grid(as.list(at), stringsAsFactors = FALSE)
  }
  check_new_data(x, at)
  read_columns(at, names(at), "at")
}

caution_limits <- function(labels) {
  if (length(labels) > 0) {
    paste0(
      "No interval for ",
      join(unique(labels), "or", most = 3),
      ": a coefficient is infinite, so a mean is at the end of its range."
    )
  }
}

note_on_contrast <- function(x, contrast) {
  lacking <- any(
    is.na(contrast$table$std.error) & !contrast$assumed
  )
  if (!inherits(x, "twofold_explanation")) {
    paste(
      "A fit has no intervals.",
      if (has_trait(x$model, "prespecified")) {
        "For those, use explain_model()."
      } else {
        "After a search, use split inference or a focus."
      }
    )
  } else if (x$se != "known" && !is.null(x$blueprint[["family"]])) {
    describe_family_se(x)
  } else if (x$se != "known") {
    paste(
      c(name_se(x$se, x[["dependence"]], x), x[["after_search"]]),
      collapse = " "
    )
  } else if (lacking && any(!is.na(x$model$se))) {
    paste0(
      "No interval",
      if (!all(is.na(contrast$table[["ratio.low"]]))) " but for ratios",
      ": it needs standard errors and covariances that were not given."
    )
  }
}
