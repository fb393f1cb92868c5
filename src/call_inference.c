#include <limits.h>

#include "call.h"
#include "curvature.h"
#include "df.h"
#include "lanczos.h"
#include "robust.h"
#include "rotation.h"
#include "spread.h"

/* From cases_in_clusters() in R. Rows in cluster `count` + 1 are left out. */
static Clusters unpack_clusters(const Runtime *runtime, SEXP list) {
  Clusters clusters = {.basis =
                           unpack_basis(runtime, get_field(list, "basis"))};
  clusters.rows = all_rows(basis_rows(&clusters.basis));
  clusters.count = clusters.rows.count;
  const Codes codes =
      unpack_codes(get_field(list, "grouping"), clusters.rows.count);
  if (!codes.codes) return clusters;
  Grouping grouping =
      new_grouping(runtime, codes.n_levels, clusters.rows.count);
  group_rows(codes, clusters.rows, &grouping);
  clusters.count = codes.n_levels - 1;
  clusters.starts = grouping.starts + 1;
  clusters.rows =
      slice_rows(grouping.rows, 0, cluster_start(&clusters, clusters.count));
  bool filled = clusters.count > 0;
  for (size_t g = 0; g < clusters.count; g++) {
    filled &= clusters.starts[g] < clusters.starts[g + 1];
  }
  require_shape(filled, "clusters that have rows");
  return clusters;
}

static const double *unpack_per_row(SEXP x, const Clusters *clusters) {
  return unpack_doubles(x, basis_rows(&clusters->basis));
}

/* A number for each code of the absorbed factor, from 0; or NULL if none is. */
static const int *unpack_per_code(SEXP x, const Clusters *clusters) {
  const Codes absorbed = clusters->basis.design.absorbed;
  return absorbed.codes ? unpack_integers(x, absorbed.n_levels + 1, 0,
                                          (int)absorbed.n_levels)
                        : NULL;
}

SEXP call_nested_levels(SEXP absorbed, SEXP cluster) {
  const size_t n_rows = (size_t)Rf_xlength(cluster);
  const Codes codes = unpack_codes(absorbed, n_rows);
  require_shape(codes.codes != NULL, "codes");
  const int *number = unpack_integers(cluster, n_rows, 1, INT_MAX);
  SEXP out = Rf_allocVector(INTSXP, (R_xlen_t)codes.n_levels + 1);
  find_nested_levels(codes, number, n_rows, INTEGER(out));
  return out;
}

