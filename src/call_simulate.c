#include <limits.h>
#include <string.h>

#include "call.h"
#include "coverage.h"
#include "random.h"
#include "simulate.h"

/* Whole numbers, each a branch of the one before. */
static uint64_t unpack_key(SEXP path) {
  const size_t count = (size_t)Rf_xlength(path);
  const int *branch = unpack_integers(path, count, 0, INT_MAX);
  uint64_t key = 0;
  for (size_t k = 0; k < count; k++) key = branch_key(key, (uint64_t)branch[k]);
  return key;
}

/* From gaussian_source() or fixed_source() in R. */
static Truth unpack_truth(const Runtime *runtime, SEXP list) {
  SEXP loadings = get_field(list, "loadings");
  Truth truth = {.key = unpack_key(get_field(list, "key")),
                 .n_rows = unpack_count(get_field(list, "n_rows"))};
  require_shape(truth.n_rows > 0, "at least one row");
  if (Rf_isNull(loadings)) {
    truth.population = unpack_design(runtime, get_field(list, "population"));
    truth.sigma = unpack_number(get_field(list, "sigma"));
    truth.replace = unpack_flag(get_field(list, "replace"));
    truth.p = truth.population.predictors.count;
    require_shape(
        truth.replace || truth.n_rows == truth.population.predictors.n_rows,
        "every row of a fixed design");
  } else {
    truth.loadings = unpack_matrix(loadings, (size_t)Rf_nrows(loadings));
    truth.intercept = unpack_number(get_field(list, "intercept"));
    require_shape(XLENGTH(loadings) > 0, "a loading");
    truth.p = truth.loadings.n_cols - 1;
  }
  return truth;
}

/* A seed for R's own generator. */
SEXP call_branch_seed(SEXP key) {
  return Rf_ScalarInteger((int)(unpack_key(key) >> 33));
}

/* A fold for each unit, at random and as evenly as can be. */
SEXP call_deal(SEXP key, SEXP n_units, SEXP n_folds) {
  const size_t count = unpack_count(n_units);
  const int folds = *unpack_integers(n_folds, 1, 1, INT_MAX);
  Stream stream = {.key = unpack_key(key)};
  SEXP out = Rf_allocVector(INTSXP, (R_xlen_t)count);
  int *fold = INTEGER(out);
  draw_permutation(&stream, fold, count);
  for (size_t i = 0; i < count; i++) fold[i] = fold[i] % folds + 1;
  return out;
}

typedef struct {
  Truth truth;
  const int *replicates;
  DrawScratch *scratch;
  double *const *columns;
} Draws;

static void draw_replicate(const Runtime *runtime, void *context,
                           const size_t k, const size_t worker) {
  const Draws *draws = context;
  draw_rows(runtime, &draws->truth, (size_t)draws->replicates[k],
            draws->scratch + worker, draws->columns, k * draws->truth.n_rows);
}

/* The samples of some replicates, stacked. A fixed design keeps its order. */
SEXP call_draw(SEXP truth, SEXP replicates, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t count = (size_t)Rf_xlength(replicates);
  Draws draws = {.truth = unpack_truth(&runtime, truth),
                 .replicates = unpack_integers(replicates, count, 0, INT_MAX)};
  draws.truth.in_order = !draws.truth.replace;
  const size_t n = draws.truth.n_rows, size = draws.truth.p + 1;
  const double width = (double)max_size(size, draws.truth.loadings.n_rows);
  const size_t workers =
      plan_workers(&runtime, count, (double)n * width * (width + 30));
  draws.scratch = runtime.allocate(workers, sizeof(DrawScratch));
  for (size_t k = 0; k < workers; k++) {
    draws.scratch[k] = new_draw_scratch(&runtime, &draws.truth, true);
  }
  SEXP out = PROTECT(new_columns(count * n, size, &draws.columns));
  run_tasks(&runtime, workers, count, draw_replicate, &draws);
  UNPROTECT(1);
  return out;
}

/* Their outcomes under a family, from the stacked rows' means. */
SEXP call_draw_outcomes(SEXP truth, SEXP replicates, SEXP means, SEXP trials,
                        SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Family family = unpack_family(get_field(truth, "family"));
  const Truth source = {.key = unpack_key(get_field(truth, "key")),
                        .n_rows = unpack_count(get_field(truth, "n_rows")),
                        .sigma = unpack_number(get_field(truth, "sigma"))};
  const size_t count = (size_t)Rf_xlength(replicates), n = source.n_rows;
  const int *replicate = unpack_integers(replicates, count, 0, INT_MAX);
  const double *mean = unpack_doubles(means, count * n),
               *size = unpack_optional(trials, count * n);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)(count * n)));
  for (size_t k = 0; k < count; k++) {
    draw_outcomes(&source, (size_t)replicate[k], &family, mean + k * n,
                  size ? size + k * n : NULL, REAL(out) + k * n);
    allow_interrupt(&runtime);
  }
  UNPROTECT(1);
  return out;
}

static Target unpack_target(SEXP list, const size_t p) {
  SEXP shift = get_field(list, "shift");
  const size_t d = (size_t)Rf_xlength(shift);
  return (Target){
      .map = {unpack_optional(get_field(list, "map"), d * (p + 1)), d, p + 1},
      .shift = unpack_doubles(shift, d),
      .coefficients = unpack_doubles(get_field(list, "coefficients"), p + 1),
      .quantiles = unpack_optional(get_field(list, "quantiles"), p + 2)};
}

