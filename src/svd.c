#include "svd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "openmp.h"
#include "reflection.h"

/* Rotations of V wait until there are this many for each of its columns, and
 * then all pass over one strip of rows at a time, which stays in the cache. */
enum { WAITING_PER_COLUMN = 64, STRIP_ROWS = 32, COLUMNS_PER_TASK = 16 };

/* A singular value takes two or three steps. */
enum { MOST_STEPS_EACH = 30 };

/* Takes (x_i, x_j) to (c x_i + s x_j, c x_j - s x_i). */
typedef struct {
  size_t i, j;
  double c, s;
} Rotation;

/* A = U B V', where B is k x k with `d` on its diagonal and `e` above it. */
typedef struct {
  size_t p, k;
  double *d, *e;
  double *y;           /* U'y */
  double *v;           /* but for the rotations that wait */
  double *reflections; /* p x k; column j acts on V's rows from j + 1 on */
  Rotation *waiting;
  size_t n_waiting;
} Bidiagonal;

/* `a` is m x p with m >= k, and is destroyed. */
static void bidiagonalise(const Runtime *runtime, double *a, const size_t m,
                          Bidiagonal *b) {
  const Kernel *kernel = runtime->kernel;
  double *product = new_doubles(runtime, m);
  for (size_t j = 0; j < b->k; j++) {
    const size_t height = m - j, width = b->p - j - 1;
    double *left = a + j + j * m, *right = b->reflections + j + 1 + j * b->p;
    b->d[j] = make_reflection(kernel, left, height, 0);
    reflect(kernel, left, b->y + j, height);
    for (size_t t = 0; t < width; t++) {
      reflect(kernel, left, left + (t + 1) * m, height);
      right[t] = left[(t + 1) * m];
    }
    if (j + 1 == b->k) break;
    b->e[j] = make_reflection(kernel, right, width, 0);
    memset(product, 0, height * sizeof(double));
    for (size_t t = 0; t < width; t++) {
      kernel->axpy(right[t], left + (t + 1) * m + 1, product, height - 1);
    }
    for (size_t t = 0; t < width; t++) {
      kernel->axpy(-right[t], product, left + (t + 1) * m + 1, height - 1);
    }
    allow_interrupt(runtime);
  }
}

/* Reflects some columns of the identity into those of V. */
static void form_columns(const Runtime *runtime, void *context,
                         const size_t index, const size_t worker) {
  (void)worker;
  const Bidiagonal *b = context;
  const size_t p = b->p, first = index * COLUMNS_PER_TASK;
  const size_t end = min_size(first + COLUMNS_PER_TASK, b->k);
  memset(b->v + first * p, 0, (end - first) * p * sizeof(double));
  for (size_t t = first; t < end; t++) b->v[t + t * p] = 1;
  for (size_t j = end - 1; j > 0; j--) {
    for (size_t t = max_size(first, j); t < end; t++) {
      reflect(runtime->kernel, b->reflections + j + (j - 1) * p,
              b->v + j + t * p, p - j);
    }
  }
}

static inline void rotate(const Rotation g, double *x, double *y,
                          const size_t length) {
  OMP(simd)
  for (size_t i = 0; i < length; i++) {
    const double old = x[i];
    x[i] = g.c * old + g.s * y[i];
    y[i] = g.c * y[i] - g.s * old;
  }
}

static void rotate_strip(const Runtime *runtime, void *context,
                         const size_t index, const size_t worker) {
  (void)runtime, (void)worker;
  const Bidiagonal *b = context;
  double *strip = b->v + index * STRIP_ROWS;
  const size_t height = min_size(STRIP_ROWS, b->p - index * STRIP_ROWS);
  for (size_t t = 0; t < b->n_waiting; t++) {
    const Rotation g = b->waiting[t];
    rotate(g, strip + g.i * b->p, strip + g.j * b->p, height);
  }
}

static void apply_waiting(const Runtime *runtime, Bidiagonal *b) {
  const size_t count = (b->p + STRIP_ROWS - 1) / STRIP_ROWS;
  const double cost = 6.0 * STRIP_ROWS * (double)b->n_waiting;
  run_tasks(runtime, plan_workers(runtime, count, cost), count, rotate_strip,
            b);
  b->n_waiting = 0;
}

/* The rotation that takes (*x, z) to (their norm, 0). The norm goes to *x. */
static Rotation annihilate(const size_t i, const size_t j, double *x,
                           const double z) {
  const double norm = hypot(*x, z);
  const Rotation g = {.i = i,
                      .j = j,
                      .c = norm > 0 ? *x / norm : 1,
                      .s = norm > 0 ? z / norm : 0};
  *x = norm;
  return g;
}

