#include "random/lanes.h"

VECTORISED void lanes_log(double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    values[i] = lane_select(values[i] == INFINITY, INFINITY, lane_log(values[i]));
}

VECTORISED void lanes_exp(double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) values[i] = lane_exp(values[i]);
}

VECTORISED void lanes_expit(double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double odds = lane_exp(-fabs(values[i])), small = odds / (1 + odds);
    values[i] = lane_select(values[i] < 0, small, 1 - small);
  }
}

VECTORISED void lanes_sinh(double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double growth = lane_exp(fabs(values[i]));
    values[i] = copysign((growth - 1 / growth) / 2, values[i]);
  }
}

VECTORISED void lanes_logit(const double *uniforms, double *out, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double u = uniforms[i];
    out[i] = lane_select(u == 1, INFINITY, lane_log(u / (1 - u)));
  }
}

VECTORISED void lanes_affine(double location, double scale, double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    values[i] = location + scale * lane_select(scale == 0, 0, values[i]);
}
