#include "runtime.h"

#include "openmp.h"

/* In floating-point operations: what repays starting threads, and what takes
 * a few tenths of a second on a slow core. */
static const double LEAST_SHARED_COST = 2e5;
static const double MOST_UNCHECKED_COST = 1e9;

void allow_interrupt(const Runtime *runtime) {
  if (runtime->check_interrupt) runtime->check_interrupt();
}

size_t plan_workers(const Runtime *runtime, const size_t count,
                    const double cost) {
  if ((double)count * cost < LEAST_SHARED_COST) return 1;
  if (cost > MOST_UNCHECKED_COST) return 1;
  return min_size(runtime->threads, count);
}

void run_tasks(const Runtime *runtime, const size_t workers, const size_t count,
               const double cost, const Task task, void *context) {
  const Runtime threaded = {runtime->kernel, 1, NULL, NULL};
  const size_t each = (size_t)(MOST_UNCHECKED_COST / (cost + 1e3));
  const size_t batch = workers * max_size(each, 1);
  for (size_t first = 0; first < count; first += batch) {
    const size_t end = min_size(first + batch, count);
    if (workers == 1) {
      for (size_t i = first; i < end; i++) task(runtime, context, i, 0);
    } else {
      OMP(parallel for num_threads((int)workers) schedule(dynamic))
      for (size_t i = first; i < end; i++) {
        task(&threaded, context, i, (size_t)omp_get_thread_num());
      }
    }
    allow_interrupt(runtime);
  }
}
