#ifndef TWOFOLD_EXTREMES_H
#define TWOFOLD_EXTREMES_H

#include "runtime.h"

typedef struct {
  const double *values;
  size_t length;
  double least, most;
} Extremes;

/* Sets each column's least and greatest value; both NaN if it holds one. */
void find_extremes(const Runtime *runtime, Extremes *columns, size_t count);

/* Copies the values from `low` to `high` to `out`, in order, and counts those
 * `below`. `out` has room for `most` + 1; it stops once so many are copied.
 * Returns their number. */
size_t keep_between(const double *values, size_t length, double low,
                    double high, size_t most, double *out, size_t *below);

#endif
