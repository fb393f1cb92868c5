#ifndef TWOFOLD_SOLVE_OLS_H
#define TWOFOLD_SOLVE_OLS_H

/* Least squares. From moments alone it solves well-conditioned problems to
 * about ten digits. Given the rows it solves any problem, and refines the
 * answer with residuals in doubled precision. */

#include "factor.h"

extern const Solver OLS_SOLVER;

/* The factor from the last solve in this workspace. */
const Factor *ols_factor(const void *workspace);

#endif
