// Nodes, lists, and the expressions made of them.
#include "syntax/build.h"

#include "syntax/mistakes.h"

static bool rise_above(const Syntax *child, void *context) {
  Syntax *parent = context;
  if (child->height >= parent->height) parent->height = child->height + 1;
  return true;
}

const Syntax *build_node(Parser *parser, Syntax node) {
  syntax_each_child(&node, rise_above, &node);
  if (node.height <= SYNTAX_MAX_DEPTH)
    return arena_copy(parser->arena, &node, 1, sizeof node, parser->error);
  mistake_too_deep(node.span, parser->error);
  return NULL;
}

bool build_item(Parser *parser, Span span, const Symbol *name, const Syntax *value) {
  return LIST_PUSH(&parser->items, ((Item){name, value, span}), parser->error);
}

bool build_items(Parser *parser, size_t list, Items *items) {
  *items = (Items){.count = parser->items.count - list};
  if (items->count == 0) return true;
  parser->items.count = list;
  items->items = arena_copy(parser->arena, parser->items.items + list, items->count, sizeof(Item),
                            parser->error);
  return items->items;
}

bool build_stamp(Parser *parser, const Symbol *name, bool *is_new) {
  while (parser->stamps.count <= name->id)
    if (!LIST_PUSH(&parser->stamps, 0, parser->error)) return false;
  *is_new = parser->stamps.items[name->id] != parser->stamp;
  parser->stamps.items[name->id] = parser->stamp;
  return true;
}

bool build_distinct_items(Parser *parser, size_t list, const char *noun, Items *items) {
  parser->stamp++;
  for (size_t i = list; i < parser->items.count; i++) {
    const Item *item = &parser->items.items[i];
    bool is_new = true;
    if (item->name && !build_stamp(parser, item->name, &is_new)) return false;
    if (!is_new)
      return error_at(parser->error, item->span, "the %s `%s` appears twice", noun,
                      item->name->name);
  }
  return build_items(parser, list, items);
}

const Syntax *build_operation(Parser *parser, Span span, Operator kind, const Syntax *left,
                              const Syntax *right) {
  return build_node(parser, (Syntax){.kind = right ? SYNTAX_BINARY : SYNTAX_UNARY,
                                     .span = span,
                                     .operation = {kind, left, right}});
}

const Syntax *build_vector(Parser *parser, Span span, size_t list) {
  Syntax node = {.kind = SYNTAX_VECTOR, .span = span};
  return build_items(parser, list, &node.list) ? build_node(parser, node) : NULL;
}

const Syntax *build_record(Parser *parser, Span span, size_t list) {
  Syntax node = {.kind = SYNTAX_RECORD, .span = span};
  return build_distinct_items(parser, list, "field", &node.list) ? build_node(parser, node) : NULL;
}

const Syntax *build_call(Parser *parser, Span span, const Syntax *subject, size_t list) {
  Syntax node = {.kind = SYNTAX_CALL, .span = span, .apply.subject = subject};
  if (!build_distinct_items(parser, list, "argument", &node.apply.arguments)) return NULL;
  return build_node(parser, node);
}

const Syntax *build_index(Parser *parser, Span span, const Syntax *subject, size_t list) {
  if (parser->items.count == list + 1 && !parser->items.items[list].value) {
    error_at(parser->error, span, "an index is missing between `[` and `]`");
    return NULL;
  }
  Syntax node = {.kind = SYNTAX_INDEX, .span = span, .apply.subject = subject};
  return build_items(parser, list, &node.apply.arguments) ? build_node(parser, node) : NULL;
}

const Syntax *build_field(Parser *parser, Span span, const Syntax *subject, const Symbol *name,
                          Span name_span) {
  return build_node(
      parser, (Syntax){.kind = SYNTAX_FIELD, .span = span, .field = {subject, name, name_span}});
}

const Syntax *build_branch(Parser *parser, Span span, const Syntax *condition, const Syntax *then,
                           const Syntax *otherwise) {
  return build_node(
      parser, (Syntax){.kind = SYNTAX_IF, .span = span, .branch = {condition, then, otherwise}});
}
