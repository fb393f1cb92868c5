#include "factor.h"

#include <math.h>
#include <string.h>

Factor new_factor(const Runtime *runtime, const size_t p) {
  const size_t size = p + 1;
  return (Factor){size,
                  new_doubles(runtime, size),
                  new_doubles(runtime, size * (size + 1)),
                  new_doubles(runtime, size * size),
                  0,
                  false};
}

RowScratch new_row_scratch(const Runtime *runtime, const size_t p,
                           const size_t n_rows) {
  const size_t width = p + 2;
  if (n_rows == 0) return (RowScratch){NULL, NULL, NULL};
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

double sum_of_squares(const Training *training, const size_t j) {
  const Spread spread = spread_from_moments(training->moments, j - 1);
  return training->intercept ? spread.centred : spread.raw;
}

bool is_aliased(const Training *training, const size_t j,
                const double residual_norm) {
  return residual_norm <=
         rank_tolerance(spread_from_moments(training->moments, j - 1),
                        training->intercept);
}

void invert_factor(const Runtime *runtime, Factor *factor) {
  const size_t size = factor->size;
  memset(factor->inverse, 0, size * size * sizeof(double));
  for (size_t j = 0; j < size; j++) {
    double *column = factor->inverse + j * size;
    column[j] = 1;
    solve_upper(runtime->kernel, leading(factor, j + 1), column);
    if (j % 32 == 31) allow_interrupt(runtime);
  }
}

bool factorise(const Runtime *runtime, const Training *training,
               const RowScratch *scratch, Factor *factor) {
  if (factor_moments(runtime, training, scratch, factor)) return true;
  if (training->design) factor_rows(runtime, training, scratch, factor);
  return training->design != NULL;
}

double factor_cost(const size_t p, const size_t n_rows) {
  const double width = (double)p + 2;
  return width * width * width + (double)n_rows * width * (2 * width + 100);
}
