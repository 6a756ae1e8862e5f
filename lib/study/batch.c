#include "study/batch.h"

#include "study/digest.h"

static const char MARKER[WIRE_WORD] = {'\n', 'b', 'a', 't', 'c', 'h', ':', '\n'};

static void add_entry(Outcome *outcome, const char *name, EntryKind kind, bool is_vector,
                      size_t length) {
  wire_put_string(&outcome->layout, name);
  wire_put_word(&outcome->layout, kind);
  wire_put_word(&outcome->layout, is_vector ? length : 0);
  outcome->columns += length;
}

void outcome_add_number(Outcome *outcome, const char *name, double number, bool logical) {
  add_entry(outcome, name, logical ? ENTRY_LOGICAL : ENTRY_NUMBER, false, 1);
  wire_put_number(&outcome->values, number);
}

void outcome_add_vector(Outcome *outcome, const char *name, const double *numbers, size_t length,
                        bool logical) {
  if (length == 0) return;
  add_entry(outcome, name, logical ? ENTRY_LOGICAL : ENTRY_NUMBER, true, length);
  if (outcome->columns > BATCH_MAX_COLUMNS) return;
  for (size_t i = 0; i < length; i++) wire_put_number(&outcome->values, numbers[i]);
}

void outcome_add_string(Outcome *outcome, const char *name, const char *string) {
  add_entry(outcome, name, ENTRY_STRING, false, 1);
  wire_put_string(&outcome->values, string);
}

bool outcome_finish(const Outcome *outcome, Error *error) {
  if (outcome->columns > BATCH_MAX_COLUMNS) {
    error_set(error, "the trial's record would fill %zu columns, and the limit is %d",
              outcome->columns, BATCH_MAX_COLUMNS);
    return error_help(error, "give summaries of long vectors, such as their means");
  }
  return text_finish(&outcome->layout, error) && text_finish(&outcome->values, error) &&
         text_finish(&outcome->printed, error);
}

void outcome_clear(Outcome *outcome) {
  wire_rewind(&outcome->layout);
  wire_rewind(&outcome->values);
  wire_rewind(&outcome->printed);
  outcome->columns = 0;
}

void outcome_free(Outcome *outcome) {
  text_free(&outcome->layout);
  text_free(&outcome->values);
  text_free(&outcome->printed);
}

bool batch_next_entry(Wire *layout, Entry *entry) {
  if (layout->length == 0) return false;
  Wire name = wire_string(layout);
  uint64_t kind = wire_word(layout);
  uint64_t length = wire_word(layout);
  if (kind > ENTRY_STRING || length > (kind == ENTRY_STRING ? 0 : BATCH_MAX_COLUMNS))
    layout->overrun = true;
  if (layout->overrun) return false;
  *entry = (Entry){name, (EntryKind)kind, length > 0, length > 0 ? length : 1};
  return true;
}

void batch_write(const Batch *batch, Text *out) {
  const Wire *strings[] = {&batch->layout, &batch->values, &batch->printed};
  size_t length = (size_t)6 * WIRE_WORD;
  for (size_t i = 0; i < 3; i++) length += strings[i]->length;
  text_append_bytes(out, MARKER, sizeof MARKER);
  wire_put_word(out, length);
  wire_put_word(out, batch->setting);
  wire_put_word(out, batch->first);
  wire_put_word(out, batch->count);
  for (size_t i = 0; i < 3; i++) wire_put_bytes(out, strings[i]->bytes, strings[i]->length);
  if (!out->failed) wire_put_word(out, digest_bytes(0, out->bytes + out->length - length, length));
}

static void skip_record(Wire layout, Wire *values) {
  for (Entry entry; batch_next_entry(&layout, &entry);) {
    if (entry.kind == ENTRY_STRING)
      wire_string(values);
    else
      wire_take(values, entry.length * WIRE_WORD);
  }
}

static bool values_fit(const Batch *batch) {
  Wire layout = batch->layout;
  size_t columns = 0;
  bool has_strings = false;
  for (Entry entry; batch_next_entry(&layout, &entry);) {
    columns += entry.length;
    has_strings = has_strings || entry.kind == ENTRY_STRING;
  }
  if (layout.overrun || columns > BATCH_MAX_COLUMNS || batch->count == 0) return false;
  size_t bytes = 0;
  if (__builtin_mul_overflow(batch->count, columns * WIRE_WORD, &bytes)) return false;
  if (!has_strings) return bytes == batch->values.length;
  Wire values = batch->values;
  for (size_t i = 0; i < batch->count && !values.overrun; i++) skip_record(batch->layout, &values);
  return !values.overrun && values.length == 0;
}

// Reads what follows a marker. The checksum comes last, since it is the one test that takes time.
static bool read_batch(Wire *wire, Batch *batch) {
  const Wire whole = wire_string(wire);
  uint64_t checksum = wire_word(wire);
  Wire body = whole;
  batch->setting = wire_word(&body);
  batch->first = wire_word(&body);
  batch->count = wire_word(&body);
  batch->layout = wire_string(&body);
  batch->values = wire_string(&body);
  batch->printed = wire_string(&body);
  return !wire->overrun && !body.overrun && body.length == 0 &&
         checksum == digest_bytes(0, whole.bytes, whole.length) && values_fit(batch);
}

bool batch_next(Wire *wire, Batch *batch) {
  for (Wire rest = *wire;;) {
    const char *marker = memmem(rest.bytes, rest.length, MARKER, sizeof MARKER);
    if (!marker) return false;
    wire_take(&rest, (size_t)(marker - rest.bytes) + 1);
    Wire after = rest;
    wire_take(&after, sizeof MARKER - 1);
    if (read_batch(&after, batch)) {
      *wire = after;
      return true;
    }
  }
}
