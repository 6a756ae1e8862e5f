#include "base/table.h"

#include <stdio.h>

bool table_of_matrix(const double *data, size_t rows, size_t count, const char *const *names,
                     Arena *arena, Table *table, Error *error) {
  enum { NAME_SIZE = sizeof "V18446744073709551615" };
  Column *columns = ARENA_NEW(arena, Column, count, error);
  double *numbers = ARENA_NEW(arena, double, (rows * count), error);
  char *name = arena_array(arena, count, NAME_SIZE, error);
  if (!columns || !numbers || !name) return false;
  for (size_t j = 0; j < count; j++, numbers += rows, name += NAME_SIZE) {
    for (size_t i = 0; i < rows; i++) numbers[i] = data[i * count + j];
    snprintf(name, NAME_SIZE, "V%zu", j + 1);
    columns[j] = (Column){.name = names ? names[j] : name, .numbers = numbers};
  }
  *table = (Table){columns, count, rows};
  return true;
}
