#ifndef TWOFOLD_SOLVER_H
#define TWOFOLD_SOLVER_H

/* The one interface between a method and the loops that call it. */

#include "moments.h"

/* A training set: always its moments, and its rows where the caller offers
 * them. */
typedef struct {
  const Moments *moments;
  bool intercept;
  const Design *design; /* NULL if the rows are not on offer */
  Rows rows;
} Training;

typedef enum {
  SOLVED,
  /* The moments cannot give an accurate answer. Never returned to a caller
   * that offers the rows. */
  NEEDS_ROWS
} Status;

typedef struct {
  const char *name;
  /* For p predictors and up to n_rows rows (0 for moments alone), to be used
   * by one solve at a time on up to runtime->threads threads. */
  void *(*new_workspace)(const Runtime *runtime, size_t p, size_t n_rows);
  /* Operations in the slowest such solve, roughly. */
  double (*cost)(size_t p, size_t n_rows);
  /* Writes 1 + p coefficients, with 0 for a column left out. Allocates
   * nothing, so it can run in a threaded task. */
  Status (*solve)(const Runtime *runtime, const Training *training,
                  void *workspace, double *coefficients);
} Solver;

/* NULL if no solver has that name. */
const Solver *find_solver(const char *name);

/* Solves on every row of the design, and returns the workspace for what the
 * method left there. */
void *solve_all_rows(const Runtime *runtime, const Solver *solver,
                     const Design *design, double *coefficients);

#endif
