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

typedef struct {
  const Design *design;
  Moments *lanes;
  Block *blocks;
} MomentsPass;

/* A block's stretch of a column is too short for the processor to foresee, so
 * it is asked for this many columns ahead. For scattered rows that costs more
 * than it saves. */
enum { AHEAD = 2, LINE_VALUES = 8 };

static void prefetch(const double *column, const Rows rows) {
  for (size_t i = 0; !rows.index && i < rows.count; i += LINE_VALUES) {
    __builtin_prefetch(column + rows.first + i);
  }
}

/* Centres the block on its own means. The term that merges it with the lane's
 * earlier rows goes through the kernel as one extra row. */
static void add_block(const Kernel *kernel, void *context, const Rows rows,
                      const size_t lane, const size_t worker) {
  const MomentsPass *pass = context;
  Moments *moments = pass->lanes + lane;
  Block *block = pass->blocks + worker;

  double each[BLOCK_ROWS], roots[BLOCK_ROWS];
  const RowWeights weights = weigh_rows(pass->design, rows, each, roots);
  const double weight = weights.total;
  const double share = weight / (moments->weight + weight);
  const double merge_root = sqrt(moments->weight * share);

  for (size_t j = 0; j < moments->size; j++) {
    if (j + AHEAD < moments->size)
      prefetch(design_column(pass->design, j + AHEAD), rows);
    double *x = block_column(block, j);
    const Doubled mean =
        centre_column(kernel, pass->design, j, rows, &weights, x);
    const double gap = (mean.hi - moments->mean[j]) + mean.lo;
    x[rows.count] = merge_root * gap;
    moments->mean[j] += share * gap;
  }
  moments->weight += weight;
  set_block_rows(block, rows.count + 1);
  add_crossproduct(kernel, block, block, true, moments->cross);
}

void add_rows(const Runtime *runtime, const Design *design, const Rows rows,
              Block *block, Moments *moments) {
  MomentsPass pass = {design, moments, block};
  for (size_t at = 0; at < rows.count; at += BLOCK_ROWS) {
    add_block(runtime->kernel, &pass, slice_rows(rows, at, BLOCK_ROWS), 0, 0);
    allow_interrupt(runtime);
  }
}

/* A part gets lanes in proportion to its share of the rows. */
static size_t lanes_for_part(const Design *design, const Rows part) {
  const size_t n_rows = design->predictors.n_rows;
  const size_t lanes = count_lanes(n_rows, design_width(design));
  return max_size(
      1, (size_t)((double)lanes * (double)part.count / (double)n_rows));
}

Moments *moments_of_parts(const Runtime *runtime, const Design *design,
                          const Rows *parts, const size_t n_parts) {
  const size_t size = design->predictors.count + 1;
  size_t *first_lane = runtime->allocate(n_parts + 1, sizeof(size_t));
  for (size_t k = 0; k < n_parts; k++) {
    first_lane[k + 1] = first_lane[k] + lanes_for_part(design, parts[k]);
  }
  const size_t n_lanes = first_lane[n_parts];
  Rows *lanes = runtime->allocate(n_lanes, sizeof(Rows));
  for (size_t k = 0; k < n_parts; k++) {
    cut_lanes(parts[k], first_lane[k + 1] - first_lane[k],
              lanes + first_lane[k]);
  }

  MomentsPass pass = {design, runtime->allocate(n_lanes, sizeof(Moments)),
                      new_blocks(runtime, size)};
  for (size_t lane = 0; lane < n_lanes; lane++) {
    pass.lanes[lane] = new_moments(runtime, size);
  }
  visit_lanes(runtime, lanes, n_lanes, size, add_block, &pass);

  Moments *result = runtime->allocate(n_parts, sizeof(Moments));
  for (size_t k = 0; k < n_parts; k++) {
    result[k] = pass.lanes[first_lane[k]];
    for (size_t lane = first_lane[k] + 1; lane < first_lane[k + 1]; lane++) {
      merge_moments(pass.lanes + lane, result + k);
    }
  }
  return result;
}
