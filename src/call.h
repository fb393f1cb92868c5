#ifndef TWOFOLD_CALL_H
#define TWOFOLD_CALL_H

/* The boundary with R. Only call*.c and init.c include this file.
 *
 * R has validated the user's input. The checks here are on types and shapes,
 * so that a mistake in the package is an error and not a crash. */

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

#include "basis.h"
#include "family.h"
#include "resample.h"

void require_shape(bool condition, const char *expected);
void require_list(SEXP x, size_t length);

/* The list's element of exactly that name. It may be NULL, but not absent. */
SEXP get_field(SEXP list, const char *name);

Runtime unpack_runtime(SEXP settings);
bool unpack_flag(SEXP x);
const double *unpack_doubles(SEXP x, size_t length);
/* The same, or NULL for NULL. */
const double *unpack_optional(SEXP x, size_t length);
/* Every value lies between `least` and `most`. */
const int *unpack_integers(SEXP x, size_t length, int least, int most);
size_t unpack_count(SEXP x);
double unpack_number(SEXP x);
Matrix unpack_matrix(SEXP x, size_t n_rows);
Columns unpack_columns(SEXP list, size_t n_rows);
/* A list of at least one column, which gives the number of rows. */
Columns unpack_some_columns(SEXP list);
/* A list of `codes` and `n_levels`, or NULL. */
Codes unpack_codes(SEXP list, size_t n_rows);

/* A design of nothing but columns, plain or coded. */
Design unpack_predictors(const Runtime *runtime, SEXP list, size_t n_rows);

/* From native_design() in R. */
Design unpack_design(const Runtime *runtime, SEXP list);

/* From new_basis() in R. */
Basis unpack_basis(const Runtime *runtime, SEXP list);
Matrix unpack_directions(SEXP directions, const Basis *basis);

/* The design's `means` as an unprotected list, or NULL. */
SEXP pack_level_means(const Design *design);

/* From new_family() in R. */
Family unpack_family(SEXP list);

/* From new_method() in R, for a design that outlasts it. */
Method unpack_method(const Runtime *runtime, SEXP method, const Design *design);

/* Unprotected. */
SEXP new_matrix(size_t n_rows, size_t n_cols);

/* An unprotected list of `count` double vectors, and where to write them. */
SEXP new_columns(size_t n_rows, size_t count, double *const **out);

/* Each stores a new vector or matrix in list[index] and returns its values. */
double *set_doubles(SEXP list, int index, size_t length);
double *set_matrix(SEXP list, int index, size_t n_rows, size_t n_cols);

void copy_doubles(SEXP list, int index, const double *values, size_t length);

/* call_copy.c */
void register_views(DllInfo *dll);
SEXP call_copy_columns(SEXP list, SEXP settings);

/* call_design.c */
SEXP call_kernel_name(SEXP settings);
SEXP call_is_tidy(SEXP text);
SEXP call_are_plain(SEXP list);
SEXP call_extremes(SEXP list, SEXP settings);
SEXP call_keep_between(SEXP x, SEXP ends, SEXP most);
SEXP call_spline_basis(SEXP list, SEXP settings);
SEXP call_predict(SEXP columns, SEXP n_rows, SEXP coefficients, SEXP absorbed,
                  SEXP effects, SEXP settings);
SEXP call_average_by_level(SEXP source, SEXP values, SEXP weights);

/* call_distinct.c */
SEXP call_first_rows(SEXP x, SEXP settings);
SEXP call_number_rows(SEXP list, SEXP with_ties, SEXP settings);
SEXP call_spread_codes(SEXP x, SEXP codes, SEXP settings);
SEXP call_are_numbered(SEXP x);
SEXP call_int_range(SEXP x);
SEXP call_has_int_gaps(SEXP x);
SEXP call_which_between(SEXP x, SEXP least, SEXP most);
SEXP call_list_gaps(SEXP x);
SEXP call_summarise_observed(SEXP x, SEXP weights);

/* call_timeline.c */
SEXP call_fill_timeline(SEXP tick, SEXP first, SEXP span, SEXP unit,
                        SEXP units);
SEXP call_window_statistics(SEXP lags, SEXP from, SEXP sizes);
SEXP call_rows_before(SEXP table, SEXP span, SEXP key, SEXP back);
SEXP call_trace_chain(SEXP links, SEXP flags, SEXP settings);
SEXP call_sum_along_chain(SEXP links, SEXP slopes, SEXP values, SEXP settings);

