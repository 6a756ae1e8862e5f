// An axis with its range settled: where values lie along it, and where its ticks stand.
#pragma once

#include "io/figure.h"

typedef struct Scale {
  const Axis *axis;
  double lower, upper; // finite and distinct; logarithms on a log axis
} Scale;

// Covers whatever any of the figure's panels draws along this axis.
Scale scale_fit(const Figure *figure, const Axis *axis);

// 0 at the lower end and 1 at the upper. Values far outside are brought nearer; NaN stays NaN.
double scale_position(const Scale *scale, double value);

// The nearest of 1, 2 and 5 times a power of ten.
double scale_round_step(double step);

enum { MOST_TICKS = 40 };

typedef struct Tick {
  double position;
  char label[64];
} Tick;

typedef struct Ticks {
  Tick items[MOST_TICKS];
  size_t count;
} Ticks;

// About `wanted` round numbers, or as many of the categories as there can be ticks.
void scale_ticks(const Scale *scale, double wanted, Ticks *ticks);
