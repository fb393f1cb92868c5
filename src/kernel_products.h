#ifndef TWOFOLD_KERNEL_PRODUCTS_H
#define TWOFOLD_KERNEL_PRODUCTS_H

/* A kernel's sums of products. Each keeps enough running sums to hide the
 * latency of an addition, and few enough to fit sixteen registers. */

#include "kernel.h"
#include "kernel_vector.h"
#include "openmp.h"

/* One vector times each of three, added to three running sums. */
INLINE void add_three(Vector *sums, const double *a, const Vector *b) {
  const Vector value = load(a);
  sums[0] += value * b[0], sums[1] += value * b[1], sums[2] += value * b[2];
}

/* Two rows of a tile, from their running sums. */
INLINE void store_two_rows(double *tile, const Vector *a, const Vector *b) {
  store_totals(tile, a[0], b[0]);
  store_totals(tile + TILE_LEFT, a[1], b[1]);
  store_totals(tile + 2 * TILE_LEFT, a[2], b[2]);
}

KERNEL_TARGET static void cross_tile(const double *a, const double *b,
                                     const size_t rows, double *sums) {
  const Vector zero = {0};
  Vector s0[] = {zero, zero, zero}, s1[] = {zero, zero, zero};
  Vector s2[] = {zero, zero, zero}, s3[] = {zero, zero, zero};
  for (size_t r = 0; r < rows; r += WIDTH) {
    const Vector right[] = {load(b + r), load(b + r + BLOCK_STRIDE),
                            load(b + r + 2 * BLOCK_STRIDE)};
    add_three(s0, a + r, right);
    add_three(s1, a + r + BLOCK_STRIDE, right);
    add_three(s2, a + r + 2 * BLOCK_STRIDE, right);
    add_three(s3, a + r + 3 * BLOCK_STRIDE, right);
  }
  store_two_rows(sums, s0, s1);
  store_two_rows(sums + 2, s2, s3);
}

/* Two vectors of rows. */
typedef struct {
  Vector top, bottom;
} Strip;

INLINE void add_strip(Strip *sum, const Strip *x, const double m) {
  sum->top += x->top * m, sum->bottom += x->bottom * m;
}

INLINE void store_strip(double *out, const size_t below, const Strip *sum) {
  store(out, sum->top);
  store(out + below, sum->bottom);
}

KERNEL_TARGET static void product_tile(const double *a, const size_t rows,
                                       const size_t depth,
                                       const double *const *m, double *out) {
  for (size_t r = 0; r < rows; r += 2 * WIDTH) {
    /* A last vector on its own is both halves of its strip. */
    const size_t below =
        2 * WIDTH > ROW_MULTIPLE && r + WIDTH == rows ? 0 : WIDTH;
    Strip s0 = {{0}, {0}}, s1 = s0, s2 = s0, s3 = s0;
    for (size_t k = 0; k < depth; k++) {
      const double *column = a + r + k * BLOCK_STRIDE;
      const Strip x = {load(column), load(column + below)};
      add_strip(&s0, &x, m[0][k]);
      add_strip(&s1, &x, m[1][k]);
      add_strip(&s2, &x, m[2][k]);
      add_strip(&s3, &x, m[3][k]);
    }
    store_strip(out + r, below, &s0);
    store_strip(out + r + BLOCK_STRIDE, below, &s1);
    store_strip(out + r + 2 * BLOCK_STRIDE, below, &s2);
    store_strip(out + r + 3 * BLOCK_STRIDE, below, &s3);
  }
}

KERNEL_TARGET static double dot(const double *x, const double *y,
                                const size_t length) {
  Vector a = {0};
  size_t i = 0;
  if (length >= 4 * WIDTH) {
    Vector b = a, c = a, d = a;
    for (; i + 4 * WIDTH <= length; i += 4 * WIDTH) {
      a += load(x + i) * load(y + i);
      b += load(x + i + WIDTH) * load(y + i + WIDTH);
      c += load(x + i + 2 * WIDTH) * load(y + i + 2 * WIDTH);
      d += load(x + i + 3 * WIDTH) * load(y + i + 3 * WIDTH);
    }
    a = (a + b) + (c + d);
  }
  for (; i + WIDTH <= length; i += WIDTH) a += load(x + i) * load(y + i);
  double rest = 0;
  for (; i < length; i++) rest += x[i] * y[i];
  return total(a) + rest;
}

INLINE void add_scaled(const double alpha, const double *x, double *y) {
  store(y, load(y) + alpha * load(x));
}

