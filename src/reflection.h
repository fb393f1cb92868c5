#ifndef TWOFOLD_REFLECTION_H
#define TWOFOLD_REFLECTION_H

/* Householder reflections H = I - v v', with v'v = 2, or v = 0 for H = I. */

#include <math.h>
#include <string.h>

#include "kernel.h"

/* What dependent columns leave behind shrinks at every step. Below this sum of
 * squares a reflection would be built from underflowed numbers. */
#define NEGLIGIBLE_SQUARES 1e-250

/* Overwrites x with the v that takes it onto the given axis, and returns its
 * coordinate there. */
static inline double make_reflection(const Kernel *kernel, double *x,
                                     const size_t length, const size_t axis) {
  const double squares = kernel->dot(x, x, length);
  if (squares < NEGLIGIBLE_SQUARES) {
    memset(x, 0, length * sizeof(double));
    return 0;
  }
  const double image = -copysign(sqrt(squares), x[axis]);
  x[axis] -= image;
  const double multiplier = 1 / sqrt(-image * x[axis]);
  for (size_t i = 0; i < length; i++) x[i] *= multiplier;
  return image;
}

static inline void reflect(const Kernel *kernel, const double *v, double *x,
                           const size_t length) {
  kernel->axpy(-kernel->dot(v, x, length), v, x, length);
}

#endif
