// What tests, intervals and grids have in common: a fit, the search's options, and the results.
#pragma once

#include "infer/infer.h"
#include "interp/builtin.h"
#include "interp/model.h"
#include "interp/record.h"

typedef struct Question {
  const Invocation *call;
  const Model *model;
  Problem problem;
  SearchOptions options;
  Arena arena; // for the answer
} Question;

// Reads the fit, which comes first, and `depth` and `start`, which come last; then lets `answer`
// read the rest and give the result.
Value question_ask(const Invocation *call, Value (*answer)(Question *question));

bool question_read_alpha(Question *question, size_t i);

// The record of a point, or none for NULL.
Value question_theta(const Question *question, const double *theta);

Value question_result(const Question *question, Role role, const Field *fields, size_t count);

// The declared bounds that hold an interval back, as "mu <= 5".
Value question_limits(const Question *question, const Interval *interval);

// One row per parameter.
Value question_interval_table(const Question *question, const Interval *intervals);

static inline double interval_width(const Interval *interval) {
  return interval->empty || interval->lower == interval->upper ? 0
                                                               : interval->upper - interval->lower;
}
