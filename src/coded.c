#include "coded.h"

/* A column is read from a table by code, unless that would be nearly empty. */
enum { MOST_LISTED = 2, MOST_TABULATED_LEVELS = 64 };

/* An entry costs about as much as this many dense columns. */
enum { LEAST_SPARSE_WIDTH = 4 };

/* A term's sources take turns if it has several multipliers. To miss one that
 * lies further back than this costs only time. */
enum { MOST_INTERLEAVED = 64 };

typedef struct {
  size_t width, first; /* `first` is a column's number */
  size_t *next;        /* per code, where its next entry goes */
  Entry *entries;
} Draft;

/* Gives each coded column its table's number, and returns their count. */
static size_t find_tables(const CodedColumn *column, const size_t p,
                          size_t *owner, Draft *drafts) {
  size_t count = 0;
  for (size_t j = 0; j < p; j++) {
    if (!column[j].source.codes) continue;
    owner[j] = count;
    for (size_t t = count; t-- > 0 && count - t <= MOST_INTERLEAVED;) {
      if (column[drafts[t].first].key != column[j].key) continue;
      owner[j] = t;
      break;
    }
    if (owner[j] == count) drafts[count++].first = j;
    drafts[owner[j]].width++;
  }
  return count;
}

/* Turns the draft's counts by code into offsets, and returns the largest. A
 * code with no entry gets a 0, so that most rows have equally many. */
static size_t lay_out_table(const Runtime *runtime, const Entry zero,
                            Draft *draft, Table *table) {
  const size_t n_levels = table->source.n_levels;
  size_t *starts = runtime->allocate(n_levels + 2, sizeof(size_t)), most = 1;
  for (size_t k = 1; k <= n_levels; k++) {
    most = max_size(most, draft->next[k]);
    starts[k + 1] = starts[k] + max_size(draft->next[k], 1);
    draft->next[k] = starts[k];
  }
  draft->entries = runtime->allocate(starts[n_levels + 1], sizeof(Entry));
  for (size_t k = 1; k <= n_levels; k++) draft->entries[starts[k]] = zero;
  table->starts = starts;
  table->entries = draft->entries;
  return most;
}

static void tabulate_column(const Runtime *runtime, CodedColumn *column) {
  if (column->count <= MOST_LISTED &&
      column->source.n_levels > MOST_TABULATED_LEVELS)
    return;
  double *by_code = new_doubles(runtime, column->source.n_levels + 1);
  for (size_t e = 0; e < column->count; e++) {
    by_code[column->levels[e]] = column->values[e];
  }
  column->by_code = by_code;
}

const Coding *new_coding(const Runtime *runtime, CodedColumn *column,
                         const size_t p) {
  size_t *owner = runtime->allocate(4 * (p + 1), sizeof(size_t));
  size_t *dense = owner + p + 1, *sparse = dense + p + 1;
  size_t *place = sparse + p + 1;
  Draft *drafts = runtime->allocate(p, sizeof(Draft));
  const size_t n_tables = find_tables(column, p, owner, drafts);
  Table *tables = runtime->allocate(n_tables, sizeof(Table));
  size_t *next_place = runtime->allocate(n_tables, sizeof(size_t));
  Coding *coding = runtime->allocate(1, sizeof(Coding));
  *coding = (Coding){.column = column,
                     .tables = tables,
                     .n_tables = n_tables,
                     .dense = dense,
                     .sparse = sparse,
                     .place = place,
                     .even = true};

  for (size_t t = 0; t < n_tables; t++) {
    Draft *draft = drafts + t;
    const Codes source = column[draft->first].source;
    tables[t].source = source;
    tables[t].sparse =
        column[draft->first].thin && draft->width >= LEAST_SPARSE_WIDTH;
    next_place[t] = coding->n_sparse;
    if (tables[t].sparse) coding->n_sparse += draft->width;
    draft->next = runtime->allocate(source.n_levels + 1, sizeof(size_t));
  }
  for (size_t j = 0; j <= p; j++) {
    const bool coded = j < p && column[j].source.codes;
    if (coded && tables[owner[j]].sparse) {
      sparse[place[j] = next_place[owner[j]]++] = j;
    } else {
      dense[place[j] = coding->n_dense] = j;
      coding->n_dense += j < p;
    }
    for (size_t e = 0; coded && e < column[j].count; e++) {
      drafts[owner[j]].next[column[j].levels[e]]++;
    }
  }
  for (size_t t = 0; t < n_tables; t++) {
    const size_t first = drafts[t].first;
    const Entry zero = {(int)first, (int)place[first], 0};
    const size_t most = lay_out_table(runtime, zero, drafts + t, tables + t);
    if (!tables[t].sparse) continue;
    coding->most_entries += most;
    coding->even &= most == 1;
  }
  for (size_t j = 0; j < p; j++) {
    if (!column[j].source.codes) continue;
    tabulate_column(runtime, column + j);
    const Draft *draft = drafts + owner[j];
    for (size_t e = 0; e < column[j].count; e++) {
      draft->entries[draft->next[column[j].levels[e]]++] =
          (Entry){(int)j, (int)place[j], column[j].values[e]};
    }
  }
  return coding;
}

