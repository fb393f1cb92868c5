#ifndef TWOFOLD_SPREAD_H
#define TWOFOLD_SPREAD_H

/* A first look at whether the size of errors depends on a column. */

#include <stddef.h>

/* The larger of two z statistics, for x and for its distance from its mean.
 * `excess` has mean 0 and variance 1. An x that is not finite counts as the
 * mean, and a constant scores 0. */
double spread_score(const double *x, const double *excess, size_t n);

/* The number of distinct values among 60 rows that are evenly apart; n > 0. */
size_t count_sampled_values(const double *x, size_t n);

#endif
