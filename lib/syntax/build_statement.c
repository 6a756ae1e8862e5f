// Blocks, bindings, declarations and loops.
#include <string.h>

#include "syntax/build.h"

static bool report_discarded(Parser *parser, Span span, const char *message) {
  error_at(parser->error, span, "%s", message);
  return error_help(parser->error,
                    "to continue a line, end it with the operator; to keep a value, name it");
}

static bool is_arithmetic(const Syntax *syntax) {
  if (syntax->kind != SYNTAX_UNARY && syntax->kind != SYNTAX_BINARY) return false;
  return syntax->operation.kind != OPERATOR_AND && syntax->operation.kind != OPERATOR_OR;
}

bool build_discard(Parser *parser, const Syntax *statement) {
  if (!statement) return true;
  if (is_arithmetic(statement))
    return report_discarded(parser, statement->span, "the value of this arithmetic is thrown away");
  if (statement->kind == SYNTAX_IF)
    return build_discard(parser, statement->branch.then) &&
           build_discard(parser, statement->branch.otherwise);
  if (statement->kind != SYNTAX_BLOCK || statement->list.count == 0) return true;
  return build_discard(parser, statement->list.items[statement->list.count - 1].value);
}

static bool has_no_effect(const Syntax *syntax) {
  return syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_NUMBER ||
         syntax->kind == SYNTAX_VECTOR || syntax->kind == SYNTAX_INDEX ||
         syntax->kind == SYNTAX_FIELD;
}

// Whether a line reads as the rest of a sum. A call may be there for its effect, so after one only
// a minus that is spaced like an operator counts.
static bool seems_to_continue(const Item *first, const Item *second) {
  const char *gap = span_text(first->span) + span_length(first->span);
  const char *start = span_text(second->span);
  if (!memchr(gap, '\n', start - gap)) return false;
  if (start[0] != '-') return start[0] == '+';
  return has_no_effect(first->value) || (first->value->kind == SYNTAX_CALL && start[1] == ' ');
}

// Catches a split sum even where its second half is the block's value, and so is not thrown away.
static bool check_sequel(Parser *parser, const Item *first, const Item *second) {
  if (seems_to_continue(first, second))
    return report_discarded(parser, second->span, "this does not continue the line above it");
  return build_discard(parser, first->value);
}

const Syntax *build_block(Parser *parser, Span span, size_t list) {
  Syntax node = {.kind = SYNTAX_BLOCK, .span = span};
  if (!build_items(parser, list, &node.list)) return NULL;
  for (size_t i = 1; i < node.list.count; i++)
    if (!check_sequel(parser, &node.list.items[i - 1], &node.list.items[i])) return NULL;
  return build_node(parser, node);
}

// At the top level every value is printed, so none is thrown away.
const Syntax *build_script(Parser *parser, size_t list) {
  const Source *source = parser->tokens.current.span.source;
  Syntax node = {.kind = SYNTAX_BLOCK, .span = {source, 0, source->length}};
  return build_items(parser, list, &node.list) ? build_node(parser, node) : NULL;
}

const Syntax *build_assignment(Parser *parser, Span span, const Syntax *target,
                               const Syntax *value) {
  const Syntax *root = syntax_target_root(target);
  if (root->kind != SYNTAX_NAME) {
    error_at(parser->error, target->span, "only a name, an element or a field can be assigned to");
    error_help(parser->error, root->kind == SYNTAX_CALL
                                  ? "define a function with `fn name(x) { ... }`"
                                  : "compare with `==`");
    return NULL;
  }
  if (value->kind == SYNTAX_FUNCTION) value = build_documented(parser, value, span);
  if (!value) return NULL;
  return build_node(parser,
                    (Syntax){.kind = SYNTAX_ASSIGN, .span = span, .assign = {target, value}});
}

const Syntax *build_release(Parser *parser, Span span, Span name, const Syntax *value) {
  const Syntax *target = build_name(parser, name);
  if (!target) return NULL;
  return build_node(parser,
                    (Syntax){.kind = SYNTAX_RELEASE, .span = span, .assign = {target, value}});
}

static bool is_pair(const Syntax *syntax) {
  return syntax->kind == SYNTAX_VECTOR && syntax->list.count == 2;
}

const Syntax *build_param(Parser *parser, Span span, const Symbol *name, const Syntax *length,
                          const Syntax *domain) {
  Syntax node = {.kind = SYNTAX_PARAM, .span = span, .param = {.name = name, .length = length}};
  if (!domain) return build_node(parser, node);
  if (is_pair(domain) && is_pair(domain->list.items[0].value) &&
      is_pair(domain->list.items[1].value)) {
    error_at(parser->error, domain->span,
             "these could be each element's bounds, or the lower bounds and then the upper");
    error_help(parser->error,
               "name a vector `lower` and a vector `upper`, and write `[lower, upper]`");
    return NULL;
  }
  if (is_pair(domain)) {
    node.param.lower = domain->list.items[0].value;
    node.param.upper = domain->list.items[1].value;
  } else if (domain->kind == SYNTAX_BINARY && domain->operation.kind == OPERATOR_RANGE) {
    node.param.lower = domain->operation.left;
    node.param.upper = domain->operation.right;
    node.param.integer = true;
  } else {
    error_at(parser->error, domain->span, "these are not the bounds of a parameter");
    error_help(parser->error, "write `[lower, upper]` for a real number, or `lower:upper` for an "
                              "integer, with brackets around any arithmetic: `1:(2 * n)`");
    return NULL;
  }
  return build_node(parser, node);
}

const Syntax *build_loop(Parser *parser, Span span, const Symbol *variable, const Syntax *subject,
                         const Syntax *body) {
  if (!build_discard(parser, body)) return NULL;
  return build_node(parser, (Syntax){.kind = variable ? SYNTAX_FOR : SYNTAX_WHILE,
                                     .span = span,
                                     .loop = {variable, subject, body}});
}
