#ifndef TWOFOLD_LOSS_H
#define TWOFOLD_LOSS_H

/* Summaries of held-out losses. A matrix has a row per case and a column per
 * run of cross-validation. `weights` has one per row, or is NULL. */

#include "block.h"

/* The values of x or, given what was `observed`, the squared or absolute errors
 * of the predictions in x. Those are worked out as they are read, so that they
 * take no memory. Any losses `less` are subtracted. */
typedef struct Losses {
  Matrix x;
  const double *observed;
  bool squared;
  const struct Losses *less;
} Losses;

double mean_of_losses(Losses losses, const double *weights);

/* Adds weights[i] (loss - centre), for each row i and run, to row units[i] of
 * `totals`. Units count from 1, and NULL makes each row one. */
void total_losses(Losses losses, double centre, const double *weights,
                  const int *units, size_t n_units, double *totals);

/* Writes the rows' means, and returns the mean of the rows' variances. */
double average_runs(Losses losses, double *means);

/* The variance, skewness and kurtosis of the rows' means, and the mean of the
 * rows' variances. `scratch` has a place for each row. */
typedef struct {
  double between, skewness, kurtosis, within;
} LossSpread;

LossSpread spread_of_losses(Losses losses, double *scratch);

#endif
