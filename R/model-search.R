#' Stepwise and best-subset search
#'
#' @description
#' These models let the data choose which terms of a formula to keep, which is
#' called *variable selection*. A *stepwise* search adds or drops one term at a
#' time, for as long as that improves a criterion such as the AIC. A
#' *best-subset* search finds the best of all the combinations of terms, which
#' takes longer. The chosen terms are then fitted by least squares, or as a
#' generalised linear model.
#'
#' The search is part of the model, so [compare_predictions()] repeats it inside
#' every training set. Ordinary standard errors and p-values are not valid after
#' a search, and none are shown. Use [explain_selection()] for intervals that
#' allow for it.
#'
#' A search moves whole terms, so all the levels of a factor enter or leave
#' together. It keeps an interaction only together with the terms that it is
#' made of.
#'
#' @param formula A formula with all the candidate terms; see [twofold-data].
#' @inheritParams model_glm
#' @param direction `"backward"` starts from the full model and drops terms.
#'   `"both"` starts there too, but may add a term back. `"forward"` starts from
#'   the terms in `keep`, and adds others. The choices are those that [step()]
#'   makes. With `size` or `criterion = "cv"`, `"both"` only drops terms.
#' @param criterion How the number of terms is chosen. `"aic"` and `"bic"` are
#'   the information criteria of [AIC()] and [BIC()], which reward a close fit
#'   and charge for each coefficient. The BIC charges more, and so keeps fewer
#'   terms. `"cv"` uses cross-validation.
#' @param size The number of terms to choose, including those in `keep`. If you
#'   give several, cross-validation chooses among them. The best subset of a
#'   given size is the one with the smallest residual sum of squares, or the
#'   greatest likelihood.
#' @param keep The names of terms that are never dropped.
#' @inheritParams penalised
#' @param rule How cross-validation chooses. `"min"` takes the size with the
#'   smallest held-out squared error or, under a family, deviance. `"1se"` takes
#'   the smallest size whose error is within one standard error of that.
#'
#' @section Yes/no outcomes, counts and amounts:
#' Under a [family][model_glm], a stepwise search chooses what [step()] chooses
#' for a [glm()] fit. Like [step()], it ranks the possible moves using the
#' current model's dispersion or theta, and stops after a move that did not in
#' fact lower the AIC. The best subset is the one whose [glm()] or
#' `MASS::glm.nb()` fit has the smallest [AIC()] or [BIC()]. The BIC's sample
#' size is the number of rows, not of trials.
#'
#' The quasi families and `"tweedie"` have no likelihood here, and so no AIC.
#' Their number of terms is chosen by cross-validation, whatever the
#' `criterion`. If counts are overdispersed, use one of those families or
#' `"negbin"`, because the Poisson AIC then keeps too many terms. Each
#' `"negbin"` candidate has its own theta, so cross-validation compares them by
#' their Poisson deviance. The identity and inverse links need an intercept.
#'
#' A candidate with [separation][model_glm] is judged by the deviance that it
#' approaches as its coefficients grow. The chosen model is fitted as
#' [model_glm()] would fit it, so under separation it has Firth's estimates or
#' infinite ones, and its print says so.
#'
#' To save time among more than 200 possible moves, a term is not tried if a
#' quick approximation (its score statistic) gives under a quarter of the
#' improvement that it needs. Only then can the choice differ from that of
#' [step()], for a column with an extreme value.
#'
#' @section Cp, AIC, BIC and adjusted R-squared:
#' For a fitted search `x`, `tidy(x, "path")` has a row for each number of
#' terms. Its last columns are Mallows's `Cp`, `AIC`, `BIC` and `adj.r.squared`.
#' Under a family it has only `AIC` and `BIC`, and only if there is a
#' likelihood. `plot(x)` draws the criterion that chose the size, or the
#' cross-validated error if that did.
#'
#' `AIC` and `BIC` are what [AIC()] and [BIC()] give for an [lm()] or [glm()] of
#' the same terms. `Cp` and `adj.r.squared` equal those of
#' `leaps::regsubsets()`, whose `bic` differs only by a constant. `Cp` estimates
#' the noise from the model with every term, so it is `NA` if the rows are too
#' few for that model. A search in both directions can end at a model that
#' dropping terms alone would miss, and the `chosen` row then has the criteria
#' of that model. All four flatter the winner, because it was picked for them.
#'
#' @section Limits:
#' With as many columns as rows, the full model fits perfectly, and only a
#' forward search is possible. Unless you give `size`, it then takes at most
#' half as many columns as there are rows, because a criterion alone would run
#' on to a perfect fit.
#'
#' The best-subset search is exact. It uses *branch and bound*, which skips the
#' subsets that can't win, but the number of terms is still
#' [limited][twofold-limits]. Under a family, all [fixed effects][fixed-effects]
#' count towards the limits on columns.
#'
#' @return A model, to pass to [fit()][fit.twofold_model],
#'   [compare_predictions()] or [explain_selection()].
#' @family models
#' @name searches
#' @order 1
#' @concept variable selection
#' @concept model selection
#' @concept feature selection
#' @concept stepwise regression
#' @concept forward selection
#' @concept backward elimination
#' @concept AIC
#' @concept BIC
#' @concept information criterion
#' @examples
#' # See which of the ten predictors each search keeps.
#' fit(model_stepwise(mpg ~ .), mtcars)
#' fit(model_best_subset(mpg ~ ., size = 3, keep = "hp"), mtcars)
#'
#' # A search among logistic regressions
#' fit(model_stepwise(case ~ age + parity + induced + spontaneous), infert,
#'   family = binomial
#' )
#'
#' # The search has the smaller training error, but look at the held-out error.
#' compare_predictions(
#'   list(chosen_in_advance = mpg ~ wt + hp, model_stepwise(mpg ~ .)),
#'   mtcars,
#'   seed = 1
#' )
NULL

