#include "io/layout.h"

#include <math.h>
#include <string.h>
#include <strings.h>

// Whole numbers in this range can head a column.
enum { FIRST_YEAR = 1800, LAST_YEAR = 2200 };

// How far a printed total may lie from the sum of the printed rows, as a share of itself.
static const double TOTAL_TOLERANCE = 1e-3;

static const Record *record_at(const Sheet *sheet, size_t row) {
  return &sheet->records.items[row];
}

static CellKind kind_at(const Sheet *sheet, size_t row, size_t column) {
  return sheet_cell(sheet, row, column)->kind;
}

// ---- Titles ------------------------------------------------------------------------------------

// Spreadsheets pad rows with separators, so the width is that of the cells in use.
static size_t table_width(const Sheet *sheet) {
  size_t usual = sheet_usual_count(sheet);
  size_t width = 1;
  for (size_t row = 0; row < sheet->records.count; row++)
    if (record_at(sheet, row)->count == usual)
      width = size_max(width, record_at(sheet, row)->filled);
  return width;
}

static bool fits(const Record *record, size_t width) {
  return record->count >= width && record->filled <= width;
}

static bool wrong_width(const Sheet *sheet, size_t row, size_t width, Error *error) {
  const Record *record = record_at(sheet, row);
  size_t count = record->count < width ? record->count : record->filled;
  sheet_error(sheet->input, record->line, error, "this row has %zu field%s, but the table has %zu",
              count, text_plural(count), width);
  return error_help(error, "mend the row; or give the separator as `sep`, the number of lines "
                           "above the table as `skip`, or its number of rows as `rows`");
}

static size_t count_values(const Sheet *sheet, size_t row) {
  size_t values = 0;
  for (size_t j = 0; j < record_at(sheet, row)->filled; j++)
    values += kind_at(sheet, row, j) != CELL_BLANK;
  return values;
}

static size_t first_value(const Sheet *sheet, size_t row) {
  size_t column = 0;
  while (column < record_at(sheet, row)->filled && kind_at(sheet, row, column) == CELL_BLANK)
    column++;
  return column;
}

static bool touches_next(const Sheet *sheet, size_t row) {
  return record_at(sheet, row + 1)->gap == 0;
}

// Whether some column has text in this row and a number in the next.
static bool has_text_over_number(const Sheet *sheet, size_t row) {
  for (size_t j = 0; row + 1 < sheet->records.count && j < record_at(sheet, row)->filled; j++)
    if (kind_at(sheet, row, j) == CELL_TEXT && cell_is_number(sheet_cell(sheet, row + 1, j)))
      return true;
  return false;
}

// A title starts with text, and either has another width than the table or leaves most of it empty.
static bool is_title(const Sheet *sheet, size_t row, size_t width) {
  if (row + 1 == sheet->records.count) return false;
  size_t start = first_value(sheet, row);
  if (kind_at(sheet, row, start) != CELL_TEXT) return false;
  if (!fits(record_at(sheet, row), width)) return true;
  // Only a title would fill one cell of many and stand apart.
  bool stands_apart = width > 2 && count_values(sheet, row) == 1 && !touches_next(sheet, row);
  if (has_text_over_number(sheet, row) && !stands_apart) return false;
  if (width == 1) return !touches_next(sheet, row) && has_text_over_number(sheet, row + 1);
  // A lone name after an empty corner heads a column beside row names.
  return 2 * count_values(sheet, row) <= width && start + 1 < width;
}

// ---- The header --------------------------------------------------------------------------------

static bool is_year(const Cell *cell) {
  return cell->kind == CELL_NUMBER && cell->value >= FIRST_YEAR && cell->value <= LAST_YEAR;
}

