/* The lasso and elastic net: |y - Z b|^2 / 2 + l1 sum|b| + l2 sum(b^2) / 2.
 *
 * An active-set method. Given which coefficients are not 0, and their signs,
 * the optimality conditions are a linear system, which an updated Cholesky
 * decomposition solves exactly. Columns leave when their sign would change and
 * join when their condition fails. So collinearity does not slow it, as it does
 * coordinate descent. */

#include <math.h>
#include <string.h>

#include "lasso_dual.h"
#include "lasso_gradient.h"
#include "triangle.h"

enum { ALPHA = STANDARDIZE + 1, N_OPTIONS };
static const char *const OPTION_NAMES[N_OPTIONS] = {
    [STANDARDIZE] = "standardize", [ALPHA] = "alpha"};

/* A column with less than this share left by the active ones depends on them.
 * It joins only on clear evidence, with LEAST_PIVOT in place of its zero pivot:
 * the next step is then a long one that trades it for an active column. */
static const double DEPENDENT_SHARE = 1e-12;
static const double CLEAR_EXCESS = 1e-11;

/* Lambda falls by no more than this at a time, to keep each start warm. */
static const double LONGEST_STRIDE = 0.5;

/* With a smaller alpha the ridge part decides which penalties matter, and they
 * lie far below the one at which the first slope leaves 0. */
static const double LEAST_LASSO_ALPHA = 0.01;

enum { MOST_JOINING = 32 };

typedef struct {
  Penalised problem;
  Gradient gradient;
  double l1, l2;
  bool outdated; /* whether the triangle is of an earlier problem */
  double *b;     /* per column */
  size_t count, *active;
  /* By position among the active columns, up to `capacity`: */
  size_t capacity;
  double *r; /* the Cholesky triangle of Z'Z + l2 I */
  /* Z'Z above its diagonal, or NULL. Only a wide elastic net keeps it, as it
   * would otherwise form it again for each l2. */
  double *products;
  Block scratch;
  double *signs, *targets, *next, *cosines, *sines;
  /* R^-T signs and then R^-T targets, which hold for the first n_halved
   * positions: a column that joins changes none of those before it. */
  double *halves;
  size_t n_halved;
  /* While the active columns stay the same, a lasso's solution is linear in
   * lambda: it gains `drift` for each unit that l1 falls. */
  double *drift;
  enum { CHANGING, STEADY, DRIFT_KNOWN } segment;
  bool
      overflowed; /* more columns are active than that, and `dual` takes over */
  LassoDual dual;
} Workspace;

/* A lasso never has more active columns than rows. An elastic net can, and its
 * dual is then the smaller system. */
static size_t active_capacity(const Method *method, const size_t n_rows) {
  const size_t most = n_rows + 1;
  return method->wide ? min_size(method->p, most) : method->p;
}

static void *new_workspace(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  const size_t capacity = active_capacity(method, n_rows);
  Workspace *work = runtime->allocate(1, sizeof(Workspace));
  *work = (Workspace){.problem = new_penalised(runtime, method, n_rows),
                      .gradient = new_gradient(runtime, method->p, n_rows),
                      .b = new_doubles(runtime, method->p),
                      .active = runtime->allocate(method->p, sizeof(size_t)),
                      .capacity = capacity,
                      .r = new_doubles(runtime, capacity * capacity),
                      .scratch = new_block(runtime, capacity),
                      .signs = new_doubles(runtime, capacity),
                      .targets = new_doubles(runtime, capacity),
                      .halves = new_doubles(runtime, 2 * capacity),
                      .next = new_doubles(runtime, capacity),
                      .drift = new_doubles(runtime, capacity),
                      .cosines = new_doubles(runtime, capacity),
                      .sines = new_doubles(runtime, capacity)};
  if (method->wide && method->options[ALPHA] < 1) {
    work->products = new_doubles(runtime, capacity * capacity);
    work->dual = new_lasso_dual(runtime, method->p, n_rows);
  }
  return work;
}

static double cost(const Method *method, const size_t n_rows) {
  const double size = (double)active_capacity(method, n_rows);
  return size * (100 * (double)method->p + size * size / 4);
}

