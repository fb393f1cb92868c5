#include <limits.h>
#include <string.h>

#include "call.h"
#include "measure.h"
#include "omit.h"
#include "predict.h"
#include "refit.h"
#include "solve_ols.h"

enum { COEFFICIENTS, CENTRE, TRIANGLE, INVERTED, ORTHOGONAL, MEANS, EFFECTS };

static SEXP pack_decomposition(const Decomposition *decomposition) {
  const size_t size = decomposition->size,
               square = size * size * sizeof(double);
  const char *names[] = {"coefficients", "centre", "r",       "inverse",
                         "orthogonal",   "means",  "effects", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  copy_doubles(out, CENTRE, decomposition->centre, size);
  memcpy(set_matrix(out, TRIANGLE, size, size), decomposition->r, square);
  memcpy(set_matrix(out, INVERTED, size, size), decomposition->inverse, square);
  SET_VECTOR_ELT(out, ORTHOGONAL, Rf_ScalarLogical(decomposition->orthogonal));
  UNPROTECT(1);
  return out;
}

SEXP call_least_squares(SEXP design, SEXP refine, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  const size_t size = data.predictors.count + 1;
  const Training training = whole_training(&runtime, &data);
  double *coefficients = new_doubles(&runtime, size);
  SEXP out = PROTECT(pack_decomposition(
      least_squares(&runtime, &training, unpack_flag(refine), coefficients)));
  copy_doubles(out, COEFFICIENTS, coefficients, size);
  SET_VECTOR_ELT(out, MEANS, pack_level_means(training.design));
  if (data.absorbed.codes) {
    double *effects = new_doubles(&runtime, data.absorbed.n_levels + 1);
    find_level_effects(training.design, coefficients,
                       new_doubles(&runtime, size), effects);
    /* Less code 0 and the code of an unseen level. */
    copy_doubles(out, EFFECTS, effects + 1, data.absorbed.n_levels - 1);
  }
  UNPROTECT(1);
  return out;
}

typedef struct {
  Parts parts;
  size_t n_parts, n_rows;
  Job *jobs;
  size_t n_jobs, n_trials;
} Layout;

static Set unpack_set(SEXP set, const Layout *layout) {
  const size_t count = (size_t)Rf_xlength(set);
  const Set parts = {unpack_integers(set, count, 1, (int)layout->n_parts),
                     count};
  const size_t n_rows = count_rows(&layout->parts, parts);
  require_shape(n_rows > 0 && n_rows <= layout->n_rows, "a set with rows");
  return parts;
}

static Job unpack_job(const Runtime *runtime, SEXP job, const Layout *layout) {
  SEXP trains = get_field(job, "trial_trains");
  SEXP tests = get_field(job, "trial_tests");
  const size_t count = (size_t)Rf_xlength(trains);
  require_list(trains, count);
  require_list(tests, count);
  Trial *trials = runtime->allocate(count, sizeof(Trial));
  for (size_t t = 0; t < count; t++) {
    trials[t] =
        (Trial){.train = unpack_set(VECTOR_ELT(trains, (R_xlen_t)t), layout),
                .test = unpack_set(VECTOR_ELT(tests, (R_xlen_t)t), layout)};
  }
  return (Job){.train = unpack_set(get_field(job, "train"), layout),
               .trials = trials,
               .n_trials = count,
               .n_runs = (size_t)*unpack_integers(get_field(job, "n_runs"), 1,
                                                  1, INT_MAX)};
}

/* From R/layout.R. Each vector of labels cuts the rows into its own
 * n_parts parts, which are numbered on from those before. */
static Layout unpack_layout(const Runtime *runtime, SEXP list,
                            const Design *design, const bool wide) {
  SEXP labels = get_field(list, "labels"), jobs = get_field(list, "jobs");
  const size_t n_cuts = (size_t)Rf_xlength(labels);
  const int *sizes =
      unpack_integers(get_field(list, "n_parts"), n_cuts, 1, INT_MAX);
  Layout layout = {.n_rows = design->predictors.n_rows,
                   .n_jobs = (size_t)Rf_xlength(jobs)};
  require_list(labels, n_cuts);
  require_list(jobs, max_size(layout.n_jobs, 1));
  for (size_t k = 0; k < n_cuts; k++) layout.n_parts += (size_t)sizes[k];

  Rows *rows = runtime->allocate(layout.n_parts, sizeof(Rows));
  for (size_t k = 0, first = 0; k < n_cuts; first += (size_t)sizes[k++]) {
    SEXP label = VECTOR_ELT(labels, (R_xlen_t)k);
    rows_by_label(runtime, unpack_integers(label, layout.n_rows, 0, sizes[k]),
                  layout.n_rows, (size_t)sizes[k], rows + first);
  }
  layout.parts = (Parts){
      .design = design,
      .rows = rows,
      .moments = wide || design->absorbed.codes
                     ? NULL
                     : moments_of_parts(runtime, design, rows, layout.n_parts)};
  layout.jobs = runtime->allocate(layout.n_jobs, sizeof(Job));
  for (size_t k = 0; k < layout.n_jobs; k++) {
    layout.jobs[k] =
        unpack_job(runtime, VECTOR_ELT(jobs, (R_xlen_t)k), &layout);
    layout.n_trials += layout.jobs[k].n_trials;
  }
  return layout;
}

static Method unpack_suited(const Runtime *runtime, SEXP method,
                            const Design *design) {
  return suit_to_width(
      suit_to_levels(unpack_method(runtime, method, design), design), design);
}

static const Results *run_layout(const Runtime *runtime, const Method *method,
                                 const Layout *layout, const Trace trace) {
  Loop *loop = new_resample_loop(runtime, method, layout->n_jobs,
                                 layout->n_trials, layout->n_rows, trace);
  return run_resample_loop(runtime, loop, &layout->parts, layout->jobs,
                           layout->n_jobs);
}

/* The layout's first job, with its whole path; NULL if a fit diverged. */
SEXP call_fit_path(SEXP method, SEXP design, SEXP layout, SEXP slopes,
                   SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  const size_t p = data.predictors.count;
  const Method how = unpack_suited(&runtime, method, &data);
  const Layout work = unpack_layout(&runtime, layout, &data, how.wide);
  const Trace trace = unpack_flag(slopes) ? TRACE_SLOPES : TRACE_ERRORS;
  const Results *results = run_layout(&runtime, &how, &work, trace);
  if (!results) return R_NilValue;

  const char *names[] = {
      "grid",         "error", "error_se", "training_error", "n_used",
      "coefficients", "use",   "chosen",   "slopes",         ""};
  const double *path[] = {results->grid, results->error, results->error_se,
                          results->training_error, results->n_used};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const size_t count = results->n_tried[0];
  for (int k = 0; k < 5; k++) {
    memcpy(set_doubles(out, k, count), path[k], count * sizeof(double));
  }
  memcpy(set_doubles(out, 5, p + 1), results->coefficients,
         (p + 1) * sizeof(double));
  double *use = set_doubles(out, 6, p);
  for (size_t j = 0; j < p; j++) use[j] = results->use[j];
  *set_doubles(out, 7, 1) = (double)results->chosen[0] + 1;
  if (trace == TRACE_SLOPES) {
    memcpy(set_matrix(out, 8, p, count), results->slopes,
           p * count * sizeof(double));
  }
  UNPROTECT(1);
  return out;
}

/* Adds to the predictions of each job the mean residual, in each row's level,
 * of its training rows. Any prediction after the first `width` is by job number
 * `common`. */
static void add_level_effects(const Runtime *runtime, const Layout *layout,
                              const double *coefficients,
                              const Prediction *wanted, const size_t width,
                              const size_t common) {
  const Design *design = layout->parts.design;
  const size_t n = layout->n_rows, size = design->absorbed.n_levels + 1;
  double *residuals = new_doubles(runtime, n);
  double *effects = new_doubles(runtime, 2 * size);
  int *index = runtime->allocate(n, sizeof(int));
  for (size_t job = 0; job < layout->n_jobs; job++) {
    const Prediction own = {
        .coefficients = coefficients + job * (design->predictors.count + 1),
        .out = residuals};
    predict_rows(runtime, design, &own, 1);
    for (size_t i = 0; i < n; i++)
      residuals[i] = design->response[i] - residuals[i];
    const Training training = assemble_training(
        &layout->parts, layout->jobs[job].train, true, NULL, index);
    average_by_level(design->absorbed, design->weights, residuals,
                     training.rows, effects + size, effects);
    for (size_t k = 0; k < width + (job + 1 == common); k++) {
      for (size_t i = 0; i < n; i++) {
        if (k < width && (size_t)wanted[k].fold[i] != job + 1) continue;
        wanted[k].out[i] += effects[design->absorbed.codes[i]];
      }
    }
  }
}

/* `cells` has one or more columns of job numbers, with 0 for none. The first
 * two elements of `out` become each row's prediction by each of its jobs, and
 * by job number `target`. */
static void predict_cells(const Runtime *runtime, const Layout *layout,
                          const double *coefficients, SEXP cells, SEXP target,
                          SEXP out) {
  const Design *design = layout->parts.design;
  const size_t n_rows = layout->n_rows, size = design->predictors.count + 1;
  const size_t width = (size_t)Rf_xlength(cells) / n_rows;
  const int *labels =
      unpack_integers(cells, width * n_rows, 0, (int)layout->n_jobs);
  const size_t common =
      (size_t)*unpack_integers(target, 1, 0, (int)layout->n_jobs);
  Prediction *wanted = runtime->allocate(width + 1, sizeof(Prediction));
  double *predicted = set_doubles(out, 0, width * n_rows);
  for (size_t k = 0; k < width; k++) {
    wanted[k] = (Prediction){.coefficients = coefficients,
                             .fold = labels + k * n_rows,
                             .out = predicted + k * n_rows};
  }
  if (common > 0) {
    wanted[width] =
        (Prediction){.coefficients = coefficients + (common - 1) * size,
                     .out = set_doubles(out, 1, n_rows)};
  }
  predict_rows(runtime, design, wanted, width + (common > 0));
  if (design->absorbed.codes) {
    add_level_effects(runtime, layout, coefficients, wanted, width, common);
  }
}

/* What each job makes of the columns, and its predictions as above; NULL if a
 * fit diverged. */
SEXP call_cross_validate(SEXP method, SEXP design, SEXP layout, SEXP cells,
                         SEXP target, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  const size_t p = data.predictors.count;
  const Method how = unpack_suited(&runtime, method, &data);
  const Layout work = unpack_layout(&runtime, layout, &data, how.wide);
  const Results *results = run_layout(&runtime, &how, &work, CHOSEN_ONLY);
  if (!results) return R_NilValue;
  const double *coefficients = results->coefficients;

  const char *names[] = {"predicted", "fitted", "use", "solutions", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *use = set_matrix(out, 2, p, work.n_jobs);
  for (size_t j = 0; j < p * work.n_jobs; j++) use[j] = results->use[j];
  memcpy(set_matrix(out, 3, p + 1, work.n_jobs), coefficients,
         (p + 1) * work.n_jobs * sizeof(double));

  predict_cells(&runtime, &work, coefficients, cells, target, out);
  UNPROTECT(1);
  return out;
}

/* Element k of `out` becomes a list of `count` vectors of `length` NAs. */
static double *const *set_vectors(const Runtime *runtime, SEXP out, const int k,
                                  const size_t count, const size_t length) {
  SEXP list = SET_VECTOR_ELT(out, k, Rf_allocVector(VECSXP, (R_xlen_t)count));
  double **vectors = runtime->allocate(count, sizeof(double *));
  const double missing = NA_REAL;
  for (size_t s = 0; s < count; s++) {
    vectors[s] = set_doubles(list, (int)s, length);
    for (size_t i = 0; i < length; i++) vectors[s][i] = missing;
  }
  return vectors;
}

/* The same two predictions of least squares, as lists with a vector for each
 * set of `omitted` columns; NULL where solve_omissions() gives that. */
SEXP call_cross_omit(SEXP design, SEXP layout, SEXP cells, SEXP target,
                     SEXP omitted, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  require_shape(!data.family && !data.absorbed.codes,
                "no family, and nothing absorbed");
  const size_t count = (size_t)Rf_xlength(omitted);
  require_list(omitted, max_size(count, 1));
  Omission *omissions = runtime.allocate(count, sizeof(Omission));
  for (size_t s = 0; s < count; s++) {
    SEXP columns = VECTOR_ELT(omitted, (R_xlen_t)s);
    const size_t width = (size_t)Rf_xlength(columns);
    omissions[s] = (Omission){
        unpack_integers(columns, width, 1, (int)data.predictors.count), width};
  }
  const Layout work = unpack_layout(&runtime, layout, &data, false);
  const size_t n = work.n_rows, length = (size_t)Rf_xlength(cells) / n * n;
  const int *labels = unpack_integers(cells, length, 0, (int)work.n_jobs);
  const int common = *unpack_integers(target, 1, 0, (int)work.n_jobs);
  const Product *products = solve_omissions(&runtime, &work.parts, work.jobs,
                                            work.n_jobs, omissions, count);
  if (!products) return R_NilValue;

  const char *names[] = {"predicted", "fitted", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *const *predicted = set_vectors(&runtime, out, 0, count, length);
  Rows *rows = runtime.allocate(work.n_jobs, sizeof(Rows));
  for (size_t first = 0; first < length; first += n) {
    rows_by_label(&runtime, labels + first, n, work.n_jobs, rows);
    predict_omissions(&runtime, products, rows, work.n_jobs, predicted, first);
  }
  if (common > 0) {
    *rows = all_rows(n);
    predict_omissions(&runtime, products + common - 1, rows, 1,
                      set_vectors(&runtime, out, 1, count, n), 0);
  }
  UNPROTECT(1);
  return out;
}

/* The same for maximum likelihood, from the `whole` data's solution, on a
 * layout of one cut. A job that gets no solution has NaN. */
SEXP call_refit_jobs(SEXP design, SEXP layout, SEXP cells, SEXP whole,
                     SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design data = unpack_design(&runtime, design);
  const size_t size = data.predictors.count + 1;
  require_shape(data.family && !data.absorbed.codes,
                "a family, and nothing absorbed");
  require_list(get_field(layout, "labels"), 1);
  const Layout work = unpack_layout(&runtime, layout, &data, true);
  const char *names[] = {"predicted", "solutions", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *coefficients = set_matrix(out, 1, size, work.n_jobs);
  refit_jobs(&runtime, &work.parts, work.n_parts,
             INTEGER_RO(VECTOR_ELT(get_field(layout, "labels"), 0)), work.jobs,
             work.n_jobs, unpack_doubles(whole, size), coefficients);
  predict_cells(&runtime, &work, coefficients, cells,
                PROTECT(Rf_ScalarInteger(0)), out);
  UNPROTECT(2);
  return out;
}
