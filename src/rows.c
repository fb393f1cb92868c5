#include "rows.h"

/* Lanes advance together by about this many values. Folds interleave in the
 * data, so what one lane brings into the cache then serves the others. */
static const size_t ROUND_VALUES = (size_t)1 << 21;

/* Below this many values a pass is over before threads have started. */
static const size_t LEAST_SHARED_VALUES = (size_t)1 << 15;

size_t count_lanes(const size_t n_rows, const size_t width) {
  const size_t lanes = n_rows / (4 * max_size(width, BLOCK_ROWS));
  return max_size(1, min_size(lanes, MAX_LANES));
}

void cut_lanes(const Rows rows, const size_t n_lanes, Rows *lanes) {
  const size_t length = (rows.count + n_lanes - 1) / n_lanes;
  for (size_t lane = 0; lane < n_lanes; lane++) {
    lanes[lane] = slice_rows(rows, min_size(lane * length, rows.count), length);
  }
}

typedef struct {
  const Rows *lanes;
  size_t from, to; /* positions within each lane */
  BlockTask task;
  void *context;
} Round;

static void advance_lane(const Runtime *runtime, void *context,
                         const size_t lane, const size_t worker) {
  const Round *round = context;
  const Rows rows = round->lanes[lane];
  const size_t end = min_size(round->to, rows.count);
  for (size_t at = round->from; at < end; at += BLOCK_ROWS) {
    round->task(runtime->kernel, round->context,
                slice_rows(rows, at, BLOCK_ROWS), lane, worker);
  }
}

void visit_lanes(const Runtime *runtime, const Rows *lanes,
                 const size_t n_lanes, const size_t width, const BlockTask task,
                 void *context) {
  size_t longest = 0, total = 0;
  for (size_t lane = 0; lane < n_lanes; lane++) {
    longest = max_size(longest, lanes[lane].count);
    total += lanes[lane].count;
  }
  const size_t workers = total * width < LEAST_SHARED_VALUES
                             ? 1
                             : min_size(runtime->threads, n_lanes);
  const size_t step_values = n_lanes * BLOCK_ROWS * max_size(width, 1);
  const size_t step = BLOCK_ROWS * max_size(1, ROUND_VALUES / step_values);
  const Runtime quiet = stretch_progress(runtime, 0, 0);
  for (size_t from = 0; from < longest; from += step) {
    Round round = {lanes, from, from + step, task, context};
    run_tasks(&quiet, workers, n_lanes, advance_lane, &round);
  }
}

void visit_rows(const Runtime *runtime, const Rows rows, const size_t width,
                const BlockTask task, void *context) {
  Rows lanes[MAX_LANES];
  const size_t n_lanes = count_lanes(rows.count, width);
  cut_lanes(rows, n_lanes, lanes);
  visit_lanes(runtime, lanes, n_lanes, width, task, context);
}
