#ifndef TWOFOLD_RESAMPLE_H
#define TWOFOLD_RESAMPLE_H

/* The cross-validation loop, for any solver. */

#include "solver.h"

/* fold[i] is 1 to n_folds, or 0 for a row that is never held out. For each k,
 * solves on the rows outside fold k, of which there must be some; a fold
 * without rows so gives the fit to all of them.
 *
 * Writes the (1 + p) x n_folds coefficients. Memory grows as n_folds p^2. */
void cross_validate(const Runtime *runtime, const Solver *solver,
                    const Design *design, const int *fold, size_t n_folds,
                    double *coefficients);

#endif