SEXP call_rotate(SEXP clusters, SEXP residuals, SEXP level_column,
                 SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const int *column = unpack_per_code(level_column, &data);
  size_t n_levels = 0;
  for (size_t k = 0; column && k <= data.basis.design.absorbed.n_levels; k++) {
    n_levels = max_size(n_levels, (size_t)column[k]);
  }
  const Rotation rotation = plan_rotation(&runtime, &data, column, n_levels);
  const size_t n_rows = (size_t)rotation.starts[data.count];

  const char *names[] = {"columns", "residuals", "leverage", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  Rotated rotated = {.residuals = set_doubles(out, 1, n_rows),
                     .leverage = set_doubles(out, 2, n_rows)};
  SET_VECTOR_ELT(out, 0, new_columns(n_rows, rotation.p, &rotated.basis));
  rotate_clusters(&runtime, &rotation, unpack_per_row(residuals, &data),
                  rotated);
  UNPROTECT(1);
  return out;
}

SEXP call_inflate(SEXP clusters, SEXP vectors, SEXP power, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const Columns v = unpack_columns(vectors, data.rows.count);
  require_shape(v.n_rows == basis_rows(&data.basis), "a cluster for each row");
  double *const *columns = NULL;
  SEXP out = PROTECT(new_columns(v.n_rows, v.count, &columns));
  inflate_clusters(&runtime, &data,
                   unpack_per_code(get_field(clusters, "nested"), &data), v,
                   unpack_number(power), columns);
  UNPROTECT(1);
  return out;
}

SEXP call_survey(SEXP clusters, SEXP leverage, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const char *names[] = {"most", "fitted_exactly", ""};
  SEXP out = PROTECT(Rf_mkNamed(VECSXP, names));
  Spectrum spectrum = {.most = set_doubles(out, 0, data.count)};
  survey_clusters(&runtime, &data,
                  unpack_per_code(get_field(clusters, "nested"), &data),
                  unpack_per_row(leverage, &data), &spectrum);
  const Matrix found = spectrum.fitted_exactly;
  double *copy = set_matrix(out, 1, found.n_rows, found.n_cols);
  for (size_t i = 0; i < found.n_rows * found.n_cols; i++)
    copy[i] = found.values[i];
  UNPROTECT(1);
  return out;
}

static DirectionSets unpack_sets(SEXP directions, SEXP sizes,
                                 const Basis *basis) {
  const Matrix l = unpack_directions(directions, basis);
  const size_t count = (size_t)Rf_xlength(sizes);
  const int *size = unpack_integers(sizes, count, 1, (int)l.n_cols);
  size_t total = 0;
  for (size_t k = 0; k < count; k++) total += (size_t)size[k];
  require_shape(total == l.n_cols, "sets that cover the directions");
  return (DirectionSets){l, size, count};
}

SEXP call_scores(SEXP clusters, SEXP directions, SEXP residuals,
                 SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const Matrix l = unpack_directions(directions, &data.basis);
  SEXP out = PROTECT(new_matrix(data.count, l.n_cols));
  cluster_scores(&runtime, &data, l, unpack_per_row(residuals, &data),
                 REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_sandwich(SEXP clusters, SEXP directions, SEXP residuals,
                   SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const Matrix l = unpack_directions(directions, &data.basis);
  SEXP out = PROTECT(new_matrix(l.n_cols, l.n_cols));
  sandwich(&runtime, &data, l, unpack_per_row(residuals, &data), REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_df_bounds(SEXP clusters, SEXP directions, SEXP sizes, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const DirectionSets sets = unpack_sets(directions, sizes, &data.basis);
  const double *variances = unpack_optional(get_field(clusters, "variances"),
                                            basis_rows(&data.basis));
  SEXP out = PROTECT(new_matrix(N_BOUNDS, sets.count));
  bound_denominators(&runtime, &data, sets,
                     unpack_per_row(get_field(clusters, "inflation"), &data),
                     variances, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_df_exact(SEXP clusters, SEXP directions, SEXP sizes, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Clusters data = unpack_clusters(&runtime, clusters);
  const DirectionSets sets = unpack_sets(directions, sizes, &data.basis);
  require_shape(!data.basis.map.values && !data.rows.index,
                "formed rows in order");
  const Leverages rows = {
      unpack_per_row(get_field(clusters, "leverage"), &data),
      unpack_per_row(get_field(clusters, "inflation"), &data)};
  SEXP out = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)sets.count));
  exact_denominators(&runtime, &data, rows, sets, REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_fourth_moments(SEXP basis, SEXP weights, SEXP settings) {
  const Runtime runtime = unpack_runtime(settings);
  const Basis q = unpack_basis(&runtime, basis);
  const size_t p = basis_rank(&q);
  SEXP out = PROTECT(new_matrix(p * p * p, p));
  fourth_moments(&runtime, &q, unpack_doubles(weights, basis_rows(&q)),
                 REAL(out));
  UNPROTECT(1);
  return out;
}

SEXP call_curvature_scores(SEXP columns, SEXP residuals) {
  const size_t n = (size_t)Rf_xlength(residuals);
  const Columns x = unpack_columns(columns, n);
  const double *e = unpack_doubles(residuals, n);
  SEXP out = Rf_allocVector(REALSXP, (R_xlen_t)x.count);
  for (size_t j = 0; j < x.count; j++)
    REAL(out)[j] = curvature_score(x.column[j], e, n);
  return out;
}

SEXP call_spread_scores(SEXP columns, SEXP excess) {
  const size_t n = (size_t)Rf_xlength(excess);
  const Columns x = unpack_columns(columns, n);
  const double *e = unpack_doubles(excess, n);
  SEXP out = new_matrix(2, x.count);
  for (size_t j = 0; j < x.count; j++) {
    REAL(out)[2 * j] = spread_score(x.column[j], e, n);
    REAL(out)[2 * j + 1] = (double)count_sampled_values(x.column[j], n);
  }
  return out;
}
