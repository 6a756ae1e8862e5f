#include "infer/order.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

// The wanted value is the one at `found`, or lies strictly between the two bounds.
typedef struct Bounds {
  double low, high;
  size_t found;
} Bounds;

// Ranks value i if it is still in question, and says whether it is the wanted one.
static inline __attribute__((always_inline)) bool narrow(Bounds *bounds, const double *values,
                                                         size_t count, size_t rank, size_t i) {
  double value = values[i];
  if (!((value > bounds->low) & (value < bounds->high))) return false;
  size_t own = count_at_least(values, count, value);
  bounds->found = own >= rank ? i : bounds->found;
  bounds->low = own >= rank ? value : bounds->low;
  bounds->high = own >= rank ? bounds->high : value;
  return own == rank;
}

// Hoare's selection without moving anything. A coarse pass comes before the full one, so that
// sorted values do not make it quadratic.
VECTORISED size_t order_find(const double *values, size_t count, size_t rank, OrderHints *hints) {
  Bounds bounds = {-INFINITY, INFINITY, 0};
  for (size_t i = 0; i < ORDER_HINTS; i++)
    if (narrow(&bounds, values, count, rank, hints->indices[i])) return bounds.found;
  bool done = false;
  for (size_t stride = count / 512 + 1; stride > 0 && !done;
       stride = stride > 1 ? stride / 64 + 1 : 0)
    for (size_t i = 0; i < count && !done; i += stride)
      done = narrow(&bounds, values, count, rank, i);
  memmove(&hints->indices[1], &hints->indices[0], (ORDER_HINTS - 1) * sizeof(size_t));
  return hints->indices[0] = bounds.found;
}
