// What the files behind `plot` share: plot.c reads the common arguments and writes the
// picture, and one function per kind of value makes the figure.
#pragma once

#include "interp/builtin.h"
#include "io/chart.h"

// The arguments of `plot`, in order. Those before PLOT_LOG suit only some kinds of value.
enum {
  PLOT_WHAT,
  PLOT_FILE,
  PLOT_X,
  PLOT_Y,
  PLOT_COLOR,
  PLOT_PANEL,
  PLOT_AT,
  PLOT_ALPHA,
  PLOT_DEPTH,
  PLOT_DENSITY,
  PLOT_BINS,
  PLOT_EDGES,
  PLOT_LOG,
  PLOT_TITLE,
  PLOT_XLAB,
  PLOT_YLAB,
  PLOT_XLIM,
  PLOT_YLIM,
  PLOT_SIZE,
};

bool plot_vector(const Invocation *call, Chart *chart);
bool plot_matrix(const Invocation *call, Chart *chart);
bool plot_table(const Invocation *call, Chart *chart);
bool plot_function(const Invocation *call, Chart *chart);

bool plot_grid(const Invocation *call, Chart *chart);
bool plot_p_values(const Invocation *call, Chart *chart);
bool plot_repro_samples(const Invocation *call, Chart *chart);

// `count` points from `lower` to `upper`, evenly spaced along the chart's x axis.
double *plot_points(Chart *chart, double lower, double upper, size_t count);
