#include "design.h"

#include <math.h>

#include "openmp.h"

void gather_weights(const Design *design, const Rows rows, double *out) {
  if (design->weights) {
    gather_column(design->weights, rows, 0, out);
  } else {
    for (size_t i = 0; i < rows.count; i++) out[i] = 1;
  }
}

RowWeights weigh_rows(const Design *design, const Rows rows, double *each,
                      double *roots) {
  RowWeights weights = {each, roots, 0};
  gather_weights(design, rows, each);
  for (size_t i = 0; i < rows.count; i++) {
    weights.total += each[i];
    roots[i] = design->weights ? sqrt(each[i]) : 1;
  }
  return weights;
}

Doubled centre_column(const Kernel *kernel, const Design *design,
                      const size_t j, const Rows rows,
                      const RowWeights *weights, double *out) {
  const double *column = design_column(design, j);
  const double origin = column[row_at(rows, 0)];
  if (!design->weights) {
    return (Doubled){
        origin,
        rows.index
            ? kernel->centre(column, rows.index + rows.first, rows.count, out)
            : kernel->centre(column + rows.first, NULL, rows.count, out)};
  }
  gather_column(column, rows, origin, out);
  const double mean =
      kernel->dot(out, weights->each, rows.count) / weights->total;
  const double *roots = weights->roots;
  OMP(simd)
  for (size_t i = 0; i < rows.count; i++) out[i] = (out[i] - mean) * roots[i];
  return (Doubled){origin, mean};
}

static void pack_shifted(const Design *design, const Rows rows,
                         const double *centre, Block *block) {
  for (size_t i = 0; i < rows.count; i++) block->values[i] = design->intercept;
  for (size_t j = 0; j <= design->predictors.count; j++) {
    gather_column(design_column(design, j), rows, centre ? centre[j] : 0,
                  block_column(block, j + 1));
  }
  set_block_rows(block, rows.count);
}

void pack_raw(const Design *design, const Rows rows, Block *block) {
  pack_shifted(design, rows, NULL, block);
}

void pack_centred(const Design *design, const Rows rows, const double *centre,
                  Block *block) {
  pack_shifted(design, rows, centre, block);
  if (!design->weights) return;
  double each[BLOCK_ROWS], roots[BLOCK_ROWS];
  scale_block_rows(block, weigh_rows(design, rows, each, roots).roots,
                   rows.count, block);
}

typedef struct {
  Columns predictors;
  const Prediction *wanted;
  size_t count;
} PredictionPass;

/* Columns read at a time: several streams hide the latency of memory. */
enum { STREAMS = 4 };

static void add_terms(const double *const *x, const size_t count,
                      const double *const *own, const size_t j, const Rows rows,
                      double *sums) {
  if (count < STREAMS) {
    for (size_t k = 0; k < count; k++) {
      for (size_t i = 0; i < rows.count; i++) {
        sums[i] += x[k][rows.first + i] * own[i][j + k];
      }
    }
    return;
  }
  for (size_t i = 0, row = rows.first; i < rows.count; i++, row++) {
    const double *b = own[i] + j;
    sums[i] += (x[0][row] * b[0] + x[1][row] * b[1]) +
               (x[2][row] * b[2] + x[3][row] * b[3]);
  }
}

static void predict_block(const Kernel *kernel, void *context, const Rows rows,
                          const size_t lane, const size_t worker) {
  (void)kernel, (void)lane, (void)worker;
  const PredictionPass *pass = context;
  const size_t p = pass->predictors.count;
  for (size_t k = 0; k < pass->count; k++) {
    const Prediction wanted = pass->wanted[k];
    const double *own[BLOCK_ROWS];
    double *sums = wanted.out + rows.first;
    for (size_t i = 0; i < rows.count; i++) {
      const size_t fold = wanted.fold ? (size_t)wanted.fold[rows.first + i] : 1;
      own[i] = wanted.coefficients + (max_size(fold, 1) - 1) * (p + 1);
      sums[i] = fold ? own[i][0] : NAN;
    }
    for (size_t j = 0; j < p; j += STREAMS) {
      add_terms(pass->predictors.column + j, min_size(STREAMS, p - j), own,
                j + 1, rows, sums);
    }
  }
}

void predict_rows(const Runtime *runtime, const Columns predictors,
                  const Prediction *wanted, const size_t count) {
  PredictionPass pass = {predictors, wanted, count};
  visit_rows(runtime, all_rows(predictors.n_rows), predictors.count,
             predict_block, &pass);
}

static void scan_column(const Runtime *runtime, void *context, const size_t j,
                        const size_t worker) {
  (void)worker;
  Extremes *column = (Extremes *)context + j;
  if (column->length == 0) return;
  runtime->kernel->extremes(column->values, column->length, &column->least,
                            &column->most);
}

void find_extremes(const Runtime *runtime, Extremes *columns,
                   const size_t count) {
  size_t longest = 0;
  for (size_t j = 0; j < count; j++)
    longest = max_size(longest, columns[j].length);
  run_tasks(runtime, plan_workers(runtime, count, (double)longest), count,
            scan_column, columns);
}