/* With d[i] = 0, moves e[i] along its row and off the end of the block. */
static void clear_row(Bidiagonal *b, const size_t i, const size_t last) {
  double bulge = b->e[i];
  b->d[i] = b->e[i] = 0;
  for (size_t j = i + 1; j <= last; j++) {
    const Rotation g = annihilate(j, i, b->d + j, bulge);
    rotate(g, b->y + j, b->y + i, 1);
    bulge = -g.s * b->e[j];
    b->e[j] *= g.c;
  }
}

/* The eigenvalue of the last 2 x 2 part of B'B that is nearer to its corner. */
static double wilkinson_shift(const Bidiagonal *b, const size_t first,
                              const size_t last) {
  const double above = last > first + 1 ? b->e[last - 2] : 0;
  const double d = b->d[last - 1], e = b->e[last - 1];
  const double corner = b->d[last] * b->d[last] + e * e, beside = d * e;
  const double half = (d * d + above * above - corner) / 2;
  return corner -
         beside * (beside / (half + copysign(hypot(half, beside), half)));
}

/* One implicit QR step, which chases a bulge down the block. */
static void take_qr_step(Bidiagonal *b, const size_t first, const size_t last) {
  double *d = b->d, *e = b->e;
  double start = d[first] * d[first] - wilkinson_shift(b, first, last);
  double bulge = d[first] * e[first];
  for (size_t j = first; j < last; j++) {
    const Rotation right =
        annihilate(j, j + 1, j == first ? &start : e + j - 1, bulge);
    b->waiting[b->n_waiting++] = right;
    rotate(right, d + j, e + j, 1);
    bulge = right.s * d[j + 1];
    d[j + 1] *= right.c;

    const Rotation left = annihilate(j, j + 1, d + j, bulge);
    rotate(left, b->y + j, b->y + j + 1, 1);
    rotate(left, e + j, d + j + 1, 1);
    bulge = left.s * e[j + 1];
    e[j + 1] *= left.c;
  }
}

/* Works on the last block of B that has no negligible entry in `e`. */
static bool diagonalise(const Runtime *runtime, Bidiagonal *b) {
  double negligible = 0;
  for (size_t j = 0; j < b->k; j++) {
    const double size = fabs(b->d[j]) + fabs(b->e[j]);
    if (!isfinite(size * size)) return false;
    negligible = fmax(negligible, DBL_EPSILON * size);
  }
  for (size_t last = b->k - 1, steps = 0; last > 0;) {
    size_t first = last;
    while (first > 0 && fabs(b->e[first - 1]) > negligible) first--;
    if (first > 0) b->e[first - 1] = 0;
    if (first == last) {
      last--;
      continue;
    }
    if (++steps > MOST_STEPS_EACH * b->k) return false;
    size_t zero = first;
    while (zero < last && fabs(b->d[zero]) > negligible) zero++;
    if (zero < last) {
      clear_row(b, zero, last);
    } else {
      take_qr_step(b, first, last);
    }
    if (b->n_waiting > (WAITING_PER_COLUMN - 1) * b->k)
      apply_waiting(runtime, b);
  }
  apply_waiting(runtime, b);
  return true;
}

bool find_svd(const Runtime *runtime, const Matrix a, const double *y,
              const Svd out) {
  /* A row of zeros leaves a wide matrix's bidiagonal square. */
  const size_t p = a.n_cols, k = count_singular_values(a);
  const size_t m = max_size(a.n_rows, k);
  Bidiagonal b = {
      .p = p,
      .k = k,
      .d = out.d,
      .e = new_doubles(runtime, k),
      .y = new_doubles(runtime, m),
      .v = out.v,
      .reflections = new_doubles(runtime, p * k),
      .waiting = runtime->allocate(WAITING_PER_COLUMN * k, sizeof(Rotation))};
  double *copy = new_doubles(runtime, m * p);
  for (size_t j = 0; j < p; j++) {
    memcpy(copy + j * m, a.values + j * a.n_rows, a.n_rows * sizeof(double));
  }
  memcpy(b.y, y, a.n_rows * sizeof(double));
  bidiagonalise(runtime, copy, m, &b);

  const size_t count = (k + COLUMNS_PER_TASK - 1) / COLUMNS_PER_TASK;
  const double cost = 2.0 * COLUMNS_PER_TASK * (double)(p * k);
  run_tasks(runtime, plan_workers(runtime, count, cost), count, form_columns,
            &b);
  if (!diagonalise(runtime, &b)) return false;
  for (size_t j = 0; j < k; j++) {
    out.effects[j] = out.d[j] < 0 ? -b.y[j] : b.y[j];
    out.d[j] = fabs(out.d[j]);
  }
  return true;
}
