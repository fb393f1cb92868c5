#ifndef TWOFOLD_DISTINCT_H
#define TWOFOLD_DISTINCT_H

/* Finds the distinct values of columns, and the distinct rows of a table.
 *
 * R's unique() and match() take a table as long as the column, each time. Here
 * it grows with the distinct values, so a column of categories costs one quick
 * pass and next to no memory. */

#include "runtime.h"

/* Doubles are equal as in R's match(), and the others if their bits are. */
typedef enum { OF_INTS, OF_DOUBLES, OF_POINTERS, OF_KEYS } ValueType;

typedef struct {
  const void *values;
  ValueType type;
} Values;

/* A hash table of the `count` distinct values. A slot is 0, or the first row
 * that has one of them, from 1. It starts as all zeros, and may be reused. */
typedef struct {
  int *slots;
  size_t size, capacity, count;
  /* If not NULL, what the first n_codes values get in place of their numbers.
   */
  const int *codes;
  size_t n_codes;
} Distinct;

/* Fills `found` from the n rows, which are fewer than 2^31. Unless `numbers` is
 * NULL, it numbers the values from 1 in the order in which they first come. */
void find_distinct(const Runtime *runtime, Values column, size_t n,
                   Distinct *found, int *numbers);

/* Numbers the distinct rows of `count` columns in the same way. Unless `ties`
 * is NULL or no two rows are equal, it gets each column's number of pairs of
 * equal values. */
void number_rows(const Runtime *runtime, const Values *columns, size_t count,
                 size_t n, int *numbers, double *ties);

/* Whether the values are such numbers already. */
bool are_numbered(const int *values, size_t n);

/* The least and greatest value. INT_MIN, which is R's NA, is passed over, and
 * ends[0] > ends[1] if there is nothing else. */
void find_int_range(const int *values, size_t n, int ends[2]);

/* Whether any value is that NA. */
bool has_int_gaps(const int *values, size_t n);

/* How many of the n integers or doubles lie from `least` to `most`; and given
 * that `count`, their positions from 1. */
size_t count_between(Values column, size_t n, double least, double most);
void list_between(Values column, size_t count, double least, double most,
                  int *positions);

#endif
