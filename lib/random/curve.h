// A continuous quantile function as a piecewise polynomial with a checked error.
#pragma once

#include "random/family.h"

enum { CURVE_ORDER = 8, CURVE_MAX_PIECES = 255, CURVE_CELLS = 2048 };

// The pieces give the linked value y from s, the log-odds of the uniform. In these terms a tail
// that follows a power law is a straight line, whatever the power.
typedef struct Curve {
  double coefficients[CURVE_MAX_PIECES][CURVE_ORDER]; // of powers of s less the piece's start
  double starts[CURVE_MAX_PIECES + 1];
  uint8_t guide[CURVE_CELLS + 1]; // for equal cells of s, the piece on which each starts
  size_t count;
  double cells_per_unit;
} Curve;

// Fits the curve for about `draws` uses. Fails if that would not pay, or no piece passes its check.
bool curve_build(Curve *curve, const Family *family, const double *parameters, size_t draws);

// Uniforms that the pieces do not cover go to the family's quantile function.
void curve_apply(const Curve *curve, const Family *family, const double *parameters,
                 const double *uniforms, double *out, size_t count);
