/* The kernel for x86 processors with AVX-512. */

#define KERNEL_NAME "avx512"
#define KERNEL_TARGET __attribute__((target("avx512f,fma")))
#define WIDTH 8
#define FUSED 1

#include "kernel.h"

#if HAS_X86_KERNELS
#include "kernel_source.h"

const Kernel *avx512_kernel(void) { return &KERNEL; }
#endif
