// The grammar. Its actions only build the tree, in an arena, so nothing needs a destructor.

%require "3.6"
%expect 0
%define api.pure full
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%locations
%param {Parser *parser}

%code requires {
#include "syntax/syntax.h"

typedef struct Parser Parser;
#define yyparse parser_run
}

%code {
#include "syntax/build.h"
#include "syntax/mistakes.h"

#define YYLLOC_DEFAULT(span, parts, count)                                                         \
  ((span) = (count) ? span_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) : YYRHSLOC(parts, 0))

// No level of nesting takes ten entries, so the tree's limit is met before the stack's.
#define YYMAXDEPTH (10 * SYNTAX_MAX_DEPTH)
#define YYMALLOC(size) arena_array(&parser->scratch, size, 1, parser->error)
#define YYFREE(room) ((void)(room))

// A builder that fails has set the error.
#define TRY(built) do { if (!(built)) YYABORT; } while (0)

static int yylex(YYSTYPE *value, Span *span, Parser *parser) {
  (void)value;
  Token token = tokens_next(&parser->tokens);
  *span = token.span;
  return token.kind;
}

// Called only when the stack cannot grow.
static void yyerror(const Span *span, Parser *parser, const char *message) {
  (void)message;
  if (!parser->scratch.failed) mistake_too_deep(*span, parser->error);
}
}

%token END 0
%token NAME "a name" LABEL NUMBER STRING "a string" TRUE FALSE
%token IF ELSE FOR IN "`in`" WHILE FN IMPORT MODEL PARAM RELEASE
%token BLOCK_OPEN "`{`" NEWLINE "the end of the line" SEMICOLON

// No rule takes these, so each ends in a syntax error that lib/syntax/mistakes.c explains.
%token FOREIGN_WORD FOREIGN_SIGN BAD_NUMBER BAD_CHARACTER OPEN_STRING TOO_DEEP

// R's precedence, lowest first.
%left OR
%left AND
%precedence NOT
%nonassoc '<' '>' LESS_EQUAL GREATER_EQUAL EQUAL NOT_EQUAL
%left '+' '-'
%left '*' '/'
%left '%' '@'
%left ':'
%precedence SIGN
%right '^'

%type <const Syntax *> statement block expr postfix primary branch length domain
%type <const Symbol *> name key
%type <Items> signature
%type <size_t> list

%%

script: list statements { TRY(parser->script = build_script(parser, $list)); }

// Marks where a list starts on the parser's stack of items.
list: %empty { $$ = parser->items.count; }

block: BLOCK_OPEN list statements '}' { TRY($$ = build_block(parser, @$, $list)); }

statements: line | statements NEWLINE line | statements SEMICOLON line
line: %empty | statement { TRY(build_item(parser, @1, NULL, $1)); }

statement
  : expr
  | expr '=' expr                { TRY($$ = build_assignment(parser, @$, $1, $3)); }
  | FOR name IN expr block       { TRY($$ = build_loop(parser, @$, $name, $expr, $block)); }
  | WHILE expr block             { TRY($$ = build_loop(parser, @$, NULL, $expr, $block)); }
  | FN name signature block      { TRY($$ = build_function(parser, @$, span_join(@2, @3), $2, $3, $4)); }
  | MODEL name signature block   { TRY($$ = build_model(parser, @$, span_join(@2, @3), $2, $3, $4)); }
  | PARAM name length domain     { TRY($$ = build_param(parser, @$, $name, $length, $domain)); }
  | RELEASE NAME '=' expr        { TRY($$ = build_release(parser, @$, @2, $expr)); }
  | IMPORT STRING                { TRY($$ = build_import(parser, @$, @2)); }

length: %empty { $$ = NULL; } | '[' expr ']' { $$ = $expr; }
domain: %empty { $$ = NULL; } | IN expr { $$ = $expr; }

