/* The accurate route to R: Householder reflections, a block of rows at a time.
 * Q is never stored, so memory does not grow with the rows. */

#include <math.h>
#include <string.h>

#include "decomposition.h"
#include "reflection.h"

/* Replaces the upper-triangular r by the R of r stacked on the block,
 * which it destroys. Both have block->n_cols columns.
 *
 * Below r's diagonal, column j has only its `tail` in the block. The reflection
 * that clears that has the vector v = (head, tail), and v'v = -2 diagonal head.
 * So it takes a column x to x + v (v'x) / (diagonal head). The diagonal's sign
 * is opposite to the old one's, so that nothing cancels in the head. */
static void absorb(const Kernel *kernel, const Block *block, double *r) {
  const size_t width = block->n_cols, n_rows = block->n_rows;
  for (size_t j = 0; j < width; j++) {
    const double *tail = block_column(block, j);
    const double squares = kernel->dot(tail, tail, n_rows);
    if (squares < NEGLIGIBLE_SQUARES) continue;
    const double old = r[j + j * width];
    const double diagonal = -copysign(sqrt(old * old + squares), old);
    const double head = old - diagonal;
    r[j + j * width] = diagonal;
    for (size_t k = j + 1; k < width; k++) {
      double *column = block_column(block, k), *top = r + j + k * width;
      const double step =
          (head * *top + kernel->dot(tail, column, n_rows)) / (diagonal * head);
      *top += step * head;
      kernel->axpy(step, tail, column, n_rows);
    }
  }
}

/* Copies `rows` of a square matrix as wide as the block. */
static void pack_square(const double *square, const Rows rows, Block *block) {
  for (size_t j = 0; j < block->n_cols; j++) {
    gather_column(square + j * block->n_cols, rows, 0, block_column(block, j));
  }
  set_block_rows(block, rows.count);
}

typedef struct {
  const Design *design;
  const double *centre;
  const RowScratch *scratch;
} ReflectionPass;

static void absorb_rows(const Kernel *kernel, void *context, const Rows rows,
                        const size_t lane, const size_t worker) {
  const ReflectionPass *pass = context;
  Block *block = pass->scratch->blocks + worker;
  pack_centred(pass->design, rows, pass->centre, block);
  absorb(kernel, block,
         pass->scratch->sums + lane * block->n_cols * block->n_cols);
}

/* Goes through the columns in order. The row of an aliased one is passed down
 * to the rows below, which leaves the R of the remaining columns. */
static void remove_aliased(const Runtime *runtime, const Training *training,
                           Block *block, double *r) {
  const size_t width = block->n_cols;
  for (size_t j = 1; j + 1 < width; j++) {
    if (!is_aliased(training, j, fabs(r[j + j * width]))) continue;
    r[j + j * width] = 0;
    pack_square(r, (Rows){NULL, j, 1}, block);
    for (size_t k = j; k < width; k++) r[j + k * width] = 0;
    absorb(runtime->kernel, block, r);
    allow_interrupt(runtime);
  }
}

double *triangulate_rows(const Runtime *runtime, const Design *design,
                         const Rows rows, const double *centre,
                         const RowScratch *scratch) {
  const size_t width = design_width(design);
  const size_t n_lanes = count_lanes(rows.count, width);
  double *r = scratch->sums;
  memset(r, 0, n_lanes * width * width * sizeof(double));
  ReflectionPass pass = {design, centre, scratch};
  visit_rows(runtime, rows, width, absorb_rows, &pass);
  for (size_t lane = 1; lane < n_lanes; lane++) {
    for (size_t at = 0; at < width; at += BLOCK_ROWS) {
      pack_square(r + lane * width * width,
                  slice_rows(all_rows(width), at, BLOCK_ROWS), scratch->blocks);
      absorb(runtime->kernel, scratch->blocks, r);
      allow_interrupt(runtime);
    }
  }
  return r;
}

void decompose_rows(const Runtime *runtime, const Training *training,
                    const RowScratch *scratch, Decomposition *decomposition) {
  const size_t size = decomposition->size, width = size + 1;
  start_decomposition(training, decomposition);
  decomposition->orthogonal = true;
  double *r = triangulate_rows(runtime, training->design, training->rows,
                               decomposition->centre, scratch);
  remove_aliased(runtime, training, scratch->blocks, r);
  for (size_t j = 0; j < width; j++) {
    memcpy(decomposition->r + j * size, r + j * width, size * sizeof(double));
  }
  decomposition->residual = fabs(r[width * width - 1]);
  invert_decomposition(runtime, decomposition);
}
