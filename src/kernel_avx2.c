/* The kernel for x86 processors with AVX2. */

#define KERNEL_NAME "avx2"
#define KERNEL_TARGET __attribute__((target("avx2,fma")))
#define WIDTH 4
#define FUSED 1

#include "kernel.h"

#if HAS_X86_KERNELS
#include "kernel_source.h"

const Kernel *avx2_kernel(void) { return &KERNEL; }
#endif
