#include "lasso_dual.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "triangle.h"

/* Relative to the least column's squares. Centred rows are dependent, so
 * without it the system could be singular. */
static const double LEAST_L2 = 1e-12;

/* A column is watched if its score is expected to pass this share of the
 * threshold. */
static const double NEAR = 0.9;

/* A column with this many times the typical sum of squares would drown the
 * others in their cross-products, so it is rotated into the triangle. */
static const double HEAVY_RATIO = 1e4;

static const double ROUNDING = 16 * DBL_EPSILON;
enum { MOST_PASSES = 6 };

LassoDual new_lasso_dual(const Runtime *runtime, const size_t p,
                         const size_t n_rows) {
  return (LassoDual){
      .row_gram = new_doubles(runtime, n_rows * n_rows),
      .r = new_doubles(runtime, n_rows * n_rows),
      .in_system = runtime->allocate(p, sizeof(bool)),
      .signs = new_doubles(runtime, p),
      .watched = runtime->allocate(p, sizeof(bool)),
      .solved = new_doubles(runtime, p),
      .trend = new_doubles(runtime, p),
      .block = new_block(runtime, n_rows),
      .now = {new_doubles(runtime, n_rows), new_doubles(runtime, p)},
      .next = {new_doubles(runtime, n_rows), new_doubles(runtime, p)},
      .scratch = new_doubles(runtime, n_rows),
      .cosines = new_doubles(runtime, n_rows),
      .sines = new_doubles(runtime, n_rows)};
}

void start_lasso_dual(const Penalised *problem, LassoDual *dual) {
  const size_t n = problem->n_rows;
  memset(dual->row_gram, 0, n * n * sizeof(double));
  memset(dual->in_system, 0, problem->p * sizeof(bool));
  dual->l2 = 0;
  dual->least_l2 = LEAST_L2 * survey_penalised(problem).least;
  dual->heavy = HEAVY_RATIO * typical_squares(problem);
}

static double sign_beyond(const double x, const double threshold) {
  return (x > threshold) - (x < -threshold);
}

static double soft_threshold(const double x, const double threshold) {
  return fabs(x) > threshold ? x - copysign(threshold, x) : 0;
}

/* Adds z z' to R'R. */
static void rotate_in(const double *z, const size_t n, LassoDual *dual) {
  double *c = dual->cosines, *s = dual->sines;
  for (size_t k = 0; k < n; k++) {
    double *column = dual->r + k * n, left = z[k];
    for (size_t i = 0; i < k; i++) {
      const double old = column[i];
      column[i] = c[i] * old + s[i] * left;
      left = c[i] * left - s[i] * old;
    }
    const double norm = hypot(column[k], left);
    c[k] = column[k] / norm;
    s[k] = left / norm;
    column[k] = norm;
  }
}

/* Brings dual->r up to date with the signs. False if it had to give up. */
static bool decompose_system(const Runtime *runtime, const Penalised *problem,
                             const double l2, LassoDual *dual) {
  const Kernel *kernel = runtime->kernel;
  const size_t n = problem->n_rows;
  bool current = l2 == dual->l2;
  for (size_t j = 0, changed = 0; j < problem->p; j++) {
    const bool heavy = problem->squares[j] > dual->heavy;
    const bool active = dual->signs[j] != 0;
    if (active == dual->in_system[j]) continue;
    dual->in_system[j] = active;
    current = false;
    if (heavy) continue;
    const double *z = problem->columns + j * n;
    for (size_t i = 0; i < n; i++) {
      kernel->axpy(active ? z[i] : -z[i], z, dual->row_gram + i * n, i + 1);
    }
    if (++changed % 32 == 0 && !may_continue(runtime)) return false;
  }
  if (current) return true;
  dual->l2 = l2;
  for (size_t i = 0; i < n; i++) {
    memcpy(dual->r + i * n, dual->row_gram + i * n, (i + 1) * sizeof(double));
    dual->r[i + i * n] = fmax(dual->r[i + i * n], 0) + l2;
  }
  if (!extend_cholesky(runtime, dual->r, (Triangle){dual->r, n, 0}, n,
                       RAISE_PIVOT, &dual->block))
    return false;
  for (size_t j = 0; j < problem->p; j++) {
    if (dual->signs[j] == 0 || problem->squares[j] <= dual->heavy) continue;
    rotate_in(problem->columns + j * n, n, dual);
    if (!may_continue(runtime)) return false;
  }
  return true;
}

/* dual->scratch = y - l2 a - Z b at dual->next, under the present signs.
 * Returns its norm, relative to the sizes that were summed to get it. */
static double measure_gap(const Kernel *kernel, const Penalised *problem,
                          const double threshold, const double l2,
                          LassoDual *dual) {
  const size_t n = problem->n_rows, p = problem->p;
  double *gap = dual->scratch, size = sqrt(problem->squares[p]);
  memcpy(gap, problem->columns + p * n, n * sizeof(double));
  kernel->axpy(-l2, dual->next.a, gap, n);
  for (size_t j = 0; j < p; j++) {
    if (dual->signs[j] == 0) continue;
    const double b = dual->next.scores[j] - threshold * dual->signs[j];
    kernel->axpy(-b, problem->columns + j * n, gap, n);
    size += fabs(b) * sqrt(problem->squares[j]);
  }
  return sqrt(kernel->dot(gap, gap, n)) / size;
}

/* dual->next becomes the optimum under the present signs. The first pass finds
 * it, and any others take away its rounding. */
