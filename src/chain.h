#ifndef TWOFOLD_CHAIN_H
#define TWOFOLD_CHAIN_H

/* Follows the links by which forecasts rest on one another
 * (R/forecast-chain.R). */

#include "runtime.h"

/* For each of n rows, each link has the position of the row that it rests on,
 * from 1. That is 0 if it needs none, and INT_MIN if it needs one in vain. */
typedef struct {
  const int *const *links;
  size_t n_links, n;
} Chain;

/* Flags the rows that the flagged ones rest on, too. Unless `order` is NULL, it
 * lists them all, from 0, each after those that it rests on. */
void trace_chain(const Runtime *runtime, Chain chain, int *flags, int *order);

/* Adds to each value, for each link, its slope times the finished value of the
 * row that it rests on; or `absent`, if that is needed in vain. */
void sum_along_chain(const Runtime *runtime, Chain chain, const double *slopes,
                     double absent, double *values);

#endif
