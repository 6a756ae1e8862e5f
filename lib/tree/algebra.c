// Linear algebra on small matrices stored by rows. GSL's factorisations allocate, and abort on a
// singular matrix, so they cannot run once per seed row.
#include <float.h>
#include <math.h>
#include <string.h>

#include "tree/kernels.h"

enum { INTERRUPTIBLE_SIZE = 64 };

void kernel_matrix_product(const Call *call) {
  size_t inner = call->detail->size;
  const double *left = call->arguments[0].data;
  const double *right = call->arguments[1].data;
  memset(call->out, 0, call->length * sizeof *call->out);
  if (inner == 0) return;
  size_t columns = call->arguments[1].length / inner;
  for (size_t i = 0; i * columns < call->length; i++) {
    if (inner * columns > INTERRUPTIBLE_SIZE && call_interrupted(call)) return;
    double *row = call->out + i * columns;
    for (size_t k = 0; k < inner; k++) {
      double factor = left[i * inner + k];
#pragma omp simd
      for (size_t j = 0; j < columns; j++) row[j] += factor * right[k * columns + j];
    }
  }
}

// A square matrix under elimination, and right-hand sides that undergo the same row operations.
typedef struct System {
  double *matrix, *sides;
  size_t size, side_count;
  double *magnitude; // of the terms that each entry is made from, to tell when it has cancelled
} System;

static void swap_rows(double *matrix, size_t columns, size_t a, size_t b) {
  for (size_t j = 0; j < columns; j++) {
    double held = matrix[a * columns + j];
    matrix[a * columns + j] = matrix[b * columns + j];
    matrix[b * columns + j] = held;
  }
}

static void subtract_row(double *matrix, size_t columns, size_t row, size_t other, double factor) {
  for (size_t j = 0; j < columns; j++)
    matrix[row * columns + j] -= factor * matrix[other * columns + j];
}

// The row, from k on, with the largest entry in column k that is more than rounding noise; else the
// size. Judging an entry by its own terms makes "singular" independent of units.
static size_t find_pivot(const System *system, size_t k) {
  size_t n = system->size;
  size_t pivot = n;
  double largest = 0;
  for (size_t i = k; i < n; i++) {
    double entry = fabs(system->matrix[i * n + k]);
    if (entry > largest && entry > (double)n * DBL_EPSILON * system->magnitude[i * n + k]) {
      largest = entry;
      pivot = i;
    }
  }
  return pivot;
}

static void clear_below(const System *system, size_t k) {
  size_t n = system->size;
  for (size_t i = k + 1; i < n; i++) {
    double factor = system->matrix[i * n + k] / system->matrix[k * n + k];
    subtract_row(system->matrix, n, i, k, factor);
    subtract_row(system->magnitude, n, i, k, -fabs(factor));
    subtract_row(system->sides, system->side_count, i, k, factor);
  }
}

// Gaussian elimination with partial pivoting, in the scratch space. Gives the sign of the
// permutation, or 0 if the matrix is singular.
static int eliminate(const Call *call, double *sides, size_t side_count, System *system) {
  size_t n = call->detail->size;
  *system = (System){call->scratch, sides, n, side_count, call->scratch + n * n};
  for (size_t i = 0; i < n * n; i++) {
    system->matrix[i] = call->arguments[0].data[i];
    system->magnitude[i] = fabs(system->matrix[i]);
  }
  int sign = 1;
  for (size_t k = 0; k < n; k++) {
    size_t pivot = find_pivot(system, k);
    if (pivot == n || (n > INTERRUPTIBLE_SIZE && call_interrupted(call))) return 0;
    if (pivot != k) {
      swap_rows(system->matrix, n, k, pivot);
      swap_rows(system->magnitude, n, k, pivot);
      swap_rows(sides, side_count, k, pivot);
      sign = -sign;
    }
    clear_below(system, k);
  }
  return sign;
}

void kernel_solve(const Call *call) {
  size_t n = call->detail->size;
  size_t columns = call->length / n;
  memcpy(call->out, call->arguments[1].data, call->length * sizeof *call->out);
  System system;
  if (operand_has_nan(&call->arguments[0]) || !eliminate(call, call->out, columns, &system)) {
    call_spoil(call);
    return;
  }
  for (size_t i = n; i-- > 0 && !(n > INTERRUPTIBLE_SIZE && call_interrupted(call));) {
    for (size_t k = i + 1; k < n; k++)
      subtract_row(call->out, columns, i, k, system.matrix[i * n + k]);
    for (size_t j = 0; j < columns; j++) call->out[i * columns + j] /= system.matrix[i * n + i];
  }
}

