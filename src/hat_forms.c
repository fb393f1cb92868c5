#include "hat_forms.h"

#include <string.h>

typedef struct {
  Columns basis;
  const double *loading;
  Block *blocks, *scaled;
  double *sums; /* per lane, p x p */
} NormPass;

static void add_loaded_products(const Kernel *kernel, void *context,
                                const Rows rows, const size_t lane,
                                const size_t worker) {
  const NormPass *pass = context;
  const size_t p = pass->basis.count;
  Block *block = pass->blocks + worker, *scaled = pass->scaled + worker;
  pack_columns(pass->basis, rows, block);
  scale_block_rows(block, pass->loading + rows.first, rows.count, scaled);
  add_crossproduct(kernel, block, scaled, true, pass->sums + lane * p * p);
}

static void by_norms(const Runtime *runtime, const Columns basis,
                     const Columns loadings, double *out) {
  const size_t p = basis.count, n_lanes = count_lanes(basis.n_rows, p);
  NormPass pass = {basis, NULL, new_blocks(runtime, p), new_blocks(runtime, p),
                   new_doubles(runtime, n_lanes * p * p)};
  for (size_t s = 0; s < loadings.count; s++) {
    pass.loading = loadings.column[s];
    memset(pass.sums, 0, n_lanes * p * p * sizeof(double));
    visit_rows(runtime, all_rows(basis.n_rows), p, add_loaded_products, &pass);
    sum_lanes(pass.sums, p * p, n_lanes);
    out[s] = 0;
    for (size_t j = 0; j < p; j++) {
      const double *column = pass.sums + j * p;
      out[s] +=
          2 * runtime->kernel->dot(column, column, j) + column[j] * column[j];
    }
  }
}

/* Pairs one block of rows J with each block I up to it. */
typedef struct {
  Columns basis, loadings;
  Rows rows_j;
  Matrix basis_j;    /* transposed: p x rows */
  Matrix loadings_j; /* rows x m */
  Block *blocks, *hats, *products;
  double *sums; /* per block I, m */
} PairLoop;

static void add_block_pair(const Runtime *runtime, void *context,
                           const size_t index, const size_t worker) {
  const PairLoop *loop = context;
  const Kernel *kernel = runtime->kernel;
  const Rows rows =
      slice_rows(all_rows(loop->basis.n_rows), index * BLOCK_ROWS, BLOCK_ROWS);
  Block *block = loop->blocks + worker, *hat = loop->hats + worker;
  Block *product = loop->products + worker;

  pack_columns(loop->basis, rows, block);
  block_product(kernel, block, loop->basis_j, hat);
  for (size_t j = 0; j < loop->rows_j.count; j++) {
    double *column = block_column(hat, j);
    for (size_t i = 0; i < rows.count; i++) column[i] *= column[i];
  }
  block_product(kernel, hat, loop->loadings_j, product);

  const double mirrored = rows.first == loop->rows_j.first ? 1 : 2;
  for (size_t s = 0; s < loop->loadings.count; s++) {
    loop->sums[s + index * loop->loadings.count] +=
        mirrored * kernel->dot(loop->loadings.column[s] + rows.first,
                               block_column(product, s), rows.count);
  }
}

static void by_pairs(const Runtime *runtime, const Columns basis,
                     const Columns loadings, double *out) {
  const size_t p = basis.count, m = loadings.count;
  const size_t n_blocks = (basis.n_rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
  const double cost = 2.0 * BLOCK_ROWS * BLOCK_ROWS * (double)(p + m);
  double *basis_j = new_doubles(runtime, p * BLOCK_ROWS);
  double *loadings_j = new_doubles(runtime, m * BLOCK_ROWS);
  PairLoop loop = {.basis = basis,
                   .loadings = loadings,
                   .blocks = new_blocks(runtime, p),
                   .hats = new_blocks(runtime, BLOCK_ROWS),
                   .products = new_blocks(runtime, m),
                   .sums = new_doubles(runtime, n_blocks * m)};

  for (size_t j = 0; j < n_blocks; j++) {
    const Rows rows =
        slice_rows(all_rows(basis.n_rows), j * BLOCK_ROWS, BLOCK_ROWS);
    for (size_t k = 0; k < p; k++) {
      for (size_t i = 0; i < rows.count; i++) {
        basis_j[k + i * p] = basis.column[k][rows.first + i];
      }
    }
    for (size_t s = 0; s < m; s++) {
      gather_column(loadings.column[s], rows, 0, loadings_j + s * rows.count);
    }
    loop.rows_j = rows;
    loop.basis_j = (Matrix){basis_j, p, rows.count};
    loop.loadings_j = (Matrix){loadings_j, rows.count, m};
    run_tasks(runtime, plan_workers(runtime, j + 1, cost), j + 1,
              add_block_pair, &loop);
  }
  sum_lanes(loop.sums, m, n_blocks);
  memcpy(out, loop.sums, m * sizeof(double));
}

void hat_forms(const Runtime *runtime, const Columns basis,
               const Columns loadings, double *out) {
  const double n = (double)basis.n_rows, p = (double)basis.count;
  const double m = (double)loadings.count;
  if (n * (p + m) < m * p * p) {
    by_pairs(runtime, basis, loadings, out);
  } else {
    by_norms(runtime, basis, loadings, out);
  }
}
