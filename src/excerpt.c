#include "excerpt.h"

#include "outcomes.h"

static const double *copy_rows(const Runtime *runtime, const double *values,
                               const Rows rows) {
  if (!values) return NULL;
  double *copy = new_doubles(runtime, rows.count);
  gather_column(values, rows, 0, copy);
  return copy;
}

/* Column k takes the copy of an earlier one with the same source, if any. */
static Codes copy_source(const Runtime *runtime, const CodedColumn *columns,
                         const size_t k, const Rows rows) {
  for (size_t i = k; i-- > 0;) {
    if (columns[i].source.codes && columns[i].key == columns[k].key)
      return columns[i].source;
  }
  const Codes source = columns[k].source;
  int *codes = runtime->allocate(rows.count, sizeof(int));
  for (size_t i = 0; i < rows.count; i++)
    codes[i] = source.codes[row_at(rows, i)];
  return (Codes){codes, copy_rows(runtime, source.multiplier, rows),
                 source.n_levels};
}

static Design copy_design(const Runtime *runtime, const Design *design,
                          const Rows rows, const bool *columns) {
  const size_t p = design->predictors.count;
  const double **dense = runtime->allocate(p, sizeof(double *));
  CodedColumn *coded = runtime->allocate(p, sizeof(CodedColumn));
  size_t count = 0;
  bool any_coded = false;
  for (size_t j = 0; j < p; j++) {
    if (!columns[j]) continue;
    dense[count] = copy_rows(runtime, design->predictors.column[j], rows);
    if (!dense[count]) {
      any_coded = true;
      coded[count] = design->coding->column[j];
      coded[count].source = copy_source(runtime, coded, count, rows);
    }
    count++;
  }
  return (Design){
      .predictors = {dense, rows.count, count},
      .response = copy_rows(runtime, design->response, rows),
      .weights = copy_rows(runtime, design->weights, rows),
      .intercept = design->intercept,
      .coding = any_coded ? new_coding(runtime, coded, count) : NULL,
      .family = design->family,
      .offset = copy_rows(runtime, design->offset, rows)};
}

static Ending fit_afresh(const Runtime *runtime, const Design *design,
                         const bool reduce_bias, Fit *fit) {
  bool at_end;
  fit->estimate = new_estimate(runtime, design);
  if (design->intercept) {
    fit->estimate.coefficients[0] =
        flat_intercept(design, all_rows(design->predictors.n_rows), &at_end);
  }
  return reweight(runtime, design, reduce_bias, fit);
}

Excerpt solve_excerpt(const Runtime *runtime, const Design *design,
                      const Rows rows, const bool *columns, const Firth firth) {
  Excerpt own = {.design = copy_design(runtime, design, rows, columns)};
  /* The logit link shows separation where thinner tails may hide it. */
  const Link *link = design->family->link;
  Family family = *design->family;
  if (link->chance) family.link = LOGIT;
  if (firth != FIRTH_ALWAYS) {
    own.design.family = &family;
    own.ending = fit_afresh(runtime, &own.design, false, &own.fit);
    own.design.family = design->family;
    own.separated = own.ending == SEPARATED;
  }
  const bool reduce =
      own.separated ? firth != FIRTH_NEVER : firth == FIRTH_ALWAYS;
  if (reduce || (!own.separated && family.link != link))
    own.ending = fit_afresh(runtime, &own.design, reduce, &own.fit);
  return own;
}

void place_excerpt(const Design *design, const bool *columns,
                   const double *values, double *out) {
  out[0] = *values++;
  for (size_t j = 0; j < design->predictors.count; j++)
    out[1 + j] = columns[j] ? *values++ : 0;
}

Ending fit_excerpt(const Runtime *runtime, const Design *design,
                   const Rows rows, const bool *columns,
                   const bool may_reduce_bias, double *coefficients) {
  const void *mark = runtime->mark();
  const Excerpt own =
      solve_excerpt(runtime, design, rows, columns,
                    may_reduce_bias ? FIRTH_IF_SEPARATED : FIRTH_NEVER);
  if (own.ending == CONVERGED)
    place_excerpt(design, columns, own.fit.estimate.coefficients, coefficients);
  runtime->release(mark);
  return own.ending;
}
