#include "distinct.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "openmp.h"

enum { FIRST_SLOTS = 2048, GROWTH = 64 };

static const uint64_t GOLDEN = UINT64_C(0x9E3779B97F4A7C15);

/* -0 is 0. Of the NaNs, R tells apart only its NA, whose low word is 1954. */
static inline uint64_t key_of_double(const double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  if (isnan(value)) return UINT64_MAX - ((uint32_t)bits == 1954);
  return bits << 1 ? bits : 0;
}

static inline uint64_t key_at(const Values column, const size_t i) {
  switch (column.type) {
    case OF_INTS:
      return (uint32_t)((const int *)column.values)[i];
    case OF_DOUBLES:
      return key_of_double(((const double *)column.values)[i]);
    case OF_POINTERS:
      return (uintptr_t)((void *const *)column.values)[i];
    default:
      return ((const uint64_t *)column.values)[i];
  }
}

/* Fibonacci hashing, scaled to a size below 2^32. */
static inline size_t home_of(const uint64_t key, const size_t size) {
  const uint64_t hash = (key ^ key >> 32) * GOLDEN;
  return (size_t)((hash >> 32) * size >> 32);
}

/* While the values are FEW, each is also kept beside its number, where finding
 * it takes a third of the time. An unused place has the number 0. */
enum { FEW = 100, MEMO_BITS = 10 };
typedef struct {
  uint64_t key;
  int number;
} Memo;

static inline size_t memo_of(const uint64_t key) {
  return (size_t)(key * GOLDEN >> (64 - MEMO_BITS));
}

/* Passes the rows from i on whose values are kept, and returns the next. */
static inline size_t recall(const Values column, size_t i, const size_t n,
                            const Memo *memos, int *numbers) {
  for (; i < n; i++) {
    const uint64_t key = key_at(column, i);
    const Memo memo = memos[memo_of(key)];
    if (memo.key != key || memo.number == 0) break;
    if (numbers) numbers[i] = memo.number;
  }
  return i;
}

/* False if the values would fill more than half of the table. */
static inline __attribute__((always_inline)) bool fill(const Values column,
                                                       const size_t n,
                                                       Distinct *found,
                                                       int *numbers) {
  const size_t size = found->size;
  int *slots = found->slots;
  size_t count = 0;
  Memo memos[1 << MEMO_BITS] = {{0, 0}};
  for (size_t i = 0; i < n; i++) {
    if (count <= FEW && (i = recall(column, i, n, memos, numbers)) == n) break;
    const uint64_t key = key_at(column, i);
    size_t at = home_of(key, size);
    while (slots[at] && key_at(column, (size_t)slots[at] - 1) != key) {
      if (++at == size) at = 0;
    }
    if (!slots[at]) {
      if (2 * ++count > size) return false;
      slots[at] = (int)i + 1;
      if (numbers) {
        numbers[i] =
            count <= found->n_codes ? found->codes[count - 1] : (int)count;
      }
    } else if (numbers) {
      numbers[i] = numbers[slots[at] - 1];
    }
    if (count <= FEW)
      memos[memo_of(key)] = (Memo){key, numbers ? numbers[i] : 1};
  }
  found->count = count;
  return true;
}

/* A constant type gives each of the common ones a loop of its own. */
static bool fill_by_type(const Values column, const size_t n, Distinct *found,
                         int *numbers) {
  const void *values = column.values;
  switch (column.type) {
    case OF_INTS:
      return fill((Values){values, OF_INTS}, n, found, numbers);
    case OF_POINTERS:
      return fill((Values){values, OF_POINTERS}, n, found, numbers);
    default:
      return fill(column, n, found, numbers);
  }
}

void find_distinct(const Runtime *runtime, const Values column, const size_t n,
                   Distinct *found, int *numbers) {
  const size_t most = 2 * max_size(n, 1);
  for (size_t size = FIRST_SLOTS;; size *= GROWTH) {
    found->size = size = 4 * size > most ? most : size;
    if (size > found->capacity) {
      found->slots = runtime->allocate(size, sizeof(int));
      found->capacity = size;
    } else {
      memset(found->slots, 0, size * sizeof(int));
    }
    if (fill_by_type(column, n, found, numbers)) return;
  }
}

