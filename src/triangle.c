#include "triangle.h"

void solve_upper(const Kernel *kernel, const Triangle r, double *x) {
  for (size_t k = r.count; k-- > 0;) {
    const double *column = r.values + k * r.stride;
    x[k] = column[k] == 0 ? 0 : x[k] / column[k];
    kernel->axpy(-x[k], column, x, k);
  }
}

void solve_transposed(const Kernel *kernel, const Triangle r, double *x) {
  for (size_t k = 0; k < r.count; k++) {
    const double *column = r.values + k * r.stride;
    x[k] = column[k] == 0 ? 0 : (x[k] - kernel->dot(column, x, k)) / column[k];
  }
}

double cholesky_step(const Kernel *kernel, const Triangle r, double *column) {
  solve_transposed(kernel, r, column);
  return column[r.count] - kernel->dot(column, column, r.count);
}
