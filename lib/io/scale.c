#include "io/scale.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

static const double PADDING = 0.04;          // of the range, at each end
static const double NARROWEST_RANGE = 1e-11; // relative to its ends; ticks need the other digits
static const double FARTHEST_POSITION = 100; // keeps Cairo's fixed-point coordinates in range
static const double LARGEST_END = DBL_MAX / 8, SMALLEST_RANGE = 1e-290;
static const double ROUNDING = 1e-9; // in a position, or in a count of steps

// Ticks between these sizes are written out in full.
static const double SMALLEST_PLAIN = 1e-4, LARGEST_PLAIN = 1e7;
enum { TICK_DIGITS = 14 };

static double transform(const Axis *axis, double value) {
  return !axis->log ? value : value <= 0 ? -INFINITY : log10(value);
}

static void cover(Scale *scale, const double *values, size_t count) {
  for (size_t i = 0; i < count && values; i++) {
    double value = transform(scale->axis, values[i]);
    if (!isfinite(value)) continue;
    if (value < scale->lower) scale->lower = value;
    if (value > scale->upper) scale->upper = value;
  }
}

static Scale data_range(const Figure *figure, const Axis *axis) {
  Scale scale = {axis, INFINITY, -INFINITY};
  for (const Panel *panel = figure->panels; panel < figure->panels + figure->panel_count; panel++)
    for (size_t j = 0; j < panel->layer_count && (panel->x == axis || panel->y == axis); j++) {
      const Layer *layer = &panel->layers[j];
      cover(&scale, panel->x == axis ? layer->x : layer->y, layer->count);
      cover(&scale, panel->x == axis ? layer->x_end : layer->y_end, layer->count);
    }
  return scale.lower <= scale.upper ? scale : (Scale){axis, 0, 1};
}

static Scale drawable(Scale scale) {
  scale.lower = fmin(fmax(scale.lower, -LARGEST_END), LARGEST_END);
  scale.upper = fmin(fmax(scale.upper, -LARGEST_END), LARGEST_END);
  double size = fmax(fabs(scale.lower), fabs(scale.upper));
  if (scale.upper - scale.lower > fmax(NARROWEST_RANGE * size, SMALLEST_RANGE)) return scale;
  double margin = size > SMALLEST_RANGE && !scale.axis->log ? size / 10 : 1;
  return (Scale){scale.axis, scale.lower - margin, scale.upper + margin};
}

Scale scale_fit(const Figure *figure, const Axis *axis) {
  if (axis->lower < axis->upper)
    return drawable((Scale){axis, transform(axis, axis->lower), transform(axis, axis->upper)});
  if (axis->categories) return (Scale){axis, 0.5, (double)size_max(axis->category_count, 1) + 0.5};
  Scale scale = data_range(figure, axis);
  bool from_zero = axis->from_zero && !axis->log && scale.lower >= 0;
  if (from_zero) scale.lower = 0;
  scale = drawable(scale);
  double padding = PADDING * (scale.upper - scale.lower);
  return (Scale){axis, from_zero ? 0 : scale.lower - padding, scale.upper + padding};
}

double scale_position(const Scale *scale, double value) {
  double position = (transform(scale->axis, value) - scale->lower) / (scale->upper - scale->lower);
  return fabs(position) > FARTHEST_POSITION ? copysign(FARTHEST_POSITION, position) : position;
}

// ---- Ticks -------------------------------------------------------------------------------------

static void append(Tick *tick, const char *text) {
  size_t used = strlen(tick->label);
  snprintf(tick->label + used, sizeof tick->label - used, "%s", text);
}

static void write_plain(Tick *tick, double size, int decimals) {
  append(tick, number_rounded(size, TICK_DIGITS).text);
  if (decimals > 0 && !strchr(tick->label, '.')) append(tick, ".");
  for (int i = decimals > 0 ? (int)strlen(strchr(tick->label, '.') + 1) : 0; i < decimals; i++)
    append(tick, "0");
}

