#include "proximal.h"

#include <math.h>
#include <string.h>

#include "outcomes.h"

/* A smaller step that has stopped shrinking is rounding. */
static const double NOISE = 1e-6;

/* Weights that promise no better a rate are of no use. */
static const double STALE = 0.6;

/* A penalty that leaves only what is kept. */
static const double BOUNDLESS = 1e100;

enum { MOST_STEPS = 200, MOST_HALVINGS = 50 };

Proximal *new_proximal(const Runtime *runtime, const Method inner,
                       const size_t n_rows) {
  Proximal *work = runtime->allocate(1, sizeof(Proximal));
  work->method = inner;
  work->model = new_quadratic(runtime, &work->method, n_rows);
  Point *points[] = {&work->anchor, &work->earlier, &work->solution,
                     &work->centre};
  for (size_t k = 0; k < 4; k++)
    *points[k] = new_point(runtime, &inner, n_rows);
  return work;
}

void swap_points(Point *a, Point *b) {
  const Point kept = *a;
  *a = *b;
  *b = kept;
}

static double measure_move(const Proximal *work, const Point *from,
                           const Point *to, const double local_share) {
  const Stride stride = stride_between(work->model, from, to);
  const double local = local_share * stride.local,
               spread = sqrt(stride.squares / work->model->total);
  return (local > spread ? local : spread) / work->unit;
}

double distance_between(const Proximal *work, const Point *from,
                        const Point *to) {
  return measure_move(work, from, to, 0.03);
}

double guess_rate(const Proximal *work, const Point *point) {
  return 0.03 + 0.7 * measure_move(work, &work->centre, point, 1.4);
}

double reach_between(const Proximal *work, const Point *from, const Point *to) {
  return measure_move(work, from, to, 0.5);
}

void move_point(const Kernel *kernel, const Proximal *work,
                const double *coefficients, Point *point) {
  memcpy(point->coefficients, coefficients,
         (work->method.p + 1) * sizeof(double));
  place_point(kernel, work->model, point);
}

void reweigh_at(const Runtime *runtime, Proximal *work, const Point *at) {
  reweigh_quadratic(runtime, work->model, at->coefficients);
  move_point(runtime->kernel, work, at->coefficients, &work->centre);
  replace_point(runtime->kernel, work->model, &work->anchor);
  replace_point(runtime->kernel, work->model, &work->earlier);
  replace_point(runtime->kernel, work->model, &work->solution);
}

Status solve_and_place(const Runtime *runtime, Proximal *work,
                       const double lambda, Point *to) {
  const Status status = solve_quadratic(runtime, work->model, lambda, to);
  place_point(runtime->kernel, work->model, to);
  infer_gradient(runtime->kernel, work->model, to);
  return status;
}

Status step_from(const Runtime *runtime, Proximal *work, const Point *from,
                 const double lambda, Point *to) {
  aim_quadratic(work->model, from, from, 0);
  return solve_and_place(runtime, work, lambda, to);
}

/* Moves the anchor towards `next`, which it overwrites, and returns the share
 * of the way. A full step d lowers the penalty by at least d'H d - d'g, so the
 * objective falls if the deviance bends by less than twice d'H d. */
static double advance(const Runtime *runtime, Proximal *work, Point *next) {
  Point *anchor = &work->anchor;
  const Stride whole = stride_between(work->model, anchor, next);
  const bool slight = distance_between(work, anchor, next) < 100 * NOISE;
  double share = 1;
  for (int i = 0; i < MOST_HALVINGS; i++, share /= 2) {
    judge_points(runtime, work->model, &next, 1);
    const double bend =
        (next->deviance - anchor->deviance) / 2 + share * whole.slope;
    if (bend <= 0.9 * share * whole.squares || (slight && isfinite(bend))) {
      swap_points(anchor, next);
      return share;
    }
    for (size_t j = 0; j <= work->method.p; j++) {
      next->coefficients[j] =
          (next->coefficients[j] + anchor->coefficients[j]) / 2;
    }
    place_point(runtime->kernel, work->model, next);
  }
  return 0;
}

Status solve_surely(const Runtime *runtime, Proximal *work, const double lambda,
                    const double tolerance) {
  double last = INFINITY;
  bool fresh = false;
  work->lambda = work->earlier_lambda = lambda;
  for (int i = 0; i < MOST_STEPS; i++) {
    const Status status =
        step_from(runtime, work, &work->anchor, lambda, &work->solution);
    if (status != SOLVED) return status;
    const double size = distance_between(work, &work->anchor, &work->solution),
                 rate = size / last;
    if (size <= tolerance / 10 ||
        (i > 0 && size * 2 * rate <= tolerance * (1 - rate)) ||
        (fresh && size < NOISE && rate > 0.9)) {
      return SOLVED;
    }
    const double share = advance(runtime, work, &work->solution);
    if (share == 0) return DIVERGED;
    const double left =
        rate > 0 ? log(tolerance / size) / log(fmin(rate, 0.9)) : 0;
    fresh =
        share < 1 || guess_rate(work, &work->anchor) > STALE ||
        (left - 3) * pass_cost(work->model, 1) > reweighing_cost(work->model);
    if (fresh) reweigh_at(runtime, work, &work->anchor);
    last = size;
    if (!may_continue(runtime)) return NEEDS_TIME;
  }
  return DIVERGED;
}

Status start_proximal(const Runtime *runtime, const Training *training,
                      Proximal *work, bool *flat) {
  const Design *design = work->method.design;
  double *b = memset(work->anchor.coefficients, 0,
                     (work->method.p + 1) * sizeof(double));
  const double intercept = flat_intercept(design, training->rows, flat);
  b[0] = training->intercept ? intercept : 0;
  work->unit = design->family->link->unitless ? 1 : fabs(intercept);
  if (!start_quadratic(runtime, work->model, training, &work->anchor))
    return DIVERGED;
  move_point(runtime->kernel, work, b, &work->centre);
  move_point(runtime->kernel, work, b, &work->solution);
  /* Until there is an earlier point, it must at least be finite. */
  move_point(runtime->kernel, work, b, &work->earlier);
  memset(work->earlier.gradient, 0, work->model->length * sizeof(double));
  const Status status =
      *flat ? SOLVED : solve_surely(runtime, work, BOUNDLESS, EXACT);
  work->null_deviance = work->anchor.deviance;
  return status;
}
