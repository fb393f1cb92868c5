#ifndef TWOFOLD_CLUSTERS_H
#define TWOFOLD_CLUSTERS_H

/* The rows of an orthonormal basis Q, in independent clusters.
 *
 * The rows of a cluster are adjacent and orthogonal to one another, so that
 * H = Q Q' is diagonal within it. A function of that part of H, such as Bell
 * and McCaffrey's (I - H)^(-1/2), then acts on each row by itself. Rows that
 * are independent are clusters of one, and are in this form already. */

#include "block.h"

typedef struct {
  Columns basis;
  const double *leverage;  /* h, the squared length of each row */
  const double *inflation; /* 1 / (1 - h), or 0 at leverage one */
  size_t count;
  const int *starts; /* count + 1 offsets of rows; NULL for clusters of one */
} Clusters;

/* For g <= clusters->count. */
static inline size_t cluster_start(const Clusters *clusters, const size_t g) {
  return clusters->starts ? (size_t)clusters->starts[g] : g;
}

/* The rows of a range of clusters. */
static inline Rows cluster_rows(const Clusters *clusters, const Rows range) {
  const size_t first = cluster_start(clusters, range.first);
  return (Rows){NULL, first,
                cluster_start(clusters, range.first + range.count) - first};
}

/* Gives `block` a row for each of a range of clusters: the sum of its rows of
 * Q, each times its multiplier. multiplier[0] is for the range's first row. */
void pack_cluster_sums(const Kernel *kernel, const Clusters *clusters,
                       Rows range, const double *multiplier, Block *block);

#endif
