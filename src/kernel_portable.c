/* The kernel for any processor. Its pairs of doubles become SSE2 on x86 and
 * NEON on ARM. */

#define KERNEL_NAME "portable"
#define KERNEL_TARGET

/* tools/check-memory.sh sets another, to test a width that its machine lacks.
 */
#ifndef PORTABLE_WIDTH
#define PORTABLE_WIDTH 2
#endif
#define WIDTH PORTABLE_WIDTH

#include "kernel_source.h"

const Kernel *widest_kernel(const size_t most) {
#if HAS_X86_KERNELS
  if (most >= 8 && __builtin_cpu_supports("avx512f")) return avx512_kernel();
  if (most >= 4 && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("fma")) {
    return avx2_kernel();
  }
#endif
  (void)most;
  return &KERNEL;
}
