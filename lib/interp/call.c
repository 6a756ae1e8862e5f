// Making functions, and calling them.
#include <string.h>

#include "interp/builtin.h"
#include "interp/eval.h"
#include "interp/model.h"
#include "interp/record.h"
#include "interp/session.h"
#include "interp/trace.h"
#include "syntax/diagnostic.h"

// Calls with more arguments than this take their room from the heap.
enum { FEW_ARGUMENTS = 6 };

// Threads get 8 MiB of stack by default. The rest is for one function's nesting, and for inference.
enum { STACK_BYTES = 5 << 20 };

enum { MOST_CALLERS_NAMED = 3 };

Value eval_function(Interp *interp, const FunctionSyntax *syntax) {
  Heap *heap = &interp->heap;
  size_t kept = interp->frame.function.kind == VALUE_NONE ? 0 : syntax->mention_count;
  Value function = heap_new(heap, VALUE_FUNCTION, sizeof(Function), sizeof(Function), 1 + kept);
  if (failed(function) || !heap_adopt(heap, function, 0, unit_value(interp->frame.unit)))
    return FAILED;
  function.function->syntax = syntax;
  for (size_t i = 0; i < kept; i++) {
    Value local = scope_find_local(interp, syntax->mentions[i], false);
    if (failed(local))
      function.object->children[1 + i] = FAILED;
    else if (!heap_adopt(heap, function, 1 + i, local))
      return FAILED;
  }
  return function;
}

static const char *name_of(const Function *function) {
  return function->syntax->name ? function->syntax->name->name : "fn";
}

static bool reject_name(Interp *interp, const Function *function, const Argument *given) {
  const Items *parameters = &function->syntax->parameters;
  const char **names = heap_scratch(&interp->heap, parameters->count, sizeof *names);
  if (!names) return false;
  for (size_t i = 0; i < parameters->count; i++) names[i] = parameters->items[i].name->name;
  error_at(&interp->error, given->span, "`%s` has no argument named `%s`", name_of(function),
           given->name);
  if (strcmp(given->name, "na_rm") == 0)
    return error_help(&interp->error, "drop missing numbers first, with `x[not is_nan(x)]`");
  return names_suggest(given->name, names, parameters->count, "argument", &interp->error);
}

static bool help_with_signature(Interp *interp, const Function *function) {
  Text signature = {0};
  function_signature(function, &signature);
  error_help(&interp->error, "it is called as `%s`", text_string(&signature));
  text_free(&signature);
  return false;
}

// Named arguments take their places first, and the others fill what is left, in order.
static bool match_arguments(Interp *interp, const Function *function, const Argument *given,
                            size_t count, Argument *slots) {
  const Items *parameters = &function->syntax->parameters;
  for (size_t i = 0; i < parameters->count; i++) slots[i].value = FAILED;
  for (const Argument *named = given; named < given + count; named++) {
    if (!named->name) continue;
    size_t i = 0;
    while (i < parameters->count && strcmp(parameters->items[i].name->name, named->name) != 0) i++;
    if (i == parameters->count) return reject_name(interp, function, named);
    slots[i] = *named;
  }
  size_t next = 0;
  for (const Argument *unnamed = given; unnamed < given + count; unnamed++) {
    if (unnamed->name) continue;
    while (next < parameters->count && !failed(slots[next].value)) next++;
    if (next == parameters->count) {
      error_at(&interp->error, unnamed->span, "`%s` takes %zu argument%s, but is given %zu",
               name_of(function), parameters->count, text_plural(parameters->count), count);
      return help_with_signature(interp, function);
    }
    slots[next] = *unnamed;
  }
  for (size_t i = 0; i < parameters->count; i++) {
    if (!failed(slots[i].value) || parameters->items[i].value) continue;
    error_set(&interp->error, "`%s` needs the argument `%s`", name_of(function),
              parameters->items[i].name->name);
    return help_with_signature(interp, function);
  }
  return true;
}

// Runs in the callee's frame. Given arguments are bound first, so that any default can read them.
static bool bind_arguments(Interp *interp, const Function *function, Argument *slots) {
  const Items *parameters = &function->syntax->parameters;
  bool binds = !function->builtin;
  for (size_t i = 0; binds && i < parameters->count; i++)
    if (!failed(slots[i].value) && !scope_bind(interp, parameters->items[i].name, slots[i].value))
      return false;
  for (size_t i = 0; i < parameters->count; i++) {
    if (!failed(slots[i].value)) continue;
    slots[i] = (Argument){.value = eval(interp, parameters->items[i].value)};
    if (failed(slots[i].value) ||
        (binds && !scope_bind(interp, parameters->items[i].name, slots[i].value)))
      return false;
  }
  return true;
}

static Value run_builtin(Interp *interp, const Function *function, const Argument *arguments,
                         size_t count) {
  return function->builtin->run(
      &(Invocation){interp, &interp->heap, &interp->error, function, arguments, count});
}

bool call_fits(Interp *interp, const Function *function, const Argument *given, size_t count) {
  if (function->is_variadic) {
    for (size_t i = 0; i < count; i++)
      if (given[i].name) return reject_name(interp, function, &given[i]);
    return true;
  }
  Argument *slots = heap_scratch(&interp->heap, function->syntax->parameters.count, sizeof *slots);
  return slots && match_arguments(interp, function, given, count, slots);
}

