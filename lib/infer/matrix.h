// Small dense vectors and symmetric matrices, stored by row without gaps. GSL's factorisations
// abort on a singular matrix, which is an everyday case here.
#pragma once

#include <stddef.h>

static inline double larger(double a, double b) { return a > b ? a : b; }
static inline double smaller(double a, double b) { return a < b ? a : b; }
static inline double clamped(double x, double lower, double upper) {
  return smaller(larger(x, lower), upper);
}

static inline double vector_dot(const double *a, const double *b, size_t size) {
  double sum = 0;
  for (size_t i = 0; i < size; i++) sum += a[i] * b[i];
  return sum;
}

static inline void vector_add(double *sum, double factor, const double *term, size_t size) {
  for (size_t i = 0; i < size; i++) sum[i] += factor * term[i];
}

// x' A x.
double matrix_form(const double *matrix, const double *x, size_t size);

// Replaces the lower triangle of A with L, where L L' = A (Cholesky). A pivot that rounding has
// swallowed is raised to the size of that rounding.
void matrix_factor(double *matrix, size_t size);

// These replace x with the inverse of L, of L' and of A times x.
void matrix_solve_lower(const double *factor, double *x, size_t size);
void matrix_solve_upper(const double *factor, double *x, size_t size);
void matrix_solve(const double *factor, double *x, size_t size);
