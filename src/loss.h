#ifndef TWOFOLD_LOSS_H
#define TWOFOLD_LOSS_H

/* Summaries of held-out losses. A matrix has a row per case and a column per
 * run of cross-validation. `weights` has one per row, or is NULL. */

#include "block.h"

/* Of x - y, or of x if y is NULL: the variance, skewness and kurtosis of the
 * rows' means, and the mean of the rows' variances. `scratch` has a place for
 * each row. */
typedef struct {
  double between, skewness, kurtosis, within;
} LossSpread;

LossSpread spread_of_losses(Matrix x, const double *y, double *scratch);

/* Of weights[i] |mean of row i - centre|, writes the `count` largest in falling
 * order, with their rows, and returns the sum over all rows. Ties go to the
 * earlier row. 1 <= count <= x.n_rows. */
typedef struct {
  double value;
  size_t row;
} Ranked;

double find_largest(Matrix x, const double *weights, double centre,
                    size_t count, Ranked *largest);

#endif
