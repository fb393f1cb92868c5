#include <limits.h>

#include "call.h"
#include "chain.h"
#include "timeline.h"

static int *set_integers(SEXP list, const int index, const size_t length) {
  return INTEGER(
      SET_VECTOR_ELT(list, index, Rf_allocVector(INTSXP, (R_xlen_t)length)));
}

SEXP call_fill_timeline(SEXP tick, SEXP first, SEXP span, SEXP unit,
                        SEXP units) {
  const size_t n = (size_t)Rf_xlength(tick);
  Timeline timeline = {unpack_count(units), unpack_count(span), NULL, NULL};
  const size_t size = timeline.units * timeline.span;
  require_shape(n <= INT_MAX && size <= INT_MAX, "places that fit");
  const int *own =
      Rf_isNull(unit) ? NULL : unpack_integers(unit, n, INT_MIN, INT_MAX);
  const char *names[] = {"key", "table", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  timeline.key = set_integers(out, 0, n);
  timeline.table = set_integers(out, 1, size);
  require_shape(fill_timeline(&timeline, unpack_doubles(tick, n),
                              unpack_number(first), own, n),
                "rows within the timeline");
  UNPROTECT(1);
  return out;
}

SEXP call_rows_before(SEXP table, SEXP span, SEXP key, SEXP back) {
  require_shape(TYPEOF(table) == INTSXP && XLENGTH(table) <= INT_MAX &&
                    unpack_count(span) > 0,
                "a table of places");
  const size_t n = (size_t)Rf_xlength(key);
  const int *keys = unpack_integers(key, n, INT_MIN, (int)XLENGTH(table));
  SEXP out = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)n));
  find_rows_before(INTEGER_RO(table), unpack_count(span), keys, n,
                   unpack_count(back), INTEGER(out));
  UNPROTECT(1);
  return out;
}

SEXP call_window_statistics(SEXP lags, SEXP from, SEXP sizes) {
  const size_t n = (size_t)Rf_nrows(lags), width = (size_t)Rf_ncols(lags);
  const double *x = unpack_doubles(lags, n * width);
  const size_t starts = (size_t)Rf_xlength(from);
  const size_t count = (size_t)Rf_xlength(sizes);
  const int *size = unpack_integers(sizes, count, 2, (int)width);
  require_shape(count > 0 && 4 * starts * count <= INT_MAX, "some windows");
  for (size_t k = 1; k < count; k++) {
    require_shape(size[k] > size[k - 1], "rising sizes");
  }
  const int *start =
      unpack_integers(from, starts, 1, (int)width - size[count - 1] + 1);
  double *sorted = (double *)R_alloc(width, sizeof(double));
  SEXP out = Rf_allocMatrix(REALSXP, (int)n, (int)(4 * starts * count));
  for (size_t j = 0; j < starts; j++) {
    for (size_t i = 0; i < n; i++) {
      summarise_windows(x + n * (size_t)(start[j] - 1) + i, n, size, count,
                        sorted, REAL(out) + n * j + i, n * starts);
    }
  }
  return out;
}

static Chain unpack_chain(const Runtime *runtime, SEXP list, const size_t n) {
  require_shape(TYPEOF(list) == VECSXP && n <= INT_MAX, "a list of links");
  const size_t count = (size_t)XLENGTH(list);
  const int **links = runtime->allocate(count + 1, sizeof(int *));
  for (size_t j = 0; j < count; j++) {
    links[j] =
        unpack_integers(VECTOR_ELT(list, (R_xlen_t)j), n, INT_MIN, (int)n);
  }
  return (Chain){links, count, n};
}

SEXP call_trace_chain(SEXP links, SEXP flags, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  require_shape(TYPEOF(flags) == LGLSXP, "flags");
  const Chain chain = unpack_chain(&runtime, links, (size_t)XLENGTH(flags));
  SEXP out = PROTECT(Rf_duplicate(flags));
  trace_chain(&runtime, chain, LOGICAL(out), NULL);
  UNPROTECT(1);
  return out;
}

SEXP call_sum_along_chain(SEXP links, SEXP slopes, SEXP values, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  require_shape(TYPEOF(values) == REALSXP, "doubles");
  const Chain chain = unpack_chain(&runtime, links, (size_t)XLENGTH(values));
  SEXP out = PROTECT(Rf_duplicate(values));
  sum_along_chain(&runtime, chain, unpack_doubles(slopes, chain.n_links),
                  NA_REAL, REAL(out));
  UNPROTECT(1);
  return out;
}
