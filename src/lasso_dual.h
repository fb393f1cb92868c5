#ifndef TWOFOLD_LASSO_DUAL_H
#define TWOFOLD_LASSO_DUAL_H

/* The elastic net on wide data, with one unknown for each row, however many
 * columns are active.
 *
 * Let a be the residual over l2. Then b_j is z_j'a moved towards 0 by the
 * threshold l1 / l2, and a minimises l2 |a|^2 / 2 - y'a + |b|^2 / 2. That is
 * convex, and quadratic while the signs of b stay the same, so Newton's method
 * with a line search ends after a few steps, each of which solves a system in
 * Z_A Z_A' + l2 I for the active columns A. The steps watch only the columns
 * that were near the threshold, and the others are checked at the end. */

#include "penalised.h"

typedef struct {
  double *a, *scores; /* per row; and per column, Z'a */
} DualPoint;

typedef struct {
  /* Z_A Z_A', but for the heavy columns; and the system's Cholesky triangle */
  double *row_gram, *r;
  double heavy;    /* the sum of squares past which a column is heavy */
  bool *in_system; /* per column */
  double l2;       /* of the triangle, or 0 if there is none */
  double least_l2;
  double *signs; /* per column */
  bool *
      watched; /* per column; the others' scores are 0 until they are checked */
  DualPoint now, next;
  /* The scores of the last solution, and their change per unit of log(l2). */
  double *solved, *trend;
  Block block;
  double *scratch, *cosines, *sines; /* per row */
} LassoDual;

LassoDual new_lasso_dual(const Runtime *runtime, size_t p, size_t n_rows);

/* For a problem just loaded. */
void start_lasso_dual(const Penalised *problem, LassoDual *dual);

/* Starts from the signs of the p slopes in `b`, and overwrites them. */
Status solve_lasso_dual(const Runtime *runtime, const Penalised *problem,
                        double threshold, double l2, LassoDual *dual,
                        double *b);

#endif