KERNEL_TARGET static void axpy(const double alpha, const double *x, double *y,
                               const size_t length) {
  size_t i = 0;
  for (; i + 2 * WIDTH <= length; i += 2 * WIDTH) {
    add_scaled(alpha, x + i, y + i);
    add_scaled(alpha, x + i + WIDTH, y + i + WIDTH);
  }
  if (i + WIDTH <= length) {
    add_scaled(alpha, x + i, y + i);
    i += WIDTH;
  }
  for (; i < length; i++) y[i] += alpha * x[i];
}

KERNEL_TARGET static void sweep_symmetric(double *a, const size_t stride,
                                          const size_t count, const double *u,
                                          const double *t, const double *v,
                                          double *w) {
  for (size_t j = 0; j < count; j++, a += stride) {
    const double uj = u[j], tj = t[j], vj = v[j];
    Vector sums = {0};
    size_t i = 0;
    for (; i + WIDTH <= j; i += WIDTH) {
      const Vector x = load(a + i) - tj * load(u + i) - uj * load(t + i);
      store(a + i, x);
      store(w + i, load(w + i) + vj * x);
      sums += x * load(v + i);
    }
    double sum = total(sums);
    for (; i < j; i++) {
      a[i] -= tj * u[i] + uj * t[i];
      w[i] += vj * a[i];
      sum += a[i] * v[i];
    }
    a[j] -= 2 * uj * tj;
    w[j] = sum + a[j] * vj;
  }
}

/* (hi + lo) += a * b, keeping both rounding errors. */
INLINE void add_product(const double a, const double b, double *hi,
                        double *lo) {
  const Doubled sum = doubled_add((Doubled){*hi, *lo}, exact_product(a, b));
  *hi = sum.hi;
  *lo = sum.lo;
}

/* A sum for each of SUMS rows lets the loop be vectorised. */
KERNEL_TARGET static Doubled doubled_dot(const double *x, const double *hi,
                                         const double *lo, const size_t rows) {
  enum { SUMS = WIDTH > 2 ? WIDTH : ROW_MULTIPLE };
  double his[SUMS] = {0}, los[SUMS] = {0}, tails[SUMS] = {0};
  for (size_t r = 0; r < rows; r += SUMS) {
    OMP(simd)
    for (size_t i = 0; i < SUMS; i++) {
      add_product(x[r + i], hi[r + i], his + i, los + i);
      tails[i] += x[r + i] * lo[r + i];
    }
  }
  Doubled sum = {0, 0};
  for (size_t i = 0; i < SUMS; i++)
    sum = doubled_add(sum, (Doubled){his[i], los[i] + tails[i]});
  return sum;
}

KERNEL_TARGET static void doubled_axpy(const double alpha, const double *x,
                                       double *hi, double *lo,
                                       const size_t rows) {
  OMP(simd)
  for (size_t i = 0; i < rows; i++) add_product(alpha, x[i], hi + i, lo + i);
}

typedef double Quad __attribute__((vector_size(TILE_LEFT * sizeof(double))));

INLINE void sum_entries(const SparseRows *a, const size_t i,
                        const size_t length, const double *m, Quad *sum) {
  *sum = (Quad){0};
  if (i >= length) return;
  for (size_t e = a->starts[i], end = a->starts[i + 1]; e < end; e++) {
    Quad row;
    memcpy(&row, m + TILE_LEFT * (size_t)a->places[e], sizeof(row));
    *sum += row * a->values[e];
  }
}

INLINE void add_quad(double *out, const Quad *x) {
  Quad sum;
  memcpy(&sum, out, sizeof(sum));
  sum += *x;
  memcpy(out, &sum, sizeof(sum));
}

KERNEL_TARGET static void sparse_tile(const SparseRows *a, const size_t length,
                                      const double *m, double *out) {
  const SparseRows rows = *a;
  for (size_t i = 0; i < length; i += 4, out += 4) {
    Quad p, q, r, s;
    sum_entries(&rows, i, length, m, &p);
    sum_entries(&rows, i + 1, length, m, &q);
    sum_entries(&rows, i + 2, length, m, &r);
    sum_entries(&rows, i + 3, length, m, &s);
    add_quad(out, &(Quad){p[0], q[0], r[0], s[0]});
    add_quad(out + BLOCK_STRIDE, &(Quad){p[1], q[1], r[1], s[1]});
    add_quad(out + 2 * BLOCK_STRIDE, &(Quad){p[2], q[2], r[2], s[2]});
    add_quad(out + 3 * BLOCK_STRIDE, &(Quad){p[3], q[3], r[3], s[3]});
  }
}

#endif
