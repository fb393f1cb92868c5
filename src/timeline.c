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
