#ifndef TWOFOLD_ROBUST_H
#define TWOFOLD_ROBUST_H

/* Robust variances, for independent rows and clusters alike.
 *
 * A column l of `directions` stands for the estimate c'y with c = Q l. A
 * cluster's score is the sum of c_i residuals[i] over its rows: what it adds to
 * that estimate's error. The caller has inflated the residuals. */

#include "clusters.h"

/* `scores` has a row for each cluster and a column for each direction. */
void cluster_scores(const Runtime *runtime, const Clusters *clusters,
                    Matrix directions, const double *residuals, double *scores);

/* covariance = scores' scores, full and symmetric, without storing them. */
void sandwich(const Runtime *runtime, const Clusters *clusters,
              Matrix directions, const double *residuals, double *covariance);

#endif
