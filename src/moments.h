#ifndef TWOFOLD_MOMENTS_H
#define TWOFOLD_MOMENTS_H

/* The weight, means and centred cross-products of [X y] over a set of rows.
 *
 * Sets are only ever merged, never subtracted: nothing cancels, and a held-out
 * row leaves no trace in the rounding. A constant column has exactly zero
 * cross-products, whatever the weights. */

#include "design.h"

typedef struct {
  size_t size; /* p + 1; the response comes last */
  double weight;
  double *mean;
  double *cross; /* size x size, upper triangle */
} Moments;

/* The moments of no rows. */
Moments new_moments(const Runtime *runtime, size_t size);
void clear_moments(Moments *moments);

/* The cross-product of columns j and k, in either order. */
static inline double *cross_entry(const Moments *moments, const size_t j,
                                  const size_t k) {
  return moments->cross + min_size(j, k) + max_size(j, k) * moments->size;
}

/* Makes column j a constant. */
void clear_cross_products(Moments *moments, size_t j);

void merge_moments(const Moments *from, Moments *into);

/* Writes the cross-products of column j with columns 0 to count - 1 <= j, about
 * the means if `centred`, and otherwise about 0. */
void read_cross_products(const Moments *moments, bool centred, size_t j,
                         size_t count, double *out);

/* Adds `rows`, on one thread. `block` has a column for each of [X y]. */
void add_rows(const Runtime *runtime, const Design *design, Rows rows,
              Block *block, Moments *moments);

/* A block of rows for some moments. `block` is left holding them, weighted and
 * less their own means, which go to `means` unless that is NULL. */
typedef struct {
  Rows rows;
  RowWeights weights;
  Block *block;
  Moments *moments;
  double *means;
} Addition;

/* Makes the additions, to different moments, of the columns of [X y] that are
 * listed, or of all if `columns` is NULL. They read each column together, so
 * rows that interleave are fetched from memory once. */
void add_block_moments(const Kernel *kernel, const Design *design,
                       const size_t *columns, const Addition *additions,
                       size_t count);

#endif
