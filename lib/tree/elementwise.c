#include <math.h>

#include "random/rmath.h"
#include "tree/kernels.h"

static inline double truth(bool holds, double a, double b) {
  return isunordered(a, b) ? NAN : (double)holds;
}

// The remainder that has the divisor's sign, as in R.
static double floored_remainder(double a, double b) {
  // Indices are the usual arguments, and `fmod` is ten times slower on them.
  if (a >= 0 && a <= UINT32_MAX && b >= 1 && b <= UINT32_MAX && a == (uint32_t)a &&
      b == (uint32_t)b)
    return (uint32_t)a % (uint32_t)b;
  double remainder = fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static double round_to_digits(double x, double digits) {
  return digits == 0 ? nearbyint(x) : fround(x, digits);
}

// `lgamma` itself writes to a global.
static double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

typedef double Formula(double a, double b, double c);

// The two common layouts get loops of their own, which the compiler can vectorise.
static inline __attribute__((always_inline)) void map(const Call *call, size_t arity,
                                                      Formula *formula) {
  const Operand a = call->arguments[0];
  const Operand b = call->arguments[arity > 1 ? 1 : 0];
  const Operand c = call->arguments[arity - 1];
  double *out = call->out;
  size_t length = call->length;
  if (a.length == length && b.length == length && c.length == length) {
#pragma omp simd
    for (size_t i = 0; i < length; i++) out[i] = formula(a.data[i], b.data[i], c.data[i]);
  } else if (a.length == length && b.length == 1 && c.length == 1) {
    double second = b.data[0];
    double third = c.data[0];
#pragma omp simd
    for (size_t i = 0; i < length; i++) out[i] = formula(a.data[i], second, third);
  } else {
    for (size_t i = 0; i < length; i++)
      out[i] = formula(operand_at(&a, i), operand_at(&b, i), operand_at(&c, i));
  }
}

#define DEFINE_KERNEL(id, arity, traits, formula, ...)                                             \
  static inline double formula_##id(double a, double b, double c) {                                \
    (void)b, (void)c;                                                                              \
    return formula;                                                                                \
  }                                                                                                \
  void kernel_##id(const Call *call) { map(call, arity, formula_##id); }
ELEMENTWISE_OPS(DEFINE_KERNEL)

double op_on_numbers(Op op, double a, double b, double c) {
#define FORMULA_CASE(id, ...)                                                                      \
  case OP_##id: return formula_##id(a, b, c);
  switch (op) {
    ELEMENTWISE_OPS(FORMULA_CASE)
  default: return NAN;
  }
}
