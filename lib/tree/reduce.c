// Reductions and running totals.
#include <math.h>

#include "tree/kernels.h"

enum { SUMS_AT_ONCE = 8, PAIRWISE_LEAF = 256 };

// The sum of (x - centre), or of its square. Summing in pairs keeps the error near log(n) ulps.
static double sum_about(const double *x, size_t length, double centre, bool squared) {
  if (length > PAIRWISE_LEAF) {
    size_t half = length / 2;
    return sum_about(x, half, centre, squared) +
           sum_about(x + half, length - half, centre, squared);
  }
  double partial[SUMS_AT_ONCE] = {0};
  size_t whole = length - length % SUMS_AT_ONCE;
  for (size_t i = 0; i < whole; i += SUMS_AT_ONCE)
    for (size_t k = 0; k < SUMS_AT_ONCE; k++)
      partial[k] += (x[i + k] - centre) * (squared ? x[i + k] - centre : 1);
  double total = 0;
  for (size_t k = 0; whole > 0 && k < SUMS_AT_ONCE; k++) total += partial[k];
  for (size_t i = whole; i < length; i++) total += (x[i] - centre) * (squared ? x[i] - centre : 1);
  return total;
}

void kernel_sum(const Call *call) {
  call->out[0] = sum_about(call->arguments[0].data, call->arguments[0].length, 0, false);
}

// The mean is taken about the first element, so that equal elements give exactly 0.
void kernel_variance(const Call *call) {
  const Operand x = call->arguments[0];
  if (x.length < 2) {
    call_spoil(call);
    return;
  }
  double mean = x.data[0] + sum_about(x.data, x.length, x.data[0], false) / (double)x.length;
  call->out[0] = sum_about(x.data, x.length, mean, true) / (double)(x.length - 1);
}

static inline double add(double a, double b) { return a + b; }
static inline double multiply(double a, double b) { return a * b; }
static inline double lesser(double a, double b) { return isnan(a) || a < b ? a : b; }
static inline double greater(double a, double b) { return isnan(a) || a > b ? a : b; }

// Leaves the last total in the result, or with `running` every total.
static inline void fold(const Call *call, double total, double (*combine)(double, double),
                        bool running) {
  const Operand x = call->arguments[0];
  for (size_t i = 0; i < x.length; i++) {
    total = combine(total, x.data[i]);
    if (running) call->out[i] = total;
  }
  if (!running) call->out[0] = total;
}

void kernel_product(const Call *call) { fold(call, 1, multiply, false); }
void kernel_min(const Call *call) { fold(call, INFINITY, lesser, false); }
void kernel_max(const Call *call) { fold(call, -INFINITY, greater, false); }
void kernel_cumsum(const Call *call) { fold(call, 0, add, true); }
void kernel_cumprod(const Call *call) { fold(call, 1, multiply, true); }
void kernel_cummin(const Call *call) { fold(call, INFINITY, lesser, true); }
void kernel_cummax(const Call *call) { fold(call, -INFINITY, greater, true); }
