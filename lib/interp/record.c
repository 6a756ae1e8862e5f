#include "interp/record.h"

#include <string.h>

#include "syntax/spelling.h"

// The names are copied to just after their pointers, so a record is one allocation.
Value record_new(Heap *heap, const Field *fields, size_t count) {
  size_t size = sizeof(Record) + count * sizeof(char *);
  for (size_t i = 0; i < count; i++) {
    if (failed(fields[i].value)) return FAILED;
    size += strlen(fields[i].name) + 1;
  }
  Value record = heap_new(heap, VALUE_RECORD, size, sizeof(Record), count);
  if (failed(record)) return record;
  record.record->names = (const char **)(record.record + 1);
  char *name = (char *)(record.record->names + count);
  for (size_t i = 0; i < count; i++) {
    record.record->names[i] = name;
    name = stpcpy(name, fields[i].name) + 1;
    if (!heap_adopt(heap, record, i, fields[i].value)) return FAILED;
  }
  return record;
}

Field *record_fields(Heap *heap, Value record) {
  Field *fields = heap_scratch(heap, record_count(record) + 1, sizeof *fields);
  for (size_t i = 0; fields && i < record_count(record); i++)
    fields[i] = (Field){record_name(record, i), record_value(record, i)};
  return fields;
}

static Value spread_column(Heap *heap, Value single, size_t rows) {
  Value column =
      value_is_text(single) ? value_list(heap, rows) : value_array(heap, shape_vector(rows));
  for (size_t i = 0; !failed(column) && i < rows; i++) {
    if (value_is_text(single))
      heap_adopt(heap, column, i, single);
    else
      column.array->data[i] = single.number;
  }
  column.logical = single.logical;
  return column;
}

static bool is_single(Value value) {
  return value.kind == VALUE_NUMBER || value.kind == VALUE_STRING;
}

// The common length of the fields that are vectors or lists, or 1 if there are none.
static bool count_rows(const Field *fields, size_t count, size_t *rows, Error *error) {
  const Field *first = NULL;
  for (const Field *field = fields; field < fields + count; field++) {
    Value value = field->value;
    if (is_single(value)) continue;
    if (value.kind != VALUE_STRINGS &&
        (value.kind != VALUE_ARRAY || value.array->shape.rank != RANK_VECTOR))
      return error_set(
          error, "column `%s` must be a vector of known numbers or a list of strings, but it is %s",
          field->name, value_describe(value).text);
    if (first && value_length(value) != value_length(first->value))
      return error_set(error, "column `%s` has %zu row%s, but `%s` has %zu", field->name,
                       value_length(value), text_plural(value_length(value)), first->name,
                       value_length(first->value));
    if (!first) first = field;
  }
  *rows = first ? value_length(first->value) : 1;
  return true;
}

Value table_new(Heap *heap, Field *columns, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (failed(columns[i].value)) return FAILED;
  size_t rows = 0;
  if (!count_rows(columns, count, &rows, heap->error)) return FAILED;
  for (size_t i = 0; i < count; i++)
    if (is_single(columns[i].value)) columns[i].value = spread_column(heap, columns[i].value, rows);
  Value table = record_new(heap, columns, count);
  if (!failed(table)) table.kind = VALUE_TABLE;
  return table;
}

Value record_to_table(Heap *heap, Value record) {
  Field *fields = failed(record) ? NULL : record_fields(heap, record);
  return fields ? table_new(heap, fields, record_count(record)) : FAILED;
}

size_t record_find(Value record, const char *name) {
  size_t i = 0;
  while (i < record_count(record) && strcmp(record_name(record, i), name) != 0) i++;
  return i;
}

bool names_suggest(const char *wanted, const char *const *names, size_t count, const char *noun,
                   Error *error) {
  const size_t most_listed = 12;
  NearMiss miss = {.wanted = wanted};
  for (size_t i = 0; i < count; i++) near_miss_offer(&miss, names[i]);
  if (miss.best) return error_help(error, "did you mean `%s`?", miss.best);
  Text list = {0};
  for (size_t i = 0; i < size_min(count, most_listed); i++)
    text_printf(&list, "%s`%s`", i == 0 ? "" : i + 1 == count ? " and " : ", ", names[i]);
  if (count > 0)
    error_help(error, "the %s%s %s%s", noun, count == 1 ? " is" : "s are", text_string(&list),
               count > most_listed ? ", and more" : "");
  text_free(&list);
  return false;
}

Value record_get(Value holder, const char *name, Error *error) {
  bool wrapped = holder.kind == VALUE_MODEL || holder.kind == VALUE_FIT;
  Value record = wrapped ? holder.object->children[0] : holder;
  if (record.kind != VALUE_RECORD && record.kind != VALUE_TABLE) {
    error_set(error, "cannot read the field `%s` of %s", name, value_describe(holder).text);
    return FAILED;
  }
  size_t i = record_find(record, name);
  if (i < record_count(record)) return record_value(record, i);
  const char *noun = record.kind == VALUE_TABLE ? "column" : "field";
  error_set(error, "there is no %s `%s`", noun, name);
  names_suggest(name, record.record->names, record_count(record), noun, error);
  return FAILED;
}

Value record_with(Heap *heap, Value record, const char *name, Value value) {
  Field *fields = record_fields(heap, record);
  if (!fields) return FAILED;
  size_t i = record_find(record, name);
  fields[i] = (Field){name, value};
  size_t count = size_max(record_count(record), i + 1);
  return record.kind == VALUE_TABLE ? table_new(heap, fields, count)
                                    : record_new(heap, fields, count);
}

Value table_to_value(Heap *heap, const Table *table) {
  Field *fields = heap_scratch(heap, table->column_count, sizeof *fields);
  if (!fields) return FAILED;
  for (size_t i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    Value value = column->strings
                      ? value_strings(heap, column->strings, table->row_count)
                      : value_numbers(heap, shape_vector(table->row_count), column->numbers);
    value.logical = column->logical;
    fields[i] = (Field){column->name, value};
  }
  return table_new(heap, fields, table->column_count);
}

bool table_from_value(Value table, Arena *arena, Table *view, Error *error) {
  Shape shape = value_shape(table);
  Column *columns = ARENA_NEW(arena, Column, shape.columns, error);
  if (!columns) return false;
  for (size_t i = 0; i < shape.columns; i++) {
    Value value = record_value(table, i);
    columns[i] = (Column){.name = record_name(table, i), .logical = value.logical};
    if (value.kind == VALUE_ARRAY) {
      columns[i].numbers = value.array->data;
      continue;
    }
    const char **strings = ARENA_NEW(arena, const char *, shape.rows, error);
    if (!strings) return false;
    for (size_t row = 0; row < shape.rows; row++) strings[row] = value_string_at(value, row);
    columns[i].strings = strings;
  }
  *view = (Table){columns, shape.columns, shape.rows};
  return true;
}
