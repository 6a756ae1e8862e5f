// From a sheet and its layout to typed, named columns.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/layout.h"

typedef enum ColumnType { COLUMN_LEFT_OUT, COLUMN_NUMBERS, COLUMN_STRINGS } ColumnType;

// What one column of the sheet holds.
typedef struct Survey {
  const char *name;
  ColumnType type;
  uint32_t count[CELL_KINDS];
  uint32_t first_row[CELL_KINDS]; // of each kind that it has
  uint32_t bare_values;           // cells without quotes, blank and missing ones aside
  uint32_t needless_quotes;       // quoted cells that hold no separator
} Survey;

typedef struct Reader {
  Sheet sheet;
  Layout layout;
  bool numbers_only;
  Survey *surveys;       // one per column of the sheet
  bool has_bare_numbers; // if so, the file's writer used quotes to mark text
  char decimal;
  Arena *arena;
} Reader;

static size_t row_count(const Reader *reader) {
  return reader->layout.end_row - reader->layout.first_row;
}

static size_t line_of(const Reader *reader, size_t row) {
  return reader->sheet.records.items[row].line;
}

static const char *text_at(const Reader *reader, size_t row, size_t column) {
  return sheet_text(&reader->sheet, sheet_cell(&reader->sheet, row, column));
}

static void survey_cells(Reader *reader) {
  const Sheet *sheet = &reader->sheet;
  const Layout *layout = &reader->layout;
  for (size_t row = layout->first_row; row < layout->end_row; row++)
    for (size_t j = layout->first_column; j < layout->end_column; j++) {
      const Cell *cell = sheet_cell(sheet, row, j);
      Survey *survey = &reader->surveys[j];
      if (survey->count[cell->kind]++ == 0) survey->first_row[cell->kind] = (uint32_t)row;
      if (cell->quoted) {
        survey->needless_quotes += !strchr(sheet_text(sheet, cell), sheet->separator);
      } else {
        survey->bare_values += cell->kind > CELL_MISSING;
        reader->has_bare_numbers |= cell->kind != CELL_BLANK && cell->kind != CELL_TEXT;
      }
    }
}

// ---- Names -------------------------------------------------------------------------------------

// Takes off the apostrophe that keeps a spreadsheet from interpreting a text.
static const char *unguarded(const Reader *reader, const Cell *cell) {
  const char *text = sheet_text(&reader->sheet, cell);
  if (*text != '\'') return text;
  return text + (cell_resembles_formula(text) || (cell->quoted && cell_resembles_value(text)));
}

