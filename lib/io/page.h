// A figure laid out on a page: its title, legend, panels, axes and note.
#pragma once

#include "io/paint.h"

enum { POINTS_PER_INCH = 72 };

Box page_box(const Figure *figure);

// Uses the context's font.
bool page_draw(cairo_t *cairo, const Figure *figure, const Control *control, Error *error);
