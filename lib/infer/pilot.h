// How a model's releases change with theta, measured on seeds that are independent of the fit's.
// Everything here is a function of theta and those seeds alone: not of the observed release, and
// not of where a search has been.
#pragma once

#include "infer/point.h"

typedef struct Pilot {
  const Problem *problem;
  const Control *control;
  Simulator simulator;
  void *worker;
  size_t rows;
  bool jumps[INFER_MAX_PARAMETERS];
  bool straight[INFER_MAX_PARAMETERS]; // parameters whose mixed derivatives nobody needs

  Point steps;      // the unit of each parameter below; 0 for one that has no effect
  double *base;     // by release: the pilot's cloud at theta, less its mean
  double *centre;   // per release: that mean
  double *spread;   // per release: the standard deviation
  double *slopes;   // per parameter, by release: each row's first derivative
  double *tangents; // per parameter and release: the mean's first derivative
  double *bends;    // per pair of parameters, and release: the mean's second derivative
  double roughness; // from 0 where the rows move smoothly to 1 where they move by jumps

  Point signs;      // the side on which each parameter has room for a step
  double *shifts;   // per parameter and release: the mean's change over that step
  double *sides[2]; // scratch clouds
} Pilot;

// Close the pilot also after a failure.
bool pilot_open(Pilot *pilot, const Problem *problem, const Control *control, Arena *arena,
                Error *error);
void pilot_close(Pilot *pilot);

// Finds which parameters move the rows by jumps, from a few points that are spread over the bounds.
bool pilot_find_jumps(Pilot *pilot, Error *error);

// Measures only `base`, `centre` and `spread`.
bool pilot_measure_base(Pilot *pilot, const Point *theta, Error *error);

bool pilot_measure(Pilot *pilot, const Point *theta, Error *error);

// The index of the pair of parameters j and k, where k <= j.
static inline size_t pilot_pair(size_t j, size_t k) { return j * (j + 1) / 2 + k; }
