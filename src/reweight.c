#include "reweight.h"

#include <math.h>

#include "leverage.h"
#include "separation.h"

enum { MOST_STEPS = 300, MOST_HALVINGS = 60, MOST_OUTSIDE = 40 };

/* Of moves (newton.h): what may be left at the end; what is rounding if it no
 * longer shrinks; what is too small for the deviance to judge; and what counts
 * as settled, so that drift stands out. */
static const double TOLERANCE = 1e-11, NOISE = 1e-6, UNJUDGED = 1e-4,
                    SETTLED = 1e-2, PERSISTENT = 0.3;

typedef struct {
  Newton newton;
  Fit *fit;
  double last;  /* the largest move of the step before */
  bool fresh;   /* whether this step had a decomposition of all the rows */
  double share; /* of the rows, in the last decomposition; 0 if it is lost */
  double stale; /* the root mean square of the changes in eta since then */
  double rate;  /* by which the moves last shrank */
  size_t n_drifting; /* in the step before */
} Loop;

/* Whether the steps have converged, given that they shrink at least linearly.
 */
static bool judge_moves(Loop *loop) {
  const double size = loop->newton.moves.largest;
  loop->rate = size / loop->last;
  const bool first = isinf(loop->last);
  loop->last = size;
  if (size <= TOLERANCE) return true;
  if (first || size > NOISE) return false;
  return size * loop->rate <= TOLERANCE * (1 - loop->rate) ||
         (loop->fresh && loop->rate > 0.9);
}

/* A decomposition's cost, in passes for the gradient. */
static double refresh_cost(const Design *design) {
  const double n = (double)design->predictors.n_rows;
  const double p = (double)design->predictors.count,
               d = (double)count_dense(design);
  return (n * (d * d / 24 + 3 * d + 40) + p * p * p / 8) / (n * (d + 40));
}

/* A stale step shrinks the error by about the change in the weights. It serves
 * if the steps that this leaves cost less than a decomposition and its own. */
static bool can_stay_stale(const Loop *loop) {
  if (!loop->newton.gradient || loop->share < 1) return false;
  const double rate = fmax(loop->stale / 2, loop->fresh ? 0 : loop->rate);
  const double left = log(TOLERANCE / loop->last) / log(rate);
  return rate < 0.3 && left < refresh_cost(loop->newton.design) + 3;
}

/* Far from the end, a sample of many dense rows shows the curvature well
 * enough. It has this many for each column. */
enum { SAMPLED_PER_COLUMN = 100 };
static const double FAR = 0.1;

/* Every so many runs of rows, or all of them if that would save little. */
static Rows sample_rows(const Runtime *runtime, const Design *design) {
  enum { RUN = 16 };
  const size_t n = design->predictors.n_rows;
  const size_t every = n / (SAMPLED_PER_COLUMN * design_width(design));
  if (every < 4 || design->coding || design->absorbed.codes) return all_rows(n);
  int *index = runtime->allocate(n / every + RUN, sizeof(int));
  size_t count = 0;
  for (size_t first = 0; first + RUN <= n; first += RUN * every) {
    for (size_t i = first; i < first + RUN; i++) index[count++] = (int)i;
  }
  return (Rows){index, 0, count};
}

static Rows rows_of(const Newton *newton) {
  return all_rows(newton->design->predictors.n_rows);
}

/* A `sample` that has failed becomes all the rows. */
static void find_step(const Runtime *runtime, Loop *loop, Rows *sample) {
  Newton *newton = &loop->newton;
  const bool stale = can_stay_stale(loop);
  if (!stale && sample->index) {
    find_fresh_step(runtime, newton, *sample);
    loop->share = (double)sample->count / (double)rows_of(newton).count;
    if (!has_full_rank(&newton->decomposition) ||
        newton->decomposition.orthogonal) {
      sample->index = NULL;
    }
  }
  loop->fresh = !stale && !sample->index;
  if (loop->fresh) {
    find_fresh_step(runtime, newton, rows_of(newton));
    loop->share = 1;
  } else {
    find_stale_step(runtime->kernel, newton, loop->share);
  }
  if (!stale) loop->stale = 0;
}

