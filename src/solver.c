#include "solver.h"

#include <string.h>

extern const Solver OLS_SOLVER, RIDGE_SOLVER, STEPWISE_SOLVER,
    BEST_SUBSET_SOLVER;

static const Solver *const SOLVERS[] = {&OLS_SOLVER, &RIDGE_SOLVER,
                                        &LASSO_SOLVER, &STEPWISE_SOLVER,
                                        &BEST_SUBSET_SOLVER};

const Solver *find_solver(const char *name) {
  for (size_t i = 0; i < sizeof(SOLVERS) / sizeof(SOLVERS[0]); i++) {
    if (strcmp(SOLVERS[i]->name, name) == 0) return SOLVERS[i];
  }
  return NULL;
}
