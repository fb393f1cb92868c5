#ifndef TWOFOLD_DESIGN_H
#define TWOFOLD_DESIGN_H

/* A regression's numbers, read in place from the caller's columns.
 *
 * Coefficient vectors always have 1 + p entries. The first is the intercept,
 * which is 0 in a model without one. */

#include "block.h"

typedef struct {
  Columns predictors;     /* p finite columns */
  const double *response; /* finite, less any offset */
  const double *weights;  /* positive, or NULL for equal weights */
  bool intercept;
} Design;

/* Column j of [X y]. */
static inline const double *design_column(const Design *design,
                                          const size_t j) {
  return j < design->predictors.count ? design->predictors.column[j]
                                      : design->response;
}

/* The number of columns in [1 X y]. */
static inline size_t design_width(const Design *design) {
  return design->predictors.count + 2;
}

void gather_weights(const Design *design, Rows rows, double *out);

/* The weights of some rows: each one, its root, and their total. */
typedef struct {
  double *each, *roots, total;
} RowWeights;

/* `each` and `roots` get a place for every row. */
RowWeights weigh_rows(const Design *design, Rows rows, double *each,
                      double *roots);

/* Writes sqrt(w) (x - mean) for `rows` of column j of [X y], which is exactly 0
 * for a constant. Returns the mean as the first row's value and a small
 * remainder. */
Doubled centre_column(const Kernel *kernel, const Design *design, size_t j,
                      Rows rows, const RowWeights *weights, double *out);

/* Copies `rows` of [1 X y] exactly. Without an intercept the 1 is a 0. */
void pack_raw(const Design *design, Rows rows, Block *block);

/* The same with centre[j] taken from column j of [X y], and each row times the
 * square root of its weight. */
void pack_centred(const Design *design, Rows rows, const double *centre,
                  Block *block);

/* out[i] = row i of [1 X] times column fold[i] - 1 of `coefficients`, or NaN
 * in fold 0. Where `fold` is NULL every row takes the first column. */
typedef struct {
  const double *coefficients;
  const int *fold;
  double *out;
} Prediction;

/* Makes `count` predictions in one pass over the data. */
void predict_rows(const Runtime *runtime, Columns predictors,
                  const Prediction *wanted, size_t count);

typedef struct {
  const double *values;
  size_t length;
  double least, most;
} Extremes;

/* Sets each column's least and greatest value; both NaN if it holds one. */
void find_extremes(const Runtime *runtime, Extremes *columns, size_t count);

#endif