static Value run_in_frame(Interp *interp, const Function *function, const Argument *given,
                          size_t count) {
  if (function->is_variadic)
    return call_fits(interp, function, given, count) ? run_builtin(interp, function, given, count)
                                                     : FAILED;
  if (interp->trace && !interp->frame.unit->library && !trace_note_unit(interp, interp->frame.unit))
    return FAILED;
  size_t wanted = function->syntax->parameters.count;
  Argument few[FEW_ARGUMENTS];
  Argument *slots =
      wanted <= FEW_ARGUMENTS ? few : heap_scratch(&interp->heap, wanted, sizeof *slots);
  if (!slots || !match_arguments(interp, function, given, count, slots) ||
      !bind_arguments(interp, function, slots))
    return FAILED;
  if (function->builtin) return run_builtin(interp, function, slots, wanted);
  if (function->syntax->is_model) return model_trace(interp, interp->frame.function);
  return eval(interp, function->syntax->body);
}

static bool may_go_deeper(Interp *interp) {
  if (interp->frame.depth < INTERP_MAX_CALL_DEPTH && interp->stack_used < STACK_BYTES)
    return control_continue(&interp->control, &interp->error);
  error_set(&interp->error, "calls are nested past the limit of %d, or of %d MiB of stack",
            INTERP_MAX_CALL_DEPTH, STACK_BYTES >> 20);
  return error_help(
      &interp->error, "%s",
      interp->trace && interp->trace->path
          ? "recursion cannot end on a condition that depends on parameters or draws; use `while`"
          : "check that the recursion ends, or use a loop");
}

// An error in a function's body also says how the script got there.
static void note_caller(Interp *interp, const Function *function, Span site) {
  Error *error = &interp->error;
  if (function->builtin || error->kind == ERROR_INTERRUPTED || !error->span.source ||
      !site.source || interp->frame.unit->library || !function->syntax->name ||
      function->syntax->is_model)
    return;
  bool at_site = error->span.source == site.source && error->span.start >= site.start &&
                 error->span.end <= site.end;
  size_t notes = error->note[0] != '\0';
  for (const char *c = error->note; *c; c++) notes += *c == '\n';
  if (at_site && function_unit(function)->library && !interp->raised)
    error_note(error, "this happened inside `%s`", name_of(function));
  if (!at_site && notes < MOST_CALLERS_NAMED)
    error_note(error, "in `%s`, called at %s:%zu", name_of(function), site.source->name,
               diagnostic_line(site));
}

static Value call_at(Interp *interp, Value function, const Argument *arguments, size_t count,
                     Span site) {
  interp->raised = false;
  if (!may_go_deeper(interp)) return FAILED;
  Frame caller = interp->frame;
  size_t first_local = interp->locals.count;
  interp->frame =
      (Frame){function, function_unit(function.function), first_local, site, caller.depth + 1};
  if (interp->trace) interp->trace->graph->span = site;
  uintptr_t outer_mark = interp->stack_mark;
  interp->stack_mark = (uintptr_t)__builtin_frame_address(0);
  size_t stack_grown = outer_mark ? outer_mark - interp->stack_mark : 0;
  interp->stack_used += stack_grown;
  Value result = run_in_frame(interp, function.function, arguments, count);
  interp->stack_used -= stack_grown;
  interp->stack_mark = outer_mark;
  while (interp->locals.count > first_local)
    heap_release(&interp->heap, interp->locals.items[--interp->locals.count].value);
  interp->frame = caller;
  if (failed(result)) note_caller(interp, function.function, site);
  return result;
}

Value interp_call(Interp *interp, Value function, const Argument *arguments, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (failed(arguments[i].value)) return FAILED;
  if (function.kind != VALUE_FUNCTION)
    return interp_fail(interp, "%s cannot be called", value_describe(function).text);
  return call_at(interp, function, arguments, count, interp->frame.site);
}

Value interp_call_library(Interp *interp, const char *name, const Argument *arguments,
                          size_t count) {
  const Session *session = interp->session;
  return interp_call(interp, scope_get(&session->library, symbols_find(&session->symbols, name)),
                     arguments, count);
}

static Value eval_callee(Interp *interp, const Syntax *subject) {
  Value callee = subject->kind == SYNTAX_NAME ? scope_read(interp, subject->name, true)
                                              : eval(interp, subject);
  if (callee.kind == VALUE_FUNCTION) return callee;
  if (!failed(callee))
    error_set(&interp->error, "%s cannot be called", value_describe(callee).text);
  error_locate(&interp->error, eval_place(interp, subject->span));
  return FAILED;
}

Value eval_call(Interp *interp, const Syntax *call) {
  const Items *items = &call->apply.arguments;
  Value callee = eval_callee(interp, call->apply.subject);
  Argument few[FEW_ARGUMENTS];
  Argument *arguments = items->count <= FEW_ARGUMENTS
                            ? few
                            : heap_scratch(&interp->heap, items->count, sizeof *arguments);
  if (failed(callee) || !arguments) return FAILED;
  for (size_t i = 0; i < items->count; i++) {
    const Item *item = &items->items[i];
    arguments[i] = (Argument){item->name ? item->name->name : NULL, eval(interp, item->value),
                              eval_place(interp, span_join(item->span, item->value->span))};
    if (failed(arguments[i].value)) return FAILED;
  }
  return call_at(interp, callee, arguments, items->count, eval_place(interp, call->span));
}
