// Every operation that works element by element, one row each:
//   identifier, number of arguments, traits, formula in a, b and c, signature, help.
// A row is all that a new function needs to work in scripts, in models and under `minimize`, and to
// appear in `help`, completion and the reference.
#pragma once

enum {
  TRAIT_LOGICAL = 1,    // gives true or false
  TRAIT_STRICT = 2,     // NaN in the result can be a mistake: see op_explain
  TRAIT_CHEAP = 4,      // an element takes a few instructions
  TRAIT_COMMUTES = 8,   // its first two arguments can change places
  TRAIT_STEP = 16,      // its derivative is 0 wherever it has one
  TRAIT_SCRATCH = 32,   // its kernel needs scratch space
  TRAIT_EXPENSIVE = 64, // an element takes about a microsecond
  TRAITS_TEST = TRAIT_LOGICAL | TRAIT_STRICT | TRAIT_CHEAP | TRAIT_STEP,
  TRAITS_SYMMETRIC = TRAIT_CHEAP | TRAIT_COMMUTES,
};

// clang-format off
#define ELEMENTWISE_OPS(X) \
  X(ADD, 2, TRAITS_SYMMETRIC, a + b, NULL, NULL) \
  X(SUBTRACT, 2, TRAIT_CHEAP, a - b, NULL, NULL) \
  X(MULTIPLY, 2, TRAITS_SYMMETRIC, a * b, NULL, NULL) \
  X(DIVIDE, 2, TRAIT_CHEAP, a / b, NULL, NULL) \
  X(POWER, 2, 0, b == 2 ? a * a : pow(a, b), NULL, NULL) \
  X(MODULO, 2, 0, floored_remainder(a, b), NULL, NULL) \
  X(NEGATE, 1, TRAIT_CHEAP, -a, NULL, NULL) \
  X(SQUARE, 1, TRAIT_CHEAP, a * a, NULL, NULL) \
  X(MULTIPLY_ADD, 3, TRAITS_SYMMETRIC, a * b + c, NULL, NULL) \
  X(LESS, 2, TRAITS_TEST, truth(a < b, a, b), NULL, NULL) \
  X(LESS_EQUAL, 2, TRAITS_TEST, truth(a <= b, a, b), NULL, NULL) \
  X(GREATER, 2, TRAITS_TEST, truth(a > b, a, b), NULL, NULL) \
  X(GREATER_EQUAL, 2, TRAITS_TEST, truth(a >= b, a, b), NULL, NULL) \
  X(EQUAL, 2, TRAITS_TEST | TRAIT_COMMUTES, truth(a == b, a, b), NULL, NULL) \
  X(NOT_EQUAL, 2, TRAITS_TEST | TRAIT_COMMUTES, truth(a != b, a, b), NULL, NULL) \
  X(AND, 2, TRAITS_TEST | TRAIT_COMMUTES, truth((a != 0) & (b != 0), a, b), NULL, NULL) \
  X(OR, 2, TRAITS_TEST | TRAIT_COMMUTES, truth((a != 0) | (b != 0), a, b), NULL, NULL) \
  X(CLAMP, 3, TRAIT_CHEAP, a < b ? b : a > c ? c : a, NULL, NULL) /* b <= c, neither NaN */ \
  X(REQUIRE, 2, TRAIT_STRICT | TRAIT_CHEAP, b == 1 ? a : NAN, NULL, NULL) \
  X(POSITION, 2, TRAIT_STRICT | TRAIT_STEP, a >= 1 && a <= b && a == floor(a) ? a - 1 : NAN, \
    NULL, NULL) \
  X(SELECT, 3, TRAIT_STRICT | TRAIT_CHEAP, isnan(a) ? a : a != 0 ? b : c, \
    "ifelse(test, yes, no)", \
    "By element, `yes` where the test is true and `no` elsewhere.\n" \
    "Example: ifelse([1, 5] > 2, 10, 0)") \
  X(PMIN, 2, TRAITS_SYMMETRIC, isnan(a) || a < b ? a : b, "pmin(...)", \
    "The least of the arguments, by element.\nExample: pmin([1, 5], 3)") \
  X(PMAX, 2, TRAITS_SYMMETRIC, isnan(a) || a > b ? a : b, "pmax(...)", \
    "The greatest of the arguments, by element.\nExample: pmax([-1, 5], 0)") \
  X(IS_NAN, 1, TRAIT_LOGICAL | TRAIT_STEP, isnan(a) != 0, "is_nan(x)", \
    "Whether each element is NaN, as a missing number is.\nExample: is_nan([1, 0 / 0])") \
  X(IS_FINITE, 1, TRAIT_LOGICAL | TRAIT_STEP, isfinite(a) != 0, "is_finite(x)", \
    "Whether each element is neither NaN nor infinite.\nExample: is_finite([1, inf])") \
  X(ABS, 1, TRAIT_CHEAP, fabs(a), "abs(x)", "The absolute value.\nExample: abs(-2)") \
  X(SIGN, 1, TRAIT_STEP, a > 0 ? 1 : a < 0 ? -1 : a, "sign(x)", \
    "-1, 0 or 1, as x is negative, zero or positive.\nExample: sign([-3, 0, 2])") \
  X(FLOOR, 1, TRAIT_STEP, floor(a), "floor(x)", \
    "The nearest whole number at or below x.\nExample: floor(2.7)") \
  X(CEILING, 1, TRAIT_STEP, ceil(a), "ceiling(x)", \
    "The nearest whole number at or above x.\nExample: ceiling(2.1)") \
  X(TRUNC, 1, TRAIT_STEP, trunc(a), "trunc(x)", "x without its fraction.\nExample: trunc(-2.7)") \
  X(ROUND, 2, TRAIT_STEP, round_to_digits(a, b), "round(x, digits = 0)", \
    "Rounds to a number of decimal places; a tie goes to the even digit.\n" \
    "Example: round(pi, 2)") \
  X(SQRT, 1, TRAIT_CHEAP, sqrt(a), "sqrt(x)", "The square root.\nExample: sqrt(2)") \
  X(EXP, 1, 0, exp(a), "exp(x)", "The exponential function.\nExample: exp(1)") \
  X(EXPM1, 1, 0, expm1(a), "expm1(x)", \
    "exp(x) - 1, accurate for small x.\nExample: expm1(1e-10)") \
  X(LOG, 1, 0, log(a), NULL, NULL) \
  X(LOG1P, 1, 0, log1p(a), "log1p(x)", \
    "log(1 + x), accurate for small x.\nExample: log1p(1e-10)") \
  X(LOG2, 1, 0, log2(a), "log2(x)", "The logarithm to base 2.\nExample: log2(8)") \
  X(LOG10, 1, 0, log10(a), "log10(x)", "The logarithm to base 10.\nExample: log10(1000)") \
  X(EXPIT, 1, 0, 1 / (1 + exp(-a)), "expit(x)", \
    "The logistic function, 1 / (1 + exp(-x)).\nExample: expit(0)") \
  X(SOFTPLUS, 1, 0, (a > 0 ? a : 0) + log1p(exp(-fabs(a))), "softplus(x)", \
    "log(1 + exp(x)), without overflow.\nExample: softplus([0, 1000])") \
  X(SIN, 1, 0, sin(a), "sin(x)", "The sine of an angle in radians.\nExample: sin(pi / 2)") \
  X(COS, 1, 0, cos(a), "cos(x)", "The cosine of an angle in radians.\nExample: cos(pi)") \
  X(TAN, 1, 0, tan(a), "tan(x)", "The tangent of an angle in radians.\nExample: tan(pi / 4)") \
  X(ASIN, 1, 0, asin(a), "asin(x)", "The inverse sine.\nExample: asin(1)") \
  X(ACOS, 1, 0, acos(a), "acos(x)", "The inverse cosine.\nExample: acos(0)") \
  X(ATAN, 1, 0, atan(a), "atan(x)", "The inverse tangent.\nExample: atan(1)") \
  X(ATAN2, 2, 0, atan2(a, b), "atan2(y, x)", \
    "The angle of the point (x, y).\nExample: atan2(1, -1)") \
  X(SINH, 1, 0, sinh(a), "sinh(x)", "The hyperbolic sine.\nExample: sinh(1)") \
  X(COSH, 1, 0, cosh(a), "cosh(x)", "The hyperbolic cosine.\nExample: cosh(1)") \
  X(TANH, 1, 0, tanh(a), "tanh(x)", "The hyperbolic tangent.\nExample: tanh(1)") \
  X(CHOOSE, 2, TRAIT_EXPENSIVE, b == floor(b) ? choose(a, b) : NAN, "choose(n, k)", \
    "The binomial coefficient, or NaN if k is not whole.\nExample: choose(5, 2)") \
  X(LGAMMA, 1, 0, log_gamma(a), "lgamma(x)", \
    "The logarithm of the gamma function's absolute value.\nExample: lgamma(5)") \
  X(DIGAMMA, 1, 0, digamma(a), "digamma(x)", "The derivative of `lgamma`.\nExample: digamma(1)")
// clang-format on
