#include "interp/print.h"

#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "interp/interp.h"
#include "interp/record.h"

enum {
  LINE_WIDTH = 80,
  MOST_INLINE = 12,      // elements of a vector within something else
  MOST_SHOWN = 1000,     // elements of a vector, or rows of a matrix or table
  LONGEST_INLINE = 2000, // bytes, so that nested records cannot run on and on
};

static void print_quoted(const String *string, Text *out) {
  text_append(out, "\"");
  for (const char *c = string->text; *c; c++) {
    const char *special = strchr("\"\\\n\t\r", *c);
    if (special) text_append(out, "\\");
    text_repeat(out, *c == '\n' ? 'n' : *c == '\t' ? 't' : *c == '\r' ? 'r' : *c, 1);
  }
  text_append(out, "\"");
}

// Element i of a plain value or of a list of strings.
static void print_element(Value x, size_t i, bool quoted, Text *out) {
  if (value_is_text(x) && quoted)
    print_quoted(value_text_at(x, i).string, out);
  else if (value_is_text(x))
    text_append(out, value_text_at(x, i).string->text);
  else if (x.logical && (value_data(&x)[i] == 0 || value_data(&x)[i] == 1))
    text_append(out, value_data(&x)[i] != 0 ? "true" : "false");
  else
    text_append(out, number_text(value_data(&x)[i]).text);
}

// Borrows the end of `out`, so that a lack of memory is noted there.
static size_t element_width(Value x, size_t i, bool quoted, Text *out) {
  size_t start = out->length;
  print_element(x, i, quoted, out);
  size_t width = text_width(text_string(out) + start, out->length - start);
  out->length = start;
  text_append(out, "");
  return width;
}

static void print_sequence(Value x, size_t first, size_t count, size_t most, Text *out) {
  size_t line_start = out->length;
  text_append(out, "[");
  for (size_t i = 0; i < size_min(count, most); i++) {
    size_t width = most > MOST_INLINE ? element_width(x, first + i, true, out) : 0;
    bool wraps = most > MOST_INLINE && out->length - line_start + width + 3 > LINE_WIDTH;
    if (i > 0 && wraps) line_start = out->length + 2;
    if (i > 0) text_append(out, wraps ? ",\n " : ", ");
    print_element(x, first + i, true, out);
  }
  if (count > most) text_printf(out, ", ... %zu in all", count);
  text_append(out, "]");
}

static bool is_name(const char *text) {
  for (const char *c = text; *c; c++)
    if (!isalnum((unsigned char)*c) && *c != '_') return false;
  return *text && !isdigit((unsigned char)*text);
}

static void print_record(Value record, Text *out) {
  const char *last_line = strrchr(text_string(out), '\n');
  size_t line_start = last_line ? (size_t)(last_line - out->bytes) : 0;
  text_append(out, "{");
  for (size_t i = 0; i < record_count(record); i++) {
    if (i > 0) text_append(out, ", ");
    if (out->length - line_start > LONGEST_INLINE) {
      text_append(out, "...");
      break;
    }
    const char *name = record_name(record, i);
    text_printf(out, is_name(name) ? "%s: " : "\"%s\": ", name);
    print_inline(record_value(record, i), out);
  }
  text_append(out, "}");
}

void print_inline(Value value, Text *out) {
  Shape shape = value_shape(value);
  if (value.kind == VALUE_NUMBER || value.kind == VALUE_STRING) {
    print_element(value, 0, true, out);
  } else if (value.kind == VALUE_NONE) {
    text_append(out, "none");
  } else if (value.kind == VALUE_RECORD) {
    print_record(value, out);
  } else if (value.kind == VALUE_STRINGS ||
             (value.kind == VALUE_ARRAY && shape.rank == RANK_VECTOR)) {
    print_sequence(value, 0, shape.rows, MOST_INLINE, out);
  } else if (value.kind == VALUE_ARRAY && shape.rows > 0 && shape.rows <= MOST_INLINE &&
             shape_length(shape) <= MOST_INLINE) {
    for (size_t i = 0; i < shape.rows; i++) {
      text_append(out, i == 0 ? "[" : ", ");
      print_sequence(value, i * shape.columns, shape.columns, MOST_INLINE, out);
    }
    text_append(out, "]");
  } else if (value.kind == VALUE_FUNCTION) {
    const FunctionSyntax *syntax = value.function->syntax;
    text_append(out, syntax->is_model ? "model " : syntax->name ? "fn " : "");
    function_signature(value.function, out);
  } else {
    text_printf(out, "<%s%s>", value_describe(value).text,
                value.kind == VALUE_SYMBOLIC ? " that depends on parameters or draws" : "");
  }
}

