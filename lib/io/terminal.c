// Figures as lines of text. Each character holds two by four Braille dots, half blocks or a marker.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "io/scale.h"

enum {
  COLUMNS = 60,
  MOST_ROWS = 16,
  FEWER_ROWS = 10,
  STRIP_ROWS = 2,
  DOTS_ACROSS = 2,
  DOTS_DOWN = 4
};
enum { UPPER_HALF = 1, LOWER_HALF = 2, X_TICKS = 6, Y_TICKS = 4 };

typedef struct Glyph {
  char marker;
  unsigned char dots, halves;
} Glyph;

typedef struct Canvas {
  Glyph glyphs[MOST_ROWS][COLUMNS];
  int rows;
  Scale x, y;
} Canvas;

// In dots from the top left corner.
typedef struct Spot {
  double x, y;
} Spot;

static char marker_of(const Layer *layer) {
  static const char MARKERS[STYLE_COUNT + 2] = "ox+*#%&=abcdefghijklmnpq.";
  return layer->kind == LAYER_MARK ? 'X' : MARKERS[layer->style];
}

// ---- Drawing -----------------------------------------------------------------------------------

static double across(double position) { return position * (COLUMNS * DOTS_ACROSS - 1) + 0.5; }

static double down(const Canvas *canvas, double position) {
  return (1 - position) * (canvas->rows * DOTS_DOWN - 1) + 0.5;
}

static Spot place(const Canvas *canvas, double x, double y) {
  return (Spot){across(scale_position(&canvas->x, x)), down(canvas, scale_position(&canvas->y, y))};
}

static bool is_missing(Spot spot) { return isnan(spot.x) || isnan(spot.y); }

static Glyph *glyph_at(Canvas *canvas, Spot spot) {
  bool inside = spot.x >= 0 && spot.x < COLUMNS * DOTS_ACROSS && spot.y >= 0 &&
                spot.y < canvas->rows * DOTS_DOWN;
  return inside ? &canvas->glyphs[(int)spot.y / DOTS_DOWN][(int)spot.x / DOTS_ACROSS] : NULL;
}

