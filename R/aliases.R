# Columns that others reproduce, and so have no coefficient.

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

is_estimable <- function(combination, aliases) {
  parts <- combination * (aliases$relations %||% matrix(0, length(combination)))
  all(abs(colSums(parts)) <= 1e-6 * colSums(abs(parts)))
}
