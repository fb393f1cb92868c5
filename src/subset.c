#include "subset.h"

#include "reflection.h"

Subset new_subset(const Runtime *runtime, const Method *method,
                  const size_t n_rows) {
  const size_t p = method->p, height = method->wide ? n_rows : p + 1;
  const size_t widest = min_size(widest_term(&method->terms), height) + 1;
  Subset subset = {.method = method,
                   .kernel = runtime->kernel,
                   .a = new_doubles(runtime, height * (p + 1)),
                   .duals = new_doubles(runtime, height * min_size(height, p)),
                   .position = runtime->allocate(p, sizeof(size_t)),
                   .column = runtime->allocate(p, sizeof(size_t)),
                   .use = runtime->allocate(p, sizeof(Use)),
                   .in = runtime->allocate(method->terms.count, sizeof(bool)),
                   .spreads = runtime->allocate(p + 1, sizeof(Spread)),
                   .scratch = new_doubles(runtime, 2 * height),
                   .basis = new_doubles(runtime, widest * height),
                   .coordinates = new_doubles(runtime, widest * widest),
                   .coefficients = new_doubles(runtime, p + 1)};
  if (!method->wide) {
    subset.decomposition = new_decomposition(runtime, p);
    subset.row_scratch = new_row_scratch(runtime, p, n_rows);
  }
  return subset;
}

static void start_from_kept(Subset *subset) {
  const Terms *terms = &subset->method->terms;
  subset->rank = subset->size = subset->n_aliased = 0;
  for (size_t j = 0; j < subset->method->p; j++) subset->use[j] = LEFT_OUT;
  for (size_t t = 0; t < terms->count; t++) {
    subset->in[t] = false;
    if (terms->keep[t]) add_term(subset, t);
  }
}

void reset_subset(Subset *subset) {
  const size_t p = subset->method->p, size = p + 1;
  /* The decomposition less the intercept's row and column, and y's residual
   * below. */
  for (size_t j = 0; j <= p; j++) {
    memcpy(subset->a + j * size, subset->decomposition.r + (j + 1) * size + 1,
           p * sizeof(double));
    subset->a[p + j * size] = j == p ? subset->decomposition.residual : 0;
  }
  start_from_kept(subset);
}

bool load_subset(const Runtime *runtime, const Training *training,
                 Subset *subset) {
  const size_t p = subset->method->p;
  subset->n_rows = training->rows.count;
  subset->n_absorbed = training->n_absorbed;
  if (subset->method->wide) {
    subset->height = subset->n_rows;
    centre_rows(runtime->kernel, training, subset->scratch, subset->spreads,
                subset->a);
    start_from_kept(subset);
  } else {
    if (!decompose(runtime, training, &subset->row_scratch,
                   &subset->decomposition)) {
      return false;
    }
    for (size_t j = 0; j <= p; j++) {
      subset->spreads[j] = training_spread(training, j);
    }
    /* From the moments, so small a residual has lost too many digits. */
    if (!subset->decomposition.orthogonal &&
        subset->decomposition.residual <
            1e-3 * sqrt(training_squares(training, p + 1))) {
      if (!training->design) return false;
      decompose_rows(runtime, training, &subset->row_scratch,
                     &subset->decomposition);
    }
    subset->height = p + 1;
    reset_subset(subset);
  }
  const double least = rank_tolerance(subset->spreads[p], training->intercept);
  subset->least_rss = fmax(least * least, NEGLIGIBLE_SQUARES);
  return true;
}

double subset_rss(const Subset *subset) {
  const double *tail = subset_response(subset) + subset->rank;
  return subset->kernel->dot(tail, tail, subset->height - subset->rank);
}

static double tolerance_of(const Subset *subset, const size_t j) {
  return rank_tolerance(subset->spreads[j], subset->method->intercept);
}

/* Gram-Schmidt, twice over for accuracy: vector `count` of `basis` is made
 * orthonormal to those before. False if no more than `tolerance` is left. */
static bool extend_basis(const Kernel *kernel, double *basis,
                         const size_t count, const size_t length,
                         const double tolerance) {
  double *x = basis + count * length;
  for (size_t i = 0; i < 2 * count; i++) {
    const double *q = basis + i % count * length;
    kernel->axpy(-kernel->dot(q, x, length), q, x, length);
  }
  const double norm = sqrt(kernel->dot(x, x, length));
  if (norm <= tolerance || count == length) return false;
  for (size_t i = 0; i < length; i++) x[i] /= norm;
  return true;
}

/* Past row `rank` a column holds its residual on the model. The sum of squares
 * falls by (q'y)^2 for each q of an orthonormal basis of those residuals. */
Change try_adding_term(const Subset *subset, const size_t term) {
  const Kernel *kernel = subset->kernel;
  const size_t *first = subset->method->terms.first + term;
  const size_t length = subset->height - subset->rank;
  const double *y = subset_response(subset) + subset->rank;
  Change change = {0, 0};
  for (size_t j = first[0]; j < first[1]; j++) {
    const double *x = subset->a + j * subset->height + subset->rank;
    const double tolerance = tolerance_of(subset, j);
    if (first[1] - first[0] == 1) {
      const double squares = kernel->dot(x, x, length);
      if (squares <= tolerance * tolerance) break;
      const double product = kernel->dot(x, y, length);
      return (Change){product / squares * product, 1};
    }
    double *q = subset->basis + change.rank * length;
    memcpy(q, x, length * sizeof(double));
    if (extend_basis(kernel, subset->basis, change.rank, length, tolerance)) {
      const double product = kernel->dot(q, y, length);
      change = (Change){change.squares + product * product, change.rank + 1};
    }
  }
  return change;
}

