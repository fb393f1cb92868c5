/* Any penalty, where nearly all columns are the levels of one factor. No p x p
 * matrix is formed.
 *
 * Given the intercept and the other slopes, the levels part company. One with
 * weight w, whose rows have the mean residual r, takes the effect e that
 * minimises w (r - e)^2 / 2 + t |e| + k e^2 / 2: r moved towards 0 by t / w,
 * times w / (w + k). That minimum h(r) is Huber's function. Its slope is
 * w (r - e), and its curvature is w where e = 0, and w k / (w + k) elsewhere.
 *
 * What remains is the squares within the levels, plus each h, plus the other
 * slopes' penalty. While the effects keep their signs, that is a small problem
 * for the penalty's own solver, in which each level's means are one more row
 * and the curvature is its weight. So Newton's method with a line search ends
 * after a few steps. */

#include <math.h>
#include <string.h>

#include "openmp.h"
#include "penalised.h"

/* As a share of a level's weight. A lasso's levels may all have effects, and
 * would then leave the intercept with no curvature. */
static const double LEAST_CURVATURE = 1e-12;

/* Relative to the response. */
static const double ROUNDING = 1e-13;

enum { LEAST_LEVELS = 200 };

/* The intercept and then the other slopes, and what they fit to each level. */
typedef struct {
  double *coefficients, *slopes, *fitted;
} Guess;

typedef struct {
  Penalised problem; /* only scales the columns */
  size_t n_levels, q;
  size_t *others; /* the numbers of the other q columns, and of the response */
  size_t *column; /* per level: its own, or p if it has none */

  /* Per level. The q + 1 columns of `means` are less the overall means. */
  double *weights, *means;
  double *cutoffs, *shares; /* t / w and w / (w + k) */
  double *signs, *curvatures;
  double *pulls; /* Newton's model of h has the slope pull - curvature fitted */
  Guess now, next;

  double *within;      /* cross-products of the others, both triangles */
  double unit;         /* of the response */
  Strengths strengths; /* against the weights as they are, not summing to 1 */

  Method method; /* This and what follows are for the others' solver. */
  Training training;
  Moments moments;
  Spread *spreads;
  Novelty novelty;
  void *workspace;

  Block block;
  double *values, *b; /* per row; per column */
} Workspace;

/* The level whose rows column j marks, from 1; or 0 if it is no such column. */
static size_t level_of(const Coding *coding, const Codes factor,
                       const size_t j) {
  const CodedColumn *column = coding->column + j;
  const bool marks = column->source.codes == factor.codes &&
                     !column->source.multiplier && column->count == 1 &&
                     column->values[0] == 1;
  return marks ? (size_t)column->levels[0] : 0;
}

/* Each step costs the levels times q^2, and each candidate a pass over the
 * rows. With cross-products, each costs a few times the levels squared. */
static const Table *find_factor(const Method *method, const Design *design) {
  const Coding *coding = design->coding;
  if (!coding || !method->intercept || design->absorbed.codes ||
      method->fills.count > 0)
    return NULL;
  for (size_t t = 0; t < method->terms.count; t++) {
    if (method->terms.keep[t]) return NULL;
  }
  for (size_t t = 0; t < coding->n_tables; t++) {
    const Table *table = coding->tables + t;
    if (table->source.n_levels < LEAST_LEVELS || !has_single_entries(table))
      continue;
    double levels = 0;
    for (size_t l = 0; l < table->source.n_levels; l++) {
      const size_t j = (size_t)table->entries[l].column;
      levels += level_of(coding, table->source, j) == l + 1;
    }
    const double q = (double)method->p - levels;
    if (levels >= LEAST_LEVELS && q * q <= 2 * levels &&
        (double)design->predictors.n_rows * (q + 5) <= 5 * levels * levels)
      return table;
  }
  return NULL;
}

Method suit_to_levels(Method method, const Design *design) {
  const Solver **own = method.inner ? &method.inner : &method.solver;
  method.factor = (*own)->penalty ? find_factor(&method, design) : NULL;
  if (!method.factor) return method;
  method.for_others = *own;
  *own = &LEVELS_SOLVER;
  method.design = design;
  method.wide = true;
  return method;
}

