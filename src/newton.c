#include "newton.h"

#include <math.h>
#include <string.h>

#include "predict.h"
#include "product.h"

Estimate new_estimate(const Runtime *runtime, const Design *design) {
  return (Estimate){new_doubles(runtime, design->predictors.count + 1),
                    new_doubles(runtime, design->absorbed.n_levels + 1)};
}

void add_estimate(const Design *design, const double alpha, const Estimate from,
                  const Estimate to) {
  for (size_t j = 0; j <= design->predictors.count; j++) {
    to.coefficients[j] += alpha * from.coefficients[j];
  }
  for (size_t code = 0; code <= design->absorbed.n_levels; code++) {
    to.effects[code] += alpha * from.effects[code];
  }
}

Newton new_newton(const Runtime *runtime, const Design *design,
                  const bool expected) {
  const size_t n = design->predictors.n_rows, p = design->predictors.count;
  Newton newton = {.design = design,
                   .expected = expected,
                   .eta = new_doubles(runtime, n),
                   .score = new_doubles(runtime, n),
                   .weight = new_doubles(runtime, n),
                   .step = new_estimate(runtime, design),
                   .change = new_doubles(runtime, n),
                   .drifting = runtime->allocate(n, sizeof(bool)),
                   .working = *design,
                   .working_response = new_doubles(runtime, n),
                   .decomposition = new_decomposition(runtime, p),
                   .scratch = new_row_scratch(runtime, p, n),
                   .packed = new_doubles(runtime, p + 1)};
  newton.working.weights = newton.weight;
  newton.working.response = newton.working_response;
  newton.measure = new_measure(runtime, &newton.working, false);
  newton.training = (Training){.intercept = design->intercept,
                               .scratch = new_sparse_scratch(runtime, design)};
  return newton;
}

static Prediction prediction_of(const Design *design, const Estimate estimate,
                                double *out) {
  return (Prediction){
      .coefficients = estimate.coefficients,
      .out = out,
      .effects = design->absorbed.codes ? estimate.effects + 1 : NULL};
}

void predict_estimate(const Runtime *runtime, const Design *design,
                      const Estimate estimate, double *out) {
  const Prediction wanted = prediction_of(design, estimate, out);
  predict_rows(runtime, design, &wanted, 1);
}

void fit_working(const Runtime *runtime, Newton *newton, const Rows rows,
                 const Estimate fit) {
  Training *training = &newton->training;
  training->rows = rows;
  measure_training(runtime, newton->measure, training);
  decompose(runtime, training, &newton->scratch, &newton->decomposition);
  solve_decomposition(runtime->kernel, &newton->decomposition,
                      fit.coefficients);
  if (training->design->means) {
    find_level_effects(training->design, fit.coefficients, newton->packed,
                       fit.effects);
  }
}

void find_fresh_step(const Runtime *runtime, Newton *newton, const Rows rows) {
  for (size_t i = 0; i < rows.count; i++) {
    const size_t row = row_at(rows, i);
    newton->working_response[row] = newton->score[row] / newton->weight[row];
  }
  fit_working(runtime, newton, rows, newton->step);
}

/* Solves the normal equations for a `gradient` [1 X]'s, times `scale`. */
static void solve_gradient(const Kernel *kernel,
                           const Decomposition *decomposition,
                           const double *gradient, const double scale,
                           double *out) {
  for (size_t j = 0; j < decomposition->size; j++) out[j] = scale * gradient[j];
  find_effects(kernel, decomposition, out);
  solve_effects(kernel, decomposition, out);
}

void find_stale_step(const Kernel *kernel, Newton *newton, const double share) {
  solve_gradient(kernel, &newton->decomposition, newton->gradient, share,
                 newton->step.coefficients);
}

/* An absorbed level first takes the mean of score / weight, and the columns
 * then fit what is left, which sums to 0 in each level. */
