#include "spread.h"

#include <math.h>

double spread_score(const double *x, const double *excess, const size_t n) {
  double sum = 0, count = 0;
  for (size_t i = 0; i < n; i++) {
    if (!isfinite(x[i])) continue;
    sum += x[i];
    count++;
  }
  const double mean = count > 0 ? sum / count : 0;
  double squares = 0, distance = 0, trend = 0, fold = 0;
  for (size_t i = 0; i < n; i++) {
    const double gap = isfinite(x[i]) ? x[i] - mean : 0;
    squares += gap * gap;
    distance += fabs(gap);
    trend += gap * excess[i];
    fold += fabs(gap) * excess[i];
  }
  if (!(squares > 0)) return 0;
  const double left = squares - distance * distance / (double)n;
  return fmax(fabs(trend) / sqrt(squares),
              fabs(fold) / sqrt(fmax(left, 1e-6 * squares)));
}

size_t count_sampled_values(const double *x, const size_t n) {
  enum { SAMPLED = 60 };
  double seen[SAMPLED];
  size_t count = 0;
  for (size_t k = 0; k < SAMPLED; k++) {
    const double value = x[(n - 1) * k / (SAMPLED - 1)];
    size_t j = 0;
    while (j < count && seen[j] != value) j++;
    if (j == count && !isnan(value)) seen[count++] = value;
  }
  return count;
}
