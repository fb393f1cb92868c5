#ifndef TWOFOLD_OPENMP_H
#define TWOFOLD_OPENMP_H

/* OMP(directive) is "#pragma omp directive", or nothing without OpenMP. */
#ifdef _OPENMP
#include <omp.h>
#define OMP_PRAGMA(text) _Pragma(#text)
#define OMP(...) OMP_PRAGMA(omp __VA_ARGS__)
#else
#include <time.h>
#define OMP(...)
static inline double omp_get_wtime(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}
static inline int omp_get_thread_num(void) { return 0; }
static inline int omp_get_thread_limit(void) { return 1; }
#endif

#endif
