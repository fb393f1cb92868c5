#include "tridiagonal.h"

#include <math.h>
#include <string.h>

#include "openmp.h"
#include "reflection.h"

Tridiagonal new_tridiagonal(const Runtime *runtime, const size_t size) {
  return (Tridiagonal){size,
                       new_doubles(runtime, size * size),
                       new_doubles(runtime, size),
                       new_doubles(runtime, size),
                       new_doubles(runtime, size),
                       new_doubles(runtime, 2 * size),
                       new_block(runtime, size),
                       new_block(runtime, size)};
}

/* With H = I - v v' and w = A v, H A H is A - v t' - t v', for
 * t = w - (v'w / 2) v. Each step leaves that change to the next one, which
 * makes it in the pass that finds its own w. */
void tridiagonalise(const Runtime *runtime, Tridiagonal *system,
                    const double *b) {
  const Kernel *kernel = runtime->kernel;
  const size_t size = system->size;
  double *t = memset(system->scratch, 0, size * sizeof(double)), *w = t + size;
  const double *last = t;
  memcpy(system->rotated, b, size * sizeof(double));
  for (size_t k = size; k-- > 0;) {
    double *v = system->a + k * size;
    kernel->axpy(-t[k], last, v, k + 1);
    kernel->axpy(-last[k], t, v, k + 1);
    system->diagonal[k] = v[k];
    if (k == 0) break;
    system->beside[k] = make_reflection(kernel, v, k, k - 1);
    kernel->sweep_symmetric(system->a, size, k, last, t, v, w);
    memcpy(t, w, k * sizeof(double));
    kernel->axpy(-kernel->dot(v, w, k) / 2, v, t, k);
    last = v;
    reflect(kernel, v, system->rotated, k);
    if (k % 32 == 0) allow_interrupt(runtime);
  }
}

/* Solves with T for the rotated b. Each step runs along the shifts, which are
 * independent. */
static void solve_rotated(Tridiagonal *system, const double *shifts,
                          const size_t count) {
  const size_t size = system->size;
  const Block *inverses = &system->pivots, *x = &system->solutions;
  static const double zeros[BLOCK_ROWS] = {0};
  for (size_t k = 0; k < size; k++) {
    const double *before = k ? block_column(inverses, k - 1) : zeros;
    const double *known = k ? block_column(x, k - 1) : zeros;
    const double beside = k ? system->beside[k] : 0,
                 diagonal = system->diagonal[k];
    const double right = system->rotated[k];
    double *inverse = block_column(inverses, k), *own = block_column(x, k);
    OMP(simd)
    for (size_t i = 0; i < count; i++) {
      const double ratio = beside * before[i];
      const double pivot = diagonal + shifts[i] - ratio * beside;
      /* No pivot is below the shift, but for rounding. */
      inverse[i] = 1 / (pivot > shifts[i] ? pivot : shifts[i]);
      own[i] = right - ratio * known[i];
    }
  }
  for (size_t k = size; k-- > 0;) {
    const double *after = k + 1 < size ? block_column(x, k + 1) : zeros;
    const double beside = k + 1 < size ? system->beside[k + 1] : 0;
    const double *inverse = block_column(inverses, k);
    double *own = block_column(x, k);
    OMP(simd)
    for (size_t i = 0; i < count; i++)
      own[i] = (own[i] - beside * after[i]) * inverse[i];
  }
}

void solve_one_shift(const Kernel *kernel, Tridiagonal *system, const double *b,
                     const double shift, double *x) {
  const size_t size = system->size;
  memcpy(system->rotated, b, size * sizeof(double));
  for (size_t k = size; k-- > 1;)
    reflect(kernel, system->a + k * size, system->rotated, k);
  /* As solve_rotated(), whose loops over the shifts would cost the most. */
  double *inverses = system->scratch, inverse = 0, known = 0;
  for (size_t k = 0; k < size; k++) {
    const double beside = k ? system->beside[k] : 0, ratio = beside * inverse;
    const double pivot = system->diagonal[k] + shift - ratio * beside;
    inverses[k] = inverse = 1 / (pivot > shift ? pivot : shift);
    x[k] = known = system->rotated[k] - ratio * known;
  }
  double after = 0;
  for (size_t k = size; k-- > 0;) {
    x[k] = (x[k] - after) * inverses[k];
    if (k) after = system->beside[k] * x[k];
  }
  for (size_t k = 1; k < size; k++) reflect(kernel, system->a + k * size, x, k);
}

void solve_tridiagonal(const Kernel *kernel, Tridiagonal *system,
                       const double *shifts, const size_t count) {
  const size_t size = system->size;
  const Block *x = &system->solutions;
  solve_rotated(system, shifts, count);
  for (size_t k = 1; k < size; k++) {
    const double *v = system->a + k * size;
    double along[BLOCK_ROWS];
    memset(along, 0, count * sizeof(double));
    for (size_t j = 0; j < k; j++)
      kernel->axpy(v[j], block_column(x, j), along, count);
    for (size_t j = 0; j < k; j++)
      kernel->axpy(-v[j], along, block_column(x, j), count);
  }
}
