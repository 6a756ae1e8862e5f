// The plain kernels that order and count, against counting by brute force or by qsort.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/memory.h"
#include "random/stream.h"
#include "tree/op.h"

enum { LONGEST = 150000, SHAPES = 6 };

static double awkward_number(Stream *stream, int shape, size_t i) {
  static const double SPECIAL[] = {-INFINITY, -1e308, -5e-324, -0.0, 0, 5e-324, 1, INFINITY};
  double u = stream_uniform(stream);
  switch (shape) {
  case 0: return u - 0.5;
  case 1: return floor(5 * u);
  case 2: return SPECIAL[(size_t)(8 * u)];
  case 3: return 1 + 0x1p-52 * floor(100 * u) + (i == 3 ? 1e300 : 0);
  case 4: return (i % 2 ? 1 : -1) * exp(1400 * (u - 0.5));
  default: return -(double)i;
  }
}

static void run(Op op, const Operand *arguments, size_t count, size_t offset, double *out,
                size_t length) {
  Error error;
  double *scratch = memory_raw(4 * arguments[0].length, sizeof *scratch, &error);
  op_info(op)->kernel(
      &(Call){arguments, count, &(Detail){.offset = offset}, out, length, scratch, NULL});
  free(scratch);
}

static int by_value_then_place(const void *left, const void *right) {
  const double *a = *(const double *const *)left;
  const double *b = *(const double *const *)right;
  return *a != *b ? (*a > *b) - (*a < *b) : (a > b) - (a < b);
}

static void check_orders(const double *x, size_t n, const double **expected, double *out) {
  for (size_t i = 0; i < n; i++) expected[i] = &x[i];
  qsort(expected, n, sizeof *expected, by_value_then_place);
  Operand operand = {x, n};
  run(OP_ORDER, &operand, 1, 0, out, n);
  for (size_t i = 0; i < n; i++) assert_int_equal(out[i], expected[i] - x + 1);
  const size_t runs[][2] = {{0, n}, {n / 2, 1}, {n / 3, n / 4}, {n - 1, 1}};
  for (size_t r = 0; r < COUNT_OF(runs); r++) {
    run(OP_SORT, &operand, 1, runs[r][0], out, runs[r][1]);
    for (size_t i = 0; i < runs[r][1]; i++)
      assert_memory_equal(&out[i], expected[runs[r][0] + i], sizeof *out);
  }
  run(OP_RANK, &operand, 1, 0, out, n);
  for (size_t i = 0; i < n; i += 1 + n / 50) {
    double place = 0.5;
    for (size_t j = 0; j < n; j++) place += x[j] < x[i] ? 1 : x[j] == x[i] ? 0.5 : 0;
    assert_true(out[i] == place);
  }
}

static void sorts_are_stable_at_any_length_and_spread(void **state) {
  (void)state;
  static double x[LONGEST], out[LONGEST];
  static const double *expected[LONGEST];
  const size_t lengths[] = {1, 2, 32, 33, 100, 2000, LONGEST};
  Stream stream;
  stream_start(&stream, stream_key(1));
  for (int shape = 0; shape < SHAPES; shape++) {
    for (size_t k = 0; k < COUNT_OF(lengths); k++) {
      for (size_t i = 0; i < lengths[k]; i++) x[i] = awkward_number(&stream, shape, i);
      check_orders(x, lengths[k], expected, out);
    }
  }
}

// Multiples of a quarter fall on the edges of the bins, inside them, and beyond both ends.
static void histograms_count_edges_to_the_right(void **state) {
  (void)state;
  enum { LENGTH = 3000, BINS = 8 };
  double x[LENGTH], counts[BINS], expected[BINS] = {0};
  Stream stream;
  stream_start(&stream, stream_key(2));
  for (size_t i = 0; i < LENGTH; i++) {
    x[i] = i % 500 ? floor(24 * stream_uniform(&stream)) / 4 - 2 : INFINITY;
    if (x[i] >= -1 && x[i] <= 3) expected[(size_t)fmin(2 * (x[i] + 1), BINS - 1)]++;
  }
  Operand arguments[] = {{x, LENGTH}, {&(double){-1}, 1}, {&(double){3}, 1}};
  run(OP_HISTOGRAM, arguments, 3, 0, counts, BINS);
  assert_memory_equal(counts, expected, sizeof counts);
  x[LENGTH - 1] = NAN;
  run(OP_HISTOGRAM, arguments, 3, 0, counts, BINS);
  assert_true(isnan(counts[0]));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sorts_are_stable_at_any_length_and_spread),
      cmocka_unit_test(histograms_count_edges_to_the_right),
  };
  return cmocka_run_group_tests_name("sort", tests, NULL, NULL);
}
