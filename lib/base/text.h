// A string that grows. Zero-initialise it, append freely, and check once with `text_finish`.
#pragma once

#include "base/error.h"

typedef struct Text {
  char *bytes;
  size_t length, capacity;
  bool failed; // memory ran out, so the text is cut short
} Text;

void text_append_bytes(Text *text, const char *bytes, size_t length);
void text_append(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_repeat(Text *text, char byte, size_t times);

// The contents so far; never NULL.
const char *text_string(const Text *text);

// Fails if anything was lost.
bool text_finish(const Text *text, Error *error);

void text_free(Text *text);

// The number of characters in `length` bytes of UTF-8.
size_t text_width(const char *bytes, size_t length);

// Copies a user's text into `size` bytes, for showing on one line: control characters become
// spaces, and "..." replaces what does not fit.
void text_excerpt(const char *text, char *out, size_t size);

// The ending of a regular plural: "" for one thing, else "s".
static inline const char *text_plural(size_t count) { return count == 1 ? "" : "s"; }
