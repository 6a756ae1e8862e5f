// The scanner's tokens as the grammar wants them. This layer drops the newlines that end nothing,
// tells a block's brace from a record's, and decides which words are keywords where they stand.
#pragma once

#include "syntax/scanner.h"
#include "syntax/syntax.h"

typedef struct Tokens {
  Scanner scanner;
  Token before, previous, current; // the last three given out
  Token ahead;                     // the scanner's next
  Token *open;                     // the brackets that were open just before `current`
  size_t depth;
} Tokens;

bool tokens_start(Tokens *tokens, const Source *source, Arena *scratch, Error *error);

Token tokens_next(Tokens *tokens);

// The innermost bracket around the current token; at the top level, a token of kind END.
Token tokens_enclosing(const Tokens *tokens);

bool token_is_word(int kind);
bool token_is_infix(int kind);
bool token_is_comparison(int kind);
bool token_is_closing(int kind);
bool token_ends_value(int kind);
bool token_precedes_statement(int kind);
