# What R's generics say of a fit as a whole.

# `what` is meaningful only for a formula that was chosen in advance, and fitted
# to the rows as they were.
check_ordinary <- function(x, what) {
  check_trained(x)
  reason <- if (has_trait(x$model, "shrinks")) {
    "A penalty shrinks the coefficients, so they can't be counted as free."
  } else if (has_trait(x$model, "selects")) {
    "A search chose its terms, and counting only those would flatter it."
  } else if (!has_trait(x$model, "prespecified")) {
    "It gives only predictions."
  } else if (fills_gaps(x$blueprint) && any(vapply(x$frame, anyNA, NA))) {
    "Its gaps were filled, and the filled values would count as observed."
  }
  if (!is.null(reason)) {
    refuse(
      "model",
      "This fit ({describe_method(x$model)}) has no {what}.",
      i = "{reason}",
      i = if (has_trait(x$model, "selects")) {
        "`tidy(x, \"path\")` has the criteria of each size."
      },
      i = "`compare_predictions()` compares any models."
    )
  }
}

residual_df_of <- function(x) {
  x[["df_residual"]] %||% as.integer(nobs(x) - count_coefficients(x))
}

#' @export
df.residual.twofold_fit <- function(object, ...) {
  x <- receive(object, ...)
  check_ordinary(x, "residual degrees of freedom")
  residual_df_of(x)
}

#' @export
sigma.twofold_fit <- function(object, ...) {
  x <- receive(object, ..., .extras = "use.fallback")
  check_ordinary(x, "residual standard deviation")
  x[["sigma"]] %||% sqrt(dispersion_of(x))
}

# As summary.glm() has it.
dispersion_of <- function(x) {
  family <- family_of(x)
  if (is.null(family) || family$dispersed) {
    sum_of_squares(residuals_of(x, "pearson")) / residual_df_of(x)
  } else {
    1
  }
}

#' @export
logLik.twofold_fit <- function(object, ...) {
  x <- receive(object, ...)
  check_ordinary(x, "maximum of a likelihood, and so no AIC")
  linear <- is.null(family_of(x))
  misfit <- if (linear) normal_misfit(x, stats::deviance(x)) else misfit_of(x)
  if (is.na(misfit)) {
    refuse(
      "model",
      "This fit has no maximum of a likelihood, and so no AIC.",
      i = if (x$reduced) {
        "It has Firth's estimate. For maximum likelihood, use
         `model_glm(reduce_bias = FALSE)`."
      } else if (family_of(x)$likelihood) {
        "Its family gives these outcomes no chance, as with counts that are not
         whole."
      } else {
        "The quasi and Tweedie families have none here."
      },
      i = "`compare_predictions()` compares any models."
    )
  }
  df <- if (linear) count_coefficients(x) + 1 else count_parameters(x)
  structure(-misfit / 2, df = df, nobs = nobs(x), class = "logLik")
}

#' @importFrom stats extractAIC
#' @export
extractAIC.twofold_fit <- function(fit, scale = 0, k = 2, ...) {
  # step() is no generic, but this is the first thing that it asks.
  if (
    all(c("scope", "steps") %in% names(formals(sys.function(sys.parent()))))
  ) {
    refuse_search()
  }
  x <- receive(fit, ...)
  check_not_negative(scale)
  check_not_negative(k)
  aic <- stats::AIC(x)
  n <- nobs(x)
  rank <- count_coefficients(x)
  misfit <- if (!is.null(family_of(x))) {
    # As in glm(), a dispersion counts; as in MASS, a theta does not.
    aic - 2 * (rank + !is.null(x[["theta"]]))
  } else if (scale > 0) {
    stats::deviance(x) / scale - n
  } else {
    n * log(stats::deviance(x) / n)
  }
  c(rank, misfit + k * rank)
}

check_not_negative <- function(x, arg = rlang::caller_arg(x)) {
  if (!is_number(x) || x < 0) {
    refuse_argument(x, arg, "a number, 0 or more")
  }
}

#' @importFrom stats case.names
#' @export
case.names.twofold_fit <- function(object, ...) {
  x <- receive(object, ...)
  check_trained(x)
  as.character(x$rows$used)
}

#' @importFrom stats variable.names
#' @export
variable.names.twofold_fit <- function(object, full = FALSE, ...) {
  x <- receive(object, ...)
  check_has_design(x, "named columns")
  as.character(names(coef(x, complete = check_flag(full))))
}

#' @export
labels.twofold_fit <- function(object, ...) {
  x <- receive(object, ...)
  x[["selected"]] %||% as.character(names(x$blueprint$terms))
}