void fit_scores(const Runtime *runtime, Newton *newton, const double *scores,
                const Estimate fit) {
  const Design *design = newton->design, *within = newton->training.design;
  const size_t n = design->predictors.n_rows,
               size = design->absorbed.n_levels + 1;
  const int *codes = design->absorbed.codes;
  double *means = new_doubles(runtime, 2 * size),
         *left = newton->working_response;
  if (codes) {
    for (size_t i = 0; i < n; i++) left[i] = scores[i] / newton->weight[i];
    average_by_level(design->absorbed, newton->weight, left, all_rows(n),
                     means + size, means);
    for (size_t i = 0; i < n; i++)
      left[i] = scores[i] - newton->weight[i] * means[codes[i]];
    scores = left;
  }
  double *gradient = new_doubles(runtime, design->predictors.count + 1);
  for (size_t at = 0; at < n; at += BLOCK_ROWS) {
    add_transposed(runtime->kernel, design,
                   slice_rows(all_rows(n), at, BLOCK_ROWS), scores + at,
                   gradient);
  }
  solve_gradient(runtime->kernel, &newton->decomposition, gradient, 1,
                 fit.coefficients);
  if (!codes) return;
  /* The last response's gaps give way to these means. */
  memcpy(within->means->gaps + count_dense(design) * size, means,
         size * sizeof(double));
  find_level_effects(within, fit.coefficients, newton->packed, fit.effects);
}

typedef struct {
  const Newton *newton;
  bool new_step;
  double alpha;
  Moves *moves; /* per lane */
} MovePass;

/* A row that moves less than this is not drifting, however near its end. */
static const double LEAST_DRIFT = 1e-4;

static void measure_moves(const Newton *newton, const Rows rows, Moves *moves) {
  const Design *design = newton->design;
  const double unit = design->family->link->unitless;
  Moves own = *moves;
  for (size_t i = rows.first; i < rows.first + rows.count; i++) {
    const double change = newton->change[i];
    const double move = fabs(change) / (unit + fabs(newton->eta[i]));
    const double side = limit_side(design->family, design->response[i]);
    const bool drifts =
        (side * change > LEAST_DRIFT) &
        (2 * fabs(change) * newton->weight[i] > fabs(newton->score[i]));
    newton->drifting[i] = drifts;
    own.n_drifting += drifts;
    own.squares += change * change;
    own.largest = move > own.largest ? move : own.largest;
    own.settled = !drifts && move > own.settled ? move : own.settled;
  }
  *moves = own;
}

static void move_block(const Kernel *kernel, void *context, const Rows rows,
                       const size_t lane, const size_t worker) {
  (void)worker;
  const MovePass *pass = context;
  const Newton *newton = pass->newton;
  const Design *design = newton->design;
  const size_t first = rows.first;
  double *change = newton->change + first, *score = newton->score + first;
  if (pass->new_step) {
    predict_block(kernel, design,
                  prediction_of(design, newton->step, newton->change), rows);
    measure_moves(newton, rows, pass->moves + lane);
  }
  kernel->axpy(pass->alpha, change, newton->eta + first, rows.count);
  const Working working = {design->response + first,
                           design->weights ? design->weights + first : NULL,
                           newton->expected, score, newton->weight + first};
  pass->moves[lane].deviance += work_rows(
      kernel, newton->design->family, newton->eta + first, rows.count, working);
  if (!newton->gradient) return;
  add_transposed(kernel, design, rows, score,
                 newton->gradient + lane * (design->predictors.count + 1));
}

void move_rows(const Runtime *runtime, Newton *newton, const bool new_step,
               const double alpha) {
  const Columns x = newton->design->predictors;
  Moves lanes[MAX_LANES] = {{0}};
  Rows rows[MAX_LANES];
  const size_t n_lanes = count_lanes(x.n_rows, 1), size = x.count + 1;
  cut_lanes(all_rows(x.n_rows), n_lanes, rows);
  if (newton->gradient)
    memset(newton->gradient, 0, n_lanes * size * sizeof(double));
  MovePass pass = {newton, new_step, alpha, lanes};
  visit_lanes(runtime, rows, n_lanes, count_dense(newton->design) + 16,
              move_block, &pass);
  if (newton->gradient) sum_lanes(newton->gradient, size, n_lanes);

  Moves *moves = &newton->moves;
  if (new_step) *moves = (Moves){0};
  moves->deviance = 0;
  for (const Moves *lane = lanes; lane < lanes + n_lanes; lane++) {
    moves->deviance += lane->deviance;
    moves->squares += lane->squares;
    moves->n_drifting += lane->n_drifting;
    moves->largest = fmax(moves->largest, lane->largest);
    moves->settled = fmax(moves->settled, lane->settled);
  }
}
