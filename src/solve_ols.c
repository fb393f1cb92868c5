#include "solve_ols.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_REFINEMENTS = 8 };

typedef struct {
  Decomposition decomposition;
  RowScratch scratch;
  Doubled *gradients; /* per lane, 1 + p */
  double *step, *coefficients;
  Use *use;
} Workspace;

static void *new_workspace(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  const size_t p = method->p;
  Workspace *work = runtime->allocate(1, sizeof(Workspace));
  *work = (Workspace){new_decomposition(runtime, p),
                      new_row_scratch(runtime, p, n_rows),
                      runtime->allocate(MAX_LANES * (p + 1), sizeof(Doubled)),
                      new_doubles(runtime, p + 1),
                      new_doubles(runtime, p + 1),
                      runtime->allocate(p, sizeof(Use))};
  return work;
}

static double cost(const Method *method, const size_t n_rows) {
  return decomposition_cost(method->p, n_rows);
}

/* Turns coefficients of the centred columns into those of the raw ones. */
static void uncentre(const Kernel *kernel, const Decomposition *decomposition,
                     double *x) {
  x[0] -= kernel->dot(decomposition->centre, x + 1, decomposition->size - 1);
}

typedef struct {
  const Design *design;
  const double *coefficients;
  const Workspace *work;
} GradientPass;

/* Adds the block's part of [1 X]' W (y - [1 X] b), in doubled precision. */
static void add_gradient(const Kernel *kernel, void *context, const Rows rows,
                         const size_t lane, const size_t worker) {
  const GradientPass *pass = context;
  const size_t size = pass->work->decomposition.size;
  Block *block = pass->work->scratch.blocks + worker;
  pack_raw(pass->design, rows, block);

  double *hi = block_column(block, size), lo[BLOCK_ROWS] = {0};
  for (size_t j = 0; j < size; j++) {
    kernel->doubled_axpy(-pass->coefficients[j], block_column(block, j), hi, lo,
                         block->n_rows);
  }
  double weights[BLOCK_ROWS];
  gather_weights(pass->design, rows, weights);
  for (size_t i = 0; i < rows.count; i++) {
    const Doubled weighted = doubled_scale(exact_sum(hi[i], lo[i]), weights[i]);
    hi[i] = weighted.hi;
    lo[i] = weighted.lo;
  }
  Doubled *gradient = pass->work->gradients + lane * size;
  for (size_t j = 0; j < size; j++) {
    gradient[j] = doubled_add(
        gradient[j],
        kernel->doubled_dot(block_column(block, j), hi, lo, block->n_rows));
  }
}

/* work->step = Z' sqrt(w) (y - [1 X] b), which is 0 at the exact solution. */
static void measure_gradient(const Runtime *runtime, const Training *training,
                             const double *coefficients, Workspace *work) {
  const size_t size = work->decomposition.size;
  Doubled *total = work->gradients;
  memset(total, 0, MAX_LANES * size * sizeof(Doubled));
  GradientPass pass = {training->design, coefficients, work};
  visit_rows(runtime, training->rows, size + 1, add_gradient, &pass);
  for (size_t j = 0; j < size; j++) {
    for (size_t lane = 1; lane < MAX_LANES; lane++) {
      total[j] = doubled_add(total[j], total[j + lane * size]);
    }
    const double centre = j == 0 ? 0 : work->decomposition.centre[j - 1];
    const Doubled centred =
        doubled_add(total[j], doubled_scale(total[0], -centre));
    work->step[j] = centred.hi + centred.lo;
  }
}

/* Each step solves R'R d = gradient. It shrinks the error by about the
 * rounding error in R, until the coefficients' own rounding is reached. */
static void refine(const Runtime *runtime, const Training *training,
                   Workspace *work, double *coefficients) {
  const Kernel *kernel = runtime->kernel;
  const size_t size = work->decomposition.size;
  double *step = work->step, previous = INFINITY;
  for (int i = 0; i < MOST_REFINEMENTS; i++) {
    measure_gradient(runtime, training, coefficients, work);
    solve_transposed(kernel, leading_triangle(&work->decomposition, size),
                     step);
    const double misfit = sqrt(kernel->dot(step, step, size));
    if (!(misfit < 4 * previous)) return;
    solve_upper(kernel, leading_triangle(&work->decomposition, size), step);
    uncentre(kernel, &work->decomposition, step);

    bool settled = true;
    for (size_t j = 0; j < size; j++) {
      settled = settled && fabs(step[j]) <= DBL_EPSILON * fabs(coefficients[j]);
      coefficients[j] += step[j];
    }
    if (settled || misfit > previous / 2) return;
    previous = misfit;
  }
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  Workspace *work = workspace;
  Decomposition *decomposition = &work->decomposition;
  if (!decompose(runtime, training, &work->scratch, decomposition))
    return NEEDS_ROWS;

  const size_t size = decomposition->size;
  double *coefficients = work->coefficients;
  memcpy(coefficients, decomposition->r + size * size, size * sizeof(double));
  solve_upper(runtime->kernel, leading_triangle(decomposition, size),
              coefficients);
  uncentre(runtime->kernel, decomposition, coefficients);
  coefficients[0] += decomposition->centre[size - 1];
  if (training->design) refine(runtime, training, work, coefficients);
  for (size_t j = 1; j < size; j++) {
    work->use[j - 1] = decomposition->r[j + j * size] == 0 ? ALIASED : USED;
  }
  path->receive(path->context, 0, (Solution){coefficients, work->use});
  return SOLVED;
}

static bool accepts(const Method *method) {
  return !method->wide && method->n_candidates == 1;
}

const Solver OLS_SOLVER = {.name = "ols",
                           .accepts = accepts,
                           .new_workspace = new_workspace,
                           .cost = cost,
                           .solve = solve};

static void ignore(void *context, const size_t index, const Solution solution) {
  (void)context, (void)index, (void)solution;
}

const Decomposition *least_squares(const Runtime *runtime, const Design *design,
                                   double *coefficients) {
  const Rows rows = all_rows(design->predictors.n_rows);
  const Method method = {.p = design->predictors.count};
  const Training training = {moments_of_parts(runtime, design, &rows, 1),
                             design->intercept, design, rows};
  Workspace *work = new_workspace(runtime, &method, rows.count);
  work->coefficients = coefficients;
  solve(runtime, &training, work, &(Path){.count = 1, .receive = ignore});
  return &work->decomposition;
}