static void draw_dot(Canvas *canvas, Spot spot) {
  static const unsigned char BRAILLE[DOTS_DOWN][DOTS_ACROSS] = {
      {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
  Glyph *glyph = glyph_at(canvas, spot);
  if (glyph) glyph->dots |= BRAILLE[(int)spot.y % DOTS_DOWN][(int)spot.x % DOTS_ACROSS];
}

static void draw_segment(Canvas *canvas, Spot from, Spot to, bool dashed) {
  if (is_missing(from) || is_missing(to)) return;
  int steps = 1 + (int)fmax(fabs(to.x - from.x), fabs(to.y - from.y));
  for (int i = 0; i <= steps; i++) {
    double share = (double)i / steps;
    Spot spot = {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    const Glyph *glyph = glyph_at(canvas, spot);
    // Dashes only guide the eye, so they give way to blocks.
    if (glyph && (!dashed || (i % 4 < 2 && !glyph->halves))) draw_dot(canvas, spot);
  }
}

// Fills each half block whose centre the rectangle covers.
static void draw_rectangle(Canvas *canvas, Spot from, Spot to) {
  if (is_missing(from) || is_missing(to)) return;
  int left = (int)fmax(round(fmin(from.x, to.x) / 2), 0);
  int right = (int)fmin(round(fmax(from.x, to.x) / 2), COLUMNS);
  int top = (int)fmax(round(fmin(from.y, to.y) / 2), 0);
  int bottom = (int)fmin(round(fmax(from.y, to.y) / 2), 2 * canvas->rows);
  for (int half = top; half < bottom; half++)
    for (int column = left; column < right; column++)
      canvas->glyphs[half / 2][column].halves |= half % 2 ? LOWER_HALF : UPPER_HALF;
  // One that covers none must not vanish.
  bool is_thin = (left >= right || top >= bottom) && from.y != to.y;
  Spot centre = {(from.x + to.x) / 2, (from.y + to.y) / 2};
  Glyph *glyph = is_thin ? glyph_at(canvas, centre) : NULL;
  if (glyph) glyph->halves |= (int)centre.y % DOTS_DOWN < 2 ? UPPER_HALF : LOWER_HALF;
}

static void draw_item(Canvas *canvas, const Layer *layer, size_t i) {
  Spot spot = place(canvas, layer->x[i], layer->y[i]);
  LayerKind kind = layer->kind;
  if (kind == LAYER_AREA || kind == LAYER_BARS)
    draw_rectangle(canvas, spot, place(canvas, layer->x_end[i], layer->y_end[i]));
  if (kind == LAYER_ERROR_BARS)
    draw_segment(canvas, spot, place(canvas, layer->x[i], layer->y_end[i]), false);
  if (kind == LAYER_CLOUD) draw_dot(canvas, spot);
  if (i > 0 && (kind == LAYER_LINE || kind == LAYER_DASHES || kind == LAYER_SERIES))
    draw_segment(canvas, place(canvas, layer->x[i - 1], layer->y[i - 1]), spot,
                 kind == LAYER_DASHES);
  Glyph *glyph = glyph_at(canvas, spot);
  if (glyph && (kind == LAYER_POINTS || kind == LAYER_SERIES || kind == LAYER_MARK))
    glyph->marker = marker_of(layer);
}

// ---- Writing -----------------------------------------------------------------------------------

static void write_glyph(Glyph glyph, Text *out) {
  static const char *const BLOCKS[] = {" ", "▀", "▄", "█"};
  if (glyph.marker)
    text_append_bytes(out, &glyph.marker, 1);
  else if (glyph.dots) // U+2800 plus the dots, in UTF-8
    text_printf(out, "\xE2%c%c", 0xA0 | glyph.dots >> 6, 0x80 | (glyph.dots & 0x3F));
  else
    text_append(out, BLOCKS[glyph.halves]);
}

static void end_line(Text *out) {
  while (out->length > 0 && out->bytes[out->length - 1] == ' ') out->length--;
  text_append(out, "\n");
}

static void write_line(const char *text, size_t indent, Text *out) {
  if (!text) return;
  text_repeat(out, ' ', indent);
  text_append(out, figure_label(text).text);
  end_line(out);
}

static size_t width_of(const char *text) { return text_width(text, strlen(text)); }

// Gives the width of the labels on the left.
static size_t write_rows(const Canvas *canvas, Text *out) {
  Ticks ticks;
  scale_ticks(&canvas->y, Y_TICKS, &ticks);
  const char *labels[MOST_ROWS] = {0};
  size_t indent = 0;
  for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++) {
    labels[(int)down(canvas, tick->position) / DOTS_DOWN] = tick->label;
    indent = size_max(indent, width_of(tick->label));
  }
  for (int row = 0; row < canvas->rows; row++) {
    const char *label = labels[row] ? labels[row] : "";
    text_repeat(out, ' ', indent - width_of(label));
    text_printf(out, "%s %s", label, labels[row] ? "┤" : "│");
    for (int column = 0; column < COLUMNS; column++) write_glyph(canvas->glyphs[row][column], out);
    end_line(out);
  }
  return indent;
}

// A label that would touch the one before it is left out.
static void write_x_axis(const Canvas *canvas, size_t indent, Text *out) {
  Ticks ticks;
  scale_ticks(&canvas->x, X_TICKS, &ticks);
  bool has_tick[COLUMNS] = {0};
  for (size_t i = 0; i < ticks.count; i++)
    has_tick[(int)across(ticks.items[i].position) / DOTS_ACROSS] = true;
  text_repeat(out, ' ', indent + 1);
  text_append(out, "└");
  for (int column = 0; column < COLUMNS; column++) text_append(out, has_tick[column] ? "┬" : "─");
  end_line(out);
  size_t written = 0;
  for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++) {
    size_t centre = indent + 2 + (size_t)across(tick->position) / DOTS_ACROSS;
    size_t start = centre - size_min(centre, width_of(tick->label) / 2);
    if (written > 0 && start <= written) continue;
    text_repeat(out, ' ', start - written);
    text_append(out, tick->label);
    written = start + width_of(tick->label);
  }
  end_line(out);
  size_t width = width_of(figure_label(canvas->x.axis->label).text);
  write_line(canvas->x.axis->label, indent + 2 + (COLUMNS - size_min(width, COLUMNS)) / 2, out);
}

static void write_key(const Layer *layer, Text *out) {
  switch (layer->kind) {
  case LAYER_AREA:
  case LAYER_BARS: text_append(out, "██"); break;
  case LAYER_CLOUD: text_append(out, "⠢⠂"); break;
  case LAYER_LINE: text_append(out, "⠤⠤"); break;
  case LAYER_DASHES: text_append(out, "⠄⠄"); break;
  default: text_printf(out, " %c", marker_of(layer));
  }
  write_line(layer->label, 1, out);
}

static bool write_panel(const Figure *figure, const Panel *panel, const Control *control, Text *out,
                        Error *error) {
  Canvas canvas = {.x = scale_fit(figure, panel->x), .y = scale_fit(figure, panel->y)};
  canvas.rows = panel->y->hidden ? STRIP_ROWS : figure->panel_count > 1 ? FEWER_ROWS : MOST_ROWS;
  for (const Layer *layer = panel->layers; layer < panel->layers + panel->layer_count; layer++)
    for (size_t i = 0; i < layer->count; i++) {
      if (!control_continue(control, error)) return false;
      draw_item(&canvas, layer, i);
    }
  write_line(panel->title, 0, out);
  write_line(panel->y->label, 0, out);
  write_x_axis(&canvas, write_rows(&canvas, out), out);
  return true;
}

bool figure_to_text(const Figure *figure, const Control *control, Text *out, Error *error) {
  write_line(figure->title, 0, out);
  for (size_t i = 0; i < figure->panel_count; i++) {
    if (i > 0) end_line(out);
    if (!write_panel(figure, &figure->panels[i], control, out, error)) return false;
  }
  Legend legend = figure_legend(figure);
  for (size_t i = 0; i < legend.count; i++) write_key(legend.layers[i], out);
  write_line(figure->note, 0, out);
  return text_finish(out, error);
}
