#include <limits.h>

#include "call.h"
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
