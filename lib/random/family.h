// The table of one-valued distributions. The language's draw, density, distribution and quantile
// functions, with their argument checks and help, all follow from a row.
#pragma once

#include <stdbool.h>

#include "random/seeds.h"

enum { FAMILY_MAX_PARAMETERS = 3 };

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
  bool (*valid)(const double *parameters); // false for NaN
  double (*density)(double x, const double *parameters, bool log);
  double (*distribution)(double x, const double *parameters, bool lower_tail, bool log_p);
  // NaN if p is not a probability.
  double (*quantile)(double p, const double *parameters, bool lower_tail, bool log_p);
  // Independent draws by the fastest exact method, for scripts.
  void (*sample)(Stream *stream, const double *parameters, double *out, size_t count);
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
} FamilyId;

size_t family_count(void);
const Family *family_get(size_t id);
