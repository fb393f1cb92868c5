#include "moments.h"

#include <math.h>
#include <string.h>

#include "openmp.h"

Moments new_moments(const Runtime *runtime, const size_t size) {
  return (Moments){size, 0, new_doubles(runtime, size),
                   new_doubles(runtime, size * size)};
}

void clear_moments(Moments *moments) {
  const size_t size = moments->size;
  moments->weight = 0;
  memset(moments->mean, 0, size * sizeof(double));
  memset(moments->cross, 0, size * size * sizeof(double));
}

void clear_cross_products(Moments *moments, const size_t j) {
  for (size_t k = 0; k < moments->size; k++) {
    moments->cross[j + k * moments->size] = 0;
    moments->cross[k + j * moments->size] = 0;
  }
}

/* Joining sets of weight u and v whose means differ by d adds
 * d d' u v / (u + v) to their cross-products (Chan, Golub and LeVeque). */
void merge_moments(const Moments *from, Moments *into) {
  if (from->weight == 0) return;
  const size_t size = into->size;
  const double share = from->weight / (into->weight + from->weight);
  const double *a = into->mean, *b = from->mean;
  for (size_t j = 0; j < size; j++) {
    const double multiplier = into->weight * share * (b[j] - a[j]);
    const double *source = from->cross + j * size;
    double *target = into->cross + j * size;
    OMP(simd)
    for (size_t i = 0; i <= j; i++) {
      target[i] += source[i] + multiplier * (b[i] - a[i]);
    }
  }
  for (size_t j = 0; j < size; j++) into->mean[j] += share * (b[j] - a[j]);
  into->weight += from->weight;
}

void read_cross_products(const Moments *moments, const bool centred,
                         const size_t j, const size_t count, double *out) {
  const double *cross = moments->cross + j * moments->size;
  const double total = centred ? 0 : moments->weight * moments->mean[j];
  for (size_t i = 0; i < count; i++)
    out[i] = cross[i] + total * moments->mean[i];
}

/* Centres the block's column k on its own mean. The term that merges it with
 * the earlier rows, as in merge_moments(), goes through the kernel as an extra
 * row. */
static void centre_addition(const Kernel *kernel, const Design *design,
                            const size_t column, const size_t k,
                            const Addition *addition) {
  Moments *moments = addition->moments;
  const double weight = addition->weights.total;
  const double share = weight / (moments->weight + weight);
  double *x = block_column(addition->block, k);
  const Doubled mean = centre_column(kernel, design, column, addition->rows,
                                     &addition->weights, x);
  const double gap = (mean.hi - moments->mean[k]) + mean.lo;
  x[addition->rows.count] = sqrt(moments->weight * share) * gap;
  moments->mean[k] += share * gap;
  if (addition->means) addition->means[k] = mean.hi + mean.lo;
}

void add_block_moments(const Kernel *kernel, const Design *design,
                       const size_t *columns, const Addition *additions,
                       const size_t count) {
  const size_t size = additions->moments->size;
  for (size_t k = 0; k < size; k++) {
    for (const Addition *a = additions; a < additions + count; a++) {
      if (!columns && k + AHEAD < size)
        prefetch_rows(plain_column(design, k + AHEAD), a->rows);
      centre_addition(kernel, design, columns ? columns[k] : k, k, a);
    }
  }
  for (const Addition *a = additions; a < additions + count; a++) {
    a->moments->weight += a->weights.total;
    set_block_rows(a->block, a->rows.count + 1);
    add_crossproduct(kernel, a->block, a->block, true, a->moments->cross);
  }
}

void add_rows(const Runtime *runtime, const Design *design, const Rows rows,
              Block *block, Moments *moments) {
  for (size_t at = 0; at < rows.count; at += BLOCK_ROWS) {
    const Rows some = slice_rows(rows, at, BLOCK_ROWS);
    double each[BLOCK_ROWS], roots[BLOCK_ROWS];
    const Addition addition = {some, weigh_rows(design, some, each, roots),
                               block, moments, NULL};
    add_block_moments(runtime->kernel, design, NULL, &addition, 1);
    allow_interrupt(runtime);
  }
}
