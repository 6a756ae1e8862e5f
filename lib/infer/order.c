#include "infer/order.h"

#include "infer/lanes.h"

VECTORISED size_t order_count_at_least(const double *values, size_t count, double least) {
  size_t found = 0;
#pragma omp simd reduction(+ : found)
  for (size_t i = 0; i < count; i++) found += values[i] >= least;
  return found;
}

// The largest of a few values, so few that it probably lies just below the wanted one.
static double choose_pivot(const double *values, size_t count, size_t rank) {
  size_t looks = size_min(count / (2 * rank), 8);
  double pivot = values[count / 2];
  for (size_t i = 1; i < looks; i++) pivot = values[i] > pivot ? values[i] : pivot;
  return pivot;
}

// Hoare's selection, copying instead of swapping so that no branch depends on a value.
double order_largest(const double *values, size_t count, size_t rank, double *scratch) {
  double *above = scratch, *below = scratch + count;
  for (;;) {
    double pivot = choose_pivot(values, count, rank);
    size_t above_count = 0, below_count = 0;
    for (size_t i = 0; i < count; i++) {
      double value = values[i];
      above[above_count] = below[below_count] = value;
      above_count += value > pivot;
      below_count += value < pivot;
    }
    if (rank <= above_count) {
      values = above;
      count = above_count;
    } else if (rank > count - below_count) {
      rank -= count - below_count;
      values = below;
      count = below_count;
    } else {
      return pivot;
    }
  }
}
