#include "resample.h"

/* One thread's scratch space. */
typedef struct {
  Moments moments;
  int *rows; /* NULL while only moments are on offer */
  void *workspace;
} Worker;

typedef struct {
  const Solver *solver;
  const Design *design;
  const int *fold;
  size_t n_folds;
  const Moments *parts; /* for folds 0 to n_folds */
  size_t *pending;      /* the folds still to solve */
  Status *status;       /* of each pending fold */
  Worker *workers;
  double *coefficients;
} Loop;

/* The rows of folds 0 to n_folds, each in the order of the data. */
static Rows *rows_by_fold(const Runtime *runtime, const int *fold,
                          const size_t n_rows, const size_t n_folds) {
  Rows *parts = runtime->allocate(n_folds + 1, sizeof(Rows));
  int *index = runtime->allocate(n_rows, sizeof(int));
  for (size_t i = 0; i < n_rows; i++) parts[fold[i]].count++;
  for (size_t k = 0, first = 0; k <= n_folds; k++) {
    const size_t count = parts[k].count;
    parts[k] = (Rows){index, first, 0};
    first += count;
  }
  for (size_t i = 0; i < n_rows; i++) {
    Rows *part = parts + fold[i];
    index[part->first + part->count++] = (int)i;
  }
  return parts;
}

static void solve_fold(const Runtime *runtime, void *context,
                       const size_t index, const size_t thread) {
  const Loop *loop = context;
  const size_t held_out = loop->pending[index];
  Worker *worker = loop->workers + thread;

  clear_moments(&worker->moments);
  for (size_t k = 0; k <= loop->n_folds; k++) {
    if (k != held_out) merge_moments(loop->parts + k, &worker->moments);
  }
  Training training = {&worker->moments, loop->design->intercept, NULL,
                       (Rows){worker->rows, 0, 0}};
  if (worker->rows) {
    training.design = loop->design;
    for (size_t i = 0; i < loop->design->predictors.n_rows; i++) {
      if ((size_t)loop->fold[i] == held_out) continue;
      worker->rows[training.rows.count++] = (int)i;
    }
  }
  loop->status[index] = loop->solver->solve(
      runtime, &training, worker->workspace,
      loop->coefficients + (held_out - 1) * worker->moments.size);
}

/* Solves the `count` pending folds, offering up to n_rows rows (0 for none).
 * Returns how many are still pending. */
static size_t solve_pending(const Runtime *runtime, Loop *loop,
                            const size_t count, const size_t n_rows) {
  const size_t p = loop->design->predictors.count;
  const double cost = loop->solver->cost(p, n_rows);
  const size_t n_workers = plan_workers(runtime, count, cost);
  Runtime each = *runtime;
  if (n_workers > 1) each.threads = 1;
  loop->workers = runtime->allocate(n_workers, sizeof(Worker));
  for (size_t i = 0; i < n_workers; i++) {
    loop->workers[i] =
        (Worker){new_moments(runtime, p + 1),
                 n_rows ? runtime->allocate(n_rows, sizeof(int)) : NULL,
                 loop->solver->new_workspace(&each, p, n_rows)};
  }
  run_tasks(runtime, n_workers, count, cost, solve_fold, loop);

  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (loop->status[i] == NEEDS_ROWS) loop->pending[left++] = loop->pending[i];
  }
  return left;
}

void cross_validate(const Runtime *runtime, const Solver *solver,
                    const Design *design, const int *fold, const size_t n_folds,
                    double *coefficients) {
  const size_t n_rows = design->predictors.n_rows;
  const Rows *parts = rows_by_fold(runtime, fold, n_rows, n_folds);
  Loop loop = {.solver = solver,
               .design = design,
               .fold = fold,
               .n_folds = n_folds,
               .parts = moments_of_parts(runtime, design, parts, n_folds + 1),
               .pending = runtime->allocate(n_folds, sizeof(size_t)),
               .status = runtime->allocate(n_folds, sizeof(Status)),
               .coefficients = coefficients};
  for (size_t k = 0; k < n_folds; k++) loop.pending[k] = k + 1;

  const size_t left = solve_pending(runtime, &loop, n_folds, 0);
  if (left > 0) solve_pending(runtime, &loop, left, n_rows);
}
