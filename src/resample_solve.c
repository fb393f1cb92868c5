#include "resample_solve.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const Kernel *kernel;
  Loop *loop;
  const Solve *solve;
  /* What errors are measured on: a trial's test set, or a job's own rows. */
  Parts parts;
  Set set;
  double *path; /* if not NULL, solutions wait here to be measured together */
  const Worker *worker;
} Receiver;

/* The coefficients for the design as it is filled. */
static const double *unshifted(const Receiver *to, const Solution solution) {
  const Method *method = to->loop->method;
  if (method->fills.count == 0) return solution.coefficients;
  double *b = memcpy(to->worker->unshifted, solution.coefficients,
                     (method->p + 1) * sizeof(double));
  unshift_coefficients(&method->fills, to->worker->shifts, b);
  return b;
}

static void record_misfit(const Receiver *to, const size_t index,
                          const Misfit misfit) {
  Loop *loop = to->loop;
  const size_t count = loop->method->n_candidates;
  if (loop->phase == TRIALS) {
    loop->misfits[index + to->solve->slot * count] = misfit;
  } else {
    loop->results.training_error[index + to->solve->job * count] =
        misfit.squares / misfit.weight;
  }
}

static void receive_misfit(void *context, const size_t index,
                           const Solution solution) {
  const Receiver *to = context;
  const size_t size = to->loop->method->p + 1;
  if (to->path) {
    memcpy(to->path + index * size, solution.coefficients,
           size * sizeof(double));
    return;
  }
  record_misfit(
      to, index,
      measure_misfit(to->kernel, &to->parts, to->set, unshifted(to, solution)));
}

/* The deviances of the solutions that wait. */
static void measure_path(const Runtime *runtime, const Receiver *to,
                         const Path *path, Worker *worker) {
  const Design *design = to->parts.design;
  const Rows rows =
      sort_rows(&to->parts, to->set, worker->flags, worker->index);
  double weight = 0;
  for (size_t i = 0; i < rows.count; i++) {
    weight += design->weights ? design->weights[row_at(rows, i)] : 1;
  }
  for (size_t first = path->first; first < path->count; first += GRID_SIZE) {
    Candidate batch[GRID_SIZE];
    const size_t size = min_size(GRID_SIZE, path->count - first);
    for (size_t k = 0; k < size; k++) {
      batch[k] = (Candidate){
          .coefficients = to->path + (first + k) * (to->loop->method->p + 1)};
    }
    judge_batch(runtime, worker->batcher, rows, batch, size);
    for (size_t k = 0; k < size; k++) {
      const double deviance = batch[k].deviance;
      record_misfit(
          to, first + k,
          (Misfit){weight, isnan(deviance) ? (double)INFINITY : deviance});
    }
  }
}

static void receive_job(void *context, const size_t index,
                        const Solution solution) {
  const Receiver *to = context;
  const Loop *loop = to->loop;
  const Results *results = &loop->results;
  const size_t p = loop->method->p, job = to->solve->job;
  const double *b = solution.coefficients;
  if (loop->trace != CHOSEN_ONLY) {
    const size_t cell = index + job * loop->method->n_candidates;
    receive_misfit(context, index, solution);
    results->n_used[cell] = 0;
    for (size_t j = 1; j <= p; j++) results->n_used[cell] += b[j] != 0;
    if (loop->trace == TRACE_SLOPES) {
      memcpy(results->slopes + cell * p, b + 1, p * sizeof(double));
    }
  }
  if (index != results->chosen[job]) return;
  memcpy(results->coefficients + job * (p + 1), unshifted(to, solution),
         (p + 1) * sizeof(double));
  for (size_t j = 0; j < p; j++) {
    results->use[j + job * p] = column_use(solution, j);
  }
}

static void measure_on(const Moments *moments, Receiver *receiver) {
  static const int only_part = 1;
  receiver->parts.moments = moments;
  receiver->set = (Set){&only_part, 1};
}

/* Errors are measured from the training set's means in each level. */
static void measure_within(const Runtime *runtime, const Training *training,
                           Worker *worker, Receiver *receiver) {
  receiver->parts.design = training->design;
  if (!training->moments || receiver->loop->phase != TRIALS) return;
  clear_moments(&worker->moments);
  for (size_t k = 0; k < receiver->set.count; k++) {
    add_rows(runtime, training->design,
             receiver->parts.rows[receiver->set.part[k] - 1], &worker->block,
             &worker->moments);
  }
  measure_on(&worker->moments, receiver);
}

