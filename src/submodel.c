#include "submodel.h"

#include <math.h>
#include <string.h>

#include "excerpt.h"
#include "outcomes.h"
#include "predict.h"
#include "search.h"
#include "theta.h"

enum { MOST_STEPS = 100, MOST_HALVINGS = 60, MOST_TURNS = 100 };

/* A fit ends within this many times what its next step promises. */
static const double SAFETY = 10;

Submodel new_submodel(const Runtime *runtime, const Likelihood *likelihood,
                      const size_t n_rows) {
  const Method *method = &likelihood->method;
  return (Submodel){.columns = runtime->allocate(method->p, sizeof(bool)),
                    .point = new_point(runtime, method, n_rows)};
}

Likelihood *new_likelihood(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  Likelihood *own = runtime->allocate(1, sizeof(Likelihood));
  *own = (Likelihood){.method = *method,
                      .design = *method->design,
                      .family = *method->design->family,
                      .means = new_doubles(runtime, n_rows)};
  own->design.family = &own->family;
  own->method.design = &own->design;
  own->method.solver = NULL;
  own->model = new_quadratic(runtime, &own->method, n_rows);
  own->information = new_information(runtime, own->model, n_rows);
  own->flat = new_submodel(runtime, own, n_rows);
  own->next = new_submodel(runtime, own, n_rows);
  for (size_t k = 0; k < MOST_BATCHED; k++)
    own->batch[k] = new_submodel(runtime, own, n_rows);
  return own;
}

void copy_columns(const Likelihood *likelihood, const Submodel *from,
                  Submodel *to) {
  memcpy(to->columns, from->columns, likelihood->method.p * sizeof(bool));
}

void mark_term(const Likelihood *likelihood, const size_t term, const bool in,
               Submodel *submodel) {
  const size_t *first = likelihood->method.terms.first + term;
  for (size_t j = first[0]; j < first[1]; j++) submodel->columns[j] = in;
}

/* Gives `count` submodels in a row the deviance and gradient of their
 * coefficients, at the theta of `like`. */
static void judge(const Runtime *runtime, Likelihood *likelihood,
                  const Submodel *like, Submodel *submodels,
                  const size_t count) {
  Point *points[MOST_BATCHED];
  use_theta(likelihood, like->theta);
  for (size_t k = 0; k < count; k++) {
    submodels[k].theta = like->theta;
    submodels[k].beyond = like->beyond;
    submodels[k].serial = ++likelihood->clock;
    points[k] = &submodels[k].point;
    if (likelihood->method.wide)
      place_point(runtime->kernel, likelihood->model, points[k]);
  }
  judge_points(runtime, likelihood->model, points, count);
}

bool start_likelihood(const Runtime *runtime, Likelihood *likelihood,
                      const Training *training) {
  Submodel *flat = &likelihood->flat;
  bool at_end;
  use_theta(likelihood, flat->theta = INFINITY);
  flat->serial = ++likelihood->clock;
  flat->point.coefficients[0] =
      training->intercept
          ? flat_intercept(&likelihood->design, training->rows, &at_end)
          : 0;
  if (!start_quadratic(runtime, likelihood->model, training, &flat->point))
    return false;
  take_information(runtime->kernel, likelihood->information, flat->columns);
  likelihood->weighed = flat->serial;
  return true;
}

void weigh_at(const Runtime *runtime, Likelihood *likelihood,
              const Submodel *submodel) {
  if (likelihood->weighed == submodel->serial) return;
  likelihood->weighed = submodel->serial;
  use_theta(likelihood, submodel->theta);
  reweigh_quadratic(runtime, likelihood->model, submodel->point.coefficients);
  take_information(runtime->kernel, likelihood->information, submodel->columns);
}

/* Newton's step from one submodel's point, on the columns of `within`. */
static double step(const Runtime *runtime, Likelihood *likelihood,
                   const Submodel *from, const Submodel *within, Submodel *to) {
  return step_within(runtime->kernel, likelihood->information, &from->point,
                     within->columns, to->point.coefficients);
}

static bool drops_any(const Likelihood *likelihood, const Submodel *parent,
                      const Submodel *child) {
  for (size_t j = 0; j < likelihood->method.p; j++) {
    if (parent->columns[j] && !child->columns[j]) return true;
  }
  return false;
}

Outlook outlook_of(const Submodel *submodel) {
  const double deviance = submodel->point.deviance;
  if (!isfinite(deviance + submodel->left)) return (Outlook){INFINITY, 0};
  return (Outlook){fmax(deviance - submodel->left, 0),
                   fmax(deviance - SAFETY * submodel->left, 0)};
}

static bool adds_numbers(const Likelihood *likelihood, const Submodel *parent,
                         const Submodel *child) {
  const Design *design = &likelihood->design;
  for (size_t j = 0; j < likelihood->method.p; j++) {
    if (child->columns[j] && !parent->columns[j] &&
        (design->predictors.column[j] ||
         design->coding->column[j].source.multiplier))
      return true;
  }
  return false;
}

