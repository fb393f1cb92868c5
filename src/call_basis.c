/* The basis of a least-squares fit (R/basis.R). */

#include <limits.h>
#include <string.h>

#include "call.h"
#include "leverage.h"
#include "measure.h"

SEXP pack_level_means(const Design *design) {
  const LevelMeans *means = design->means;
  if (!means) return R_NilValue;
  const size_t size = design->absorbed.n_levels + 1;
  const size_t n_entries = means->sparse.starts[size];
  const char *names[] = {"weight", "gaps",   "overall", "starts",
                         "values", "places", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  copy_doubles(out, 0, means->weight, size);
  copy_doubles(out, 1, means->gaps, size * (count_dense(design) + 1));
  copy_doubles(out, 2, means->overall, design->predictors.count + 1);
  double *starts = set_doubles(out, 3, size + 1);
  for (size_t k = 0; k <= size; k++)
    starts[k] = (double)means->sparse.starts[k];
  copy_doubles(out, 4, means->sparse.values, n_entries);
  SET_VECTOR_ELT(out, 5, Rf_allocVector(INTSXP, (R_xlen_t)n_entries));
  if (n_entries > 0) {
    memcpy(INTEGER(VECTOR_ELT(out, 5)), means->sparse.places,
           n_entries * sizeof(int));
  }
  UNPROTECT(1);
  return out;
}

/* They are only read. */
static const LevelMeans *unpack_level_means(const Runtime *runtime, SEXP list,
                                            const Design *design) {
  const size_t size = design->absorbed.n_levels + 1;
  const size_t n_entries = (size_t)Rf_xlength(get_field(list, "values"));
  const double *offsets = unpack_doubles(get_field(list, "starts"), size + 1);
  size_t *starts = runtime->allocate(size + 1, sizeof(size_t));
  for (size_t k = 1; k <= size; k++) {
    require_shape(offsets[k] >= 0 && offsets[k] <= (double)n_entries,
                  "offsets within the means");
    starts[k] = (size_t)offsets[k];
  }
  LevelMeans *means = runtime->allocate(1, sizeof(LevelMeans));
  *means = (LevelMeans){
      .weight = (double *)unpack_doubles(get_field(list, "weight"), size),
      .gaps = (double *)unpack_doubles(get_field(list, "gaps"),
                                       size * (count_dense(design) + 1)),
      .overall = (double *)unpack_doubles(get_field(list, "overall"),
                                          design->predictors.count + 1),
      .sparse = {
          starts,
          (int *)unpack_integers(get_field(list, "places"), n_entries, 0,
                                 (int)count_sparse(design) - 1),
          (double *)unpack_doubles(get_field(list, "values"), n_entries)}};
  return means;
}

Basis unpack_basis(const Runtime *runtime, SEXP list) {
  SEXP design = get_field(list, "design");
  if (Rf_isNull(design)) {
    const Columns q = unpack_some_columns(get_field(list, "columns"));
    return (Basis){.design = {.predictors = q},
                   .map = {NULL, q.count + 1, q.count}};
  }
  Basis basis = {.design = unpack_design(runtime, design)};
  const size_t size = basis.design.predictors.count + 1;
  basis.centre = unpack_doubles(get_field(list, "centre"), size);
  basis.map = unpack_matrix(get_field(list, "map"), size);
  basis.metric = unpack_doubles(get_field(list, "metric"), size * size);
  if (basis.design.absorbed.codes) {
    basis.design.means =
        unpack_level_means(runtime, get_field(list, "means"), &basis.design);
  }
  return basis;
}

/* The levels' `means` are those of the training rows; if NULL, the design's
 * own.
 */
static const LevelMeans *means_for(const Runtime *runtime, const Design *design,
                                   SEXP means) {
  if (!design->absorbed.codes) return NULL;
  if (!Rf_isNull(means)) return unpack_level_means(runtime, means, design);
  Training training = {.rows = all_rows(design->predictors.n_rows)};
  measure_training(runtime, new_measure(runtime, design, true), &training);
  return training.design->means;
}

/* The leverages of a design under a decomposition's `centre`, `inverse` and
 * `means`, and the fields of its Basis. Q's `columns` come in their place if
 * `form` is 2, or if it is 1 and they are no larger than the design. */
SEXP call_basis(SEXP design, SEXP decomposition, SEXP form, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  Basis basis = {.design = unpack_design(&runtime, design)};
  const Design *data = &basis.design;
  const size_t n_rows = basis_rows(&basis), size = data->predictors.count + 1;
  const Matrix inverse =
      unpack_matrix(get_field(decomposition, "inverse"), size);
  SEXP means = get_field(decomposition, "means");
  basis.design.means = means_for(&runtime, data, means);
  basis.centre = unpack_doubles(get_field(decomposition, "centre"), size);

  const char *names[] = {"leverage", "columns",       "map", "metric",
                         "means",    "most_leverage", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  set_map(&basis, inverse, set_matrix(out, 2, size, inverse.n_cols));
  SET_VECTOR_ELT(out, 4, Rf_isNull(means) ? pack_level_means(data) : means);

  const int wanted = *unpack_integers(form, 1, 0, 2);
  const bool sparse = count_sparse(data) > 0 && wanted < 2;
  const bool formed = wanted == 2 || (wanted == 1 && !sparse && !data->means);
  if (sparse || (wanted == 1 && !formed)) {
    set_metric(&runtime, &basis, set_matrix(out, 3, size, size));
  }
  double *leverage = set_doubles(out, 0, n_rows);
  if (sparse) {
    look_up_leverages(&runtime, &basis, leverage);
  } else {
    double *const *columns = NULL;
    if (formed)
      SET_VECTOR_ELT(out, 1, new_columns(n_rows, inverse.n_cols, &columns));
    const Product q = basis_product(&runtime, &basis, (Matrix){NULL, 0, 0});
    memset(leverage, 0, n_rows * sizeof(double));
    write_product(&runtime, &q, all_rows(n_rows), columns, leverage);
  }
  double least, *most = set_doubles(out, 5, 1);
  runtime.kernel->extremes(leverage, n_rows, &least, most);
  if (data->means) add_level_leverages(data, leverage);
  UNPROTECT(1);
  return out;
}

Matrix unpack_directions(SEXP directions, const Basis *basis) {
  const size_t n_rows = (size_t)Rf_nrows(directions);
  require_shape(n_rows <= basis_rank(basis), "directions within the basis");
  return unpack_matrix(directions, n_rows);
}

/* Q m, or Q if `m` is NULL, as columns: at the rows in `index`, from 0, or else
 * at all. */
SEXP call_combine(SEXP basis, SEXP m, SEXP index, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Basis q = unpack_basis(&runtime, basis);
  Rows rows = all_rows(basis_rows(&q));
  if (!Rf_isNull(index)) {
    const size_t count = (size_t)Rf_xlength(index);
    rows =
        (Rows){unpack_integers(index, count, 0, (int)rows.count - 1), 0, count};
  }
  const Product product = basis_product(
      &runtime, &q,
      Rf_isNull(m) ? (Matrix){NULL, 0, 0} : unpack_directions(m, &q));
  double *const *columns = NULL;
  SEXP out = PROTECT(new_columns(rows.count, product.m.n_cols, &columns));
  write_product(&runtime, &product, rows, columns, NULL);
  UNPROTECT(1);
  return out;
}

SEXP call_column_totals(SEXP columns, SEXP values, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const size_t n = (size_t)Rf_xlength(values);
  const Design x = unpack_predictors(&runtime, columns, n);
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)x.predictors.count));
  total_columns(&runtime, x.predictors, x.coding, unpack_doubles(values, n),
                REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_project(SEXP basis, SEXP others, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Basis q = unpack_basis(&runtime, basis);
  const Columns u = unpack_columns(others, basis_rows(&q));
  SEXP out = PROTECT(new_matrix(basis_rank(&q), u.count));
  project_columns(&runtime, &q, u, REAL(out));
  UNPROTECT(1);
  return out;
}
