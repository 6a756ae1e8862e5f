// The rows of the table of families, and what their files share. Private to this folder.
#pragma once

#include <math.h>

#include "random/family.h"

// Closed forms, in plain.c.
extern const Family normal_family, laplace_family, uniform_family, exponential_family,
    lognormal_family, cauchy_family, logistic_family, weibull_family;
// Made of gamma variates, in shaped.c.
extern const Family gamma_family, chi_squared_family, beta_family, student_t_family,
    fisher_f_family;
// In counts.c.
extern const Family bernoulli_family, binomial_family, poisson_family, geometric_family,
    negative_binomial_family;
// In lattice.c.
extern const Family discrete_laplace_family, discrete_gaussian_family;

// Samplers work on this many values at a time, in arrays on the stack.
enum { SAMPLE_BATCH = 256 };

static inline bool is_positive(double x) { return x > 0 && isfinite(x); }
static inline bool is_size(double x) { return x >= 0 && isfinite(x); }
static inline bool is_probability(double x) { return x >= 0 && x <= 1; }
// Beyond 2^53, doubles skip whole numbers.
static inline bool is_whole(double x) { return fabs(x) <= 0x1p53 && x == floor(x); }

// A probability as the caller wants it, from the logarithm of it or of its complement.
double probability_from_log(double log_value, bool complement, bool log_p);

// The reverse. NaN if p is not a probability.
double probability_to_log(double p, bool complement, bool log_p);

// These define NAME_density, NAME_distribution and NAME_quantile by Rmath's functions with this
// suffix, given its arguments in terms of `at`, our parameters.
#define LAW_FROM_RMATH(name, suffix, ...)                                                          \
  static double name##_density(double x, const double *at, bool log) {                             \
    return d##suffix(x, __VA_ARGS__, log);                                                         \
  }                                                                                                \
  static double name##_distribution(double x, const double *at, bool lower_tail, bool log_p) {     \
    return p##suffix(x, __VA_ARGS__, lower_tail, log_p);                                           \
  }

#define FROM_RMATH(name, suffix, ...)                                                              \
  LAW_FROM_RMATH(name, suffix, __VA_ARGS__)                                                        \
  static double name##_quantile(double p, const double *at, bool lower_tail, bool log_p) {         \
    return q##suffix(p, __VA_ARGS__, lower_tail, log_p);                                           \
  }

#define FUNCTIONS_OF(name)                                                                         \
  .density = name##_density, .distribution = name##_distribution, .quantile = name##_quantile,     \
  .sample = name##_sample

#define SAMPLE_BY_INVERSION(name)                                                                  \
  static void name##_sample(Stream *stream, const double *at, double *out, size_t count) {         \
    stream_uniforms(stream, out, count);                                                           \
    name##_invert(at, out, count);                                                                 \
  }
