// Checking the arguments of built-ins.
#include "interp/builtin.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "interp/trace.h"

bool argument_blame(const Invocation *call, size_t i) {
  return error_locate(call->error, call->arguments[i].span);
}

static bool reject_as(const Invocation *call, size_t i, const char *wanted, const char *found) {
  if (call->function->is_variadic)
    error_set(call->error, "each argument of `%s` must be %s, but this is %s", builtin_name(call),
              wanted, found);
  else
    error_set(call->error, "`%s` of `%s` must be %s, but it is %s",
              call->function->syntax->parameters.items[i].name->name, builtin_name(call), wanted,
              found);
  return argument_blame(call, i);
}

bool argument_reject(const Invocation *call, size_t i, const char *wanted) {
  Value value = argument(call, i);
  if (value.kind == VALUE_NUMBER)
    return reject_as(call, i, wanted,
                     !value.logical      ? number_text(value.number).text
                     : value.number != 0 ? "true"
                                         : "false");
  return reject_as(call, i, wanted, value_describe(value).text);
}

bool argument_kind(const Invocation *call, size_t i, ValueKind kind, const char *wanted) {
  return argument(call, i).kind == kind || argument_reject(call, i, wanted);
}

bool argument_numeric(const Invocation *call, size_t i) {
  return value_is_numeric(argument(call, i)) || argument_reject(call, i, "numbers");
}

Value *arguments_numeric(const Invocation *call, size_t count) {
  Value *values = heap_scratch(call->heap, count, sizeof *values);
  for (size_t i = 0; values && i < count; i++) {
    if (!argument_numeric(call, i)) return NULL;
    values[i] = argument(call, i);
  }
  return values;
}

static bool single_number(const Invocation *call, size_t i, const char *wanted, double *x) {
  Value value = argument(call, i);
  if (value.kind == VALUE_SYMBOLIC)
    return reject_as(call, i, "known in advance", "a value that depends on parameters or draws");
  if (!value_is_plain(value) || value_length(value) != 1 || isnan(*value_data(&value)))
    return argument_reject(call, i, wanted);
  *x = *value_data(&value);
  return true;
}

bool argument_number(const Invocation *call, size_t i, double *x) {
  return single_number(call, i, "a number", x);
}

bool argument_flag(const Invocation *call, size_t i, bool *flag) {
  double x = 0;
  if (!single_number(call, i, "true or false", &x)) return false;
  *flag = x != 0;
  return x == 0 || x == 1 || argument_reject(call, i, "true or false");
}

bool argument_string(const Invocation *call, size_t i, const char **text) {
  Value value = argument(call, i);
  if (!value_is_text(value) || value_length(value) != 1)
    return argument_reject(call, i, "a string");
  *text = value_text_at(value, 0).string->text;
  return true;
}

bool argument_count(const Invocation *call, size_t i, size_t least, size_t *count) {
  if (argument(call, i).kind == VALUE_SYMBOLIC) {
    trace_reject_length(call->interp, "this count");
    return argument_blame(call, i);
  }
  double x = 0;
  if (!single_number(call, i, "a whole number", &x)) return false;
  if (x != floor(x) || x < (double)least) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number of at least %zu", least);
    return argument_reject(call, i, wanted);
  }
  if (!value_check_length(x, call->error)) return argument_blame(call, i);
  *count = (size_t)x;
  return true;
}

bool argument_strings(const Invocation *call, size_t i, Value *strings) {
  Value value = argument(call, i);
  bool empty = value.kind == VALUE_ARRAY && value_length(value) == 0;
  if (!value_is_text(value) && !empty)
    return argument_reject(call, i, "a string or a list of strings");
  *strings = value.kind == VALUE_STRINGS ? value : value_list(call->heap, value_length(value));
  return !failed(*strings) &&
         (value.kind != VALUE_STRING || heap_adopt(call->heap, *strings, 0, value));
}

bool builtin_outside_models(const Invocation *call) {
  return !call->interp->trace ||
         error_set(call->error, "`%s` cannot be used in a model, a depth or a function to minimize",
                   builtin_name(call));
}
