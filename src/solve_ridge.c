/* Ridge regression: (Z'Z + shift I) b = Z'y or, for wide data, b = Z'a with
 * (Z Z' + shift I) a = y. */

#include <math.h>
#include <string.h>

#include "lasso_dual.h"
#include "penalised.h"
#include "triangle.h"
#include "tridiagonal.h"

enum {
  GLMNET_SCALE =
      STANDARDIZE + 1, /* lambda as for an elastic net with alpha = 0 */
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
  Block block;
  double *x, *b;
  enum { FACTORISED, REDUCED, IMBALANCED } route;
  double least_shift;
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
    work->block = new_block(runtime, size);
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

static Scaling scaling_of(const Penalised *problem) {
  const double *options = problem->method->options;
  if (options[STANDARDIZE] == 0) return UNSCALED;
  return options[GLMNET_SCALE] != 0 ? BY_DEVIATION : BY_NORM;
}

static double lambda_per_shift(const Penalised *problem) {
  return problem->method->options[GLMNET_SCALE] != 0 ? problem->response_scale
                                                     : (double)problem->n_rows;
}

static Strengths strengths(const Penalised *problem, const double lambda) {
  return (Strengths){0, lambda / lambda_per_shift(problem)};
}

static PenaltyRange default_range(const Penalised *problem,
                                  const double gradient) {
  (void)gradient;
  return ridge_penalty_range(problem, lambda_per_shift(problem));
}

static void default_grid(const Runtime *runtime, const Training *training,
                         void *workspace, double *grid) {
  Penalised *problem = &((Workspace *)workspace)->problem;
  load_penalised(runtime->kernel, training, scaling_of(problem), problem);
  fill_penalty_grid(default_range(problem, 0), grid);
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
static Status solve_by_cholesky(const Runtime *runtime, Workspace *work,
                                const double *right, const double shift) {
  const size_t size = work->system.size;
  double *r = work->system.a;
  copy_system(work);
  for (size_t j = 0; j < size; j++) r[j + j * size] += shift;
  if (!extend_cholesky(runtime, r, (Triangle){r, size, 0}, size, DROP_PIVOT,
                       &work->system.pivots))
    return NEEDS_TIME;
  memcpy(work->x, right, size * sizeof(double));
  solve_transposed(runtime->kernel, (Triangle){r, size, size}, work->x);
  solve_upper(runtime->kernel, (Triangle){r, size, size}, work->x);
  return SOLVED;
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

static const double *right_side(const Penalised *problem) {
  const size_t p = problem->p;
  return problem->gram ? problem->gram + p * (p + 1)
                       : problem->columns + p * problem->n_rows;
}

/* Loads the problem, and readies the route for `many` solves or for few. */
static void prepare(const Runtime *runtime, const Training *training,
                    const bool many, Workspace *work) {
  Penalised *problem = &work->problem;
  load_penalised(runtime->kernel, training, scaling_of(problem), problem);
  work->system.size = system_size(problem->method, problem->n_rows);
  const Survey squares = survey_penalised(problem);
  work->least_shift = LEAST_SHIFT * squares.sum;
  if (work->dual.r &&
      squares.most > MOST_WIDE_IMBALANCE * typical_squares(problem)) {
    /* As an elastic net with no threshold, whose solver keeps heavy columns
     * apart. */
    work->route = IMBALANCED;
    start_lasso_dual(problem, &work->dual);
    for (size_t j = 0; j < problem->p; j++)
      work->b[j] = problem->squares[j] > 0;
    return;
  }
  if (!problem->gram)
    form_row_gram(runtime, problem, &work->block, work->row_gram);
  const bool scaled = scaling_of(problem) != UNSCALED && problem->n_kept == 0;
  const bool balanced = !problem->gram || scaled ||
                        squares.most <= MOST_IMBALANCE * squares.least;
  work->route = many && balanced ? REDUCED : FACTORISED;
  if (work->route == FACTORISED) return;
  copy_system(work);
  tridiagonalise(runtime, &work->system, right_side(problem));
}

/* From work->x, which solves the system. */
static Solution finish(const Kernel *kernel, Workspace *work) {
  Penalised *problem = &work->problem;
  const size_t n = problem->n_rows;
  for (size_t j = 0; work->route != IMBALANCED && j < problem->p; j++) {
    work->b[j] = problem->gram
                     ? work->x[j]
                     : kernel->dot(problem->columns + j * n, work->x, n);
  }
  return penalised_solution(kernel, problem, work->b);
}

static Status solve_shift(const Runtime *runtime, Workspace *work,
                          const double lambda) {
  Penalised *problem = &work->problem;
  const double shift = lambda / lambda_per_shift(problem);
  if (work->route == IMBALANCED) {
    return solve_lasso_dual(runtime, problem, 0, shift, &work->dual, work->b);
  }
  if (work->route == FACTORISED)
    return solve_by_cholesky(runtime, work, right_side(problem), shift);
  solve_one_shift(runtime->kernel, &work->system, right_side(problem),
                  fmax(shift, work->least_shift), work->x);
  return SOLVED;
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  Workspace *work = workspace;
  prepare(runtime, training, path->count - path->first >= LEAST_REDUCED, work);
  for (size_t k = path->first; k < path->count; k++) {
    if (work->route == REDUCED) {
      const size_t row = (k - path->first) % BLOCK_ROWS;
      if (row == 0)
        solve_ahead(runtime->kernel, work, path, k, work->least_shift);
      for (size_t j = 0; j < work->system.size; j++) {
        work->x[j] = block_column(&work->system.solutions, j)[row];
      }
    } else if (solve_shift(runtime, work, path->grid[k]) != SOLVED) {
      return NEEDS_TIME;
    }
    path->receive(path->context, k, finish(runtime->kernel, work));
    allow_interrupt(runtime);
  }
  return SOLVED;
}

static Status solve_again(const Runtime *runtime, const Training *training,
                          void *workspace, const Novelty novelty,
                          const double lambda, Solution *solution) {
  Workspace *work = workspace;
  if (novelty == NEW_RESPONSE) {
    load_response(runtime->kernel, training, scaling_of(&work->problem),
                  &work->problem);
  } else {
    prepare(runtime, training, true, work);
  }
  const Status status = solve_shift(runtime, work, lambda);
  *solution = finish(runtime->kernel, work);
  return status;
}

static const Penalty PENALTY = {scaling_of, strengths, default_range};

const Solver RIDGE_SOLVER = {.name = "ridge",
                             .option_names = OPTION_NAMES,
                             .n_options = N_OPTIONS,
                             .new_workspace = new_workspace,
                             .cost = cost,
                             .solve = solve,
                             .default_grid = default_grid,
                             .solve_again = solve_again,
                             .penalty = &PENALTY};
