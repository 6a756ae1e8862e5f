// Samples: histograms, and clouds of points with the observation marked.
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/memory.h"
#include "io/chart_parts.h"
#include "io/scale.h"

enum { MOST_CHOSEN_BINS = 80, MOST_PAIRED_COLUMNS = 5 };

static const char SAMPLES[] = "repro samples", OBSERVED[] = "observed";

// ---- Histograms --------------------------------------------------------------------------------

typedef struct Extent {
  double lower, upper;
  bool whole; // all the values are whole numbers
} Extent;

static Extent extent_of(const double *values, size_t count) {
  Extent extent = {INFINITY, -INFINITY, true};
  for (size_t i = 0; i < count; i++)
    extent = (Extent){fmin(extent.lower, values[i]), fmax(extent.upper, values[i]),
                      extent.whole && values[i] == trunc(values[i])};
  return extent;
}

// The narrower of the widths of Sturges, range / (1 + log2 n), and of Scott, 3.5 sd / n^(1/3).
static double suitable_width(const double *values, size_t count, double range) {
  double width = range / (1 + log2((double)count));
  if (count > 1) width = fmin(width, 3.5 * gsl_stats_sd(values, 1, count) / cbrt((double)count));
  return scale_round_step(fmax(width, range / MOST_CHOSEN_BINS));
}

// Moves the ends outward to round edges, and gives the number of bins. Whole numbers fall in the
// middle of bins of a whole width, so that no bin holds more of them than another.
static size_t round_extent(const double *values, size_t count, Extent *extent) {
  double width = suitable_width(values, count, extent->upper - extent->lower);
  if (extent->whole) width = fmax(width, 1);
  double shift = extent->whole ? 0.5 : 0;
  double first = floor(extent->lower / width);
  double bins = extent->whole ? floor(extent->upper / width) + 1 - first
                              : ceil(extent->upper / width) - first;
  if (!(bins >= 1 && bins <= 2 * MOST_CHOSEN_BINS)) return 1;
  *extent = (Extent){first * width - shift, (first + bins) * width - shift, extent->whole};
  return (size_t)bins;
}

static bool check_sample(const double *values, size_t count, Error *error) {
  for (size_t i = 0; i < count; i++)
    if (!isfinite(values[i]))
      return error_set(error, "a histogram needs finite values, but element %zu is %s", i + 1,
                       isnan(values[i]) ? "NaN" : "infinite");
  return count > 0 || error_set(error, "a histogram needs at least one value");
}

bool chart_bins(Chart *chart, const double *values, size_t count, size_t wanted, Bins *bins) {
  if (!check_sample(values, count, chart->error)) return false;
  Extent extent = extent_of(values, count);
  if (extent.lower == extent.upper) {
    double margin = extent.whole ? fmax(0.5, fabs(extent.lower) * 1e-9) : fabs(extent.lower) / 20;
    extent = (Extent){extent.lower - margin, extent.upper + margin, false};
    wanted = 1;
  }
  if (wanted == 0) wanted = round_extent(values, count, &extent);
  double *edges = chart_numbers(chart, wanted + 1);
  double *counts = chart_numbers(chart, wanted);
  if (!edges || !counts) return false;
  chart_spread(extent.lower, extent.upper, wanted + 1, edges);
  for (size_t i = 0; i < count; i++) {
    double bin = (values[i] - extent.lower) * (double)wanted / (extent.upper - extent.lower);
    counts[(size_t)fmin(fmax(bin, 0), (double)wanted - 1)]++;
  }
  *bins = (Bins){edges, counts, wanted};
  return true;
}

static Layer bars_of(Chart *chart, const Bins *bins, const double *heights, const char *label) {
  return (Layer){LAYER_BARS,      label,       STYLE_MAIN,
                 bins->count,     bins->edges, chart_numbers(chart, bins->count),
                 bins->edges + 1, heights};
}

static const double *densities_of(Chart *chart, const Bins *bins) {
  double total = 0;
  for (size_t i = 0; i < bins->count; i++) total += bins->counts[i];
  if (!(total > 0)) {
    error_format(chart->error, (Span){0}, "counts need a positive sum to be drawn as a density");
    return NULL;
  }
  double *heights = chart_numbers(chart, bins->count);
  for (size_t i = 0; i < bins->count && heights; i++)
    heights[i] = bins->counts[i] / total / (bins->edges[i + 1] - bins->edges[i]);
  return heights;
}

