#ifndef TWOFOLD_COVERAGE_H
#define TWOFOLD_COVERAGE_H

/* The classical intervals of least squares on a model's chosen columns, as if
 * those had been chosen in advance. */

#include "solver.h"

typedef struct {
  size_t capacity, *chosen;
  const double **columns;
  Moments moments;
  Block block;
  double *r, *b, *x;
} Refit;

/* `from_rows` is whether the training sets come without moments. */
Refit new_refit(const Runtime *runtime, size_t p, size_t n_rows,
                bool from_rows);

/* For each of the 1 + p coefficients, sets `given` to 1 if it has an interval,
 * and `covered` to 1 if that holds its `truth`; the rest are left alone. With k
 * coefficients the t quantile is quantiles[k]. There are no intervals where the
 * columns are nearly dependent, or leave no degrees of freedom. */
void check_coverage(const Runtime *runtime, const Training *training, size_t p,
                    Solution solution, const double *truth,
                    const double *quantiles, Refit *refit, double *given,
                    double *covered);

#endif
