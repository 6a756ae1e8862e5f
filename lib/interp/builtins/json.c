// Values as JSON. Jansson encodes the strings. It would give every number 17 digits and hold a
// whole document as a tree, so numbers and brackets are written here.
#include <jansson.h>
#include <math.h>

#include "base/number.h"
#include "interp/builtin.h"
#include "interp/record.h"

typedef struct Encoder {
  Text text;
  const Interp *interp;
  Error *error;
} Encoder;

static bool encode_value(Encoder *encoder, Value value);

static void encode_number(Encoder *encoder, double x, bool logical) {
  if (isnan(x))
    text_append(&encoder->text, "null");
  else if (isinf(x))
    text_append(&encoder->text, x > 0 ? "\"Inf\"" : "\"-Inf\"");
  else if (logical)
    text_append(&encoder->text, x != 0 ? "true" : "false");
  else
    text_append(&encoder->text, number_exact(x).text);
}

static int append_piece(const char *bytes, size_t length, void *text) {
  text_append_bytes(text, bytes, length);
  return 0;
}

static bool encode_string(Encoder *encoder, const char *text) {
  json_t *string = json_string_nocheck(text);
  if (!string) return memory_exhausted(1, sizeof *string, encoder->error);
  int status = json_dump_callback(string, append_piece, &encoder->text, JSON_ENCODE_ANY);
  json_decref(string);
  return status == 0 || error_set(encoder->error, "JSON cannot hold a string that is not UTF-8");
}

// Values can share their parts, so the text may be far larger than the value.
static bool begin_item(Encoder *encoder, size_t index) {
  if (index > 0) text_append_bytes(&encoder->text, ",", 1);
  return value_check_length((double)encoder->text.length, encoder->error) &&
         control_continue(&encoder->interp->control, encoder->error);
}

// Element i of a vector, matrix or list of strings.
static bool encode_element(Encoder *encoder, Value list, size_t i) {
  if (list.kind == VALUE_STRINGS) return encode_string(encoder, value_string_at(list, i));
  encode_number(encoder, value_data(&list)[i], list.logical);
  return true;
}

static bool encode_elements(Encoder *encoder, Value list, size_t first, size_t count) {
  text_append(&encoder->text, "[");
  for (size_t i = 0; i < count; i++)
    if (!begin_item(encoder, i) || !encode_element(encoder, list, first + i)) return false;
  text_append(&encoder->text, "]");
  return true;
}

// A record, or one row of a table.
static bool encode_object(Encoder *encoder, Value record, size_t row) {
  text_append(&encoder->text, "{");
  for (size_t j = 0; j < record_count(record); j++) {
    if (!begin_item(encoder, j) || !encode_string(encoder, record_name(record, j))) return false;
    text_append(&encoder->text, ":");
    Value field = record_value(record, j);
    bool ok = record.kind == VALUE_TABLE ? encode_element(encoder, field, row)
                                         : encode_value(encoder, field);
    if (!ok) return false;
  }
  text_append(&encoder->text, "}");
  return true;
}

// Of a matrix or a table.
static bool encode_rows(Encoder *encoder, Value value) {
  Shape shape = value_shape(value);
  text_append(&encoder->text, "[");
  for (size_t i = 0; i < shape.rows; i++) {
    if (!begin_item(encoder, i)) return false;
    bool ok = value.kind == VALUE_TABLE
                  ? encode_object(encoder, value, i)
                  : encode_elements(encoder, value, i * shape.columns, shape.columns);
    if (!ok) return false;
  }
  text_append(&encoder->text, "]");
  return true;
}

static bool encode_value(Encoder *encoder, Value value) {
  switch (value.kind) {
  case VALUE_NONE: text_append(&encoder->text, "null"); return true;
  case VALUE_NUMBER: return encode_element(encoder, value, 0);
  case VALUE_STRING: return encode_string(encoder, value.string->text);
  case VALUE_RECORD: return encode_object(encoder, value, 0);
  case VALUE_TABLE: return encode_rows(encoder, value);
  case VALUE_ARRAY:
  case VALUE_STRINGS:
    if (value_shape(value).rank == RANK_MATRIX) return encode_rows(encoder, value);
    return encode_elements(encoder, value, 0, value_length(value));
  default:
    error_set(encoder->error, "JSON cannot hold %s", value_describe(value).text);
    return error_help(encoder->error, "give `json` numbers, strings, records and tables");
  }
}

static Value run_json(const Invocation *call) {
  Encoder encoder = {.interp = call->interp, .error = call->error};
  bool ok = encode_value(&encoder, argument(call, 0)) && text_finish(&encoder.text, call->error);
  Value result =
      ok ? value_string_bytes(call->heap, encoder.text.bytes, encoder.text.length) : FAILED;
  text_free(&encoder.text);
  return result;
}

const Builtin BUILTINS_JSON[] = {
    {"json(x)", run_json,
     "One line of JSON, as a string, whose numbers read back exactly. A record becomes an object, "
     "a "
     "matrix an array of rows, and a table an array of objects. NaN becomes null, and the "
     "infinities \"Inf\" and \"-Inf\".\n"
     "Example: print(json({mu: 0.1, range: [0, inf]}))",
     0},
    {0},
};
