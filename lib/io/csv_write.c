// Numbers are written bare and text in quotes, as R does, so that a reader can tell them apart.
#include <csv.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "io/cell.h"
#include "io/csv.h"

typedef struct Writer {
  const Table *table;
  bool *needs_guards; // per column: whether its texts would otherwise be read as numbers
  Text guarded;       // scratch
  Text *out;
} Writer;

// Mirrors the reader's choice of a column's type.
static bool reads_as_text(const Column *column, size_t rows, bool beside_numbers) {
  size_t texts = 0;
  size_t numbers = 0;
  for (size_t i = 0; i < rows; i++) {
    const char *text = column->strings[i];
    Cell cell = cell_classify(text, strlen(text));
    bool is_text = cell.kind == CELL_TEXT || cell_resembles_formula(text);
    if ((cell.kind == CELL_CODE && !is_text) || (beside_numbers && !strchr(text, ','))) return true;
    texts += is_text;
    numbers += !is_text && cell_is_number(&cell);
  }
  return texts > numbers;
}

static void write_text(Writer *writer, const char *text, bool guard_values) {
  Text *field = &writer->guarded;
  field->length = 0;
  bool guard = cell_resembles_formula(text) ||
               ((guard_values || *text == '\'') && cell_resembles_value(text));
  text_append(field, guard ? "'" : "");
  text_append(field, text);
  size_t size = csv_write(NULL, 0, text_string(field), field->length);
  Text *out = writer->out;
  text_repeat(out, '"', size);
  if (!out->failed) csv_write(out->bytes + out->length - size, size, field->bytes, field->length);
}

static void write_number(double x, bool logical, Text *out) {
  if (isnan(x))
    text_append(out, "NA");
  else if (isinf(x))
    text_append(out, x > 0 ? "Inf" : "-Inf");
  else if (logical)
    text_append(out, x != 0 ? "TRUE" : "FALSE");
  else
    text_append(out, number_exact(x).text);
}

static void write_header(Writer *writer) {
  const Table *table = writer->table;
  for (size_t j = 0; j < table->column_count; j++) {
    const Column *column = &table->columns[j];
    // Quotes mark a number as a name only above a number without them.
    bool stands_out = column->numbers && table->row_count > 0 && !strchr(column->name, ',');
    write_text(writer, column->name, !stands_out);
    text_append(writer->out, j + 1 < table->column_count ? "," : "\n");
  }
}

static void write_row(Writer *writer, size_t row) {
  const Table *table = writer->table;
  for (size_t j = 0; j < table->column_count; j++) {
    const Column *column = &table->columns[j];
    if (column->numbers)
      write_number(column->numbers[row], column->logical, writer->out);
    else
      write_text(writer, column->strings[row], writer->needs_guards[j]);
    text_append_bytes(writer->out, j + 1 < table->column_count ? "," : "\n", 1);
  }
}

bool csv_write_table(const Table *table, const Control *control, Text *out, Error *error) {
  if (table->column_count == 0) return error_set(error, "a CSV file needs at least one column");
  for (size_t j = 0; j < table->column_count; j++)
    if (cell_classify(table->columns[j].name, strlen(table->columns[j].name)).kind == CELL_BLANK)
      return error_set(error, "column %zu needs a name, or it would be read as row names", j + 1);
  Writer writer = {.table = table, .out = out};
  writer.needs_guards = memory_zeroed(table->column_count, sizeof(bool), error);
  if (!writer.needs_guards) return false;
  bool has_numbers = false;
  for (size_t j = 0; j < table->column_count; j++) has_numbers |= table->columns[j].numbers != NULL;
  for (size_t j = 0; j < table->column_count; j++)
    writer.needs_guards[j] = table->columns[j].strings &&
                             !reads_as_text(&table->columns[j], table->row_count, has_numbers);
  write_header(&writer);
  bool ok = true;
  for (size_t row = 0; row < table->row_count && ok; row++) {
    write_row(&writer, row);
    ok = control_continue(control, error) && text_finish(out, error);
  }
  ok = ok && text_finish(&writer.guarded, error) && text_finish(out, error);
  text_free(&writer.guarded);
  free(writer.needs_guards);
  return ok;
}
