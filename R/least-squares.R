# The decomposition of a least-squares problem (src/decomposition.h).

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
