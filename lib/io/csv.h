// Tables in delimited text files. docs/files.md says what is understood and what is refused.
#pragma once

#include "base/arena.h"
#include "base/control.h"
#include "base/table.h"
#include "base/text.h"

enum { CSV_SIZE_LIMIT = 1 << 30 }; // bytes in a file

typedef enum CsvHeader { CSV_HEADER_UNKNOWN, CSV_HEADER_PRESENT, CSV_HEADER_ABSENT } CsvHeader;

typedef struct CsvWords {
  const char *const *items;
  size_t count;
} CsvWords;

// What the user has settled. Whatever is left at zero is worked out from the file.
typedef struct CsvOptions {
  CsvHeader header;
  char separator; // a space stands for any run of spaces
  char decimal;   // '.' or ','; the other one may group thousands
  bool has_skip, has_rows;
  size_t skip;          // lines above the table
  size_t rows;          // the most rows of data to read
  CsvWords missing;     // further spellings of a missing number
  CsvWords strings;     // the columns to keep as text
  const char *encoding; // a name that iconv knows; NULL for UTF-8
} CsvOptions;

// The contents of a file, and its name for messages.
typedef struct CsvInput {
  const char *name;
  const char *bytes;
  size_t length;
  CsvOptions options;
  const Control *control;
} CsvInput;

bool csv_read_table(const CsvInput *input, Arena *arena, Table *table, Error *error);

// As above, but a header is optional, row names are left out, and every column holds numbers.
bool csv_read_numbers(const CsvInput *input, Arena *arena, Table *table, Error *error);

// Appends text that `csv_read_table` reads back as the same table.
bool csv_write_table(const Table *table, const Control *control, Text *out, Error *error);
