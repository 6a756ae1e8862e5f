// CSV files as tables and matrices.
#include <string.h>

#include "interp/builtin.h"
#include "interp/ranks.h"
#include "interp/record.h"
#include "io/csv.h"
#include "io/file.h"

// The readers' arguments, in order. Only `read_csv` has the last.
enum { PATH, HEADER, SEP, DECIMAL, SKIP, ROWS, NA, ENCODING, STRINGS };
enum { READ_TABLE, READ_MATRIX };

// Leaves `*mark` alone if argument i is not given.
static bool read_mark(const Invocation *call, size_t i, const char *allowed, const char *wanted,
                      char *mark) {
  const char *text = NULL;
  if (!argument_given(call, i)) return true;
  if (!argument_string(call, i, &text)) return false;
  *mark = *text;
  return (strlen(text) == 1 && strchr(allowed, *text)) || argument_reject(call, i, wanted);
}

static bool read_words(const Invocation *call, size_t i, Arena *arena, CsvWords *words) {
  Value strings;
  if (i >= call->count || !argument_given(call, i)) return true;
  if (!argument_strings(call, i, &strings)) return false;
  const char **items = ARENA_NEW(arena, const char *, value_length(strings), call->error);
  if (!items) return false;
  *words = (CsvWords){items, value_length(strings)};
  for (size_t k = 0; k < words->count; k++) items[k] = value_string_at(strings, k);
  return true;
}

static bool read_options(const Invocation *call, Arena *arena, CsvOptions *options) {
  if (argument_given(call, HEADER)) {
    bool present = false;
    if (!argument_flag(call, HEADER, &present)) return false;
    options->header = present ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT;
  }
  options->has_skip = argument_given(call, SKIP);
  options->has_rows = argument_given(call, ROWS);
  return read_mark(call, SEP, ",;\t |:", "\",\", \";\", \"\\t\", \" \", \"|\" or \":\"",
                   &options->separator) &&
         read_mark(call, DECIMAL, ".,", "\".\" or \",\"", &options->decimal) &&
         (!options->has_skip || argument_count(call, SKIP, 0, &options->skip)) &&
         (!options->has_rows || argument_count(call, ROWS, 0, &options->rows)) &&
         read_words(call, NA, arena, &options->missing) &&
         read_words(call, STRINGS, arena, &options->strings) &&
         argument_string(call, ENCODING, &options->encoding);
}

static Value matrix_of_columns(Heap *heap, const Table *table) {
  Value matrix = value_array(heap, shape_matrix(table->row_count, table->column_count));
  if (failed(matrix)) return FAILED;
  double *next = matrix.array->data;
  for (size_t i = 0; i < table->row_count; i++)
    for (size_t j = 0; j < table->column_count; j++) *next++ = table->columns[j].numbers[i];
  return matrix;
}

static Value read_file(const Invocation *call, Arena *arena, Text *bytes) {
  CsvInput input = {.control = &call->interp->control};
  if (!argument_string(call, PATH, &input.name) || !read_options(call, arena, &input.options) ||
      !file_read(input.name, CSV_SIZE_LIMIT, input.control, bytes, call->error))
    return FAILED;
  input.bytes = text_string(bytes);
  input.length = bytes->length;
  Table table;
  if (call->function->builtin->variant == READ_TABLE)
    return csv_read_table(&input, arena, &table, call->error) ? table_to_value(call->heap, &table)
                                                              : FAILED;
  return csv_read_numbers(&input, arena, &table, call->error)
             ? matrix_of_columns(call->heap, &table)
             : FAILED;
}

static Value run_read(const Invocation *call) {
  Arena arena = {0};
  Text bytes = {0};
  Value result = read_file(call, &arena, &bytes);
  text_free(&bytes);
  arena_free(&arena);
  return result;
}

static bool view_as_table(const Invocation *call, Arena *arena, Table *table) {
  Value x = argument(call, 0);
  if (x.kind == VALUE_ARRAY)
    return table_of_matrix(x.array->data, value_shape(x).rows, value_shape(x).columns, NULL, arena,
                           table, call->error);
  if (x.kind == VALUE_STRINGS) x = record_new(call->heap, &(Field){"V1", x}, 1);
  if (x.kind == VALUE_RECORD) x = record_to_table(call->heap, x);
  if (x.kind == VALUE_TABLE) return table_from_value(x, arena, table, call->error);
  if (!failed(x)) argument_reject(call, 0, "a table, a record of columns, a matrix or a vector");
  return false;
}

static Value run_write_csv(const Invocation *call) {
  Arena arena = {0};
  Text bytes = {0};
  Table table;
  const char *path = NULL;
  bool ok = builtin_outside_models(call) && view_as_table(call, &arena, &table) &&
            argument_string(call, 1, &path) &&
            csv_write_table(&table, &call->interp->control, &bytes, call->error) &&
            ranks_write_file(call->interp, path, bytes.bytes, bytes.length);
  text_free(&bytes);
  arena_free(&arena);
  return ok ? NONE : FAILED;
}

#define READER_ARGUMENTS                                                                           \
  "path, header = none, sep = none, decimal = none, skip = none, rows = none, na = none, "         \
  "encoding = \"UTF-8\""

const Builtin BUILTINS_FILES[] = {
    {"read_csv(" READER_ARGUMENTS ", strings = none)", run_read,
     "The table in a CSV file. A blank or NA number is NaN, and codes with leading zeros stay "
     "strings. The separator, the decimal mark, the header and any title are worked out from the "
     "file; where it is ambiguous, the error names the argument that settles it. `skip` counts "
     "lines above the table, `rows` is the most rows to read, `na` lists further spellings of a "
     "missing number, and `strings` lists columns to keep as text.\n"
     "Example: write_csv({n: [3, 5]}, \"counts.csv\"); read_csv(\"counts.csv\")",
     READ_TABLE},
    {"read_matrix(" READER_ARGUMENTS ")", run_read,
     "The numbers in a CSV file, as a matrix, less any header and row names. The arguments are "
     "those of `read_csv`.\n"
     "Example: write_csv([[1, 2], [3, 4]], \"seeds.csv\"); read_matrix(\"seeds.csv\")",
     READ_MATRIX},
    {"write_csv(x, path)", run_write_csv,
     "Writes a table, a record of columns, a matrix or a vector as a CSV file that reads back "
     "exactly. Text that a spreadsheet would run as a formula gets an apostrophe in front. If the "
     "write fails, an older file of that name stays whole.\n"
     "Example: write_csv({area: [\"north\", \"south\"], n: [3, 5]}, \"counts.csv\")",
     0},
    {0},
};
