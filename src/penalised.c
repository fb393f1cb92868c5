#include "penalised.h"

#include <math.h>
#include <string.h>

#include "openmp.h"

/* Cross-products can't tell a smaller share of a column from nothing. */
static const double LEAST_SHARE = 1e-13;

static size_t count_kept(const Terms *terms) {
  size_t count = 0;
  for (size_t t = 0; t < terms->count; t++) {
    if (terms->keep[t]) count += terms->first[t + 1] - terms->first[t];
  }
  return count;
}

Penalised new_penalised(const Runtime *runtime, const Method *method,
                        const size_t n_rows) {
  const size_t size = method->p + 1, n_kept = count_kept(&method->terms);
  return (Penalised){
      .method = method,
      .p = method->p,
      .gram = method->wide ? NULL : new_doubles(runtime, size * size),
      .columns = method->wide && !method->factor
                     ? new_doubles(runtime, n_rows * size)
                     : NULL,
      .squares = new_doubles(runtime, size),
      .spreads = runtime->allocate(size, sizeof(Spread)),
      .means = new_doubles(runtime, size),
      .per_unit = new_doubles(runtime, size),
      .kept = runtime->allocate(n_kept, sizeof(size_t)),
      .kept_squares = new_doubles(runtime, n_kept),
      .loadings = new_doubles(runtime, n_kept * size),
      .scratch = new_doubles(runtime, max_size(2 * n_rows, size)),
      .coefficients = new_doubles(runtime, size)};
}

void choose_scales(const Training *training, const Scaling scaling,
                   const double weight, Penalised *problem) {
  const bool intercept = problem->method->intercept;
  const bool centred = intercept || scaling == BY_DEVIATION;
  const Spread *prior = training->prior_spreads;
  const double root = problem->root =
      sqrt(prior ? training->prior_weight : weight);
  for (size_t j = 0; j <= problem->p; j++) {
    const Spread own = problem->spreads[j], spread = prior ? prior[j] : own;
    const double norm = sqrt(centred ? spread.centred : spread.raw);
    double scale = scaling == UNSCALED ? 1 : norm / root;
    const double left = centred ? spread.within : spread.raw;
    if (sqrt(left) <= rank_tolerance(spread, centred)) scale = 0;
    if (j == problem->p) {
      const double squares = intercept ? own.centred : own.raw;
      scale = 1;
      problem->response_scale =
          prior ? training->response_scale : sqrt(squares) / root;
      if (problem->response_scale == 0) problem->response_scale = 1;
    }
    const double multiplier = scale > 0 ? 1 / (scale * root) : 0;
    problem->per_unit[j] = scale > 0 ? 1 / scale : 0;
    problem->means[j] = own.mean;
    problem->scratch[j] = multiplier;
    problem->squares[j] =
        (intercept ? own.within : own.raw) * multiplier * multiplier;
  }
}

static void load_gram(const Training *training, const Scaling scaling,
                      Penalised *problem) {
  const Moments *moments = training->moments;
  const size_t size = moments->size;
  for (size_t j = 0; j < size; j++) {
    problem->spreads[j] = training_spread(training, j);
  }
  choose_scales(training, scaling, moments->weight, problem);
  const double *multiplier = problem->scratch;
  for (size_t j = 0; j < size; j++) {
    double *column = problem->gram + j * size;
    read_cross_products(moments, problem->method->intercept, j, j + 1, column);
    for (size_t i = 0; i <= j; i++) {
      column[i] = column[i] * multiplier[i] * multiplier[j];
      problem->gram[j + i * size] = column[i];
    }
  }
}

static void load_columns(const Kernel *kernel, const Training *training,
                         const Scaling scaling, Penalised *problem) {
  const double weight = centre_rows(kernel, training, problem->scratch,
                                    problem->spreads, problem->columns);
  choose_scales(training, scaling, weight, problem);
  for (size_t j = 0; j <= problem->p; j++) {
    double *x = problem->columns + j * problem->n_rows;
    const double multiplier = problem->scratch[j];
    OMP(simd)
    for (size_t i = 0; i < problem->n_rows; i++) x[i] *= multiplier;
  }
}

static void zero_column(Penalised *problem, const size_t j) {
  const size_t size = problem->p + 1, n = problem->n_rows;
  problem->squares[j] = 0;
  if (problem->columns) {
    memset(problem->columns + j * n, 0, n * sizeof(double));
    return;
  }
  for (size_t i = 0; i < size; i++) {
    problem->gram[i + j * size] = problem->gram[j + i * size] = 0;
  }
}

/* Takes from every column its projection on column k. */
static void project_out(const Kernel *kernel, Penalised *problem,
                        const size_t k) {
  const size_t size = problem->p + 1, n = problem->n_rows;
  const double squares = penalised_product(kernel, problem, k, k);
  if (squares > LEAST_SHARE * problem->squares[k]) {
    double *slopes = problem->loadings + problem->n_kept * size;
    problem->kept_squares[problem->n_kept] = squares;
    problem->kept[problem->n_kept++] = k;
    for (size_t j = 0; j < size; j++) {
      slopes[j] =
          j == k ? 0 : penalised_product(kernel, problem, j, k) / squares;
    }
    for (size_t j = 0; j < size; j++) {
      if (problem->gram) {
        kernel->axpy(-slopes[j] * squares, slopes, problem->gram + j * size,
                     size);
      } else if (j != k) {
        kernel->axpy(-slopes[j], problem->columns + k * n,
                     problem->columns + j * n, n);
      }
    }
  }
  zero_column(problem, k);
}

