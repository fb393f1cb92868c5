#ifndef TWOFOLD_KERNEL_LOOPS_H
#define TWOFOLD_KERNEL_LOOPS_H

/* A kernel's passes over one column. */

#include <math.h>

#include "kernel.h"
#include "kernel_vector.h"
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

INLINE double smaller(const double a, const double b) { return a < b ? a : b; }

INLINE double larger(const double a, const double b) { return a > b ? a : b; }

/* Two places at a time for each of WIDTH running ends, which compilers turn
 * into vectors. Comparisons lose a NaN, but a sum of magnitudes keeps it. */
KERNEL_TARGET static void extremes(const double *x, const size_t length,
                                   double *least, double *most) {
  double low[WIDTH], high[WIDTH], sum[WIDTH] = {0};
  for (size_t i = 0; i < WIDTH; i++) low[i] = high[i] = x[0];
  size_t at = 0;
  for (; at + 4 * WIDTH <= length; at += 4 * WIDTH) {
    OMP(simd)
    for (size_t i = 0; i < WIDTH; i++) {
      const double *y = x + at + i;
      const double a = y[0], b = y[WIDTH], c = y[2 * WIDTH], d = y[3 * WIDTH];
      low[i] = smaller(smaller(smaller(a, b), smaller(c, d)), low[i]);
      high[i] = larger(larger(larger(a, b), larger(c, d)), high[i]);
      sum[i] += (fabs(a) + fabs(b)) + (fabs(c) + fabs(d));
    }
  }
  for (size_t i = 1; i < WIDTH; i++) {
    low[0] = smaller(low[i], low[0]), high[0] = larger(high[i], high[0]);
    sum[0] += sum[i];
  }
  for (; at < length; at++) {
    low[0] = smaller(x[at], low[0]), high[0] = larger(x[at], high[0]);
    sum[0] += fabs(x[at]);
  }
  *least = isnan(sum[0]) ? NAN : low[0];
  *most = isnan(sum[0]) ? NAN : high[0];
}

KERNEL_TARGET static void sum_powers(const double *x, const double *u,
                                     const double *v, const size_t rows,
                                     double *sums) {
  Vector a = {0}, b = a, c = a, d = a;
  for (size_t i = 0; i < rows; i += WIDTH) {
    const Vector s = load(x + i) * load(x + i), t = s * load(v + i);
    a += s * s, b += s * s * load(u + i), c += t, d += t * t;
  }
  sums[0] = total(a), sums[1] = total(b);
  sums[2] = total(c), sums[3] = total(d);
}

#endif
