#include "coverage.h"

#include <math.h>
#include <string.h>

#include "triangle.h"

/* With less of a column left than this, its variance has few correct digits. */
static const double LEAST_SHARE = 1e-12;

Refit new_refit(const Runtime *runtime, const size_t p, const size_t n_rows,
                const bool from_rows) {
  const size_t most = min_size(p, n_rows), size = most + 1;
  return (Refit){.capacity = most,
                 .chosen = runtime->allocate(size, sizeof(size_t)),
                 .columns = runtime->allocate(size, sizeof(double *)),
                 .moments = new_moments(runtime, size),
                 .block = new_block(runtime, from_rows ? size : 0),
                 .r = new_doubles(runtime, size * size),
                 .b = new_doubles(runtime, size),
                 .x = new_doubles(runtime, size)};
}

/* Of the `count` chosen columns and the response. */
static void find_moments(const Runtime *runtime, const Training *training,
                         const size_t count, Refit *refit) {
  Moments *own = &refit->moments;
  const Moments *all = training->moments;
  own->size = count + 1;
  if (!all) {
    Design design = *training->design;
    for (size_t j = 0; j < count; j++) {
      refit->columns[j] = design.predictors.column[refit->chosen[j]];
    }
    design.predictors.column = refit->columns;
    design.predictors.count = count;
    refit->block.n_cols = count + 1;
    clear_moments(own);
    add_rows(runtime, &design, training->rows, &refit->block, own);
    return;
  }
  own->weight = all->weight;
  for (size_t j = 0; j <= count; j++) {
    own->mean[j] = all->mean[refit->chosen[j]];
    for (size_t i = 0; i <= j; i++) {
      own->cross[i + j * own->size] =
          all->cross[refit->chosen[i] + refit->chosen[j] * all->size];
    }
  }
}

/* Decomposes [X y], and returns the residual sum of squares; NaN on failure. */
static double decompose_chosen(const Runtime *runtime, const bool intercept,
                               Refit *refit) {
  const Moments *moments = &refit->moments;
  const size_t size = moments->size;
  for (size_t j = 0;; j++) {
    double *column = refit->r + j * size;
    read_cross_products(moments, intercept, j, j + 1, column);
    const double left =
        cholesky_step(runtime->kernel, (Triangle){refit->r, size, j}, column);
    if (j + 1 == size) return fmax(left, 0);
    if (!(left > LEAST_SHARE * column[j])) return NAN;
    column[j] = sqrt(left);
    if (j % 32 == 31) allow_interrupt(runtime);
  }
}

void check_coverage(const Runtime *runtime, const Training *training,
                    const size_t p, const Solution solution,
                    const double *truth, const double *quantiles, Refit *refit,
                    double *given, double *covered) {
  const Kernel *kernel = runtime->kernel;
  const size_t n = training->rows.count;
  size_t count = 0;
  for (size_t j = 0; j < p; j++) {
    if (column_use(solution, j) != USED) continue;
    if (count == refit->capacity) return;
    refit->chosen[count++] = j;
  }
  const size_t rank = count + training->intercept;
  if (rank >= n) return;
  refit->chosen[count] = p;
  find_moments(runtime, training, count, refit);
  const double squares = decompose_chosen(runtime, training->intercept, refit);
  if (isnan(squares)) return;

  const Triangle r = {refit->r, count + 1, count};
  const double margin = quantiles[rank] * sqrt(squares / (double)(n - rank));
  const double *mean = refit->moments.mean;
  double *b = refit->b, *x = refit->x;
  memcpy(b, refit->r + count * r.stride, count * sizeof(double));
  solve_upper(kernel, r, b);
  for (size_t k = 0; k < rank; k++) {
    const bool slope = k < count;
    for (size_t i = 0; i < count; i++) x[i] = slope ? i == k : mean[i];
    solve_transposed(kernel, r, x);
    const double variance =
        kernel->dot(x, x, count) + (slope ? 0 : 1 / (double)n);
    const double estimate =
        slope ? b[k] : mean[count] - kernel->dot(mean, b, count);
    const size_t j = slope ? refit->chosen[k] + 1 : 0;
    given[j] = 1;
    covered[j] = fabs(estimate - truth[j]) <= margin * sqrt(variance);
    if (k % 32 == 31) allow_interrupt(runtime);
  }
}
