#ifndef TWOFOLD_TRIANGLE_H
#define TWOFOLD_TRIANGLE_H

/* Upper-triangular systems. An unknown whose diagonal entry is 0 is set to 0.
 */

#include "block.h"

/* The leading count x count part of a matrix whose columns lie stride apart. */
typedef struct {
  const double *values;
  size_t stride, count;
} Triangle;

/* Overwrite x with the solution of R x = b, or of R'x = b. */
void solve_upper(const Kernel *kernel, Triangle r, double *x);
void solve_transposed(const Kernel *kernel, Triangle r, double *x);

/* The same for `count` vectors, r.stride apart, that are solved already before
 * position `first`. Several share one pass over the triangle. */
void resume_transposed(const Kernel *kernel, Triangle r, size_t first,
                       double *x, size_t count);

/* One step of Cholesky's method. `column` holds the next column of R'R, down
 * to its diagonal. The entries above the diagonal become R's; the result is
 * the square of R's diagonal entry, for the caller to judge and store. */
double cholesky_step(const Kernel *kernel, Triangle r, double *column);

/* Cross-products can't tell a pivot below this share of its diagonal entry from
 * 0. It is either raised to that, or made 0, which drops its unknown. */
static const double LEAST_PIVOT = 1e-14;
typedef enum { RAISE_PIVOT, DROP_PIVOT } LostPivot;

/* Many such steps, at the speed of a matrix product. The columns of r's own
 * `values` from r.count to end - 1 hold those of R'R, and become R's. `scratch`
 * has `end` columns. False if may_continue() said no. */
bool extend_cholesky(const Runtime *runtime, double *values, Triangle r,
                     size_t end, LostPivot lost, const Block *scratch);

/* Moves each column after `at` up a place in r's own `values`. Givens rotations
 * clear the entries that this leaves below the diagonal. */
void delete_column(double *values, Triangle r, size_t at, double *cosines,
                   double *sines);

/* Writes to `r`, zeros included, the R for which R'R has the upper triangle of
 * the size x size matrix `a`. False unless that is positive definite. */
bool cholesky(const Runtime *runtime, const double *a, size_t size, double *r);

#endif