static Guess new_guess(const Runtime *runtime, const Workspace *work) {
  double *b = new_doubles(runtime, work->q + 1);
  return (Guess){b, b + 1, new_doubles(runtime, work->n_levels)};
}

static void *new_workspace(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  const Table *table = method->factor;
  const size_t p = method->p, n_levels = table->source.n_levels;
  Workspace *work = runtime->allocate(1, sizeof(Workspace));
  *work = (Workspace){.problem = new_penalised(runtime, method, n_rows),
                      .n_levels = n_levels,
                      .others = runtime->allocate(p + 1, sizeof(size_t)),
                      .column = runtime->allocate(n_levels, sizeof(size_t)),
                      .values = new_doubles(runtime, n_rows),
                      .b = new_doubles(runtime, p + 1)};
  for (size_t l = 0; l < n_levels; l++) work->column[l] = p;
  for (size_t j = 0; j < p; j++) {
    const size_t level = level_of(method->design->coding, table->source, j);
    if (level > 0 && (size_t)table->entries[level - 1].column == j) {
      work->column[level - 1] = j;
    } else {
      work->others[work->q++] = j;
    }
  }
  work->others[work->q] = p;
  const size_t size = work->q + 1;
  double **per_level[] = {&work->weights, &work->cutoffs,    &work->shares,
                          &work->signs,   &work->curvatures, &work->pulls};
  for (size_t k = 0; k < 6; k++) *per_level[k] = new_doubles(runtime, n_levels);
  work->means = new_doubles(runtime, n_levels * size);
  work->now = new_guess(runtime, work);
  work->next = new_guess(runtime, work);
  work->within = new_doubles(runtime, size * size);
  work->method = (Method){.solver = method->for_others,
                          .p = work->q,
                          .intercept = true,
                          .options = method->options};
  work->moments = new_moments(runtime, size);
  work->spreads = runtime->allocate(size, sizeof(Spread));
  work->workspace =
      method->for_others->new_workspace(runtime, &work->method, 0);
  work->block = new_block(runtime, size);
  return work;
}

static double cost(const Method *method, const size_t n_rows) {
  return 1e3 * (double)n_rows + 2e4 * (double)method->p;
}

static double *level_means(const Workspace *work, const size_t k) {
  return work->means + k * work->n_levels;
}

/* The levels' weights and means, and each column's spread. Returns the total
 * weight. */
static double measure_levels(const Runtime *runtime, const Training *training,
                             const RowWeights *weights, Workspace *work) {
  const int *codes = work->problem.method->factor->source.codes;
  const Rows rows = training->rows;
  const size_t n_levels = work->n_levels;
  double *w = memset(work->weights, 0, n_levels * sizeof(double)), total = 0;
  for (size_t i = 0; i < rows.count; i++)
    w[codes[row_at(rows, i)] - 1] += weights->each[i];
  for (size_t l = 0; l < n_levels; l++) total += w[l];
  for (size_t l = 0; l < n_levels; l++) {
    const double squares = w[l] * (1 - w[l] / total);
    work->problem.spreads[work->column[l]] =
        (Spread){w[l] / total, squares, w[l], squares};
  }
  for (size_t k = 0; k <= work->q; k++) {
    const size_t j = work->others[k];
    work->problem.spreads[j] =
        centre_and_spread(runtime->kernel, training, j, weights, work->values);
    double *means = memset(level_means(work, k), 0, n_levels * sizeof(double));
    for (size_t i = 0; i < rows.count; i++)
      means[codes[row_at(rows, i)] - 1] += weights->roots[i] * work->values[i];
    for (size_t l = 0; l < n_levels; l++) means[l] /= w[l] > 0 ? w[l] : 1;
    allow_interrupt(runtime);
  }
  return total;
}

