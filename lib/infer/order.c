#include "infer/order.h"

#include <math.h>
#include <stdint.h>

#include "base/vectorised.h"

// Four lanes, because GCC compares wider vectors one lane at a time unless the machine has them.
typedef double Four __attribute__((vector_size(32), aligned(8), may_alias));
typedef int64_t FourCounts __attribute__((vector_size(32)));

static inline __attribute__((always_inline)) size_t count_at_least(const double *values,
                                                                   size_t count, double least) {
  FourCounts found = {0}, more = {0};
  size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    found -= *(const Four *)&values[i] >= least;
    more -= *(const Four *)&values[i + 4] >= least;
  }
  found += more;
  size_t total = (size_t)(found[0] + found[1] + found[2] + found[3]);
  for (; i < count; i++) total += values[i] >= least;
  return total;
}

VECTORISED size_t order_count_at_least(const double *values, size_t count, double least) {
  return count_at_least(values, count, least);
}

// Hoare's selection without moving anything: each value that is still in question is ranked by a
// count. A coarse pass comes first, so that sorted values do not make that quadratic.
VECTORISED size_t order_find(const double *values, size_t count, size_t rank) {
  double low = -INFINITY, high = INFINITY;
  size_t found = 0;
  for (size_t stride = count / 64 + 1;; stride = stride / 64 + 1) {
    for (size_t i = 0; i < count; i += stride) {
      if (!((values[i] > low) & (values[i] < high))) continue;
      size_t own = count_at_least(values, count, values[i]);
      if (own == rank) return i;
      found = own > rank ? i : found;
      *(own > rank ? &low : &high) = values[i];
    }
    if (stride == 1) return found;
  }
}