static void find_next(const Kernel *kernel, const Penalised *problem,
                      const double threshold, const double l2,
                      LassoDual *dual) {
  const size_t n = problem->n_rows, p = problem->p;
  const Triangle r = {dual->r, n, n};
  double *step = dual->scratch;
  memset(dual->next.a, 0, n * sizeof(double));
  memset(dual->next.scores, 0, p * sizeof(double));
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    if (measure_gap(kernel, problem, threshold, l2, dual) <= ROUNDING) return;
    solve_transposed(kernel, r, step);
    solve_upper(kernel, r, step);
    kernel->axpy(1, step, dual->next.a, n);
    for (size_t j = 0; j < p; j++) {
      if (!dual->watched[j]) continue;
      dual->next.scores[j] += kernel->dot(problem->columns + j * n, step, n);
    }
  }
}

/* The share of the way from `now` to `next` at which the objective has just
 * stopped falling, by bisection. */
static double search_line(const Kernel *kernel, const Penalised *problem,
                          const double threshold, const double l2,
                          LassoDual *dual) {
  const size_t n = problem->n_rows, p = problem->p;
  const DualPoint now = dual->now, next = dual->next;
  double *step = dual->scratch;
  for (size_t i = 0; i < n; i++) step[i] = next.a[i] - now.a[i];
  const double start = l2 * kernel->dot(now.a, step, n) -
                       kernel->dot(problem->columns + p * n, step, n);
  const double curvature = l2 * kernel->dot(step, step, n);
  double low = 0, high = 1;
  while (high - low > 1e-3 * high && high > DBL_MIN) {
    const double share = (low + high) / 2;
    double slope = start + share * curvature;
    for (size_t j = 0; j < p; j++) {
      if (!dual->watched[j]) continue;
      const double change = next.scores[j] - now.scores[j];
      slope +=
          change * soft_threshold(now.scores[j] + share * change, threshold);
    }
    if (slope > 0) {
      high = share;
    } else {
      low = share;
    }
  }
  return high;
}

static void move_towards(const double *to, const double share,
                         const size_t length, double *x) {
  for (size_t i = 0; i < length; i++) {
    x[i] = share == 1 ? to[i] : x[i] + share * (to[i] - x[i]);
  }
}

static bool has_signs(const double *scores, const double threshold,
                      const double *signs, const size_t p) {
  for (size_t j = 0; j < p; j++) {
    if (sign_beyond(scores[j], threshold) != signs[j]) return false;
  }
  return true;
}

/* Guesses the signs, and the columns to watch, by carrying the last solution's
 * scores on by `stride` in log(l2). With no last solution, b has the signs. */
static void guess_signs(const size_t p, const double threshold, const double *b,
                        const double stride, LassoDual *dual) {
  for (size_t j = 0; j < p; j++) {
    if (dual->l2 == 0) {
      dual->signs[j] = sign_beyond(b[j], 0);
      dual->watched[j] = true;
      dual->trend[j] = 0;
      continue;
    }
    const double score = dual->solved[j] + stride * dual->trend[j];
    dual->signs[j] = sign_beyond(score, threshold);
    dual->watched[j] = fabs(score) >= NEAR * threshold;
  }
}

/* Gives the other columns their scores, and watches those that pass the
 * threshold. Returns whether there are none. */
static bool check_unwatched(const Kernel *kernel, const Penalised *problem,
                            const double threshold, LassoDual *dual) {
  const size_t n = problem->n_rows;
  bool optimal = true;
  for (size_t j = 0; j < problem->p; j++) {
    if (dual->watched[j]) continue;
    dual->now.scores[j] = kernel->dot(problem->columns + j * n, dual->now.a, n);
    dual->watched[j] = fabs(dual->now.scores[j]) > threshold;
    optimal = optimal && !dual->watched[j];
  }
  return optimal;
}

Status solve_lasso_dual(const Runtime *runtime, const Penalised *problem,
                        const double threshold, double l2, LassoDual *dual,
                        double *b) {
  const Kernel *kernel = runtime->kernel;
  const size_t n = problem->n_rows, p = problem->p;
  const DualPoint now = dual->now, next = dual->next;
  l2 = fmax(l2, dual->least_l2);
  const double stride = dual->l2 > 0 ? log(l2 / dual->l2) : 0;
  guess_signs(p, threshold, b, fabs(stride) < 1 ? stride : 0, dual);

  /* The limit is for rounding's sake. */
  for (size_t round = 0; round < 100 + 10 * n; round++) {
    if (!decompose_system(runtime, problem, l2, dual)) return NEEDS_TIME;
    find_next(kernel, problem, threshold, l2, dual);
    const bool settled = has_signs(next.scores, threshold, dual->signs, p);
    const double share =
        settled || round == 0
            ? 1
            : search_line(kernel, problem, threshold, l2, dual);
    move_towards(next.a, share, n, now.a);
    move_towards(next.scores, share, p, now.scores);
    if (!may_continue(runtime)) return NEEDS_TIME;
    if (settled && check_unwatched(kernel, problem, threshold, dual)) break;
    for (size_t j = 0; j < p; j++)
      dual->signs[j] = sign_beyond(now.scores[j], threshold);
  }
  for (size_t j = 0; j < p; j++) {
    b[j] = soft_threshold(now.scores[j], threshold);
    if (stride != 0)
      dual->trend[j] = (now.scores[j] - dual->solved[j]) / stride;
    dual->solved[j] = now.scores[j];
  }
  return SOLVED;
}
