#ifndef TWOFOLD_SOLVER_H
#define TWOFOLD_SOLVER_H

/* The one interface between a method and the loops that call it.
 *
 * A solver fits a path of candidates, from the simplest model on: penalties
 * that fall, or sizes that rise. Choosing among them is resample.c's job. */

#include "fill.h"

/* Term t has columns first[t] to first[t + 1] - 1. */
typedef struct {
  size_t count;
  const size_t *first;
  const int *keep; /* per term: never dropped or penalised */
  /* Pairs: term margins[2k + 1] may be in a model only with margins[2k]. */
  const int *margins;
  size_t n_margins;
} Terms;

static inline size_t widest_term(const Terms *terms) {
  size_t widest = 1;
  for (size_t t = 0; t < terms->count; t++) {
    widest = max_size(widest, terms->first[t + 1] - terms->first[t]);
  }
  return widest;
}

typedef struct Solver Solver;
typedef struct Penalty Penalty; /* in penalised.h */

typedef struct {
  const Solver *solver;
  size_t p;
  bool intercept;
  bool wide; /* the training sets come as rows, and no p x p matrix is formed */
  Terms terms;
  const double *options; /* one for each of solver->option_names */
  const double *grid;    /* the candidates, or NULL for the solver's own */
  size_t n_candidates;
  bool one_se; /* choose the simplest within a standard error of the best */
  bool hasty;  /* compare candidates as roughly as on the largest data */
  /* Under a family: the design that the training sets are from, and any solver
   * for least squares that `solver` calls. Otherwise NULL. */
  const Design *design;
  const Solver *inner;
  /* For LEVELS_SOLVER: the factor, which needs `design` too, and the solver for
   * the other columns. Otherwise NULL. */
  const Table *factor;
  const Solver *for_others;
  const int *gap_columns; /* as in Training */
  Fills fills; /* for each job to fill anew; only for moments, with no family */
} Method;

typedef enum { LEFT_OUT, USED, ALIASED } Use;

/* 1 + p coefficients, with 0 for a column that is not used. `use` has a place
 * for each of the p columns, or is NULL if all that are not 0 are used. */
typedef struct {
  const double *coefficients;
  const Use *use;
} Solution;

static inline Use column_use(const Solution solution, const size_t j) {
  if (solution.use) return solution.use[j];
  return solution.coefficients[j + 1] != 0 ? USED : LEFT_OUT;
}

/* Candidates `first` to count - 1 are wanted, in any order. */
typedef struct {
  const double *grid;
  size_t first, count;
  /* The one whose coefficients are kept, or SIZE_MAX. The rest are only
   * compared, so a solver that iterates may stop them sooner. */
  size_t kept;
  void (*receive)(void *context, size_t index, Solution solution);
  void *context;
} Path;

typedef enum {
  SOLVED,
  NEEDS_ROWS, /* the moments can't give an accurate answer */
  NEEDS_TIME, /* may_continue() said no */
  DIVERGED    /* an iteration did not converge */
} Status;

/* What has changed in a training set since a solver last saw it. */
typedef enum { NEW_ROWS, NEW_WEIGHTS, NEW_RESPONSE } Novelty;

/* No function but new_workspace allocates, so the others can run in threads. */
struct Solver {
  const char *name;
  const char *const *option_names; /* as R gives them; a flag is 0 or 1 */
  size_t n_options;
  /* Whether the settings are within what the solver can hold. May be NULL. */
  bool (*accepts)(const Method *method);
  /* For up to n_rows rows (0 for moments alone), to be used by one solve at a
   * time on up to runtime->threads threads. */
  void *(*new_workspace)(const Runtime *runtime, const Method *method,
                         size_t n_rows);
  /* Operations in such a solve, roughly. */
  double (*cost)(const Method *method, size_t n_rows);
  Status (*solve)(const Runtime *runtime, const Training *training,
                  void *workspace, const Path *path);
  /* Writes GRID_SIZE candidates that suit the training set. May be NULL. */
  void (*default_grid)(const Runtime *runtime, const Training *training,
                       void *workspace, double *grid);
  /* Solves for one penalty, and starts from the last such solution unless the
   * rows are new. A solver that has it serves every family. May be NULL. */
  Status (*solve_again)(const Runtime *runtime, const Training *training,
                        void *workspace, Novelty novelty, double lambda,
                        Solution *solution);
  /* With this too, it is quick on a factor of many levels. May be NULL. */
  const Penalty *penalty;
};

/* A default grid is fine for the first FINE_GRID_SIZE values, and then takes
 * long strides, for data with little noise. */
enum { FINE_GRID_SIZE = 100, GRID_SIZE = 104 };

/* For code that uses what is peculiar to one of them. */
extern const Solver RIDGE_SOLVER, LASSO_SOLVER, REWEIGHTED_SOLVER,
    LEVELS_SOLVER, NARROWED_SOLVER;

/* NULL if no solver has that name. */
const Solver *find_solver(const char *name);

/* The method, through LEVELS_SOLVER or NARROWED_SOLVER if that is the quicker
 * on this design. */
Method suit_to_levels(Method method, const Design *design);
Method suit_to_width(Method method, const Design *design);

#endif
