#include "tuning.h"

#include <math.h>

#include "penalised.h"
#include "triangle.h"

/* A search ends after a stage if the error has risen at each of the last RISING
 * penalties, and is above its least by the losses of CLEAR_RISE rows. */
enum { STAGED_COLUMNS = 200, RISING = 8 };
static const double STAGED_VALUES = 1e6, CLEAR_RISE = 20;

/* Chance leaves a column under CLOSE_SHARE once in a million at LEAST_DF. */
static const double CLOSE_SHARE = 0.03, EXACT_SHARE = 1e-11;
enum { LEAST_DF = 10 };

/* Penalties in the first stage of the fine grid, and in each later one. Every
 * stage starts its trials afresh, so they are few. */
typedef struct {
  size_t first, later;
} Stages;

/* Small penalties cost the most by far where they nearly interpolate the rows,
 * but for ridge by least squares. Lambda then falls to about 0.4 of itself in a
 * later stage. Under a family they are dear on any large data. */
static Stages plan_stages(const Method *method, const size_t n_rows) {
  const Stages whole = {FINE_GRID_SIZE, 0};
  if (method->grid || method->p < STAGED_COLUMNS || method->wide) return whole;
  if (!method->inner && method->solver != &LASSO_SOLVER) return whole;
  if (method->options[STANDARDIZE] == 0) return whole;
  if (n_rows <= 3 * method->p) return (Stages){30, 10};
  const bool large = (double)n_rows * (double)method->p >= STAGED_VALUES;
  return method->inner && large ? (Stages){50, 50} : whole;
}

/* Only a small penalty lets a fit use the little by which a column differs from
 * others, so with such a column the error may fall again far down the grid.
 *
 * Cholesky's pivot is what the earlier columns leave of each. By chance alone
 * they leave the share df / n, so the pivot's share over that estimates 1 - R^2
 * in the population. An exact dependence hides nothing, and nor does that of a
 * factor's levels, which each have a column. */
static bool has_close_columns(const Runtime *runtime, const Method *method,
                              const Parts *parts, const Set train) {
  const void *mark = runtime->mark();
  const size_t p = method->p, size = p + 1, n = count_rows(parts, train);
  Moments moments = new_moments(runtime, size);
  assemble_training(parts, train, true, &moments, NULL);
  double *r = moments.cross, *squares = new_doubles(runtime, p);
  for (size_t j = 0; j < p; j++) squares[j] = r[j + j * size];
  const Block scratch = new_block(runtime, p);
  extend_cholesky(runtime, r, (Triangle){r, size, 0}, p, DROP_PIVOT, &scratch);
  bool close = false;
  for (size_t j = 0, df = n - 1; j < p && df >= LEAST_DF && !close; j++) {
    const double left = r[j + j * size] * r[j + j * size];
    if (left <= EXACT_SHARE * squares[j]) continue;
    close = left * (double)n < CLOSE_SHARE * squares[j] * (double)df-- &&
            !(parts->design && is_sparse(parts->design->coding, j));
  }
  runtime->release(mark);
  return close;
}

size_t first_stage(const Runtime *runtime, const Method *method,
                   const Parts *parts, const Job *job) {
  if (method->grid || job->n_trials == 0) return method->n_candidates;
  const Stages stages = plan_stages(method, count_rows(parts, job->train));
  if (stages.later > 0 && parts->moments &&
      !has_close_columns(runtime, method, parts, job->train))
    return stages.first;
  return method->inner || method->wide ? FINE_GRID_SIZE : method->n_candidates;
}

static bool is_past_best(const double *error, const size_t n_tried,
                         const size_t best, const size_t n_rows) {
  for (size_t k = n_tried - RISING; k < n_tried; k++) {
    if (!(error[k] >= error[k - 1])) return false;
  }
  return error[n_tried - 1] > error[best] * (1 + CLEAR_RISE / (double)n_rows);
}

/* Errors closer than this share of the simplest candidate's are tied, and the
 * simpler one wins. */
static const double TIE = 1e-14;

/* Pools the trials' errors, and returns the candidate with the least. The
 * standard error is that of cv.glmnet(). */
static size_t pool(const Method *method, const Job *job, const size_t n_tried,
                   const Misfit *misfits, double *error, double *error_se) {
  const size_t count = method->n_candidates;
  const double folds = (double)job->n_trials / (double)job->n_runs;
  size_t best = 0;
  for (size_t k = 0; k < n_tried; k++) {
    double weight = 0, squares = 0, spread = 0;
    for (size_t t = 0; t < job->n_trials; t++) {
      weight += misfits[k + t * count].weight;
      squares += misfits[k + t * count].squares;
    }
    error[k] = squares / weight;
    for (size_t t = 0; t < job->n_trials; t++) {
      const Misfit misfit = misfits[k + t * count];
      const double gap = misfit.squares / misfit.weight - error[k];
      spread += misfit.weight * gap * gap;
    }
    error_se[k] = folds > 1 ? sqrt(spread / weight / (folds - 1)) : 0;
    if (isinf(error[k])) error_se[k] = INFINITY;
    if (error[k] < error[best]) best = k;
  }
  return best;
}

void choose_candidate(const Method *method, const Job *job, const size_t n_rows,
                      const Misfit *misfits, const size_t k,
                      const Results *results) {
  const size_t count = method->n_candidates;
  size_t *chosen = results->chosen + k, *n_tried = results->n_tried + k;
  double *error = results->error + k * count,
         *se = results->error_se + k * count;
  *chosen = 0;
  if (job->n_trials == 0) return;
  const size_t best = pool(method, job, *n_tried, misfits, error, se);
  const double good_enough = error[best] +
                             TIE * error[isinf(error[0]) ? best : 0] +
                             (method->one_se ? se[best] : 0);
  while (*chosen < best && error[*chosen] > good_enough) ++*chosen;
  const size_t length = plan_stages(method, n_rows).later;
  if (length > 0 && *n_tried < FINE_GRID_SIZE) {
    if (is_past_best(error, *n_tried, best, n_rows)) return;
    /* An error that has long been level will stay so. */
    const bool level = best + 2 * length < *n_tried;
    *n_tried = level ? FINE_GRID_SIZE : *n_tried + length;
  } else if (best + 1 == *n_tried) {
    *n_tried = count;
  }
}
