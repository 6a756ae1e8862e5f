// What the grammar's actions call. A builder that fails sets the parser's error and gives NULL or
// false. A `list` is the place on the stack of items at which a list starts; building pops it.
#pragma once

#include "syntax/tokens.h"

typedef struct Parser {
  Tokens tokens;
  Symbols *symbols;
  Arena *arena;  // for the tree
  Arena scratch; // for what ends with the parse
  Error *error;
  LIST(Item) items;    // the entries of every list that is still open
  LIST(size_t) stamps; // by symbol: the last set of names that it joined
  size_t stamp;        // the current set
  const Syntax *script;
} Parser;

// ---- build.c -----------------------------------------------------------------------------------

// Copies a node into the tree.
const Syntax *build_node(Parser *parser, Syntax node);

bool build_item(Parser *parser, Span span, const Symbol *name, const Syntax *value);
bool build_items(Parser *parser, size_t list, Items *items);

// As above, where no name may come twice. `noun` is what an entry is called.
bool build_distinct_items(Parser *parser, size_t list, const char *noun, Items *items);

// Adds a name to the current set, and says whether it was new there.
bool build_stamp(Parser *parser, const Symbol *name, bool *is_new);

const Syntax *build_operation(Parser *parser, Span span, Operator kind, const Syntax *left,
                              const Syntax *right);
const Syntax *build_vector(Parser *parser, Span span, size_t list);
const Syntax *build_record(Parser *parser, Span span, size_t list);
const Syntax *build_call(Parser *parser, Span span, const Syntax *subject, size_t list);
const Syntax *build_index(Parser *parser, Span span, const Syntax *subject, size_t list);
const Syntax *build_field(Parser *parser, Span span, const Syntax *subject, const Symbol *name,
                          Span name_span);
const Syntax *build_branch(Parser *parser, Span span, const Syntax *condition, const Syntax *then,
                           const Syntax *otherwise);

// ---- build_literal.c ---------------------------------------------------------------------------

const Symbol *build_symbol(Parser *parser, Span span);
const Symbol *build_quoted_symbol(Parser *parser, Span span);
const Syntax *build_name(Parser *parser, Span span);
const Syntax *build_number(Parser *parser, Span span);
const Syntax *build_logical(Parser *parser, Span span, bool truth);
const Syntax *build_string(Parser *parser, Span span);
const Syntax *build_import(Parser *parser, Span span, Span path);

// ---- build_statement.c -------------------------------------------------------------------------

const Syntax *build_script(Parser *parser, size_t list);
const Syntax *build_block(Parser *parser, Span span, size_t list);
const Syntax *build_assignment(Parser *parser, Span span, const Syntax *target,
                               const Syntax *value);
const Syntax *build_release(Parser *parser, Span span, Span name, const Syntax *value);
const Syntax *build_param(Parser *parser, Span span, const Symbol *name, const Syntax *length,
                          const Syntax *domain);

// A `while` loop has no variable.
const Syntax *build_loop(Parser *parser, Span span, const Symbol *variable, const Syntax *subject,
                         const Syntax *body);

// Fails if a statement whose value nothing uses is arithmetic, or ends with some.
bool build_discard(Parser *parser, const Syntax *statement);

// ---- build_function.c --------------------------------------------------------------------------

bool build_parameters(Parser *parser, size_t list, Items *parameters);
const Syntax *build_function(Parser *parser, Span span, Span signature, const Symbol *name,
                             Items parameters, const Syntax *body);
const Syntax *build_model(Parser *parser, Span span, Span signature, const Symbol *name,
                          Items parameters, const Syntax *body);

// A copy of a function, whose help is the comment above the statement that binds it.
const Syntax *build_documented(Parser *parser, const Syntax *function, Span statement);
