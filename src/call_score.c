#include <math.h>
#include <string.h>

#include "call.h"
#include "concordance.h"
#include "family.h"
#include "loss.h"

/* A vector is a matrix of one column. */
static Matrix unpack_runs(SEXP x) {
  const size_t length = (size_t)Rf_xlength(x);
  require_shape(length > 0, "at least one value");
  const size_t n_rows = (size_t)Rf_nrows(x);
  return (Matrix){unpack_doubles(x, length), n_rows, length / n_rows};
}

/* From losses_of() in R. `less` is another such, or NULL. */
static Losses unpack_losses(SEXP list, SEXP less) {
  Losses losses = {0};
  if (TYPEOF(list) != VECSXP) {
    losses.x = unpack_runs(list);
  } else {
    const Matrix x = unpack_runs(get_field(list, "predicted")),
                 y = unpack_runs(get_field(list, "observed"));
    require_shape(x.n_rows % y.n_rows == 0, "a prediction for each outcome");
    losses.x = (Matrix){x.values, y.n_rows, x.n_rows / y.n_rows * x.n_cols};
    losses.observed = y.values;
    losses.squared = unpack_number(get_field(list, "power")) == 2;
  }
  if (Rf_isNull(less)) return losses;
  Losses *other = (Losses *)R_alloc(1, sizeof(Losses));
  *other = unpack_losses(less, R_NilValue);
  require_shape(
      other->x.n_rows == losses.x.n_rows && other->x.n_cols == losses.x.n_cols,
      "losses of one shape");
  losses.less = other;
  return losses;
}

SEXP call_mean_loss(SEXP losses, SEXP less, SEXP weights) {
  const Losses own = unpack_losses(losses, less);
  return Rf_ScalarReal(
      mean_of_losses(own, unpack_optional(weights, own.x.n_rows)));
}

SEXP call_case_means(SEXP losses) {
  const Losses own = unpack_losses(losses, R_NilValue);
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)own.x.n_rows);
  average_runs(own, REAL(out));
  return out;
}

SEXP call_loss_totals(SEXP losses, SEXP less, SEXP centre, SEXP weights,
                      SEXP units) {
  const Losses own = unpack_losses(losses, less);
  const size_t n = own.x.n_rows;
  const int *unit =
      Rf_isNull(units) ? NULL : unpack_integers(units, n, 1, INT_MAX);
  size_t n_units = unit ? 0 : n;
  for (size_t i = 0; unit && i < n; i++)
    n_units = max_size(n_units, (size_t)unit[i]);
  SEXP out = PROTECT(new_matrix(n_units, own.x.n_cols));
  memset(REAL(out), 0, n_units * own.x.n_cols * sizeof(double));
  total_losses(own, unpack_number(centre), unpack_optional(weights, n), unit,
               n_units, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_loss_spread(SEXP losses, SEXP less) {
  const Losses own = unpack_losses(losses, less);
  const LossSpread spread =
      spread_of_losses(own, (double *)R_alloc(own.x.n_rows, sizeof(double)));
  const char *names[] = {"between", "skewness", "kurtosis", "within", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  *set_doubles(out, 0, 1) = spread.between;
  *set_doubles(out, 1, 1) = spread.skewness;
  *set_doubles(out, 2, 1) = spread.kurtosis;
  *set_doubles(out, 3, 1) = spread.within;
  UNPROTECT(1);
  return out;
}

/* Room for the losses of `predicted`, which has n rows for each run. */
static SEXP new_losses(SEXP predicted, const size_t n) {
  const R_xlen_t length = Rf_xlength(predicted);
  require_shape(n > 0 && n <= INT_MAX && (size_t)length % n == 0,
                "a prediction for each outcome");
  SEXP out = PROTECT(Rf_allocVector(REALSXP, length));
  Rf_setAttrib(out, R_DimSymbol, Rf_getAttrib(predicted, R_DimSymbol));
  UNPROTECT(1);
  return out;
}

/* A prediction that the family can't have has an infinite deviance. */
SEXP call_deviances(SEXP family, SEXP observed, SEXP predicted) {
  const Family own = unpack_family(family);
  const size_t n = (size_t)Rf_xlength(observed),
               length = (size_t)Rf_xlength(predicted);
  const double *y = unpack_doubles(observed, n),
               *means = unpack_doubles(predicted, length);
  SEXP out = new_losses(predicted, n);
  double *losses = REAL(out);
  for (size_t start = 0; start < length; start += n) {
    for (size_t i = 0; i < n; i++) {
      const double mu = means[start + i];
      const double loss =
          mu == y[i] ? 0 : unit_deviance(&own, y[i], (Mean){mu, 1 - mu, 1, 0});
      losses[start + i] = isnan(loss) ? (double)INFINITY : loss > 0 ? loss : 0;
    }
  }
  return out;
}

SEXP call_discordances(SEXP scores, SEXP upper, SEXP lower, SEXP weights,
                       SEXP divisor) {
  const size_t n = (size_t)Rf_xlength(upper),
               length = (size_t)Rf_xlength(scores);
  const Masses masses = {n, unpack_doubles(upper, n), unpack_optional(lower, n),
                         unpack_optional(weights, n),
                         unpack_optional(divisor, n)};
  const double *values = unpack_doubles(scores, length);
  SEXP out = PROTECT(new_losses(scores, n));
  const RankScratch scratch = {(Keyed *)R_alloc(n, sizeof(Keyed)),
                               (Keyed *)R_alloc(n, sizeof(Keyed)),
                               (Scored *)R_alloc(n, sizeof(Scored))};
  for (size_t start = 0; start < length; start += n) {
    discordances(masses, values + start, scratch, REAL(out) + start);
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return out;
}
