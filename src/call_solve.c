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

/* Each row's held-out prediction, and its prediction by the fit that leaves
 * out fold `target` (0 for none). */
SEXP call_cross_validate(SEXP solver, SEXP design, SEXP fold, SEXP n_folds,
                         SEXP target, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Solver *method = find_solver(CHAR(Rf_asChar(solver)));
  require_shape(method != NULL, "a known solver");
  const Design data = unpack_design(design);
  const size_t n_rows = data.predictors.n_rows, count = unpack_count(n_folds);
  const size_t size = data.predictors.count + 1;
  const int *labels = unpack_integers(fold, n_rows, 0, (int)count);
  const size_t common = (size_t)*unpack_integers(target, 1, 0, (int)count);
  double *coefficients = new_doubles(&runtime, size * max_size(count, 1));
  cross_validate(&runtime, method, &data, labels, count, coefficients);

  const char *names[] = {"predicted", "fitted", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  Prediction wanted[2] = {{coefficients, labels, set_doubles(out, 0, n_rows)}};
  if (common > 0) {
    wanted[1] = (Prediction){coefficients + (common - 1) * size, NULL,
                             set_doubles(out, 1, n_rows)};
  }
  predict_rows(&runtime, data.predictors, wanted, common > 0 ? 2 : 1);
  UNPROTECT(1);
  return out;
}
