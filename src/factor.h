#ifndef TWOFOLD_FACTOR_H
#define TWOFOLD_FACTOR_H

/* The triangular factor R of a least-squares problem, by either of two routes.
 *
 * With Z = sqrt(w) [1, X - centre], R'R = Z'Z. Column j is aliased if the
 * columns before it reproduce it (see is_aliased). Row j of R is then zero,
 * and column j holds its coordinates in the earlier ones. In a model without
 * an intercept, the centre and the first column are zero. */

#include "solver.h"

typedef struct {
  size_t size;     /* 1 + p */
  double *centre;  /* for the columns of [X y] */
  double *r;       /* size x (size + 1), upper: R, then Q'(y - its centre) */
  double *inverse; /* size x size, upper: of R; zero where aliased */
  bool orthogonal; /* whether Householder reflections were needed */
} Factor;

/* Scratch space for passes over a training set's rows. */
typedef struct {
  Block *blocks, *products; /* per thread, design_width() columns */
  double *sums;             /* per lane, design_width() squared */
} RowScratch;

Factor new_factor(const Runtime *runtime, size_t p);
RowScratch new_row_scratch(const Runtime *runtime, size_t p, size_t n_rows);

/* Empties the factor and centres it on the training means. */
void start_factor(const Training *training, Factor *factor);

/* The one rank rule, for column j >= 1 whose residual on the earlier columns
 * has the given norm. */
bool is_aliased(const Training *training, size_t j, double residual_norm);

/* The sum of squares of column j >= 1 of [1 X y], about its centre. */
double sum_of_squares(const Training *training, size_t j);

/* Overwrite x[0..count) with the solution of R x = b or R'x = b for the
 * leading count x count part of R. Aliased entries become 0. */
void solve_upper(const Kernel *kernel, const Factor *factor, size_t count,
                 double *x);
void solve_transposed(const Kernel *kernel, const Factor *factor, size_t count,
                      double *x);

void invert_factor(const Runtime *runtime, Factor *factor);

/* Cholesky factorisation of the moments. Fails unless the result is good to
 * about ten digits and its rank is certain; confirming that a column which
 * varies is aliased takes the rows. */
bool factor_moments(const Runtime *runtime, const Training *training,
                    const RowScratch *scratch, Factor *factor);

/* Householder factorisation of the rows. Never fails. */
void factor_rows(const Runtime *runtime, const Training *training,
                 const RowScratch *scratch, Factor *factor);

#endif
