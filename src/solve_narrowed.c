/* Ridge under a family, where the columns far outnumber the rows.
 *
 * Ridge's slopes on Z are Z'a for some a, so the fit is Z Z'a and the penalty
 * is a'Z Z'a. With Z Z' = R'R and c = R a, those are R'c and c'c: the same
 * problem on R', which has only as many columns as rows. So one product with Z
 * for each penalty takes the place of two in every step.
 *
 * R is a little inexact where the rows are dependent. It serves for the
 * solutions that are only compared, and one that is kept is found on Z. */

#include <float.h>
#include <stdint.h>
#include <string.h>

#include "penalised.h"
#include "triangle.h"

/* Fewer penalties do not repay the decomposition. */
enum { LEAST_NARROWED = 3 };

typedef struct {
  void *direct;   /* REWEIGHTED_SOLVER's workspace for Z */
  Method scaling; /* keeps no term, so that Z has every column */
  Penalised problem;
  size_t n_kept, *kept;
  double *r, *a, *b;
  Block block;

  /* The narrow problem has the kept columns, and then those of R'. */
  double *values, *response, *weights, *offset, *roots;
  Design design;
  Method method;
  size_t first[3];
  void *narrow;

  const Kernel *kernel; /* These two are of the present solve. */
  const Path *path;
} Workspace;

Method suit_to_width(Method method, const Design *design) {
  if (method.inner == &RIDGE_SOLVER && method.wide &&
      method.options[STANDARDIZE] != 0 && !design->absorbed.codes &&
      method.p >= 2 * design->predictors.n_rows &&
      method.n_candidates >= LEAST_NARROWED)
    method.solver = &NARROWED_SOLVER;
  return method;
}

static void describe_narrow(const Runtime *runtime, const Method *method,
                            const size_t n_rows, Workspace *work) {
  static const int keep[] = {true, false};
  const size_t width = work->n_kept + n_rows;
  const double **columns = runtime->allocate(width, sizeof(double *));
  work->values = new_doubles(runtime, width * n_rows);
  for (size_t j = 0; j < width; j++) columns[j] = work->values + j * n_rows;
  work->design = (Design){
      .predictors = {.column = columns, .count = width, .n_rows = n_rows},
      .response = work->response,
      .weights = method->design->weights ? work->weights : NULL,
      .intercept = method->intercept,
      .family = method->design->family,
      .offset = method->design->offset ? work->offset : NULL};

  const size_t n_options = method->inner->n_options;
  double *options = memcpy(new_doubles(runtime, n_options), method->options,
                           n_options * sizeof(double));
  options[STANDARDIZE] = 0;
  work->first[1] = work->n_kept;
  work->first[2] = width;
  work->method = *method;
  work->method.p = width;
  work->method.terms = (Terms){.count = 2, .first = work->first, .keep = keep};
  work->method.options = options;
  work->method.design = &work->design;
}

static void *new_workspace(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  Workspace *work = runtime->allocate(1, sizeof(Workspace));
  *work = (Workspace){
      .direct = REWEIGHTED_SOLVER.new_workspace(runtime, method, n_rows),
      .scaling = *method,
      .kept = runtime->allocate(method->p, sizeof(size_t)),
      .r = new_doubles(runtime, n_rows * n_rows),
      .b = new_doubles(runtime, method->p),
      .block = new_block(runtime, n_rows)};
  double **per_row[] = {&work->a, &work->response, &work->weights,
                        &work->offset, &work->roots};
  for (size_t k = 0; k < 5; k++) *per_row[k] = new_doubles(runtime, n_rows);
  const Terms *terms = &method->terms;
  for (size_t t = 0; t < terms->count; t++) {
    for (size_t j = terms->first[t]; terms->keep[t] && j < terms->first[t + 1];
         j++)
      work->kept[work->n_kept++] = j;
  }
  work->scaling.terms.count = 0;
  work->problem = new_penalised(runtime, &work->scaling, n_rows);
  describe_narrow(runtime, method, n_rows, work);
  work->narrow =
      REWEIGHTED_SOLVER.new_workspace(runtime, &work->method, n_rows);
  return work;
}