// Whether the row's cells from `start` on are `from`, `from` + 1, and so on.
static bool counts_up(const Sheet *sheet, size_t row, size_t start, size_t width, double from) {
  for (size_t j = start; j < width; j++)
    if (kind_at(sheet, row, j) != CELL_NUMBER ||
        sheet_cell(sheet, row, j)->value != from + (double)(j - start))
      return false;
  return start < width;
}

// Whether each number in a row reads better as a name: it is quoted where the one below is not, or
// it is a year above something else.
static bool numbers_are_names(const Sheet *sheet, size_t row, size_t width, bool is_labelled) {
  bool has_next = row + 1 < sheet->records.count;
  for (size_t j = 0; j < width; j++) {
    const Cell *cell = sheet_cell(sheet, row, j);
    if (!cell_is_number(cell)) continue;
    if (!has_next) return false;
    const Cell *below = sheet_cell(sheet, row + 1, j);
    bool set_apart = cell->quoted && !below->quoted && !strchr(sheet_text(sheet, cell), ',');
    if (!set_apart && !(is_labelled && is_year(cell) && !is_year(below))) return false;
  }
  return true;
}

typedef enum Verdict { VERDICT_HEADER, VERDICT_DATA, VERDICT_UNSURE } Verdict;

// pandas names columns 0, 1, 2, ... unless told otherwise.
static bool may_be_default_names(const Sheet *sheet, size_t row, size_t width) {
  if (row + 1 == sheet->records.count || !counts_up(sheet, row, 0, width, 0)) return false;
  return width > 1 || kind_at(sheet, row + 1, 0) != CELL_NUMBER;
}

static bool are_years_above_other_numbers(const Sheet *sheet, size_t row, size_t width) {
  for (size_t j = 0; j < width; j++)
    if (!is_year(sheet_cell(sheet, row, j)) || is_year(sheet_cell(sheet, row + 1, j))) return false;
  return width > 1;
}

static Verdict judge_first_row(const Sheet *sheet, size_t row, size_t width) {
  bool has_name = false;
  for (size_t j = 0; j < width; j++) {
    const Cell *cell = sheet_cell(sheet, row, j);
    has_name |= cell->kind == CELL_TEXT || cell->quoted;
  }
  size_t start = first_value(sheet, row);
  bool has_next = row + 1 < sheet->records.count;
  bool empty_corner = has_next && first_value(sheet, row + 1) < start;
  bool is_labelled = has_name || empty_corner;
  if (numbers_are_names(sheet, row, width, is_labelled) && is_labelled) return VERDICT_HEADER;
  if (empty_corner && (counts_up(sheet, row, start, width, 0) ||
                       (kind_at(sheet, row + 1, 0) == CELL_TEXT && start == 1)))
    return VERDICT_HEADER;
  bool first_is_index = empty_corner && start == 1 && sheet_cell(sheet, row + 1, 0)->value == 0;
  return has_text_over_number(sheet, row) || first_is_index ||
                 (has_next && are_years_above_other_numbers(sheet, row, width)) ||
                 may_be_default_names(sheet, row, width)
             ? VERDICT_UNSURE
             : VERDICT_DATA;
}

static bool unsure_of_header(const Sheet *sheet, size_t row, Error *error) {
  sheet_error(sheet->input, record_at(sheet, row)->line, error, "%s",
              "this row holds numbers, so it may be data or the columns' names");
  for (size_t j = 0; j < record_at(sheet, row)->filled; j++) {
    if (kind_at(sheet, row, j) != CELL_TEXT) continue;
    error_note(error, "if it is data, \"%s\" in field %zu is not a number",
               sheet_excerpt(sheet_text(sheet, sheet_cell(sheet, row, j))).text, j + 1);
    break;
  }
  return error_help(error, "say which with `header = false` or `header = true`");
}

// R's write.table puts no name above the row names, which it quotes. Between commas, bare words
// and one field too many are more likely a number with a comma in it.
static bool is_short_header(const Sheet *sheet, size_t row, size_t width) {
  const Cell *corner = sheet_cell(sheet, row + 1, 0);
  return record_at(sheet, row)->count + 1 == width && touches_next(sheet, row) &&
         (corner->quoted || (corner->kind == CELL_TEXT && width > 2 && sheet->separator != ','));
}

