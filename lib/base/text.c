#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

// Lengthens the text by `length` bytes and returns them, or NULL once memory has run out.
static char *extend(Text *text, size_t length) {
  Error ignored;
  text->failed = text->failed || !memory_reserve(&text->bytes, &text->capacity,
                                                 text->length + length + 1, 1, &ignored);
  if (text->failed) return NULL;
  char *room = text->bytes + text->length;
  text->length += length;
  room[length] = '\0';
  return room;
}

void text_append_bytes(Text *text, const char *bytes, size_t length) {
  char *room = extend(text, length);
  if (room && length > 0) memcpy(room, bytes, length);
}

void text_append(Text *text, const char *string) {
  text_append_bytes(text, string, strlen(string));
}

void text_printf(Text *text, const char *format, ...) {
  va_list measured;
  va_list written;
  va_start(measured, format);
  va_copy(written, measured);
  int length = vsnprintf(NULL, 0, format, measured);
  char *room = length < 0 ? NULL : extend(text, (size_t)length);
  if (room) vsnprintf(room, (size_t)length + 1, format, written);
  va_end(written);
  va_end(measured);
}

void text_repeat(Text *text, char byte, size_t times) {
  char *room = extend(text, times);
  if (room) memset(room, byte, times);
}

const char *text_string(const Text *text) { return text->bytes ? text->bytes : ""; }

bool text_finish(const Text *text, Error *error) {
  return !text->failed || memory_exhausted(text->capacity, 1, error);
}

void text_free(Text *text) {
  free(text->bytes);
  *text = (Text){0};
}

size_t text_width(const char *bytes, size_t length) {
  size_t width = 0;
  for (size_t i = 0; i < length; i++) width += ((unsigned char)bytes[i] & 0xC0) != 0x80;
  return width;
}

void text_excerpt(const char *text, char *out, size_t size) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t length = strnlen(text, size - sizeof "...");
  while (length > 0 && (bytes[length] & 0xC0) == 0x80) length--;
  for (size_t i = 0; i < length; i++) {
    bool is_wide_control = bytes[i] == 0xC2 && bytes[i + 1] >= 0x80 && bytes[i + 1] < 0xA0;
    bool is_control = bytes[i] < ' ' || bytes[i] == 0x7F || is_wide_control;
    *out++ = is_control ? ' ' : text[i];
    i += is_wide_control;
  }
  snprintf(out, sizeof "...", "%s", text[length] ? "..." : "");
}
