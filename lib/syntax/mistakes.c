#include "syntax/mistakes.h"

#include <stdio.h>
#include <string.h>

#include "parser.h"
#include "syntax/diagnostic.h"
#include "syntax/spelling.h"

typedef struct Phrase {
  char text[96];
} Phrase;

// The start of a token's text.
static Phrase spell(Token token) {
  enum { LONGEST = 40 };
  size_t length = size_min(span_length(token.span), LONGEST);
  while (length < span_length(token.span) && (span_text(token.span)[length] & 0xC0) == 0x80)
    length++;
  Phrase phrase = {""};
  memcpy(phrase.text, span_text(token.span), length);
  return phrase;
}

static Phrase describe(Token token) {
  if (token.kind == END) return (Phrase){"the end of the text"};
  if (token.kind == NEWLINE) return (Phrase){"the end of the line"};
  if (token.kind == STRING) return (Phrase){"a string"};
  Phrase phrase;
  snprintf(phrase.text, sizeof phrase.text, "`%.64s`", spell(token).text);
  return phrase;
}

// Empty when so many tokens would do that naming them is no help.
static Phrase describe_expected(const Tokens *tokens, const Expected *expected) {
  if (expected->value) return (Phrase){"a value"};
  if (expected->block) return (Phrase){"`{`"};
  Phrase phrase = {""};
  // The grammar ends a list before it gives up, and so names only the closing bracket.
  const char *only = expected->count == 1 ? expected->names[0] : "";
  if (only[0] == '\'' && token_is_closing(only[1])) {
    if (token_ends_value(tokens->previous.kind))
      snprintf(phrase.text, sizeof phrase.text, "`,` or `%c`", only[1]);
    return phrase;
  }
  for (size_t i = 0; i < expected->count && expected->count <= EXPECTED_MOST; i++) {
    const char *name = expected->names[i];
    size_t used = strlen(phrase.text);
    char *end = phrase.text + used;
    const char *joint = i > 0 ? " or " : "";
    if (name[0] == '\'')
      snprintf(end, sizeof phrase.text - used, "%s`%c`", joint, name[1]);
    else
      snprintf(end, sizeof phrase.text - used, "%s%s", joint, name);
  }
  return phrase;
}

void mistake_too_deep(Span span, Error *error) {
  error_at(error, span, "this is nested more deeply than the limit of %d levels", SYNTAX_MAX_DEPTH);
  error_help(error, "each operator of a chain counts as a level: name some parts, or use `sum`");
}

// ---- Text that is no token of the language -----------------------------------------------------

static void explain_character(Span span, Error *error) {
  const unsigned char *bytes = (const unsigned char *)span_text(span);
  size_t length = span_length(span);
  if (length == 1 && (bytes[0] >= 0x80 || bytes[0] == '\0')) {
    error_at(error, span, "the byte 0x%02X is not UTF-8 text", bytes[0]);
    error_help(error, "save the script as plain text in UTF-8");
    return;
  }
  unsigned code = length == 1 ? bytes[0] : bytes[0] & 0x7FU >> length;
  for (size_t i = 1; i < length; i++) code = code << 6 | (bytes[i] & 0x3F);
  error_at(error, span, "the character U+%04X has no meaning here", code);
  if (code == '\r') error_help(error, "save the script with LF or CRLF at the ends of its lines");
  if (code >= 0x80) error_help(error, "if it was pasted from a document, type it again");
}

static void explain_open_string(Token token, Error *error) {
  const Source *source = token.span.source;
  Span next = {source, token.span.end, token.span.end + 1};
  if (next.start < source->length && !strpbrk((char[]){*span_text(next), '\0'}, "\r\n\\")) {
    explain_character(next, error);
    return;
  }
  error_at(error, token.span, "this string is not closed on its line");
  error_help(error, "end it with `%c`; a new line within a string is `\\n`",
             *span_text(token.span));
}

static bool explain_bad_token(Token token, Error *error) {
  switch (token.kind) {
  case TOO_DEEP: mistake_too_deep(token.span, error); return true;
  case BAD_CHARACTER: explain_character(token.span, error); return true;
  case OPEN_STRING: explain_open_string(token, error); return true;
  case BAD_NUMBER:
    error_at(error, token.span, "%s is not a number", describe(token).text);
    error_help(error, "numbers look like 12, 0.5 and 1e-6, and a product needs `*`");
    return true;
  case FOREIGN_SIGN:
  case FOREIGN_WORD:
    error_at(error, token.span, "%s is not part of this language", describe(token).text);
    error_help(error, "%s", spelling_of_r_name(spell(token).text));
    return true;
  default: return false;
  }
}

// ---- Tokens in the wrong place -----------------------------------------------------------------

static const char DOTTED_NAME[] = "names have `_` for R's `.`, as in `lower_tail`";

