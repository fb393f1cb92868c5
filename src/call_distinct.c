#include <limits.h>
#include <string.h>

#include "call.h"
#include "distinct.h"
#include "fill.h"

static Values unpack_values(SEXP x, const size_t n) {
  require_shape((size_t)Rf_xlength(x) == n && n < INT_MAX,
                "values of a matching length");
  switch (TYPEOF(x)) {
    case LGLSXP:
      return (Values){LOGICAL_RO(x), OF_INTS};
    case INTSXP:
      return (Values){INTEGER_RO(x), OF_INTS};
    case STRSXP:
      return (Values){STRING_PTR_RO(x), OF_POINTERS};
    default:
      return (Values){unpack_doubles(x, n), OF_DOUBLES};
  }
}

SEXP call_first_rows(SEXP x, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t n = (size_t)Rf_xlength(x);
  Distinct found = {0};
  find_distinct(&runtime, unpack_values(x, n), n, &found, NULL);
  char *first = runtime.allocate(n + 1, 1);
  for (size_t at = 0; at < found.size; at++) first[found.slots[at]] = 1;
  SEXP out = Rf_allocVector(INTSXP, (R_xlen_t)found.count);
  int *rows = INTEGER(out);
  for (size_t k = 0, row = 0; k < found.count; k++) {
    row = (size_t)((char *)memchr(first + row + 1, 1, n - row) - first);
    rows[k] = (int)row;
  }
  return out;
}

SEXP call_number_rows(SEXP list, SEXP with_ties, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  require_shape(TYPEOF(list) == VECSXP && XLENGTH(list) > 0,
                "at least one column");
  const size_t count = (size_t)XLENGTH(list);
  const size_t n = (size_t)Rf_xlength(VECTOR_ELT(list, 0));
  Values *columns = runtime.allocate(count, sizeof(Values));
  for (size_t j = 0; j < count; j++) {
    columns[j] = unpack_values(VECTOR_ELT(list, (R_xlen_t)j), n);
  }
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
  double *ties = NULL;
  if (unpack_flag(with_ties)) {
    SEXP each = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)count));
    Rf_setAttrib(out, Rf_install("ties"), each);
    UNPROTECT(1);
    ties = REAL(each);
    for (size_t j = 0; j < count; j++) ties[j] = NA_REAL;
  }
  number_rows(&runtime, columns, count, n, INTEGER(out), ties);
  UNPROTECT(1);
  return out;
}

SEXP call_spread_codes(SEXP x, SEXP codes, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t n = (size_t)Rf_xlength(x), count = (size_t)Rf_xlength(codes);
  Distinct found = {.codes = unpack_integers(codes, count, INT_MIN, INT_MAX),
                    .n_codes = count};
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
  find_distinct(&runtime, unpack_values(x, n), n, &found, INTEGER(out));
  require_shape(found.count == count, "a code for each value");
  SHALLOW_DUPLICATE_ATTRIB(out, codes);
  UNPROTECT(1);
  return out;
}

SEXP call_are_numbered(SEXP x) {
  return Rf_ScalarLogical(TYPEOF(x) == INTSXP &&
                          are_numbered(INTEGER_RO(x), (size_t)XLENGTH(x)));
}

SEXP call_int_range(SEXP x) {
  require_shape(TYPEOF(x) == INTSXP, "integers");
  int ends[2];
  find_int_range(INTEGER_RO(x), (size_t)XLENGTH(x), ends);
  SEXP out = Rf_allocVector(REALSXP, 2);
  REAL(out)[0] = ends[0] > ends[1] ? R_PosInf : ends[0];
  REAL(out)[1] = ends[0] > ends[1] ? R_NegInf : ends[1];
  return out;
}

SEXP call_has_int_gaps(SEXP x) {
  require_shape(TYPEOF(x) == INTSXP, "integers");
  return Rf_ScalarLogical(has_int_gaps(INTEGER_RO(x), (size_t)XLENGTH(x)));
}

SEXP call_which_between(SEXP x, SEXP least, SEXP most) {
  const size_t n = (size_t)Rf_xlength(x);
  const Values values = unpack_values(x, n);
  require_shape(values.type != OF_POINTERS, "numbers");
  const double from = unpack_number(least), to = unpack_number(most);
  const size_t count = count_between(values, n, from, to);
  SEXP out = Rf_allocVector(INTSXP, (R_xlen_t)count);
  list_between(values, count, from, to, INTEGER(out));
  return out;
}

SEXP call_list_gaps(SEXP x) {
  const size_t n = (size_t)Rf_xlength(x);
  require_shape(n <= INT_MAX, "positions that fit");
  const double *values = unpack_doubles(x, n);
  int *positions = (int *)R_alloc(n + 1, sizeof(int));
  const size_t count = list_gaps(values, n, positions);
  SEXP out = Rf_allocVector(INTSXP, (R_xlen_t)count);
  if (count > 0) memcpy(INTEGER(out), positions, count * sizeof(int));
  return out;
}

/* The mean, least and most. */
SEXP call_summarise_observed(SEXP x, SEXP weights) {
  const size_t n = (size_t)Rf_xlength(x);
  const Observed found =
      summarise_observed(unpack_doubles(x, n), unpack_optional(weights, n), n);
  SEXP out = Rf_allocVector(REALSXP, 3);
  REAL(out)[0] = found.mean;
  REAL(out)[1] = found.least;
  REAL(out)[2] = found.most;
  return out;
}
