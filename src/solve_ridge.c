/* Ridge regression: (Z'Z + shift I) b = Z'y or, for wide data, b = Z'a with
 * (Z Z' + shift I) a = y. */

#include <math.h>
#include <string.h>

#include "lasso_dual.h"
#include "penalised.h"
#include "triangle.h"
#include "tridiagonal.h"

enum {
  STANDARDIZE,
  GLMNET_SCALE, /* lambda as for an elastic net with alpha = 0 */
  N_OPTIONS
};
static const char *const OPTION_NAMES[N_OPTIONS] = {
    [STANDARDIZE] = "standardize", [GLMNET_SCALE] = "glmnet_scale"};

/* The reduction costs about four decompositions, and its rounding is relative
 * to the largest column. Few candidates, or columns whose sums of squares
 * differ by more than this, take a Cholesky decomposition each. */
enum { LEAST_REDUCED = 5 };
static const double MOST_IMBALANCE = 1e4;

/* In Z Z', a column with this many times the typical sum of squares leaves the
 * others too few digits. */
static const double MOST_WIDE_IMBALANCE = 1e6;

/* Relative to the diagonal: a smaller shift is lost in rounding. */
static const double LEAST_SHIFT = 1e-14;

typedef struct {
  Penalised problem;
  Tridiagonal system;
  double *row_gram; /* Z Z' */
  Block *block;
  double *x, *b;
  LassoDual dual; /* for wide data that are not scaled */
} Workspace;

static size_t system_size(const Method *method, const size_t n_rows) {
  return method->wide ? n_rows : method->p;
}

static void *new_workspace(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  const size_t size = system_size(method, n_rows);
  Workspace *work = runtime->allocate(1, sizeof(Workspace));
  *work = (Workspace){.problem = new_penalised(runtime, method, n_rows),
                      .system = new_tridiagonal(runtime, size),
                      .x = new_doubles(runtime, size),
                      .b = new_doubles(runtime, method->p)};
  if (method->wide) {
    work->row_gram = new_doubles(runtime, size * size);
    work->block = new_blocks(runtime, size);
    if (method->options[STANDARDIZE] == 0) {
      work->dual = new_lasso_dual(runtime, method->p, n_rows);
    }
  }
  return work;
}

static double cost(const Method *method, const size_t n_rows) {
  const double size = (double)system_size(method, n_rows);
  return size *
         (size * size +
          (double)method->p * (size / 4 + 3 * (double)method->n_candidates));
}

static void load(const Kernel *kernel, const Training *training,
                 Penalised *problem) {
  const double *options = problem->method->options;
  const Scaling scaled = options[GLMNET_SCALE] != 0 ? BY_DEVIATION : BY_NORM;
  load_penalised(kernel, training,
                 options[STANDARDIZE] != 0 ? scaled : UNSCALED, problem);
}

static double lambda_per_shift(const Penalised *problem) {
  return problem->method->options[GLMNET_SCALE] != 0 ? problem->response_scale
                                                     : (double)problem->n_rows;
}

static void default_grid(const Runtime *runtime, const Training *training,
                         void *workspace, double *grid) {
  Penalised *problem = &((Workspace *)workspace)->problem;
  load(runtime->kernel, training, problem);
  fill_penalty_grid(ridge_penalty_range(problem, lambda_per_shift(problem)),
                    grid);
}

static void form_row_gram(const Runtime *runtime, Workspace *work) {
  const size_t n = work->problem.n_rows, p = work->problem.p;
  Block *block = work->block;
  block->n_cols = n;
  memset(work->row_gram, 0, n * n * sizeof(double));
  for (size_t first = 0; first < p; first += BLOCK_ROWS) {
    const size_t count = min_size(BLOCK_ROWS, p - first);
    for (size_t j = 0; j < count; j++) {
      const double *column = work->problem.columns + (first + j) * n;
      for (size_t i = 0; i < n; i++) block_column(block, i)[j] = column[i];
    }
    set_block_rows(block, count);
    add_crossproduct(runtime->kernel, block, block, true, work->row_gram);
    allow_interrupt(runtime);
  }
}

static void copy_system(Workspace *work) {
  const size_t size = work->system.size;
  const double *gram = work->problem.gram;
  for (size_t j = 0; j < size; j++) {
    memcpy(work->system.a + j * size,
           gram ? gram + j * (size + 1) : work->row_gram + j * size,
           (j + 1) * sizeof(double));
  }
}

