// `plot`: the arguments that every picture takes, the choice of a chart, and the output.
#include <math.h>
#include <string.h>

#include "interp/builtins/plot.h"
#include "interp/ranks.h"

static const double SMALLEST_SIDE = 1, LARGEST_SIDE = 30; // of a picture, in inches

typedef struct PlotKind {
  const char *name;
  bool (*make)(const Invocation *call, Chart *chart);
  unsigned takes; // a bit for each argument before PLOT_LOG that it reads
} PlotKind;

#define TAKES(argument) (1U << (argument))

static bool refuse(const Invocation *call, Chart *chart) {
  (void)chart;
  return argument_reject(call, PLOT_WHAT,
                         "a grid, a fit, a table, a vector, a matrix or a function");
}

static PlotKind kind_of(const Invocation *call) {
  Value what = argument(call, PLOT_WHAT);
  if (what.kind == VALUE_FIT && argument_given(call, PLOT_X))
    return (PlotKind){"a p-value curve", plot_p_values,
                      TAKES(PLOT_X) | TAKES(PLOT_ALPHA) | TAKES(PLOT_DEPTH)};
  if (what.kind == VALUE_FIT)
    return (PlotKind){"a cloud of repro samples", plot_repro_samples, TAKES(PLOT_AT)};
  if (what.kind == VALUE_RECORD && what.record->role == ROLE_GRID)
    return (PlotKind){"a confidence region", plot_grid, 0};
  if (what.kind == VALUE_TABLE || (what.kind == VALUE_RECORD && what.record->role == ROLE_PLAIN))
    return (PlotKind){"a table", plot_table,
                      TAKES(PLOT_X) | TAKES(PLOT_Y) | TAKES(PLOT_COLOR) | TAKES(PLOT_PANEL)};
  if (what.kind == VALUE_FUNCTION) return (PlotKind){"a function", plot_function, 0};
  if (what.kind != VALUE_ARRAY) return (PlotKind){.make = refuse, .takes = ~0U};
  if (value_shape(what).rank == RANK_MATRIX) return (PlotKind){"a matrix", plot_matrix, 0};
  if (argument_given(call, PLOT_EDGES))
    return (PlotKind){"a histogram with `edges`", plot_vector,
                      TAKES(PLOT_DENSITY) | TAKES(PLOT_EDGES)};
  return (PlotKind){"a histogram", plot_vector, TAKES(PLOT_DENSITY) | TAKES(PLOT_BINS)};
}

static bool check_kind(const Invocation *call, PlotKind kind) {

  for (size_t i = PLOT_X; i < PLOT_LOG; i++)
    if (argument_given(call, i) && !(kind.takes & TAKES(i)))
      return error_at(call->error, call->arguments[i].span, "`%s` has no meaning for %s",
                      call->function->syntax->parameters.items[i].name->name, kind.name);
  return true;
}

static bool read_text(const Invocation *call, size_t i, const char **text) {
  return !argument_given(call, i) || argument_string(call, i, text);
}

// The argument's elements, if it is a vector of two finite numbers; else NULL.
static const double *pair_at(const Invocation *call, size_t i) {
  Value pair = argument(call, i);
  if (pair.kind != VALUE_ARRAY || value_length(pair) != 2) return NULL;
  return isfinite(pair.array->data[0]) && isfinite(pair.array->data[1]) ? pair.array->data : NULL;
}

static bool read_limits(const Invocation *call, size_t i, Axis *axis) {
  if (!argument_given(call, i)) return true;
  const double *ends = pair_at(call, i);
  if (!ends || ends[0] >= ends[1] || (axis->log && ends[0] <= 0))
    return argument_reject(call, i,
                           axis->log ? "[lower, upper] with 0 < lower < upper on a log axis"
                                     : "a finite [lower, upper] with lower < upper");
  axis->lower = ends[0];
  axis->upper = ends[1];
  return true;
}

