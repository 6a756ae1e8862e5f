#include "interp/value.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

bool value_check_length(double length, Error *error) {
  if (length <= VALUE_MAX_LENGTH) return true;
  error_set(error, "%s elements are past the limit of %d in one value", number_text(length).text,
            VALUE_MAX_LENGTH);
  return error_help(error, "work on the data in parts");
}

Value value_array(Heap *heap, Shape shape) {
  if (!value_check_length((double)shape.rows * (double)shape.columns, heap->error)) return FAILED;
  Value value =
      heap_new(heap, VALUE_ARRAY, sizeof(Array) + shape_length(shape) * sizeof(double), 0, 0);
  if (!failed(value)) value.array->shape = shape;
  return value;
}

Value value_numbers(Heap *heap, Shape shape, const double *data) {
  if (shape.rank == RANK_NUMBER) return value_number(data[0]);
  Value value = value_array(heap, shape);
  if (!failed(value) && shape_length(shape) > 0)
    memcpy(value.array->data, data, shape_length(shape) * sizeof *data);
  return value;
}

Value value_string_bytes(Heap *heap, const char *bytes, size_t length) {
  Value value = heap_new(heap, VALUE_STRING, sizeof(String) + length + 1, 0, 0);
  if (failed(value)) return value;
  value.string->length = length;
  memcpy(value.string->text, bytes, length);
  value.string->text[length] = '\0';
  return value;
}

Value value_string(Heap *heap, const char *text) {
  return value_string_bytes(heap, text, strlen(text));
}

Value value_from_text(Heap *heap, Text *text) {
  Value value = text_finish(text, heap->error)
                    ? value_string_bytes(heap, text_string(text), text->length)
                    : FAILED;
  text_free(text);
  return value;
}

Value value_list(Heap *heap, size_t count) {
  if (!value_check_length((double)count, heap->error)) return FAILED;
  return heap_new(heap, VALUE_STRINGS, sizeof(Object), 0, count);
}

Value value_strings(Heap *heap, const char *const *texts, size_t count) {
  Value list = value_list(heap, count);
  for (size_t i = 0; !failed(list) && i < count; i++)
    if (!heap_adopt(heap, list, i, value_string(heap, texts[i]))) return FAILED;
  return list;
}

Shape value_shape(Value value) {
  switch (value.kind) {
  case VALUE_ARRAY: return value.array->shape;
  case VALUE_SYMBOLIC: return value.symbolic->shape;
  case VALUE_STRINGS:
  case VALUE_RECORD: return shape_vector(value.object->child_count);
  case VALUE_TABLE:
    return shape_matrix(value.object->child_count ? value_length(value.object->children[0]) : 0,
                        value.object->child_count);
  default: return shape_number();
  }
}

Description value_describe(Value value) {
  static const char *const nouns[] = {
      [VALUE_FAILED] = "missing",      [VALUE_NONE] = "none",       [VALUE_UNSETTLED] = "unsettled",
      [VALUE_STRING] = "a string",     [VALUE_RECORD] = "a record", [VALUE_TABLE] = "a table",
      [VALUE_FUNCTION] = "a function", [VALUE_MODEL] = "a model",   [VALUE_FIT] = "a fit",
      [VALUE_UNIT] = "source text"};
  Description description;
  char *text = description.text;
  size_t room = sizeof description.text;
  Shape shape = value_shape(value);
  if (value.kind == VALUE_STRINGS)
    snprintf(text, room, "a list of %zu string%s", shape.rows, text_plural(shape.rows));
  else if (!value_is_numeric(value))
    snprintf(text, room, "%s", nouns[value.kind]);
  else if (shape.rank == RANK_MATRIX)
    snprintf(text, room, "a %zu by %zu matrix", shape.rows, shape.columns);
  else if (shape.rank == RANK_VECTOR)
    snprintf(text, room, "a vector of length %zu", shape.rows);
  else
    snprintf(text, room, "a number");
  return description;
}