static Triangle active_triangle(const Workspace *work, const size_t count) {
  return (Triangle){work->r, work->capacity, count};
}

/* Makes the triangle's columns from `first` to end - 1. False if it had to give
 * up. */
static bool decompose_active(const Runtime *runtime, Workspace *work,
                             const size_t first, const size_t end) {
  const size_t known = work->products && !work->outdated ? work->count : 0;
  for (size_t k = first; k < end; k++) {
    const size_t j = work->active[k], at = k * work->capacity;
    double *column = work->r + at;
    double *products = work->products ? work->products + at : column;
    for (size_t i = 0; k >= known && i < k; i++) {
      products[i] = penalised_product(runtime->kernel, &work->problem,
                                      work->active[i], j);
    }
    if (work->products) memcpy(column, products, k * sizeof(double));
    column[k] = work->problem.squares[j] + work->l2;
  }
  return extend_cholesky(runtime, work->r, active_triangle(work, first), end,
                         RAISE_PIVOT, &work->scratch);
}

static bool is_dependent(const Workspace *work, const size_t at) {
  const double pivot = work->r[at + at * work->capacity];
  return pivot * pivot <
         DEPENDENT_SHARE * (work->problem.squares[work->active[at]] + work->l2);
}

static void update_halves(const Kernel *kernel, Workspace *work) {
  for (size_t i = work->n_halved; i < work->count; i++) {
    work->halves[i] = work->signs[i];
    work->halves[work->capacity + i] = work->targets[i];
  }
  resume_transposed(kernel, active_triangle(work, work->count), work->n_halved,
                    work->halves, 2);
  work->n_halved = work->count;
}

static void remove_active(Workspace *work, const size_t at) {
  work->b[work->active[at]] = 0;
  delete_column(work->r, active_triangle(work, work->count), at, work->cosines,
                work->sines);
  work->count--;
  work->n_halved = min_size(work->n_halved, at);
  work->segment = CHANGING;
  for (size_t k = at; k < work->count; k++) {
    work->active[k] = work->active[k + 1];
    work->signs[k] = work->signs[k + 1];
    work->targets[k] = work->targets[k + 1];
    if (!work->products) continue;
    double *column = work->products + k * work->capacity;
    memcpy(column, column + work->capacity, at * sizeof(double));
    memcpy(column + at, column + work->capacity + at + 1,
           (k - at) * sizeof(double));
  }
}

/* Moves to the optimum over the active columns, dropping each one that reaches
 * 0 on the way. Returns whether a column that started at 0 has moved. */
static bool settle(const Kernel *kernel, Workspace *work) {
  double *next = work->next;
  bool entered = false;
  for (;;) {
    update_halves(kernel, work);
    for (size_t i = 0; i < work->count; i++) {
      next[i] = work->halves[work->capacity + i] - work->l1 * work->halves[i];
    }
    solve_upper(kernel, active_triangle(work, work->count), next);

    double step = 1;
    size_t blocking = work->count;
    for (size_t i = 0; i < work->count; i++) {
      const double now = work->b[work->active[i]];
      if (next[i] * work->signs[i] > 0) continue;
      const double to_zero = now == 0 ? 0 : now / (now - next[i]);
      if (to_zero <= step) step = to_zero, blocking = i;
    }
    for (size_t i = 0; i < work->count && step > 0; i++) {
      double *b = work->b + work->active[i];
      entered = entered || *b == 0;
      *b = step == 1 ? next[i] : *b + step * (next[i] - *b);
      if (*b * work->signs[i] < 0) *b = 0;
    }
    if (blocking == work->count) return entered;
    remove_active(work, blocking);
  }
}

/* Does settle()'s work without a solve, if no sign changes as l1 falls by
 * `fall`. */
static bool glide(const Kernel *kernel, Workspace *work, const double fall) {
  if (work->segment == CHANGING) return false;
  if (work->segment == STEADY) {
    memcpy(work->drift, work->halves, work->count * sizeof(double));
    solve_upper(kernel, active_triangle(work, work->count), work->drift);
    work->segment = DRIFT_KNOWN;
  }
  for (size_t i = 0; i < work->count; i++) {
    work->next[i] = work->b[work->active[i]] + fall * work->drift[i];
    if (!(work->next[i] * work->signs[i] > 0)) return false;
  }
  for (size_t i = 0; i < work->count; i++)
    work->b[work->active[i]] = work->next[i];
  return true;
}

