// Names, numbers and strings, read from their spans.
#include <locale.h>
#include <math.h>
#include <string.h>

#include "syntax/build.h"

const Symbol *build_symbol(Parser *parser, Span span) {
  return symbols_intern(parser->symbols, span_text(span), span_length(span), parser->error);
}

const Syntax *build_name(Parser *parser, Span span) {
  const Symbol *name = build_symbol(parser, span);
  return name ? build_node(parser, (Syntax){.kind = SYNTAX_NAME, .span = span, .name = name})
              : NULL;
}

static bool read_number(Span span, double *number, Error *error) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) return memory_exhausted(1, sizeof plain, error);
  *number = strtod_l(span_text(span), NULL, plain);
  freelocale(plain);
  if (!isinf(*number)) return true;
  error_at(error, span, "this number is too large to hold");
  return error_help(error, "the largest is about 1.8e308, and infinity is `inf`");
}

const Syntax *build_number(Parser *parser, Span span) {
  Syntax node = {.kind = SYNTAX_NUMBER, .span = span};
  return read_number(span, &node.number, parser->error) ? build_node(parser, node) : NULL;
}

const Syntax *build_logical(Parser *parser, Span span, bool truth) {
  return build_node(parser, (Syntax){.kind = SYNTAX_LOGICAL, .span = span, .number = truth});
}

// Writes a code point below 0x10000 as UTF-8.
static char *encode(unsigned long code, char *out) {
  if (code >= 0x800) *out++ = (char)(0xE0 | code >> 12);
  if (code >= 0x80) *out++ = (char)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3F) : 0xC0 | code >> 6);
  *out++ = (char)(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
  return out;
}

// The character that the escape at `*at` stands for, or 0 if none. Moves to its last byte.
static unsigned long read_escape(const char **at) {
  static const char LETTERS[] = "ntr\\\"'", MEANINGS[] = "\n\t\r\\\"'";
  enum { DIGITS = 4, FIRST_SURROGATE = 0xD800, LAST_SURROGATE = 0xDFFF };
  const char *letter = strchr(LETTERS, *++*at);
  if (letter) return (unsigned char)MEANINGS[letter - LETTERS];
  char digits[DIGITS + 1] = "";
  strncat(digits, *at + 1, DIGITS);
  if (**at != 'u' || strspn(digits, "0123456789abcdefABCDEF") != DIGITS) return 0;
  *at += DIGITS;
  unsigned long code = strtoul(digits, NULL, 16);
  return code < FIRST_SURROGATE || code > LAST_SURROGATE ? code : 0;
}

static const char *unquote(Span span, Arena *arena, Error *error) {
  char *string = ARENA_NEW(arena, char, span_length(span), error);
  if (!string) return NULL;
  const char *text = span.source->text;
  char *out = string;
  for (const char *at = span_text(span) + 1; at < text + span.end - 1; at++) {
    if (*at != '\\') {
      *out++ = *at;
      continue;
    }
    Span escape = {span.source, at - text, at - text + 2};
    unsigned long code = read_escape(&at);
    if (code == 0) {
      error_at(error, escape, "this escape stands for no character");
      error_help(error, "the escapes are \\n, \\t, \\r, \\\", \\', \\u with four hexadecimal "
                        "digits, and \\\\ for a backslash");
      return NULL;
    }
    out = encode(code, out);
  }
  return string;
}

const Symbol *build_quoted_symbol(Parser *parser, Span span) {
  const char *name = unquote(span, &parser->scratch, parser->error);
  return name ? symbols_intern(parser->symbols, name, strlen(name), parser->error) : NULL;
}

static const Syntax *build_quoted(Parser *parser, SyntaxKind kind, Span span, Span quoted) {
  const char *string = unquote(quoted, parser->arena, parser->error);
  return string ? build_node(parser, (Syntax){.kind = kind, .span = span, .string = string}) : NULL;
}

const Syntax *build_string(Parser *parser, Span span) {
  return build_quoted(parser, SYNTAX_STRING, span, span);
}

const Syntax *build_import(Parser *parser, Span span, Span path) {
  return build_quoted(parser, SYNTAX_IMPORT, span, path);
}