/* An unprotected matrix of the batches' sums. */
static SEXP sum_batches(const Runtime *runtime, const Truth *truth,
                        const Method *method, const Target *target, SEXP starts,
                        int *left) {
  const size_t count = (size_t)Rf_xlength(starts);
  const size_t most =
      left ? truth->population.predictors.n_rows / truth->n_rows : INT_MAX;
  const int *start = unpack_integers(starts, count, 0, (int)most);
  require_shape(count > 1 && truth->n_rows > 1, "a batch, and two rows");
  for (size_t k = 1; k < count; k++) {
    require_shape(start[k] > start[k - 1], "batches in order");
  }
  SEXP out = PROTECT(new_matrix(record_length(target), count - 1));
  simulate_batches(runtime, truth, method, target, start, count - 1, left,
                   REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_simulate(SEXP simulation, SEXP starts, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Truth source = unpack_truth(&runtime, get_field(simulation, "source"));
  const Design shape = {
      .predictors.count = source.p,
      .intercept = unpack_flag(get_field(simulation, "intercept"))};
  const Method how =
      unpack_method(&runtime, get_field(simulation, "method"), &shape);
  const Target aim = unpack_target(get_field(simulation, "target"), source.p);
  return sum_batches(&runtime, &source, &how, &aim, starts, NULL);
}

static void unpack_link(SEXP list, const Family *family, Target *target) {
  const size_t d = target->map.n_rows;
  target->family = family;
  target->offset = unpack_optional(get_field(list, "offset"), d);
  target->scale = unpack_doubles(get_field(list, "scale"), d);
  target->refits = unpack_flag(get_field(list, "refits"));
  target->dispersed = unpack_flag(get_field(list, "dispersed"));
  target->firth = (Firth)*unpack_integers(get_field(list, "firth"), 1,
                                          FIRTH_NEVER, FIRTH_ALWAYS);
}

/* The same for a `design` of stacked samples, from R/simulate-stack.R: the
 * `sums`, and which samples are `left` out. */
SEXP call_simulate_stack(SEXP stack, SEXP design, SEXP folds, SEXP left,
                         SEXP starts, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  const size_t count = (size_t)Rf_xlength(left), p = data.predictors.count;
  Truth source = {.n_rows = unpack_count(get_field(stack, "n_rows")),
                  .p = p,
                  .population = data,
                  .stacked = true};
  require_shape(count > 0 && count * source.n_rows == data.predictors.n_rows &&
                    !data.coding && !data.absorbed.codes,
                "whole samples of plain columns");
  if (!Rf_isNull(folds)) {
    source.folds = unpack_integers(folds, data.predictors.n_rows, 1,
                                   (int)count_folds(&source));
  }
  SEXP method = get_field(stack, "method"), target = get_field(stack, "target");
  Target aim = unpack_target(target, p);
  if (data.family) unpack_link(target, data.family, &aim);
  Method how = aim.refits && Rf_isNull(method)
                   ? (Method){.p = p, .intercept = data.intercept}
                   : unpack_method(&runtime, method, &data);
  how.hasty = unpack_flag(get_field(stack, "hasty"));
  const char *names[] = {"sums", "left", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  unpack_integers(left, count, 0, 1);
  SET_VECTOR_ELT(out, 1, Rf_duplicate(left));
  SET_VECTOR_ELT(out, 0,
                 sum_batches(&runtime, &source, &how, &aim, starts,
                             INTEGER(VECTOR_ELT(out, 1))));
  UNPROTECT(1);
  return out;
}

/* The intervals of one sample, for a replicate loop that runs in R. */
SEXP call_coverage(SEXP design, SEXP solution, SEXP truth, SEXP quantiles,
                   SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  const size_t n_rows = data.predictors.n_rows, p = data.predictors.count;
  require_shape(!data.coding && !data.absorbed.codes, "plain columns");
  const Training training = {
      .intercept = data.intercept, .design = &data, .rows = all_rows(n_rows)};
  const Solution chosen = {.coefficients = unpack_doubles(solution, p + 1)};
  Refit refit = new_refit(&runtime, p, n_rows, true);

  const char *names[] = {"given", "covered", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *given = set_doubles(out, 0, p + 1),
         *covered = set_doubles(out, 1, p + 1);
  for (size_t j = 0; j <= p; j++) given[j] = covered[j] = 0;
  check_coverage(&runtime, &training, p, chosen, unpack_doubles(truth, p + 1),
                 unpack_doubles(quantiles, p + 2), &refit, given, covered);
  UNPROTECT(1);
  return out;
}

/* That loop's record. `coverage` is from call_coverage(), or NULL. */
SEXP call_record(SEXP target, SEXP solution, SEXP coverage, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t size = max_size((size_t)Rf_xlength(solution), 1);
  const double *b = unpack_doubles(solution, size);
  const Target aim = unpack_target(target, size - 1);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)record_length(&aim)));
  start_record(runtime.kernel, &aim, (Solution){.coefficients = b}, b[0] != 0,
               REAL(out));
  if (!Rf_isNull(coverage)) {
    memcpy(record_tally(&aim, REAL(out), GIVEN),
           unpack_doubles(get_field(coverage, "given"), size),
           size * sizeof(double));
    memcpy(record_tally(&aim, REAL(out), COVERED),
           unpack_doubles(get_field(coverage, "covered"), size),
           size * sizeof(double));
  }
  UNPROTECT(1);
  return out;
}
