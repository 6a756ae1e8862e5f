#include "infer/matrix.h"

#include <math.h>

static const double LEAST_RELATIVE_PIVOT = 1e-14, LEAST_PIVOT = 1e-100;

double matrix_form(const double *matrix, const double *x, size_t size) {
  double sum = 0;
  for (size_t i = 0; i < size; i++) sum += x[i] * vector_dot(&matrix[i * size], x, size);
  return sum;
}

void matrix_factor(double *matrix, size_t size) {
  for (size_t i = 0; i < size; i++) {
    double *row = &matrix[i * size];
    for (size_t j = 0; j < i; j++)
      row[j] = (row[j] - vector_dot(row, &matrix[j * size], j)) / matrix[j * size + j];
    double least = LEAST_RELATIVE_PIVOT * fabs(row[i]) + LEAST_PIVOT;
    row[i] = sqrt(larger(row[i] - vector_dot(row, row, i), least));
  }
}

void matrix_solve_lower(const double *factor, double *x, size_t size) {
  for (size_t i = 0; i < size; i++)
    x[i] = (x[i] - vector_dot(&factor[i * size], x, i)) / factor[i * size + i];
}

void matrix_solve_upper(const double *factor, double *x, size_t size) {
  for (size_t i = size; i-- > 0;) {
    x[i] /= factor[i * size + i];
    for (size_t j = 0; j < i; j++) x[j] -= factor[i * size + j] * x[i];
  }
}

void matrix_solve(const double *factor, double *x, size_t size) {
  matrix_solve_lower(factor, x, size);
  matrix_solve_upper(factor, x, size);
}
