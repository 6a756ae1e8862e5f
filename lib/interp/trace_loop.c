// A loop whose end depends on symbolic values. Its body is traced once, on a state that holds the
// condition, the guard, a counter, and the variables that the body assigns.
#include "interp/eval.h"
#include "interp/numeric.h"
#include "interp/record.h"
#include "interp/trace.h"

enum { AT_CONDITION, AT_GUARD, AT_COUNTER, AT_VARIABLES };

typedef struct Loop {
  Interp *interp;
  const Syntax *syntax;
  const Node *last; // of a range; NULL for `while`
  Scope carried;    // each assigned variable with its value at the start, or UNSETTLED
  Nodes parts;      // of the state that is being put together
} Loop;

static bool can_carry(Value value) {
  for (size_t i = 0; value.kind == VALUE_RECORD && i < record_count(value); i++)
    if (!can_carry(record_value(value, i))) return false;
  return value.kind == VALUE_RECORD || value_is_numeric(value);
}

static bool note_variable(Loop *loop, const Symbol *name) {
  for (size_t i = 0; i < loop->carried.count; i++)
    if (loop->carried.items[i].name == name) return true;
  Value value = scope_find(loop->interp, name, false);
  value = can_carry(value) && name != loop->syntax->loop.variable
              ? heap_hold(&loop->interp->heap, value)
              : UNSETTLED;
  return !failed(value) &&
         LIST_PUSH(&loop->carried, ((Binding){name, value}), &loop->interp->error);
}

static bool find_assigned(const Syntax *syntax, void *loop) {
  if (syntax->kind == SYNTAX_FUNCTION)
    return !syntax->function->name || note_variable(loop, syntax->function->name);
  if (syntax->kind == SYNTAX_FOR && !note_variable(loop, syntax->loop.variable)) return false;
  if (syntax->kind == SYNTAX_ASSIGN) {
    const Syntax *target = syntax->assign.target;
    while (target->kind != SYNTAX_NAME)
      target = target->kind == SYNTAX_FIELD ? target->field.subject : target->apply.subject;
    if (!note_variable(loop, target->name)) return false;
  }
  return syntax_each_child(syntax, find_assigned, loop);
}

static bool reject_change(Loop *loop, const Binding *variable, Value start, Value now) {
  Error *error = &loop->interp->error;
  error_set(
      error,
      "the end of this loop depends on parameters or draws, so `%s` must keep its form, but it "
      "changes from %s to %s",
      variable->name->name, value_describe(start).text, value_describe(now).text);
  return error_help(
      error, "start with the longest vector that can be needed, and mask it with `(1:most) <= n`");
}

// Appends the nodes of `now`, which must have the form of `start`.
static bool flatten(Loop *loop, const Binding *variable, Value start, Value now) {
  if (start.kind != VALUE_RECORD) {
    if (!value_is_numeric(now) || !shapes_match(value_shape(start), value_shape(now)))
      return reject_change(loop, variable, start, now);
    return LIST_PUSH(&loop->parts, trace_node(loop->interp, now), &loop->interp->error);
  }
  if (now.kind != VALUE_RECORD || record_count(now) != record_count(start))
    return reject_change(loop, variable, start, now);
  for (size_t i = 0; i < record_count(start); i++) {
    size_t at = record_find(now, record_name(start, i));
    if (at == record_count(now)) return reject_change(loop, variable, start, now);
    if (!flatten(loop, variable, record_value(start, i), record_value(now, at))) return false;
  }
  return true;
}

static const Node *pack(Loop *loop, const Node *condition, const Node *counter) {
  Interp *interp = loop->interp;
  Trace *trace = interp->trace;
  // A row that has raised an error leaves the loop, or it might go on to the limit on rounds.
  if (trace->guard)
    condition =
        graph_ternary(trace->graph, OP_SELECT, graph_unary(trace->graph, OP_IS_NAN, trace->guard),
                      graph_number(trace->graph, 0), condition);
  const Node *head[] = {condition, trace->guard ? trace->guard : graph_number(trace->graph, 0),
                        counter};
  loop->parts.count = 0;
  for (size_t i = 0; i < AT_VARIABLES; i++)
    if (!head[i] || !LIST_PUSH(&loop->parts, head[i], &interp->error)) return NULL;
  for (size_t i = 0; i < loop->carried.count; i++) {
    const Binding *variable = &loop->carried.items[i];
    if (variable->value.kind != VALUE_UNSETTLED &&
        !flatten(loop, variable, variable->value, scope_find(interp, variable->name, false)))
      return NULL;
  }
  return graph_concat(trace->graph, loop->parts.items, loop->parts.count);
}

