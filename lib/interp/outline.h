// What a function's text says, apart from its comments and layout.
#pragma once

#include "base/memory.h"
#include "syntax/syntax.h"

// A name that the function may look up outside itself.
typedef struct Mention {
  const Symbol *name;
  bool called; // a call passes over values that cannot be called
} Mention;

typedef struct Outline {
  uint64_t digest;
  LIST(Mention) outside; // in source order, each once
  LIST(const char *) strings;
} Outline;

// Free the outline also if this fails.
bool outline_function(const FunctionSyntax *function, Outline *outline, Error *error);
void outline_free(Outline *outline);
