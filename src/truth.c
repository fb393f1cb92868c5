#include "truth.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "random.h"

/* A fold's purposes are numbered on from these. */
enum {
  ROWS,
  NOISE,
  SUMMARY,
  ROTATION = SUMMARY + MOST_FOLDS,
  OUTCOMES = ROTATION + MOST_FOLDS
};

static Stream stream_for(const Truth *truth, const size_t replicate,
                         const size_t purpose) {
  return (Stream){branch_key(branch_key(truth->key, replicate), purpose), 0};
}

Rows fold_rows(const Truth *truth, const size_t fold) {
  const size_t n = truth->n_rows, folds = count_folds(truth);
  const size_t first = n * fold / folds;
  return (Rows){NULL, first, n * (fold + 1) / folds - first};
}

bool has_direct_moments(const Truth *truth) {
  return truth->loadings.values &&
         truth->n_rows / MOST_FOLDS > truth->loadings.n_rows;
}

DrawScratch new_draw_scratch(const Runtime *runtime, const Truth *truth,
                             const bool rows) {
  const size_t d = truth->loadings.n_rows, size = truth->p + 1;
  const bool direct = has_direct_moments(truth);
  const size_t at_once =
      direct ? truth->n_rows / MOST_FOLDS + 1 : truth->n_rows;
  return (DrawScratch){
      new_doubles(runtime, rows ? at_once * max_size(d, 1) : 0),
      new_doubles(runtime, direct ? (d + 1) * d : 0),
      new_doubles(runtime, direct ? (d + 1) * size : 0),
      runtime->allocate(size, sizeof(double *)),
      runtime->allocate(d == 0 ? truth->n_rows : 0, sizeof(int))};
}

/* columns[j], from row `first` on, = normals times column j of the loadings */
static void load(const Runtime *runtime, const Matrix loadings,
                 const double *normals, const size_t n_rows,
                 double *const *columns, const size_t first) {
  for (size_t j = 0; j < loadings.n_cols; j++) {
    double *out = columns[j] + first;
    memset(out, 0, n_rows * sizeof(double));
    for (size_t k = 0; k < loadings.n_rows; k++) {
      const double loading = loadings.values[k + j * loadings.n_rows];
      if (loading != 0)
        runtime->kernel->axpy(loading, normals + k * n_rows, out, n_rows);
    }
    allow_interrupt(runtime);
  }
}

/* All that matters of a fold's standard normals, as d + 1 rows: Bartlett's
 * decomposition of their centred cross-products, and then their means. */
static void draw_summary(const Truth *truth, const size_t replicate,
                         const size_t fold, double *summary) {
  const size_t d = truth->loadings.n_rows, m = fold_rows(truth, fold).count;
  Stream stream = stream_for(truth, replicate, SUMMARY + fold);
  for (size_t j = 0; j < d; j++) {
    double *column = summary + j * (d + 1);
    draw_normals(&stream, column, j + 1);
    column[d] = column[j] / sqrt((double)m);
    column[j] = sqrt(draw_chi_squared(&stream, (double)(m - 1 - j)));
  }
}

void draw_moments(const Runtime *runtime, const Truth *truth,
                  const size_t replicate, const DrawScratch *scratch,
                  Moments *folds) {
  const size_t d = truth->loadings.n_rows, size = truth->p + 1;
  double **loaded = scratch->columns;
  for (size_t j = 0; j < size; j++) loaded[j] = scratch->loaded + j * (d + 1);
  for (size_t fold = 0; fold < MOST_FOLDS; fold++) {
    Moments *moments = folds + fold;
    draw_summary(truth, replicate, fold, scratch->summary);
    load(runtime, truth->loadings, scratch->summary, d + 1, loaded, 0);
    moments->weight = (double)fold_rows(truth, fold).count;
    for (size_t j = 0; j < size; j++) {
      moments->mean[j] = loaded[j][d];
      for (size_t i = 0; i <= j; i++) {
        moments->cross[i + j * size] =
            runtime->kernel->dot(loaded[i], loaded[j], d);
      }
      allow_interrupt(runtime);
    }
    moments->mean[truth->p] += truth->intercept;
  }
}

/* Standard normals, given their summary: its triangle times a uniformly random
 * orthonormal basis that is orthogonal to the constant, plus its means. */
static void expand_summary(const Runtime *runtime, Stream stream,
                           const double *summary, const size_t m,
                           const size_t d, double *normals) {
  for (size_t j = 0; j < d; j++) {
    double *q = normals + j * m, sum = 0;
    draw_normals(&stream, q, m);
    for (size_t i = 0; i < m; i++) sum += q[i];
    for (size_t i = 0; i < m; i++) q[i] -= sum / (double)m;
    for (size_t k = 0; k < j; k++) {
      runtime->kernel->axpy(-runtime->kernel->dot(normals + k * m, q, m),
                            normals + k * m, q, m);
    }
    const double multiplier = 1 / sqrt(runtime->kernel->dot(q, q, m));
    for (size_t i = 0; i < m; i++) q[i] *= multiplier;
    allow_interrupt(runtime);
  }
  for (size_t j = d; j-- > 0;) {
    const double *column = summary + j * (d + 1);
    double *z = normals + j * m;
    for (size_t i = 0; i < m; i++) z[i] = column[j] * z[i] + column[d];
    for (size_t k = 0; k < j; k++)
      runtime->kernel->axpy(column[k], normals + k * m, z, m);
    allow_interrupt(runtime);
  }
}

