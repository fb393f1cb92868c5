#include "curvature.h"

#include <math.h>

#include "openmp.h"

double curvature_score(const double *x, const double *residuals,
                       const size_t n) {
  double sum = 0, second = 0, third = 0, fourth = 0;
  OMP(simd reduction(+ : sum))
  for (size_t i = 0; i < n; i++) sum += x[i];
  const double mean = sum / (double)n;
  OMP(simd reduction(+ : second, third, fourth))
  for (size_t i = 0; i < n; i++) {
    const double gap = x[i] - mean, square = gap * gap;
    second += square;
    third += square * gap;
    fourth += square * square;
  }
  const double level = second / (double)n, slope = third / second;
  double size = 0, along = 0;
  OMP(simd reduction(+ : size, along))
  for (size_t i = 0; i < n; i++) {
    const double gap = x[i] - mean, curve = gap * (gap - slope) - level;
    size += curve * curve;
    along += curve * residuals[i];
  }
  return size > 1e-12 * fourth ? along * (along / size) : NAN;
}
