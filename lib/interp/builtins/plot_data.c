// Figures of vectors, matrices, tables and functions.
#include <math.h>

#include "interp/builtins/plot.h"
#include "interp/record.h"

enum { CURVE_POINTS = 401, MOST_BINS = 10000 };

double *plot_points(Chart *chart, double lower, double upper, size_t count) {
  double *points = ARENA_NEW(chart->arena, double, count, chart->error);
  if (!points) return NULL;
  bool is_log = chart->x.log && lower > 0;
  chart_spread(is_log ? log(lower) : lower, is_log ? log(upper) : upper, count, points);
  for (size_t i = 0; i < count && is_log; i++) points[i] = fmin(fmax(exp(points[i]), lower), upper);
  return points;
}

// One call per point, so that the function may branch on its argument.
static bool trace_function(const Invocation *call, size_t i, Chart *chart, const double *x,
                           size_t count, Curve *curve) {
  double *y = ARENA_NEW(chart->arena, double, count, call->error);
  if (!x || !y || !argument_kind(call, i, VALUE_FUNCTION, "a function of one number")) return false;
  for (size_t k = 0; k < count; k++) {
    size_t mark = heap_mark(call->heap);
    Value height =
        interp_call(call->interp, argument(call, i), &(Argument){.value = value_number(x[k])}, 1);
    if (failed(height)) return false;
    if (height.kind != VALUE_NUMBER)
      return error_at(call->error, call->arguments[i].span,
                      "the function must give a number, but it gives %s",
                      value_describe(height).text);
    y[k] = height.number;
    heap_unwind(call->heap, mark, NONE);
  }
  *curve = (Curve){"x", x, y, count, false};
  return true;
}

bool plot_function(const Invocation *call, Chart *chart) {
  if (!argument_given(call, PLOT_XLIM)) {
    error_set(call->error, "the curve of a function needs a range");
    return error_help(call->error, "add `xlim = [lower, upper]`");
  }
  Curve curve;
  const double *x = plot_points(chart, chart->x.lower, chart->x.upper, CURVE_POINTS);
  return trace_function(call, PLOT_WHAT, chart, x, CURVE_POINTS, &curve) &&
         chart_curve(chart, &curve);
}

// A mass function is 0 between whole numbers, and is traced at those alone.
static bool trace_density(const Invocation *call, Chart *chart, double lower, double upper,
                          Curve *curve) {
  double *x = plot_points(chart, lower, upper, CURVE_POINTS);
  if (!trace_function(call, PLOT_DENSITY, chart, x, CURVE_POINTS, curve)) return false;
  for (size_t k = 0; k < CURVE_POINTS; k++)
    if (curve->y[k] != 0 && x[k] != round(x[k])) return true;
  double stride = ceil((upper - lower + 1) / CURVE_POINTS);
  size_t count = 0;
  for (; count < CURVE_POINTS && ceil(lower) + stride * (double)count <= upper; count++)
    x[count] = ceil(lower) + stride * (double)count;
  return count == 0 || trace_function(call, PLOT_DENSITY, chart, x, count, curve);
}

// The vector holds counts, and `edges` has either every edge or only the outer two.
static bool bins_of_counts(const Invocation *call, Chart *chart, Bins *bins) {
  Value counts = argument(call, PLOT_WHAT);
  Value edges = argument(call, PLOT_EDGES);
  *bins = (Bins){NULL, counts.array->data, value_length(counts)};
  size_t given = edges.kind == VALUE_ARRAY ? value_length(edges) : 0;
  bool valid = bins->count > 0 && (given == 2 || given == bins->count + 1);
  for (size_t i = 0; i < given && valid; i++)
    valid = isfinite(edges.array->data[i]) &&
            (i == 0 || edges.array->data[i - 1] < edges.array->data[i]);
  if (!valid)
    return argument_reject(call, PLOT_EDGES,
                           "[lower, upper], or rising numbers, one more than there are counts");
  for (size_t i = 0; i < bins->count; i++)
    if (!isfinite(bins->counts[i])) return argument_reject(call, PLOT_WHAT, "finite counts");
  const double *ends = edges.array->data;
  bins->edges = given == 2 ? plot_points(chart, ends[0], ends[1], bins->count + 1) : ends;
  return bins->edges != NULL;
}