static void measure_within(const Runtime *runtime, const Training *training,
                           const double *roots, Workspace *work) {
  const int *codes = work->problem.method->factor->source.codes;
  const size_t size = work->q + 1;
  memset(work->within, 0, size * size * sizeof(double));
  for (size_t at = 0; at < training->rows.count; at += BLOCK_ROWS) {
    const Rows rows = slice_rows(training->rows, at, BLOCK_ROWS);
    for (size_t k = 0; k < size; k++) {
      const size_t j = work->others[k];
      const double *means = level_means(work, k);
      double *x = block_column(&work->block, k);
      read_column(training->design, j, rows, work->problem.spreads[j].mean, x);
      for (size_t i = 0; i < rows.count; i++)
        x[i] = (x[i] - means[codes[row_at(rows, i)] - 1]) * roots[at + i];
    }
    set_block_rows(&work->block, rows.count);
    add_crossproduct(runtime->kernel, &work->block, &work->block, false,
                     work->within);
    allow_interrupt(runtime);
  }
}

static void fit_levels(const Kernel *kernel, const Workspace *work,
                       const Guess guess) {
  for (size_t l = 0; l < work->n_levels; l++)
    guess.fitted[l] = guess.coefficients[0];
  for (size_t k = 0; k < work->q; k++) {
    kernel->axpy(guess.slopes[k], level_means(work, k), guess.fitted,
                 work->n_levels);
  }
}

static void load(const Runtime *runtime, const Training *training,
                 const Novelty novelty, Workspace *work) {
  Penalised *problem = &work->problem;
  const size_t n = problem->n_rows = training->rows.count;
  const RowWeights weights = weigh_rows(training->design, training->rows,
                                        problem->scratch, problem->scratch + n);
  const double total = measure_levels(runtime, training, &weights, work);
  measure_within(runtime, training, weights.roots, work);
  choose_scales(training, work->method.solver->penalty->scaling(problem), total,
                problem);
  work->unit = sqrt(problem->spreads[problem->p].centred / total);
  const Spread *prior =
      training->prior_spreads ? training->prior_spreads : problem->spreads;
  for (size_t k = 0; k <= work->q; k++)
    work->spreads[k] = prior[work->others[k]];
  work->training = (Training){.moments = &work->moments,
                              .intercept = true,
                              .rows = all_rows(n),
                              .prior_spreads = work->spreads,
                              .prior_weight = problem->root * problem->root,
                              .response_scale = problem->response_scale};
  if (novelty == NEW_ROWS) {
    work->novelty = NEW_ROWS;
    memset(work->signs, 0, work->n_levels * sizeof(double));
    memset(work->now.coefficients, 0, (work->q + 1) * sizeof(double));
  }
  fit_levels(runtime->kernel, work, work->now);
}

static void set_penalty(const double lambda, Workspace *work) {
  const Penalised *problem = &work->problem;
  const Strengths own =
      work->method.solver->penalty->strengths(problem, lambda);
  const double total = work->training.prior_weight;
  work->strengths = (Strengths){own.l1 * total, own.l2 * total};
  for (size_t l = 0; l < work->n_levels; l++) {
    const size_t j = work->column[l];
    const double per_unit = j < problem->p ? problem->per_unit[j] : 0;
    const double w = work->weights[l] * per_unit;
    work->cutoffs[l] = w > 0 ? work->strengths.l1 / w : (double)INFINITY;
    work->shares[l] =
        w > 0 ? w * per_unit / (w * per_unit + work->strengths.l2) : 0;
    if (w == 0) work->signs[l] = 0;
  }
}

/* What r has beyond the cutoff. */
static inline double excess(const double r, const double cutoff) {
  const double capped = r < cutoff ? r : cutoff;
  return r - (capped > -cutoff ? capped : -cutoff);
}

/* The slope of a level's h. */
static inline double level_slope(const Workspace *work, const size_t l,
                                 const double r) {
  return work->weights[l] * (r - work->shares[l] * excess(r, work->cutoffs[l]));
}

