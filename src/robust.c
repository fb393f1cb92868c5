#include "robust.h"

#include "openmp.h"

/* A pass that forms C = Q directions a block at a time and reduces it. */
typedef struct {
  Columns basis;
  Matrix directions;
  const double *row_factor;
  const int *sizes;
  size_t n_groups;
  Block *blocks, *products;
  size_t length; /* of one lane's sums */
  double *sums;
} InfluencePass;

static Block *influence_block(const Kernel *kernel, const InfluencePass *pass,
                              const Rows rows, const size_t worker) {
  pack_columns(pass->basis, rows, pass->blocks + worker);
  block_product(kernel, pass->blocks + worker, pass->directions,
                pass->products + worker);
  return pass->products + worker;
}

/* Leaves the total over all rows at the start of pass->sums. */
static void reduce_influence(const Runtime *runtime, InfluencePass *pass,
                             const BlockTask task) {
  const size_t width = max_size(pass->basis.count, pass->directions.n_cols);
  const size_t n_lanes = count_lanes(pass->basis.n_rows, width);
  pass->blocks = new_blocks(runtime, pass->basis.count);
  pass->products = new_blocks(runtime, pass->directions.n_cols);
  pass->sums = new_doubles(runtime, n_lanes * pass->length);
  visit_rows(runtime, all_rows(pass->basis.n_rows), width, task, pass);
  sum_lanes(pass->sums, pass->length, n_lanes);
}

static void add_scores(const Kernel *kernel, void *context, const Rows rows,
                       const size_t lane, const size_t worker) {
  const InfluencePass *pass = context;
  Block *scores = influence_block(kernel, pass, rows, worker);
  scale_block_rows(scores, pass->row_factor + rows.first, rows.count, scores);
  add_crossproduct(kernel, scores, scores, true,
                   pass->sums + lane * pass->length);
}

void sandwich(const Runtime *runtime, const Columns basis,
              const Matrix directions, const double *spread,
              double *covariance) {
  const size_t m = directions.n_cols;
  InfluencePass pass = {.basis = basis,
                        .directions = directions,
                        .row_factor = spread,
                        .length = m * m};
  reduce_influence(runtime, &pass, add_scores);
  for (size_t j = 0; j < m; j++) {
    for (size_t i = 0; i <= j; i++) {
      covariance[i + j * m] = covariance[j + i * m] = pass.sums[i + j * m];
    }
  }
}

static void add_fourth_powers(const Kernel *kernel, void *context,
                              const Rows rows, const size_t lane,
                              const size_t worker) {
  const InfluencePass *pass = context;
  const Block *influence = influence_block(kernel, pass, rows, worker);
  const double *inflation = pass->row_factor + rows.first;
  double *sums = pass->sums + lane * pass->length;
  for (size_t g = 0, j = 0; g < pass->n_groups; g++) {
    double squares[BLOCK_ROWS] = {0};
    for (const size_t end = j + (size_t)pass->sizes[g]; j < end; j++) {
      const double *c = block_column(influence, j);
      OMP(simd)
      for (size_t i = 0; i < rows.count; i++) squares[i] += c[i] * c[i];
    }
    sums[2 * g] += kernel->dot(squares, squares, rows.count);
    OMP(simd)
    for (size_t i = 0; i < rows.count; i++) squares[i] *= squares[i];
    sums[2 * g + 1] += kernel->dot(squares, inflation, rows.count);
  }
}

void fourth_moments(const Runtime *runtime, const Columns basis,
                    const Matrix directions, const int *sizes,
                    const size_t n_groups, const double *inflation,
                    double *bounds) {
  InfluencePass pass = {.basis = basis,
                        .directions = directions,
                        .row_factor = inflation,
                        .sizes = sizes,
                        .n_groups = n_groups,
                        .length = 2 * n_groups};
  reduce_influence(runtime, &pass, add_fourth_powers);
  for (size_t i = 0; i < pass.length; i++) bounds[i] = pass.sums[i];
}
