/* With U the inverse of R, the coefficients are U z for the effects z, and any
 * other effects z* add |z - z*|^2 to the squared error. A coefficient is 0
 * where z* is orthogonal to its row of U. So the best fit without some columns
 * has z less its projection on their rows, which costs p^2 where a
 * decomposition costs p^3. */

#include "omit.h"

#include <math.h>
#include <string.h>

#include "decomposition.h"

typedef struct {
  Moments moments;
  Decomposition decomposition;
  double *basis, *solution;
} Solving;

typedef struct {
  const Parts *parts;
  const Job *jobs;
  const Omission *omissions;
  size_t count;
  Solving *workers;
  double *solutions; /* by job and omission, packed */
  bool *solved;      /* by job */
} Omitting;

static void project_out(const Kernel *kernel, const double *basis,
                        const size_t count, const size_t size, double *x) {
  for (const double *v = basis; v < basis + count * size; v += size) {
    kernel->axpy(-kernel->dot(v, x, size), v, x, size);
  }
}

static void solve_without(const Runtime *runtime, const Omission omission,
                          const Solving *own) {
  const Kernel *kernel = runtime->kernel;
  const Decomposition *whole = &own->decomposition;
  const size_t size = whole->size;
  for (size_t k = 0; k < omission.count; k++) {
    double *v = own->basis + k * size;
    const double *row = whole->inverse + omission.column[k];
    for (size_t j = 0; j < size; j++) v[j] = row[j * size];
    project_out(kernel, own->basis, k, size, v);
    const double norm = sqrt(kernel->dot(v, v, size));
    for (size_t j = 0; j < size; j++) v[j] /= norm;
    if (k % 32 == 0) allow_interrupt(runtime);
  }
  double *b = memcpy(own->solution, whole->r + size * size, size * sizeof *b);
  project_out(kernel, own->basis, omission.count, size, b);
  solve_effects(kernel, whole, b);
  b[0] += whole->centre[size - 1];
}

static void solve_job(const Runtime *runtime, void *context, const size_t job,
                      const size_t worker) {
  const Omitting *work = context;
  const Design *design = work->parts->design;
  Solving *own = work->workers + worker;
  const Training training =
      assemble_training(work->parts, work->jobs[job].train, design->intercept,
                        &own->moments, NULL);
  work->solved[job] =
      decompose_moments(runtime, &training, NULL, &own->decomposition) &&
      has_full_rank(&own->decomposition);
  for (size_t s = 0; work->solved[job] && s < work->count; s++) {
    solve_without(runtime, work->omissions[s], own);
    pack_coefficients(
        design, NULL, own->solution,
        work->solutions + (s + job * work->count) * own->decomposition.size);
  }
}

const Product *solve_omissions(const Runtime *runtime, const Parts *parts,
                               const Job *jobs, const size_t n_jobs,
                               const Omission *omissions, const size_t count) {
  const size_t p = parts->design->predictors.count, size = p + 1;
  const size_t n_workers =
      plan_workers(runtime, n_jobs, decomposition_cost(p, 0));
  size_t widest = 1;
  for (size_t s = 0; s < count; s++)
    widest = max_size(widest, omissions[s].count);
  Omitting work = {parts,
                   jobs,
                   omissions,
                   count,
                   runtime->allocate(n_workers, sizeof(Solving)),
                   new_doubles(runtime, n_jobs * count * size),
                   runtime->allocate(n_jobs, sizeof(bool))};
  for (size_t w = 0; w < n_workers; w++) {
    work.workers[w] = (Solving){
        new_moments(runtime, size), new_decomposition(runtime, p),
        new_doubles(runtime, widest * size), new_doubles(runtime, size)};
  }
  run_tasks(runtime, n_workers, n_jobs, solve_job, &work);

  Design *unweighted = runtime->allocate(1, sizeof(Design));
  *unweighted = *parts->design;
  unweighted->weights = NULL;
  Product *products = runtime->allocate(n_jobs, sizeof(Product));
  for (size_t job = 0; job < n_jobs; job++) {
    if (!work.solved[job]) return NULL;
    products[job] =
        (Product){.design = unweighted,
                  .m = {work.solutions + job * count * size, size, count}};
  }
  return products;
}

typedef struct {
  const Product *products;
  double *const *out;
  size_t first;
  Block *dense, *results; /* per thread */
  SparseRows *sparse;
} Predicting;

static void predict_lane(const Kernel *kernel, void *context, const Rows rows,
                         const size_t lane, const size_t worker) {
  const Predicting *pass = context;
  Block *results = pass->results + worker;
  multiply_rows(kernel, pass->products + lane, rows, pass->dense + worker,
                pass->sparse ? pass->sparse + worker : NULL, results);
  for (size_t s = 0; s < results->n_cols; s++) {
    const double *values = block_column(results, s);
    double *out = pass->out[s] + pass->first;
    for (size_t i = 0; i < rows.count; i++) out[row_at(rows, i)] = values[i];
  }
}

void predict_omissions(const Runtime *runtime, const Product *products,
                       const Rows *rows, const size_t count, double *const *out,
                       const size_t first) {
  const Design *design = products->design;
  const size_t width = 1 + count_dense(design), n_out = products->m.n_cols;
  const void *mark = runtime->mark();
  Predicting pass = {products,
                     out,
                     first,
                     new_blocks(runtime, width),
                     new_blocks(runtime, n_out),
                     new_sparse_scratch(runtime, design).blocks};
  /* So wide a round has one block of each fold, whose rows interleave. */
  visit_lanes(runtime, rows, count, width * n_out, predict_lane, &pass);
  runtime->release(mark);
}
