// How every part of the library fails: a function takes an `Error *` last, fills it in, and
// returns false or NULL. An error owns no memory, so it can report the lack of it.
#pragma once

#include <stdbool.h>

#include "base/source.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum ErrorKind {
  ERROR_NONE,
  ERROR_FAILED,
  ERROR_INCOMPLETE, // the text ended inside a construct, so more input could mend it
  ERROR_INTERRUPTED,
  ERROR_EMPTY_NULL, // no parameter values satisfy a hypothesis
} ErrorKind;

enum { ERROR_TEXT_SIZE = 640 };

typedef struct Error {
  ErrorKind kind;
  Span span;
  char message[ERROR_TEXT_SIZE]; // the cause: lower case, no full stop, names in `backticks`
  char note[ERROR_TEXT_SIZE];    // the circumstances, one per line; may be empty
  char help[ERROR_TEXT_SIZE];    // what to do about it; may be empty
} Error;

// Call these through the macros below, which give false, so that `return error_set(...)` fails in
// one line and analysers can see that it does.
void error_format(Error *error, Span span, const char *format, ...) PRINTF_LIKE(3);
void error_format_help(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_format_note(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Gives the error a place, unless it has one: the innermost place wins.
static inline bool error_locate(Error *error, Span span) {
  if (!error->span.source) error->span = span;
  return false;
}

static inline bool error_failed(void) { return false; }

#define error_at(error, span, ...) (error_format(error, span, __VA_ARGS__), error_failed())
#define error_set(error, ...) error_at(error, (Span){0}, __VA_ARGS__)
#define error_help(error, ...) (error_format_help(error, __VA_ARGS__), error_failed())
#define error_note(error, ...) (error_format_note(error, __VA_ARGS__), error_failed())
