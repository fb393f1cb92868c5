#ifndef TWOFOLD_TRAINING_H
#define TWOFOLD_TRAINING_H

/* What a solver sees of a training set, and the one rule for rank. */

#include "moments.h"

/* Wide data come as rows without moments. Other data come as moments, with the
 * rows if the caller offers them. rows.count is always the number of rows. */
typedef struct {
  const Moments *moments;
  bool intercept;
  const Design *design; /* NULL if the rows are not on offer */
  Rows rows;
} Training;

/* A column's weighted mean, and its sums of squares about that and about 0. */
typedef struct {
  double mean, centred, raw;
} Spread;

/* For column j of [X y]. */
Spread spread_from_moments(const Moments *moments, size_t j);

/* A column is aliased if other columns leave no more than this norm of it. */
double rank_tolerance(Spread spread, bool intercept);

/* Writes sqrt(w) [X y], centred if there is an intercept, to `out`, with
 * rows.count rows; and each column's spread. Returns the total weight.
 * `scratch` holds 2 rows.count values. */
double centre_rows(const Kernel *kernel, const Training *training,
                   double *scratch, Spread *spreads, double *out);

#endif
