#ifndef TWOFOLD_RUNTIME_H
#define TWOFOLD_RUNTIME_H

/* What numerical code needs from its host, and the one policy for threads.
 *
 * Work is cut into pieces by its size alone, and pieces are combined in a
 * fixed order, so the number of threads never changes a digit. */

#include <stddef.h>

#include "kernel.h"

/* Either callback may leave by a long jump; the host then frees all that was
 * allocated. Both are NULL in the runtime that a threaded task is given. */
typedef struct {
  const Kernel *kernel;
  size_t threads;
  /* Zeroed memory, aligned to a cache line, that lasts until the host's call
   * returns. Never NULL. */
  void *(*allocate)(size_t count, size_t size);
  void (*check_interrupt)(void);
} Runtime;

static inline size_t min_size(const size_t a, const size_t b) {
  return a < b ? a : b;
}

static inline size_t max_size(const size_t a, const size_t b) {
  return a > b ? a : b;
}

static inline double *new_doubles(const Runtime *runtime, const size_t count) {
  return runtime->allocate(count, sizeof(double));
}

/* Lets the user interrupt, unless called from a threaded task. */
void allow_interrupt(const Runtime *runtime);

/* `worker` indexes scratch space: no two running tasks share one. */
typedef void (*Task)(const Runtime *runtime, void *context, size_t index,
                     size_t worker);

/* How many workers to use on `count` tasks of about `cost` operations each.
 * One if the work is too small to share. Also one if a task is too long to go
 * without an interrupt check: it then keeps the full runtime, and can use
 * threads itself. */
size_t plan_workers(const Runtime *runtime, size_t count, double cost);

/* Runs tasks 0 to count - 1 in batches, allowing an interrupt after each. */
void run_tasks(const Runtime *runtime, size_t workers, size_t count,
               double cost, Task task, void *context);

#endif
