#include "lasso_dual.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "triangle.h"

/* Relative to the least column's squares, and to the system's diagonal. Centred
 * rows are dependent, so without these the system could be singular. */
static const double LEAST_L2 = 1e-12, LEAST_PIVOT = 1e-14;

static const double ROUNDING = 16 * DBL_EPSILON;

LassoDual new_lasso_dual(const Runtime *runtime, const size_t p,
                         const size_t n_rows) {
  return (LassoDual){.row_gram = new_doubles(runtime, n_rows * n_rows),
                     .r = new_doubles(runtime, n_rows * n_rows),
                     .in_gram = runtime->allocate(p, sizeof(bool)),
                     .a = new_doubles(runtime, n_rows),
                     .step = new_doubles(runtime, n_rows),
                     .signs = new_doubles(runtime, p),
                     .scores = new_doubles(runtime, p),
                     .score_step = new_doubles(runtime, p)};
}

void start_lasso_dual(const Penalised *problem, LassoDual *dual) {
  const size_t n = problem->n_rows;
  memset(dual->row_gram, 0, n * n * sizeof(double));
  memset(dual->in_gram, 0, problem->p * sizeof(bool));
}

static double sign_beyond(const double x, const double threshold) {
  return (x > threshold) - (x < -threshold);
}

static double soft_threshold(const double x, const double threshold) {
  return fabs(x) > threshold ? x - copysign(threshold, x) : 0;
}

/* Brings dual->r up to date with the signs. False if it had to give up. */
static bool decompose_system(const Runtime *runtime, const Penalised *problem,
                             const double l2, LassoDual *dual) {
  const Kernel *kernel = runtime->kernel;
  const size_t n = problem->n_rows;
  for (size_t j = 0, changed = 0; j < problem->p; j++) {
    const bool active = dual->signs[j] != 0;
    if (active == dual->in_gram[j]) continue;
    const double *z = problem->columns + j * n;
    for (size_t i = 0; i < n; i++) {
      kernel->axpy(active ? z[i] : -z[i], z, dual->row_gram + i * n, i + 1);
    }
    dual->in_gram[j] = active;
    if (++changed % 32 == 0 && !may_continue(runtime)) return false;
  }
  for (size_t i = 0; i < n; i++) {
    double *column = dual->r + i * n;
    memcpy(column, dual->row_gram + i * n, (i + 1) * sizeof(double));
    const double whole = column[i] + l2;
    const double left =
        cholesky_step(kernel, (Triangle){dual->r, n, i}, column);
    column[i] = sqrt(fmax(fmax(left, 0) + l2, LEAST_PIVOT * whole));
    if (i % 32 == 31 && !may_continue(runtime)) return false;
  }
  return true;
}

/* dual->step = y - l2 a - Z b, the downhill gradient under the present signs.
 * Returns its norm, relative to the sizes that were summed to get it. */
static double measure_gradient(const Kernel *kernel, const Penalised *problem,
                               const double threshold, const double l2,
                               LassoDual *dual) {
  const size_t n = problem->n_rows, p = problem->p;
  double size = sqrt(problem->squares[p]);
  memcpy(dual->step, problem->columns + p * n, n * sizeof(double));
  kernel->axpy(-l2, dual->a, dual->step, n);
  for (size_t j = 0; j < p; j++) {
    if (dual->signs[j] == 0) continue;
    const double b = dual->scores[j] - threshold * dual->signs[j];
    kernel->axpy(-b, problem->columns + j * n, dual->step, n);
    size += fabs(b) * sqrt(problem->squares[j]);
  }
  return sqrt(kernel->dot(dual->step, dual->step, n)) / size;
}

/* The share of the step at which the objective stops falling, by bisection. */
static double search_line(const Kernel *kernel, const Penalised *problem,
                          const double threshold, const double l2,
                          const LassoDual *dual) {
  const size_t n = problem->n_rows, p = problem->p;
  const double *step = dual->step;
  const double slope_at_0 = l2 * kernel->dot(dual->a, step, n) -
                            kernel->dot(problem->columns + p * n, step, n);
  const double curvature = l2 * kernel->dot(step, step, n);
  double low = 0, high = 1;
  for (double share = 1; high - low > 1e-3 * high && high > DBL_EPSILON;
       share = (low + high) / 2) {
    double slope = slope_at_0 + share * curvature;
    for (size_t j = 0; j < p; j++) {
      const double change = dual->score_step[j];
      slope +=
          change * soft_threshold(dual->scores[j] + share * change, threshold);
    }
    if (slope > 0) {
      high = share;
    } else {
      low = share;
    }
  }
  return high;
}

static bool step_keeps_signs(const size_t p, const double threshold,
                             const LassoDual *dual) {
  for (size_t j = 0; j < p; j++) {
    const double score = dual->scores[j] + dual->score_step[j];
    if (sign_beyond(score, threshold) != dual->signs[j]) return false;
  }
  return true;
}

Status solve_lasso_dual(const Runtime *runtime, const Penalised *problem,
                        const double threshold, double l2, LassoDual *dual,
                        double *b) {
  const Kernel *kernel = runtime->kernel;
  const size_t n = problem->n_rows, p = problem->p;
  const Triangle r = {dual->r, n, n};
  l2 = fmax(l2, LEAST_L2 * survey_penalised(problem).least);
  memset(dual->a, 0, n * sizeof(double));
  memset(dual->scores, 0, p * sizeof(double));
  for (size_t j = 0; j < p; j++) dual->signs[j] = sign_beyond(b[j], 0);

  /* A step that keeps the signs is exact but for rounding, which further steps
   * take away. The limit on steps is for rounding's sake too. */
  bool settled = false;
  double previous = INFINITY;
  for (size_t round = 0; round < 100 + 10 * n; round++) {
    const double gap = measure_gradient(kernel, problem, threshold, l2, dual);
    if (round > 0 && gap <= ROUNDING) break;
    if (settled && !(gap < previous / 2)) break;
    previous = settled ? gap : INFINITY;
    if (!settled && !decompose_system(runtime, problem, l2, dual))
      return NEEDS_TIME;
    solve_transposed(kernel, r, dual->step);
    solve_upper(kernel, r, dual->step);
    for (size_t j = 0; j < p; j++) {
      dual->score_step[j] =
          kernel->dot(problem->columns + j * n, dual->step, n);
    }
    settled = step_keeps_signs(p, threshold, dual);
    const double share =
        settled || round == 0
            ? 1
            : search_line(kernel, problem, threshold, l2, dual);
    kernel->axpy(share, dual->step, dual->a, n);
    for (size_t j = 0; j < p; j++) {
      dual->scores[j] += share * dual->score_step[j];
      dual->signs[j] = sign_beyond(dual->scores[j], threshold);
    }
    if (!may_continue(runtime)) return NEEDS_TIME;
  }
  for (size_t j = 0; j < p; j++)
    b[j] = soft_threshold(dual->scores[j], threshold);
  return SOLVED;
}
