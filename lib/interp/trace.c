#include "interp/trace.h"

#include <string.h>

void trace_start(Interp *interp, Trace *trace, Graph *graph) {
  *trace = (Trace){.graph = graph};
  graph->error = &interp->error;
  interp->trace = trace;
}

void trace_finish(Interp *interp) {
  free(interp->trace->units.items);
  interp->trace->graph->error = NULL;
  interp->trace = NULL;
}

bool trace_note_unit(Interp *interp, Unit *unit) {
  Trace *trace = interp->trace;
  for (size_t i = 0; i < trace->units.count; i++)
    if (trace->units.items[i].unit == unit) return true;
  return LIST_PUSH(&trace->units, unit_value(unit), &interp->error);
}

static void finalize_symbolic(Object *object) { free(((Symbolic *)object)->edits); }

static Value new_symbolic(Heap *heap, const Node *node, Shape shape) {
  Value value = heap_new(heap, VALUE_SYMBOLIC, sizeof(Symbolic), sizeof(Symbolic), 0);
  if (failed(value)) return value;
  value.object->finalize = finalize_symbolic;
  value.symbolic->shape = shape;
  value.symbolic->node = node;
  return value;
}

Value trace_value(Interp *interp, const Node *node, Shape shape) {
  if (!node || !value_check_length((double)node->length, &interp->error)) return FAILED;
  if (node->op == OP_CONSTANT) return value_numbers(&interp->heap, shape, node->constant);
  return new_symbolic(&interp->heap, node, shape);
}

// Joins the edited elements with the runs between them.
static const Node *apply_edits(Graph *graph, const Symbolic *x) {
  Nodes parts = {0};
  bool ok = true;
  for (size_t first = 0, end = 1; ok && first < x->node->length; first = end++) {
    while (!x->edits[first] && end < x->node->length && !x->edits[end]) end++;
    const Node *part =
        x->edits[first] ? x->edits[first] : graph_slice(graph, x->node, first, end - first);
    ok = LIST_PUSH(&parts, part, graph->error);
  }
  const Node *node = ok ? graph_concat(graph, parts.items, parts.count) : NULL;
  free(parts.items);
  return node;
}

const Node *trace_node(Interp *interp, Value value) {
  Graph *graph = interp->trace->graph;
  if (failed(value)) return NULL;
  if (value_is_plain(value)) return graph_constant(graph, value_data(&value), value_length(value));
  Symbolic *x = value.symbolic;
  if (!x->edits) return x->node;
  const Node *node = apply_edits(graph, x);
  if (!node) return NULL;
  free(x->edits);
  x->edits = NULL;
  return x->node = node;
}

Value trace_element(Interp *interp, Value x, size_t i) {
  const Node *const *edits = x.symbolic->edits;
  const Node *node =
      edits && edits[i] ? edits[i] : graph_slice(interp->trace->graph, x.symbolic->node, i, 1);
  return trace_value(interp, node, shape_number());
}

static Value editable(Interp *interp, Value x, bool sole) {
  bool in_place = sole && x.kind == VALUE_SYMBOLIC;
  if (in_place && x.symbolic->edits) return x;
  const Node *node = x.kind == VALUE_SYMBOLIC ? x.symbolic->node : trace_node(interp, x);
  Value copy = in_place ? x : node ? new_symbolic(&interp->heap, node, value_shape(x)) : FAILED;
  if (failed(copy)) return FAILED;
  const Node **edits = memory_zeroed(node->length, sizeof *edits, &interp->error);
  if (!edits) return FAILED;
  if (x.kind == VALUE_SYMBOLIC && x.symbolic->edits)
    memcpy(edits, x.symbolic->edits, node->length * sizeof *edits);
  copy.symbolic->edits = edits;
  return copy;
}

Value trace_edit(Interp *interp, Value x, bool sole, Value positions, Value replacement) {
  const Node *node = trace_node(interp, replacement);
  Value edited = node ? editable(interp, x, sole) : FAILED;
  for (size_t i = 0; !failed(edited) && i < value_length(positions); i++) {
    const Node *element = graph_slice(interp->trace->graph, node, node->length == 1 ? 0 : i, 1);
    if (!element) return FAILED;
    edited.symbolic->edits[(size_t)value_data(&positions)[i]] = element;
  }
  return edited;
}

static bool edits_differ(const Symbolic *a, const Symbolic *b, size_t i) {
  return (a->edits ? a->edits[i] : NULL) != (b->edits ? b->edits[i] : NULL);
}

bool trace_differ_by_few_edits(Value a, Value b) {
  const size_t elements_per_edit = 16;
  if (a.kind != VALUE_SYMBOLIC || b.kind != VALUE_SYMBOLIC || a.symbolic->node != b.symbolic->node)
    return false;
  size_t count = 0;
  for (size_t i = 0; i < value_length(a); i++) count += edits_differ(a.symbolic, b.symbolic, i);
  return count * elements_per_edit <= value_length(a);
}

Value trace_select_edits(Interp *interp, Value condition, Value yes, Value no) {
  Value merged = editable(interp, yes, false);
  for (size_t i = 0; !failed(merged) && i < value_length(yes); i++) {
    if (!edits_differ(yes.symbolic, no.symbolic, i)) continue;
    merged.symbolic->edits[i] =
        graph_ternary(interp->trace->graph, OP_SELECT, trace_node(interp, condition),
                      trace_node(interp, trace_element(interp, yes, i)),
                      trace_node(interp, trace_element(interp, no, i)));
    if (!merged.symbolic->edits[i]) return FAILED;
  }
  return merged;
}

Value trace_reject_length(Interp *interp, const char *what) {
  error_set(&interp->error, "%s depends on parameters or draws, and a vector's length must not",
            what);
  return interp_help(interp, "make the longest vector that can be needed and mask it, as in "
                             "`sum(x * ((1:most) <= n))`");
}

// A select, unlike `and`, ignores a condition that is NaN where the code does not run.
const Node *trace_narrowed_path(const Trace *trace, const Node *condition) {
  if (!trace->path) return condition;
  return graph_ternary(trace->graph, OP_SELECT, trace->path, condition,
                       graph_number(trace->graph, 0));
}