/* The deviance of all the rows can fall while one small level overshoots, ever
 * further. Within this share of the step, no row that the step works against
 * gets more than 1 past 0, or doubles its distance. Under a log link, a level
 * that has overshot comes back by only 1 a step. */
static double safe_share(const Newton *newton) {
  const Design *design = newton->design;
  const bool levels = design->absorbed.codes || design->coding;
  const double move = newton->moves.settled;
  return levels && design->family->link->unitless && move > 1 && isfinite(move)
             ? 1 / move
             : 1;
}

/* Takes the step, halved until the deviance does not rise. Returns the share
 * that was taken, and flags whether the whole would have left the range. */
static double take_step(const Runtime *runtime, Loop *loop, bool *left_range) {
  Newton *newton = &loop->newton;
  const double before = newton->moves.deviance;
  const size_t n = newton->design->predictors.n_rows;
  move_rows(runtime, newton, true, 1);
  *left_range = isnan(newton->moves.deviance);
  double alpha = safe_share(newton);
  if (alpha < 1) move_rows(runtime, newton, false, alpha - 1);
  for (int i = 0; i < MOST_HALVINGS; i++) {
    const Moves moves = newton->moves;
    const bool slight =
        alpha * moves.largest < UNJUDGED && isfinite(moves.deviance);
    if (moves.deviance <= before || slight) break;
    alpha /= 2;
    move_rows(runtime, newton, false, -alpha);
  }
  add_estimate(newton->design, alpha, newton->step, loop->fit->estimate);
  loop->stale += alpha * sqrt(newton->moves.squares / (double)n);
  return alpha;
}

/* Works out eta afresh from the estimate. */
static bool restart(const Runtime *runtime, Loop *loop) {
  Newton *newton = &loop->newton;
  const Design *design = newton->design;
  predict_estimate(runtime, design, loop->fit->estimate, newton->eta);
  if (design->offset) {
    runtime->kernel->axpy(1, design->offset, newton->eta,
                          design->predictors.n_rows);
  }
  move_rows(runtime, newton, false, 0);
  return isfinite(newton->moves.deviance);
}

/* Whether the drift of the last step is separation. */
static bool is_separated(const Runtime *runtime, Loop *loop) {
  const Moves moves = loop->newton.moves;
  const bool persistent = moves.n_drifting == loop->n_drifting;
  loop->n_drifting = moves.n_drifting;
  if (!loop->fresh || moves.n_drifting == 0 ||
      moves.settled > (persistent ? PERSISTENT : SETTLED)) {
    return false;
  }
  const void *mark = runtime->mark();
  const bool proved = prove_separation(runtime, &loop->newton);
  runtime->release(mark);
  loop->share = 0;
  return proved;
}

static Ending maximise(const Runtime *runtime, Loop *loop) {
  Newton *newton = &loop->newton;
  Rows sample = sample_rows(runtime, newton->design);
  int n_outside = 0;
  for (int step = 0; step < MOST_STEPS; step++) {
    find_step(runtime, loop, &sample);
    /* Later, the weights may fall so far apart that a column seems aliased. */
    const bool full = has_full_rank(&newton->decomposition);
    if (step == 0 && !full) return DEPENDENT;
    bool left_range;
    const double alpha = take_step(runtime, loop, &left_range);
    /* A long way back leaves eta with the rounding of where it had been. */
    if (alpha < 1e-3) restart(runtime, loop);
    n_outside = left_range ? n_outside + 1 : 0;
    if (!isfinite(newton->moves.deviance) || n_outside == MOST_OUTSIDE)
      return AT_EDGE;
    if (judge_moves(loop) && !left_range) return full ? CONVERGED : UNSETTLED;
    if (alpha < 1 || loop->stale < FAR || step == 3) sample.index = NULL;
    if (is_separated(runtime, loop)) return SEPARATED;
  }
  return n_outside > 0 ? AT_EDGE : UNSETTLED;
}

/* Firth adds to each score half its row's leverage times the bend of the mean.
 * The leverages come from the step's own decomposition, so this is the part of
 * the step that those additions make. */
