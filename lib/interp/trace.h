// While a model, a depth or a function to differentiate is traced, some values are symbolic: an
// operation on them adds a node to a tree.
#pragma once

#include "interp/interp.h"
#include "tree/graph.h"

typedef struct Trace {
  Graph *graph;
  struct Model *model;  // NULL unless it is a model's body that is traced
  size_t model_depth;   // of that body's frame
  const Node *path;     // whether the code being traced really runs; NULL where it always does
  const Node *guard;    // 0, or NaN once the code has called `error`; NULL if it cannot have
  const char *draw_ban; // where draws are an error: the place, to follow "cannot draw"
  LIST(Value) units;    // the users' source texts that the tree's spans point into
} Trace;

// Traces do not nest. Finish a trace even if it failed.
void trace_start(Interp *interp, Trace *trace, Graph *graph);
void trace_finish(Interp *interp);

bool trace_note_unit(Interp *interp, Unit *unit);

// The symbolic value of a node, or a plain one if the node is a constant. NULL gives FAILED.
Value trace_value(Interp *interp, const Node *node, Shape shape);

// The node of a numeric value. FAILED gives NULL.
const Node *trace_node(Interp *interp, Value value);

// Element i of a symbolic value.
Value trace_element(Interp *interp, Value x, size_t i);

// `x` with elements at known positions replaced; in place if the caller is its `sole` owner.
Value trace_edit(Interp *interp, Value x, bool sole, Value positions, Value replacement);

// A branch that assigns a few elements of a vector selects only those, or a loop over all the
// elements would cost the square of their number. The second function needs the first to hold.
bool trace_differ_by_few_edits(Value a, Value b);
Value trace_select_edits(Interp *interp, Value condition, Value yes, Value no);

// Fails because a length would depend on symbolic values. `what` names the culprit.
Value trace_reject_length(Interp *interp, const char *what);

// ---- Control flow on symbolic values (trace_branch.c, trace_loop.c) ----------------------------

Value trace_branch(Interp *interp, const Syntax *branch, Value condition);

// `condition` is what the loop's condition has just given.
Value trace_while(Interp *interp, const Syntax *loop, Value condition);
Value trace_for(Interp *interp, const Syntax *loop, Value first, Value last);

// Narrows the path to where the condition holds.
const Node *trace_narrowed_path(const Trace *trace, const Node *condition);
