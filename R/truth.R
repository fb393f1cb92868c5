#' A known truth to simulate from
#'
#' @description
#' A *truth* says how data arise, so that you can draw samples for which you
#' know the right answer. Economists call it a data-generating process. It has
#' three parts: the predictors, the mean of the outcome given the predictors,
#' and the noise about that mean. The noise is normal unless you give a
#' `family`. Pass a truth to [simulate_bias_variance()] to test methods on it,
#' or to [simulate()] to draw data.
#'
#' * `truth_linear()` makes the mean a linear function of the predictors or,
#'   under a family, makes its link one. The predictors are drawn from a normal
#'   distribution with mean 0. If you give `x`, they are instead the same in
#'   every sample, which is called a *fixed design*.
#' * `truth_from_data()` imitates your own data. It keeps your predictors, and
#'   treats a model fitted to them as true. The noise has the residual standard
#'   deviation for least squares, and the cross-validated RMSE for any other
#'   model. If you ask for a different number of rows, they are drawn with
#'   replacement.
#' * `truth_custom()` takes any functions that you write, such as a curve for
#'   the mean. It has no true coefficients.
#'
#' @section Yes/no outcomes, counts and amounts:
#' Under a [family][model_glm], outcomes are drawn from its distribution:
#' binomial, Poisson, gamma, Tweedie, or negative binomial with a given theta. A
#' quasi family has no distribution, and is refused. `beta` and `intercept` are
#' on the scale of the link, such as the log odds. But the `mean` of a custom
#' truth is the probability, count or amount itself.
#'
#' The variance of a yes/no outcome or a count follows from its mean, so those
#' take no `sigma`. For amounts, `sigma` is the square root of the family's
#' dispersion. For the gamma family, that is the standard deviation divided by
#' the mean (the coefficient of variation).
#'
#' `truth_from_data()` estimates the dispersion from Pearson's residuals, which
#' are cross-validated unless the model's terms were chosen in advance. It keeps
#' each row's offset, and its number of trials in `cbind(events, others)`. A
#' response with two categories means logistic regression, and is drawn with its
#' own labels.
#'
#' @param beta The true slopes, up to 2,000 of them. If they have names, those
#'   name the predictors. Otherwise the predictors take the names of `x`, or are
#'   called `x1`, `x2`, and so on. The outcome is called `y`.
#' @param cov The predictors' covariance matrix. A single number is the
#'   correlation between every pair of predictors, each of which then has a
#'   variance of 1.
#' @param sigma The standard deviation of normal noise. For `truth_custom()`, it
#'   may be a function of the data that gives one for each row, to simulate
#'   heteroskedasticity.
#' @param family The kind of outcome, as in [model_glm()]. `NULL` means normal
#'   noise or, for `truth_from_data()`, whatever family the model has.
#' @param intercept The true intercept.
#' @param x For `truth_linear()`, a numeric matrix or data frame of fixed
#'   predictors, with a column for each slope. For `truth_custom()`, a function
#'   of `n` that draws a data frame of predictors with `n` rows.
#' @param mean A function that takes that data frame and gives each row's true
#'   mean.
#' @param model The formula or model whose fit to `data` is treated as true.
#' @param data A data frame; see [twofold-data].
#' @param others The names of further columns of `data` for the simulated models
#'   to use, such as predictors that are not in the truth. The truth keeps only
#'   these and the columns of its own model.
#' @inheritParams fit.twofold_model
#' @param object The truth to draw from.
#' @param nsim The number of data sets to draw.
#' @param n The number of rows in each data set. You can leave it out for a
#'   fixed design or a truth made from your own data.
#'
#' @return A truth, to pass to [simulate_bias_variance()]. [simulate()] draws a
#'   data frame from it, or a list of `nsim` data frames.
#' @name truths
#' @concept data-generating process
#' @concept simulated data
#' @concept synthetic data
#' @concept Monte Carlo simulation
#' @examples
#' # Two predictors with a correlation of 0.9, and three rows drawn from them
#' twins <- truth_linear(c(dose = 2, weight = 0.5), cov = 0.9, sigma = 2)
#' simulate(twins, n = 3, seed = 1)
#'
#' # Cars like those in mtcars, in which only weight and power truly matter
#' truth_from_data(mpg ~ wt + hp, mtcars, others = c("disp", "qsec"))
#'
#' # A yes/no outcome, whose log odds are -1 + dose
#' risk <- truth_linear(c(dose = 1), intercept = -1, family = binomial)
#' simulate(risk, n = 5, seed = 1)
#'
#' # A mean that no straight line can follow
#' wave <- truth_custom(
#'   x = function(n) data.frame(x = runif(n, 0, 6)),
#'   mean = function(data) sin(data$x),
#'   sigma = 0.3
#' )
#' simulate(wave, n = 3, seed = 1)
NULL

