// Counts of events: the binomial, Poisson and negative binomial families and their special cases.
// The quantile functions are our own. Rmath's take microseconds, and before R 4.4 they can miss.
#include "random/lanes.h"
#include "random/rmath.h"
#include "random/rows.h"
#include "random/steps.h"

// One form covers all three: P(k + 1) / P(k) = (mean - p k) / (q (k + 1)) with q = 1 - p, and the
// variance is mean * q. A binomial has p > 0, a Poisson p = 0, and a negative binomial p < 0.
typedef struct Count {
  const Family *family;
  const double *at;
  double mean, p, q, highest;
} Count;

static double count_mass_ratio(Count count, double k) {
  return (count.mean - count.p * k) / (count.q * (k + 1));
}

// Up to this mean, summing masses from 0 is the fastest way to a quantile.
static const double SMALL_MEAN = 24;
enum { MOST_TERMS = 400 };

// The short cuts give NaN when they cannot be sure of the answer.
static double quantile_by_sum(Count count, double u) {
  double mass = exp(count.p == 0 ? -count.mean : count.mean / count.p * log1p(-count.p));
  for (int k = 0; k < MOST_TERMS; k++) {
    if (u <= mass) return u > STEP_MARGIN && mass - u > STEP_MARGIN ? k : NAN;
    u -= mass;
    mass *= count_mass_ratio(count, k);
  }
  return NAN;
}

// The quantile is the floor of a smooth function of the normal quantile z. This is its expansion
// in 1 / sd (Giles, "Algorithm 955", 2016, gives the Poisson case and the form of the bound).
static double expansion(Count count, double z) {
  double p = count.p, q = count.q, sd = sqrt(count.mean * q);
  return count.mean + sd * z + (2 + 2 * p + (q - p) * z * z) / 6 +
         z * (14 * p * q - 2 - (1 + 2 * p * q) * z * z) / (72 * sd);
}

// Where the expansion's error has been checked against twice Giles's bound, scaled by the skew.
static const double LEAST_VARIANCE = 10, FURTHEST_Z = 5;

static double quantile_by_expansion(Count count, double u, double z) {
  double skew = fmax(1, count.q - count.p), variance = count.mean * count.q;
  if (variance < LEAST_VARIANCE * skew * skew || !(fabs(z) < FURTHEST_Z)) return NAN;
  double x = expansion(count, z), z2 = z * z;
  double doubt = (4 + z2 * (2 + z2)) / 80 * skew * skew * skew / variance +
                 STEP_MARGIN * sqrt(variance) + 1e-14 * count.mean;
  double least = floor(x - doubt), most = floor(x + doubt);
  if (least < 2 || most > count.highest - 2 || most > least + 1) return NAN;
  if (least == most) return least;
  double step = count.family->distribution(least, count.at, true, false);
  return fabs(u - step) < STEP_MARGIN ? NAN : u < step ? least : most;
}

static double quantile_by_short_cut(Count count, double u) {
  if (!(u > 0 && u < 1)) return NAN;
  if (count.p > 0.5 && count.highest - count.mean < SMALL_MEAN) {
    Count failures = {.mean = count.highest * count.q, .p = count.q, .q = count.p};
    return count.highest - quantile_by_sum(failures, 1 - u);
  }
  if (count.mean < SMALL_MEAN && count.p <= 0.5) return quantile_by_sum(count, u);
  return quantile_by_expansion(count, u, qnorm(u, 0, 1, true, false));
}

static double count_quantile(Count count, double p, bool lower_tail, bool log_p) {
  if (lower_tail && !log_p) {
    double quantile = quantile_by_short_cut(count, p);
    if (!isnan(quantile)) return quantile;
  }
  Support support = {count.q == 0 ? count.highest : 0, count.mean == 0 ? 0 : count.highest};
  double guess = floor(expansion(count, qnorm(p, 0, 1, lower_tail, log_p)));
  return steps_search(count.family, count.at, support, guess, p, lower_tail, log_p);
}

// Defines a family's functions from NAME_count and Rmath. Rmath would round an x that is within
// 1e-7 of a whole number, relatively, and so give mass to any large x.
#define FROM_COUNT(name, suffix, ...)                                                              \
  static double name##_density(double x, const double *at, bool log) {                             \
    return d##suffix(x == floor(x) ? x : -1, __VA_ARGS__, log);                                    \
  }                                                                                                \
  static double name##_distribution(double x, const double *at, bool lower_tail, bool log_p) {     \
    return p##suffix(floor(x), __VA_ARGS__, lower_tail, log_p);                                    \
  }                                                                                                \
  static double name##_quantile(double p, const double *at, bool lower_tail, bool log_p) {         \
    return count_quantile(name##_count(at), p, lower_tail, log_p);                                 \
  }                                                                                                \
  static double name##_mass_ratio(double k, const double *at) {                                    \
    return count_mass_ratio(name##_count(at), k);                                                  \
  }

// The largest mean, so that every value drawn is a whole number that a double holds.
static const double LARGEST_MEAN = 1e15;

// ---- Binomial and Bernoulli --------------------------------------------------------------------

static bool binomial_valid(const double *at) {
  return at[0] >= 0 && at[0] <= LARGEST_MEAN && is_whole(at[0]) && is_probability(at[1]);
}

static Count binomial_count(const double *at) {
  return (Count){&binomial_family, at, at[0] * at[1], at[1], 1 - at[1], at[0]};
}

FROM_COUNT(binomial, binom, at[0], at[1])
SAMPLE_BY_STEPS(binomial)