static bool read_axes(const Invocation *call, Chart *chart) {
  const char *log = "";
  if (!read_text(call, PLOT_LOG, &log)) return false;
  if (log[strspn(log, "xy")]) return argument_reject(call, PLOT_LOG, "\"x\", \"y\" or \"xy\"");
  chart->x.log = strchr(log, 'x');
  chart->y.log = strchr(log, 'y');
  return read_text(call, PLOT_XLAB, &chart->x.label) &&
         read_text(call, PLOT_YLAB, &chart->y.label) && read_limits(call, PLOT_XLIM, &chart->x) &&
         read_limits(call, PLOT_YLIM, &chart->y);
}

static bool read_size(const Invocation *call, Figure *figure) {
  if (!argument_given(call, PLOT_SIZE)) return true;
  const double *sides = pair_at(call, PLOT_SIZE);
  if (!sides || fmin(sides[0], sides[1]) < SMALLEST_SIDE || fmax(sides[0], sides[1]) > LARGEST_SIDE)
    return argument_reject(call, PLOT_SIZE, "[width, height], each from 1 to 30 inches");
  figure->width = sides[0];
  figure->height = sides[1];
  return true;
}

// The name is checked before a search that may take long.
static bool read_destination(const Invocation *call, const char **path, PictureFormat *format) {
  if (read_text(call, PLOT_FILE, path) && (!*path || picture_format(*path, format, call->error)))
    return true;
  error_locate(call->error, call->arguments[PLOT_FILE].span);
  if (argument(call, PLOT_FILE).kind == VALUE_ARRAY)
    return error_help(call->error,
                      "to draw one vector against another, write `plot({x: a, y: b})`");
  if (*path && !strchr(*path, '.'))
    return error_help(call->error, "to name a parameter or a column, write `x = \"%s\"`", *path);
  return false;
}

static bool deliver(const Invocation *call, const Figure *figure, const char *path,
                    PictureFormat format) {
  const Control *control = &call->interp->control;
  Text bytes = {0};
  bool ok = path ? figure_to_picture(figure, format, control, &bytes, call->error) &&
                       ranks_write_file(call->interp, path, bytes.bytes, bytes.length)
                 : figure_to_text(figure, control, &bytes, call->error) &&
                       interp_write(call->interp, &bytes);
  text_free(&bytes);
  return ok;
}

static Value run_plot(const Invocation *call) {
  Arena arena = {0};
  Chart chart = {.arena = &arena, .error = call->error};
  PlotKind kind = kind_of(call);
  const char *path = NULL;
  PictureFormat format = PICTURE_SVG;
  bool ok = builtin_outside_models(call) && check_kind(call, kind) &&
            read_destination(call, &path, &format) && read_axes(call, &chart) &&
            read_text(call, PLOT_TITLE, &chart.figure.title) && read_size(call, &chart.figure) &&
            kind.make(call, &chart) && deliver(call, &chart.figure, path, format);
  arena_free(&arena);
  return ok ? NONE : FAILED;
}

const Builtin BUILTINS_PLOT[] = {
    {"plot(what, file = none, x = none, y = none, color = none, panel = none, at = none, "
     "alpha = none, depth = none, density = none, bins = none, edges = none, log = none, "
     "title = none, xlab = none, ylab = none, xlim = none, ylim = none, size = none)",
     run_plot,
     "Draws a picture in a .svg, .png or .pdf file, or without one in the terminal. A grid gives "
     "its confidence region. A fit gives the p-value curve of the parameter `x`, under `alpha` and "
     "`depth`; or, without `x`, its repro samples `at` some parameter values, by default those "
     "that "
     "fit best. A table gives column `y` against `x`, with error bars, a line per value of `color` "
     "and a panel per value of `panel`. A vector gives a histogram with `bins` bins against a "
     "`density` function; with `edges`, it holds the bins' counts. A matrix gives its rows as "
     "points, and a function its curve over `xlim`. `log` is \"x\", \"y\" or \"xy\", and `size` is "
     "[width, height] in inches.\n"
     "Example: plot(normal(size = 500), density = dnorm)",
     0},
    {0},
};
