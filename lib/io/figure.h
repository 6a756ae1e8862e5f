// A picture as plain data: panels, each with two axes and some layers. chart.h makes the usual
// ones, and the functions below draw any of them.
#pragma once

#include "base/control.h"
#include "base/text.h"

// Panels that point at the same axis share its range.
typedef struct Axis {
  const char *label;
  bool log;
  bool whole;                    // ticks stand only at whole numbers
  bool from_zero;                // the range starts exactly at 0, unless some data lie below
  bool hidden;                   // it has no ticks
  double lower, upper;           // equal for a range that fits the data
  const char *const *categories; // if not NULL, the names of the positions 1, 2, ...
  size_t category_count;
} Axis;

typedef enum LayerKind {
  LAYER_AREA,       // rectangles from (x, y) to (x_end, y_end) that form one region
  LAYER_OUTLINE,    // segments from (x, y) to (x_end, y_end) around an area
  LAYER_BARS,       // separate rectangles
  LAYER_CLOUD,      // many faint dots
  LAYER_LINE,       // through the points, broken at each NaN
  LAYER_DASHES,     // a dashed line
  LAYER_ERROR_BARS, // at x, from y to y_end
  LAYER_POINTS,     // a marker at each point
  LAYER_SERIES,     // a line with markers
  LAYER_MARK,       // a large marker
} LayerKind;

// A style picks a colour and a marker: one of these, or the number of a series.
enum { STYLE_MAIN, STYLE_ACCENT, STYLE_COUNT = 24, STYLE_NEUTRAL = STYLE_COUNT };

// An infinite coordinate lies beyond the panel's edge.
typedef struct Layer {
  LayerKind kind;
  const char *label; // for the legend; may be NULL
  size_t style;
  size_t count;
  const double *x, *y;
  const double *x_end, *y_end; // NULL unless the kind has them
} Layer;

typedef struct Panel {
  const char *title; // may be NULL
  size_t row, column;
  const Axis *x, *y;
  const Layer *layers; // from back to front
  size_t layer_count;
} Panel;

typedef struct Figure {
  const char *title, *note; // above and below; each may be NULL
  const Panel *panels;
  size_t panel_count;
  double width, height; // in inches; 0 for a size that suits the panels
} Figure;

// The legend lists each distinct label once, in order.
typedef struct Legend {
  const Layer *layers[STYLE_COUNT];
  size_t count;
} Legend;

Legend figure_legend(const Figure *figure);

// A user's text made fit for one line: without control characters, and cut short if very long.
typedef struct Label {
  char text[256];
} Label;

Label figure_label(const char *text);

typedef enum PictureFormat { PICTURE_SVG, PICTURE_PNG, PICTURE_PDF } PictureFormat;

// The format that a file name's ending asks for.
bool picture_format(const char *path, PictureFormat *format, Error *error);

// Appends the bytes of a picture file.
bool figure_to_picture(const Figure *figure, PictureFormat format, const Control *control,
                       Text *out, Error *error);

// Appends lines of UTF-8 for a terminal.
bool figure_to_text(const Figure *figure, const Control *control, Text *out, Error *error);
