/* Three phases, each a flat list of jobs for the threads to share: a grid for
 * each fit, a path for each trial, and then each fit at its chosen candidate.
 */

#include "resample.h"

#include <math.h>
#include <string.h>

typedef enum { GRIDS, TRIALS, FITS } Phase;

typedef struct {
  size_t fit, trial; /* the trial within its fit */
  size_t slot;       /* the trial among all */
  Status status;
} Job;

/* One thread's scratch space. */
typedef struct {
  Moments moments;
  int *index; /* NULL if the rows are not on offer */
  void *workspace;
} Worker;

/* A job is first offered moments alone, and then the rows too. */
enum { WITH_MOMENTS, WITH_ROWS, N_OFFERS };

struct Loop {
  const Method *method;
  size_t n_rows;
  Trace trace;
  Results results;
  Misfit *misfits; /* per trial, one for each candidate */
  Job *jobs;
  /* By offer: one worker that uses threads itself, then one for each thread.
   * Each is made when it is first needed. */
  Worker *workers[N_OFFERS];

  const Parts *parts;
  const Fit *fits;
  Phase phase;
  Worker *team;
};

Loop *new_loop(const Runtime *runtime, const Method *method,
               const size_t n_fits, const size_t n_trials, const size_t n_rows,
               const Trace trace) {
  const size_t count = method->n_candidates, cells = n_fits * count;
  Loop *loop = runtime->allocate(1, sizeof(Loop));
  *loop = (Loop){
      .method = method,
      .n_rows = n_rows,
      .trace = trace,
      .results = {new_doubles(runtime, n_fits * (method->p + 1)),
                  runtime->allocate(n_fits * method->p, sizeof(Use)),
                  runtime->allocate(n_fits, sizeof(size_t)),
                  runtime->allocate(n_fits, sizeof(size_t)),
                  new_doubles(runtime, cells), new_doubles(runtime, cells),
                  new_doubles(runtime, cells), new_doubles(runtime, cells),
                  new_doubles(runtime, cells),
                  new_doubles(runtime,
                              trace == TRACE_SLOPES ? cells * method->p : 0)},
      .misfits = runtime->allocate(n_trials * count, sizeof(Misfit)),
      .jobs = runtime->allocate(max_size(n_fits, n_trials), sizeof(Job))};
  for (size_t offer = 0; offer < N_OFFERS; offer++) {
    loop->workers[offer] =
        runtime->allocate(runtime->threads + 1, sizeof(Worker));
  }
  return loop;
}

typedef struct {
  const Kernel *kernel;
  Loop *loop;
  const Job *job;
} Receiver;

static void receive_trial(void *context, const size_t index,
                          const Solution solution) {
  const Receiver *to = context;
  Loop *loop = to->loop;
  const Set test = loop->fits[to->job->fit].trials[to->job->trial].test;
  loop->misfits[index + to->job->slot * loop->method->n_candidates] =
      measure_misfit(to->kernel, loop->parts, test, solution.coefficients);
}

static void receive_fit(void *context, const size_t index,
                        const Solution solution) {
  const Receiver *to = context;
  const Loop *loop = to->loop;
  const Results *results = &loop->results;
  const size_t p = loop->method->p, fit = to->job->fit;
  const double *b = solution.coefficients;
  if (loop->trace != CHOSEN_ONLY) {
    const size_t cell = index + fit * loop->method->n_candidates;
    const Misfit misfit =
        measure_misfit(to->kernel, loop->parts, loop->fits[fit].train, b);
    results->training_error[cell] = misfit.squares / misfit.weight;
    results->n_used[cell] = 0;
    for (size_t j = 1; j <= p; j++) results->n_used[cell] += b[j] != 0;
    if (loop->trace == TRACE_SLOPES) {
      memcpy(results->slopes + cell * p, b + 1, p * sizeof(double));
    }
  }
  if (index != results->chosen[fit]) return;
  memcpy(results->coefficients + fit * (p + 1), b, (p + 1) * sizeof(double));
  for (size_t j = 0; j < p; j++) {
    results->use[j + fit * p] = solution.use    ? solution.use[j]
                                : b[j + 1] != 0 ? USED
                                                : LEFT_OUT;
  }
}

