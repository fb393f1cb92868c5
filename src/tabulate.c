#include "tabulate.h"

#include <string.h>

#include "openmp.h"

/* A table is centred by subtraction, which can't tell a smaller share of a
 * column's raw sum of squares from nothing. */
static const double LEAST_SHARE = 1e-13;

/* With d dense columns, the response among them, and s sparse ones z: */
struct Tabulator {
  Moments dense;
  Block block;
  SparseRows sparse;
  double *table; /* s x s, upper: sum w z z' */
  double *sums;  /* (d + 1) x s: sum w (x - origin) z', and then sum w z' */
  double *origin, *shift, *row; /* d, d and d + 1 */
};

Tabulator *new_tabulator(const Runtime *runtime, const Design *design) {
  const size_t d = count_dense(design) + 1, s = count_sparse(design);
  Tabulator *tabulator = runtime->allocate(1, sizeof(Tabulator));
  *tabulator = (Tabulator){
      .dense = new_moments(runtime, d),
      .block = new_block(runtime, d),
      .sparse = new_sparse_rows(runtime, BLOCK_ROWS,
                                BLOCK_ROWS * design->coding->most_entries),
      .table = new_doubles(runtime, s * s),
      .sums = new_doubles(runtime, (d + 1) * s),
      .origin = new_doubles(runtime, d),
      .shift = new_doubles(runtime, d),
      .row = new_doubles(runtime, d + 1)};
  return tabulator;
}

double tabulation_cost(const Design *design) {
  const double entries = (double)design->coding->n_tables;
  const double d = (double)count_dense(design) + 2;
  return d * d + 4 * entries * (entries + d);
}

/* The block holds sqrt(w) (x - origin - shift). */
static void add_entries(const Tabulator *tabulator, const size_t n_sparse,
                        const size_t n_rows, const double *roots) {
  const SparseRows *sparse = &tabulator->sparse;
  const size_t d = tabulator->dense.size;
  double *restrict row = tabulator->row;
  for (size_t i = 0; i < n_rows; i++) {
    for (size_t k = 0; k < d; k++) {
      row[k] = block_column(&tabulator->block, k)[i] +
               roots[i] * tabulator->shift[k];
    }
    row[d] = roots[i];
    for (size_t e = sparse->starts[i]; e < sparse->starts[i + 1]; e++) {
      double *restrict sums =
          tabulator->sums + (size_t)sparse->places[e] * (d + 1);
      const double value = sparse->values[e];
      OMP(simd)
      for (size_t k = 0; k <= d; k++) sums[k] += value * row[k];
    }
    sparse_outer(1, sparse, i, n_sparse, tabulator->table);
  }
}

static void write_moments(const Design *design, const Tabulator *tabulator,
                          Moments *moments) {
  const Coding *coding = design->coding;
  const Moments *dense = &tabulator->dense;
  const size_t d = dense->size, s = coding->n_sparse;
  moments->weight = dense->weight;
  for (size_t k = 0; k < d; k++) {
    moments->mean[coding->dense[k]] = dense->mean[k];
    for (size_t i = 0; i <= k; i++) {
      *cross_entry(moments, coding->dense[i], coding->dense[k]) =
          dense->cross[i + k * d];
    }
  }
  for (size_t b = 0; b < s; b++) {
    const size_t j = coding->sparse[b];
    const double *sums = tabulator->sums + b * (d + 1), total = sums[d];
    const double *table = tabulator->table + b * s;
    moments->mean[j] = total / dense->weight;
    for (size_t k = 0; k < d; k++) {
      *cross_entry(moments, j, coding->dense[k]) =
          sums[k] - total * (dense->mean[k] - tabulator->origin[k]);
    }
    for (size_t a = 0; a <= b; a++) {
      const size_t i = coding->sparse[a];
      *cross_entry(moments, i, j) = table[a] - total * moments->mean[i];
    }
  }
  for (size_t b = 0; b < s; b++) {
    const size_t j = coding->sparse[b];
    const double raw = tabulator->table[b + b * s];
    if (raw > 0 && *cross_entry(moments, j, j) <= LEAST_SHARE * raw) {
      clear_cross_products(moments, j);
    }
  }
}

void tabulate_moments(const Runtime *runtime, const Design *design,
                      const Rows rows, Tabulator *tabulator, Moments *moments) {
  const size_t d = tabulator->dense.size, s = count_sparse(design);
  if (rows.count == 0) {
    clear_moments(moments);
    return;
  }
  clear_moments(&tabulator->dense);
  memset(tabulator->table, 0, s * s * sizeof(double));
  memset(tabulator->sums, 0, (d + 1) * s * sizeof(double));
  for (size_t at = 0; at < rows.count; at += BLOCK_ROWS) {
    const Rows block = slice_rows(rows, at, BLOCK_ROWS);
    double each[BLOCK_ROWS], roots[BLOCK_ROWS];
    const RowWeights weights = weigh_rows(design, block, each, roots);
    const Addition addition = {block, weights, &tabulator->block,
                               &tabulator->dense, tabulator->shift};
    add_block_moments(runtime->kernel, design, design->coding->dense, &addition,
                      1);
    if (at == 0)
      memcpy(tabulator->origin, tabulator->shift, d * sizeof(double));
    for (size_t k = 0; k < d; k++) tabulator->shift[k] -= tabulator->origin[k];
    pack_sparse(design->coding, block, roots, &tabulator->sparse);
    add_entries(tabulator, s, block.count, roots);
    if (at % (64 * BLOCK_ROWS) == 0) allow_interrupt(runtime);
  }
  write_moments(design, tabulator, moments);
}

/* Within the levels, the cross-products are those about the overall means m,
 * less sum_l W_l m_l m_l' - W m m'. The dense columns were read within the
 * levels, so theirs are right already. */
void remove_sparse_between(const Design *design, Tabulator *tabulator,
                           Moments *moments) {
  const LevelMeans *means = design->means;
  const size_t *sparse = design->coding->sparse, s = count_sparse(design);
  double *table = memset(tabulator->table, 0, s * s * sizeof(double));
  for (size_t code = 1; code <= design->absorbed.n_levels; code++) {
    sparse_outer(means->weight[code], &means->sparse, code, s, table);
  }
  for (size_t b = 0; b < s; b++) {
    const double total = moments->weight * moments->mean[sparse[b]];
    for (size_t a = 0; a <= b; a++) {
      *cross_entry(moments, sparse[a], sparse[b]) -=
          table[a + b * s] - total * moments->mean[sparse[a]];
    }
  }
  for (size_t b = 0; b < s; b++) {
    if (*cross_entry(moments, sparse[b], sparse[b]) <=
        10 * LEAST_SHARE * table[b + b * s]) {
      clear_cross_products(moments, sparse[b]);
    }
  }
}