# A truth has a `response` variable, `sigma` and a `description`. A linear one
# has `slopes` and an `intercept`, and any may have a `family` (truth-family.R).
# Its kind adds
#   gaussian  `root`, the Cholesky factor of the covariance
#   fixed     the `frame` of predictors, its `columns` that the slopes multiply,
#             each row's `mean`, and perhaps the `fit` that gave it and `trials`
#   custom    the functions `x` and `mean`
new_truth <- function(kind, description, ..., response = NULL, family = NULL) {
  response <- response %||% column_variables("y")[[1]]
  new_object(
    c(
      list(kind = kind, description = description, response = response, ...),
      compact(list(family = family))
    ),
    "twofold_truth"
  )
}

check_number <- function(x, least = -Inf, arg = rlang::caller_arg(x)) {
  if (!is_number(x) || x < least) {
    wanted <- paste0("a number", if (least == 0) " of at least 0")
    refuse_argument(x, arg, wanted)
  }
  if (!in_range(abs(x))) {
    refuse_magnitude(arg)
  }
  as.double(x)
}

#' @rdname truths
#' @export
truth_linear <- function(
  beta,
  cov = 0,
  sigma = 1,
  intercept = 0,
  x = NULL,
  family = NULL
) {
  check_given(beta, "the true slopes")
  if ("(Intercept)" %in% names(beta) && missing(intercept)) {
    intercept <- beta[["(Intercept)"]]
    beta <- beta[names(beta) != "(Intercept)"]
  }
  if (!is.null(x) && !is.data.frame(x) && !is.atomic(x)) {
    refuse_argument(x, "x", "a numeric matrix or data frame")
  }
  if (!is.numeric(beta) || length(beta) == 0 || !all(is.finite(beta))) {
    refuse_argument(beta, "beta", "a vector of finite slopes")
  }
  if (!all(in_range(abs(beta)))) {
    refuse_magnitude("beta")
  }
  check_count(length(beta), arg = "length(beta)", most = LIMITS$true_slopes)
  family <- truth_family(family)
  if (!missing(sigma)) {
    check_sigma_free(family)
  }
  sigma <- check_number(sigma, 0)
  intercept <- check_number(intercept)
  names <- slope_names(beta, cov, x)
  slopes <- stats::setNames(as.double(beta), enc2native(names))
  if (is.null(x)) {
    check_unbounded(family)
    return(new_truth(
      "gaussian",
      count_of(length(beta), "Gaussian predictor"),
      slopes = slopes,
      intercept = intercept,
      sigma = sigma,
      root = covariance_root(cov, names),
      family = family
    ))
  }
  if (!missing(cov)) {
    refuse("argument", "Give `cov` or `x`, not both.")
  }
  x <- as.data.frame(x)
  if (!any(names %in% names(x))) {
    names(x) <- names
  }
  frame <- numeric_predictors(x, names(slopes), "x")
  Map(check_column, c(x)[names(frame)], names(frame))
  eta <- linear_predictor(
    list(columns = frame, n = nrow(x)),
    c(intercept, slopes)
  )
  new_truth(
    "fixed",
    paste("a fixed design of", count_of(length(beta), "predictor")),
    slopes = slopes,
    intercept = intercept,
    sigma = sigma,
    frame = as_data_frame(frame, nrow(x)),
    columns = frame,
    mean = check_means(inverse_link(family, eta), family),
    family = family
  )
}

