#' Least squares
#'
#' Describes a linear model to be fitted by least squares. Wherever twofold
#' takes a model, a bare formula or an [lm()] fit means `model_ols()`.
#'
#' @param formula A formula (see [twofold-data]), or a fit of class exactly
#'   `lm`. An `lm` fit brings its formula, offset, weights and subset, and is
#'   fitted again to the `data` you give. One that [step()] or
#'   `MASS::stepAIC()` chose is refused, because its search would be ignored.
#'
#' @section Accuracy:
#' A well-conditioned problem is solved from centred cross-products. One with a
#' variance inflation factor above 100,000 takes a Householder factorisation of
#' the rows. [fit()] and [explain_model()] then refine either solution with
#' residuals in doubled precision.
#'
#' A column is *aliased*, and its coefficient `NA`, if the columns before it
#' reproduce it to within 1e-9 of its centred length, or to within the rounding
#' of its own values.
#'
#' @return A model, to pass to [fit()], [explain_model()] or
#'   [compare_predictions()].
#' @family models
#' @export
#' @examples
#' model <- model_ols(mpg ~ wt + hp)
#' fit(model, mtcars)
model_ols <- function(formula) {
  if (inherits(formula, "lm")) {
    return(model_from_lm(formula))
  }
  new_model("ols", formula)
}

#' @export
describe_method.twofold_ols <- function(model) "least squares"

#' @export
check_size.twofold_ols <- function(model, widths, blueprint, n_train) {
  check_least_squares_size(widths, blueprint, n_train)
}

check_least_squares_size <- function(widths, blueprint, n_train) {
  size <- sum(widths) + blueprint$intercept
  if (sum(widths) > LIMITS$columns) {
    refuse(
      "limit",
      "The model has {count_of(sum(widths), 'column')}; least squares takes at
       most {format_count(LIMITS$columns)}.",
      i = "{name_widest(widths, blueprint)}"
    )
  }
  if (size > n_train) {
    refuse(
      "rows",
      "The model has {count_of(size, 'coefficient')} but only
       {count_of(n_train, 'row')} to fit them on.",
      i = "{name_widest(widths, blueprint)}",
      i = "To predict with more columns than rows, use `model_ridge()` or
           `model_lasso()`."
    )
  }
}

name_widest <- function(widths, blueprint) {
  widest <- which.max(widths)
  if (!isTRUE(widths[widest] > max(1, sum(widths) / 2))) {
    return("Use fewer terms.")
  }
  paste0(
    ticked(names(blueprint$terms)[widest]),
    " alone has ",
    format_count(widths[widest]),
    "."
  )
}

#' @export
native_method.twofold_ols <- function(model, design, n_train) {
  new_method("ols", design$blueprint, grid = 0)
}

#' @export
fit_design.twofold_ols <- function(model, design) {
  decomposition <- native_least_squares(design)
  decomposition$kept <- diag(decomposition$r) != 0
  coefficients <- replace(decomposition$coefficients, !decomposition$kept, NA)
  list(
    solution = decomposition$coefficients,
    coefficients = name_coefficients(coefficients, design$blueprint),
    aliases = find_aliases(decomposition),
    decomposition = decomposition
  )
}

# For each aliased column, the combination of [1 X] that is zero in training:
# -1 for itself, and its coefficients on the columns that reproduce it.
find_aliases <- function(decomposition) {
  aliased <- setdiff(which(!decomposition$kept), 1)
  relations <- decomposition$inverse %*%
    decomposition$r[, aliased, drop = FALSE]
  lengths <- sqrt(colSums(decomposition$r^2))
  rounding <- 1e-7 *
    lengths[aliased] +
    1e-13 * lengths[[1]] * abs(decomposition$centre[aliased - 1])
  relations[abs(relations) * lengths <= rounding[col(relations)]] <- 0
  relations[cbind(aliased, seq_along(aliased))] <- -1
  list(columns = aliased - 1L, relations = uncentre(relations, decomposition))
}

# From coefficients of [1, X - centre], in columns, to those of [1 X].
uncentre <- function(m, decomposition) {
  centre <- decomposition$centre[-length(decomposition$centre)]
  m[1, ] <- m[1, ] - drop(centre %*% m[-1, , drop = FALSE])
  m
}

# The orthonormal basis of the weighted design: list(leverage, columns).
ols_basis <- function(design, decomposition, keep = TRUE) {
  inverse <- decomposition$inverse[, decomposition$kept, drop = FALSE]
  native_basis(design, decomposition$centre, inverse, keep)
}

caution_aliases <- function(aliases, blueprint) {
  names <- blueprint$names[aliases$columns]
  if (length(names) == 0) {
    return(NULL)
  }
  sources <- blueprint$names[rowSums(aliases$relations != 0)[-1] > 0]
  sources <- setdiff(sources, names)
  n <- length(names)
  paste0(
    join(names),
    agree(n, " has", " have"),
    " no coefficient: in these rows ",
    agree(n, "it is ", "each is "),
    if (length(sources) == 0) {
      "constant."
    } else {
      paste0(
        "determined by other columns (",
        join(sources),
        "), whose ",
        "coefficients stand for ",
        agree(n, "it", "them"),
        " too."
      )
    }
  )
}

# The rows of a new design that break a relation which held in training. Their
# predictions depend on which of the related columns happened to be dropped.
rows_off_aliases <- function(aliases, design) {
  off <- logical(design$n)
  for (k in seq_along(aliases$columns)) {
    relation <- aliases$relations[, k]
    involved <- which(relation[-1] != 0)
    parts <- c(
      relation[[1]],
      Map(`*`, design$columns[involved], relation[involved + 1])
    )
    size <- Reduce(`+`, lapply(parts, abs))
    slack <- 1e-6 * size + 1e-9 * max(abs(relation))
    off <- off | abs(Reduce(`+`, parts)) > slack
  }
  design$rows[off]
}
