#include "io/page.h"

#include <math.h>

#include "base/memory.h"

// Lengths, in points.
static const double TITLE_SIZE = 10.5, LABEL_SIZE = 9, SMALL_SIZE = 8; // of fonts
static const double LEADING = 1.5;                                     // a line, in font sizes
static const double MARGIN = 7, PANEL_GAP = 12, TICK_LENGTH = 3, TICK_GAP = 2.5;
static const double KEY_WIDTH = 16, KEY_HEIGHT = 7, KEY_GAP = 4, ENTRY_GAP = 12;
static const double TICK_SPACING = 42, SMALLEST_PANEL = 24;

static const double INK = 0.1, FAINT_INK = 0.4, GRID_GREY = 0.92;

typedef struct Page {
  cairo_t *cairo;
  const Figure *figure;
  size_t rows, columns;
  Box free;            // what the parts drawn so far have left
  Box first_panel;     // the others have the same size
  double heading;      // the height of the panels' titles
  double y_tick_room;  // for the ticks and their labels, beside the panels
  double x_tick_room;  // and below them
  bool upright_labels; // the x ticks' labels are too wide to lie side by side
} Page;

// ---- Text --------------------------------------------------------------------------------------

typedef struct Lettering {
  double size;
  double anchor; // 0 at the text's start, 0.5 in its middle, 1 at its end
  double room;   // longer text is set smaller; 0 for no limit
  bool upright, faint;
} Lettering;

static double text_length(cairo_t *cairo, const char *text, double size) {
  cairo_text_extents_t extents;
  cairo_set_font_size(cairo, size);
  cairo_text_extents(cairo, figure_label(text).text, &extents);
  return extents.x_advance;
}

// The line's middle, halfway up a digit, passes through (x, y).
static void draw_text(cairo_t *cairo, const char *text, double x, double y, Lettering style) {
  static const double HALF_DIGIT = 0.36;
  double length = text_length(cairo, text, style.size);
  double shrink = style.room > 0 && length > style.room ? style.room / length : 1;
  double grey = style.faint ? FAINT_INK : INK;
  cairo_save(cairo);
  cairo_set_source_rgb(cairo, grey, grey, grey);
  cairo_translate(cairo, x, y);
  if (style.upright) cairo_rotate(cairo, -M_PI / 2);
  cairo_scale(cairo, shrink, shrink);
  cairo_move_to(cairo, -style.anchor * length, HALF_DIGIT * style.size);
  cairo_show_text(cairo, figure_label(text).text);
  cairo_new_path(cairo);
  cairo_restore(cairo);
}

// ---- Around the panels -------------------------------------------------------------------------

// Takes one line off the top of the free room, and gives its middle.
static double take_line(Page *page, double size) {
  page->free.top += LEADING * size;
  page->free.height -= LEADING * size;
  return page->free.top - LEADING * size / 2;
}

static void draw_legend(Page *page) {
  Legend legend = figure_legend(page->figure);
  double right = page->free.left + page->free.width;
  double x = right;
  double y = 0;
  for (size_t i = 0; i < legend.count; i++) {
    const char *label = legend.layers[i]->label;
    double width = KEY_WIDTH + KEY_GAP + text_length(page->cairo, label, SMALL_SIZE);
    if (x + width > right) x = page->free.left, y = take_line(page, SMALL_SIZE);
    paint_key(page->cairo, (Box){x, y - KEY_HEIGHT / 2, KEY_WIDTH, KEY_HEIGHT}, legend.layers[i]);
    double start = x + KEY_WIDTH + KEY_GAP;
    draw_text(page->cairo, label, start, y, (Lettering){SMALL_SIZE, .room = right - start});
    x += width + ENTRY_GAP;
  }
  if (legend.count > 0) take_line(page, TICK_LENGTH);
}

static void draw_title_and_note(Page *page) {
  const Figure *figure = page->figure;
  Box *free = &page->free;
  if (figure->title) {
    double y = take_line(page, TITLE_SIZE) - TICK_GAP / 2;
    draw_text(page->cairo, figure->title, free->left, y,
              (Lettering){TITLE_SIZE, .room = free->width});
  }
  if (!figure->note) return;
  free->height -= LEADING * SMALL_SIZE;
  draw_text(page->cairo, figure->note, free->left + free->width,
            free->top + free->height + SMALL_SIZE,
            (Lettering){SMALL_SIZE, .anchor = 1, .room = free->width, .faint = true});
}

// ---- Layout ------------------------------------------------------------------------------------

