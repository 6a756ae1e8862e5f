// P-values, confidence intervals and grids. Each answer's arrays come from the caller's arena.
#pragma once

#include "base/arena.h"
#include "infer/problem.h"

enum { INFER_MAX_PARAMETERS = 32, INFER_MAX_CELLS = 20000000 };

typedef struct SearchOptions {
  Depth depth;
  double alpha;        // unused by tests
  double tolerance;    // of an interval's ends; 0 for the default
  const double *start; // a hint within the bounds, or NULL; NaN where it names no value
} SearchOptions;

// A null hypothesis holds where each of its constraints does.
typedef struct Constraint {
  Quantity quantity;
  double lower, upper; // equal for a point; a parameter's lie within its bounds
} Constraint;

typedef struct TestResult {
  double p;
  double *theta; // in the null, and with this p-value
  size_t evaluations;
  const char *depth; // the name of the depth that was used
} TestResult;

// The declared bounds of one parameter that hold an end of an interval back.
typedef struct Limits {
  bool lower, upper;
} Limits;

typedef struct Interval {
  double lower, upper; // inf and -inf when empty
  bool empty;
  Limits *limited_by;                // one per parameter
  double *theta_lower, *theta_upper; // accepted points at the ends; NULL when empty
  size_t evaluations;
  const char *depth;
} Interval;

typedef struct GridRequest {
  size_t resolution;           // cells along each parameter
  const double *lower, *upper; // per parameter; NaN for "just around the set"
} GridRequest;

typedef struct Grid {
  double *lower, *upper; // the bounds that were used
  size_t cell_count;     // of accepted cells
  size_t *cells;         // a row of indices from 0 per cell, the first parameter varying fastest
  double *witnesses;     // a row per cell: an accepted point in it
  Interval *intervals;   // simultaneous, one per parameter
  size_t evaluations;
  const char *depth;
} Grid;

// The built-in depths' names, from index 0 until NULL.
const char *infer_depth_name(size_t index);

bool infer_test(const Problem *problem, const Constraint *null, size_t constraint_count,
                const SearchOptions *options, Arena *arena, TestResult *result, Error *error);

bool infer_interval(const Problem *problem, const Quantity *quantity, const SearchOptions *options,
                    Arena *arena, Interval *result, Error *error);

// Fills one interval per parameter. All hold at once with probability 1 - alpha.
bool infer_simultaneous(const Problem *problem, const SearchOptions *options, Arena *arena,
                        Interval *results, Error *error);

bool infer_grid(const Problem *problem, const GridRequest *request, const SearchOptions *options,
                Arena *arena, Grid *result, Error *error);
