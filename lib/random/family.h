// The table of one-valued distributions. The language's draw, density, distribution and quantile
// functions, with their argument checks and help, all follow from a row.
#pragma once

#include <stdbool.h>

#include "random/seeds.h"

enum { FAMILY_MAX_PARAMETERS = 3 };

// Maps a continuous family's support onto the whole line, where its quantiles are smooth.
typedef enum Link {
  LINK_LOG,   // x = unit * exp(y)
  LINK_LOGIT, // x = 1 / (1 + exp(-y))
  LINK_ASINH, // x = sinh(y)
} Link;

// What it takes to interpolate a quantile function that has no closed form.
typedef struct LinkedLaw {
  Link link;
  // log(P(Y <= y) / P(Y > y)), also where x itself would round to an end of the support.
  double (*log_odds)(double y, const double *parameters);
  double (*unit)(const double *parameters); // for LINK_LOG
} LinkedLaw;

// The functions take valid parameters only, and any x but NaN. All are safe on any thread.
typedef struct Family {
  const char *name;         // of the draw: "normal"
  const char *suffix;       // after d, p and q: "norm"
  const char *parameters;   // of the draw, as source text: "mean = 0, sd = 1"
  const char *r_parameters; // of d, p and q, where R names them otherwise: "size, prob"; or NULL
  size_t parameter_count;
  const char *title;       // "the normal distribution"
  const char *requirement; // completes "`normal` needs ...": "a finite mean and sd >= 0"
  const char *example;     // valid arguments, as source text: "0, 1"
  bool discrete;           // its values are whole numbers
  bool shifts;             // a draw is its first parameter plus the draw with 0 in that place
  bool (*valid)(const double *parameters); // false for NaN
  double (*density)(double x, const double *parameters, bool log);
  double (*distribution)(double x, const double *parameters, bool lower_tail, bool log_p);
  // NaN if p is not a probability.
  double (*quantile)(double p, const double *parameters, bool lower_tail, bool log_p);
  // Independent draws by the fastest exact method, for scripts.
  void (*sample)(Stream *stream, const double *parameters, double *out, size_t count);

  // The inverter's short cuts. A family has at most one.
  void (*invert)(const double *parameters, double *values, size_t count); // uniforms to quantiles
  double (*mass_ratio)(double k, const double *parameters);               // P(k + 1) / P(k)
  const LinkedLaw *linked;
} Family;

// The rows that other code singles out come first, in this order.
typedef enum FamilyId {
  FAMILY_NORMAL,
  FAMILY_LAPLACE,
  FAMILY_UNIFORM,
  FAMILY_EXPONENTIAL,
  FAMILY_BERNOULLI,
  FAMILY_BINOMIAL,
  FAMILY_GAMMA,
  FAMILY_LOGNORMAL,
  FAMILY_WEIBULL,
} FamilyId;

size_t family_count(void);
const Family *family_get(size_t id);
