#include "io/paint.h"

#include <math.h>

#include "base/memory.h"

static const double LINE_WIDTH = 1.3, THIN_WIDTH = 0.7, MARKER_RADIUS = 2.1, CAP_RADIUS = 1.8;
static const double AREA_TINT = 0.3; // the share of a colour in its fill; the rest is white

// Cairo's time for one path grows faster than its length, and it cannot be interrupted meanwhile.
enum { LONGEST_PATH = 500 };

typedef struct Brush {
  cairo_t *cairo;
  const Viewport *view;
  const Layer *layer;
} Brush;

typedef struct Point {
  double x, y;
} Point;

// Okabe and Ito's colours, which readers with colour blindness can tell apart, less the yellow.
static void set_colour(const Brush *brush, double tint, double opacity) {
  static const unsigned COLOURS[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7,
                                     0xE69F00, 0x56B4E9, 0x000000};
  size_t style = brush->layer->style;
  unsigned colour = style == STYLE_NEUTRAL ? 0x444444 : COLOURS[style % COUNT_OF(COLOURS)];
  double channels[3];
  for (int i = 0; i < 3; i++) channels[i] = 1 - tint + tint * ((colour >> 8 * i) & 0xFF) / 0xFF;
  cairo_set_source_rgba(brush->cairo, channels[2], channels[1], channels[0], opacity);
}

static Point place(const Viewport *view, double x, double y) {
  return (Point){viewport_x(view, scale_position(&view->x, x)),
                 viewport_y(view, scale_position(&view->y, y))};
}

static Point start_of(const Brush *brush, size_t i) {
  return place(brush->view, brush->layer->x[i], brush->layer->y[i]);
}

static Point end_of(const Brush *brush, size_t i) {
  const Layer *layer = brush->layer;
  return place(brush->view, (layer->x_end ? layer->x_end : layer->x)[i], layer->y_end[i]);
}

static bool is_missing(Point point) { return isnan(point.x) || isnan(point.y); }

static void add_segment(cairo_t *cairo, Point from, Point to) {
  cairo_move_to(cairo, from.x, from.y);
  cairo_line_to(cairo, to.x, to.y);
}

// Markers differ in shape too, so that a print in grey keeps series apart.
static void add_marker(cairo_t *cairo, Point centre, size_t style, double radius) {
  static const struct {
    int corners;
    double turn, stretch;
  } SHAPES[] = {{0, 0, 1}, {4, 0, 1.3}, {3, -0.25, 1.4}, {4, 0.125, 1.25}, {3, 0.25, 1.4}};
  size_t shape = style % COUNT_OF(SHAPES);
  radius *= SHAPES[shape].stretch;
  cairo_new_sub_path(cairo);
  if (SHAPES[shape].corners == 0) cairo_arc(cairo, centre.x, centre.y, radius, 0, 2 * M_PI);
  for (int i = 0; i < SHAPES[shape].corners; i++) {
    double angle = 2 * M_PI * (SHAPES[shape].turn + (double)i / SHAPES[shape].corners);
    cairo_line_to(cairo, centre.x + radius * cos(angle), centre.y + radius * sin(angle));
  }
  cairo_close_path(cairo);
}

// Each function below paints the layer's items from `first` up to `end`.

static void paint_rectangles(const Brush *brush, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) {
    Point from = start_of(brush, i);
    Point to = end_of(brush, i);
    if (is_missing(from) || is_missing(to)) continue;
    cairo_rectangle(brush->cairo, from.x, from.y, to.x - from.x, to.y - from.y);
  }
  set_colour(brush, AREA_TINT, 1);
  cairo_fill_preserve(brush->cairo);
  // An area's edge in its own tint hides the seams that viewers leave between rectangles.
  if (brush->layer->kind == LAYER_BARS) set_colour(brush, 1, 1);
  cairo_set_line_width(brush->cairo, THIN_WIDTH * 0.7);
  cairo_stroke(brush->cairo);
}

static void paint_segments(const Brush *brush, size_t first, size_t end) {
  bool capped = brush->layer->kind == LAYER_ERROR_BARS;
  for (size_t i = first; i < end; i++) {
    Point ends[] = {start_of(brush, i), end_of(brush, i)};
    if (is_missing(ends[0]) || is_missing(ends[1])) continue;
    add_segment(brush->cairo, ends[0], ends[1]);
    for (size_t k = 0; k < COUNT_OF(ends) && capped; k++)
      add_segment(brush->cairo, (Point){ends[k].x - CAP_RADIUS, ends[k].y},
                  (Point){ends[k].x + CAP_RADIUS, ends[k].y});
  }
  cairo_set_line_width(brush->cairo, capped ? THIN_WIDTH : 1);
  cairo_set_line_cap(brush->cairo, CAIRO_LINE_CAP_SQUARE);
  cairo_stroke(brush->cairo);
}

