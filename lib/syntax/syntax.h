// The syntax tree. It lives in an arena and never changes once parsed.
#pragma once

#include "syntax/symbol.h"

// The tree is walked recursively, so its height has a limit. Spans count bytes in 32 bits.
enum { SYNTAX_MAX_DEPTH = 1000, SYNTAX_MAX_BYTES = 256 << 20 };

typedef struct Syntax Syntax;

typedef enum Operator {
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,
  OPERATOR_POWER,
  OPERATOR_MODULO,
  OPERATOR_LESS,
  OPERATOR_LESS_EQUAL,
  OPERATOR_GREATER,
  OPERATOR_GREATER_EQUAL,
  OPERATOR_EQUAL,
  OPERATOR_NOT_EQUAL,
  OPERATOR_AND,
  OPERATOR_OR,
  OPERATOR_MATRIX_PRODUCT,
  OPERATOR_RANGE,
  OPERATOR_NEGATE,
  OPERATOR_NOT,
} Operator;

// An entry of any list: an element, a statement, a field, an argument, a parameter or an index.
typedef struct Item {
  const Symbol *name;  // NULL where there is none
  const Syntax *value; // NULL for a parameter without a default, or the blank index of `m[i, ]`
  Span span;           // the name's, else the value's
} Item;

typedef struct Items {
  const Item *items;
  size_t count;
} Items;

typedef struct FunctionSyntax {
  const Symbol *name; // NULL for an anonymous function
  bool is_model;
  Items parameters;
  const Syntax *body; // a block
  Span signature;     // from the name, or from `fn` if there is none, to the closing bracket
  const char *help;   // the comment lines just above it, less each "# "; NULL if there are none
  // Each name that its defaults and body read or call, also within nested functions, once.
  const Symbol *const *mentions;
  size_t mention_count;
} FunctionSyntax;

typedef enum SyntaxKind {
  SYNTAX_NUMBER,   // number
  SYNTAX_LOGICAL,  // number
  SYNTAX_STRING,   // string
  SYNTAX_NAME,     // name
  SYNTAX_VECTOR,   // list
  SYNTAX_RECORD,   // list
  SYNTAX_BLOCK,    // list
  SYNTAX_UNARY,    // operation, whose operand is `left`
  SYNTAX_BINARY,   // operation
  SYNTAX_CALL,     // apply
  SYNTAX_INDEX,    // apply
  SYNTAX_FIELD,    // field
  SYNTAX_IF,       // branch
  SYNTAX_FOR,      // loop
  SYNTAX_WHILE,    // loop, without a variable
  SYNTAX_FUNCTION, // function; one that has a name also binds it
  SYNTAX_ASSIGN,   // assign, whose target is a name under any number of indices and fields
  SYNTAX_RELEASE,  // assign, whose target is a name
  SYNTAX_PARAM,    // param
  SYNTAX_IMPORT,   // string
} SyntaxKind;

struct Syntax {
  SyntaxKind kind;
  uint32_t height; // the levels of the tree below this node
  Span span;
  union {
    double number;
    const char *string;
    const Symbol *name;
    Items list;
    const FunctionSyntax *function;
    struct {
      Operator kind;
      const Syntax *left, *right;
    } operation;
    struct {
      const Syntax *subject;
      Items arguments;
    } apply;
    struct {
      const Syntax *subject;
      const Symbol *name;
      Span name_span;
    } field;
    struct {
      const Syntax *condition, *then, *otherwise; // `otherwise` is a block, an `if`, or NULL
    } branch;
    struct {
      const Symbol *variable;
      const Syntax *subject, *body; // `subject` is the sequence, or the condition
    } loop;
    struct {
      const Syntax *target, *value;
    } assign;
    struct {
      const Symbol *name;
      const Syntax *length;        // NULL for a single number
      const Syntax *lower, *upper; // both NULL without `in`
      bool integer;
    } param;
  };
};

// Parses a whole source into a block. `source` must outlive the tree. Text that stops inside a
// construct fails with ERROR_INCOMPLETE.
const Syntax *syntax_parse(const Source *source, Symbols *symbols, Arena *arena, Error *error);

// Calls `visit` on each direct child in source order, a function's defaults and body included,
// until one call returns false.
bool syntax_each_child(const Syntax *syntax, bool (*visit)(const Syntax *child, void *context),
                       void *context);

// The operator as it is written.
const char *syntax_operator_name(Operator kind);

// What lies under any indices and fields: the `x` of `x.a[1]`.
const Syntax *syntax_target_root(const Syntax *target);
