// Continuous families whose quantile function has a closed form. They are drawn by inversion.
#include "random/lanes.h"
#include "random/rmath.h"
#include "random/rows.h"

static bool location_and_size(const double *at) { return isfinite(at[0]) && is_size(at[1]); }
static bool location_and_scale(const double *at) { return isfinite(at[0]) && is_positive(at[1]); }

// ---- Normal and lognormal ----------------------------------------------------------------------

static void normal_invert(const double *at, double *values, size_t count) {
  seeds_from_uniforms(SEED_NORMAL, values, count);
  lanes_affine(at[0], at[1], values, count);
}

FROM_RMATH(normal, norm, at[0], at[1])
SAMPLE_BY_INVERSION(normal)

const Family normal_family = {
    .name = "normal",
    .suffix = "norm",
    .parameters = "mean = 0, sd = 1",
    .parameter_count = 2,
    .title = "the normal distribution",
    .requirement = "a finite mean and a finite sd >= 0",
    .example = "0, 1",
    .shifts = true,
    .valid = location_and_size,
    FUNCTIONS_OF(normal),
    .invert = normal_invert,
};

static void lognormal_invert(const double *at, double *values, size_t count) {
  normal_invert(at, values, count);
  lanes_exp(values, count);
}

FROM_RMATH(lognormal, lnorm, at[0], at[1])
SAMPLE_BY_INVERSION(lognormal)

const Family lognormal_family = {
    .name = "lognormal",
    .suffix = "lnorm",
    .parameters = "meanlog = 0, sdlog = 1",
    .parameter_count = 2,
    .title = "the lognormal distribution",
    .requirement = "a finite meanlog and a finite sdlog >= 0",
    .example = "0, 1",
    .valid = location_and_size,
    FUNCTIONS_OF(lognormal),
    .invert = lognormal_invert,
};

// ---- Laplace -----------------------------------------------------------------------------------

static double laplace_density(double x, const double *at, bool log_p) {
  if (at[1] == 0) return dnorm(x, at[0], 0, log_p);
  return probability_from_log(-fabs(x - at[0]) / at[1] - log(2 * at[1]), false, log_p);
}

static double laplace_distribution(double x, const double *at, bool lower_tail, bool log_p) {
  if (at[1] == 0) return pnorm(x, at[0], 0, lower_tail, log_p);
  double z = (x - at[0]) / at[1];
  return probability_from_log(-fabs(z) - M_LN2, (z < 0) != lower_tail, log_p);
}

static double laplace_quantile(double p, const double *at, bool lower_tail, bool log_p) {
  double below = probability_to_log(p, !lower_tail, log_p);
  double above = probability_to_log(p, lower_tail, log_p);
  double z = below < above ? below + M_LN2 : -(above + M_LN2);
  return isfinite(z) ? at[0] + at[1] * z : z;
}

static void laplace_invert(const double *at, double *values, size_t count) {
  seeds_from_uniforms(SEED_LAPLACE, values, count);
  lanes_affine(at[0], at[1], values, count);
}

SAMPLE_BY_INVERSION(laplace)

const Family laplace_family = {
    .name = "laplace",
    .suffix = "laplace",
    .parameters = "location = 0, scale = 1",
    .parameter_count = 2,
    .title = "the Laplace distribution",
    .requirement = "a finite location and a finite scale >= 0",
    .example = "0, 1",
    .shifts = true,
    .valid = location_and_size,
    FUNCTIONS_OF(laplace),
    .invert = laplace_invert,
};

// ---- Uniform -----------------------------------------------------------------------------------

static bool uniform_valid(const double *at) { return isfinite(at[0]) && is_size(at[1] - at[0]); }

static void uniform_invert(const double *at, double *values, size_t count) {
  lanes_affine(at[0], at[1] - at[0], values, count);
}

FROM_RMATH(uniform, unif, at[0], at[1])
SAMPLE_BY_INVERSION(uniform)

const Family uniform_family = {
    .name = "uniform",
    .suffix = "unif",
    .parameters = "lower = 0, upper = 1",
    .r_parameters = "min = 0, max = 1",
    .parameter_count = 2,
    .title = "the uniform distribution",
    .requirement = "finite ends with lower <= upper",
    .example = "0, 1",
    .valid = uniform_valid,
    FUNCTIONS_OF(uniform),
    .invert = uniform_invert,
};

// ---- Exponential and Weibull -------------------------------------------------------------------

// An infinite rate is a scale of 0, which `rate = 1 / scale` reaches at a bound.
static bool exponential_valid(const double *at) { return at[0] > 0; }

static void exponential_invert(const double *at, double *values, size_t count) {
  seeds_from_uniforms(SEED_EXPONENTIAL, values, count);
  lanes_affine(0, 1 / at[0], values, count);
}

FROM_RMATH(exponential, exp, fmax(1 / at[0], 0x1p-1074))
SAMPLE_BY_INVERSION(exponential)

const Family exponential_family = {
    .name = "exponential",
    .suffix = "exp",
    .parameters = "rate = 1",
    .parameter_count = 1,
    .title = "the exponential distribution",
    .requirement = "rate > 0",
    .example = "2",
    .valid = exponential_valid,
    FUNCTIONS_OF(exponential),
    .invert = exponential_invert,
};

static bool weibull_valid(const double *at) { return is_positive(at[0]) && is_positive(at[1]); }

static void weibull_invert(const double *at, double *values, size_t count) {
  seeds_from_uniforms(SEED_EXPONENTIAL, values, count);
  lanes_log(values, count);
  lanes_affine(log(at[1]), 1 / at[0], values, count);
  lanes_exp(values, count);
}

FROM_RMATH(weibull, weibull, at[0], at[1])
SAMPLE_BY_INVERSION(weibull)

const Family weibull_family = {
    .name = "weibull",
    .suffix = "weibull",
    .parameters = "shape, scale = 1",
    .parameter_count = 2,
    .title = "the Weibull distribution",
    .requirement = "a finite shape > 0 and scale > 0",
    .example = "2, 1",
    .valid = weibull_valid,
    FUNCTIONS_OF(weibull),
    .invert = weibull_invert,
};

// ---- Cauchy and logistic -----------------------------------------------------------------------

static void cauchy_invert(const double *at, double *values, size_t count) {
  for (size_t i = 0; i < count; i++) values[i] = qcauchy(values[i], at[0], at[1], true, false);
}

FROM_RMATH(cauchy, cauchy, at[0], at[1])
SAMPLE_BY_INVERSION(cauchy)

const Family cauchy_family = {
    .name = "cauchy",
    .suffix = "cauchy",
    .parameters = "location = 0, scale = 1",
    .parameter_count = 2,
    .title = "the Cauchy distribution",
    .requirement = "a finite location and a finite scale > 0",
    .example = "0, 1",
    .shifts = true,
    .valid = location_and_scale,
    FUNCTIONS_OF(cauchy),
    .invert = cauchy_invert,
};

static void logistic_invert(const double *at, double *values, size_t count) {
  lanes_logit(values, values, count);
  lanes_affine(at[0], at[1], values, count);
}

FROM_RMATH(logistic, logis, at[0], at[1])
SAMPLE_BY_INVERSION(logistic)

const Family logistic_family = {
    .name = "logistic",
    .suffix = "logis",
    .parameters = "location = 0, scale = 1",
    .parameter_count = 2,
    .title = "the logistic distribution",
    .requirement = "a finite location and a finite scale > 0",
    .example = "0, 1",
    .shifts = true,
    .valid = location_and_scale,
    FUNCTIONS_OF(logistic),
    .invert = logistic_invert,
};
