#include "timeline.h"

#include <limits.h>
#include <math.h>

bool fill_timeline(const Timeline *timeline, const double *tick,
                   const double first, const int *unit, const size_t n) {
  const size_t span = timeline->span, units = timeline->units;
  for (size_t at = 0; at < span * units; at++) timeline->table[at] = INT_MIN;
  for (size_t i = 0; i < n; i++) {
    const double since = tick[i] - first;
    const int own = unit ? unit[i] : 1;
    timeline->key[i] = INT_MIN;
    if (isnan(since) || own == INT_MIN) continue;
    if (since < 0 || since >= (double)span || (size_t)own - 1 >= units) {
      return false;
    }
    const size_t at = span * ((size_t)own - 1) + (size_t)(int)since;
    timeline->key[i] = (int)at + 1;
    timeline->table[at] = (int)i + 1;
  }
  return true;
}

void find_rows_before(const int *table, const size_t span, const int *key,
                      const size_t n, const size_t back, int *rows) {
  for (size_t i = 0; i < n; i++) {
    const unsigned at = (unsigned)key[i] - 1;
    const bool inside = key[i] > 0 && at % (unsigned)span >= back;
    rows[i] = inside ? table[at - back] : INT_MIN;
  }
}

void summarise_windows(const double *x, const size_t stride, const int *sizes,
                       const size_t count, double *sorted, double *out,
                       const size_t step) {
  size_t n = 0;
  double sum = 0;
  for (size_t k = 0; k < count; k++, out += 4 * step) {
    const size_t size = (size_t)sizes[k];
    for (; n < size && isfinite(x[n * stride]); n++) {
      const double value = x[n * stride];
      size_t at = n;
      for (; at > 0 && sorted[at - 1] > value; at--)
        sorted[at] = sorted[at - 1];
      sorted[at] = value;
      sum += value;
    }
    if (n < size) {
      out[0] = out[step] = out[2 * step] = out[3 * step] = (double)NAN;
      continue;
    }
    /* The second sum corrects the mean, so that equal values have no spread. */
    const double rough = sum / (double)n;
    double excess = 0, squares = 0;
    for (size_t i = 0; i < n; i++) excess += sorted[i] - rough;
    const double mean = rough + excess / (double)n;
    for (size_t i = 0; i < n; i++) {
      squares += (sorted[i] - mean) * (sorted[i] - mean);
    }
    out[0] = sorted[0];
    out[step] = sorted[n - 1];
    out[2 * step] = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
    out[3 * step] = sqrt(squares / (double)(n - 1));
  }
}