size_t subset_dual_basis(const Subset *subset, const size_t term) {
  const size_t *first = subset->method->terms.first + term;
  size_t count = 0;
  for (size_t j = first[0]; j < first[1]; j++) {
    if (subset->use[j] != USED) continue;
    memcpy(subset->basis + count * subset->rank, dual_of(subset, j),
           subset->rank * sizeof(double));
    count +=
        extend_basis(subset->kernel, subset->basis, count, subset->rank, 0);
  }
  return count;
}

static void dual_coordinates(const Subset *subset, const size_t count,
                             const size_t j, double *out) {
  for (size_t i = 0; i < count; i++) {
    out[i] = subset->kernel->dot(subset->basis + i * subset->rank,
                                 subset->a + j * subset->height, subset->rank);
  }
}

/* Aliased columns of other terms may make up for some of what is lost. */
Change try_dropping_term(const Subset *subset, const size_t term) {
  const Kernel *kernel = subset->kernel;
  const size_t p = subset->method->p, count = subset_dual_basis(subset, term);
  const size_t *first = subset->method->terms.first + term;
  double *y = subset->scratch;
  dual_coordinates(subset, count, p, y);
  size_t regained = 0;
  for (size_t j = 0; subset->n_aliased > 0 && j < p && regained < count; j++) {
    if (subset->use[j] != ALIASED || (j >= first[0] && j < first[1])) continue;
    double *q = subset->coordinates + regained * count;
    dual_coordinates(subset, count, j, q);
    if (extend_basis(kernel, subset->coordinates, regained, count,
                     tolerance_of(subset, j))) {
      kernel->axpy(-kernel->dot(q, y, count), q, y, count);
      regained++;
    }
  }
  return (Change){kernel->dot(y, y, count), count - regained};
}

/* A reflection of the rows past `rank` leaves x with one entry there. Each old
 * dual d gains the entry -d'x / x[rank], which makes it orthogonal to x and
 * changes no product with the model's other columns, as those are 0 there. */
static void add_column(Subset *subset, const size_t j) {
  const Kernel *kernel = subset->kernel;
  const size_t height = subset->height, rank = subset->rank;
  const size_t length = height - rank;
  double *x = subset->a + j * height, *v = subset->scratch;
  if (sqrt(kernel->dot(x + rank, x + rank, length)) <=
      tolerance_of(subset, j)) {
    subset->use[j] = ALIASED;
    subset->n_aliased++;
    return;
  }
  subset->use[j] = USED;
  size_t used = length; /* the decomposition's columns end in zeros */
  while (x[rank + used - 1] == 0) used--;
  if (used > 1) {
    memcpy(v, x + rank, used * sizeof(double));
    memset(x + rank, 0, used * sizeof(double));
    x[rank] = make_reflection(kernel, v, used, 0);
    for (size_t k = 0; k <= subset->method->p; k++) {
      if (k < subset->method->p && subset->use[k] == USED) continue;
      reflect(kernel, v, subset->a + k * height + rank, used);
    }
  }
  for (size_t i = 0; i < rank; i++) {
    double *dual = subset->duals + i * height;
    dual[rank] = -kernel->dot(dual, x, rank) / x[rank];
  }
  double *own = subset->duals + rank * height;
  memset(own, 0, rank * sizeof(double));
  own[rank] = 1 / x[rank];
  subset->position[j] = rank;
  subset->column[subset->rank++] = j;
}

/* Turns the column's dual onto the model's last axis, and gives that axis up.
 */
static void drop_column(Subset *subset, const size_t j) {
  const Kernel *kernel = subset->kernel;
  const size_t height = subset->height, rank = subset->rank, last = rank - 1;
  const size_t at = subset->position[j];
  double *v = subset->scratch;
  memcpy(v, dual_of(subset, j), rank * sizeof(double));
  make_reflection(kernel, v, rank, last);
  for (size_t k = 0; k <= subset->method->p; k++) {
    reflect(kernel, v, subset->a + k * height, rank);
  }
  memmove(subset->duals + at * height, subset->duals + last * height,
          rank * sizeof(double));
  subset->column[at] = subset->column[last];
  subset->position[subset->column[at]] = at;
  for (size_t i = 0; i < last; i++) {
    reflect(kernel, v, subset->duals + i * height, rank);
    subset->a[last + subset->column[i] * height] = 0;
  }
  subset->rank = last;
}

void add_term(Subset *subset, const size_t term) {
  const size_t *first = subset->method->terms.first + term;
  for (size_t j = first[0]; j < first[1]; j++) add_column(subset, j);
  subset->in[term] = true;
  subset->size++;
}

void drop_term(Subset *subset, const size_t term) {
  const size_t *first = subset->method->terms.first + term;
  for (size_t j = first[0]; j < first[1]; j++) {
    if (subset->use[j] == USED) drop_column(subset, j);
    subset->use[j] = LEFT_OUT;
  }
  subset->in[term] = false;
  subset->size--;
  subset->n_aliased = 0;
  for (size_t j = 0; j < subset->method->p; j++) {
    if (subset->use[j] == ALIASED) add_column(subset, j);
  }
}

Solution subset_solution(const Subset *subset) {
  const size_t p = subset->method->p;
  double *b = subset->coefficients, intercept = subset->spreads[p].mean;
  memset(b, 0, (p + 1) * sizeof(double));
  for (size_t i = 0; i < subset->rank; i++) {
    const size_t j = subset->column[i];
    b[j + 1] = subset->kernel->dot(dual_of(subset, j), subset_response(subset),
                                   subset->rank);
    intercept -= b[j + 1] * subset->spreads[j].mean;
  }
  b[0] = subset->method->intercept ? intercept : 0;
  return (Solution){b, subset->use};
}