/* Activates the worst violators, up to one that depends on those before it.
 * Returns whether any could join. */
static bool join(const Runtime *runtime, Workspace *work, size_t found) {
  const size_t before = work->count;
  const Violation *worst = work->gradient.violations;
  size_t count;
  for (;; worst++, found--) {
    count = min_size(min_size(MOST_JOINING, found), work->capacity - before);
    if (count == 0) return false;
    if (worst->excess < CLEAR_EXCESS) count = 1;
    for (size_t k = 0; k < count; k++)
      work->active[before + k] = worst[k].column;
    decompose_active(runtime, work, before, before + count);
    if (!is_dependent(work, before)) break;
    count = 1;
    if (worst->excess >= CLEAR_EXCESS) break;
  }
  for (size_t k = 0; k < count && (k == 0 || !is_dependent(work, before + k));
       k++) {
    work->signs[work->count] = copysign(1, worst[k].gradient);
    work->targets[work->count++] = penalised_product(
        runtime->kernel, &work->problem, worst[k].column, work->problem.p);
  }
  work->segment = CHANGING;
  return true;
}

static size_t check_conditions(const Kernel *kernel, Workspace *work) {
  return find_violations(kernel, &work->problem, work->b, work->active,
                         work->count, work->l1, &work->gradient);
}

static Status solve_overflowed(const Runtime *runtime, Workspace *work) {
  const double alpha = work->problem.method->options[ALPHA];
  const double threshold = alpha / (1 - alpha) * work->problem.response_scale;
  return solve_lasso_dual(runtime, &work->problem, threshold, work->l2,
                          &work->dual, work->b);
}

static Strengths strengths(const Penalised *problem, const double lambda) {
  const double alpha = problem->method->options[ALPHA];
  return (Strengths){lambda * alpha,
                     lambda * (1 - alpha) / problem->response_scale};
}

static Status solve_at(const Runtime *runtime, Workspace *work,
                       const double lambda) {
  const Kernel *kernel = runtime->kernel;
  const double alpha = work->problem.method->options[ALPHA];
  const Strengths now = strengths(&work->problem, lambda);
  const double fall = work->l1 - now.l1;
  const bool outdated = work->outdated || now.l2 != work->l2;
  work->l1 = now.l1;
  work->l2 = now.l2;
  if (work->overflowed) return solve_overflowed(runtime, work);
  if (outdated) {
    work->n_halved = 0;
    if (!decompose_active(runtime, work, 0, work->count)) return NEEDS_TIME;
    work->outdated = false;
  }
  if (alpha < 1 || !glide(kernel, work, fall)) {
    work->segment = STEADY;
    settle(kernel, work);
  }
  if (work->count == work->problem.p) return SOLVED;
  /* Every round lowers the objective. The limit is for rounding's sake. */
  for (size_t round = 0; round < 100 + 10 * work->capacity; round++) {
    const size_t found = check_conditions(kernel, work);
    if (found > 0 && work->count == work->capacity && alpha < 1) {
      work->overflowed = true;
      start_lasso_dual(&work->problem, &work->dual);
      return solve_overflowed(runtime, work);
    }
    if (!join(runtime, work, found) || !settle(kernel, work)) break;
    if (round % 8 == 7 && !may_continue(runtime)) return NEEDS_TIME;
  }
  return SOLVED;
}

static Scaling scaling_of(const Penalised *problem) {
  return problem->method->options[STANDARDIZE] != 0 ? BY_DEVIATION : UNSCALED;
}

/* Returns the least l1 at which every coefficient is 0. */
static double load(const Kernel *kernel, const Training *training,
                   Workspace *work) {
  load_penalised(kernel, training, scaling_of(&work->problem), &work->problem);
  memset(work->b, 0, work->problem.p * sizeof(double));
  work->count = work->n_halved = 0;
  work->segment = CHANGING;
  work->overflowed = false;
  return start_gradient(kernel, &work->problem, &work->gradient);
}

