// Printing, making strings, and raising errors.
#include "base/number.h"
#include "interp/builtin.h"
#include "interp/index.h"
#include "interp/numeric.h"
#include "interp/print.h"

// A lone value is laid out in full; in company, each keeps to the line.
static Value run_print(const Invocation *call) {
  Text text = {0};
  for (size_t i = 0; i < call->count; i++) {
    Value value = argument(call, i);
    if (i > 0) text_append(&text, " ");
    (call->count == 1 || value.kind == VALUE_STRING ? print_value : print_inline)(value, &text);
  }
  text_append(&text, "\n");
  return interp_write(call->interp, &text) ? NONE : FAILED;
}

static Value run_error(const Invocation *call) {
  Text text = {0};
  for (size_t i = 0; i < call->count; i++)
    (argument(call, i).kind == VALUE_STRING ? print_value : print_inline)(argument(call, i), &text);
  error_set(call->error, "%s", text.length > 0 ? text_string(&text) : "the script stopped");
  text_free(&text);
  call->interp->raised = true;
  return FAILED;
}

// One string for a single value, or else a list with a string for each element.
static Value make_strings(const Invocation *call, Shape shape,
                          Value (*make)(const Invocation *, size_t)) {
  if (shape.rank == RANK_NUMBER) return make(call, 0);
  Value list = value_list(call->heap, shape_length(shape));
  for (size_t i = 0; !failed(list) && i < shape_length(shape); i++)
    if (!control_continue(&call->interp->control, call->error) ||
        !heap_adopt(call->heap, list, i, make(call, i)))
      return FAILED;
  return list;
}

static Value paste_element(const Invocation *call, size_t i) {
  Text text = {0};
  for (size_t k = 0; k < call->count; k++) {
    Value part = argument(call, k);
    Value element = index_element(call->interp, part, value_length(part) == 1 ? 0 : i);
    if (k > 0) text_repeat(&text, ' ', (size_t)call->function->builtin->variant);
    if (failed(element)) text.failed = true;
    print_value(element, &text);
  }
  return value_from_text(call->heap, &text);
}

static Value run_paste(const Invocation *call) {
  Value *parts = heap_scratch(call->heap, call->count + 1, sizeof *parts);
  if (!parts) return FAILED;
  parts[call->count] = value_number(0);
  for (size_t i = 0; i < call->count; i++) {
    parts[i] = argument(call, i);
    if (!value_is_text(parts[i]) && !value_is_plain(parts[i]) &&
        !argument_reject(call, i, "strings or known numbers"))
      return FAILED;
  }
  Shape shape;
  return numeric_common_shape(parts, call->count + 1, &shape, call->error)
             ? make_strings(call, shape, paste_element)
             : FAILED;
}

static Value format_element(const Invocation *call, size_t i) {
  int digits = (int)*value_data(&call->arguments[1].value);
  return value_string(call->heap,
                      number_format(value_data(&call->arguments[0].value)[i], digits).text);
}

static Value run_format(const Invocation *call) {
  const size_t most_digits = 17;
  size_t digits = 0;
  if ((!value_is_plain(argument(call, 0)) && !argument_reject(call, 0, "known numbers")) ||
      !argument_count(call, 1, 1, &digits) ||
      (digits > most_digits && !argument_reject(call, 1, "at most 17")))
    return FAILED;
  return make_strings(call, value_shape(argument(call, 0)), format_element);
}

const Builtin BUILTINS_TEXT[] = {
    {"print(...)", run_print,
     "Writes its arguments, with spaces between, and ends the line.\nExample: print(\"mean:\", "
     "mean([1, 2]))",
     0},
    {"error(...)", run_error,
     "Stops with its arguments, joined, as the message. In a model, under a condition that depends "
     "on\n"
     "parameters or draws, it stops only where that condition holds.\n"
     "Example: if 1 > 2 { error(\"epsilon must be positive, but it is \", -1) }",
     0},
    {"paste(...)", run_paste,
     "Joins strings and numbers with spaces between, element by element.\nExample: paste(\"n =\", "
     "[10, 20])",
     1},
    {"paste0(...)", run_paste,
     "As `paste`, with nothing between.\nExample: paste0(\"coef[\", 1:2, \"]\")", 0},
    {"format(x, digits = 7)", run_format,
     "Numbers as strings, with at most this many significant digits.\nExample: format(pi, 3)", 0},
    {0},
};
