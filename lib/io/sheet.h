// A CSV file cut into records of cells, before any of them is a header or a column.
#pragma once

#include "base/memory.h"
#include "io/cell.h"
#include "io/csv.h"

// Records at the top that decide the separator and the width of the table.
enum { SHEET_SAMPLE = 64 };

typedef struct Record {
  uint32_t first, count; // its cells
  uint32_t filled;       // its count, less the blank cells at the end
  uint32_t line;         // on which it starts
  uint32_t gap;          // the most cells in a blank row just above it; 0 if there is none
} Record;

// Blank rows have no record.
typedef struct Sheet {
  const CsvInput *input;
  char separator;
  LIST(Record) records;
  LIST(Cell) cells;
  Text store; // the cells' texts, each ending with a NUL
} Sheet;

// The part of a file that is still to be cut, in UTF-8.
typedef struct SheetText {
  const char *at, *end;
  size_t line;
} SheetText;

// Decodes the input, finds its separator and cuts it up. Free the sheet even after a failure.
bool sheet_load(const CsvInput *input, Sheet *sheet, Error *error);

// Adds up to `most` records to a sheet that has its input and separator. A misplaced quote stops
// it with `*malformed` set, and keeps the records before it.
bool sheet_cut(Sheet *sheet, SheetText text, size_t most, bool *malformed, Error *error);

void sheet_free(Sheet *sheet);

// The most common number of cells, other than one, among the first records; else 1.
size_t sheet_usual_count(const Sheet *sheet);

bool sheet_lists(CsvWords words, const char *text);

// Starts an error's message with the file and line, and gives false.
#define sheet_error(input, line, error, format, ...)                                               \
  error_set(error, "%s, line %zu: " format, (input)->name, (size_t)(line), __VA_ARGS__)

// The start of a cell's text on one line, for a message.
typedef struct Excerpt {
  char text[48];
} Excerpt;

Excerpt sheet_excerpt(const char *text);

// Whether the byte at `at` is the last of a line, which may end with LF, CRLF or CR.
static inline bool sheet_ends_line(const char *at, const char *end) {
  return *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
}

// A blank cell stands for any that the record lacks.
static inline const Cell *sheet_cell(const Sheet *sheet, size_t record, size_t column) {
  static const Cell ABSENT = {.kind = CELL_BLANK, .value = __builtin_nan("")};
  const Record *cells = &sheet->records.items[record];
  return column < cells->count ? &sheet->cells.items[cells->first + column] : &ABSENT;
}

static inline const char *sheet_text(const Sheet *sheet, const Cell *cell) {
  return sheet->store.bytes + cell->text;
}
