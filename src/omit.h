#ifndef TWOFOLD_OMIT_H
#define TWOFOLD_OMIT_H

/* Least squares without each of several sets of columns, from the one
 * decomposition of all the columns. */

#include "product.h"
#include "resample.h"

/* Distinct columns, numbered from 1. */
typedef struct {
  const int *column;
  size_t count;
} Omission;

/* For each job, a product whose matrix has a solution for each omission. NULL
 * unless the moments of every job show that it has full rank. The parts have
 * moments, and their design has no family. */
const Product *solve_omissions(const Runtime *runtime, const Parts *parts,
                               const Job *jobs, size_t n_jobs,
                               const Omission *omissions, size_t count);

/* For each k < count and row i of rows[k], writes column s of products[k] to
 * out[s][first + i]. */
void predict_omissions(const Runtime *runtime, const Product *products,
                       const Rows *rows, size_t count, double *const *out,
                       size_t first);

#endif
