#include "random/family.h"

#include "base/memory.h"
#include "random/rmath.h"
#include "random/rows.h"

static const Family *const FAMILIES[] = {
    [FAMILY_NORMAL] = &normal_family,
    [FAMILY_LAPLACE] = &laplace_family,
    [FAMILY_UNIFORM] = &uniform_family,
    [FAMILY_EXPONENTIAL] = &exponential_family,
    [FAMILY_BERNOULLI] = &bernoulli_family,
    [FAMILY_BINOMIAL] = &binomial_family,
    [FAMILY_GAMMA] = &gamma_family,
    [FAMILY_LOGNORMAL] = &lognormal_family,
    [FAMILY_WEIBULL] = &weibull_family,
    &beta_family,
    &poisson_family,
    &geometric_family,
    &negative_binomial_family,
    &discrete_laplace_family,
    &discrete_gaussian_family,
    &student_t_family,
    &chi_squared_family,
    &fisher_f_family,
    &cauchy_family,
    &logistic_family,
};

size_t family_count(void) { return COUNT_OF(FAMILIES); }

const Family *family_get(size_t id) { return FAMILIES[id]; }

double probability_from_log(double log_value, bool complement, bool log_p) {
  if (!complement) return log_p ? log_value : exp(log_value);
  return log_p ? log1mexp(-log_value) : 0 - expm1(log_value);
}

double probability_to_log(double p, bool complement, bool log_p) {
  if (log_p ? !(p <= 0) : !is_probability(p)) return NAN;
  if (!complement) return log_p ? p : log(p);
  return log_p ? log1mexp(-p) : log1p(-p);
}
