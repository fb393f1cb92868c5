#include "design.h"

#include <math.h>

#include "openmp.h"

void gather_weights(const Design *design, const Rows rows, double *out) {
  if (design->weights) {
    gather(design->weights, rows, 0, out);
  } else {
    for (size_t i = 0; i < rows.count; i++) out[i] = 1;
  }
}

static void pack_shifted(const Design *design, const Rows rows,
                         const double *centre, Block *block) {
  for (size_t i = 0; i < rows.count; i++) block->values[i] = design->intercept;
  for (size_t j = 0; j <= design->predictors.count; j++) {
    gather(design_column(design, j), rows, centre ? centre[j] : 0,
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
  double roots[BLOCK_ROWS];
  gather_weights(design, rows, roots);
  for (size_t i = 0; i < rows.count; i++) roots[i] = sqrt(roots[i]);
  scale_rows(block, roots, rows.count, block);
}

typedef struct {
  Columns predictors;
  Matrix coefficients;
  const int *choice;
  double *out;
} Prediction;

static void predict_block(const Kernel *kernel, void *context, const Rows rows,
                          const size_t lane, const size_t worker) {
  (void)kernel, (void)lane, (void)worker;
  const Prediction *job = context;
  const double *chosen[BLOCK_ROWS];
  double sums[BLOCK_ROWS];
  for (size_t i = 0; i < rows.count; i++) {
    const size_t choice = job->choice ? (size_t)job->choice[rows.first + i] : 1;
    chosen[i] = job->coefficients.values +
                (max_size(choice, 1) - 1) * job->coefficients.n_rows;
    sums[i] = choice ? chosen[i][0] : NAN;
  }
  for (size_t j = 0; j < job->predictors.count; j++) {
    const double *x = job->predictors.column[j] + rows.first;
    for (size_t i = 0; i < rows.count; i++) sums[i] += x[i] * chosen[i][j + 1];
  }
  for (size_t i = 0; i < rows.count; i++) job->out[rows.first + i] = sums[i];
}

void predict_rows(const Runtime *runtime, const Columns predictors,
                  const Matrix coefficients, const int *choice, double *out) {
  Prediction job = {predictors, coefficients, choice, out};
  visit_rows(runtime, all_rows(predictors.n_rows), predictors.count,
             predict_block, &job);
}

static double larger(const double a, const double b) { return a > b ? a : b; }

static void measure_column(const Runtime *runtime, void *context,
                           const size_t j, const size_t worker) {
  (void)runtime, (void)worker;
  Magnitude *column = (Magnitude *)context + j;
  if (column->length == 0) return;
  const size_t half = column->length / 2;
  const double *front = column->values, *back = front + column->length - half;
  /* Comparisons lose a NaN; a sum of magnitudes is NaN only if a term is. */
  double largest = column->length % 2 ? fabs(front[half]) : 0, sum = largest;
  OMP(simd reduction(max : largest) reduction(+ : sum))
  for (size_t i = 0; i < half; i++) {
    const double a = fabs(front[i]), b = fabs(back[i]);
    largest = larger(larger(a, b), largest);
    sum += a + b;
  }
  column->largest = isnan(sum) ? NAN : largest;
}

void measure_magnitudes(const Runtime *runtime, Magnitude *columns,
                        const size_t count) {
  double cost = 0;
  for (size_t j = 0; j < count; j++) {
    cost = larger(cost, (double)columns[j].length);
  }
  run_tasks(runtime, plan_workers(runtime, count, cost), count, cost,
            measure_column, columns);
}