/* The least deviance within reach, after a step from `before`. Among new
 * `numbers`, a row far out can hide what the other rows would gain. The step
 * then breaks its promise, or leaves much to do. A factor has no such row, but
 * a level that it separates keeps a little more than the next step promises. */
static double least_after(const Submodel *submodel, const bool numbers,
                          const double before, const double promised) {
  const double gain = before - submodel->point.deviance;
  const double least = outlook_of(submodel).least;
  if (submodel->left <= 0.004 * promised &&
      fabs(gain - promised) <= 0.08 * promised)
    return least;
  return numbers ? 0 : fmax(least - 0.05 * promised, 0);
}

void probe_batch(const Runtime *runtime, Likelihood *likelihood,
                 const Submodel *parent, const size_t count,
                 Outlook *outlooks) {
  Submodel *batch = likelihood->batch;
  double promised[MOST_BATCHED];
  weigh_at(runtime, likelihood, parent);
  for (size_t k = 0; k < count; k++)
    promised[k] = step(runtime, likelihood, parent, batch + k, batch + k);
  judge(runtime, likelihood, parent, batch, count);
  for (size_t k = count; k-- > 0;) {
    Submodel *child = batch + k;
    child->left = step(runtime, likelihood, child, child, &likelihood->next);
    outlooks[k] = outlook_of(child);
    if (drops_any(likelihood, parent, child)) {
      outlooks[k].least = fmax(outlooks[k].least, outlook_of(parent).least);
    } else {
      outlooks[k].least =
          least_after(child, adds_numbers(likelihood, parent, child),
                      parent->point.deviance, promised[k]);
    }
  }
}

/* The size of deviance that tolerances are shares of. */
static double scale_of(const Likelihood *likelihood, const Submodel *submodel) {
  const double flat = likelihood->flat.point.deviance;
  const bool any_scale = has_option(likelihood, DISPERSED) &&
                         likelihood->family.variance != BINOMIAL;
  return submodel->point.deviance +
         (any_scale ? 1e-10 * flat
                    : fmin(flat, (double)likelihood->model->rows.count));
}

/* Moves the submodel towards `next` until the deviance falls, and returns the
 * share of the way: 0 if it never does. */
static double advance(const Runtime *runtime, Likelihood *likelihood,
                      Submodel *submodel) {
  Submodel *next = &likelihood->next;
  const double *from = submodel->point.coefficients;
  const bool slight = submodel->left < 1e-8 * scale_of(likelihood, submodel);
  double *to = next->point.coefficients, share = 1;
  for (int i = 0; i < MOST_HALVINGS; i++, share /= 2) {
    judge(runtime, likelihood, submodel, next, 1);
    const double rise = next->point.deviance - submodel->point.deviance;
    if (rise < 0 || (slight && rise < 1e-7 * scale_of(likelihood, submodel))) {
      copy_columns(likelihood, submodel, next);
      next->left = 0;
      swap_submodels(submodel, next);
      return share;
    }
    for (size_t j = 0; j <= likelihood->method.p; j++)
      to[j] = (to[j] + from[j]) / 2;
  }
  return 0;
}

/* Steps from a judged point. False if they jam, or never settle. */
static bool settle(const Runtime *runtime, Likelihood *likelihood,
                   const double tolerance, const double cutoff,
                   const bool numbers, Submodel *submodel) {
  Submodel *next = &likelihood->next;
  const double patience = 3 + reweighing_cost(likelihood->model) / 3;
  double promised = INFINITY, before = 0, share = 1;
  for (int i = 0; i < MOST_STEPS && may_continue(runtime); i++) {
    const double enough = tolerance * scale_of(likelihood, submodel);
    submodel->left = step(runtime, likelihood, submodel, submodel, next);
    if (submodel->left <= enough ||
        (i > 0 && least_after(submodel, numbers, before, promised) > cutoff)) {
      return true;
    }
    const double rate = submodel->left / promised;
    if (share < 1 || !(rate < 0.1) ||
        log(enough / submodel->left) / log(rate) > patience) {
      weigh_at(runtime, likelihood, submodel);
      submodel->left = step(runtime, likelihood, submodel, submodel, next);
    }
    const bool fresh = likelihood->weighed == submodel->serial;
    promised = submodel->left;
    before = submodel->point.deviance;
    share = advance(runtime, likelihood, submodel);
    if (share == 0 && fresh) break;
  }
  submodel->left = 0;
  return false;
}

