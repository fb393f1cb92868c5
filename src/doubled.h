#ifndef TWOFOLD_DOUBLED_H
#define TWOFOLD_DOUBLED_H

/* Arithmetic in doubled precision: a value is the unevaluated sum hi + lo. */

#include <math.h>

/* Whether a fused multiply-add is an instruction. A kernel may know better. */
#ifndef FUSED
#if defined(FP_FAST_FMA) || defined(__FMA__) || defined(__aarch64__)
#define FUSED 1
#else
#define FUSED 0
#endif
#endif

typedef struct {
  double hi, lo;
} Doubled;

/* a + b without rounding error (Knuth). */
static inline Doubled exact_sum(const double a, const double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return (Doubled){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* a * b without rounding error. Where fma() is not an instruction it is slow
 * and, on Windows, inexact, so the operands are split in halves (Dekker). */
static inline Doubled exact_product(const double a, const double b) {
  const double product = a * b;
#if FUSED
  return (Doubled){product, fma(a, b, -product)};
#else
  const double splitter = 134217729.0; /* 2^27 + 1 */
  const double a_big = splitter * a, b_big = splitter * b;
  const double a_hi = a_big - (a_big - a), a_lo = a - a_hi;
  const double b_hi = b_big - (b_big - b), b_lo = b - b_hi;
  const double error =
      ((a_hi * b_hi - product) + a_hi * b_lo + a_lo * b_hi) + a_lo * b_lo;
  return (Doubled){product, error};
#endif
}

static inline Doubled doubled_add(const Doubled a, const Doubled b) {
  const Doubled sum = exact_sum(a.hi, b.hi);
  return (Doubled){sum.hi, sum.lo + (a.lo + b.lo)};
}

static inline Doubled doubled_scale(const Doubled a, const double b) {
  const Doubled product = exact_product(a.hi, b);
  return (Doubled){product.hi, product.lo + a.lo * b};
}

#endif
