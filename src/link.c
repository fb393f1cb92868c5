#include "link.h"

#include <math.h>
#include <string.h>

/* A finite eta goes no further than this, where a tail would underflow. */
static double within(const double eta, const double least, const double most) {
  return isinf(eta) ? eta : eta < least ? least : eta > most ? most : eta;
}

static Mean logit_at(const double eta) {
  const double odds = exp(-fabs(within(eta, -700, 700)));
  const double large = 1 / (1 + odds), small = odds * large;
  return eta > 0 ? (Mean){large, small, large * small, small - large}
                 : (Mean){small, large, large * small, large - small};
}

static double logit(const double mean) { return log(mean / (1 - mean)); }

static Mean probit_at(const double eta) {
  const double z = within(eta, -37, 37), x = z * sqrt(0.5);
  return (Mean){erfc(-x) / 2, erfc(x) / 2, 0.3989422804014327 * exp(-z * z / 2),
                -z};
}

static double rough_probit(const double mean) { return logit(mean) / 1.7; }

static Mean cloglog_at(const double eta) {
  const double hazard = exp(within(eta, -700, 6.5)), rest = exp(-hazard);
  return (Mean){-expm1(-hazard), rest, rest > 0 ? hazard * rest : 0,
                1 - hazard};
}

static double cloglog(const double mean) { return log(-log1p(-mean)); }

static Mean log_at(const double eta) {
  const double mean = exp(within(eta, -700, INFINITY));
  return (Mean){mean, 1 - mean, mean, 1};
}

static Mean identity_at(const double eta) { return (Mean){eta, 1 - eta, 1, 0}; }

static double identity(const double mean) { return mean; }

static Mean inverse_at(const double eta) {
  return (Mean){1 / eta, 1 - 1 / eta, -1 / (eta * eta), -2 / eta};
}

static double inverse(const double mean) { return 1 / mean; }

/* A new link goes at the end. */
static const Link LINKS[] = {
    {"logit", logit_at, logit, .chance = true, .unitless = true},
    {"probit", probit_at, rough_probit, .chance = true, .unitless = true},
    {"cloglog", cloglog_at, cloglog, .chance = true, .unitless = true},
    {"log", log_at, log, .unitless = true},
    {"identity", identity_at, identity, .unitless = false},
    {"inverse", inverse_at, inverse, .unitless = false},
};

const Link *const LOGIT = &LINKS[0], *const LOG = &LINKS[3],
                  *const IDENTITY = &LINKS[4];

const Link *find_link(const char *name) {
  for (size_t i = 0; i < sizeof(LINKS) / sizeof(LINKS[0]); i++) {
    if (strcmp(LINKS[i].name, name) == 0) return &LINKS[i];
  }
  return NULL;
}
