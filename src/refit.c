#include "refit.h"

#include <math.h>
#include <string.h>

#include "batch.h"
#include "decomposition.h"
#include "measure.h"
#include "outcomes.h"
#include "predict.h"

/* Of a step's root mean square in the linear predictor: what may be left, and
 * the least by which it must shrink. */
static const double TOLERANCE = 1e-10, SLOWEST_RATE = 0.5;

typedef struct {
  Decomposition decomposition;
  Moments moments;
  bool *counts;
  double *coefficients, *gradient;
  double last;
  bool active;
} Refitting;

typedef struct {
  Parts parts; /* of the working design */
  const Job *jobs;
  Refitting *each;
  const double *whole;
  size_t n_parts;
  double unit;
} RefitLoop;

typedef struct {
  const Design *design;
  double *response, *weights;
} WorkPass;

/* The response holds the linear predictor, and becomes score / weight. */
static void work_block(const Kernel *kernel, void *context, const Rows rows,
                       const size_t lane, const size_t worker) {
  (void)lane, (void)worker;
  const WorkPass *pass = context;
  double *response = pass->response + rows.first,
         *weights = pass->weights + rows.first;
  work_outcomes(kernel, pass->design, rows, response, response, weights);
  for (size_t i = 0; i < rows.count; i++) response[i] /= weights[i];
}

static Design working_design(const Runtime *runtime, const Design *design,
                             const double *whole) {
  const size_t n = design->predictors.n_rows;
  WorkPass pass = {design, new_doubles(runtime, n), new_doubles(runtime, n)};
  predict_rows(runtime, design,
               &(Prediction){.coefficients = whole, .out = pass.response}, 1);
  visit_rows(runtime, all_rows(n), 16, work_block, &pass);
  Design working = *design;
  working.response = pass.response;
  working.weights = pass.weights;
  return working;
}

static void give_up(Refitting *own) {
  own->coefficients[0] = NAN;
  own->active = false;
}

/* `effects` are R^-T times the gradient, and are overwritten. With the Hessian
 * R'R, the step is b = R^-1 effects, so |effects| = |R b| is its weighted
 * length in the linear predictor. If steps shrink by `rate`, what is left after
 * this one is step rate / (1 - rate). Up to SLOWEST_RATE, 4 step rate is at
 * least twice that. */
static void take_step(const Kernel *kernel, const double unit, double *effects,
                      Refitting *own) {
  const size_t size = own->decomposition.size;
  const double step =
      sqrt(kernel->dot(effects, effects, size) / own->moments.weight) / unit;
  const double rate = step / own->last;
  solve_effects(kernel, &own->decomposition, effects);
  kernel->axpy(1, effects, own->coefficients, size);
  own->active = step * (isinf(own->last) ? 1 : fmin(1, 4 * rate)) > TOLERANCE;
  own->last = step;
  if (!(rate <= SLOWEST_RATE) && !(step <= TOLERANCE)) give_up(own);
}

static void begin_job(const Runtime *runtime, void *context, const size_t k,
                      const size_t worker) {
  (void)worker;
  const RefitLoop *loop = context;
  Refitting *own = loop->each + k;
  const Set train = loop->jobs[k].train;
  const Decomposition *decomposition = &own->decomposition;
  const size_t size = decomposition->size;
  memset(own->counts, 0, (loop->n_parts + 1) * sizeof(bool));
  for (size_t i = 0; i < train.count; i++) own->counts[train.part[i]] = true;
  memcpy(own->coefficients, loop->whole, size * sizeof(double));
  own->last = INFINITY;
  const Training training = assemble_training(
      &loop->parts, train, loop->parts.design->intercept, &own->moments, NULL);
  if (!decompose_moments(runtime, &training, NULL, &own->decomposition) ||
      !has_full_rank(decomposition)) {
    give_up(own);
    return;
  }
  memcpy(own->gradient, decomposition->r + size * size, size * sizeof(double));
  own->gradient[0] = decomposition->r[0] * decomposition->centre[size - 1];
  take_step(runtime->kernel, loop->unit, own->gradient, own);
}

/* Returns whether any job took a step. */
static bool step_together(const Runtime *runtime, Batcher *batcher,
                          const RefitLoop *loop, const size_t count) {
  Candidate candidates[MOST_BATCHED];
  Refitting *active[MOST_BATCHED];
  size_t n_active = 0;
  for (Refitting *own = loop->each; own < loop->each + count; own++) {
    if (!own->active) continue;
    candidates[n_active] =
        (Candidate){own->coefficients, own->counts, 0, own->gradient};
    active[n_active++] = own;
  }
  if (n_active == 0) return false;
  judge_batch(runtime, batcher, all_rows(loop->parts.design->predictors.n_rows),
              candidates, n_active);
  for (size_t k = 0; k < n_active; k++) {
    find_effects(runtime->kernel, &active[k]->decomposition,
                 active[k]->gradient);
    take_step(runtime->kernel, loop->unit, active[k]->gradient, active[k]);
    if (!isfinite(candidates[k].deviance)) give_up(active[k]);
  }
  return true;
}

void refit_jobs(const Runtime *runtime, const Parts *parts,
                const size_t n_parts, const int *labels, const Job *jobs,
                const size_t n_jobs, const double *whole,
                double *coefficients) {
  const Design *design = parts->design,
               working = working_design(runtime, design, whole);
  const size_t p = design->predictors.count;
  bool at_end;
  const double level =
      flat_intercept(design, all_rows(design->predictors.n_rows), &at_end);
  Refitting each[MOST_BATCHED];
  RefitLoop loop = {
      .parts = {&working, parts->rows,
                moments_of_parts(runtime, &working, parts->rows, n_parts)},
      .each = each,
      .whole = whole,
      .n_parts = n_parts,
      .unit = design->family->link->unitless ? 1 : fabs(level)};
  for (size_t k = 0; k < min_size(n_jobs, MOST_BATCHED); k++) {
    each[k] =
        (Refitting){.decomposition = new_decomposition(runtime, p),
                    .moments = new_moments(runtime, p + 1),
                    .counts = runtime->allocate(n_parts + 1, sizeof(bool)),
                    .gradient = new_doubles(runtime, p + 1)};
  }
  Batcher *batcher = new_batcher(runtime, design, labels, MOST_BATCHED);
  const Runtime quiet = stretch_progress(runtime, 0, 0);
  for (size_t first = 0; first < n_jobs; first += MOST_BATCHED) {
    const size_t count = min_size(MOST_BATCHED, n_jobs - first);
    loop.jobs = jobs + first;
    for (size_t k = 0; k < count; k++)
      each[k].coefficients = coefficients + (first + k) * (p + 1);
    run_tasks(&quiet, plan_workers(runtime, count, decomposition_cost(p, 0)),
              count, begin_job, &loop);
    while (step_together(runtime, batcher, &loop, count)) continue;
    report_progress(runtime, (double)(first + count) / (double)n_jobs);
  }
}
