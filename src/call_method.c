#include <limits.h>

#include "call.h"

static Terms unpack_terms(const Runtime *runtime, SEXP widths, SEXP keep,
                          SEXP margins, const size_t p) {
  const size_t count = (size_t)Rf_xlength(widths);
  const int *width = unpack_integers(widths, count, 0, INT_MAX);
  size_t *first = runtime->allocate(count + 1, sizeof(size_t));
  for (size_t t = 0; t < count; t++) first[t + 1] = first[t] + (size_t)width[t];
  require_shape(first[count] == p, "terms that cover the columns");
  const size_t n_margins = (size_t)Rf_xlength(margins) / 2;
  return (Terms){count, first, unpack_integers(keep, count, 0, 1),
                 unpack_integers(margins, 2 * n_margins, 0, (int)count - 1),
                 n_margins};
}

Method unpack_method(const Runtime *runtime, SEXP method, const size_t p,
                     const bool intercept) {
  require_list(method, 8);
  const Solver *solver = find_solver(CHAR(Rf_asChar(VECTOR_ELT(method, 0))));
  require_shape(solver != NULL, "a known solver");
  SEXP grid = VECTOR_ELT(method, 5);
  const size_t count = (size_t)Rf_xlength(grid);
  require_shape(count > 0 || solver->default_grid, "a grid");
  const Method unpacked = {
      .solver = solver,
      .p = p,
      .intercept = intercept,
      .wide = unpack_flag(VECTOR_ELT(method, 7)),
      .terms = unpack_terms(runtime, VECTOR_ELT(method, 2),
                            VECTOR_ELT(method, 3), VECTOR_ELT(method, 4), p),
      .options = unpack_doubles(VECTOR_ELT(method, 1), solver->n_options),
      .grid = count > 0 ? unpack_doubles(grid, count) : NULL,
      .n_candidates = count > 0 ? count : GRID_SIZE,
      .one_se = unpack_flag(VECTOR_ELT(method, 6))};
  require_shape(!solver->accepts || solver->accepts(&unpacked),
                "settings that the solver accepts");
  return unpacked;
}
