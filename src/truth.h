#ifndef TWOFOLD_TRUTH_H
#define TWOFOLD_TRUTH_H

/* Draws samples of [X y] from a known truth.
 *
 * A sample's rows come in random order, so runs of consecutive rows serve as
 * its folds. Which columns X has never changes the draw behind them. */

#include <stdint.h>

#include "moments.h"

typedef struct {
  uint64_t key;
  size_t n_rows, p;
  /* Gaussian: a row of [X y] is standard normals times `loadings`, with
   * `intercept` added to y. Otherwise loadings.values is NULL. */
  Matrix loadings;
  double intercept;
  /* Otherwise the rows are those of `population`, shuffled or drawn with
   * replacement, and y is its response plus normal noise. */
  Design population;
  double sigma;
  bool replace;
  bool in_order; /* whether a shuffle moves the noise, and leaves the rows */
  /* Or the population is `stacked` samples, one after another, with any
   * weights, offset and family. `folds` then has each row's, from 1, or is
   * NULL. */
  bool stacked;
  const int *folds;
} Truth;

enum { MOST_FOLDS = 10 };

static inline size_t count_folds(const Truth *truth) {
  return min_size(MOST_FOLDS, truth->n_rows);
}

/* Within one sample. */
Rows fold_rows(const Truth *truth, size_t fold);

/* Whether the folds' moments can be drawn without their rows. */
bool has_direct_moments(const Truth *truth);

/* One thread's space for the draws; `rows` is whether those will be wanted. */
typedef struct {
  double *normals, *summary, *loaded;
  double **columns;
  int *index;
} DrawScratch;

DrawScratch new_draw_scratch(const Runtime *runtime, const Truth *truth,
                             bool rows);

/* For each fold, at a cost free of the number of rows. */
void draw_moments(const Runtime *runtime, const Truth *truth, size_t replicate,
                  const DrawScratch *scratch, Moments *folds);

/* Writes p + 1 columns, from row `first` on. Where the truth has direct
 * moments, these rows have those moments, to rounding. */
void draw_rows(const Runtime *runtime, const Truth *truth, size_t replicate,
               const DrawScratch *scratch, double *const *columns,
               size_t first);

/* The same for a stacked sample, whose offset and weights follow y if it has
 * them. Its rows go in order of their folds, and `folds` is set to those. */
void copy_rows(const Truth *truth, size_t replicate, const DrawScratch *scratch,
               double *const *columns, size_t first, Rows *folds);

/* A replicate's outcomes, whose variance is sigma^2 V(mean): binomial counts of
 * `trials` (NULL for one each), Poisson or negative binomial counts, or normal,
 * Tweedie or Gamma amounts. */
void draw_outcomes(const Truth *truth, size_t replicate, const Family *family,
                   const double *mean, const double *trials, double *out);

#endif
