#ifndef TWOFOLD_TRIDIAGONAL_H
#define TWOFOLD_TRIDIAGONAL_H

/* Solves (A + shift I) x = b for many shifts at the price of one reduction,
 * A = Q T Q' with T tridiagonal. A is symmetric and positive semi-definite. */

#include "runtime.h"

typedef struct {
  size_t size;
  double *a; /* size x size; the upper triangle holds A, then the reflections */
  double *diagonal, *beside, *rotated, *scratch;
} Tridiagonal;

Tridiagonal new_tridiagonal(const Runtime *runtime, size_t size);

/* Reduces the A that the caller has put in system->a. */
void reduce(const Runtime *runtime, Tridiagonal *system, const double *b);

/* shift > 0 */
void solve_shifted(const Kernel *kernel, const Tridiagonal *system,
                   double shift, double *x);

#endif
