#ifndef TWOFOLD_TRAINING_H
#define TWOFOLD_TRAINING_H

/* What a solver sees of a training set, and the one rule for rank. */

#include "moments.h"

/* What passes over the rows need if the design has sparse columns. */
typedef struct {
  SparseRows *blocks; /* per thread */
  double *packed;     /* 1 + p coefficients, as in product.h */
  double *gaps;       /* per code of an absorbed factor */
} SparseScratch;

SparseScratch new_sparse_scratch(const Runtime *runtime, const Design *design);

/* A column's weighted mean, and its sums of squares: about that, about 0, and
 * about the means of an absorbed factor's levels. With no such factor the last
 * is the first again. */
typedef struct {
  double mean, centred, raw, within;
} Spread;

/* Wide data come as rows without moments. Other data come as moments, with the
 * rows if the caller offers them. rows.count is always the number of rows. */
typedef struct {
  const Moments *moments;
  bool intercept;
  const Design *design; /* NULL if the rows are not on offer */
  Rows rows;
  /* For the working problem of a generalised linear model, the columns' spreads
   * under the prior weights, and the total of those; otherwise NULL and 0. */
  const Spread *prior_spreads;
  double prior_weight;
  double response_scale; /* with those, for the elastic net; 0 stands for 1 */
  SparseScratch scratch;
  size_t n_absorbed; /* the columns that an absorbed factor would take */
  /* NULL, or a flag for each column that stands for gaps. Those often repeat
   * one another, so the moments alone may judge them aliased. */
  const int *gap_columns;
} Training;

/* For column j of [X y], from the moments. */
Spread training_spread(const Training *training, size_t j);

/* A column is aliased if other columns leave no more than this norm of it. */
double rank_tolerance(Spread spread, bool intercept);

/* Writes sqrt(w) (x - mean) for the rows of column j of [X y], and gives its
 * spread. */
Spread centre_and_spread(const Kernel *kernel, const Training *training,
                         size_t j, const RowWeights *weights, double *out);

/* Writes sqrt(w) [X y], centred if there is an intercept, to `out`, with
 * rows.count rows; and each column's spread. Returns the total weight.
 * `scratch` holds 2 rows.count values. */
double centre_rows(const Kernel *kernel, const Training *training,
                   double *scratch, Spread *spreads, double *out);

#endif
