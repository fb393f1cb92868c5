#' Which model predicts new cases best?
#'
#' @description
#' Estimates how accurately each model will predict new rows, and ranks the
#' models. A model's error on its own training rows is too small, because it has
#' partly fitted their noise (*overfitting*). So each model is fitted to some of
#' the rows and scored on the others, by default through
#' [cross-validation][splits]. Confidence intervals say how sure the ranking is.
#' You can also give a single model, to learn its accuracy.
#'
#' All the models get the same rows and the same folds. Whatever a model
#' estimates from data, including any search or tuning, it estimates again from
#' each training set.
#'
#' @param models The models to compare, as a list whose names label the results.
#'   Each is a formula, a model such as [model_lasso()], or a fit from [lm()] or
#'   [glm()]. A single model needs no list. All must predict the same outcome.
#' @inheritParams fit.twofold_model
#' @param data A data frame; see [twofold-data]. A row that one model can't use
#'   is dropped for all of them.
#' @param split How to hold rows out; see [splits]. The default is usually
#'   10-fold cross-validation, repeated five times. Under a family, it is
#'   repeated twice if there are 100,000 rows or more.
#' @param metric The measure of accuracy that ranks the models and gets
#'   confidence intervals. It is one of `"rmse"`, `"mse"`, `"mae"`,
#'   `"log_loss"`, `"brier"`, `"auc"`, `"deviance"` and `"gini"`, or a family,
#'   which means that family's deviance. `NULL` takes the root mean squared
#'   error (RMSE) for least squares, the log loss for a yes/no outcome, and
#'   otherwise the deviance. The page [metrics] explains each one.
#' @param reference The name of the model that the others are compared with.
#'   `NULL` takes the best one.
#' @param interval How the confidence intervals are made. `"auto"` gives the
#'   [default intervals][error-intervals], `"nested"` uses nested
#'   cross-validation, which takes 55 times the work, and `"none"` skips them.
#' @param unavailable The names of columns that won't be known at the time when
#'   predictions are needed. A `.` in a formula leaves them out, and a model
#'   that names one is refused.
#' @param scale The scale on which errors are measured. With `"auto"`, models
#'   that all have the same left-hand side, such as `log(y)`, are scored on
#'   that, and other models in the outcome's original units. `"original"` always
#'   uses the original units.
#' @param back_transform How predictions of a transformed outcome, such as
#'   `log(y)`, are returned to the original units. `"median"` simply undoes the
#'   transformation, and `"mean"` also corrects the result so that it estimates
#'   the mean. `"auto"` uses the mean for squared errors and the median for
#'   absolute errors.
#' @param weights Optional weights that say how much each row counts, in both
#'   fitting and scoring. Give a column (a bare name, a string or `~ name`) or a
#'   vector. A row of weight 0 is treated as absent.
#' @param level The confidence level of the intervals, such as 0.95 for 95%.
#' @param family The kind of outcome, such as `binomial` or `poisson`; see
#'   [model_glm()]. It applies to bare formulas, and to models that name no
#'   family of their own. With `NULL`, a response with two categories or
#'   `cbind(events, others)` means logistic regression.
#'
#' @section Reading the result:
#' The *held-out* error estimates how each model will do on new rows once it has
#' been fitted to all of yours. With [split_holdout()], it is for the model
#' fitted to the training rows alone. The *training* error is that same fit's
#' error on its own rows. An error is the observed value minus the predicted
#' one.
#'
#' To compare two models, read the interval for their *difference*, in the last
#' column of the print. If it includes 0, these data can't tell the two apart.
#' Don't go by whether the models' own intervals overlap: both are scored on the
#' same rows, so their difference is often known far more precisely than either
#' error.
#'
#' The *baseline*, `(mean only)`, uses no predictors and predicts the mean of
#' the training rows. `r.squared` is one minus a model's mean squared error
#' divided by the baseline's, so it is negative for a model that does worse. The
#' baseline has the models' family, and any offset that they all share. If that
#' is the logarithm of an exposure, it predicts the exposure times the training
#' rows' rate.
#'
#' The mean absolute error (MAE) is smallest for the median, so with that metric
#' the baseline is `(median only)`, although its squared errors are still those
#' of the mean. The median of a skewed outcome is far below its mean, so the
#' print then shows each model's predicted total as a share of the observed
#' total. Rank by the RMSE, not the MAE, if the amounts will be added up, as
#' claims are.
#'
#' The best of several models looks better than it is, because it was picked on
#' these same rows. The *corrected* error allows for that; see
#' [error-intervals].
#'
#' @section Transformed outcomes:
#' Errors in `y` and errors in `log(y)` can't be compared directly, so the
#' predictions are first returned to the original units. That works for
#' `log(y)`, `log1p(y)`, `log10(y)`, `log2(y)`, `sqrt(y)`, `I(y^(1/3))` and
#' `asinh(y)`, and for shifts and rescalings such as `log(y + 10)` and
#' `I(y / 1000)`. Any other transformation is refused, unless all the models
#' share it.
#'
#' Simply undoing a logarithm or a root estimates the median, which suits
#' absolute error but falls short of the mean. Squared error needs the mean. So
#' each training residual is added to the prediction in turn, and the results
#' are transformed back and averaged. This is Duan's *smearing*. Under clear
#' heteroskedasticity, the residuals are first rescaled to suit each row. A
#' [model_known()] has no training residuals, so its transformation is simply
#' undone.
#'
#' @section Levels that a training set lacks:
#' A held-out row may have a factor level that is not in the training set. It
#' then gets the average prediction over the training rows' levels. A row may
#' also have a new *combination* of values, whose prediction the training set
#' can't determine. It is then predicted without the terms that cause the
#' trouble, starting with the highest interactions and then those with the most
#' columns. Neither rule depends on how the factors are coded.
#'
#' @section Cautions:
#' * A row **dominates** if it supplies over a tenth of a model's total loss,
#'   and more than normal errors would. The ranking may then rest on that one
#'   row, so check it.
#' * A row lies **far outside** the training rows if one of its predictors is
#'   beyond their range by more than the width of that range. Rows with extreme
#'   predictions are checked for this. For both kinds of row, one run of the
#'   comparison is fitted again without them, and the print says whether the
#'   ranking holds.
#' * A model **overfits** if its training RMSE is under 80% of its held-out
#'   RMSE, and no row dominates. Try fewer terms, or a [penalty][penalised].
#'   Most of a deviance is noise that no model can remove, so the other
#'   [metrics] have another rule: over half of the model's advantage over the
#'   baseline in training is lost on the held-out rows.
#'
#' @return An object of class `twofold_comparison`, with these methods.
#'
#' * [tidy()] and [as.data.frame()] give a row for each `model`, in the order
#'   given, and then one for the baseline. The held-out scores are `mse`,
#'   `rmse`, `mae` and `r.squared`, and the training scores are `train.rmse` and
#'   `train.r.squared`. `conf.low` and `conf.high` are the confidence limits of
#'   the chosen `metric`. `diff` is the model's score minus the reference's,
#'   with the limits `diff.low` and `diff.high`.
#'
#'   A family adds `deviance` and `gini`, and a yes/no outcome adds `log.loss`,
#'   `brier` and `auc`. If one of those is the `metric`, its training score is
#'   given too, as in `train.log.loss`. Last come the `ratio` of predicted to
#'   observed totals and the calibration `slope`, with their intervals. The page
#'   [calibration] explains those, and how to get the table `by` group.
#' * `tidy(x, "steps")` gives the errors of forecasts, with a row for each model
#'   and number of steps ahead; see [splits].
#' * [glance()] gives one row, with `nobs`, the `best` of your models, its score
#'   as `estimate`, that score `corrected` for having picked the best, and the
#'   `metric`.
#' * [augment()] gives the held-out predictions, with a row for each model,
#'   repeat and scored row. The columns are `.row` (the row's number in `data`),
#'   `model`, `.repeat`, `.fold`, `.observed`, and the `.predicted` value that
#'   `metric` uses.
#' * [nobs()] gives the number of rows used for training or testing.
#' * [summary()] gives the print with every model and metric.
#' @seealso [compare_on_test()] makes a final assessment, and
#'   [score_predictions()] scores predictions made elsewhere.
#'   [compare_predictors()] shows what each term adds, and [learning_curve()]
#'   whether more rows would help. The page [twofold-glossary] defines the
#'   terms.
#' @concept cross-validation
#' @concept model comparison
#' @concept model selection
#' @concept overfitting
#' @concept out-of-sample error
#' @concept test error
#' @concept predictive accuracy
#' @concept internal validation
#' @concept smearing
#' @export
#' @examples
#' # The logged model is scored in ozone's own units, like the others. Look for
#' # the differences whose intervals leave out 0.
#' ozone <- compare_predictions(
#'   list(
#'     temperature = Ozone ~ Temp,
#'     weather = Ozone ~ Temp + Wind + Solar.R,
#'     log = log(Ozone) ~ Temp + Wind + Solar.R
#'   ),
#'   airquality,
#'   seed = 1
#' )
#' ozone
#'
#' # Every score, as a data frame
#' tidy(ozone)
compare_predictions <- function(
  models,
  data,
  split = split_kfold(),
  metric = NULL,
  reference = NULL,
  interval = "auto",
  unavailable = NULL,
  weights = NULL,
  seed = NULL,
  ...,
  scale = "auto",
  back_transform = "auto",
  level = 0.95,
  family = NULL,
  missing = "drop",
  labels = NULL
) {
  check_no_dots(...)
  models <- as_models(models, family, data)
  models <- with_missing(models, missing, !base::missing(missing))
  models <- lapply(models, with_labels, labels, incomplete_data(data))
  split <- check_split(split, missing(split))
  scoring <- check_scoring(
    metric,
    reference,
    interval,
    level,
    names(models),
    c("auto", "nested", "none")
  )
  use_seed(seed)
  contest <- new_contest(
    models,
    data,
    split,
    given_roles("weights")$weights,
    unavailable,
    scale,
    back_transform,
    scoring
  )
  new_result(note_median(judge_contest(contest)), "twofold_comparison")
}
