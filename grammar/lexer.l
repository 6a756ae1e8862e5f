/* Cuts text into tokens, each a kind and a span. What depends on a token's neighbours, such as
   whether a newline ends a statement, is decided in lib/syntax/tokens.c. */

%option reentrant prefix="scanner_" extra-type="Scanner *"
%option 8bit full nodefault warn never-interactive noyywrap noinput nounput
%option noyyalloc noyyrealloc noyyfree

%{
#include "parser.h"
#include "syntax/scanner.h"

#define YY_DECL static int scan(yyscan_t yyscanner)
#define YY_USER_ACTION yyextra->span.start = yyextra->span.end, yyextra->span.end += yyleng;

// Flex exits when it cannot allocate or read. It does neither here: its text is already in memory,
// and its few small structures come from the scanner's own pool.
#define YY_FATAL_ERROR(message) ((void)yy_fatal_error, __builtin_unreachable())
%}

TAIL      [\x80-\xBF]
WIDE      [\xC2-\xDF]{TAIL}|(\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF]{TAIL}|\xED[\x80-\x9F]){TAIL}|{WIDEST}
WIDEST    (\xF0[\x90-\xBF]|[\xF1-\xF3]{TAIL}|\xF4[\x80-\x8F]){TAIL}{TAIL}
/* Latin, Greek and Cyrillic letters, in UTF-8. */
LETTER    [A-Za-z_]|\xC3[\x80-\x96\x98-\xB6\xB8-\xBF]|[\xC4-\xC9\xCE-\xD1]{TAIL}
NAME      {LETTER}({LETTER}|[0-9])*
NUMBER    ([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?
PLAIN     [^"'\\\r\n\x80-\xFF\0]|{WIDE}
ESCAPE    \\({PLAIN}|["'\\])
DOUBLY    \"({PLAIN}|{ESCAPE}|')*
SINGLY    '({PLAIN}|{ESCAPE}|\")*

%%

[ \t\f]+|\xEF\xBB\xBF  { /* blanks, and a byte order mark */ }
#[^\r\n\0]*            { /* a comment */ }
\r*\n                  return NEWLINE;
";"                    return SEMICOLON;

"if"                   return IF;
"else"                 return ELSE;
"for"                  return FOR;
"in"                   return IN;
"while"                return WHILE;
"fn"                   return FN;
"import"               return IMPORT;
"and"                  return AND;
"or"                   return OR;
"not"                  return NOT;
"true"                 return TRUE;
"false"                return FALSE;
"model"                return MODEL;
"param"                return PARAM;
"release"              return RELEASE;
"function"|"return"|"break"|"TRUE"|"FALSE"  return FOREIGN_WORD;
{NAME}                 return NAME;

{NUMBER}               return NUMBER;
{NUMBER}({LETTER}|\.)({LETTER}|[0-9.])*     return BAD_NUMBER;
{DOUBLY}\"|{SINGLY}'   return STRING;
{DOUBLY}|{SINGLY}      return OPEN_STRING;

"<="                   return LESS_EQUAL;
">="                   return GREATER_EQUAL;
"=="                   return EQUAL;
"!="                   return NOT_EQUAL;
[-+*/^%@:<>=,.()[\]{}] return yytext[0];

"<-"|"<<-"|"->"|"**"|"&&"|"||"|"|>"|"//"|[-+*/]=|[~$&|!?`\\]  return FOREIGN_SIGN;
"%%"|"%*%"|"%/%"|"%in%"|"%>%"                                return FOREIGN_SIGN;
{WIDE}|.               return BAD_CHARACTER;

%%

void *yyalloc(yy_size_t size, yyscan_t yyscanner) {
  _Static_assert(sizeof(struct yyguts_t) + sizeof(struct yy_buffer_state) < SCANNER_POOL_SIZE / 2,
                 "the pool holds all that Flex asks for");
  Scanner *scanner = yyget_extra(yyscanner);
  void *room = scanner->pool + scanner->pool_used;
  scanner->pool_used += size_ceil_div(size, sizeof *scanner->pool);
  return room;
}

// Only a stack of buffers or a buffer that reads a file would grow.
void *yyrealloc(void *room, yy_size_t size, yyscan_t yyscanner) {
  (void)room, (void)size, (void)yyscanner;
  return NULL;
}

void yyfree(void *room, yyscan_t yyscanner) { (void)room, (void)yyscanner; }

bool scanner_start(Scanner *scanner, const Source *source, Arena *scratch, Error *error) {
  // Flex writes into its buffer, and wants two NULs after the text.
  char *copy = ARENA_NEW(scratch, char, source->length + 2, error);
  if (!copy) return false;
  memcpy(copy, source->text, source->length);
  *scanner = (Scanner){.span.source = source};
  yylex_init_extra(scanner, &scanner->flex);
  yy_scan_buffer(copy, source->length + 2, scanner->flex);
  return true;
}

Token scanner_next(Scanner *scanner) {
  int kind = scan(scanner->flex);
  if (kind == END) scanner->span.start = scanner->span.end;
  return (Token){kind, scanner->span};
}