void kernel_determinant(const Call *call) {
  System system;
  double determinant = eliminate(call, NULL, 0, &system);
  for (size_t i = 0; determinant != 0 && i < system.size; i++)
    determinant *= system.matrix[i * system.size + i];
  call->out[0] = operand_has_nan(&call->arguments[0]) ? NAN : determinant;
}

// The upper factor U of `matrix` + ridge * diag(scale)^2 = U'U, if that is positive definite.
static bool factorise(const Call *call, const double *scale, double ridge, double *upper) {
  size_t n = call->detail->size;
  const double *matrix = call->arguments[0].data;
  memset(upper, 0, n * n * sizeof *upper);
  for (size_t i = 0; i < n; i++) {
    if (n > INTERRUPTIBLE_SIZE && call_interrupted(call)) return false;
    double *row = upper + i * n;
    memcpy(row + i, matrix + i * n + i, (n - i) * sizeof *row);
    if (ridge > 0) row[i] += ridge * scale[i] * scale[i];
    for (const double *above = upper; above < row; above += n) {
      double factor = above[i];
#pragma omp simd
      for (size_t j = i; j < n; j++) row[j] -= factor * above[j];
    }
    if (!(row[i] > 0)) return false;
    row[i] = sqrt(row[i]);
    for (size_t j = i + 1; j < n; j++) row[j] /= row[i];
  }
  return true;
}

static bool is_symmetric(const double *matrix, size_t n) {
  const double tolerance = 1e-8;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < i; j++)
      if (!(fabs(matrix[i * n + j] - matrix[j * n + i]) <=
            tolerance * sqrt(matrix[i * n + i] * matrix[j * n + j])))
        return false;
  return true;
}

void kernel_cholesky(const Call *call) {
  if (!is_symmetric(call->arguments[0].data, call->detail->size) ||
      !factorise(call, NULL, 0, call->out))
    call_spoil(call);
}

// Solves U'U x = -gradient.
static void substitute(const double *upper, const double *gradient, size_t n, double *x) {
  for (size_t i = 0; i < n; i++) {
    x[i] = -gradient[i];
    for (size_t k = 0; k < i; k++) x[i] -= upper[k * n + i] * x[k];
    x[i] /= upper[i * n + i];
  }
  for (size_t i = n; i-- > 0;) {
    for (size_t k = i + 1; k < n; k++) x[i] -= upper[i * n + k] * x[k];
    x[i] /= upper[i * n + i];
  }
}

// At a maximum or a saddle, Newton's step vanishes. This replaces it by a unit step in the
// direction of most negative curvature, found by inverse iteration from an irregular start.
static void leave_saddle(const double *upper, const double *scale, size_t n, double *step) {
  const int iterations = 30;
  for (size_t i = 0; i < n; i++) step[i] = cos((double)i) / scale[i];
  for (int iteration = 0; iteration < iterations; iteration++) {
    for (size_t i = 0; i < n; i++) step[i] *= -scale[i] * scale[i];
    substitute(upper, step, n, step);
    double length = 0;
    for (size_t i = 0; i < n; i++) length = hypot(length, step[i] * scale[i]);
    for (size_t i = 0; i < n; i++) step[i] /= length;
  }
}

static double slope_along(const double *gradient, const double *step, size_t n) {
  double slope = 0;
  for (size_t i = 0; i < n; i++) slope += gradient[i] * step[i];
  return slope;
}

// Where the Hessian is not positive definite, a growing multiple of its diagonal is added
// (Marquardt, 1963), so that a short enough step always descends.
void kernel_descent(const Call *call) {
  const double first_ridge = 1e-8;
  const double ridge_growth = 3;
  const double last_ridge = 1e30;
  const double concave_ridge = 1e-5; // more than rounding can call for
  const double level_slope = 1e-12;
  size_t n = call->length;
  double *upper = call->scratch;
  double *scale = upper + n * n;
  for (size_t i = 0; i < n; i++) {
    double curvature = fabs(call->arguments[0].data[i * n + i]);
    scale[i] = curvature > 0 ? sqrt(curvature) : 1;
  }
  double ridge = 0;
  while (ridge < last_ridge && !factorise(call, scale, ridge, upper))
    ridge = fmax(first_ridge, ridge * ridge_growth);
  if (ridge >= last_ridge) {
    call_spoil(call);
    return;
  }
  const double *gradient = call->arguments[1].data;
  substitute(upper, gradient, n, call->out);
  if (ridge < concave_ridge || slope_along(gradient, call->out, n) < -level_slope) return;
  leave_saddle(upper, scale, n, call->out);
  double downhill = slope_along(gradient, call->out, n) > 0 ? -1 : 1;
  for (size_t i = 0; i < n; i++) call->out[i] *= downhill;
}
