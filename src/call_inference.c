#include "basis.h"
#include "bend.h"
#include "call.h"
#include "hat_forms.h"
#include "robust.h"

SEXP call_basis(SEXP design, SEXP centre, SEXP inverse, SEXP keep,
                SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(design);
  const size_t n_rows = data.predictors.n_rows;
  const size_t size = data.predictors.count + 1;
  const Matrix map = unpack_matrix(inverse, size);

  const char *names[] = {"leverage", "columns", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *const *basis = NULL;
  if (unpack_flag(keep)) {
    SET_VECTOR_ELT(out, 1, new_columns(n_rows, map.n_cols, &basis));
  }
  form_basis(&runtime, &data, unpack_doubles(centre, size), map,
             set_doubles(out, 0, n_rows), basis);
  UNPROTECT(1);
  return out;
}

SEXP call_combine(SEXP basis, SEXP m, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Columns q = unpack_basis(basis);
  const Matrix weights = unpack_matrix(m, q.count);
  double *const *columns = NULL;
  SEXP out = PROTECT(new_columns(q.n_rows, weights.n_cols, &columns));
  combine_columns(&runtime, q, weights, columns);
  UNPROTECT(1);
  return out;
}

SEXP call_project(SEXP basis, SEXP others, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Columns q = unpack_basis(basis);
  const Columns u = unpack_columns(others, q.n_rows);
  SEXP out = PROTECT(new_matrix(q.count, u.count));
  project_columns(&runtime, q, u, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_sandwich(SEXP basis, SEXP directions, SEXP spread, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Columns q = unpack_basis(basis);
  const Matrix l = unpack_matrix(directions, q.count);
  SEXP out = PROTECT(new_matrix(l.n_cols, l.n_cols));
  sandwich(&runtime, q, l, unpack_doubles(spread, q.n_rows), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_fourth_moments(SEXP basis, SEXP directions, SEXP sizes,
                         SEXP inflation, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Columns q = unpack_basis(basis);
  const Matrix l = unpack_matrix(directions, q.count);
  const size_t n_groups = (size_t)Rf_xlength(sizes);
  const int *size = unpack_integers(sizes, n_groups, 1, (int)l.n_cols);
  size_t total = 0;
  for (size_t g = 0; g < n_groups; g++) total += (size_t)size[g];
  require_shape(total == l.n_cols, "groups that cover the directions");

  SEXP out = PROTECT(new_matrix(2, n_groups));
  fourth_moments(&runtime, q, l, size, n_groups,
                 unpack_doubles(inflation, q.n_rows), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_hat_forms(SEXP basis, SEXP loadings, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Columns q = unpack_basis(basis);
  const Columns a = unpack_columns(loadings, q.n_rows);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)a.count));
  hat_forms(&runtime, q, a, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_bend_scores(SEXP columns, SEXP residuals) {
  const size_t n = (size_t)Rf_xlength(residuals);
  const Columns x = unpack_columns(columns, n);
  const double *e = unpack_doubles(residuals, n);
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)x.count);
  for (size_t j = 0; j < x.count; j++)
    REAL(out)[j] = bend_score(x.column[j], e, n);
  return out;
}
