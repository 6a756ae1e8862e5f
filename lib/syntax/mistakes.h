// Turns the token at which the grammar gave up into an error that says what to write instead.
#pragma once

#include "syntax/tokens.h"

enum { EXPECTED_MOST = 3 };

// What could have stood there.
typedef struct Expected {
  bool value, block;
  const char *names[EXPECTED_MOST]; // of the first tokens, as Bison spells them
  size_t count;                     // of all of them
} Expected;

void mistake_explain(const Tokens *tokens, const Expected *expected, Error *error);

void mistake_too_deep(Span span, Error *error);
