// Order statistics of finite numbers.
#pragma once

#include <stddef.h>

enum { ORDER_HINTS = 8 };

// The latest answers about similar values, which speed up the next one without changing it.
typedef struct OrderHints {
  size_t indices[ORDER_HINTS];
} OrderHints;

// The index of a value with this rank. The largest has rank 1. Hints start as zeros.
size_t order_find(const double *values, size_t count, size_t rank, OrderHints *hints);

static inline double order_largest(const double *values, size_t count, size_t rank) {
  return values[order_find(values, count, rank, &(OrderHints){0})];
}

size_t order_count_at_least(const double *values, size_t count, double least);
