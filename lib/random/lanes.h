// Arithmetic for loops that the compiler vectorises. It has no branches and calls no library, and
// it uses only operations that IEEE 754 rounds exactly, so every instruction set gives the same
// bits and a seed names the same data on every machine.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/vectorised.h"

#define LANE_FUNCTION static inline __attribute__((always_inline))

LANE_FUNCTION uint64_t lane_bits(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

LANE_FUNCTION double lane_from_bits(uint64_t bits) {
  double x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

// Unlike `?:`, this never becomes a branch around arithmetic that could raise an exception.
LANE_FUNCTION double lane_select(bool condition, double yes, double no) {
  uint64_t mask = condition ? UINT64_MAX : 0;
  return lane_from_bits((lane_bits(yes) & mask) | (lane_bits(no) & ~mask));
}

LANE_FUNCTION double lane_min(double a, double b) { return lane_select(a < b, a, b); }
LANE_FUNCTION double lane_max(double a, double b) { return lane_select(a > b, a, b); }

// The polynomial with these eight coefficients, lowest first, by Estrin's scheme.
LANE_FUNCTION double lane_polynomial(const double c[8], double x) {
  double x2 = x * x;
  return ((c[0] + c[1] * x) + (c[2] + c[3] * x) * x2) +
         ((c[4] + c[5] * x) + (c[6] + c[7] * x) * x2) * (x2 * x2);
}

// For 0 <= x < 1e290, to a few units in the last place. With x = 2^e m and m near 1,
// log m = 2 atanh(s) for s = (m - 1) / (m + 1).
LANE_FUNCTION double lane_log(double x) {
  static const double series[8] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                   2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17};
  uint64_t bits = lane_bits(x * 0x1p54); // no longer subnormal
  uint64_t biased = (bits + (lane_bits(1) - lane_bits(M_SQRT1_2))) >> 52;
  double m = lane_from_bits(bits - (biased << 52) + lane_bits(1));
  double e = lane_from_bits(biased | lane_bits(0x1p52)) - (0x1p52 + 1023 + 54);
  double s = (m - 1) / (m + 1), s2 = s * s;
  double value = e * M_LN2 + s * (2 + s2 * lane_polynomial(series, s2));
  return lane_select(x == 0, -INFINITY, value);
}

// For any x but NaN, to a few units in the last place. With x = k log 2 + r, e^r is a short series.
LANE_FUNCTION double lane_exp(double x) {
  static const double series[8] = {1.0 / 120,    1.0 / 720,     1.0 / 5040,     1.0 / 40320,
                                   1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600};
  const double rounder = 0x1.8p52, log2_high = 0x1.62e42feep-1, log2_low = 0x1.a39ef35793c76p-33;
  x = lane_max(lane_min(x, 710), -746);
  double shifted = x * M_LOG2E + rounder, k = shifted - rounder;
  double r = (x - k * log2_high) - k * log2_low;
  double high_terms = 1.0 / 24 + r * lane_polynomial(series, r);
  double value = 1 + r * (1 + r * (0.5 + r * (1.0 / 6 + r * high_terms)));
  // 2^k comes as two factors, each of them a normal number.
  uint64_t biased = lane_bits(shifted) - lane_bits(rounder) + 2046, half = biased >> 1;
  return value * lane_from_bits(half << 52) * lane_from_bits((biased - half) << 52);
}

// Whole arrays at a time.
void lanes_log(double *values, size_t count); // as `lane_log`, and also for infinity
void lanes_exp(double *values, size_t count);
void lanes_expit(double *values, size_t count);
void lanes_sinh(double *values, size_t count);
void lanes_logit(const double *uniforms, double *out, size_t count);
// A scale of 0 gives the location, also for an infinite value.
void lanes_affine(double location, double scale, double *values, size_t count);
