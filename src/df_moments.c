/* The fourth moments of Q's rows are symmetric in their four indices, so only
 * those with i <= j <= k <= l are summed: about p^4 / 24. List the products
 * q_i q_j by rising j. Those that go with one k are then the first of the list,
 * and their sums with the w q_k q_l are one cross-product of two blocks. */

#include "df.h"
#include "openmp.h"

static size_t count_pairs(const size_t p) { return p * (p + 1) / 2; }

typedef struct {
  const double *weights;
  size_t length; /* of a lane's sums */
  Block left[MAX_LANES], right[MAX_LANES];
  double *sums;
} MomentPass;

static void add_moments(const Kernel *kernel, void *context, const Rows rows,
                        Block *q, const size_t lane) {
  const MomentPass *pass = context;
  const size_t p = q->n_cols;
  double *sums = pass->sums + lane * pass->length;
  double weighted[BLOCK_ROWS];
  for (size_t k = 0; k < p; k++) {
    const double *q_k = block_column(q, k);
    Block added = {block_column(pass->left + lane, count_pairs(k)), 0, k + 1};
    scale_block_rows(&(Block){q->values, 0, k + 1}, q_k, rows.count, &added);
    const Block left = {pass->left[lane].values, added.n_rows,
                        count_pairs(k + 1)};

    gather_column(pass->weights, rows, 0, weighted);
    OMP(simd)
    for (size_t i = 0; i < rows.count; i++) weighted[i] *= q_k[i];
    Block right = {pass->right[lane].values, 0, p - k};
    scale_block_rows(&(Block){block_column(q, k), 0, p - k}, weighted,
                     rows.count, &right);

    add_crossproduct(kernel, &left, &right, false, sums);
    sums += left.n_cols * right.n_cols;
  }
}

/* Writes a moment at each order of its indices `at`, from place `from` on. */
static void write_orders(const double moment, size_t *at, const size_t from,
                         const size_t p, double *out) {
  if (from == 3) {
    out[at[0] + p * (at[1] + p * (at[2] + p * at[3]))] = moment;
    return;
  }
  const size_t own = at[from];
  for (size_t other = from; other < 4; other++) {
    at[from] = at[other], at[other] = own;
    write_orders(moment, at, from + 1, p, out);
    at[other] = at[from], at[from] = own;
  }
}

void fourth_moments(const Runtime *runtime, const Basis *basis,
                    const double *weights, double *out) {
  const size_t p = basis_rank(basis), n = basis_rows(basis);
  const size_t n_lanes = count_lanes(n, count_pairs(p));
  MomentPass pass = {.weights = weights};
  for (size_t k = 0; k < p; k++) pass.length += count_pairs(k + 1) * (p - k);
  pass.sums = new_doubles(runtime, n_lanes * pass.length);
  for (size_t lane = 0; lane < n_lanes; lane++) {
    pass.left[lane] = new_block(runtime, count_pairs(p));
    pass.right[lane] = new_block(runtime, p);
  }
  Rows lanes[MAX_LANES];
  cut_lanes(all_rows(n), n_lanes, lanes);
  const Product q = basis_product(runtime, basis, (Matrix){NULL, 0, 0});
  visit_product(runtime, &q, lanes, n_lanes, add_moments, &pass);
  sum_lanes(pass.sums, pass.length, n_lanes);

  const double *sum = pass.sums;
  for (size_t k = 0; k < p; k++) {
    for (size_t l = k; l < p; l++) {
      for (size_t j = 0; j <= k; j++) {
        for (size_t i = 0; i <= j; i++) {
          write_orders(*sum++, (size_t[]){i, j, k, l}, 0, p, out);
        }
      }
    }
  }
}
