// Functions of one variable, and the p-value curve.
#include <math.h>

#include "base/number.h"
#include "io/chart_parts.h"

static Layer curve_layer(const Curve *curve) {
  return (Layer){curve->whole ? LAYER_SERIES : LAYER_LINE, .count = curve->count, .x = curve->x,
                 .y = curve->y};
}

static const Axis *curve_axis(Chart *chart, const Curve *curve) {
  Axis own = {curve->name, .whole = curve->whole};
  if (!curve->whole) own.lower = curve->x[0], own.upper = curve->x[curve->count - 1];
  return chart_axis(chart, own, &chart->x);
}

bool chart_curve(Chart *chart, const Curve *curve) {
  Layer line = curve_layer(curve);
  Panel panel = chart_panel(chart, curve_axis(chart, curve),
                            chart_axis(chart, (Axis){0}, &chart->y), &line, 1);
  return chart_finish(chart, &panel, 1);
}

// Rounded to the place of the width's third digit, which is about as far as an end is known.
static NumberText end_text(double end, double width) {
  enum { WIDTH_DIGITS = 3, USUAL_DIGITS = 4, MOST_DIGITS = 14 };
  double unit = pow(10, floor(log10(width)) + 1 - WIDTH_DIGITS);
  if (end == trunc(end) || !isnormal(unit)) return number_format(end, USUAL_DIGITS);
  return number_format(round(end / unit) * unit + 0.0, MOST_DIGITS); // adding 0 turns -0 into 0
}

bool chart_p_values(Chart *chart, const Curve *curve, double alpha, double lower, double upper) {
  NumberText level = number_rounded(100 * (1 - alpha), 6);
  const char *interval =
      lower <= upper
          ? chart_text(chart, "%s%% interval [%s, %s]", level.text,
                       end_text(lower, upper - lower).text, end_text(upper, upper - lower).text)
          : chart_text(chart, "the %s%% interval is empty", level.text);
  // The interval is a band under the line at alpha, where it cannot hide the curve.
  const Layer layers[] = {
      {LAYER_AREA, interval, STYLE_MAIN, lower <= upper, CHART_COPY(chart, double, lower),
       CHART_COPY(chart, double, 0), CHART_COPY(chart, double, upper),
       CHART_COPY(chart, double, alpha)},
      {LAYER_DASHES, chart_text(chart, "α = %s", number_rounded(alpha, 6).text), STYLE_NEUTRAL, 2,
       CHART_COPY(chart, double, -INFINITY, INFINITY), CHART_COPY(chart, double, alpha, alpha),
       NULL, NULL},
      curve_layer(curve),
  };
  const Axis *y = chart_axis(chart, (Axis){"p-value", .lower = 0, .upper = 1.04}, &chart->y);
  Panel panel = chart_panel(chart, curve_axis(chart, curve), y, layers, 3);
  return chart_finish(chart, &panel, 1);
}