// A heading above 1,5 and 2,25 may belong to one column of numbers with decimal commas.
static bool may_be_one_column(const Sheet *sheet, size_t row, size_t width) {
  if (width != 2 || sheet->separator != ',' || sheet->input->options.separator) return false;
  for (; row < sheet->records.count; row++)
    for (size_t j = 0; j < record_at(sheet, row)->count; j++) {
      const char *text = sheet_text(sheet, sheet_cell(sheet, row, j));
      if (kind_at(sheet, row, j) == CELL_MISSING) continue;
      if (strchr(text, '.') || !cell_is_number(sheet_cell(sheet, row, j))) return false;
      if (j == 1 && *text == '-') return false;
    }
  return true;
}

static bool unsure_of_commas(const Sheet *sheet, size_t row, Error *error) {
  sheet_error(sheet->input, record_at(sheet, row)->line, error, "%s",
              "the comma may separate two columns or be a decimal mark");
  return error_help(error, "say which with `sep = \",\"` or `decimal = \",\"`");
}

// What was passed over as a title must not be a header or a row that has lost or gained a field.
static bool check_title(const Sheet *sheet, size_t top, size_t width, Verdict verdict,
                        Error *error) {
  if (top == 0 || (verdict == VERDICT_HEADER && has_text_over_number(sheet, top))) return true;
  bool stands_apart = !touches_next(sheet, top - 1);
  if (!stands_apart && may_be_one_column(sheet, top, width))
    return unsure_of_commas(sheet, top, error);
  bool leaves_data = top + 1 < sheet->records.count || verdict != VERDICT_HEADER;
  bool is_lone = count_values(sheet, top - 1) == 1 && !fits(record_at(sheet, top - 1), width);
  if (leaves_data && (stands_apart || is_lone)) return true;
  if (!fits(record_at(sheet, top - 1), width)) return wrong_width(sheet, top - 1, width, error);
  sheet_error(sheet->input, record_at(sheet, top - 1)->line, error, "%s",
              "this row is mostly empty, so it may be a title or part of the table");
  return error_help(error, "give the number of lines above the table as `skip`, even if it is 0");
}

static bool find_top(const Sheet *sheet, bool expects_header, Layout *layout, Error *error) {
  const CsvOptions *options = &sheet->input->options;
  size_t width = layout->end_column;
  size_t top = 0;
  while (!options->has_skip && is_title(sheet, top, width)) top++;
  if (options->has_skip && sheet->records.count > 1 && is_short_header(sheet, 0, width)) top = 1;
  if (!fits(record_at(sheet, top), width))
    return top > 0 && may_be_one_column(sheet, top, width) ? unsure_of_commas(sheet, top + 1, error)
                                                           : wrong_width(sheet, top, width, error);
  Verdict verdict = judge_first_row(sheet, top, width);
  layout->first_row = top;
  layout->has_header = layout->short_header = top > 0 && options->header != CSV_HEADER_ABSENT &&
                                              is_short_header(sheet, top - 1, width) &&
                                              (verdict != VERDICT_HEADER || options->has_skip);
  if (layout->short_header) return true;
  if (options->has_skip && top > 0) return wrong_width(sheet, 0, width, error);
  if (options->header == CSV_HEADER_PRESENT) verdict = VERDICT_HEADER;
  if (options->header == CSV_HEADER_ABSENT) verdict = VERDICT_DATA;
  if (!check_title(sheet, top, width, verdict, error)) return false;
  bool is_settled = options->header != CSV_HEADER_UNKNOWN;
  if (verdict == VERDICT_UNSURE || (verdict == VERDICT_DATA && expects_header && !is_settled))
    return unsure_of_header(sheet, top, error);
  layout->has_header = verdict == VERDICT_HEADER;
  layout->first_row += layout->has_header;
  return true;
}

