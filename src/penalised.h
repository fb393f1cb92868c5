#ifndef TWOFOLD_PENALISED_H
#define TWOFOLD_PENALISED_H

/* The problem that ridge and the lasso solve: minimise |y - Z b|^2 / 2 plus a
 * penalty on every b_j.
 *
 * [Z y] is the training data with weights scaled to sum to 1, centred if there
 * is an intercept, with the predictors scaled, and less its projection on the
 * unpenalised columns and any absorbed factor. A column that is unpenalised, or
 * has nothing left, is zero. Under a family the prior weights set the scales,
 * and those sum to 1. Wide data hold [Z y] itself; other data hold only its
 * cross-products, or neither if a factor's levels are solved apart.
 */

#include "solver.h"

typedef struct {
  const Method *method;
  size_t p, n_rows;
  double *gram;          /* (p + 1) x (p + 1), both triangles; or NULL */
  double *columns;       /* n_rows x (p + 1); or NULL */
  double *squares;       /* of each column of [Z y] */
  double response_scale; /* glmnet's: the root mean square of the centred y */

  Spread *spreads;
  double *means;
  double
      *per_unit; /* 1 over the scale of each predictor; 0 if it is constant */
  double root;   /* of the total weight */
  size_t n_kept, *kept;
  double *kept_squares;
  double *loadings; /* (p + 1) per kept column: all columns' part along it */
  double *scratch, *coefficients;
} Penalised;

/* The first option of every penalty. */
enum { STANDARDIZE };

typedef enum {
  UNSCALED,
  BY_DEVIATION, /* the standard deviation, even without an intercept: glmnet */
  BY_NORM       /* the same, but uncentred without an intercept: lm.ridge */
} Scaling;

Penalised new_penalised(const Runtime *runtime, const Method *method,
                        size_t n_rows);

/* Sets the scales from problem->spreads, over rows of this total weight. Leaves
 * in problem->scratch what each column must be multiplied by. */
void choose_scales(const Training *training, Scaling scaling, double weight,
                   Penalised *problem);

void load_penalised(const Kernel *kernel, const Training *training,
                    Scaling scaling, Penalised *problem);

/* The same where only the response has changed. */
void load_response(const Kernel *kernel, const Training *training,
                   Scaling scaling, Penalised *problem);

/* The inner product of columns j and k of [Z y]. */
static inline double penalised_product(const Kernel *kernel,
                                       const Penalised *problem, const size_t j,
                                       const size_t k) {
  const size_t n = problem->n_rows;
  return problem->gram ? problem->gram[j + k * (problem->p + 1)]
                       : kernel->dot(problem->columns + j * n,
                                     problem->columns + k * n, n);
}

/* Writes the upper triangle of Z Z', for wide data. `block` has room for a
 * column for each row. */
void form_row_gram(const Runtime *runtime, const Penalised *problem,
                   Block *block, double *out);

/* The solution in the data's units, for slopes b on Z. */
Solution penalised_solution(const Kernel *kernel, Penalised *problem,
                            const double *b);

/* A grid falls evenly on a log scale from `top` to `bottom`, and then strides
 * down to `floor`. */
typedef struct {
  double top, bottom, floor;
} PenaltyRange;

void fill_penalty_grid(PenaltyRange range, double *grid);

/* The penalty l1 sum|b| + l2 sum(b^2) / 2. */
typedef struct {
  double l1, l2;
} Strengths;

/* What a solver's options and lambda mean. `gradient` is the largest |z_j'y|.
 */
struct Penalty {
  Scaling (*scaling)(const Penalised *problem);
  Strengths (*strengths)(const Penalised *problem, double lambda);
  PenaltyRange (*range)(const Penalised *problem, double gradient);
};

/* For the penalty (lambda / unit) sum(b^2) / 2: from where every slope keeps
 * under 0.1% of itself, to where none is shrunk unless the columns are nearly
 * dependent. */
PenaltyRange ridge_penalty_range(const Penalised *problem, double unit);

/* Of the predictors' positive `squares`; all are 1 if there are none. */
typedef struct {
  double least, most, sum;
} Survey;

Survey survey_penalised(const Penalised *problem);

/* The geometric mean of the same. */
double typical_squares(const Penalised *problem);

#endif