static void start_from(const Likelihood *likelihood, const Submodel *from,
                       Submodel *to) {
  const size_t size = (likelihood->method.p + 1) * sizeof(double);
  memcpy(to->point.coefficients, from->point.coefficients, size);
  memcpy(to->point.raw_gradient, from->point.raw_gradient, size);
  memcpy(to->point.gradient, from->point.gradient,
         likelihood->model->length * sizeof(double));
  *to = (Submodel){to->columns, to->point,    0,
                   from->theta, from->beyond, from->serial};
  to->point.deviance = from->point.deviance;
}

/* Far out in a tail, as under separation, the parent may be a worse start than
 * none. */
void fit_submodel(const Runtime *runtime, Likelihood *likelihood,
                  const Submodel *parent, const double tolerance,
                  const double cutoff, Submodel *child) {
  const Submodel *flat = &likelihood->flat;
  weigh_at(runtime, likelihood, parent);
  const bool drops = drops_any(likelihood, parent, child),
             numbers = adds_numbers(likelihood, parent, child);
  if (drops) {
    step(runtime, likelihood, parent, child, child);
    judge(runtime, likelihood, parent, child, 1);
  } else {
    start_from(likelihood, parent, child);
  }
  if ((!drops || child->point.deviance <= flat->point.deviance) &&
      (settle(runtime, likelihood, tolerance, cutoff, numbers, child) ||
       !drops)) {
    return;
  }
  start_from(likelihood, flat, child);
  judge(runtime, likelihood, parent, child, 1);
  weigh_at(runtime, likelihood, child);
  settle(runtime, likelihood, tolerance, cutoff, true, child);
}

/* The coefficients and theta are orthogonal, so turns between them soon settle.
 */
void finish_submodel(const Runtime *runtime, Likelihood *likelihood,
                     const double tolerance, Submodel *submodel) {
  const Design *design = &likelihood->design;
  const Rows rows = likelihood->model->rows;
  for (int turn = 0; turn < MOST_TURNS && may_continue(runtime); turn++) {
    if (submodel->left > tolerance * scale_of(likelihood, submodel) || turn > 0)
      settle(runtime, likelihood, tolerance, INFINITY, true, submodel);
    if (!has_option(likelihood, OWN_THETA)) return;
    find_means(runtime->kernel, likelihood, submodel);
    const double last = submodel->theta,
                 theta = estimate_theta(design, rows, likelihood->means, last);
    if (theta == last || fabs(log(theta / last)) < sqrt(tolerance) / 10) return;
    submodel->theta = theta;
    submodel->beyond = theta_misfit(design, rows, theta);
    judge(runtime, likelihood, submodel, submodel, 1);
    if (!(fabs(log(theta / last)) < 0.5))
      weigh_at(runtime, likelihood, submodel);
  }
}

/* A bound on the root mean square of the change in the linear predictor. */
static double distance(const Likelihood *likelihood, const Submodel *from,
                       const Submodel *to) {
  const Quadratic *model = likelihood->model;
  const double *a = from->point.coefficients, *b = to->point.coefficients;
  double shift = b[0] - a[0], sum = 0;
  for (size_t j = 0; j < likelihood->method.p; j++) {
    const double change = b[1 + j] - a[1 + j];
    shift += change * model->spreads[j].mean;
    sum += fabs(change) *
           sqrt(model->spreads[j].centred / model->training.prior_weight);
  }
  const double unit = likelihood->family.link->unitless
                          ? 1
                          : fabs(likelihood->flat.point.coefficients[0]);
  return (sum + fabs(shift)) / unit;
}

/* Full steps square a distance that is this small, unless the rows are
 * separated: those never stop moving. */
Status hand_over_submodel(const Runtime *runtime, Likelihood *likelihood,
                          const Submodel *submodel, const Use *use,
                          const Path *path, const size_t k) {
  const double enough = k == path->kept ? 1e-6 : 1e-4;
  const Submodel *from = submodel;
  Submodel *to = likelihood->batch;
  bool settled = false;
  if (!may_continue(runtime)) return NEEDS_TIME;
  for (int i = 0; i < 3 && !settled && isfinite(from->point.deviance); i++) {
    to = likelihood->batch + i;
    for (size_t j = 0; j < likelihood->method.p; j++)
      to->columns[j] = use[j] == USED;
    weigh_at(runtime, likelihood, from);
    step(runtime, likelihood, from, to, to);
    settled = distance(likelihood, from, to) < enough;
    if (!settled) judge(runtime, likelihood, from, to, 1);
    from = to;
  }
  if (!settled) {
    if (!runtime->allocate) return NEEDS_TIME;
    const Ending ending = fit_excerpt(
        runtime, &likelihood->design, likelihood->model->rows, to->columns,
        has_option(likelihood, MAY_REDUCE_BIAS), to->point.coefficients);
    if (ending > DEPENDENT && k == path->kept) return DIVERGED;
    if (ending != CONVERGED && !isfinite(to->point.deviance))
      start_from(likelihood, submodel, to);
  }
  path->receive(path->context, k, (Solution){to->point.coefficients, use});
  return SOLVED;
}