bool chart_histogram(Chart *chart, const Bins *bins, const Curve *density) {
  const double *heights = density ? densities_of(chart, bins) : bins->counts;
  if (!heights) return false;
  Layer layers[2] = {bars_of(chart, bins, heights, density ? "histogram" : NULL)};
  if (density)
    layers[1] = (Layer){LAYER_LINE,     "density",       STYLE_ACCENT,
                        density->count, .x = density->x, .y = density->y};
  Axis y = {density ? "density" : "count", .from_zero = true,
            .whole = !density && extent_of(heights, bins->count).whole};
  Panel panel = chart_panel(chart, chart_axis(chart, (Axis){.label = "value"}, &chart->x),
                            chart_axis(chart, y, &chart->y), layers, density ? 2 : 1);
  return chart_finish(chart, &panel, 1);
}

// ---- Clouds ------------------------------------------------------------------------------------

static bool chart_one_column(Chart *chart, const Table *cloud, const double *observed) {
  Bins bins;
  if (!chart_bins(chart, cloud->columns->numbers, cloud->row_count, 0, &bins)) return false;
  Layer layers[2] = {bars_of(chart, &bins, bins.counts, observed ? SAMPLES : NULL)};
  if (observed)
    layers[1] = (Layer){LAYER_LINE,
                        OBSERVED,
                        STYLE_ACCENT,
                        2,
                        .x = CHART_COPY(chart, double, *observed, *observed),
                        .y = CHART_COPY(chart, double, -INFINITY, INFINITY)};
  const Axis *x = chart_axis(chart, (Axis){.label = cloud->columns->name}, &chart->x);
  const Axis *y = chart_axis(chart, (Axis){"count", .whole = true, .from_zero = true}, &chart->y);
  Panel panel = chart_panel(chart, x, y, layers, observed ? 2 : 1);
  return chart_finish(chart, &panel, 1);
}

static bool chart_column_pairs(Chart *chart, const Table *cloud, const double *observed) {
  const Column *columns = cloud->columns;
  Axis *axes = ARENA_NEW(chart->arena, Axis, cloud->column_count, chart->error);
  if (!axes) return false;
  for (size_t j = 0; j < cloud->column_count; j++)
    axes[j] =
        (Axis){columns[j].name, .whole = extent_of(columns[j].numbers, cloud->row_count).whole};
  size_t count = 0;
  Panel *panels = chart_pairs(chart, axes, cloud->column_count, &count);
  for (size_t i = 0; i < count && panels; i++) {
    size_t across = panels[i].column;
    size_t up = panels[i].row + 1;
    Layer dots = {LAYER_CLOUD,      observed ? SAMPLES : NULL,    STYLE_MAIN,
                  cloud->row_count, .x = columns[across].numbers, .y = columns[up].numbers};
    Layer mark = {LAYER_MARK, OBSERVED, STYLE_ACCENT, .count = 1};
    if (observed) mark.x = &observed[across], mark.y = &observed[up];
    panels[i].layers = CHART_COPY(chart, Layer, dots, mark);
    panels[i].layer_count = observed ? 2 : 1;
  }
  return panels && chart_finish(chart, panels, count);
}

// Too many columns for pairs stand side by side, each as a strip of dots.
static bool chart_strips(Chart *chart, const Table *cloud, const double *observed) {
  static const double STRIP_WIDTH = 0.6, GOLDEN_SECTION = 0.6180339887498949;
  size_t count = cloud->column_count * cloud->row_count;
  double *x = chart_numbers(chart, count);
  double *y = chart_numbers(chart, count);
  double *places = chart_numbers(chart, cloud->column_count);
  const char **names = ARENA_NEW(chart->arena, const char *, cloud->column_count, chart->error);
  if (!x || !y || !places || !names) return false;
  for (size_t j = 0, k = 0; j < cloud->column_count; j++) {
    names[j] = cloud->columns[j].name;
    places[j] = (double)j + 1;
    for (size_t i = 0; i < cloud->row_count; i++, k++) {
      x[k] = places[j] + STRIP_WIDTH * (fmod((double)i * GOLDEN_SECTION, 1) - 0.5);
      y[k] = cloud->columns[j].numbers[i];
    }
  }
  const Layer layers[] = {
      {LAYER_CLOUD, observed ? SAMPLES : NULL, STYLE_MAIN, count, .x = x, .y = y},
      {LAYER_MARK, OBSERVED, STYLE_ACCENT, cloud->column_count, .x = places, .y = observed}};
  Axis across = {.categories = names, .category_count = cloud->column_count};
  Panel panel =
      chart_panel(chart, chart_axis(chart, across, &chart->x),
                  chart_axis(chart, (Axis){.label = "value"}, &chart->y), layers, observed ? 2 : 1);
  return chart_finish(chart, &panel, 1);
}

bool chart_cloud(Chart *chart, const Table *cloud, const double *observed) {
  if (cloud->column_count == 0) return error_set(chart->error, "there are no columns to draw");
  if (cloud->column_count == 1) return chart_one_column(chart, cloud, observed);
  return cloud->column_count <= MOST_PAIRED_COLUMNS ? chart_column_pairs(chart, cloud, observed)
                                                    : chart_strips(chart, cloud, observed);
}
