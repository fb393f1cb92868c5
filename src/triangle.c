#include "triangle.h"

#include <math.h>
#include <string.h>

void solve_upper(const Kernel *kernel, const Triangle r, double *x) {
  for (size_t k = r.count; k-- > 0;) {
    const double *column = r.values + k * r.stride;
    x[k] = column[k] == 0 ? 0 : x[k] / column[k];
    kernel->axpy(-x[k], column, x, k);
  }
}

void solve_transposed(const Kernel *kernel, const Triangle r, double *x) {
  resume_transposed(kernel, r, 0, x, 1);
}

void resume_transposed(const Kernel *kernel, const Triangle r,
                       const size_t first, double *x, const size_t count) {
  for (size_t k = first; k < r.count; k++) {
    const double *column = r.values + k * r.stride;
    for (size_t j = 0; j < count; j++) {
      double *y = x + j * r.stride;
      y[k] =
          column[k] == 0 ? 0 : (y[k] - kernel->dot(column, y, k)) / column[k];
    }
  }
}

double cholesky_step(const Kernel *kernel, const Triangle r, double *column) {
  solve_transposed(kernel, r, column);
  return column[r.count] - kernel->dot(column, column, r.count);
}

/* Columns are added a panel at a time. Fewer than LEAST_PANEL would leave most
 * of a tile empty. */
enum { PANEL = 16, LEAST_PANEL = 3 };

/* Column k of `out` = the first `depth` columns of x, times those entries of
 * column k of `columns`, for k < count <= TILE_LEFT. */
static void multiply_panel(const Kernel *kernel, const Block *x,
                           const size_t depth, const double *columns,
                           const size_t stride, const size_t count,
                           double *out) {
  const double *tile[TILE_LEFT];
  for (size_t t = 0; t < TILE_LEFT; t++)
    tile[t] = columns + min_size(t, count - 1) * stride;
  kernel->product_tile(x->values, x->n_rows, depth, tile, out);
}

/* Replaces the `count` columns [B; C] that follow R by [X; C - X'X], where
 * R'X = B. X is built transposed, so that each step is a product of its
 * finished columns with a tile of R's. */
static void reduce_panel(const Kernel *kernel, const Triangle r, double *panel,
                         const size_t count, Block x) {
  double known[TILE_LEFT * BLOCK_STRIDE];
  x.n_cols = r.count;
  set_block_rows(&x, count);
  for (size_t first = 0; first < r.count; first += TILE_LEFT) {
    const size_t width = min_size(TILE_LEFT, r.count - first);
    multiply_panel(kernel, &x, first, r.values + first * r.stride, r.stride,
                   width, known);
    /* The tile's own corner of R, with inverses on the diagonal. */
    double corner[TILE_LEFT][TILE_LEFT] = {{0}};
    for (size_t t = 0; t < width; t++) {
      const double *column = r.values + first + (first + t) * r.stride;
      for (size_t s = 0; s < t; s++) corner[t][s] = column[s];
      corner[t][t] = column[t] == 0 ? 0 : 1 / column[t];
    }
    for (size_t i = 0; i < count; i++) {
      double *b = panel + first + i * r.stride, solved[TILE_LEFT];
#pragma GCC unroll 4
      for (size_t t = 0; t < TILE_LEFT; t++) {
        if (t == width) break;
        double left = b[t] - known[i + t * BLOCK_STRIDE];
#pragma GCC unroll 4
        for (size_t s = 0; s < t; s++) left -= corner[t][s] * solved[s];
        block_column(&x, first + t)[i] = b[t] = solved[t] = left * corner[t][t];
      }
    }
  }
  for (size_t first = 0; first < count; first += TILE_LEFT) {
    const size_t width = min_size(TILE_LEFT, count - first);
    double *columns = panel + first * r.stride;
    multiply_panel(kernel, &x, r.count, columns, r.stride, width, known);
    for (size_t t = 0; t < width; t++) {
      for (size_t i = 0; i <= first + t; i++)
        columns[r.count + i + t * r.stride] -= known[i + t * BLOCK_STRIDE];
    }
  }
}

bool extend_cholesky(const Runtime *runtime, double *values, Triangle r,
                     const size_t end, const LostPivot lost,
                     const Block *scratch) {
  for (size_t n_panels = 1; r.count < end; n_panels++) {
    const size_t count = min_size(PANEL, end - r.count);
    const size_t done = count < LEAST_PANEL ? 0 : r.count;
    double *panel = values + r.count * r.stride, least[PANEL];
    for (size_t k = 0; k < count; k++)
      least[k] = LEAST_PIVOT * panel[r.count + k + k * r.stride];
    if (done > 0) reduce_panel(runtime->kernel, r, panel, count, *scratch);
    for (size_t k = 0; k < count; k++, r.count++) {
      double *column = panel + k * r.stride;
      const Triangle rest = {values + done + done * r.stride, r.stride,
                             r.count - done};
      const double left = cholesky_step(runtime->kernel, rest, column + done);
      column[r.count] = sqrt(left > least[k]       ? left
                             : lost == RAISE_PIVOT ? least[k]
                                                   : 0);
    }
    if (n_panels % 16 == 0 && !may_continue(runtime)) return false;
  }
  return true;
}

void delete_column(double *values, const Triangle r, const size_t at,
                   double *cosines, double *sines) {
  for (size_t k = at; k + 1 < r.count; k++) {
    double *column = values + k * r.stride;
    const double *old = column + r.stride;
    memcpy(column, old, at * sizeof(double));
    double upper = old[at];
    for (size_t i = at; i < k; i++) {
      column[i] = cosines[i] * upper + sines[i] * old[i + 1];
      upper = cosines[i] * old[i + 1] - sines[i] * upper;
    }
    column[k] = sqrt(upper * upper + old[k + 1] * old[k + 1]);
    cosines[k] = upper / column[k];
    sines[k] = old[k + 1] / column[k];
  }
}

bool cholesky(const Runtime *runtime, const double *a, const size_t size,
              double *r) {
  for (size_t j = 0; j < size; j++) {
    double *column = r + j * size;
    for (size_t i = 0; i < size; i++) column[i] = i <= j ? a[i + j * size] : 0;
    const double left =
        cholesky_step(runtime->kernel, (Triangle){r, size, j}, column);
    if (!(left > 0)) return false;
    column[j] = sqrt(left);
    if (j % 32 == 31) allow_interrupt(runtime);
  }
  return true;
}
