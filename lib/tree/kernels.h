// The plain kernels, for the table in op.c.
#pragma once

#include "tree/op.h"

#define DECLARE_KERNEL(id, ...) Kernel kernel_##id;
ELEMENTWISE_OPS(DECLARE_KERNEL)

// distribution.c
Kernel kernel_density, kernel_distribution, kernel_quantile;

// reduce.c
Kernel kernel_sum, kernel_product, kernel_min, kernel_max, kernel_variance;
Kernel kernel_cumsum, kernel_cumprod, kernel_cummin, kernel_cummax;

// arrange.c
Kernel kernel_concat, kernel_gather, kernel_scatter, kernel_histogram, kernel_count_below;

// sort.c
Kernel kernel_sort, kernel_order, kernel_rank;

// algebra.c
Kernel kernel_matrix_product, kernel_solve, kernel_determinant, kernel_cholesky, kernel_descent;

// Makes the whole result NaN.
void call_spoil(const Call *call);

bool call_interrupted(const Call *call);

// The parameters of element i of a distribution's function.
void call_parameters(const Call *call, size_t i, double *parameters);
