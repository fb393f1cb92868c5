#ifndef TWOFOLD_KERNEL_H
#define TWOFOLD_KERNEL_H

/* The innermost loops: the only code that knows about the hardware. */

#include <stddef.h>

#include "doubled.h"

enum {
  /* Rows handled at a time. A hundred such columns fit the level-2 cache. */
  BLOCK_ROWS = 256,
  /* Blocks are padded with zeros to a multiple of this many rows. */
  ROW_MULTIPLE = 8,
  /* Distance between a block's columns. It leaves room for one extra row and,
   * not being a power of two, spreads the columns over the cache sets. */
  BLOCK_STRIDE = BLOCK_ROWS + ROW_MULTIPLE,
  /* Columns of the left and right operand in one tile. */
  TILE_LEFT = 4,
  TILE_RIGHT = 3
};

/* The least working weight, which keeps a score over its weight within the
 * range of doubles. */
#define LEAST_WEIGHT 1e-100

/* Rows of sparse columns. Row i has entries starts[i] to starts[i + 1] - 1, by
 * rising place among those columns. */
typedef struct {
  size_t *starts;
  int *places;
  double *values;
} SparseRows;

/* Wherever the length is called `rows` it is a multiple of ROW_MULTIPLE, and
 * the columns of `a`, `b` and `out` lie BLOCK_STRIDE apart. */
typedef struct {
  const char *name;
  /* sums[i + TILE_LEFT * j] = column i of a . column j of b */
  void (*cross_tile)(const double *a, const double *b, size_t rows,
                     double *sums);
  /* Column j of out = sum over k < depth of m[j][k] * column k of a, for
   * j < TILE_LEFT. */
  void (*product_tile)(const double *a, size_t rows, size_t depth,
                       const double *const *m, double *out);
  double (*dot)(const double *x, const double *y, size_t length);
  /* y += alpha * x */
  void (*axpy)(double alpha, const double *x, double *y, size_t length);
  /* For the upper triangle of a count x count symmetric A, whose columns lie
   * `stride` apart: A -= u t' + t u', and then w = A v, in one pass. */
  void (*sweep_symmetric)(double *a, size_t stride, size_t count,
                          const double *u, const double *t, const double *v,
                          double *w);
  /* x . (hi + lo) in doubled precision */
  Doubled (*doubled_dot)(const double *x, const double *hi, const double *lo,
                         size_t rows);
  /* (hi + lo) += alpha * x in doubled precision */
  void (*doubled_axpy)(double alpha, const double *x, double *hi, double *lo,
                       size_t rows);
  /* Writes x[index[i]], or x[i] if index is NULL, less their mean. Returns how
   * far that mean is from the first of them. Equal values give exactly 0. */
  double (*centre)(const double *x, const int *index, size_t count,
                   double *out);
  /* Both are NaN if x holds one. length > 0. */
  void (*extremes)(const double *x, size_t length, double *least, double *most);
  /* Column j of out += the rows times column j of m, for j < TILE_LEFT. m is
   * stored row by row. `out` has room for whole multiples of four rows. */
  void (*sparse_tile)(const SparseRows *a, size_t length, const double *m,
                      double *out);
  /* With s = x^2 and t = s v, writes the sums of s^2, s^2 u, t and t^2. */
  void (*sum_powers)(const double *x, const double *u, const double *v,
                     size_t rows, double *sums);
  /* As work_rows() in family.h, for its two commonest families, but without the
   * part of the deviance that is free of eta. */
  double (*logistic)(const double *eta, const double *y, const double *prior,
                     size_t length, double *score, double *weight);
  double (*poisson)(const double *eta, const double *y, const double *prior,
                    size_t length, double *score, double *weight);
} Kernel;

/* The widest kernel that this build and processor have, of those whose vectors
 * hold at `most` that many doubles. The portable one is always there. */
const Kernel *widest_kernel(size_t most);

/* Windows is left out because MinGW can spill 32-byte vectors onto a stack that
 * is aligned to 16. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32) && \
    !defined(TWOFOLD_NO_AVX2)
#define HAS_X86_KERNELS 1
const Kernel *avx2_kernel(void);
const Kernel *avx512_kernel(void);
#else
#define HAS_X86_KERNELS 0
#endif

#endif
