#ifndef TWOFOLD_TIMELINE_H
#define TWOFOLD_TIMELINE_H

/* Finds rows by their unit and time (R/timeline.R), and summarises windows of
 * them (R/shifted-windows.R). Rows, units and keys count from 1, and INT_MIN,
 * which is R's NA, stands for none. */

#include <stdbool.h>
#include <stddef.h>

/* Each of `units` has a place for each of `span` ticks. A row's key is its
 * place, and `table` has the last row in each place. */
typedef struct {
  size_t units, span;
  int *key, *table;
} Timeline;

/* Fills both from n rows, whose ticks are whole numbers from `first` on, or
 * NaN. `unit` is NULL if there is but one. False if a row lies outside. */
bool fill_timeline(const Timeline *timeline, const double *tick, double first,
                   const int *unit, size_t n);

/* For each of n keys, the row of its unit that lies `back` ticks before. */
void find_rows_before(const int *table, size_t span, const int *key, size_t n,
                      size_t back, int *rows);

/* The least, greatest and median value and the standard deviation of windows
 * that start at x, whose values lie `stride` apart. The `count` sizes rise from
 * 2 on, and `sorted` has room for the last. Each window's four go to `out`,
 * `step` apart, and are NaN if it has a value that is not finite. */
void summarise_windows(const double *x, size_t stride, const int *sizes,
                       size_t count, double *sorted, double *out, size_t step);

#endif