new_search <- function(
  method,
  formula,
  direction,
  criterion,
  size,
  keep,
  tuning,
  rule,
  family,
  event
) {
  if (!is.null(size)) {
    if (!are_counts(size, 0)) {
      refuse_argument(size, "size", "NULL or whole numbers of at least 0")
    }
    size <- sort(unique(as.double(size)))
  }
  model <- new_model(
    c(method, "search"),
    formula,
    direction = direction,
    criterion = check_choice(criterion, c("aic", "bic", "cv")),
    size = size,
    keep = check_names(keep),
    rule = check_choice(rule, c("min", "1se"))
  )
  model <- with_family(model, family, event)
  model["tuning"] <- list(check_tuning(tuning, is_tuned(model)))
  model
}

lacks_criterion <- function(model) isFALSE(model[["family"]]$likelihood)

#' @export
traits.twofold_search <- function(model) {
  sizes <- length(model$size)
  by_cv <- model$criterion == "cv" || lacks_criterion(model)
  c(
    c("linear", "selects", "span_only", "has_path", "any_family"),
    if (!is.null(model[["family"]])) "takes_exposure",
    if (sizes > 1 || (sizes == 0 && by_cv)) "tuned"
  )
}

#' @export
widen_path.twofold_search <- function(model, fit, design, slopes) {
  sizes <- search_sizes(
    utils::modifyList(model, list(size = NULL, criterion = "cv")),
    search_terms(model, design$blueprint)$keep,
    design$blueprint,
    design$n
  )
  replace(model, "size", list(sort(union(sizes, length(fit$selected)))))
}

#' @export
check_size.twofold_search <- function(model, widths, blueprint, n_train) {
  family <- blueprint[["family"]]
  link <- family$link
  if (!blueprint$intercept && !is.null(link) && !link_for(family)$unitless) {
    refuse(
      "formula",
      "Under the {link} link a search needs an intercept, to keep the means of
       every candidate within the family's range.",
      i = "Keep the intercept, or use the log link."
    )
  }
  if (
    model$direction != "forward" && sum(widths) + blueprint$intercept >= n_train
  ) {
    refuse(
      "rows",
      "This search starts from the full model, which has
       {count_of(sum(widths) + blueprint$intercept, 'coefficient')} but only
       {count_of(n_train, 'row')} to fit them on.",
      i = "Use `model_stepwise(direction = \"forward\")` or `model_lasso()`."
    )
  }
  if (model$direction == "forward") {
    check_columns_or_rows(widths, blueprint, n_train)
  } else {
    check_least_squares_size(widths, blueprint, n_train)
  }
}

