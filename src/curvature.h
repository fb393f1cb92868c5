#ifndef TWOFOLD_CURVATURE_H
#define TWOFOLD_CURVATURE_H

#include <stddef.h>

/* The sum of squares of the residuals that is fitted by the part of x^2 that is
 * not a line in x. NaN for an x of two values, which has no such part. */
double curvature_score(const double *x, const double *residuals, size_t n);

#endif