/* Bounds from above on the default grid's range. */
static PenaltyRange range_limits(const Penalised *problem) {
  return problem->method->options[ALPHA] < LEAST_LASSO_ALPHA
             ? ridge_penalty_range(problem, problem->response_scale)
             : (PenaltyRange){INFINITY, INFINITY, INFINITY};
}

/* The fine part is glmnet's, stretched if the columns differ in scale. As alpha
 * falls to 0 the grid becomes that of ridge. */
static PenaltyRange default_range(const Penalised *problem,
                                  const double gradient) {
  const double start = gradient / problem->method->options[ALPHA];
  const PenaltyRange limits = range_limits(problem);
  const double top = fmin(start > 0 ? start : 1, limits.top);
  const Survey squares = survey_penalised(problem);
  const bool scaled = problem->method->options[STANDARDIZE] != 0;
  const double scaled_top =
      top * (scaled ? 1 : sqrt(squares.least / squares.most));
  const bool few_rows = problem->n_rows < problem->p;
  return (PenaltyRange){
      .top = top,
      .bottom = fmin((few_rows ? 1e-2 : 1e-4) * scaled_top, limits.bottom),
      .floor = fmin((few_rows ? 1e-4 : 1e-10) * scaled_top, limits.floor)};
}

static void default_grid(const Runtime *runtime, const Training *training,
                         void *workspace, double *grid) {
  Workspace *work = workspace;
  const double gradient = load(runtime->kernel, training, work);
  fill_penalty_grid(default_range(&work->problem, gradient), grid);
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  Workspace *work = workspace;
  double lambda = load(runtime->kernel, training, work) /
                  work->problem.method->options[ALPHA];
  const double top = fmin(lambda, range_limits(&work->problem).top);
  for (size_t k = path->first; k < path->count; k++) {
    while (lambda > path->grid[k]) {
      /* Short strides pay only while columns are joining the triangle. */
      const bool gently = work->count < work->problem.p && !work->overflowed &&
                          lambda > 1e-8 * top;
      lambda =
          fmax(gently ? fmin(LONGEST_STRIDE * lambda, top) : 0, path->grid[k]);
      if (solve_at(runtime, work, lambda) != SOLVED) return NEEDS_TIME;
    }
    if (k % 4 == 3 && !may_continue(runtime)) return NEEDS_TIME;
    path->receive(path->context, k,
                  penalised_solution(runtime->kernel, &work->problem, work->b));
  }
  return SOLVED;
}

static Status solve_again(const Runtime *runtime, const Training *training,
                          void *workspace, const Novelty novelty,
                          const double lambda, Solution *solution) {
  const Kernel *kernel = runtime->kernel;
  Workspace *work = workspace;
  Penalised *problem = &work->problem;
  if (novelty == NEW_ROWS) {
    load(kernel, training, work);
  } else if (novelty == NEW_RESPONSE) {
    load_response(kernel, training, scaling_of(&work->problem), problem);
  } else {
    load_penalised(kernel, training, scaling_of(&work->problem), problem);
    start_gradient(kernel, problem, &work->gradient);
    work->outdated = true;
    if (work->overflowed) start_lasso_dual(problem, &work->dual);
  }
  for (size_t i = 0; i < work->count; i++) {
    work->targets[i] =
        penalised_product(kernel, problem, work->active[i], problem->p);
  }
  work->n_halved = 0;
  work->segment = CHANGING;
  const Status status = solve_at(runtime, work, lambda);
  *solution = penalised_solution(kernel, problem, work->b);
  return status;
}

static const Penalty PENALTY = {scaling_of, strengths, default_range};

const Solver LASSO_SOLVER = {.name = "lasso",
                             .option_names = OPTION_NAMES,
                             .n_options = N_OPTIONS,
                             .new_workspace = new_workspace,
                             .cost = cost,
                             .solve = solve,
                             .default_grid = default_grid,
                             .solve_again = solve_again,
                             .penalty = &PENALTY};
