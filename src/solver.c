#include "solver.h"

#include <string.h>

#include "solve_ols.h"

static const Solver *const SOLVERS[] = {&OLS_SOLVER};

const Solver *find_solver(const char *name) {
  for (size_t i = 0; i < sizeof(SOLVERS) / sizeof(SOLVERS[0]); i++) {
    if (strcmp(SOLVERS[i]->name, name) == 0) return SOLVERS[i];
  }
  return NULL;
}

void *solve_all_rows(const Runtime *runtime, const Solver *solver,
                     const Design *design, double *coefficients) {
  const Rows rows = all_rows(design->predictors.n_rows);
  const Training training = {moments_of_parts(runtime, design, &rows, 1),
                             design->intercept, design, rows};
  void *workspace =
      solver->new_workspace(runtime, design->predictors.count, rows.count);
  solver->solve(runtime, &training, workspace, coefficients);
  return workspace;
}