static void draw_gaussian(const Runtime *runtime, const Truth *truth,
                          const size_t replicate, const DrawScratch *scratch,
                          double *const *columns, const size_t first) {
  const size_t n = truth->n_rows, d = truth->loadings.n_rows;
  if (has_direct_moments(truth)) {
    for (size_t fold = 0; fold < MOST_FOLDS; fold++) {
      const Rows rows = fold_rows(truth, fold);
      draw_summary(truth, replicate, fold, scratch->summary);
      expand_summary(runtime, stream_for(truth, replicate, ROTATION + fold),
                     scratch->summary, rows.count, d, scratch->normals);
      load(runtime, truth->loadings, scratch->normals, rows.count, columns,
           first + rows.first);
    }
  } else {
    Stream stream = stream_for(truth, replicate, ROWS);
    draw_normals(&stream, scratch->normals, n * d);
    load(runtime, truth->loadings, scratch->normals, n, columns, first);
  }
  for (size_t i = 0; i < n; i++)
    columns[truth->p][first + i] += truth->intercept;
}

static void draw_from_population(const Runtime *runtime, const Truth *truth,
                                 const size_t replicate,
                                 const DrawScratch *scratch,
                                 double *const *columns, const size_t first) {
  const size_t n = truth->n_rows;
  int *index = scratch->index;
  Stream stream = stream_for(truth, replicate, ROWS);
  if (!truth->replace) draw_permutation(&stream, index, n);
  for (size_t i = 0; truth->replace && i < n; i++) {
    index[i] = (int)draw_index(&stream, truth->population.predictors.n_rows);
  }
  double *y = columns[truth->p] + first;
  stream = stream_for(truth, replicate, NOISE);
  draw_normals(&stream, truth->in_order ? y : scratch->normals, n);
  for (size_t i = 0; truth->in_order && i < n; i++)
    scratch->normals[index[i]] = y[i];
  const Rows rows = {truth->in_order ? NULL : index, 0, n};
  for (size_t j = 0; j <= truth->p; j++)
    read_column(&truth->population, j, rows, 0, columns[j] + first);
  runtime->kernel->axpy(truth->sigma, scratch->normals, y, n);
}

void draw_rows(const Runtime *runtime, const Truth *truth,
               const size_t replicate, const DrawScratch *scratch,
               double *const *columns, const size_t first) {
  (truth->loadings.values ? draw_gaussian : draw_from_population)(
      runtime, truth, replicate, scratch, columns, first);
}

void copy_rows(const Truth *truth, const size_t replicate,
               const DrawScratch *scratch, double *const *columns,
               const size_t first, Rows *folds) {
  const Design *stack = &truth->population;
  const size_t n = truth->n_rows;
  Rows rows = {NULL, replicate * n, n};
  for (size_t k = 0, count = 0; truth->folds && k < count_folds(truth); k++) {
    const size_t before = count;
    for (size_t i = replicate * n; i < (replicate + 1) * n; i++) {
      if ((size_t)truth->folds[i] == k + 1) scratch->index[count++] = (int)i;
    }
    folds[k] = (Rows){NULL, first + before, count - before};
    rows = (Rows){scratch->index, 0, n};
  }
  for (size_t j = 0; j <= truth->p; j++) {
    read_column(stack, j, rows, 0, columns[j] + first);
  }
  for (size_t i = 0; stack->offset && i < n; i++) {
    columns[truth->p + 1][first + i] = stack->offset[row_at(rows, i)];
  }
  if (stack->weights)
    gather_weights(stack, rows, columns[truth->p + 2] + first);
}

static double draw_outcome(Stream *stream, const Family *family,
                           const double sigma, const double mean) {
  const double power = family->power, dispersion = sigma * sigma;
  if (family->variance == NEGBIN) {
    return draw_poisson(
        stream, mean * draw_gamma(stream, family->theta) / family->theta);
  }
  if (power == 1) return draw_poisson(stream, mean);
  if (dispersion == 0) return mean;
  if (power == 0) {
    double z;
    draw_normals(stream, &z, 1);
    return mean + sigma * z;
  }
  if (power == 2) {
    return fmax(mean * dispersion * draw_gamma(stream, 1 / dispersion),
                DBL_MIN);
  }
  /* A Poisson number of Gamma amounts. */
  const double count =
      draw_poisson(stream, pow(mean, 2 - power) / (dispersion * (2 - power)));
  return dispersion * (power - 1) * pow(mean, power - 1) *
         draw_gamma(stream, count * (2 - power) / (power - 1));
}

void draw_outcomes(const Truth *truth, const size_t replicate,
                   const Family *family, const double *mean,
                   const double *trials, double *out) {
  Stream stream = stream_for(truth, replicate, OUTCOMES);
  for (size_t i = 0; i < truth->n_rows; i++) {
    out[i] = family->variance == BINOMIAL
                 ? draw_binomial(&stream, trials ? trials[i] : 1, mean[i])
                 : draw_outcome(&stream, family, truth->sigma, mean[i]);
  }
}
