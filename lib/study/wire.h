// The two items of which checkpoints and messages are made: a word is 8 bytes, least significant
// first, and a string is a word that gives its length, then that many bytes.
#pragma once

#include <endian.h>
#include <string.h>

#include "base/text.h"

enum { WIRE_WORD = 8 };

// Bytes that someone else owns. Taking more than there is gives zeros or nothing, and sets
// `overrun`, so one test can cover a run of reads.
typedef struct Wire {
  const char *bytes;
  size_t length;
  bool overrun;
} Wire;

static inline Wire wire_of(const Text *text) { return (Wire){text_string(text), text->length, 0}; }

static inline bool wire_equal(Wire a, Wire b) {
  return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static inline void wire_put_word(Text *out, uint64_t word) {
  word = htole64(word);
  text_append_bytes(out, (const char *)&word, sizeof word);
}

static inline void wire_put_number(Text *out, double number) {
  uint64_t bits = 0;
  memcpy(&bits, &number, sizeof bits);
  wire_put_word(out, bits);
}

static inline void wire_put_bytes(Text *out, const char *bytes, size_t length) {
  wire_put_word(out, length);
  text_append_bytes(out, bytes, length);
}

static inline void wire_put_string(Text *out, const char *string) {
  wire_put_bytes(out, string, strlen(string));
}

static inline void wire_put_text(Text *out, const Text *text) {
  wire_put_bytes(out, text_string(text), text->length);
  out->failed = out->failed || text->failed;
}

static inline Wire wire_take(Wire *wire, size_t length) {
  wire->overrun = wire->overrun || length > wire->length;
  if (wire->overrun) return (Wire){"", 0, true};
  wire->bytes += length;
  wire->length -= length;
  return (Wire){wire->bytes - length, length, false};
}

static inline uint64_t wire_word(Wire *wire) {
  Wire taken = wire_take(wire, WIRE_WORD);
  uint64_t word = 0;
  if (!taken.overrun) memcpy(&word, taken.bytes, sizeof word);
  return le64toh(word);
}

static inline double wire_number(Wire *wire) {
  uint64_t bits = wire_word(wire);
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  return number;
}

static inline Wire wire_string(Wire *wire) { return wire_take(wire, wire_word(wire)); }

// Empties a text but keeps its room.
static inline void wire_rewind(Text *text) {
  text->length = 0;
  if (text->bytes) text->bytes[0] = '\0';
}