/* The table's slots serve as counters. */
static double count_ties(Distinct *found, const int *numbers, const size_t n) {
  int *seen = memset(found->slots, 0, found->count * sizeof(int));
  uint64_t ties = 0;
  for (size_t i = 0; i < n; i++) ties += (uint64_t)seen[numbers[i] - 1]++;
  return (double)ties;
}

/* Integers from 0 to below this are their own digits, which needs no hashing.
 */
enum { SMALL = 4096 };

/* Adds such digits to the keys, and returns their base; or else 0. */
static size_t add_small_digits(const Values column, const size_t n,
                               const uint64_t place, uint64_t *keys,
                               double *ties) {
  if (column.type != OF_INTS) return 0;
  const int *values = column.values;
  unsigned bits = 0;
  OMP(simd reduction(| : bits))
  for (size_t i = 0; i < n; i++) bits |= (unsigned)values[i];
  if (bits >= min_size(SMALL, n)) return 0;
  int seen[SMALL] = {0};
  uint64_t pairs = 0;
  for (size_t i = 0; i < n; i++) {
    keys[i] += place * (uint64_t)values[i];
    pairs += (uint64_t)seen[values[i]]++;
  }
  if (ties) *ties = (double)pairs;
  return bits + 1;
}

/* A row's key has a digit for each column, whose base is at most n.
 * Before a digit could overflow, the keys give way to their numbers. */
void number_rows(const Runtime *runtime, const Values *columns,
                 const size_t count, const size_t n, int *numbers,
                 double *ties) {
  Distinct found = {0};
  uint64_t *keys = NULL, place = 1;
  for (size_t j = 0; j < count; j++) {
    double *own = ties ? ties + j : NULL;
    size_t base = keys ? add_small_digits(columns[j], n, place, keys, own) : 0;
    if (base == 0) {
      find_distinct(runtime, columns[j], n, &found, numbers);
      if (found.count == n) return;
      if (own) *own = count_ties(&found, numbers, n);
      if (count == 1) return;
      if (!keys) keys = runtime->allocate(n, sizeof(uint64_t));
      for (size_t i = 0; i < n; i++) {
        keys[i] += place * (uint64_t)(numbers[i] - 1);
      }
      base = found.count;
    }
    place *= base;
    if (j + 1 < count && place <= UINT64_MAX / n) continue;
    find_distinct(runtime, (Values){keys, OF_KEYS}, n, &found, numbers);
    if (j + 1 == count || found.count == n) return;
    for (size_t i = 0; i < n; i++) keys[i] = (uint64_t)(numbers[i] - 1);
    place = found.count;
  }
}

bool are_numbered(const int *values, const size_t n) {
  int count = 0;
  for (size_t i = 0; i < n; i++) {
    if (values[i] < 1 || values[i] - 1 > count) return false;
    if (values[i] > count) count = values[i];
  }
  return true;
}

void find_int_range(const int *values, const size_t n, int ends[2]) {
  int least = INT_MAX, most = INT_MIN;
  OMP(simd reduction(min : least) reduction(max : most))
  for (size_t i = 0; i < n; i++) {
    const int value = values[i], known = value == INT_MIN ? INT_MAX : value;
    least = known < least ? known : least;
    most = value > most ? value : most;
  }
  ends[0] = least;
  ends[1] = most;
}

bool has_int_gaps(const int *values, const size_t n) {
  int found = 0;
  OMP(simd reduction(| : found))
  for (size_t i = 0; i < n; i++) found |= values[i] == INT_MIN;
  return found;
}

static inline bool lies_between(const Values column, const size_t i,
                                const double least, const double most) {
  if (column.type == OF_INTS) {
    const int value = ((const int *)column.values)[i];
    return (value != INT_MIN) & (value >= least) & (value <= most);
  }
  const double value = ((const double *)column.values)[i];
  return (value >= least) & (value <= most);
}

size_t count_between(const Values column, const size_t n, const double least,
                     const double most) {
  size_t count = 0;
  for (size_t i = 0; i < n; i++) count += lies_between(column, i, least, most);
  return count;
}

void list_between(const Values column, const size_t count, const double least,
                  const double most, int *positions) {
  for (size_t i = 0, k = 0; k < count; i++) {
    positions[k] = (int)i + 1;
    k += lies_between(column, i, least, most);
  }
}
