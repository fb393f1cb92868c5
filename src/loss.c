#include "loss.h"

#include <math.h>
#include <string.h>

#include "openmp.h"

static Rows block_at(const Losses losses, const size_t first) {
  return slice_rows(all_rows(losses.x.n_rows), first, BLOCK_ROWS);
}

/* One run's losses for a block of rows. */
static void read_losses(const Losses losses, const Rows rows, const size_t run,
                        double *out) {
  const double *x = losses.x.values + run * losses.x.n_rows + rows.first;
  if (!losses.observed) {
    memcpy(out, x, rows.count * sizeof(double));
  } else {
    const double *y = losses.observed + rows.first;
    OMP(simd)
    for (size_t i = 0; i < rows.count; i++) out[i] = fabs(y[i] - x[i]);
  }
  if (losses.squared) {
    OMP(simd)
    for (size_t i = 0; i < rows.count; i++) out[i] *= out[i];
  }
  if (!losses.less) return;
  double less[BLOCK_ROWS];
  read_losses(*losses.less, rows, run, less);
  OMP(simd)
  for (size_t i = 0; i < rows.count; i++) out[i] -= less[i];
}

/* Writes a block's means over the runs, and returns the sum of squares about
 * them. By Welford's rule, a value that is d from the mean of the r before it
 * adds d^2 r / (r + 1). */
static double average_block(const Losses losses, const Rows rows,
                            double *means) {
  double next[BLOCK_ROWS], squares = 0;
  read_losses(losses, rows, 0, means);
  for (size_t run = 1; run < losses.x.n_cols; run++) {
    const double share = 1 / ((double)run + 1);
    read_losses(losses, rows, run, next);
    OMP(simd reduction(+ : squares))
    for (size_t i = 0; i < rows.count; i++) {
      const double gap = next[i] - means[i];
      squares += gap * gap * (1 - share);
      means[i] = means[i] * (1 - share) + next[i] * share;
    }
  }
  return squares;
}

double average_runs(const Losses losses, double *means) {
  const size_t n = losses.x.n_rows, runs = losses.x.n_cols;
  double squares = 0;
  for (size_t at = 0; at < n; at += BLOCK_ROWS) {
    squares += average_block(losses, block_at(losses, at), means + at);
  }
  return runs > 1 ? squares / (double)(n * (runs - 1)) : 0;
}

double mean_of_losses(const Losses losses, const double *weights) {
  double total = 0, weight = 0, means[BLOCK_ROWS];
  for (size_t at = 0; at < losses.x.n_rows; at += BLOCK_ROWS) {
    const Rows rows = block_at(losses, at);
    average_block(losses, rows, means);
    double sum = 0, own = 0;
    for (size_t i = 0; i < rows.count; i++) {
      const double w = weights ? weights[at + i] : 1;
      sum += w * means[i];
      own += w;
    }
    total += sum;
    weight += own;
  }
  return total / weight;
}

void total_losses(const Losses losses, const double centre,
                  const double *weights, const int *units, const size_t n_units,
                  double *totals) {
  double block[BLOCK_ROWS];
  for (size_t run = 0; run < losses.x.n_cols; run++, totals += n_units) {
    for (size_t at = 0; at < losses.x.n_rows; at += BLOCK_ROWS) {
      const Rows rows = block_at(losses, at);
      read_losses(losses, rows, run, block);
      for (size_t i = at; i < at + rows.count; i++) {
        totals[units ? (size_t)units[i] - 1 : i] +=
            (block[i - at] - centre) * (weights ? weights[i] : 1);
      }
    }
  }
}

LossSpread spread_of_losses(const Losses losses, double *scratch) {
  const size_t n = losses.x.n_rows;
  const double within = average_runs(losses, scratch);
  double *means = scratch, total = 0;
  OMP(simd reduction(+ : total))
  for (size_t i = 0; i < n; i++) total += means[i];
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
                      squares > 0 ? (double)n * fourths : 1, within};
}