// A value of the form of `start`, whose numbers are the state's from `offset` on.
static Value unflatten(Interp *interp, Value start, const Node *state, size_t *offset) {
  if (start.kind == VALUE_UNSETTLED) return start;
  if (start.kind == VALUE_RECORD) {
    Field *fields = record_fields(&interp->heap, start);
    for (size_t i = 0; fields && i < record_count(start); i++)
      fields[i].value = unflatten(interp, fields[i].value, state, offset);
    return fields ? record_new(&interp->heap, fields, record_count(start)) : FAILED;
  }
  const Node *slice = graph_slice(interp->trace->graph, state, *offset, value_length(start));
  *offset += value_length(start);
  Value value = trace_value(interp, slice, value_shape(start));
  value.logical = start.logical;
  return value;
}

static bool unpack(Loop *loop, const Node *state) {
  Interp *interp = loop->interp;
  size_t offset = AT_VARIABLES;
  interp->trace->guard = graph_slice(interp->trace->graph, state, AT_GUARD, 1);
  if (!interp->trace->guard) return false;
  for (size_t i = 0; i < loop->carried.count; i++) {
    const Binding *variable = &loop->carried.items[i];
    if (!scope_bind(interp, variable->name, unflatten(interp, variable->value, state, &offset)))
      return false;
  }
  return true;
}

// The state after one more iteration.
static const Node *trace_body(Loop *loop, const Node *state) {
  Interp *interp = loop->interp;
  Graph *graph = interp->trace->graph;
  const Syntax *syntax = loop->syntax;
  const Node *counter = graph_slice(graph, state, AT_COUNTER, 1);
  interp->trace->path = graph_slice(graph, state, AT_CONDITION, 1);
  if (!interp->trace->path || !unpack(loop, state) ||
      (loop->last &&
       !scope_bind(interp, syntax->loop.variable, trace_value(interp, counter, shape_number()))) ||
      failed(eval(interp, syntax->loop.body)))
    return NULL;
  if (!loop->last)
    return pack(loop, trace_node(interp, eval_condition(interp, syntax->loop.subject)), counter);
  counter = graph_binary(graph, OP_ADD, counter, graph_number(graph, 1));
  return pack(loop, graph_binary(graph, OP_LESS_EQUAL, counter, loop->last), counter);
}

static bool trace_loop(Loop *loop, const Node *condition, const Node *counter) {
  Trace *trace = loop->interp->trace;
  if (!condition || !find_assigned(loop->syntax, loop)) return false;
  const Node *guard = trace->guard;
  trace->guard = NULL; // the state carries only the errors raised within
  const Node *initial = pack(loop, trace_narrowed_path(trace, condition), counter);
  const Node *state = initial ? graph_open_loop(trace->graph, initial->length) : NULL;
  if (!state) return false;
  const Node *path = trace->path;
  const char *ban = trace->draw_ban;
  if (!ban) trace->draw_ban = "in a loop whose end depends on parameters or draws";
  const Node *next = trace_body(loop, state);
  trace->path = path;
  trace->draw_ban = ban;
  eval_stand_at(loop->interp, loop->syntax->loop.subject->span);
  const Node *final = graph_close_loop(trace->graph, initial, next);
  if (!final || !unpack(loop, final)) return false;
  if (guard) trace->guard = graph_binary(trace->graph, OP_ADD, guard, trace->guard);
  return trace->guard != NULL;
}

static Value run(Loop loop, const Node *condition, const Node *counter) {
  bool ok = trace_loop(&loop, condition, counter);
  // An error that every iteration raises cannot be left to the rows of an enclosing branch.
  loop.interp->raised = false;
  free(loop.carried.items);
  free(loop.parts.items);
  return ok ? NONE : FAILED;
}

Value trace_while(Interp *interp, const Syntax *loop, Value condition) {
  return run((Loop){.interp = interp, .syntax = loop}, trace_node(interp, condition),
             graph_number(interp->trace->graph, 0));
}

Value trace_for(Interp *interp, const Syntax *loop, Value first, Value last) {
  eval_stand_at(interp, loop->loop.subject->span);
  const Node *counter = trace_node(interp, first);
  const Node *end = trace_node(interp, last);
  return run((Loop){.interp = interp, .syntax = loop, .last = end},
             graph_binary(interp->trace->graph, OP_LESS_EQUAL, counter, end), counter);
}
