#include "syntax/tokens.h"

#include "parser.h"

bool token_is_word(int kind) {
  switch (kind) {
  case NAME:
  case IF:
  case ELSE:
  case FOR:
  case IN:
  case WHILE:
  case FN:
  case IMPORT:
  case AND:
  case OR:
  case NOT:
  case TRUE:
  case FALSE:
  case MODEL:
  case PARAM:
  case RELEASE:
  case FOREIGN_WORD: return true;
  default: return false;
  }
}

bool token_is_comparison(int kind) {
  return kind == '<' || kind == '>' || kind == LESS_EQUAL || kind == GREATER_EQUAL ||
         kind == EQUAL || kind == NOT_EQUAL;
}

bool token_is_infix(int kind) {
  return kind == '+' || kind == '-' || kind == '*' || kind == '/' || kind == '^' || kind == '%' ||
         kind == '@' || kind == ':' || kind == AND || kind == OR || token_is_comparison(kind);
}

bool token_is_closing(int kind) { return kind == ')' || kind == ']' || kind == '}'; }

bool token_ends_value(int kind) {
  return kind == NAME || kind == NUMBER || kind == STRING || kind == TRUE || kind == FALSE ||
         token_is_closing(kind);
}

bool token_precedes_statement(int kind) {
  return kind == NEWLINE || kind == SEMICOLON || kind == BLOCK_OPEN;
}

static bool is_opening(int kind) {
  return kind == '(' || kind == '[' || kind == '{' || kind == BLOCK_OPEN;
}

static bool is_declarer(int kind) { return kind == MODEL || kind == PARAM || kind == RELEASE; }

bool tokens_start(Tokens *tokens, const Source *source, Arena *scratch, Error *error) {
  *tokens = (Tokens){.current = {NEWLINE, {source, 0, 0}}};
  tokens->open = ARENA_NEW(scratch, Token, size_min(source->length, SYNTAX_MAX_DEPTH), error);
  if (!tokens->open || !scanner_start(&tokens->scanner, source, scratch, error)) return false;
  tokens->ahead = scanner_next(&tokens->scanner);
  return true;
}

Token tokens_enclosing(const Tokens *tokens) {
  return tokens->depth > 0 ? tokens->open[tokens->depth - 1] : (Token){.kind = END};
}

static Token take(Tokens *tokens) {
  Token token = tokens->ahead;
  if (token.kind != END) tokens->ahead = scanner_next(&tokens->scanner);
  return token;
}

static void skip_newlines(Tokens *tokens) {
  while (tokens->ahead.kind == NEWLINE) take(tokens);
}

static bool among_statements(const Tokens *tokens) {
  int bracket = tokens_enclosing(tokens).kind;
  return bracket == END || bracket == BLOCK_OPEN;
}

static bool wants_more(int kind) {
  return token_is_infix(kind) || kind == NOT || kind == '=' || kind == ',' || kind == IN ||
         kind == ELSE;
}

static Token take_significant(Tokens *tokens) {
  if (!among_statements(tokens) || wants_more(tokens->previous.kind)) {
    skip_newlines(tokens);
    return take(tokens);
  }
  Token token = take(tokens);
  if (token.kind != NEWLINE && token.kind != SEMICOLON) return token;
  skip_newlines(tokens);
  return tokens->ahead.kind == ELSE ? take(tokens) : token;
}

static bool labels_an_entry(const Tokens *tokens) {
  int previous = tokens->previous.kind;
  int bracket = tokens_enclosing(tokens).kind;
  if (previous != bracket && previous != ',') return false;
  return (bracket == '{' && tokens->ahead.kind == ':') ||
         (bracket == '(' && tokens->ahead.kind == '=');
}

static int kind_of_keyword(const Tokens *tokens, int kind) {
  if (tokens->previous.kind == '.') return NAME;
  if (!is_declarer(kind)) return labels_an_entry(tokens) ? LABEL : kind;
  bool declares = token_precedes_statement(tokens->previous.kind) &&
                  token_is_word(tokens->ahead.kind) && !token_is_infix(tokens->ahead.kind);
  return declares ? kind : NAME;
}

// A record stands where a value is wanted, and a block follows a value, a signature or `else`.
static int kind_in_context(const Tokens *tokens, int kind) {
  int previous = tokens->previous.kind;
  if (kind != NAME && token_is_word(kind)) return kind_of_keyword(tokens, kind);
  if (is_opening(kind) && tokens->depth == SYNTAX_MAX_DEPTH) return TOO_DEEP;
  if (kind == '{' && (token_ends_value(previous) || previous == ELSE)) return BLOCK_OPEN;
  return kind;
}

Token tokens_next(Tokens *tokens) {
  // The grammar has accepted the current token, so a closing bracket matches an open one.
  if (is_opening(tokens->current.kind)) tokens->open[tokens->depth++] = tokens->current;
  if (token_is_closing(tokens->current.kind)) tokens->depth--;
  tokens->before = tokens->previous;
  tokens->previous = tokens->current;
  tokens->current = take_significant(tokens);
  tokens->current.kind = kind_in_context(tokens, tokens->current.kind);
  return tokens->current;
}
