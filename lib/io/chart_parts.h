// What the charts are built from. After a failed allocation these give NULL or do nothing, and
// `chart_finish` fails.
#pragma once

#include "io/chart.h"

double *chart_numbers(Chart *chart, size_t count);

#define CHART_COPY(chart, Type, ...)                                                               \
  ((Type *)arena_copy((chart)->arena, (const Type[]){__VA_ARGS__},                                 \
                      sizeof((const Type[]){__VA_ARGS__}) / sizeof(Type), sizeof(Type),            \
                      (chart)->error))

const char *chart_text(Chart *chart, const char *format, ...) PRINTF_LIKE(2);

// The chart's own axis, with the wishes applied.
const Axis *chart_axis(Chart *chart, Axis own, const Axis *wishes);

// Copies the layers.
Panel chart_panel(Chart *chart, const Axis *x, const Axis *y, const Layer *layers, size_t count);

// The lower triangle of a matrix of panels, without layers. Panel (row, column) has axis `column`
// across and axis `row + 1` up. The wishes apply if there is only one panel.
Panel *chart_pairs(Chart *chart, const Axis *axes, size_t axis_count, size_t *panel_count);

// Sets the figure's panels, and checks that their data suit any log axis.
bool chart_finish(Chart *chart, const Panel *panels, size_t count);