static void add_bias_step(const Runtime *runtime, Newton *newton,
                          double *scores, const Estimate extra) {
  const Design *design = newton->training.design;
  const size_t n = design->predictors.n_rows;
  const void *mark = runtime->mark();
  find_leverages(runtime, design, &newton->decomposition, scores);
  for (size_t i = 0; i < n; i++) {
    scores[i] *= mean_at(newton->design->family->link, newton->eta[i]).bend / 2;
  }
  fit_scores(runtime, newton, scores, extra);
  runtime->release(mark);
  add_estimate(design, 1, extra, newton->step);
  runtime->kernel->axpy(1, newton->score, scores, n);
}

/* The step's largest move, beside the most that a row's eta may change at once.
 * That is more far out in a tail, where the mean hardly changes. */
static double measure_reach(const Newton *newton) {
  const bool bounded = newton->design->family->link->chance;
  double reach = 0;
  for (size_t i = 0; i < rows_of(newton).count; i++) {
    const double eta = newton->eta[i], far = eta < 0 ? -eta : bounded ? eta : 0;
    const double own = fabs(newton->change[i]) / (3 + far / 2);
    reach = own > reach ? own : reach;
  }
  return reach;
}

/* Fisher's weights miss up to half of the adjusted score's slope, and there is
 * no deviance to judge a step by. So each is scaled by the slope that the one
 * before met with (Barzilai and Borwein). */
static Ending adjust_scores(const Runtime *runtime, Loop *loop) {
  Newton *newton = &loop->newton;
  const Kernel *kernel = runtime->kernel;
  const Design *design = newton->design;
  const size_t n = design->predictors.n_rows;
  double *scores = new_doubles(runtime, n);
  const Estimate extra = new_estimate(runtime, design);
  double alpha = 0, promised = 0;
  for (int step = 0; step < MOST_STEPS; step++) {
    find_fresh_step(runtime, newton, rows_of(newton));
    if (!has_full_rank(&newton->decomposition))
      return step == 0 ? DEPENDENT : UNSETTLED;
    add_bias_step(runtime, newton, scores, extra);
    const double gained = promised - kernel->dot(scores, newton->change, n);
    alpha = gained > 0 ? fmin(fmax(alpha * promised / gained, 0.3), 3) : 1;
    /* After a long step, a slope this near to Fisher's shows only curvature. */
    if (loop->last > FAR && fabs(log(alpha)) < 0.35) alpha = 1;

    predict_estimate(runtime, design, newton->step, newton->change);
    promised = kernel->dot(scores, newton->change, n);
    const double size = measure_reach(newton);
    alpha = fmin(alpha, 1 / size);
    move_rows(runtime, newton, false, alpha);
    for (int i = 0; i < MOST_HALVINGS && !isfinite(newton->moves.deviance);
         i++) {
      alpha /= 2;
      move_rows(runtime, newton, false, -alpha);
    }
    add_estimate(design, alpha, newton->step, loop->fit->estimate);
    /* The next step would be about this much smaller again. */
    const double rate = size < NOISE && step > 0 ? size / loop->last : 1;
    if (size * fmin(10 * rate, 1) < 30 * TOLERANCE) return CONVERGED;
    if (!isfinite(newton->moves.deviance) ||
        alpha * size < 1e-9 * fmin(size, 1))
      return AT_EDGE;
    loop->last = size;
  }
  /* The adjusted likelihood of a level with two rows can be all but flat in its
   * intercept, which then creeps on. `promised` is the square of the last step,
   * in standard errors. */
  return loop->last < NOISE || promised < 1e-4 ? CONVERGED : UNSETTLED;
}

Ending reweight(const Runtime *runtime, const Design *design,
                const bool reduce_bias, Fit *fit) {
  Loop loop = {.newton = new_newton(runtime, design, reduce_bias),
               .fit = fit,
               .last = INFINITY};
  Newton *newton = &loop.newton;
  fit->eta = newton->eta;
  if (!reduce_bias && !design->absorbed.codes) {
    newton->gradient =
        new_doubles(runtime, MAX_LANES * (design->predictors.count + 1));
  }
  if (!restart(runtime, &loop)) return INVALID_START;
  const Ending ending =
      reduce_bias ? adjust_scores(runtime, &loop) : maximise(runtime, &loop);
  if (ending == SEPARATED) fit->estimate = newton->step;
  fit->deviance = newton->moves.deviance;
  return ending;
}
