#' Simulate the bias-variance trade-off under a known truth
#'
#' @description
#' With real data you never know the true model, so you can't see how far a
#' method is from it. In a simulation you choose the [truth][truths] yourself.
#' This function draws many samples from it, and fits every model to each
#' sample, including any tuning or search. Each such sample is a *replicate*.
#'
#' It then splits each model's prediction error into bias, variance and noise,
#' and measures how close the coefficients come to the true ones. Use it to see
#' that a biased method such as ridge may predict better than least squares,
#' that good predictions may come with poor coefficients, and that no model can
#' beat the noise.
#'
#' @inheritParams compare_predictions
#' @param models A model or a formula, or a list of them, whose response is that
#'   of the truth. A model with several values of `lambda` or `size`, and no
#'   `tuning`, is not tuned here. It is run at each value, which traces out the
#'   trade-off between bias and variance.
#' @param truth How the data arise; see [truths].
#' @param n The number of rows in each sample, or several such numbers. A truth
#'   with fixed predictors supplies its own.
#' @param reps The number of samples to draw, up to 10,000,000. More give more
#'   precise results.
#' @param at A data frame of predictors' values, over which the prediction error
#'   is averaged. `NULL` averages over the truth's own predictors.
#' @param family The family of bare formulas, and of models that name none; see
#'   [model_glm()]. `NULL` means the truth's own family. To run least squares
#'   against a truth that has a family, use [model_ols()].
#'
#' @section Reading the result:
#' * `bias2`, the squared bias, measures how far the model's *average*
#'   prediction is from the true mean. It is corrected for the randomness of the
#'   simulation, and is never below 0.
#' * `variance` measures how much the predictions change from sample to sample.
#' * `noise` is the variance of the outcome about its true mean, which is also
#'   called the irreducible error.
#' * `test.mse` is the sum of those three: the expected squared error on a new
#'   row.
#' * `coef.error` is the expected sum of the squared errors of the slopes, in
#'   the data's units. A slope that a model lacks is taken to be 0.
#' * `coverage` is how often the classical 95% confidence interval includes the
#'   true slope, among the samples that chose the term. The interval is from
#'   least squares on the chosen columns, as if those had been chosen in
#'   advance, so it shows the harm of ignoring a search. Ridge has none.
#'
#' Coefficients are compared with the truth only where they mean the same thing.
#' That rules out a custom truth or learner, a term such as a spline that is
#' worked out from each sample, a factor with a level that a sample could lack,
#' and a predictor that the model transforms or codes in another way.
#'
#' Each figure has a *Monte Carlo standard error*, which says how much it would
#' change with another seed. Those come from 100 batches of replicates, and
#' models are compared by their differences on the same samples. For
#' untransformed predictors from a normal distribution, the error over new rows
#' is computed exactly from their covariance. Other terms, families and custom
#' truths use 2,000 new rows drawn at random, and the standard errors allow for
#' that.
#'
#' @section Yes/no outcomes, counts and amounts:
#' Under a [family][model_glm], the figures are for the predicted probability,
#' count or amount. For a yes/no outcome, `test.mse` is therefore the expected
#' Brier score. A row of several trials counts as that many rows. If the truth
#' has over 10,000 rows of fixed predictors, the models are judged at 2,000 of
#' them.
#'
#' Slopes are on the scale of the link, and are compared with the truth only if
#' it has the same link. `coverage` is for the interval that `summary(glm())`
#' implies for the chosen columns. That is the estimate plus or minus 1.96
#' standard errors, or a t quantile of them where a dispersion is estimated.
#'
#' A sample with [separation][model_glm], which includes one with no events,
#' gets Firth's estimate as it would from [fit()][fit.twofold_model]. The print
#' counts such samples. With `reduce_bias = FALSE` their slopes are infinite,
#' and so is `coef.error`.
#'
#' Tuning compares penalties to the accuracy that [fit()][fit.twofold_model]
#' uses for large data; see [penalised]. In a few samples in a hundred, a near
#' tie then goes to the next penalty on the grid. That moves `test.mse` by far
#' less than its standard error.
#'
#' @section Speed and repeatability:
#' The replicates run in fast compiled code, under any family. They are quickest
#' if each term's value for a row depends on that row alone, as with powers,
#' logarithms and interactions. A term that is learnt from the sample, such as a
#' spline with its knots, adds about a millisecond to each replicate. For least
#' squares on untransformed normal predictors, a larger `n` costs no more time
#' once it is over ten times the number of predictors.
#'
#' Some models take a few milliseconds more for each replicate. They are those
#' with a custom learner, categories cut at the sample's own quantiles, fixed
#' effects, a `tuning` of their own, an estimated theta, or unpenalised terms
#' beside a penalty under a family.
#'
#' Long simulations run in parallel if you have set a `future::plan()`. On the
#' same kind of processor, a seed gives the same numbers for any plan and any
#' number of threads. Adding a model does not change the results of the others.
#'
#' @return An object of class `twofold_simulation`.
#'
#' * [tidy()] and [as.data.frame()] give a row for each `model`, `n`, and any
#'   `lambda` or `size` that varies. The columns `bias2`, `variance`, `noise`,
#'   `test.mse` and `coef.error` each come with a Monte Carlo standard error,
#'   such as `bias2.se`.
#' * `tidy(x, "coefficients")` has a row for each `term` of those. It gives the
#'   slope's true value `truth`, the `mean`, `bias` and `variance` of its
#'   estimates, the share of samples that `selected` it, and its `coverage`. The
#'   standard errors are `mean.se`, `variance.se`, `selected.se` and
#'   `coverage.se`.
#' * [glance()] names, for each `n`, the best model for `prediction` and the
#'   best for `recovery` of the coefficients.
#' @seealso [exact_bias_variance()] gives ridge's figures by formula.
#'   `vignette("simulation")` works through examples.
#' @concept bias-variance trade-off
#' @concept bias-variance tradeoff
#' @concept Monte Carlo simulation
#' @concept irreducible error
#' @concept sampling distribution
#' @concept coverage
#' @concept overfitting
#' @export
#' @examples
#' # Four highly correlated predictors. See how the penalties accept some bias
#' # in return for less variance.
#' simulate_bias_variance(
#'   list(ols = y ~ ., ridge = model_ridge(y ~ .), lasso = model_lasso(y ~ .)),
#'   truth_linear(beta = c(2, 0.5, 0, 0), cov = 0.9, sigma = 2),
#'   n = 40, seed = 1
#' )
#'
#' # The same question for a yes/no outcome, where most of the error is noise
#' simulate_bias_variance(
#'   list(logistic = y ~ ., ridge = model_ridge(y ~ .)),
#'   truth_linear(beta = c(1, 0.5, 0, 0), cov = 0.5, family = binomial),
#'   n = 60, reps = 200, seed = 1
#' )
simulate_bias_variance <- function(
  models,
  truth,
  n = NULL,
  reps = 1000,
  at = NULL,
  seed = NULL,
  family = NULL
) {
  truth <- check_truth(truth)
  implied <- truth[["fit"]]$model[["family"]] %||% truth[["family"]]
  # A fit's groups and times are those of its own rows, not of a sample's.
  models <- lapply(
    as_models(models, family, implied = implied),
    replace,
    c("group", "time", "origin"),
    list(NULL)
  )
  use_settings(truth$fit$blueprint$env$.settings)
  sizes <- check_sizes_of(n, truth)
  check_count(min(sizes), 2, "n")
  reps <- check_count(reps, 2, most = LIMITS$replicates)
  if (!is.null(at)) {
    check_data(at)
  }
  use_seed(seed)
  variants <- expand_variants(models)
  samplers <- new_samplers(truth, sizes)
  entrants <- enter_variants(variants, samplers, at)

  starts <- batch_starts(reps)
  sums <- with_progress_bar("Simulating", function(progress) {
    spread_tasks(entrants, run_entrant, progress, starts, .move = "between")
  })
  summaries <- Map(summarise_entrant, entrants, sums, list(starts))
  keys <- variants$keys[
    rep(seq_along(variants$models), length(sizes)),
    ,
    drop = FALSE
  ]
  keys <- cbind(
    keys[1],
    n = rep(sizes, each = length(variants$models)),
    keys[-1]
  )
  row.names(keys) <- NULL
  stack <- function(part) {
    tables <- lapply(summaries, `[[`, part)
    table <- cbind(
      keys[rep(seq_along(tables), vapply(tables, NROW, 1L)), ],
      do.call(rbind, tables)
    )
    row.names(table) <- NULL
    table
  }
  new_result(
    list(
      table = stack("scores"),
      coefficients = stack("coefficients"),
      labels = vapply(entrants, `[[`, "", "label"),
      verdicts = lapply(
        unname(split(seq_along(entrants), keys$n)),
        function(own) {
          find_best(summaries[own], own, length(models))
        }
      ),
      scatter = scatter_slopes(summaries, truth),
      truth = describe_truth(truth),
      cautions = if (
        "." %in% unlist(lapply(models, function(model) all.vars(model$formula)))
      ) {
        note_left_out(truth)
      },
      reps = reps,
      resampled = if (truth$kind == "fixed") setdiff(sizes, nrow(truth$frame)),
      at = nrow(at),
      family = truth[["family"]],
      separated = vapply(summaries, `[[`, 0, "separated")
    ),
    "twofold_simulation"
  )
}

