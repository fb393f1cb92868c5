#' What twofold can take
#'
#' Input past a limit is refused at once, before any large allocation, with an
#' error of class `twofold_error_limit`.
#'
#' | What | At most |
#' |---|---|
#' | Columns for least squares, or a search from the full model | 5,000 |
#' | Columns or rows, whichever are fewer, for a penalty | 5,000 |
#' | The same for a forward search | 5,000 |
#' | Terms in a formula with interactions | 100,000 |
#' | Those terms times their variables | 50 million |
#' | Values in a model's columns, rows times columns | 1,000 million (8 GB) |
#' | Terms beyond `keep` in an exact search | 60, or 40 if the size is tuned |
#' | Columns in an exact search | 300 |
#' | Repeats of cross-validation | 1,000 |
#' | Rows times repeats times models | 500 million (4 GB) |
#' | Folds of `tuning` times columns squared | 500 million (4 GB) |
#' | Terms left out by [compare_predictors()] | 500 |
#' | Subsamples in [explain_selection()] | 100,000 |
#' | Replicates, and rows in each | 10 million |
#' | Slopes of a linear truth | 2,000 |
#' | Values in a simulated sample whose rows are drawn | 200 million |
#' | A column's largest magnitude, or a positive weight | from 1e-50 to 1e50 |
#'
#' @section Memory and time:
#' Plain numeric columns are read in place. Beyond the data, cross-validation
#' needs a few numbers per row, repeat and model, and [explain_model()] about
#' two copies of the columns. For \eqn{p} columns, each fold and thread adds a
#' few \eqn{p \times p}{p x p} matrices, of 200 MB each at 5,000 columns. With
#' more columns than rows there are none, and each thread copies the data
#' instead.
#'
#' Time grows in step with the rows, and with the square of the columns. The
#' exceptions refit for each row or time: leave-one-out and rolling origins, but
#' for the shortcut under [splits]. The time of an exact search depends on the
#' data, and can double with every few terms. Any work can be interrupted.
#'
#' @name twofold-limits
#' @examples
#' wide <- as.data.frame(matrix(rnorm(100 * 70), 100))
#' try(fit(model_best_subset(V1 ~ .), wide))
NULL

LIMITS <- list(
  columns = 5000,
  terms = 1e5,
  term_table = 5e7,
  design_values = 1e9,
  subset_terms = 60,
  tuned_subset_terms = 40,
  subset_columns = 300,
  repeats = 1000,
  predictions = 5e8,
  tuning_moments = 5e8,
  left_out = 500,
  resamples = 1e5,
  replicates = 1e7,
  simulated_rows = 1e7,
  true_slopes = 2000,
  simulated_values = 2e8
)

# Refuses a `count` of `things` past the limit of that name.
check_limit <- function(count, limit, things, remedy) {
  if (count > LIMITS[[limit]]) {
    refuse(
      "limit",
      "That takes {format_count(count)} {things}; the limit is
       {format_count(LIMITS[[limit]])}.",
      i = "{remedy}"
    )
  }
}
