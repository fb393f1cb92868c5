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

/* Writes a lower and an upper bound on each set's D to a column of the
 * 2 x sets.count `bounds`, at the price of one product Q L. */
void bound_denominators(const Runtime *runtime, const Clusters *clusters,
                        DirectionSets sets, double *bounds);

/* Writes each set's D. Memory grows in step with the rows. */
void exact_denominators(const Runtime *runtime, const Clusters *clusters,
                        DirectionSets sets, double *out);

/* The route that exact_denominators() takes for clusters of one, if it is the
 * cheaper. */
void sum_row_pairs(const Runtime *runtime, const Clusters *clusters,
                   DirectionSets sets, double *out);

#endif