static void run_job(const Runtime *runtime, void *context, const size_t index,
                    const size_t thread) {
  Loop *loop = context;
  const Method *method = loop->method;
  Job *job = loop->jobs + index;
  Worker *worker = loop->team + thread;
  const Fit *fit = loop->fits + job->fit;
  const Training training = assemble(
      loop->parts,
      loop->phase == TRIALS ? fit->trials[job->trial].train : fit->train,
      method->intercept, &worker->moments, worker->index);

  double *grid = loop->results.grid + job->fit * method->n_candidates;
  if (loop->phase == GRIDS) {
    method->solver->default_grid(runtime, &training, worker->workspace, grid);
    job->status = SOLVED;
    return;
  }
  Receiver receiver = {runtime->kernel, loop, job};
  Path path = {grid, 0, loop->results.n_tried[job->fit],
               loop->phase == TRIALS ? receive_trial : receive_fit, &receiver};
  if (loop->phase == FITS && loop->trace == CHOSEN_ONLY) {
    path.first = loop->results.chosen[job->fit];
    path.count = path.first + 1;
  }
  job->status =
      method->solver->solve(runtime, &training, worker->workspace, &path);
}

static Worker *hire(const Runtime *runtime, Loop *loop, const size_t offer,
                    const size_t count) {
  const Method *method = loop->method;
  const size_t n_rows = offer == WITH_ROWS ? loop->n_rows : 0;
  Runtime each = *runtime;
  if (count > 1) each.threads = 1;
  Worker *team = loop->workers[offer] + (count > 1);
  for (Worker *worker = team; worker < team + count; worker++) {
    if (worker->workspace) continue;
    if (!method->wide) worker->moments = new_moments(runtime, method->p + 1);
    if (n_rows) worker->index = runtime->allocate(n_rows, sizeof(int));
    worker->workspace = method->solver->new_workspace(&each, method, n_rows);
  }
  return team;
}

/* Runs the first `count` jobs, and moves those that want more to the front. */
static size_t run_jobs(const Runtime *runtime, Loop *loop, const size_t count,
                       const size_t offer, const bool threaded) {
  const double cost = loop->method->solver->cost(
      loop->method, offer == WITH_ROWS ? loop->n_rows : 0);
  const size_t n_workers = threaded ? plan_workers(runtime, count, cost) : 1;
  loop->team = hire(runtime, loop, offer, n_workers);
  run_tasks(runtime, n_workers, count, run_job, loop);
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (loop->jobs[i].status != SOLVED) loop->jobs[left++] = loop->jobs[i];
  }
  return left;
}

/* For the fits that try at least `least` candidates. */
static bool run_phase(const Runtime *runtime, Loop *loop, const Phase phase,
                      const size_t n_fits, const size_t least) {
  size_t count = 0;
  for (size_t fit = 0, slot = 0; fit < n_fits; fit++) {
    const size_t n_jobs = phase == TRIALS ? loop->fits[fit].n_trials : 1;
    for (size_t trial = 0; trial < n_jobs; trial++, slot++) {
      if (loop->results.n_tried[fit] < least) continue;
      loop->jobs[count++] = (Job){fit, trial, slot, SOLVED};
    }
  }
  loop->phase = phase;
  size_t offer = loop->method->wide ? WITH_ROWS : WITH_MOMENTS;
  for (bool threaded = true; count > 0;) {
    count = run_jobs(runtime, loop, count, offer, threaded);
    threaded = false;
    for (size_t i = 0; i < count; i++) {
      if (loop->jobs[i].status != NEEDS_ROWS) continue;
      if (!loop->parts->design) return false;
      offer = WITH_ROWS;
      threaded = true;
    }
  }
  return true;
}