// A matrix or a table, whose columns are printed aligned.
typedef struct Cells {
  Value value;
  Shape shape; // of the part that is shown
} Cells;

static Value column_of(const Cells *cells, size_t row, size_t column, size_t *at) {
  bool is_table = cells->value.kind == VALUE_TABLE;
  *at = is_table ? row : row * value_shape(cells->value).columns + column;
  return is_table ? record_value(cells->value, column) : cells->value;
}

static size_t column_width(const Cells *cells, size_t column, Text *out) {
  const char *name = cells->value.kind == VALUE_TABLE ? record_name(cells->value, column) : "";
  size_t width = text_width(name, strlen(name));
  for (size_t row = 0, at = 0; row < cells->shape.rows; row++) {
    Value holder = column_of(cells, row, column, &at);
    width = size_max(width, element_width(holder, at, false, out));
  }
  return width;
}

// Numbers stand to the right, and strings to the left.
static void print_row(const Cells *cells, size_t row, const size_t *widths, const char *gap,
                      Text *out) {
  for (size_t column = 0, at = 0; column < cells->shape.columns; column++) {
    Value holder = column_of(cells, row, column, &at);
    size_t padding = widths[column] - element_width(holder, at, false, out);
    text_append(out, column > 0 ? gap : "");
    text_repeat(out, ' ', value_is_text(holder) ? 0 : padding);
    print_element(holder, at, false, out);
    text_repeat(out, ' ', value_is_text(holder) && column + 1 < cells->shape.columns ? padding : 0);
  }
}

static void print_header(const Cells *cells, const size_t *widths, Text *out) {
  for (size_t column = 0; column < cells->shape.columns; column++) {
    const char *name = record_name(cells->value, column);
    size_t padding = widths[column] - text_width(name, strlen(name));
    bool to_left = value_is_text(record_value(cells->value, column));
    text_repeat(out, ' ', (column > 0 ? 2 : 0) + (to_left ? 0 : padding));
    text_append(out, name);
    text_repeat(out, ' ', to_left && column + 1 < cells->shape.columns ? padding : 0);
  }
}

static void print_cells(Value value, Text *out) {
  Shape whole = value_shape(value);
  Cells cells = {
      value, shape_matrix(size_min(whole.rows, MOST_SHOWN), size_min(whole.columns, MOST_SHOWN))};
  size_t widths[MOST_SHOWN];
  bool is_table = value.kind == VALUE_TABLE;
  for (size_t column = 0; column < cells.shape.columns; column++)
    widths[column] = column_width(&cells, column, out);
  if (is_table) print_header(&cells, widths, out);
  for (size_t row = 0; row < cells.shape.rows; row++) {
    text_append(out, is_table ? "\n" : row == 0 ? "[[" : "],\n [");
    print_row(&cells, row, widths, is_table ? "  " : ", ", out);
  }
  if (!is_table) text_append(out, "]]");
  if (!shapes_match(whole, cells.shape) || whole.rows == 0)
    text_printf(out, "\n(%zu rows and %zu column%s in all)", whole.rows, whole.columns,
                text_plural(whole.columns));
}

void print_value(Value value, Text *out) {
  Shape shape = value_shape(value);
  if (value.kind == VALUE_STRING)
    text_append_bytes(out, value.string->text, value.string->length);
  else if (value.kind == VALUE_STRINGS || (value.kind == VALUE_ARRAY && shape.rank == RANK_VECTOR))
    print_sequence(value, 0, shape.rows, MOST_SHOWN, out);
  else if (value.kind == VALUE_TABLE || (value.kind == VALUE_ARRAY && shape_length(shape) > 0))
    print_cells(value, out);
  else if (value.kind == VALUE_RECORD && value.record->role != ROLE_PLAIN)
    print_result(value, out);
  else if (value.kind == VALUE_MODEL)
    print_model(value, out);
  else if (value.kind == VALUE_FIT)
    print_fit(value, out);
  else
    print_inline(value, out);
}

void print_joined(Value strings, Text *out) {
  size_t count = value_length(strings);
  for (size_t i = 0; i < count; i++)
    text_printf(out, "%s%s",
                i == 0           ? ""
                : i + 1 == count ? " and "
                                 : ", ",
                value_string_at(strings, i));
}
