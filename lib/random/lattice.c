// Symmetric noise on the whole numbers: the discrete Laplace and discrete Gaussian families. Their
// parameters are a whole location and a scale, and a scale of 0 means no noise.
#include "random/rmath.h"
#include "random/rows.h"
#include "random/steps.h"

static const double LARGEST_SCALE = 1e13;

static bool lattice_valid(const double *at) {
  return is_whole(at[0]) && at[1] >= 0 && at[1] <= LARGEST_SCALE;
}

// The logarithm of P(X = k) for k >= 0, or of P(X >= k) for k >= 1, around 0 and with scale > 0.
typedef double LogProbability(double k, double scale);

static double lattice_density(LogProbability *log_mass, double x, const double *at, bool log) {
  double k = fabs(x - at[0]), value = k == 0 ? 0 : -INFINITY;
  if (at[1] > 0 && is_whole(k)) value = log_mass(k, at[1]);
  return probability_from_log(value, false, log);
}

static double lattice_distribution(LogProbability *log_tail, double x, const double *at,
                                   bool lower_tail, bool log_p) {
  double k = floor(x) - at[0];
  double tail = at[1] > 0 && isfinite(k) ? log_tail(k < 0 ? -k : k + 1, at[1]) : -INFINITY;
  return probability_from_log(tail, (k < 0) != lower_tail, log_p);
}

// The search starts from the quantile of the continuous law that the family resembles.
static double lattice_quantile(const Family *family, const Family *continuous, double p,
                               const double *at, bool lower_tail, bool log_p) {
  Support support = at[1] > 0 ? (Support){-INFINITY, INFINITY} : (Support){at[0], at[0]};
  double guess = continuous->quantile(p, at, lower_tail, log_p);
  return steps_search(family, at, support, guess, p, lower_tail, log_p);
}

#define FROM_LATTICE(name, continuous)                                                             \
  static double name##_density(double x, const double *at, bool log) {                             \
    return lattice_density(name##_log_mass, x, at, log);                                           \
  }                                                                                                \
  static double name##_distribution(double x, const double *at, bool lower_tail, bool log_p) {     \
    return lattice_distribution(name##_log_tail, x, at, lower_tail, log_p);                        \
  }                                                                                                \
  static double name##_quantile(double p, const double *at, bool lower_tail, bool log_p) {         \
    return lattice_quantile(&name##_family, continuous, p, at, lower_tail, log_p);                 \
  }                                                                                                \
  SAMPLE_BY_STEPS(name)

// ---- Discrete Laplace: mass proportional to exp(-|k| / scale) ----------------------------------

static double discrete_laplace_log_mass(double k, double scale) {
  return -k / scale + log(tanh(0.5 / scale));
}

static double discrete_laplace_log_tail(double k, double scale) {
  return -k / scale - log1p(exp(-1 / scale));
}

static double discrete_laplace_mass_ratio(double k, const double *at) {
  return exp((k < at[0] ? 1 : -1) / at[1]);
}

FROM_LATTICE(discrete_laplace, &laplace_family)

const Family discrete_laplace_family = {
    .name = "discrete_laplace",
    .suffix = "discrete_laplace",
    .parameters = "location = 0, scale = 1",
    .parameter_count = 2,
    .title = "the discrete Laplace distribution, with mass proportional to "
             "exp(-abs(k - location) / scale)",
    .requirement = "a whole location and a scale from 0 to 1e13",
    .example = "0, 2",
    .discrete = true,
    .shifts = true,
    .valid = lattice_valid,
    FUNCTIONS_OF(discrete_laplace),
    .mass_ratio = discrete_laplace_mass_ratio,
};

// ---- Discrete Gaussian: mass proportional to exp(-k^2 / (2 sigma^2)) ---------------------------

// The sum of the masses from k >= 1 on, over the mass at k.
static double relative_tail(double k, double sigma) {
  double sum = 1, ratio = exp(-(k + 0.5) / sigma / sigma), decay = exp(-1 / sigma / sigma);
  double term = ratio;
  while (term > 1e-17) {
    sum += term;
    ratio *= decay;
    term *= ratio;
  }
  return sum;
}

// By Poisson's summation formula, the total is sigma sqrt(2 pi) (1 + 2 exp(-2 pi^2 sigma^2) + ...),
// and from this sigma on the correction is below the rounding error.
static const double TOTAL_IS_CONTINUOUS = 1.5;

static double discrete_gaussian_log_mass(double k, double sigma) {
  if (sigma >= TOTAL_IS_CONTINUOUS) return dnorm(k, 0, sigma, true);
  double z = k / sigma;
  return -z * z / 2 - log1p(2 * exp(-0.5 / sigma / sigma) * relative_tail(1, sigma));
}

// Where the masses change slowly, the Euler-Maclaurin midpoint formula gives the tail to about
// 1e-14 from the normal tail beyond k - 1/2 and odd Hermite polynomials. Elsewhere the sum is
// short.
static const double SMOOTH_SIGMA = 10, SMOOTH_DECAY = 0.25;

static double discrete_gaussian_log_tail(double k, double sigma) {
  double z = (k - 0.5) / sigma;
  if (sigma < SMOOTH_SIGMA || z > SMOOTH_DECAY * sigma)
    return discrete_gaussian_log_mass(k, sigma) + log(relative_tail(k, sigma));
  double h = 1 / (sigma * sigma), z2 = z * z;
  double terms = 1.0 / 24 - h * 7 / 5760 * (z2 - 3) + h * h * 31 / 967680 * ((z2 - 10) * z2 + 15) -
                 h * h * h * 127 / 154828800 * (((z2 - 21) * z2 + 105) * z2 - 105);
  double log_tail = pnorm(z, 0, 1, false, true);
  // The hazard lies between z and z + 1, which bounds it where the two logarithms cancel.
  double hazard = fmin(exp(dnorm(z, 0, 1, true) - log_tail), z + 1);
  return log_tail + log1p(-hazard * h * z * terms);
}

static double discrete_gaussian_mass_ratio(double k, const double *at) {
  return exp(-(k - at[0] + 0.5) / at[1] / at[1]);
}

FROM_LATTICE(discrete_gaussian, &normal_family)

const Family discrete_gaussian_family = {
    .name = "discrete_gaussian",
    .suffix = "discrete_gaussian",
    .parameters = "location = 0, sigma = 1",
    .parameter_count = 2,
    .title = "the discrete Gaussian distribution, with mass proportional to "
             "exp(-(k - location)^2 / (2 * sigma^2))",
    .requirement = "a whole location and a sigma from 0 to 1e13",
    .example = "0, 2",
    .discrete = true,
    .shifts = true,
    .valid = lattice_valid,
    FUNCTIONS_OF(discrete_gaussian),
    .mass_ratio = discrete_gaussian_mass_ratio,
};
