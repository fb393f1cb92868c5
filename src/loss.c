#include "loss.h"

#include <math.h>

#include "openmp.h"

static inline double entry(const Matrix x, const double *y, const size_t at) {
  return y ? x.values[at] - y[at] : x.values[at];
}

LossSpread spread_of_losses(const Matrix x, const double *y, double *scratch) {
  const size_t n = x.n_rows, runs = x.n_cols;
  double *means = scratch, total = 0, within = 0;
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t r = 0; r < runs; r++) sum += entry(x, y, i + r * n);
    means[i] = runs > 1 ? sum / (double)runs : sum;
    total += means[i];
    for (size_t r = 0; runs > 1 && r < runs; r++) {
      const double gap = entry(x, y, i + r * n) - means[i];
      within += gap * gap;
    }
  }
  const double centre = total / (double)n;
  double squares = 0, cubes = 0, fourths = 0;
  OMP(simd reduction(+ : squares))
  for (size_t i = 0; i < n; i++) {
    means[i] -= centre;
    squares += means[i] * means[i];
  }
  /* Scaled first, because eighth powers of errors can overflow. */
  const double unit = squares > 0 ? 1 / sqrt(squares) : 0;
  OMP(simd reduction(+ : cubes, fourths))
  for (size_t i = 0; i < n; i++) {
    const double scaled = means[i] * unit, square = scaled * scaled;
    cubes += square * scaled;
    fourths += square * square;
  }
  return (LossSpread){squares / ((double)n - 1), sqrt((double)n) * cubes,
                      squares > 0 ? (double)n * fourths : 1,
                      runs > 1 ? within / (double)(n * (runs - 1)) : 0};
}

static bool ranks_below(const Ranked a, const Ranked b) {
  return a.value < b.value || (a.value == b.value && a.row > b.row);
}

/* Puts `item` in place of the root of a heap that has its lowest there. */
static void replace_root(Ranked *heap, const size_t count, const Ranked item) {
  size_t at = 0;
  for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += child + 1 < count && ranks_below(heap[child + 1], heap[child]);
    if (!ranks_below(heap[child], item)) break;
    heap[at] = heap[child];
  }
  heap[at] = item;
}

double find_largest(const Matrix x, const double *weights, const double centre,
                    const size_t count, Ranked *largest) {
  const double share = 1 / (double)x.n_cols;
  double total = 0;
  for (size_t k = 0; k < count; k++) largest[k] = (Ranked){-1, 0};
  for (size_t i = 0; i < x.n_rows; i++) {
    double sum = 0;
    for (size_t r = 0; r < x.n_cols; r++) sum += x.values[i + r * x.n_rows];
    const double value =
        fabs(sum * share - centre) * (weights ? weights[i] : 1);
    total += value;
    if (value > largest[0].value)
      replace_root(largest, count, (Ranked){value, i});
  }
  for (size_t left = count; left-- > 1;) {
    const Ranked last = largest[left];
    largest[left] = largest[0];
    replace_root(largest, left, last);
  }
  return total;
}
