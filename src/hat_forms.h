#ifndef TWOFOLD_HAT_FORMS_H
#define TWOFOLD_HAT_FORMS_H

/* The costly part of Bell-McCaffrey degrees of freedom. */

#include "block.h"

/* For each column a of `loadings`, with H = Q Q', writes
 *
 *   sum_ij a_i a_j H_ij^2  =  ||Q' diag(a) Q||_F^2.
 *
 * For m columns the left side costs n^2 (p + m) and the right m n p^2; the
 * cheaper is used. Neither stores an n x n matrix. */
void hat_forms(const Runtime *runtime, Columns basis, Columns loadings,
               double *out);

#endif
