// Records and tables.
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "interp/value.h"

typedef struct Field {
  const char *name;
  Value value;
} Field;

// Copies the names. Fails if any field's value is FAILED.
Value record_new(Heap *heap, const Field *fields, size_t count);

// A table with these columns, which it may overwrite. A single number or string spreads.
Value table_new(Heap *heap, Field *columns, size_t count);

// The fields of a record or table, in scratch memory with room for one more.
Field *record_fields(Heap *heap, Value record);

// The table with a record's fields as its columns.
Value record_to_table(Heap *heap, Value record);

static inline size_t record_count(Value record) { return record.object->child_count; }
static inline const char *record_name(Value record, size_t i) { return record.record->names[i]; }
static inline Value record_value(Value record, size_t i) { return record.object->children[i]; }

// The field's index, or the count if there is none of this name.
size_t record_find(Value record, const char *name);

// The field of a record, table, model or fit. If there is none, fails with a near miss as help.
Value record_get(Value holder, const char *name, Error *error);

// A copy of a record or table with one field replaced or added.
Value record_with(Heap *heap, Value record, const char *name, Value value);

Value table_to_value(Heap *heap, const Table *table);

// The view points into the value, which must outlive it.
bool table_from_value(Value table, Arena *arena, Table *view, Error *error);

// Adds help to the error for a name that is not among these: a near miss, or else the list.
bool names_suggest(const char *wanted, const char *const *names, size_t count, const char *noun,
                   Error *error);