static bool bins_of_values(const Invocation *call, Chart *chart, Bins *bins) {
  Value values = argument(call, PLOT_WHAT);
  size_t wanted = 0;
  if (argument_given(call, PLOT_BINS) && !argument_count(call, PLOT_BINS, 1, &wanted)) return false;
  if (wanted > MOST_BINS) return argument_reject(call, PLOT_BINS, "at most 10000");
  return chart_bins(chart, values.array->data, value_length(values), wanted, bins);
}

bool plot_vector(const Invocation *call, Chart *chart) {
  Bins bins = {0};
  if (!(argument_given(call, PLOT_EDGES) ? bins_of_counts : bins_of_values)(call, chart, &bins) ||
      !bins.edges)
    return false;
  if (!argument_given(call, PLOT_DENSITY)) return chart_histogram(chart, &bins, NULL);
  bool limited = argument_given(call, PLOT_XLIM);
  Curve density;
  return trace_density(call, chart, limited ? chart->x.lower : bins.edges[0],
                       limited ? chart->x.upper : bins.edges[bins.count], &density) &&
         chart_histogram(chart, &bins, &density);
}

bool plot_matrix(const Invocation *call, Chart *chart) {
  Value matrix = argument(call, PLOT_WHAT);
  Shape shape = value_shape(matrix);
  Table table;
  return table_of_matrix(matrix.array->data, shape.rows, shape.columns, NULL, chart->arena, &table,
                         call->error) &&
         chart_cloud(chart, &table, NULL);
}

// A table as a value and as plain columns.
typedef struct Columns {
  Value value;
  Table view;
} Columns;

static const Column *find_column(const Invocation *call, size_t i, const Columns *table,
                                 const char *name) {
  if (!failed(record_get(table->value, name, call->error)))
    return &table->view.columns[record_find(table->value, name)];
  error_locate(call->error, call->arguments[i].span);
  return NULL;
}

static bool read_role(const Invocation *call, size_t i, const Columns *table, const Column **role) {
  const char *name = NULL;
  if (!argument_given(call, i)) return true;
  *role = argument_string(call, i, &name) ? find_column(call, i, table, name) : NULL;
  return *role != NULL;
}

static bool read_y(const Invocation *call, const Columns *table, Arena *arena, Roles *roles) {
  Value names;
  if (!argument_given(call, PLOT_Y)) return true;
  if (!argument_strings(call, PLOT_Y, &names)) return false;
  const Column **y = ARENA_NEW(arena, const Column *, value_length(names), call->error);
  if (!y) return false;
  roles->y = y;
  roles->y_count = value_length(names);
  for (size_t k = 0; k < roles->y_count; k++) {
    y[k] = find_column(call, PLOT_Y, table, value_string_at(names, k));
    if (!y[k]) return false;
  }
  return true;
}

bool plot_table(const Invocation *call, Chart *chart) {
  Columns table = {.value = argument(call, PLOT_WHAT)};
  if (table.value.kind == VALUE_RECORD) table.value = record_to_table(call->heap, table.value);
  Roles roles = {0};
  return !failed(table.value) &&
         table_from_value(table.value, chart->arena, &table.view, call->error) &&
         read_role(call, PLOT_X, &table, &roles.x) && read_y(call, &table, chart->arena, &roles) &&
         read_role(call, PLOT_COLOR, &table, &roles.color) &&
         read_role(call, PLOT_PANEL, &table, &roles.panel) &&
         chart_choose_roles(chart, &table.view, &roles) && chart_lines(chart, &table.view, &roles);
}
