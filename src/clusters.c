#include "clusters.h"

#include "openmp.h"

/* A shorter sum does not repay a call of the kernel. */
enum { LEAST_KERNEL_LENGTH = 16 };

static inline double short_dot(const Kernel *kernel, const double *x,
                               const double *y, const size_t length) {
  if (length >= LEAST_KERNEL_LENGTH) return kernel->dot(x, y, length);
  double sum = 0;
  for (size_t i = 0; i < length; i++) sum += x[i] * y[i];
  return sum;
}

void pack_cluster_sums(const Kernel *kernel, const Clusters *clusters,
                       const Rows range, const double *multiplier,
                       Block *block) {
  const size_t first = cluster_start(clusters, range.first);
  for (size_t j = 0; j < clusters->basis.count; j++) {
    const double *q = clusters->basis.column[j] + first;
    double *sums = block_column(block, j);
    if (clusters->starts) {
      for (size_t g = 0, from = 0; g < range.count; g++) {
        const size_t to = (size_t)clusters->starts[range.first + g + 1] - first;
        sums[g] = short_dot(kernel, q + from, multiplier + from, to - from);
        from = to;
      }
    } else {
      OMP(simd)
      for (size_t g = 0; g < range.count; g++) sums[g] = q[g] * multiplier[g];
    }
  }
  set_block_rows(block, range.count);
}
