// The usual figures, made from plain numbers. A figure points into the chart's arena and into the
// arguments that it was made from.
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "io/figure.h"

// Set `arena`, `error` and any wishes, and call one function below to fill in `figure`.
typedef struct Chart {
  Arena *arena;
  Error *error;
  Axis x, y; // wishes: a label, a log scale or a range that replaces the chart's own
  Figure figure;
} Chart;

// Two or more evenly spaced points, from `lower` to `upper`.
void chart_spread(double lower, double upper, size_t count, double *points);

// One parameter of a grid: [lower, upper] in `cells` equal parts.
typedef struct RegionSide {
  const char *name;
  double lower, upper;
  size_t cells;
  bool whole;
  const double *indices;     // per accepted cell, from 1
  bool cut_below, cut_above; // the region goes on beyond that bound
} RegionSide;

// A strip for one parameter, and else the projection on each pair.
bool chart_region(Chart *chart, const RegionSide *sides, size_t side_count, size_t cell_count,
                  double alpha);

typedef struct Curve {
  const char *name; // of x
  const double *x, *y;
  size_t count;
  bool whole; // it is defined only at whole numbers
} Curve;

bool chart_curve(Chart *chart, const Curve *curve);

// Marks alpha, and shades the interval unless `lower` is above `upper`.
bool chart_p_values(Chart *chart, const Curve *curve, double alpha, double lower, double upper);

// Bin i runs from edge i to edge i + 1.
typedef struct Bins {
  const double *edges, *counts;
  size_t count;
} Bins;

// Bins finite values. With `wanted` at 0, their number and spread choose the bins.
bool chart_bins(Chart *chart, const double *values, size_t count, size_t wanted, Bins *bins);

// With a density, which may be NULL, the bars are scaled to an area of 1.
bool chart_histogram(Chart *chart, const Bins *bins, const Curve *density);

// The rows of a table of numbers as points. `observed` has one number per column, or is NULL.
bool chart_cloud(Chart *chart, const Table *cloud, const double *observed);

// The columns that play each part in `chart_lines`.
typedef struct Roles {
  const Column *x;
  const Column *const *y;
  size_t y_count;
  const Column *color, *panel; // each may be NULL
} Roles;

// Fills the roles that are still open. In a summary, the columns before the first mean are
// settings.
bool chart_choose_roles(Chart *chart, const Table *table, Roles *roles);

// Error bars come from a column NAME_se, from NAME_lower and NAME_upper, or from lower and upper.
bool chart_lines(Chart *chart, const Table *table, const Roles *roles);