// ---- The rows ----------------------------------------------------------------------------------

static bool sums_column(const Sheet *sheet, const Layout *layout, size_t column) {
  double sum = 0;
  for (size_t row = layout->first_row; row + 1 < layout->end_row; row++) {
    double value = sheet_cell(sheet, row, column)->value;
    if (!isnan(value)) sum += value;
  }
  double total = sheet_cell(sheet, layout->end_row - 1, column)->value;
  return fabs(total - sum) <= TOTAL_TOLERANCE * fabs(total);
}

// Asks whether the rows from this one on belong to the table.
static bool unsure_of_end(const Sheet *sheet, const Layout *layout, size_t row, const char *cause,
                          Error *error) {
  sheet_error(sheet->input, record_at(sheet, row)->line, error, "%s", cause);
  return error_help(error, "leave it out with `rows = %zu`, or keep it with `rows = %zu`",
                    row - layout->first_row, layout->end_row - layout->first_row);
}

// A spreadsheet's closing row of sums would count as one more observation.
static bool check_total(const Sheet *sheet, const Layout *layout, Error *error) {
  if (sheet->input->options.has_rows || layout->end_row < layout->first_row + 3) return true;
  size_t last = layout->end_row - 1;
  const Cell *label = sheet_cell(sheet, last, first_value(sheet, last));
  if (label->quoted || strcasecmp(sheet_text(sheet, label), "total") != 0) return true;
  for (size_t j = 0; j < layout->end_column; j++)
    if (sums_column(sheet, layout, j))
      return unsure_of_end(sheet, layout, last,
                           "this row is the total of the others, so it may not be data", error);
  return true;
}

// A spreadsheet pads a note below the table to the table's width, like a row of missing values.
static bool check_notes(const Sheet *sheet, const Layout *layout, Error *error) {
  if (sheet->input->options.has_rows || layout->end_column - layout->first_column < 2) return true;
  for (size_t row = layout->end_row; row-- > layout->first_row + 1;) {
    const Cell *cell = sheet_cell(sheet, row, layout->first_column);
    if (cell->kind != CELL_TEXT || count_values(sheet, row) > 1) break;
    if (touches_next(sheet, row - 1) && (cell->quoted || !strstr(sheet_text(sheet, cell), ": ")))
      continue;
    return unsure_of_end(sheet, layout, row,
                         "this row holds only text, so it may be a note below the table", error);
  }
  return true;
}

bool layout_find(const Sheet *sheet, bool expects_header, Layout *layout, Error *error) {
  const CsvOptions *options = &sheet->input->options;
  if (sheet->records.count == 0) return error_set(error, "%s holds no table", sheet->input->name);
  size_t width = table_width(sheet);
  *layout = (Layout){.end_row = sheet->records.count, .first_column = width, .end_column = width};
  if (!find_top(sheet, expects_header, layout, error)) return false;
  if (options->has_rows && options->rows < layout->end_row - layout->first_row)
    layout->end_row = layout->first_row + options->rows;
  size_t top = layout->first_row - (layout->has_header && !layout->short_header);
  for (size_t row = top; row < layout->end_row; row++) {
    if (!fits(record_at(sheet, row), width)) return wrong_width(sheet, row, width, error);
    layout->first_column = size_min(layout->first_column, first_value(sheet, row));
  }
  if (layout->short_header) layout->first_column = 0;
  return check_total(sheet, layout, error) && check_notes(sheet, layout, error);
}

const Cell *layout_heading(const Sheet *sheet, const Layout *layout, size_t column) {
  if (!layout->has_header || column < layout->short_header) return sheet_cell(sheet, 0, SIZE_MAX);
  return sheet_cell(sheet, layout->first_row - 1, column - layout->short_header);
}