const Family binomial_family = {
    .name = "binomial",
    .suffix = "binom",
    .parameters = "n, p",
    .r_parameters = "size, prob",
    .parameter_count = 2,
    .title = "the binomial distribution",
    .requirement = "a whole n from 0 to 1e15 and p in [0, 1]",
    .example = "10, 0.3",
    .discrete = true,
    .valid = binomial_valid,
    FUNCTIONS_OF(binomial),
    .mass_ratio = binomial_mass_ratio,
};

static bool bernoulli_valid(const double *at) { return is_probability(at[0]); }

static double bernoulli_density(double x, const double *at, bool log) {
  return binomial_density(x, (double[]){1, at[0]}, log);
}

static double bernoulli_distribution(double x, const double *at, bool lower_tail, bool log_p) {
  return binomial_distribution(x, (double[]){1, at[0]}, lower_tail, log_p);
}

LANE_FUNCTION double success(double u, double p) {
  return lane_select((u > 1 - p) | (p == 1), 1, 0);
}

static double bernoulli_quantile(double p, const double *at, bool lower_tail, bool log_p) {
  if (lower_tail && !log_p && is_probability(p)) return success(p, at[0]);
  return binomial_quantile(p, (double[]){1, at[0]}, lower_tail, log_p);
}

VECTORISED static void to_successes(double p, double *values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) values[i] = success(values[i], p);
}

static void bernoulli_invert(const double *at, double *values, size_t count) {
  to_successes(at[0], values, count);
}

SAMPLE_BY_INVERSION(bernoulli)

const Family bernoulli_family = {
    .name = "bernoulli",
    .suffix = "bernoulli",
    .parameters = "p",
    .r_parameters = "prob",
    .parameter_count = 1,
    .title = "the Bernoulli distribution",
    .requirement = "p in [0, 1]",
    .example = "0.3",
    .discrete = true,
    .valid = bernoulli_valid,
    FUNCTIONS_OF(bernoulli),
    .invert = bernoulli_invert,
};

// ---- Poisson -----------------------------------------------------------------------------------

static bool poisson_valid(const double *at) { return at[0] >= 0 && at[0] <= LARGEST_MEAN; }

static Count poisson_count(const double *at) {
  return (Count){&poisson_family, at, at[0], 0, 1, INFINITY};
}

FROM_COUNT(poisson, pois, at[0])
SAMPLE_BY_STEPS(poisson)

const Family poisson_family = {
    .name = "poisson",
    .suffix = "pois",
    .parameters = "lambda",
    .parameter_count = 1,
    .title = "the Poisson distribution",
    .requirement = "lambda from 0 to 1e15",
    .example = "4",
    .discrete = true,
    .valid = poisson_valid,
    FUNCTIONS_OF(poisson),
    .mass_ratio = poisson_mass_ratio,
};

// ---- Negative binomial and geometric -----------------------------------------------------------

static bool negative_binomial_valid(const double *at) {
  return is_size(at[0]) && at[1] > 0 && at[1] <= 1 &&
         fmax(at[0], 1) * (1 - at[1]) / at[1] <= LARGEST_MEAN;
}

static Count negative_binomial_count(const double *at) {
  double odds = (1 - at[1]) / at[1];
  return (Count){&negative_binomial_family, at, at[0] * odds, -odds, 1 / at[1], INFINITY};
}

FROM_COUNT(negative_binomial, nbinom, at[0], at[1])

// Without a table, a Poisson count whose mean is a gamma variate is faster than a search.
static void negative_binomial_sample(Stream *stream, const double *at, double *out, size_t count) {
  if (steps_sample_by_table(&negative_binomial_family, stream, at, out, count)) return;
  gamma_family.sample(stream, (double[]){at[0], 1}, out, count);
  for (size_t i = 0; i < count; i++) {
    double mean = out[i] * (1 - at[1]) / at[1];
    out[i] = poisson_quantile(stream_uniform(stream), &mean, true, false);
  }
}

const Family negative_binomial_family = {
    .name = "negative_binomial",
    .suffix = "nbinom",
    .parameters = "n, p",
    .r_parameters = "size, prob",
    .parameter_count = 2,
    .title = "the negative binomial distribution of the failures before the n-th success",
    .requirement = "n >= 0, p in (0, 1] and a mean of at most 1e15",
    .example = "3, 0.4",
    .discrete = true,
    .valid = negative_binomial_valid,
    FUNCTIONS_OF(negative_binomial),
    .mass_ratio = negative_binomial_mass_ratio,
};

static bool geometric_valid(const double *at) {
  return negative_binomial_valid((double[]){1, at[0]});
}

static double geometric_density(double x, const double *at, bool log) {
  return dgeom(x == floor(x) ? x : -1, at[0], log);
}

static double geometric_distribution(double x, const double *at, bool lower_tail, bool log_p) {
  return pgeom(floor(x), at[0], lower_tail, log_p);
}

// P(X > k) = (1 - p)^(k + 1).
static double geometric_quantile(double p, const double *at, bool lower_tail, bool log_p) {
  double guess = floor(probability_to_log(p, lower_tail, log_p) / log1p(-at[0]));
  Support support = {0, at[0] == 1 ? 0 : INFINITY};
  return steps_search(&geometric_family, at, support, guess, p, lower_tail, log_p);
}

static double geometric_mass_ratio(double k, const double *at) {
  (void)k;
  return 1 - at[0];
}

SAMPLE_BY_STEPS(geometric)

const Family geometric_family = {
    .name = "geometric",
    .suffix = "geom",
    .parameters = "p",
    .r_parameters = "prob",
    .parameter_count = 1,
    .title = "the geometric distribution of the failures before the first success",
    .requirement = "p from 1e-15 to 1",
    .example = "0.3",
    .discrete = true,
    .valid = geometric_valid,
    FUNCTIONS_OF(geometric),
    .mass_ratio = geometric_mass_ratio,
};