static const char *advise_on_equals(const Tokens *tokens, const Expected *expected) {
  int bracket = tokens_enclosing(tokens).kind;
  if (tokens->before.kind == '.' && bracket == '(') return DOTTED_NAME;
  if (bracket == '{') return "a record is written `{name: value}`";
  if (expected->block || bracket == '[') return "compare with `==`";
  return NULL;
}

static const char *advise(const Tokens *tokens, const Expected *expected) {
  int kind = tokens->current.kind, previous = tokens->previous.kind, before = tokens->before.kind;
  int bracket = tokens_enclosing(tokens).kind;
  if (kind == '=' && advise_on_equals(tokens, expected)) return advise_on_equals(tokens, expected);
  if (previous == FOR || before == FOR) return "write `for i in 1:n { ... }`";
  if (before == PARAM) return "declare one parameter at a time, as in `param mu in [-5, 5]`";
  if (previous == IMPORT) return "put the file's path in quotes";
  if (before == MODEL && kind == BLOCK_OPEN) return "write `model name() { ... }`";
  if (before == RELEASE) return "write `release name = value`";
  if (expected->block && kind == NEWLINE) return "put the `{` at the end of this line";
  if (expected->block && !token_is_closing(kind) && kind != END)
    return "the body of a function, a branch or a loop goes in `{` and `}`";
  if (kind == ELSE) return "`else` follows the `}` of an `if`; in the REPL, on the same line";
  if (token_is_comparison(kind) && token_ends_value(previous) && expected->count > EXPECTED_MOST)
    return "comparisons do not chain: write `a < b and b < c`";
  if (token_is_infix(kind) && previous == NEWLINE)
    return "to continue a line, end it with the operator";
  if (kind == SEMICOLON && bracket == '[') return "a matrix is written `[[1, 2], [3, 4]]`";
  if (kind == ',' && token_ends_value(previous)) return "a vector is written `[1, 2]`";
  if (*span_text(tokens->current.span) == '.' && previous == NAME) return DOTTED_NAME;
  if (token_ends_value(previous) && token_ends_value(kind) && !token_is_closing(kind))
    return bracket == END || bracket == BLOCK_OPEN
               ? "an operator or a `;` may be missing before it"
               : "an operator or a comma may be missing before it";
  return NULL;
}

// A forgotten closing bracket shows up at a later token, often lines away.
static void note_open_bracket(const Tokens *tokens, Error *error) {
  Token bracket = tokens_enclosing(tokens), token = tokens->current;
  if (bracket.kind == END) return;
  size_t line = diagnostic_line(bracket.span);
  char opening = *span_text(bracket.span);
  int closing = opening == '(' ? ')' : opening + 2; // `]` and `}` are two after `[` and `{`
  bool mismatched = token_is_closing(token.kind) && token.kind != closing;
  if (mismatched || (bracket.kind != BLOCK_OPEN && line < diagnostic_line(token.span)))
    error_note(error, "the `%c` at line %zu, column %zu is still open", opening, line,
               diagnostic_column(bracket.span));
}

static bool is_keyword(Token token) {
  return token.kind == LABEL || (token.kind != NAME && token_is_word(token.kind));
}

static void explain_misplaced(const Tokens *tokens, const Expected *expected, Error *error) {
  Token token = tokens->current, previous = tokens->previous;
  Phrase wanted = describe_expected(tokens, expected);
  Span span = token.span;
  if (token.kind == END || token.kind == NEWLINE) span.start = span.end = previous.span.end;
  bool is_stray = token_precedes_statement(previous.kind) ||
                  (token_is_closing(token.kind) && tokens->depth == 0);
  if (wanted.text[0] && !is_stray)
    error_at(error, span, "expected %s, but found %s", wanted.text, describe(token).text);
  else
    error_at(error, span, "did not expect %s here", describe(token).text);

  const char *advice = advise(tokens, expected);
  Token word = token.kind == '=' ? previous : token;
  bool wants_name = token.kind == '=' || strncmp(wanted.text, "a name", strlen("a name")) == 0 ||
                    tokens->ahead.kind == '=' || token.kind == LABEL;
  if (wants_name && is_keyword(word))
    error_help(error, "%s is a keyword, so choose another name", describe(word).text);
  else if (advice)
    error_help(error, "%s", advice);
  note_open_bracket(tokens, error);
}

void mistake_explain(const Tokens *tokens, const Expected *expected, Error *error) {
  Token bracket = tokens_enclosing(tokens);
  if (explain_bad_token(tokens->current, error)) return;
  if (tokens->current.kind == END && bracket.kind != END)
    error_at(error, bracket.span, "this %s is never closed", describe(bracket).text);
  else
    explain_misplaced(tokens, expected, error);
  if (tokens->current.kind == END) error->kind = ERROR_INCOMPLETE;
}
