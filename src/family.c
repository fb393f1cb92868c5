#include "family.h"

#include <math.h>
#include <string.h>

#include "openmp.h"

static double y_log_ratio(const double y, const double mu) {
  return y > 0 ? y * log(y / mu) : 0;
}

static double binomial_at(const Family *family, const Mean mean) {
  (void)family;
  return mean.mean * mean.rest;
}

static double binomial_bend(const Family *family, const Mean mean) {
  (void)family;
  return mean.slope / mean.mean - mean.slope / mean.rest;
}

static double binomial_deviance(const Family *family, const double y,
                                const Mean mean) {
  (void)family;
  if (mean.mean < 0 || mean.rest < 0) return NAN;
  return 2 * (y_log_ratio(y, mean.mean) + y_log_ratio(1 - y, mean.rest));
}

static double power_at(const Family *family, const Mean mean) {
  const double mu = mean.mean, power = family->power;
  if (power == 1.5) return mu * sqrt(mu);
  return power == 1 ? mu : power == 2 ? mu * mu : pow(mu, power);
}

static double power_bend(const Family *family, const Mean mean) {
  return family->power == 0 ? 0 : family->power * mean.slope / mean.mean;
}

/* From a power of 2 on, a y of 0 has no finite deviance. It then lacks only a
 * constant. */
static double power_deviance(const Family *family, const double y,
                             const Mean mean) {
  const double mu = mean.mean, p = family->power;
  if (p == 0) return (y - mu) * (y - mu);
  if (mu < 0) return NAN;
  if (p == 1) return 2 * (y_log_ratio(y, mu) - (y - mu));
  if (p == 2) return 2 * ((y - mu) / mu - log((y > 0 ? y : 1) / mu));
  const double raised = pow(mu, 2 - p);
  const double own =
      y > 0 ? (pow(y, 2 - p) / (2 - p) - y * raised / mu) / (1 - p) : 0;
  return 2 * (raised / (2 - p) + own);
}

static double negbin_at(const Family *family, const Mean mean) {
  return mean.mean + mean.mean * mean.mean / family->theta;
}

static double negbin_bend(const Family *family, const Mean mean) {
  return mean.slope / mean.mean + mean.slope / (mean.mean + family->theta);
}

static double negbin_deviance(const Family *family, const double y,
                              const Mean mean) {
  const double mu = mean.mean, theta = family->theta;
  if (mu < 0) return NAN;
  return 2 *
         (y_log_ratio(y, mu) - (y + theta) * log1p((y - mu) / (mu + theta)));
}

/* A new variance goes at the end. */
static const Variance VARIANCES[] = {
    {"binomial", binomial_at, binomial_bend, binomial_deviance},
    {"power", power_at, power_bend, power_deviance},
    {"negbin", negbin_at, negbin_bend, negbin_deviance},
};

const Variance *const BINOMIAL = &VARIANCES[0], *const POWER = &VARIANCES[1],
                      *const NEGBIN = &VARIANCES[2];

const Variance *find_variance(const char *name) {
  for (size_t i = 0; i < sizeof(VARIANCES) / sizeof(VARIANCES[0]); i++) {
    if (strcmp(VARIANCES[i].name, name) == 0) return &VARIANCES[i];
  }
  return NULL;
}

/* A row's curvature can be 0 or less away from the canonical link. It counts as
 * at least this share of Fisher's weight, which changes only the path. */
static const double LEAST_CURVATURE = 1e-3;

typedef struct {
  double score, weight, deviance;
} Row;

static Row any_row(const Family *family, const bool expected, const double y,
                   const double eta) {
  const Mean mean = mean_at(family->link, eta);
  const double variance = variance_at(family, mean);
  const double ratio = mean.slope / variance, fisher = mean.slope * ratio;
  const double gap = family->variance == BINOMIAL
                         ? y * mean.rest - (1 - y) * mean.mean
                         : y - mean.mean;
  const double curvature =
      fisher - gap * ratio * (mean.bend - family->variance->bend(family, mean));
  const bool inside = variance > 0 && isfinite(fisher);
  return (Row){gap * ratio,
               expected ? fisher : fmax(curvature, LEAST_CURVATURE * fisher),
               inside ? unit_deviance(family, y, mean) : (double)NAN};
}

/* What the kernel leaves out of the logistic and Poisson deviances. It is 0 for
 * an outcome of 0 or 1. */
static double saturated_deviance(const bool logistic, const size_t count,
                                 const Working working) {
  double sum = 0, others = 0;
  OMP(simd reduction(+ : others))
  for (size_t i = 0; i < count; i++)
    others += fabs(working.y[i] * working.y[i] - working.y[i]);
  for (size_t i = 0; others > 0 && i < count; i++) {
    const double y = working.y[i];
    if (y * y == y) continue;
    sum += (working.prior ? working.prior[i] : 1) *
           (y * log(y) + (logistic ? (1 - y) * log1p(-y) : 0));
  }
  return 2 * sum;
}

double work_rows(const Kernel *kernel, const Family *family, const double *eta,
                 const size_t count, const Working working) {
  const bool logistic = family->variance == BINOMIAL && family->link == LOGIT;
  if (logistic || (family->variance == POWER && family->power == 1 &&
                   family->link == LOG)) {
    return saturated_deviance(logistic, count, working) +
           (logistic ? kernel->logistic : kernel->poisson)(
               eta, working.y, working.prior, count, working.score,
               working.weight);
  }
  double deviance = 0;
  for (size_t i = 0; i < count; i++) {
    const double prior = working.prior ? working.prior[i] : 1;
    const Row row =
        prior > 0 ? any_row(family, working.expected, working.y[i], eta[i])
                  : (Row){0};
    working.score[i] = prior * row.score;
    working.weight[i] =
        prior * (row.weight > LEAST_WEIGHT ? row.weight : LEAST_WEIGHT);
    deviance += prior * row.deviance;
  }
  return deviance;
}