static void count_cells(const Figure *figure, size_t *rows, size_t *columns) {
  *rows = *columns = 1;
  for (size_t i = 0; i < figure->panel_count; i++) {
    *rows = size_max(*rows, figure->panels[i].row + 1);
    *columns = size_max(*columns, figure->panels[i].column + 1);
  }
}

// Widths suit a journal: one panel fills most of a line of text, and two or three fill it all.
Box page_box(const Figure *figure) {
  size_t rows = 0;
  size_t columns = 0;
  count_cells(figure, &rows, &columns);
  double width = columns == 1 ? 5 : fmax(6.5, 1.5 * (double)columns);
  double height = columns == 1 ? 1.2 + 2.4 * (double)rows : 1 + 0.75 * width / columns * rows;
  if (figure->panels->y->hidden) height = 1.6;
  if (figure->width > 0) width = figure->width, height = figure->height;
  return (Box){0, 0, round(width * POINTS_PER_INCH), round(height * POINTS_PER_INCH)};
}

static double widest_label(cairo_t *cairo, const Ticks *ticks) {
  double widest = 0;
  for (size_t i = 0; i < ticks->count; i++)
    widest = fmax(widest, text_length(cairo, ticks->items[i].label, SMALL_SIZE));
  return widest;
}

static void y_ticks(const Page *page, const Scale *scale, Ticks *ticks) {
  scale_ticks(scale, page->free.height / page->rows / TICK_SPACING, ticks);
}

// Takes fewer ticks if their labels would touch. False if they still do.
static bool x_ticks(const Page *page, const Scale *scale, Ticks *ticks) {
  double width = page->first_panel.width;
  for (int wanted = (int)(width / TICK_SPACING);; wanted--) {
    scale_ticks(scale, wanted, ticks);
    double closest = 1;
    for (size_t i = 1; i < ticks->count; i++)
      closest = fmin(closest, ticks->items[i].position - ticks->items[i - 1].position);
    if (widest_label(page->cairo, ticks) + KEY_GAP <= closest * width) return true;
    if (wanted <= 1) return false;
  }
}

static void fit_across(Page *page) {
  const Figure *figure = page->figure;
  Ticks ticks;
  for (size_t i = 0; i < figure->panel_count; i++) {
    if (figure->panels[i].title) page->heading = LEADING * LABEL_SIZE;
    if (figure->panels[i].column > 0) continue;
    Scale scale = scale_fit(figure, figure->panels[i].y);
    y_ticks(page, &scale, &ticks);
    page->y_tick_room = fmax(page->y_tick_room, widest_label(page->cairo, &ticks));
  }
  page->y_tick_room += TICK_LENGTH + TICK_GAP;
  double left = figure->panels->y->hidden ? MARGIN : LEADING * LABEL_SIZE + page->y_tick_room;
  // The last tick's label may overhang on the right.
  page->free.left += left;
  page->free.width -= left + MARGIN;
  page->first_panel.left = page->free.left;
  page->first_panel.width = (page->free.width + PANEL_GAP) / page->columns - PANEL_GAP;
}

static void fit_down(Page *page) {
  const Figure *figure = page->figure;
  double widest = 0;
  Ticks ticks;
  for (size_t i = 0; i < figure->panel_count; i++) {
    if (figure->panels[i].row + 1 < page->rows) continue;
    Scale scale = scale_fit(figure, figure->panels[i].x);
    page->upright_labels |= !x_ticks(page, &scale, &ticks);
    widest = fmax(widest, widest_label(page->cairo, &ticks));
  }
  double labels = page->upright_labels ? fmin(widest, page->free.height / 3) : SMALL_SIZE;
  page->x_tick_room = TICK_LENGTH + TICK_GAP + labels;
  double height = page->free.height - page->x_tick_room - LEADING * LABEL_SIZE;
  page->first_panel.top = page->free.top + page->heading;
  page->first_panel.height = (height + PANEL_GAP) / page->rows - PANEL_GAP - page->heading;
}

// ---- Panels ------------------------------------------------------------------------------------

static void draw_rule(cairo_t *cairo, double x, double y, double right, double down, double grey) {
  cairo_set_source_rgb(cairo, grey, grey, grey);
  cairo_move_to(cairo, x, y);
  cairo_rel_line_to(cairo, right, down);
  cairo_stroke(cairo);
}

static bool is_lowest(const Figure *figure, const Panel *panel) {
  for (size_t i = 0; i < figure->panel_count; i++)
    if (figure->panels[i].column == panel->column && figure->panels[i].row > panel->row)
      return false;
  return true;
}

