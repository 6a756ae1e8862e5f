// Quantiles of discrete families: one at a time by a search, or many through a table.
#pragma once

#include "random/family.h"

// A probability that is this close to a step of the distribution function is left to the search,
// so that every short cut gives the same answer as it does.
static const double STEP_MARGIN = 1e-9;

typedef struct Support {
  double lowest, highest; // may be infinite
} Support;

// The least value whose distribution function reaches p, allowing for rounding as R does. It takes
// two evaluations if `guess` is right, and twice the logarithm of its error otherwise.
double steps_search(const Family *family, const double *parameters, Support support, double guess,
                    double p, bool lower_tail, bool log_p);

// The steps that hold nearly all of a distribution, with a guide table (Chen and Asau, 1974).
typedef struct Steps {
  double *below;   // below[i] = P(X < first + i)
  uint16_t *guide; // for each of `cells` equal parts of [0, 1], a step at or before its start
  size_t capacity; // of both arrays: a power of two, from 8 to STEPS_MAX_CAPACITY
  size_t count;    // of steps
  double first, cells;
} Steps;

enum { STEPS_MAX_CAPACITY = 1 << 15 };

// Fills in the table for about `draws` uses. Fails if the distribution is too wide for it to pay.
bool steps_build(Steps *steps, const Family *family, const double *parameters, size_t draws);

void steps_apply(const Steps *steps, const Family *family, const double *parameters,
                 const double *uniforms, double *out, size_t count);

// Draws by inversion through a table. Fails, without drawing, if a table would not pay.
bool steps_sample_by_table(const Family *family, Stream *stream, const double *parameters,
                           double *out, size_t count);

// Draws by inversion, with or without a table.
void steps_sample(const Family *family, Stream *stream, const double *parameters, double *out,
                  size_t count);

#define SAMPLE_BY_STEPS(name)                                                                      \
  static void name##_sample(Stream *stream, const double *at, double *out, size_t count) {         \
    steps_sample(&name##_family, stream, at, out, count);                                          \
  }
