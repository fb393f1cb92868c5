#ifndef TWOFOLD_SPLINE_H
#define TWOFOLD_SPLINE_H

/* The bases of R's splines::bs() and ns(). */

#include "runtime.h"

typedef struct {
  /* The lower boundary, the inner knots in order, and the upper boundary. Inner
   * knots may equal each other, but not a boundary. */
  const double *breaks;
  size_t n_breaks, degree;
  bool intercept;
  bool natural; /* cubic, and a straight line beyond the boundaries */
} Spline;

static inline size_t spline_width(const Spline *spline) {
  return spline->n_breaks + spline->degree + spline->intercept -
         (spline->natural ? 4 : 2);
}

/* Writes the n x spline_width() basis by columns. A gap in `x` is handed on to
 * its row. */
void spline_basis(const Runtime *runtime, const Spline *spline, const double *x,
                  size_t n, double *out);

#endif