expr
  : postfix
  | expr OR expr                 { TRY($$ = build_operation(parser, @$, OPERATOR_OR, $1, $3)); }
  | expr AND expr                { TRY($$ = build_operation(parser, @$, OPERATOR_AND, $1, $3)); }
  | NOT expr                     { TRY($$ = build_operation(parser, @$, OPERATOR_NOT, $2, NULL)); }
  | expr '<' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_LESS, $1, $3)); }
  | expr '>' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_GREATER, $1, $3)); }
  | expr LESS_EQUAL expr         { TRY($$ = build_operation(parser, @$, OPERATOR_LESS_EQUAL, $1, $3)); }
  | expr GREATER_EQUAL expr      { TRY($$ = build_operation(parser, @$, OPERATOR_GREATER_EQUAL, $1, $3)); }
  | expr EQUAL expr              { TRY($$ = build_operation(parser, @$, OPERATOR_EQUAL, $1, $3)); }
  | expr NOT_EQUAL expr          { TRY($$ = build_operation(parser, @$, OPERATOR_NOT_EQUAL, $1, $3)); }
  | expr '+' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_ADD, $1, $3)); }
  | expr '-' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_SUBTRACT, $1, $3)); }
  | expr '*' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_MULTIPLY, $1, $3)); }
  | expr '/' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_DIVIDE, $1, $3)); }
  | expr '%' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_MODULO, $1, $3)); }
  | expr '@' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_MATRIX_PRODUCT, $1, $3)); }
  | expr ':' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_RANGE, $1, $3)); }
  | '-' expr %prec SIGN          { TRY($$ = build_operation(parser, @$, OPERATOR_NEGATE, $2, NULL)); }
  | '+' expr %prec SIGN          { $$ = $2; }
  | expr '^' expr                { TRY($$ = build_operation(parser, @$, OPERATOR_POWER, $1, $3)); }

postfix
  : primary
  | postfix '(' list arguments ')'  { TRY($$ = build_call(parser, @$, $1, $list)); }
  | postfix '[' list indices ']'    { TRY($$ = build_index(parser, @$, $1, $list)); }
  | postfix '.' name                { TRY($$ = build_field(parser, @$, $1, $name, @name)); }

primary
  : NUMBER                       { TRY($$ = build_number(parser, @1)); }
  | STRING                       { TRY($$ = build_string(parser, @1)); }
  | TRUE                         { TRY($$ = build_logical(parser, @1, true)); }
  | FALSE                        { TRY($$ = build_logical(parser, @1, false)); }
  | NAME                         { TRY($$ = build_name(parser, @1)); }
  | '(' expr ')'                 { $$ = $expr; }
  | '[' list elements ']'        { TRY($$ = build_vector(parser, @$, $list)); }
  | '{' list fields '}'          { TRY($$ = build_record(parser, @$, $list)); }
  | FN signature block           { TRY($$ = build_function(parser, @$, span_join(@1, @2), NULL, $2, $3)); }
  | branch

branch
  : IF expr block                { TRY($$ = build_branch(parser, @$, $2, $3, NULL)); }
  | IF expr block ELSE block     { TRY($$ = build_branch(parser, @$, $2, $3, $5)); }
  | IF expr block ELSE branch    { TRY($$ = build_branch(parser, @$, $2, $3, $5)); }

// Each list but that of indices may end with a comma.
elements: %empty | element_list | element_list ','
element_list: element | element_list ',' element
element: expr                    { TRY(build_item(parser, @1, NULL, $1)); }

indices: index | indices ',' index
index: element | %empty          { TRY(build_item(parser, @$, NULL, NULL)); }

fields: %empty | field_list | field_list ','
field_list: field | field_list ',' field
field: key ':' expr              { TRY(build_item(parser, @key, $key, $expr)); }

arguments: %empty | argument_list | argument_list ','
argument_list: argument | argument_list ',' argument
argument: element | key '=' expr { TRY(build_item(parser, @key, $key, $expr)); }

signature: '(' list parameters ')' { TRY(build_parameters(parser, $list, &$$)); }
parameters: %empty | parameter_list | parameter_list ','
parameter_list: parameter | parameter_list ',' parameter
parameter
  : name                         { TRY(build_item(parser, @name, $name, NULL)); }
  | name '=' expr                { TRY(build_item(parser, @name, $name, $expr)); }

name: NAME                       { TRY($$ = build_symbol(parser, @1)); }

// A label is a keyword that names a field or an argument.
key
  : name
  | LABEL                        { TRY($$ = build_symbol(parser, @1)); }
  | STRING                       { TRY($$ = build_quoted_symbol(parser, @1)); }

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
  yysymbol_kind_t kinds[YYNTOKENS];
  int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
  Expected expected = {0};
  for (int i = 0; i < count; i++) {
    expected.value |= kinds[i] == YYSYMBOL_NUMBER;
    expected.block |= kinds[i] == YYSYMBOL_BLOCK_OPEN;
    bool worth_naming = kinds[i] != YYSYMBOL_YYEOF && kinds[i] != YYSYMBOL_SEMICOLON &&
                        kinds[i] != YYSYMBOL_LABEL;
    if (worth_naming && expected.count++ < EXPECTED_MOST)
      expected.names[expected.count - 1] = yysymbol_name(kinds[i]);
  }
  mistake_explain(&parser->tokens, &expected, parser->error);
  return 0;
}
