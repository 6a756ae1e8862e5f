// Derivatives, from which stdlib/minimize.repro builds Newton's method.
#include <math.h>

#include "interp/builtin.h"
#include "interp/record.h"
#include "interp/trace.h"
#include "tree/derivative.h"
#include "tree/plain.h"

// The Hessian takes a pass over the function for each pair of coordinates.
enum { MOST_COORDINATES = 200 };

enum { VALUE, GRADIENT, HESSIAN, PART_COUNT };

static bool trace_derivatives(const Invocation *call, const Node *parts[PART_COUNT]) {
  Interp *interp = call->interp;
  Trace *trace = interp->trace;
  Value at = argument(call, 1);
  const Node *point = trace_node(interp, at);
  const Node *variable =
      graph_intern(trace->graph, OP_VARIABLE, &point, 1, value_length(at), (Detail){0});
  const char *ban = trace->draw_ban;
  trace->draw_ban = "in a function to minimize or differentiate";
  Argument x = {.value = trace_value(interp, variable, value_shape(at))};
  Value f = interp_call(interp, argument(call, 0), &x, 1);
  trace->draw_ban = ban;
  if (failed(f)) return false;
  if (!value_is_numeric(f) || value_length(f) != 1)
    return error_set(call->error, "the function must give one number, but it gives %s",
                     value_describe(f).text);
  Derivatives derivatives = {0};
  parts[VALUE] = trace_node(interp, f);
  if (!parts[VALUE] || !graph_differentiate(trace->graph, parts[VALUE], variable, &derivatives))
    return false;
  parts[GRADIENT] = derivatives.gradient;
  parts[HESSIAN] = derivatives.hessian;
  return true;
}

// With `plain`, the parts' numbers; without, their nodes.
static Value result_of(const Invocation *call, const Node *const *parts, const Plain *plain) {
  Shape shape = value_shape(argument(call, 1));
  const Shape shapes[] = {shape_number(), shape,
                          shape_matrix(shape_length(shape), shape_length(shape))};
  Field fields[] = {{"value", NONE}, {"gradient", NONE}, {"hessian", NONE}};
  for (size_t i = 0; i < PART_COUNT; i++)
    fields[i].value = plain ? value_numbers(call->heap, shapes[i], plain->values[parts[i]->id])
                            : trace_value(call->interp, parts[i], shapes[i]);
  return record_new(call->heap, fields, PART_COUNT);
}

// Outside a model, the tree is made for this one point, and evaluated at once.
static Value evaluate_now(const Invocation *call) {
  Graph graph = {0};
  Trace trace;
  Plain plain = {0};
  const Node *roots[PART_COUNT + 1] = {0};
  trace_start(call->interp, &trace, &graph);
  bool ok = trace_derivatives(call, roots);
  const Node *guard = roots[PART_COUNT] = trace.guard;
  trace_finish(call->interp);
  ok = ok &&
       plain_start(&plain, &graph, roots, COUNT_OF(roots), &call->interp->control, call->error) &&
       plain_run(&plain, NULL, NULL, 0, call->error) &&
       (!guard || !isnan(plain.values[guard->id][0]) ||
        plain_diagnose(&plain, guard, 0, call->error));
  Value result = ok ? result_of(call, roots, &plain) : FAILED;
  plain_finish(&plain);
  graph_free(&graph);
  return result;
}

static Value run_derivatives(const Invocation *call) {
  if (!argument_kind(call, 0, VALUE_FUNCTION, "a function") || !argument_numeric(call, 1))
    return FAILED;
  size_t coordinates = value_length(argument(call, 1));
  if (coordinates == 0 || coordinates > MOST_COORDINATES)
    return interp_fail(call->interp,
                       "a function to minimize or differentiate must have from 1 to %d "
                       "coordinates, but this has %zu",
                       MOST_COORDINATES, coordinates);
  if (!call->interp->trace) return evaluate_now(call);
  const Node *parts[PART_COUNT];
  return trace_derivatives(call, parts) ? result_of(call, parts, NULL) : FAILED;
}

const Builtin BUILTINS_CALCULUS[] = {
    {"derivatives(f, x)", run_derivatives,
     "The record {value, gradient, hessian} of a smooth function at x, by automatic "
     "differentiation.\n"
     "Example: derivatives(fn(x) { x[1]^2 * x[2] }, [3, 2])",
     0},
    {0},
};
