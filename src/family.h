#ifndef TWOFOLD_FAMILY_H
#define TWOFOLD_FAMILY_H

/* The families of generalised linear models: a variance function V(mu), and a
 * link eta = g(mu). */

#include <stdbool.h>
#include <stddef.h>

#include "kernel.h"
#include "link.h"

typedef struct Variance Variance;

typedef struct {
  const Variance *variance;
  const Link *link;
  double power, theta;
} Family;

struct Variance {
  const char *name; /* as in R/family-variances.R */
  double (*at)(const Family *family, Mean mean);
  /* V'(mu) / V(mu), times the slope. */
  double (*bend)(const Family *family, Mean mean);
  /* Twice the integral of (y - t) / V(t) from mu to y; NaN where the mean is
   * outside the family's range. */
  double (*deviance)(const Family *family, double y, Mean mean);
};

/* mu (1 - mu), mu^power, and mu + mu^2 / theta */
extern const Variance *const BINOMIAL, *const POWER, *const NEGBIN;

/* NULL if no variance has that name. */
const Variance *find_variance(const char *name);

static inline double variance_at(const Family *family, const Mean mean) {
  return family->variance->at(family, mean);
}

static inline double unit_deviance(const Family *family, const double y,
                                   const Mean mean) {
  return family->variance->deviance(family, y, mean);
}

/* Whether y is an end of the range that the mean reaches only as eta goes to
 * -infinity (-1) or infinity (1); otherwise 0. */
static inline int limit_side(const Family *family, const double y) {
  if (y == 0) return family->link->unitless ? -1 : 0;
  return y == 1 && family->variance == BINOMIAL && family->link->chance;
}

/* What Newton's method needs of some rows. */
typedef struct {
  const double *y, *prior; /* the prior weights may be NULL */
  bool expected;  /* whether to take Fisher's weights, or else the curvature */
  double *score;  /* minus half the derivative of the deviance by eta */
  double *weight; /* always positive */
} Working;

/* Fills those for up to BLOCK_ROWS values of eta, which may be the scores' own
 * place, and returns their weighted deviance.
 */
double work_rows(const Kernel *kernel, const Family *family, const double *eta,
                 size_t count, Working working);

#endif