// Panels in one column share their x axis, and those in one row their y axis, so only the outer
// ones are labelled.
static void draw_x_axis(const Page *page, const Viewport *view, bool labelled) {
  double bottom = viewport_y(view, 0);
  double below = bottom + TICK_LENGTH + TICK_GAP;
  Lettering flat = {SMALL_SIZE, .anchor = 0.5};
  Lettering upright = {SMALL_SIZE, 1, page->x_tick_room - TICK_LENGTH - TICK_GAP, .upright = true};
  Ticks ticks;
  x_ticks(page, &view->x, &ticks);
  for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++) {
    double x = viewport_x(view, tick->position);
    draw_rule(page->cairo, x, bottom, 0, -view->box.height, GRID_GREY);
    draw_rule(page->cairo, x, bottom, 0, TICK_LENGTH, FAINT_INK);
    if (labelled && page->upright_labels) draw_text(page->cairo, tick->label, x, below, upright);
    if (labelled && !page->upright_labels)
      draw_text(page->cairo, tick->label, x, below + SMALL_SIZE / 2, flat);
  }
  if (labelled)
    draw_text(page->cairo, view->x.axis->label, viewport_x(view, 0.5),
              bottom + page->x_tick_room + LABEL_SIZE,
              (Lettering){LABEL_SIZE, .anchor = 0.5, .room = view->box.width});
}

static void draw_y_axis(const Page *page, const Viewport *view, bool labelled) {
  double left = view->box.left;
  Ticks ticks;
  y_ticks(page, &view->y, &ticks);
  for (const Tick *tick = ticks.items; tick < ticks.items + ticks.count; tick++) {
    double y = viewport_y(view, tick->position);
    draw_rule(page->cairo, left, y, view->box.width, 0, GRID_GREY);
    draw_rule(page->cairo, left, y, -TICK_LENGTH, 0, FAINT_INK);
    if (labelled)
      draw_text(page->cairo, tick->label, left - TICK_LENGTH - TICK_GAP, y,
                (Lettering){SMALL_SIZE, .anchor = 1});
  }
  if (labelled)
    draw_text(page->cairo, view->y.axis->label, left - page->y_tick_room - LABEL_SIZE,
              viewport_y(view, 0.5),
              (Lettering){LABEL_SIZE, 0.5, view->box.height, .upright = true});
}

static bool draw_panel(const Page *page, const Panel *panel, const Control *control, Error *error) {
  cairo_t *cairo = page->cairo;
  Box box = page->first_panel;
  box.left += (box.width + PANEL_GAP) * panel->column;
  box.top += (box.height + PANEL_GAP + page->heading) * panel->row;
  Viewport view = {box, scale_fit(page->figure, panel->x), scale_fit(page->figure, panel->y)};
  draw_x_axis(page, &view, is_lowest(page->figure, panel));
  draw_y_axis(page, &view, panel->column == 0);
  draw_text(cairo, panel->title, viewport_x(&view, 0.5), box.top - page->heading / 2,
            (Lettering){LABEL_SIZE, .anchor = 0.5, .room = box.width});
  cairo_save(cairo);
  cairo_rectangle(cairo, box.left, box.top, box.width, box.height);
  cairo_clip(cairo);
  for (size_t i = 0; i < panel->layer_count; i++)
    if (!paint_layer(cairo, &view, &panel->layers[i], control, error)) return false;
  cairo_restore(cairo);
  cairo_set_source_rgb(cairo, FAINT_INK, FAINT_INK, FAINT_INK);
  cairo_rectangle(cairo, box.left, box.top, box.width, box.height);
  cairo_stroke(cairo);
  return true;
}

bool page_draw(cairo_t *cairo, const Figure *figure, const Control *control, Error *error) {
  Box box = page_box(figure);
  Page page = {cairo, figure,
               .free = {MARGIN, MARGIN, box.width - 2 * MARGIN, box.height - 2 * MARGIN}};
  count_cells(figure, &page.rows, &page.columns);
  cairo_set_source_rgb(cairo, 1, 1, 1);
  cairo_paint(cairo);
  cairo_set_line_width(cairo, 0.6);
  fit_across(&page);
  draw_title_and_note(&page);
  draw_legend(&page);
  fit_down(&page);
  if (page.first_panel.width < SMALLEST_PANEL || page.first_panel.height < SMALLEST_PANEL) {
    error_set(error, "the picture is too small for its panels and labels");
    return error_help(error, "give a larger `size`, in inches");
  }
  for (size_t i = 0; i < figure->panel_count; i++)
    if (!draw_panel(&page, &figure->panels[i], control, error)) return false;
  return true;
}
