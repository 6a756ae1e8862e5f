// Order statistics of finite numbers.
#pragma once

#include <stddef.h>

// The index of the value with this rank. The largest has rank 1.
size_t order_find(const double *values, size_t count, size_t rank);

static inline double order_largest(const double *values, size_t count, size_t rank) {
  return values[order_find(values, count, rank)];
}

size_t order_count_at_least(const double *values, size_t count, double least);
