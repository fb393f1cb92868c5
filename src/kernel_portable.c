/* The reference kernel, in plain C shaped for the compiler to vectorise. */

#include "kernel.h"
#include "openmp.h"

static void cross_tile(const double *a, const double *b, const size_t rows,
                       double *sums) {
  double s00 = 0, s10 = 0, s20 = 0, s30 = 0, s01 = 0, s11 = 0;
  double s21 = 0, s31 = 0, s02 = 0, s12 = 0, s22 = 0, s32 = 0;
  OMP(simd reduction(+ : s00, s10, s20, s30, s01, s11, s21, s31, s02, s12, s22,
                     s32))
  for (size_t r = 0; r < rows; r++) {
    const double b0 = b[r], b1 = b[r + BLOCK_STRIDE];
    const double b2 = b[r + 2 * BLOCK_STRIDE];
    const double a0 = a[r], a1 = a[r + BLOCK_STRIDE];
    const double a2 = a[r + 2 * BLOCK_STRIDE], a3 = a[r + 3 * BLOCK_STRIDE];
    s00 += a0 * b0, s01 += a0 * b1, s02 += a0 * b2;
    s10 += a1 * b0, s11 += a1 * b1, s12 += a1 * b2;
    s20 += a2 * b0, s21 += a2 * b1, s22 += a2 * b2;
    s30 += a3 * b0, s31 += a3 * b1, s32 += a3 * b2;
  }
  sums[0] = s00, sums[1] = s10, sums[2] = s20, sums[3] = s30;
  sums[4] = s01, sums[5] = s11, sums[6] = s21, sums[7] = s31;
  sums[8] = s02, sums[9] = s12, sums[10] = s22, sums[11] = s32;
}

enum { STRIP = 4 };

static inline void add_strip(double *sum, const double *x, const double m) {
  sum[0] += x[0] * m, sum[1] += x[1] * m;
  sum[2] += x[2] * m, sum[3] += x[3] * m;
}

static inline void store_strip(double *out, const double *sum) {
  out[0] = sum[0], out[1] = sum[1], out[2] = sum[2], out[3] = sum[3];
}

static void product_tile(const double *a, const size_t rows, const size_t depth,
                         const double *const *m, double *out) {
  for (size_t r = 0; r < rows; r += STRIP) {
    double s0[STRIP] = {0}, s1[STRIP] = {0}, s2[STRIP] = {0}, s3[STRIP] = {0};
    for (size_t k = 0; k < depth; k++) {
      const double *x = a + r + k * BLOCK_STRIDE;
      add_strip(s0, x, m[0][k]);
      add_strip(s1, x, m[1][k]);
      add_strip(s2, x, m[2][k]);
      add_strip(s3, x, m[3][k]);
    }
    store_strip(out + r, s0);
    store_strip(out + r + BLOCK_STRIDE, s1);
    store_strip(out + r + 2 * BLOCK_STRIDE, s2);
    store_strip(out + r + 3 * BLOCK_STRIDE, s3);
  }
}

static double dot(const double *x, const double *y, const size_t length) {
  double sums[STRIP] = {0};
  size_t i = 0;
  for (; i + STRIP <= length; i += STRIP) {
    sums[0] += x[i] * y[i], sums[1] += x[i + 1] * y[i + 1];
    sums[2] += x[i + 2] * y[i + 2], sums[3] += x[i + 3] * y[i + 3];
  }
  for (; i < length; i++) sums[0] += x[i] * y[i];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

static void axpy(const double alpha, const double *x, double *y,
                 const size_t length) {
  OMP(simd)
  for (size_t i = 0; i < length; i++) y[i] += alpha * x[i];
}

static Doubled doubled_dot(const double *x, const double *hi, const double *lo,
                           const size_t rows) {
  Doubled sum = {0, 0};
  for (size_t i = 0; i < rows; i++) {
    sum = doubled_add(sum, doubled_scale((Doubled){hi[i], lo[i]}, x[i]));
  }
  return sum;
}

static void doubled_axpy(const double alpha, const double *x, double *hi,
                         double *lo, const size_t rows) {
  for (size_t i = 0; i < rows; i++) {
    const Doubled sum =
        doubled_add((Doubled){hi[i], lo[i]}, exact_product(alpha, x[i]));
    hi[i] = sum.hi;
    lo[i] = sum.lo;
  }
}

static double smaller(const double a, const double b) { return a < b ? a : b; }

static double larger(const double a, const double b) { return a > b ? a : b; }

static void extremes(const double *x, const size_t length, double *least,
                     double *most) {
  const size_t half = length / 2;
  const double *back = x + length - half;
  /* Comparisons lose a NaN; a sum of magnitudes is NaN only if a term is. */
  double low = x[half], high = low, sum = fabs(low);
  OMP(simd reduction(min : low) reduction(max : high) reduction(+ : sum))
  for (size_t i = 0; i < half; i++) {
    low = smaller(smaller(x[i], back[i]), low);
    high = larger(larger(x[i], back[i]), high);
    sum += fabs(x[i]) + fabs(back[i]);
  }
  *least = isnan(sum) ? NAN : low;
  *most = isnan(sum) ? NAN : high;
}

const Kernel *portable_kernel(void) {
  static const Kernel kernel = {"portable",   cross_tile, product_tile,
                                dot,          axpy,       doubled_dot,
                                doubled_axpy, extremes};
  return &kernel;
}
