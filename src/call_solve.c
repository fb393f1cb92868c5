#include <string.h>

#include "call.h"
#include "resample.h"
#include "solve_ols.h"

SEXP call_least_squares(SEXP design, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(design);
  const size_t size = data.predictors.count + 1;
  const char *names[] = {"coefficients", "centre",     "r",
                         "inverse",      "orthogonal", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));

  const Factor *factor = ols_factor(
      solve_all_rows(&runtime, &OLS_SOLVER, &data, set_doubles(out, 0, size)));
  const size_t square = size * size * sizeof(double);
  memcpy(set_doubles(out, 1, size), factor->centre, size * sizeof(double));
  memcpy(set_matrix(out, 2, size, size), factor->r, square);
  memcpy(set_matrix(out, 3, size, size), factor->inverse, square);
  SET_VECTOR_ELT(out, 4, Rf_ScalarLogical(factor->orthogonal));
  UNPROTECT(1);
  return out;
}

SEXP call_cross_validate(SEXP solver, SEXP design, SEXP fold, SEXP n_folds,
                         SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Solver *method = find_solver(CHAR(Rf_asChar(solver)));
  require_shape(method != NULL, "a known solver");
  const Design data = unpack_design(design);
  const size_t n_rows = data.predictors.n_rows, count = unpack_count(n_folds);
  const int *labels = unpack_integers(fold, n_rows, 0, (int)count);

  const char *names[] = {"coefficients", "predicted", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *coefficients = set_matrix(out, 0, data.predictors.count + 1, count);
  cross_validate(&runtime, method, &data, labels, count, coefficients,
                 set_doubles(out, 1, n_rows));
  UNPROTECT(1);
  return out;
}