slope_names <- function(beta, cov, x) {
  names <- names(beta) %||%
    colnames(x) %||%
    colnames(cov) %||%
    paste0("x", seq_along(beta))
  if (length(names) != length(beta) || !is.null(x) && NCOL(x) != length(beta)) {
    refuse("argument", "`x` and `cov` need a column for each of `beta`.")
  }
  if (anyDuplicated(c("y", "(Intercept)", "", NA, names))) {
    refuse("argument", "Each slope needs a name of its own, other than `y`.")
  }
  names
}

covariance_root <- function(cov, names) {
  p <- length(names)
  if (is_number(cov) && !is.matrix(cov) && abs(cov) < 1) {
    cov <- replace(matrix(cov, p, p), cbind(seq_len(p), seq_len(p)), 1)
  } else if (setequal(colnames(cov), names) && setequal(rownames(cov), names)) {
    cov <- cov[names, names, drop = FALSE]
  }
  square <- is.numeric(cov) &&
    identical(dim(cov), c(p, p)) &&
    all(is.finite(cov)) &&
    all(in_range(diag(cov)))
  root <- if (square && isSymmetric(unname(cov))) native_cholesky(cov)
  if (!is.matrix(root)) {
    refuse(
      "argument",
      "`cov` must be a symmetric, positive definite {p} by {p} matrix, or one
       correlation between {format_value(-1 / max(p - 1, 1))} and 1."
    )
  }
  root
}

numeric_predictors <- function(data, names, arg) {
  frame <- read_columns(data, names, arg)
  for (name in names) {
    x <- frame[[name]]
    if (
      !(is.numeric(x) || is.logical(x)) || length(x) == 0 || !all(is.finite(x))
    ) {
      refuse("value", "{ticked(name)} of `{arg}` must hold finite numbers.")
    }
  }
  lapply(frame, as.double)
}

#' @rdname truths
#' @export
truth_custom <- function(x, mean, sigma = 1, family = NULL) {
  as_function <- function(f, arg, of) {
    check_given(f, paste("a function of", of), arg)
    if (!is.function(f)) {
      refuse_argument(f, arg, paste("a function of", of))
    }
    capture_functions(list(f))[[1]]
  }
  x <- as_function(x, "x", "the number of rows")
  mean <- as_function(mean, "mean", "the data")
  family <- truth_family(family)
  if (!missing(sigma)) {
    check_sigma_free(family)
  }
  new_truth(
    "custom",
    "a custom truth",
    x = x,
    mean = mean,
    family = family,
    sigma = if (is.function(sigma) && is.null(family)) {
      as_function(sigma, "sigma", "the data")
    } else {
      check_number(sigma, 0)
    }
  )
}

check_truth <- function(truth) {
  if (missing(truth) || !inherits(truth, "twofold_truth")) {
    refuse(
      "argument",
      "`truth` must come from `truth_linear()`, `truth_from_data()` or
       `truth_custom()`."
    )
  }
  upgrade(truth)
}

describe_truth <- function(truth) {
  paste(c(truth$description, describe_noise(truth)), collapse = "; ")
}

#' @export
report.twofold_truth <- function(x, full) {
  blueprint <- x[["fit"]]$blueprint
  intercept <- if (!absorbs(blueprint)) x[["intercept"]]
  slopes <- c("(Intercept)" = intercept, x[["slopes"]])
  shown <- slopes[rows_to_show(length(slopes), full)]
  new_report(
    text_block(
      paste0(
        "Truth for ",
        plain_name(x$response),
        ": ",
        describe_truth(x)
      ),
      describe_absorbed(blueprint)
    ),
    if (length(shown) > 0) {
      table_block(
        list(" " = names(shown), Coefficient = format_value(signif(shown, 4))),
        note_hidden(length(slopes) - length(shown), "coefficient")
      )
    },
    full = full
  )
}

# NULL unless the truth's data had columns that it was not asked to keep.
note_left_out <- function(truth) {
  if (isTRUE(truth[["n_left_out"]] > 0)) {
    paste0(
      "The truth has only its own model's columns. To offer any of the data's ",
      count_of(truth$n_left_out, "other"),
      ", give truth_from_data() their names in `others`."
    )
  }
}
