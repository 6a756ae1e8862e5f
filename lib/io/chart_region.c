// Confidence regions: a grid's accepted cells, filled and outlined.
#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "io/chart_parts.h"

enum { MOST_SIDES = 12 };
static const double FRAME_MARGIN = 0.04; // of the distance between the bounds

typedef struct Square {
  double column, row; // from 1
} Square;

// The distinct cells of one projection, sorted by row and then by column.
typedef struct Shadow {
  const RegionSide *across, *up;
  Square *squares;
  size_t count;
} Shadow;

typedef struct Shapes {
  double *x, *y, *x_end, *y_end;
  size_t count;
} Shapes;

static int compare_squares(const void *left, const void *right) {
  const Square *a = left;
  const Square *b = right;
  if (a->row != b->row) return a->row < b->row ? -1 : 1;
  return (a->column > b->column) - (a->column < b->column);
}

static bool project(Chart *chart, Shadow *shadow, size_t cell_count) {
  Square *squares = ARENA_NEW(chart->arena, Square, cell_count, chart->error);
  if (!squares) return false;
  for (size_t i = 0; i < cell_count; i++)
    squares[i] =
        (Square){shadow->across->indices[i], shadow->up->indices ? shadow->up->indices[i] : 1};
  qsort(squares, cell_count, sizeof *squares, compare_squares);
  shadow->squares = squares;
  for (size_t i = 0; i < cell_count; i++)
    if (i == 0 || compare_squares(&squares[i], &squares[shadow->count - 1]) != 0)
      squares[shadow->count++] = squares[i];
  return true;
}

static bool holds(const Shadow *shadow, double column, double row) {
  return bsearch(&(Square){column, row}, shadow->squares, shadow->count, sizeof(Square),
                 compare_squares);
}

// The edge after `cells` cells.
static double edge(const RegionSide *side, double cells) {
  double share = cells / (double)side->cells;
  return (1 - share) * side->lower + share * side->upper;
}

static Shapes new_shapes(Chart *chart, size_t most) {
  return (Shapes){chart_numbers(chart, most), chart_numbers(chart, most),
                  chart_numbers(chart, most), chart_numbers(chart, most), 0};
}

static void add_shape(Shapes *shapes, const Shadow *shadow, Square from, Square to) {
  size_t i = shapes->count++;
  shapes->x[i] = edge(shadow->across, from.column);
  shapes->y[i] = edge(shadow->up, from.row);
  shapes->x_end[i] = edge(shadow->across, to.column);
  shapes->y_end[i] = edge(shadow->up, to.row);
}

// One rectangle per run of cells in a row, and a segment wherever a cell has no neighbour.
static void trace(const Shadow *shadow, Shapes *area, Shapes *outline) {
  double start = 0;
  for (size_t i = 0; i < shadow->count; i++) {
    double x = shadow->squares[i].column;
    double y = shadow->squares[i].row;
    if (!holds(shadow, x - 1, y)) {
      start = x - 1;
      add_shape(outline, shadow, (Square){x - 1, y - 1}, (Square){x - 1, y});
    }
    if (!holds(shadow, x + 1, y)) {
      add_shape(area, shadow, (Square){start, y - 1}, (Square){x, y});
      add_shape(outline, shadow, (Square){x, y - 1}, (Square){x, y});
    }
    if (!holds(shadow, x, y - 1))
      add_shape(outline, shadow, (Square){x - 1, y - 1}, (Square){x, y - 1});
    if (!holds(shadow, x, y + 1)) add_shape(outline, shadow, (Square){x - 1, y}, (Square){x, y});
  }
}

static Layer layer_of(LayerKind kind, const char *label, const Shapes *shapes) {
  return (Layer){kind,      label,     STYLE_MAIN,    shapes->count,
                 shapes->x, shapes->y, shapes->x_end, shapes->y_end};
}

static bool fill_panel(Chart *chart, Panel *panel, Shadow shadow, size_t cell_count, double alpha) {
  if (!project(chart, &shadow, cell_count)) return false;
  Shapes area = new_shapes(chart, shadow.count);
  Shapes outline = new_shapes(chart, 4 * shadow.count);
  if (chart->arena->failed) return false;
  trace(&shadow, &area, &outline);
  const char *label =
      chart_text(chart, "%s%% confidence region%s", number_rounded(100 * (1 - alpha), 6).text,
                 cell_count == 0 ? ": no cell is accepted" : "");
  panel->layers = CHART_COPY(chart, Layer, layer_of(LAYER_AREA, label, &area),
                             layer_of(LAYER_OUTLINE, NULL, &outline));
  panel->layer_count = 2;
  return true;
}

// A region runs into the frame exactly where the grid's bounds cut it off.
static Axis axis_of(const RegionSide *side) {
  double margin = FRAME_MARGIN * (side->upper - side->lower);
  return (Axis){side->name, .whole = side->whole,
                .lower = side->lower - (side->cut_below ? 0 : margin),
                .upper = side->upper + (side->cut_above ? 0 : margin)};
}

static bool chart_strip(Chart *chart, const RegionSide *side, size_t cell_count, double alpha) {
  const RegionSide band = {.lower = 1, .upper = 3, .cells = 1};
  Panel panel = {.x = chart_axis(chart, axis_of(side), &chart->x),
                 .y = CHART_COPY(chart, Axis, {.hidden = true, .lower = 0, .upper = 4})};
  return fill_panel(chart, &panel, (Shadow){.across = side, .up = &band}, cell_count, alpha) &&
         chart_finish(chart, &panel, 1);
}

bool chart_region(Chart *chart, const RegionSide *sides, size_t side_count, size_t cell_count,
                  double alpha) {
  if (side_count == 0 || side_count > MOST_SIDES) {
    error_set(chart->error, "a picture shows 1 to %d parameters, but this grid has %zu", MOST_SIDES,
              side_count);
    return error_help(chart->error, "choose some with `grid_projection`");
  }
  if (side_count == 1) return chart_strip(chart, sides, cell_count, alpha);
  Axis *axes = ARENA_NEW(chart->arena, Axis, side_count, chart->error);
  if (!axes) return false;
  for (size_t j = 0; j < side_count; j++) axes[j] = axis_of(&sides[j]);
  size_t count = 0;
  Panel *panels = chart_pairs(chart, axes, side_count, &count);
  for (size_t i = 0; i < count && panels; i++) {
    Shadow shadow = {.across = &sides[panels[i].column], .up = &sides[panels[i].row + 1]};
    if (!fill_panel(chart, &panels[i], shadow, cell_count, alpha)) return false;
  }
  return panels && chart_finish(chart, panels, count);
}
