#include "outcomes.h"

#include <math.h>

void gather_outcomes(const Design *design, const Rows rows,
                     Outcomes *outcomes) {
  gather_column(design->response, rows, 0, outcomes->y);
  gather_weights(design, rows, outcomes->prior);
  if (design->offset) gather_column(design->offset, rows, 0, outcomes->offset);
}

double work_outcomes(const Kernel *kernel, const Design *design,
                     const Rows rows, const double *linear, double *score,
                     double *weight) {
  double deviance = 0;
  for (size_t at = 0; at < rows.count; at += BLOCK_ROWS) {
    const Rows some = slice_rows(rows, at, BLOCK_ROWS);
    double eta[BLOCK_ROWS], unwanted[BLOCK_ROWS];
    Outcomes outcomes;
    gather_outcomes(design, some, &outcomes);
    for (size_t i = 0; i < some.count; i++) {
      eta[i] = linear[at + i] + (design->offset ? outcomes.offset[i] : 0);
    }
    deviance +=
        work_rows(kernel, design->family, eta, some.count,
                  working_of(design, &outcomes, score ? score + at : eta,
                             weight ? weight + at : unwanted));
  }
  return deviance;
}

/* What the intercept gives up to the offset. Where the link can leave the
 * range, the offset that leads furthest that way decides. */
static double typical_offset(const Design *design, const Rows rows,
                             const double total) {
  const Family *family = design->family;
  double least = INFINITY, most = -INFINITY, sum = 0, exposure = 0;
  for (size_t i = 0; i < rows.count; i++) {
    const double offset = design->offset[row_at(rows, i)];
    least = offset < least ? offset : least;
    most = offset > most ? offset : most;
    sum += offset * (design->weights ? design->weights[row_at(rows, i)] : 1);
  }
  if (family->link != LOG) return family->link->chance ? sum / total : least;
  if (family->variance == BINOMIAL) return most;
  for (size_t i = 0; i < rows.count; i++) {
    const size_t row = row_at(rows, i);
    exposure += exp(design->offset[row] - most) *
                (design->weights ? design->weights[row] : 1);
  }
  return most + log(exposure / total);
}

double flat_intercept(const Design *design, const Rows rows, bool *at_end) {
  const Family *family = design->family;
  const int side = limit_side(family, design->response[row_at(rows, 0)]);
  double total = 0, sum = 0, size = 0;
  *at_end = side != 0;
  for (size_t i = 0; i < rows.count; i++) {
    const size_t row = row_at(rows, i);
    const double weight = design->weights ? design->weights[row] : 1;
    total += weight;
    sum += weight * design->response[row];
    size += weight * fabs(design->response[row]);
    *at_end &= limit_side(family, design->response[row]) == side;
  }
  /* As if half a row had another outcome. */
  const double margin = 0.5 / ((double)rows.count + 1);
  double mean = sum / total;
  if (family->variance == BINOMIAL) {
    mean = mean <= 0 ? margin : mean >= 1 ? 1 - margin : mean;
  } else if (mean <= 0 && family->link != IDENTITY) {
    mean = size > 0 ? size / total : margin;
  }
  return family->link->rough(mean) -
         (design->offset ? typical_offset(design, rows, total) : 0);
}