/* call_matrix.c */
SEXP call_multiply(SEXP a, SEXP b, SEXP settings);
SEXP call_cholesky(SEXP matrix, SEXP settings);
SEXP call_triangle(SEXP columns, SEXP settings);
SEXP call_svd(SEXP matrix, SEXP settings);

/* call_method.c */
SEXP call_search_limit(SEXP n_coefficients, SEXP n_rows);

/* call_solve.c */
SEXP call_least_squares(SEXP design, SEXP refine, SEXP settings);
SEXP call_fit_path(SEXP method, SEXP design, SEXP layout, SEXP slopes,
                   SEXP settings);
SEXP call_cross_omit(SEXP design, SEXP layout, SEXP cells, SEXP target,
                     SEXP omitted, SEXP settings);
SEXP call_cross_validate(SEXP method, SEXP design, SEXP layout, SEXP cells,
                         SEXP target, SEXP settings);

SEXP call_refit_jobs(SEXP design, SEXP layout, SEXP cells, SEXP whole,
                     SEXP settings);

/* call_glm.c */
SEXP call_estimate_theta(SEXP y, SEXP weights, SEXP mean, SEXP near);
SEXP call_family_values(SEXP family, SEXP eta, SEXP y, SEXP only_mean);
SEXP call_reweight(SEXP design, SEXP start, SEXP reduce_bias, SEXP settings);

/* call_score.c */
SEXP call_mean_loss(SEXP losses, SEXP less, SEXP weights);
SEXP call_case_means(SEXP losses);
SEXP call_loss_totals(SEXP losses, SEXP less, SEXP centre, SEXP weights,
                      SEXP units);
SEXP call_loss_spread(SEXP losses, SEXP less);
SEXP call_deviances(SEXP family, SEXP observed, SEXP predicted);
SEXP call_discordances(SEXP scores, SEXP upper, SEXP lower, SEXP weights,
                       SEXP divisor);

/* call_simulate.c */
SEXP call_deal(SEXP key, SEXP n_units, SEXP n_folds);
SEXP call_branch_seed(SEXP key);
SEXP call_draw(SEXP truth, SEXP replicates, SEXP settings);
SEXP call_draw_outcomes(SEXP truth, SEXP replicates, SEXP means, SEXP trials,
                        SEXP settings);
SEXP call_simulate_stack(SEXP stack, SEXP design, SEXP folds, SEXP left,
                         SEXP starts, SEXP settings);
SEXP call_simulate(SEXP simulation, SEXP starts, SEXP settings);
SEXP call_coverage(SEXP design, SEXP solution, SEXP truth, SEXP quantiles,
                   SEXP settings);
SEXP call_record(SEXP target, SEXP solution, SEXP coverage, SEXP settings);

/* call_basis.c */
SEXP call_basis(SEXP design, SEXP decomposition, SEXP form, SEXP settings);
SEXP call_combine(SEXP basis, SEXP m, SEXP index, SEXP settings);
SEXP call_column_totals(SEXP columns, SEXP values, SEXP settings);
SEXP call_project(SEXP basis, SEXP others, SEXP settings);

/* call_inference.c */
SEXP call_nested_levels(SEXP absorbed, SEXP cluster);
SEXP call_rotate(SEXP clusters, SEXP residuals, SEXP level_column,
                 SEXP settings);
SEXP call_inflate(SEXP clusters, SEXP vectors, SEXP power, SEXP settings);
SEXP call_survey(SEXP clusters, SEXP leverage, SEXP settings);
SEXP call_scores(SEXP clusters, SEXP directions, SEXP residuals, SEXP settings);
SEXP call_sandwich(SEXP clusters, SEXP directions, SEXP residuals,
                   SEXP settings);
SEXP call_df_bounds(SEXP clusters, SEXP directions, SEXP sizes, SEXP settings);
SEXP call_fourth_moments(SEXP basis, SEXP weights, SEXP settings);
SEXP call_df_exact(SEXP clusters, SEXP directions, SEXP sizes, SEXP settings);
SEXP call_curvature_scores(SEXP columns, SEXP residuals);
SEXP call_spread_scores(SEXP columns, SEXP excess);

#endif
