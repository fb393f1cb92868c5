#ifndef TWOFOLD_SVD_H
#define TWOFOLD_SVD_H

/* The singular value decomposition A = U D V', by the method of Golub and
 * Kahan: reflections make A bidiagonal, and shifted QR steps make it diagonal.
 * Unlike LAPACK's, it can be interrupted. U is applied to one vector, and never
 * formed. */

#include "block.h"

/* For an m x p matrix. With m < p the last singular value is 0. */
static inline size_t count_singular_values(const Matrix a) {
  return min_size(a.n_rows + 1, a.n_cols);
}

/* For k = count_singular_values(): */
typedef struct {
  double *d;       /* k values of at least 0, in no order */
  double *v;       /* p x k, with orthonormal columns */
  double *effects; /* k values: U'y */
} Svd;

/* `a` has at least one column, and `y` a value for each row. False if the
 * iteration did not end, as it can't where squares overflow. */
bool find_svd(const Runtime *runtime, Matrix a, const double *y, Svd out);

#endif
