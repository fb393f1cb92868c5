/* Generalised linear models (R/glm-fit.R). */

#include <math.h>
#include <string.h>

#include "call.h"
#include "outcomes.h"
#include "reweight.h"
#include "theta.h"

Family unpack_family(SEXP list) {
  Family family = {
      .variance = find_variance(CHAR(Rf_asChar(get_field(list, "variance")))),
      .link = find_link(CHAR(Rf_asChar(get_field(list, "link")))),
      .power = Rf_asReal(get_field(list, "power")),
      .theta = Rf_asReal(get_field(list, "theta"))};
  require_shape(family.variance && family.link, "a known link and variance");
  /* With no theta yet, or an infinite one, the variance is Poisson's. */
  if (family.variance == NEGBIN && !isfinite(family.theta)) {
    family.variance = POWER;
    family.power = 1;
  }
  return family;
}

SEXP call_family_values(SEXP family, SEXP eta, SEXP y, SEXP only_mean) {
  const Family own = unpack_family(family);
  const size_t n = (size_t)Rf_xlength(eta);
  const double *link = unpack_doubles(eta, n), *outcome = unpack_optional(y, n);
  const char *names[] = {"mean", "slope", "bend", "variance", "deviance", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  const int count = unpack_flag(only_mean) ? 1 : outcome ? 5 : 4;
  double *values[5];
  for (int k = 0; k < count; k++) values[k] = set_doubles(out, k, n);
  for (size_t i = 0; i < n; i++) {
    const Mean mean = mean_at(own.link, link[i]);
    values[0][i] = isnan(link[i]) ? link[i] : mean.mean;
    if (count == 1) continue;
    values[1][i] = mean.slope;
    values[2][i] = mean.bend;
    values[3][i] = variance_at(&own, mean);
    if (outcome) values[4][i] = unit_deviance(&own, outcome[i], mean);
  }
  UNPROTECT(1);
  return out;
}

SEXP call_estimate_theta(SEXP y, SEXP weights, SEXP mean, SEXP near) {
  const size_t n = (size_t)Rf_xlength(y);
  const Design design = {.response = unpack_doubles(y, n),
                         .weights = unpack_optional(weights, n)};
  return Rf_ScalarReal(estimate_theta(
      &design, all_rows(n), unpack_doubles(mean, n), Rf_asReal(near)));
}

/* Into the first two places of `out`, as its `solution` and `effects`. */
static void pack_estimate(SEXP out, const Design *design,
                          const Estimate estimate) {
  copy_doubles(out, 0, estimate.coefficients, design->predictors.count + 1);
  if (design->absorbed.codes) {
    copy_doubles(out, 1, estimate.effects + 1, design->absorbed.n_levels - 1);
  }
}

/* `start` has a `solution` and `effects`, or NULL for a flat one. */
SEXP call_reweight(SEXP design, SEXP start, SEXP reduce_bias, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Design whole = unpack_design(&runtime, design), *data = &whole;
  require_shape(data->family != NULL, "a family");
  const size_t n = data->predictors.n_rows, size = data->predictors.count + 1;
  Fit fit = {.estimate = new_estimate(&runtime, data)};
  const double *solution = unpack_optional(get_field(start, "solution"), size);
  bool at_end;
  if (solution) {
    memcpy(fit.estimate.coefficients, solution, size * sizeof(double));
  } else if (data->intercept) {
    fit.estimate.coefficients[0] = flat_intercept(data, all_rows(n), &at_end);
  }
  SEXP effects = get_field(start, "effects");
  if (data->absorbed.codes && !Rf_isNull(effects)) {
    const size_t n_levels = data->absorbed.n_levels - 1;
    memcpy(fit.estimate.effects + 1, unpack_doubles(effects, n_levels),
           n_levels * sizeof(double));
  }
  const Estimate reached = fit.estimate;
  const Ending ending =
      reweight(&runtime, data, unpack_flag(reduce_bias), &fit);

  const char *names[] = {"solution", "effects",   "ending", "eta",
                         "deviance", "direction", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  pack_estimate(out, data, reached);
  *set_doubles(out, 2, 1) = ending;
  if (ending == SEPARATED) {
    const char *parts[] = {"solution", "effects", ""};
    SET_VECTOR_ELT(out, 5, Rf_mkNamed(VECSXP, parts));
    pack_estimate(VECTOR_ELT(out, 5), data, fit.estimate);
  }
  copy_doubles(out, 3, fit.eta, n);
  *set_doubles(out, 4, 1) = fmax(fit.deviance, 0);
  UNPROTECT(1);
  return out;
}