/* Errors closer than this share of the simplest candidate's are tied, and the
 * simpler one wins. */
static const double TIE = 1e-14;

/* Pools the trials' errors, and returns the candidate with the least. The
 * standard error is that of cv.glmnet(). */
static size_t pool(const Method *method, const Fit *fit, const size_t n_tried,
                   const Misfit *misfits, double *error, double *error_se) {
  const size_t count = method->n_candidates;
  const double folds = (double)fit->n_trials / (double)fit->n_runs;
  size_t best = 0;
  for (size_t k = 0; k < n_tried; k++) {
    double weight = 0, squares = 0, spread = 0;
    for (size_t t = 0; t < fit->n_trials; t++) {
      weight += misfits[k + t * count].weight;
      squares += misfits[k + t * count].squares;
    }
    error[k] = squares / weight;
    for (size_t t = 0; t < fit->n_trials; t++) {
      const Misfit misfit = misfits[k + t * count];
      const double gap = misfit.squares / misfit.weight - error[k];
      spread += misfit.weight * gap * gap;
    }
    error_se[k] = folds > 1 ? sqrt(spread / weight / (folds - 1)) : 0;
    if (error[k] < error[best]) best = k;
  }
  return best;
}

/* Chooses for each fit. Returns whether any has its least error at the end of
 * what it tried, and must now try the rest. */
static bool choose(const Loop *loop, const size_t n_fits) {
  const Method *method = loop->method;
  const Results *results = &loop->results;
  const size_t count = method->n_candidates;
  bool more = false;
  for (size_t fit = 0, slot = 0; fit < n_fits;
       slot += loop->fits[fit++].n_trials) {
    size_t *chosen = results->chosen + fit, *n_tried = results->n_tried + fit;
    double *error = results->error + fit * count,
           *se = results->error_se + fit * count;
    *chosen = 0;
    if (loop->fits[fit].n_trials == 0) continue;
    const size_t best = pool(method, loop->fits + fit, *n_tried,
                             loop->misfits + slot * count, error, se);
    const double good_enough =
        error[best] + TIE * error[0] + (method->one_se ? se[best] : 0);
    while (*chosen < best && error[*chosen] > good_enough) ++*chosen;
    if (best + 1 == *n_tried && *n_tried < count) {
      *n_tried = count;
      more = true;
    }
  }
  return more;
}

const Results *run_loop(const Runtime *runtime, Loop *loop, const Parts *parts,
                        const Fit *fits, const size_t n_fits) {
  const Method *method = loop->method;
  const size_t count = method->n_candidates;
  Results *results = &loop->results;
  loop->parts = parts;
  loop->fits = fits;

  /* On wide data the default grid's strides cost as much as all the rest. */
  for (size_t fit = 0; fit < n_fits; fit++) {
    const bool sparing =
        method->wide && !method->grid && fits[fit].n_trials > 0;
    results->n_tried[fit] = sparing ? FINE_GRID_SIZE : count;
    if (!method->grid) continue;
    memcpy(results->grid + fit * count, method->grid, count * sizeof(double));
  }
  const Runtime quiet = stretch(runtime, 0, 0);
  if (!method->grid) run_phase(&quiet, loop, GRIDS, n_fits, 0);

  const double trials = (double)fits[0].n_trials;
  const Runtime tuning = stretch(runtime, 0, trials / (trials + 1));
  if (!run_phase(&tuning, loop, TRIALS, n_fits, 0)) return NULL;
  while (choose(loop, n_fits)) run_phase(&quiet, loop, TRIALS, n_fits, count);

  const Runtime fitting = stretch(runtime, trials / (trials + 1), 1);
  return run_phase(&fitting, loop, FITS, n_fits, 0) ? results : NULL;
}