void load_penalised(const Kernel *kernel, const Training *training,
                    const Scaling scaling, Penalised *problem) {
  problem->n_rows = training->rows.count;
  if (problem->gram) {
    load_gram(training, scaling, problem);
  } else {
    load_columns(kernel, training, scaling, problem);
  }

  const Terms *terms = &problem->method->terms;
  problem->n_kept = 0;
  for (size_t t = 0; t < terms->count; t++) {
    for (size_t j = terms->first[t]; terms->keep[t] && j < terms->first[t + 1];
         j++) {
      project_out(kernel, problem, j);
    }
  }
  for (size_t j = 0; problem->n_kept > 0 && j <= problem->p; j++) {
    const double left = penalised_product(kernel, problem, j, j);
    if (left > LEAST_SHARE * problem->squares[j]) {
      problem->squares[j] = left;
    } else if (j < problem->p) {
      zero_column(problem, j);
    }
  }
}

static void load_response_column(const Kernel *kernel, const Training *training,
                                 Penalised *problem) {
  const size_t p = problem->p, n = problem->n_rows;
  const RowWeights weights = weigh_rows(training->design, training->rows,
                                        problem->scratch, problem->scratch + n);
  double *y = problem->columns + p * n;
  problem->means[p] = centre_and_spread(kernel, training, p, &weights, y).mean;
  if (!training->intercept)
    kernel->axpy(problem->means[p], weights.roots, y, n);
  for (size_t i = 0; i < n; i++) y[i] /= problem->root;
}

void load_response(const Kernel *kernel, const Training *training,
                   const Scaling scaling, Penalised *problem) {
  const size_t p = problem->p, size = p + 1;
  if (!problem->gram) {
    /* The kept columns are gone once they are projected out. */
    if (problem->n_kept > 0) {
      load_penalised(kernel, training, scaling, problem);
    } else {
      load_response_column(kernel, training, problem);
    }
    return;
  }
  double *products = problem->gram + p * size;
  const double per_weight = 1 / (problem->root * problem->root);
  read_cross_products(training->moments, training->intercept, p, p, products);
  problem->means[p] = training->moments->mean[p];
  for (size_t j = 0; j < p; j++)
    products[j] *= problem->per_unit[j] * per_weight;
  for (size_t k = 0; k < problem->n_kept; k++) {
    double *loadings = problem->loadings + k * size;
    const double product = products[problem->kept[k]];
    loadings[p] = product / problem->kept_squares[k];
    kernel->axpy(-product, loadings, products, p);
  }
  for (size_t j = 0; problem->n_kept > 0 && j < p; j++) {
    if (problem->squares[j] == 0) products[j] = 0;
  }
}

void form_row_gram(const Runtime *runtime, const Penalised *problem,
                   Block *block, double *out) {
  const size_t n = problem->n_rows, p = problem->p;
  block->n_cols = n;
  memset(out, 0, n * n * sizeof(double));
  for (size_t first = 0; first < p; first += BLOCK_ROWS) {
    const size_t count = min_size(BLOCK_ROWS, p - first);
    for (size_t j = 0; j < count; j++) {
      const double *column = problem->columns + (first + j) * n;
      for (size_t i = 0; i < n; i++) block_column(block, i)[j] = column[i];
    }
    set_block_rows(block, count);
    add_crossproduct(runtime->kernel, block, block, true, out);
    allow_interrupt(runtime);
  }
}

Solution penalised_solution(const Kernel *kernel, Penalised *problem,
                            const double *b) {
  const size_t p = problem->p;
  double *slopes = problem->coefficients + 1;
  const double *squares = problem->squares;
  OMP(simd)
  for (size_t j = 0; j < p; j++) {
    const double slope = b[j];
    slopes[j] = squares[j] > 0 ? slope : 0;
  }
  for (size_t k = problem->n_kept; k-- > 0;) {
    const double *loadings = problem->loadings + k * (p + 1);
    slopes[problem->kept[k]] = loadings[p] - kernel->dot(loadings, slopes, p);
  }
  const double *per_unit = problem->per_unit;
  OMP(simd)
  for (size_t j = 0; j < p; j++) slopes[j] *= per_unit[j];
  const double intercept =
      problem->means[p] - kernel->dot(problem->means, slopes, p);
  problem->coefficients[0] = problem->method->intercept ? intercept : 0;
  return (Solution){problem->coefficients, NULL};
}

PenaltyRange ridge_penalty_range(const Penalised *problem, const double unit) {
  const Survey squares = survey_penalised(problem);
  return (PenaltyRange){.top = 1e3 * squares.sum * unit,
                        .bottom = 1e-5 * squares.least * unit,
                        .floor = 1e-11 * squares.least * unit};
}

void fill_penalty_grid(const PenaltyRange range, double *grid) {
  const double top = range.top, bottom = range.bottom, floor = range.floor;
  enum { FINE = FINE_GRID_SIZE };
  for (int k = 0; k < GRID_SIZE; k++) {
    grid[k] = k < FINE ? top * pow(bottom / top, k / (FINE - 1.0))
                       : bottom * pow(floor / bottom,
                                      (k - FINE + 1.0) / (GRID_SIZE - FINE));
  }
}

Survey survey_penalised(const Penalised *problem) {
  Survey survey = {INFINITY, 0, 0};
  for (size_t j = 0; j < problem->p; j++) {
    const double squares = problem->squares[j];
    if (squares > 0) survey.least = fmin(survey.least, squares);
    survey.most = fmax(survey.most, squares);
    survey.sum += squares;
  }
  return survey.sum == 0 ? (Survey){1, 1, 1} : survey;
}

double typical_squares(const Penalised *problem) {
  double logs = 0, count = 0;
  for (size_t j = 0; j < problem->p; j++) {
    if (problem->squares[j] == 0) continue;
    logs += log(problem->squares[j]);
    count++;
  }
  return count > 0 ? exp(logs / count) : 1;
}
