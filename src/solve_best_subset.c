/* Exact best-subset search.
 *
 * The fast tree in branch.c works with an inverse, so it needs free terms that
 * are far from aliased. Any that are not are branched on here first, with an
 * orthogonal refit at each node. */

#include <math.h>

#include "branch_family.h"
#include "search_family.h"

static const double MOST_INFLATION = 1e5;

typedef struct {
  Subset subset;
  Records records;
  Tree *tree;
  FamilyTree *family_tree; /* in its place, under a family */
  MoveList moves;
} Workspace;

static void find_free_terms(const Terms *terms, Records *records,
                            size_t *index) {
  for (size_t t = 0; t < terms->count; t++) {
    index[t] = records->n_free;
    if (!terms->keep[t]) records->term[records->n_free++] = t;
  }
  for (size_t k = 0; k < terms->n_margins; k++) {
    const int margin = terms->margins[2 * k], whole = terms->margins[2 * k + 1];
    if (terms->keep[margin] || terms->keep[whole]) continue;
    records->below[index[whole]] |= bit(index[margin]);
    records->above[index[margin]] |= bit(index[whole]);
  }
}

static void *new_workspace(const Runtime *runtime, const Method *method,
                           const size_t n_rows) {
  const Terms *terms = &method->terms;
  Workspace *work = runtime->allocate(1, sizeof(Workspace));
  Records *records = &work->records;
  work->subset = new_subset(runtime, method, n_rows);
  records->subset = &work->subset;
  records->n_levels = max_size(method->p, terms->count) + 1;
  records->to_beat = new_doubles(runtime, records->n_levels);
  records->best = runtime->allocate(records->n_levels, sizeof(Mask));
  find_free_terms(terms, records,
                  runtime->allocate(terms->count, sizeof(size_t)));
  if (method->design) {
    work->family_tree =
        new_family_tree(runtime, &work->subset, records, n_rows);
  } else {
    work->tree = new_tree(runtime, records->n_free, method->p);
  }
  work->moves = new_move_list(runtime, terms);
  return work;
}

static double cost(const Method *method, const size_t n_rows) {
  if (method->design) return 2 * family_search_cost(method, n_rows);
  const double p = (double)method->p;
  return decomposition_cost(method->p, n_rows) + 10 * p * p * p;
}

static size_t level_of(const Workspace *work) {
  return work->records.by_criterion ? work->subset.rank : work->subset.size;
}

/* The last free term with a column that is aliased or nearly so, or n_free. */
static size_t find_unsteady(const Workspace *work, const Mask free) {
  const Subset *subset = &work->subset;
  for (size_t i = work->records.n_free; i-- > 0;) {
    if (!(free & bit(i))) continue;
    const size_t *first = subset->method->terms.first + work->records.term[i];
    if (first[0] == first[1]) return i;
    for (size_t j = first[0]; j < first[1]; j++) {
      if (subset->use[j] != USED) return i;
      const double *dual = dual_of(subset, j);
      const Spread spread = subset->spreads[j];
      const double squares =
          subset->method->intercept ? spread.centred : spread.raw;
      if (squares * subset->kernel->dot(dual, dual, subset->rank) >
          MOST_INFLATION)
        return i;
    }
  }
  return work->records.n_free;
}

/* Searches the models that hold `fixed` and any of `free`. None fits better
 * than the one with all of them, so the node is skipped unless that beats the
 * record of some level in its reach. A term goes out with those that contain
 * it, and in with its margins. */
static Status search(const Runtime *runtime, Workspace *work, const Mask fixed,
                     const Mask free) {
  Records *records = &work->records;
  if (!may_continue(runtime)) return NEEDS_TIME;
  reset_subset(&work->subset);
  add_free_terms(records, fixed, &work->subset);
  const size_t lowest = level_of(work);
  add_free_terms(records, free, &work->subset);
  const double squares = subset_rss(&work->subset);
  bool promising = false;
  for (size_t level = lowest; level <= level_of(work); level++) {
    promising = promising || squares < records->to_beat[level];
  }
  if (!promising) return SOLVED;

  const size_t i = find_unsteady(work, free);
  if (i == records->n_free) {
    return explore_tree(runtime, work->tree, records, fixed | free, free);
  }
  const Mask with = bit(i) | records->below[i],
             without = bit(i) | records->above[i];
  if (search(runtime, work, fixed, free & ~without) != SOLVED)
    return NEEDS_TIME;
  return search(runtime, work, fixed | with, free & ~with);
}

/* Backward elimination sets good records at once, which prunes the tree. */
static Mask seed_records(Workspace *work) {
  Subset *subset = &work->subset;
  Records *records = &work->records;
  Mask all = 0;
  for (size_t i = 0; i < records->n_free; i++) all |= bit(i);
  add_all_terms(subset);
  for (Mask model = all;;) {
    update_records(records, model, level_of(work), subset_rss(subset));
    if (!model) return all;
    list_moves(subset, BACKWARD, 0, &work->moves);
    const size_t term = best_move(subset, &work->moves).term;
    drop_term(subset, term);
    for (size_t i = 0; i < records->n_free; i++) {
      if (records->term[i] == term) model &= ~bit(i);
    }
  }
}

static Status solve(const Runtime *runtime, const Training *training,
                    void *workspace, const Path *path) {
  Workspace *work = workspace;
  Records *records = &work->records;
  if (!load_subset(runtime, training, &work->subset)) return NEEDS_ROWS;
  records->by_criterion = isnan(path->grid[0]);
  for (size_t level = 0; level < records->n_levels; level++) {
    records->to_beat[level] = records->by_criterion ? INFINITY : 0;
  }
  for (size_t k = path->first; !records->by_criterion && k < path->count; k++) {
    records->to_beat[(size_t)path->grid[k]] = INFINITY;
  }
  if (work->family_tree)
    return solve_family_tree(runtime, work->family_tree, training, path);
  if (search(runtime, work, 0, seed_records(work)) != SOLVED) return NEEDS_TIME;

  for (size_t k = path->first; k < path->count; k++) {
    reset_subset(&work->subset);
    add_free_terms(records, best_model(records, path->grid[k]), &work->subset);
    path->receive(path->context, k, subset_solution(&work->subset));
  }
  return SOLVED;
}

static bool accepts(const Method *method) {
  const Terms *terms = &method->terms;
  size_t n_free = 0;
  for (size_t t = 0; t < terms->count; t++) n_free += !terms->keep[t];
  return !method->wide && n_free <= MOST_FREE_TERMS &&
         method->p <= MOST_SEARCHED_COLUMNS && search_sizes_are_valid(method);
}

const Solver BEST_SUBSET_SOLVER = {.name = "best_subset",
                                   .option_names = SEARCH_OPTION_NAMES,
                                   .n_options = N_SEARCH_OPTIONS,
                                   .accepts = accepts,
                                   .new_workspace = new_workspace,
                                   .cost = cost,
                                   .solve = solve};