void gather_coded(const CodedColumn *column, const Rows rows,
                  const double centre, double *out) {
  const int *codes = column->source.codes;
  const double *multiplier = column->source.multiplier;
  const double shift = multiplier ? 0 : centre;
  const double *by_code = column->by_code;
  if (by_code && !rows.index) {
    for (size_t i = 0; i < rows.count; i++) {
      out[i] = by_code[codes[rows.first + i]] - shift;
    }
  } else if (by_code) {
    for (size_t i = 0; i < rows.count; i++) {
      out[i] = by_code[codes[rows.index[rows.first + i]]] - shift;
    }
  } else {
    for (size_t i = 0; i < rows.count; i++) {
      const int code = codes[row_at(rows, i)];
      out[i] = -shift;
      for (size_t e = 0; e < column->count; e++) {
        if (code == column->levels[e]) out[i] = column->values[e] - shift;
      }
    }
  }
  for (size_t i = 0; multiplier && i < rows.count; i++) {
    out[i] = out[i] * multiplier[row_at(rows, i)] - centre;
  }
}

SparseRows new_sparse_rows(const Runtime *runtime, const size_t n_rows,
                           const size_t n_entries) {
  return (SparseRows){runtime->allocate(n_rows + 1, sizeof(size_t)),
                      runtime->allocate(n_entries, sizeof(int)),
                      new_doubles(runtime, n_entries)};
}

SparseRows *new_sparse_blocks(const Runtime *runtime, const Coding *coding) {
  SparseRows *blocks = runtime->allocate(runtime->threads, sizeof(SparseRows));
  for (size_t i = 0; coding && i < runtime->threads; i++) {
    blocks[i] =
        new_sparse_rows(runtime, BLOCK_ROWS, BLOCK_ROWS * coding->most_entries);
  }
  return blocks;
}

size_t count_entries(const Coding *coding, const Rows rows) {
  size_t count = 0;
  for (size_t t = 0; coding && t < coding->n_tables; t++) {
    const Table *table = coding->tables + t;
    if (!table->sparse) continue;
    if (has_single_entries(table)) {
      count += rows.count;
      continue;
    }
    for (size_t i = 0; i < rows.count; i++) {
      const size_t *start =
          table->starts + table->source.codes[row_at(rows, i)];
      count += start[1] - start[0];
    }
  }
  return count;
}

/* Appends one table's entries to the rows, whose next free entries are `at`. */
static void pack_table(const Table *table, const Rows rows, const double *roots,
                       size_t *at, const SparseRows *out) {
  const double *multiplier = table->source.multiplier;
  for (size_t i = 0; i < rows.count; i++) {
    const size_t row = row_at(rows, i);
    const size_t *start = table->starts + table->source.codes[row];
    const double scale =
        (multiplier ? multiplier[row] : 1) * (roots ? roots[i] : 1);
    for (size_t e = start[0]; e < start[1]; e++) {
      out->places[at[i]] = table->entries[e].place;
      out->values[at[i]++] = scale * table->entries[e].value;
    }
  }
}

/* The same where every row has `stride` entries, one from each table. */
static void pack_evenly(const Table *table, const Rows rows,
                        const double *roots, const size_t stride,
                        int *restrict places, double *restrict values) {
  const int *codes = table->source.codes;
  const Entry *entries = table->entries;
  const double *multiplier = table->source.multiplier;
  if (rows.index) {
    for (size_t i = 0; i < rows.count; i++) {
      const Entry entry = entries[codes[rows.index[rows.first + i]] - 1];
      places[i * stride] = entry.place, values[i * stride] = entry.value;
    }
  } else {
    for (size_t i = 0; i < rows.count; i++) {
      const Entry entry = entries[codes[rows.first + i] - 1];
      places[i * stride] = entry.place, values[i * stride] = entry.value;
    }
  }
  for (size_t i = 0; multiplier && i < rows.count; i++) {
    values[i * stride] *= multiplier[row_at(rows, i)];
  }
  for (size_t i = 0; roots && i < rows.count; i++)
    values[i * stride] *= roots[i];
}

void pack_sparse(const Coding *coding, const Rows rows, const double *roots,
                 const SparseRows *out) {
  const size_t stride = coding->most_entries;
  size_t *starts = out->starts;
  if (coding->even) {
    for (size_t i = 0; i <= rows.count; i++) starts[i] = i * stride;
  } else {
    /* Each row's start stands one place on, and ends as the next row's. */
    starts[0] = 0;
    for (size_t i = 0, start = 0; i < rows.count; i++) {
      starts[i + 1] = start;
      start += count_entries(coding, slice_rows(rows, i, 1));
    }
  }
  for (size_t t = 0, k = 0; t < coding->n_tables; t++) {
    const Table *table = coding->tables + t;
    if (!table->sparse) continue;
    if (coding->even) {
      pack_evenly(table, rows, roots, stride, out->places + k, out->values + k);
      k++;
    } else {
      pack_table(table, rows, roots, starts + 1, out);
    }
  }
}

void total_columns(const Runtime *runtime, const Columns columns,
                   const Coding *coding, const double *values, double *out) {
  for (size_t j = 0; j < columns.count; j++) {
    const double *x = columns.column[j];
    out[j] = x ? runtime->kernel->dot(x, values, columns.n_rows) : 0;
  }
  for (size_t t = 0; coding && t < coding->n_tables; t++) {
    const Table *table = coding->tables + t;
    const Codes source = table->source;
    double *sums = new_doubles(runtime, source.n_levels + 1);
    for (size_t i = 0; i < columns.n_rows; i++) {
      sums[source.codes[i]] +=
          source.multiplier ? source.multiplier[i] * values[i] : values[i];
    }
    for (size_t code = 1; code <= source.n_levels; code++) {
      for (size_t e = table->starts[code]; e < table->starts[code + 1]; e++) {
        const Entry entry = table->entries[e];
        if (entry.value != 0) out[entry.column] += entry.value * sums[code];
      }
    }
  }
}
