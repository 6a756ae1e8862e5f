// The gamma distribution and the families made from it. Their quantiles need an iteration, so
// scripts draw them by rejection, and models interpolate (see curve.c).
#include "base/memory.h"
#include "random/lanes.h"
#include "random/rmath.h"
#include "random/rows.h"

// Below exp(UNDERFLOW_NEAR), a distribution function is the first term of its power series.
static const double UNDERFLOW_NEAR = -600;

// Above this probability, its complement has to be computed for itself.
static const double COMPLEMENT_LOSES_DIGITS = 0.99;

static double log_odds_from_log(double log_p) { return log_p - log1mexp(-fmin(log_p, 0)); }

// ---- Rejection ---------------------------------------------------------------------------------

// Turns each uniform in `values` into a positive proposal, or into 0 if the uniform in `levels`
// rejects it. Both arrays are overwritten.
typedef void Proposer(const double *shapes, double *values, double *levels, size_t count);

// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000), for shape >= 1:
// with d = shape - 1/3 and v = (1 + z / sqrt(9 d))^3, accept d v if log u < z^2 / 2 + d (1 - v +
// log v).
VECTORISED static void propose_gamma(const double *shapes, double *values, double *levels,
                                     size_t count) {
  double d = shapes[0] - 1.0 / 3, c = 1 / sqrt(9 * d);
  seeds_from_uniforms(SEED_NORMAL, values, count);
  lanes_log(levels, count);
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double z = values[i], root = lane_max(1 + c * z, 0), v = root * root * root;
    values[i] = lane_select(levels[i] < z * z / 2 + d * (1 - v + lane_log(v)), d * v, 0);
  }
}

// Cheng, "Generating beta variates with nonintegral shape parameters" (1978), for shapes above 1:
// the odds w / b have a log-logistic proposal, w = a exp(spread * logit(u)).
VECTORISED static void propose_beta(const double *shapes, double *values, double *levels,
                                    size_t count) {
  double a = shapes[0], b = shapes[1], spread = sqrt((a + b - 2) / (2 * a * b - a - b));
  double logits[SAMPLE_BATCH], w[SAMPLE_BATCH];
  lanes_logit(values, logits, count);
#pragma omp simd
  for (size_t i = 0; i < count; i++) w[i] = a * lane_exp(spread * logits[i]);
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    levels[i] = lane_log(4 * values[i] * values[i] * levels[i]) - (a * spread + 1) * logits[i];
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    double share = 1 / (b + w[i]);
    values[i] = lane_select(levels[i] < (a + b) * lane_log((a + b) * share), w[i] * share, 0);
  }
}

// The functions below take at most SAMPLE_BATCH values.
static void draw_by_rejection(Stream *stream, Proposer *propose, const double *shapes, double *out,
                              size_t count) {
  double values[SAMPLE_BATCH], levels[SAMPLE_BATCH];
  for (size_t done = 0; done < count;) {
    size_t left = count - done;
    // Whole vectors cost no more than a few lone values.
    size_t tries = left < 3 ? left : size_round_up(left, 8);
    stream_uniforms(stream, values, tries);
    stream_uniforms(stream, levels, tries);
    propose(shapes, values, levels, tries);
    for (size_t i = 0; i < tries && done < count; i++) {
      out[done] = values[i];
      done += values[i] > 0;
    }
  }
}

static void draw_large_shape(Stream *stream, double shape, double *out, size_t count) {
  draw_by_rejection(stream, propose_gamma, &shape, out, count);
}

// A Gamma(shape) variate is a Gamma(shape + 1) variate times u^(1 / shape), which can underflow.
static void draw_log_gamma(Stream *stream, double shape, double *out, size_t count) {
  draw_large_shape(stream, shape < 1 ? shape + 1 : shape, out, count);
  lanes_log(out, count);
  if (shape >= 1) return;
  double exponentials[SAMPLE_BATCH];
  seeds_draw(stream, SEED_EXPONENTIAL, exponentials, count);
  for (size_t i = 0; i < count; i++) out[i] -= exponentials[i] / fmax(shape, 1e-300);
}

// The logarithm of the ratio of a Gamma(a) variate to a Gamma(b) variate.
static void draw_log_ratio(Stream *stream, double a, double b, double *out, size_t count) {
  double second[SAMPLE_BATCH];
  draw_log_gamma(stream, a, out, count);
  draw_log_gamma(stream, b, second, count);
  for (size_t i = 0; i < count; i++) out[i] -= second[i];
}

