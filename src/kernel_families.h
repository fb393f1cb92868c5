#ifndef TWOFOLD_KERNEL_FAMILIES_H
#define TWOFOLD_KERNEL_FAMILIES_H

/* A kernel's rows of logistic and Poisson regression. Their time goes on
 * the exponential, which libm takes one value at a time. */

#include <math.h>
#include <stdint.h>

#include "kernel.h"
#include "openmp.h"

/* exp(x) = 2^k exp(r), with x = k log 2 + r. As |r| < 0.35, thirteen terms of
 * its series leave under 2e-16. Adding SHIFT rounds k, and leaves it in the low
 * bits. x lies between -700 and 700. */
KERNEL_TARGET static void exponentiate(double *x, const size_t length) {
  const double SHIFT = 0x1.8p52, PER_LOG_2 = 1.4426950408889634;
  const double LOG_2_HIGH = 0x1.62e42feep-1, LOG_2_LOW = 0x1.a39ef35793c76p-33;
  OMP(simd)
  for (size_t i = 0; i < length; i++) {
    union {
      double value;
      uint64_t bits;
    } scale = {.value = x[i] * PER_LOG_2 + SHIFT};
    const double k = scale.value - SHIFT,
                 r = x[i] - k * LOG_2_HIGH - k * LOG_2_LOW;
    const double r2 = r * r, r4 = r2 * r2;
    const double low =
        1 / 2.0 + r * (1 / 6.0) + r2 * (1 / 24.0 + r * (1 / 120.0));
    const double middle =
        1 / 720.0 + r * (1 / 5040.0) + r2 * (1 / 40320.0 + r * (1 / 362880.0));
    const double high =
        1 / 3628800.0 + r * (1 / 39916800.0) + r2 * (1 / 479001600.0);
    scale.bits = (scale.bits + 1023) << 52;
    x[i] = scale.value * (1 + (r + r2 * (low + r4 * (middle + r4 * high))));
  }
}

KERNEL_TARGET static void apply_prior(const double *prior, const size_t length,
                                      double *score, double *weight) {
  OMP(simd)
  for (size_t i = 0; i < length; i++) {
    score[i] *= prior[i];
    weight[i] *= prior[i];
  }
}

/* With the odds e = exp(-|eta|) of the less likely outcome, whose share of y is
 * `against`, half the deviance is against |eta| + log(1 + e). Where the prior
 * weights are 0 or 1, one logarithm serves the product of all the rows. */
KERNEL_TARGET static double logistic(const double *eta, const double *y,
                                     const double *prior, const size_t length,
                                     double *score, double *weight) {
  double odds[BLOCK_ROWS], own[BLOCK_ROWS], sum = 0, product = 1, uneven = 0;
  OMP(simd)
  for (size_t i = 0; i < length; i++) {
    const double x = -fabs(eta[i]);
    odds[i] = x < -700 ? -700 : x;
    own[i] = 1;
  }
  exponentiate(odds, length);
  const double *w = prior ? prior : own;
  OMP(simd reduction(+ : sum, uneven) reduction(* : product))
  for (size_t i = 0; i < length; i++) {
    const double large = 1 / (1 + odds[i]), small = odds[i] * large;
    const double side = copysign(1, eta[i]),
                 against = (1 + side) / 2 - side * y[i];
    const double variance = large * small;
    sum += w[i] * against * fabs(eta[i]);
    product *= 1 + w[i] * odds[i];
    uneven += fabs(w[i] * w[i] - w[i]);
    score[i] = side * (small * (1 - against) - large * against);
    weight[i] = variance + LEAST_WEIGHT;
  }
  if (prior) apply_prior(prior, length, score, weight);
  if (uneven == 0) return 2 * (sum + log(product));
  for (size_t i = 0; i < length; i++) sum += w[i] * log(1 + odds[i]);
  return 2 * sum;
}

KERNEL_TARGET static double poisson(const double *eta, const double *y,
                                    const double *prior, const size_t length,
                                    double *score, double *weight) {
  double mean[BLOCK_ROWS], own[BLOCK_ROWS], sum = 0;
  OMP(simd)
  for (size_t i = 0; i < length; i++) {
    const double x = eta[i] < -700 ? -700 : eta[i];
    mean[i] = x > 700 ? 700 : x;
    own[i] = 1;
  }
  exponentiate(mean, length);
  const double *w = prior ? prior : own;
  OMP(simd reduction(+ : sum))
  for (size_t i = 0; i < length; i++) {
    sum += w[i] * (mean[i] - y[i] * (1 + eta[i]));
    score[i] = y[i] - mean[i];
    weight[i] = mean[i] + LEAST_WEIGHT;
  }
  if (prior) apply_prior(prior, length, score, weight);
  return 2 * sum;
}

#endif
