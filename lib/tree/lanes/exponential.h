// The exponential and its kin, to within two units in the last place. A call to SLEEF cannot keep
// its constants in registers or overlap with the next, and `lane_exp` in random/ must do without
// fused multiplies, so that a seed names the same data on every machine.
#pragma once

#include "tree/lanes/vector.h"

enum { SERIES_TERMS = 10 };

// The coefficients come highest first. Two chains of multiplies, for the even and the odd powers,
// run side by side.
INLINE Vector vector_series(const double coefficients[SERIES_TERMS], Vector x, Vector square) {
  Vector odd = vector_splat(coefficients[0]), even = vector_splat(coefficients[1]);
#pragma GCC unroll 4
  for (size_t i = 2; i < SERIES_TERMS; i += 2) {
    odd = vector_multiply_add(odd, square, vector_splat(coefficients[i]));
    even = vector_multiply_add(even, square, vector_splat(coefficients[i + 1]));
  }
  return vector_multiply_add(odd, x, even);
}

// With x = k log 2 + r, e^x = 2^k (1 + r + r^2 series(r)). Both series in this file interpolate at
// Chebyshev points.
INLINE Vector vector_exp(Vector x) {
  static const double SERIES[SERIES_TERMS] = {2.5100472505694996e-08, 2.7620201591031547e-07,
                                              2.7557268276905696e-06, 2.4801521057868204e-05,
                                              0.00019841269863171557, 0.0013888888917367081,
                                              0.008333333333330039,   0.041666666666623824,
                                              0.16666666666666669,    0.5000000000000001};
  const double log2_high = 0x1.62e42feep-1, log2_low = 0x1.a39ef35793c76p-33;
  x = vector_least(vector_splat(710), vector_greatest(vector_splat(-746), x));
  Vector k = vector_multiply_add(x, vector_splat(M_LOG2E), vector_splat(ROUNDER)) - ROUNDER;
  Vector r = vector_multiply_add(k, vector_splat(-log2_low),
                                 vector_multiply_add(k, vector_splat(-log2_high), x));
  Vector square = r * r;
  return vector_scale(1 + vector_multiply_add(square, vector_series(SERIES, r, square), r), k);
}

// For t = e^-|x|, which is at most 1, log(1 + t) = 2 atanh(s) with s = t / (2 + t), and 2s is
// t - s t.
INLINE Vector vector_softplus(Vector x) {
  static const double SERIES[SERIES_TERMS] = {
      0.1616404561194353,  0.08800738486144674, 0.12001072809590713, 0.13314144209654935,
      0.15385570064958623, 0.18181789436132859, 0.22222222717427864, 0.2857142856710876,
      0.40000000000014585, 0.6666666666666666};
  Vector t = vector_exp(-vector_abs(x)), s = t / (2 + t), square = s * s;
  Vector rest = vector_multiply_add(square, vector_series(SERIES, square, square * square), -t);
  return vector_greatest((Vector){0}, x) + vector_multiply_add(s, rest, t);
}
