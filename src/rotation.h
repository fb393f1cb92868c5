#ifndef TWOFOLD_ROTATION_H
#define TWOFOLD_ROTATION_H

/* Brings a basis Q and its residuals e to the form of clusters.h.
 *
 * Each cluster's rows of [Q e] are rotated onto the left singular vectors of
 * its part of Q, which leaves Q_g'Q_g and Q_g'e_g as they were. At most p of
 * them, the number of Q's columns, are then not zero, and only those are kept.
 * No matrix is as large as a cluster squared. */

#include "block.h"

typedef struct {
  size_t count;
  const Rows *members; /* each cluster's rows, before the rotation */
  const int *starts;   /* count + 1 offsets of their rows after it */
} Rotation;

/* `cluster` gives each row's number, from 1 to `count`. */
Rotation plan_rotation(const Runtime *runtime, Columns basis,
                       const int *cluster, size_t count);

/* Each column written has starts[count] values. */
typedef struct {
  double *const *basis;
  double *residuals, *leverage;
} Rotated;

void rotate_clusters(const Runtime *runtime, const Rotation *rotation,
                     Columns basis, const double *residuals, Rotated out);

#endif
