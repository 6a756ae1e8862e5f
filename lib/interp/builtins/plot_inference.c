// Figures of grids and fits. They ask the language's own functions, so they show what those report.
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "interp/builtins/plot.h"
#include "interp/model.h"
#include "interp/print.h"
#include "interp/record.h"

enum { P_VALUE_POINTS = 121, THETA_DIGITS = 4 };
static const double USUAL_ALPHA = 0.05;
static const double CURVE_MARGIN = 0.3; // of the interval's width, on each side of it

// For the fields that a result is known to have.
static Value field(Value record, const char *name) {
  return record_value(record, record_find(record, name));
}

// Cells narrower than 1 hold at most one value of an integer each, and many hold none. Drawn as
// they are they would make stripes, so each integer gets a cell of its own, found from its witness.
static bool widen_cells(Chart *chart, RegionSide *side, const double *witnesses, size_t count) {
  if (!side->whole || side->upper - side->lower >= (double)side->cells) return true;
  double *indices = ARENA_NEW(chart->arena, double, count, chart->error);
  if (!indices) return false;
  double first = ceil(side->lower);
  double integers = fmin(fmax(floor(side->upper) - first + 1, 1), (double)side->cells);
  for (size_t i = 0; i < count; i++) indices[i] = witnesses[i] - first + 1;
  side->lower = first - 0.5;
  side->upper = first + integers - 0.5;
  side->cells = (size_t)integers;
  side->indices = indices;
  return true;
}

bool plot_grid(const Invocation *call, Chart *chart) {
  Value grid = argument(call, PLOT_WHAT);
  Value cells = field(grid, "cells");
  Value intervals = field(grid, "intervals");
  size_t count = record_count(cells);
  RegionSide *sides = ARENA_NEW(chart->arena, RegionSide, count, call->error);
  if (!sides) return false;
  for (size_t j = 0; j < count; j++) {
    const char *name = record_name(cells, j);
    const double *bounds = field(field(grid, "bounds"), name).array->data;
    sides[j] = (RegionSide){
        .name = name,
        .lower = bounds[0],
        .upper = bounds[1],
        .cells = (size_t)field(grid, "resolution").number,
        .whole = field(field(grid, "integer"), name).number != 0,
        .indices = record_value(cells, j).array->data,
        .cut_below =
            field(intervals, "lower")
                .array->data[j]<bounds[0], .cut_above = field(intervals, "upper").array->data[j]>
                    bounds[1]};
    const Array *witnesses = field(field(grid, "witness"), name).array;
    if (!widen_cells(chart, &sides[j], witnesses->data, witnesses->shape.rows)) return false;
  }
  return chart_region(chart, sides, count, value_shape(cells).rows, field(grid, "alpha").number);
}

// ---- The p-value curve -------------------------------------------------------------------------

// Calls a search on the fit, with `plot`'s depth, and with its alpha if `with_alpha`.
static Value search(const Invocation *call, const char *function, Value subject, bool with_alpha) {
  Argument arguments[4] = {{.value = argument(call, PLOT_WHAT)},
                           {NULL, subject, call->arguments[PLOT_X].span}};
  size_t count = 2;
  if (argument_given(call, PLOT_DEPTH))
    arguments[count++] =
        (Argument){"depth", argument(call, PLOT_DEPTH), call->arguments[PLOT_DEPTH].span};
  if (with_alpha && argument_given(call, PLOT_ALPHA))
    arguments[count++] =
        (Argument){"alpha", argument(call, PLOT_ALPHA), call->arguments[PLOT_ALPHA].span};
  return interp_call_library(call->interp, function, arguments, count);
}

// A derived quantity counts as a real parameter without bounds.
static Parameter parameter_named(const Model *model, const char *name) {
  for (size_t i = 0; i < model->theta.count; i++)
    if (strcmp(model->theta.items[i].name, name) == 0) return model->theta.items[i];
  return (Parameter){name, -INFINITY, INFINITY, false};
}

// Narrows the parameter's bounds to `xlim`, or else to the interval and a margin.
static bool choose_range(Chart *chart, double lower, double upper, Parameter *range) {
  double margin = fmax(CURVE_MARGIN * (upper - lower), range->integer ? 2 : 0);
  if (chart->x.lower < chart->x.upper) {
    range->lower = fmax(range->lower, chart->x.lower);
    range->upper = fmin(range->upper, chart->x.upper);
  } else if (lower <= upper) {
    range->lower =
        fmax(range->lower, chart->x.log ? fmax(lower - margin, lower / 2) : lower - margin);
    range->upper = fmin(range->upper, upper + margin);
  }
  if (range->integer) range->lower = ceil(range->lower), range->upper = floor(range->upper);
  if (isfinite(range->upper - range->lower) && range->lower < range->upper) return true;
  error_set(chart->error, "there is no finite range of `%s` to draw", range->name);
  return error_help(chart->error, "give one within its bounds as `xlim = [lower, upper]`");
}

