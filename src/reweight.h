#ifndef TWOFOLD_REWEIGHT_H
#define TWOFOLD_REWEIGHT_H

/* Fits a generalised linear model by iteratively reweighted least squares. */

#include "newton.h"

typedef enum {
  CONVERGED,
  SEPARATED,     /* see separation.h */
  DEPENDENT,     /* some columns are aliased, and must first be left out */
  INVALID_START, /* a mean is outside the family's range */
  AT_EDGE,       /* the steps keep leading outside it */
  UNSETTLED
} Ending;

typedef struct {
  /* The start, and then the result; or else a direction that separates, in
   * other memory, and the start's then has where the steps had reached. */
  Estimate estimate;
  const double *eta; /* infinite in the rows that it separates */
  double deviance;
} Fit;

/* Finds the maximum of the likelihood. With `reduce_bias` it finds Firth's
 * estimate instead, whose bias is of a smaller order (Kosmidis and Firth), for
 * a family whose dispersion is 1. */
Ending reweight(const Runtime *runtime, const Design *design, bool reduce_bias,
                Fit *fit);

#endif
