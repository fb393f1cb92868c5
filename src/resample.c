/* Three phases, each a flat list of solves for the threads to share: a grid for
 * each job, a path for each trial, and then each job at its chosen candidate.
 */

#include "resample.h"

#include <string.h>

#include "resample_solve.h"
#include "tuning.h"

Loop *new_resample_loop(const Runtime *runtime, const Method *method,
                        const size_t n_jobs, const size_t n_trials,
                        const size_t n_rows, const Trace trace) {
  const size_t count = method->n_candidates, cells = n_jobs * count;
  Loop *loop = runtime->allocate(1, sizeof(Loop));
  *loop = (Loop){
      .method = method,
      .n_rows = n_rows,
      .trace = trace,
      .results = {.coefficients =
                      new_doubles(runtime, n_jobs * (method->p + 1)),
                  .use = runtime->allocate(n_jobs * method->p, sizeof(Use)),
                  .n_tried = runtime->allocate(n_jobs, sizeof(size_t)),
                  .chosen = runtime->allocate(n_jobs, sizeof(size_t)),
                  .grid = new_doubles(runtime, cells),
                  .error = new_doubles(runtime, cells),
                  .error_se = new_doubles(runtime, cells),
                  .training_error = new_doubles(runtime, cells),
                  .n_used = new_doubles(runtime, cells),
                  .slopes = new_doubles(
                      runtime, trace == TRACE_SLOPES ? cells * method->p : 0)},
      .n_done = runtime->allocate(n_jobs, sizeof(size_t)),
      .misfits = runtime->allocate(n_trials * count, sizeof(Misfit)),
      .solves = runtime->allocate(max_size(n_jobs, n_trials), sizeof(Solve))};
  for (size_t offer = 0; offer < N_OFFERS; offer++) {
    loop->workers[offer] =
        runtime->allocate(runtime->threads + 1, sizeof(Worker));
  }
  return loop;
}

/* Rows of sparse columns are seldom decomposed, and their other passes are
 * cheap. */
static double solve_cost(const Loop *loop, const size_t offer) {
  const Method *method = loop->method;
  if (offer == WITH_MOMENTS) return method->solver->cost(method, 0);
  const Design *design = loop->parts->design;
  const double width = (double)count_dense(design) + 10;
  return method->wide || design->family || count_sparse(design) == 0
             ? method->solver->cost(method, loop->n_rows)
             : method->solver->cost(method, 0) +
                   (double)loop->n_rows * width * width;
}

/* Runs the first `count` solves, and moves those that want more to the front.
 */
static size_t run_solves(const Runtime *runtime, Loop *loop, const size_t count,
                         const size_t offer, const bool threaded) {
  const double cost = solve_cost(loop, offer);
  const size_t n_workers = threaded ? plan_workers(runtime, count, cost) : 1;
  loop->team = hire(runtime, loop, offer, n_workers);
  run_tasks(runtime, n_workers, count, run_solve, loop);
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (loop->solves[i].status != SOLVED)
      loop->solves[left++] = loop->solves[i];
  }
  return left;
}

static bool run_phase(const Runtime *runtime, Loop *loop, const Phase phase,
                      const size_t n_jobs) {
  size_t count = 0;
  for (size_t job = 0, slot = 0; job < n_jobs; job++) {
    const size_t n_solves = phase == TRIALS ? loop->jobs[job].n_trials : 1;
    for (size_t trial = 0; trial < n_solves; trial++, slot++) {
      if (phase == TRIALS && loop->n_done[job] == loop->results.n_tried[job])
        continue;
      loop->solves[count++] = (Solve){.job = job, .trial = trial, .slot = slot};
    }
  }
  loop->phase = phase;
  size_t offer = loop->parts->moments && !has_family(loop->parts) ? WITH_MOMENTS
                                                                  : WITH_ROWS;
  for (bool threaded = true; count > 0;) {
    count = run_solves(runtime, loop, count, offer, threaded);
    threaded = false;
    for (size_t i = 0; i < count; i++) {
      if (loop->solves[i].status == DIVERGED) return false;
      if (loop->solves[i].status != NEEDS_ROWS) continue;
      if (!loop->parts->design || loop->method->fills.count > 0) return false;
      offer = WITH_ROWS;
      threaded = true;
    }
  }
  return true;
}

/* Chooses for each job. Returns whether any must try more. */
static bool choose(const Loop *loop, const size_t n_jobs) {
  const size_t *n_tried = loop->results.n_tried;
  bool more = false;
  for (size_t job = 0, slot = 0; job < n_jobs;
       slot += loop->jobs[job++].n_trials) {
    const Job *own = loop->jobs + job;
    loop->n_done[job] = n_tried[job];
    choose_candidate(loop->method, own, count_rows(loop->parts, own->train),
                     loop->misfits + slot * loop->method->n_candidates, job,
                     &loop->results);
    more |= n_tried[job] > loop->n_done[job];
  }
  return more;
}

const Results *run_resample_loop(const Runtime *runtime, Loop *loop,
                                 const Parts *parts, const Job *jobs,
                                 const size_t n_jobs) {
  const Method *method = loop->method;
  const size_t count = method->n_candidates;
  Results *results = &loop->results;
  loop->parts = parts;
  loop->jobs = jobs;

  for (size_t job = 0; job < n_jobs; job++) {
    loop->n_done[job] = 0;
    results->n_tried[job] = first_stage(runtime, method, parts, jobs + job);
    if (!method->grid) continue;
    memcpy(results->grid + job * count, method->grid, count * sizeof(double));
  }
  const Runtime quiet = stretch_progress(runtime, 0, 0);
  if (!method->grid && !run_phase(&quiet, loop, GRIDS, n_jobs)) return NULL;

  const double trials = (double)jobs[0].n_trials;
  const Runtime tuning = stretch_progress(runtime, 0, trials / (trials + 1));
  if (!run_phase(&tuning, loop, TRIALS, n_jobs)) return NULL;
  while (choose(loop, n_jobs)) {
    if (!run_phase(&quiet, loop, TRIALS, n_jobs)) return NULL;
  }

  const Runtime fitting = stretch_progress(runtime, trials / (trials + 1), 1);
  return run_phase(&fitting, loop, JOBS, n_jobs) ? results : NULL;
}