/* The moments of Newton's model under the present signs. */
static void form_model(const Kernel *kernel, Workspace *work) {
  const size_t n_levels = work->n_levels, q = work->q, size = q + 1;
  const double *y = level_means(work, q);
  double total = 0, pull = 0;
  for (size_t l = 0; l < n_levels; l++) {
    const double w = work->weights[l], sign = work->signs[l];
    const double share = sign * sign * work->shares[l];
    const double cutoff = work->shares[l] > 0 ? work->cutoffs[l] : 0;
    total += work->curvatures[l] = w * (1 - share + share * LEAST_CURVATURE);
    pull += work->pulls[l] =
        w * ((1 - share) * y[l] +
             share * (sign * cutoff + LEAST_CURVATURE * work->now.fitted[l]));
  }
  Moments *moments = &work->moments;
  moments->weight = total;
  moments->mean[q] = pull / total;
  memcpy(moments->cross, work->within, size * size * sizeof(double));
  for (size_t k = 0; k < q; k++) {
    moments->mean[k] =
        kernel->dot(level_means(work, k), work->curvatures, n_levels) / total;
  }
  for (size_t at = 0; at < n_levels; at += BLOCK_ROWS) {
    const size_t count = min_size(BLOCK_ROWS, n_levels - at);
    double roots[BLOCK_ROWS];
    for (size_t i = 0; i < count; i++) {
      const double root = roots[i] = sqrt(work->curvatures[at + i]);
      block_column(&work->block, q)[i] =
          root > 0 ? work->pulls[at + i] / root - root * moments->mean[q] : 0;
    }
    for (size_t k = 0; k < q; k++) {
      const double *means = level_means(work, k) + at, mean = moments->mean[k];
      double *x = block_column(&work->block, k);
      OMP(simd)
      for (size_t i = 0; i < count; i++) x[i] = (means[i] - mean) * roots[i];
    }
    set_block_rows(&work->block, count);
    add_crossproduct(kernel, &work->block, &work->block, true, moments->cross);
  }
  /* The solver takes the response's squares only as a unit for rounding. */
  moments->cross[size * size - 1] =
      work->problem.spreads[work->problem.p].centred;
}

/* Whether the model has the slope of every h at work->next, which is then the
 * optimum. */
static bool is_optimal(const Workspace *work) {
  const double *y = level_means(work, work->q), *fitted = work->next.fitted;
  for (size_t l = 0; l < work->n_levels; l++) {
    const double gap = level_slope(work, l, y[l] - fitted[l]) - work->pulls[l] +
                       work->curvatures[l] * fitted[l];
    if (fabs(gap) > ROUNDING * work->weights[l] * (work->unit + fabs(y[l])))
      return false;
  }
  return true;
}

/* Of the objective, at a share of the way from `now` to `next`. At a kink it is
 * the slope on the side of the middle. */
static double slope_at(const Workspace *work, const double share) {
  const size_t q = work->q;
  const Guess now = work->now, next = work->next;
  const double *y = level_means(work, q);
  double slope = 0;
  OMP(simd reduction(+ : slope))
  for (size_t l = 0; l < work->n_levels; l++) {
    const double move = next.fitted[l] - now.fitted[l];
    slope -= move * level_slope(work, l, y[l] - now.fitted[l] - share * move);
  }
  for (size_t k = 0; k < q; k++) {
    const double move = next.slopes[k] - now.slopes[k];
    if (move == 0) continue;
    const double *within = work->within + k * (q + 1);
    const double scale = 1 / work->problem.per_unit[work->others[k]];
    const double b = (now.slopes[k] + share * move) * scale;
    double sum = scale * (work->strengths.l2 * b +
                          copysign(work->strengths.l1,
                                   b != 0 ? b : (0.5 - share) * move)) -
                 within[q];
    for (size_t i = 0; i < q; i++) {
      sum += within[i] *
             (now.slopes[i] + share * (next.slopes[i] - now.slopes[i]));
    }
    slope += move * sum;
  }
  return slope;
}

/* The objective is convex, so the whole step lowers it by at least the mean of
 * its downward slopes at the middle and the end. Failing that, bisection must
 * be fine enough to land within a cutoff. */
static double search_line(const Workspace *work) {
  const double start = slope_at(work, 0);
  if (!(start < 0)) return 0;
  if (slope_at(work, 0.5) + slope_at(work, 1) < 0.1 * start) return 1;
  double low = 0, high = 1;
  for (int i = 0; i < 150 && high - low > ROUNDING * high; i++) {
    const double share = (low + high) / 2;
    *(slope_at(work, share) > 0 ? &high : &low) = share;
  }
  return high;
}

