// A primal active-set method (Nocedal and Wright, Numerical Optimization, section 16.5).
#include "infer/quadratic.h"

#include <math.h>

#include "infer/matrix.h"

static uint64_t bit(size_t index) { return (uint64_t)1 << index; }

static double slope(const Quadratic *quadratic, const double *gradient, size_t i) {
  size_t size = quadratic->size;
  return gradient[i] / 2 + vector_dot(&quadratic->hessian[i * size], quadratic->x, size);
}

// Steps the free variables toward their minimum. Returns those that no bound has stopped.
static uint64_t descend(Quadratic *quadratic, const double *gradient, uint64_t free) {
  size_t size = quadratic->size, count = 0, indices[QUADRATIC_MAX_SIZE];
  double step[QUADRATIC_MAX_SIZE], *x = quadratic->x;
  for (size_t i = 0; i < size; i++)
    if (free & bit(i)) indices[count++] = i;
  if (quadratic->factored != free) {
    for (size_t a = 0; a < count; a++)
      for (size_t b = 0; b <= a; b++)
        quadratic->factor[a * count + b] = quadratic->hessian[indices[a] * size + indices[b]];
    matrix_factor(quadratic->factor, count);
    quadratic->factored = free;
  }
  for (size_t a = 0; a < count; a++) step[a] = -slope(quadratic, gradient, indices[a]);
  matrix_solve(quadratic->factor, step, count);

  double length = 1, stop = 0;
  size_t stopped = size;
  for (size_t a = 0; a < count; a++) {
    size_t i = indices[a];
    double bound = step[a] > 0 ? quadratic->upper[i] : quadratic->lower[i];
    if (length * fabs(step[a]) <= fabs(bound - x[i])) continue;
    length = (bound - x[i]) / step[a];
    stopped = i;
    stop = bound;
  }
  for (size_t a = 0; a < count; a++) x[indices[a]] += length * step[a];
  if (stopped == size) return free;
  x[stopped] = stop;
  return free & ~bit(stopped);
}

// The variable that its bound holds back most, as a set; empty at the minimum.
static uint64_t most_held(const Quadratic *quadratic, const double *gradient, uint64_t free) {
  uint64_t held = 0;
  double most = 0;
  for (size_t i = 0; i < quadratic->size; i++) {
    if ((free & bit(i)) || quadratic->lower[i] == quadratic->upper[i]) continue;
    double pull = slope(quadratic, gradient, i) * (quadratic->x[i] == quadratic->upper[i] ? 1 : -1);
    if (pull <= most) continue;
    most = pull;
    held = bit(i);
  }
  return held;
}

void quadratic_minimise(Quadratic *quadratic, const double *gradient) {
  uint64_t free = 0;
  for (size_t i = 0; i < quadratic->size; i++) {
    double x = quadratic->x[i] = clamped(quadratic->x[i], quadratic->lower[i], quadratic->upper[i]);
    if (x > quadratic->lower[i] && x < quadratic->upper[i]) free |= bit(i);
  }
  // The cap ends the cycles that rounding can cause.
  for (size_t round = 0; round < 4 * quadratic->size + 4; round++) {
    uint64_t next = free ? descend(quadratic, gradient, free) : 0;
    if (next == free) next |= most_held(quadratic, gradient, free);
    if (next == free) return;
    free = next;
  }
}
