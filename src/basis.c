#include "basis.h"

#include <string.h>

#include "openmp.h"

/* Rows of a design or of plain columns, times a matrix. */
typedef struct {
  const Design *design;
  const double *centre;
  Columns columns;
  Matrix m;
  Block *blocks, *products;
  double *squared_norms;
  double *const *out;
} ProductPass;

static void multiply_block(const Kernel *kernel, void *context, const Rows rows,
                           const size_t lane, const size_t worker) {
  (void)lane;
  const ProductPass *pass = context;
  Block *block = pass->blocks + worker, *product = pass->products + worker;
  if (pass->design) {
    pack_centred(pass->design, rows, pass->centre, block);
  } else {
    pack_columns(pass->columns, rows, block);
  }
  block_product(kernel, block, pass->m, product);

  for (size_t j = 0; j < pass->m.n_cols; j++) {
    const double *column = block_column(product, j);
    if (pass->out) {
      memcpy(pass->out[j] + rows.first, column, rows.count * sizeof(double));
    }
    if (pass->squared_norms) {
      double *norms = pass->squared_norms + rows.first;
      OMP(simd)
      for (size_t i = 0; i < rows.count; i++) norms[i] += column[i] * column[i];
    }
  }
}

void form_basis(const Runtime *runtime, const Design *design,
                const double *centre, const Matrix inverse, double *leverage,
                double *const *basis) {
  const size_t n_rows = design->predictors.n_rows;
  memset(leverage, 0, n_rows * sizeof(double));
  ProductPass pass = {.design = design,
                      .centre = centre,
                      .m = inverse,
                      .blocks = new_blocks(runtime, design_width(design)),
                      .products = new_blocks(runtime, inverse.n_cols),
                      .squared_norms = leverage,
                      .out = basis};
  visit_rows(runtime, all_rows(n_rows), design_width(design), multiply_block,
             &pass);
}

void combine_columns(const Runtime *runtime, const Columns basis,
                     const Matrix m, double *const *out) {
  ProductPass pass = {.columns = basis,
                      .m = m,
                      .blocks = new_blocks(runtime, basis.count),
                      .products = new_blocks(runtime, m.n_cols),
                      .out = out};
  visit_rows(runtime, all_rows(basis.n_rows), basis.count, multiply_block,
             &pass);
}

typedef struct {
  Columns basis, others;
  Block *left, *right;
  double *sums;
} ProjectionPass;

static void project_block(const Kernel *kernel, void *context, const Rows rows,
                          const size_t lane, const size_t worker) {
  const ProjectionPass *pass = context;
  Block *left = pass->left + worker, *right = pass->right + worker;
  pack_columns(pass->basis, rows, left);
  pack_columns(pass->others, rows, right);
  add_crossproduct(kernel, left, right, false,
                   pass->sums + lane * left->n_cols * right->n_cols);
}

void project_columns(const Runtime *runtime, const Columns basis,
                     const Columns others, double *out) {
  const size_t length = basis.count * others.count;
  const size_t n_lanes = count_lanes(basis.n_rows, basis.count);
  ProjectionPass pass = {basis, others, new_blocks(runtime, basis.count),
                         new_blocks(runtime, others.count),
                         new_doubles(runtime, n_lanes * length)};
  visit_rows(runtime, all_rows(basis.n_rows), basis.count, project_block,
             &pass);
  sum_lanes(pass.sums, length, n_lanes);
  memcpy(out, pass.sums, length * sizeof(double));
}
