// A point in the space of parameters, small enough to pass by value.
#pragma once

#include <string.h>

#include "infer/infer.h"

typedef struct Point {
  double at[INFER_MAX_PARAMETERS];
} Point;

static inline bool point_equal(const Point *a, const Point *b, size_t size) {
  for (size_t j = 0; j < size; j++)
    if (a->at[j] != b->at[j]) return false;
  return true;
}

// A quantity with its worker open.
typedef struct Reader {
  const Quantity *quantity;
  void *worker;
} Reader;

bool reader_open(Reader *reader, const Quantity *quantity, const Control *control, Error *error);
void reader_close(Reader *reader);

bool reader_value(const Reader *reader, const Point *theta, double *value, Error *error);

// The change in the quantity per step of each parameter, from secants over `share` of a step that
// stay within the bounds. It is 0 where the step is 0 or the quantity is not finite.
bool reader_slopes(const Reader *reader, const Problem *problem, const Point *theta,
                   const Point *steps, double share, Point *slopes, Error *error);

// `value` moved by `offset` as nearly as the parameter's bounds and type allow.
double parameter_shift(const Parameter *parameter, double value, double offset);

// A guess, from the bounds and the value alone, at a change that matters; never 0.
double parameter_first_step(const Parameter *parameter, double value);

// Another offset from `value`, so that a parabola through the two gives a slope: the opposite one
// as far as the bounds allow, unless that is less than `least_share` of it. It is 0 if none fits.
double parameter_second_offset(const Parameter *parameter, double value, double offset,
                               double least_share);

// Moves each real parameter that is exactly on a bound a hair inside, where a model that is
// undefined on the bound (as a rate is at 0) can run. Says whether any has moved.
bool point_move_inside(Point *theta, const Problem *problem);
