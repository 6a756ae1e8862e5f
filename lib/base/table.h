// Named columns as plain data: how tables pass between the language, files, studies and plots.
// A table does not own what it points at; whoever fills one takes an arena.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Column {
  const char *name;
  const double *numbers;      // NULL in a column of strings
  const char *const *strings; // NULL in a column of numbers
  bool logical;               // the numbers stand for true and false
} Column;

typedef struct Table {
  const Column *columns;
  size_t column_count, row_count;
} Table;
