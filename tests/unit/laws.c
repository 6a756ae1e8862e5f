#include "laws.h"

#include <float.h>
#include <string.h>

// clang-format off
const Law LAWS[] = {
    {"normal", {1, 2}}, {"laplace", {1, 2}}, {"uniform", {-1, 3}}, {"exponential", {3}},
    {"lognormal", {1, 2}}, {"cauchy", {1, 2}}, {"logistic", {1, 2}}, {"weibull", {0.3, 2}},
    {"gamma", {0.007, 2}}, {"gamma", {0.9, 2}}, {"gamma", {1, 2}}, {"gamma", {1e9, 1e-3}},
    {"beta", {10, 10}}, {"beta", {0.007, 0.007}}, {"beta", {0.007, 148}}, {"beta", {148, 0.2}},
    {"beta", {1e-5, 0.03}}, {"beta", {0.5, 2}}, {"beta", {1, 1}}, {"beta", {1e9, 1e8}},
    {"beta", {1.001, 300}}, {"beta", {9e5, 1.001}}, {"beta", {1.001, 1.002}}, {"beta", {10, 3}},
    {"chi_squared", {3}}, {"student_t", {0.3}}, {"student_t", {5}}, {"student_t", {1e7}},
    {"fisher_f", {1, 7}}, {"fisher_f", {1e6, 1e6}},
    {"bernoulli", {0.3}}, {"binomial", {30, 0.3}}, {"binomial", {6040, 0.995}},
    {"binomial", {1e9, 0.4}}, {"binomial", {1e9, 1e-9}}, {"binomial", {1e9, 1 - 1e-9}},
    {"poisson", {1e-3}}, {"poisson", {10}}, {"poisson", {5000}}, {"poisson", {1e9}},
    {"geometric", {0.3}}, {"geometric", {1e-9}}, {"negative_binomial", {3, 0.4}},
    {"negative_binomial", {0.05, 1e-4}}, {"negative_binomial", {1e9, 0.5}},
    {"discrete_laplace", {3, 0.2}}, {"discrete_laplace", {-3, 7}}, {"discrete_laplace", {0, 1e9}},
    {"discrete_gaussian", {3, 0.4}}, {"discrete_gaussian", {-3, 18.26}},
    {"discrete_gaussian", {0, 1e9}},
};
// clang-format on
const size_t LAW_COUNT = COUNT_OF(LAWS);

const Family *family_named(const char *name) {
  size_t id = 0;
  while (id + 1 < family_count() && strcmp(family_get(id)->name, name) != 0) id++;
  assert_string_equal(family_get(id)->name, name);
  return family_get(id);
}

Stream seeded_stream(uint64_t seed) {
  Stream stream;
  stream_start(&stream, stream_key(seed));
  return stream;
}

static int ascending(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

// Each value stands for all that round to it, which matters where a law piles up at 0 or 1.
void assert_follows(Law law, double *values, size_t count) {
  const Family *family = family_named(law.name);
  qsort(values, count, sizeof *values, ascending);
  double gap = 0;
  for (size_t i = 0; i < count; i++) {
    double x = values[i], rounding = family->discrete ? 0.5 : fabs(x) * DBL_EPSILON + DBL_MIN;
    assert_true(family->discrete ? x == floor(x) : isfinite(x));
    gap = fmax(gap, family->distribution(x - rounding, law.at, true, false) - (double)i / count);
    gap = fmax(gap, (i + 1.0) / count - family->distribution(x + rounding, law.at, true, false));
  }
  if (gap * sqrt(count) > sqrt(log(2 / 1e-5) / 2))
    fail_msg("%s(%g, %g): the gap is %g", law.name, law.at[0], law.at[1], gap);
}

void assert_relatively_near(Law law, double value, double expected, double tolerance) {
  if (value != expected && !(fabs(value - expected) <= tolerance * fabs(expected) + DBL_MIN))
    fail_msg("%s(%.17g, %.17g): %.17g is not %.17g", law.name, law.at[0], law.at[1], value,
             expected);
}
