#include "call.h"

SEXP call_kernel_name(SEXP settings) {
  return Rf_mkString(unpack_runtime(settings).kernel->name);
}

/* Whether each element is doubles with no class, dimensions or names. */
SEXP call_are_plain(SEXP list) {
  const R_xlen_t count = Rf_xlength(list);
  require_list(list, (size_t)count);
  SEXP out = PROTECT(Rf_allocVector(LGLSXP, count));
  for (R_xlen_t j = 0; j < count; j++) {
    SEXP x = VECTOR_ELT(list, j);
    LOGICAL(out)
    [j] = TYPEOF(x) == REALSXP && !Rf_isObject(x) &&
          Rf_isNull(Rf_getAttrib(x, R_DimSymbol)) &&
          Rf_isNull(Rf_getAttrib(x, R_NamesSymbol));
  }
  UNPROTECT(1);
  return out;
}

/* A column for each element; 0 and 0 for one that does not hold doubles. */
SEXP call_extremes(SEXP list, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t count = (size_t)Rf_xlength(list);
  require_list(list, count);
  Extremes *columns = runtime.allocate(count, sizeof(Extremes));
  for (size_t j = 0; j < count; j++) {
    SEXP column = VECTOR_ELT(list, (R_xlen_t)j);
    if (TYPEOF(column) != REALSXP) continue;
    columns[j] = (Extremes){.values = REAL_RO(column),
                            .length = (size_t)XLENGTH(column)};
  }
  find_extremes(&runtime, columns, count);
  SEXP out = new_matrix(2, count);
  for (size_t j = 0; j < count; j++) {
    REAL(out)[2 * j] = columns[j].least;
    REAL(out)[2 * j + 1] = columns[j].most;
  }
  return out;
}

SEXP call_predict(SEXP columns, SEXP n_rows, SEXP coefficients, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Columns predictors = unpack_columns(columns, unpack_count(n_rows));
  const double *solution = unpack_doubles(coefficients, predictors.count + 1);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)predictors.n_rows));
  const Prediction wanted = {.coefficients = solution, .out = REAL(out)};
  predict_rows(&runtime, predictors, &wanted, 1);
  UNPROTECT(1);
  return out;
}