#define SAMPLE_IN_BATCHES(name)                                                                    \
  static void name##_sample(Stream *stream, const double *at, double *out, size_t count) {         \
    for (size_t i = 0; i < count; i += SAMPLE_BATCH)                                               \
      name##_batch(stream, at, out + i, size_min(SAMPLE_BATCH, count - i));                        \
  }

static bool one_positive(const double *at) { return is_positive(at[0]); }
static bool two_positive(const double *at) { return is_positive(at[0]) && is_positive(at[1]); }

// ---- Gamma and chi-squared ---------------------------------------------------------------------

static bool gamma_valid(const double *at) { return is_size(at[0]) && is_positive(at[1]); }

static void gamma_batch(Stream *stream, const double *at, double *out, size_t count) {
  if (at[0] >= 1) {
    draw_large_shape(stream, at[0], out, count);
  } else {
    draw_log_gamma(stream, at[0], out, count);
    lanes_exp(out, count);
  }
  lanes_affine(0, 1 / at[1], out, count);
}

static double gamma_log_odds(double y, const double *at) {
  if (y < UNDERFLOW_NEAR) return log_odds_from_log(at[0] * y - lgamma1p(at[0]));
  double x = exp(y), p = pgamma(x, at[0], 1, true, false);
  return log(p / (p < COMPLEMENT_LOSES_DIGITS ? 1 - p : pgamma(x, at[0], 1, false, false)));
}

static double gamma_unit(const double *at) { return 1 / at[1]; }

FROM_RMATH(gamma, gamma, at[0], 1 / at[1])
SAMPLE_IN_BATCHES(gamma)

const Family gamma_family = {
    .name = "gamma",
    .suffix = "gamma",
    .parameters = "shape, rate = 1",
    .parameter_count = 2,
    .title = "the gamma distribution",
    .requirement = "a finite shape >= 0 and rate > 0",
    .example = "2, 1",
    .valid = gamma_valid,
    FUNCTIONS_OF(gamma),
    .linked = &(const LinkedLaw){LINK_LOG, gamma_log_odds, gamma_unit},
};

static bool chi_squared_valid(const double *at) { return is_size(at[0]); }

static void chi_squared_sample(Stream *stream, const double *at, double *out, size_t count) {
  gamma_sample(stream, (double[]){at[0] / 2, 0.5}, out, count);
}

static double chi_squared_log_odds(double y, const double *at) {
  return gamma_log_odds(y, (double[]){at[0] / 2, 1});
}

static double chi_squared_unit(const double *at) {
  (void)at;
  return 2;
}

FROM_RMATH(chi_squared, chisq, at[0])

const Family chi_squared_family = {
    .name = "chi_squared",
    .suffix = "chisq",
    .parameters = "df",
    .parameter_count = 1,
    .title = "the chi-squared distribution",
    .requirement = "a finite df >= 0",
    .example = "3",
    .valid = chi_squared_valid,
    FUNCTIONS_OF(chi_squared),
    .linked = &(const LinkedLaw){LINK_LOG, chi_squared_log_odds, chi_squared_unit},
};

// ---- Beta and F --------------------------------------------------------------------------------

// The test of a beta proposal multiplies a rounding error by a + b.
static const double LARGEST_DIRECT_SHAPE = 1e6;

static void beta_batch(Stream *stream, const double *at, double *out, size_t count) {
  if (fmin(at[0], at[1]) > 1 && fmax(at[0], at[1]) < LARGEST_DIRECT_SHAPE) {
    draw_by_rejection(stream, propose_beta, at, out, count);
  } else {
    draw_log_ratio(stream, at[0], at[1], out, count);
    lanes_expit(out, count);
  }
}

// Works on whichever of x and 1 - x is smaller, since only that one is known to full precision.
static double beta_log_odds(double y, const double *at) {
  double a = at[y > 0], b = at[y <= 0], side = y > 0 ? -1 : 1;
  if (-fabs(y) < UNDERFLOW_NEAR)
    return side * log_odds_from_log(-a * fabs(y) - log(a) - lbeta(a, b));
  double x = 1 / (1 + exp(fabs(y))), p = pbeta(x, a, b, true, false);
  return side * log(p / (p < COMPLEMENT_LOSES_DIGITS ? 1 - p : pbeta(x, a, b, false, false)));
}

