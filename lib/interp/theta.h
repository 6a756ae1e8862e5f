// Reading what a script says about a model's parameters and releases. Errors have no place yet.
#pragma once

#include "interp/model.h"

// Some of the numbers of a parameter or variable: all of `coef`, or the one that "coef[2]" names.
typedef struct Selection {
  const Member *member;
  bool is_parameter;
  size_t first, count; // within the member
} Selection;

// With `derived`, the name may also be a variable's that depends on parameters alone.
bool theta_select(const Model *model, const char *name, bool derived, Selection *selection,
                  Error *error);

// A point within the bounds, from a record or a vector, in scratch memory. If it is `partial`, the
// parameters that it leaves out are NaN.
double *theta_read(Heap *heap, const Model *model, Value given, bool partial);

// The range that a record's field gives for each selected number: a value, or [lower, upper]. For a
// vector, that is a point, or a matrix with a row for each element.
bool theta_read_range(const Selection *selection, const char *name, Value given, size_t i,
                      double range[2], Error *error);

// The observed release, from a record or a vector, as a vector.
Value theta_read_observed(Heap *heap, const Model *model, Value given);
