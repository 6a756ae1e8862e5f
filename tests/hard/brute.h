// A brute-force search for the ends of an interval. It shares nothing with the product's search but
// the p-value at one point, and it is told the truth and the product's witnesses.
#pragma once

#include "infer/search.h"

typedef struct Extreme {
  bool found;
  double value; // of the quantity
  Point theta;
} Extreme;

// Finds the lowest and the highest value of the quantity at an accepted point.
void brute_force(Search *search, const Reader *reader, const Point *hints, size_t hint_count,
                 size_t trials, Extreme extremes[2]);