// Where (1 + a + b) x is below this, P(X <= x) = x^a / (a B(a, b)) to rounding.
static const double SERIES_IS_EXACT = 1e-17;

// The series serves the far ends, where Rmath's iteration can fail for small shapes.
static double beta_quantile(double p, const double *at, bool lower_tail, bool log_p) {
  double a = at[0], b = at[1];
  if (fmin(a, b) >= 1) return qbeta(p, a, b, lower_tail, log_p);
  double log_beta = lbeta(a, b), limit = SERIES_IS_EXACT / (1 + a + b);
  double x = exp((probability_to_log(p, !lower_tail, log_p) + log(a) + log_beta) / a);
  double rest = exp((probability_to_log(p, lower_tail, log_p) + log(b) + log_beta) / b);
  return x < limit ? x : rest < limit ? 1 : qbeta(p, a, b, lower_tail, log_p);
}

LAW_FROM_RMATH(beta, beta, at[0], at[1])
SAMPLE_IN_BATCHES(beta)

const Family beta_family = {
    .name = "beta",
    .suffix = "beta",
    .parameters = "a, b",
    .r_parameters = "shape1, shape2",
    .parameter_count = 2,
    .title = "the beta distribution",
    .requirement = "two finite shapes > 0",
    .example = "2, 3",
    .valid = two_positive,
    FUNCTIONS_OF(beta),
    .linked = &(const LinkedLaw){LINK_LOGIT, beta_log_odds, NULL},
};

static double fisher_f_unit(const double *at) { return at[1] / at[0]; }

static void fisher_f_batch(Stream *stream, const double *at, double *out, size_t count) {
  draw_log_ratio(stream, at[0] / 2, at[1] / 2, out, count);
  lanes_exp(out, count);
  lanes_affine(0, fisher_f_unit(at), out, count);
}

static double fisher_f_log_odds(double y, const double *at) {
  return beta_log_odds(y, (double[]){at[0] / 2, at[1] / 2});
}

// Rmath's own loses small quantiles, and approximates for large degrees of freedom.
static double fisher_f_quantile(double p, const double *at, bool lower_tail, bool log_p) {
  double x = beta_quantile(p, (double[]){at[0] / 2, at[1] / 2}, lower_tail, log_p), rest = 1 - x;
  if (x > 0.5) rest = beta_quantile(p, (double[]){at[1] / 2, at[0] / 2}, !lower_tail, log_p);
  return fisher_f_unit(at) * x / rest;
}

LAW_FROM_RMATH(fisher_f, f, at[0], at[1])
SAMPLE_IN_BATCHES(fisher_f)

const Family fisher_f_family = {
    .name = "fisher_f",
    .suffix = "f",
    .parameters = "df1, df2",
    .parameter_count = 2,
    .title = "the F distribution",
    .requirement = "a finite df1 > 0 and df2 > 0",
    .example = "3, 10",
    .valid = two_positive,
    FUNCTIONS_OF(fisher_f),
    .linked = &(const LinkedLaw){LINK_LOG, fisher_f_log_odds, fisher_f_unit},
};

// ---- Student's t -------------------------------------------------------------------------------

// z / sqrt(g / shape), where g is Gamma(shape = df / 2).
static void student_t_batch(Stream *stream, const double *at, double *out, size_t count) {
  double scales[SAMPLE_BATCH];
  draw_log_gamma(stream, at[0] / 2, scales, count);
  lanes_affine(log(at[0] / 2) / 2, -0.5, scales, count);
  lanes_exp(scales, count);
  seeds_draw(stream, SEED_NORMAL, out, count);
  for (size_t i = 0; i < count; i++) out[i] *= scales[i];
}

static double student_t_log_odds(double y, const double *at) {
  double tail = pt(-sinh(fabs(y)), at[0], true, false);
  return copysign(log((1 - tail) / tail), y);
}

FROM_RMATH(student_t, t, at[0])
SAMPLE_IN_BATCHES(student_t)

const Family student_t_family = {
    .name = "student_t",
    .suffix = "t",
    .parameters = "df",
    .parameter_count = 1,
    .title = "Student's t distribution",
    .requirement = "a finite df > 0",
    .example = "5",
    .valid = one_positive,
    FUNCTIONS_OF(student_t),
    .linked = &(const LinkedLaw){LINK_ASINH, student_t_log_odds, NULL},
};
