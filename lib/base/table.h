// Named columns as plain data: how tables pass between the language, files, studies and plots.
// A table does not own what it points at; whoever fills one takes an arena.
#pragma once

#include "base/arena.h"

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

// The `count` columns of a matrix that is stored by rows. Without `names`, they are V1, V2 and so
// on.
bool table_of_matrix(const double *data, size_t rows, size_t count, const char *const *names,
                     Arena *arena, Table *table, Error *error);