void run_solve(const Runtime *runtime, void *context, const size_t index,
               const size_t thread) {
  Loop *loop = context;
  const Method *method = loop->method;
  Solve *solve = loop->solves + index;
  Worker *worker = loop->team + thread;
  const Job *job = loop->jobs + solve->job;
  const Set train =
      loop->phase == TRIALS ? job->trials[solve->trial].train : job->train;
  Training training = assemble_training(loop->parts, train, method->intercept,
                                        &worker->moments, worker->index);
  if (worker->flags)
    training.rows = sort_rows(loop->parts, train, worker->flags, worker->index);
  training.scratch = worker->scratch;
  training.gap_columns = method->gap_columns;
  if (worker->measure) measure_training(runtime, worker->measure, &training);
  const Fills *fills = &method->fills;
  if (!find_shifts(fills, loop->parts, job->train, worker->shifts) ||
      !shift_moments(fills, worker->shifts, &worker->moments)) {
    solve->status = NEEDS_ROWS;
    return;
  }

  double *grid = loop->results.grid + solve->job * method->n_candidates;
  if (loop->phase == GRIDS) {
    method->solver->default_grid(runtime, &training, worker->workspace, grid);
    solve->status = SOLVED;
    return;
  }
  Receiver receiver = {
      runtime->kernel,
      loop,
      solve,
      *loop->parts,
      loop->phase == TRIALS ? job->trials[solve->trial].test : job->train,
      worker->path,
      worker};
  if (worker->measure) measure_within(runtime, &training, worker, &receiver);
  if (loop->phase == JOBS && training.moments && !worker->flags &&
      fills->count == 0) {
    measure_on(training.moments, &receiver);
  }
  Path path = {.grid = grid,
               .first = loop->phase == TRIALS ? loop->n_done[solve->job] : 0,
               .count = loop->results.n_tried[solve->job],
               .kept = loop->phase == TRIALS ? SIZE_MAX
                                             : loop->results.chosen[solve->job],
               .receive = loop->phase == TRIALS ? receive_misfit : receive_job,
               .context = &receiver};
  if (loop->phase == JOBS && loop->trace == CHOSEN_ONLY) {
    path.first = loop->results.chosen[solve->job];
    path.count = path.first + 1;
  }
  solve->status =
      method->solver->solve(runtime, &training, worker->workspace, &path);
  const bool measured = loop->phase == TRIALS || loop->trace != CHOSEN_ONLY;
  if (worker->path && measured && solve->status == SOLVED) {
    measure_path(runtime, &receiver, &path, worker);
  }
}

Worker *hire(const Runtime *runtime, Loop *loop, const size_t offer,
             const size_t count) {
  const Method *method = loop->method;
  const size_t n_rows = offer == WITH_ROWS ? loop->n_rows : 0;
  Runtime each = *runtime;
  if (count > 1) each.threads = 1;
  Worker *team = loop->workers[offer] + (count > 1);
  for (Worker *worker = team; worker < team + count; worker++) {
    if (worker->workspace) continue;
    if (!method->wide) worker->moments = new_moments(runtime, method->p + 1);
    worker->workspace = method->solver->new_workspace(&each, method, n_rows);
    if (method->fills.count > 0) {
      worker->shifts = new_doubles(runtime, method->fills.count);
      worker->unshifted = new_doubles(runtime, method->p + 1);
    }
    if (n_rows == 0) continue;
    const Design *design = loop->parts->design;
    worker->index = runtime->allocate(n_rows, sizeof(int));
    worker->scratch = new_sparse_scratch(&each, design);
    if (design->family) {
      worker->flags =
          runtime->allocate(design->predictors.n_rows, sizeof(bool));
    }
    if (design->family && !method->wide) {
      worker->batcher = new_batcher(&each, design, NULL, GRID_SIZE);
      worker->path =
          new_doubles(runtime, (method->p + 1) * method->n_candidates);
    }
    if (!design->absorbed.codes) continue;
    worker->measure = new_measure(&each, design, method->wide);
    worker->block = new_block(runtime, method->wide ? 0 : method->p + 1);
  }
  return team;
}
