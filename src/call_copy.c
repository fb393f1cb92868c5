/* Copies the columns that a result keeps.
 *
 * Allocating them one by one would cost as much as a tuned lasso, in page
 * faults and garbage collections. So they share one block, and each is a view
 * of its part. To R a view is a plain double vector, and it is saved as one. */

#include "call.h"
/* This one needs Rinternals.h before it. */
#include <R_ext/Altrep.h>
#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

/* A view's first datum is the block, and its second c(start, length). */
static R_altrep_class_t view_class;

static R_xlen_t view_length(SEXP view) {
  return (R_xlen_t)REAL_RO(R_altrep_data2(view))[1];
}

static void *view_values(SEXP view, const Rboolean writable) {
  (void)writable;
  return REAL(R_altrep_data1(view)) +
         (R_xlen_t)REAL_RO(R_altrep_data2(view))[0];
}

static const void *view_values_to_read(SEXP view) {
  return view_values(view, FALSE);
}

void register_views(DllInfo *dll) {
  view_class = R_make_altreal_class("view", "twofold", dll);
  R_set_altrep_Length_method(view_class, view_length);
  R_set_altvec_Dataptr_method(view_class, view_values);
  R_set_altvec_Dataptr_or_null_method(view_class, view_values_to_read);
}

static SEXP new_block_of_doubles(const size_t length) {
  SEXP block = Rf_allocVector(REALSXP, (R_xlen_t)length);
#ifdef MADV_HUGEPAGE
  const uintptr_t page = 1 << 21, start = (uintptr_t)REAL(block);
  const uintptr_t first = (start + page - 1) / page * page;
  const uintptr_t end = start + length * sizeof(double);
  if (end > first) madvise((void *)first, end - first, MADV_HUGEPAGE);
#endif
  return block;
}

typedef struct {
  const double *from;
  size_t start, length;
} Stretch;

typedef struct {
  const Stretch *columns;
  size_t count, n_shares;
  double *block;
} Copy;

/* Each share is consecutive columns, so that threads fault on separate pages.
 */
static void copy_share(const Runtime *runtime, void *context,
                       const size_t share, const size_t worker) {
  (void)runtime, (void)worker;
  const Copy *copy = context;
  const size_t end = (share + 1) * copy->count / copy->n_shares;
  for (size_t j = share * copy->count / copy->n_shares; j < end; j++) {
    const Stretch column = copy->columns[j];
    memcpy(copy->block + column.start, column.from,
           column.length * sizeof(double));
  }
}

SEXP call_copy_columns(SEXP list, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t count = (size_t)Rf_xlength(list);
  require_list(list, count);
  Stretch *columns = runtime.allocate(count, sizeof(Stretch));
  size_t total = 0;
  for (size_t j = 0; j < count; total += columns[j++].length) {
    SEXP column = VECTOR_ELT(list, (R_xlen_t)j);
    const size_t length = (size_t)Rf_xlength(column);
    columns[j] = (Stretch){unpack_doubles(column, length), total, length};
  }
  SEXP block = PROTECT(new_block_of_doubles(total));
  Copy copy = {columns, count, runtime.threads, REAL(block)};
  run_tasks(&runtime, runtime.threads, copy.n_shares, copy_share, &copy);

  SEXP out = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
  for (size_t j = 0; j < count; j++) {
    SEXP place = PROTECT(Rf_allocVector(REALSXP, 2));
    REAL(place)[0] = (double)columns[j].start;
    REAL(place)[1] = (double)columns[j].length;
    SET_VECTOR_ELT(out, (R_xlen_t)j, R_new_altrep(view_class, block, place));
    UNPROTECT(1);
  }
  UNPROTECT(2);
  return out;
}
