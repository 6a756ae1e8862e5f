// Minimises x' H x + g' x over a box, for one positive definite H and many g.
#pragma once

#include <stdint.h>

#include "infer/infer.h"

enum { QUADRATIC_MAX_SIZE = 2 * INFER_MAX_PARAMETERS };

typedef struct Quadratic {
  size_t size;
  double lower[QUADRATIC_MAX_SIZE], upper[QUADRATIC_MAX_SIZE];
  double x[QUADRATIC_MAX_SIZE]; // the latest minimiser, from which the next search starts
  uint64_t factored;            // the set of variables whose part of H is factored; 0 at first
  double hessian[QUADRATIC_MAX_SIZE * QUADRATIC_MAX_SIZE];
  double factor[QUADRATIC_MAX_SIZE * QUADRATIC_MAX_SIZE];
} Quadratic;

void quadratic_minimise(Quadratic *quadratic, const double *gradient);
