#include <string.h>

#include "absorbed.h"
#include "call.h"
#include "extremes.h"
#include "predict.h"
#include "spline.h"

SEXP call_kernel_name(SEXP settings) {
  return Rf_mkString(unpack_runtime(settings).kernel->name);
}

/* Whether each element is doubles with no class, dimensions or names. */
static bool is_visible_ascii(const unsigned char c) {
  return c > ' ' && c < 127;
}

static bool is_bare_text(SEXP string) {
  const unsigned char *text = (const unsigned char *)CHAR(string);
  const size_t length = (size_t)LENGTH(string);
  for (size_t i = 0; i < length; i++) {
    const bool inner_space = text[i] == ' ' && i > 0 && i + 1 < length;
    if (!is_visible_ascii(text[i]) && !inner_space) return false;
  }
  return length > 0;
}

/* Whether every string is NA, or printable ASCII that neither starts nor ends
 * with a space and is not empty. */
SEXP call_is_tidy(SEXP text) {
  bool tidy = TYPEOF(text) == STRSXP;
  for (R_xlen_t i = 0; tidy && i < XLENGTH(text); i++)
    tidy = is_bare_text(STRING_ELT(text, i));
  return Rf_ScalarLogical(tidy);
}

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

/* The `values` between two `ends`, and the count `below`. NULL if there are
 * more than `most`. */
SEXP call_keep_between(SEXP x, SEXP ends, SEXP most) {
  const size_t n = (size_t)Rf_xlength(x), room = unpack_count(most);
  const double *end = unpack_doubles(ends, 2);
  require_shape(end[0] <= end[1], "rising ends");
  double *kept = (double *)R_alloc(room + 1, sizeof(double));
  size_t below;
  const size_t count =
      keep_between(unpack_doubles(x, n), n, end[0], end[1], room, kept, &below);
  if (count > room) return R_NilValue;
  const char *names[] = {"values", "below", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  copy_doubles(out, 0, kept, count);
  *set_doubles(out, 1, 1) = (double)below;
  UNPROTECT(1);
  return out;
}

/* From read_spline() in R. */
SEXP call_spline_basis(SEXP list, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  SEXP x = get_field(list, "x"), breaks = get_field(list, "breaks");
  const size_t n = (size_t)Rf_xlength(x), n_breaks = (size_t)Rf_xlength(breaks);
  const Spline spline = {unpack_doubles(breaks, n_breaks), n_breaks,
                         unpack_count(get_field(list, "degree")),
                         unpack_flag(get_field(list, "intercept")),
                         unpack_flag(get_field(list, "natural"))};
  require_shape(
      n_breaks > 1 && (spline.natural ? spline.degree == 3 : spline.degree > 0),
      "a spline");
  SEXP out = PROTECT(new_matrix(n, spline_width(&spline)));
  spline_basis(&runtime, &spline, unpack_doubles(x, n), n, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_predict(SEXP columns, SEXP n_rows, SEXP coefficients, SEXP absorbed,
                  SEXP effects, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  Design design = unpack_predictors(&runtime, columns, unpack_count(n_rows));
  const Columns predictors = design.predictors;
  design.absorbed = unpack_codes(absorbed, predictors.n_rows);
  const double *solution = unpack_doubles(coefficients, predictors.count + 1);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)predictors.n_rows));
  const Prediction wanted = {
      .coefficients = solution,
      .out = REAL(out),
      .effects = design.absorbed.codes
                     ? unpack_doubles(effects, design.absorbed.n_levels)
                     : NULL};
  predict_rows(&runtime, &design, &wanted, 1);
  UNPROTECT(1);
  return out;
}

/* A row for each of the source's levels, and one for an unseen level: the
 * weighted mean of its `values`, and its weight. */
SEXP call_average_by_level(SEXP source, SEXP values, SEXP weights) {
  const size_t n_rows = (size_t)Rf_xlength(values);
  const Codes codes = unpack_codes(source, n_rows);
  require_shape(codes.codes != NULL, "codes");
  const size_t size = codes.n_levels + 1;
  double *means = (double *)R_alloc(2 * size, sizeof(double));
  average_by_level(codes, unpack_optional(weights, n_rows),
                   unpack_doubles(values, n_rows), all_rows(n_rows),
                   means + size, means);
  SEXP out = new_matrix(codes.n_levels, 2);
  memcpy(REAL(out), means + 1, codes.n_levels * sizeof(double));
  memcpy(REAL(out) + codes.n_levels, means + size + 1,
         codes.n_levels * sizeof(double));
  return out;
}
