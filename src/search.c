#include "search.h"

#include <math.h>

const char *const SEARCH_OPTION_NAMES[N_SEARCH_OPTIONS] = {
    [USE_BIC] = "bic",
    [PENALTY] = "penalty",
    [MAY_ADD] = "may_add",
    [MAY_DROP] = "may_drop"};

bool search_sizes_are_valid(const Method *method) {
  for (size_t k = 0; k < method->n_candidates; k++) {
    const double size = method->grid[k];
    if (!(size >= 0 && size <= (double)method->terms.count)) {
      return isnan(size) && method->n_candidates == 1;
    }
  }
  return true;
}

double search_penalty(const Subset *subset) {
  const double *options = subset->method->options;
  return options[USE_BIC] != 0 ? log((double)subset->n_rows) : options[PENALTY];
}

double search_criterion(const Subset *subset, const double squares,
                        const size_t rank) {
  return (double)subset->n_rows * log(fmax(squares, subset->least_rss)) +
         search_penalty(subset) * (double)rank;
}

static void find_blocked(const Subset *subset, bool *blocked) {
  const Terms *terms = &subset->method->terms;
  for (size_t t = 0; t < terms->count; t++) blocked[t] = terms->keep[t];
  for (size_t k = 0; k < terms->n_margins; k++) {
    const int margin = terms->margins[2 * k], whole = terms->margins[2 * k + 1];
    if (subset->in[whole]) blocked[margin] = true;
    if (!subset->in[margin]) blocked[whole] = true;
  }
}

Move best_search_move(const Subset *subset, const Direction direction,
                      const size_t most_rank, bool *blocked) {
  const size_t count = subset->method->terms.count;
  const double squares = subset_rss(subset);
  const double tie = CRITERION_TIE * (double)subset->n_rows;
  find_blocked(subset, blocked);
  Move best = {count, INFINITY};
  for (size_t t = 0; direction & BACKWARD && t < count; t++) {
    if (blocked[t] || !subset->in[t]) continue;
    const Change change = try_dropping_term(subset, t);
    const double value =
        change.rank == 0 ? -INFINITY
                         : search_criterion(subset, squares + change.squares,
                                            subset->rank - change.rank);
    if (change.rank == 0 || value < best.criterion - tie)
      best = (Move){t, value};
  }
  for (size_t t = 0; direction & FORWARD && t < count; t++) {
    if (blocked[t] || subset->in[t]) continue;
    const Change change = try_adding_term(subset, t);
    if (change.rank == 0 || subset->rank + change.rank > most_rank) continue;
    /* What subtraction leaves of a near-perfect fit is only rounding. */
    const double left = fmax(squares - change.squares, 1e-13 * squares);
    const double value =
        search_criterion(subset, left, subset->rank + change.rank);
    if (value < best.criterion - tie) best = (Move){t, value};
  }
  return best;
}

void add_all_terms(Subset *subset) {
  for (size_t t = 0; t < subset->method->terms.count; t++) {
    if (!subset->in[t]) add_term(subset, t);
  }
}
