#include "measure.h"

#include <math.h>

#include "tabulate.h"

typedef struct {
  const Design *design;
  Rows *rows;   /* per lane */
  Rows *places; /* per bundle: as many as its longest lane has */
  Moments *moments;
  size_t count, bundle; /* the lanes in use; how many a thread takes at once */
  Block *blocks;        /* `bundle` per thread, if no column is sparse */
  Tabulator **tabulators; /* per thread, if one is */
} Lanes;

/* A lane has moments of its own to fill and merge, which must cost little
 * beside its rows. */
static size_t count_moment_lanes(const Design *design, const size_t n_rows) {
  const size_t width = design_width(design), most = count_lanes(n_rows, width);
  if (count_sparse(design) == 0) return most;
  const double lanes = (double)n_rows * tabulation_cost(design) /
                       (64 * (double)width * (double)width);
  return (size_t)fmax(1, fmin(lanes, (double)most));
}

enum { MAX_BUNDLE = 5 };

/* Folds interleave in the data, so a thread takes several at once, as long as
 * their blocks stay near its cache. Each has its own sums, so no digit moves.
 */
static size_t count_bundle(const Runtime *runtime, const size_t n_lanes,
                           const size_t width) {
  const size_t share = (n_lanes + runtime->threads - 1) / runtime->threads;
  return max_size(1, min_size(min_size(share, MAX_BUNDLE), 1024 / width));
}

static Lanes new_lanes(const Runtime *runtime, const Design *design,
                       const size_t count, const size_t bundle) {
  const size_t size = design->predictors.count + 1;
  Lanes lanes = {.design = design,
                 .bundle = bundle,
                 .rows = runtime->allocate(count, sizeof(Rows)),
                 .places = runtime->allocate(count, sizeof(Rows)),
                 .moments = runtime->allocate(count, sizeof(Moments))};
  for (size_t k = 0; k < count; k++)
    lanes.moments[k] = new_moments(runtime, size);
  if (count_sparse(design) == 0) {
    lanes.blocks = runtime->allocate(bundle * runtime->threads, sizeof(Block));
    for (size_t k = 0; k < bundle * runtime->threads; k++)
      lanes.blocks[k] = new_block(runtime, size);
    return lanes;
  }
  const size_t workers = min_size(runtime->threads, count);
  lanes.tabulators = runtime->allocate(workers, sizeof(Tabulator *));
  for (size_t w = 0; w < workers; w++) {
    lanes.tabulators[w] = new_tabulator(runtime, design);
  }
  return lanes;
}

/* `places` are positions within each lane of the bundle. */
static void add_blocks(const Kernel *kernel, void *context, const Rows places,
                       const size_t bundle, const size_t worker) {
  const Lanes *lanes = context;
  double each[MAX_BUNDLE][BLOCK_ROWS], roots[MAX_BUNDLE][BLOCK_ROWS];
  Addition additions[MAX_BUNDLE];
  size_t k = 0;
  for (size_t lane = bundle * lanes->bundle,
              end = min_size(lane + lanes->bundle, lanes->count);
       lane < end; lane++) {
    if (places.first >= lanes->rows[lane].count) continue;
    const Rows rows = slice_rows(lanes->rows[lane], places.first, BLOCK_ROWS);
    additions[k] =
        (Addition){rows, weigh_rows(lanes->design, rows, each[k], roots[k]),
                   lanes->blocks + worker * lanes->bundle + k,
                   lanes->moments + lane, NULL};
    k++;
  }
  add_block_moments(kernel, lanes->design, NULL, additions, k);
}

static void visit_bundles(const Runtime *runtime, Lanes *lanes) {
  const size_t count = (lanes->count + lanes->bundle - 1) / lanes->bundle;
  for (size_t k = 0; k < count; k++) lanes->places[k].count = 0;
  for (size_t lane = 0; lane < lanes->count; lane++) {
    Rows *places = lanes->places + lane / lanes->bundle;
    places->count = max_size(places->count, lanes->rows[lane].count);
  }
  const size_t width = lanes->design->predictors.count + 1;
  visit_lanes(runtime, lanes->places, count, lanes->bundle * width, add_blocks,
              lanes);
}

static void tabulate_lane(const Runtime *runtime, void *context,
                          const size_t lane, const size_t worker) {
  const Lanes *lanes = context;
  tabulate_moments(runtime, lanes->design, lanes->rows[lane],
                   lanes->tabulators[worker], lanes->moments + lane);
}

