#include "call.h"

#include <R_ext/Memory.h>
#include <R_ext/Utils.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "openmp.h"

enum { CACHE_LINE = 64 };

/* R pools small blocks, where AddressSanitizer could not guard them. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { SLACK = 4 * CACHE_LINE };
#else
enum { SLACK = CACHE_LINE };
#endif

void require_shape(const bool condition, const char *expected) {
  if (!condition) Rf_error("Internal error in twofold: expected %s.", expected);
}

/* R frees R_alloc() memory however the call ends. A size is a product of at
 * most two counts below 2^31 and a small constant, so with 64 bits none
 * overflows before it is checked here. */
static void *allocate(const size_t count, const size_t size) {
  require_shape(count <= (SIZE_MAX - SLACK) / size, "a size that fits");
  char *start = R_alloc(count * size + SLACK, 1);
  char *memory = start + CACHE_LINE - (uintptr_t)start % CACHE_LINE;
#ifdef __SANITIZE_ADDRESS__
  ASAN_POISON_MEMORY_REGION(start, count * size + SLACK);
  ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
#endif
  return memset(memory, 0, count * size);
}

static void show_progress(void *listener, const double done) {
  SEXP value = PROTECT(Rf_ScalarReal(done));
  Rf_eval(PROTECT(Rf_lang2((SEXP)listener, value)), R_BaseEnv);
  UNPROTECT(2);
}

Runtime unpack_runtime(SEXP settings) {
  const size_t threads = min_size(unpack_count(get_field(settings, "threads")),
                                  (size_t)omp_get_thread_limit());
  SEXP listener = get_field(settings, "progress");
  return (Runtime){
      .kernel = widest_kernel(unpack_count(get_field(settings, "width"))),
      .threads = max_size(threads, 1),
      .allocate = allocate,
      .mark = vmaxget,
      .release = vmaxset,
      .check_interrupt = R_CheckUserInterrupt,
      .show_progress = Rf_isFunction(listener) ? show_progress : NULL,
      .listener = listener,
      .to = 1};
}

void require_list(SEXP x, const size_t length) {
  require_shape(TYPEOF(x) == VECSXP && (size_t)XLENGTH(x) == length,
                "a list of a matching length");
}

SEXP get_field(SEXP list, const char *name) {
  require_shape(TYPEOF(list) == VECSXP, "a list of fields");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0, count = Rf_xlength(names); k < count; k++) {
    if (strcmp(CHAR(STRING_ELT(names, k)), name) == 0) {
      return VECTOR_ELT(list, k);
    }
  }
  Rf_error("Internal error in twofold: expected the field `%s`.", name);
}

bool unpack_flag(SEXP x) { return Rf_asLogical(x) == TRUE; }

const double *unpack_doubles(SEXP x, const size_t length) {
  require_shape(TYPEOF(x) == REALSXP && (size_t)XLENGTH(x) == length,
                "doubles of a matching length");
  return REAL_RO(x);
}

const double *unpack_optional(SEXP x, const size_t length) {
  return Rf_isNull(x) ? NULL : unpack_doubles(x, length);
}

const int *unpack_integers(SEXP x, const size_t length, const int least,
                           const int most) {
  require_shape(TYPEOF(x) == INTSXP && (size_t)XLENGTH(x) == length,
                "integers of a matching length");
  const int *values = INTEGER_RO(x);
  int outside = 0;
  OMP(simd reduction(| : outside))
  for (size_t i = 0; i < length; i++) {
    outside |= (values[i] < least) | (values[i] > most);
  }
  require_shape(!outside, "integers in range");
  return values;
}

size_t unpack_count(SEXP x) {
  return (size_t)*unpack_integers(x, 1, 0, INT_MAX);
}

double unpack_number(SEXP x) { return *unpack_doubles(x, 1); }

Matrix unpack_matrix(SEXP x, const size_t n_rows) {
  require_shape(Rf_isMatrix(x), "a matrix");
  const size_t n_cols = (size_t)Rf_ncols(x);
  return (Matrix){unpack_doubles(x, n_rows * n_cols), n_rows, n_cols};
}

Columns unpack_columns(SEXP list, const size_t n_rows) {
  require_shape(TYPEOF(list) == VECSXP && n_rows <= INT_MAX,
                "a list of columns");
  const size_t count = (size_t)XLENGTH(list);
  const double **column = allocate(count, sizeof(double *));
  for (size_t j = 0; j < count; j++) {
    column[j] = unpack_doubles(VECTOR_ELT(list, (R_xlen_t)j), n_rows);
  }
  return (Columns){column, n_rows, count};
}

Columns unpack_some_columns(SEXP list) {
  require_shape(TYPEOF(list) == VECSXP && XLENGTH(list) > 0,
                "at least one column");
  return unpack_columns(list, (size_t)Rf_xlength(VECTOR_ELT(list, 0)));
}

SEXP new_matrix(const size_t n_rows, const size_t n_cols) {
  require_shape(n_rows <= INT_MAX && n_cols <= INT_MAX, "a matrix that fits");
  return Rf_allocMatrix(REALSXP, (int)n_rows, (int)n_cols);
}

SEXP new_columns(const size_t n_rows, const size_t count, double *const **out) {
  double **column = allocate(count, sizeof(double *));
  SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
  for (size_t j = 0; j < count; j++) {
    column[j] = set_doubles(list, (int)j, n_rows);
  }
  *out = column;
  UNPROTECT(1);
  return list;
}

double *set_doubles(SEXP list, const int index, const size_t length) {
  SET_VECTOR_ELT(list, index, Rf_allocVector(REALSXP, (R_xlen_t)length));
  return REAL(VECTOR_ELT(list, index));
}

double *set_matrix(SEXP list, const int index, const size_t n_rows,
                   const size_t n_cols) {
  SET_VECTOR_ELT(list, index, new_matrix(n_rows, n_cols));
  return REAL(VECTOR_ELT(list, index));
}

void copy_doubles(SEXP list, const int index, const double *values,
                  const size_t length) {
  memcpy(set_doubles(list, index, length), values, length * sizeof(double));
}
