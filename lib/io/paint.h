// Layers drawn with Cairo. Lengths are in points, and y runs down the page.
#pragma once

#include <cairo/cairo.h>

#include "io/scale.h"

typedef struct Box {
  double left, top, width, height;
} Box;

// Where a panel's data go.
typedef struct Viewport {
  Box box;
  Scale x, y;
} Viewport;

static inline double viewport_x(const Viewport *view, double position) {
  return view->box.left + position * view->box.width;
}

static inline double viewport_y(const Viewport *view, double position) {
  return view->box.top + (1 - position) * view->box.height;
}

// Fails only when interrupted; Cairo keeps its own failures in the context.
bool paint_layer(cairo_t *cairo, const Viewport *view, const Layer *layer, const Control *control,
                 Error *error);

// A sample of the layer, for the legend.
void paint_key(cairo_t *cairo, Box box, const Layer *layer);
