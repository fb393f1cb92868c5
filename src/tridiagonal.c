#include "tridiagonal.h"

#include <math.h>
#include <string.h>

#include "reflection.h"

Tridiagonal new_tridiagonal(const Runtime *runtime, const size_t size) {
  return (Tridiagonal){size,
                       new_doubles(runtime, size * size),
                       new_doubles(runtime, size),
                       new_doubles(runtime, size),
                       new_doubles(runtime, size),
                       new_doubles(runtime, size)};
}

/* The leading k x k part of A becomes H A H, for H = I - v v'. */
static void reflect_both_sides(const Kernel *kernel, const Tridiagonal *system,
                               const double *v, const size_t k) {
  double *w = system->scratch;
  for (size_t j = 0; j < k; j++) {
    const double *column = system->a + j * system->size;
    w[j] = kernel->dot(column, v, j + 1);
    kernel->axpy(v[j], column, w, j);
  }
  kernel->axpy(-kernel->dot(v, w, k) / 2, v, w, k);
  for (size_t j = 0; j < k; j++) {
    double *column = system->a + j * system->size;
    kernel->axpy(-w[j], v, column, j + 1);
    kernel->axpy(-v[j], w, column, j + 1);
  }
}

void reduce(const Runtime *runtime, Tridiagonal *system, const double *b) {
  const Kernel *kernel = runtime->kernel;
  memcpy(system->rotated, b, system->size * sizeof(double));
  for (size_t k = system->size; k-- > 0;) {
    double *v = system->a + k * system->size;
    system->diagonal[k] = v[k];
    if (k == 0) break;
    system->beside[k] = make_reflection(kernel, v, k, k - 1);
    reflect_both_sides(kernel, system, v, k);
    reflect(kernel, v, system->rotated, k);
    if (k % 32 == 0) allow_interrupt(runtime);
  }
}

void solve_shifted(const Kernel *kernel, const Tridiagonal *system,
                   const double shift, double *x) {
  const size_t size = system->size;
  const double *beside = system->beside;
  double *pivot = system->scratch;
  for (size_t k = 0; k < size; k++) {
    const double ratio = k == 0 ? 0 : beside[k] / pivot[k - 1];
    /* No pivot is below the shift, but for rounding. */
    pivot[k] = fmax(system->diagonal[k] + shift - ratio * beside[k], shift);
    x[k] = system->rotated[k] - (k == 0 ? 0 : ratio * x[k - 1]);
  }
  for (size_t k = size; k-- > 0;) {
    x[k] = (x[k] - (k + 1 < size ? beside[k + 1] * x[k + 1] : 0)) / pivot[k];
  }
  for (size_t k = 1; k < size; k++) reflect(kernel, system->a + k * size, x, k);
}
