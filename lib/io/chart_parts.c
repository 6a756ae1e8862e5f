#include "io/chart_parts.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"

double *chart_numbers(Chart *chart, size_t count) {
  return ARENA_NEW(chart->arena, double, count, chart->error);
}

void chart_spread(double lower, double upper, size_t count, double *points) {
  double half_step = (upper / 2 - lower / 2) / (double)(count - 1); // halves cannot overflow
  for (size_t i = 0; i + 1 < count; i++) points[i] = 2 * (lower / 2 + half_step * (double)i);
  points[count - 1] = upper;
}

const char *chart_text(Chart *chart, const char *format, ...) {
  char text[2 * sizeof(Label)];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  Label label = figure_label(text);
  return arena_copy(chart->arena, &label, 1, sizeof label, chart->error);
}

const Axis *chart_axis(Chart *chart, Axis own, const Axis *wishes) {
  if (wishes->label) own.label = wishes->label;
  if (wishes->log && !own.categories && !own.hidden) own.log = true, own.lower = own.upper = 0;
  if (wishes->lower < wishes->upper) own.lower = wishes->lower, own.upper = wishes->upper;
  return CHART_COPY(chart, Axis, own);
}

Panel chart_panel(Chart *chart, const Axis *x, const Axis *y, const Layer *layers, size_t count) {
  const Layer *copy = arena_copy(chart->arena, layers, count, sizeof *layers, chart->error);
  return (Panel){.x = x, .y = y, .layers = copy, .layer_count = count};
}

Panel *chart_pairs(Chart *chart, const Axis *axes, size_t axis_count, size_t *panel_count) {
  *panel_count = axis_count * (axis_count - 1) / 2;
  Panel *panels = ARENA_NEW(chart->arena, Panel, *panel_count, chart->error);
  if (!panels) return NULL;
  Panel *next = panels;
  for (size_t row = 0; row + 1 < axis_count; row++)
    for (size_t column = 0; column <= row; column++)
      *next++ = (Panel){.row = row, .column = column, .x = &axes[column], .y = &axes[row + 1]};
  if (*panel_count == 1) {
    panels->x = chart_axis(chart, axes[0], &chart->x);
    panels->y = chart_axis(chart, axes[1], &chart->y);
  }
  return panels;
}

// A point that a log axis cannot show would vanish unnoticed, unless the user has chosen the range.
static bool check_log(const Axis *axis, const double *values, size_t count, Error *error) {
  for (size_t i = 0; i < count && axis->log && axis->lower == axis->upper; i++)
    if (values[i] <= 0 && isfinite(values[i])) {
      error_set(error, "a log axis cannot show `%s` = %s", figure_label(axis->label).text,
                number_rounded(values[i], 6).text);
      return error_help(error, "leave out `log`, or give a positive range as `xlim` or `ylim`");
    }
  return true;
}

bool chart_finish(Chart *chart, const Panel *panels, size_t count) {
  chart->figure.panels = arena_copy(chart->arena, panels, count, sizeof *panels, chart->error);
  chart->figure.panel_count = count;
  if (chart->arena->failed) return false;
  for (const Panel *panel = panels; panel < panels + count; panel++)
    for (const Layer *layer = panel->layers; layer < panel->layers + panel->layer_count; layer++) {
      // Bars may run off the bottom of a log axis.
      if (!check_log(panel->x, layer->x, layer->count, chart->error) ||
          (!layer->y_end && !check_log(panel->y, layer->y, layer->count, chart->error)))
        return false;
    }
  return true;
}
