#include "runtime.h"

#include "openmp.h"

/* In floating-point operations: what repays starting threads, and what takes
 * a few tenths of a second on a slow core. */
static const double LEAST_SHARED_COST = 2e5;
static const double MOST_UNCHECKED_COST = 2e9;

/* In seconds: when threads stop taking tasks, and when a task must give up. */
static const double BATCH_TIME = 0.2, PATIENCE = 0.7;

void allow_interrupt(const Runtime *runtime) {
  if (runtime->check_interrupt) runtime->check_interrupt();
}

bool may_continue(const Runtime *runtime) {
  allow_interrupt(runtime);
  return runtime->check_interrupt || omp_get_wtime() < runtime->deadline;
}

Runtime stretch_progress(const Runtime *runtime, const double from,
                         const double to) {
  Runtime part = *runtime;
  part.from = runtime->from + from * (runtime->to - runtime->from);
  part.to = runtime->from + to * (runtime->to - runtime->from);
  return part;
}

void report_progress(const Runtime *runtime, const double done) {
  if (runtime->show_progress && runtime->to > runtime->from) {
    runtime->show_progress(runtime->listener,
                           stretch_progress(runtime, 0, done).to);
  }
}

size_t plan_workers(const Runtime *runtime, const size_t count,
                    const double cost) {
  if ((double)count * cost < LEAST_SHARED_COST) return 1;
  if (cost > MOST_UNCHECKED_COST) return 1;
  return min_size(runtime->threads, count);
}

/* Runs tasks from `next` on for about BATCH_TIME; returns the first not run. */
static size_t run_batch(const Runtime *runtime, const size_t workers,
                        size_t next, const size_t count, const Task task,
                        void *context) {
  const double start = omp_get_wtime();
  if (workers == 1) {
    const Runtime quiet = stretch_progress(runtime, 0, 0);
    do {
      task(&quiet, context, next++, 0);
    } while (next < count && omp_get_wtime() < start + BATCH_TIME);
    return next;
  }
  const Runtime threaded = {
      .kernel = runtime->kernel, .threads = 1, .deadline = start + PATIENCE};
  OMP(parallel num_threads((int)workers))
  do {
    size_t index;
    OMP(atomic capture)
    index = next++;
    if (index >= count) break;
    task(&threaded, context, index, (size_t)omp_get_thread_num());
  } while (omp_get_wtime() < start + BATCH_TIME);
  return min_size(next, count);
}

void run_tasks(const Runtime *runtime, const size_t workers, const size_t count,
               const Task task, void *context) {
  for (size_t next = 0; next < count;) {
    next = run_batch(runtime, workers, next, count, task, context);
    allow_interrupt(runtime);
    if (next < count) report_progress(runtime, (double)next / (double)count);
  }
}
