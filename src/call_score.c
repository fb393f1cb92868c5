#include "call.h"
#include "loss.h"

/* A vector is a matrix of one column. */
static Matrix unpack_runs(SEXP x) {
  const size_t length = (size_t)Rf_xlength(x);
  require_shape(length > 0, "at least one value");
  const size_t n_rows = (size_t)Rf_nrows(x);
  return (Matrix){unpack_doubles(x, length), n_rows, length / n_rows};
}

SEXP call_loss_spread(SEXP losses, SEXP less) {
  const Matrix x = unpack_runs(losses);
  const LossSpread spread =
      spread_of_losses(x, unpack_optional(less, x.n_rows * x.n_cols),
                       (double *)R_alloc(x.n_rows, sizeof(double)));
  const char *names[] = {"between", "skewness", "kurtosis", "within", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  *set_doubles(out, 0, 1) = spread.between;
  *set_doubles(out, 1, 1) = spread.skewness;
  *set_doubles(out, 2, 1) = spread.kurtosis;
  *set_doubles(out, 3, 1) = spread.within;
  UNPROTECT(1);
  return out;
}

SEXP call_largest(SEXP values, SEXP count, SEXP weights, SEXP centre) {
  const Matrix x = unpack_runs(values);
  const size_t wanted = (size_t)*unpack_integers(count, 1, 1, (int)x.n_rows);
  Ranked *largest = (Ranked *)R_alloc(wanted, sizeof(Ranked));
  const double total = find_largest(x, unpack_optional(weights, x.n_rows),
                                    unpack_number(centre), wanted, largest);
  const char *names[] = {"index", "values", "total", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  double *index = set_doubles(out, 0, wanted),
         *sizes = set_doubles(out, 1, wanted);
  for (size_t k = 0; k < wanted; k++) {
    index[k] = (double)largest[k].row + 1;
    sizes[k] = largest[k].value;
  }
  *set_doubles(out, 2, 1) = total;
  UNPROTECT(1);
  return out;
}