# list(models, keys): a model for each fixed value of `lambda` or `size`, named
# by its label, and a table of what it is.
expand_variants <- function(models) {
  variants <- Map(
    function(model, name) {
      varying <- Filter(function(x) length(model[[x]]) > 1, c("lambda", "size"))
      key <- new_table(model = name, lambda = NA_real_, size = NA_real_)
      if (length(varying) == 0 || !is.null(model[["tuning"]])) {
        return(list(models = stats::setNames(list(model), name), keys = key))
      }
      values <- sort(model[[varying]])
      key <- key[rep(1, length(values)), ]
      key[[varying]] <- values
      own <- lapply(values, function(value) replace(model, varying, value))
      names(own) <- sprintf(
        "%s (%s %s)",
        name,
        varying,
        format_value(signif(values, 3))
      )
      list(models = own, keys = key)
    },
    models,
    names(models)
  )
  keys <- do.call(rbind, lapply(variants, `[[`, "keys"))
  list(
    models = do.call(c, unname(lapply(variants, `[[`, "models"))),
    keys = Filter(function(column) !all(is.na(column)), keys)
  )
}

enter_variants <- function(variants, samplers, at) {
  first <- samplers[[1]]
  truth <- first$truth
  drawn <- NULL
  points <- function() drawn <<- drawn %||% test_points(first, at)
  size <- nrow(truth[["frame"]]) %||%
    if (truth$kind == "custom") DRAWN_POINTS else 50L
  pilot <- draw_data(
    list(truth = truth, n = size, replace = FALSE, key = c(first$key[[1]], 0L)),
    1
  )
  entrants <- lapply(samplers, function(sampler) {
    Map(
      function(model, label) {
        entrant <- add_context(
          new_entrant(model, sampler, pilot, points, !is.null(at)),
          paste(
            "Model",
            quoted(label),
            "can't be simulated.",
            if (!all(all.vars(model$formula) %in% c(".", names(pilot)))) {
              note_left_out(truth)
            } else if (
              !is.null(model[["family"]]) && is.null(truth[["family"]])
            ) {
              "The truth's noise is normal, unless you give it a `family` too."
            }
          )
        )
        c(entrant, label = label)
      },
      unname(variants$models),
      names(variants$models)
    )
  })
  unlist(entrants, recursive = FALSE)
}
