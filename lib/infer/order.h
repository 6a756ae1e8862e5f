// Order statistics of numbers that are not NaN.
#pragma once

#include <stddef.h>

// The largest has rank 1. `scratch` has room for twice `count` numbers.
double order_largest(const double *values, size_t count, size_t rank, double *scratch);

size_t order_count_at_least(const double *values, size_t count, double least);
