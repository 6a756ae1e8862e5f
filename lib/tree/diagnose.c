// Follows a NaN or an infinity back through a plain evaluation to where it arose.
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "tree/plain.h"

// One number of the tree.
typedef struct Element {
  const Node *node;
  size_t at;
} Element;

typedef struct Hunt {
  Plain *plain;
  bool for_infinity;
  Error *error;
} Hunt;

static double value_of(const Hunt *hunt, Element element) {
  return hunt->plain->values[element.node->id][element.at];
}

static bool is_bad(const Hunt *hunt, Element element) {
  double x = value_of(hunt, element);
  return hunt->for_infinity ? !isfinite(x) : isnan(x);
}

static Element argument_at(Element element, size_t k) {
  const Node *argument = element.node->arguments[k];
  return (Element){argument, argument->length == 1 ? 0 : element.at};
}

static Element source_by_element(const Hunt *hunt, Element element) {
  if (element.node->op == OP_SELECT) {
    double test = value_of(hunt, argument_at(element, 0));
    return argument_at(element, isnan(test) ? 0 : test != 0 ? 1 : 2);
  }
  for (size_t k = 0; k < element.node->argument_count; k++)
    if (is_bad(hunt, argument_at(element, k))) return argument_at(element, k);
  return element;
}

static Element source_of_whole(const Hunt *hunt, Element element) {
  const Node *const *arguments = element.node->arguments;
  if (element.node->op == OP_CONCAT) {
    for (; element.at >= (*arguments)->length; arguments++) element.at -= (*arguments)->length;
    return (Element){*arguments, element.at};
  }
  if (element.node->op == OP_GATHER) {
    Element position = argument_at(element, 1);
    double at = value_of(hunt, position);
    return isnan(at) ? position : (Element){arguments[0], (size_t)at};
  }
  for (size_t k = 0; k < element.node->argument_count; k++)
    for (size_t i = 0; i < arguments[k]->length; i++)
      if (is_bad(hunt, (Element){arguments[k], i})) return (Element){arguments[k], i};
  return element;
}

// Runs the loop again until the element, or the loop's condition, first goes bad.
static Element source_in_loop(const Hunt *hunt, Element element) {
  const PlainStep *step = hunt->plain->step_of[element.node->id];
  const Node *source = step->node->arguments[0];
  for (size_t i = 0; i <= LOOP_MAX_ITERATIONS; i++) {
    if (is_bad(hunt, (Element){source, element.at})) return (Element){source, element.at};
    if (is_bad(hunt, (Element){source, 0})) return (Element){source, 0};
    memmove(step->call.out, hunt->plain->values[source->id], source->length * sizeof(double));
    if (!plain_run_body(hunt->plain, step, hunt->error)) break;
    source = step->node->arguments[2];
  }
  return element;
}

// The bad number that this one came from, or this one itself if it is where things went wrong.
static Element source_of(const Hunt *hunt, Element element) {
  const Node *node = element.node;
  if (node->op == OP_LOOP || node->op == OP_STATE) return source_in_loop(hunt, element);
  switch (op_info(node->op)->kind) {
  case KIND_VIEW: return (Element){node->arguments[0], node->detail.offset + element.at};
  case KIND_ELEMENTWISE: return source_by_element(hunt, element);
  default: return source_of_whole(hunt, element);
  }
}

// The expression as it was written, if it is short enough to quote.
static void write_expression(Span span, Text *out) {
  const size_t longest = 60;
  size_t length = span.end - span.start;
  const char *text = span.source ? span.source->text + span.start : NULL;
  if (text && length <= longest && !memchr(text, '\n', length))
    text_printf(out, "`%.*s`", (int)length, text);
  else
    text_append(out, "this");
}

static void describe_arithmetic(const Hunt *hunt, Element origin) {
  const Node *node = origin.node;
  Text text = {0};
  write_expression(node->span, &text);
  text_printf(&text, " gives %s", number_text(value_of(hunt, origin)).text);
  bool is_simple = op_info(node->op)->kind == KIND_ELEMENTWISE && node->argument_count <= 2;
  for (size_t k = 0; is_simple && k < node->argument_count; k++)
    text_printf(&text, k == 0 ? ", from %s" : " and %s",
                number_text(value_of(hunt, argument_at(origin, k))).text);
  error_set(hunt->error, "%s", text_string(&text));
  text_free(&text);
}

static void describe_origin(const Hunt *hunt, Element origin) {
  Op op = origin.node->op;
  const PlainStep *step = hunt->plain->step_of[origin.node->id];
  if (op == OP_LOOP || op == OP_STATE)
    error_set(hunt->error, "this loop ran past the limit of %d iterations", LOOP_MAX_ITERATIONS);
  else if (!step || hunt->for_infinity || !op_explain(op, &step->call, origin.at, hunt->error))
    describe_arithmetic(hunt, origin);
}

bool plain_diagnose(Plain *plain, const Node *node, size_t at, Error *error) {
  Hunt hunt = {plain, isinf(plain->values[node->id][at]), error};
  Element origin = {node, at};
  for (Element source = source_of(&hunt, origin); source.node != origin.node;
       source = source_of(&hunt, origin))
    origin = source;
  if (!control_continue(plain->control, error)) return false;
  describe_origin(&hunt, origin);
  return error_locate(error, origin.node->span);
}
