# marginaleffects. It moves each coefficient a little, predicts again, and joins
# those slopes by one covariance matrix. It shows only the first line of an
# error that arises in a prediction.
# nolint start: object_name_linter.

#' @exportS3Method insight::get_data
get_data.twofold_fit <- function(x, ...) rows_for_peers(upgrade(x))

#' @exportS3Method insight::find_weights
find_weights.twofold_fit <- function(x, ...) {
  if (!is.null(upgrade(x)$roles[["weights"]])) "(weights)"
}

# Absorbed factors are named as fixest's are, and so are known for categories.
#' @exportS3Method insight::find_predictors
find_predictors.twofold_fit <- function(x, ..., flatten = FALSE) {
  blueprint <- upgrade(x)$blueprint
  found <- list(
    conditional = unique(unlist(term_inputs(blueprint), use.names = FALSE)),
    cluster = inputs_of(absorbed_variables(blueprint))
  )
  found <- found[lengths(found) > 0]
  if (flatten) unique(unlist(found, use.names = FALSE)) else found
}

#' @exportS3Method insight::find_formula
find_formula.twofold_fit <- function(x, ...) {
  formula <- formula(x)
  found <- list(conditional = formula)
  if (has_bar(formula[[3]])) {
    found$conditional[[3]] <- formula[[3]][[2]]
    found$cluster <- formula[-2]
    found$cluster[[2]] <- formula[[3]][[3]]
  }
  structure(found, class = c("insight_formula", "list"))
}

# The places in the solution of the coefficients that can be moved. One that
# stands for an aliased column too is named so that no test mistakes it.
free_places <- function(x) {
  if (!has_trait(x$model, "linear")) {
    return(integer())
  }
  places <- reported_places(x$blueprint)
  names(places) <- paste0(
    names(x$coefficients),
    ifelse(is.na(x$coefficients), " (not identified)", "")
  )
  places[!places %in% (1 + x[["aliases"]]$columns)]
}

#' @exportS3Method marginaleffects::get_coef
get_coef.twofold_fit <- function(model, ...) {
  x <- upgrade(model)
  places <- free_places(x)
  values <- stats::setNames(as.double(x[["solution"]][places]), names(places))
  infinite <- names(which(is.infinite(x[["coefficients"]])))
  replace(values, infinite, x$coefficients[infinite])
}

#' @exportS3Method marginaleffects::set_coef
set_coef.twofold_fit <- function(model, coefs, ...) {
  x <- upgrade(model)
  finite <- is.finite(coefs)
  x$solution[free_places(x)[finite]] <- coefs[finite]
  shown <- is.finite(x$coefficients)
  x$coefficients[shown] <- x$solution[reported_places(x$blueprint)][shown]
  # What the coefficients are moved for is told to no method.
  x$moved_for <- attr(dynGet("mfx", NULL), "comparison") %||% NA
  x
}

#' @exportS3Method marginaleffects::get_vcov
get_vcov.twofold_fit <- function(model, vcov = NULL, ...) {
  x <- upgrade(model)
  if (isFALSE(vcov) || !is_explanation(x) && isTRUE(vcov %||% TRUE)) {
    return(NULL)
  }
  if (!isTRUE(vcov %||% TRUE)) {
    if (is.function(vcov) && is_explanation(x)) {
      vcov <- vcov(x)
    }
    return(get_varcov.twofold_fit(x, vcov = vcov))
  }
  names <- names(free_places(x))
  covariance <- if (anyNA(x$coefficients)) {
    free_covariance(resume_imputations(x))
  } else {
    x$covariance
  }
  if (anyNA(covariance)) {
    lacking <- names[is.na(diag(covariance))]
    refuse(
      "model",
      "marginaleffects needs the covariances of all the coefficients, and some
       are not known.",
      i = if (length(lacking) > 0) {
        "There is no standard error for {join(ticked(lacking), most = 3)}."
      },
      i = "Use `explain_contrast()` or `explain_means()`, or give
           `vcov = FALSE` for the estimates alone."
    )
  }
  `dimnames<-`(covariance, list(names, names))
}

# Aliased columns count as 0, which changes nothing that the rows determine.
free_covariance <- function(x) {
  picks <- diag(length(x$solution))[, free_places(x), drop = FALSE]
  places <- drop_unused_intercept(seq_along(x$solution), x$blueprint)
  picks <- picks[places, , drop = FALSE]
  found <- combination_variance(x$inference, picks, x$level, training_design(x))
  found$covariance
}

#' @exportS3Method marginaleffects::get_predict
get_predict.twofold_fit <- function(
  model,
  newdata = rows_for_peers(model),
  type = "response",
  ...
) {
  x <- without_dropped_terms(upgrade(model))
  type <- check_choice(type %||% "response", c("response", "link"))
  if (!is.null(x[["moved_for"]]) && absorbs(x$blueprint)) {
    check_levels_cancel(x, type, x$moved_for)
  }
  newdata <- as.data.frame(newdata)
  lags <- intersect(names(x$blueprint[["lags"]]), grid_inputs(x$blueprint))
  if (!all(lags %in% names(newdata))) {
    refuse(
      "column",
      "`newdata` needs {join(ticked(lags))}, as `insight::get_data()` gives."
    )
  }
  # It pads the rows with others, numbered below 0, which it then drops.
  asked <- which(!(newdata[["rowid"]] %||% double(nrow(newdata))) < 0)
  padded <- length(asked) < nrow(newdata)
  rows <- replay_design(
    x$blueprint,
    if (padded) newdata[asked, , drop = FALSE] else newdata
  )
  check_slopes_determined(x, rows)
  rows$predicted <- predict_cases(x, rows, "refuse")
  rows$fit <- x
  estimate <- if (type == "link") link_values(x, rows) else rows$predicted
  new_table(
    rowid = newdata[["rowid"]] %||% seq_len(nrow(newdata)),
    estimate = spread_rows(estimate, asked[rows$rows], nrow(newdata))
  )
}

# The errors of the absorbed levels are in no covariance matrix, and drop out
# only from differences on the scale of the link.
check_levels_cancel <- function(x, type, comparison) {
  cancels <- (type == "link" || link_name(x) == "identity") &&
    is.character(comparison) &&
    all(grepl("^(difference|dydx|dyex)", comparison))
  if (!cancels) {
    refuse(
      "model",
      "With absorbed factors, marginaleffects can give standard errors only for
       slopes and differences on the link's scale, from which those factors
       cancel. Use `explain_means()` or `explain_contrast()`, or give
       `vcov = FALSE` for the estimates alone."
    )
  }
}

# A slope is taken over a tiny step, which breaks a relation by as little.
check_slopes_determined <- function(x, rows) {
  aliases <- x[["aliases"]]
  if (length(aliases$columns) == 0 || fills_gaps(x$blueprint) || rows$n == 0) {
    return()
  }
  check_levels_seen(rows, FALSE)
  if (any(broken_relations(aliases, rows, training_design(x), 1e-8))) {
    refuse(
      "level",
      paste(
        "The rows can't determine a prediction at some of these values.",
        "Name in `variables` only predictors whose coefficients are not NA."
      )
    )
  }
}
# nolint end
