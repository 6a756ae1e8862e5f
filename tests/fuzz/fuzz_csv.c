// Both readers on any bytes. A failure must name the file, and a table must survive a round trip.
#include <math.h>
#include <string.h>

#include "fuzz.h"
#include "io/csv.h"

static const Control CONTROL = {0};

// The first byte picks the options; any from the space upward leaves them all unset.
static CsvOptions choose_options(uint8_t choice) {
  static const char *const WORDS[] = {"x"};
  static const CsvOptions CHOICES[] = {
      {.separator = ' '},
      {.separator = ','},
      {.decimal = ','},
      {.decimal = '.'},
      {.header = CSV_HEADER_PRESENT},
      {.header = CSV_HEADER_ABSENT},
      {.has_skip = true},
      {.has_skip = true, .skip = 2, .header = CSV_HEADER_ABSENT},
      {.has_rows = true},
      {.has_rows = true, .rows = 2},
      {.missing = {WORDS, 1}},
      {.strings = {WORDS, 1}},
      {.encoding = "UTF-16"},
      {.encoding = "windows-1252"},
  };
  return choice < sizeof CHOICES / sizeof *CHOICES ? CHOICES[choice] : (CsvOptions){0};
}

static void require_same_column(const Column *a, const Column *b, size_t rows) {
  REQUIRE(strcmp(a->name, b->name) == 0);
  for (size_t i = 0; i < rows; i++) {
    if (a->strings) REQUIRE(b->strings && strcmp(a->strings[i], b->strings[i]) == 0);
    if (a->numbers)
      REQUIRE(b->numbers &&
              (a->numbers[i] == b->numbers[i] || (isnan(a->numbers[i]) && isnan(b->numbers[i]))));
  }
}

static void require_round_trip(const Table *table, Arena *arena) {
  Text file = {0};
  Error error;
  Table back;
  REQUIRE(csv_write_table(table, &CONTROL, &file, &error));
  CsvInput input = {"written", file.bytes, file.length, {0}, &CONTROL};
  REQUIRE(csv_read_table(&input, arena, &back, &error));
  REQUIRE(back.column_count == table->column_count && back.row_count == table->row_count);
  for (size_t j = 0; j < table->column_count; j++)
    require_same_column(&table->columns[j], &back.columns[j], table->row_count);
  text_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) return 0;
  CsvInput input = {"input", (const char *)data + 1, size - 1, choose_options(*data), &CONTROL};
  Arena arena = {0};
  Table table;
  Error error;
  if (csv_read_table(&input, &arena, &table, &error))
    require_round_trip(&table, &arena);
  else
    REQUIRE(strncmp(error.message, "input", strlen("input")) == 0);
  if (csv_read_numbers(&input, &arena, &table, &error))
    for (size_t j = 0; j < table.column_count; j++) REQUIRE(table.columns[j].numbers);
  arena_free(&arena);
  return 0;
}
