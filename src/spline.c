/* Between two breaks every column of a basis is a polynomial, so a row costs a
 * search and Horner's rule. Piece k serves the x that have k breaks at or below
 * them, and is written in powers of x less the last of those (for piece 0, the
 * first break). What is 0 at a break is then exactly 0, as it is in R. */

#include "spline.h"

#include <math.h>
#include <string.h>

enum { STRIP = 1024 };

typedef struct {
  const Spline *spline;
  size_t order, n_splines;
  double *terms; /* by piece, then B-spline, then power */
  const double *x;
  size_t n;
  double *out;
} Pieces;

static double *polynomial(const Pieces *p, const size_t piece, const size_t j) {
  return p->terms + (piece * p->n_splines + j) * p->order;
}

static double origin(const Spline *s, const size_t piece) {
  return s->breaks[piece - (piece > 0)];
}

/* The knots t are the breaks, with each boundary `degree` more times. */
static double knot(const Spline *s, const size_t i) {
  return s->breaks[min_size(i - min_size(i, s->degree), s->n_breaks - 1)];
}

/* Cox and de Boor's recursion, on polynomials. From one degree d - 1 to the
 * next, B[j] keeps the share (x - t[j]) / (t[j + d] - t[j]) of itself, and
 * gives the rest to B[j - 1]. The outer pieces continue their neighbours. */
static void expand_piece(const Pieces *p, const size_t piece) {
  const Spline *s = p->spline;
  const size_t last =
      s->degree + min_size(piece - (piece > 0), s->n_breaks - 2);
  if (knot(s, last) == knot(s, last + 1)) return;
  const double at = origin(s, piece);
  polynomial(p, piece, last)[0] = 1;
  for (size_t d = 1; d <= s->degree; d++) {
    for (size_t j = last + 1 - d; j <= last; j++) {
      double *own = polynomial(p, piece, j), *before = own - p->order;
      const double from = knot(s, j), to = knot(s, j + d);
      for (size_t k = d + 1; k-- > 0;) {
        const double lower = k > 0 ? own[k - 1] : 0;
        before[k] += (own[k] * (to - at) - lower) / (to - from);
        own[k] = (own[k] * (at - from) + lower) / (to - from);
      }
    }
  }
}

/* Reflects the B-splines from `first` on, so that only that one has a second
 * derivative at the origin of `piece`. The signs are those of R's qr(). */
static void reflect(const Pieces *p, const size_t piece, const size_t first,
                    double *v) {
  double norm = 0;
  for (size_t j = first; j < p->n_splines; j++) {
    v[j] = polynomial(p, piece, j)[2];
    norm = hypot(norm, v[j]);
  }
  if (v[first] < 0) norm = -norm;
  for (size_t j = first; j < p->n_splines; j++) v[j] /= norm;
  v[first] += 1;
  for (size_t each = 0; each <= p->spline->n_breaks; each++) {
    for (size_t k = 0; k < p->order; k++) {
      double dot = 0;
      for (size_t j = first; j < p->n_splines; j++)
        dot += v[j] * polynomial(p, each, j)[k];
      for (size_t j = first; j < p->n_splines; j++)
        polynomial(p, each, j)[k] -= dot / v[first] * v[j];
    }
  }
}

/* Two reflections leave all the curvature at the boundaries to the first two
 * B-splines. The others are the natural basis. */
static void make_natural(const Runtime *runtime, const Pieces *p) {
  const size_t first = !p->spline->intercept, upper = p->spline->n_breaks;
  double *v = new_doubles(runtime, p->n_splines);
  reflect(p, 0, first, v);
  reflect(p, upper, first + 1, v);
  for (size_t j = 0; j < p->n_splines; j++) {
    memset(polynomial(p, 0, j) + 2, 0, 2 * sizeof(double));
    memset(polynomial(p, upper, j) + 2, 0, 2 * sizeof(double));
  }
}

static void evaluate_strip(const Runtime *runtime, void *context,
                           const size_t strip, const size_t worker) {
  (void)runtime, (void)worker;
  const Pieces *p = context;
  const Spline *s = p->spline;
  const size_t start = strip * STRIP, count = min_size(STRIP, p->n - start);
  const size_t width = spline_width(s), order = p->order;
  const double *terms[STRIP];
  double u[STRIP];
  for (size_t i = 0; i < count; i++) {
    const double x = p->x[start + i];
    size_t piece = 0;
    for (size_t k = 0; k < s->n_breaks; k++) piece += s->breaks[k] <= x;
    terms[i] = polynomial(p, piece, p->n_splines - width);
    u[i] = x - origin(s, piece);
  }
  for (size_t j = 0; j < width; j++) {
    double *out = p->out + j * p->n + start;
    for (size_t i = 0; i < count; i++) {
      const double *c = terms[i] + j * order;
      double sum = c[order - 1];
      for (size_t k = order - 1; k-- > 0;) sum = sum * u[i] + c[k];
      out[i] = sum;
    }
  }
}

void spline_basis(const Runtime *runtime, const Spline *spline, const double *x,
                  const size_t n, double *out) {
  const size_t order = spline->degree + 1, n_pieces = spline->n_breaks + 1;
  const size_t n_splines = spline->n_breaks + order - 2;
  double *terms = new_doubles(runtime, n_pieces * n_splines * order);
  Pieces pieces = {spline, order, n_splines, terms, x, n, out};
  for (size_t k = 0; k < n_pieces; k++) expand_piece(&pieces, k);
  if (spline->natural) make_natural(runtime, &pieces);
  const size_t count = (n + STRIP - 1) / STRIP;
  const double cost = (double)(STRIP * n_splines * order);
  run_tasks(runtime, plan_workers(runtime, count, cost), count, evaluate_strip,
            &pieces);
}