static void write_scientific(Tick *tick, double size) {
  static const char *const RAISED[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  int exponent = (int)floor(log10(size) + NARROWEST_RANGE / 1000);
  NumberText leading = number_rounded(size / pow(10, exponent), TICK_DIGITS);
  if (strcmp(leading.text, "1") != 0) append(tick, leading.text), append(tick, "×");
  append(tick, exponent < 0 ? "10⁻" : "10");
  NumberText digits = number_exact(abs(exponent));
  for (const char *digit = digits.text; *digit; digit++) append(tick, RAISED[*digit - '0']);
}

// Gives the new tick, or NULL if it has no place.
static Tick *add_tick(const Scale *scale, double value, Ticks *ticks) {
  double position = scale_position(scale, value);
  if (ticks->count == MOST_TICKS || position < -ROUNDING || position > 1 + ROUNDING) return NULL;
  ticks->items[ticks->count] = (Tick){.position = position};
  return &ticks->items[ticks->count++];
}

static void add_number(const Scale *scale, double value, bool plain, int decimals, Ticks *ticks) {
  Tick *tick = add_tick(scale, value, ticks);
  if (!tick) return;
  if (value < 0) append(tick, "−");
  if (plain || value == 0)
    write_plain(tick, fabs(value), plain ? decimals : 0);
  else
    write_scientific(tick, fabs(value));
}

double scale_round_step(double step) {
  double power = pow(10, floor(log10(step)));
  double leading = step / power;
  return power * (leading < sqrt(2) ? 1 : leading < sqrt(10) ? 2 : leading < sqrt(50) ? 5 : 10);
}

static void even_ticks(const Scale *scale, double lower, double upper, double wanted,
                       Ticks *ticks) {
  double step = scale_round_step((upper - lower) / wanted);
  if (scale->axis->whole) step = fmax(step, 1);
  double first = ceil(lower / step - ROUNDING);
  double size = fmax(fabs(lower), fabs(upper));
  bool plain = (step >= SMALLEST_PLAIN * (1 - ROUNDING) || size >= 0.01) &&
               (size < LARGEST_PLAIN || (step < size / 1000 && size < pow(10, TICK_DIGITS)));
  int decimals = (int)-floor(log10(step) + ROUNDING);
  for (int i = 0; i < MOST_TICKS; i++)
    add_number(scale, (first + i) * step, plain, decimals, ticks);
}

static void log_ticks(const Scale *scale, double wanted, Ticks *ticks) {
  double lower = fmax(scale->lower, DBL_MIN_10_EXP);
  double upper = fmin(scale->upper, DBL_MAX_10_EXP);
  double decades = upper - lower;
  if (decades <= 0) return;
  if (decades < 1) {
    even_ticks(scale, pow(10, lower), pow(10, upper), wanted, ticks);
    return;
  }
  bool plain = lower > log10(SMALLEST_PLAIN) - 1 && upper < log10(LARGEST_PLAIN) - 1;
  bool subdivide = decades < 2 || 3 * decades <= wanted + 2;
  int stride = (int)ceil(decades / (wanted + 2));
  for (int power = stride * (int)floor(lower / stride); power <= upper; power += stride) {
    add_number(scale, pow(10, power), plain, 0, ticks);
    if (subdivide) add_number(scale, 2 * pow(10, power), plain, 0, ticks);
    if (subdivide) add_number(scale, 5 * pow(10, power), plain, 0, ticks);
  }
}

static void category_ticks(const Scale *scale, Ticks *ticks) {
  const Axis *axis = scale->axis;
  for (size_t i = 0; i < axis->category_count;
       i += size_ceil_div(axis->category_count, MOST_TICKS)) {
    Tick *tick = add_tick(scale, (double)i + 1, ticks);
    if (tick) text_excerpt(axis->categories[i], tick->label, sizeof tick->label / 2);
  }
}

void scale_ticks(const Scale *scale, double wanted, Ticks *ticks) {
  ticks->count = 0;
  wanted = fmin(fmax(wanted, 3), MOST_TICKS / 4.0);
  if (scale->axis->hidden) return;
  if (scale->axis->categories)
    category_ticks(scale, ticks);
  else if (scale->axis->log)
    log_ticks(scale, wanted, ticks);
  else
    even_ticks(scale, scale->lower, scale->upper, wanted, ticks);
}
