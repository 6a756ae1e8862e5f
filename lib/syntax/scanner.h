// The scanner that Flex makes from grammar/lexer.l.
#pragma once

#include "base/arena.h"
#include "base/memory.h"

typedef struct Token {
  int kind; // a character, or a token of grammar/parser.y
  Span span;
} Token;

enum { SCANNER_POOL_SIZE = 1024 };

// Must not move once started. It holds nothing that needs to be freed.
typedef struct Scanner {
  void *flex;
  Span span; // of the last match
  max_align_t pool[SCANNER_POOL_SIZE / sizeof(max_align_t)];
  size_t pool_used;
} Scanner;

bool scanner_start(Scanner *scanner, const Source *source, Arena *scratch, Error *error);

// Never fails: text that is no token of the language has kinds of its own.
Token scanner_next(Scanner *scanner);
