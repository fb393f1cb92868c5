#ifndef TWOFOLD_KERNEL_VECTOR_H
#define TWOFOLD_KERNEL_VECTOR_H

/* WIDTH doubles, on which GCC and clang do arithmetic as one. They use the
 * instructions that KERNEL_TARGET allows, and fuse a product with its sum where
 * those can. */

#include <string.h>

#define INLINE KERNEL_TARGET static inline __attribute__((always_inline))

typedef double Vector __attribute__((vector_size(WIDTH * sizeof(double))));
typedef double Pair __attribute__((vector_size(2 * sizeof(double))));

INLINE Vector load(const double *x) {
  Vector vector;
  memcpy(&vector, x, sizeof(vector));
  return vector;
}

INLINE void store(double *out, const Vector vector) {
  memcpy(out, &vector, sizeof(vector));
}

/* FOLD(v) has the totals of v's even places and of its odd ones. ZIP(a, b, k)
 * takes places k, k + 2, ... of a and of b in turn. */
#if WIDTH == 2
#define FOLD(v) (v)
#define ZIP(a, b, k) a[k], b[k]
#elif WIDTH == 4
#define FOLD(v) ((Pair){v[0], v[1]} + (Pair){v[2], v[3]})
#define ZIP(a, b, k) a[k], b[k], a[k + 2], b[k + 2]
#else
#define FOLD(v)                                \
  (((Pair){v[0], v[1]} + (Pair){v[4], v[5]}) + \
   ((Pair){v[2], v[3]} + (Pair){v[6], v[7]}))
#define ZIP(a, b, k) \
  a[k], b[k], a[k + 2], b[k + 2], a[k + 4], b[k + 4], a[k + 6], b[k + 6]
#endif

INLINE double total(const Vector vector) {
  const Pair pair = FOLD(vector);
  return pair[0] + pair[1];
}

/* Writes the total of a, then that of b. */
INLINE void store_totals(double *out, const Vector a, const Vector b) {
  const Vector both = (Vector){ZIP(a, b, 0)} + (Vector){ZIP(a, b, 1)};
  const Pair totals = FOLD(both);
  memcpy(out, &totals, sizeof(totals));
}

#endif
