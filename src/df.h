#ifndef TWOFOLD_DF_H
#define TWOFOLD_DF_H

/* The degrees of freedom of HC2 and CR2 variances.
 *
 * For q orthonormal directions L they are q (q + 1) / 2D: Bell and McCaffrey's
 * for q = 1, and Tipton and Pustejovsky's for more. Let C = Q L, and let A be C
 * with each row times the root of its inflation. Under independent errors of
 * unit variance, the scores of clusters g and h have the q x q covariance
 *
 *   P_gh = A_g' (I - H)_gh A_h,
 *
 * and 2D = sum_gh f(P_gh), where f(P) = tr(P^2) + tr(P)^2. No direction may
 * depend on a row of leverage one. */

#include "clusters.h"

/* The columns of `directions`, as `count` consecutive sets. */
typedef struct {
  Matrix directions;
  const int *sizes;
  size_t count;
} DirectionSets;

/* For each row, where H is diagonal within clusters: h, and 1 / (1 - h) or 0 at
 * leverage one. For bounds on other clusters, any inflation will do that is at
 * least the largest of the row's cluster. */
typedef struct {
  const double *leverage, *inflation;
} Leverages;

enum { LOWER_BOUND, UPPER_BOUND, CONCENTRATION, N_BOUNDS };

/* Fills a column of the N_BOUNDS x sets.count `bounds` for each set, at the
 * price of one product Q L: two bounds on D, and sum u^2 / (sum u)^2, where u
 * is a cluster's sum of c^2 variances[i]. That is NaN if `variances` is NULL.
 */
void bound_denominators(const Runtime *runtime, const Clusters *clusters,
                        DirectionSets sets, const double *inflation,
                        const double *variances, double *bounds);

/* Writes each set's D, for a Q that is formed, with its rows in order. These
 * may be only some of the clusters, and give their part of the sum. Memory
 * grows in step with the rows. */
void exact_denominators(const Runtime *runtime, const Clusters *clusters,
                        Leverages rows, DirectionSets sets, double *out);

/* The route that exact_denominators() takes for clusters of one, if it is the
 * cheaper. */
void sum_row_pairs(const Runtime *runtime, const Clusters *clusters,
                   Leverages rows, DirectionSets sets, double *out);

/* Writes the rank^4 sums over the rows of weight q_i q_j q_k q_l. With few
 * columns, they give D for any directions among clusters of one. */
void fourth_moments(const Runtime *runtime, const Basis *basis,
                    const double *weights, double *out);

#endif