static bool name_column(Reader *reader, size_t column, Error *error) {
  const Layout *layout = &reader->layout;
  const Cell *heading = layout_heading(&reader->sheet, layout, column);
  const char *name = unguarded(reader, heading);
  char numbered[sizeof "V4294967296"];
  if (heading->kind == CELL_BLANK) {
    snprintf(numbered, sizeof numbered, "V%u", (unsigned)(column - layout->first_column + 1));
    name = layout->has_header && column == layout->first_column ? "row" : numbered;
  }
  reader->surveys[column].name = arena_string(reader->arena, name, strlen(name), error);
  return reader->surveys[column].name != NULL;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_names(const Reader *reader, const Table *table, Error *error) {
  const CsvInput *input = reader->sheet.input;
  size_t count = table->column_count;
  const char **names = ARENA_NEW(reader->arena, const char *, count, error);
  if (!names) return false;
  for (size_t j = 0; j < count; j++) names[j] = table->columns[j].name;
  qsort(names, count, sizeof *names, compare_names);
  for (size_t j = 1; j < count; j++) {
    if (strcmp(names[j - 1], names[j]) != 0) continue;
    sheet_error(input, line_of(reader, reader->layout.first_row - 1), error,
                "two columns are named `%s`", sheet_excerpt(names[j]).text);
    return error_help(error, "rename one; or pass over this line with `skip`, and number the "
                             "columns with `header = false`");
  }
  CsvWords strings = input->options.strings;
  for (size_t i = 0; i < strings.count; i++)
    if (!bsearch(&strings.items[i], names, count, sizeof *names, compare_names))
      return error_set(error, "%s has no column `%s`", input->name, strings.items[i]);
  return true;
}

// ---- Types -------------------------------------------------------------------------------------

static size_t count_numbers(const Survey *survey) {
  size_t numbers = 0;
  for (int kind = CELL_CODE; kind < CELL_KINDS; kind++) numbers += survey->count[kind];
  return numbers;
}

// Whether the column only numbers the rows, from 1 as R does or from 0 as pandas does.
static bool is_counter(const Reader *reader, size_t column) {
  const Layout *layout = &reader->layout;
  for (size_t i = 0; i < row_count(reader); i++) {
    const Cell *first = sheet_cell(&reader->sheet, layout->first_row, column);
    const Cell *cell = sheet_cell(&reader->sheet, layout->first_row + i, column);
    if (cell->kind != CELL_NUMBER || cell->value != (double)i + (first->value == 1)) return false;
  }
  return true;
}

static bool holds_words(const Reader *reader, size_t column) {
  const Survey *survey = &reader->surveys[column];
  if (survey->count[CELL_TEXT] == 0 || count_numbers(survey) > 0) return false;
  return isalpha((unsigned char)*text_at(reader, survey->first_row[CELL_TEXT], column));
}

static bool is_left_out(const Reader *reader, size_t column) {
  const Layout *layout = &reader->layout;
  bool unnamed =
      layout->has_header && layout_heading(&reader->sheet, layout, column)->kind == CELL_BLANK;
  if (unnamed && reader->surveys[column].count[CELL_BLANK] == row_count(reader)) return true;
  if (column != layout->first_column || column + 1 == layout->end_column) return false;
  if (reader->numbers_only) return unnamed || holds_words(reader, column);
  return unnamed && is_counter(reader, column);
}

static bool is_marked_as_text(const Reader *reader, const Survey *survey) {
  if (sheet_lists(reader->sheet.input->options.strings, survey->name)) return true;
  bool all_blank = survey->count[CELL_BLANK] == row_count(reader);
  return survey->bare_values == 0 && survey->needless_quotes > 0 &&
         (reader->has_bare_numbers || all_blank);
}

static bool not_a_number(const Reader *reader, size_t column, CellKind kind, Error *error) {
  const Survey *survey = &reader->surveys[column];
  size_t row = survey->first_row[kind];
  Excerpt text = sheet_excerpt(text_at(reader, row, column));
  Excerpt name = sheet_excerpt(survey->name);
  sheet_error(reader->sheet.input, line_of(reader, row), error,
              "\"%s\" in column `%s` is not a number", text.text, name.text);
  if (row == reader->layout.first_row && reader->layout.has_header)
    error_note(error, "if this line belongs to the header, pass over the lines above with `skip`");
  if (reader->numbers_only)
    return error_help(error, "mend it, read it as NaN with `na = \"%s\"`, or use `read_csv`",
                      text.text);
  return error_help(error,
                    "mend it, read it as NaN with `na = \"%s\"`, or keep the column as text with "
                    "`strings = \"%s\"`",
                    text.text, name.text);
}

// A few words among numbers are more likely slips than labels, and would spoil the whole column.
static bool choose_type(Reader *reader, size_t column, Error *error) {
  Survey *survey = &reader->surveys[column];
  if (is_left_out(reader, column)) return true;
  size_t numbers = count_numbers(survey);
  size_t texts = survey->count[CELL_TEXT];
  size_t logicals = numbers > 0 ? survey->count[CELL_LOGICAL] : 0;
  bool are_codes = survey->count[CELL_CODE] > 0;
  bool are_labels = texts > numbers;
  if (!reader->numbers_only && (is_marked_as_text(reader, survey) || are_codes || are_labels)) {
    survey->type = COLUMN_STRINGS;
    return true;
  }
  survey->type = COLUMN_NUMBERS;
  return texts + logicals == 0 ||
         not_a_number(reader, column, texts > 0 ? CELL_TEXT : CELL_LOGICAL, error);
}

// R writes no blank rows, and other writers show by a blank cell that they write missing values so.
// Among numbers alone, a row of those looks just like a blank one.
static bool may_write_missing_rows(const Reader *reader) {
  bool sign = false;
  for (size_t j = reader->layout.first_column; j < reader->layout.end_column; j++) {
    const Survey *survey = &reader->surveys[j];
    if (survey->type != COLUMN_NUMBERS) return false;
    sign |=
        survey->count[CELL_BLANK] > 0 || layout_heading(&reader->sheet, &reader->layout, j)->quoted;
  }
  return sign;
}

static bool check_blank_rows(const Reader *reader, Error *error) {
  const Layout *layout = &reader->layout;
  if (!may_write_missing_rows(reader)) return true;
  for (size_t row = layout->first_row + !layout->has_header; row < layout->end_row; row++) {
    if (reader->sheet.records.items[row].gap < layout->end_column) continue;
    sheet_error(reader->sheet.input, line_of(reader, row) - 1, error, "%s",
                "this row is blank, so it may be a gap or a row of missing numbers");
    return error_help(error, "delete it, or write NA in its fields");
  }
  return true;
}

// ---- The decimal mark --------------------------------------------------------------------------

typedef struct Sighting {
  bool found;
  size_t row, column;
} Sighting;

// The first cell of either kind in the columns of numbers.
static Sighting first_of(const Reader *reader, CellKind kind, CellKind other) {
  Sighting first = {0};
  for (size_t j = reader->layout.first_column; j < reader->layout.end_column; j++) {
    const Survey *survey = &reader->surveys[j];
    for (CellKind k = 0; k < CELL_KINDS && survey->type == COLUMN_NUMBERS; k++)
      if ((k == kind || k == other) && survey->count[k] > 0 &&
          (!first.found || survey->first_row[k] < first.row))
        first = (Sighting){true, survey->first_row[k], j};
  }
  return first;
}

static bool bad_mark(const Reader *reader, Sighting at, const char *cause, Error *error) {
  return sheet_error(reader->sheet.input, line_of(reader, at.row), error,
                     "\"%s\" in column `%s` %s",
                     sheet_excerpt(text_at(reader, at.row, at.column)).text,
                     sheet_excerpt(reader->surveys[at.column].name).text, cause);
}

static bool check_given_mark(const Reader *reader, Error *error) {
  CellKind wrong = reader->decimal == '.' ? CELL_COMMA : CELL_POINT;
  Sighting at = first_of(reader, wrong, wrong);
  return !at.found || bad_mark(reader, at, "is not a number with the given decimal mark", error);
}

// The mark is one for the whole file. A number such as 1.234 counts as a sign of it only where that
// mark is the custom: the comma between semicolons, and else the point.
static bool choose_decimal(Reader *reader, Error *error) {
  reader->decimal = reader->sheet.input->options.decimal;
  if (reader->decimal) return check_given_mark(reader, error);
  bool comma_is_custom = reader->sheet.separator == ';';
  Sighting point = first_of(reader, CELL_POINT, comma_is_custom ? CELL_POINT : CELL_POINT_OR_GROUP);
  Sighting comma = first_of(reader, CELL_COMMA, comma_is_custom ? CELL_COMMA_OR_GROUP : CELL_COMMA);
  Sighting unsure = first_of(reader, CELL_POINT_OR_GROUP, CELL_COMMA_OR_GROUP);
  reader->decimal = comma.found ? ',' : '.';
  if (point.found && comma.found) {
    Sighting earlier = point.row <= comma.row ? point : comma;
    bad_mark(reader, point.row <= comma.row ? comma : point,
             "does not have the same decimal mark as the numbers before it", error);
    error_note(error, "line %zu has \"%s\"", line_of(reader, earlier.row),
               sheet_excerpt(text_at(reader, earlier.row, earlier.column)).text);
    return error_help(error, "mend it, or give the mark as `decimal = \".\"` or `decimal = \",\"`");
  }
  if (point.found || comma.found || !unsure.found) return true;
  bad_mark(reader, unsure, "may have a decimal mark or a thousands separator", error);
  return error_help(error, "give the decimal mark as `decimal = \".\"` or `decimal = \",\"`");
}

// ---- Columns -----------------------------------------------------------------------------------

static bool fill_numbers(const Reader *reader, size_t j, Column *column, Error *error) {
  size_t rows = row_count(reader);
  double *numbers = ARENA_NEW(reader->arena, double, rows, error);
  if (!numbers) return false;
  for (size_t i = 0; i < rows; i++)
    numbers[i] =
        cell_value(sheet_cell(&reader->sheet, reader->layout.first_row + i, j), reader->decimal);
  column->numbers = numbers;
  column->logical = rows > 0 && reader->surveys[j].count[CELL_LOGICAL] == rows;
  return true;
}

static bool fill_strings(const Reader *reader, size_t j, Column *column, Error *error) {
  const char **strings = ARENA_NEW(reader->arena, const char *, row_count(reader), error);
  if (!strings) return false;
  for (size_t i = 0; i < row_count(reader); i++) {
    const char *text =
        unguarded(reader, sheet_cell(&reader->sheet, reader->layout.first_row + i, j));
    strings[i] = arena_string(reader->arena, text, strlen(text), error);
    if (!strings[i]) return false;
  }
  column->strings = strings;
  return true;
}

static bool fill_table(const Reader *reader, Table *table, Error *error) {
  const Layout *layout = &reader->layout;
  Column *columns = ARENA_NEW(reader->arena, Column, layout->end_column, error);
  if (!columns) return false;
  *table = (Table){.columns = columns, .row_count = row_count(reader)};
  for (size_t j = layout->first_column; j < layout->end_column; j++) {
    const Survey *survey = &reader->surveys[j];
    if (survey->type == COLUMN_LEFT_OUT) continue;
    Column *column = &columns[table->column_count++];
    column->name = survey->name;
    bool filled = survey->type == COLUMN_NUMBERS ? fill_numbers(reader, j, column, error)
                                                 : fill_strings(reader, j, column, error);
    if (!filled || !control_continue(reader->sheet.input->control, error)) return false;
  }
  const char *name = reader->sheet.input->name;
  if (table->column_count == 0) return error_set(error, "%s holds no table", name);
  if (!reader->numbers_only) return check_names(reader, table, error);
  return table->row_count > 0 || error_set(error, "%s has a header but no numbers", name);
}

static bool read_columns(Reader *reader, Table *table, Error *error) {
  const Layout *layout = &reader->layout;
  reader->surveys = memory_zeroed(layout->end_column, sizeof *reader->surveys, error);
  if (!reader->surveys) return false;
  survey_cells(reader);
  for (size_t j = layout->first_column; j < layout->end_column; j++)
    if (!name_column(reader, j, error) || !choose_type(reader, j, error)) return false;
  return check_blank_rows(reader, error) && choose_decimal(reader, error) &&
         fill_table(reader, table, error);
}

static bool read_input(const CsvInput *input, Reader reader, Table *table, Error *error) {
  bool ok = sheet_load(input, &reader.sheet, error) &&
            layout_find(&reader.sheet, !reader.numbers_only, &reader.layout, error) &&
            read_columns(&reader, table, error);
  free(reader.surveys);
  sheet_free(&reader.sheet);
  return ok;
}

bool csv_read_table(const CsvInput *input, Arena *arena, Table *table, Error *error) {
  return read_input(input, (Reader){.arena = arena}, table, error);
}

bool csv_read_numbers(const CsvInput *input, Arena *arena, Table *table, Error *error) {
  return read_input(input, (Reader){.arena = arena, .numbers_only = true}, table, error);
}
