// A branch on a symbolic condition. Both arms are traced, in source order, and each variable that
// they leave different becomes a select.
#include <string.h>

#include "interp/eval.h"
#include "interp/numeric.h"
#include "interp/record.h"
#include "interp/trace.h"

// The running function's variables at one moment.
typedef struct Snapshot {
  Value *values;
  size_t count;
} Snapshot;

typedef struct Arm {
  Value value;
  bool raises; // it ends in an error, so its variables never count
  Snapshot variables;
} Arm;

static Binding *own_variables(Interp *interp) {
  return interp->locals.items + interp->frame.first_local;
}
static size_t own_count(const Interp *interp) {
  return interp->locals.count - interp->frame.first_local;
}

static bool take_snapshot(Interp *interp, Snapshot *snapshot) {
  snapshot->count = own_count(interp);
  snapshot->values = heap_scratch(&interp->heap, snapshot->count, sizeof(Value));
  for (size_t i = 0; snapshot->values && i < snapshot->count; i++) {
    snapshot->values[i] = own_variables(interp)[i].value;
    if (value_is_object(snapshot->values[i]) &&
        failed(heap_hold(&interp->heap, snapshot->values[i])))
      return false;
  }
  return snapshot->values != NULL;
}

static Value snapshot_at(const Snapshot *snapshot, size_t i) {
  return i < snapshot->count ? snapshot->values[i] : FAILED;
}

// Variables made since stay in their places, unbound, so that all snapshots line up.
static void restore(Interp *interp, const Snapshot *snapshot) {
  for (size_t i = 0; i < own_count(interp); i++)
    scope_replace(&interp->heap, &own_variables(interp)[i], snapshot_at(snapshot, i));
}

// A call of `error`, or an index out of range, counts only in the rows that take this path.
static bool defer_error(Interp *interp) {
  Trace *trace = interp->trace;
  Graph *graph = trace->graph;
  char message[ERROR_TEXT_SIZE];
  memcpy(message, interp->error.message, sizeof message);
  interp->raised = false;
  graph->span = interp->error.span;
  const Node *zero = graph_number(graph, 0);
  const Node *arguments[] = {trace->guard ? trace->guard : zero,
                             graph_binary(graph, OP_EQUAL, trace->path, zero)};
  trace->guard = graph_map(graph, OP_REQUIRE, arguments, 2, (Detail){.message = message});
  return trace->guard != NULL;
}

static bool trace_arm(Interp *interp, const Syntax *body, const Node *condition,
                      const Snapshot *before, Arm *arm) {
  Trace *trace = interp->trace;
  const Node *path = trace->path;
  trace->path = trace_narrowed_path(trace, condition);
  interp->raised = false;
  arm->value = !trace->path ? FAILED : body ? eval(interp, body) : NONE;
  arm->raises = failed(arm->value) && interp->raised;
  bool ok = arm->raises ? defer_error(interp) : !failed(arm->value);
  trace->path = path;
  if (!ok || !take_snapshot(interp, &arm->variables)) return false;
  restore(interp, before);
  return true;
}

static bool are_identical(Value a, Value b) {
  if (a.kind != b.kind) return false;
  if (a.kind == VALUE_STRING) return strcmp(a.string->text, b.string->text) == 0;
  return value_is_object(a) ? a.object == b.object : a.kind != VALUE_NUMBER || a.number == b.number;
}

static Value merge(Interp *interp, Value condition, Value yes, Value no);

static Value merge_records(Interp *interp, Value condition, Value yes, Value no) {
  Field *fields = record_fields(&interp->heap, yes);
  if (!fields) return FAILED;
  for (size_t i = 0; i < record_count(yes); i++) {
    size_t other = record_find(no, fields[i].name);
    if (other == record_count(no)) return UNSETTLED;
    fields[i].value = merge(interp, condition, fields[i].value, record_value(no, other));
    if (failed(fields[i].value) || fields[i].value.kind == VALUE_UNSETTLED) return fields[i].value;
  }
  return record_new(&interp->heap, fields, record_count(yes));
}

static Value merge(Interp *interp, Value condition, Value yes, Value no) {
  if (are_identical(yes, no)) return yes;
  if (yes.kind == VALUE_RECORD && no.kind == VALUE_RECORD && record_count(yes) == record_count(no))
    return merge_records(interp, condition, yes, no);
  if (!value_is_numeric(yes) || !value_is_numeric(no) ||
      !shapes_match(value_shape(yes), value_shape(no)))
    return UNSETTLED;
  Value merged = trace_differ_by_few_edits(yes, no)
                     ? trace_select_edits(interp, condition, yes, no)
                     : numeric_apply(interp, OP_SELECT, (Value[]){condition, yes, no}, 3,
                                     value_shape(yes), (Detail){0});
  merged.logical = yes.logical && no.logical;
  merged.fresh = yes.fresh || no.fresh;
  return merged;
}

static bool merge_variables(Interp *interp, Value condition, const Arm *yes, const Arm *no) {
  for (size_t i = 0; i < own_count(interp); i++) {
    Binding *variable = &own_variables(interp)[i];
    Value values[] = {snapshot_at(&yes->variables, i), snapshot_at(&no->variables, i)};
    if (failed(values[0]) && failed(values[1])) continue;
    // An arm that did not bind the name leaves it meaning what it does outside the function.
    for (size_t k = 0; k < 2; k++)
      if (failed(values[k])) values[k] = scope_find(interp, variable->name, false);
    Value merged = merge(interp, condition, values[0], values[1]);
    if (failed(merged)) return false;
    scope_replace(&interp->heap, variable, merged);
  }
  return true;
}

static Value merge_arms(Interp *interp, const Syntax *branch, Value condition, const Arm *yes,
                        const Arm *no) {
  eval_stand_at(interp, branch->branch.condition->span);
  if (!merge_variables(interp, condition, yes, no)) return FAILED;
  if (yes->value.kind == VALUE_NONE || no->value.kind == VALUE_NONE) return NONE;
  Value merged = merge(interp, condition, yes->value, no->value);
  if (merged.kind != VALUE_UNSETTLED) return merged;
  error_set(
      &interp->error,
      "this condition depends on parameters or draws, so both branches must give numbers of one "
      "length, but they give %s and %s",
      value_describe(yes->value).text, value_describe(no->value).text);
  return interp_help(interp,
                     "to vary a length, make the longest vector and mask it with `(1:most) <= n`");
}

Value trace_branch(Interp *interp, const Syntax *branch, Value condition) {
  Graph *graph = interp->trace->graph;
  const Node *holds = trace_node(interp, condition);
  const Node *fails = graph_binary(graph, OP_EQUAL, holds, graph_number(graph, 0));
  Snapshot before;
  Arm yes;
  Arm no;
  if (!fails || !take_snapshot(interp, &before) ||
      !trace_arm(interp, branch->branch.then, holds, &before, &yes) ||
      !trace_arm(interp, branch->branch.otherwise, fails, &before, &no))
    return FAILED;
  if (!yes.raises && !no.raises) return merge_arms(interp, branch, condition, &yes, &no);
  const Arm *survivor = yes.raises ? &no : &yes;
  restore(interp, &survivor->variables);
  interp->raised = survivor->raises;
  return survivor->value;
}
