#ifndef TWOFOLD_ROWS_H
#define TWOFOLD_ROWS_H

/* Sets of rows, and the threaded pass over them.
 *
 * A pass cuts its rows into lanes. One thread at a time walks a lane, block by
 * block and in order, so a sum kept per lane is the same for any number of
 * threads. */

#include "runtime.h"

/* Rows index[first], ..., index[first + count - 1] or, where index is NULL,
 * the range that starts at first. */
typedef struct {
  const int *index;
  size_t first, count;
} Rows;

static inline Rows all_rows(const size_t count) {
  return (Rows){NULL, 0, count};
}

static inline size_t row_at(const Rows rows, const size_t i) {
  return rows.index ? (size_t)rows.index[rows.first + i] : rows.first + i;
}

/* At most `count` rows, from position `from` <= rows.count on. */
static inline Rows slice_rows(const Rows rows, const size_t from,
                              const size_t count) {
  return (Rows){rows.index, rows.first + from,
                min_size(count, rows.count - from)};
}

enum { MAX_LANES = 8 };

/* 1 to MAX_LANES, and few enough that a width x width sum per lane stays small
 * beside the rows. Never falls as n_rows grows. */
size_t count_lanes(size_t n_rows, size_t width);

/* Cuts `rows` into n_lanes runs of nearly equal length. */
void cut_lanes(Rows rows, size_t n_lanes, Rows *lanes);

/* `rows` holds 1 to BLOCK_ROWS rows; worker < the pass's runtime->threads. */
typedef void (*BlockTask)(const Kernel *kernel, void *context, Rows rows,
                          size_t lane, size_t worker);

/* Visits every block of every lane. `width` is the number of columns read. */
void visit_lanes(const Runtime *runtime, const Rows *lanes, size_t n_lanes,
                 size_t width, BlockTask task, void *context);

/* The same for count_lanes(rows.count, width) lanes cut from `rows`. */
void visit_rows(const Runtime *runtime, Rows rows, size_t width, BlockTask task,
                void *context);

#endif