/* A column that the shift can't set apart from the earlier ones gets 0. */
static void solve_by_cholesky(const Runtime *runtime, Workspace *work,
                              const double *right, const double shift) {
  const size_t size = work->system.size;
  double *r = work->system.a;
  copy_system(work);
  for (size_t j = 0; j < size; j++) {
    double *column = r + j * size;
    column[j] += shift;
    const double left =
        cholesky_step(runtime->kernel, (Triangle){r, size, j}, column);
    column[j] = left > LEAST_SHIFT * column[j] ? sqrt(left) : 0;
    if (j % 32 == 31) allow_interrupt(runtime);
  }
  memcpy(work->x, right, size * sizeof(double));
  solve_transposed(runtime->kernel, (Triangle){r, size, size}, work->x);
  solve_upper(runtime->kernel, (Triangle){r, size, size}, work->x);
}

/* As many candidates from `first` on as the reduced system takes at once. */
static void solve_ahead(const Kernel *kernel, Workspace *work, const Path *path,
                        const size_t first, const double least_shift) {
  const size_t count = min_size(BLOCK_ROWS, path->count - first);
  double shifts[BLOCK_ROWS];
  for (size_t i = 0; i < count; i++) {
    shifts[i] = fmax(path->grid[first + i] / lambda_per_shift(&work->problem),
                     least_shift);
  }
  solve_tridiagonal(kernel, &work->system, shifts, count);
}

/* As an elastic net with no threshold, whose solver keeps heavy columns apart.
 */
static Status solve_imbalanced(const Runtime *runtime, Workspace *work,
                               const Path *path) {
  Penalised *problem = &work->problem;
  start_lasso_dual(problem, &work->dual);
  for (size_t j = 0; j < problem->p; j++) work->b[j] = problem->squares[j] > 0;
  for (size_t k = path->first; k < path->count; k++) {
    const double shift = path->grid[k] / lambda_per_shift(problem);
    const Status status =
        solve_lasso_dual(runtime, problem, 0, shift, &work->dual, work->b);
    if (status != SOLVED) return status;
    path->receive(path->context, k,
                  penalised_solution(runtime->kernel, problem, work->b));
  }
  return SOLVED;
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  const Kernel *kernel = runtime->kernel;
  Workspace *work = workspace;
  Penalised *problem = &work->problem;
  load(kernel, training, problem);
  const size_t n = problem->n_rows, p = problem->p;
  const double *right =
      problem->gram ? problem->gram + p * (p + 1) : problem->columns + p * n;
  work->system.size = system_size(problem->method, n);
  const Survey squares = survey_penalised(problem);
  if (work->dual.r &&
      squares.most > MOST_WIDE_IMBALANCE * typical_squares(problem)) {
    return solve_imbalanced(runtime, work, path);
  }
  if (!problem->gram) form_row_gram(runtime, work);

  const bool reduced =
      path->count - path->first >= LEAST_REDUCED &&
      (!problem->gram || squares.most <= MOST_IMBALANCE * squares.least);
  if (reduced) {
    copy_system(work);
    tridiagonalise(runtime, &work->system, right);
  }

  const double unit = lambda_per_shift(problem);
  for (size_t k = path->first; k < path->count; k++) {
    if (reduced) {
      const size_t row = (k - path->first) % BLOCK_ROWS;
      if (row == 0)
        solve_ahead(kernel, work, path, k, LEAST_SHIFT * squares.sum);
      for (size_t j = 0; j < work->system.size; j++) {
        work->x[j] = block_column(&work->system.solutions, j)[row];
      }
    } else {
      solve_by_cholesky(runtime, work, right, path->grid[k] / unit);
    }
    for (size_t j = 0; j < p; j++) {
      work->b[j] = problem->gram
                       ? work->x[j]
                       : kernel->dot(problem->columns + j * n, work->x, n);
    }
    path->receive(path->context, k,
                  penalised_solution(kernel, problem, work->b));
    allow_interrupt(runtime);
  }
  return SOLVED;
}

const Solver RIDGE_SOLVER = {.name = "ridge",
                             .option_names = OPTION_NAMES,
                             .n_options = N_OPTIONS,
                             .new_workspace = new_workspace,
                             .cost = cost,
                             .solve = solve,
                             .default_grid = default_grid};
