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
