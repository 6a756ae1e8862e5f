// Tables as lines with error bars: one line per value of one column, one panel per value of
// another.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "io/chart_parts.h"

enum { MOST_PANELS = 36, MOST_JOINED_POINTS = 100, LEVEL_DIGITS = 10 };
static const double STANDARD_ERRORS = 2; // on each side of a mean
static const double DODGE_WIDTH = 0.4; // the part of a category's room that its series spread over

// ---- Levels ------------------------------------------------------------------------------------

// A column's distinct values: numbers in rising order, and strings as they first appear.
typedef struct Levels {
  size_t count;
  size_t *of_row;    // each row's level
  size_t *first_row; // of each level
} Levels;

static int compare_numbers(double a, double b) {
  return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int compare_values(const Column *column, size_t a, size_t b) {
  return column->strings ? strcmp(column->strings[a], column->strings[b])
                         : compare_numbers(column->numbers[a], column->numbers[b]);
}

static int compare_rows(const void *left, const void *right, void *column) {
  size_t a = *(const size_t *)left;
  size_t b = *(const size_t *)right;
  int order = compare_values(column, a, b);
  return order ? order : (a > b) - (a < b);
}

static size_t *sorted_rows(Chart *chart, const Column *column, size_t rows) {
  size_t *order = ARENA_NEW(chart->arena, size_t, rows, chart->error);
  for (size_t i = 0; i < rows && order; i++) order[i] = i;
  if (order) qsort_r(order, rows, sizeof *order, compare_rows, (void *)column);
  return order;
}

// No column counts as one with a single value.
static bool find_levels(Chart *chart, const Column *column, size_t rows, Levels *levels) {
  *levels = (Levels){!column, ARENA_NEW(chart->arena, size_t, rows, chart->error),
                     ARENA_NEW(chart->arena, size_t, rows + 1, chart->error)};
  if (!levels->of_row || !levels->first_row) return false;
  if (!column) return true;
  size_t *order = sorted_rows(chart, column, rows);
  size_t *leader = ARENA_NEW(chart->arena, size_t, rows, chart->error);
  if (!order || !leader) return false;
  for (size_t k = 0; k < rows; k++)
    leader[order[k]] = k > 0 && compare_values(column, order[k - 1], order[k]) == 0
                           ? leader[order[k - 1]]
                           : order[k];
  for (size_t k = 0; k < rows; k++) {
    size_t row = column->strings ? k : order[k];
    if (leader[row] == row) levels->first_row[levels->of_row[row] = levels->count++] = row;
    levels->of_row[row] = levels->of_row[leader[row]];
  }
  return true;
}

static const char *level_name(Chart *chart, const Column *column, size_t row) {
  if (column->strings) return column->strings[row];
  double x = column->numbers[row];
  if (column->logical) return chart_text(chart, "%s = %s", column->name, x != 0 ? "true" : "false");
  return chart_text(chart, "%s = %s", column->name, number_rounded(x, LEVEL_DIGITS).text);
}

// ---- Roles -------------------------------------------------------------------------------------

// The column of numbers whose name is `stem` and then `ending`, or NULL.
static const Column *companion(const Table *table, const char *stem, const char *ending) {
  for (const Column *column = table->columns; column < table->columns + table->column_count;
       column++)
    if (column->numbers && strncmp(column->name, stem, strlen(stem)) == 0 &&
        strcmp(column->name + strlen(stem), ending) == 0)
      return column;
  return NULL;
}

static bool has_role(const Roles *roles, const Column *column) {
  for (size_t i = 0; i < roles->y_count; i++)
    if (roles->y[i] == column) return true;
  return column == roles->x || column == roles->color || column == roles->panel;
}

// Gives the role, if it is open, to the free setting that varies most.
static bool cast_setting(Chart *chart, const Table *settings, Roles *roles, const Column **role) {
  const Column *best = NULL;
  size_t most = 1;
  for (size_t j = 0; j < settings->column_count && !*role; j++) {
    Levels levels;
    if (has_role(roles, &settings->columns[j])) continue;
    if (!find_levels(chart, &settings->columns[j], settings->row_count, &levels)) return false;
    if (levels.count > most) best = &settings->columns[j], most = levels.count;
  }
  if (best) *role = best;
  return true;
}

static const Column *first_free(const Table *table, size_t start, const Roles *roles,
                                bool numeric) {
  for (size_t j = start; j < table->column_count; j++)
    if (!has_role(roles, &table->columns[j]) && (table->columns[j].numbers || !numeric))
      return &table->columns[j];
  return NULL;
}

bool chart_choose_roles(Chart *chart, const Table *table, Roles *roles) {
  Table settings = {table->columns, 0, table->row_count};
  while (settings.column_count < table->column_count &&
         !companion(table, table->columns[settings.column_count].name, "_se"))
    settings.column_count++;
  if (settings.column_count == table->column_count) settings.column_count = 0;
  if (!cast_setting(chart, &settings, roles, &roles->x) ||
      !cast_setting(chart, &settings, roles, roles->y_count > 1 ? &roles->panel : &roles->color) ||
      !cast_setting(chart, &settings, roles, &roles->panel) ||
      !cast_setting(chart, &settings, roles, &roles->color))
    return false;
  if (!roles->x) roles->x = first_free(table, 0, roles, false);
  const Column *y = first_free(table, settings.column_count, roles, true);
  if (roles->y_count == 0 && y) {
    roles->y = arena_copy(chart->arena, &y, 1, sizeof y, chart->error);
    roles->y_count = 1;
  }
  if (roles->x && roles->y_count > 0) return roles->y != NULL;
  error_set(chart->error, "a table needs one column for x and a column of numbers for y");
  return error_help(chart->error, "for a histogram of one column, plot that column alone");
}

// ---- Lines -------------------------------------------------------------------------------------

typedef struct Plan {
  Chart *chart;
  const Table *table;
  const Roles *roles;
  Levels x, colors, panels;
  size_t *order; // of the rows, by x
  size_t series_count;
} Plan;

static const char *series_label(const Plan *plan, const Column *y, size_t color) {
  const Roles *roles = plan->roles;
  if (!roles->color) return roles->y_count > 1 ? y->name : NULL;
  const char *level = level_name(plan->chart, roles->color, plan->colors.first_row[color]);
  return level && roles->y_count > 1 ? chart_text(plan->chart, "%s, %s", y->name, level) : level;
}

static double x_of(const Plan *plan, size_t row, size_t style) {
  if (plan->roles->x->numbers) return plan->roles->x->numbers[row];
  double share = ((double)style + 0.5) / (double)plan->series_count;
  return (double)plan->x.of_row[row] + 1 + DODGE_WIDTH * (share - 0.5);
}

// Lists the rows of one series by x, or only counts them if `rows` is NULL.
static size_t select_rows(const Plan *plan, size_t panel, size_t color, size_t *rows) {
  size_t count = 0;
  for (size_t k = 0; k < plan->table->row_count; k++) {
    size_t row = plan->order[k];
    if (plan->panels.of_row[row] != panel || plan->colors.of_row[row] != color) continue;
    if (rows) rows[count] = row;
    count++;
  }
  return count;
}

static Layer error_bars(const Plan *plan, const Column *y, const size_t *rows, const Layer *line) {
  const Table *table = plan->table;
  const Column *se = companion(table, y->name, "_se");
  const Column *lower = companion(table, y->name, "_lower");
  const Column *upper = companion(table, y->name, "_upper");
  if (!lower && !upper && plan->roles->y_count == 1)
    lower = companion(table, "", "lower"), upper = companion(table, "", "upper");
  size_t count = se || (lower && upper) ? line->count : 0;
  double *from = chart_numbers(plan->chart, count);
  double *to = chart_numbers(plan->chart, count);
  for (size_t i = 0; i < count && from && to; i++) {
    double reach = se ? STANDARD_ERRORS * se->numbers[rows[i]] : 0;
    from[i] = se ? line->y[i] - reach : lower->numbers[rows[i]];
    to[i] = se ? line->y[i] + reach : upper->numbers[rows[i]];
    if (from[i] > to[i]) from[i] = NAN; // an empty interval
  }
  if (se) plan->chart->figure.note = "Bars reach two standard errors each way.";
  return (Layer){LAYER_ERROR_BARS, NULL, line->style, count, line->x, from, NULL, to};
}

// Fills two layers: the error bars, then the points. These are joined if they are few, and x is a
// number that does not repeat.
static bool add_series(const Plan *plan, size_t panel, size_t style, Layer *layers) {
  Chart *chart = plan->chart;
  const Column *column = plan->roles->y[style / plan->colors.count];
  size_t color = style % plan->colors.count;
  size_t count = select_rows(plan, panel, color, NULL);
  size_t *rows = ARENA_NEW(chart->arena, size_t, count, chart->error);
  double *x = chart_numbers(chart, count);
  double *y = chart_numbers(chart, count);
  if (!rows || !x || !y) return false;
  select_rows(plan, panel, color, rows);
  bool joined = plan->roles->x->numbers && count <= MOST_JOINED_POINTS;
  for (size_t i = 0; i < count; i++) {
    x[i] = x_of(plan, rows[i], style);
    y[i] = column->numbers[rows[i]];
    joined = joined && (i == 0 || x[i] != x[i - 1]);
  }
  layers[1] = (Layer){joined ? LAYER_SERIES : LAYER_POINTS,
                      series_label(plan, column, color),
                      style,
                      count,
                      .x = x,
                      .y = y};
  layers[0] = error_bars(plan, column, rows, &layers[1]);

  return true;
}

static const Axis *x_axis(const Plan *plan) {
  const Column *column = plan->roles->x;
  Axis axis = {column->name, .whole = true};
  for (size_t i = 0; i < plan->table->row_count && column->numbers; i++)
    axis.whole = axis.whole && column->numbers[i] == trunc(column->numbers[i]);
  if (column->strings) {
    const char **names =
        ARENA_NEW(plan->chart->arena, const char *, plan->x.count, plan->chart->error);
    for (size_t i = 0; i < plan->x.count && names; i++)
      names[i] = column->strings[plan->x.first_row[i]];
    axis.categories = names;
    axis.category_count = plan->x.count;
  }
  return chart_axis(plan->chart, axis, &plan->chart->x);
}

static bool make_plan(Plan *plan) {
  Chart *chart = plan->chart;
  const Roles *roles = plan->roles;
  size_t rows = plan->table->row_count;
  if (rows == 0) return error_set(chart->error, "the table has no rows to draw");
  for (size_t i = 0; i < roles->y_count; i++)
    if (!roles->y[i]->numbers)
      return error_set(chart->error, "`y` needs numbers, but `%s` holds strings",
                       roles->y[i]->name);
  plan->order = sorted_rows(chart, roles->x, rows);
  if (!plan->order || !find_levels(chart, roles->x, rows, &plan->x) ||
      !find_levels(chart, roles->color, rows, &plan->colors) ||
      !find_levels(chart, roles->panel, rows, &plan->panels))
    return false;
  plan->series_count = roles->y_count * plan->colors.count;
  if (plan->series_count <= STYLE_COUNT && plan->panels.count <= MOST_PANELS) return true;
  error_set(chart->error, "this needs %zu line%s in %zu panel%s, but the limits are %d and %d",
            plan->series_count, text_plural(plan->series_count), plan->panels.count,
            text_plural(plan->panels.count), STYLE_COUNT, MOST_PANELS);
  return error_help(chart->error, "name columns with fewer values as `color` and `panel`");
}

bool chart_lines(Chart *chart, const Table *table, const Roles *roles) {
  Plan plan = {.chart = chart, .table = table, .roles = roles};
  if (!make_plan(&plan)) return false;
  const Axis *x = x_axis(&plan);
  Axis own_y = {.label = roles->y_count == 1 ? roles->y[0]->name : NULL};
  const Axis *y = chart_axis(chart, own_y, &chart->y);
  size_t count = plan.panels.count;
  size_t columns = count <= 3 ? count : (size_t)ceil(sqrt((double)count));
  Panel panels[MOST_PANELS];
  for (size_t i = 0; i < count; i++) {
    Layer layers[2 * STYLE_COUNT];
    for (size_t style = 0; style < plan.series_count; style++)
      if (!add_series(&plan, i, style, &layers[2 * style])) return false;
    panels[i] = chart_panel(chart, x, y, layers, 2 * plan.series_count);
    panels[i].row = i / columns;
    panels[i].column = i % columns;
    if (roles->panel) panels[i].title = level_name(chart, roles->panel, plan.panels.first_row[i]);
  }
  return chart_finish(chart, panels, count);
}
