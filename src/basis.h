#ifndef TWOFOLD_BASIS_H
#define TWOFOLD_BASIS_H

/* The orthonormal basis Q of a least-squares fit, and products with it. */

#include "design.h"

/* Q = sqrt(w) [1, X - centre] inverse, for a Decomposition's centre and the
 * columns of its inverse that are not aliased. Writes Q's squared row norms,
 * which are the leverages, and Q itself unless `basis` is NULL. */
void form_basis(const Runtime *runtime, const Design *design,
                const double *centre, Matrix inverse, double *leverage,
                double *const *basis);

/* out = basis m */
void combine_columns(const Runtime *runtime, Columns basis, Matrix m,
                     double *const *out);

/* out = basis' others, a basis.count x others.count matrix */
void project_columns(const Runtime *runtime, Columns basis, Columns others,
                     double *out);

#endif
