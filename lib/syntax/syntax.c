#include "syntax/syntax.h"

#include "parser.h"
#include "syntax/build.h"

const Syntax *syntax_parse(const Source *source, Symbols *symbols, Arena *arena, Error *error) {
  if (source->length > SYNTAX_MAX_BYTES) {
    error_set(error, "`%s` is longer than the limit of %d MiB for a script", source->name,
              SYNTAX_MAX_BYTES >> 20);
    error_help(error, "keep data in a file of its own, and load it with `read_csv`");
    return NULL;
  }
  Parser parser = {.symbols = symbols, .arena = arena, .error = error};
  bool parsed =
      tokens_start(&parser.tokens, source, &parser.scratch, error) && parser_run(&parser) == 0;
  free(parser.items.items);
  free(parser.stamps.items);
  arena_free(&parser.scratch);
  return parsed ? parser.script : NULL;
}

typedef struct Visitor {
  bool (*visit)(const Syntax *child, void *context);
  void *context;
} Visitor;

static bool one(Visitor visitor, const Syntax *child) {
  return !child || visitor.visit(child, visitor.context);
}

static bool each(Visitor visitor, Items list) {
  for (size_t i = 0; i < list.count; i++)
    if (!one(visitor, list.items[i].value)) return false;
  return true;
}

bool syntax_each_child(const Syntax *syntax, bool (*visit)(const Syntax *child, void *context),
                       void *context) {
  Visitor v = {visit, context};
  switch (syntax->kind) {
  case SYNTAX_NUMBER:
  case SYNTAX_LOGICAL:
  case SYNTAX_STRING:
  case SYNTAX_NAME:
  case SYNTAX_IMPORT: break;
  case SYNTAX_VECTOR:
  case SYNTAX_RECORD:
  case SYNTAX_BLOCK: return each(v, syntax->list);
  case SYNTAX_UNARY:
  case SYNTAX_BINARY: return one(v, syntax->operation.left) && one(v, syntax->operation.right);
  case SYNTAX_CALL:
  case SYNTAX_INDEX: return one(v, syntax->apply.subject) && each(v, syntax->apply.arguments);
  case SYNTAX_FIELD: return one(v, syntax->field.subject);
  case SYNTAX_IF:
    return one(v, syntax->branch.condition) && one(v, syntax->branch.then) &&
           one(v, syntax->branch.otherwise);
  case SYNTAX_FOR:
  case SYNTAX_WHILE: return one(v, syntax->loop.subject) && one(v, syntax->loop.body);
  case SYNTAX_FUNCTION:
    return each(v, syntax->function->parameters) && one(v, syntax->function->body);
  case SYNTAX_ASSIGN:
  case SYNTAX_RELEASE: return one(v, syntax->assign.target) && one(v, syntax->assign.value);
  case SYNTAX_PARAM:
    return one(v, syntax->param.length) && one(v, syntax->param.lower) &&
           one(v, syntax->param.upper);
  }
  return true;
}

const char *syntax_operator_name(Operator kind) {
  static const char *const NAMES[] = {
      [OPERATOR_ADD] = "+",
      [OPERATOR_SUBTRACT] = "-",
      [OPERATOR_MULTIPLY] = "*",
      [OPERATOR_DIVIDE] = "/",
      [OPERATOR_POWER] = "^",
      [OPERATOR_MODULO] = "%",
      [OPERATOR_LESS] = "<",
      [OPERATOR_LESS_EQUAL] = "<=",
      [OPERATOR_GREATER] = ">",
      [OPERATOR_GREATER_EQUAL] = ">=",
      [OPERATOR_EQUAL] = "==",
      [OPERATOR_NOT_EQUAL] = "!=",
      [OPERATOR_AND] = "and",
      [OPERATOR_OR] = "or",
      [OPERATOR_MATRIX_PRODUCT] = "@",
      [OPERATOR_RANGE] = ":",
      [OPERATOR_NEGATE] = "-",
      [OPERATOR_NOT] = "not",
  };
  return NAMES[kind];
}

const Syntax *syntax_target_root(const Syntax *target) {
  while (target->kind == SYNTAX_INDEX || target->kind == SYNTAX_FIELD)
    target = target->kind == SYNTAX_INDEX ? target->apply.subject : target->field.subject;
  return target;
}
