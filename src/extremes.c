#include "extremes.h"

static void scan_column(const Runtime *runtime, void *context, const size_t j,
                        const size_t worker) {
  (void)worker;
  Extremes *column = (Extremes *)context + j;
  if (column->length == 0) return;
  runtime->kernel->extremes(column->values, column->length, &column->least,
                            &column->most);
}

void find_extremes(const Runtime *runtime, Extremes *columns,
                   const size_t count) {
  size_t longest = 0;
  for (size_t j = 0; j < count; j++)
    longest = max_size(longest, columns[j].length);
  run_tasks(runtime, plan_workers(runtime, count, (double)longest), count,
            scan_column, columns);
}

size_t keep_between(const double *values, const size_t length, const double low,
                    const double high, const size_t most, double *out,
                    size_t *below) {
  size_t kept = 0, less = 0;
  for (size_t i = 0; i < length && kept <= most; i++) {
    const double x = values[i];
    const size_t under = x < low;
    out[kept] = x;
    kept += (size_t)(x <= high) - under;
    less += under;
  }
  *below = less;
  return kept;
}
