#include "factor.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Relative to a column's centred norm. Rounding leaves exact dependence near
 * 1e-13 at millions of rows; NIST's Filip, of full rank, reaches 6e-8. */
static const double RANK_TOLERANCE = 1e-9;

/* Relative to its raw norm: variation this small is the rounding of the values
 * themselves, as between 0.1 + 0.2 and 0.3, or in a file with 15 digits. */
static const double ROUNDING_TOLERANCE = 32 * DBL_EPSILON;

Factor new_factor(const Runtime *runtime, const size_t p) {
  const size_t size = p + 1;
  return (Factor){size, new_doubles(runtime, size),
                  new_doubles(runtime, size * (size + 1)),
                  new_doubles(runtime, size * size), false};
}

RowScratch new_row_scratch(const Runtime *runtime, const size_t p,
                           const size_t n_rows) {
  const size_t width = p + 2;
  return (RowScratch){
      new_blocks(runtime, width), new_blocks(runtime, width),
      new_doubles(runtime, count_lanes(n_rows, width) * width * width)};
}

void start_factor(const Training *training, Factor *factor) {
  const size_t size = factor->size;
  memset(factor->r, 0, size * (size + 1) * sizeof(double));
  for (size_t j = 0; j < size; j++) {
    factor->centre[j] = training->intercept ? training->moments->mean[j] : 0;
  }
}

static double raw_sum_of_squares(const Moments *moments, const size_t k) {
  return moments->cross[k + k * moments->size] +
         moments->weight * moments->mean[k] * moments->mean[k];
}

double sum_of_squares(const Training *training, const size_t j) {
  const Moments *moments = training->moments;
  return training->intercept ? moments->cross[(j - 1) * (moments->size + 1)]
                             : raw_sum_of_squares(moments, j - 1);
}

bool is_aliased(const Training *training, const size_t j,
                const double residual_norm) {
  const double centred = sqrt(sum_of_squares(training, j));
  const double raw = sqrt(raw_sum_of_squares(training->moments, j - 1));
  return residual_norm <=
         fmax(RANK_TOLERANCE * centred, ROUNDING_TOLERANCE * raw);
}

void solve_upper(const Kernel *kernel, const Factor *factor, const size_t count,
                 double *x) {
  for (size_t k = count; k-- > 0;) {
    const double *column = factor->r + k * factor->size;
    x[k] = column[k] == 0 ? 0 : x[k] / column[k];
    kernel->axpy(-x[k], column, x, k);
  }
}

void solve_transposed(const Kernel *kernel, const Factor *factor,
                      const size_t count, double *x) {
  for (size_t k = 0; k < count; k++) {
    const double *column = factor->r + k * factor->size;
    x[k] = column[k] == 0 ? 0 : (x[k] - kernel->dot(column, x, k)) / column[k];
  }
}

void invert_factor(const Runtime *runtime, Factor *factor) {
  const size_t size = factor->size;
  memset(factor->inverse, 0, size * size * sizeof(double));
  for (size_t j = 0; j < size; j++) {
    double *column = factor->inverse + j * size;
    column[j] = 1;
    solve_upper(runtime->kernel, factor, j + 1, column);
    if (j % 32 == 31) allow_interrupt(runtime);
  }
}