/* Returns whether any sign changes. */
static bool advance(const double share, Workspace *work) {
  const double *y = level_means(work, work->q);
  const Guess now = work->now, next = work->next;
  for (size_t k = 0; k <= work->q; k++) {
    now.coefficients[k] =
        (1 - share) * now.coefficients[k] + share * next.coefficients[k];
  }
  bool changed = false;
  for (size_t l = 0; l < work->n_levels; l++) {
    now.fitted[l] = (1 - share) * now.fitted[l] + share * next.fitted[l];
    const double r = y[l] - now.fitted[l], cutoff = work->cutoffs[l];
    const double sign = (r > cutoff) - (r < -cutoff);
    changed |= sign != work->signs[l];
    work->signs[l] = sign;
  }
  return changed;
}

static Solution whole_solution(const Kernel *kernel, Workspace *work) {
  Penalised *problem = &work->problem;
  const double *y = level_means(work, work->q);
  for (size_t l = 0; l < work->n_levels; l++) {
    const size_t j = work->column[l];
    const double left = excess(y[l] - work->now.fitted[l], work->cutoffs[l]);
    work->b[j] = fabs(left) > ROUNDING * work->unit
                     ? work->shares[l] * left / problem->per_unit[j]
                     : 0;
  }
  for (size_t k = 0; k < work->q; k++) {
    const size_t j = work->others[k];
    const double slope = work->now.slopes[k];
    work->b[j] = slope != 0 ? slope / problem->per_unit[j] : 0;
  }
  return penalised_solution(kernel, problem, work->b);
}

/* The first step keeps the last solution's signs, and so follows the path. */
static Status solve_at(const Runtime *runtime, Workspace *work,
                       const double lambda, Solution *solution) {
  set_penalty(lambda, work);
  /* The limit is for rounding's sake. */
  for (size_t round = 0; round < 200 + 50 * work->q; round++) {
    form_model(runtime->kernel, work);
    const Status status = work->method.solver->solve_again(
        runtime, &work->training, work->workspace, work->novelty, lambda,
        solution);
    if (status != SOLVED) return status;
    work->novelty = NEW_WEIGHTS;
    memcpy(work->next.coefficients, solution->coefficients,
           (work->q + 1) * sizeof(double));
    fit_levels(runtime->kernel, work, work->next);
    const bool optimal = is_optimal(work);
    const double share = optimal ? 1 : search_line(work);
    const bool changed = advance(share, work);
    if (optimal || (share == 0 && !changed)) break;
    if (!may_continue(runtime)) return NEEDS_TIME;
  }
  *solution = whole_solution(runtime->kernel, work);
  return SOLVED;
}

static void default_grid(const Runtime *runtime, const Training *training,
                         void *workspace, double *grid) {
  Workspace *work = workspace;
  const Penalised *problem = &work->problem;
  load(runtime, training, NEW_ROWS, work);
  const size_t q = work->q;
  double largest = 0;
  for (size_t l = 0; l < work->n_levels; l++) {
    const size_t j = work->column[l];
    work->pulls[l] = work->weights[l] * level_means(work, q)[l];
    if (j < problem->p)
      largest = fmax(largest, fabs(work->pulls[l]) * problem->per_unit[j]);
  }
  for (size_t k = 0; k < q; k++) {
    const double product =
        work->within[k + q * (q + 1)] +
        runtime->kernel->dot(level_means(work, k), work->pulls, work->n_levels);
    largest = fmax(largest, fabs(product) * problem->per_unit[work->others[k]]);
  }
  fill_penalty_grid(work->method.solver->penalty->range(
                        problem, largest / work->training.prior_weight),
                    grid);
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  load(runtime, training, NEW_ROWS, workspace);
  for (size_t k = path->first; k < path->count; k++) {
    Solution solution;
    const Status status =
        solve_at(runtime, workspace, path->grid[k], &solution);
    if (status != SOLVED) return status;
    path->receive(path->context, k, solution);
    allow_interrupt(runtime);
  }
  return SOLVED;
}

static Status solve_again(const Runtime *runtime, const Training *training,
                          void *workspace, const Novelty novelty,
                          const double lambda, Solution *solution) {
  load(runtime, training, novelty, workspace);
  return solve_at(runtime, workspace, lambda, solution);
}

const Solver LEVELS_SOLVER = {.name = "levels",
                              .new_workspace = new_workspace,
                              .cost = cost,
                              .solve = solve,
                              .default_grid = default_grid,
                              .solve_again = solve_again};
