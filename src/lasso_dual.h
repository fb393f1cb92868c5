#ifndef TWOFOLD_LASSO_DUAL_H
#define TWOFOLD_LASSO_DUAL_H

/* The elastic net on wide data, with one unknown for each row, however many
 * columns are active.
 *
 * Let a be the residual over l2. Then b_j is z_j'a moved towards 0 by the
 * threshold l1 / l2, and a minimises l2 |a|^2 / 2 - y'a + |b|^2 / 2. That is
 * convex, and quadratic while the signs of b stay the same, so Newton's method
 * with a line search ends after a few steps, each of which solves a system in
 * Z_A Z_A' + l2 I for the active columns A. */

#include "penalised.h"

typedef struct {
  double *row_gram, *r; /* Z_A Z_A', and the system's Cholesky triangle */
  bool *in_gram;        /* per column */
  double *a, *step;     /* per row */
  double *signs, *scores, *score_step; /* per column: of b; Z'a; Z'step */
} LassoDual;

LassoDual new_lasso_dual(const Runtime *runtime, size_t p, size_t n_rows);

/* For a problem just loaded. */
void start_lasso_dual(const Penalised *problem, LassoDual *dual);

/* Starts from the signs of the p slopes in `b`, and overwrites them. */
Status solve_lasso_dual(const Runtime *runtime, const Penalised *problem,
                        double threshold, double l2, LassoDual *dual,
                        double *b);

#endif
