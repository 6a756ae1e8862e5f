// The ways in which the word at the end of some unfinished text could go on.
#pragma once

#include "interp/session.h"

// The characters that end a word, outside a string.
#define COMPLETION_BREAKS " \t\n\"'+-*/^%@:<>=!,;.()[]{}#"

// Zero-initialise before use.
typedef struct Completions {
  LIST(const char *) words; // whole words; a function's ends with "(", and an argument's with "= "
  bool in_string;           // the word is all that follows the opening quote
  Arena arena;
} Completions;

// Offers fields after a dot, and otherwise names, keywords and the enclosing call's arguments. In
// a call on a fit or a model, strings and records' keys are its parameters. Nothing is run.
bool completion_find(const Session *session, const char *text, Completions *found, Error *error);

void completion_free(Completions *found);