// Gives NaN where no parameter values reach the null.
static bool p_value_of(const Invocation *call, const char *name, Value null, double *p) {
  size_t mark = heap_mark(call->heap);
  Value record = record_new(call->heap, &(Field){name, null}, 1);
  Value test = failed(record) ? FAILED : search(call, "p_value", record, false);
  *p = failed(test) ? NAN : field(test, "p").number;
  heap_unwind(call->heap, mark, NONE);
  if (!failed(test)) return true;
  if (call->error->kind != ERROR_EMPTY_NULL) return false;
  *call->error = (Error){0};
  return true;
}

// A derived quantity may skip values, as one made from integers does. Then the values that are
// nearer to x than to its neighbours stand in for it.
static bool p_value_near(const Invocation *call, const Curve *curve, size_t i, double *p) {
  const double *x = curve->x;
  if (!p_value_of(call, curve->name, value_number(x[i]), p)) return false;
  if (!isnan(*p)) return true;
  double ends[] = {(x[i - (i > 0)] + x[i]) / 2, (x[i] + x[i + (i + 1 < curve->count)]) / 2};
  return p_value_of(call, curve->name, value_numbers(call->heap, shape_vector(2), ends), p);
}

static bool trace_p_values(const Invocation *call, Chart *chart, const Parameter *range,
                           Curve *curve) {
  size_t count = P_VALUE_POINTS;
  bool each_integer = range->integer && range->upper - range->lower < P_VALUE_POINTS;
  if (each_integer) count = (size_t)(range->upper - range->lower) + 1;
  double *x = plot_points(chart, range->lower, range->upper, count);
  double *p = ARENA_NEW(chart->arena, double, count, call->error);
  if (!x || !p) return false;
  for (size_t i = 0; i < count && range->integer; i++)
    x[i] = each_integer ? range->lower + (double)i : round(x[i]);
  *curve = (Curve){range->name, x, p, count, each_integer};
  for (size_t i = 0; i < count; i++)
    if (!p_value_near(call, curve, i, &p[i])) return false;
  curve->count = 0;
  for (size_t i = 0; i < count; i++)
    if (!isnan(p[i])) x[curve->count] = x[i], p[curve->count++] = p[i];
  return curve->count > 0 ||
         error_set(call->error, "`%s` takes no value in this range", range->name);
}

bool plot_p_values(const Invocation *call, Chart *chart) {
  const char *name = NULL;
  if (!argument_string(call, PLOT_X, &name)) return false;
  Value interval = search(call, "confidence_interval", argument(call, PLOT_X), true);
  if (failed(interval)) return false;
  double alpha = argument_given(call, PLOT_ALPHA) ? argument(call, PLOT_ALPHA).number : USUAL_ALPHA;
  double lower = field(interval, "lower").number;
  double upper = field(interval, "upper").number;
  Parameter range = parameter_named(argument(call, PLOT_WHAT).fit->model, name);
  Curve curve;
  return choose_range(chart, lower, upper, &range) && trace_p_values(call, chart, &range, &curve) &&
         chart_p_values(chart, &curve, alpha, lower, upper);
}

// ---- The cloud ---------------------------------------------------------------------------------

static Value best_theta(const Invocation *call) {
  Value anything = record_new(call->heap, NULL, 0);
  Value test = failed(anything) ? FAILED : search(call, "p_value", anything, false);
  return failed(test) ? FAILED : field(test, "theta");
}

static bool note_theta(Chart *chart, Value theta) {
  Text note = {0};
  for (size_t i = 0; theta.kind == VALUE_RECORD && i < record_count(theta); i++) {
    Value value = record_value(theta, i);
    text_printf(&note, "%s %s = ", i == 0 ? "At" : ",", record_name(theta, i));
    if (value.kind == VALUE_NUMBER)
      text_append(&note, number_format(value.number, THETA_DIGITS).text);
    else
      print_inline(value, &note);
  }
  bool ok = text_finish(&note, chart->error);
  if (ok && note.length > 0) {
    chart->figure.note = arena_string(chart->arena, note.bytes, note.length, chart->error);
    ok = chart->figure.note != NULL;
  }
  text_free(&note);
  return ok;
}

bool plot_repro_samples(const Invocation *call, Chart *chart) {
  Value fit = argument(call, PLOT_WHAT);
  Value theta = argument_given(call, PLOT_AT) ? argument(call, PLOT_AT) : best_theta(call);
  if (failed(theta)) return false;
  const Argument arguments[] = {{.value = fit}, {NULL, theta, call->arguments[PLOT_AT].span}};
  Value samples = interp_call_library(call->interp, "repro_samples", arguments, 2);
  if (failed(samples)) return false;
  Shape shape = value_shape(samples);
  Value releases = field(fit.fit->model->object.children[0], "releases");
  const char **names = ARENA_NEW(chart->arena, const char *, shape.columns, call->error);
  if (!names) return false;
  for (size_t j = 0; j < shape.columns; j++) names[j] = value_string_at(releases, j);
  Table cloud;
  return table_of_matrix(samples.array->data, shape.rows, shape.columns, names, chart->arena,
                         &cloud, call->error) &&
         note_theta(chart, theta) && chart_cloud(chart, &cloud, fit.fit->observed);
}
