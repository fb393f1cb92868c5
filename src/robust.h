#ifndef TWOFOLD_ROBUST_H
#define TWOFOLD_ROBUST_H

/* Heteroskedasticity-robust inference on an orthonormal basis Q.
 *
 * A column l of `directions` stands for the estimate c'y with c = Q l. */

#include "block.h"

/* covariance = C' diag(spread^2) C, full and symmetric. */
void sandwich(const Runtime *runtime, Columns basis, Matrix directions,
              const double *spread, double *covariance);

/* The columns of `directions` form consecutive groups of the given sizes. With
 * s_i the sum of c_i^2 over a group's columns, writes to column g of the
 * 2 x n_groups `bounds` the sums of s_i^2 and of s_i^2 * inflation[i]. */
void fourth_moments(const Runtime *runtime, Columns basis, Matrix directions,
                    const int *sizes, size_t n_groups, const double *inflation,
                    double *bounds);

#endif
