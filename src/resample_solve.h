#ifndef TWOFOLD_RESAMPLE_SOLVE_H
#define TWOFOLD_RESAMPLE_SOLVE_H

/* One solve of the loop in resample.c: its training set, its scratch space, and
 * what is recorded of its solutions. */

#include "batch.h"
#include "measure.h"
#include "resample.h"

typedef enum { GRIDS, TRIALS, JOBS } Phase;

typedef struct {
  size_t job, trial; /* the trial within its job */
  size_t slot;       /* the trial among all */
  Status status;
} Solve;

/* One thread's scratch space. */
typedef struct {
  Moments moments;
  int *index; /* NULL if the rows are not on offer */
  void *workspace;
  SparseScratch scratch;
  /* For an absorbed factor; `moments` then has those of a test set. */
  Measure *measure;
  Block block;
  /* Under a family; the last two only where a path is judged in batches. */
  bool *flags;
  Batcher *batcher;
  double *path;
  double *shifts, *unshifted; /* only with fills */
} Worker;

/* A solve is first offered moments alone, and then the rows too. */
enum { WITH_MOMENTS, WITH_ROWS, N_OFFERS };

struct Loop {
  const Method *method;
  size_t n_rows;
  Trace trace;
  Results results;
  size_t *n_done;  /* per job, the candidates that its trials have tried */
  Misfit *misfits; /* per trial, one for each candidate */
  Solve *solves;
  /* By offer: one worker that uses threads itself, then one for each thread.
   * Each is made when it is first needed. */
  Worker *workers[N_OFFERS];

  const Parts *parts;
  const Job *jobs;
  Phase phase;
  Worker *team;
};

/* The `count` workers for an offer, with their scratch space allocated. */
Worker *hire(const Runtime *runtime, Loop *loop, size_t offer, size_t count);

/* A task of run_tasks(), whose context is the Loop. Runs solves[index] in the
 * loop's phase with team[thread], and sets its status. */
void run_solve(const Runtime *runtime, void *context, size_t index,
               size_t thread);

#endif
