#include "infer/lanes.h"

VECTORISED double lanes_dot(const double *a, const double *b, size_t length) {
  Lanes sum = {0};
  for (size_t i = 0; i < length; i += LANES) sum += *(const Lanes *)&a[i] * *(const Lanes *)&b[i];
  return LANES_SUM(sum);
}

VECTORISED void lanes_add_multiple(double *sum, double factor, const double *term, size_t length) {
  for (size_t i = 0; i < length; i += LANES) *(Lanes *)&sum[i] += factor * *(const Lanes *)&term[i];
}

VECTORISED double lanes_sum(const double *values, size_t length) {
  Lanes sum = {0};
  for (size_t i = 0; i < length; i += LANES) sum += *(const Lanes *)&values[i];
  return LANES_SUM(sum);
}

VECTORISED void lanes_add_constant(double *values, double constant, size_t length) {
  for (size_t i = 0; i < length; i += LANES) *(Lanes *)&values[i] += constant;
}
