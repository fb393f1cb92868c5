#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "call.h"

/* The cast through void (*)(void) is the one that compilers accept between
 * function types. */
#define ROUTINE(name, arity) \
  { #name, (DL_FUNC)(void (*)(void))call_##name, arity }

static const R_CallMethodDef ROUTINES[] = {ROUTINE(kernel_name, 1),
                                           ROUTINE(is_tidy, 1),
                                           ROUTINE(are_plain, 1),
                                           ROUTINE(extremes, 2),
                                           ROUTINE(keep_between, 3),
                                           ROUTINE(column_totals, 3),
                                           ROUTINE(spline_basis, 2),
                                           ROUTINE(first_rows, 2),
                                           ROUTINE(number_rows, 3),
                                           ROUTINE(spread_codes, 3),
                                           ROUTINE(are_numbered, 1),
                                           ROUTINE(int_range, 1),
                                           ROUTINE(has_int_gaps, 1),
                                           ROUTINE(which_between, 3),
                                           ROUTINE(fill_timeline, 5),
                                           ROUTINE(rows_before, 4),
                                           ROUTINE(window_statistics, 3),
                                           ROUTINE(trace_chain, 3),
                                           ROUTINE(sum_along_chain, 4),
                                           ROUTINE(list_gaps, 1),
                                           ROUTINE(summarise_observed, 2),
                                           ROUTINE(predict, 6),
                                           ROUTINE(average_by_level, 3),
                                           ROUTINE(multiply, 3),
                                           ROUTINE(cholesky, 2),
                                           ROUTINE(triangle, 2),
                                           ROUTINE(svd, 2),
                                           ROUTINE(search_limit, 2),
                                           ROUTINE(estimate_theta, 4),
                                           ROUTINE(least_squares, 3),
                                           ROUTINE(fit_path, 5),
                                           ROUTINE(cross_omit, 6),
                                           ROUTINE(cross_validate, 6),
                                           ROUTINE(copy_columns, 2),
                                           ROUTINE(mean_loss, 3),
                                           ROUTINE(case_means, 1),
                                           ROUTINE(loss_totals, 5),
                                           ROUTINE(loss_spread, 2),
                                           ROUTINE(deviances, 3),
                                           ROUTINE(discordances, 5),
                                           ROUTINE(deal, 3),
                                           ROUTINE(branch_seed, 1),
                                           ROUTINE(draw, 3),
                                           ROUTINE(draw_outcomes, 5),
                                           ROUTINE(simulate, 3),
                                           ROUTINE(simulate_stack, 6),
                                           ROUTINE(coverage, 5),
                                           ROUTINE(record, 4),
                                           ROUTINE(basis, 4),
                                           ROUTINE(combine, 4),
                                           ROUTINE(project, 3),
                                           ROUTINE(nested_levels, 2),
                                           ROUTINE(rotate, 4),
                                           ROUTINE(inflate, 4),
                                           ROUTINE(survey, 3),
                                           ROUTINE(scores, 4),
                                           ROUTINE(sandwich, 4),
                                           ROUTINE(df_bounds, 4),
                                           ROUTINE(df_exact, 4),
                                           ROUTINE(fourth_moments, 3),
                                           ROUTINE(curvature_scores, 2),
                                           ROUTINE(spread_scores, 2),
                                           ROUTINE(family_values, 4),
                                           ROUTINE(reweight, 4),
                                           ROUTINE(refit_jobs, 5),
                                           {NULL, NULL, 0}};

attribute_visible void R_init_twofold(DllInfo *dll);

void R_init_twofold(DllInfo *dll) {
  R_registerRoutines(dll, NULL, ROUTINES, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
  register_views(dll);
}
