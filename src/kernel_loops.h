#ifndef TWOFOLD_KERNEL_LOOPS_H
#define TWOFOLD_KERNEL_LOOPS_H

/* Loops that need no hand tuning. Each kernel compiles them for its own
 * instructions, by defining KERNEL_TARGET first. Contracts are in kernel.h. */

#include "kernel.h"
#include "openmp.h"

KERNEL_TARGET static double centre(const double *x, const int *index,
                                   const size_t count, double *out) {
  const double origin = x[index ? index[0] : 0];
  double sum = 0;
  if (index) {
    OMP(simd reduction(+ : sum))
    for (size_t i = 0; i < count; i++) {
      out[i] = x[index[i]] - origin;
      sum += out[i];
    }
  } else {
    OMP(simd reduction(+ : sum))
    for (size_t i = 0; i < count; i++) {
      out[i] = x[i] - origin;
      sum += out[i];
    }
  }
  const double mean = sum / (double)count;
  OMP(simd)
  for (size_t i = 0; i < count; i++) out[i] -= mean;
  return mean;
}

#endif
