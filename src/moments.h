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

void merge_moments(const Moments *from, Moments *into);

/* Writes the cross-products of column j with columns 0 to count - 1 <= j, about
 * the means if `centred`, and otherwise about 0. */
void read_cross_products(const Moments *moments, bool centred, size_t j,
                         size_t count, double *out);

/* Adds `rows`, on one thread. `block` has a column for each of [X y]. */
void add_rows(const Runtime *runtime, const Design *design, Rows rows,
              Block *block, Moments *moments);

/* The moments of each of n_parts sets of rows, from one pass over the data. */
Moments *moments_of_parts(const Runtime *runtime, const Design *design,
                          const Rows *parts, size_t n_parts);

#endif
