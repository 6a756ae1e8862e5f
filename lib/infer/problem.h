// All that inference knows of a model: theta goes in, and a cloud of repro samples comes out.
#pragma once

#include "base/control.h"

// A function that needs scratch space. Each thread opens its own worker, and a result depends on
// nothing but the arguments of its call.
typedef struct Workers {
  const void *context;
  // `control` says how many threads one call of this worker may use, and outlives the worker.
  void *(*open)(const void *context, const Control *control, Error *error);
  void (*close)(void *worker);
} Workers;

// Matrices of repro samples are stored by release: release j of row i is `cloud[j * stride + i]`.
// The stride is at least the number of rows rounded up to this, and a callback may overwrite the
// entries up to that rounded count with anything.
enum { CLOUD_ROW_STEP = 8 };

// G(theta, u) for each of a fixed set of seed rows u. Every value that it gives is finite.
typedef struct Simulator {
  Workers workers;
  size_t rows;
  bool (*run)(void *worker, const double *theta, double *cloud, size_t stride, Error *error);
} Simulator;

// Makes simulators whose seeds are independent of the fit's, for tuning a depth. The same number
// of rows always gives the same seeds.
typedef struct Pilots {
  const void *context;
  bool (*create)(const void *context, size_t rows, const Control *control, Simulator *pilot,
                 Error *error);
  void (*destroy)(Simulator *pilot);
} Pilots;

typedef struct Parameter {
  const char *name;    // "mu", or "coef[2]"
  double lower, upper; // may be infinite, or equal
  bool integer;
} Parameter;

typedef struct Problem {
  const Parameter *parameters;
  size_t parameter_count; // may be 0
  const double *observed;
  size_t release_count;
  Simulator simulator;
  Pilots pilots;
  const Control *control;
} Problem;

// What a question is about: a parameter, or a number derived from the parameters.
typedef struct Quantity {
  const char *name;
  size_t parameter; // its index, when `derive` is NULL
  Workers workers;
  // The value may be infinite or NaN, as a ratio's is where its denominator is 0.
  bool (*derive)(void *worker, const double *theta, double *value, Error *error);
} Quantity;

// A depth, built in or the user's.
typedef struct Depth {
  const char *name; // "auto" or another built-in name, when `score` is NULL
  Workers workers;
  // Scores all R + 1 members, which come by release like a cloud, and in lexicographic order, so
  // that the observed one cannot be told apart. Lower is more unusual, and no score is NaN.
  // `scores` has room for `stride` values.
  bool (*score)(void *worker, const double *theta, const double *members, size_t stride,
                double *scores, Error *error);
} Depth;
