#ifndef TWOFOLD_KERNEL_SOURCE_H
#define TWOFOLD_KERNEL_SOURCE_H

/* The one source of every kernel, whose contracts are in kernel.h. The file
 * that builds a kernel defines, before it includes anything:
 *
 *   KERNEL_NAME    its name
 *   KERNEL_TARGET  an attribute that names its instructions, or nothing
 *   WIDTH          the doubles in one of its registers: 2, 4 or 8
 *   FUSED          1, if those instructions include a fused multiply-add
 *
 * Attributes stand in for compiler flags, so one build runs on any processor.
 */

#include "kernel_families.h"
#include "kernel_loops.h"
#include "kernel_products.h"

static const Kernel KERNEL = {
    KERNEL_NAME,     cross_tile,  product_tile, dot,    axpy,
    sweep_symmetric, doubled_dot, doubled_axpy, centre, extremes,
    sparse_tile,     sum_powers,  logistic,     poisson};

#endif