# list(keep, margins). Whatever a kept term needs is kept too.
search_terms <- function(model, blueprint) {
  margins <- term_margins(blueprint)
  keep <- with_margins(named_terms(model$keep, blueprint), margins)
  list(keep = keep, margins = margins)
}

# The numbers of terms to try, or NaN to leave that to the criterion.
search_sizes <- function(model, keep, blueprint, n_train) {
  range <- c(sum(keep), length(keep))
  if (any(model$size < range[[1]] | model$size > range[[2]])) {
    refuse(
      "argument",
      "`size` must be from {range[[1]]} to {range[[2]]} for this formula.",
      i = "It counts terms, those in `keep` included, and not the intercept."
    )
  }
  if (!is.null(model$size) || !is_tuned(model)) {
    return(model$size %||% NaN)
  }
  range[[1]]:max(range[[1]], min(range[[2]], search_limit(blueprint, n_train)))
}

#' @export
native_method.twofold_search <- function(model, design, n_train) {
  blueprint <- design$blueprint
  terms <- search_terms(model, blueprint)
  family <- model[["family"]]
  new_method(
    default_name(model),
    blueprint,
    options = list(
      bic = model$criterion == "bic",
      penalty = model[["penalty"]] %||% 2,
      may_add = model$direction != "backward",
      may_drop = model$direction != "forward",
      dispersed = isTRUE(family$dispersed),
      own_theta = estimates_theta(family),
      may_reduce_bias = !is.null(family) && can_reduce_bias(family)
    ),
    keep = terms$keep,
    margins = terms$margins,
    grid = search_sizes(model, terms$keep, blueprint, n_train) +
      any(blueprint$assign < 0),
    one_se = model$rule == "1se",
    wide = model$direction == "forward" && is_wide(blueprint, n_train)
  )
}

#' @export
fit_design.twofold_search <- function(model, design) {
  blueprint <- design$blueprint
  solved <- fit_path(model, design, "size")
  columns <- solved$use != "left out"
  terms <- unique(blueprint$assign[columns & are_reported(blueprint)])
  solved$estimates <- solved$solution
  if (!is.null(blueprint[["family"]])) {
    refitted <- fit_glm_terms(design, terms)
    solved[names(refitted)] <- refitted
  }
  estimates <- replace(solved$estimates, 1 + which(solved$use == "aliased"), NA)
  listed <- c(if (blueprint$intercept) TRUE, columns)
  solved$coefficients <- name_coefficients(estimates, blueprint)[listed]
  solved$selected <- names(blueprint$terms)[terms]
  solved[!names(solved) %in% c("use", "estimates")]
}

#' @export
describe_choice.twofold_search <- function(model, fit) {
  terms <- names(fit$blueprint$terms)
  dropped <- setdiff(terms, fit$selected)
  how <- if (is_tuned(model)) {
    paste0(
      "a size ",
      describe_tuning(model, fit),
      if (is.null(model$size) && model$criterion != "cv") {
        paste(", as this family has no", toupper(model$criterion))
      }
    )
  } else if (is.null(model$size)) {
    paste("chosen by", toupper(model$criterion))
  } else if (model$size == length(fit$selected)) {
    "the size given"
  } else {
    "because no other term adds anything"
  }
  c(
    paste0(
      "Kept ",
      length(fit$selected),
      " of ",
      count_of(length(terms), "term"),
      ", ",
      how,
      "."
    ),
    if (length(model$keep) > 0) paste0("Always kept: ", join(model$keep), "."),
    if (length(dropped) > 0) paste0("Left out: ", join(dropped, most = 8), ".")
  )
}
