#ifndef TWOFOLD_CODED_H
#define TWOFOLD_CODED_H

/* Columns that are given by a factor's codes, and never formed.
 *
 * Such a column has a value for each level, mostly 0, which an interaction
 * multiplies by a number. Where a factor has many columns, a row has few
 * entries that are not 0, and costs only those: its columns are sparse. The
 * other columns, coded or not, are dense, and go through the kernel. */

#include "block.h"

/* What the columns of one term, or of a part of it, share. */
typedef struct {
  const int *codes;         /* per row, from 1 to n_levels */
  const double *multiplier; /* per row, or NULL for 1 */
  size_t n_levels;
} Codes;

/* Row i is values[e] multiplier[i] if its code is levels[e], and otherwise 0.
 * No level is listed twice. */
typedef struct {
  Codes source;    /* with NULL codes for a column that is not coded */
  const void *key; /* the same for the columns that share that source */
  bool thin; /* whether few of those are not 0 in a row, whatever the rows */
  size_t count;
  const int *levels;
  const double *values;
  const double *by_code; /* the same as a table, or NULL */
} CodedColumn;

typedef struct {
  int column, place; /* among all the columns, and among the sparse ones */
  double value;
} Entry;

/* The columns with one source. Code k has entries starts[k] to
 * starts[k + 1] - 1, in the order of their columns; at least one, maybe 0. */
typedef struct {
  Codes source;
  const size_t *starts;
  const Entry *entries;
  bool sparse;
} Table;

static inline bool has_single_entries(const Table *table) {
  return table->starts[table->source.n_levels + 1] == table->source.n_levels;
}

typedef struct {
  const CodedColumn *column; /* p */
  const Table *tables;
  size_t n_tables;
  /* The numbers of the columns. The dense ones rise, and end with p, the
   * response's, which is not counted. The sparse ones go table by table. */
  const size_t *dense, *sparse;
  size_t n_dense, n_sparse;
  const size_t *place; /* p + 1: of each column among those of its kind */
  size_t most_entries; /* of one row, in the sparse columns */
  bool even;           /* whether each of their tables gives every row one */
} Coding;

/* For p columns, whose `by_code` it fills. */
const Coding *new_coding(const Runtime *runtime, CodedColumn *column, size_t p);

static inline bool is_sparse(const Coding *coding, const size_t j) {
  return coding && coding->place[j] < coding->n_sparse &&
         coding->sparse[coding->place[j]] == j;
}

/* out[i] = row i of the column, less `centre` */
void gather_coded(const CodedColumn *column, Rows rows, double centre,
                  double *out);

/* out[j] = the sum over the rows of column j times `values` */
void total_columns(const Runtime *runtime, Columns columns,
                   const Coding *coding, const double *values, double *out);

SparseRows new_sparse_rows(const Runtime *runtime, size_t n_rows,
                           size_t n_entries);

/* Room for a block of rows, for each of the runtime's threads. */
SparseRows *new_sparse_blocks(const Runtime *runtime, const Coding *coding);

/* The number of entries that pack_sparse() gives those rows. */
size_t count_entries(const Coding *coding, Rows rows);

/* Row i is multiplied by roots[i], unless `roots` is NULL. */
void pack_sparse(const Coding *coding, Rows rows, const double *roots,
                 const SparseRows *out);

/* The product of row i with b, which has a value for each place. */
static inline double sparse_dot(const SparseRows *rows, const size_t i,
                                const double *b) {
  double sum = 0;
  for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++) {
    sum += rows->values[e] * b[rows->places[e]];
  }
  return sum;
}

/* sums += alpha times row i */
static inline void sparse_axpy(const double alpha, const SparseRows *rows,
                               const size_t i, double *sums) {
  for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++) {
    sums[rows->places[e]] += alpha * rows->values[e];
  }
}

/* Adds alpha z z' for row i to the upper triangle of the size x size `sums`. */
static inline void sparse_outer(const double alpha, const SparseRows *rows,
                                const size_t i, const size_t size,
                                double *sums) {
  const int *places = rows->places;
  const double *values = rows->values;
  for (size_t first = rows->starts[i], e = first; e < rows->starts[i + 1];
       e++) {
    double *column = sums + (size_t)places[e] * size;
    const double scaled = alpha * values[e];
    for (size_t f = first; f <= e; f++) column[places[f]] += scaled * values[f];
  }
}

#endif
