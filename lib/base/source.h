// Program text, and places in it.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Source {
  const char *name; // as shown in messages: a path, or a label such as "<repl>"
  const char *text; // ends with a NUL
  size_t length;
} Source;

// The bytes from `start` up to `end`. A span without a source points nowhere.
typedef struct Span {
  const Source *source;
  uint32_t start, end;
} Span;

static inline Span span_join(Span first, Span last) {
  return (Span){first.source, first.start, last.end};
}

static inline const char *span_text(Span span) { return span.source->text + span.start; }
static inline size_t span_length(Span span) { return span.end - span.start; }