/* The lanes' moments start empty. */
static void fill_lanes(const Runtime *runtime, Lanes *lanes,
                       const size_t count) {
  const Design *design = lanes->design;
  lanes->count = count;
  if (lanes->blocks) {
    visit_bundles(runtime, lanes);
    return;
  }
  const double cost = (double)design->predictors.n_rows / (double)count *
                      tabulation_cost(design);
  const Runtime quiet = stretch_progress(runtime, 0, 0);
  run_tasks(&quiet, plan_workers(runtime, count, cost), count, tabulate_lane,
            lanes);
}

static void merge_lanes(Moments *moments, const size_t count) {
  for (size_t k = 1; k < count; k++) merge_moments(moments + k, moments);
}

Moments *moments_of_parts(const Runtime *runtime, const Design *design,
                          const Rows *parts, const size_t n_parts) {
  const size_t n_rows = design->predictors.n_rows;
  const double whole = (double)count_moment_lanes(design, n_rows);
  size_t *first = runtime->allocate(n_parts + 1, sizeof(size_t));
  /* A part gets lanes in proportion to its share of the rows. */
  for (size_t k = 0; k < n_parts; k++) {
    const double share = whole * (double)parts[k].count / (double)n_rows;
    first[k + 1] = first[k] + max_size(1, (size_t)share);
  }
  Lanes lanes = new_lanes(
      runtime, design, first[n_parts],
      n_parts > 1
          ? count_bundle(runtime, first[n_parts], design->predictors.count + 1)
          : 1);
  for (size_t k = 0; k < n_parts; k++) {
    cut_lanes(parts[k], first[k + 1] - first[k], lanes.rows + first[k]);
  }
  fill_lanes(runtime, &lanes, first[n_parts]);
  Moments *result = runtime->allocate(n_parts, sizeof(Moments));
  for (size_t k = 0; k < n_parts; k++) {
    merge_lanes(lanes.moments + first[k], first[k + 1] - first[k]);
    result[k] = lanes.moments[first[k]];
  }
  return result;
}

struct Measure {
  Design whole, design; /* the latter with the `means` */
  LevelMeans means;
  MeanScratch scratch;
  Lanes lanes; /* empty for wide data */
};

Measure *new_measure(const Runtime *runtime, const Design *design,
                     const bool wide) {
  Measure *measure = runtime->allocate(1, sizeof(Measure));
  *measure = (Measure){.whole = *design, .design = *design};
  if (design->absorbed.codes) {
    measure->means = new_level_means(runtime, design);
    measure->scratch = new_mean_scratch(runtime, design);
    measure->design.means = &measure->means;
  }
  if (!wide) {
    measure->lanes =
        new_lanes(runtime, &measure->design,
                  count_moment_lanes(design, design->predictors.n_rows), 1);
  }
  return measure;
}

static void find_levels(const Runtime *runtime, Measure *measure,
                        Training *training) {
  const Runtime quiet = stretch_progress(runtime, 0, 0);
  find_level_means(&quiet, &measure->whole, training->rows, &measure->scratch,
                   &measure->means);
  training->n_absorbed = 0;
  for (size_t code = 1; code <= measure->design.absorbed.n_levels; code++) {
    training->n_absorbed += measure->means.weight[code] > 0;
  }
  training->n_absorbed--;
}

static void remove_between(const Training *training, const Lanes *lanes) {
  if (lanes->tabulators) {
    remove_sparse_between(training->design, lanes->tabulators[0],
                          lanes->moments);
  }
  /* What is left of a column that never varies within a level is rounding. */
  for (size_t j = 0; j < training->design->predictors.count; j++) {
    const Spread spread = training_spread(training, j);
    if (sqrt(spread.within) <= rank_tolerance(spread, true)) {
      clear_cross_products(lanes->moments, j);
    }
  }
}

void measure_training(const Runtime *runtime, Measure *measure,
                      Training *training) {
  training->design = &measure->design;
  if (measure->design.means) find_levels(runtime, measure, training);
  Lanes *lanes = &measure->lanes;
  if (!lanes->moments) return;
  const size_t count =
      count_moment_lanes(&measure->whole, training->rows.count);
  cut_lanes(training->rows, count, lanes->rows);
  for (size_t k = 0; k < count; k++) clear_moments(lanes->moments + k);
  fill_lanes(runtime, lanes, count);
  merge_lanes(lanes->moments, count);
  training->moments = lanes->moments;
  if (measure->design.means) remove_between(training, lanes);
}

Training whole_training(const Runtime *runtime, const Design *design) {
  Training training = {.intercept = design->intercept,
                       .design = design,
                       .rows = all_rows(design->predictors.n_rows),
                       .scratch = new_sparse_scratch(runtime, design)};
  measure_training(runtime, new_measure(runtime, design, false), &training);
  return training;
}