static double cost(const Method *method, const size_t n_rows) {
  Method narrow = *method;
  narrow.p = n_rows;
  return REWEIGHTED_SOLVER.cost(&narrow, n_rows) +
         RIDGE_SOLVER.cost(method, n_rows);
}

/* False if it had to give up. */
static bool load_narrow(const Runtime *runtime, const Training *training,
                        Workspace *work) {
  Penalised *problem = &work->problem;
  const Design *design = training->design;
  const size_t n = training->rows.count,
               stride = work->design.predictors.n_rows;
  load_penalised(runtime->kernel, training,
                 work->method.inner->penalty->scaling(problem), problem);
  memset(work->values, 0, work->method.p * stride * sizeof(double));
  for (size_t k = 0; k < work->n_kept; k++) {
    double *z = problem->columns + work->kept[k] * n;
    memcpy(work->values + k * stride, z, n * sizeof(double));
    memset(z, 0, n * sizeof(double));
  }
  form_row_gram(runtime, problem, &work->block, work->r);
  /* This keeps Z Z' positive definite in spite of its rounding. */
  for (size_t i = 0; i < n; i++)
    work->r[i + i * n] *= 1 + 8 * (double)n * DBL_EPSILON;
  if (!extend_cholesky(runtime, work->r, (Triangle){work->r, n, 0}, n,
                       DROP_PIVOT, &work->block))
    return false;

  weigh_rows(design, training->rows, work->weights, work->roots);
  for (size_t i = 0; i < n; i++) {
    double *row = work->values + i;
    for (size_t j = 0; j <= i; j++)
      row[(work->n_kept + j) * stride] = work->r[j + i * n];
    for (size_t j = 0; j <= work->n_kept + i; j++)
      row[j * stride] *= problem->root / work->roots[i];
  }
  gather_column(design->response, training->rows, 0, work->response);
  if (design->offset)
    gather_column(design->offset, training->rows, 0, work->offset);
  return true;
}

static void widen(void *context, const size_t index, const Solution narrow) {
  Workspace *work = context;
  Penalised *problem = &work->problem;
  if (index == work->path->kept) return;
  const size_t n = problem->n_rows;
  const double *slopes = narrow.coefficients + 1;
  memcpy(work->a, slopes + work->n_kept, n * sizeof(double));
  solve_upper(work->kernel, (Triangle){work->r, n, n}, work->a);
  for (size_t j = 0; j < problem->p; j++)
    work->b[j] = work->kernel->dot(problem->columns + j * n, work->a, n);
  for (size_t k = 0; k < work->n_kept; k++) work->b[work->kept[k]] = slopes[k];
  problem->means[problem->p] = narrow.coefficients[0];
  work->path->receive(work->path->context, index,
                      penalised_solution(work->kernel, problem, work->b));
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  Workspace *work = workspace;
  Path direct = *path;
  if (path->count - path->first >= LEAST_NARROWED) {
    if (!load_narrow(runtime, training, work)) return NEEDS_TIME;
    work->kernel = runtime->kernel;
    work->path = path;
    const Training narrow = {.intercept = training->intercept,
                             .design = &work->design,
                             .rows = all_rows(training->rows.count)};
    const Status status = REWEIGHTED_SOLVER.solve(
        runtime, &narrow, work->narrow,
        &(Path){path->grid, path->first, path->count, SIZE_MAX, widen, work});
    if (status != SOLVED || path->kept >= path->count) return status;
    direct.first = path->kept;
    direct.count = path->kept + 1;
  }
  return REWEIGHTED_SOLVER.solve(runtime, training, work->direct, &direct);
}

static void default_grid(const Runtime *runtime, const Training *training,
                         void *workspace, double *grid) {
  REWEIGHTED_SOLVER.default_grid(runtime, training,
                                 ((Workspace *)workspace)->direct, grid);
}

const Solver NARROWED_SOLVER = {.name = "narrowed",
                                .new_workspace = new_workspace,
                                .cost = cost,
                                .solve = solve,
                                .default_grid = default_grid};