static void paint_line(const Brush *brush, size_t first, size_t end) {
  static const double DASHES[] = {4, 2.5};
  for (size_t i = first - (first > 0); i < end; i++) {
    Point point = start_of(brush, i);
    if (is_missing(point))
      cairo_new_sub_path(brush->cairo);
    else
      cairo_line_to(brush->cairo, point.x, point.y);
  }
  bool dashed = brush->layer->kind == LAYER_DASHES;
  cairo_set_dash(brush->cairo, DASHES, dashed ? COUNT_OF(DASHES) : 0, 0);
  cairo_set_line_width(brush->cairo, dashed ? THIN_WIDTH : LINE_WIDTH);
  cairo_stroke(brush->cairo);
}

static void paint_markers(const Brush *brush, size_t first, size_t end) {
  const Layer *layer = brush->layer;
  // The more dots there are, the smaller each is, so that their density still shows.
  double crowding = fmax(fmin(1, pow((double)layer->count / 40, -0.15)), 0.3);
  double radius = layer->kind == LAYER_MARK ? 1.7 * MARKER_RADIUS : crowding * MARKER_RADIUS;
  for (size_t i = first; i < end; i++) {
    if (is_missing(start_of(brush, i))) continue;
    add_marker(brush->cairo, start_of(brush, i), layer->style, radius);
    if (layer->kind == LAYER_MARK) {
      set_colour(brush, 0, 1);
      cairo_set_line_width(brush->cairo, LINE_WIDTH);
      cairo_stroke_preserve(brush->cairo);
    }
    set_colour(brush, 1, layer->kind == LAYER_CLOUD ? 0.4 : 1);
    cairo_fill(brush->cairo);
  }
}

static void paint_items(const Brush *brush, size_t first, size_t end) {
  cairo_save(brush->cairo);
  cairo_new_path(brush->cairo);
  cairo_set_line_join(brush->cairo, CAIRO_LINE_JOIN_ROUND);
  set_colour(brush, 1, 1);
  switch (brush->layer->kind) {
  case LAYER_AREA:
  case LAYER_BARS: paint_rectangles(brush, first, end); break;
  case LAYER_OUTLINE:
  case LAYER_ERROR_BARS: paint_segments(brush, first, end); break;
  case LAYER_LINE:
  case LAYER_DASHES: paint_line(brush, first, end); break;
  case LAYER_SERIES: paint_line(brush, first, end); // fall through
  case LAYER_CLOUD:
  case LAYER_POINTS:
  case LAYER_MARK: paint_markers(brush, first, end); break;
  }
  cairo_restore(brush->cairo);
}

bool paint_layer(cairo_t *cairo, const Viewport *view, const Layer *layer, const Control *control,
                 Error *error) {
  for (size_t first = 0; first < layer->count; first += LONGEST_PATH) {
    if (!control_continue(control, error)) return false;
    paint_items(&(Brush){cairo, view, layer}, first, size_min(first + LONGEST_PATH, layer->count));
  }
  return true;
}

void paint_key(cairo_t *cairo, Box box, const Layer *layer) {
  static const double ACROSS[] = {0, 1}, MIDDLE[] = {0.5, 0.5};
  const Axis axis = {0};
  Viewport view = {box, {&axis, 0, 1}, {&axis, 0, 1}};
  Layer sample = {layer->kind, NULL, layer->style, 1, MIDDLE, MIDDLE, ACROSS + 1, ACROSS + 1};
  Layer line = {layer->kind, NULL, layer->style, 2, ACROSS, MIDDLE, NULL, NULL};
  if (layer->kind == LAYER_AREA || layer->kind == LAYER_BARS) sample.x = sample.y = ACROSS;
  if (layer->kind == LAYER_LINE || layer->kind == LAYER_DASHES) sample = line;
  if (layer->kind == LAYER_SERIES) {
    line.kind = LAYER_LINE;
    paint_items(&(Brush){cairo, &view, &line}, 0, line.count);
  }
  paint_items(&(Brush){cairo, &view, &sample}, 0, sample.count);
}
